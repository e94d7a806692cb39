# cython: cdivision=True, infer_types=True
"""A node of the Monte Carlo tree: its statistics, and what has been proved about it."""

from collections.abc import Callable
from math import inf
from typing import Any


class MctsNode:
    """The position after `action`. Its `state` is worked out when it is first `opened`.

    `total` sums the utilities that came back through it, and `score` their scores, both for MAX;
    `mean` is the score a visit. The true value for MAX is proved to lie from `lower` to `upper`;
    once they meet, `plies` is the length of the line that proves it.
    """

    def begin(self, action: Any, prior: float, lower: float, upper: float) -> None:
        """Set up a new node. Compiled code could call `__init__` only by way of Python."""
        self.action = action
        self.prior = prior  # below a chance node, the probability
        self.lower, self.upper = lower, upper
        self.state: Any = None
        self.opened = False
        self.mover = 0
        self.visits = 0
        self.total = self.score = self.mean = 0.0
        self.error = inf  # of the mean, in deviations: 1 / sqrt(visits)
        self.plies = 0
        self.children: tuple[MctsNode, ...] | None = None

    def pessimistic(self, sign: int) -> float:
        """The least that this node is proved to give the player with this sign, in their terms."""
        return self.lower if sign > 0 else -self.upper

    def optimistic(self, sign: int) -> float:
        """The most that it may still give them."""
        return self.upper if sign > 0 else -self.lower

    def tighten(self) -> bool:
        """Back up the children's bounds, and say whether that changed this node's."""
        assert self.children is not None
        least_lower = least_upper = inf
        most_lower = most_upper = -inf
        mean_lower = mean_upper = 0.0
        for child in self.children:
            least_lower, most_lower = min(least_lower, child.lower), max(most_lower, child.lower)
            least_upper, most_upper = min(least_upper, child.upper), max(most_upper, child.upper)
            mean_lower += child.prior * child.lower
            mean_upper += child.prior * child.upper
        if self.mover > 0:
            lower, upper = most_lower, most_upper
        elif self.mover < 0:
            lower, upper = least_lower, least_upper
        else:  # rounding must not turn a sure win into something less
            lower = min(max(mean_lower, least_lower), most_lower)
            upper = min(max(mean_upper, least_upper), most_upper)
        if lower <= self.lower and upper >= self.upper:
            return False
        self.lower = min(max(lower, self.lower), self.upper)
        self.upper = max(min(upper, self.upper), self.lower)
        return True

    def secured(self, even: float) -> "MctsNode | None":
        """The move with the best guarantee: the quickest of equal wins, the slowest loss."""
        assert self.children is not None
        best = None
        best_value = best_haste = -inf
        for child in self.children:
            value = child.pessimistic(self.mover)
            if value > self.mover * even:
                haste = -child.plies if child.lower == child.upper else -inf
            else:
                haste = child.plies
            if child.opened and (
                value > best_value or (value == best_value and haste > best_haste)
            ):
                best, best_value, best_haste = child, value, haste
        return best

    def cut_back(self, least_visits: int, pause: Callable[[], object]) -> int:
        """Drop the children of every node below with fewer visits; count the nodes that remain."""
        size, next_pause = 1, 0
        stack = [self]
        while stack:
            if size >= next_pause:
                next_pause += 4096
                pause()
            node = stack.pop()
            if node.children is not None:
                size += len(node.children)
                for child in node.children:
                    if child.visits < least_visits:
                        child.children = None
                    elif child.children is not None:
                        stack.append(child)
        return size

    def find(self, state: Any, same: Callable[[Any, Any], bool], effort: int) -> "MctsNode | None":
        """The shallowest node with this state, among about `effort` nodes from here down."""
        queue = [self]
        for node in queue:
            if same(node.state, state):
                return node
            if node.children is not None and len(queue) < effort:
                for child in node.children:
                    if child.opened:
                        queue.append(child)
        return None

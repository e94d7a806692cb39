# cython: cdivision=True, cpow=True, infer_types=True, initializedcheck=False
"""The simulations of Monte Carlo tree search: select, expand, play out, back up."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from math import inf, log, sqrt
from operator import eq
from time import monotonic
from typing import Any

from planner.games.contract import bad_bounds, checked_bounds, checked_chances
from planner.games.mcts.evaluator import LeafEvaluator
from planner.games.mcts.node import MctsNode
from planner.model.mutation import is_data, is_frozen, same_state, snapshot
from planner.support.errors import ModelError
from planner.support.limits import PROGRESS_SECONDS
from planner.support.numbers import as_float
from planner.support.process import allow_interrupt
from planner.support.wording import brief

Priors = Callable[[Any, Sequence[Any]], Iterable[float]]

REUSE_EFFORT = 20_000  # nodes looked at for the next position, before starting afresh
UNTRIED_HANDICAP = 0.1  # with priors, an untried move counts as this much worse than its parent
BLUNDER_VISITS = 8  # the most that a refuted reply gets, so that it cannot hold up a proof
_FEW_VISITS = 2048  # most nodes have fewer
_GROWTH = array("d", [sqrt(log(max(visits, 1))) for visits in range(_FEW_VISITS)])
_ERRORS = array("d", [max(visits, 1) ** -0.5 for visits in range(_FEW_VISITS)])


class MctsTree:
    """A search tree of at most `max_nodes` nodes, or the root and its moves if those are more.

    With `prove`, nodes carry proved bounds, and the tree grows only where they leave the root's
    value open.
    """

    def __init__(
        self,
        evaluator: LeafEvaluator,
        priors: Priors | None,
        exploration: float,
        max_nodes: int,
        prove: bool,
    ) -> None:
        self.evaluator, self._is_terminal = evaluator, evaluator.game.is_terminal
        self._value_bounds = evaluator.abilities.value_bounds if prove else None
        self._borrowed: Any = None  # the caller's state that the tree grew from, and its snapshot
        self._priors, self._exploration = priors, exploration
        self._max_nodes, self._prove = max_nodes, prove
        self.root = self._new_node(None, 1.0)
        self.size = 1
        self.simulations = self.opened = self.depth = 0
        self._crowded = False
        self.watcher: Any = None  # under a trace, the `MctsNarrator`
        self.report: Callable[[], object] | None = None
        self.next_report = 0.0
        self._leaving: list[MctsNode] = []

    def move_to(self, state: Any) -> None:
        """Make this unfinished position the root, keeping what is known about it."""
        root = self._find(state)
        if root is None:
            root = self._new_node(None, 1.0)
            root.state, root.opened = self._keep(state), True
            root.mover = self.evaluator.mover(state)
        self.root = root
        self.simulations = self.depth = 0
        self.opened = 1
        if root.children is None:
            root.children = tuple(self._new_children(root))
        self.size = root.cut_back(0, allow_interrupt)
        # A decision needs a move that attains the value, which a bound alone does not name.
        if root.mover >= 0:
            root.lower = self.evaluator.least
        if root.mover <= 0:
            root.upper = self.evaluator.most
        if self._prove:
            for child in root.children:
                if not child.opened:
                    self._open(root, child)
                self._ask_for_bounds(child)
            root.tighten()

    def _keep(self, state: Any) -> Any:
        """The state to keep: a copy, as the caller may change it, or itself with a snapshot."""
        self._borrowed = None
        if is_data(state):
            return state if is_frozen(state) else deepcopy(state)
        self._borrowed = state, snapshot(state)
        return state

    def _find(self, state: Any) -> MctsNode | None:
        if self._borrowed is not None:
            borrowed, before = self._borrowed
            now = snapshot(borrowed)
            if not (before == now and now == before):
                return None
        same = eq if is_frozen(state) and is_frozen(self.root.state) else same_state
        return self.root.find(state, same, REUSE_EFFORT) if self.root.opened else None

    def run(self, count: int, deadline: float, first: MctsNode | None = None) -> None:
        """Simulate up to `count` times, each starting with the root's move `first` if given.

        Returns early when there is nothing left to learn, and raises `LimitReached` on time.
        """
        root = self.root
        for _ in range(count):
            if root.lower == root.upper or (first is not None and not self.is_open(first)):
                return
            self.evaluator.check(deadline)
            if not self.simulations & 63:
                allow_interrupt()
            if self.report is not None and monotonic() >= self.next_report:
                self.next_report = monotonic() + PROGRESS_SECONDS
                self.report()
            if self._crowded:
                self._make_room()
            self._simulate(first, deadline)
            self.simulations += 1

    def free_some(self) -> bool:
        """Let go of some nodes, and say whether more are left. The tree is then of no use."""
        if self.root.children is not None:
            self._leaving.extend(self.root.children)
            self.root.children = None
        for _ in range(2000):
            if self._leaving:
                node = self._leaving.pop()
                self._leaving.extend(node.children or ())
        return bool(self._leaving)

    def is_open(self, move: MctsNode) -> bool:
        """Whether this move of the root may yet beat the best guarantee."""
        return move.optimistic(self.root.mover) > self.root.pessimistic(self.root.mover)

    def estimate(self, node: MctsNode) -> float:
        """The node's mean score for MAX, corrected by what is proved."""
        evaluator = self.evaluator
        mean = node.mean if node.visits else evaluator.draw()
        return min(max(mean, evaluator.score(node.lower)), evaluator.score(node.upper))

    def _mean_stands(self, node: MctsNode) -> bool:
        """A quick sign that no proof corrects the mean of this visited node."""
        return (
            node.lower < self.evaluator.even < node.upper
            and self.evaluator.best_loss <= node.mean <= self.evaluator.least_win
        )

    def _simulate(self, first: MctsNode | None, deadline: float) -> None:
        node = self.root
        path = [node]
        alpha, beta = -inf, inf
        while node.lower < node.upper and (node.children is not None or self._expand(node)):
            if node.mover == 0:
                child = self._roll(node)
                alpha, beta = -inf, inf
            else:
                alpha, beta = max(alpha, node.lower), min(beta, node.upper)
                child = self._select(node, alpha, beta) if first is None else first
            first = None
            if not child.opened:
                self._open(node, child)
            if self.watcher is not None:
                self.watcher.selected(node, child)
            path.append(child)
            node = child
            # Most nodes are never visited again, so bounds are asked for on the second visit.
            if node.visits == 1 and self._ask_for_bounds(node):
                self._back_up_bounds(path)
            if node.visits == 0 or not (node.lower < beta and alpha < node.upper):
                break
        self.depth = max(self.depth, len(path) - 1)
        if self._prove and (self.evaluator.least < node.lower or node.upper < self.evaluator.most):
            self._back_up_bounds(path)
        if node.lower == node.upper:
            utility = node.lower
            self.evaluator.note_proved(utility)
        else:
            utility = min(max(self.evaluator.sample(node.state, deadline), node.lower), node.upper)
        self._back_up(path, utility)
        if self.watcher is not None:
            self.watcher.simulated(path, utility)

    def _select(self, node: MctsNode, alpha: float, beta: float) -> MctsNode:
        """The child with the best upper confidence bound, of those inside the window."""
        assert node.children is not None
        evaluator, sign, guided = self.evaluator, node.mover, self._priors is not None
        # Comparing scores rather than wins saves scaling each child's mean.
        span = evaluator.span()
        reach = self._exploration * span
        reach *= (node.visits + 1) ** 0.5 if guided else self._growth(node.visits)
        untried = sign * self.estimate(node) - UNTRIED_HANDICAP * span if guided else inf
        best = node.children[0]
        best_bound = -inf
        # Refuted replies keep their few visits, as in plain UCT. That costs nothing to play out,
        # and favours the lines in which the opponent has more ways to go wrong.
        may_err = (
            not guided and node is not self.root and node.optimistic(sign) >= sign * evaluator.even
        )
        plain = not guided and self.watcher is None
        for child in node.children:
            closed = child.upper <= alpha if sign > 0 else child.lower >= beta
            if plain and child.visits and not closed and self._mean_stands(child):
                bound = sign * child.mean + reach * child.error  # the usual case, in short
                if bound > best_bound:
                    best, best_bound = child, bound
                continue
            lost = child.optimistic(sign) < sign * evaluator.even
            blunder = (
                may_err and lost and child.lower == child.upper and child.visits < BLUNDER_VISITS
            )
            if closed and not blunder:
                continue
            if child.visits == 0 and not guided:
                return child
            bound = sign * self.estimate(child) if child.visits else untried
            if blunder or not (lost and evaluator.wins_first):  # the size of a loss can wait
                bound += reach * (child.prior / (1 + child.visits) if guided else child.error)
            if self.watcher is not None:
                self.watcher.weighed(node, child, bound)
            if bound > best_bound:
                best, best_bound = child, bound
        return best

    def _growth(self, visits: int) -> float:
        if visits < _FEW_VISITS:
            return _GROWTH[visits]
        return sqrt(log(visits))

    def _roll(self, node: MctsNode) -> MctsNode:
        assert node.children is not None
        left = self.evaluator.uniform()
        for child in node.children:
            left -= child.prior
            if left < 0:
                return child
        return node.children[-1]

    def _expand(self, node: MctsNode) -> bool:
        children = self._new_children(node)
        if self.size + len(children) > self._max_nodes:
            self._crowded = True
            return False
        node.children = tuple(children)
        self.size += len(children)
        return True

    def _new_children(self, node: MctsNode) -> list[MctsNode]:
        if node.mover == 0:
            events, odds = checked_chances(self.evaluator.game, node.state)
            return [self._new_node(events[index], odds[index]) for index in range(len(events))]
        moves = self.evaluator.moves(node.state).copy()
        if self._priors is not None:
            shares = _shares(self._priors(node.state, tuple(moves)), len(moves), node.state)
            return [self._new_node(moves[index], shares[index]) for index in range(len(moves))]
        children = []
        for count in range(len(moves), 0, -1):  # shuffled, as untried moves are taken in order
            index = self.evaluator.pick(count)
            children.append(self._new_node(moves[index], 1.0))
            moves[index] = moves[count - 1]
        return children

    def _new_node(self, action: Any, prior: float) -> MctsNode:
        node = MctsNode.__new__(MctsNode)
        node.begin(action, prior, self.evaluator.least, self.evaluator.most)
        return node

    def _open(self, parent: MctsNode, child: MctsNode) -> None:
        state = self.evaluator.replayer.result(parent.state, child.action)
        if self._is_terminal(state):
            child.lower = child.upper = self.evaluator.utility(state)
        else:
            child.mover = self.evaluator.mover(state)
        child.state, child.opened = state, True
        self.opened += 1

    def _ask_for_bounds(self, node: MctsNode) -> bool:
        """Narrow the node by the game's `value_bounds`, and say whether there were any."""
        if self._value_bounds is None or node.lower == node.upper:
            return False
        if (bounds := self._value_bounds(node.state)) is None:
            return False
        try:
            lower, upper = bounds
        except (OverflowError, TypeError, ValueError):
            lower, upper = checked_bounds(bounds, node.state)
        if not (lower <= upper and lower <= self.evaluator.most and self.evaluator.least <= upper):
            raise bad_bounds(bounds, brief(node.state))
        node.lower = min(max(lower, node.lower), node.upper)
        node.upper = max(min(upper, node.upper), node.lower)
        return True

    def _back_up_bounds(self, path: list[MctsNode]) -> None:
        for index in range(len(path) - 2, -1, -1):
            node = path[index]
            if not node.tighten():
                return
            if node.lower == node.upper:
                child = node.secured(self.evaluator.even) if node.mover else None
                node.plies = 1 + (child or path[index + 1]).plies

    def _back_up(self, path: list[MctsNode], utility: float) -> None:
        evaluator = self.evaluator
        score = evaluator.score(utility)
        mean = 0.0
        for index in range(len(path) - 1, -1, -1):
            node = path[index]
            if self._prove and node.mover and index < len(path) - 1:
                # Simulations go to the open moves, but the player would take a proved one if it
                # is better than those look.
                sure = node.lower if node.mover > 0 else node.upper
                if node.mover * evaluator.score(sure) > node.mover * mean:
                    evaluator.note_proved(sure)
                    utility, score = sure, evaluator.score(sure)
            node.visits += 1
            node.error = _ERRORS[node.visits] if node.visits < _FEW_VISITS else node.visits**-0.5
            node.total += utility
            node.score += score
            mean = node.mean = node.score / node.visits

    def _pause(self) -> None:
        allow_interrupt()
        self.evaluator.check(inf)

    def _make_room(self) -> None:
        """Halve the tree by forgetting its least visited branches. Their roots keep their sums."""
        least_visits = 4
        while self.size > self._max_nodes // 2 and least_visits <= 2 * self.root.visits:
            self.size = self.root.cut_back(least_visits, self._pause)
            least_visits *= 2
        self._crowded = False


def _shares(priors: Iterable[float], count: int, state: Any) -> list[float]:
    weights = [as_float(prior) for prior in priors] if isinstance(priors, Iterable) else []
    total = sum(weights)
    if len(weights) == count and min(weights) >= 0 and 0 < total < inf:
        return [weight / total for weight in weights]
    raise ModelError(
        f"priors gave {weights!r} in the state {state!r}, but must give {count} numbers, "
        "one for each move, none negative and not all zero"
    )

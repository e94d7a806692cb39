"""The controller: nodes that hold a partial state, an action, and a target for each outcome."""

from collections.abc import Iterable

from planner.model.factored import GroundAction
from planner.plans.steps import GOAL, Rule
from planner.replan.matching import ConditionIndex
from planner.replan.space import Space


class Target:
    """Where an outcome can lead. A bare target is the goal, and its condition entails the goal."""

    __slots__ = ("closed", "condition")

    def __init__(self, condition: set[int]) -> None:
        self.condition = condition
        self.closed = True


class Node(Target):
    """A step, made for `state`. Its condition is the part of that state known to matter.

    Once a node is closed, every state that meets its condition is solved by following it.
    """

    __slots__ = ("action", "intended", "number", "slot", "state", "successors", "targets")

    def __init__(self, space: Space, state: bytes, action: GroundAction, intended: int) -> None:
        self.condition = space.regression.reasons(action.precondition, state)
        self.closed = False
        self.state, self.action = state, action
        self.intended = intended  # the outcome that the weak plan counted on
        self.successors = [space.task.apply(state, action, k) for k in range(len(action.outcomes))]
        self.targets: list[Target | None] = [None] * len(self.successors)
        self.number = self.slot = -1

    def strengthen(self, space: Space, outcome: int) -> bool:
        """Add what makes this outcome meet its target's condition. True if anything was new."""
        target = self.targets[outcome]
        assert target is not None
        size = len(self.condition)
        self.condition |= space.regression.before(
            target.condition, self.action.outcomes[outcome], self.state
        )
        return len(self.condition) > size

    def followers(self) -> "list[Node]":
        return [target for target in self.targets if isinstance(target, Node)]


class Controller:
    """The closed nodes. They are proved, so no later failure takes one away."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._nodes: list[Node] = []
        self.index = ConditionIndex()

    def close(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            node.closed = True
            self._nodes.append(node)
            self.index.add(node.condition)

    def match(self, state: bytes) -> Target | None:
        space = self._space
        if space.task.is_goal(state):
            return Target(space.regression.reasons(space.ground.goal, state))
        number = self.index.first_match(state)
        return self._nodes[number] if number >= 0 else None


def as_rules(root: Target) -> list[Rule]:
    """The nodes that the root leads to, in an order that makes "first match wins" a solution."""
    nodes = [root] if isinstance(root, Node) else []
    sources: dict[Node, list[Node]] = {node: [] for node in nodes}
    for node in nodes:
        for follower in node.followers():
            if follower not in sources:
                sources[follower] = []
                nodes.append(follower)
            sources[follower].append(node)
    order = _by_worst_case(sources) or _by_distance(sources)
    places: dict[Target | None, int] = {node: place for place, node in enumerate(order)}
    return [
        Rule(
            tuple(sorted(node.condition)),
            node.action,
            tuple([places.get(target, GOAL) for target in node.targets]),
        )
        for node in order
    ]


def _by_worst_case(sources: dict[Node, list[Node]]) -> list[Node]:
    """Sorted by worst-case cost and then depth; empty if the controller can loop."""
    waiting = {node: len(node.followers()) for node in sources}
    ready = [node for node, count in waiting.items() if not count]
    worst: dict[Target | None, tuple[float, int]] = {}
    for node in ready:
        rests = [worst.get(target, (0, 0)) for target in node.targets]
        costs = [
            outcome.cost + sum(effect.cost for effect in outcome.conditional) + rest[0]
            for outcome, rest in zip(node.action.outcomes, rests, strict=True)
        ]
        worst[node] = (max(costs), 1 + max(depth for _, depth in rests))
        for source in sources[node]:
            waiting[source] -= 1
            if not waiting[source]:
                ready.append(source)
    return sorted(ready, key=worst.__getitem__) if len(ready) == len(sources) else []


def _by_distance(sources: dict[Node, list[Node]]) -> list[Node]:
    order = [node for node in sources if len(node.followers()) < len(node.targets)]
    seen = set(order)
    for node in order:
        for source in sources[node]:
            if source not in seen:
                seen.add(source)
                order.append(source)
    return order

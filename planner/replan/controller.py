"""The controller: nodes that hold a partial state, an action, and a target for each outcome."""

from collections.abc import Iterable
from typing import Any

from planner.factored.ground import GroundAction
from planner.factored.matching import ConditionIndex
from planner.plan import Plan
from planner.plans.policies.steps import unfold
from planner.replan.regression import PartialState
from planner.replan.space import RuleSpace
from planner.replan.tuning import MOST_GROWTHS
from planner.support.errors import LimitReached


class Target(PartialState):
    """Where an outcome can lead. A bare target is the goal, and its condition entails the goal."""

    __slots__ = ("closed",)

    def __init__(self, space: RuleSpace, literals: Iterable[int], state: bytes) -> None:
        self.condition, self.ranges, self.closed = set(), {}, True
        space.regression.entail(self, literals, state)


class RuleNode(Target):
    """A node of the controller, made for `state`. Its condition is the part that matters.

    Once a node is closed, every state that meets its condition is solved by following it.
    """

    __slots__ = ("action", "intended", "number", "slot", "state", "successors", "targets")

    def __init__(self, space: RuleSpace, state: bytes, action: GroundAction, intended: int) -> None:
        Target.__init__(self, space, action.precondition, state)
        self.closed = False
        self.state, self.action = state, action
        self.intended = intended  # the outcome that the weak plan counted on
        self.successors = [space.task.apply(state, action, k) for k in range(len(action.outcomes))]
        self.targets: list[Target | None] = [None] * len(self.successors)
        self.number = self.slot = -1

    def strengthen(self, space: RuleSpace, outcome: int) -> bool:
        """Add what makes this outcome meet its target's condition. True if anything was new."""
        target = self.targets[outcome]
        assert target is not None
        return space.regression.regress(self, target, self.action.outcomes[outcome], self.state)

    def failed_links(self, space: RuleSpace) -> list[int]:
        """The outcomes that do not, in this node's own state, meet their target's condition."""
        return [
            outcome
            for outcome, target in enumerate(self.targets)
            if target is not None and not space.regression.meets(self.successors[outcome], target)
        ]

    def strengthen_all(self, space: RuleSpace) -> bool:
        """Strengthen along each link that holds. One to this very node may fail on the way."""
        regression, grew = space.regression, False
        for outcome, successor, target in zip(
            self.action.outcomes, self.successors, self.targets, strict=True
        ):
            assert target is not None
            if target is self and not (outcome.assignments or outcome.conditional):
                continue  # it could ask only for what is there
            if regression.meets(successor, target):
                grew |= regression.regress(self, target, outcome, self.state)
        return grew

    def followers(self) -> "list[RuleNode]":
        """The targets that are not the goal."""
        return [target for target in self.targets if isinstance(target, RuleNode)]


class SolvedIndex:
    """The solved-state index: the closed nodes, which no later failure takes away."""

    def __init__(self, space: RuleSpace) -> None:
        self._space = space
        self._nodes: list[RuleNode] = []
        self.index = ConditionIndex(space.task.transitions.layout)

    def close(self, nodes: Iterable[RuleNode]) -> None:
        for node in nodes:
            node.closed = True
            self._nodes.append(node)
            self.index.add(node.condition, node.ranges.values())

    def match(self, state: bytes) -> Target | None:
        """The goal or the first closed node whose condition the state meets; or None."""
        space = self._space
        if space.task.is_goal(state):
            return Target(space, space.ground.goal, state)
        number = self.index.first_match(state)
        return self._nodes[number] if number >= 0 else None


def as_controller(space: RuleSpace, plan: Plan[bytes, Any], most_states: int) -> Target | None:
    """The root of a closed node for each state that a plan reaches, or None if they are more."""
    try:
        steps = plan.steps or unfold(space.task, plan.policy.action, most=most_states)
    except LimitReached:
        return None
    if len(steps) > most_states:
        return None
    nodes, goals = {}, SolvedIndex(space)
    for step in steps:
        space.limits.check()
        nodes[step.state] = RuleNode(space, step.state, step.action, 0)
    for node in nodes.values():
        space.limits.check()
        node.targets = [nodes.get(state) or goals.match(state) for state in node.successors]
    settle(space, list(reversed(nodes.values())))
    return nodes.get(space.task.initial) or goals.match(space.task.initial)


def settle(space: RuleSpace, component: list[RuleNode]) -> None:
    """Regress along every edge of these nodes until no condition grows."""
    sources = edges_into(component)
    pending, growths = dict.fromkeys(component), dict.fromkeys(component, 0)
    while pending:
        batch, pending = pending, {}
        for node in batch:
            space.limits.check()
            pending.pop(node, None)
            former = node.ranges.copy() if growths[node] >= MOST_GROWTHS else None
            if node.strengthen_all(space):
                growths[node] += 1
                if former is not None:
                    space.regression.pin(node, former, node.state)
                pending.update(dict.fromkeys([source for source, _ in sources[node]]))


def widen(space: RuleSpace, component: list[RuleNode]) -> None:
    """Work out the ranges afresh, without what links that have been undone asked of them."""
    former = [(node.condition.copy(), node.ranges) for node in component]
    for node in component:
        node.ranges = {}
        space.regression.entail(node, node.action.precondition, node.state)
    settle(space, component)
    if any(node.failed_links(space) for node in component):  # slack may be shared another way
        for node, (condition, ranges) in zip(component, former, strict=True):
            node.condition, node.ranges = condition, ranges


def edges_into(nodes: list[RuleNode]) -> dict[Target | None, list[tuple[RuleNode, int]]]:
    """For each of these nodes, those among them that lead to it, and by which outcome."""
    sources: dict[Target | None, list[tuple[RuleNode, int]]] = {node: [] for node in nodes}
    for node in nodes:
        for outcome, target in enumerate(node.targets):
            if target in sources:
                sources[target].append((node, outcome))
    return sources

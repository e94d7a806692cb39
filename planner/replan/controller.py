"""The controller: nodes that hold a partial state, an action, and a target for each outcome."""

from collections.abc import Iterable
from typing import Any

from planner.factored.ground import GroundAction
from planner.factored.matching import ConditionIndex
from planner.factored.transitions import satisfies
from planner.plan import Plan
from planner.plans.policies.steps import unfold
from planner.replan.space import SearchSpace
from planner.support.errors import LimitReached


class Target:
    """Where an outcome can lead. A bare target is the goal, and its condition entails the goal."""

    __slots__ = ("closed", "condition")

    def __init__(self, condition: set[int]) -> None:
        self.condition = condition
        self.closed = True


class RuleNode(Target):
    """A node of the controller, made for `state`. Its condition is the part that matters.

    Once a node is closed, every state that meets its condition is solved by following it.
    """

    __slots__ = ("action", "intended", "number", "slot", "state", "successors", "targets")

    def __init__(
        self, space: SearchSpace, state: bytes, action: GroundAction, intended: int
    ) -> None:
        self.condition = space.regression.reasons(action.precondition, state)
        self.closed = False
        self.state, self.action = state, action
        self.intended = intended  # the outcome that the weak plan counted on
        self.successors = [space.task.apply(state, action, k) for k in range(len(action.outcomes))]
        self.targets: list[Target | None] = [None] * len(self.successors)
        self.number = self.slot = -1

    def strengthen(self, space: SearchSpace, outcome: int) -> bool:
        """Add what makes this outcome meet its target's condition. True if anything was new."""
        target = self.targets[outcome]
        assert target is not None
        size = len(self.condition)
        self.condition |= space.regression.before(
            target.condition, self.action.outcomes[outcome], self.state
        )
        return len(self.condition) > size

    def failed_links(self) -> list[int]:
        """The outcomes that do not, in this node's own state, meet their target's condition."""
        return [
            outcome
            for outcome, target in enumerate(self.targets)
            if target is not None and not satisfies(self.successors[outcome], target.condition)
        ]

    def strengthen_all(self, space: SearchSpace) -> bool:
        failed = self.failed_links()
        grew = [self.strengthen(space, k) for k in range(len(self.targets)) if k not in failed]
        return any(grew)

    def followers(self) -> "list[RuleNode]":
        """The targets that are not the goal."""
        return [target for target in self.targets if isinstance(target, RuleNode)]


class SolvedIndex:
    """The solved-state index: the closed nodes, which no later failure takes away."""

    def __init__(self, space: SearchSpace) -> None:
        self._space = space
        self._nodes: list[RuleNode] = []
        self.index = ConditionIndex()

    def close(self, nodes: Iterable[RuleNode]) -> None:
        for node in nodes:
            node.closed = True
            self._nodes.append(node)
            self.index.add(node.condition)

    def match(self, state: bytes) -> Target | None:
        """The goal or the first closed node whose condition the state meets; or None."""
        space = self._space
        if space.task.is_goal(state):
            return Target(space.regression.reasons(space.ground.goal, state))
        number = self.index.first_match(state)
        return self._nodes[number] if number >= 0 else None


def as_controller(space: SearchSpace, plan: Plan[bytes, Any], most_states: int) -> Target | None:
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


def settle(space: SearchSpace, component: list[RuleNode]) -> None:
    """Regress along every edge of these nodes until no condition grows."""
    sources = edges_into(component)
    pending = dict.fromkeys(component)
    while pending:
        batch, pending = pending, {}
        for node in batch:
            space.limits.check()
            pending.pop(node, None)
            if node.strengthen_all(space):
                pending.update(dict.fromkeys([source for source, _ in sources[node]]))


def edges_into(nodes: list[RuleNode]) -> dict[Target | None, list[tuple[RuleNode, int]]]:
    """For each of these nodes, those among them that lead to it, and by which outcome."""
    sources: dict[Target | None, list[tuple[RuleNode, int]]] = {node: [] for node in nodes}
    for node in nodes:
        for outcome, target in enumerate(node.targets):
            if target in sources:
                sources[target].append((node, outcome))
    return sources

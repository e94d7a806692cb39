"""Policy evaluation for a closed controller, and the order of its rules."""

from collections.abc import Iterator
from functools import cached_property

from planner.factored.ground import GroundAction
from planner.factored.matching import ConditionIndex
from planner.plans.policies.steps import GOAL
from planner.replan.controller import RuleNode, Target
from planner.replan.improvement.tuning import GAIN
from planner.replan.rules import by_worst_case, cheapest_first, reached_from
from planner.replan.space import SearchSpace
from planner.search.mdp.policy_evaluation import mean_costs


class EvaluatedController:
    """A closed controller. `values` has each node's mean cost, or for a strong plan its worst.

    Costs and chances that vary are taken as they are in each node's own state. The values are then
    only a guide, so what a result states is worked out from the plan itself.
    """

    def __init__(self, space: SearchSpace, root: RuleNode) -> None:
        self.root, self._retries = root, space.criterion.retries
        self._transitions = space.task.transitions
        self.nodes = reached_from(root)
        self.values: dict[Target | None, float] = {}
        if self._retries:
            self._average(space)
        else:
            for node in by_worst_case(self.nodes):
                self.values[node] = max(self._totals(node))
        self.cost = self.values[root]

    def shortcut(self) -> bool:
        """Send each outcome to the first rule that is sure to match. True if any was new."""
        index, changed = self._index, False
        for node in self.nodes:
            for number, target in enumerate(node.targets):
                if isinstance(target, RuleNode):
                    first = self.order[index.first_match(node.successors[number])]
                    if first is not target and first.is_implied_by(target):
                        node.targets[number], changed = first, True
        return changed

    def _totals(self, node: RuleNode) -> list[float]:
        return [
            self._transitions.step_cost(node.state, outcome) + self.values.get(target, 0.0)
            for outcome, target in zip(node.action.outcomes, node.targets, strict=True)
        ]

    def _average(self, space: SearchSpace) -> None:
        places: dict[Target | None, int] = {node: place for place, node in enumerate(self.nodes)}
        rows = [
            [
                (
                    places.get(target, GOAL),
                    self._transitions.chance(node.state, outcome),
                    self._transitions.mean_step_cost(node.state, outcome),
                )
                for outcome, target in zip(node.action.outcomes, node.targets, strict=True)
            ]
            for node in self.nodes
        ]
        self.values.update(zip(self.nodes, mean_costs(rows, space.limits), strict=True))

    @cached_property
    def order(self) -> list[RuleNode]:
        """The nodes, cheapest first, so that no rule is pre-empted by a dearer one.

        Each comes after one of its targets, as the certificate needs. Where it does no harm, each
        comes after them all, so that the certificate bounds the worst case too.
        """
        outcomes = (outcome for node in self.nodes for outcome in node.action.outcomes)
        if not self._retries and all(outcome.extra_cost is None for outcome in outcomes):
            return by_worst_case(self.nodes)
        order = cheapest_first(self.nodes, self.values, after_all=True)
        if not self._retries:
            return order
        if len(order) == len(self.nodes) and not self._is_pre_empted(order):
            return order
        return cheapest_first(self.nodes, self.values, after_all=False)

    def _is_pre_empted(self, order: list[RuleNode]) -> bool:
        index = self._index_of(order)
        return any(
            self.values[order[index.first_match(state)]] > self.values[target] * (1 + GAIN)
            for node in order
            for state, target in zip(node.successors, node.targets, strict=True)
            if isinstance(target, RuleNode)
        )

    @cached_property
    def _places(self) -> dict[Target | None, int]:
        return {node: place for place, node in enumerate(self.order)}

    @cached_property
    def _index(self) -> ConditionIndex:
        return self._index_of(self.order)

    def _index_of(self, order: list[RuleNode]) -> ConditionIndex:
        index = ConditionIndex(self._transitions.layout)
        for node in order:
            index.add(node.condition, node.ranges.values())
        return index

    @cached_property
    def branchings(self) -> int:
        """The number of nodes at which there is more to do than to try until it works."""
        places = self._places
        return sum(
            len({places.get(to, GOAL) for to in node.targets if to is not node}) > 1
            for node in self.nodes
        )

    def run_from(self, state: bytes) -> Iterator[tuple[GroundAction, int]]:
        """A run to the goal, by the likeliest outcomes that get on; if strong, by the worst."""
        first, places = self._index.first_match(state), self._places
        node: Target | None = self.order[first] if first >= 0 else None
        while isinstance(node, RuleNode):
            onward = [k for k, to in enumerate(node.targets) if places.get(to, GOAL) < places[node]]
            outcomes, totals = node.action.outcomes, self._totals(node)
            if self._retries:
                number = max(onward, key=lambda k: (outcomes[k].chance, -totals[k]))
            else:
                number = max(onward, key=totals.__getitem__)
            yield node.action, number
            node = node.targets[number]

"""The decision tree of any policy. It is exact in every state that the plan reaches."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from math import inf
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from planner.plans.policies.controller import Controller
from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.policy import Policy
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP, GOAL, StepColumns
from planner.support.errors import LimitReached, StateNotCovered
from planner.support.quoting import action_name
from planner.views.tree.learning import Table, grow
from planner.views.tree.nodes import Node, Part, Test
from planner.views.tree.parts import rule_table, state_table

if TYPE_CHECKING:
    from planner.plans.policies.rule import Rule

FREE_STATES, STATES_A_RULE = 1000, 30  # that rules over numbers are followed into
DONE = "done"


class Decisions:
    """What a policy does where: by its states if they can be listed, and else by its rules."""

    def __init__(self, policy: Policy) -> None:
        controller = policy.shown.controller
        self.policy: Policy = policy.shown if controller is None else controller

    @cached_property
    def graph(self) -> PolicyGraph | None:
        """The policy's graph, for which rules are followed further than they are for a picture."""
        policy = self.policy
        if not policy.compact or policy.task is None:
            return policy.graph()
        has_numbers, is_long = bool(policy.task.ground.numbers), 2 * len(policy) > FREE_STATES
        if has_numbers and is_long:
            policy.prepare()  # a scan of so many rules is slow
        if has_numbers or is_long:
            most = FREE_STATES + STATES_A_RULE * len(policy) if has_numbers else 2 * len(policy)
            with suppress(LimitReached, StateNotCovered):
                return policy.unfolded(most)
        return policy.graph()

    @cached_property
    def columns(self) -> StepColumns | None:
        """The steps, unless they are too many, or are the nodes of a controller."""
        if isinstance(self.policy, StepTable | Controller):
            return self.policy.columns if isinstance(self.policy, StepTable) else None
        return StepColumns.of(self.graph.steps) if self.graph else None

    @cached_property
    def table(self) -> Table:
        """A row for each step, and then for each goal state."""
        assert self.columns is not None
        return state_table(self.policy, self.columns.states)

    @cached_property
    def labels(self) -> list[str]:
        """Each step's action, as a line of text."""
        assert self.columns is not None
        states, actions, *_ = self.columns
        if self.policy.words.names_actions or self.policy.problem is None:
            return list(map(self.label, states, actions))
        distinct = dict(zip(map(id, actions), actions, strict=True))
        texts = {key: self.label(states[0], action) for key, action in distinct.items()}
        return list(map(texts.__getitem__, map(id, actions)))

    def label(self, state: Any, action: Any) -> str:
        if action is GIVE_UP:
            return str(action)
        return action_name(self.policy.words.action(state, action))

    def node_label(self, node: int) -> str:
        """The action at a node of a controller, after its number."""
        if node == GOAL:
            return DONE
        return f"{node + 1}. {self.label(node, self.policy.steps[node].action)}"

    def tree(self, most: float = inf) -> Node | None:
        """The tree, or None if it would have more than `most` leaves."""
        if isinstance(self.policy, Controller):
            return self._of_controller(self.policy)
        if self.columns is None:
            return self._of_rules(most)
        if not self.labels:
            return Node(DONE)
        if len(set(self.labels)) > most:
            return None
        return grow(self.table, range(len(self.labels)), self.labels, most)

    def chain(self, most: int) -> Node | None:
        """A tree of one level, whose arms are induced rules; or None, past `most` of them."""
        if (task := self.policy.task) is None or self.columns is None:
            return None
        from planner.plans.policies.induction import induce_rules

        states, actions, *_ = self.columns
        rules = induce_rules(task.ground, states[len(actions) - 1 :: -1], actions[::-1], most=most)
        if not (rules := rules[::-1]):
            return None
        table = rule_table(task.ground, rules, [rule.condition for rule in rules])
        return _grown(table._replace(parts=()), rules, inf)

    def _of_rules(self, most: float) -> Node | None:
        from planner.plans.policies.rule import Rule
        from planner.views.text.rule_graph import known_at_rules

        rules = [*self.policy.rules, Rule((), GIVE_UP)]
        if len({rule.action for rule in rules}) - 1 > most:
            return None
        known: dict[int, Collection[int]] = {**known_at_rules(self.policy)}
        if not known:
            count = len(rules) if self.policy.gives_up_otherwise else len(rules) - 1
            known = {number: rules[number].condition for number in range(count)}
        if not (order := sorted(known, reverse=True)):
            return Node(DONE)
        rules = [rules[number] for number in order]
        assert self.policy.ground is not None
        table = rule_table(self.policy.ground, rules, [known[number] for number in order])
        return _grown(table, rules, most)

    def _of_controller(self, controller: Controller) -> Node:
        """Its memory is the number of its last action. A state is that node and the next."""

        def leaf(node: int) -> Node:
            return Node(self.node_label(node), node)

        def when(text: str, place: int, value: int | None) -> tuple[Test]:
            return (Test(Part(text, (), itemgetter(place), lambda _: (text, "")), "=", (value,)),)

        def joined(arms: Sequence[tuple[Any, Node]]) -> Node:
            if len(arms) == 1:
                return arms[0][1]
            node = Node()
            node.arms, node.leaves = list(arms), sum([child.leaves for _, child in arms])
            return node

        arms = [(when("just begun", 0, None), leaf(controller.initial))]
        for number, step in enumerate(controller.steps):
            ways = [controller.outside_outcome(step, target) for target in step.outcomes]
            pairs = zip(ways, step.outcomes, strict=True)
            own = joined([(when(text, 1, target), leaf(target)) for text, target in pairs])
            arms.append((when(f"after {number + 1}", 0, number), own))
        return joined(arms)


def _grown(table: Table, rules: Sequence["Rule"], most: float) -> Node | None:
    labels = [str(x.action) if x.action is GIVE_UP else action_name(x.action.name) for x in rules]
    return grow(table, range(len(rules)), labels, most)

# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""The delete relaxation of a ground task, as a graph in flat arrays.

A node is reached when any of its operators fires, and an operator fires when all its inputs are
reached. The first nodes are the literals, so negation is tracked too, and the first operators are
the actions, each giving what any of its outcomes gives. Axioms, conditional effects and the goal
are further operators, which cost nothing. A comparison is read from the state, like a basic fact.
The last operators are the `edges` of the `gauges`, by which changes make comparisons true.
"""

from array import array
from collections.abc import Sequence
from typing import Any

import attrs

from planner.factored.ground import Condition, GroundAction, GroundTask, Outcome
from planner.support.graphs import postorder
from planner.support.limits import Limits

NEVER = 1 << 30  # more inputs than any operator will see
LONG, SHARERS = 6, 4  # the literals in a precondition, and the actions, that make sharing pay


class RelaxedGraph:
    """The graph of the `relevant` literals and the `useful` actions, both given as flags.

    A `box` is for the `Gauges`.
    """

    def __init__(
        self,
        ground: GroundTask,
        relevant: bytearray,
        useful: bytearray,
        limits: Limits,
        box: Any = None,
    ) -> None:
        self.relevant = relevant
        self.basic_count = ground.basic_count
        self.goal = 2 * len(ground.facts)
        self.node_count = self.goal + 1
        self._inputs: list[int] = []
        self._outputs: list[int] = []
        self._input_ends, self._output_ends = [0], [0]
        self._later: list[tuple[Sequence[int], Sequence[int]]] = [(ground.goal, (self.goal,))]

        self.state_bytes = ground.fact_bytes if ground.comparisons else (self.basic_count + 7) >> 3
        self.given = _ints([*range(self.basic_count), *ground.comparisons, 0])
        self.given_count = self.basic_count + len(ground.comparisons)
        self.gauges: Any = None
        self._lifts: dict[int, list[int]] = {}
        if ground.comparisons or ground.numbers:
            from planner.factored.relaxation.gauges import Gauges

            actions = [  # numbered as their operators are, even in a part of a task
                action if action.index == place else attrs.evolve(action, index=place)
                for place, action in enumerate(ground.actions)
                if useful[action.index]
            ]
            self.gauges = Gauges(ground, relevant, actions, self.new_node, limits, box)
            self._lifts = self.gauges.lifts_of

        shortened = self._share_preconditions(ground, useful, limits)
        for action in ground.actions:
            limits.check()
            needs = shortened.get(action.index, action.precondition)
            self._add_action(action, needs, action.outcomes if useful[action.index] else ())
        self._add_axioms(ground)
        for inputs, outputs in self._later:
            self._add_operator(inputs, outputs)
        self.first_edge = len(self._input_ends) - 1
        for edge in self.gauges.edges if self.gauges else ():
            self._add_operator(edge.inputs, (edge.mark.node,))

        self.operator_count = len(self._input_ends) - 1
        self.inputs, self.input_start = _ints(self._inputs), _ints(self._input_ends)
        self.outputs, self.output_start = _ints(self._outputs), _ints(self._output_ends)
        self._inputs = self._outputs = self._input_ends = self._output_ends = []
        self._index_consumers()

    def _add_operator(self, inputs: Sequence[int], outputs: Sequence[int]) -> None:
        if outputs:
            self._inputs.extend(inputs)
            self._outputs.extend(outputs)
        self._input_ends.append(len(self._inputs))
        self._output_ends.append(len(self._outputs))

    def new_node(self) -> int:
        self.node_count += 1
        return self.node_count - 1

    def _share_preconditions(
        self, ground: GroundTask, useful: bytearray, limits: Limits
    ) -> dict[int, list[int]]:
        """New inputs for actions with long preconditions: what many have in common is one node."""
        long = [a for a in ground.actions if len(a.precondition) >= LONG and useful[a.index]]
        uses = [0] * self.goal
        for action in long:
            for literal in action.precondition:
                uses[literal] -= 1
        # A trie of the preconditions, with the commonest literals first.
        children: dict[int, int] = {}
        paths, visitors = [], [0]
        for action in long:
            limits.check()
            literals, path, place = sorted(action.precondition, key=uses.__getitem__), [], 0
            for literal in literals:
                place = children.setdefault(place * self.goal + literal, len(visitors))
                if place == len(visitors):
                    visitors.append(0)
                visitors[place] += 1
                path.append(place)
            paths.append((action.index, literals, [*path, 0]))
        nodes: dict[int, int] = {}
        shortened = {}
        for number, literals, path in paths:
            limits.check()
            inputs: list[int] = []
            for step, literal in enumerate(literals):
                inputs.append(literal)
                place = path[step]
                forks = visitors[place] >= SHARERS and visitors[path[step + 1]] < visitors[place]
                if forks and len(inputs) > 2:
                    if place not in nodes:
                        nodes[place] = self.new_node()
                        self._later.append((inputs, (nodes[place],)))
                    inputs = [nodes[place]]
            shortened[number] = inputs
        return shortened

    def _add_action(
        self, action: GroundAction, inputs: Sequence[int], outcomes: Sequence[Outcome]
    ) -> None:
        precondition = action.precondition
        gains: list[int] = []
        enabled = -1
        for outcome in outcomes:
            self._collect(outcome.adds, outcome.deletes, precondition, gains)
            if self._lifts:
                gains.extend(self._lifts.get(id(outcome), ()))
            for effect in outcome.conditional:
                if enabled < 0:
                    enabled = self.new_node()
                    gains.append(enabled)
                extra = list(self._lifts.get(id(effect), ()))
                self._collect(effect.adds, effect.deletes, precondition, extra)
                self._later.append(((enabled, *effect.condition), extra))
        self._add_operator(inputs, list(dict.fromkeys(gains)) if len(outcomes) > 1 else gains)

    def _collect(
        self, adds: tuple[int, ...], deletes: tuple[int, ...], known: Condition, gains: list[int]
    ) -> None:
        for fact in adds:
            if self.relevant[2 * fact] and 2 * fact not in known:
                gains.append(2 * fact)
        for fact in deletes:
            if self.relevant[2 * fact + 1] and 2 * fact + 1 not in known:
                gains.append(2 * fact + 1)

    def _add_axioms(self, ground: GroundTask) -> None:
        finite = _free_of_recursion(ground)
        for head in range(ground.basic_count, len(ground.facts)):
            if head in ground.comparisons:
                continue
            bodies = ground.bodies.get(head, ())
            if self.relevant[2 * head]:
                self._later.extend([(body, (2 * head,)) for body in bodies])
            if self.relevant[2 * head + 1]:
                # False when every body fails. Facts that only support each other are false too,
                # which this would miss, so a recursive fact is taken to be false for free.
                failures = []
                for body in bodies if head in finite else ():
                    fails = self.new_node()
                    failures.append(fails)
                    self._later.extend([((part ^ 1,), (fails,)) for part in body])
                self._later.append((failures, (2 * head + 1,)))

    def _index_consumers(self) -> None:
        self.consumer_start = _ints([0]) * (self.node_count + 2)
        self.consumers = _ints([0]) * (self.input_start[self.operator_count] + 1)
        self.needs = _ints([0]) * self.operator_count
        self.unconditional = []
        for place in range(self.input_start[self.operator_count]):
            self.consumer_start[self.inputs[place] + 2] += 1
        for node in range(self.node_count):
            self.consumer_start[node + 2] += self.consumer_start[node + 1]
        for operator in range(self.operator_count):
            first, last = self.input_start[operator], self.input_start[operator + 1]
            self.needs[operator] = last - first
            if self.output_start[operator] == self.output_start[operator + 1]:
                self.needs[operator] = NEVER
            elif first == last:
                self.unconditional.append(operator)
            for place in range(first, last):
                node = self.inputs[place]
                self.consumers[self.consumer_start[node + 1]] = operator
                self.consumer_start[node + 1] += 1


class Surcharges:
    """What the edges to comparisons cost in a state: here nothing, but see `repetitions.py`."""

    def start(self, state: bytes) -> None:
        """From now on, this is the state."""

    def fewest_uses(self, edge: int) -> float:
        return 1

    def cost_after(self, edge: int, cost: float) -> float:
        """The cost of the edge's mark, given that of its inputs. It is finite, and no less."""
        return cost

    def plan_cost(self, cost: float) -> float:
        """The cost of the relaxed plan, given that of using each of its actions once."""
        return cost

    def leap(self, action: int) -> float:
        """How often the relaxed plan repeats the action before that has brought something about."""
        return 1


def _ints(values: list[int]) -> "array[int]":
    return array("i", values)


def _free_of_recursion(ground: GroundTask) -> set[int]:
    """The derived facts whose definitions unfold to basic facts in finitely many steps."""
    uses = {
        head: [x >> 1 for body in bodies for x in body if x >> 1 in ground.bodies]
        for head, bodies in ground.bodies.items()
    }
    finite: set[int] = set()
    for head in postorder(uses, uses.__getitem__):
        if finite.issuperset(uses[head]):
            finite.add(head)
    return finite

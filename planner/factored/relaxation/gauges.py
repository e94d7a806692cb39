"""What can make a comparison true, worked out exactly and once for a task.

A *gauge* is a sum, and each literal of a comparison is a *mark* that one gauge must reach:
"x - y >= 3" is a mark on x - y, and its negation one on y - x. A *lift* is a way to raise a gauge,
which all the changes that do the same to it share. Lifts and marks are nodes of the relaxed graph.
This is subgoaling (Scala, Haslum and Thiébaux, "Heuristics for Numeric Planning via Subgoaling").
"""

from collections.abc import Callable, Iterable
from math import inf
from typing import NamedTuple, TypeAlias

from planner.factored.expressions import (
    Assignment,
    Comparison,
    Expression,
    Operation,
    Rational,
    denominator_of,
    new_value,
    quotient,
    value_of,
    weighted_sum,
)
from planner.factored.ground import Condition, Effect, GroundAction, GroundTask, Outcome
from planner.factored.intervals import Interval, expression_bounds
from planner.factored.relaxation.relevance import behind, leanings, results_of, supports_of
from planner.support.limits import Limits

Level: TypeAlias = "Rational | float"


class Mark(NamedTuple):
    """The node holds where the gauge is at least `level`; or, if `strict`, above it."""

    node: int
    gauge: "Gauge"
    level: Rational
    strict: bool

    def is_within(self, ceiling: Level) -> bool:
        return ceiling > self.level if self.strict else ceiling >= self.level


class Lift(NamedTuple):
    """One use raises the gauge by `gain`; or, if that is None, as the `assignments` make it.

    A lift with a `condition` stands for a "where" term, and gains only by making that true.
    """

    node: int
    gain: "Rational | None"
    assignments: tuple[Assignment, ...] = ()
    condition: Condition = ()
    needs_all: bool = False  # of the condition's literals; or else any one
    ceiling: Level = inf  # of the gauge after it

    @property
    def repeats(self) -> bool:
        """Whether a second use may gain more, as it does not if a value is only set."""
        return not self.assignments or any(
            x.relative or x.number in x.expression.numbers() for x in self.assignments
        )


class Gauge:
    def __init__(self, index: int, expression: Expression, top: Level) -> None:
        self.index, self.expression, self.top = index, expression, top
        self.marks: list[Mark] = []
        self.lifts: dict[object, Lift] = {}
        self.weights = {x: weight for x, weight in expression.terms if isinstance(x, int)}
        self.is_linear = len(self.weights) == len(expression.terms)
        self.knotted: set[int] = set()  # the causes of its terms that are neither linear nor counts
        self.ceiling: Level = -inf  # after any step that raises it
        self.most_gain: Level = 0  # of one step
        self.movers: list[int] = []  # the actions that have a lift


class Edge(NamedTuple):
    """The mark is reached once all the `inputs` are. With no lift, it is there to be assumed."""

    inputs: tuple[int, ...]
    mark: Mark
    lift: Lift | None
    aid: Mark | None = None  # what must hold for the lift to serve, where that depends on the state


class Gauges:
    """The gauges of the `relevant` comparisons, and the `edges` from their lifts to their marks.

    `lifts_of` has the nodes that each outcome or effect gives, by its `id`. A mark has no edge if
    it lies outside the `box`, which holds the numbers, and is by default their declared ranges.
    """

    def __init__(
        self,
        ground: GroundTask,
        relevant: bytearray,
        actions: list[GroundAction],
        new_node: Callable[[], int],
        limits: Limits,
        box: list[Interval] | None = None,
    ) -> None:
        self.ground, self.actions, self._new_node, self._limits = ground, actions, new_node, limits
        self._supports = supports_of(ground)
        self._box = box or [number.bounds for number in ground.numbers]
        self.gauges: dict[Expression, Gauge] = {}
        self.marks: dict[int, Mark] = {}
        self.lifts_of: dict[int, list[int]] = {}
        self._aids: dict[Comparison, Mark] = {}
        self._moved = new_node()  # so that no action that changes a number seems to give nothing
        for fact, comparison in ground.comparisons.items():
            opposite = Comparison(_negated(comparison.expression), not comparison.strict)
            for node, meaning in ((2 * fact, comparison), (2 * fact + 1, opposite)):
                if relevant[node]:
                    self._mark(node, meaning)
        real = list(self.gauges.values())
        self._find_lifts(real)
        self.edges = [edge for gauge in real for edge in self._edges(gauge, aided=True)]
        self._find_lifts(list(self.gauges.values())[len(real) :])
        aids = {mark.node for mark in self._aids.values()}
        for gauge in dict.fromkeys([mark.gauge for mark in self._aids.values()]):
            self.edges += [x for x in self._edges(gauge, aided=False) if x.mark.node in aids]
        self.edges += [Edge((), mark, None) for mark in self._aids.values()]

    def _mark(self, node: int, comparison: Comparison) -> Mark:
        (constant, terms), strict = comparison
        total, level = Expression(0, terms), -constant
        if steps := denominator_of(total, self.ground.numbers):
            whole = level * steps // 1 + 1 if strict else -(-level * steps // 1)
            level, strict = whole if steps == 1 else quotient(whole, steps), False
        if total not in self.gauges:
            self.gauges[total] = Gauge(
                len(self.gauges), total, expression_bounds(total, self._box)[1]
            )
        mark = self.marks[node] = Mark(node, self.gauges[total], level, strict)
        mark.gauge.marks.append(mark)
        return mark

    def _causes(self, literals: Iterable[int]) -> set[int]:
        """The basic literals and the moves, one of which must come about if any of these does."""
        return {x for x in behind(literals, self._supports) if x < 2 * self.ground.basic_count}

    def _find_lifts(self, gauges: list[Gauge]) -> None:
        summed: dict[int, list[Gauge]] = {}
        counted: dict[int, list[tuple[Gauge, Operation, list[Lift]]]] = {}
        for gauge in gauges:
            self._limits.check()
            for term, weight in gauge.expression.terms:
                causes = self._causes(leanings(Expression(0, ((term, weight),))))
                if isinstance(term, Operation) and _is_count(term):
                    lifts = self._count_lifts(gauge, term, weight)
                    for cause in causes:
                        counted.setdefault(cause, []).append((gauge, term, lifts))
                    continue
                if isinstance(term, Operation):
                    gauge.knotted |= causes
                for cause in causes:
                    summed.setdefault(cause, []).append(gauge)
        for action in self.actions if gauges else ():
            self._limits.check()
            for outcome in action.outcomes:
                gains: dict[Gauge, Level] = {}
                for change in outcome.changes():
                    results = results_of(change)
                    nodes = [self._moved] if change.assignments else []
                    for gauge in dict.fromkeys([g for x in results for g in summed.get(x, ())]):
                        if lift := self._lift(gauge, change, results, outcome):
                            nodes.append(lift.node)
                            gains[gauge] = gains.get(gauge, 0) + (lift.gain or inf)
                            ceiling = self._ceiling(gauge, lift, action, outcome)
                            gauge.ceiling = max(gauge.ceiling, ceiling)
                    for gauge, _, lifts in [each for x in results for each in counted.get(x, ())]:
                        if lifts and lifts[0].node not in nodes:
                            nodes += [lift.node for lift in lifts]
                            gains[gauge] = gains.get(gauge, 0) + (lifts[0].gain or inf)
                            gauge.ceiling = inf
                    if nodes:
                        known = self.lifts_of.get(id(change), [])
                        self.lifts_of[id(change)] = list(dict.fromkeys(known + nodes))
                for gauge, gain in gains.items():
                    gauge.most_gain = max(gauge.most_gain, gain)
                    gauge.movers.append(action.index)

    def _count_lifts(self, gauge: Gauge, term: Operation, weight: Rational) -> list[Lift]:
        """The lifts of a choice between two constants."""
        gain = weight * (term.operands[0].constant - term.operands[1].constant)
        wanted = term.condition if gain > 0 else tuple([x ^ 1 for x in term.condition])
        gauge.lifts[term] = Lift(self._new_node(), max(gain, -gain), (), wanted, gain > 0)
        return [gauge.lifts[term]] if gain else []

    def _lift(
        self, gauge: Gauge, change: Outcome | Effect, results: list[int], outcome: Outcome
    ) -> Lift | None:
        """How the change raises the gauge, but for its counts; or None if it cannot."""
        read = gauge.weights if gauge.is_linear else gauge.expression.numbers()
        made = tuple([each for each in change.assignments if each.number in read])
        gain, ceiling = None, inf
        if gauge.knotted.isdisjoint(results) and not any(x.expression.terms for x in made):
            total = sum([gauge.weights.get(x.number, 0) * x.expression.constant for x in made])
            if all(each.relative for each in made):
                if total <= 0:
                    return None
                gain, made = total, ()
            elif (
                len(gauge.expression.terms) == len(made) == 1
                and gauge.is_linear
                and _is_plain(outcome)
            ):
                ceiling = total  # type: ignore[assignment]
        key = (gain, made, ceiling)
        if key not in gauge.lifts:
            gauge.lifts[key] = Lift(self._new_node(), gain, made, ceiling=ceiling)
        return gauge.lifts[key]

    def _ceiling(self, gauge: Gauge, lift: Lift, action: GroundAction, outcome: Outcome) -> Level:
        """The most that the gauge can be after the step, given the action's precondition."""
        ceiling = lift.ceiling
        if lift.gain and gauge.is_linear and _is_plain(outcome):
            opposite = self.gauges.get(_negated(gauge.expression))
            for literal in action.precondition:
                if literal in self.marks and self.marks[literal].gauge is opposite:
                    ceiling = min(ceiling, lift.gain - self.marks[literal].level)
        return ceiling

    def _edges(self, gauge: Gauge, aided: bool) -> list[Edge]:
        edges = []
        for mark in list(gauge.marks):
            self._limits.check()
            is_real = mark.node < 2 * len(self.ground.facts)
            if is_real != aided or not mark.is_within(min(gauge.ceiling, gauge.top)):
                continue
            for lift in gauge.lifts.values():
                if lift.condition:
                    for needs in [lift.condition] if lift.needs_all else zip(lift.condition):
                        edges.append(Edge((lift.node, *needs), mark, lift))
                elif mark.is_within(lift.ceiling):
                    aid = self._aid(mark, lift) if aided and lift.assignments else None
                    edges.append(
                        Edge((lift.node, aid.node) if aid else (lift.node,), mark, lift, aid)
                    )
        return edges

    def _aid(self, mark: Mark, lift: Lift) -> Mark | None:
        """A rate that is above 0, or a value to assign that is high enough. It only guides."""
        gauge = mark.gauge
        if not gauge.is_linear:
            return None
        wanted = Comparison(gain_of(gauge, lift), strict=True)
        if not lift.repeats:
            parts = [(gauge.expression, 1), (wanted.expression, 1)]
            wanted = Comparison(weighted_sum(parts, -mark.level), mark.strict)
        if not wanted.expression.terms:
            return None
        if wanted not in self._aids:
            self._aids[wanted] = self._mark(self._new_node(), wanted)
        return self._aids[wanted]

    def flows(self) -> dict[int, list[tuple[int, Rational, float, int]]]:
        """For each action and linear gauge: the amount added, the least left, and the lift or -1.

        An amount is the best among the outcomes that assign; or 0, if it depends on the state.
        The least that is left is known only where the precondition has a mark on the gauge.
        """
        readers: dict[int, list[Gauge]] = {}
        raised: dict[int, tuple[Gauge, Lift]] = {}
        for gauge in self.gauges.values():
            for number in gauge.weights if gauge.is_linear else ():
                readers.setdefault(number, []).append(gauge)
            raised |= {x.node: (gauge, x) for x in gauge.lifts.values() if gauge.is_linear}
        found = {}
        for action in self.actions:
            self._limits.check()
            outcomes = [x for x in action.outcomes if x.assignments]
            losses = [_losses(outcome, readers) for outcome in outcomes]
            marks = [self.marks[x] for x in action.precondition if x in self.marks]
            levels = {mark.gauge: mark.level for mark in sorted(marks, key=lambda x: x.level)}
            flows = {}
            for gauge in losses[0] if losses else ():
                if (loss := max([each.get(gauge, 0) for each in losses])) < 0:
                    flows[gauge] = (gauge.index, loss, float(levels.get(gauge, inf) + loss), -1)
            for outcome in action.outcomes:
                for change in outcome.changes():
                    for node in self.lifts_of.get(id(change), ()):
                        if node in raised:
                            gauge, lift = raised[node]
                            flows[gauge] = (gauge.index, lift.gain or 0, inf, node)
            found[action.index] = list(flows.values())
        return found


def _losses(outcome: Outcome, readers: dict[int, list[Gauge]]) -> dict[Gauge, Rational]:
    """What the outcome's constant increases and decreases add to each gauge."""
    sums: dict[Gauge, Rational] = {}
    for number, amount, relative in outcome.assignments:
        for gauge in readers.get(number, ()) if relative and not amount.terms else ():
            sums[gauge] = sums.get(gauge, 0) + gauge.weights[number] * amount.constant
    return sums


def gain_of(gauge: Gauge, lift: Lift) -> Expression:
    """How much the lift's assignments add to the gauge, if no fact changes."""
    made = Outcome((), (), assignments=lift.assignments).assignments_by_number()
    new = {number: new_value(number, own) for number, own in made.items()}
    return weighted_sum([(_with(gauge.expression, new), 1), (gauge.expression, -1)])


def _with(expression: Expression, new: dict[int, Expression]) -> Expression:
    parts = []
    for term, weight in expression.terms:
        if isinstance(term, int):
            parts.append((new.get(term, value_of(term)), weight))
        else:
            operands = tuple([_with(each, new) for each in term.operands])
            parts.append((Expression(0, ((term._replace(operands=operands), 1),)), weight))
    return weighted_sum(parts, expression.constant)


def _negated(expression: Expression) -> Expression:
    return Expression(-expression.constant, tuple([(x, -weight) for x, weight in expression.terms]))


def _is_count(term: Operation) -> bool:
    return term.operator == "where" and not term.operands[0].terms and not term.operands[1].terms


def _is_plain(outcome: Outcome) -> bool:
    """Whether its own assignments are all that it makes."""
    return not any(effect.assignments for effect in outcome.conditional)

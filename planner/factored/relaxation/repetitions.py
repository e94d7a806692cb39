# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""How often an action must be repeated before a comparison holds.

All here is in floats, so it only prices the edges of the relaxed graph and never removes one.
`Repetitions` gives lower bounds, for hmax and LM-cut. `LikelyRepetitions` guesses, for hadd and FF
(Scala, Saetti, Serina and Gerevini, "Search-Guidance Mechanisms for Numeric Planning Through
Subgoaling Relaxation", 2020).
"""

from collections.abc import Sequence
from typing import Any

from planner.factored.arithmetic import Formula, Layout
from planner.factored.expressions import Expression
from planner.factored.relaxation.gauges import Gauge, Lift, gain_of
from planner.factored.relaxation.graph import RelaxedGraph, Surcharges
from planner.support.errors import UsageError
from planner.support.vectors import ints, reals

ROUNDING = 1e-12  # relative: far more than floats can be off by
MOST_USES = 1e15
DETOUR = 1e6  # in mean prices, for a way that nothing in the state recommends


class Reading:
    """An expression as a float."""

    def __init__(self, layout: Layout, expression: Expression) -> None:
        self.formula = Formula(layout, expression)
        self.unit = 1 / self.formula.scale if self.formula.scale else 0.0

    def of(self, state: bytes) -> float:
        word = self.formula.word(state)
        if word < -4e18:  # as it is when a word cannot hold the value
            return real(self.formula.exact(state))
        return word * self.unit


class Repetitions(Surcharges):
    """The value of each gauge in a state, and the fewest steps that may bring it to each mark."""

    def __init__(self, graph: RelaxedGraph, prices: Sequence[float]) -> None:
        self.graph, self.layout = graph, Layout(graph.gauges.ground)
        gauges: list[Gauge] = list(graph.gauges.gauges.values())
        self.readings = [Reading(self.layout, gauge.expression) for gauge in gauges]
        self.values = reals(len(gauges), 0.0)
        self.most_gain, self.least_price = reals(len(gauges), 0.0), reals(len(gauges), 0.0)
        self.gauge_of, self.level = ints(graph.node_count, -1), reals(graph.node_count, 0.0)
        for gauge in gauges:
            self.most_gain[gauge.index] = real(gauge.most_gain)
            self.least_price[gauge.index] = min([prices[x] for x in gauge.movers], default=0)
            for mark in gauge.marks:
                self.gauge_of[mark.node], self.level[mark.node] = gauge.index, real(mark.level)

    def start(self, state: bytes) -> None:
        if len(state) != self.layout.size:
            raise UsageError("this is not a state of the task")
        self.state = state
        for gauge in range(len(self.readings)):
            reading = self.readings[gauge]
            self.values[gauge] = reading.of(state)

    def shortfall(self, mark: int) -> float:
        """How far the gauge is below the mark, and never more than in truth."""
        level, value = self.level[mark], self.values[self.gauge_of[mark]]
        return level - value - ROUNDING * (abs(level) + abs(value))

    def fewest_uses(self, edge: int) -> float:
        """Of the lifts of the edge's gauge, all together, to reach its mark."""
        mark = self.graph.outputs[self.graph.output_start[edge]]
        if mark > self.graph.goal:
            return 1  # an aid is no condition
        return uses_for(self.shortfall(mark), self.most_gain[self.gauge_of[mark]])

    def cost_after(self, edge: int, cost: float) -> float:
        mark = self.graph.outputs[self.graph.output_start[edge]]
        return cost + (self.fewest_uses(edge) - 1) * self.least_price[self.gauge_of[mark]]


class Rise:
    """A `Lift` in floats. With a `reading`, its `gain` is that of the state numbered `read`."""

    def __init__(self, layout: Layout, gauge: Gauge, lift: Lift) -> None:
        self.gain, self.read = real(lift.gain or 0), 0
        self.reading = Reading(layout, gain_of(gauge, lift)) if lift.assignments else None
        self.repeats, self.ceiling = lift.repeats, real(lift.ceiling)
        self.condition, self.needs_all = lift.condition, lift.needs_all

    def is_spent(self, state: bytes) -> bool:
        """Whether it stands for a term that is at its best already."""
        for literal in self.condition:
            holds = (state[literal >> 4] >> ((literal >> 1) & 7)) & 1 != literal & 1
            if holds != self.needs_all:
                return holds
        return self.needs_all


class LikelyRepetitions(Repetitions):
    """Prices each edge as if its lift alone reached the mark, and counts uses in relaxed plans.

    The terms of a count serve once each, so they add up, cheapest first, until there are enough.
    It is made by the `Exploration` that it serves.
    """

    def __init__(self, exploration: Any, prices: Sequence[float]) -> None:
        super().__init__(exploration.graph, prices)
        self.exploration, graph = exploration, self.graph
        self.action_count = len(prices)
        self.price = sum(prices) / len(prices)
        self.rises: list[Rise | None] = [None] * graph.node_count
        for gauge in graph.gauges.gauges.values():
            for lift in gauge.lifts.values():
                self.rises[lift.node] = Rise(self.layout, gauge, lift)
        self.slack = reals(graph.node_count, 0.0)
        for mark in graph.gauges.marks.values():
            self.slack[mark.node] = 0 if mark.strict else 1e-9
        self.round = 0
        self.uses = reals(graph.operator_count, 0.0)  # by edge; and by action, in a relaxed plan
        self.leaps = reals(len(prices), 0.0)  # the uses after which it has reached some mark
        # For each mark on a count: the edges so far, as a linked list, and their gain and cost.
        self.last_edge, self.earlier = ints(graph.node_count, -1), ints(graph.operator_count, -1)
        self.gained, self.spent = reals(graph.node_count, 0.0), reals(graph.node_count, 0.0)
        self.counted: list[int] = []
        self.done = 0  # how many operators of the relaxed plan have been counted

    def start(self, state: bytes) -> None:
        Repetitions.start(self, state)
        self.round += 1
        for mark in self.counted:
            self.last_edge[mark], self.gained[mark], self.spent[mark] = -1, 0.0, 0.0
        self.counted.clear()

    def cost_after(self, edge: int, cost: float) -> float:
        graph = self.graph
        mark = graph.outputs[graph.output_start[edge]]
        if self.exploration.cost[mark] <= cost:
            return cost
        missing, detour = self.shortfall(mark), DETOUR * self.price
        self.uses[edge], self.earlier[edge] = 1.0, -1
        if graph.input_start[edge] == graph.input_start[edge + 1]:
            return (
                0.0
                if self.values[self.gauge_of[mark]] > self.level[mark] - self.slack[mark]
                else detour
            )
        lift = graph.inputs[graph.input_start[edge]]
        rise = self.rises[lift]
        assert rise is not None
        if rise.condition:
            return self._count(edge, mark, rise, cost)
        gain, is_aided = self.gain_now(rise), graph.needs[edge] > 1
        if rise.repeats:
            self.uses[edge] = uses_for(missing, gain if gain > 0 else 1.0)
        if not is_aided and (gain <= 0 if rise.repeats else gain < missing):
            cost += detour
        price: float = self.exploration.prices[self.action_behind(lift)]
        return cost + (self.uses[edge] - 1) * price

    def gain_now(self, rise: Rise) -> float:
        if rise.reading is not None and rise.read != self.round:
            rise.gain, rise.read = rise.reading.of(self.state), self.round
        return rise.gain

    def action_behind(self, lift: int) -> int:
        operator: int = self.exploration.supporter[lift]
        if operator >= self.action_count:  # a conditional effect, whose action enables it
            enabled = self.graph.inputs[self.graph.input_start[operator]]
            operator = self.exploration.supporter[enabled]
        return operator

    def _count(self, edge: int, mark: int, rise: Rise, cost: float) -> float:
        graph, other = self.graph, self.last_edge[mark]
        lift = graph.inputs[graph.input_start[edge]]
        paid = self.exploration.cost[lift]  # the condition's literals have paid for the lift too
        cost = max(cost - paid, paid)
        if rise.needs_all or len(rise.condition) == 1:
            other = -1  # the term has no other edge
        while other >= 0 and graph.inputs[graph.input_start[other]] != lift:
            other = self.earlier[other]
        self.earlier[edge] = self.last_edge[mark]
        if other < 0 and not rise.is_spent(self.state):
            if self.last_edge[mark] < 0:
                self.counted.append(mark)
            self.last_edge[mark] = edge
            self.gained[mark] += rise.gain
            self.spent[mark] += cost
        cost, missing = max(cost, self.spent[mark]), self.shortfall(mark) - self.gained[mark]
        if missing <= 0 and self.last_edge[mark] == edge:
            return cost
        self.uses[edge] += uses_for(missing, rise.gain)
        return cost + DETOUR * self.price * self.uses[edge]

    def plan_cost(self, cost: float) -> float:
        self.done = 0
        return cost + self.count_uses()

    def leap(self, action: int) -> float:
        return min(self.leaps[action], self.uses[action]) if self.exploration.chosen[action] else 1

    def count_uses(self) -> float:
        """Count the uses of what has joined the relaxed plan, and give what more they cost."""
        exploration, graph, more = self.exploration, self.graph, 0.0
        plan, first = exploration.plan, self.done
        while self.done < len(plan):
            operator = plan[self.done]
            self.done += 1
            if operator < self.action_count:
                self.uses[operator], self.leaps[operator] = 1.0, MOST_USES
            elif operator >= graph.first_edge and self.earlier[operator] >= 0:
                other = self.earlier[operator]
                while other >= 0:
                    for place in range(graph.input_start[other], graph.input_start[other + 1]):
                        exploration._need(graph.inputs[place])
                    other = self.earlier[other]
                more += exploration.extract()
        for place in range(first, len(plan)):
            operator = plan[place]
            if operator < graph.first_edge or not graph.needs[operator]:
                continue
            lift, uses = graph.inputs[graph.input_start[operator]], self.uses[operator]
            action = self.action_behind(lift)
            rise = self.rises[lift]
            assert rise is not None
            is_steady = rise.gain > 0 and not rise.condition
            self.leaps[action] = min(self.leaps[action], uses if is_steady else 1.0)
            if uses > self.uses[action]:
                more += (uses - self.uses[action]) * exploration.prices[action]
                self.uses[action] = uses
        return more


def uses_for(shortfall: float, gain: float) -> float:
    """How many gains make up the shortfall, and at least one."""
    if gain <= 0 or shortfall <= gain:
        return 1
    uses = min(shortfall / gain, MOST_USES)
    whole = int(uses)
    return whole + (whole < uses)


def real(value: object) -> float:
    """The number as a float, or a vast one if it is too large."""
    return float(max(-1e300, min(value, 1e300)))  # type: ignore[call-overload]

"""Proofs that no goal can be reached, from intervals that hold the numbers for ever.

An unbounded number makes the states infinitely many, so that no search can exhaust them. Here the
intervals rule out comparisons, the relaxation then rules out actions, and that narrows the
intervals. All is exact. It is far dearer than an estimate, and is for a search that drags on.
"""

from math import inf
from typing import TypeAlias

import attrs

from planner.factored.arithmetic import Layout
from planner.factored.expressions import Rational, quotient
from planner.factored.ground import GroundTask
from planner.factored.intervals import Interval, reachable_bounds
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.relaxation.relevance import Relevance
from planner.support.limits import Limits

MOST_ROUNDS = 5
Shifts: TypeAlias = "dict[int, Rational | None]"  # what an outcome adds to each number, if fixed


def states_worth_a_proof(ground: GroundTask) -> int:
    """How many estimates take several times as long as `is_out_of_reach` does."""
    return 3000 + 30 * len(ground.actions)


def is_out_of_reach(ground: GroundTask, state: bytes, limits: Limits) -> bool:
    """Whether it is proved that no outcomes at all lead from this state to a goal."""
    relevant, possible = Relevance(ground, limits).find()
    values = tuple(Layout(ground).values(state))
    box: list[Interval] | None = None
    for _ in range(MOST_ROUNDS):
        graph = RelaxedGraph(ground, relevant, possible, limits, box)
        exploration = Exploration(graph, [0.0] * len(possible), False)
        exploration.explore_all(state)
        if exploration.cost_of(graph.goal) == inf:
            return True
        for action in ground.actions:
            if inf in map(exploration.cost_of, action.precondition):
                possible[action.index] = 0
        actions = tuple([action for action in ground.actions if possible[action.index]])
        part = attrs.evolve(ground, actions=actions, initial_numbers=values)
        box, last = _rationed(part, reachable_bounds(part)), box
        if box == last:
            break
    return False


def _rationed(ground: GroundTask, box: list[Interval]) -> list[Interval]:
    """The box, cut to how far each number can go on a resource that is never refilled."""
    shifting: list[list[Shifts]] = [[] for _ in box]
    for action in ground.actions:
        for outcome in action.outcomes:
            shifts: Shifts = {}
            for number, own in outcome.assignments_by_number().items():
                (condition, (_, amount, relative)), *more = own
                is_fixed = relative and not (condition or more or amount.terms)
                shifts[number] = amount.constant if is_fixed else None
                shifting[number].append(shifts)
    stocks = {}
    for number, (start, (low, high)) in enumerate(zip(ground.initial_numbers, box, strict=True)):
        if start in (low, high) and high - low < inf and _is_one_way(number, shifting[number]):
            stocks[number] = high - low
    return [
        (
            max(low, start - _reach(number, -1, shifting[number], stocks)),
            min(high, start + _reach(number, 1, shifting[number], stocks)),
        )
        for number, (start, (low, high)) in enumerate(zip(ground.initial_numbers, box, strict=True))
    ]


def _is_one_way(number: int, shifting: list[Shifts]) -> bool:
    signs = {None if (shift := each[number]) is None else shift > 0 for each in shifting}
    return signs in ({True}, {False})


def _reach(
    number: int, way: int, shifting: list[Shifts], stocks: dict[int, Rational]
) -> "Rational | float":
    """The most that the number can move this way, if every step that does spends one stock."""
    steps = [each for each in shifting if (shift := each[number]) is None or way * shift > 0]
    reach: Rational | float = inf
    for stock in stocks.keys() & steps[0].keys() if steps else ():
        pairs = [(each[number], each.get(stock)) for each in steps]
        rates = [
            quotient(way * gain, max(spent, -spent)) for gain, spent in pairs if gain and spent
        ]
        if len(rates) == len(steps):
            reach = min(reach, stocks[stock] * max(rates))
    return reach

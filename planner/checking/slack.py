"""Finds how far the numbers may be from those of a plan's steps, with the plan still sure to work.

A step's slack is how much more, and how much less, of each number it can take. Within it, every
comparison that the step reads keeps its value, and every outcome lies within the slack of the step
that follows. So a state that has the facts of some steps, and lies within their slack, may act like
the one of them that is nearest to the goal. Its runs then come nearer just as that step's do.

A *side* is `2 * number` for more of the number, and `2 * number + 1` for less.
"""

import heapq
from collections.abc import Iterable, Sequence
from math import inf
from operator import le
from typing import Any, NamedTuple

from planner.factored.expressions import Expression, quotient
from planner.factored.ground import GroundAction, literal_in
from planner.factored.number_text import sides
from planner.factored.task import Task
from planner.plans.policies.certificate import Definitions, Logic
from planner.plans.policies.intervals import Box
from planner.plans.policies.steps import StepColumns

COMPARED_BOXES = 8  # the latest ones with the same facts, of which one may make a new box needless

# For each side, how much a value may rise for each unit moved that way. It may fall by as much on
# the other side. Where no such bound is known, that is `inf`.
Influence = dict[int, Any]
# By the bits of the facts, nearest to the goal first: an action, and each number's low and high.
Boxes = dict[int, list[tuple[Any, list[Any]]]]


class _Demands(NamedTuple):
    """What an action asks of the slack before it."""

    compared: list[int]  # the facts of the comparisons that it reads
    carried: list[Influence]  # on the next value of each number
    escaping: set[int]  # the sides on which a result may be out of range


def slack_boxes(task: Task, columns: StepColumns, order: Sequence[int]) -> Boxes:
    """Where the steps may act beyond their own states. In `order`, the nearest to a goal lead."""
    slack = _Slack(task, columns).found()
    boxes: Boxes = {}
    basic, values_of = (1 << task.ground.basic_count) - 1, task.transitions.layout.values
    rows = list(zip(*slack, strict=True))
    for step in order if rows else ():
        if any(row := rows[step]):
            state, ends = columns.states[step], list[Any]()
            for value, more, less in zip(values_of(state), row[::2], row[1::2], strict=True):
                ends += less - value, value + more  # with the low end negated, less is narrower
            own = boxes.setdefault(int.from_bytes(state, "little") & basic, [])
            if not any(all(map(le, ends, wider)) for _, wider in own[-COMPARED_BOXES:]):
                own.append((columns.actions[step], ends))
    for own in boxes.values():
        for _, ends in own:
            ends[:] = [None if x == inf else x if at & 1 else -x for at, x in enumerate(ends)]
    return boxes


class _Slack:
    """Slack starts without bounds, and shrinks until every step's demands are met."""

    def __init__(self, task: Task, columns: StepColumns) -> None:
        self._task, self._columns, self._layout = task.ground, columns, task.transitions.layout
        self._definitions, self._logic = Definitions(task.ground), Logic(task.ground)
        actions = {action.index: action for action in columns.actions}
        self._demands = {index: self._demands_of(action) for index, action in actions.items()}
        self._margins: dict[int, tuple[Any, int, Influence]] = {}
        self._slack = [[inf] * len(columns.states) for _ in range(2 * len(task.ground.numbers))]

    def found(self) -> list[list[Any]]:
        """For each side, the slack of each state. The list is empty if none has any."""
        states, actions, starts, targets, _ = self._columns
        at_goal = self._comparisons_behind(self._task.goal)
        for node in range(len(actions), len(states)):
            self._keep(at_goal, node)
        if not (open_sides := [x for x in range(len(self._slack)) if not self._closed(x)]):
            return []
        sources: list[list[int]] = [[] for _ in states]
        for node, action in enumerate(actions):
            compared, carried, escaping = self._demands[action.index]
            self._keep(compared, node)
            for target in targets[starts[node] : starts[node + 1]]:
                sources[target].append(node)
                for side in escaping:
                    _, low, high, _ = self._task.numbers[side >> 1]
                    value = self._layout.value(states[target], side >> 1)
                    room = abs(value - (low if side & 1 else high))  # type: ignore[operator]
                    self._limit(node, carried[side >> 1], side & 1, room)
        self._spread(open_sides, sources)
        return self._slack

    def _closed(self, side: int) -> bool:
        """Whether the side has no slack at the goal, and all steps hand just that back.

        It then has none anywhere, which saves the work for a position or a count of what is done.
        """
        number, own = side >> 1, {side & ~1: 1}
        if any(self._slack[side][len(self._columns.actions) :]):
            return False
        if any(carried[number] != own for _, carried, _ in self._demands.values()):
            return False
        self._slack[side] = [0] * len(self._columns.states)
        return True

    def _spread(self, open_sides: list[int], sources: list[list[int]]) -> None:
        """Hand each bound back to the steps before it, the tightest first."""
        slack = self._slack
        carried = [self._demands[action.index].carried for action in self._columns.actions]
        bounds: dict[Any, list[tuple[int, int]]] = {}  # the sides and nodes that have each
        for side in open_sides:
            for node, room in enumerate(slack[side]):
                if room < inf:
                    bounds.setdefault(room, []).append((side, node))
        rooms = sorted(bounds)
        while rooms:
            room = heapq.heappop(rooms)
            for side, node in bounds[room]:
                for source in sources[node] if room == slack[side][node] else ():
                    for tighter in self._limit(source, carried[source][side >> 1], side & 1, room):
                        if (share := slack[tighter][source]) not in bounds:
                            heapq.heappush(rooms, share)
                        bounds.setdefault(share, []).append((tighter, source))
            del bounds[room]

    def _limit(self, node: int, influence: Influence, falling: int, room: Any) -> list[int]:
        """Keep a value from rising, or falling, by over `room`. Gives the sides that shrank."""
        shrunk = []
        for side, weight in influence.items():
            side, parts, share = side ^ falling, weight * len(influence), room
            if parts != 1:  # rounded down to what the number can be, so that shrinking ends
                steps = self._task.numbers[side >> 1].denominator if parts != inf else 0
                share = quotient(room * steps // parts, steps) if steps else 0
            if share < self._slack[side][node]:
                self._slack[side][node] = share
                shrunk.append(side)
        return shrunk

    def _keep(self, compared: list[int], node: int) -> None:
        """Keep each of these comparisons as true, or as false, as it is in the node's state."""
        state = self._columns.states[node]
        for fact in compared:
            literal = literal_in(state, fact)
            if literal not in self._margins:
                expression, sign = sides(self._task, self._task.comparisons[fact], not literal & 1)
                formula = self._layout.formula(expression) if "=" in sign else None
                self._margins[literal] = formula, ">" in sign, _influence(expression)
            formula, falling, influence = self._margins[literal]
            self._limit(node, influence, falling, abs(formula.exact(state)) if formula else 0)

    def _comparisons_behind(self, literals: Iterable[int]) -> list[int]:
        strata = self._definitions.behind(literals)
        return [axiom.head for stratum in strata for axiom in stratum if axiom.comparison]

    def _demands_of(self, action: GroundAction) -> _Demands:
        numbers, read, escaping = self._task.numbers, set(action.precondition), set()
        carried: list[Influence] = [{} for _ in numbers]
        for outcome in action.outcomes:
            read.update(*[effect.condition for effect in outcome.conditional])
            made = outcome.all_assignments()
            read.update(*[each.expression.literals() for each in made])
            reset = {each.number for each in outcome.assignments if not each.relative}
            new = [{} if number in reset else {2 * number: 1} for number in range(len(numbers))]
            for number, expression, _ in made:
                _add(new[number], _influence(expression).items())
            carried = list(map(_either, carried, new))
            anywhere = Box(numbers)
            for number, (low, high) in self._logic.moved(set(), outcome, anywhere).items():
                least, most = anywhere[number]
                escaping |= {
                    2 * number + x for x, out in enumerate([high > most, low < least]) if out
                }
        return _Demands(self._comparisons_behind(read), carried, escaping)


def _influence(expression: Expression) -> Influence:
    """It holds as long as the condition of each "where" stays as it is."""
    total: Influence = {}
    for term, weight in expression.terms:
        if isinstance(term, int):
            own: Influence = {2 * term: 1}
        else:
            own = _either(*map(_influence, term.operands))
            if term.operator not in ("min", "max", "where"):
                own = {side ^ turned: inf for side in own for turned in (0, 1)}
        _add(total, [(side ^ (weight < 0), x * max(weight, -weight)) for side, x in own.items()])
    return total


def _add(total: Influence, more: Iterable[tuple[int, Any]]) -> None:
    for side, weight in more:
        total[side] = total.get(side, 0) + weight


def _either(one: Influence, other: Influence) -> Influence:
    return {side: max(one.get(side, 0), other.get(side, 0)) for side in one | other}

"""A plan under its odds is a Markov chain. This finds each state's chance and mean cost.

Nothing here subtracts, so a loop that is left once in 1e40 rounds loses no digit. The numbers are
decimals for the sake of their exponents: a chance along a long path would underflow a float.
A large part is first tried in floats, which are several times quicker.

The search eliminates states in the same way (search/mdp/policy_iteration.py). This is written
apart from that on purpose, since it checks the search's figures: a shared mistake would pass.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from functools import lru_cache
from heapq import heapify, heappop, heappush
from typing import Any

from planner.plans.policies.steps import GOAL
from planner.support.errors import PlannerError
from planner.support.graphs import strong_components
from planner.support.limits import Limits

# A state's branches: target, chance (above 0) and cost. There are none where the plan gives up.
Row = Sequence[tuple[int, float, float]]
Weights = Mapping[int, Any]  # decimals, or floats

WIDE = Context(prec=38, Emin=MIN_EMIN, Emax=MAX_EMAX)
ZERO, ONE = Decimal(0), Decimal(1)
EFFORT = 60_000_000  # multiplications, beyond those that are linear in the size of the chain
ACCURACY = 1e-12  # relative, where a part is solved by iteration
LARGE_PART = 100
TINY = 1e-100  # while values and chances of leaving stay above it, what underflows does not count

_exact = lru_cache(1024)(Decimal)  # converting a float is slow, and most plans have few chances


class TooTangled(PlannerError):
    """Solving the chain exactly would take more than the effort allowed."""


class Chain:
    """Solved when it is made. Its lists have a last place, which is `GOAL`'s."""

    def __init__(
        self, rows: Sequence[Row], limits: Limits | None = None, effort: int = EFFORT
    ) -> None:
        self.rows, self.limits, self._effort = rows, limits or Limits(), effort
        self.parts = list(strong_components(range(len(rows)), self._successors))
        self.sure = [False] * len(rows) + [True]
        self.chances = [ZERO] * len(rows) + [ONE]
        self._spent = [ZERO] * (len(rows) + 1)  # the mean cost, where a run that fails counts as 0
        with localcontext(WIDE):
            for part in self.parts:
                self._settle(part)

    def _successors(self, state: int) -> list[int]:
        return [to for to, _, _ in self.rows[state] if to != GOAL]

    def probability(self, state: int) -> float:
        """The chance of arriving. It is exactly 1 or 0 only where the graph says so."""
        if self.sure[state] or not self.chances[state]:
            return float(self.sure[state])
        return min(max(float(self.chances[state]), math.ulp(0)), math.nextafter(1, 0))

    def expected_cost(self, state: int) -> float:
        return float(self._spent[state]) if self.sure[state] else math.inf

    def arriving_cost(self, state: int) -> float:
        """The mean cost of the runs that arrive, of which there must be some."""
        return float(WIDE.divide(self._spent[state], self.chances[state]))

    def _settle(self, part: list[int]) -> None:
        self.limits.check()
        chances, spent, inside = self.chances, self._spent, set(part)
        exits = [to for state in part for to, _, _ in self.rows[state] if to not in inside]
        if not any(chances[to] for to in exits):
            return
        moves: dict[int, dict[int, Decimal]] = {state: {} for state in part}
        for state, row in moves.items():
            for to, chance, _ in self.rows[state]:
                row[to] = row.get(to, ZERO) + _exact(chance)
        system = _System(moves, self.limits, self._effort, in_floats=len(part) > LARGE_PART)
        if all(self.sure[to] for to in exits):
            for state in part:
                self.sure[state], chances[state] = True, ONE
        else:
            system.solve(dict.fromkeys(part, ZERO), chances)
        costs = {
            state: sum([_exact(p) * _exact(c) * chances[to] for to, p, c in self.rows[state]], ZERO)
            for state in part
        }
        system.solve(costs, spent)
        self._effort = min(self._effort, system.effort)

    def discounted(self, start: int, rate: Decimal, effort: int) -> Decimal:
        """The mean of exp(-rate * cost) over the runs from `start` that arrive."""
        values, lost = [ZERO] * len(self.rows) + [ZERO, ONE], GOAL - 1
        prices = {cost for row in self.rows for _, _, cost in row}
        with localcontext(WIDE, prec=WIDE.prec + max(0, -rate.adjusted())):
            kept = {cost: (-rate * Decimal(cost)).exp() for cost in prices}
        with localcontext(WIDE):
            for part in self.parts:
                if self.chances[part[0]]:
                    moves = {state: {lost: ZERO} for state in part}
                    for state, row in moves.items():
                        for to, chance, cost in self.rows[state]:
                            row[to] = row.get(to, ZERO) + _exact(chance) * kept[cost]
                            row[lost] += _exact(chance) * (1 - kept[cost])  # it has spare digits
                    _System(moves, self.limits, effort).solve(dict.fromkeys(part, ZERO), values)
            return values[start] / self.chances[start]


class _System:
    """The equations of one part: a value is (constant + sum of weight * value) / sum of weights."""

    def __init__(
        self, moves: Mapping[int, Weights], limits: Limits, effort: int, in_floats: bool = False
    ) -> None:
        self._given, self._limits, self.effort = moves, limits, effort + 50 * len(moves)
        self._use(float if in_floats else Decimal)

    def _use(self, number: type[Any]) -> None:
        self._number = number
        self._moves = {  # a step that stays put cancels on both sides
            state: {to: number(w) for to, w in row.items() if to != state}
            for state, row in self._given.items()
        }
        self._pivots: list[tuple[int, Any, Weights, Weights]] = []
        if len(self._moves) == 1:
            self._pivots = [(s, sum(row.values()), row, {}) for s, row in self._moves.items()]

    def solve(self, constants: dict[int, Decimal], values: list[Decimal]) -> None:
        """Fill in the part's values, given those of the states that it leads to."""
        if self._number is float:
            found = {to: float(values[to]) for row in self._moves.values() for to in row}
            if not any(constants.values()) and not any(values[to] for to in found):
                return
            with suppress(ArithmeticError):
                self._solve({state: float(x) for state, x in constants.items()}, found)
                if max(found.values()) * TINY < 1 and all(found[s] > TINY for s in constants):
                    for state in constants:
                        values[state] = Decimal(found[state])
                    return
            self._use(Decimal)
        self._solve(constants, values)

    def _solve(self, constants: dict[int, Any], values: Any) -> None:
        # Elimination fills a tangled part in, but that is the kind that runs mix in quickly.
        for fraction in (20, 2):
            if not self._pivots:
                with suppress(TooTangled):
                    self._eliminate(self.effort // fraction)
            if not self._pivots and self._iterate(constants, values, self.effort // fraction):
                return
        if not self._pivots:
            self._eliminate(self.effort)
        for state, _, _, shares in self._pivots:
            for source, share in shares.items():
                constants[source] += share * constants[state]
        for state, total, row, _ in reversed(self._pivots):
            values[state] = sum([w * values[to] for to, w in row.items()], constants[state]) / total

    def _eliminate(self, allowed: int) -> None:
        """Bypass each state in turn, first those that add the fewest moves."""
        moves = {state: dict(row) for state, row in self._moves.items()}
        sources: dict[int, set[int]] = {state: set() for state in moves}
        for state, row in moves.items():
            for to in row.keys() & sources.keys():
                sources[to].add(state)

        def work(state: int) -> int:
            return len(sources[state]) * len(moves[state])

        pivots: list[tuple[int, Any, Weights, Weights]] = []
        queue, least = [(work(state), state) for state in moves], self.effort - allowed
        zero = self._number(0)
        heapify(queue)
        while queue:
            expected, state = heappop(queue)
            if state not in moves or work(state) != expected:
                continue
            self._limits.check()
            self.effort -= work(state)
            # Later states cost more, until the rest is dense: n of those take n ** 3 / 3 in all.
            if self.effort - work(state) * len(moves) // 3 < least:
                raise TooTangled("the plan's loops are too tangled to solve exactly")
            row = moves.pop(state)
            total = sum(row.values())
            if self._number is float and total < TINY:
                raise FloatingPointError
            shares = {source: moves[source].pop(state) / total for source in sources.pop(state)}
            for source, share in shares.items():
                theirs = moves[source]
                for to, weight in row.items():
                    theirs[to] = theirs.get(to, zero) + share * weight
                theirs.pop(source, None)
            for to in row.keys() & sources.keys():
                sources[to].update(shares)
                sources[to] -= {state, to}
            for neighbour in (row.keys() & sources.keys()).union(shares):
                heappush(queue, (work(neighbour), neighbour))
            pivots.append((state, total, row, shares))
        self._pivots = pivots

    def _iterate(self, constants: Weights, values: Any, allowed: int) -> bool:
        """Sweep until an upper and a lower bound meet, and tell whether they did.

        A value is what has been gained so far, plus the chance of being still inside times some
        mean of the part's values. Those lie between the least and the greatest gained / left.
        """
        moves, zero, slack = self._moves, self._number(0), self._number(1 + ACCURACY)
        gained, left = dict.fromkeys(moves, zero), dict.fromkeys(moves, zero)
        staying = dict.fromkeys(moves, zero + 1)
        sweep = 3 * sum(map(len, moves.values()))
        for _ in range(allowed // sweep):
            self.effort -= sweep
            self._limits.check()
            for state, row in moves.items():
                gain, out, stay = constants[state], zero, zero
                for to, w in row.items():
                    if to in moves:
                        gain += w * gained[to]
                        out += w * left[to]
                        stay += w * staying[to]
                    else:
                        gain, out = gain + w * values[to], out + w
                total = out + stay
                gained[state], left[state], staying[state] = gain / total, out / total, stay / total
            if all(left.values()):
                ratios = [gained[state] / left[state] for state in moves]
                low, high = min(ratios), max(ratios)
                found = {state: gained[state] + staying[state] * low for state in moves}
                if all(gained[s] + staying[s] * high <= found[s] * slack for s in moves):
                    for state, value in found.items():
                        values[state] = value
                    return True
        return False

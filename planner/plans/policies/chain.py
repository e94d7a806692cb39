# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""A plan under its odds is a Markov chain. This finds each state's chance and mean cost."""

import math
from collections.abc import Sequence

from planner.plans.policies.equations import Equations, TooTangled, Wides
from planner.support.limits import Limits
from planner.support.vectors import Ints, ints, reals

__all__ = ["EFFORT", "Chain", "Row", "TooTangled"]

# A state's branches: target, chance (above 0) and cost. There are none where the plan gives up.
Row = Sequence[tuple[int, float, float]]

EFFORT = 600_000_000  # multiplications, beyond those that are linear in the size of the chain


class Chain:
    """Solved when it is made. A target of `GOAL` becomes `goal`, one past the last state.

    The branches of a state run from `first[state]` to `first[state + 1]`. `order` has the states
    part by part, each part after all that it leads to, and `ends` has where each part ends there.
    """

    def __init__(
        self, rows: Sequence[Row], limits: Limits | None = None, effort: float = EFFORT
    ) -> None:
        self.goal, self.limits = len(rows), limits or Limits()
        self._read(rows)
        self._find_parts()
        self.sure = ints(self.goal, 0)
        self.chances = Wides(self.goal + 1)
        self._spent = Wides(self.goal + 1)  # the mean cost, where a run that fails counts as 0
        self.sure[self.goal] = 1
        self.chances.put(self.goal, 1, 0)
        self._equations, begin = Equations(self.limits, effort), 0
        for part in range(self.ends.size):
            self._settle(part, begin, self.ends.items[part])
            begin = self.ends.items[part]
        self._equations = Equations(self.limits, 0)  # the first may have grown large

    def _read(self, rows: Sequence[Row]) -> None:
        count, state, branch = sum(map(len, rows)), 0, 0
        self.first, self.target = ints(self.goal + 1, count), ints(count, 0)
        self.chance, self.cost = Wides(count), reals(count, 0)
        for row in rows:
            self.first[state] = branch
            for target, chance, cost in row:
                if target >= self.goal:
                    raise IndexError(f"a branch leads to {target}, which is no state")
                self.target[branch], self.cost[branch] = target if target >= 0 else self.goal, cost
                self.chance.put(branch, chance, 0)
                branch += 1
            state += 1  # noqa: SIM113 (`enumerate` would not compile to a C loop)

    def _find_parts(self) -> None:
        """Tarjan's algorithm, with a state's place on the stack as its index."""
        self.order, self.ends, self.part = Ints(), Ints(), ints(self.goal, -1)
        self._place, low, tried = ints(self.goal, -1), ints(self.goal, 0), ints(self.goal, 0)
        stack, path = Ints(), Ints()
        for root in range(self.goal):
            if self._place[root] < 0:
                path.push(root)
            while path.size:
                state = path.items[path.size - 1]
                if self._place[state] < 0:
                    self._place[state] = low[state] = stack.size
                    tried[state] = self.first[state]
                    stack.push(state)
                if tried[state] < self.first[state + 1]:
                    target = self.target[tried[state]]
                    if target < self.goal and self._place[target] < 0:
                        path.push(target)
                        continue
                    if target < self.goal and self.part[target] < 0:
                        low[state] = min(low[state], low[target])
                    tried[state] += 1
                    continue
                path.pop()
                if low[state] == self._place[state]:
                    while stack.size > low[state]:
                        member = stack.pop()
                        self.part[member], self._place[member] = self.ends.size, self.order.size
                        self.order.push(member)
                    self.ends.push(self.order.size)

    def probability(self, state: int) -> float:
        """The chance of arriving. It is exactly 1 or 0 only where the graph says so."""
        state = self._known(state)
        if self.sure[state] or not self.chances.mantissa[state]:
            return float(self.sure[state])
        return min(max(self.chances.real(state), math.ulp(0)), math.nextafter(1, 0))

    def expected_cost(self, state: int) -> float:
        state = self._known(state)
        return self._spent.real(state) if self.sure[state] else math.inf

    def arriving_cost(self, state: int) -> float:
        """The mean cost of the runs that arrive, of which there must be some."""
        state, mean = self._known(state), Wides(1)
        mean.put_quotient(0, self._spent, state, self.chances, state)
        return mean.real(0)

    def _known(self, state: int) -> int:
        if state > self.goal:
            raise IndexError(f"there is no state {state}")
        return state if state >= 0 else self.goal

    def _settle(self, part: int, begin: int, end: int) -> None:
        equations, chances, chance = self._equations, self.chances, self.chance
        values, is_sure, has_hope, has_cost = equations.values, True, False, False
        if not part & 1023:
            self.limits.check()
        equations.reset(end - begin)
        for own in range(end - begin):
            state = self.order.items[begin + own]
            values.put(own, 0, 0)
            for branch in range(self.first[state], self.first[state + 1]):
                target = self.target[branch]
                if self.part[target] != part:
                    is_sure = is_sure and self.sure[target] > 0
                    has_hope = has_hope or chances.mantissa[target] > 0
                    equations.leaving.add(own, chance.mantissa[branch], chance.exponent[branch])
                    values.add_product(own, chance, branch, chances, target)
                elif target != state:  # a step that stays put cancels on both sides
                    move = equations.move(own, self._place[target] - begin)
                    equations.weight.add(move, chance.mantissa[branch], chance.exponent[branch])
            equations.mark(own, False)
        if not has_hope:
            return
        if not is_sure:
            equations.solve()
        for own in range(end - begin):
            state = self.order.items[begin + own]
            self.sure[state] = is_sure
            if is_sure:
                chances.put(state, 1, 0)
            else:
                chances.put(state, values.mantissa[own], values.exponent[own])
        for own in range(end - begin):
            self._price(self.order.items[begin + own], own)
            has_cost = has_cost or values.mantissa[own] > 0
        if has_cost:
            equations.solve()
        for own in range(end - begin):
            self._spent.put(
                self.order.items[begin + own], values.mantissa[own], values.exponent[own]
            )

    def _price(self, state: int, own: int) -> None:
        """Set the state's constant to the cost of one step, and of all that follows its part."""
        spent, values = self._spent, self._equations.values
        values.put(own, 0, 0)
        for branch in range(self.first[state], self.first[state + 1]):
            target = self.target[branch]
            values.add_product(own, self.chance, branch, spent, target)
            spent.put(state, self.cost[branch], 0)  # the place is free until the part is solved
            spent.put(
                state,
                spent.mantissa[state] * self.chances.mantissa[target],
                spent.exponent[state] + self.chances.exponent[target],
            )
            values.add_product(own, self.chance, branch, spent, state)
            spent.put(state, 0, 0)

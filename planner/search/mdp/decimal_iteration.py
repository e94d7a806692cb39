"""Policy iteration in long decimals, for loops that are left too seldom for values to converge.

A policy is valued by taking its states out one at a time. That only adds and multiplies numbers of
one sign (as in the method of Grassmann, Taksar and Heyman), so no digit is lost to cancellation.
"""

from collections.abc import Callable
from decimal import Context, Decimal, localcontext
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from planner.search.rows import FAR

# A gain is repeated as often as a run comes round, and up to 1e308 rounds must not hide one.
_ARITHMETIC = Context(prec=360)
_LEAST_GAIN = Decimal("1e-340")
_ZERO, _BEYOND = Decimal(0), Decimal("1e2000")


def _exact(value: float) -> Decimal:
    """The value as a decimal. One beyond the floats stays there, whatever chance multiplies it."""
    return Decimal(value) if value < FAR else _BEYOND


class Option(NamedTuple):
    """An action, with its outcomes split into those within the component and the others."""

    action: int
    price: float
    within: list[tuple[int, float]]  # node and chance
    leaving: list[tuple[float, float]]  # value and chance


class _Equation:
    """V = (gain + the sum of weight * V over `within`) / (leaving + the sum of those weights)."""

    def __init__(self, option: Option) -> None:
        self.within = {node: Decimal(chance) for node, chance in option.within if chance}
        self.leaving = sum([Decimal(chance) for _, chance in option.leaving], _ZERO)
        worth = sum([_exact(value) * Decimal(chance) for value, chance in option.leaving], _ZERO)
        self.gain = _exact(option.price) + worth

    def value(self, values: dict[int, Decimal]) -> Decimal:
        total = sum([weight * values[node] for node, weight in self.within.items()], self.gain)
        return total / sum(self.within.values(), self.leaving)


def iterate_policies(
    options: dict[int, list[Option]], policy: dict[int, int], spend: Callable[[int], bool]
) -> dict[int, float] | None:
    """The least values, with `policy` improved in place to attain them.

    The policy must be sure to leave the component. It stays so, as only a strict gain changes it.
    `spend` is told of the operations done, and the work is abandoned when it returns False.
    """
    with localcontext(_ARITHMETIC):
        while True:
            chosen = {
                node: _Equation(next(each for each in choices if each.action == policy[node]))
                for node, choices in options.items()
            }
            values, improved = _values(chosen, spend), False
            if values is None:
                return None
            for node, choices in options.items():
                if not spend(8 * len(choices)):
                    return None
                best = values[node] - abs(values[node]) * _LEAST_GAIN
                for option in choices:
                    if (
                        option.action != policy[node]
                        and (new := _Equation(option).value(values)) < best
                    ):
                        best, policy[node], improved = new, option.action, True
            if not improved:
                return {node: float(value) for node, value in values.items()}


def _values(rows: dict[int, _Equation], spend: Callable[[int], bool]) -> dict[int, Decimal] | None:
    sources: dict[int, dict[int, None]] = {node: {} for node in rows}
    for node, row in rows.items():
        for target in row.within:
            sources[target][node] = None

    def fill(node: int) -> int:
        return len(sources[node]) * len(rows[node].within)

    waiting, order = [(fill(node), node) for node in rows], []
    heapify(waiting)
    while waiting:
        expected, node = heappop(waiting)
        if fill(node) > expected:
            heappush(waiting, (fill(node), node))
            continue
        if not spend(10 + fill(node)):
            return None
        row = rows[node]
        total = sum(row.within.values(), row.leaving)
        for target in row.within:
            del sources[target][node]
        for source in sources[node]:
            other = rows[source]
            share = other.within.pop(node) / total
            other.gain += share * row.gain
            other.leaving += share * row.leaving
            for target, weight in row.within.items():
                if target != source:
                    other.within[target] = other.within.get(target, _ZERO) + share * weight
                    sources[target][source] = None
        order.append(node)
    values: dict[int, Decimal] = {}
    for node in reversed(order):
        values[node] = rows[node].value(values)
    return values

"""The options of `decide`, checked and worked out into what the search will do."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from planner.games import contract
from planner.model.cursor import Cursor
from planner.model.game import Game
from planner.support.errors import UsageError

UNLIMITED = 2**24  # as a depth: no cut-off
TABLE_SIZE = 2**21
ORDERINGS = ("previous", "killers", "history", "game")


class Settings:
    def __init__(
        self,
        game: Game[Any, Any],
        state: Any,
        cursor: Cursor,
        *,
        prunes: bool,
        depth: int | None,
        timed: bool,
        table_size: int,
        ordering: bool | Iterable[str],
        prefer_quick: bool,
        quiescence: bool,
        value_bounds: bool | None,
        traces: bool,
    ) -> None:
        self.floor, self.ceiling = contract.utility_bounds(game)
        self.draw = contract.draw_value(self.floor, self.ceiling)
        self.prunes = prunes
        self.quick = prefer_quick and not game.timed_utility
        self.table_size = table_size
        self.ordering = _ordering_kinds(ordering) if prunes else frozenset()
        self.traces = traces

        plies_left = game.plies_left(state) if contract.defines(game, "plies_left") else None
        self.finite = plies_left is not None
        if depth is None or (plies_left is not None and depth >= plies_left):
            self.depth = UNLIMITED
        else:
            self.depth = min(depth, UNLIMITED - 1)
        unlimited = self.depth == UNLIMITED
        self.refuses_repeats = unlimited and not timed and not self.finite

        # A search that is cut off only by the clock must still answer, so it takes what it
        # cannot see for a draw. One that was given a depth calls `evaluate`, and gets its error.
        has_evaluation = contract.defines(game, "evaluate")
        self.evaluates = has_evaluation or not unlimited
        self.responds = quiescence and contract.defines(game, "must_respond")
        self.quiesces = self.responds or (quiescence and contract.defines(game, "noisy_actions"))
        if unlimited:
            self.deepens = timed
        else:
            self.deepens = has_evaluation and (timed or "previous" in self.ordering)

        # With no table and no ordering, this is the textbook's search, node for node.
        self.uses_utility_bounds = prunes and bool(table_size or self.ordering)
        wanted = unlimited if value_bounds is None else value_bounds
        self.uses_value_bounds = prunes and wanted and contract.defines(game, "value_bounds")
        self.star2 = bool(table_size and self.ordering)
        self.scouts = self.star2 and not traces
        self.keyed = type(cursor).key is not Cursor.key


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise UsageError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)


def amount(name: str, value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= 0:
        raise UsageError(f"{name} must be a number, zero or more, not {value!r}")
    return float(value)


def _ordering_kinds(ordering: bool | Iterable[str]) -> frozenset[str]:
    if not isinstance(ordering, Iterable):
        return frozenset(ORDERINGS if ordering else ())
    kinds = [ordering] if isinstance(ordering, str) else list(ordering)
    for kind in kinds:
        if kind not in ORDERINGS:
            raise UsageError(f"unknown ordering {kind!r}; choose from {', '.join(ORDERINGS)}")
    return frozenset(kinds)

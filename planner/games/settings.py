"""The options of `decide`, checked and worked out into what the search will do."""

import warnings
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any, cast

from planner.games.abilities import Abilities
from planner.model.cursor import Cursor
from planner.support.errors import UsageError
from planner.support.numbers import as_float
from planner.support.wording import brief

UNLIMITED = 2**24  # as a depth: no cut-off
TABLE_SIZE, LARGEST_TABLE = 2**21, 2**40
ORDERINGS = ("previous", "killers", "history", "game")


class _Usual(int):
    """True, but not asked for in so many words: a game that is searched by hand goes without."""

    def __repr__(self) -> str:
        return "True"


USUAL = cast(bool, _Usual(1))


class Settings:
    def __init__(
        self,
        abilities: Abilities,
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
        warm: bool,
    ) -> None:
        self.floor, self.ceiling, self.draw = abilities.floor, abilities.ceiling, abilities.draw
        self.prunes = prunes
        self.quick = prefer_quick and not abilities.game.timed_utility
        self.table_size = min(table_size, LARGEST_TABLE)
        self.ordering = _ordering_kinds(ordering) if prunes else frozenset()
        self.traces, self.timed = traces, timed

        plies_left = abilities.plies_left(state) if abilities.plies_left else None
        self.solves_first = plies_left is not None or abilities.game.searched_as_by_hand
        if depth is None or (plies_left is not None and depth >= plies_left):
            self.depth = UNLIMITED
        else:
            self.depth = min(depth, UNLIMITED - 1)
        unlimited = self.depth == UNLIMITED

        # A search that is cut off only by the clock must still answer, so it takes what it
        # cannot see for a draw. One that was given a depth calls `evaluate`, and gets its error.
        has_evaluation = abilities.evaluate is not None
        self.evaluates = has_evaluation or not unlimited
        self.responds = quiescence and abilities.must_respond is not None
        self.quiesces = self.responds or (quiescence and abilities.noisy_actions is not None)
        if unlimited:
            self.deepens = timed
        else:
            # A table that is `warm` from earlier moves orders as well as shallow searches would.
            self.deepens = has_evaluation and (timed or ("previous" in self.ordering and not warm))
        # A line of the greatest depth would fill the memory as surely as an endless one.
        self.refuses_repeats = self.depth >= UNLIMITED - 1 and not (
            timed or self.deepens or plies_left is not None
        )

        # With no table and no ordering, this is the textbook's search, node for node.
        self.uses_utility_bounds = prunes and bool(table_size or self.ordering)
        wanted = unlimited if value_bounds is None else value_bounds
        self.uses_value_bounds = prunes and wanted and abilities.value_bounds is not None
        self.star2 = bool(table_size and self.ordering)
        self.scouts = self.star2 and not traces
        self.cursor_kind = type(cursor)
        self.keyed = type(cursor).key is not Cursor.key


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or int(value) < least:
        raise UsageError(f"{name} must be a whole number, {least} or more, not {brief(value)}")
    return int(value)


def checked_seed(seed: object) -> int | None:
    if seed is None:
        return None
    if not isinstance(seed, Integral):
        raise UsageError(f"seed must be a whole number, not {seed!r}")
    return int(seed)


def amount(name: str, value: object) -> float | None:
    if value is None:
        return None
    number = as_float(value) if isinstance(value, (float, int, Real)) else -1
    if isinstance(value, bool) or not number >= 0:
        raise UsageError(f"{name} must be a number, zero or more, not {brief(value)}")
    return number


def warn_unused(reason: str, given: Mapping[str, object]) -> None:
    """Warn of each option that is marked as given, since it will have no effect."""
    for name in filter(given.get, given):
        warnings.warn(f"{name} {reason}", stacklevel=3)


def _ordering_kinds(ordering: bool | Iterable[str]) -> frozenset[str]:
    if ordering is True or not isinstance(ordering, Iterable):
        return frozenset(ORDERINGS if ordering else ())
    kinds = [ordering] if isinstance(ordering, str) else list(ordering)
    for kind in kinds:
        if kind not in ORDERINGS:
            raise UsageError(f"unknown ordering {kind!r}; choose from {', '.join(ORDERINGS)}")
    return frozenset(kinds)

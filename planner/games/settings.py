"""What one search will do, worked out from the options, the budget and the game's hooks."""

from typing import Any

from planner.games.abilities import Abilities
from planner.games.options import Options
from planner.model.cursor import Cursor

UNLIMITED = 2**24  # as a depth: no cut-off
LARGEST_TABLE = 2**40
SMALL_TABLE, ENTRIES_A_SECOND = 4096, 1e6  # growing a larger table could overrun a time limit


class Settings:
    """The switches that the tree and the root read during one decision."""

    def __init__(
        self,
        abilities: Abilities,
        options: Options,
        state: Any,
        cursor: Cursor,
        *,
        prunes: bool,
        depth: int | None,
        timed: bool,
        seconds: float | None,
        traces: bool,
        warm: bool,
    ) -> None:
        self.floor, self.ceiling, self.draw = abilities.floor, abilities.ceiling, abilities.draw
        self.prunes = prunes
        self.quick = options.prefer_quick and not abilities.game.timed_utility
        most = LARGEST_TABLE if seconds is None else SMALL_TABLE + ENTRIES_A_SECOND * seconds
        self.table_size = table_size = int(min(options.table_size, most, LARGEST_TABLE))
        self.ordering = options.ordering if prunes else frozenset()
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
        quiescence = options.quiescence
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
        wanted = unlimited if options.value_bounds is None else options.value_bounds
        self.uses_value_bounds = prunes and wanted and abilities.value_bounds is not None
        self.star2 = bool(table_size and self.ordering)
        self.null_windows = self.star2 and not traces
        self.cursor_kind = type(cursor)
        self.keyed = type(cursor).key is not Cursor.key

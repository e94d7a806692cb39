# cython: infer_types=True
"""Making moves again, to catch a `result` or `utility` that draws at random.

A search would take one draw for the only possibility, and call the value proved.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from planner.model.game import Game
from planner.model.mutation import is_data, same_state, snapshot
from planner.support.errors import ModelError
from planner.support.wording import brief

_FIRST_TRIES = 8  # for the first move of a search; the next few get a half, a third, ...
_FIRST_MOVES = 24  # are all made again; then ever fewer are
_WIDEST_GAP = 251  # moves between two that are made again
_LINE_TRIES = 16  # shared among the moves of a proved line, beside one for each
_DOUBTFUL_TRIES = 200  # where something is amiss already


class Replayer:
    """Stands for the game's `result`, and raises `ModelError` if a move gives another state."""

    def __init__(
        self, game: Game[Any, Any], result: Callable[[Any, Any], Any], key: Any, trusted: bool
    ) -> None:
        self._game, self._result, self._key, self._trusted = game, result, key, trusted
        self._wait = self._replayed = 0
        self._never_alike = False  # states hold a serial number, or the like

    def result(self, state: Any, action: Any) -> Any:
        """The state after the move. Some of the moves are made more than once."""
        after = self._result(state, action)
        if self._wait > 0:
            self._wait -= 1
        elif not self._trusted:
            self._replayed += 1
            self._wait = min(max(self._replayed - _FIRST_MOVES, 0) * 8, _WIDEST_GAP - 1)
            self._replay(state, action, after, max(_FIRST_TRIES // self._replayed, 1))
        return after

    def check_line(self, state: Any, line: Sequence[Any], value: float) -> None:
        """Replay a line of best play that is said to prove this value."""
        if self._trusted or not line:
            return
        end = self._follow(state, line, _LINE_TRIES // len(line))
        if not self._game.is_terminal(end):
            if self._game.to_move(end):  # a draw may be why no move there kept the value
                for action in islice(self._game.actions(end), _FIRST_MOVES):
                    self._follow(end, [action], _LINE_TRIES)
        elif self._steady_utility(end, _FIRST_TRIES) != value:
            self._steady_utility(end, _DOUBTFUL_TRIES)
            self._follow(state, line, _DOUBTFUL_TRIES)

    def _follow(self, state: Any, line: Sequence[Any], tries: int) -> Any:
        before = None
        for action in line:
            if before is not None and self._game.is_terminal(state):  # it ended sooner this time
                self._replay(before[0], before[1], state, _DOUBTFUL_TRIES)
                break
            before, state = (state, action), self._result(state, action)
            self._replay(before[0], action, state, tries)
        if before is not None and tries < _FIRST_TRIES:  # dice most often decide the last move
            self._replay(before[0], before[1], state, _FIRST_TRIES - tries)
        return state

    def _steady_utility(self, state: Any, tries: int) -> Any:
        utility = self._game.utility(state)
        for _ in range(tries):
            if (again := self._game.utility(state)) != utility:
                raise ModelError(
                    f"utility gave {brief(utility)} and then {brief(again)} in the state"
                    f" {brief(state)}: {_MEND}"
                )
        return utility

    def _replay(self, state: Any, action: Any, after: Any, tries: int) -> None:
        for _ in range(tries):
            again = self._result(state, action)
            if not self._alike(after, again) and self._is_a_draw(state, action, after, again):
                raise ModelError(
                    f"result gave {brief(after)} and then {brief(again)} for the move"
                    f" {brief(action)} in the state {brief(state)}: {_MEND}"
                )

    def _alike(self, first: Any, second: Any) -> bool:
        try:
            if first is second or first == second:
                return True
        except (RuntimeError, ValueError):  # arrays compare cell by cell
            pass
        if self._key is not None and same_state(self._key(first), self._key(second)):
            return True
        first, second = snapshot(first), snapshot(second)
        # Either may have filled a cache, and NaN is not equal to itself.
        return bool(first == second or second == first or _same_but_for_nan(first, second))

    def _is_a_draw(self, state: Any, action: Any, first: Any, second: Any) -> bool:
        """Whether two states differ by chance. Dice come up again, and serial numbers never do."""
        if is_data(first) or self._standing(first) != self._standing(second):
            return True
        if self._never_alike:
            return False
        for _ in range(_DOUBTFUL_TRIES):
            again = self._result(state, action)
            if self._alike(first, again) or self._alike(second, again):
                return True
        self._never_alike = True
        return False

    def _standing(self, state: Any) -> tuple[bool, Any]:
        game = self._game
        return (
            (True, game.utility(state)) if game.is_terminal(state) else (False, game.to_move(state))
        )


def _same_but_for_nan(first: Any, second: Any) -> bool:
    text = repr(first)
    return "nan" in text and text == repr(second)


_MEND = (
    "draw nothing at random; where dice are thrown, let to_move return Player.CHANCE, and list"
    " the throws in chances"
)

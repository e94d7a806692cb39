"""What a game offers beyond its five rules. It is looked up here, once for a search."""

import math
from collections.abc import Callable
from functools import cached_property
from numbers import Integral
from typing import Any

from planner.games import contract
from planner.games.replay import Replayer
from planner.model.cursor import Cursor
from planner.model.game import Game, Player
from planner.model.mutation import is_array, is_data, is_frozen, snapshot, watched
from planner.model.overrides import own_method, state_renderer_of
from planner.support.errors import ModelError, UsageError
from planner.support.wording import brief

Hook = Callable[..., Any]

LARGEST_EXACT = 2.0**53  # of the whole numbers that a float tells from their neighbours

# A subclass that changes one of these does not inherit the cursor.
_COPIED_BY_A_CURSOR = (
    *("to_move", "actions", "result", "is_terminal", "utility", "chances", "evaluate"),
    *("key", "order", "noisy_actions", "must_respond", "value_bounds"),
)


class Abilities:
    """Each optional hook of the game, or None. `floor` and `ceiling` are its utility bounds."""

    def __init__(self, game: Game[Any, Any]) -> None:
        if not isinstance(game, Game):
            hint = f": write {game.__name__}()" if isinstance(game, type) else ""
            raise UsageError(f"expected an instance of planner.Game, not {game!r}{hint}")
        self.game = game
        self.chances = own_method(game, "chances", base=Game)
        self.evaluate = own_method(game, "evaluate", base=Game)
        self.key = own_method(game, "key", base=Game)
        self.order = own_method(game, "order", base=Game)
        self.noisy_actions = own_method(game, "noisy_actions", base=Game)
        self.must_respond = own_method(game, "must_respond", base=Game)
        self.value_bounds = own_method(game, "value_bounds", base=Game)
        self.plies_left = own_method(game, "plies_left", base=Game)
        self.playout = self._own_playout = own_method(game, "playout", base=Game)
        self.cursor = own_method(game, "cursor", *_COPIED_BY_A_CURSOR, base=Game)
        self.result: Hook = game.result
        self.tags: dict[Any, int] = {}  # a number for each action, the same in every search
        self.floor, self.ceiling = _utility_bounds(game)
        self._large: dict[float, int] = {}  # utilities, by the floats that they are rounded to
        if LARGEST_EXACT <= max(-self.floor, self.ceiling) < math.inf:
            for bound in game.utility_bounds or ():
                self.check_precision(bound)
        # What parts wins from losses: 0, or the middle of bounds such as (0, 1).
        middle = (self.floor + self.ceiling) / 2
        self.draw = 0.0 if self.floor < 0 < self.ceiling or not math.isfinite(middle) else middle

    @cached_property
    def draw_state(self) -> Callable[[Any], str | None] | None:
        """Gives a state's picture as SVG, or None."""
        return state_renderer_of(self.game)

    def start_at(self, state: Any) -> Any:
        """The state to start from. Where it can change in place, the hooks are put under watch."""
        game = self.game
        state = starting_state(game, state)
        if not is_frozen(state):
            if self.key is None and is_frozen(state, but=is_array) and is_data(state):
                self.key = snapshot
            self.result = watched(game.result, "result", state, self.key)
            if playout := self._own_playout:
                self.playout = watched(playout, "playout", state, self.key)
        trusted = getattr(game.result, "never_changes_states", None) is True
        self.replayer = Replayer(game, self.result, self.key, trusted)
        return state

    def mover(self, state: Any) -> Player:
        """Whose turn it is, checked."""
        return contract.checked_player(self.game.to_move(state), state)

    def utility(self, state: Any) -> float:
        """The value of a finished game, checked against the bounds."""
        given = self.game.utility(state)
        utility = contract.checked_utility(given, "utility", state, self.floor, self.ceiling)
        if abs(utility) >= LARGEST_EXACT:
            self.check_precision(given)
        return utility

    def check_precision(self, utility: Any) -> None:
        """Refuse a whole number past 2**53 that a float cannot tell from another utility."""
        if isinstance(utility, Integral):
            other = self._large.setdefault(float(utility), int(utility))
            if other != int(utility):
                raise ModelError(
                    f"the utilities {brief(other)} and {brief(utility)} are the same as floats,"
                    " so a search cannot compare them: use numbers of less than 2**53"
                )

    def cursor_at(self, state: Any) -> Cursor | None:
        """The game's own cursor at this state, if it has one."""
        cursor = self.cursor(state) if self.cursor else None
        if cursor and not isinstance(cursor, Cursor):
            raise ModelError(
                f"cursor returned {brief(cursor)} in the state {brief(state)}:"
                " return a planner.Cursor or None"
            )
        return cursor or None


def starting_state(game: Game[Any, Any], state: Any) -> Any:
    """The state, or the initial one for None."""
    if state is None and not hasattr(game, "initial"):
        raise ModelError(f"{type(game).__name__} has no initial state: set its `initial`")
    return game.initial if state is None else state


def _utility_bounds(game: Game[Any, Any]) -> tuple[float, float]:
    """The lowest and highest utility. A bundled game's may step aside for a variant of it."""
    bounds: Any = game.utility_bounds
    if bounds is None or (hasattr(bounds, "hold_for") and not bounds.hold_for(game)):
        return -math.inf, math.inf
    try:
        floor, ceiling = map(float, bounds)
    except (OverflowError, TypeError, ValueError):
        floor = ceiling = math.nan
    if not floor <= ceiling:
        raise ModelError(
            f"{type(game).__name__}.utility_bounds must be (lowest, highest), not {brief(bounds)}"
        )
    return floor, ceiling

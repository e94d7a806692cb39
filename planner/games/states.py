# cython: infer_types=True
"""The cursor for games written over immutable states, which checks what their hooks return."""

from collections.abc import Hashable
from math import inf
from typing import Any

from planner.games.abilities import LARGEST_EXACT, Abilities, Hook
from planner.games.contract import (
    checked_bounds,
    checked_chances,
    checked_number,
    checked_player,
    unhashable,
)
from planner.games.moves import place_of
from planner.model.cursor import Cursor, Moves
from planner.model.game import Player
from planner.model.mutation import same_state
from planner.support.errors import ModelError

_MAX, _MIN = Player.MAX, Player.MIN
_LARGEST_EXACT = LARGEST_EXACT
_ALL_BITS = 2**64 - 1
_MOST_TAGS = 1 << 16


class Position:
    """A state on the current line of play. A move is a place in its list of actions."""

    def __init__(self) -> None:
        self.state: Any = None
        self.side = 0
        self.actions: list[Any] = []
        self.priorities: list[float] | None = None


class _Unhashable:
    """Lets a search with no table still notice that such a state repeats."""

    def __init__(self, state: Any) -> None:
        self.state = state

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Unhashable) and same_state(self.state, other.state)


class StateCursor(Cursor):
    def __init__(
        self, abilities: Abilities, state: Any, must_hash: bool, actions: list[Any] | None = None
    ) -> None:
        """A cursor at the state. Given its `actions`, it keeps their order if the game shuffles."""
        self._abilities, self._first_actions = abilities, actions
        self._game = game = abilities.game
        self._must_hash = must_hash
        self._to_move, self._actions = game.to_move, game.actions
        self._replayer = abilities.replayer
        self._is_terminal, self._utility = game.is_terminal, game.utility
        self._key_of, self._order = abilities.key, abilities.order
        self._value_bounds = abilities.value_bounds
        self._here = Position()
        self._here.state = state
        self._line = [self._here]
        self._ply = 0
        self._key: Hashable = None
        self._upper = inf
        self._tags: dict[Any, int] | None = abilities.tags

    def to_move(self) -> int:
        player = self._to_move(self._here.state)
        if player is _MAX:
            self._here.side = 1
        elif player is _MIN:
            self._here.side = -1
        else:
            self._here.side = checked_player(player, self._here.state)
        return self._here.side

    def is_terminal(self) -> bool:
        return bool(self._is_terminal(self._here.state))

    def utility(self) -> float:
        return self._number(self._utility(self._here.state), "utility")

    def evaluate(self) -> float:
        return self._number(self._game.evaluate(self._here.state), "evaluate")

    def _number(self, value: Any, hook: str) -> float:
        if type(value) is float:
            return value
        number = checked_number(value, hook, self._here.state)
        if abs(number) >= _LARGEST_EXACT and hook == "utility":
            self._abilities.check_precision(value)
        return number

    def list_moves(self, moves: Moves, selective: bool) -> None:
        here = self._here
        if here.side:
            known = None if self._ply else self._first_actions
            self._offer(moves, known or self._actions(here.state))
            return
        here.actions, probabilities = checked_chances(self._game, here.state)
        for move in range(len(here.actions)):
            moves.add(move, probabilities[move])

    def list_noisy_moves(self, moves: Moves) -> None:
        self._offer(moves, self._game.noisy_actions(self._here.state))

    def must_respond(self) -> bool:
        return bool(self._game.must_respond(self._here.state))

    def _offer(self, moves: Moves, actions: Any) -> None:
        self._here.actions = [] if actions is None else list(actions)
        self._here.priorities = None
        for move in range(len(self._here.actions)):
            moves.add(move)

    def play(self, move: int) -> None:
        state = self._replayer.result(self._here.state, self._here.actions[move])
        self._ply += 1
        if self._ply == len(self._line):
            self._line.append(Position())
        self._here = self._line[self._ply]
        self._here.state = state

    def undo(self, move: int) -> None:
        self._ply -= 1
        self._here = self._line[self._ply]

    def action(self, move: int) -> Any:
        return self._here.actions[move]

    def code(self) -> int:
        self._key = self._here.state if self._key_of is None else self._key_of(self._here.state)
        try:
            hashed = hash(self._key)
        except TypeError as error:
            if self._must_hash:
                raise unhashable(self._game, self._here.state) from error
            self._key, hashed = _Unhashable(self._key), 0
        return hashed & _ALL_BITS

    def key(self) -> Hashable:
        return self._key

    def lower_bound(self) -> float:
        if self._value_bounds is None:
            return -inf
        lower, self._upper = checked_bounds(self._value_bounds(self._here.state), self._here.state)
        return lower

    def upper_bound(self) -> float:
        return self._upper

    def priority(self, move: int) -> float:
        if self._order is None:
            return 0.0
        if self._here.priorities is None:
            self._here.priorities = self._ask_order(self._order)
        return self._here.priorities[move]

    def _ask_order(self, order: Hook) -> list[float]:
        """Each move's priority, from its rank. A killer overtakes all but the first few."""
        state, actions = self._here.state, self._here.actions
        places = {id(action): place for place, action in enumerate(actions)}
        priorities = [0.0] * len(actions)
        for rank, action in enumerate(order(state, actions.copy())):
            place = places.get(id(action))
            if place is None:
                place = place_of(action, actions)
            if place is None:
                raise ModelError(
                    f"order returned {action!r} in the state {state!r}, where it was not"
                    " given that action: return the same actions in a new order"
                )
            priorities[place] = 4.0 / (rank + 1)
        return priorities

    def tag(self, move: int) -> int:
        if self._tags is None:
            return -1
        action = self._here.actions[move]
        try:
            tag = self._tags.get(action)
        except TypeError:  # actions need not be hashable; there are no killers or history then
            self._tags = None
            return -1
        if tag is None:
            if len(self._tags) == _MOST_TAGS:
                return -1
            tag = self._tags[action] = len(self._tags)
        return tag

    def describe(self) -> str:
        return repr(self._here.state)

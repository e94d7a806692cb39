# cython: cdivision=True, infer_types=True
"""What a leaf of the Monte Carlo tree is worth, and how a utility counts as wins."""

from collections.abc import Callable
from math import inf
from random import Random
from time import monotonic
from typing import Any

from planner.games.abilities import LARGEST_EXACT, Abilities
from planner.games.contract import (
    bad_player,
    checked_chances,
    checked_number,
    checked_player,
    no_moves,
    out_of_bounds,
)
from planner.model.cursor import Cursor, Moves
from planner.model.game import Player
from planner.support.errors import LimitReached, ModelError

PLIES_BETWEEN_CLOCKS = 8
_LEAST, _MOST = -(10**9), 10**9  # whole numbers that surely fit a float
_MAX, _MIN = Player.MAX, Player.MIN


class LeafEvaluator:
    """Values leaves, by a playout or by `evaluation`, and checks what the game says.

    Statistics are kept as scores, which are in the units of utility and run from `low`, a loss
    for MAX, to `high`, a win. Unless playouts have declared bounds to go by, that range is the
    one seen so far, so it only grows.
    """

    def __init__(
        self,
        abilities: Abilities,
        rng: Random,
        evaluation: Callable[[Any], float] | None,
        margin_weight: float,
        playout_limit: int,
        careful: bool,
    ) -> None:
        self.abilities, self._rng, self._random = abilities, rng, rng.random
        self.game = game = abilities.game
        self._to_move, self._actions = game.to_move, game.actions
        self._is_terminal, self._utility = game.is_terminal, game.utility
        self._evaluation = evaluation
        self._playout_limit = playout_limit
        self.least, self.most = abilities.floor, abilities.ceiling
        bounded = -inf < self.least < self.most < inf
        self.even = min(max(abilities.draw, self.least), self.most)
        self.low, self.high = inf, -inf
        if bounded and evaluation is None:
            self.low, self.high = self.least, self.most
        # Without dice only the order of utilities matters, so scores may stretch them freely.
        self._dice = abilities.chances is not None
        self._cursor = abilities.cursor if careful else None
        self._moves = Moves()
        self.wins_first = not self._dice and bounded and evaluation is None and margin_weight < 1
        self._clipped = not self._dice and evaluation is not None
        half = margin_weight * (self.most - self.least) / 2
        self._win_slope = half / (self.most - self.even) if self.most > self.even else 0.0
        self._loss_slope = half / (self.even - self.least) if self.even > self.least else 0.0
        self.best_loss = self.least + half if self.wins_first else inf  # as scores
        self.least_win = self.most - half if self.wins_first else -inf
        self.stop: Any = None

    def start_at(self, state: Any) -> Any:
        """The state to start from. As `Abilities.start_at`, it may put hooks under watch."""
        state = self.abilities.start_at(state)
        self._result, self._playout = self.abilities.result, self.abilities.playout
        self.replayer = self.abilities.replayer
        return state

    def check(self, deadline: float) -> None:
        if deadline < inf and monotonic() >= deadline:
            raise LimitReached("time")
        if self.stop is not None and self.stop.is_set():
            raise LimitReached("stop")

    def plays_out(self) -> bool:
        return self._evaluation is None

    def score(self, utility: float) -> float:
        """The score that a utility counts as, which increases with it."""
        if self.wins_first:
            if utility == self.even:
                return (self.least + self.most) / 2
            if utility > self.even:
                return self.most - self._win_slope * (self.most - utility)
            return self.least + self._loss_slope * (utility - self.least)
        if self._clipped and self.low < self.high:
            # A mate can be worth a thousand evaluations, and would drown them all in a mean.
            return min(max(utility, self.low), self.high)
        return utility

    def span(self) -> float:
        """The score of a win less that of a loss; 1 while they cannot be told apart."""
        return self.high - self.low if self.low < self.high else 1.0

    def draw(self) -> float:
        """The score that counts as half a win."""
        if self.low <= self.high:
            return (self.low + self.high) / 2
        return self.even

    def note_proved(self, utility: float) -> None:
        if not (self._clipped and self.low < self.high):
            self._widen(utility)

    def _widen(self, utility: float) -> None:
        self.low = min(self.low, utility)
        self.high = max(self.high, utility)

    def sample(self, state: Any, deadline: float) -> float:
        """One estimate of an unfinished game's utility. A long playout may raise `LimitReached`."""
        if self._evaluation is not None:
            utility = self._checked(self._evaluation(state), "evaluation", state)
        elif self._cursor is not None and (cursor := self._cursor(state)) is not None:
            utility = self._checked(self._play_carefully(cursor, deadline), "utility", state)
        elif self._playout is not None:
            utility = self._checked(self._playout(state, self._rng), "playout", state)
        else:
            utility = self._play_out(state, deadline)
        self._widen(utility)
        return utility

    def _play_out(self, state: Any, deadline: float) -> float:
        for ply in range(1, self._playout_limit + 1):
            if self._dice and self.mover(state) == 0:
                action = self._rng.choices(*checked_chances(self.game, state))[0]
            else:
                moves = self.moves(state)
                action = moves[self.pick(len(moves))]
            state = self._result(state, action)
            if self._is_terminal(state):
                return self.utility(state)
            if ply % PLIES_BETWEEN_CLOCKS == 0:
                self.check(deadline)
        if self.abilities.evaluate is not None:
            return self._checked(self.game.evaluate(state), "evaluation", state)
        return self.even

    def _play_carefully(self, cursor: Cursor, deadline: float) -> float:
        """Play at random, among the moves that the cursor cannot prove to be no better."""
        moves = self._moves
        for ply in range(1, self._playout_limit + 1):
            moves.size = 0
            side = cursor.to_move()
            if side != 1 and side != -1:
                raise bad_player("the cursor's to_move", side, cursor.describe())
            cursor.list_moves(moves, True)
            if moves.size == 0:
                raise no_moves(cursor.describe())
            cursor.play(moves.moves[self.pick(moves.size) if moves.size > 1 else 0])
            if cursor.is_terminal():
                return cursor.utility()
            if ply % (PLIES_BETWEEN_CLOCKS * 8) == 0:
                self.check(deadline)
        return cursor.evaluate() if self.abilities.evaluate is not None else self.even

    def uniform(self) -> float:
        return self._random()

    def pick(self, count: int) -> int:
        index = int(self.uniform() * count)
        return min(index, count - 1)

    def mover(self, state: Any) -> int:
        player = self._to_move(state)
        if player is _MAX:
            return 1
        if player is _MIN:
            return -1
        side = int(checked_player(player, state))
        if side == 0 and not self._dice:
            self.game.chances(state)  # which raises, and says what to do
        return side

    def moves(self, state: Any) -> list[Any]:
        moves = self._actions(state)
        listed = moves if type(moves) is list else [] if moves is None else list(moves)
        if not listed:
            raise no_moves(repr(state))
        return listed

    def utility(self, state: Any) -> float:
        return self._checked(self._utility(state), "utility", state)

    def _checked(self, answer: Any, hook: str, state: Any) -> float:
        plain = type(answer) is float or (type(answer) is int and _LEAST < answer < _MOST)
        value: float = answer if plain else checked_number(answer, hook, state)
        if not self.least <= value <= self.most:
            raise out_of_bounds(hook, value, repr(state), self.least, self.most)
        if not plain and abs(value) >= LARGEST_EXACT and hook == "utility":
            self.abilities.check_precision(answer)
        if abs(value) == inf:
            raise ModelError(
                f"{hook} returned {value} in the state {state!r}:"
                " Monte Carlo search takes means, so return a finite number"
            )
        return value

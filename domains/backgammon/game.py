"""Backgammon as a `Game`."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import product
from typing import Any

from domains.arguments import switch
from domains.backgammon import notation, rules
from domains.backgammon.drawing import board_picture
from domains.backgammon.state import BAR, CHECKERS, OFF, START, BackgammonState, state_from_points
from domains.evaluation import SquashedFeatures
from domains.shortcuts import pure, usual_bounds
from planner import Game, Player, UsageError

_PAIRS = list(product(range(1, 7), repeat=2))
# The likelier rolls first, as they close the window of a chance node sooner.
ROLLS = (
    *(((high, low), 1 / 18) for high, low in _PAIRS if high > low),
    *(((die, die), 1 / 36) for die in range(1, 7)),
)
OPENING_ROLLS = tuple((pair, 1 / 30) for pair in _PAIRS if pair[0] != pair[1])

_OTHER = {Player.MAX: Player.MIN, Player.MIN: Player.MAX}
_CHANCE = Player.CHANCE
_new_tuple = tuple.__new__  # a NamedTuple's own constructor takes twice as long


def _measure(state: BackgammonState) -> tuple[float, ...]:
    return rules.features(state.checkers, state.player)


class Backgammon(Game[BackgammonState, Any]):
    """An action is a whole turn: a tuple of (from, to) steps, with 25 the bar and 0 off.

    Of the turns that end in the same position, one is listed. A blocked player has the one action
    `()`. A chance event is a pair of dice; in the opening roll, MAX's die and then MIN's.
    A win is worth 1; with `gammons`, a gammon is worth 2 and a backgammon 3.
    """

    initial = START._replace(player=Player.CHANCE)
    evaluate = SquashedFeatures(_measure, rules.FEATURES, half=1)
    position = staticmethod(state_from_points)

    def __init__(self, *, gammons: bool = False) -> None:
        self.gammons = switch("gammons", gammons)

    def to_move(self, state: BackgammonState) -> Player:
        return state.player if state.dice else _CHANCE

    def chances(self, state: BackgammonState) -> Sequence[tuple[tuple[int, ...], float]]:
        return ROLLS if state.player else OPENING_ROLLS

    def actions(self, state: BackgammonState) -> list[Any]:
        if not state.dice:
            return [roll for roll, _ in self.chances(state)]
        return list(rules.plays(state.checkers, *state.dice).values())

    @pure
    def result(self, state: BackgammonState, action: Any) -> BackgammonState:
        checkers, player, dice = state
        if dice:
            try:
                fields = (rules.play_out(checkers, action), _OTHER[player], ())
            except (IndexError, OverflowError, TypeError, ValueError):
                raise UsageError(f"{action!r} is not a play in this position") from None
            return _new_tuple(BackgammonState, fields)
        first, second = action
        player = player or (Player.MAX if first > second else Player.MIN)
        return BackgammonState(checkers, player, (max(first, second), min(first, second)))

    def is_terminal(self, state: BackgammonState) -> bool:
        checkers = state.checkers
        return checkers[BAR + 1 + OFF] == CHECKERS or checkers[OFF] == CHECKERS

    def utility(self, state: BackgammonState) -> float:
        winner = state.player if state.checkers[OFF] == CHECKERS else _OTHER[state.player]
        _, loser = state.sides(winner)
        if not self.gammons or loser[OFF]:
            return int(winner)
        return winner * (3 if any(loser[19:]) else 2)

    @cached_property
    def utility_bounds(self) -> tuple[float, float]:  # type: ignore[override]
        most = 3 if self.gammons else 1
        return usual_bounds(-most, most, Backgammon.utility)

    def order(self, state: BackgammonState, actions: Sequence[Any]) -> Sequence[Any]:
        if not state.dice:
            return actions
        return sorted(actions, key=partial(rules.promise, state.checkers), reverse=True)

    def parse(self, text: str) -> BackgammonState:
        """A GNU position ID or "start", then the roll ("4HPwATDgc/ABMA 3-1"); an XGID; or JSON."""
        return notation.read_position(text) if text.strip() else self.initial

    def describe(self, state: BackgammonState) -> str:
        return notation.draw_board(state)

    def draw_state(self, state: BackgammonState) -> str:
        return board_picture(state)

    def describe_action(self, state: BackgammonState, action: Any) -> str:
        return notation.write_play(state, action) if state.dice else f"{action[0]}-{action[1]}"

    def parse_action(self, state: BackgammonState, text: str) -> Any:
        if state.dice:
            return notation.read_play(state, text)
        dice = [int(digit) for digit in text if digit in "0123456789"]
        roll = tuple(sorted(dice, reverse=True) if state.player else dice)
        if roll not in self.actions(state):
            opening = "" if state.player else ", and the opening roll is never a double"
            raise UsageError(f"{text!r} is not a roll: write it as in 3-1{opening}")
        return roll

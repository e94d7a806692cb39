"""Pig, the dice game."""

import math
import re
from typing import NamedTuple

from domains.arguments import whole_number
from domains.shortcuts import pure, usual_bounds
from planner import Game, Player, UsageError

ROLL, HOLD = "roll", "hold"
FACES = tuple((face, 1 / 6) for face in range(1, 7))


class Turn(NamedTuple):
    """The banked scores of the player whose turn it is and of the other, and the turn total."""

    player: Player
    score: int
    other: int
    total: int
    rolling: bool


class Pig(Game[Turn, str | int]):
    """Roll as often as you dare: a 1 loses the turn total, and holding banks it. MAX starts.

    A player wins on reaching the target with score and turn total together. The utility is 1 or
    -1, so MAX wins with probability (value + 1) / 2. Play can go on for ever: give a depth.
    """

    initial = Turn(Player.MAX, 0, 0, 0, False)

    def __init__(self, target: int = 100) -> None:
        self.target = whole_number("target", target, 1)

    def to_move(self, state: Turn) -> Player:
        return Player.CHANCE if state.rolling else state.player

    def actions(self, state: Turn) -> tuple[str | int, ...]:
        if state.rolling:
            return tuple(face for face, _ in FACES)
        return (ROLL, HOLD) if state.total else (ROLL,)

    def chances(self, state: Turn) -> tuple[tuple[int, float], ...]:
        return FACES

    @pure
    def result(self, state: Turn, action: str | int) -> Turn:
        player, score, other, total, rolling = state
        if rolling and isinstance(action, int) and 2 <= action <= 6:
            return Turn(player, score, other, total + action, False)
        if not rolling and action == ROLL:
            return Turn(player, score, other, total, True)
        if action != (1 if rolling else HOLD):
            raise UsageError(f"{action!r} is not among {self.actions(state)}")
        opponent = Player.MIN if player is Player.MAX else Player.MAX
        return Turn(opponent, other, score if rolling else score + total, 0, False)

    def is_terminal(self, state: Turn) -> bool:
        return state.score + state.total >= self.target

    def utility(self, state: Turn) -> int:
        return int(state.player)

    utility_bounds = usual_bounds(-1, 1, utility)

    def evaluate(self, state: Turn) -> float:
        """The lead, with half a turn's points for having the die, against the points to go."""
        lead = state.score + state.total + 4 - state.other
        to_go = 2 * self.target - state.score - state.total - state.other
        return state.player * math.tanh(lead / (2.5 * math.sqrt(to_go + 8)))

    def parse(self, text: str) -> Turn:
        """MAX's score, MIN's score, and if wanted the turn total and the mover: "12 30 5 min"."""
        number = r"([0-9]{1,9})"
        words = " ".join(text.lower().replace(",", " ").split())
        if not words:
            return self.initial
        match = re.fullmatch(f"{number} {number}(?: {number})?(?: (max|min))?", words)
        if match is None:
            raise UsageError(
                f"{text!r} is not a Pig position: give both scores, and if wanted the turn total"
                ' and the mover, as in "12 30 5 min"'
            )
        first, second, total = int(match[1]), int(match[2]), int(match[3] or 0)
        if max(first, second) >= self.target:
            raise UsageError(f"banked scores must be below the target, {self.target}")
        if match[4] == "min":
            return Turn(Player.MIN, second, first, total, False)
        return Turn(Player.MAX, first, second, total, False)

    def describe(self, state: Turn) -> str:
        first, second = (state.score, state.other)[:: state.player]
        doing = "rolls" if state.rolling else "to move"
        return f"MAX {first}, MIN {second}\n{state.player.name} {doing}, turn total {state.total}"

"""A backgammon position."""

from collections.abc import Sequence
from typing import NamedTuple

from domains.arguments import side as named_side
from planner import Player, UsageError

CHECKERS = 15
OFF, BAR = 0, 25


class BackgammonState(NamedTuple):
    """`player` is on turn, and `dice` is (high, low), or () before the roll.

    Before the opening roll, which decides who starts, `player` is `Player.CHANCE`.
    """

    checkers: bytes  # as `rules` lays them out
    player: Player
    dice: tuple[int, ...] = ()

    def sides(self, player: Player | None = None) -> tuple[bytes, bytes]:
        """The counts of that player (by default the one on turn) and of the other.

        Each is indexed by its owner's point numbers, with 0 for off and 25 for the bar.
        """
        mine, theirs = self.checkers[: BAR + 1], self.checkers[BAR + 1 :]
        flipped = player is not None and player != (self.player or Player.MAX)
        return (theirs, mine) if flipped else (mine, theirs)

    def view(self, player: Player | None = None) -> dict[str, list[int]]:
        """The board from that player's side, as `Backgammon.position` takes it."""
        mine, theirs = self.sides(player)
        return {
            "points": [mine[point] - theirs[BAR - point] for point in range(1, BAR)],
            "bar": [mine[BAR], theirs[BAR]],
            "off": [mine[OFF], theirs[OFF]],
        }


def checked_state(
    mine: Sequence[int], theirs: Sequence[int], player: Player, dice: Sequence[int]
) -> BackgammonState:
    """The state with these counts on the points 1 to 24 and the bar. The rest are borne off."""
    for side, whose in ((mine, "the player on turn"), (theirs, "the opponent")):
        if min(side) < 0 or sum(side) > CHECKERS:
            raise UsageError(f"{whose} must have at most {CHECKERS} checkers, and no count below 0")
    for point in range(1, BAR):
        if mine[point - 1] and theirs[BAR - point - 1]:
            raise UsageError(f"both players have checkers on point {point}")
    if not any(mine) and not any(theirs):
        raise UsageError("there is no checker on the board")
    if len(dice) not in (0, 2) or any(type(die) is not int or not 1 <= die <= 6 for die in dice):
        raise UsageError(f"a roll is two numbers from 1 to 6, not {list(dice)}")
    counts = [CHECKERS - sum(mine), *mine, CHECKERS - sum(theirs), *theirs]
    return BackgammonState(bytes(counts), player, tuple(sorted(dice, reverse=True)))


def state_from_points(
    points: Sequence[int],
    bar: Sequence[int] = (0, 0),
    off: Sequence[int] | None = None,
    dice: Sequence[int] = (),
    player: Player | str = Player.MAX,
) -> BackgammonState:
    """The state in which `player` is on turn. Pairs give that player's number first.

    `points[i]` counts the checkers on that player's point `i + 1`, negative for the opponent's.
    """
    given = {"points": (points, 24), "bar": (bar, 2), "off": ((0, 0) if off is None else off, 2)}
    for name, (numbers, length) in given.items():
        if not isinstance(numbers, Sequence) or [type(n) for n in numbers] != [int] * length:
            raise UsageError(f"{name} must be {length} whole numbers, not {numbers!r}")
    if not isinstance(dice, Sequence):
        raise UsageError(f"dice must be a pair, not {dice!r}")
    mine = [max(count, 0) for count in points]
    theirs = [max(-count, 0) for count in reversed(points)]
    state = checked_state([*mine, bar[0]], [*theirs, bar[1]], named_side("player", player), dice)
    if off is not None and list(off) != state.view()["off"]:
        raise UsageError(f"with {CHECKERS} checkers a side, off must be {state.view()['off']}")
    return state


START = state_from_points(
    [-2, 0, 0, 0, 0, 5, 0, 3, 0, 0, 0, -5, 5, 0, 0, 0, -3, 0, -5, 0, 0, 0, 0, 2]
)

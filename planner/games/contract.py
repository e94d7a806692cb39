"""What a game promises, and the errors for when it does not keep its word."""

import math
from contextlib import suppress
from typing import Any

from planner.model.chances import LARGEST_RESIDUE, SUM_TOLERANCE, checked_distribution
from planner.model.cursor import Cursor
from planner.model.game import NUMBERING, Game, Player
from planner.support.errors import ModelError
from planner.support.numbers import as_float
from planner.support.wording import brief

_ROUNDING = 1e-13  # probabilities whose sum is this near to 1 are taken as they are
_PLAYERS = {player.value: player for player in Player}


def checked_player(player: Any, state: object) -> Player:
    if type(player) in (Player, int) and -1 <= player <= 1:
        return _PLAYERS[player]  # calling an enum is slow
    if type(player).__name__ not in ("bool", "bool_"):  # Python's, or numpy's
        with suppress(ValueError):
            return Player(player)
    raise bad_player("to_move", player, brief(state))


def checked_number(value: Any, hook: str, state: object) -> float:
    if not hasattr(value, "__float__"):
        raise ModelError(f"{hook} returned {value!r} in the state {state!r}: return a number")
    try:
        return float(value)
    except (OverflowError, TypeError, ValueError) as error:
        raise ModelError(
            f"{hook} returned no usable number in the state {state!r}: {error}"
        ) from None


def checked_utility(value: Any, hook: str, state: object, floor: float, ceiling: float) -> float:
    number = checked_number(value, hook, state)
    if not floor <= number <= ceiling:
        raise out_of_bounds(hook, number, brief(state), floor, ceiling)
    return number


def checked_bounds(bounds: Any, state: object) -> tuple[float, float]:
    """What `value_bounds` returned, as floats. None is no bound at all."""
    try:
        lower, upper = (-math.inf, math.inf) if bounds is None else bounds
        return float(lower), float(upper)
    except OverflowError:
        return as_float(lower), as_float(upper)
    except (TypeError, ValueError):
        raise bad_bounds(bounds, brief(state)) from None


def checked_actions(game: Game[Any, Any], state: object) -> list[Any]:
    """The legal moves in a state that is not terminal: at least one."""
    given = game.actions(state)
    actions = [] if given is None else list(given)
    if not actions:
        raise no_moves(repr(state))
    return actions


def checked_chances(game: Game[Any, Any], state: object) -> tuple[list[Any], list[float]]:
    """The events that can happen at a chance node, and their probabilities."""
    answer = game.chances(state)
    if hasattr(answer, "items"):  # far quicker than asking whether it is a Mapping
        answer = answer.items()
    pairs, events, chances = [] if answer is None else list(answer), [], []
    try:
        for event, chance in pairs:
            if chance != 0:
                events.append(event)
                chances.append(float(chance))
        total = math.fsum(chances)
        is_plain = abs(total - 1) <= SUM_TOLERANCE and min(chances) >= LARGEST_RESIDUE
    except (OverflowError, TypeError, ValueError):
        is_plain = False
    if not is_plain:  # this is asked at every chance node, so only an odd answer gets a closer look
        hint = "" if pairs else f"; {NUMBERING}"
        events, chances, total = checked_distribution(
            pairs, lambda cause: ModelError(f"chances() in the state {state!r} {cause}{hint}")
        )
    return events, [chance / total for chance in chances] if abs(total - 1) > _ROUNDING else chances


class ReadingCursors:
    """A context that explains an answer of a Python cursor which fits no C type."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: Any) -> None:
        if not isinstance(error, (OverflowError, TypeError)):
            return
        from traceback import walk_tb

        *_, (frame, _) = walk_tb(trace)
        if frame.f_globals.get("__name__") == Cursor.__module__:  # else it is the cursor's own
            raise ModelError(
                f"the cursor gave an unusable value in {frame.f_code.co_name.rpartition('.')[2]}"
                f" ({error}): players, moves and tags are 32-bit integers, a code is from 0 to"
                " 2**64 - 1, and values are floats"
            ) from error


def bad_player(hook: str, player: object, state: str) -> ModelError:
    return ModelError(
        f"{hook} returned {brief(player)} in the state {state}:"
        " return Player.MAX (1) for one player, Player.MIN (-1) for the other, or Player.CHANCE (0)"
    )


def bad_probability(action: object, probability: float, state: str) -> ModelError:
    return ModelError(
        f"the probability of {action!r} is {probability} in the state {state}:"
        " probabilities lie between 0 and 1"
    )


def bad_total(total: float, state: str) -> ModelError:
    hint = "" if total else f"; {NUMBERING}"
    return ModelError(f"the probabilities in the state {state} sum to {total:.9g}, not to 1{hint}")


def bad_bounds(bounds: object, state: str) -> ModelError:
    return ModelError(
        f"no utility fits the value_bounds {brief(bounds)} in the state {state}:"
        " return (lower, upper) within the utility_bounds, or None"
    )


def unhashable(game: Game[Any, Any], state: object) -> ModelError:
    return ModelError(
        f"the state {state!r} is not hashable: build states from tuples and frozen classes,"
        f" or define {type(game).__name__}.key"
    )


def no_moves(state: str) -> ModelError:
    return ModelError(
        f"there are no moves in the state {state}, yet it is not terminal:"
        " end the game there, or offer a move that passes"
    )


def out_of_bounds(hook: str, value: float, state: str, floor: float, ceiling: float) -> ModelError:
    if math.isnan(value):
        return ModelError(f"{hook} returned NaN in the state {state}: return a number")
    return ModelError(
        f"{hook} returned {value:g} in the state {state}, outside the utility_bounds"
        f" ({floor:g}, {ceiling:g}): widen the bounds or scale the value"
    )


def repetition(state: str) -> ModelError:
    return ModelError(
        f"the state {state} repeats within one line of play, so the search would never end:"
        " give a depth or a time_limit, or put a repetition rule in the game"
    )

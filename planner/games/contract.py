"""What a game promises, and the errors for when it does not keep its word."""

import math
from typing import Any

from planner.model.game import Game, Player
from planner.model.problem import State
from planner.support.errors import ModelError, UsageError

PROBABILITY_TOLERANCE = 1e-6


def starting_state(game: Game[State, Any], state: State | None) -> State:
    """`state`, or the game's initial state in place of None."""
    if not isinstance(game, Game):
        hint = f": write {game.__name__}()" if isinstance(game, type) else ""
        raise UsageError(f"expected an instance of planner.Game, not {game!r}{hint}")
    if state is not None:
        return state
    if not hasattr(game, "initial"):
        raise ModelError(f"{type(game).__name__} has no initial state: set its `initial`")
    return game.initial


def defines(game: Game[Any, Any], hook: str) -> bool:
    """Whether the game has its own version of this optional hook, and not just data so named."""
    own = getattr(game, hook)
    return callable(own) and getattr(own, "__func__", None) is not getattr(Game, hook)


def utility_bounds(game: Game[Any, Any]) -> tuple[float, float]:
    """The game's bounds as floats, infinite if it gives none."""
    if game.utility_bounds is None:
        return -math.inf, math.inf
    try:
        floor, ceiling = map(float, game.utility_bounds)
    except (OverflowError, TypeError, ValueError):
        floor = ceiling = math.nan
    if not floor <= ceiling:
        raise ModelError(
            f"{type(game).__name__}.utility_bounds must be (lowest, highest),"
            f" not {game.utility_bounds!r}"
        )
    return floor, ceiling


def draw_value(floor: float, ceiling: float) -> float:
    """The utility that parts wins from losses: 0, or the middle of bounds such as (0, 1)."""
    middle = (floor + ceiling) / 2
    return 0.0 if floor < 0 < ceiling or not math.isfinite(middle) else middle


def checked_player(player: Any, state: object) -> Player:
    if isinstance(player, bool) or player not in (1, -1, 0):
        raise ModelError(
            f"to_move returned {player!r} in the state {state!r}:"
            " return Player.MAX, Player.MIN or Player.CHANCE"
        )
    return Player(player)


def checked_number(value: Any, hook: str, state: object) -> float:
    if not hasattr(value, "__float__"):
        raise ModelError(f"{hook} returned {value!r} in the state {state!r}: return a number")
    try:
        return float(value)
    except (OverflowError, TypeError, ValueError) as error:
        raise ModelError(
            f"{hook} returned no usable number in the state {state!r}: {error}"
        ) from None


def checked_actions(game: Game[Any, Any], state: object) -> list[Any]:
    """The legal moves in a state that is not terminal: at least one."""
    given = game.actions(state)
    actions = [] if given is None else list(given)
    if not actions:
        raise no_moves(repr(state))
    return actions


def checked_chances(game: Game[Any, Any], state: object) -> tuple[list[Any], list[float]]:
    """The events that can happen at a chance node, and their probabilities."""
    actions, probabilities = [], []
    chances = game.chances(state)
    for pair in chances.items() if isinstance(chances, dict) else chances or ():
        try:
            action, probability = pair
            probability = float(probability)
        except (TypeError, ValueError):
            raise ModelError(
                f"chances gave {pair!r} in the state {state!r}: give (action, probability) pairs"
            ) from None
        if not probability >= 0:
            raise ModelError(
                f"the probability of {action!r} is {probability} in the state {state!r}:"
                " probabilities lie between 0 and 1"
            )
        if probability > 0:
            actions.append(action)
            probabilities.append(probability)
    total = math.fsum(probabilities)
    if abs(total - 1) > PROBABILITY_TOLERANCE:
        raise ModelError(f"the probabilities in the state {state!r} sum to {total:.9g}, not to 1")
    if abs(total - 1) > 1e-13:
        probabilities = [probability / total for probability in probabilities]
    return actions, probabilities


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

"""OpenSpiel's games, seen through the `Game` interface."""

import re
from collections.abc import Hashable
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import attrs

from domains.arguments import switch
from domains.shortcuts import pure, usual_bounds
from planner import Game, Player, UsageError, require_extra

_MAX = Player.MAX  # looking up a member of an enum is slow
_PLAYERS = {0: _MAX, 1: Player.MIN, -1: Player.CHANCE}


@attrs.frozen(repr=False, cache_hash=True)
class SpielState:
    """`history` is every action so far. `native` is OpenSpiel's state, to be read only."""

    history: tuple[int, ...]
    native: Any = attrs.field(eq=False)
    # What `actions` gave, which saves `result` from asking OpenSpiel again.
    _legal: list[int] = attrs.field(init=False, eq=False, factory=list)

    def __repr__(self) -> str:
        return " ".join(map(str, self.history)) or "start"


@attrs.frozen(repr=False, cache_hash=True)
class SetUpState(SpielState):
    """A state that its history alone does not lead to, such as one made from a FEN."""

    text: tuple[str, str] = attrs.field(init=False)

    @text.default
    def _text(self) -> tuple[str, str]:
        return str(self.native), self.native.serialize()

    def __repr__(self) -> str:
        return self.text[0].strip()


class OpenSpielGame(Game[SpielState, int]):
    """Any two-player, zero-sum OpenSpiel game of perfect information. Its player 0 is MAX.

    `game` is a `pyspiel.Game` or a name, such as "pig(winscore=10)". Actions are OpenSpiel's
    numbers. OpenSpiel does not say when two histories have the same future, so they stay apart
    in the table, unless `transpositions` promises that the printed state and the turn tell all.
    """

    def __init__(self, game: Any, /, *, transpositions: bool = False, **parameters: Any) -> None:
        require_extra("OpenSpielGame", "spiel", "pyspiel")
        self.native = _load(game, parameters)
        _refuse_other_kinds(self.native)
        self.transpositions = switch("transpositions", transpositions)
        self.initial = self.state_of(self.native.new_initial_state())

    def state_of(self, native: Any) -> SpielState:
        """The state that a `pyspiel.State` is in now."""
        state = SetUpState(tuple(native.history()), native.clone())
        replay = self.native.new_initial_state()
        for action in state.history:
            if action not in replay.legal_actions():
                return state
            replay.apply_action(action)
        usual = SetUpState(state.history, replay) == state
        return SpielState(state.history, state.native) if usual else state

    def to_move(self, state: SpielState) -> Player:
        return _PLAYERS.get(state.native.current_player(), _MAX)

    def actions(self, state: SpielState) -> list[int]:
        actions: list[int] = state.native.legal_actions()
        state._legal[:] = actions
        return actions

    def chances(self, state: SpielState) -> list[tuple[int, float]]:
        outcomes: list[tuple[int, float]] = state.native.chance_outcomes()
        return outcomes

    @pure
    def result(self, state: SpielState, action: int) -> SpielState:
        if action not in state._legal:
            _check_action(state, action)
        return type(state)((*state.history, action), state.native.child(action))

    def is_terminal(self, state: SpielState) -> bool:
        return bool(state.native.is_terminal())

    def utility(self, state: SpielState) -> float:
        return float(state.native.returns()[0])

    @cached_property
    def utility_bounds(self) -> tuple[float, float]:  # type: ignore[override]
        lowest, highest = self.native.min_utility(), self.native.max_utility()
        return usual_bounds(lowest, highest, OpenSpielGame.utility)

    def key(self, state: SpielState) -> Hashable:
        if self.transpositions:
            return str(state.native), state.native.current_player()
        return state if isinstance(state, SetUpState) else state.history

    def parse(self, text: str) -> SpielState:
        """The actions from the start, by name or number. Part names that hold spaces with ";"."""
        state = self.initial
        numbers = re.fullmatch(r"[\d\s,]*", text)
        words = text.split(";") if ";" in text else re.split(r"[\s,]" if numbers else r"\s", text)
        for word in filter(None, map(str.strip, words)):
            if self.is_terminal(state):
                raise UsageError(f"the game is over before the move {word!r}")
            state = self.result(state, self.parse_action(state, word))
        return state

    def describe(self, state: SpielState) -> str:
        return str(state.native).rstrip("\n")

    def describe_action(self, state: SpielState, action: int) -> str:
        _check_action(state, action)
        return str(state.native.action_to_string(action)).strip()

    def parse_action(self, state: SpielState, text: str) -> int:
        try:
            return super().parse_action(state, text)
        except UsageError:
            numbers = {str(action): action for action in self.actions(state)}
            if text.strip() not in numbers:
                raise
            return numbers[text.strip()]


def _check_action(state: SpielState, action: int) -> None:
    """OpenSpiel trusts its caller, and may index its board with any number."""
    if action not in state.native.legal_actions():
        raise UsageError(f"{action!r} is not a legal action in the state {state!r}")


def _load(game: Any, parameters: dict[str, Any]) -> Any:
    import pyspiel

    if isinstance(game, pyspiel.Game) and not parameters:
        return game
    if not isinstance(game, str):
        raise UsageError(f"expected a game's name, or a pyspiel.Game alone, not {game!r}")
    name = game.partition("(")[0]
    if name not in pyspiel.registered_names():
        close = get_close_matches(name, pyspiel.registered_names(), 1)
        guess = f"; did you mean {close[0]}?" if close else ""
        raise UsageError(f"OpenSpiel has no game named {name!r}{guess}")
    try:
        given = {**pyspiel.game_parameters_from_string(game), **parameters}
        return pyspiel.load_game(given.pop("name"), given)
    except (MemoryError, OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise UsageError(f"OpenSpiel cannot load {game}: {error}") from None


def _refuse_other_kinds(game: Any) -> None:
    kind = game.get_type()
    faults = {
        f"it is for {game.num_players()}, not two players": game.num_players() != 2,
        "it is not zero-sum": kind.utility.name != "ZERO_SUM",
        "it has imperfect information": kind.information.name != "PERFECT_INFORMATION",
        "its players move simultaneously, not in turn": kind.dynamics.name != "SEQUENTIAL",
        "it hides its chance events": kind.chance_mode.name == "SAMPLED_STOCHASTIC",
    }
    if reasons := [reason for reason, applies in faults.items() if applies]:
        raise UsageError(f"{kind.short_name} cannot be searched: {'; '.join(reasons)}")

"""The interface of a two-player, zero-sum game of perfect information, with or without dice."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Generic

from planner.model.problem import Action, State
from planner.support.errors import ModelError, UsageError

if TYPE_CHECKING:
    from random import Random

    from planner.model.cursor import Cursor

NUMBERING = (
    "if it is a player's turn, to_move must return Player.MAX (1) or Player.MIN (-1),"
    " since 0 is Player.CHANCE"
)


class Player(IntEnum):
    """Who acts. The value is the sign that turns a utility for MAX into that player's own."""

    MAX = 1
    MIN = -1
    CHANCE = 0


class Game(ABC, Generic[State, Action]):
    """Set `initial` and define the five abstract methods. Every other hook is optional.

    One that has no default is `draw_state(state)`: the board as one SVG document, for pages.
    """

    initial: State
    utility_bounds: tuple[float, float] | None = None
    timed_utility: bool = False  # a quicker win has a higher utility, so no tie needs breaking
    searched_as_by_hand: bool = False  # by default no table, ordering or tie-breaking: one pass

    @abstractmethod
    def to_move(self, state: State) -> Player:
        """Whose turn it is. Turns need not alternate."""

    @abstractmethod
    def actions(self, state: State) -> Iterable[Action]:
        """The legal moves of the player whose turn it is."""

    @abstractmethod
    def result(self, state: State, action: Action) -> State:
        """The state after a move or a chance event."""

    @abstractmethod
    def is_terminal(self, state: State) -> bool:
        """Whether the game is over."""

    @abstractmethod
    def utility(self, state: State) -> float:
        """The value of a finished game, always for MAX."""

    def chances(self, state: State) -> Iterable[tuple[Action, float]]:
        """At a chance node, each event with its probability."""
        raise ModelError(
            f"chance moves in the state {state!r}: define {_name(self)}.chances; or, {NUMBERING}"
        )

    def evaluate(self, state: State) -> float:
        """An estimate of the utility for MAX, used where search is cut off."""
        raise ModelError(
            f"search was cut off in the state {state!r}: define {_name(self)}.evaluate"
        )

    def key(self, state: State) -> Hashable:
        """The state's name in the transposition table. Equal keys promise equal futures."""
        return state

    def order(self, state: State, actions: Sequence[Action]) -> Iterable[Action]:
        """The same actions, the most promising first."""
        return actions

    def noisy_actions(self, state: State) -> Iterable[Action]:
        """The moves that quiescence search follows past a cut-off, such as captures."""
        return ()

    def must_respond(self, state: State) -> bool:
        """Whether the mover is under a threat, such as check, that makes an estimate worthless.

        With quiescence on, the answer costs no depth, and past a cut-off every legal move is tried.
        """
        return False

    def value_bounds(self, state: State) -> tuple[float, float] | None:
        """Proved bounds on the value for MAX of an unfinished game, where they are cheap."""
        return None

    def plies_left(self, state: State) -> int | None:
        """The most moves that the game can still last. Under a time limit, it is solved first."""
        return None

    def cursor(self, state: State) -> "Cursor | None":
        """A faster form of the rules, at this state, for alpha-beta to search instead."""
        return None

    def playout(self, state: State, rng: "Random") -> float:
        """The utility of one random game from here. Define it if the game has a faster way."""
        raise NotImplementedError

    def parse(self, text: str) -> State:
        """The position that the game's usual notation describes."""
        raise UsageError(f"{_name(self)} has no notation for positions: define its parse method")

    def describe(self, state: State) -> str:
        """The board as people read it."""
        return str(state)

    def describe_action(self, state: State, action: Action) -> str:
        """The move in the game's usual notation."""
        return str(action)

    def encode(self, value: object) -> object:
        """As `Problem.encode`: needed only to save plans whose states have no canonical key."""
        return NotImplemented

    def parse_action(self, state: State, text: str) -> Action:
        """The legal move that the text names. Otherwise a `UsageError` says what is wrong."""
        moves = {self.describe_action(state, action): action for action in self.actions(state)}
        if text.strip() not in moves:
            raise UsageError(f"{text!r} is not a legal move; choose from {', '.join(moves)}")
        return moves[text.strip()]


def _name(game: object) -> str:
    return type(game).__name__

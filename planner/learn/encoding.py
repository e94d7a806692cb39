"""What the network needs to know about a board game, and the examples that it learns from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple

from planner.model.game import Game, Player
from planner.model.problem import Action, State
from planner.support.errors import ModelError


class Encoding(ABC, Generic[State, Action]):
    """Turns states into planes of bits, and actions into pairs of cells.

    Cells are numbered row by row from 0. Show the board as the player to move sees it, so that
    both sides share what is learned. A checkpoint loads only with an encoding of the same `name`
    and sizes, so change the name whenever the meaning of a plane changes.
    """

    name: str
    height: int
    width: int
    plane_count: int
    kind_count: int = 1

    @abstractmethod
    def planes(self, state: State) -> Sequence[int]:
        """`plane_count` integers; bit i of each says whether that feature holds in cell i."""

    @abstractmethod
    def locate(self, state: State, actions: Sequence[Action]) -> Iterable[tuple[int, int, int]]:
        """Each action's source cell, target cell and kind. A placed stone has its cell twice."""


class Example(NamedTuple):
    """One move of a recorded game. `outcome` is for the mover, from -1 to 1, or None if unknown."""

    state: Any
    actions: Sequence[Any]
    played: Any
    outcome: float | None


def replay(game: Game[State, Action], actions: Iterable[Action]) -> Iterator[Example]:
    """The examples in one game, given as its moves and chance events from `game.initial`."""
    state, choices = game.initial, []
    for action in actions:
        if (mover := game.to_move(state)) != Player.CHANCE:
            legal = list(game.actions(state))
            if action not in legal:
                raise ModelError(f"the recorded move {action!r} is illegal in the state {state!r}")
            choices.append((state, legal, action, mover))
        state = game.result(state, action)
    lead = None
    if game.is_terminal(state):
        even = sum(game.utility_bounds or (0, 0)) / 2
        lead = (game.utility(state) > even) - (game.utility(state) < even)
    for state, legal, action, mover in choices:
        yield Example(state, legal, action, None if lead is None else lead * mover)


def pack_planes(encoding: Encoding[State, Action], state: State) -> bytes:
    """The state's planes, each padded to whole bytes, the lowest cell first."""
    planes, size = encoding.planes(state), (encoding.height * encoding.width + 7) // 8
    try:
        if len(planes) == encoding.plane_count:
            return b"".join([plane.to_bytes(size, "little") for plane in planes])
    except (AttributeError, OverflowError):
        pass
    raise ModelError(
        f"{type(encoding).__name__}.planes must give {encoding.plane_count} integers of "
        f"{encoding.height * encoding.width} bits, but gave {planes!r} for the state {state!r}"
    )


def number_actions(
    encoding: Encoding[State, Action], state: State, actions: Sequence[Action]
) -> list[int]:
    """Each action's place among the network's outputs."""
    cells, kinds = encoding.height * encoding.width, encoding.kind_count
    numbers = []
    for source, target, kind in encoding.locate(state, actions):
        if not (0 <= source < cells and 0 <= target < cells and 0 <= kind < kinds):
            raise ModelError(
                f"{type(encoding).__name__}.locate gave {(source, target, kind)} in {state!r}, "
                f"but there are {cells} cells and {kinds} kinds"
            )
        numbers.append((kind * cells + source) * cells + target)
    if len(numbers) != len(actions):
        raise ModelError(f"{type(encoding).__name__}.locate must give one answer for each action")
    return numbers

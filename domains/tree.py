"""A game given as an explicit tree, for textbook exercises."""

import ast
import reprlib
from numbers import Real
from typing import Any

from domains.arguments import side
from domains.shortcuts import pure
from planner import Game, ModelError, Player, UsageError

TEXTBOOK = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]
_KINDS = {"max": Player.MAX, "min": Player.MIN, "chance": Player.CHANCE}


class Node:
    """A subtree. A leaf has no children, and its `source` is its utility."""

    __slots__ = ("children", "number", "player", "probabilities", "source")

    def __init__(self, source: Any, player: Player, number: int) -> None:
        self.source, self.player, self.number = source, player, number
        self.children: list[Node] = []
        self.probabilities: list[float] = []

    def __hash__(self) -> int:
        return self.number  # a node never changes, so a search need not watch its whole subtree

    def __repr__(self) -> str:
        return reprlib.repr(self.source)


class TreeGame(Game[Node, int]):
    """A number is a leaf, and a list is a choice. An action is the number of a child, from 0.

    The levels alternate, starting with `first`. `{"max": [...]}` and `{"min": [...]}` name the
    mover instead, and `{"chance": [(probability, subtree), ...]}` comes between two turns.
    """

    def __init__(
        self,
        tree: Any = TEXTBOOK,
        first: Player | str = Player.MAX,
        utility_bounds: tuple[float, float] | None = None,
    ) -> None:
        self.first, self.utility_bounds = side("first", first), utility_bounds
        self.initial = _build(tree, self.first)

    def to_move(self, state: Node) -> Player:
        return state.player

    def actions(self, state: Node) -> range:
        return range(len(state.children))

    def chances(self, state: Node) -> list[tuple[int, float]]:
        return list(enumerate(state.probabilities))

    @pure
    def result(self, state: Node, action: int) -> Node:
        if action not in range(len(state.children)):
            raise UsageError(f"{state} has no child number {action!r}")
        return state.children[action]

    def is_terminal(self, state: Node) -> bool:
        return not state.children

    def utility(self, state: Node) -> float:
        try:
            return float(state.source)
        except OverflowError:
            raise ModelError(f"the leaf at node {state.number} is too large for a float") from None

    def parse(self, text: str) -> Node:
        """A tree as Python or JSON writes it, such as "[[3, 12], [2, 4]]"."""
        try:
            tree = ast.literal_eval(text.strip()) if text.strip() else self.initial.source
        except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError):
            raise UsageError(
                f"{reprlib.repr(text)} is not a tree: write nested lists, as in [[3, 12], [2, 4]]"
            ) from None
        return _build(tree, self.first)

    def encode(self, value: object) -> object:
        return value.number if isinstance(value, Node) else NotImplemented


def _build(tree: Any, first: Player) -> Node:
    nodes = [Node(tree, first, 0)]
    shared = {(id(tree), first): nodes[0]}  # a list that occurs twice is one node
    for node in nodes:
        if isinstance(node.source, Real):
            continue
        turn = node.player
        node.player, subtrees = _kind(node.source, turn)
        if node.player is Player.CHANCE:
            if not all(_is_event(event) for event in subtrees):
                raise UsageError(f"{node} must list (probability, subtree) pairs")
            node.probabilities = [probability for probability, _ in subtrees]
            subtrees = [subtree for _, subtree in subtrees]
        else:
            turn = Player(-node.player)
        for subtree in subtrees:
            if isinstance(subtree, Real) or (id(subtree), turn) not in shared:
                nodes.append(Node(subtree, turn, len(nodes)))
                shared[id(subtree), turn] = nodes[-1]
            node.children.append(shared[id(subtree), turn])
    return nodes[0]


def _kind(source: Any, turn: Player) -> tuple[Player, Any]:
    subtrees = source
    if isinstance(source, dict) and len(source) == 1 and next(iter(source)) in _KINDS:
        ((kind, subtrees),) = source.items()
        turn = _KINDS[kind]
    if not isinstance(subtrees, list | tuple) or not subtrees:
        raise UsageError(
            f"{reprlib.repr(source)} is not a subtree: give a number, a list that is not empty,"
            ' or such a list under one of the keys "max", "min" and "chance"'
        )
    return turn, subtrees


def _is_event(event: Any) -> bool:
    return isinstance(event, list | tuple) and len(event) == 2 and isinstance(event[0], Real)

"""A game given as an explicit tree, for textbook exercises."""

import ast
import reprlib
from fractions import Fraction
from itertools import count, product
from numbers import Real
from string import ascii_uppercase
from typing import Any

from domains.arguments import side
from domains.shortcuts import pure
from planner import Game, ModelError, Player, UsageError

TEXTBOOK = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]
LARGEST_BY_HAND = 100_000  # nodes
_KINDS = {"max": Player.MAX, "min": Player.MIN, "chance": Player.CHANCE}


class Node:
    """A subtree. A leaf has no children, and its `source` is its utility."""

    __slots__ = ("children", "letters", "name", "number", "player", "probabilities", "source")

    def __init__(self, source: Any, player: Player, number: int, name: str | None = None) -> None:
        if name is None and _is_named(source) and len(source) == 1:
            ((name, source),) = source.items()
        self.source, self.player, self.number, self.name = source, player, number, name
        self.letters = ""  # what a trace calls a node that has no name
        self.children: list[Node] = []
        self.probabilities: list[float] = []

    def __hash__(self) -> int:
        return self.number  # a node never changes, so a search need not watch its whole subtree

    def __repr__(self) -> str:
        return reprlib.repr(self.source) if self.name is None else self.name


class TreeGame(Game[Node, int]):
    """A number is a leaf, and a list is a choice. An action is the number of a child, from 0.

    The levels alternate, starting with `first`. `{"max": [...]}` and `{"min": [...]}` name the
    mover instead, and `{"chance": [(probability, subtree), ...]}` comes between two turns. A
    probability may be a `Fraction`, or text such as "1/3". `{"B": subtree}` gives a node a name,
    and `{"B": subtree, "C": subtree}` stands for a list of named nodes.
    """

    def __init__(
        self,
        tree: Any = TEXTBOOK,
        first: Player | str = Player.MAX,
        utility_bounds: tuple[float, float] | None = None,
    ) -> None:
        self.first, self.utility_bounds = side("first", first), utility_bounds
        self.initial = _build(tree, self.first)
        self.searched_as_by_hand = _is_small(self.initial)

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

    def describe(self, state: Node) -> str:
        is_named_leaf = state.name is not None and not state.children
        return f"{state.name} = {state.source}" if is_named_leaf else str(state)

    def label_in_tree(self, state: Node) -> str:
        """What a trace calls the node: its name, its utility, or else letters from A on."""
        text = self.describe(state)
        if state.name is not None or text != str(state):  # a subclass may have its own words
            return text
        return state.letters or str(state.source)

    def describe_action(self, state: Node, action: int) -> str:
        name = self.result(state, action).name
        return str(action) if name is None else name

    def parse(self, text: str) -> Node:
        """A tree as Python or JSON writes it, such as "[[3, 12], [2, 4]]". 1/3 is a number too."""
        if not text.strip():
            return self.initial
        try:
            tree = ast.literal_eval(_Fractions().visit(ast.parse(text.strip(), mode="eval")))
        except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError):
            raise UsageError(
                f"{reprlib.repr(text)} is not a tree: write nested lists, as in [[3, 12], [2, 4]]"
            ) from None
        return _build(tree, self.first)

    def encode(self, value: object) -> object:
        return value.number if isinstance(value, Node) else NotImplemented


class _Fractions(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if not isinstance(node.op, ast.Div):
            return node
        return ast.Constant(ast.literal_eval(node.left) / ast.literal_eval(node.right))


def _build(tree: Any, first: Player) -> Node:
    nodes = [Node(tree, first, 0)]
    # A list that occurs twice is one node.
    shared: dict[tuple[int, Player, str | None], Node] = {(id(tree), first, None): nodes[0]}
    for node in nodes:
        if isinstance(node.source, Real):
            continue
        turn = node.player
        node.player, subtrees = _kind(node.source, turn)
        names: list[str | None] = [None] * len(subtrees)
        if node.player is Player.CHANCE:
            if not all(_is_event(event) for event in subtrees):
                raise UsageError(f"{node} must list (probability, subtree) pairs")
            node.probabilities = [_probability(chance, node) for chance, _ in subtrees]
            subtrees = [subtree for _, subtree in subtrees]
        else:
            turn = Player(-node.player)
            if isinstance(subtrees, dict):
                names, subtrees = list(subtrees), list(subtrees.values())
        for name, subtree in zip(names, subtrees, strict=True):
            if isinstance(subtree, Real) or (id(subtree), turn, name) not in shared:
                nodes.append(Node(subtree, turn, len(nodes), name))
                shared[id(subtree), turn, name] = nodes[-1]
            node.children.append(shared[id(subtree), turn, name])
    taken = {node.name for node in nodes}
    words = ("".join(word) for size in count(1) for word in product(ascii_uppercase, repeat=size))
    for node in nodes:
        if node.children and node.name is None:
            node.letters = next(word for word in words if word not in taken)
    return nodes[0]


def _is_small(root: Node) -> bool:
    """Shared lists can make a tree that only a table gets through."""
    unfolded = [root]
    for node in unfolded:
        unfolded += node.children
        if len(unfolded) > LARGEST_BY_HAND:
            return False
    return True


def _is_named(source: Any) -> bool:
    return isinstance(source, dict) and all(
        isinstance(key, str) and key.lower() not in _KINDS for key in source
    )


def _kind(source: Any, turn: Player) -> tuple[Player, Any]:
    subtrees = source
    if isinstance(source, dict) and len(source) == 1 and str(next(iter(source))).lower() in _KINDS:
        ((kind, subtrees),) = source.items()
        turn = _KINDS[kind.lower()]
    if not (isinstance(subtrees, list | tuple) or _is_named(subtrees)) or not subtrees:
        raise UsageError(
            f"{reprlib.repr(source)} is not a subtree: give a number, a list that is not empty,"
            ' a dictionary of named subtrees, or either under "max", "min" or "chance"'
        )
    return turn, subtrees


def _is_event(event: Any) -> bool:
    return isinstance(event, list | tuple) and len(event) == 2 and isinstance(event[0], Real | str)


def _probability(chance: Any, node: Node) -> float:
    try:
        return float(Fraction(chance) if isinstance(chance, str) and "/" in chance else chance)
    except (ValueError, ArithmeticError):
        raise UsageError(f"{reprlib.repr(chance)} in {node} is not a probability") from None

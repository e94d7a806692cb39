"""A decision tree: its tests on the parts of a state, and its nodes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from planner.support.numbers import amount_text

UNKNOWN: Any = object()  # in a column: the row does not tell this part
OTHER: Any = object()  # a value that has no name, so that only the last arm can take it


class Part(NamedTuple):
    """Something to test in a state: `read` gives its value, and `column` has that for each row.

    `spell` says that it has a value, and that it has not. A number has no `spell`.
    """

    name: str
    column: Sequence[Any]
    read: Callable[[Any], Any]
    spell: Callable[[Any], tuple[str, str]] | None = None


class Test(NamedTuple):
    """With the sign "=", the part has one of the values. "!=", "<=" and ">=" take just one."""

    part: Part
    sign: str
    values: tuple[Any, ...]

    @property
    def text(self) -> str:
        if spell := self.part.spell:
            return " or ".join([spell(value)[self.sign == "!="] for value in self.values])
        (end,) = self.values
        shown = amount_text(end) if hasattr(end, "denominator") else end
        return f"{self.part.name} {self.sign} {shown}"

    def passes(self, value: Any) -> bool:
        if self.sign in ("=", "!="):
            return (value in self.values) == (self.sign == "=")
        if value is UNKNOWN:
            return False
        return bool(value <= self.values[0] if self.sign == "<=" else value >= self.values[0])


Condition = tuple[Test, ...]  # all must pass


class Node:
    """The first of the `arms` whose condition holds is taken, and the last one has no condition.

    A leaf has no arm. Its `action` is a line of text, and its `row` one that takes that action.
    """

    __slots__ = ("action", "arms", "leaves", "row")

    def __init__(self, action: Any = "", row: int = 0) -> None:
        self.action, self.row, self.leaves = action, row, 1
        self.arms: list[tuple[Condition, Node]] = []

    def actions(self) -> set[str]:
        return {node.action for _, _, node in self.walk() if not node.arms}

    def walk(self) -> Iterator[tuple[int, Condition, "Node"]]:
        """Each arm in reading order: its depth, its condition and its node. A leaf is one arm."""
        todo = [(0, test, node) for test, node in reversed(self.arms or [((), self)])]
        while todo:
            depth, _, parent = found = todo.pop()
            yield found
            todo += [(depth + 1, test, node) for test, node in reversed(parent.arms)]


def condition_text(condition: Condition) -> str:
    """The tests, or "otherwise" if there is none."""
    if len(condition) <= 1:
        return condition[0].text if condition else "otherwise"
    return " and ".join([f"({x.text})" if len(x.values) > 1 else x.text for x in condition])

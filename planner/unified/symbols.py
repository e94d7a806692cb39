"""The words by which a task knows the library's objects, fluents and actions, and the way back.

The words are numbered, so a user's names may hold any character and may differ only in case.
A truth value or a bounded integer that stands as an argument is one more object.
"""

from itertools import count
from typing import Any

from planner.factored.formulas import words_of
from planner.pddl.reading.syntax import Row
from planner.pddl.reading.tokens import Group, SourceText
from planner.support.errors import PlannerError

MOST_INTEGERS = 100_000  # of the type of a parameter
_NOWHERE = SourceText("", "")


class Unsupported(PlannerError):
    """Something that the engine cannot take, though the problem's kind may not show it."""


class Symbols:
    """A problem's words: `objects` maps to words, and `fluents` and `actions` map from them."""

    def __init__(self, problem: Any) -> None:
        self._problem = problem
        self._expressions = problem.environment.expression_manager
        self.objects = {
            self._expressions.ObjectExp(each): word
            for word, each in _numbered("o", problem.all_objects).items()
        }
        self.fluents = _numbered("f", problem.fluents)
        self.actions = _numbered("a", problem.actions)
        self._items = {word: node for node, word in self.objects.items()}
        self._items |= self.fluents | self.actions
        self._predicates = {fluent.name: word for word, fluent in self.fluents.items()}
        self._members: dict[Any, frozenset[str]] = {}
        self._variables = count()
        kinds = [x.type for each in problem.fluents for x in each.signature]
        for kind in kinds + [x.type for each in problem.actions for x in each.parameters]:
            self.members(kind)

    def constant(self, word: str) -> Any:
        """The truth value or the integer for which this word stands."""
        return self._items[word].constant_value()

    def predicate(self, fluent: Any) -> str:
        word = self._predicates.get(fluent.name)  # a name is far quicker to hash than a fluent
        if word is None or not (self.fluents[word] is fluent or self.fluents[word] == fluent):
            raise Unsupported(f"the fluent {fluent} was not added to the problem")
        return word

    def term(self, node: Any, scope: dict[Any, str]) -> str:
        """The word of an object, or the variable that `scope` gives a parameter or a variable."""
        word = self.objects.get(node) or scope.get(node)
        if word is None:
            if node.is_object_exp():
                raise Unsupported(f"the object {node} was not added to the problem")
            raise Unsupported(f"{node} is no object, nor a parameter or a variable that is bound")
        return word

    def atom(self, node: Any, scope: dict[Any, str]) -> tuple[str, Row]:
        return self.predicate(node.fluent()), tuple([self.term(x, scope) for x in node.args])

    def members(self, kind: Any) -> frozenset[str]:
        """The objects of a type and of its subtypes."""
        if kind not in self._members:
            if kind.is_user_type():
                nodes = [*map(self._expressions.ObjectExp, self._problem.objects(kind))]
            else:
                nodes = self._expressions.auto_promote(_values_of(kind))
                for node in nodes:
                    self._items[self.objects.setdefault(node, f"c{node}")] = node
            self._members[kind] = frozenset([self.objects[node] for node in nodes])
        return self._members[kind]

    def fresh(self) -> str:
        return f"?{next(self._variables)}"

    def bound(
        self, declared: Any, scope: dict[Any, str]
    ) -> tuple[dict[str, frozenset[str]], dict[Any, str]]:
        """New variables for these parameters or variables, and the scope that has them too."""
        variables, inner = {}, dict(scope)
        for node in self._expressions.auto_promote(declared):
            inner[node] = self.fresh()
            variables[inner[node]] = self.members(node.type)
        return variables, inner

    def meaning(self, text: object) -> tuple[Any, tuple[Any, ...]]:
        """The action or the fluent of a ground action or atom, and its arguments."""
        head, *arguments = [self._items[word] for word in words_of(str(text))]
        return head, tuple(arguments)

    def spelt(self, word: str, row: Row) -> str:
        """An atom or an action as the library prints it."""
        name = self._items[word].name
        return f"{name}({', '.join([str(self._items[x]) for x in row])})" if row else name


def place(*words: str) -> Group:
    """What the grounder's messages call a part of the task."""
    group = Group(words)
    group.source, group.start, group.end = _NOWHERE, 0, 0
    return group


def _values_of(kind: Any) -> list[Any]:
    if kind.is_bool_type():
        return [False, True]
    if not kind.is_int_type() or None in (kind.lower_bound, kind.upper_bound):
        raise Unsupported(f"a variable of the type {kind} is not supported")
    if kind.upper_bound - kind.lower_bound >= MOST_INTEGERS:
        raise Unsupported(f"the type {kind} is past the limit of {MOST_INTEGERS:,} values")
    return list(range(kind.lower_bound, kind.upper_bound + 1))


def _numbered(letter: str, items: list[Any]) -> dict[str, Any]:
    """The words sort in the order of the items."""
    width = len(str(len(items)))
    return {f"{letter}{number:0{width}}": item for number, item in enumerate(items)}

"""Reads PDDL3's constraints and LTLf goals, as requirements whose tests are still to be ground."""

from itertools import product
from math import floor, prod

import attrs

from planner.pddl.reading.formulas import FormulaReader, Scope, expect_parts, is_temporal
from planner.pddl.reading.names import unexpected
from planner.pddl.reading.numbers import number
from planner.pddl.reading.syntax import Formula, Test, Variables, bound_text
from planner.pddl.reading.tokens import Group
from planner.requirements.formulas import DEEPEST, LATEST, Requirement, temporal
from planner.support.errors import UsageError

MOST_PARTS = 100_000  # operators and tests, each counted once for each object of its quantifiers

_TIMED = ("within", "always-within")
_BINARY = ("until", "release", "sometime-before", "sometime-after", "always-within")
_WANTED = {1: "one formula", 2: "two formulas"}


class TemporalReader:
    """`requirements` has what was read, by its text. Their tests are keys of `tests`."""

    def __init__(self, formulas: FormulaReader) -> None:
        self.requirements: dict[str, Requirement] = {}
        self.tests: dict[tuple[str, int], Test] = {}
        self._formulas, self._parts = formulas, 0
        # The rest is by the id of a group, which is read once and instantiated many times.
        self._temporal: set[int] = set()
        self._conditions: dict[int, Formula] = {}
        self._quantifiers: dict[int, tuple[Variables, Scope]] = {}
        self._counted: set[int] = set()

    def read_conjuncts(self, section: Group) -> list[str]:
        """Read each formula of the section, and of an `and` there, by itself. Give their texts."""
        return [self.read(*place) for place in _flattened(section, "and")]

    def read(self, parent: Group, index: int, text: str | None = None) -> str:
        """Read the formula at the index. Give the text by which it is known."""
        group, names = (
            self._formulas.group_or_atom(parent, index, "a formula"),
            self._formulas.names,
        )
        for each in reversed(list(group.groups())):
            if is_temporal(each, names) or not self._temporal.isdisjoint(map(id, each)):
                self._temporal.add(id(each))
        try:
            self._text, self._first = text or bound_text(group, {}), len(self.tests)
            if self._text not in self.requirements:
                made = self._formula(parent, index, {}, {}, 1, 0)
                self.requirements[self._text] = attrs.evolve(made, place=group)
        except RecursionError:
            raise _too_deep(group) from None
        except UsageError as error:
            raise group.error(str(error)) from None
        return self._text

    def _formula(
        self, parent: Group, index: int, scope: Scope, binding: Scope, copies: int, depth: int
    ) -> Requirement:
        """The instance for this binding of a formula that has so many `copies`."""
        formulas = self._formulas
        formulas.names.limits.check()
        if isinstance(group := parent[index], str):
            group = parent[index] = formulas.group_or_atom(parent, index, "a formula")
            group.start = group.end = parent.token(index)
        self._count(group, copies)
        if depth > DEEPEST:
            raise _too_deep(group)
        head = group.head
        if id(group) not in self._temporal:
            return self._test(parent, index, scope, binding)
        places, bindings, steps = [(group, at) for at in range(1, len(group))], [binding], 0
        if head in ("forall", "exists"):
            if id(group) not in self._quantifiers:
                self._quantifiers[id(group)] = formulas.quantify(group, scope)
            variables, scope = self._quantifiers[id(group)]
            copies *= prod(map(len, variables.values()))
            if copies > MOST_PARTS:
                raise _too_large(group)
            rows = product(*map(sorted, variables.values()))
            bindings = [binding | dict(zip(variables, row, strict=True)) for row in rows]
            head, places = "and" if head == "forall" else "or", places[1:]
        elif head in ("and", "or"):
            places = _flattened(group, head)
        elif head in ("not", "imply", "implies"):
            expect_parts(group, count := 1 if head == "not" else 2, _WANTED[count])
        elif not is_temporal(group, formulas.names):
            return self._test(parent, index, scope, binding)  # which names what is wrong
        elif head == "at":
            head, places = "at end", places[1:]
        elif head in _TIMED:
            count = 2 if head in _BINARY else 1
            expect_parts(group, count + 1, f"a number of steps and {_WANTED[count]}")
            steps, places = _steps(group), places[1:]
        else:
            expect_parts(group, count := 2 if head in _BINARY else 1, _WANTED[count])
        parts = [self._formula(*at, scope, x, copies, depth + 1) for x in bindings for at in places]
        text = bound_text(group, binding)
        if head.startswith("impl"):
            return Requirement("or", (Requirement("not", (parts[0],)), parts[1]), text)
        if head in ("and", "or", "not"):
            return Requirement(head, tuple(parts), text)
        return attrs.evolve(temporal(head, *parts, steps=steps), text=text)

    def _test(self, parent: Group, index: int, scope: Scope, binding: Scope) -> Requirement:
        group, key = parent[index], (self._text, len(self.tests) - self._first)
        if id(group) not in self._conditions:
            self._conditions[id(group)] = self._formulas.condition(parent, index, scope)
        self.tests[key] = self._conditions[id(group)], binding
        return Requirement("now", text=bound_text(group, binding), test=key)

    def _count(self, group: Group, copies: int) -> None:
        """Count all the instances at the first, so that too many are refused before they exist."""
        if id(group) not in self._counted:
            self._counted.add(id(group))
            self._parts += copies
            if self._parts > MOST_PARTS:
                raise _too_large(group)


def _flattened(group: Group, word: str) -> list[tuple[Group, int]]:
    """The places of the group's parts, and in place of a part with this head, of that one's."""
    found, todo = [], [(group, at) for at in range(len(group) - 1, 0, -1)]
    while todo:
        parent, index = todo.pop()
        if isinstance(part := parent[index], Group) and part.head == word:
            todo += [(part, at) for at in range(len(part) - 1, 0, -1)]
        else:
            found.append((parent, index))
    return found


def _steps(group: Group) -> int:
    steps = number(group[1])
    if steps is None or not 0 <= steps <= LATEST:
        raise unexpected(group, 1, f"a number of steps from 0 to {LATEST:,}")
    return floor(steps)


def _too_deep(group: Group) -> Exception:
    return group.error(f"this formula is past the limit of {DEEPEST} nested operators")


def _too_large(group: Group) -> Exception:
    return group.error(
        f"with a copy for each object of their quantifiers, the requirements are past the limit "
        f"of {MOST_PARTS:,} parts"
    )

"""The initial state of one of the library's problems: its values, and what is hidden.

Nothing here reads `problem.initial_values`, which lists every atom and changes the problem.
"""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from planner.pddl.errors import MAX_GROUND_ACTIONS
from planner.pddl.reading.syntax import Change, Clause, Constraint, Junction, Literal, Row
from planner.support.limits import Limits
from planner.unified.formulas import FormulaTranslator, values_given
from planner.unified.symbols import Symbols, Unsupported, place

Atom = tuple[str, Row]


class InitialValues:
    """The initial state of a problem, and what is hidden in it.

    `given` and `defaults` have the values by predicate, and `clauses` say what is hidden. `unsure`
    has the hidden atoms whose value may be the user's, and was not relied on.
    """

    def __init__(self, problem: Any, symbols: Symbols, limits: Limits) -> None:
        self._symbols, self._limits = symbols, limits
        self.defaults = {
            symbols.predicate(fluent): self._constant(node, fluent.name)
            for fluent, node in problem.fluents_defaults.items()
        }
        self.given: dict[str, dict[Row, Any]] = {word: {} for word in symbols.fluents}
        for atom, node in problem.explicit_initial_values.items():
            limits.check()
            predicate, row = symbols.atom(atom, {})
            self.given[predicate][row] = self._constant(node, atom)
        self.clauses = [
            self._clause(kind, nodes)
            for kind in ("oneof", "or")
            for nodes in getattr(problem, f"{kind}_constraints", ())
        ]
        self._hidden = {atom for clause in self.clauses for atom in _atoms(clause)}
        self.unsure: list[Atom] = []
        self._add_known()
        self.inverted = self._invertible(problem.actions)

    def _constant(self, node: Any, owner: object) -> Any:
        if not node.is_constant():
            raise Unsupported(f"the initial value of {owner} is {node}, which is no constant")
        return self._symbols.term(node, {}) if node.is_object_exp() else node.constant_value()

    def value(self, predicate: str, row: Row) -> Any:
        return self.given[predicate].get(row, self.defaults.get(predicate))

    def facts(self) -> dict[str, set[Row]]:
        """The true atoms, with equality, and without the hidden ones."""
        facts: dict[str, set[Row]] = {"=": {(x, x) for x in self._symbols.objects.values()}}
        for word, fluent in self._symbols.fluents.items():
            if fluent.type.is_user_type():
                facts[word] = {(*row, self._object(word, row)) for row in self._rows(word)}
            if not fluent.type.is_bool_type():
                continue
            given, listed = self.given[word], word not in self.inverted
            rows = facts[word] = {row for row, value in given.items() if value == listed}
            if word not in self.defaults:
                for row in self._rows(word):
                    if row not in given and (word, row) not in self._hidden:
                        atom = self._symbols.spelt(word, row)
                        raise Unsupported(f"{atom} has no initial value, and is not hidden")
            elif self.defaults[word] == listed:
                if self._size(word) > MAX_GROUND_ACTIONS:
                    limit = f"the limit of {MAX_GROUND_ACTIONS:,} atoms"
                    raise Unsupported(f"{fluent.name} is true by default of more than {limit}")
                rows.update([row for row in self._rows(word) if row not in given])
        for word, row in self._hidden:
            facts[word].discard(row)
        return facts

    def _object(self, word: str, row: Row) -> str:
        if (value := self.value(word, row)) is None:
            raise Unsupported(f"{self._symbols.spelt(word, row)} has no initial value")
        return str(value)

    def _domains(self, predicate: str) -> list[frozenset[str]]:
        return [self._symbols.members(x.type) for x in self._symbols.fluents[predicate].signature]

    def _size(self, predicate: str) -> int:
        return prod(map(len, self._domains(predicate)))

    def _rows(self, predicate: str) -> Iterator[Row]:
        for row in product(*map(sorted, self._domains(predicate))):
            self._limits.check()
            yield row

    def _invertible(self, actions: list[Any]) -> set[str]:
        """The fluents that are true by default and can be stored negated, so as not to be listed.

        An add beats a delete, so no action may both set and clear one.
        """
        found = {word for word, value in self.defaults.items() if value is True}
        found -= {predicate for predicate, _ in self._hidden}
        for action in actions if found else ():
            changes = {
                (self._symbols.predicate(effect.fluent.fluent()), value)
                for effect in action.effects
                if effect.fluent.type.is_bool_type()
                for value in values_given(effect)
            }
            found -= {word for word, value in changes if (word, not value) in changes}
        return found

    def _clause(self, kind: str, nodes: list[Any]) -> Clause:
        formulas, where = (
            FormulaTranslator(self._symbols, (), self._limits),
            place(kind, *map(str, nodes)),
        )

        def constraint(part: Change) -> Constraint:
            if isinstance(part, Junction):
                return "and" if part.conjunctive else "or", [*map(constraint, part.parts)]
            if not isinstance(part, Literal) or part.predicate not in self.given:
                cause = "has a quantifier, an equality or an Iff within an Iff"
                raise Unsupported(f"the initial constraint {where.text()} {cause}")
            return part

        parts = [constraint(formulas.condition(node, {})) for node in nodes]
        clause = Clause.of(kind, parts, where)
        signs = {literal.positive for literal in clause.literals}
        if clause.kind == "or" and len(signs) > len(set(_atoms(clause))) == 1:
            return Clause("unknown", [Literal(*_atoms(clause)[0])], where)
        return clause

    def _add_known(self) -> None:
        """Add a clause for each value that the user gave to a hidden atom.

        The library itself writes every default down as such a value when a problem is hashed or
        compared, or its `initial_values` are read. So one that repeats the default counts only if
        an atom of its constraint, or a plain fluent declared before it, was not written down.
        """
        unwritten = [word for word in self.defaults if len(self.given[word]) < self._size(word)]
        first = min([x for x in unwritten if not self._domains(x)], default=None)
        witnessed = {
            atom
            for atoms in map(_atoms, self.clauses)
            if any(word in self.defaults and row not in self.given[word] for word, row in atoms)
            for atom in atoms
        }
        for word, row in sorted(self._hidden):
            if (value := self.given[word].get(row)) is None:
                continue
            if (
                value != self.defaults.get(word)
                or (word, row) in witnessed
                or (first is not None and first < word)
            ):
                stated = place(self._symbols.spelt(word, row), ":=", str(value).lower())
                self.clauses.append(Clause("or", [Literal(word, row, value)], stated))
            else:
                self.unsure.append((word, row))


def _atoms(clause: Clause) -> list[Atom]:
    return [(x.predicate, x.terms) for x in clause.literals]

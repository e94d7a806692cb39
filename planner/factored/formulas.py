"""Atoms, literals and conditions, as numbers and as text.

An atom is text such as "(at a b)". A literal is `2 * fact` for "true" and `2 * fact + 1` for
"false". Compiled kernels do that arithmetic themselves; other code uses the functions here.
"""

import re
from collections.abc import Iterable, Mapping, Sequence, Set

NEGATION = re.compile(r"\s*\(\s*not\s*(\(.*\))\s*\)\s*", re.IGNORECASE | re.DOTALL)
VALUATION = re.compile(r"\(\s*=\s*(\([^()]*\)|[^\s()]+)\s*([^\s()]+)\s*\)")  # (= (fuel t) 7/2)
HAS_VALUE = "has-value"


def literal_of(fact: int, true: bool = True) -> int:
    return 2 * fact + (not true)


def fact_of(literal: int) -> int:
    return literal >> 1


def is_positive(literal: int) -> bool:
    return not literal & 1


def negation(literal: int) -> int:
    return literal ^ 1


def adds_and_deletes(literals: Iterable[int]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The facts of the positive literals, and those of the negative ones, in order."""
    ordered = sorted(literals)
    return tuple([x >> 1 for x in ordered if not x & 1]), tuple([x >> 1 for x in ordered if x & 1])


def atom_text(predicate: str, arguments: Sequence[str]) -> str:
    return f"({predicate} {' '.join(arguments)})" if arguments else f"({predicate})"


def valuation(number: str, value: object) -> str:
    """The atom that gives a number its value."""
    return f"(= {number} {value})"


def value_fact(number: str) -> str:
    """The atom that holds once a number, if it had no value at first, has been given one."""
    return f"({HAS_VALUE} {number[1:]}"


def words_of(atom: str) -> list[str]:
    """The predicate and the arguments of an atom, or those of an action's name."""
    return atom[1:-1].split(" ")


def predicate_of(atom: str) -> str:
    return atom[1:-1].partition(" ")[0]


def plain_atom(text: str) -> str:
    """One atom as a task spells it, from any letter case and spacing."""
    return "(" + " ".join(text.lower().replace("(", " ").replace(")", " ").split()) + ")"


def canonical_atoms(text: str) -> list[str]:
    """The atoms in a text, as a task spells them. A lone one needs no brackets."""
    words = text.lower().replace("(", " ( ").replace(")", " ) ").split()
    atoms = " ".join(words).replace("( ", "(").replace(" )", ")")
    if atoms and "(" not in atoms:
        return [f"({atoms})"]
    return atoms.replace(") (", ")\n(").splitlines()


def parse_literal(text: str) -> tuple[str, bool]:
    """The atom, and whether it is negated."""
    negated = NEGATION.fullmatch(text)
    return plain_atom(negated[1] if negated else text), bool(negated)


class Spelling(list[str]):
    """The facts of a task as people read them: atoms here, and a `Model`'s words in a subclass."""

    separator = " "  # between the literals of a state or a change
    implied: Set[int] = frozenset()  # the facts whose loss goes without saying
    denials: Mapping[int, str] = {}  # for the facts that are not atoms

    def denial(self, fact: int) -> str:
        return self.denials.get(fact) or f"(not {self[fact]})"

    def reword(self, fact: int, words: str, denial: str) -> None:
        """Give words to a fact that a plan remembers."""
        self[fact], self.denials = words, {**self.denials, fact: denial}
        self.implied = {*self.implied, fact}

    def literal(self, literal: int) -> str:
        fact = fact_of(literal)
        return self[fact] if is_positive(literal) else self.denial(fact)

    def label_parts(self, label: str) -> list[str]:
        """The labels of an outcome's independent choices, which PDDL joins with commas."""
        return label.split(", ")

    def change(self, added: Iterable[int], deleted: Iterable[int]) -> str:
        """What became true and what became false, in one line."""
        denials = [self.denial(fact) for fact in deleted if fact not in self.implied]
        return self.separator.join([*[self[fact] for fact in added], *denials])

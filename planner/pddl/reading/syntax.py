"""A task as it was written, checked and in negation normal form, before grounding.

A term is an object's name or, with a leading "?", a variable. Within one action, axiom or goal, no
two variables share a name. Nodes compare by identity, so that they make cheap keys.
"""

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeAlias

import attrs

from planner.pddl.reading.tokens import Group

if TYPE_CHECKING:
    from fractions import Fraction

Number: TypeAlias = "int | Fraction"
Row = tuple[str, ...]
Variables = dict[str, frozenset[str]]  # each with the objects that it ranges over
Amount: TypeAlias = "Number | Literal | tuple[str, list[Amount]]"  # a function, or arithmetic
Formula: TypeAlias = "Literal | Comparison | Junction | Quantified"
Change: TypeAlias = "Formula | When | Increase"

COMPARISONS: dict[str, Callable[[Number, Number], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


@attrs.frozen(eq=False, repr=False)
class Literal:
    """An atom or its negation. Equality is the predicate "="."""

    predicate: str
    terms: Row
    positive: bool = True


@attrs.frozen(eq=False, repr=False)
class Comparison:
    """A test of two numbers that no action changes, by the operator at the head of `place`."""

    sides: tuple[Amount, ...]
    terms: Row  # the variables that it may use
    positive: bool
    place: Group


@attrs.frozen(eq=False, repr=False)
class Junction:
    """All of the parts, or one of them: `and` and `or` in a formula, `oneof` in an effect.

    Only the last has `chances` and `labels`, one for each part.
    """

    conjunctive: bool
    parts: tuple[Change, ...]
    chances: tuple[float, ...] = ()
    labels: tuple[str | None, ...] = ()


@attrs.frozen(eq=False, repr=False)
class Quantified:
    universal: bool
    variables: Variables
    body: Change
    place: Group


@attrs.frozen(eq=False, repr=False)
class When:
    condition: Formula
    body: Change


@attrs.frozen(eq=False, repr=False)
class Increase:
    amount: Amount
    place: Group


@attrs.frozen(eq=False, repr=False)
class Schema:
    """An action; or the definition of a derived predicate, whose `effect` is then its head."""

    name: str
    parameters: Variables
    condition: Formula
    effect: Change
    place: Group


@attrs.frozen(eq=False, repr=False)
class LiftedTask:
    """`levels` gives each derived predicate its stratum. `initial` includes equality.

    `timeless` literals hold whatever the actions do. `start` is the one of the actions, if any,
    that draws the initial state.
    """

    domain_name: str
    problem_name: str
    actions: list[Schema]
    axioms: list[Schema]
    levels: dict[str, int]
    initial: dict[str, set[Row]]
    values: dict[tuple[str, Row], Number]
    goal: Formula
    has_costs: bool
    timeless: list[Literal]
    start: Schema | None = None


NOTHING = Junction(True, ())


def conjuncts(node: Change) -> tuple[Change, ...]:
    return node.parts if isinstance(node, Junction) and node.conjunctive else (node,)


def literals(root: Change, *, conditions: bool = True) -> Iterator[Literal]:
    """Every literal in a formula or an effect, with or without those that `when` tests."""
    return (leaf for leaf in _leaves(root, conditions) if isinstance(leaf, Literal))


def _leaves(root: Change, conditions: bool) -> Iterator[Literal | Comparison]:
    todo = [root]
    while todo:
        node = todo.pop()
        if isinstance(node, Literal | Comparison):
            yield node
        elif isinstance(node, Junction):
            todo += node.parts
        elif not isinstance(node, Increase):
            todo.append(node.body)
            if conditions and isinstance(node, When):
                todo.append(node.condition)


def variables_in(root: Change) -> set[str]:
    return {term for leaf in _leaves(root, True) for term in leaf.terms if term[0] == "?"}


def atom_text(predicate: str, arguments: Row) -> str:
    return f"({predicate} {' '.join(arguments)})" if arguments else f"({predicate})"

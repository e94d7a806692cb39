"""A task as it was written, checked and in negation normal form, before grounding.

A term is an object's name or, with a leading "?", a variable. Within one action, axiom or goal, no
two variables share a name. Nodes compare by identity, so that they make cheap keys. They are
plain classes because generating their methods would take longer than reading a small task.
"""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from planner.factored.formulas import HAS_VALUE, atom_text
from planner.factored.ground import Rewards
from planner.pddl.reading.tokens import Group

if TYPE_CHECKING:
    from fractions import Fraction

Number: TypeAlias = "int | Fraction"
Row = tuple[str, ...]
Key = tuple[str, Row]  # a function with its arguments
Variables = dict[str, frozenset[str]]  # each with the objects that it ranges over
Amount: TypeAlias = "Number | Literal | tuple[str, list[Amount]]"  # a function, or arithmetic
Formula: TypeAlias = "Literal | Comparison | Junction | Quantified"
Change: TypeAlias = "Formula | When | Increase | Update"
Test: TypeAlias = "tuple[Formula, dict[str, str]]"  # with the objects for its free variables
Constraint: TypeAlias = "Literal | tuple[str, list[Constraint]]"  # "and", "or", "oneof" or "not"

COMPARISONS: dict[str, Callable[[Number, Number], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class Literal:
    """An atom or its negation. Equality is the predicate "="."""

    def __init__(self, predicate: str, terms: Row, positive: bool = True) -> None:
        self.predicate, self.terms, self.positive = predicate, terms, positive

    def atom(self, binding: Mapping[str, str]) -> str:
        """Its atom as text, with the variables that are bound filled in."""
        return atom_text(self.predicate, [binding.get(term, term) for term in self.terms])

    def key(self, binding: Mapping[str, str]) -> Key:
        return self.predicate, tuple([binding.get(term, term) for term in self.terms])


class Comparison:
    """A test of two numbers, by the operator at the head of `place`. `terms` are its variables."""

    def __init__(self, sides: tuple[Amount, ...], positive: bool, place: Group) -> None:
        self.sides, self.positive, self.place = sides, positive, place
        self.terms = _variables(sides)


class Junction:
    """All of the parts, or one of them: `and` and `or` in a formula, `oneof` in an effect.

    Only the last has `chances` and `labels`, one for each part.
    """

    def __init__(
        self,
        conjunctive: bool,
        parts: tuple[Change, ...],
        chances: tuple[float, ...] = (),
        labels: tuple[str | None, ...] = (),
    ) -> None:
        self.conjunctive, self.parts = conjunctive, parts
        self.chances, self.labels = chances, labels


class Quantified:
    def __init__(self, universal: bool, variables: Variables, body: Change, place: Group) -> None:
        self.universal, self.variables, self.body, self.place = universal, variables, body, place


class When:
    def __init__(self, condition: Formula, body: Change) -> None:
        self.condition, self.body = condition, body


class Increase:
    """A cost of the step."""

    def __init__(self, amount: Amount, place: Group) -> None:
        self.amount, self.place = amount, place


class Update:
    """A change of a function, by an `operator` such as "increase". `terms` are its variables."""

    def __init__(self, operator: str, target: Literal, amount: Amount, place: Group) -> None:
        self.operator, self.target, self.amount, self.place = operator, target, amount, place
        self.terms = _variables((target, amount))


class Schema:
    """An action; or the definition of a derived predicate, whose `effect` is then its head."""

    def __init__(
        self, name: str, parameters: Variables, condition: Formula, effect: Change, place: Group
    ) -> None:
        self.name, self.parameters, self.place = name, parameters, place
        self.condition, self.effect = condition, effect
        self.observed: list[Literal] = []
        self.only: tuple[Row, set[Row]] | None = None  # some parameters, and all that they may be


class Clause(NamedTuple):
    """An `unknown`, `oneof` or `or` of literals in :init, or a `formula` of these literals.

    A fact that one names is an `or` of itself.
    """

    kind: str
    literals: list[Literal]
    place: Group
    formula: "Constraint | None" = None

    @classmethod
    def of(cls, kind: str, parts: list[Constraint], place: Group) -> "Clause":
        leaves, todo = [], parts[::-1]
        while todo:
            if isinstance(part := todo.pop(), Literal):
                leaves.append(part)
            else:
                todo += reversed(part[1])
        if leaves == parts:
            return cls(kind, leaves, place)
        return cls("formula", leaves, place, (kind, parts))


class LiftedTask(NamedTuple):
    """A task before grounding. Both the PDDL reader and `planner.unified` make one.

    `levels` gives each derived predicate its stratum. `initial` includes equality. `timeless`
    literals hold whatever the actions do. `start` is the one of the actions, if any, that draws the
    initial state. The actions named in `without_odds` have a `oneof`. A function that is
    `zeroed` is 0 where `values` has nothing for it.

    `requirements` on the run are given by their texts, and `stated` has those of the files. The
    test of such a requirement is a key of `tests`.
    """

    domain_name: str
    problem_name: str
    actions: list[Schema]
    axioms: list[Schema]
    levels: dict[str, int]
    initial: dict[str, set[Row]]
    values: Mapping[Key, Number]
    goal: Formula
    has_costs: bool
    timeless: list[Literal]
    start: Schema | None = None
    clauses: Sequence[Clause] = ()
    maximizes_chance: bool = False
    rewards: Rewards | None = None  # with them, a cost may be negative
    without_odds: frozenset[str] = frozenset()
    zeroed: frozenset[str] = frozenset()
    requirements: Mapping[str, Any] = {}
    stated: Sequence[str] = ()
    tests: Mapping[Any, Test] = {}

    @property
    def watched(self) -> list[Formula]:
        """The goal, and the formulas that the requirements test."""
        return [self.goal, *dict.fromkeys([formula for formula, _ in self.tests.values()])]

    @property
    def hides(self) -> bool:
        """Whether the agent sees only what its actions observe."""
        return bool(self.clauses) or any(schema.observed for schema in self.actions)


NOTHING = Junction(True, ())


def conjuncts(node: Change) -> tuple[Change, ...]:
    return node.parts if isinstance(node, Junction) and node.conjunctive else (node,)


def nodes(root: Change, *, conditions: bool = True) -> Iterator[Change]:
    """Every part of a formula or an effect, with or without the conditions that `when` tests."""
    todo = [root]
    while todo:
        yield (node := todo.pop())
        if isinstance(node, Junction):
            todo += node.parts
        elif isinstance(node, (When, Quantified)):
            todo.append(node.body)
            if conditions and isinstance(node, When):
                todo.append(node.condition)


def literals(root: Change, *, conditions: bool = True) -> Iterator[Literal]:
    return (node for node in nodes(root, conditions=conditions) if isinstance(node, Literal))


def choices(effect: Change) -> list[Junction]:
    """Each `oneof` and `probabilistic` in an effect."""
    return [x for x in nodes(effect, conditions=False) if isinstance(x, Junction) and x.chances]


def variables_in(root: Change) -> set[str]:
    leaves = [node for node in nodes(root) if isinstance(node, (Literal, Comparison))]
    return {term for leaf in leaves for term in leaf.terms if term[0] == "?"}


def functions(*amounts: Amount) -> list[Literal]:
    """The functions that stand in these amounts."""
    found: list[Literal] = []
    for amount in amounts:
        if isinstance(amount, tuple):
            found += functions(*amount[1])
        elif isinstance(amount, Literal):
            found.append(amount)
    return found


def _variables(amounts: Sequence[Amount]) -> Row:
    return tuple({term: 0 for each in functions(*amounts) for term in each.terms if term[0] == "?"})


def amounts(node: Change) -> tuple[Amount, ...]:
    """What a comparison, a cost or an update reads; nothing for any other node."""
    if isinstance(node, Comparison):
        return node.sides
    return (node.amount,) if isinstance(node, Increase | Update) else ()


def leaves_with_amounts(task: LiftedTask) -> list[Change]:
    """Every comparison, cost and update."""
    schemas = task.actions + task.axioms
    roots = [*task.watched, *[root for each in schemas for root in (each.condition, each.effect)]]
    return [node for root in roots for node in nodes(root) if amounts(node)]


def functions_read(leaves: list[Change]) -> set[str]:
    return {function.predicate for leaf in leaves for function in functions(*amounts(leaf))}


def bound_text(item: Group | str, binding: Mapping[str, str]) -> str:
    """The item as it was written, with objects in place of the variables that are bound."""
    if isinstance(item, Group):
        return f"({' '.join([bound_text(each, binding) for each in item])})"
    return next((binding[x] for x in reversed(list(binding)) if x.split()[0] == item), item)


def has_value(function: str) -> str:
    """The predicate of the facts which say that a function has been given a value."""
    return f"{HAS_VALUE} {function}"


def fluents(actions: list[Schema]) -> set[str]:
    """The predicates that these actions change."""
    return {x.predicate for action in actions for x in literals(action.effect, conditions=False)}

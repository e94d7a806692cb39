"""The functions that actions change: which of them are numbers of the state, and their updates."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import lcm
from typing import NamedTuple

from planner.factored.expressions import (
    Assignment,
    Expression,
    Number,
    assignment,
    combined,
    denominator_of,
    simplest,
    value_of,
)
from planner.factored.formulas import atom_text
from planner.factored.ground import GroundTask
from planner.pddl.errors import MAX_NUMERATOR
from planner.pddl.grounding.arithmetic import Arithmetic, Need, expression
from planner.pddl.reading.numbers import fits
from planner.pddl.reading.syntax import (
    Key,
    LiftedTask,
    Row,
    Update,
    functions_read,
    has_value,
    leaves_with_amounts,
)
from planner.support.limits import Limits

ADD, ASSIGN, SCALE = "add", "assign", "scale"
_KINDS = {"increase": ADD, "decrease": ADD, "assign": ASSIGN}


class GroundUpdate(NamedTuple):
    """The function `key` is added to, assigned or scaled, if the `needs` are met.

    `number` is its place in the state, or None if nothing reads it.
    """

    key: Key
    number: int | None
    kind: str
    amount: Expression
    needs: tuple[Need, ...]
    source: Update

    def assignments(self, alone: bool = True) -> list[Assignment]:
        """What it does to the state. Only if it is `alone` may an assignment become relative."""
        number, new = self.number, self.amount
        if number is None:
            return []
        if self.kind == SCALE:
            new = combined("*", value_of(number), new)
        if self.kind == ADD:
            made = Assignment(number, new, relative=True)
        else:
            made = assignment(number, new) if alone else Assignment(number, new)
        return [made] if any(made.expression) or not made.relative else []


class Fluents(Arithmetic):
    """Arithmetic in a task that has updates. `instances` has their variables' reachable values.

    An instance of a function is a number of the state if it changes and is read. The others are
    constants. One that has no value at first is `optional`: a fact says whether it has one yet.
    Those that `tighten` finds to change unread are added to `unread`.
    """

    def __init__(
        self,
        task: LiftedTask,
        instances: Mapping[Update, set[Row]],
        limits: Limits,
        unread: set[Key],
    ) -> None:
        super().__init__(task)
        self._limits = limits
        self._unread = unread
        self._places: dict[Key, Update] = {}
        self.changing = {update.target.predicate for update in instances}
        bound = [
            (update, dict(zip(update.terms, row, strict=True)))
            for update, rows in instances.items()
            for row in rows
        ]
        for update, binding in bound:
            limits.check()
            key = update.target.key(binding)
            if self._initial(key) is not None:
                self._places.setdefault(key, update)
            elif update.operator == "assign":
                self._places.setdefault(key, update)
                self.optional.add(key)
        read = functions_read(leaves_with_amounts(task))
        self._number(sorted([key for key in self._places if key[0] in read]))
        updates = [self.update(update, binding) for update, binding in bound]
        self._fit_denominators({x for each in updates if each for x in each.assignments()})

    def value_facts(self) -> dict[str, set[Row]]:
        """By predicate, the facts that say that an optional function has a value."""
        facts: defaultdict[str, set[Row]] = defaultdict(set)
        for name, row in self.optional:
            facts[has_value(name)].add(row)
        return facts

    def update(self, update: Update, binding: Mapping[str, str]) -> GroundUpdate | None:
        """The update for these objects, or None if something in it never has a value."""
        instance = (update, *[binding[name] for name in update.terms])
        if instance not in self._updates:
            self._limits.check()
            self._updates[instance] = self._ground(update, binding), self.fault
        found, self.fault = self._updates[instance]
        return found

    def _ground(self, update: Update, binding: Mapping[str, str]) -> GroundUpdate | None:
        amount, operator, key = update.amount, update.operator, update.target.key(binding)
        if operator in ("decrease", "scale-down"):
            amount = ("-", [0, amount]) if operator == "decrease" else ("/", [1, amount])
        self.needs = []
        value = self._value(amount, binding, update.place)
        if value is None or (operator != "assign" and self._function(key) is None):
            return None
        number = self._numbers.get(key)
        self._check_size(value, update.place, "effect")
        kind = _KINDS.get(operator, SCALE)
        return GroundUpdate(key, number, kind, expression(value), tuple(self.needs), update)

    def _number(self, keys: list[Key]) -> None:
        """Make these the numbers of the state."""
        self._keys = keys
        self._numbers = {key: place for place, key in enumerate(keys)}
        self._variables = {key: value_of(place) for place, key in enumerate(keys)}
        self._updates: dict[object, tuple[GroundUpdate | None, tuple[str, Key]]] = {}
        self.initial_numbers = tuple([simplest(self._initial(key) or 0) for key in keys])

    def _fit_denominators(self, assignments: Iterable[Assignment]) -> None:
        self.numbers = _with_denominators(
            [
                Number(atom_text(*key), denominator=value.denominator)
                for key, value in zip(self._keys, self.initial_numbers, strict=True)
            ],
            assignments,
            self._limits,
        )
        for key, number, value in zip(self._keys, self.numbers, self.initial_numbers, strict=True):
            if not fits(value, number.denominator):
                cause = f"the value of {number.name} in :init is too large or has too many digits"
                raise self._places[key].place.error(
                    f"{cause}: a number that changes has a numerator and a denominator under 2**62"
                )

    def tighten(self, task: GroundTask) -> bool:
        """Keep only the numbers that this task changes and reads, and say whether any went."""
        outcomes = [outcome for action in task.actions for outcome in action.outcomes]
        changes = [change for outcome in outcomes for change in outcome.changes()]
        assignments = {each for change in changes for each in change.assignments}
        sources: defaultdict[int, set[int]] = defaultdict(set)
        for each in assignments:
            sources[each.number] |= each.expression.numbers()
        tested = {change.extra_cost for change in changes if change.extra_cost}
        tested.update([comparison.expression for comparison in task.comparisons.values()])
        read = set().union(*[each.numbers() for each in tested])
        todo = list(read)
        for number in todo:
            fresh = sources.get(number, set()) - read
            read |= fresh
            todo += fresh
        before, kept = self.numbers, sorted(read & sources.keys())
        self._unread.update([self._keys[number] for number in sources.keys() - read])
        self._fit_denominators(assignments)
        self.numbers = tuple([self.numbers[number] for number in kept])
        self._number([self._keys[number] for number in kept])
        return self.numbers != before


def _with_denominators(
    numbers: list[Number], assignments: Iterable[Assignment], limits: Limits
) -> tuple[Number, ...]:
    """The numbers with the least denominators that the assignments keep; 0 where there is none."""
    todo = list(assignments)
    readers: defaultdict[int, list[Assignment]] = defaultdict(list)
    for each in todo:
        for number in each.expression.numbers():
            readers[number].append(each)
    for each in todo:
        limits.check()
        old = numbers[each.number]
        common = lcm(old.denominator, denominator_of(each.expression, numbers))
        if common != old.denominator:
            numbers[each.number] = old._replace(
                denominator=common if common <= MAX_NUMERATOR else 0
            )
            todo += readers[each.number]
    return tuple(numbers)

"""Backward relevance: narrows the parameters of a wide task's actions to what the goal may need.

Working back from the goal, an instance is kept if it achieves a literal that the goal or a kept
instance needs. Whatever a plan does with the others, it can do without them at no more cost.
A function counts as a predicate that is needed both ways, and that each update achieves.

The kept instances of an action are *boxes*: a range of objects for each parameter.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from operator import contains
from typing import NamedTuple

from planner.pddl.grounding.arithmetic import OPERATIONS
from planner.pddl.grounding.plain import plain_outcomes
from planner.pddl.reading.syntax import (
    Amount,
    Change,
    Comparison,
    Increase,
    Junction,
    LiftedTask,
    Literal,
    Number,
    Quantified,
    Row,
    Schema,
    Update,
    Variables,
    When,
    amounts,
    conjuncts,
    functions,
    has_value,
    literals,
    nodes,
)
from planner.support.limits import Limits

MOST_BOXES = 2000  # of one action; more become the one box around them
MOST_LOOKUPS = 2_000_000  # rows of static facts, after which they are no longer followed
MOST_LISTED = 500_000  # rows that say which instances of an action are in its boxes

Leaf = Literal | Comparison | Increase | Update
Sign = tuple[str, bool]  # a predicate, and whether it is to be true


class Need(NamedTuple):
    """The literals whose arguments lie in these ranges are read by the action, or by the goal."""

    ranges: tuple[frozenset[str], ...]
    reader: Schema | None
    any_will_do: bool  # it reads where a token is, only to take it from there


def narrowed(task: LiftedTask, limits: Limits, follow_static: bool = False) -> LiftedTask:
    """The task with fewer objects for its actions' parameters.

    With `follow_static`, an instance needs nothing unless its static preconditions hold.
    It is the same task if nothing can be left out, or if a negative cost could hide in the rest.
    """
    if _may_gain(task):
        return task
    kept = _BackwardRelevance(task, limits, follow_static).run()
    actions = [_restricted(schema, kept[schema]) for schema in task.actions]
    return task if actions == task.actions else task._replace(actions=actions)


def _restricted(old: Schema, boxes: list[Variables]) -> Schema:
    ranges = _around(boxes) if boxes else dict.fromkeys(old.parameters, frozenset())
    new = Schema(old.name, ranges, old.condition, old.effect, old.place)
    names = tuple([name for name in ranges if any(box[name] != ranges[name] for box in boxes)])
    if len(names) > 1 and sum([prod([len(box[x]) for x in names]) for box in boxes]) <= MOST_LISTED:
        new.only = names, {row for box in boxes for row in product(*[box[x] for x in names])}
    return old if ranges == old.parameters and new.only is None else new


def _around(boxes: list[Variables]) -> Variables:
    return {name: frozenset().union(*[box[name] for box in boxes]) for name in boxes[0]}


def _may_gain(task: LiftedTask) -> bool:
    leaves = [leaf for schema in task.actions for leaf in nodes(schema.effect)]
    changing = {leaf.target.predicate for leaf in leaves if isinstance(leaf, Update)}
    values: defaultdict[str, list[Number]] = defaultdict(list, {x: [0] for x in task.zeroed})
    for (name, _), value in task.values.items():
        values[name].append(value)

    def ends(amount: Amount) -> list[Number] | None:
        """The least and the greatest value, if there are any; or None if they are not known."""
        found: list[Number] | None
        if isinstance(amount, Literal):
            found = None if amount.predicate in changing else values[amount.predicate]
        elif not isinstance(amount, tuple):
            found = [amount]
        else:
            sign, operands = amount
            found, *rest = map(ends, operands)
            for other in rest:
                if found is None or other is None:
                    return None
                if sign == "/" and other and other[0] <= 0 <= other[1]:
                    return None
                found = [OPERATIONS[sign](x, y) for x in found for y in other]
        return found and [min(found), max(found)]

    costs = [ends(leaf.amount) for leaf in leaves if isinstance(leaf, Increase)]
    return any(cost is None or min(cost, default=0) < 0 for cost in costs)


class _BackwardRelevance:
    def __init__(self, task: LiftedTask, limits: Limits, follow_static: bool) -> None:
        self._task, self._limits = task, limits
        self._most_boxes = MOST_BOXES if follow_static else 0
        self._lookups = MOST_LOOKUPS if follow_static else 0
        self._achievers: defaultdict[Sign, list[tuple[Schema, Literal, Variables]]]
        self._achievers = defaultdict(list)
        for schema in task.actions:
            limits.check()
            for leaf, types, tested in _scoped(schema.effect, schema.parameters):
                if isinstance(leaf, Literal) and not tested:
                    self._achievers[leaf.predicate, leaf.positive].append((schema, leaf, types))
                elif isinstance(leaf, Update):
                    self._achievers[_value_of(leaf.target)].append((schema, leaf.target, types))
                    if leaf.operator == "assign":
                        self._achievers[_value_given(leaf.target)].append(
                            (schema, leaf.target, types)
                        )
        reads = [*_reads(task.goal, {}), *self._standing_reads()]
        reads += [read for x in task.actions for read in _action_reads(x, x.parameters)]
        self._feared = {name for (name, positive), _, _ in reads if not positive}
        self._tokens = {name for name, _ in list(self._achievers) if self._is_token(name)}
        self._free = {schema: self._free_parameters(schema) for schema in task.actions}

    def run(self) -> defaultdict[Schema, list[Variables]]:
        kept: defaultdict[Schema, list[Variables]] = defaultdict(list)
        merged: set[Schema] = set()  # those that have had too many boxes
        todo = [
            (sign, Need(_ranges(literal, types), None, False))
            for sign, literal, types in [*_reads(self._task.goal, {}), *self._standing_reads()]
        ]
        seen, served = set(todo), set()
        while todo:
            grown: defaultdict[Schema, list[Variables]] = defaultdict(list)
            for sign, need in todo:
                for schema, effect, types in self._achievers.get(sign, ()):
                    self._limits.check()
                    box = self._serving(schema, effect, types, need)
                    if box is not None and (key := (schema, *box.values())) not in served:
                        served.add(key)
                        grown[schema] += self._where_possible(schema, box)
            needs = []
            for schema, boxes in grown.items():
                kept[schema] += boxes
                if schema in merged or len(kept[schema]) > self._most_boxes:
                    merged.add(schema)
                    kept[schema] = boxes = [_around(kept[schema])]
                needs += [need for box in boxes for need in self._needs(schema, box)]
            todo = [need for need in dict.fromkeys(needs) if need not in seen]
            seen.update(todo)
        for schema, boxes in kept.items():
            for box, name in product(boxes, self._free[schema]):
                # The action is wanted for its other effects, so one object must fill the place.
                box[name] = box[name] or frozenset(sorted(schema.parameters[name])[:1])
        return kept

    def _where_possible(self, schema: Schema, box: Variables) -> list[Variables]:
        """Boxes for the instances in this one whose static preconditions may hold."""
        boxes = [box]
        for atom in _required(schema):
            name = atom.predicate
            changes = (name, True) in self._achievers or name in self._task.levels
            rows = self._task.initial.get(name, ())
            if atom.positive and not changes and len(boxes) * len(rows) < self._lookups:
                self._limits.check()
                self._lookups -= len(boxes) * len(rows)
                boxes = [inner for each in boxes for inner in _matches(atom, rows, each)]
                boxes = [_around(boxes)] if len(boxes) > self._most_boxes else boxes
        return boxes

    def _serving(
        self, schema: Schema, effect: Literal, types: Variables, need: Need
    ) -> Variables | None:
        """The ranges of the instances that meet the need with this effect, if there are any."""
        if need.reader is not None and self._shuts_out(schema, need.reader):
            return None
        bound: Variables = {}
        for term, own, wanted in zip(
            effect.terms, _ranges(effect, types), need.ranges, strict=True
        ):
            bound[term] = bound.get(term, own) & wanted
        if not all(bound.values()):
            return None
        ranges = {name: bound.get(name, whole) for name, whole in schema.parameters.items()}
        for name in self._free[schema]:
            if name not in bound or (need.any_will_do and bound[name] == types[name]):
                ranges[name] = frozenset()
        return ranges

    def _needs(self, schema: Schema, ranges: Variables) -> Iterator[tuple[Sign, Need]]:
        for sign, literal, types in _action_reads(schema, ranges):
            yield sign, Need(_ranges(literal, types), schema, self._only_takes(schema, literal))

    def _standing_reads(self) -> Iterator[tuple[Sign, Literal, Variables]]:
        """What the axioms and the requirements read, which may be wanted or feared."""
        for axiom in self._task.axioms:
            yield from _reads(axiom.condition, axiom.parameters, both_ways=True)
        for formula, binding in self._task.tests.values():
            objects = {name: frozenset([value]) for name, value in binding.items()}
            yield from _reads(formula, objects, both_ways=True)

    def _shuts_out(self, first: Schema, later: Schema) -> bool:
        """Whether `first` needs a fact that then holds for good, and that `later` cannot bear."""
        lasting = {
            (x.predicate, x.terms)
            for x in _required(first)
            if x.positive
            and not any(term[0] == "?" for term in x.terms)
            and (x.predicate, False) not in self._achievers
            and x.predicate not in self._task.levels
        }
        return any(not x.positive and (x.predicate, x.terms) in lasting for x in _required(later))

    def _free_parameters(self, schema: Schema) -> set[str]:
        """The parameters that only choose among facts to add, none of which can do harm."""
        uses = _uses(schema)
        for leaf, _, tested in _scoped(schema.effect, {}):
            adds = isinstance(leaf, Literal) and leaf.positive and not tested
            if isinstance(leaf, Literal) and adds and leaf.predicate not in self._feared:
                uses.subtract(leaf.terms)
        return {name for name in schema.parameters if not uses[name]}

    def _only_takes(self, schema: Schema, literal: Literal) -> bool:
        if literal.predicate not in self._tokens or literal not in _required(schema):
            return False
        [name] = literal.terms
        deletes = [
            x
            for x in literals(schema.effect, conditions=False)
            if (x.predicate, x.terms, x.positive) == (literal.predicate, literal.terms, False)
        ]
        return name in schema.parameters and _uses(schema)[name] == 1 + len(deletes)

    def _is_token(self, name: str) -> bool:
        """Whether at most one object ever has this property, and actions only pass it on."""
        task = self._task
        changes = [*self._achievers.get((name, True), ()), *self._achievers.get((name, False), ())]
        if (
            " " in name
            or name in self._feared
            or len(task.initial.get(name, ())) > 1
            or task.timeless
        ):
            return False
        for schema in {schema for schema, _, _ in changes}:
            self._limits.check()
            held = {x.terms for x in _required(schema) if x.predicate == name}
            outcomes = plain_outcomes(schema.effect)
            if outcomes is None:
                return False
            for parts, _, _ in outcomes:
                own = [x for x in parts if isinstance(x, Literal) and x.predicate == name]
                adds, deletes = [{x.terms for x in own if x.positive == p} for p in (True, False)]
                if not deletes <= held or len(adds) > bool(deletes):
                    return False
        return all(len(literal.terms) == 1 for _, literal, _ in changes)


def _matches(atom: Literal, rows: Iterable[Row], box: Variables) -> Iterator[Variables]:
    """For each of the rows that the atom can be in this box, the part of the box where it is."""
    ranges = _ranges(atom, box)
    for row in sorted([row for row in rows if all(map(contains, ranges, row))]):
        binding = dict(zip(atom.terms, row, strict=True))
        if tuple([binding[term] for term in atom.terms]) == row:
            yield box | {term: frozenset([name]) for term, name in binding.items() if term in box}


def _value_given(function: Literal) -> Sign:
    return has_value(function.predicate), True


def _value_of(function: Literal) -> Sign:
    return f"value of {function.predicate}", True


def _required(schema: Schema) -> list[Literal]:
    return [part for part in conjuncts(schema.condition) if isinstance(part, Literal)]


def _ranges(literal: Literal, types: Variables) -> tuple[frozenset[str], ...]:
    return tuple([types[x] if x[0] == "?" else frozenset([x]) for x in literal.terms])


def _scoped(root: Change, types: Variables) -> Iterator[tuple[Leaf, Variables, bool]]:
    """Each leaf, with the variables around it, and whether it is in the condition of a `when`."""
    todo = [(root, types, False)]
    while todo:
        node, types, tested = todo.pop()
        if isinstance(node, Junction):
            todo += [(part, types, tested) for part in node.parts]
        elif isinstance(node, Quantified):
            todo.append((node.body, types | node.variables, tested))
        elif isinstance(node, When):
            todo += [(node.condition, types, True), (node.body, types, tested)]
        else:
            yield node, types, tested


def _reads(
    formula: Change, outer: Variables, both_ways: bool = False
) -> Iterator[tuple[Sign, Literal, Variables]]:
    for leaf, types, _ in _scoped(formula, outer):
        if isinstance(leaf, Literal):
            for positive in (True, False) if both_ways else (leaf.positive,):
                yield (leaf.predicate, positive), leaf, types
        for function in functions(*amounts(leaf)):
            yield _value_of(function), function, types


def _action_reads(schema: Schema, outer: Variables) -> Iterator[tuple[Sign, Literal, Variables]]:
    yield from _reads(schema.condition, outer)
    for leaf, types, tested in _scoped(schema.effect, outer):
        if tested or not isinstance(leaf, Literal):  # the effect may be wanted or feared
            yield from _reads(leaf, types, both_ways=True)
        if isinstance(leaf, Update) and leaf.operator != "assign":
            yield _value_given(leaf.target), leaf.target, types


def _uses(schema: Schema) -> Counter[str]:
    """How often each term stands in the action."""
    uses: Counter[str] = Counter()
    for leaf, _, _ in _scoped(Junction(True, (schema.condition, schema.effect)), {}):
        uses.update(() if isinstance(leaf, Increase) else leaf.terms)
        uses.update([term for function in functions(*amounts(leaf)) for term in function.terms])
    return uses

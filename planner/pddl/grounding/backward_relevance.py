"""Backward relevance: narrows the parameters of a wide task's actions to what the goal may need.

Working back from the goal, an instance is kept if it achieves a literal that the goal or a kept
instance needs. Whatever a plan does with the others, it can do without them at no more cost.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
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
    Schema,
    Update,
    Variables,
    When,
    conjuncts,
    literals,
    nodes,
)
from planner.support.limits import Limits

Leaf = Literal | Comparison | Increase
Sign = tuple[str, bool]  # a predicate, and whether it is to be true


class Need(NamedTuple):
    """The literals whose arguments lie in these ranges are read by the action, or by the goal."""

    ranges: tuple[frozenset[str], ...]
    reader: Schema | None
    any_will_do: bool  # it reads where a token is, only to take it from there


def narrowed(task: LiftedTask, limits: Limits) -> LiftedTask:
    """The task with fewer objects for its actions' parameters.

    It is the same task if nothing can be left out, or if a negative cost could hide in the rest.
    """
    if _may_gain(task) or any(isinstance(x, Update) for a in task.actions for x in nodes(a.effect)):
        return task
    kept = _BackwardRelevance(task, limits).run()
    actions = []
    for old in task.actions:
        ranges = kept.get(old, dict.fromkeys(old.parameters, frozenset()))
        same = ranges == old.parameters
        actions.append(
            old if same else Schema(old.name, ranges, old.condition, old.effect, old.place)
        )
    return task if actions == task.actions else task._replace(actions=actions)


def _may_gain(task: LiftedTask) -> bool:
    values: defaultdict[str, list[Number]] = defaultdict(list)
    for (name, _), value in task.values.items():
        values[name].append(value)

    def ends(amount: Amount) -> list[Number] | None:
        """The least and the greatest value, if there are any; or None if they are not known."""
        found: list[Number] | None
        if isinstance(amount, Literal):
            found = values[amount.predicate]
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
                found = [OPERATIONS[sign](Fraction(x), y) for x in found for y in other]
        return found and [min(found), max(found)]

    leaves = [leaf for schema in task.actions for leaf in nodes(schema.effect)]
    costs = [ends(leaf.amount) for leaf in leaves if isinstance(leaf, Increase)]
    return any(cost is None or min(cost, default=0) < 0 for cost in costs)


class _BackwardRelevance:
    def __init__(self, task: LiftedTask, limits: Limits) -> None:
        self._task, self._limits = task, limits
        self._achievers: defaultdict[Sign, list[tuple[Schema, Literal, Variables]]]
        self._achievers = defaultdict(list)
        for schema in task.actions:
            limits.check()
            for leaf, types, tested in _scoped(schema.effect, schema.parameters):
                if isinstance(leaf, Literal) and not tested:
                    self._achievers[leaf.predicate, leaf.positive].append((schema, leaf, types))
        reads = [*_reads(task.goal, {}), *self._axiom_reads()]
        reads += [read for x in task.actions for read in _action_reads(x, x.parameters)]
        self._feared = {name for (name, positive), _, _ in reads if not positive}
        self._tokens = {name for name, _ in list(self._achievers) if self._is_token(name)}
        self._free = {schema: self._free_parameters(schema) for schema in task.actions}

    def run(self) -> dict[Schema, Variables]:
        kept: dict[Schema, Variables] = {}
        todo = [
            (sign, Need(_ranges(literal, types), None, False))
            for sign, literal, types in [*_reads(self._task.goal, {}), *self._axiom_reads()]
        ]
        seen = set(todo)
        while todo:
            grown: dict[Schema, None] = {}
            for sign, need in todo:
                for schema, effect, types in self._achievers.get(sign, ()):
                    self._limits.check()
                    ranges = self._serving(schema, effect, types, need)
                    if ranges is not None:
                        old = kept.get(schema)
                        kept[schema] = {x: ranges[x] | old[x] for x in ranges} if old else ranges
                        if kept[schema] != old:
                            grown[schema] = None
            needs = [need for schema in grown for need in self._needs(schema, kept[schema])]
            todo = [need for need in needs if need not in seen]
            seen.update(todo)
        for schema, ranges in kept.items():
            for name in self._free[schema]:
                # The action is wanted for its other effects, so one object must fill the place.
                ranges[name] = ranges[name] or frozenset(sorted(schema.parameters[name])[:1])
        return kept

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

    def _axiom_reads(self) -> Iterator[tuple[Sign, Literal, Variables]]:
        for axiom in self._task.axioms:
            yield from _reads(axiom.condition, axiom.parameters, both_ways=True)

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
        if name in self._feared or len(task.initial.get(name, ())) > 1 or task.timeless:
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


def _action_reads(schema: Schema, outer: Variables) -> Iterator[tuple[Sign, Literal, Variables]]:
    yield from _reads(schema.condition, outer)
    for leaf, types, tested in _scoped(schema.effect, outer):
        if tested:  # the effect may be wanted or feared
            yield from _reads(leaf, types, both_ways=True)


def _uses(schema: Schema) -> Counter[str]:
    """How often each term stands in the action."""
    uses: Counter[str] = Counter()
    for leaf, _, _ in _scoped(Junction(True, (schema.condition, schema.effect)), {}):
        uses.update(_terms(leaf.amount) if isinstance(leaf, Increase) else leaf.terms)
    return uses


def _terms(amount: Amount) -> list[str]:
    if isinstance(amount, tuple):
        return [term for part in amount[1] for term in _terms(part)]
    return list(amount.terms) if isinstance(amount, Literal) else []

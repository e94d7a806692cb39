"""From a `LiftedTask` to a `GroundTask`: instantiates what relaxed reachability has found."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import attrs

from planner.factored.formulas import atom_text, predicate_of
from planner.factored.ground import Condition, GroundAction, GroundTask
from planner.pddl.errors import MAX_COST
from planner.pddl.grounding.arithmetic import Arithmetic, Warn, rounded
from planner.pddl.grounding.conditions import FALSE, Conditions
from planner.pddl.grounding.instances import Instantiator, Lookup, Template
from planner.pddl.grounding.joins import Crowded, batches, filler, sorted_rows
from planner.pddl.grounding.plain import PlainOutcome, plain_outcomes
from planner.pddl.grounding.reachability import Reachability
from planner.pddl.reading.syntax import (
    Change,
    Increase,
    Junction,
    Key,
    LiftedTask,
    Literal,
    Number,
    Row,
    Schema,
    conjuncts,
    has_value,
    variables_in,
)
from planner.support.limits import Limits

MAX_PASSES = 3
WIDE = 500_000  # instances: some seconds of grounding, and more than any ordinary task has


def ground(
    task: LiftedTask,
    limits: Limits,
    warn: Warn,
    whole: bool = False,
    unread: set[Key] | None = None,
) -> GroundTask:
    """The ground task, with facts in order of name, and actions by schema and then by arguments.

    Unless it is wanted `whole`, a wide task loses actions that no plan needs. `unread` is given
    the instances of functions that change, but that only this grounding shows nothing to read.
    """
    whole = whole or bool(task.rewards and (task.rewards.weight or task.rewards.prize < 0))
    narrow, reachable = task, _within(task, limits, None if whole else WIDE)
    if reachable is None:
        from planner.pddl.grounding.backward_relevance import narrowed

        narrow = narrowed(task, limits)
        reachable = None if narrow is task else _within(narrow, limits, WIDE)
        if reachable is None:
            narrow = narrowed(task, limits, follow_static=True)
    result = _instantiate(narrow, reachable or Reachability(narrow, limits), limits, warn, unread)
    return result if narrow is task else attrs.evolve(result, narrowed=True)


def _within(task: LiftedTask, limits: Limits, room: int | None) -> Reachability | None:
    try:
        return Reachability(task, limits, room)
    except Crowded:
        return None


def _instantiate(
    task: LiftedTask, reachable: Reachability, limits: Limits, warn: Warn, unread: set[Key] | None
) -> GroundTask:
    """The ground task. It is made again while that shows more facts or numbers to leave out."""
    for rule in reachable.rules.values():
        rule.rows = sorted_rows(rule.rows, limits)
    possible = {name: set(relation.facts) for name, relation in reachable.relations.items()}
    for name in reachable.helpers:
        possible.pop(name, None)
    always = reachable.never_deleted(task.initial)
    for literal in task.timeless:
        if literal.terms in task.initial.get(literal.predicate, ()):
            always[literal.predicate].add(literal.terms)
        else:
            possible.get(literal.predicate, set()).discard(literal.terms)
    arithmetic, fluents = Arithmetic(task), None
    if updates := reachable.updates():
        from planner.pddl.grounding.fluents import Fluents

        arithmetic = fluents = Fluents(task, updates, limits, set() if unread is None else unread)
        possible |= fluents.value_facts()
    passes = 0
    while True:
        arithmetic.warnings.clear()  # they may be about actions that turn out never to apply
        grounder = _Grounder(task, reachable, possible, always, arithmetic, limits)
        result = grounder.run()
        passes += 1
        if passes == MAX_PASSES:
            break
        fixed = {}
        if grounder.may_have_fixed_facts:
            from planner.pddl.grounding.fixed_facts import fixed_facts

            fixed = fixed_facts(result, limits)
            for (
                name,
                row,
            ) in arithmetic.optional:  # its fact marks a number as one that may be unset
                fixed.pop(result.fact_numbers[atom_text(has_value(name), row)], None)
        if not (fluents and fluents.tighten(result)) and not fixed:
            break
        for fact, value in fixed.items():
            predicate, row = grounder.conditions.atoms[fact]
            if value:
                always.setdefault(predicate, set()).add(row)
            else:
                possible[predicate].remove(row)
    for cause, place in arithmetic.warnings.values():
        warn(cause, place)
    if arithmetic.has_varying_costs:
        from planner.pddl.grounding.gains import first_gain

        arithmetic.gain = arithmetic.gain or first_gain(result, task, limits)
    if task.rewards and (arithmetic.gain or arithmetic.has_varying_costs):
        from planner.factored.losses import with_rewards

        return with_rewards(result, task.rewards._replace(gain=arithmetic.gain))
    return result


class _Grounder:
    def __init__(
        self,
        task: LiftedTask,
        reachable: Reachability,
        possible: Mapping[str, set[Row]],
        always: Mapping[str, set[Row]],
        arithmetic: Arithmetic,
        limits: Limits,
    ) -> None:
        self.task = task
        self.reachable = reachable
        self.always = always
        self.limits = limits
        self.conditions = Conditions(
            possible, always, task.levels, reachable.relations, arithmetic, limits
        )
        self.instantiator = Instantiator(len(self.conditions.names), limits)
        self.actions: list[GroundAction] = []
        self.conditional: list[tuple[int, Schema, Row]] = []  # actions that have no outcomes yet
        # Whether exact conditions may have ruled out something that the relaxation allowed.
        self.may_have_fixed_facts = bool(task.axioms)

    def run(self) -> GroundTask:
        task, conditions = self.task, self.conditions
        for schema in task.axioms:
            self._add_axioms(schema)
        self._add_all_actions()
        result = self._without_goal()
        if self.conditional:
            from planner.pddl.grounding.conditional import with_outcomes

            result = with_outcomes(result, self.conditional, task, conditions)
            self.may_have_fixed_facts |= len(result.actions) < len(self.actions)
        goal = conditions.ground(task.goal, {})
        if goal is None:
            goal = conditions.impossible(task.goal)
        tests = {key: conditions.ground(*test) for key, test in task.tests.items()}
        assumed = bool(task.without_odds) and any(
            len(action.outcomes) > 1 and predicate_of(action.name) in task.without_odds
            for action in result.actions
        )
        result = conditions.derived.added_to(result)
        return attrs.evolve(result, goal=goal, assumes_odds=assumed, tests=tests)

    def _without_goal(self) -> GroundTask:
        """The task so far. It lacks its axioms too, since more of them may come."""
        task, conditions = self.task, self.conditions
        basic = conditions.atoms[: conditions.basic_count]
        static: set[str] = set()
        for predicate, rows in self.always.items():
            for batch in batches(list(rows), self.limits) if predicate != "=" else ():
                static.update([atom_text(predicate, row) for row in batch])
        return GroundTask(
            domain_name=task.domain_name,
            problem_name=task.problem_name,
            facts=tuple(conditions.names),
            basic_count=conditions.basic_count,
            named_count=len(conditions.atoms),
            static=frozenset(static),
            initial=tuple(
                [i for i, (name, row) in enumerate(basic) if row in task.initial.get(name, ())]
            ),
            goal=(),
            actions=tuple(self.actions),
            maximizes_chance=task.maximizes_chance,
            rewards=task.rewards,
            draws_start=task.start is not None,
            numbers=conditions.arithmetic.numbers,
            initial_numbers=conditions.arithmetic.initial_numbers,
        )

    def _add_axioms(self, schema: Schema) -> None:
        assert isinstance(schema.effect, Literal)
        for row in self.reachable.rules[schema].rows:
            self.limits.check()
            binding = dict(zip(schema.parameters, row, strict=True))
            head = self.conditions.code(schema.effect, binding)
            if head >= 0:
                bodies = self.conditions.options(schema.condition, binding)
                self.conditions.derived.define(head >> 1, bodies)

    def _add_all_actions(self) -> None:
        overloads = Counter(schema.name for schema in self.task.actions)
        earlier: Counter[str] = Counter()
        for schema in self.task.actions:
            number = earlier[schema.name] if overloads[schema.name] > 1 else None
            earlier[schema.name] += 1
            rows = self.reachable.rules[schema].rows
            before = len(self.actions)
            if rows:
                self._add_actions(schema, number, rows)
            self.may_have_fixed_facts |= len(self.actions) - before < len(rows)

    def _add_actions(self, schema: Schema, number: int | None, rows: list[Row]) -> None:
        """Add a schema's instances. Those that get no outcomes yet are listed in `conditional`."""
        parts = conjuncts(schema.condition)
        precondition, fixed = self._template(parts, schema)
        if FALSE in fixed or any(code >= 0 and code ^ 1 in fixed for code in fixed):
            return
        rest = self._rest([part for part in parts if not isinstance(part, Literal)], schema)
        outcomes = None if schema is self.task.start else plain_outcomes(schema.effect)
        numeric = None
        if outcomes is not None:
            effects = [self._template(x, schema, chance, label)[0] for x, chance, label in outcomes]
            if self.conditions.arithmetic.changing:
                from planner.pddl.grounding.plain_numbers import PlainNumbers

                numeric = PlainNumbers.of(schema, outcomes, self.task.has_costs, self.conditions)
            if numeric is None:
                costs = self._costs(outcomes, schema) if self.task.has_costs else None
                self.instantiator.add_actions(
                    self.actions, schema.name, number, rows, precondition, rest, effects, costs
                )
                return
        for row in rows:
            self.limits.check()
            condition = self.instantiator.precondition(precondition, rest, row)
            if condition is not None:
                index, name = len(self.actions), atom_text(schema.name, row)
                made = numeric.outcomes(row, effects, self.instantiator) if numeric else ()
                if not made:
                    self.conditional.append((index, schema, row))
                self.actions.append(GroundAction(name, number, index, condition, made))

    def _template(
        self, parts: Iterable[Change], schema: Schema, chance: float = 1.0, label: str | None = None
    ) -> tuple[Template, set[int]]:
        """A template of the literals among the parts, and the codes of the ground ones."""
        positions = {name: position for position, name in enumerate(schema.parameters)}
        fixed, lookups = set(), []
        for part in parts:
            self.limits.check()
            if not isinstance(part, Literal):
                continue
            if positions.keys().isdisjoint(part.terms):
                fixed.add(self.conditions.code(part, {}))
            else:
                terms = tuple([positions.get(term, term) for term in part.terms])
                lookups.append(Lookup(self.conditions.trie(part.predicate), terms, part.positive))
        codes = sorted([code for code in fixed if code >= 0])
        return Template(codes, lookups, chance, label), fixed

    def _rest(
        self, parts: list[Change], schema: Schema
    ) -> Callable[[Row], Condition | None] | None:
        """A function that grounds these parts of a precondition for a row of arguments."""
        if not parts:
            return None
        formula = Junction(True, tuple(parts))
        variables = tuple(variables_in(formula) & schema.parameters.keys())
        pick = filler(variables, tuple(schema.parameters))
        memo: dict[Row, Condition | None] = {}

        def rest(row: Row) -> Condition | None:
            key = pick(row)
            if key not in memo:
                memo[key] = self.conditions.ground(formula, dict(zip(variables, key, strict=True)))
            return memo[key]

        return rest

    def _costs(
        self, outcomes: list[PlainOutcome], schema: Schema
    ) -> Callable[[Row], list[float] | None]:
        """The cost of each outcome of an instance; None if one has no value."""
        increases = [[part for part in x[0] if isinstance(part, Increase)] for x in outcomes]
        arithmetic = self.conditions.arithmetic

        def costs(row: Row) -> list[float] | None:
            binding = dict(zip(schema.parameters, row, strict=False))
            found = []
            for parts in increases:
                total: Number = 0
                for part in parts:
                    if (cost := arithmetic.cost(part, binding)) is None:
                        return None
                    total += cost  # type: ignore[operator]  # it reads no number of the state
                if total < 0:
                    arithmetic.note_gain()
                found.append(rounded(total))
            return found

        amounts = [[part.amount for part in parts] for parts in increases]
        lone = amounts[0][0] if amounts[0] else None
        if isinstance(lone, Literal) and amounts.count([lone]) == len(amounts):
            arguments, values = filler(lone.terms, tuple(schema.parameters)), self.task.values

            def listed(row: Row) -> list[float] | None:
                """The usual case, of one whole cost from a table, is worth a way of its own."""
                cost = values.get((lone.predicate, arguments(row)))
                is_usual = type(cost) is int and 0 <= cost <= MAX_COST
                return [cost] * len(amounts) if is_usual else costs(row)  # type: ignore[list-item]

            return listed
        if any(isinstance(x.amount, Literal | tuple) for parts in increases for x in parts):
            return costs
        constant = costs(())
        return lambda _: constant

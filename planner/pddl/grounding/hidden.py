"""Grounds a task with hidden facts.

Grounding prunes by what the one initial state can reach. So it gets further actions, which can
make any of the true initial states out of that one, and which are taken out again afterwards.
"""

from collections.abc import Iterator

import attrs

from planner.factored.formulas import literal_of, words_of
from planner.factored.ground import GroundTask
from planner.factored.sensor_model import Formula, InitialClause, SensorModel
from planner.factored.uncertainty import MOST_UNCERTAIN, uncertain_facts
from planner.pddl.errors import UNIT_COST_HINT
from planner.pddl.grounding.arithmetic import Warn
from planner.pddl.grounding.grounder import ground
from planner.pddl.reading.syntax import (
    NOTHING,
    Change,
    Clause,
    Constraint,
    Junction,
    LiftedTask,
    Literal,
    Schema,
    When,
    choices,
    nodes,
)
from planner.support.limits import Limits


def ground_hidden(task: LiftedTask, limits: Limits, warn: Warn) -> GroundTask:
    """The ground task with its sensor model, whose clauses are in the order of the task's."""
    if task.rewards and (task.rewards.discount, task.rewards.horizon) != (1, None):
        cause = "with hidden facts, a :horizon or a :discount is not supported"
        raise (task.clauses or task.actions)[0].place.error(cause + UNIT_COST_HINT)
    task = task._replace(rewards=None)  # so its losses are costs, and a gain is refused
    shuffles = list(_shuffles(task))
    whole = ground(task._replace(actions=task.actions + shuffles), limits, warn, whole=True)
    whole = attrs.evolve(whole, actions=whole.actions[: len(whole.actions) - len(shuffles)])
    if whole.numbers:
        whole = _without_numbers(whole, task)
    actions, numbers = whole.actions, whole.fact_numbers
    overloads: dict[str, list[Schema]] = {}
    for schema in task.actions:
        overloads.setdefault(schema.name, []).append(schema)
    observed = []
    for action in actions:
        name, *arguments = words_of(action.name)
        schema = overloads[name][action.schema or 0]
        binding = dict(zip(schema.parameters, arguments, strict=True))
        observed.append(tuple(dict.fromkeys([x.atom(binding) for x in schema.observed])))

    def code(literal: Literal) -> int:
        return literal_of(numbers[literal.atom({})], literal.positive)

    def coded(formula: Constraint) -> Formula:
        if isinstance(formula, Literal):
            return code(formula)
        return formula[0], tuple(map(coded, formula[1]))

    def initial_clause(clause: Clause) -> InitialClause:
        codes = tuple(dict.fromkeys(map(code, clause.literals)))
        formula = None if clause.formula is None else coded(clause.formula)
        return InitialClause(clause.kind, codes, formula)

    sensors = [tuple([numbers[atom] for atom in atoms if atom in numbers]) for atoms in observed]
    clauses = tuple(map(initial_clause, task.clauses))
    if len(uncertain := uncertain_facts(whole, clauses, limits)) > MOST_UNCERTAIN:
        cause = f"{len(uncertain):,} facts may be hidden, and the limit is {MOST_UNCERTAIN:,}"
        raise (task.clauses or task.actions)[0].place.error(cause)
    model = SensorModel(clauses, tuple(sensors), tuple(observed), tuple(uncertain))
    return attrs.evolve(whole, sensor_model=model)


def _without_numbers(whole: GroundTask, task: LiftedTask) -> GroundTask:
    from planner.factored.lowering import TooManyValues, as_facts

    try:
        return as_facts(whole)
    except TooManyValues as error:
        cause = f"with hidden facts, each value of a number becomes a fact, but {error}"
        raise (task.clauses or task.actions)[0].place.error(cause) from None


def _shuffles(task: LiftedTask) -> Iterator[Schema]:
    """Actions that can make any initial state out of the one that is listed.

    A `oneof` is kept as such where choices under conditions gain from knowing of it.
    """
    parts = [part for schema in task.actions for part in nodes(schema.effect)]
    exact = any(isinstance(part, When) and choices(part.body) for part in parts)
    effects: list[tuple[list[Change], Clause]] = []
    covered = set()
    for clause in task.clauses if exact else ():
        atoms = list(dict.fromkeys([(x.predicate, x.terms) for x in clause.literals]))
        if clause.kind == "oneof" and len(atoms) > 1 and all(x.positive for x in clause.literals):
            covered.update(atoms)
            ways = [tuple([Literal(*atom, atom == true) for atom in atoms]) for true in atoms]
            effects += [(list(way), clause) for way in ways]
    for clause in task.clauses:
        for atom in [(x.predicate, x.terms) for x in clause.literals]:
            if atom not in covered:
                covered.add(atom)
                effects += [([Literal(*atom, value)], clause) for value in (True, False)]
    for number, (parts, clause) in enumerate(effects):
        yield Schema(f"hidden {number}", {}, NOTHING, Junction(True, tuple(parts)), clause.place)

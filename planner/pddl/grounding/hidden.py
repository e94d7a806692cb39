"""Grounds a task with hidden facts.

Grounding prunes by what the one initial state can reach. So it gets further actions, which can
make any of the true initial states out of that one, and which are taken out again afterwards.
"""

from collections.abc import Iterator

import attrs

from planner.factored.ground import GroundTask
from planner.factored.sensor_model import Formula, InitialClause, SensorModel
from planner.factored.uncertainty import MOST_UNCERTAIN, uncertain_facts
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
    Quantified,
    Schema,
    When,
    atom_text,
)
from planner.support.limits import Limits


def ground_hidden(task: LiftedTask, limits: Limits, warn: Warn) -> GroundTask:
    """The doubts are in the order of the task's clauses."""
    shuffles = list(_shuffles(task))
    whole = ground(task._replace(actions=task.actions + shuffles), limits, warn, whole=True)
    actions = whole.actions[: len(whole.actions) - len(shuffles)]
    numbers = {name: fact for fact, name in enumerate(whole.facts[: whole.named_count])}
    overloads: dict[str, list[Schema]] = {}
    for schema in task.actions:
        overloads.setdefault(schema.name, []).append(schema)
    observed = []
    for action in actions:
        name, *arguments = action.name[1:-1].split(" ")
        schema = overloads[name][action.schema or 0]
        binding = dict(zip(schema.parameters, arguments, strict=True))
        rows = [(x.predicate, tuple(map(binding.get, x.terms, x.terms))) for x in schema.observed]
        observed.append(tuple(dict.fromkeys([atom_text(*row) for row in rows])))

    def code(literal: Literal) -> int:
        return 2 * numbers[atom_text(literal.predicate, literal.terms)] + (not literal.positive)

    def coded(formula: Constraint) -> Formula:
        if isinstance(formula, Literal):
            return code(formula)
        return formula[0], tuple(map(coded, formula[1]))

    def doubt(clause: Clause) -> InitialClause:
        codes = tuple(dict.fromkeys(map(code, clause.literals)))
        return InitialClause(
            clause.kind, codes, None if clause.formula is None else coded(clause.formula)
        )

    sensors = [tuple([numbers[atom] for atom in atoms if atom in numbers]) for atoms in observed]
    whole, doubts = attrs.evolve(whole, actions=actions), tuple(map(doubt, task.clauses))
    if len(doubtful := uncertain_facts(whole, doubts, limits)) > MOST_UNCERTAIN:
        cause = f"{len(doubtful):,} facts may be hidden, and the limit is {MOST_UNCERTAIN:,}"
        raise (task.clauses or task.actions)[0].place.error(cause)
    model = SensorModel(doubts, tuple(sensors), tuple(observed), tuple(doubtful))
    return attrs.evolve(whole, sensor_model=model)


def _shuffles(task: LiftedTask) -> Iterator[Schema]:
    """A `oneof` is kept as such where choices under conditions gain from knowing of it."""
    exact = any(_chooses_under_a_condition(schema.effect) for schema in task.actions)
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


def _chooses_under_a_condition(effect: Change, conditioned: bool = False) -> bool:
    if isinstance(effect, When | Quantified):
        return _chooses_under_a_condition(effect.body, conditioned or isinstance(effect, When))
    if not isinstance(effect, Junction):
        return False
    parts = (_chooses_under_a_condition(part, conditioned) for part in effect.parts)
    return (conditioned and not effect.conjunctive) or any(parts)

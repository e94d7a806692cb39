"""Reads a plan file, and checks its shape. Nothing in a file is ever imported or run."""

import json
import os
import re
from typing import Any

from planner.factored.problem import FactoredProblem, as_factored
from planner.factored.vocabulary import Vocabulary
from planner.model.chances import SUM_TOLERANCE
from planner.model.contract import LARGEST_COST
from planner.model.hidden import as_hidden
from planner.model.problem import Guarantee, Problem
from planner.plans.files.keys import decoded
from planner.plans.files.stored_nodes import is_by_facts
from planner.plans.files.writing import FORMAT, NEWEST_VERSION
from planner.plans.policies.policy import OBJECTIVES, Document
from planner.plans.policies.steps import GOAL
from planner.plans.wording import NEGATION
from planner.support.errors import PlannerError, WrongTask
from planner.support.files import FileError, FilePath
from planner.support.wording import brief

GUARANTEES = '"best-effort", "strong" or "strong-cyclic"'

_ATOM = re.compile(r"\s*\(\s*[^()\s][^()]*\)\s*")


class PlanFileError(PlannerError, ValueError):
    """A file is not a plan that this release can read."""


def read_document(path: FilePath) -> Document:
    name = os.fspath(path)
    try:
        with open(path, "rb") as stream:
            data = stream.read()
    except OSError as error:
        raise FileError(f"cannot read {name}: {error.strerror or error}") from error
    try:
        return _checked(json.loads(data, parse_float=_number))
    except PlanFileError as error:
        raise PlanFileError(f"{name}: {error}") from None
    except json.JSONDecodeError as error:
        place = f"{name}:{error.lineno}:{error.colno}"
        cause = error.msg + " this place" * error.msg.endswith(" at")
        raise PlanFileError(f"{place}: not a JSON plan file: {cause}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise PlanFileError(f"{name}:{line}: not UTF-8 text: save the plan as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise PlanFileError(f"{name}: not a JSON plan file: {error}") from None


def _number(text: str) -> float:
    """Some tools write every number with a point."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise PlanFileError(fault)


def _checked(document: Any) -> Document:
    _require(isinstance(document, dict), "a plan file holds one JSON object")
    kind, version = document.get("format", FORMAT), document.get("version", 1)
    _require(kind == FORMAT, f'the format is {kind!r}, not "{FORMAT}"')
    _require(
        type(version) in (int, float) and version >= 1,
        f"the version is {brief(version)}, not a number from 1",
    )
    _require(
        version <= NEWEST_VERSION,
        f"this is version {brief(version)} of the plan format, and this release reads up to "
        f"version {NEWEST_VERSION}: upgrade andor-planner",
    )
    kinds = "rules", "states", "nodes"
    _require(any(kind in document for kind in kinds), 'there is no "rules" list')
    _require(
        document.get("guarantee") in list(Guarantee),
        f'"guarantee" must be {GUARANTEES}, not {document.get("guarantee")!r}',
    )
    objective, named = stored_objective(document), document.get("objective")
    _require(
        named in (None, objective) or (version < 2 and objective is None),
        f'{brief(named)} cannot be the "objective" of a {document["guarantee"]} plan',
    )
    if "rules" in document:
        _check_rules(document["rules"], "rule")
        if version >= 2 and "model" in document:
            _check_model(document["model"])
    elif "states" in document:
        _check_states(document["states"], objective is not None)
    else:
        _require(objective is None, 'a plan of "nodes" is "strong" or "strong-cyclic"')
        _check_nodes(document["nodes"])
    return dict(document)


def stored_objective(document: Document) -> str | None:
    """In a file of version 1, others may use the key for something else."""
    if document["guarantee"] == Guarantee.BEST_EFFORT:
        return "probability"
    return document["objective"] if document.get("objective") in OBJECTIVES else None


def holds_nodes(document: Document) -> bool:
    return "rules" not in document and "states" not in document


def gives_up(entry: Document) -> bool:
    return "then" in entry and entry["then"] is None


def _check_rules(rules: Any, noun: str) -> None:
    _require(isinstance(rules, list), f'"{noun}s" must be a list')
    seen: set[str] = set()
    for number, rule in enumerate(rules, 1):
        _require(isinstance(rule, dict), f'{noun} {number} must be an object with "if" and "then"')
        _check_literals(rule.get("if"), f'the "if" of {noun} {number}', seen)
        action, schema = rule.get("then"), rule.get("schema")
        _require(
            (isinstance(action, str) and _ATOM.fullmatch(action))
            or (noun == "rule" and gives_up(rule)),
            f'the "then" of {noun} {number} must look like "(move a b)", not {action!r}',
        )
        _require(
            schema is None or (type(schema) is int and schema >= 0),
            f'the "schema" of {noun} {number} must be a whole number from 0, not {schema!r}',
        )


def _check_model(model: Any) -> None:
    parts = [model.get(key) for key in ("variables", "actions")] if isinstance(model, dict) else [0]
    _require(
        all(isinstance(part, dict) for part in parts), '"model" needs "variables" and "actions"'
    )
    for name, atoms in model["variables"].items():
        sound = isinstance(atoms, dict) and all(isinstance(x, str | None) for x in atoms.values())
        _require(sound and atoms, f"the variable {name!r} needs an atom, or null, for each value")
    _require(all(isinstance(x, str) for x in model["actions"].values()), "an action's name is text")


def stored_vocabulary(document: Document) -> Vocabulary | None:
    if document.get("version", 1) < 2 or "model" not in document:
        return None
    variables = {
        name: {decoded(key): atom for key, atom in atoms.items()}
        for name, atoms in document["model"]["variables"].items()
    }
    return Vocabulary(variables, document["model"]["actions"])


def _check_literals(literals: Any, place: str, seen: set[str]) -> None:
    _require(isinstance(literals, list), f"{place} must be a list of literals")
    if set(map(type, literals)) <= {str} and seen.issuperset(literals):
        return
    for text in literals:
        negation = isinstance(text, str) and NEGATION.fullmatch(text)
        _require(
            isinstance(text, str) and _ATOM.fullmatch(negation[1] if negation else text),
            f'{place} holds {text!r}, which is not a literal like "(at a)" or "(not (flat))"',
        )
        seen.add(text)


def stored_goal(document: Document) -> tuple[list[str], list[list[Document]]] | None:
    """The goal and the axioms, if the file has them in our form: others may use these keys too."""
    goal, strata = document.get("goal"), document.get("axioms", [])
    try:
        _check_literals(goal, "goal", set())
        _require(isinstance(strata, list), "axioms")
        for stratum in strata:
            _check_rules(stratum, "axiom")
    except PlanFileError:
        return None
    return document["goal"], strata


def _check_states(entries: Any, with_odds: bool) -> None:
    _require(isinstance(entries, list) and entries, '"states" must be a list that is not empty')
    keys: set[str] = set()
    for number, entry in enumerate(entries):
        place = f"states[{number}]"
        _require(isinstance(entry, dict), f"{place} must be an object")
        _require(isinstance(entry.get("state"), str), f'{place} needs a key as its "state"')
        _require(entry["state"] not in keys, f"{place} repeats the state {entry['state']}")
        keys.add(entry["state"])
        if entry.get("goal") is True:
            continue
        if gives_up(entry):
            _require(not entry.get("outcomes"), f'{place} gives up, so it cannot have "outcomes"')
            continue
        _require(isinstance(entry.get("then"), str), f'{place} needs a key as its "then"')
        outcomes = entry.get("outcomes")
        _require(isinstance(outcomes, list) and outcomes, f'{place} needs a list of "outcomes"')
        for outcome in outcomes:
            _require(isinstance(outcome, dict), f"an outcome of {place} is not an object")
            _check_way(outcome, place, 0, len(entries))
        if with_odds and any("chance" in outcome for outcome in outcomes):
            _check_chances([outcome.get("chance") for outcome in outcomes], place)


def _check_nodes(entries: Any) -> None:
    _require(isinstance(entries, list), '"nodes" must be a list')
    literals: set[str] = set()
    kinds = set()
    for number, entry in enumerate(entries):
        place = f"nodes[{number}]"
        _require(isinstance(entry, dict), f'{place} must be an object with "then" and "next"')
        action, ways, schema = entry.get("then"), entry.get("next"), entry.get("schema", 0)
        _require(isinstance(action, str), f'{place} needs an action as its "then"')
        _require(isinstance(ways, list) and ways, f'{place} needs a list of branches as its "next"')
        _require(type(schema) is int, f'the "schema" of {place} must be a whole number')
        _check_literals(entry.get("observes", []), f'the "observes" of {place}', literals)
        for way in ways:
            _require(isinstance(way, dict), f"a branch of {place} is not an object")
            kinds.add("seen" in way)
            _require(len(kinds) == 1, f'{place} mixes branches with "seen" and with "percept"')
            if not isinstance(way.get("percept"), str) or "seen" in way:
                _check_literals(way.get("seen"), f'the "seen" of a branch of {place}', literals)
                _check_literals(way.get("known", []), f'the "known" of {place}', literals)
                _require(
                    _ATOM.fullmatch(action), f'the "then" of {place} must look like "(move a b)"'
                )
            _check_way(way, place, GOAL, len(entries))


def _check_way(way: Document, place: str, least: int, count: int) -> None:
    target, cost = way.get("to"), way.get("cost", 1)
    _require(
        type(target) is int and least <= target < count,
        f"{place} leads to {target!r}, which is not the number of a {'node' if least else 'state'}",
    )
    _require(
        type(cost) in (int, float) and 0 <= cost <= LARGEST_COST,
        f"{place} has the cost {brief(cost)}, which is not a finite number from 0",
    )


def _check_chances(chances: list[Any], place: str) -> None:
    for chance in chances:
        _require(
            type(chance) in (int, float) and 0 <= chance <= 1,
            f'an outcome of {place} has the "chance" {brief(chance)}, not a number from 0 to 1',
        )
    total = sum(chances)
    _require(
        abs(total - 1) <= SUM_TOLERANCE, f"the chances of {place} add up to {total:.9g}, not 1"
    )


def check_kind(document: Document, problem: Problem[Any, Any], name: str) -> FactoredProblem | None:
    """The problem as a task, if the file holds rules. `WrongTask` if the two are of other kinds."""
    task, hidden = as_factored(problem), as_hidden(problem)
    if holds_nodes(document) or (hidden and hidden.hiding):
        if holds_nodes(document) and hidden and is_by_facts(document) == bool(hidden.hiding):
            return None
        kind = "another kind of task with hidden facts" if hidden else "a task with hidden facts"
        kind = kind if holds_nodes(document) else "a task in which the agent sees everything"
        raise WrongTask(f"{name} was made for a different task: it is for {kind}")
    if ("rules" in document) != (task is not None):
        kind = "a PDDL task" if "rules" in document else "a Python problem"
        raise WrongTask(f"{name} was made for a different task: it is for {kind}")
    return task

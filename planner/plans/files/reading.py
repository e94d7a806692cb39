"""Reads a plan file, and checks it. Nothing in a file is ever imported or run."""

import json
import os
import re
from functools import cache
from itertools import filterfalse
from typing import Any, cast, get_type_hints

import msgspec

from planner.model.chances import SUM_TOLERANCE
from planner.model.problem import Guarantee
from planner.plans.files.stored_numbers import stored_expression
from planner.plans.files.writing import BODIES, FORMAT, NEWEST_VERSION
from planner.plans.policies.policy import GUARANTEES, OBJECTIVES, objectives_for
from planner.plans.policies.steps import GOAL
from planner.plans.records import (
    ATOM,
    LITERAL,
    Atom,
    Extras,
    NodeEntry,
    PlanFile,
    RuleEntry,
    StateEntry,
)
from planner.plans.runtime import exact
from planner.support.errors import PlannerError
from planner.support.files import FileError, FilePath
from planner.support.wording import brief

_EXTRAS = get_type_hints(Extras, include_extras=True)
_ASTRAY = "a branch leads to {}, and there is no such {}"


class PlanFileError(PlannerError, ValueError):
    """A file is not a plan that this release can read."""


def read_file(path: FilePath) -> PlanFile:
    name = os.fspath(path)
    try:
        with open(path, "rb") as stream:
            data = stream.read()
    except OSError as error:
        raise FileError(f"cannot read {name}: {error.strerror or error}") from error
    try:
        return _checked(json.loads(data, parse_float=_number))
    except (PlanFileError, msgspec.ValidationError) as error:
        fault = str(error)
        for form in ATOM, LITERAL:
            fault = fault.replace(f"`str` matching regex {form.pattern!r}", str(form.description))
        raise PlanFileError(f"{name}: {fault}") from None
    except json.JSONDecodeError as error:
        place = f"{name}:{error.lineno}:{error.colno}"
        cause = f"{error.msg} this place" if error.msg.endswith(" at") else error.msg
        raise PlanFileError(f"{place}: not a JSON plan file: {cause}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise PlanFileError(f"{name}:{line}: not UTF-8 text: save the plan as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise PlanFileError(f"{name}: not a JSON plan file: {error}") from None


def _number(text: str) -> float:
    """A number with a point, as an integer if it is whole: some tools write all numbers so."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _require(holds: object, fault: str, place: str = "") -> None:
    """Raise the fault, with its place as msgspec writes one."""
    if not holds:
        raise PlanFileError(f"{fault} - at `$.{place}`" if place else fault)


def _checked(document: Any) -> PlanFile:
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
    _require(document.keys() & BODIES, 'there is no "rules" list')
    guarantee = document.get("guarantee")
    _require(guarantee in list(Guarantee), f'"guarantee" must be {GUARANTEES}, not {guarantee!r}')
    file = upgrade(document)
    msgspec.convert(file, PlanFile)  # only to check it: a copy would lose the unknown keys
    _require(
        file.get("objective") in objectives_for(guarantee),
        f'{brief(file.get("objective"))} cannot be the "objective" of a {guarantee} plan',
    )
    if "memory" in file:
        from planner.plans.files.stored_memory import is_readable

        _require(is_readable(file), "this is no memory for the file's plan", "memory")
    is_for_rewards = file.get("objective") == "reward"
    _require(
        "rewards" in file or not is_for_rewards, 'a "reward" plan needs "version": 3 and "rewards"'
    )
    if "rules" in file:
        _check_rules(file["rules"])
        _check_numbers(file)
    elif "states" in file:
        _check_states(file["states"], "objective" in file)
    else:
        _require("objective" not in file, 'a plan of "nodes" is "strong" or "strong-cyclic"')
        _check_nodes(file["nodes"], "visible" in file)
    return file


def upgrade(document: dict[str, Any]) -> PlanFile:
    """The file in today's form, where each key that the format has means what the format says.

    Unknown keys were always allowed, so an old file or another tool may use one of today's keys for
    something else. Such values are left out here, and kept in `as_read`.
    """
    foreign = [key for key in BODIES if key in document][1:]
    foreign += [key for key, shape in _EXTRAS.items() if not _fits(document.get(key), shape)]
    is_best_effort, objective = document["guarantee"] == "best-effort", document.get("objective")
    is_first_version = document.get("version", 1) < 2
    if is_first_version or "rules" not in document:
        foreign.append("model")
    if objective is None or (is_first_version and not (is_best_effort or objective in OBJECTIVES)):
        foreign.append("objective")
    if objective != "reward" or document.get("version", 1) < 3:
        foreign.append("rewards")
    if "proof" not in foreign and "checksum" not in document["proof"]:
        foreign.append("proof")
    if document.keys() & {"goal", "axioms"} & set(foreign):  # neither is of use alone
        foreign += ["goal", "axioms"]
    file = {key: value for key, value in document.items() if key not in foreign}
    if document.get("version", 1) < 3:
        file.pop("memory", None)
        _drop_numbers(file)
    else:  # a comparison that is left out would make a plan go on at its goal
        file |= {key: document[key] for key in ("goal", "axioms") if key in document}
    if is_best_effort:
        file.setdefault("objective", "probability")
    return cast(PlanFile, file | {"as_read": document})


def _drop_numbers(file: dict[str, Any]) -> None:
    """Leave out the keys that version 3 has added. Ranges are refused, as they would be lost."""

    def without(entry: Any, key: str) -> Any:
        is_there = isinstance(entry, dict) and key in entry
        return {name: entry[name] for name in entry if name != key} if is_there else entry

    if isinstance(file.get("states"), list):
        file["states"] = [without(entry, "memory") for entry in file["states"]]
    if "model" in file:
        file["model"] = without(file["model"], "numbers")
    file.pop("visible", None)
    if "axioms" in file:
        file["axioms"] = [[without(x, "compare") for x in stratum] for stratum in file["axioms"]]
    for number, rule in enumerate(file["rules"] if isinstance(file.get("rules"), list) else ()):
        if isinstance(rule, dict) and "ranges" in rule:
            are_ranges = rule["ranges"] and _fits(rule["ranges"], dict[Atom, tuple[Any, Any]])
            _require(not are_ranges, 'a plan with "ranges" needs "version": 3', f"rules[{number}]")
    if isinstance(file.get("rules"), list):
        file["rules"] = [without(rule, "ranges") for rule in file["rules"]]


def _fits(value: Any, shape: Any) -> bool:
    try:
        msgspec.convert(value, shape)
    except msgspec.ValidationError:
        return False
    return True


def _check_rules(rules: list[RuleEntry]) -> None:
    """Check each literal once: large plans repeat a few literals very often."""
    is_literal = re.compile(str(LITERAL.pattern)).match
    faulty = set(filterfalse(is_literal, set().union(*[rule["if"] for rule in rules])))
    for number, rule in enumerate(rules) if faulty else ():
        for text in rule["if"]:
            fault = f"{text!r} is not {LITERAL.description}"
            _require(text not in faulty, fault, f"rules[{number}].if")


def _check_numbers(file: PlanFile) -> None:
    is_name = cache(re.compile(str(ATOM.pattern)).match)
    for number, rule in enumerate(file["rules"]):
        for name, ends in rule.get("ranges", {}).items():
            place = f"rules[{number}].ranges"
            _require(is_name(name), f'{name!r} is not the name of a number, like "(fuel t)"', place)
            low, high = values = [None if end is None else exact(end) for end in ends]
            for end, value in zip(ends, values, strict=True):
                if value is None and end is not None:
                    _require(False, f'{brief(end)} is not a number like 3 or "7/2", or null', place)
            if low is not None and high is not None and low > high:
                _require(False, f"the range of {name} is empty: {low} is above {high}", place)
    for level, stratum in enumerate(file.get("axioms", ())):
        for number, axiom in enumerate(stratum):
            try:
                stored_expression(axiom.get("compare", (">", 1))[1], len, lambda texts: (0,))
            except ValueError as error:
                _require(False, str(error), f"axioms[{level}][{number}].compare")


def _check_states(entries: list[StateEntry], with_odds: bool) -> None:
    keys: set[tuple[str, int | None]] = set()
    for number, entry in enumerate(entries):
        if fault := _state_fault(entry, keys, len(entries), with_odds):
            _require(False, fault, f"states[{number}]")
        keys.add((entry["state"], entry.get("memory")))


def _state_fault(entry: StateEntry, keys: set[Any], count: int, with_odds: bool) -> str:
    outcomes = entry.get("outcomes") or []
    if (entry["state"], entry.get("memory")) in keys:
        return f"the state {entry['state']} is repeated"
    if entry.get("goal"):
        return ""
    if "then" not in entry:
        return 'a state that is no goal needs a key as its "then"'
    if entry["then"] is None:
        return 'a state that gives up cannot have "outcomes"' if outcomes else ""
    if not outcomes:
        return 'a state with an action needs a list of "outcomes"'
    for outcome in outcomes:
        if not 0 <= outcome["to"] < count:
            return _ASTRAY.format(outcome["to"], "state")
    if not with_odds or not any("chance" in outcome for outcome in outcomes):
        return ""
    chances: list[Any] = [outcome.get("chance") for outcome in outcomes]
    for chance in chances:
        if type(chance) not in (int, float) or not 0 <= chance <= 1:
            return f'an outcome has the "chance" {brief(chance)}, not a number from 0 to 1'
    total = sum(chances)
    return f"the chances add up to {total:.9g}, not 1" if abs(total - 1) > SUM_TOLERANCE else ""


def _check_nodes(entries: list[NodeEntry], by_values: bool) -> None:
    for number, entry in enumerate(entries):
        place, arms = f"nodes[{number}]", entry["next"]
        for arm in arms:
            _require(GOAL <= arm["to"] < len(entries), _ASTRAY.format(arm["to"], "node"), place)
        if by_values:
            _require(all("values" in arm for arm in arms), 'each branch needs "values"', place)
            continue
        needed = "seen" if "seen" in entries[0]["next"][0] else "percept"
        fault = 'each branch needs "seen", or else each needs "percept"'
        _require(
            all(needed in x and ("seen" in x) == (needed == "seen") for x in arms), fault, place
        )
        if needed == "seen":
            fault = f"{entry['then']!r} is not {ATOM.description}"
            _require(re.match(str(ATOM.pattern), entry["then"]), fault, f"{place}.then")

"""Which action a plan file means, where several in one state have the same key."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from planner.model.contract import step_cost
from planner.model.keys import NoCanonicalKey, canonical_key, ordered
from planner.model.problem import Problem
from planner.plans.policies.steps import Step
from planner.plans.wording import Wording, brief_state
from planner.support.errors import ModelError
from planner.support.wording import json_number

if TYPE_CHECKING:
    from planner.plans.records import StateEntry


def actions_meant(
    problem: Problem[Any, Any], state: Any, entry: "StateEntry", entries: Sequence["StateEntry"]
) -> list[Any]:
    """The actions with the entry's key; if several, those that agree best with the rest of it."""

    def same_type(action: Any) -> bool:
        return _type_name(action) == entry.get("then_type")

    def same_text(action: Any) -> bool:
        text = Wording(problem).action(state, action)
        return bool(text == entry.get("then_text", str(entry["then"]).strip("'")))

    def same_outcomes(action: Any) -> bool:
        return _priced_outcomes(problem, state, action).keys() == stored.keys()

    def same_costs(action: Any) -> bool:
        return _priced_outcomes(problem, state, action) == stored

    found = _with_key(problem, state, entry["then"])
    if len(found) > 1:
        outcomes = entry["outcomes"] or ()
        stored = {entries[each["to"]]["state"]: each.get("cost", 1) for each in outcomes}
        tests: list[Callable[[Any], bool]] = [same_type, same_outcomes, same_text, same_costs]
        for agrees in tests:
            found = list(filter(agrees, found)) or found
    return found


def mark_collision(
    problem: Problem[Any, Any], step: Step, entry: "StateEntry", entries: Sequence["StateEntry"]
) -> None:
    """Add to the step's entry what it needs to give back the step's own action."""
    if set(map(type, problem.actions(step.state))) <= {str, int}:
        return
    colliding = _with_key(problem, step.state, entry["then"])
    if len(colliding) < 2:
        return
    if colliding[0] != step.action or actions_meant(problem, step.state, entry, entries)[1:]:
        entry["then_type"] = _type_name(step.action)
    clash = (
        f"different actions have the key {entry['then']} in the state "
        f"{brief_state(problem, step.state)}"
    )
    if actions_meant(problem, step.state, entry, entries)[0] != step.action:
        raise ModelError(
            f"{clash}: their class names, their fields or {type(problem).__name__}.encode must "
            "tell them apart"
        )
    entry["ambiguous"] = True
    warnings.warn(f"{clash}, so load this plan with its problem", stacklevel=1)


def _with_key(problem: Problem[Any, Any], state: Any, key: str | None) -> list[Any]:
    found = []
    for action in ordered(problem.actions(state), problem):
        with suppress(NoCanonicalKey):
            if canonical_key(action, problem) == key and action not in found:
                found.append(action)
    return found


def _type_name(action: Any) -> str:
    if isinstance(action, tuple):
        return f"({', '.join(map(_type_name, action))})"
    return type(action).__qualname__


def _priced_outcomes(problem: Problem[Any, Any], state: Any, action: Any) -> dict[str, object]:
    return {
        canonical_key(outcome, problem): json_number(step_cost(problem, state, action, outcome))
        for outcome in problem.results(state, action)
    }

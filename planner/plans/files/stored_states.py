"""The plan file of a Python problem: usable alone, or bound to the problem."""

import warnings
from functools import cached_property
from typing import Any

from planner.model.keys import NoCanonicalKey, canonical_key, stand_in
from planner.model.problem import Problem
from planner.plans.files.keys import decoded
from planner.plans.files.namesakes import actions_meant
from planner.plans.files.reading import gives_up, stored_objective
from planner.plans.files.stored_nodes import stored_controller
from planner.plans.policies.policy import Document, NotApplicable
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GOAL, unfold
from planner.plans.wording import brief_state
from planner.support.errors import GaveUp, StateNotCovered


class StoredProblem(Problem[str, Any]):
    """As much of a problem as its plan file holds. The states are keys."""

    def __init__(self, entries: list[Document], with_odds: bool) -> None:
        keys = [stand_in(entry["state"]) for entry in entries]
        self._keys, self._with_odds = keys, with_odds
        self.initial, self.entries = keys[0], dict(zip(keys, entries, strict=True))
        self.outcomes: dict[str, dict[str, Document]] = {
            key: {keys[outcome["to"]]: outcome for outcome in entry.get("outcomes") or ()}
            for key, entry in self.entries.items()
            if entry.get("goal") is not True
        }
        if any("if" in outcome for row in self.outcomes.values() for outcome in row.values()):
            self.describe_outcome = self._condition

    def _condition(self, state: str, action: Any, outcome: str) -> str:
        return str(self.outcomes[state][outcome].get("if", self.describe(outcome)))

    def _stored_change(self, state: str, action: Any, outcome: str) -> str | None:
        """What tells the outcome from the others of its step, if its whole state is too much."""
        change: str | None = self.outcomes[state][outcome].get("change")
        return change

    def actions(self, state: str) -> list[Any]:
        return [decoded(self.entries[state]["then"])] if self.outcomes.get(state) else []

    def planned(self, state: str) -> Any:
        for action in self.actions(state):
            return action
        raise GaveUp

    def results(self, state: str, action: Any) -> list[str]:
        return list(self.outcomes[state])

    def chances(self, state: str, action: Any) -> list[tuple[str, float]]:
        listed = self.entries[state]["outcomes"]
        if self._with_odds and "chance" in listed[0]:
            return [(self._keys[outcome["to"]], outcome["chance"]) for outcome in listed]
        return [(key, 1 / len(self.outcomes[state])) for key in self.outcomes[state]]

    def is_goal(self, state: str) -> bool:
        return self.entries.get(state, {}).get("goal") is True

    def cost(self, state: str, action: Any, outcome: str) -> float:
        cost: float = self.outcomes[state][outcome].get("cost", 1)
        return cost

    def describe(self, state: str) -> str:
        return str(self.entries.get(state, {}).get("text", state.strip("'")))

    def describe_action(self, state: str, action: Any) -> str:
        entry = self.entries[state]
        return str(entry.get("then_text", entry["then"].strip("'")))


class StoredStates(StepTable):
    """Looks states up by their keys."""

    problem: StoredProblem

    def __init__(self, document: Document) -> None:
        self.objective = stored_objective(document)
        problem = StoredProblem(document["states"], self.objective is not None)
        problem.assumes_odds = document.get("assumes_odds") is True
        super().__init__(problem, unfold(problem, problem.planned))
        self.document, self._entries = document, document["states"]
        marks = {"then_type", "ambiguous"}
        self.ambiguous = {key for key, entry in problem.entries.items() if marks & entry.keys()}

    def action(self, state: Any, proved: dict[Any, Any] | None = None) -> Any:
        try:
            return super().action(stand_in(canonical_key(state)), proved)
        except NoCanonicalKey as error:
            advice = "give its encoded value, or load the plan with its problem"
            raise StateNotCovered(f"{state!r} has no canonical key: {advice}") from error

    @cached_property
    def controller(self) -> Any:
        entries = [entry for entry in self._entries if entry.get("goal") is not True]
        ways = [way for entry in entries for way in entry.get("outcomes") or [{}]]
        if (
            not self.document
            or not self.document.get("beliefs")
            or not all(isinstance(way.get("percept"), str) for way in ways)
        ):
            return None
        places = [
            place for place, entry in enumerate(self._entries) if entry.get("goal") is not True
        ]
        numbers = (
            {place: number for number, place in enumerate(places)} if places[:1] == [0] else {}
        )
        nodes = [
            entry
            | {"next": [way | {"to": numbers.get(way["to"], GOAL)} for way in entry["outcomes"]]}
            for entry in entries[: len(numbers)]
        ]
        return stored_controller({"problem": "", "nodes": nodes}, None)

    def outside_state(self, state: str) -> Any:
        return decoded(state)

    def action_in(self, problem: Problem[Any, Any], state: Any) -> Any:
        """The problem's own action, for one of its states that is not a goal."""
        entry = self.problem.entries.get(canonical_key(state, problem))
        if entry is None or entry.get("goal") is True:
            raise StateNotCovered(
                f"the plan does not cover the state {brief_state(problem, state)}"
            )
        if gives_up(entry):
            raise GaveUp(f"the plan gives up in the state {brief_state(problem, state)}")
        meant = actions_meant(problem, state, entry, self._entries)
        if len(meant) > 1:
            clash = (
                f"several actions fit {entry['then']} in the state {brief_state(problem, state)}"
            )
            warnings.warn(f"{clash}, and the plan takes the first", stacklevel=1)
        if meant:
            return meant[0]
        raise NotApplicable(
            f"the plan's action {entry['then']} is not applicable in the state "
            f"{brief_state(problem, state)}"
        )

    def bound_to(self, problem: Problem[Any, Any]) -> StepTable | str:
        """The same steps with the problem's own values, or how the problem differs."""
        if canonical_key(problem.initial, problem) != self.problem.initial:
            start = brief_state(self.problem, self.problem.initial)
            return f"it starts in the state {start}, not in {brief_state(problem, problem.initial)}"
        if problem.is_goal(problem.initial) != self.problem.is_goal(self.problem.initial):
            return "its goal differs"
        try:
            steps = unfold(problem, lambda state: self.action_in(problem, state))
        except StateNotCovered as error:
            return str(error)
        stored = self.problem
        for state, action, branches in steps:
            ends = {canonical_key(b.outcome, problem): b.target == GOAL for b in branches}
            expected = stored.outcomes[canonical_key(state, problem)]
            if ends != {key: stored.is_goal(key) for key in expected}:
                return f"{action} has other outcomes in the state {brief_state(problem, state)}"
        table = StepTable(problem, steps)
        table.objective = self.objective
        return table


class KeyedChoices(StepTable):
    """A file's choices, looked up by the keys of a problem's states."""

    def __init__(self, stored: StoredStates, problem: Problem[Any, Any]) -> None:
        super().__init__(problem, ())
        self._stored, self.objective = stored, stored.objective

    def action(self, state: Any, proved: object = None) -> Any:
        return self._stored.action_in(self.problem, state)

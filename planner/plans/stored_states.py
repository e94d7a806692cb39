"""The plan file of a Python problem: usable alone, or bound to the problem."""

import ast
from contextlib import suppress
from functools import lru_cache
from typing import Any

from planner.errors import StateNotCovered
from planner.model.keys import NoCanonicalKey, canonical_key, stand_in
from planner.model.problem import Problem
from planner.plans.step_table import StepTable
from planner.plans.steps import unfold
from planner.plans.wording import brief_state
from planner.plans.writing import Document


@lru_cache(maxsize=1024)
def decoded(key: str) -> Any:
    """The primitive or tuple that a key names. For any other value, the key stands in."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        value = ast.literal_eval(key)
        hash(value)
        if value is not ...:
            return value
    return stand_in(key)


class StoredProblem(Problem[str, Any]):
    """As much of a problem as its plan file holds. The states are keys."""

    def __init__(self, entries: list[Document]) -> None:
        self._keys = [stand_in(entry["state"]) for entry in entries]
        self.entries = dict(zip(self._keys, entries, strict=True))
        self.initial = self._keys[0]
        if any(
            "if" in o for key in self._keys if not self.is_goal(key) for o in self._outcomes(key)
        ):
            self.describe_outcome = self._condition

    def _outcomes(self, state: str) -> list[Document]:
        outcomes: list[Document] = self.entries[state]["outcomes"]
        return outcomes

    def _outcome(self, state: str, outcome: str) -> Document:
        return next(o for o in self._outcomes(state) if self._keys[o["to"]] == outcome)

    def _condition(self, state: str, action: Any, outcome: str) -> str:
        return str(self._outcome(state, outcome).get("if", f"state {self.describe(outcome)}"))

    def actions(self, state: str) -> list[Any]:
        return [] if self.is_goal(state) else [decoded(self.entries[state]["then"])]

    def results(self, state: str, action: Any) -> list[str]:
        return [self._keys[outcome["to"]] for outcome in self._outcomes(state)]

    def is_goal(self, state: str) -> bool:
        return self.entries.get(state, {}).get("goal") is True

    def cost(self, state: str, action: Any, outcome: str) -> float:
        cost: float = self._outcome(state, outcome).get("cost", 1)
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
        problem = StoredProblem(document["states"])
        super().__init__(problem, unfold(problem, lambda state: problem.actions(state)[0]))
        self.document = document

    def action(self, state: Any) -> Any:
        try:
            return super().action(stand_in(canonical_key(state)))
        except NoCanonicalKey as error:
            advice = "give its encoded value, or load the plan with its problem"
            raise StateNotCovered(f"{state!r} has no canonical key: {advice}") from error

    def action_in(self, problem: Problem[Any, Any], state: Any) -> Any:
        """The problem's own action, for one of its states that is not a goal."""
        entry = self.problem.entries.get(canonical_key(state, problem))
        if entry is None or entry.get("goal") is True:
            raise StateNotCovered(
                f"the plan does not cover the state {brief_state(problem, state)}"
            )
        for action in problem.actions(state):
            with suppress(NoCanonicalKey):
                if canonical_key(action, problem) == entry["then"]:
                    return action
        raise StateNotCovered(
            f"the plan's action {entry['then']} is not applicable in the state "
            f"{brief_state(problem, state)}"
        )

    def bound_to(self, problem: Problem[Any, Any]) -> StepTable | str:
        """The same steps with the problem's own values, or how the problem differs."""
        if canonical_key(problem.initial, problem) != self.problem.initial:
            start = brief_state(self.problem, self.problem.initial)
            return f"it starts in the state {start}, not in {brief_state(problem, problem.initial)}"
        try:
            steps = unfold(problem, lambda state: self.action_in(problem, state))
        except StateNotCovered as error:
            return str(error)
        if len(steps) != len(self.steps):
            return "its actions have other outcomes there, or its goal differs"
        return StepTable(problem, steps)

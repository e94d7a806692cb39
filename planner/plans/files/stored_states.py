"""The states of a plan file, as a policy that acts without its Python problem."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from planner.model.keys import NoCanonicalKey, canonical_key, stand_in
from planner.model.problem import Problem
from planner.plans.files.key_collisions import actions_meant
from planner.plans.files.keys import decoded
from planner.plans.policies.controller import Controller, ControllerNode, PerceptArm
from planner.plans.policies.graph import StepOdds
from planner.plans.policies.policy import not_applicable
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP, Branch, Step, numbering
from planner.plans.wording import Wording, brief_state
from planner.support.errors import GaveUp, StateNotCovered
from planner.support.wording import printable

if TYPE_CHECKING:
    from planner.plans.records import PlanFile

LONGEST_STATE = 300  # characters, in a message


class StoredStates(StepTable):
    """Its states are the keys of the problem's states, and it looks a state up by its key."""

    file: "PlanFile"

    def __init__(self, file: "PlanFile") -> None:
        entries = file["states"]
        self._keys = keys = [stand_in(entry["state"]) for entry in entries]
        self.entries, self.initial = dict(zip(keys, entries, strict=True)), keys[0]
        self.goals = [key for key, entry in self.entries.items() if entry.get("goal")]
        self.outcomes = {
            key: {keys[outcome["to"]]: outcome for outcome in entry.get("outcomes") or ()}
            for key, entry in self.entries.items()
        }
        marks = {"then_type", "ambiguous"}
        self.ambiguous = {key for key, entry in self.entries.items() if marks & entry.keys()}
        self.everywhere = file.get("everywhere", False)
        also = keys if self.everywhere else ()
        order, places = numbering(self.initial, self.outcomes.__getitem__, self.goals, also)
        steps = []
        for key in order:
            then, outcomes = self.entries[key]["then"], self.outcomes[key].items()
            branches = [Branch(to, each.get("cost", 1), places[to]) for to, each in outcomes]
            steps.append(Step(key, GIVE_UP if then is None else decoded(then), tuple(branches)))
        super().__init__(None, tuple(steps))

    def action(self, state: Any) -> Any:
        try:
            return super().action(stand_in(canonical_key(state)))
        except NoCanonicalKey as error:
            advice = "give its encoded value, or load the plan with its problem"
            raise StateNotCovered(f"{state!r} has no canonical key: {advice}") from error

    def runtime_data(self) -> dict[str, Any]:
        """The plan as `runtime.Table` takes it."""
        choices = self.actions.items()
        actions = dict.fromkeys(self.goals) | {s: a for s, a in choices if a is not GIVE_UP}
        return {"actions": actions, "given_up": [s for s, a in choices if a is GIVE_UP]}

    def _is_goal(self, state: str) -> bool:
        return state in self.entries and bool(self.entries[state].get("goal"))

    def _odds_of(self, step: Step) -> StepOdds:
        chances = dict.fromkeys(step.outcomes, 0.0)
        for outcome in self.entries[step.state].get("outcomes") or ():
            key = self._keys[outcome["to"]]
            chances[key] = chances[key] + outcome["chance"] if "chance" in outcome else 1.0
        total = sum(chances.values())
        return [(chances[outcome] / total, cost) for outcome, cost, _ in step.branches]

    @cached_property
    def controller(self) -> Controller | None:
        """The same as a controller, if its states are beliefs and the file has their percepts."""
        if not self.file.get("beliefs"):
            return None
        nodes = []
        for key, action, branches in self.steps:
            outcomes = self.outcomes[key].values()
            if not outcomes or not all("percept" in outcome for outcome in outcomes):
                return None
            arms = [
                PerceptArm(outcome["percept"], target, cost, outcome.get("if", ""))
                for outcome, (_, cost, target) in zip(outcomes, branches, strict=True)
            ]
            nodes.append(ControllerNode(action, tuple(arms)))
        return Controller(None, nodes, keyed=True)

    @cached_property
    def words(self) -> Wording:
        return _StoredWording(self)

    def brief(self, state: str) -> str:
        return printable(self.words.state(state)).removeprefix("state ")[:LONGEST_STATE]

    def outside_outcome(self, step: Step, outcome: str) -> Any:
        return decoded(outcome)

    def own_state(self, problem: Problem[Any, Any], state: Any) -> str:
        return canonical_key(state, problem)

    def action_in(self, problem: Problem[Any, Any], state: Any) -> Any:
        entry = self.entries.get(canonical_key(state, problem))
        if entry is None or entry.get("goal"):
            shown = brief_state(problem, state)
            raise StateNotCovered(f"the plan does not cover the state {shown}")
        if entry["then"] is None:
            raise GaveUp(f"the plan gives up in the state {brief_state(problem, state)}")
        meant = actions_meant(problem, state, entry, self.file["states"])
        if not meant:
            raise not_applicable(entry["then"], problem, state)
        if len(meant) > 1:
            shown = brief_state(problem, state)
            clash = f"several actions fit {entry['then']} in the state {shown}"
            warnings.warn(f"{clash}, and the plan takes the first", stacklevel=1)
        return meant[0]


class _StoredWording(Wording):
    """Words states, actions and outcomes as the file has them."""

    def __init__(self, table: StoredStates) -> None:
        super().__init__(None)
        self._entries, self._outcomes = table.entries, table.outcomes
        if any("if" in outcome for row in table.outcomes.values() for outcome in row.values()):
            self._describe_outcome, self.names_outcomes = self._condition, True

    def state(self, state: str) -> str:
        entry = self._entries.get(state)
        return entry["text"] if entry and "text" in entry else state.strip("'")

    def action(self, state: str, action: Any) -> str:
        entry = self._entries[state]
        return entry.get("then_text", str(entry["then"]).strip("'"))

    def _condition(self, state: str, action: Any, outcome: str) -> str:
        return self._outcomes[state][outcome].get("if", self.state(outcome))

    def _names(self, transitions: Sequence[Any], mixed: bool) -> list[str]:
        """The stored names, or else the stored changes, which hold only within one step."""
        if self.names_outcomes or mixed:
            return super()._names(transitions, mixed)
        return [self._outcomes[t[0]][t[2]].get("change") or self._whole(t) for t in transitions]

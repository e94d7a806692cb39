"""Follows what an agent that sees only percepts knows, as its run goes on."""

from typing import Any, NamedTuple

from planner.plans.policies.controller import Controller
from planner.plans.policies.steps import GOAL
from planner.support.errors import GoalReached, StateNotCovered
from planner.support.wording import brief

MOST_REMEMBERED = 10_000  # steps between beliefs

BeliefSteps = dict[tuple[Any, Any], Any]  # the percepts and next beliefs, by belief and action


class Place(NamedTuple):
    """Where a run over percepts stands: at a node, in a belief of the problem that it follows."""

    controller: Controller
    node: int  # the controller's memory, or `GOAL` once the run is over
    action: Any  # that was given last
    followed: Any  # None if the plan was loaded without it
    belief: Any
    given: Any  # the problem as the caller last gave it
    sensed: frozenset[str]
    known_steps: BeliefSteps  # of `followed`

    def after(self, percept: Any) -> "Place":
        """The next place. `StateNotCovered` refuses a percept that cannot be."""
        return self._moved(*decide(self.controller, self.node, percept), percept)

    def after_change(self, here: Any, given: Any, percept: Any) -> "Place":
        """The next place, as the changed problem tells it, if the last action applies there."""
        for action in here.actions(here.initial):
            if action == self.action:
                try:
                    decision = decide(self.controller, self.node, percept)
                except StateNotCovered:
                    decision = None, GOAL  # an empty rest of the plan, which will fail its check
                place = self._replace(action=action, followed=here, belief=here.initial)
                return place._replace(given=given, known_steps={})._moved(*decision, percept)
        return self.after(percept)

    def _moved(self, action: Any, target: int, percept: Any) -> "Place":
        controller, node, _, followed, belief, given, sensed, known_steps = self
        if followed is not None:
            belief = self._belief_after(percept)
        if (observed := controller.nodes[node].observed) and not sensed.issuperset(observed):
            sensed = sensed.union(observed)
        return Place(controller, target, action, followed, belief, given, sensed, known_steps)

    def _belief_after(self, percept: Any) -> Any:
        known_steps, key = self.known_steps, (self.belief, self.action)
        if (ways := known_steps.get(key)) is None:
            if len(known_steps) >= MOST_REMEMBERED:
                known_steps.clear()
            ways = known_steps[key] = self.followed.whole_percepts(*key)
        for seen, after in ways:
            if self.controller.can_be(seen, percept):
                return after
        known = self.followed.describe(self.belief)
        raise StateNotCovered(
            f"the percept {brief(percept)} cannot follow {self.action}, given {known}"
        )


def decide(controller: Controller, memory: Any, percept: Any) -> tuple[Any, int]:
    """The controller's action and memory, which are None and `GOAL` when the run is over."""
    try:
        return controller.act(memory, percept)
    except GoalReached:
        return None, GOAL

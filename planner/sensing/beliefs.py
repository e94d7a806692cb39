"""Planning without seeing: any problem, searched over the sets of states that might be true."""

from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic

from planner.dynamics import Dynamics, is_constrained
from planner.model import contract
from planner.model.aima import refuse_ignored, warn_of_ignored
from planner.model.hidden import HiddenProblem
from planner.model.keys import canonical_key, ordered
from planner.model.overrides import variant
from planner.model.problem import Problem, State
from planner.model.rewards import loss
from planner.plans.wording import Wording, state_text, steady
from planner.support.errors import ModelError, StateNotCovered, UsageError
from planner.support.wording import brief

if TYPE_CHECKING:
    from random import Random


class Sensing(Enum):
    """The first step of a plan whose initial states do not all look alike."""

    OBSERVE = "Observe"

    def __str__(self) -> str:
        return self.value


class BeliefProblem(HiddenProblem[frozenset[State], Any], Generic[State]):
    """`problem`, for an agent that starts in one of `initial` and sees only `percept(state)`.

    Without a percept function the agent is sensorless, and its plan is a sequence. A state of
    this problem is a belief: the frozenset of the states that may be the true one. An action must
    apply, and the goal must hold, in every member. A step costs the most that it can cost in any
    member. If the initial states give different percepts, the plan starts with the free action
    `BeliefProblem.OBSERVE`.
    """

    OBSERVE = Sensing.OBSERVE
    world: Problem[State, Any]

    def __init__(
        self,
        problem: Problem[State, Any],
        initial: Iterable[State] | None = None,
        percept: Callable[[State], Hashable] | None = None,
    ) -> None:
        if initial is None or not isinstance(problem, Problem):
            contract.require_problem(problem)
        if is_constrained(problem) and self.ruled is None:
            raise UsageError("put the rules on the BeliefProblem, and not on the problem within it")
        refuse_ignored(problem)
        warn_of_ignored(problem, stacklevel=2)
        if percept is not None and not callable(percept):
            raise UsageError(f"percept must be a function of a state, not {brief(percept)}")
        if initial is None:
            initial = [problem.initial]
        if isinstance(initial, str | bytes) or not isinstance(initial, Iterable):
            raise UsageError(f"initial must be a collection of states, such as [{brief(initial)}]")
        members = list(initial)
        if not members or not all(map(contract.is_hashable, members)):
            raise UsageError(f"initial must hold one or more hashable states, not {brief(members)}")
        self.world, self._percept = problem, percept
        self.initial = frozenset(members)
        self._latest: tuple[Any, Any, dict[frozenset[State], float]] = (None, None, {})
        self._costs_differ = [False]  # in a list, which a search's shallow copy shares

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_dynamics"}

    @cached_property
    def _dynamics(self) -> Dynamics:
        return Dynamics(self.world)

    def percept(self, state: State) -> Hashable:
        """What the agent sees in a true state: None, if it is sensorless."""
        seen = None if self._percept is None else self._percept(state)
        if not contract.is_hashable(seen):
            raise ModelError(
                f"the percept {brief(seen)} of state {brief(state)} is not hashable; return a tuple"
            )
        return seen

    def update(
        self, belief: frozenset[State], action: Any, percept: Hashable = None
    ) -> frozenset[State]:
        """The belief after acting and then perceiving: what to pass to `plan.action` next."""
        for outcome in self.results(belief, action):
            if self._percept_of(outcome) == percept:
                return outcome
        raise StateNotCovered(
            f"the percept {brief(percept)} cannot follow {action} in {self.describe(belief)}"
        )

    def actions(self, state: frozenset[State]) -> list[Any]:
        if state == self.initial and len(set(map(self.percept, state))) > 1:
            return [self.OBSERVE]
        first, *others = map(self._applicable, ordered(state, self))
        return [action for action in first if all(action in other for other in others)]

    def results(self, state: frozenset[State], action: Any) -> list[frozenset[State]]:
        return list(self._outcomes(state, action))

    def is_goal(self, state: frozenset[State]) -> bool:
        return all(map(self.world.is_goal, state))

    def cost(self, state: frozenset[State], action: Any, outcome: frozenset[State]) -> float:
        return self._outcomes(state, action)[outcome]

    def heuristic(self, state: frozenset[State]) -> float:
        """The largest estimate of a member, since a plan for the belief must solve each."""
        return max(
            0.0
            if self.world.is_goal(member)
            else contract.checked_estimate(self.world.heuristic(member), member)
            for member in state
        )

    def describe(self, state: frozenset[State]) -> str:
        texts = [state_text(self.world, member) for member in ordered(state, self)]
        separator = " | " if any("," in text for text in texts) else ", "
        return "{" + separator.join(text.removeprefix("state ") for text in texts) + "}"

    def describe_action(self, state: frozenset[State], action: Any) -> str:
        if action is self.OBSERVE:
            return str(action)
        return Wording(self.world).action(ordered(state, self)[0], action)

    def describe_outcome(
        self, state: frozenset[State], action: Any, outcome: frozenset[State]
    ) -> str:
        seen = self._percept_of(outcome)
        return f"percept {steady(str(seen), seen)}"

    def encode(self, value: object) -> object:
        return self.world.encode(value)

    def percepts(self, belief: frozenset[State], action: Any) -> list[tuple[Any, frozenset[State]]]:
        return [(self._percept_of(after), after) for after in self.results(belief, action)]

    def seen_in(self, action: Any, state: State) -> Hashable:
        return self.percept(state)

    def seen_from(self, state: State) -> Problem[State, Any]:
        return variant(self.world, initial=state)

    def starts(self) -> list[State]:
        return ordered(self.initial, self)

    def start_with(self, text: str) -> State:
        """The initial state that has this key or description."""
        for state in self.starts():
            if text.strip() in (canonical_key(state, self), state_text(self.world, state)):
                return state
        raise UsageError(f"--start {text} is not one of {self.describe(self.initial)}")

    def count_starts(self) -> int:
        return len(self.initial)

    def random_start(self, random: "Random") -> State:
        return random.choice(self.starts())

    def costs_are_seen(self) -> bool:
        """Whether the members of each belief have paid the same, in the steps met so far."""
        return not self._costs_differ[0]

    def only_looks(self, action: Any) -> bool:
        return action is self.OBSERVE

    def _percept_of(self, belief: frozenset[State]) -> Hashable:
        return self.percept(next(iter(belief)))

    def _applicable(self, member: State) -> list[Any]:
        return list(contract.checked_actions(self.world, member, self.world.actions(member)))

    def _outcomes(self, belief: frozenset[State], action: Any) -> dict[frozenset[State], float]:
        """The next beliefs and their costs. The latest are kept, as `cost` asks right after."""
        latest = self._latest
        if latest[0] is belief and latest[1] is action:
            return latest[2]
        members: dict[Hashable, set[State]] = {}
        costs: dict[Hashable, float] = {}
        for member in ordered(belief, self):
            for outcome, cost in self.true_steps(member, action):
                seen = self.percept(outcome)
                members.setdefault(seen, set()).add(outcome)
                if costs.setdefault(seen, cost) != cost:
                    costs[seen] = max(cost, costs[seen])
                    self._costs_differ[0] = True
        outcomes = {frozenset(states): costs[seen] for seen, states in members.items()}
        self._latest = belief, action, outcomes
        return outcomes

    def true_steps(self, member: State, action: Any) -> list[tuple[State, float]]:
        if action is self.OBSERVE:
            return [(member, 0)]
        problem, steps, dynamics = self.world, [], self._dynamics
        answer = dynamics.results(member, action)
        cost: float = 1
        for outcome in contract.checked_results(problem, member, action, answer):
            if not contract.is_hashable(outcome):
                raise contract.unhashable(member, action, outcome)
            if dynamics.cost is not None:
                cost = contract.step_cost(problem, member, action, outcome)
                contract.checked_cost(cost, member, action, outcome)
                if not cost and getattr(dynamics.cost, "__func__", None) is loss:
                    _refuse_a_gain(problem, member, action, outcome)
            steps.append((outcome, cost))
        if not steps:
            raise contract.no_outcome(member, action)
        return steps


def _refuse_a_gain(world: Any, state: Any, action: Any, outcome: Any) -> None:
    if (reward := world.reward(state, action, outcome)) > 0:
        raise UsageError(
            f"{action} gains {reward} in the state {world.describe(state)}, and with hidden facts "
            "only losses can be taken as costs; define `cost`"
        )

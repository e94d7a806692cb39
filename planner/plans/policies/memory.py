"""A policy that remembers what a problem's rules need, and is shown only the user's own states.

It is a policy for a product, whose states are the original's together with a memory. What is
remembered is the `Memory`'s own affair: the stage of a requirement, a count of faults, or a cost.
"""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import starmap
from typing import Any, Protocol, Self

from planner.dynamics import is_constrained
from planner.factored import is_task
from planner.model.keys import canonical_key, stand_in
from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.observer import Observer
from planner.plans.policies.policy import Policy, not_applicable
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GIVE_UP, Branch, Step, same_action
from planner.support.errors import UsageError


class Memory(Protocol):
    """Works out the states of a product from those of the original problem."""

    is_empty: bool  # then `first` gives the right state at any time

    def first(self, state: Any) -> Any: ...

    def following(self, before: Any, action: Any, state: Any) -> Any:
        """The product's state, after the action in `before` was seen to lead to this state."""

    def own_state(self, whole: Any) -> Any:
        """The original's state in one of the product's."""

    def own_action(self, action: Any) -> Any:
        """The original's action for one of the product's."""


class Wrapper(Policy):
    """Acts for `problem` by way of `inner`, which has the plan's figures and is what views show."""

    inner: Policy

    def __init__(self, problem: Any, inner: Policy) -> None:
        super().__init__(problem)
        self.task = self.ground = None
        self.inner, self.objective, self.file = inner, inner.objective, inner.file
        self.compact, self.exact = inner.compact, inner.exact
        self.explicit_size = inner.explicit_size

    def __len__(self) -> int:
        return len(self.inner)

    def around(self, inner: Policy) -> Self:
        """The same, around a policy that acts in fewer states."""
        other = copy(self)
        other.inner = inner
        return other

    def graph(self) -> PolicyGraph | None:
        return self.inner.graph()

    def prepare(self) -> None:
        self.inner.prepare()

    steps = property(lambda self: self.inner.steps)
    rules = property(lambda self: self.inner.rules)
    bounds = property(lambda self: self.inner.bounds)
    words = property(lambda self: self.inner.words)
    assumes_odds = property(lambda self: self.inner.assumes_odds)
    shows_states = property(lambda self: self.inner.shows_states)


class Remembering(Wrapper):
    """`inner` is a policy for the product. The memory is its last state there, and its action.

    Once the action's outcome has been `noted`, it is the new state alone.
    """

    def __init__(self, problem: Any, inner: Policy, memory: Memory) -> None:
        super().__init__(problem, inner)
        self.memory, self.remembers = memory, not memory.is_empty

    @cached_property
    def observer(self) -> Observer:
        return Observer(self.problem.inner.task)

    def state_of(self, observation: Any) -> Any:
        """The original's state. A file's memory reads observations for itself."""
        if self.problem is None:
            return observation
        return self.observer.state_of(self.problem.unwrapped(observation))

    def noted(self, memory: Any, observation: Any) -> Any:
        if not self.remembers or (memory and len(memory) == 1):
            return memory
        state = self.state_of(observation)
        if not memory:
            return (self.memory.first(state),)
        before, action = memory
        return (self.memory.following(before, action, state),)

    def act(self, memory: Any, observation: Any) -> tuple[Any, Any]:
        if not self.remembers:
            return self.action(observation), None
        (whole,) = self.noted(memory, observation)
        action = self.inner.action(whole)
        return self.given_action(action), (whole, action)

    def action(self, state: Any) -> Any:
        if self.remembers:
            raise UsageError(
                "this plan must remember its run, so one state does not tell its action: "
                "give each state in turn to Executor(plan).step"
            )
        return self.given_action(self.inner.action(self.memory.first(self.state_of(state))))

    def given_action(self, action: Any) -> Any:
        if action is GIVE_UP or self.problem is None:
            return action
        return self.problem.given_action(self.memory.own_action(action))

    @cached_property
    def steps(self) -> tuple[Step, ...]:  # type: ignore[override]
        """In the user's own states, so that several may have the same one."""
        return self.given_steps(self.inner.steps)

    def given_steps(self, steps: Sequence[Step]) -> tuple[Step, ...]:
        def own(whole: Any) -> Any:
            state = self.memory.own_state(whole)
            return state if self.problem is None else self.problem.given_state(state)

        def given(state: Any, action: Any, branches: Sequence[Branch]) -> Step:
            ways = [Branch(own(outcome), cost, target) for outcome, cost, target in branches]
            return Step(own(state), self.given_action(action), tuple(ways))

        return tuple(starmap(given, steps))

    @cached_property
    def rules(self) -> tuple[Rule, ...]:  # type: ignore[override]
        own = self.given_action
        return tuple(
            [Rule(x.condition, own(x.action), x.targets, x.ranges) for x in self.inner.rules]
        )


class Relayed(Wrapper):
    """A policy as it acts on another problem than its own. It sees only what a user would give."""

    def __init__(self, problem: Any, inner: Policy, first: Any = None) -> None:
        super().__init__(problem, inner)
        self._first = inner.start() if first is None else first  # it may take over in mid-run
        self.remembers, self._is_tracked = inner.remembers, is_constrained(problem)
        self._original = problem.original if self._is_tracked else problem

    @cached_property
    def observer(self) -> Observer:
        return Observer(self._original if is_task(self._original) else None)

    def _state(self, observation: Any) -> Any:
        seen = self.problem.unwrapped(observation) if self._is_tracked else observation
        return self.observer.state_of(seen)

    def _passed_on(self, state: Any) -> Any:
        original, own = self._original, self.inner.problem
        if own is original:
            return state
        if is_constrained(own) and own.original is original:
            return own.initial._replace(state=state)
        if is_task(original):
            return original.observed(state)
        return stand_in(canonical_key(state, original)) if own is None else state

    def start(self) -> Any:
        return self._first

    def noted(self, memory: Any, observation: Any) -> Any:
        if not self.remembers:
            return memory
        return self.inner.noted(memory, self._passed_on(self._state(observation)))

    def act(self, memory: Any, observation: Any) -> tuple[Any, Any]:
        state = self._state(observation)
        action, memory = self.inner.act(memory, self._passed_on(state))
        return self._own(state, action), memory

    def action(self, observation: Any) -> Any:
        state = self._state(observation)
        return self._own(state, self.inner.action(self._passed_on(state)))

    def _own(self, state: Any, action: Any) -> Any:
        original = self._original
        found = same_action(original, state, action, self.inner.problem)
        if not found and is_task(original):
            found = [own for own in original.actions(state) if own.name == str(action)]
        if not found:
            raise not_applicable(action, original, state)
        return self.problem.given_action(found[0]) if self._is_tracked else found[0]

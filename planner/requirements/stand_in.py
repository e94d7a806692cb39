"""How a problem with rules stands in for the problem that its user gave."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, NoReturn, Self

from planner.factored.expressions import Rational
from planner.support.errors import UsageError


class Origin(NamedTuple):
    """The problem as its user gave it, and the `calls` that have put the rules on it."""

    given: Any
    calls: tuple[tuple[Callable[..., Any], tuple[Any, ...]], ...] | None = ()


class Tracked(NamedTuple):
    """A state of the original problem, with what the run before it has left to remember.

    `memory` is None once a requirement is broken, or the budget passed.
    """

    state: Any
    memory: Any
    faults: int = 0
    spent: Rational = 0


class StandIn:
    """Goes between the `given` problem and `original`, and offers what a given task does."""

    given: Any
    original: Any
    origin: Origin
    rules: Any
    inner: Any
    initial: Tracked

    def unwrapped(self, state: Any) -> Any:
        """A state of `original`, or an observation of one, for whatever a user may pass."""
        if type(state) is Tracked:
            return state.state
        given = self.given
        if type(state) is bytes and given is not self.original and len(state) == len(given.initial):
            return given.observed(state)
        return state

    def given_state(self, state: Any) -> Any:
        """The user's own state for one of `original`'s, if it can hold as much; else this one's."""
        given, own = self.given, self.inner.task
        if given is self.original or own is None:
            return state
        if not self._is_extension:
            return self.initial._replace(state=state)
        basic = [fact for fact in own.true_facts(state) if fact < own.ground.basic_count]
        return given.transitions.pack(basic, own.numbers(state))

    @cached_property
    def _is_extension(self) -> bool:
        one, other = self.given.ground, self.original.ground
        facts = one.facts[: one.basic_count], other.facts[: other.basic_count]
        return bool(facts[0] == facts[1] and one.numbers == other.numbers)

    def given_action(self, action: Any) -> Any:
        return self._given_actions.get(action, action) if self._given_actions else action

    @cached_property
    def _given_actions(self) -> dict[Any, Any]:
        task = self.inner.task
        if task is None or task.ground.actions is self.given.ground.actions:
            return {}
        return {action: action for action in self.given.ground.actions}

    # What a task offers

    def _task(self, name: str) -> Any:
        if self.inner.task is None:
            raise UsageError(f"only a task from PDDL or from a Model has {name}")
        return self.inner.task

    def state_of(self, state: Any) -> Tracked:
        """The state with these atoms or values, as it is at the start of a run."""
        own = self.unwrapped(state)
        packed = own if type(own) is bytes else self._task("state_of").state_of(own)
        return self.initial._replace(state=packed)

    def values(self, state: Any) -> Any:
        """A `Model`'s state as a dictionary."""
        return self._task("values").values(self.unwrapped(state))

    def atoms(self, state: Any) -> Any:
        """The atoms that hold in a state."""
        return self._task("atoms").atoms(self.unwrapped(state))

    def observed(self, state: Any) -> Any:
        """The state as its user would give it to an `Executor`."""
        own, task = self.unwrapped(state), self.inner.task
        return own if task is None else task.observed(own)

    @property
    def initial_facts(self) -> Any:
        return self._task("initial_facts").initial_facts

    def replace(self, *, initial: Any = None, goal: Any = None) -> Self:
        """The same rules, on the task with another start or goal: see `Task.replace`."""
        task, calls = self._task("replace"), self.origin.calls
        if type(initial) is Tracked:
            own = initial.state
            initial = task.values(own) if task.ground.vocabulary else self._all_facts(own)
        if calls is None and goal is None and task.ground.vocabulary:
            return type(self)(task.replace(initial=initial), self.rules)  # type: ignore[call-arg]
        if calls is None:
            raise UsageError("this problem cannot be replaced: put its rules on the changed task")
        problem = self.given.replace(initial=initial, goal=goal)
        for function, arguments in calls:
            problem = function(problem, *arguments)
        return problem  # type: ignore[no-any-return]

    def _all_facts(self, state: bytes) -> list[str]:
        task = self._task("facts")
        return [*task.atoms(state), *task.ground.static]

    def to_pddl(self, *, numbers: bool | None = None) -> NoReturn:
        raise UsageError(
            "a problem with requirements or limits cannot be written as PDDL, which would lose "
            "them; problem.given.to_pddl() writes the task without the rules that were put on it"
        )

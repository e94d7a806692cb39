"""A policy that remembers what a problem's rules need, and is shown only the user's own states."""

from typing import TYPE_CHECKING, Any, Protocol

from planner.factored import is_task
from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.observer import Observer
from planner.plans.policies.policy import Policy
from planner.requirements.constrained import Constrained, Tracked, Way
from planner.support.errors import StateNotCovered, UsageError

if TYPE_CHECKING:
    from planner.factored.ground import GroundAction
    from planner.factored.task import Task


class Memory(Protocol):
    """Works out the states of a product from those of the original problem."""

    def first(self, state: Any) -> Any: ...

    def following(self, before: Any, action: Any, state: Any) -> Any:
        """The product's state, after the action in `before` was seen to lead to this state."""

    def own(self, action: Any) -> Any:
        """The original's action for one of the product's."""


class TrackedMemory:
    def __init__(self, product: Constrained) -> None:
        self._product = product

    def first(self, state: Any) -> Tracked:
        return self._product.initial._replace(state=state)

    def following(self, before: Tracked, action: Any, state: Any) -> Tracked:
        product = self._product
        ways = product.ways(before, action)
        way = next((way for way in ways if way.outcome == state), None)
        if way is None and product.rules[1:] != (None, None):
            raise _unexpected(action, product.original.describe(state))
        memory = product.reader.after(before.memory, before.state)
        return product.following(before, memory, way or Way(state, 0, 0, 0))

    def own(self, action: Any) -> Any:
        return action


class GroundMemory:
    """The product has its own facts and numbers after those of the task."""

    def __init__(self, task: "Task", product: "Task", origins: list[int]) -> None:
        self._task, self._product, self._origins = task, product, origins

    def first(self, state: bytes) -> bytes:
        return self._joined(state, self._product.initial)

    def following(self, before: bytes, action: "GroundAction", state: bytes) -> bytes:
        outcomes = self._product.results(before, action)
        joined = [self._joined(state, outcome) for outcome in outcomes]
        fitting = [x for x, outcome in zip(joined, outcomes, strict=True) if x == outcome]
        if not fitting and len(set(joined)) > 1:  # then the facts alone may tell the outcome
            facts = self._facts(self._task, state)
            pairs = zip(joined, outcomes, strict=True)
            joined = [x for x, outcome in pairs if self._facts(self._product, outcome) == facts]
            if len(set(joined)) != 1:
                raise _unexpected(action, self._task.describe(state))
        return (fitting or joined)[0]

    def _facts(self, task: "Task", state: bytes) -> list[int]:
        return [fact for fact in task.true_facts(state) if fact < self._task.ground.basic_count]

    def _joined(self, state: bytes, remembering: bytes) -> bytes:
        """The state of the task, with the memory of this state of the product."""
        task, product = self._task, self._product
        low, high = task.ground.basic_count, product.ground.basic_count
        facts = [fact for fact in product.true_facts(remembering) if low <= fact < high]
        numbers = task.numbers(state) + product.numbers(remembering)[len(task.ground.numbers) :]
        return product.transitions.pack(self._facts(task, state) + facts, numbers)

    def own(self, action: "GroundAction") -> Any:
        return self._task.ground.actions[self._origins[action.index]]


def _unexpected(action: Any, state: str) -> StateNotCovered:
    return StateNotCovered(
        f"{action} does not lead to the state {state}, so its faults and its cost cannot be counted"
    )


class Remembering(Policy):
    """`inner` is a policy for the product. The memory is its last state there, and its action."""

    def __init__(self, problem: Constrained, inner: Policy, memory: Memory) -> None:
        super().__init__(problem)
        self.inner, self.memory, self.objective = inner, memory, inner.objective
        self._observer = Observer(problem.inner.task)

    def __len__(self) -> int:
        return len(self.inner)

    def act(self, memory: Any, observation: Any) -> tuple[Any, Any]:
        state = self._observer.state_of(observation)
        whole = self.memory.following(*memory, state) if memory else self.memory.first(state)
        action = self.inner.action(whole)
        return self.memory.own(action), (whole, action)

    def action(self, state: Any) -> Any:
        raise UsageError("this plan remembers its run, so it needs Executor(plan).step(state)")

    def graph(self) -> PolicyGraph | None:
        return self.inner.graph()


class Relayed(Policy):
    """A policy as a checker runs it on another problem: it sees only what its user would."""

    def __init__(self, problem: Any, policy: Policy) -> None:
        super().__init__(problem)
        self._policy, self._is_tracked = policy, isinstance(problem, Constrained)
        self._original = problem.original if self._is_tracked else problem
        own = policy.problem.original if isinstance(policy, Remembering) else policy.problem
        self._translates = is_task(self._original) and own is not self._original

    def __len__(self) -> int:
        return len(self._policy)

    def start(self) -> Any:
        return self._policy.start()

    def act(self, memory: Any, observation: Any) -> tuple[Any, Any]:
        original, state = self._original, observation.state if self._is_tracked else observation
        if not self._translates:
            return self._policy.act(memory, state)
        action, memory = self._policy.act(memory, original.observed(state))
        named = [own for own in original.actions(state) if own.name == action.name]
        return next((own for own in named if own == action), named[0] if named else action), memory

    def action(self, state: Any) -> Any:
        return self.act(self.start(), state)[0]

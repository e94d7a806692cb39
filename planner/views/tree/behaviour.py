"""A plan as a py_trees behaviour tree. Only this module imports that library."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence
from py_trees.decorators import Decorator

from planner.model.keys import canonical_key, stand_in
from planner.plans.files.stored_rules import IndexedRules, StoredRules
from planner.plans.files.stored_states import StoredStates
from planner.plans.policies.controller import Controller
from planner.plans.policies.memory import Relayed, Remembering
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP
from planner.support.errors import GaveUp, GoalReached, PlannerError, StateNotCovered, UsageError
from planner.support.wording import brief, printable
from planner.views.tree.decisions import DONE, Decisions
from planner.views.tree.forms import best_tree
from planner.views.tree.nodes import Condition, Node, condition_text

Act = Callable[[Any], Status]


class Run:
    """What the behaviours of one tree share: the state last seen, and the plan's action there.

    The tests are exact only along the plan's runs, so the `proved` policy vouches for each action.
    """

    def __init__(self, policy: Policy, proved: Policy, act: Act, look: Callable[[], Any]) -> None:
        self.policy, self._proved, self.act, self._look = policy, proved, act, look
        self.decisions = Decisions(proved if isinstance(proved, Controller) else policy)
        proved.prepare()
        self.reset()

    def reset(self) -> None:
        self._memory = self._proved.start()
        self._last: Any = None  # the memory of `policy`, which the proved one may do without
        self.state: Any = None  # as the tree's tests read it
        self.action: Any = None
        self.label, self.is_over = "", False

    def advance(self) -> None:
        """Look, and let the plan choose. `StateNotCovered` if it has no action."""
        before, by_percepts = self._memory, isinstance(self._proved, Controller)
        seen = None if by_percepts and before is None else self._look()
        seen = list(seen) if isinstance(seen, Iterator) else seen
        self.state, self.label = None, ""
        try:
            self.action, self._memory = self._proved.act(before, seen)
        except (GoalReached, GaveUp) as end:
            if isinstance(end, GaveUp) and self.policy.objective != "reward":
                raise
            self.is_over = True
            return
        if by_percepts:
            self.state, self.label = (before, self._memory), self.decisions.node_label(self._memory)
            return
        with suppress(PlannerError):  # as it may be, off the plan's own runs
            state, choice = self._choice(seen)
            if str(choice) == str(self.action):
                self.state, self.label = state, self.decisions.label(state, choice)

    def _choice(self, seen: Any) -> tuple[Any, Any]:
        """The state with the memory in it, and what the policy that the tree shows does there."""
        policy = self.policy
        while policy.inner is not None:
            if isinstance(policy, Relayed):
                seen = policy._passed_on(policy._state(seen))
            elif isinstance(policy, Remembering):
                noted = policy.noted(self._last, seen)
                seen = noted[0] if noted else policy.memory.first(policy.state_of(seen))
            policy = policy.inner
        self._last = None
        choice = policy.action(seen)
        self._last = (seen, choice) if self.policy.remembers else None
        if isinstance(policy, StoredRules) and isinstance(policy.runner, IndexedRules):
            return policy.runner.last_matched, choice
        if isinstance(policy, StoredStates):
            return stand_in(canonical_key(seen) if policy is self.policy else seen), choice
        return policy.observer.state_of(seen), choice


class UntilGoal(Decorator):
    """The root. It runs one step after another, and begins a new run whenever it is entered."""

    def __init__(self, run: Run, step: Behaviour) -> None:
        super().__init__(printable(f"{run.policy.name}: until the goal holds"), step)
        self._run = run

    def initialise(self) -> None:
        self._run.reset()

    def update(self) -> Status:
        is_stepping = self.decorated.status is Status.SUCCESS and not self._run.is_over
        self.feedback_message = self.decorated.children[0].feedback_message
        return Status.RUNNING if is_stepping else self.decorated.status


class Look(Behaviour):
    """Observes the world. It fails where the plan has no action, and says why."""

    def __init__(self, run: Run) -> None:
        super().__init__("look")
        self._run = run

    def update(self) -> Status:
        try:
            self._run.advance()
        except StateNotCovered as error:
            self.feedback_message = str(error)
            return Status.FAILURE
        self.feedback_message = ""
        return Status.SUCCESS


class Check(Behaviour):
    """A condition on what was last seen."""

    def __init__(self, name: str, holds: Callable[[], bool]) -> None:
        super().__init__(printable(f"{name}?"))
        self._holds = holds

    def update(self) -> Status:
        return Status.SUCCESS if self._holds() else Status.FAILURE


class Do(Behaviour):
    """An action, if it is the plan's. Without a label, it is whichever action that is.

    An action that fails has ended too, and the next look tells its outcome. So that is a success.
    """

    def __init__(self, run: Run, label: str | None) -> None:
        super().__init__(printable(label or "as the plan says, off its own runs"))
        self._run, self._label = run, label

    def update(self) -> Status:
        if self._label not in (None, self._run.label):
            return Status.FAILURE
        status = self._run.act(self._run.action)
        if status not in (Status.RUNNING, Status.SUCCESS, Status.FAILURE):
            wanted = "Status.RUNNING, Status.SUCCESS or Status.FAILURE"
            raise UsageError(f"act gave {brief(status)} for {self._run.action}, and not {wanted}")
        self.feedback_message = "it failed" if status is Status.FAILURE else ""
        return Status.RUNNING if status is Status.RUNNING else Status.SUCCESS


def behaviour_tree(policy: Policy, proved: Policy, act: Act, look: Callable[[], Any]) -> Behaviour:
    """The root. Each composite has a memory, so a running action is ticked on with no new look."""
    for name, function in ("act", act), ("look", look):
        if not callable(function):
            raise UsageError(f"{name} must be a function, not {brief(function)}")
    run = Run(policy, proved, act, look)

    def check(condition: Condition) -> Check:
        def holds() -> bool:
            state = run.state
            return state is not None and all(x.passes(x.part.read(state)) for x in condition)

        return Check(condition_text(condition), holds)

    def arms(node: Node) -> list[Behaviour]:
        found: list[Behaviour] = []
        for condition, child in node.arms or [((), node)]:
            if child.arms or child.action not in (DONE, str(GIVE_UP)):  # a look has seen to those
                body = (
                    Selector("choose", True, arms(child)) if child.arms else Do(run, child.action)
                )
                found.append(Sequence("if", True, [check(condition), body]) if condition else body)
        return found

    arrived = Check("goal reached", lambda: run.is_over)
    choices = [arrived, *arms(best_tree(run.decisions).tree), Do(run, None)]
    return UntilGoal(run, Sequence("step", True, [Look(run), Selector("choose", True, choices)]))

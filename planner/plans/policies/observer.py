"""Reads what an agent observes as a state of its task."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from planner.factored.ground import NARROWED
from planner.plans import runtime
from planner.support.errors import StateNotCovered, UsageError
from planner.support.wording import brief, suggestion

if TYPE_CHECKING:
    from planner.factored.task import Task


class Departed(StateNotCovered):
    """A fact is seen to differ from what the task takes for granted. `facts` is all that holds."""

    def __init__(self, message: str, facts: frozenset[str] = frozenset()) -> None:
        super().__init__(message)
        self.facts = facts


class Observer:
    """Reads observations as the states of a task, or of any other problem if there is no task."""

    def __init__(self, task: "Task | None") -> None:
        self._task = task

    @cached_property
    def world(self) -> runtime.World:
        assert self._task is not None
        return runtime.World(self._task.ground.assumptions())

    def state_of(self, state: Any) -> Any:
        """The state that an observation stands for. `Departed` if the task has no such state."""
        if (task := self._task) is None:
            return frozenset(state) if type(state) is set else state  # equal, and hashable
        if type(state) is bytes and len(state) == len(task.initial):
            return state
        try:
            if task.ground.vocabulary is None:
                facts, values = self.world.read(state)
                if not values:
                    return task.state_of(facts)
                places, count = task.ground.fact_numbers, task.ground.basic_count
                basic = [places[atom] for atom in facts if places.get(atom, count) < count]
                return task.transitions.pack(basic, list(values.values()))
            if type(state) is dict or isinstance(state, Mapping):  # the first test is quicker
                return task.state_of(state)
            raise StateNotCovered(f"{brief(state)} is not a state: give a dictionary of values")
        except runtime.Departure as error:
            message = f"the plan does not cover this state: {error}"
            if error.atom:
                ground = task.ground
                known = [*ground.facts[: ground.named_count], *sorted(ground.static)]
                message += NARROWED if ground.narrowed else suggestion(error.atom, known)
            raise Departed(message, frozenset(error.facts)) from None
        except (UsageError, runtime.Unreadable) as error:
            raise StateNotCovered(f"the plan does not cover this state: {error}") from None

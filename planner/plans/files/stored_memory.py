"""The policy of a plan file that has a memory."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from planner.model.keys import canonical_key, stand_in
from planner.plans.files.keys import decoded
from planner.plans.files.stored_rules import IndexedRules, StoredRules, translated
from planner.plans.files.stored_states import StoredStates
from planner.plans.policies.memory import Remembering
from planner.plans.policies.steps import Step
from planner.plans.runtime import World
from planner.plans.runtime_memory import RulesWithMemory, TableWithMemory

if TYPE_CHECKING:
    from planner.plans.records import MemoryEntry, PlanFile

APART = "\0"  # between a state's key and the number of a memory; no key has it


def add_step_memory(file: "PlanFile", states: Sequence[Any], problem: Any, needed: bool) -> None:
    """Give the file's entries, which are for these tracked states, the original's own keys."""
    task, numbers = problem.inner.task, dict[Any, int]()
    memory: MemoryEntry = {} if needed else {"needed": False}
    if task is not None and task.ground.vocabulary:
        memory["variables"] = True
    elif task is not None:
        memory["world"] = task.ground.assumptions()
    table = _table({"actions": {}, "given_up": [], "next": {}}, memory)
    for entry, tracked in zip(file["states"], states, strict=True):
        own = table.keyed(task.observed(tracked.state)) if task else tracked.state
        entry["state"] = canonical_key(own, problem)
        entry["memory"] = numbers.setdefault(tracked[1:], len(numbers))
        if task is not None and entry.get("then"):
            entry["then"] = canonical_key(entry.pop("then_text"))
    file["version"], file["memory"] = 3, memory


def _table(steps: dict[str, Any], memory: "MemoryEntry") -> TableWithMemory:
    return TableWithMemory(steps | _reading(memory), canonical_key)


def _reading(memory: "MemoryEntry") -> dict[str, Any]:
    return {"world": memory.get("world"), "variables": memory.get("variables", False)}


def is_readable(file: "PlanFile") -> bool:
    """Whether the file's memory is of the right kind for its plan."""
    memory = file["memory"]
    if "rules" in file:
        return memory.keys() >= {"facts", "numbers", "initial", "initial_numbers", "actions"}
    try:
        return "states" in file and ("world" not in memory or bool(World(memory["world"])))
    except (LookupError, TypeError, ValueError, AttributeError):
        return False


class _Runner(IndexedRules, RulesWithMemory):
    pass


class _StoredMemory:
    """The `Memory` of a file's policy, whose `runner` does the work as it does in an export."""

    def __init__(self, policy: "ProductRules | ProductStates") -> None:
        self._policy, self.is_empty = policy, not policy.file["memory"].get("needed", True)

    def first(self, state: Any) -> Any:
        return translated(self._policy.runner.first, state)

    def following(self, before: Any, action: Any, state: Any) -> Any:
        return translated(lambda seen: self._policy.runner.following(before, action, seen), state)

    def own_state(self, whole: Any) -> Any:
        return stand_in(whole.partition(APART)[0])

    def own_action(self, action: Any) -> Any:
        return action


class ProductRules(StoredRules):
    @cached_property
    def runner(self) -> RulesWithMemory:
        return _Runner(self)


class ProductStates(StoredStates):
    """Each of its keys is that of a state, and then the number of a memory."""

    def __init__(self, file: "PlanFile") -> None:
        entries: Any = [
            {"text": x["state"].strip("'"), **x, "state": f"{x['state']}{APART}{x.get('memory')}"}
            for x in file["states"]
        ]
        super().__init__(file | {"states": entries})

    def runtime_data(self) -> dict[str, Any]:
        """The plan as `TableWithMemory` takes it. If no memory is needed, any step is a start."""
        memory = self.file["memory"]
        first = self.initial.partition(APART)[2]
        starts = [self.initial] if memory.get("needed", True) else self.entries
        if (
            "rewards" in self.file
        ):  # its start may have been drawn, which leaves the memory as it is
            starts = [*starts, *[key for key in self.entries if key.partition(APART)[2] == first]]
        rows = {"": starts, **self.outcomes}.items()
        following = {at: {key.partition(APART)[0]: key for key in keys} for at, keys in rows}
        return super().runtime_data() | {"next": following} | _reading(memory)

    @cached_property
    def runner(self) -> TableWithMemory:
        return TableWithMemory(self.runtime_data(), canonical_key)

    def action(self, state: Any) -> Any:
        return super().action(stand_in(state))

    def outside_outcome(self, step: Step, outcome: str) -> Any:
        return decoded(outcome.partition(APART)[0])


def remembering(policy: "ProductRules | ProductStates") -> Remembering:
    return Remembering(None, policy, _StoredMemory(policy))

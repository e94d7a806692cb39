"""How a ground product keeps its memory, in the form that a plan file gives it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from planner.factored.ground import GroundAction, GroundTask, Outcome
from planner.plans.files.stored_numbers import expression_entry, value_entry

if TYPE_CHECKING:
    from planner.plans.records import MemoryEntry


def memory_entry(task: GroundTask, names: set[str], spell: Callable[[int], str]) -> "MemoryEntry":
    """How the actions of these names keep a product's memory. `spell` words each literal."""
    first_fact, first_number = task.seen_counts

    def written(outcome: Outcome, least_fact: int, least_number: int) -> list[Any]:
        changes = []
        for change in outcome.changes():
            adds, deletes = [
                [task.facts[fact] for fact in facts if fact >= least_fact]
                for facts in (change.adds, change.deletes)
            ]
            assignments = [
                [task.numbers[number].name, expression_entry(value, task.numbers, spell), relative]
                for number, value, relative in change.assignments
                if number >= least_number
            ]
            if adds or deletes or assignments:
                condition = list(map(spell, change.condition))
                changes.append([condition, adds, deletes, assignments])
        return changes

    named: dict[str, list[GroundAction]] = {}
    for action in task.actions:
        if action.name in names:
            named.setdefault(action.name, []).append(action)
    actions: dict[str, Any] = {}
    for name, ways in named.items():
        kept = [written(x, first_fact, first_number) for way in ways for x in way.outcomes]
        if any(changes != kept[0] for changes in kept):  # then the outcome must be recognised
            actions[name] = [
                {
                    "if": list(map(spell, way.precondition)),
                    "outcomes": [written(outcome, 0, 0) for outcome in way.outcomes],
                }
                for way in ways
            ]
        elif kept[0]:
            actions[name] = [{"if": [], "outcomes": kept[:1]}]
    return {
        "facts": {atom: (yes, no) for atom, (yes, no) in task.memory.items()},
        "numbers": [tuple(number) for number in task.numbers[first_number:]],  # type: ignore[misc]
        "initial": [task.facts[fact] for fact in task.initial if fact >= first_fact],
        "initial_numbers": list(map(value_entry, task.initial_numbers[first_number:])),
        "actions": actions,
    }

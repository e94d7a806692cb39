"""Looks for a step whose cost depends on the state and is negative, before any search starts.

A search that ends early might not meet it, and would then call a plan the cheapest that is not.
"""

from contextlib import suppress

from planner.factored.arithmetic import NumberTooLarge
from planner.factored.formulas import predicate_of
from planner.factored.ground import GroundTask
from planner.factored.transitions import ActionIndex, Transitions
from planner.pddl.errors import IMPROVING, UNIT_COST_HINT
from planner.pddl.reading.syntax import LiftedTask
from planner.support.errors import ModelError
from planner.support.limits import Limits

MOST_STEPS = 20_000  # some hundredths of a second


def first_gain(task: GroundTask, lifted: LiftedTask, limits: Limits) -> str:
    """Such a step among the first of a breadth-first search, or "". Without rewards, an error."""
    transitions, index = Transitions(task), ActionIndex(task, limits)
    todo = [transitions.pack(task.initial, task.initial_numbers)]
    seen, steps = set(todo), 0
    for state in todo:
        for action in index.applicable(state):
            limits.check()
            if (steps := steps + len(action.outcomes)) > MOST_STEPS:
                return ""
            try:
                with suppress(NumberTooLarge):
                    fresh = [x for x, _ in transitions.results(state, action) if x not in seen]
                    todo += fresh
                    seen.update(fresh)
            except ModelError:
                if lifted.rewards:
                    return f"{action.name} can gain"
                named = [x for x in lifted.actions if x.name == predicate_of(action.name)]
                cause = f"a cost of {action.name} can be negative, and {IMPROVING}"
                raise named[action.schema or 0].place.error(cause + UNIT_COST_HINT) from None
    return ""

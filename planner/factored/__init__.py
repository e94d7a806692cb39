"""Tasks whose states are sets of facts: their data, their successors and their heuristics.

This module imports none of that, so that a Python problem starts sooner.
"""

import sys
from typing import TYPE_CHECKING, TypeGuard

if TYPE_CHECKING:
    from planner.factored.task import Task

HEURISTIC_NAMES = ("blind", "hmax", "lmcut", "hadd", "ff")


def is_task(problem: object) -> TypeGuard["Task"]:
    """Whether this is a `Task`, of which there can be none before its module is imported."""
    return getattr(sys.modules.get("planner.factored.task"), "Task", None) in type(problem).__mro__

"""From PDDL text to a factored task: `reading`, then `grounding`."""

from planner.factored.task import Task
from planner.pddl.errors import PddlError, PddlWarning
from planner.pddl.loading import load_pddl, parse_pddl

__all__ = ["PddlError", "PddlWarning", "Task", "load_pddl", "parse_pddl"]

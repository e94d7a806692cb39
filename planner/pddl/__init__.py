"""From PDDL text to a grounded task with compiled kernels.

The stages, in order: tokens, reader (with names and formulas), reachability (with joins),
grounding (with conditions, instances and effects), and task (with transitions).
"""

from planner.pddl.errors import PddlError, PddlWarning
from planner.pddl.loading import load_pddl, parse_pddl
from planner.pddl.task import Task

__all__ = ["PddlError", "PddlWarning", "Task", "load_pddl", "parse_pddl"]

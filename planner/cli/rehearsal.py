"""Finds, before a batch starts, the options that `planner solve` is bound to refuse."""

import warnings
from collections.abc import Iterable
from typing import Any

from planner.batch.columns import LIMITS, RULES, SWITCHES
from planner.batch.solve_job import SolveJob
from planner.cli.bundled import problem_in
from planner.cli.loading import load_problem
from planner.loading import parse_pddl
from planner.solving import solve
from planner.support.arguments import PYTHON_FILE
from planner.support.errors import UsageError

# What is refused for a plain PDDL task is refused for any problem.
_STAND_IN = """(define (domain d) (:requirements :strips) (:predicates (g))
(:action a :parameters () :precondition (and) :effect (g)))
(define (problem p) (:domain d) (:init) (:goal (g)))"""


def rehearse(jobs: Iterable[SolveJob]) -> None:
    """Put each set of options to `solve` itself, with a small problem of the same kind."""
    tried = set()
    for job in jobs:
        task = job.task
        bundled = None if task.domain else problem_in(task.problem)
        is_python = not task.domain and bool(PYTHON_FILE.fullmatch(task.problem))
        options: dict[str, Any] = {x: job.options[x] for x in job.options if x not in LIMITS}
        if (case := (bundled, is_python, *options.items())) in tried:
            continue
        tried.add(case)
        reading = {switch: options.pop(switch, False) for switch in SWITCHES}
        texts, *limits = options.pop("require", ()), *[options.pop(x, None) for x in RULES[1:]]
        try:
            if is_python and reading["unit_cost"]:
                raise UsageError(f"unit_cost is for PDDL, and {task.problem} gives its own costs")
            with warnings.catch_warnings(action="ignore"):  # each run gives its own
                problem = (
                    load_problem([bundled], **reading)
                    if bundled
                    else parse_pddl(_STAND_IN, **reading)
                )
                if (bundled and texts) or limits != [None, None]:
                    from planner.cli.rules import with_rules

                    problem = with_rules(problem, texts if bundled else (), *limits)
                solve(problem, time_limit=0, **options)
        except UsageError as error:
            raise UsageError(f"{task.place}: {error}") from None

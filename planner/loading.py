"""From PDDL files or text to a task."""

import os
import warnings
from typing import Any

from planner.factored.task import Task
from planner.pddl.errors import PddlWarning
from planner.pddl.reading.names import Names
from planner.pddl.reading.tokens import SourceText, read_file
from planner.pddl.source import PddlSource
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.process import no_collections


def load_pddl(
    domain: str | os.PathLike[str],
    problem: str | os.PathLike[str] | None = None,
    *,
    strict: bool = False,
    lenient: bool = False,
    unit_cost: bool = False,
    limits: Limits | None = None,
    whole: bool = False,
) -> Task | Any:
    """Read and ground the task in a domain file and a problem file, or in one file with both.

    A fault raises `PddlError`, and so does a slip that can change the answer, unless `lenient`.
    A harmless slip is a `PddlWarning`, or an error too with `strict`. With `unit_cost`, each step
    costs 1 whatever the metric, rewards or horizon. Passing a limit raises `LimitReached`.
    A task with hidden facts is a `Problem` whose states are beliefs, and one with :constraints or a
    temporal goal is what `require` gives. Neither is a `Task`. They are the `Any` of the type: with
    a closed union, type checkers would refuse `solve(load_pddl(...))`.
    A task of over 500,000 actions loses some that no plan needs, unless it is wanted `whole`.
    """
    paths = [domain] if problem is None else [domain, problem]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise UsageError(f"load_pddl takes paths, not {type(path).__name__}")
        if isinstance(path, str) and "(define" in path.lower() and not os.path.exists(path):
            raise UsageError("load_pddl takes paths; parse_pddl takes text")
    names = Names(strict, limits or Limits(), lenient, unit_cost)
    return _build([read_file(path) for path in paths], names, whole)


def parse_pddl(
    domain: str,
    problem: str | None = None,
    *,
    strict: bool = False,
    lenient: bool = False,
    unit_cost: bool = False,
    limits: Limits | None = None,
    whole: bool = False,
) -> Task | Any:
    """As `load_pddl`, from text. Messages call the texts `<domain>` and `<problem>`."""
    texts = {"<pddl>": domain} if problem is None else {"<domain>": domain, "<problem>": problem}
    for text in texts.values():
        if not isinstance(text, str):
            raise UsageError(f"parse_pddl takes text, not {type(text).__name__}")
    names = Names(strict, limits or Limits(), lenient, unit_cost)
    return _build([SourceText(name, text) for name, text in texts.items()], names, whole)


def _build(texts: list[SourceText], names: Names, whole: bool) -> Task | Any:
    try:
        with no_collections():
            source = PddlSource(texts, whole, names.unit_cost)
            ground = source.grounded(names)
            task: Any
            if ground.sensor_model is None:
                task = Task(ground)
            else:
                from planner.sensing.task import HiddenTask

                task = HiddenTask(ground, names.limits)
            if not source.stated:
                return task
            from planner.constraining import require

            return require(task, *source.stated)
    finally:
        for warning in names.warnings:
            warnings.warn(str(warning), PddlWarning, stacklevel=3)

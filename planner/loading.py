"""From PDDL files or text to a task."""

import os
import warnings
from typing import Any

import attrs

from planner.factored.task import Task
from planner.pddl.errors import PddlError, PddlWarning
from planner.pddl.grounding.grounder import ground
from planner.pddl.reading.names import Names
from planner.pddl.reading.reader import read_task
from planner.pddl.reading.syntax import LiftedTask
from planner.pddl.reading.tokens import SourceText, read_file
from planner.pddl.source import PddlSource
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.process import no_collections

MOST_QUOTED = 12  # clauses


def load_pddl(
    domain: str | os.PathLike[str],
    problem: str | os.PathLike[str] | None = None,
    *,
    strict: bool = False,
    lenient: bool = False,
    unit_cost: bool = False,
    limits: Limits | None = None,
    whole: bool = False,
) -> Any:
    """Read and ground the task in a domain file and a problem file, or in one file with both.

    A fault raises `PddlError`, and so does a slip that can change the answer, unless `lenient`.
    A harmless slip is a `PddlWarning`, or an error too with `strict`. With `unit_cost`, each step
    costs 1 whatever the metric, rewards or horizon. Passing a limit raises `LimitReached`.
    A task with hidden facts is a `Problem` whose states are beliefs, and not a `Task`.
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
) -> Any:
    """As `load_pddl`, from text. Messages call the texts `<domain>` and `<problem>`."""
    texts = {"<pddl>": domain} if problem is None else {"<domain>": domain, "<problem>": problem}
    for text in texts.values():
        if not isinstance(text, str):
            raise UsageError(f"parse_pddl takes text, not {type(text).__name__}")
    names = Names(strict, limits or Limits(), lenient, unit_cost)
    return _build([SourceText(name, text) for name, text in texts.items()], names, whole)


def _build(sources: list[SourceText], names: Names, whole: bool) -> Any:
    source = PddlSource(sources, whole, _grounded, unit_cost=names.unit_cost)
    try:
        return _grounded(source, names)
    finally:
        for message in names.warnings:
            warnings.warn(message, PddlWarning, stacklevel=3)


def _grounded(source: PddlSource, names: Names) -> Any:
    try:
        with no_collections():
            lifted = read_task(*source.definitions(names), names)
            if names.hidden or lifted.hides:
                return _hidden_task(lifted, names, source)
            return Task(
                source.adopt(ground(lifted, names.limits, names.warn, source.whole), lifted, names)
            )
    except RecursionError:
        cause = "formulas are nested too deeply for what is left of Python's stack"
        raise PddlError(cause, source.texts[0].name) from None


def _hidden_task(lifted: LiftedTask, names: Names, source: PddlSource) -> Any:
    from planner.pddl.grounding.hidden import ground_hidden
    from planner.sensing.task import HiddenTask

    whole = ground_hidden(lifted, names.limits, names.warn)
    task = HiddenTask(attrs.evolve(whole, source=source), names.limits)
    if not task.initial:
        places = task.clashing_clauses(names.limits)
        clauses = [lifted.clauses[place].place for place in places]
        named = [
            f"{group.text()} on line {group.error('').line}" for group in clauses[:MOST_QUOTED]
        ]
        more = f", and {len(clauses) - MOST_QUOTED:,} more" * (len(clauses) > MOST_QUOTED)
        raise clauses[0].error(f"no state satisfies :init; these clash: {', '.join(named)}{more}")
    return task

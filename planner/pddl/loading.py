"""From PDDL files or text to a `Task`."""

import os
import warnings

from planner.factored.task import Task
from planner.pddl.errors import PddlError, PddlWarning
from planner.pddl.grounding.grounder import ground
from planner.pddl.reading.names import Names
from planner.pddl.reading.reader import read_task
from planner.pddl.reading.tokens import Source, read_file
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.support.process import no_collections


def load_pddl(
    domain: str | os.PathLike[str],
    problem: str | os.PathLike[str] | None = None,
    *,
    strict: bool = False,
    limits: Limits | None = None,
    whole: bool = False,
) -> Task:
    """Read and ground the task in a domain file and a problem file, or in one file with both.

    A fault raises `PddlError`. A likely slip, such as an undeclared predicate, is a `PddlWarning`,
    or an error too with `strict`. Passing one of the `limits` raises `LimitReached`.
    A task of over 500,000 actions loses some that no plan needs, unless it is wanted `whole`.
    """
    paths = [domain] if problem is None else [domain, problem]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise UsageError(f"load_pddl takes paths, not {type(path).__name__}")
        if isinstance(path, str) and "(define" in path.lower() and not os.path.exists(path):
            raise UsageError("load_pddl takes paths; parse_pddl takes text")
    return _build([read_file(path) for path in paths], strict, limits, whole)


def parse_pddl(
    domain: str,
    problem: str | None = None,
    *,
    strict: bool = False,
    limits: Limits | None = None,
    whole: bool = False,
) -> Task:
    """As `load_pddl`, from text. Messages call the texts `<domain>` and `<problem>`."""
    texts = {"<pddl>": domain} if problem is None else {"<domain>": domain, "<problem>": problem}
    for text in texts.values():
        if not isinstance(text, str):
            raise UsageError(f"parse_pddl takes text, not {type(text).__name__}")
    return _build([Source(name, text) for name, text in texts.items()], strict, limits, whole)


def _build(sources: list[Source], strict: bool, limits: Limits | None, whole: bool) -> Task:
    limits = limits or Limits()
    names = Names(strict, limits)
    try:
        with no_collections():
            return Task(ground(read_task(sources, names), limits, names.warn, whole))
    except RecursionError:
        cause = "formulas are nested too deeply for what is left of Python's stack"
        raise PddlError(cause, sources[0].name) from None
    finally:
        for message in names.warnings:
            warnings.warn(message, PddlWarning, stacklevel=3)

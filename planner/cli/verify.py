"""`planner verify`: judge a plan file."""

import sys
from typing import Any

import click

from planner.checking.execution import FailingRun
from planner.checking.verification import verify_within
from planner.cli import options
from planner.cli.exits import LIMIT, NO_PLAN
from planner.cli.loading import load_problem
from planner.cli.progress import Progress
from planner.plan_files import load_plan
from planner.support.errors import InvalidPlan, LimitReached
from planner.support.process import interrupting
from planner.support.wording import json_number, printable


@click.command(epilog=options.PROBLEM_HELP)
@options.problem_and_plan_argument
@click.option("--guarantee", metavar="G", help="Check this guarantee, not the plan's own.")
@options.limit_options
@options.reading_options
@options.json_option
def verify(
    words: tuple[str, ...],
    guarantee: str | None,
    reading: dict[str, Any],
    as_json: bool,
    **given_limits: Any,
) -> None:
    """Prove that a plan keeps its guarantee, or show a run that breaks it."""
    words, path = options.split_plan(words)
    try:
        with Progress("verifying") as progress:
            limits = options.start_limits(given_limits, progress)
            with interrupting(limits):
                plan = load_plan(path)
                problem = load_problem(words, limits=limits, **reading)
                report = verify_within(problem, plan, limits, guarantee)
    except InvalidPlan as error:
        if not as_json:
            click.echo("\n".join(map(printable, f"invalid plan: {error}".split("\n"))))
            sys.exit(NO_PLAN)
        steps = error.run.described() if isinstance(error.run, FailingRun) else []
        run = [{"state": state, "action": action} for state, action in steps]
        options.print_json({"valid": False, "reason": str(error).partition("\n")[0], "run": run})
        sys.exit(NO_PLAN)
    except LimitReached as error:
        if not as_json:
            raise
        options.print_json({"valid": None, "reason": str(error), "limit": error.limit})
        sys.exit(LIMIT)
    if as_json:
        found = {"guarantee": report.guarantee, "method": report.method, "states": report.states}
        bounds = {"worst_cost": json_number(report.worst_cost), "depth": json_number(report.depth)}
        options.print_json({"valid": True} | found | bounds | {"probability": report.probability})
    else:
        click.echo(str(report))

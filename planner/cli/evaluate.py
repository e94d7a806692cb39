"""`planner evaluate`: a plan's chance of arriving, and what its runs cost."""

from contextlib import suppress
from typing import Any

import attrs
import click

from planner.checking.evaluation import evaluate_within
from planner.cli import options
from planner.cli.loading import load_problem
from planner.cli.progress import Progress
from planner.plan_files import load_plan
from planner.support.errors import LimitReached
from planner.support.process import interrupting
from planner.support.wording import json_number

SHARES = (0.5, 0.9, 0.99)


@click.command(epilog=options.PROBLEM_HELP)
@options.problem_and_plan_argument
@click.option(
    "--runs",
    type=click.IntRange(1),
    metavar="N",
    help="Sample so many runs.  [default: be exact, if the plan's states are few]",
)
@click.option("--seed", type=int, default=0, show_default=True, help="For sampling.")
@options.together(*options.total_options())
@options.limit_options
@options.reading_options
@options.json_option
def evaluate(
    words: tuple[str, ...],
    runs: int | None,
    seed: int,
    discount: float | None,
    horizon: int | None,
    reading: dict[str, Any],
    as_json: bool,
    **given_limits: Any,
) -> None:
    """Find a plan's chance of arriving, its mean cost and the quantiles of its cost.

    Past --max-states, or half the time limit, it samples runs.
    """
    words, path = options.split_plan(words)
    found: dict[float, tuple[float, bool]] = {}
    with Progress("evaluating") as progress:
        limits = options.start_limits(given_limits, progress)
        with interrupting(limits):
            plan = load_plan(path)
            problem = load_problem(words, limits=limits, **reading)
            report = evaluate_within(problem, plan, limits, runs, seed, discount, horizon)
        with suppress(LimitReached), interrupting(limits):  # the rest is worth having without them
            for q in SHARES if report.probability else ():
                found[q] = report.quantile(q), report.quantile_is_exact(q)
    if as_json:
        fields = attrs.asdict(report, filter=lambda field, _: field.name[0] != "_") | {
            "expected_cost": json_number(report.expected_cost),
            "error": json_number(report.error),
            "quantiles": {str(q): json_number(found[q][0]) if q in found else None for q in SHARES},
            "quantiles_exact": all(q in found and found[q][1] for q in SHARES),
        }
        if report._total:
            fields["expected_reward"] = json_number(report.expected_reward)
            fields["reward_error"] = json_number(report.reward_error)
        options.print_json(fields)
        return
    click.echo(str(report))
    for q in SHARES if report.probability and plan.objective != "reward" else ():
        cost = "an amount that is out of reach"
        if q in found:
            cost = f"{found[q][0]:.12g}" if found[q][1] else f"about {found[q][0]:.4g}"
        click.echo(f"{q:.0%} of the runs that arrive cost at most {cost}")

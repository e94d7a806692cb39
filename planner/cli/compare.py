"""`planner compare`: the strategies side by side."""

import sys
from typing import Any

import click

from planner.cli import options
from planner.cli.loading import load_problem
from planner.cli.progress import Progress
from planner.cli.solve import EXIT_CODES, report
from planner.dynamics import Dynamics
from planner.portfolio.options import query_for
from planner.portfolio.result import Result
from planner.portfolio.selection import serving, uses_heuristic
from planner.solving import solve_within
from planner.support.process import interrupting
from planner.support.wording import EQUAL_ODDS, number_text

DEFAULT_SECONDS = 10  # without a limit, one hopeless strategy would hold up the table
HEADINGS = ("strategy", "status", "depth", "cost", "plan size", "expansions", "time (s)", "optimal")


@click.command(epilog=options.PROBLEM_HELP)
@options.problem_argument
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    metavar="S",
    help="Only these: repeat the option, or use commas.  [default: all that can serve]",
)
@options.search_options
@options.limit_options
@options.reading_options
@options.json_option
def compare(
    words: tuple[str, ...],
    strategies: tuple[str, ...],
    search: dict[str, Any],
    reading: dict[str, Any],
    as_json: bool,
    **given_limits: Any,
) -> None:
    """Run each strategy on one problem, and print a table.

    The limits hold for each strategy by itself. The default time limit is 10 seconds.
    """
    names = options.strategy_names(strategies)
    results: dict[str, Result[Any, Any]] = {}
    with Progress("reading") as progress:
        limits = options.start_limits(given_limits, progress)
        with interrupting(limits):
            problem = load_problem(words, limits=limits, **reading)
        if given_limits["time_limit"] is None:
            given_limits["time_limit"] = DEFAULT_SECONDS
        heuristic = search.pop("heuristic")
        criterion = search["guarantee"], search["objective"]
        total = {name: search[name] for name in ("discount", "horizon")}
        query = query_for(Dynamics(problem), limits, *criterion, heuristic, is_guided=True, **total)
        for name in names or serving(query):
            progress.title = name
            limits = options.start_limits(given_limits, progress)
            # In a whole table, the heuristic is meant for the strategies that take one.
            guide = heuristic if names or uses_heuristic(query, name) else None
            results[name] = solve_within(problem, limits, strategy=name, heuristic=guide, **search)
            if results[name].limit == "interrupt":  # it was meant for the whole table
                raise KeyboardInterrupt
    if as_json:
        options.print_json([{"strategy": name} | report(r) for name, r in results.items()])
    else:
        _print_table(results)
    sys.exit(min(EXIT_CODES[result.status] for result in results.values()))


def _print_table(results: dict[str, Result[Any, Any]]) -> None:
    first, rows = next(iter(results.values())), []
    objective = first.objective if first.bounds else None
    for name, result in results.items():
        plan, figures = result.plan, ["-"] * 3
        if plan is not None:
            figures = [number_text(plan.depth), number_text(plan.worst_cost), f"{len(plan):,}"]
        rows.append(
            [
                name,
                f"{result.status} ({result.limit})" if result.limit else str(result.status),
                *figures,
                f"{result.stats.expanded:,}",
                f"{result.stats.seconds:.3f}",
                str(result.objective) if result.optimal else "-",
                *([" to ".join(map(number_text, result.bounds or ())) or "-"] if objective else []),
            ]
        )
    headings = [*HEADINGS, f"bounds on {objective}"] if objective else HEADINGS
    title = f"{'reward' if objective == 'reward' else first.guarantee} plans"
    if any(result.assumes_odds for result in results.values()):
        title += f", {EQUAL_ODDS}"
    options.print_table(headings, rows, range(2, 7), title)

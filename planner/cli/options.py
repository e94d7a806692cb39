"""The arguments that the planning commands share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import click

from planner.support.errors import UsageError
from planner.support.limits import Limits, Stats
from planner.support.wording import brief

Command = TypeVar("Command", bound=Callable[..., Any])

PROBLEM_HELP = """\b
PROBLEM is one of
  NAME                       a bundled problem, such as erratic-vacuum
  FILE.py:Class              a problem of your own
  DOMAIN.pddl PROBLEM.pddl   a FOND PDDL task
The first two take arguments after a colon: erratic-vacuum:squares=5"""

problem_argument = click.argument("words", metavar="PROBLEM", nargs=-1, required=True)
problem_and_plan_argument = click.argument(
    "words", metavar="PROBLEM PLAN.json", nargs=-1, required=True
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead.")
guarantee_option = click.option(
    "--guarantee",
    metavar="G",
    help="strong, strong-cyclic or best-effort.  [default: strong; for PDDL, strong-cyclic]",
)
objective_option = click.option(
    "--objective",
    metavar="O",
    help="What the plan is to be best in: cost or depth at worst, expected-cost, or probability.",
)
tolerance_option = click.option(
    "--tolerance",
    type=float,
    metavar="T",
    help="With odds, how close the bounds must come, relatively.  [default: 1e-6]",
)
heuristic_option = click.option(
    "--heuristic", metavar="H", help="blind, or for PDDL also hmax, lmcut, hadd or ff."
)


def reading_options(command: Command) -> Command:
    """Gives the command `reading`: the keywords for `load_pddl` that say how to read a file."""

    def keep(context: click.Context, option: click.Parameter, value: bool) -> None:
        context.params.setdefault("reading", {})[option.name] = value

    for flag, text in (
        ("--unit-cost", "Each PDDL step costs 1, whatever the metric, rewards or horizon."),
        ("--lenient", "Read past slips in PDDL that can change the answer."),
        ("--strict", "Refuse PDDL that gives warnings."),
    ):
        option = click.option(flag, is_flag=True, expose_value=False, callback=keep, help=text)
        command = option(command)
    return command


def limit_options(command: Command) -> Command:
    for option in (
        click.option("--max-states", type=int, metavar="N", help="Stop after so many states."),
        click.option("--memory-limit", type=float, metavar="MB", help="For the whole process."),
        click.option("--time-limit", type=float, metavar="SECONDS", help="Reading counts too."),
    ):
        command = option(command)
    return command


def search_options(command: Command) -> Command:
    return guarantee_option(
        objective_option(tolerance_option(heuristic_option(limit_options(command))))
    )


def start_limits(
    given: dict[str, Any], progress: Callable[[Stats], object], keep_graph: bool = False
) -> Limits:
    """The limits that `limit_options` read. Their clock starts now."""
    for name, value in given.items():
        if value is not None and not value >= 0:
            raise UsageError(f"--{name.replace('_', '-')} must be zero or more, not {brief(value)}")
    return Limits(**given, progress=progress, keep_graph=keep_graph, whole_process=True)


def split_plan(words: tuple[str, ...]) -> tuple[tuple[str, ...], str]:
    """The words that name the problem, and the plan file."""
    if len(words) < 2 or words[-1].lower().endswith(".pddl"):
        raise UsageError("give the problem and then the plan: PROBLEM PLAN.json")
    return words[:-1], words[-1]


def strategy_names(given: Iterable[str]) -> list[str]:
    """From an option that may be repeated, and may hold commas."""
    from planner.portfolio.selection import STRATEGY_NAMES

    names = list(dict.fromkeys([name.strip() for each in given for name in each.split(",")]))
    if unknown := [name for name in names if name not in STRATEGY_NAMES]:
        raise UsageError(
            f"unknown strategy {unknown[0]!r}; choose from {', '.join(STRATEGY_NAMES)}"
        )
    return names


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], numbers: range, title: str | None = None
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="right" if place in numbers else "left", no_wrap=True)
    for row in rows:
        table.add_row(*row)
    # On a narrow terminal, wrap rather than cut figures short.
    console = Console(width=400, markup=False, emoji=False)
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_json(value: object) -> None:
    import json

    click.echo(json.dumps(value, allow_nan=False))

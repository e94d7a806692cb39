"""The options that the commands share, and how they print tables and JSON."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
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


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """One decorator that adds all these options to a command, in this order."""

    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def _gathered_in(parameter: str) -> Callable[..., Any]:
    """`click.option`, for options that reach the command as one dictionary of this name."""

    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        context.params.setdefault(parameter, {})[option.name] = value

    return partial(click.option, expose_value=False, callback=keep)


_reading = partial(_gathered_in("reading"), is_flag=True)  # keywords for `load_problem`
_rule = _gathered_in("reading")
_search = _gathered_in("search")  # and for `solve`


def total_options(option: Callable[..., Any] = click.option) -> list[Any]:
    return [
        option("--discount", type=float, metavar="D", help="Of rewards, for each step: 0 to 1."),
        option("--horizon", type=int, metavar="N", help="Count the rewards of so many steps."),
    ]


reading_options = together(
    _reading("--strict", help="Refuse PDDL that gives warnings."),
    _reading("--lenient", help="Read past slips in PDDL that can change the answer."),
    _reading("--unit-cost", help="Each PDDL step costs 1, whatever metric, rewards or horizon."),
    _rule(
        "--require",
        multiple=True,
        metavar="TEXT",
        help='A rule on the whole run, such as "(always (not (at hall)))". It may be repeated.',
    ),
    _rule("--faults", type=click.IntRange(0, 10**9), metavar="K", help="At most so many happen."),
    _rule("--budget", type=float, metavar="COST", help="A run that costs more has failed."),
)
limit_options = together(
    click.option("--time-limit", type=float, metavar="SECONDS", help="Reading counts too."),
    click.option("--memory-limit", type=float, metavar="MB", help="For the whole process."),
    click.option("--max-states", type=int, metavar="N", help="Stop after so many states."),
)
search_options = together(
    _search(
        "--guarantee",
        metavar="G",
        help="strong, strong-cyclic or best-effort.  [default: strong; for PDDL, strong-cyclic]",
    ),
    _search(
        "--objective",
        metavar="O",
        help="What it is best in: worst-case cost or depth, expected-cost, probability or reward.",
    ),
    _search(
        "--tolerance",
        type=float,
        metavar="T",
        help="With odds, how close the bounds must come, relatively.  [default: 1e-6]",
    ),
    *total_options(_search),
    _search("--everywhere", is_flag=True, help="Act in every state that can be reached."),
    _search("--heuristic", metavar="H", help="blind, or for PDDL also hmax, lmcut, hadd or ff."),
)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options without those that were left out."""
    return {name: value for name, value in options.items() if value is not None}


def start_limits(
    limits: dict[str, Any], progress: Callable[[Stats], object], keep_graph: bool = False
) -> Limits:
    """The limits that `limit_options` read. Their clock starts now."""
    for name, value in given(limits).items():
        if not value >= 0:
            raise UsageError(f"--{name.replace('_', '-')} must be zero or more, not {brief(value)}")
    return Limits(**limits, progress=progress, keep_graph=keep_graph, whole_process=True)


def split_plan(words: tuple[str, ...]) -> tuple[tuple[str, ...], str]:
    """The words that name the problem, and the plan file."""
    if len(words) < 2 or words[-1].lower().endswith(".pddl"):
        raise UsageError("give the problem and then the plan: PROBLEM PLAN.json")
    return words[:-1], words[-1]


def strategy_names(texts: Iterable[str]) -> list[str]:
    """The strategies that an option names, which may be repeated and may hold commas."""
    from planner.portfolio.options import one_of
    from planner.portfolio.selection import STRATEGY_NAMES

    names = dict.fromkeys([name.strip() for text in texts for name in text.split(",")])
    return [one_of("strategy", name, STRATEGY_NAMES) for name in names]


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

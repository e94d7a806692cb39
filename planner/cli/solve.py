"""`planner solve`: find a plan."""

import os
import sys
from collections.abc import Callable
from typing import Any

import attrs
import click

from planner.cli import bundled, options
from planner.cli.exits import BAD_INPUT, LIMIT, NO_PLAN, SUCCESS, say
from planner.cli.loading import is_pddl, load_problem
from planner.cli.progress import Progress
from planner.dynamics import is_constrained
from planner.model.contract import require_problem
from planner.model.criteria import STRONG, STRONG_CYCLIC
from planner.model.keys import canonical_key
from planner.plan import STYLES, Plan, check_destination
from planner.portfolio.options import named_criterion
from planner.portfolio.result import Result, Status, stopped
from planner.portfolio.selection import STRATEGY_NAMES
from planner.solving import solve_within
from planner.support.errors import LimitReached, PlannerError, UsageError
from planner.support.files import check_apart, protected, suffix_of
from planner.support.process import interrupting
from planner.support.wording import counted, json_number
from planner.views.graphviz import PICTURE_SUFFIXES

LONGEST_PRINTED = 200  # lines
LARGEST_TRIED = 5000  # PDDL steps or rules; equal steps merge, so the text may be far shorter
LARGEST_NUMERIC = 50_000  # a tree with ranges is often shorter still
EXIT_CODES = {Status.SOLVED: SUCCESS, Status.UNSOLVABLE: NO_PLAN, Status.LIMIT: LIMIT}


@click.command(epilog=options.PROBLEM_HELP)
@options.problem_argument
@click.option(
    "--strategy",
    metavar="S",
    help=f"{', '.join(STRATEGY_NAMES)}.  [default: several, in turns]",
)
@options.search_options
@options.limit_options
@options.reading_options
@options.json_option
@click.option("--explain", is_flag=True, help="If there is no plan, say why.")
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE",
    help="Save the plan as .txt, .json, .dot, .svg, .png, .pdf, .html or .py. May be repeated.",
)
@click.option("--graph", metavar="FILE", help="Draw the explored graph: .dot, .svg, .png or .pdf.")
@click.option("--tree", is_flag=True, help="Unfold --graph into a tree with GOAL and LOOP leaves.")
@click.option("--trace", metavar="FILE", help="Save the search's steps: .html, .txt or a picture.")
@click.option(
    "--style",
    type=click.Choice(STYLES),
    help="Of the plan as printed, or saved as .txt; a picture can show the tree too.  "
    "[default: the program, or the tree if that is far shorter]",
)
def solve(
    words: tuple[str, ...],
    strategy: str | None,
    search: dict[str, Any],
    reading: dict[str, Any],
    as_json: bool,
    explain: bool,
    outputs: tuple[str, ...],
    graph: str | None,
    tree: bool,
    trace: str | None,
    style: str | None,
    **given_limits: Any,
) -> None:
    """Find a conditional plan, or prove that there is none."""
    with Progress("reading") as progress:
        limits = options.start_limits(given_limits, progress, keep_graph=graph is not None)
        _protect_inputs(words, is_saving=bool(outputs or graph or trace))
        _check_outputs(outputs, graph, trace)
        if tree and graph is None:
            raise UsageError("--tree needs --graph FILE")
        styled = {".txt", *PICTURE_SUFFIXES} if style == "tree" else {".txt", ".mmd"}
        if style and (as_json or outputs) and styled.isdisjoint(map(suffix_of, outputs)):
            raise UsageError("with --json or -o no plan is printed, so --style needs -o FILE.txt")
        try:
            with interrupting(limits):
                problem = load_problem(words, limits=limits, **reading)
        except LimitReached as reached:
            default = STRONG_CYCLIC if is_pddl(words) else STRONG
            criterion = named_criterion(search["guarantee"], search["objective"], default)
            result = stopped(criterion, limits, reached.limit)
        else:
            _check_outputs(outputs, graph, trace)  # now against the files that it has opened
            if any(suffix_of(path) in (".json", ".py") for path in outputs):
                require_problem(problem)
                if not is_pddl(words):
                    own = problem.original if is_constrained(problem) else problem
                    if getattr(own, "sensor_model", None) is None:
                        canonical_key(own.initial, own)  # better now than after the search
            progress.title = "searching"
            result = solve_within(
                problem,
                limits,
                strategy=strategy,
                memory_limit=given_limits["memory_limit"],
                trace=trace is not None,
                **search,
            )
    explanation = None
    if explain and result.status is Status.UNSOLVABLE:
        allowed = given_limits["time_limit"]
        explanation = result.explain(
            time_limit=allowed and max(allowed - limits.stats().seconds, 0)
        )
    saved = True
    # Pictures are slow, so they come last.
    for output in sorted(outputs, key=lambda path: suffix_of(path) in PICTURE_SUFFIXES):
        saved &= result.plan is None or _attempt(result.plan.save, output, style)
    for path, kept, *how in (trace, result.trace), (graph, result.graph, tree):
        if path is not None and kept is None:
            say(f"warning: there is no explored graph, so {path} was not written")
        elif path is not None:
            saved &= _attempt(kept.save, path, *how)
    if as_json:
        options.print_json(report(result) | ({"explanation": explanation} if explanation else {}))
    elif result.plan is None:
        click.echo(explanation or result.summary())
    else:
        # A plan that could not be saved is printed after all, so that the search is not lost.
        briefly = bool(outputs) and saved
        if style in ("tree", "textbook") and not briefly:
            briefly = _attempt(lambda plan: click.echo(plan.to_text(style)), result.plan)
            saved &= briefly
        if style not in ("tree", "textbook") or not briefly or outputs:
            _print_plan(result, result.plan, briefly, style)
    sys.exit(EXIT_CODES[result.status] if saved else BAD_INPUT)


def report(result: Result[Any, Any]) -> dict[str, Any]:
    """The result as `--json` prints it."""
    plan, best = result.plan, result.stats.best
    return {
        "status": str(result.status),
        "guarantee": str(result.guarantee),
        "optimal": result.optimal,
        "objective": result.objective,
        "bounds": result.bounds and [json_number(bound) for bound in result.bounds],
        "assumes_odds": result.assumes_odds,
        "worst_cost": plan and json_number(plan.worst_cost),
        "depth": plan and json_number(plan.depth),
        "plan_size": plan and len(plan),
        "limit": result.limit,
        "stats": attrs.asdict(result.stats) | {"best": best and json_number(best)},
    }


def _protect_inputs(words: tuple[str, ...], is_saving: bool) -> None:
    """Note the files that the problem is read from, which no output may replace."""
    is_foreign = not (is_pddl(words) or bundled.problem_in(words[0]))
    if is_saving or is_foreign:
        from planner.support.inputs import LOG_VARIABLE, source_files, watching

        protected.update(source_files(words) if is_saving else ())
        if is_foreign and (is_saving or LOG_VARIABLE in os.environ):
            click.get_current_context().with_resource(watching(words[0]))


def _check_outputs(outputs: tuple[str, ...], graph: str | None, trace: str | None) -> None:
    if graph is not None and suffix_of(graph) not in PICTURE_SUFFIXES:
        raise UsageError(f"--graph takes a file that ends in one of {', '.join(PICTURE_SUFFIXES)}")
    if trace is not None:
        from planner.views.trace.trace import check_trace_destination

        check_trace_destination(trace)
    paths = [*dict.fromkeys(outputs), *[path for path in (graph, trace) if path is not None]]
    for path in paths:
        check_destination(path)
    check_apart(paths)


def _attempt(output: Callable[..., object], *arguments: object) -> bool:
    """Whether the output could be made. One that fails must not cost the others."""
    try:
        output(*arguments)
    except PlannerError as error:
        say(f"error: {error}")
        return False
    return True


def _print_plan(
    result: Result[Any, Any], plan: Plan[Any, Any], briefly: bool, style: str | None
) -> None:
    best = f" (least worst-case {result.objective})" if result.optimal else ""
    work = f"{counted(result.stats.expanded, 'expansion')}, {result.stats.seconds:.2f} s"
    summary = f"Solved. A {plan.summary()}{best}. {work}."
    if result.bounds is not None:
        size = counted(len(plan), "decision point" if plan.rules is None else "rule")
        summary = f"{result.summary()} {size}, {work}."
    largest = LONGEST_PRINTED if plan.policy.shows_states else LARGEST_TRIED
    if (ground := plan.policy.shown.ground) and ground.numbers:
        largest = LARGEST_NUMERIC
    text = None if briefly or len(plan) > largest else plan.to_text(style)
    if text is not None and text.count("\n") < LONGEST_PRINTED:
        click.echo(text)
        # Standard output holds the plan alone, so that it can be piped. But no plan shows a proof.
        is_proved_rules = result.optimal and plan.rules is not None
        if sys.stderr.isatty() or result.bounds is not None or is_proved_rules:
            say(summary)
        return
    click.echo(summary)
    if not briefly:
        click.echo("The plan is too long to print here: save it with -o plan.txt, .json or .html.")

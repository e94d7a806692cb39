"""`planner batch`: solve a list of tasks."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

import attrs
import click

from planner.batch.columns import Option
from planner.batch.folders import find_tasks, pddl_files
from planner.batch.journal import Journal, Record
from planner.batch.runner import is_done, run_jobs
from planner.batch.solve_job import solve_jobs
from planner.batch.summary import HEADINGS, as_csv, summary
from planner.batch.tasks import read_tasks
from planner.cli.bundled import NAMES, PROBLEMS
from planner.cli.exits import say
from planner.cli.options import (
    given,
    print_table,
    reading_options,
    strategy_names,
    together,
    total_options,
)
from planner.cli.rehearsal import rehearse
from planner.factored import HEURISTIC_NAMES
from planner.model.criteria import BY_OBJECTIVE
from planner.model.problem import Guarantee
from planner.support.errors import UsageError
from planner.support.files import check_apart, check_writable, protected, write_atomically
from planner.support.inputs import argument_files
from planner.support.wording import EQUAL_ODDS, printable

VERDICTS = ("solved", "unsolvable")
FAILURES = ("limit", "error", "crashed")


def _positive(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter(f"it must be a number above 0, not {value:g}")
    return value


@click.command()
@click.argument("tasks", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The JSON Lines file to append to.  [default: TASKS.results.jsonl, in this folder]",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    help="Tasks at a time.  [default: 1, or as many as the cluster takes]",
)
@click.option(
    "--time-limit",
    metavar="SECONDS",
    default=300.0,
    show_default=True,
    callback=_positive,
    help="For each task.",
)
@click.option(
    "--memory-limit",
    metavar="MB",
    default=4096.0,
    show_default=True,
    callback=_positive,
    help="For each task.",
)
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    metavar="S",
    help="For several, repeat it or use commas.",
)
@click.option("--guarantee", type=click.Choice([guarantee.value for guarantee in Guarantee]))
@click.option("--objective", type=click.Choice(list(BY_OBJECTIVE)))
@click.option("--tolerance", type=float, metavar="T", callback=_positive, help="As for solve.")
@together(*total_options())
@click.option("--everywhere", is_flag=True, default=None, help="As for solve.")
@click.option("--heuristic", type=click.Choice(HEURISTIC_NAMES))
@reading_options
@click.option(
    "--plans",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save each plan, as JSON, in this folder.",
)
@click.option(
    "--csv",
    "table",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the closing table to this file.",
)
@click.option("--retry", is_flag=True, help="Run again the tasks that ended without a verdict.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster (extra `cluster`).")
def batch(
    tasks: Path,
    output: Path | None,
    jobs: int | None,
    plans: Path | None,
    strategies: tuple[str, ...],
    table: Path | None,
    retry: bool,
    scheduler: str | None,
    reading: dict[str, Any],
    **options: Option | None,
) -> None:
    """Solve a list of tasks, each in a process of its own.

    TASKS is a table with the columns `domain` and `problem`, and paths relative to it; or a folder
    of PDDL files. Run the same command again to resume. The exit code is 0 once every task has a
    result, of any kind.
    """
    listed = find_tasks(tasks) if tasks.is_dir() else read_tasks(tasks, NAMES[PROBLEMS])
    names = strategy_names(strategies)
    runs = [
        attrs.evolve(task, options={**choice, **task.options})
        for place, choice in enumerate([{"strategy": name} for name in names] or [{}])
        for task in listed
        if not (place and "strategy" in task.options)  # a task's own strategy runs once
    ]
    reading["require"] = reading["require"] or None  # an option that is left out is not recorded
    work = solve_jobs(runs, given(options | reading), plans)
    rehearse(work)
    output = output or Path(
        f"{tasks.resolve().name if tasks.is_dir() else tasks.stem}.results.jsonl"
    )
    protected.update(pddl_files(tasks) if tasks.is_dir() else [tasks])
    for job in work:
        read = [*job.sources, *argument_files(job.task.problem, job.task.folder)]
        protected.update(job.task.folder / name for name in read)
    check_apart([output, table, plans])
    for path in filter(None, [output if output.is_file() else None, table]):
        check_writable(path)
    if plans is not None:
        try:
            plans.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot save plans in {plans}: {error.strerror}") from None

    def report(record: Record, done: int) -> None:
        status = record["status"]
        if record.get("limit"):
            status = f"{record['limit']} limit" if status == "limit" else f"{status}, at a limit"
        cause = "".join(f": {line}" for line in record.get("message", "").splitlines()[-1:])
        count = f"{done:>{len(str(len(work)))}}/{len(work)}"
        say(f"[{count}] {status:<12} {record['seconds']:7.2f} s  {label(record)}{cause}")
        warn(record)

    def label(record: Record) -> str:
        return (
            f"{record['name']} ({record['options']['strategy']})"
            if names[1:]
            else str(record["name"])
        )

    def warn(record: Record) -> None:
        for message in record.get("warnings", ()):
            say(f"warning: {label(record)}: {message}")
        if record.get("assumes_odds"):
            say(f"warning: {label(record)}: the bounds hold {EQUAL_ODDS}")

    with Journal(output) as journal:
        if known := [journal.records[job.id] for job in work if is_done(job, journal)]:
            say(f"{output} has results for {len(known)} of the {len(work)} tasks")
        for record in known:
            warn(record)
        redo = FAILURES if retry else ()
        try:
            records = run_jobs(
                work, journal, parallel=jobs, scheduler=scheduler, redo=redo, progress=report
            )
        except KeyboardInterrupt:
            say(f"the results so far are in {output}; run the same command to resume")
            raise
    counts = Counter(record["status"] for record in records)
    tally = ", ".join(f"{counts[name]} {name}" for name in VERDICTS + FAILURES if counts[name])
    click.echo(f"{tally}; the results are in {output}")
    rows = summary(records)
    cells = [["-" if cell is None else printable(str(cell)) for cell in row] for row in rows]
    print_table(HEADINGS, cells, range(2, len(HEADINGS)))
    if table is not None:
        for job, record in zip(work, records, strict=True):
            protected.update(job.task.folder / name for name in record.get("files", ()))
            if plans and "plan" in record:
                protected.add(plans / Path(record["plan"]).name)
        write_atomically(table, as_csv(rows))

"""Coverage, time and plan quality, by domain and strategy."""

import csv
import io
from collections.abc import Sequence
from pathlib import PurePosixPath
from statistics import fmean

from planner.batch.journal import Record

HEADINGS = (
    "domain",
    "strategy",
    "tasks",
    "solved",
    "unsolvable",
    "compared",
    "seconds",
    "size",
    "cost",
)

Row = tuple[str | int | float | None, ...]


def summary(records: Sequence[Record]) -> list[Row]:
    """The means are over the `compared` tasks: those that every strategy run on them solved."""
    failed = {_task(record) for record in records if record["status"] != "solved"}
    costless = {_task(record) for record in records if _cost(record) is None}
    groups: dict[tuple[str, str], list[Record]] = {}
    totals: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        strategy = record["options"].get("strategy", "default")
        groups.setdefault((_domain(record), strategy), []).append(record)
        totals.setdefault(("(all)", strategy), []).append(record)
    rows: list[Row] = []
    for key, own in [*groups.items(), *(totals.items() if len(groups) > len(totals) else ())]:
        statuses = [record["status"] for record in own]
        compared = [record for record in own if _task(record) not in failed]
        columns = [
            [record["seconds"] for record in compared],
            [record["plan_size"] for record in compared],
            [_cost(record) for record in compared if _task(record) not in costless],
        ]
        counts = len(own), statuses.count("solved"), statuses.count("unsolvable"), len(compared)
        rows.append((*key, *counts, *[round(fmean(each), 3) if each else None for each in columns]))
    return rows


def _task(record: Record) -> tuple[object, ...]:
    return record["name"], record["domain"], record["problem"]


def _domain(record: Record) -> str:
    path = PurePosixPath(record["domain"] or record["problem"].partition(":")[0])
    return path.stem if str(path.parent) == "." else str(path.parent)


def _cost(record: Record) -> float | None:
    """The expected cost where that was the aim, and otherwise the worst."""
    is_mean = record.get("objective") == "expected-cost" and record.get("bounds")
    cost: float | None = record["bounds"][1] if is_mean else record.get("worst_cost")
    return cost


def as_csv(rows: Sequence[Row]) -> str:
    """A spreadsheet would take a name that starts like a formula for one."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell[:1] in "=+-@\t\r" else cell for cell in row]
        for row in (HEADINGS, *rows)
    )
    return text.getvalue()

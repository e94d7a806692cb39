"""Coverage, time and plan quality, by domain and strategy."""

import csv
import io
import re
from collections.abc import Callable, Sequence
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

# What makes a run answer another question, and not the same one by other means.
_QUESTION = (
    "guarantee",
    "objective",
    "lenient",
    "unit_cost",
    "faults",
    "budget",
    "discount",
    "horizon",
)
# What a spreadsheet would take for a formula, or would turn into a date or another number.
_NOT_KEPT = re.compile(r"\s*[=+\-@]|[\t\r]|(?![1-9]\d{0,10}$)\d[\d .,:/%eE+-]*$")

TableRow = tuple[str | int | float | None, ...]


def summary(records: Sequence[Record]) -> list[TableRow]:
    """A row for each domain and strategy, with means over the tasks that all strategies solved."""
    failed = _lacking(records, lambda record: record["status"] == "solved")
    costless = _lacking(records, lambda record: _cost(record) is not None)
    groups: dict[tuple[str, str], list[Record]] = {}
    totals: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        strategy = _strategy(record)
        groups.setdefault((_domain(record), strategy), []).append(record)
        totals.setdefault(("(all)", strategy), []).append(record)
    rows: list[TableRow] = []
    for key, own in [*groups.items(), *(totals.items() if len(groups) > len(totals) else ())]:
        statuses = [record["status"] for record in own]
        compared = [
            each for each in own if each["status"] == "solved" and _task(each) not in failed
        ]
        costs = [_cost(record) for record in compared if _task(record) not in costless]
        columns = [
            [record["seconds"] for record in compared],
            [record["plan_size"] for record in compared],
            [cost for cost in costs if cost is not None],
        ]
        counts = len(own), statuses.count("solved"), statuses.count("unsolvable"), len(compared)
        rows.append((*key, *counts, *map(_mean, columns)))
    return rows


def _lacking(records: Sequence[Record], has: Callable[[Record], bool]) -> set[object]:
    """The tasks on which no run of some strategy passes the test `has`."""
    runs = {(_task(record), _strategy(record)) for record in records}
    runs -= {(_task(record), _strategy(record)) for record in records if has(record)}
    return {task for task, _ in runs}


def _mean(values: Sequence[float]) -> float | None:
    if not values:
        return None
    mean = fmean(values)
    return round(mean, 3) if mean >= 0.1 else float(f"{mean:.3g}")


def _strategy(record: Record) -> str:
    return str(record["options"].get("strategy", "default"))


def _task(record: Record) -> tuple[object, ...]:
    options = record["options"]
    question = *map(options.get, _QUESTION), *options.get("require", ())
    return record["domain"], record["problem"], *question


def _domain(record: Record) -> str:
    path = PurePosixPath(record["domain"] or record["problem"].partition(":")[0])
    return path.stem if str(path.parent) == "." else str(path.parent)


def _cost(record: Record) -> float | None:
    """The expected cost, or minus the reward, where that was the aim; and otherwise the worst."""
    if record.get("objective") == "reward" and record.get("bounds"):
        return record["bounds"][0] and -record["bounds"][0]  # type: ignore[no-any-return]
    is_mean = record.get("objective") == "expected-cost" and record.get("bounds")
    cost: float | None = record["bounds"][1] if is_mean else record.get("worst_cost")
    return cost


def as_csv(rows: Sequence[TableRow]) -> str:
    """The table for a spreadsheet, which needs the mark at its start to see that it is UTF-8."""
    text = io.StringIO()
    for name, *rest in (HEADINGS, *rows):
        name = f"'{name}" if _NOT_KEPT.match(str(name)) else str(name)
        # Some spreadsheets part cells at these too.
        is_risky = ";" in name or "\t" in name
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC if is_risky else csv.QUOTE_MINIMAL)
        writer.writerow([name, *rest])
    return f"\ufeff{text.getvalue()}"

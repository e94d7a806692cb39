"""Reads a list of tasks, as typed or as saved by a spreadsheet."""

import csv
import io
import os
import re
from collections.abc import Mapping
from pathlib import Path

import attrs

from planner.support.errors import UsageError
from planner.support.text import encoding_of
from planner.support.wording import brief

_NUMBER_COLUMNS = ("tolerance", "time_limit", "memory_limit")
OPTION_COLUMNS = ("strategy", "guarantee", "objective", "heuristic", *_NUMBER_COLUMNS)
_COLUMNS = ("domain", "problem", "name", *OPTION_COLUMNS)
_SYNONYMS = {"domain_file": "domain", "problem_file": "problem", "instance": "problem"}
_DELIMITERS = "\t;,| "

Rows = list[tuple[int, list[str]]]  # each with its line number


@attrs.frozen
class ListedTask:
    """A row of the list. `problem` alone is anything that `planner solve` takes as one word."""

    folder: Path  # paths are relative to it
    name: str
    domain: str | None
    problem: str
    options: Mapping[str, str | float]

    @property
    def words(self) -> tuple[str, ...]:
        return (self.domain, self.problem) if self.domain else (self.problem,)


def read_tasks(path: Path) -> list[ListedTask]:
    """The tasks in the list. Without a header, a row is a domain and a problem, or a problem."""
    columns, rows = _table(_text(path), path)
    tasks = []
    for line, cells in rows:
        if columns is None:
            cells = [cell for cell in cells if cell]
            names = ["domain", "problem"][-len(cells) :]
            if "domain" in _headings(cells):
                raise UsageError(f"{path}:{line}: the header has no column named 'problem'")
            if len(cells) > 2:
                raise UsageError(
                    f"{path}:{line}: with more than two columns, the list needs a header that names"
                    " 'domain' and 'problem'"
                )
        elif (names := columns) == _headings(cells):
            continue  # two lists were joined
        elif any(cells[len(columns) :]):
            raise UsageError(f"{path}:{line}: this row has more cells than the header")
        row = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
        tasks.append(_task(row, path, line))
    if not tasks:
        raise UsageError(f"{path} lists no tasks")
    return tasks


def _text(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    text = content.decode(encoding_of(content, "cp1252"), "replace")
    if "\0" in text:
        raise UsageError(f"{path} is not a text file: save it as CSV or tab-separated text")
    return re.sub(r"\r\n?", "\n", text.replace("\ufeff", "").rstrip("\x1a"))


def _table(text: str, path: Path) -> tuple[list[str] | None, Rows]:
    """The header, if there is one, and the rows below it."""
    for delimiter in _DELIMITERS:
        rows, only_titles = _rows(text, delimiter, path), True
        for line, cells in rows:
            names = _headings(cells)
            heads = only_titles and (names[0] in _COLUMNS or len(names) == len(rows[-1][1]))
            if "problem" in names and ("domain" in names or heads):
                if twice := [name for name in _COLUMNS if names.count(name) > 1]:
                    raise UsageError(f"{path}:{line}: two columns are named {twice[0]!r}")
                # Under a lone heading, a comma belongs to a problem's arguments.
                return names, _body(text, delimiter if names[1:] else "\t", path, line)
            only_titles = only_titles and len(cells) == 1
    # Those arguments would mislead the sniffer too, so it sees just what follows a domain's name.
    gap = re.search(r'^(?!#).*?(?:\.pddl|domain)"?([\t;,| ]+)[^\s;,|]', text, re.M | re.I)
    if gap is None or "\t" in text:
        return None, _body(text, "\t", path, 0)
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    return None, _body(text, sniffer.sniff(f"a{gap[1]}b", _DELIMITERS).delimiter, path, 0)


def _body(text: str, delimiter: str, path: Path, header_line: int) -> Rows:
    rows = [row for row in _rows(text, delimiter, path) if row[0] > header_line]
    return [row for row in rows if not row[1][0].startswith(("#", "sep="))]


def _rows(text: str, delimiter: str, path: Path) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if "".join(cells).strip(_DELIMITERS):
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise UsageError(f"{path}:{reader.line_num}: {error}") from None
    return rows


def _headings(cells: list[str]) -> list[str]:
    names = (re.sub(r"[\s-]+", "_", cell.lstrip("# ").lower()) for cell in cells)
    return [_SYNONYMS.get(name, name) for name in names]


def _task(row: dict[str, str], path: Path, line: int) -> ListedTask:
    if "problem" not in row:
        raise UsageError(f"{path}:{line}: this row names no problem")
    if "\n" in row["problem"] + row.get("domain", ""):
        raise UsageError(f"{path}:{line}: a cell runs over several lines; is a quote left open?")
    folder = path.absolute().parent
    options: dict[str, str | float] = {}
    for name in filter(row.__contains__, OPTION_COLUMNS):
        cell, place = row[name], f"{path}:{line}: {name}"
        options[name] = _number(cell, place) if name in _NUMBER_COLUMNS else cell.lower()
    domain, problem = (_local(row.get(name, ""), folder) for name in ("domain", "problem"))
    name = row.get("name", problem)
    return ListedTask(folder, name, None if domain in ("", "-") else domain, problem, options)


def _number(cell: str, place: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
        raise UsageError(f"{place} {cell!r} is ambiguous: write it without a thousands separator")
    number = re.fullmatch(r"\d{1,15}([.,]\d+)?([eE][+-]?\d\d?)?", cell)
    if not number or not (value := float(cell.replace(",", "."))):
        raise UsageError(f"{place} must be a number above 0, not {brief(cell)}")
    return value


def _local(word: str, folder: Path) -> str:
    """The path with Windows separators turned round, if that makes it name a file."""
    turned = word.replace("\\", "/")
    return turned if os.path.exists(folder / turned.partition(":")[0]) else word

"""Reads a list of tasks, as typed or as saved by a spreadsheet."""

import csv
import io
import os
import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import attrs

from planner.batch.columns import COLUMNS, Option, headings, meant_column, row_options
from planner.support.errors import UsageError
from planner.support.inputs import file_in
from planner.support.text import read_text
from planner.support.wording import brief

MOST_QUOTED = 8  # lines

_DELIMITERS = "\t;,| "
_GAP = r" *([\t;,|]) *| +"
_PROBLEM = r'"?(?:problem(?:[ _-]file)?|instance)"?'
# Only these gaps are trusted, since a name or the arguments of a problem may hold any delimiter.
_HEADER_GAP = re.compile(rf"(?:^[# ]*|([\t;,|])| ) *{_PROBLEM}(?:{_GAP}|$)", re.IGNORECASE)
_ROW_GAP = re.compile(rf'^(?!#).*?(?:\.p?pddl|domain)"?(?:{_GAP})[;,| ]*[^\s;,|]', re.M | re.I)
_TASK_FILE = re.compile(r"\.p?pddl$|\.py(:|$)", re.IGNORECASE)


@attrs.frozen
class ListedTask:
    """A row of the list. `problem` alone is anything that `planner solve` takes as one word."""

    folder: Path  # paths are relative to it
    name: str
    domain: str | None
    problem: str
    options: Mapping[str, Option]
    place: str = ""  # the list and the line, for messages

    @property
    def words(self) -> tuple[str, ...]:
        return (self.domain, self.problem) if self.domain else (self.problem,)


def read_tasks(path: Path, registered: Collection[str] = ()) -> list[ListedTask]:
    """The tasks in the list, with a warning that names each line and column that is passed over.

    Without a header, a row is a domain and a problem, or a problem. `registered` has the names of
    problems, which help to tell a task from a title.
    """
    try:
        text = read_text(path, "cp1252")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if "\0" in text:
        raise UsageError(f"{path} is not a text file: save it as CSV or tab-separated text")
    text = re.sub(r"\r\n?", "\n", text.replace("\ufeff", "").rstrip("\x1a"))
    listing = _Listing(path, text, registered)
    if not (tasks := list(listing.tasks())):
        raise UsageError(f"{path} lists no tasks")
    if listing.unused:
        warnings.warn(f"{path}: columns not used: {', '.join(listing.unused)}", stacklevel=2)
    if skipped := listing.skipped:
        lines = ", ".join(map(str, skipped[:MOST_QUOTED]))
        more = f" and {len(skipped) - MOST_QUOTED:,} more" if skipped[MOST_QUOTED:] else ""
        warnings.warn(f"{path}: lines skipped as titles or comments: {lines}{more}", stacklevel=2)
    return tasks


class _Listing:
    def __init__(self, path: Path, text: str, registered: Collection[str]) -> None:
        self._path, self._text, self._registered = path, text, registered
        self._folder = path.absolute().parent
        self._header_line, self._delimiter = self._layout()
        self.unused: dict[str, None] = {}
        self.skipped: list[int] = []

    def _layout(self) -> tuple[int, str]:
        """The line of the header, or 0; and its delimiter, or else that of the first row."""
        found = []
        for number, line in enumerate(self._text.split("\n"), 1):
            if gap := _HEADER_GAP.search(line := line.strip(" ")):
                delimiter = gap[2] or gap[1] or " "
                cells = [cell.strip('" ') for cell in line.split(delimiter)]
                names = [name for name in headings(cells) if name]
                known, is_spaced = sum(name in COLUMNS for name in names), delimiter == " "
                if headings([line.strip('"')]) == ["problem"]:
                    found.append((1, number, "\t"))  # a comma belongs to a problem's arguments
                elif line.startswith("#") and known < (len(names) if is_spaced else 2):
                    continue
                elif self._is_header(cells) and (not is_spaced or names[0] in COLUMNS):
                    found.append((2 * is_spaced + (known == 1 < len(names)), number, delimiter))
        if found:
            return min(found)[1:]  # a title may look like a header, but less so than the header
        gap = None if "\t" in self._text else _ROW_GAP.search(self._text)
        return 0, (gap[1] or " ") if gap else "\t"

    def tasks(self) -> Iterator[ListedTask]:
        columns: list[str] = []
        for line, cells in self._rows():
            place = f"{self._path}:{line}"
            if cells[0].startswith("sep="):
                continue
            if line == self._header_line or (columns and self._is_header(cells)):
                columns = self._columns(cells, place)  # again, if two lists were joined
            elif self._is_comment(cells, columns):
                is_row = columns and cells[1:]
                if is_row or any(self._is_task(cell.lstrip("# ")) for cell in cells):
                    self.skipped.append(line)
            elif line < self._header_line:
                if any(self._is_task(cell) for cell in cells if " " not in cell):
                    raise UsageError(
                        f"{place}: this task stands above the header, on line {self._header_line}"
                    )
                self.skipped.append(line)
            else:
                yield _task(self._named(cells, columns, place), self._folder, place)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, with the number of its first line."""
        # The added line ends up inside any cell whose quote is never closed.
        lines = io.StringIO(f"{self._text}\n\0")
        reader, line = csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True), 1
        try:
            for raw in reader:
                inner = [part for cell in raw for part in cell.split("\n")[1:]]
                swallowed = [x.strip('" ') for part in inner for x in part.split(self._delimiter)]
                if "\0" in swallowed or any(map(self._is_task, swallowed)):
                    raise csv.Error("a cell runs over the next rows; is a quote left open?")
                cells = [cell.strip() for cell in raw]
                while cells and not cells[-1]:
                    cells.pop()
                if "".join(cells).strip(f"{_DELIMITERS}\0"):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise UsageError(f"{self._path}:{line}: {error}") from None

    def _is_task(self, cell: str) -> bool:
        is_named = bool(_TASK_FILE.search(cell)) or cell.partition(":")[0] in self._registered
        return is_named or os.path.isfile(self._folder / cell)

    def _is_header(self, cells: list[str]) -> bool:
        return "problem" in headings(cells) and not any(map(self._is_task, cells))

    def _is_comment(self, cells: list[str], columns: list[str]) -> bool:
        """Whether the row is a comment. A file may be named `#1.pddl`, and a task `#1`."""
        if not cells[0].startswith("#") or os.path.isfile(self._folder / file_in(cells[0])):
            return False
        return not (columns and cells[1:] and re.fullmatch(r"#\d+", cells[0]))

    def _columns(self, cells: list[str], place: str) -> list[str]:
        names = headings(cells)
        for cell, name in zip(cells, names, strict=True):
            if name in COLUMNS and names.count(name) > 1:
                raise UsageError(f"{place}: two columns are named {name!r}")
            if meant := meant_column(name, names):
                raise UsageError(
                    f"{place}: there is no column {brief(cell)}; did you mean {meant!r}?"
                    " If not, give it a name that is less alike"
                )
        return names

    def _named(self, cells: list[str], columns: list[str], place: str) -> dict[str, str]:
        if not columns:
            cells = [cell for cell in cells if cell]
            words = re.split(r"[\t;,|]", "\t".join(cells))
            has_task = any(self._is_task(word.strip('" ')) for word in words)
            if not has_task and set(self._columns(words, place)) & set(COLUMNS):
                raise UsageError(f"{place}: the header has no column named 'problem'")
            if len(cells) > 2:
                raise UsageError(
                    f"{place}: with more than two columns, the list needs a header that names"
                    " 'domain' and 'problem'"
                )
            columns = ["domain", "problem"][-len(cells) :]
        if len(cells) > len(columns):
            raise UsageError(f"{place}: this row has more cells than the header")
        for number, (name, cell) in enumerate(zip(columns, cells, strict=False), 1):
            if cell and name not in COLUMNS:
                self.unused[name or f"number {number}"] = None
        return {name: cell for name, cell in zip(columns, cells, strict=False) if cell}


def _task(row: dict[str, str], folder: Path, place: str) -> ListedTask:
    if "problem" not in row:
        raise UsageError(f"{place}: this row names no problem")
    if "\n" in row["problem"] + row.get("domain", ""):
        raise UsageError(f"{place}: a cell runs over several lines; is a quote left open?")
    domain, problem = (_local(row.get(name, ""), folder) for name in ("domain", "problem"))
    name, options = row.get("name", problem), row_options(row, place)
    return ListedTask(
        folder, name, None if domain in ("", "-") else domain, problem, options, place
    )


def _local(word: str, folder: Path) -> str:
    """The path with Windows separators turned round, if that makes it name a file."""
    turned = word.replace("\\", "/")
    return turned if os.path.exists(folder / turned.partition(":")[0]) else word

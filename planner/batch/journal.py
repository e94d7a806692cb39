"""The results file: one JSON object a line, appended as each job ends."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from planner.support.errors import UsageError
from planner.support.files import FileError, check_writable
from planner.support.wording import brief

FORMAT, VERSION = "andor-batch", 1

Record = dict[str, Any]


class Journal:
    """An open results file. `records` has the latest result of each job, by its id.

    One run at a time holds the file. Opening drops a last line that an interruption tore, and
    changes nothing else. A file with anything but results in it is refused.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.records: dict[str, Record] = {}
        try:
            if path.exists() and not path.is_file():
                raise UsageError(f"{path} is not a regular file, so it cannot hold results")
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("a+b", buffering=0)  # a failed write must not linger
        except OSError as error:
            raise UsageError(f"cannot write results to {path}: {error.strerror}") from None
        try:
            self._lock()
            self._read()
        except BaseException:
            self._file.close()
            raise

    def _lock(self) -> None:
        if os.name == "posix":
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(f"another run is writing to {self.path}") from None
            except OSError:
                pass  # some network file systems have no locks

    def _read(self) -> None:
        self._file.seek(0)
        content = self._file.read()
        lines = content.rstrip().splitlines(keepends=True)
        for number, raw in enumerate(lines, 1):
            if not (line := raw.decode("utf-8-sig", "replace").strip("\0 \t\r\n")):
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                cut_short = isinstance(error, json.JSONDecodeError) and error.msg != "Extra data"
                if cut_short and number == len(lines) and self._is_torn(line):
                    self._file.truncate(sum(map(len, lines[:-1])))
                    return
                record = None
            self._check(record, number)
            self.records[record["id"]] = record
        if content and not content.endswith(b"\n"):
            self._write(b"\n")

    def _is_torn(self, line: str) -> bool:
        opening = "{" if self.records else json.dumps({"format": FORMAT})[:-1]
        return line[: len(opening)] == opening[: len(line)]

    def _check(self, record: Any, number: int) -> None:
        ours = isinstance(record, dict) and record.get("format") == FORMAT
        if ours and record.get("version") != VERSION:
            raise UsageError(
                f"{self.path}:{number}: this result has version {brief(record.get('version'))}, and"
                f" this planner reads version {VERSION}; upgrade it, or choose another results file"
            )
        if not ours or not all(isinstance(record.get(key), str) for key in ("id", "status")):
            raise UsageError(
                f"{self.path}:{number}: this line is not a batch result; remove it, or choose"
                " another results file"
            )

    def append(self, job_id: str, fields: Record) -> Record:
        if not self.records:
            check_writable(self.path)  # an empty file may have turned out to be an input
        record = {"format": FORMAT, "version": VERSION, "id": job_id, **fields}
        self._write(json.dumps(record).encode() + b"\n")
        self.records[job_id] = record
        return record

    def _write(self, content: bytes) -> None:
        size = self._file.seek(0, os.SEEK_END)
        try:
            while content:
                content = content[self._file.write(content) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(size)
            raise FileError(f"cannot write results to {self.path}: {error.strerror}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

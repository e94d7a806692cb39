"""One `planner solve` as a job."""

import json
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Event
from typing import cast

import attrs

from planner.batch.columns import Option
from planner.batch.job import fingerprint
from planner.batch.journal import Record
from planner.batch.process import Exit, run_limited
from planner.batch.tasks import ListedTask
from planner.support.files import protected, unused_name, write_atomically
from planner.support.inputs import LOG_VARIABLE, argument_files, file_digest, file_in, source_files
from planner.support.version import __version__

# -P: a file beside the tasks must not hide a module of ours or of Python's.
PLANNER = (sys.executable, "-P", "-m", "planner")
GRACE_SECONDS = 1.0  # for starting, and for a search that stops by itself to say how far it got
LONGEST_LABEL = 80  # characters of a task's name, in the name of its plan file

_STATUSES = {0: "solved", 10: "unsolvable", 11: "limit"}
_BAD_INPUT = 2


@attrs.frozen
class SolveJob:
    """A `Job` that runs `planner solve` on one listed task."""

    id: str
    task: ListedTask
    options: Mapping[str, Option]
    sources: Mapping[str, str | None]  # the digests that the id covers, by file
    plans: Path | None = None  # the folder that the plan is saved in
    contents: Mapping[str, bytes] | None = None  # the task's files, once packed

    def packed(self) -> "SolveJob":
        contents = {}
        for name in [*self.sources, *argument_files(self.task.problem, self.task.folder)]:
            with suppress(OSError):  # `planner solve` will say that it is missing
                contents[name] = (self.task.folder / name).read_bytes()
        return attrs.evolve(self, contents=contents)

    def run(self, stop: Event) -> Record:
        with tempfile.TemporaryDirectory(prefix="planner-") as scratch:
            folder, words, plan = self.task.folder, self.task.words, Path(scratch, "plan.json")
            if self.contents is not None:
                folder, words = self._unpack(self.contents, Path(scratch))
            log = Path(scratch, "log.jsonl")
            log.touch()
            flags = [
                f"--{name.replace('_', '-')}{'' if value is True else f'={value}'}"
                for name, given in self.options.items()
                for value in (given if isinstance(given, tuple) else [given])
            ]
            output = ["-o", str(plan)] if self.plans else []
            ended = run_limited(
                [*PLANNER, "solve", "--json", *flags, *output, "--", *words],
                folder=folder,
                seconds=cast(float, self.options["time_limit"]) + GRACE_SECONDS,
                megabytes=cast(float, self.options["memory_limit"]),
                stop=stop,
                variables={LOG_VARIABLE: str(log)},
            )
            fields = read_verdict(ended) | self._logged(log, folder)
            if self.contents is not None:
                fields["is_remote"] = True
            if fields["status"] == "solved" and self.plans:
                fields["plan"] = plan.read_text(encoding="utf-8")
            return fields

    def _logged(self, log: Path, folder: Path) -> Record:
        """The warnings of a run, and the digests of the further files that it read."""
        warnings: dict[str, None] = {}
        files: dict[str, str | None] = {}
        folder = folder.resolve()
        home = folder if self.contents is None else log.parent.resolve()
        for line in log.read_text("ascii").split("\n")[:-1]:  # a kill may tear the last
            entry = json.loads(line)
            if "warning" in entry:
                warnings[entry["warning"]] = None
                continue
            path = Path(entry["file"])
            name = os.path.relpath(path, folder) if path.is_relative_to(home) else str(path)
            if self.contents is not None and f"/{name}" in self.contents:
                name = f"/{name}"  # it was unpacked below the folder
            files.setdefault(name, entry["digest"])
        return {"warnings": list(warnings), "files": files}

    def _unpack(self, contents: Mapping[str, bytes], scratch: Path) -> tuple[Path, tuple[str, ...]]:
        """Lay the files out so that their names still work, and none lands outside `scratch`."""
        places = {name: os.path.normpath(name).lstrip("/") for name in contents}
        climbs = max((Path(place).parts.count("..") for place in places.values()), default=0)
        folder = scratch.joinpath(*["tasks"] * (climbs + 1))
        folder.mkdir(parents=True)
        for name, content in contents.items():
            (folder / places[name]).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / places[name], content)
        words = []
        for word in self.task.words:
            name = file_in(word)
            words.append(places.get(name, name) + word[len(name) :])
        return folder, tuple(words)

    def finish(self, fields: Record) -> Record:
        task, files = self.task, fields.get("files", {})
        protected.update(task.folder / name for name in files)
        if fields.pop("is_remote", False):
            for name, digest in files.items():
                if (here := file_digest(task.folder / name)) and here != digest:
                    fault = (
                        f"the problem reads {name}, which the worker lacks or has in another form"
                    )
                    ended = {key: fields[key] for key in ("seconds", "exit_code")}
                    fields = {"status": "error", **ended, "message": fault}
                    break
        # A file that was edited while the task waited is not the one that the id stands for.
        now = {name: file_digest(task.folder / name) for name in self.sources} | files
        files = {
            name: digest for name, digest in now.items() if digest != self.sources.get(name, "")
        }
        if self.plans and "plan" in fields:
            fields = {**fields, "plan": self._save(fields["plan"], self.plans)}
        named = {"name": task.name, "domain": task.domain, "problem": task.problem}
        return {**named, "warnings": [], **fields, "files": files, "options": dict(self.options)}

    def is_kept(self, record: Record) -> bool:
        plan = os.path.basename(record.get("plan", ""))
        if self.plans and plan and not os.path.isfile(self.plans / plan):
            return False
        files = record.get("files", {}).items()
        return all(file_digest(self.task.folder / name) == digest for name, digest in files)

    def _save(self, plan: str, folder: Path) -> str:
        """Save the plan and give its path. Nobody named this file, so it replaces no other."""
        label = re.sub(r"\W+", "-", self.task.name.removesuffix(".pddl"), flags=re.ASCII)
        path = folder / f"{label.strip('-')[-LONGEST_LABEL:]}-{self.id[:8]}.json"
        with suppress(OSError):
            if path.is_file() and path.read_bytes() == plan.encode():
                return str(path)
        write_atomically(name := unused_name(path), plan)
        return name


def solve_jobs(
    tasks: Iterable[ListedTask], options: Mapping[str, Option], plans: Path | None = None
) -> list[SolveJob]:
    """A job for each task. `options` has both limits, and gives way to a task's own options.

    Requirements do not give way: a task has those of both.
    """
    jobs, repeats, digest = [], Counter[str](), cache(file_digest)
    for task in tasks:
        given = {**options, **task.options}
        if "require" in options and "require" in task.options:
            given["require"] = options["require"] + task.options["require"]  # type: ignore[operator]
        merged = {name: value for name, value in given.items() if value is not False}
        sources = {
            name: digest(task.folder / name) for name in source_files(task.words, task.folder)
        }
        folder = plans and os.path.abspath(plans)
        work = fingerprint(__version__, task.name, task.words, sources, merged, folder)
        repeats[work] += 1  # a task that is listed twice is run twice
        jobs.append(SolveJob(fingerprint(work, repeats[work]), task, merged, sources, plans))
    return jobs


def read_verdict(ended: Exit) -> Record:
    """The fields of a result, from a run of `planner solve --json`."""
    fields = {"seconds": round(ended.seconds, 3), "exit_code": ended.code}
    if ended.limit:
        return {"status": "limit", "limit": ended.limit, **fields}
    printed = _last_object(ended.stdout)
    if ended.code in _STATUSES and printed.get("status") == _STATUSES[ended.code]:
        return {"status": printed["status"], **printed, **fields}
    complaint = ended.complaint()
    if _STATUSES.get(ended.code) == "limit":
        return {"status": "limit", "limit": "memory" if "memory" in complaint else "time", **fields}
    status = "error" if ended.code == _BAD_INPUT else "crashed"
    return {"status": status, **fields, "message": complaint}


def _last_object(output: str) -> Record:
    """A problem written in Python may print before the result does, and without a newline."""
    for opening in reversed(list(re.finditer(r'\{\s*"status"', output))):
        with suppress(ValueError, RecursionError):
            found: Record = json.JSONDecoder().raw_decode(output, opening.start())[0]
            return found
    return {}

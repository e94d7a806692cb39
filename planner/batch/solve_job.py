"""One `planner solve` as a job."""

import ast
import hashlib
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

import attrs

from planner.batch.job import fingerprint
from planner.batch.journal import Record
from planner.batch.process import Exit, run_limited
from planner.batch.tasks import ListedTask
from planner.support.files import write_atomically
from planner.support.version import __version__

# -P: a file beside the tasks must not hide a module of ours or of Python's.
PLANNER = (sys.executable, "-P", "-m", "planner")
GRACE_SECONDS = 1.0  # for starting, and for a search that stops by itself to say how far it got

_STATUSES = {0: "solved", 10: "unsolvable", 11: "limit"}
_BAD_INPUT = 2
_PYTHON_FILE = re.compile(r"(.+?\.py)(?::.*)?", re.DOTALL)


@attrs.frozen
class SolveJob:
    id: str
    task: ListedTask
    options: Mapping[str, str | float]
    plans: Path | None = None  # the folder that the plan is saved in
    cargo: Mapping[str, bytes] | None = None  # the task's files, once packed

    def packed(self) -> "SolveJob":
        cargo = {}
        for name in task_files(self.task):
            with suppress(OSError):  # `planner solve` will say that it is missing
                cargo[name] = (self.task.folder / name).read_bytes()
        return attrs.evolve(self, cargo=cargo)

    def run(self, stop: Event) -> Record:
        with tempfile.TemporaryDirectory(prefix="planner-") as scratch:
            folder, words, plan = self.task.folder, self.task.words, Path(scratch, "plan.json")
            if self.cargo is not None:
                folder, words = self._unpack(self.cargo, Path(scratch))
            flags = [f"--{name.replace('_', '-')}={value}" for name, value in self.options.items()]
            output = ["-o", str(plan)] if self.plans else []
            ended = run_limited(
                [*PLANNER, "solve", "--json", *flags, *output, "--", *words],
                folder=folder,
                seconds=float(self.options["time_limit"]) + GRACE_SECONDS,
                megabytes=float(self.options["memory_limit"]),
                stop=stop,
            )
            fields = read_verdict(ended)
            if fields["status"] == "solved" and self.plans:
                fields["plan"] = plan.read_text(encoding="utf-8")
            return fields

    def _unpack(self, cargo: Mapping[str, bytes], scratch: Path) -> tuple[Path, tuple[str, ...]]:
        """Lay the files out so that their names still work, and none lands outside `scratch`."""
        places = {name: os.path.normpath(name).lstrip("/") for name in cargo}
        climbs = max((Path(place).parts.count("..") for place in places.values()), default=0)
        folder = scratch.joinpath(*["tasks"] * (climbs + 1))
        folder.mkdir(parents=True)
        for name, content in cargo.items():
            (folder / places[name]).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / places[name], content)
        words = []
        for word in self.task.words:
            name = _file_in(word)
            words.append(places.get(name, name) + word[len(name) :])
        return folder, tuple(words)

    def finish(self, fields: Record) -> Record:
        task = self.task
        if self.plans and "plan" in fields:
            path = self._plan_file(self.plans)
            write_atomically(path, fields["plan"])
            fields = {**fields, "plan": str(path)}
        named = {"name": task.name, "domain": task.domain, "problem": task.problem}
        return {**named, **fields, "options": dict(self.options)}

    def is_kept(self, record: Record) -> bool:
        return not (self.plans and "plan" in record) or os.path.isfile(self._plan_file(self.plans))

    def _plan_file(self, folder: Path) -> Path:
        label = re.sub(r"\W+", "-", self.task.name.removesuffix(".pddl"), flags=re.ASCII)
        return folder / f"{label.strip('-')[-80:]}-{self.id[:8]}.json"


def solve_jobs(
    tasks: Iterable[ListedTask], options: Mapping[str, str | float], plans: Path | None = None
) -> list[SolveJob]:
    """A job for each task. `options` has both limits, and gives way to a task's own options."""
    jobs, repeats, digest = [], Counter[str](), cache(file_digest)
    for task in tasks:
        merged = {**options, **task.options}
        contents = [digest(task.folder / name) for name in task_files(task)]
        folder = plans and os.path.abspath(plans)
        work = fingerprint(__version__, task.name, task.words, contents, merged, folder)
        repeats[work] += 1  # a task that is listed twice is run twice
        jobs.append(SolveJob(fingerprint(work, repeats[work]), task, merged, plans))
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


def file_digest(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
    except OSError:
        return None


def _file_in(word: str) -> str:
    return match[1] if (match := _PYTHON_FILE.fullmatch(word)) else word


def task_files(task: ListedTask) -> list[str]:
    """The files that a task names, and the neighbours that its Python files import."""
    names = [name for name in map(_file_in, task.words) if os.path.isfile(task.folder / name)]
    home = os.path.dirname(names[0]) if names else ""
    for name in names:  # which grows
        for module in _imports(task.folder / name) if name.endswith(".py") else ():
            package = (task.folder / home / module).rglob("*.py")
            found = sorted(str(path.relative_to(task.folder / home)) for path in package)
            for neighbour in (os.path.join(home, file) for file in (f"{module}.py", *found)):
                if neighbour not in names and os.path.isfile(task.folder / neighbour):
                    names.append(neighbour)
    return names


def _imports(path: Path) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return []  # `planner solve` will say what is wrong
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return sorted({name.partition(".")[0] for name in names} - {"planner"})

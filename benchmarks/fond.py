"""Runs a list of FOND tasks against us and any peers, under the same limits, and checks our plans.

    python benchmarks/fond.py ../shared/fond/cyclic.tsv --jobs 2 \\
        --referee 'python /path/to/referee.py check {domain} {problem} {plan}' \\
        --peer PRP '/path/to/prp {domain} {problem}' 'Strong cyclic plan found' 'No solution'

A time is the wall time of the whole process. The planners take turns task by task, so a machine
that drifts slows all of them. Run the same command again to resume; a result counts only for the
same task files, command and limits and, for us, the same source.
"""

import argparse
import csv
import re
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import attrs
from fond_report import plot, report

import planner
from planner.batch.job import fingerprint
from planner.batch.journal import Journal
from planner.batch.process import run_limited
from planner.batch.runner import run_jobs
from planner.batch.solve_job import PLANNER, read_verdict
from planner.batch.tasks import ListedTask, read_tasks
from planner.support.files import write_atomically
from planner.support.inputs import file_digest


@attrs.frozen
class Ours:
    name: str
    options: str
    source: str
    referee: str | None
    check_seconds: float

    def attempt(self, limits, run):
        flags = [f"--time-limit={limits[0]}", f"--memory-limit={limits[1]}"]
        solve = [*PLANNER, "solve", "{domain}", "{problem}", "--json", "-o", "{plan}", *flags]
        fields = read_verdict(run([*solve, *shlex.split(self.options)], limits[0]))
        if fields["status"] == "solved":
            verify = run(
                [*PLANNER, "verify", "{domain}", "{problem}", "{plan}"], self.check_seconds
            )
            fields["checks"] = {"verify": judge(verify, rejected=10)}
            if self.referee:
                referee = run(shlex.split(self.referee), self.check_seconds)
                fields["checks"]["referee"] = judge(referee, rejected=1)
            if any(check["verdict"] == "rejected" for check in fields["checks"].values()):
                fields["status"] = "invalid"
        return fields


def judge(ended, rejected):
    """A checker that ran out of time or broke has neither accepted nor rejected the plan."""
    verdict = {0: "accepted", rejected: "rejected"}.get(ended.code, "undecided")
    if "Traceback" in ended.stderr:
        verdict = "undecided"
    said = f"{ended.limit} limit" if ended.limit else ended.complaint()
    return {"verdict": verdict, "said": said[-300:], "seconds": round(ended.seconds, 3)}


@attrs.frozen
class Peer:
    name: str
    command: str
    solved: str
    unsolvable: str

    def attempt(self, limits, run):
        ended = run(shlex.split(self.command), limits[0])
        fields = {"seconds": round(ended.seconds, 3), "exit_code": ended.code}
        if ended.limit:
            return {"status": "limit", "limit": ended.limit, **fields}
        for status, pattern in (("solved", self.solved), ("unsolvable", self.unsolvable)):
            if pattern and re.search(pattern, f"{ended.stdout}\n{ended.stderr}", re.MULTILINE):
                return {"status": status, **fields}
        return {"status": "crashed", **fields, "message": ended.complaint()}


@attrs.frozen
class Trial:
    """One planner on one task: a job for the batch runner."""

    id: str
    task: ListedTask
    entrant: Ours | Peer
    limits: tuple[float, float]

    def run(self, stop):
        with tempfile.TemporaryDirectory(prefix="fond-") as scratch:
            # Copies, as some planners write beside their input.
            places = {name: f"{scratch}/{name}.pddl" for name in ("domain", "problem")}
            shutil.copyfile(self.task.folder / self.task.words[0], places["domain"])
            shutil.copyfile(self.task.folder / self.task.problem, places["problem"])
            places["plan"] = f"{scratch}/plan.json"

            def run(template, seconds):
                command = [
                    re.sub(r"\{(domain|problem|plan)\}", lambda name: places[name[1]], word)
                    for word in template
                ]
                return run_limited(
                    command, folder=scratch, seconds=seconds, megabytes=self.limits[1], stop=stop
                )

            return self.entrant.attempt(self.limits, run)

    def finish(self, fields):
        group = (self.task.folder / self.task.problem).parent.name
        return {"planner": self.entrant.name, "name": self.task.name, "group": group, **fields}

    def is_kept(self, record):
        return True


def anchored(template):
    """The command with its relative paths made absolute, since it runs in a scratch folder."""
    words = shlex.split(template)
    if not words or not shutil.which(words[0]):
        raise planner.UsageError(f"cannot run {template!r}: there is no such program")
    return shlex.join(
        str(Path(word).absolute()) if "/" in word and Path(word).exists() else word
        for word in words
    )


def source_digest():
    files = sorted(Path(planner.__file__).parent.rglob("*"))
    return fingerprint([file_digest(file) for file in files if file.suffix in (".py", ".so")])


def trials(arguments):
    referee = arguments.referee and anchored(arguments.referee)
    entrants = [
        Ours(name, f"{arguments.options} {more}", source_digest(), referee, arguments.check_limit)
        for name, more in [("ours", ""), *arguments.variant]
    ]
    for name, command, *patterns in arguments.peer:
        entrants.append(Peer(name, anchored(command), *(re.compile(p).pattern for p in patterns)))
    if max(Counter(entrant.name for entrant in entrants).values()) > 1:
        raise planner.UsageError("two planners have the same name")
    limits, digest = (arguments.time_limit, arguments.memory_limit), cache(file_digest)
    tasks = {task.name: task for task in read_tasks(arguments.tasks)}
    for task in (task for name, task in tasks.items() if re.search(arguments.only, name)):
        contents = [digest(task.folder / word) for word in task.words]
        if None in contents:
            raise planner.UsageError(f"a file is missing for the task {' '.join(task.words)}")
        for entrant in entrants:
            key = fingerprint(task.name, contents, attrs.astuple(entrant), limits)
            yield Trial(key, task, entrant, limits)


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("tasks", type=Path, help="a task list, as for `planner batch`")
    add("--only", default="", metavar="REGEX", help="just the tasks whose names match")
    add("--options", default="", help="for `planner solve`, as in --options='--guarantee strong'")
    add(
        "--variant",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "OPTIONS"),
        help="us again, with further options (write a space before or in them)",
    )
    add(
        "--peer",
        nargs=4,
        action="append",
        default=[],
        metavar=("NAME", "COMMAND", "SOLVED", "UNSOLVABLE"),
        help="a command with {domain} and {problem}, and two regular expressions for its output",
    )
    add("--recorded", type=Path, help="a table of peers' seconds for each problem, to show too")
    add("--referee", metavar="COMMAND", help="also has {plan}; exits 0 to accept, 1 to reject")
    add("--time-limit", type=float, default=30.0, metavar="SECONDS")
    add("--memory-limit", type=float, default=4096.0, metavar="MB")
    add("--check-limit", type=float, default=120.0, metavar="SECONDS", help="for each checker")
    add("--jobs", type=int, default=1)
    add("--fresh", action="store_true", help="run everything again")
    add("--out", type=Path, default=Path("build/fond"), help="for results, table and plot")
    return parser.parse_args()


def recorded(path, records, time_limit):
    """Records for the peers that head the table's columns. A word in a cell means no plan."""
    names = {record["name"] for record in records}
    for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t"):
        if (name := row.pop("problem")) in names:
            for peer, cell in row.items():
                solved = cell[0].isdigit()
                yield {
                    "planner": f"{peer}, as recorded",
                    "name": name,
                    "status": "solved" if solved else cell,
                    "seconds": float(cell) if solved else time_limit,
                }


def main():
    arguments = parse_arguments()
    jobs = list(trials(arguments))
    if not jobs:
        raise planner.UsageError(f"no task matches {arguments.only!r}")
    stem = arguments.out / arguments.tasks.stem

    def show(record, done):
        checks = record.get("checks", {})
        doubts = [f"{k} {v['verdict']}" for k, v in checks.items() if v["verdict"] != "accepted"]
        print(
            f"[{done}/{len(jobs)}] {record['planner']:<10} {record['status']:<10}"
            f" {record['seconds']:7.3f} s  {record['name']}",
            *doubts,
            *record.get("message", "").splitlines()[-1:],
            file=sys.stderr,
        )

    with Journal(Path(f"{stem}.jsonl")) as journal:
        redo = {record["status"] for record in journal.records.values() if arguments.fresh}
        records = run_jobs(jobs, journal, parallel=arguments.jobs, redo=redo, progress=show)
    if arguments.recorded:
        records = [*records, *recorded(arguments.recorded, records, arguments.time_limit)]
    text, faults = report(records, arguments.time_limit, arguments.memory_limit)
    write_atomically(f"{stem}.md", text)
    print(text)
    try:
        plot(records, arguments.time_limit, f"{stem}.svg")
    except ImportError:
        print("The plot needs matplotlib: pip install matplotlib", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (planner.PlannerError, re.error) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("interrupted; run the same command to resume", file=sys.stderr)
        sys.exit(130)

"""The tasks in a folder of benchmarks: each problem file, with its domain."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from planner.batch.tasks import ListedTask
from planner.support.errors import UsageError
from planner.support.text import read_text

_DEFINITION = re.compile(r"\(\s*define\s*\(\s*:?(domain|problem)\b\s*([^\s()]*)")
_ITS_DOMAIN = re.compile(r"\(\s*:domain\s+([^\s()]+)")


def pddl_files(folder: Path) -> list[Path]:
    """The PDDL files below the folder, in natural order. Links are followed, but not in circles."""

    def refuse(error: OSError) -> None:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}")

    paths = []
    for place, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(place)
        above = [here, *(each for each in here.parents if each.is_relative_to(folder))]
        real = [each.resolve() for each in above] if folders else []
        folders[:] = [
            name
            for name in folders
            if not any(each.is_relative_to((here / name).resolve()) for each in real)
        ]
        paths += [here / name for name in names if name.lower().endswith((".pddl", ".ppddl"))]
    return sorted(paths, key=_in_natural_order)


def find_tasks(folder: Path) -> list[ListedTask]:
    """A task for each problem file. One without a domain is listed alone, and fails when run."""
    domains: defaultdict[Path, _Domains] = defaultdict(_Domains)  # by the folder that they serve
    problems: dict[Path, str | None] = {}  # with the domain that each names; None if it has its own
    for path in pddl_files(folder):
        text = _text(path)
        names = dict(_DEFINITION.findall(text))
        if "domain" in names and "problem" not in names:
            for served in {path.parent, _above(path)}:
                domains[served].add(path, names["domain"])
        else:
            problems[path] = None if "domain" in names else "".join(_ITS_DOMAIN.findall(text)[:1])
    if not problems:
        raise UsageError(f"there is no PDDL problem in {folder}")
    tasks = []
    for path, name in problems.items():
        domain = None if name is None else _domain_of(path, name, domains)
        problem = Path(os.path.relpath(path, folder)).as_posix()
        its_domain = Path(os.path.relpath(domain, folder)).as_posix() if domain else None
        tasks.append(ListedTask(folder.absolute(), problem, its_domain, problem, {}, str(path)))
    return tasks


def _text(path: Path) -> str:
    try:
        text = read_text(path, "latin-1") if path.is_file() else ""
    except OSError:
        return ""  # `planner solve` will say why
    return re.sub(r";[^\r\n]*", "", text.lower())


class _Domains:
    """The domain files that serve one folder."""

    def __init__(self) -> None:
        self.by_stem: dict[str, Path] = {}
        self.by_name: dict[str, list[Path]] = {}

    def add(self, path: Path, name: str) -> None:
        self.by_stem[path.stem.lower()] = path
        self.by_name.setdefault(name, []).append(path)


def _domain_of(problem: Path, name: str, domains: Mapping[Path, _Domains]) -> Path | None:
    """The problem's domain file in the nearest folder that has any: by file name, or by `name`."""
    stem = problem.stem.lower()
    own = [f"{stem}-domain", f"{stem}_domain", f"domain-{stem}", f"domain_{stem}"]
    own += [f"{re.split('[-_]', stem)[0]}-domain", re.sub("^p(rob(lem)?)?", "domain", stem)]
    own += [re.sub("^p(rob(lem)?)?", short, stem) for short in ("d", "dom")]
    for folder in filter(domains.__contains__, problem.parents):
        near, named = domains[folder].by_stem, domains[folder].by_name.get(name, [])
        ways = [near[each] for each in own if each in near]
        ways += named if len(named) == 1 else []
        ways += [near["domain"]] if "domain" in near else []
        ways += near.values() if len(near) == 1 else []
        return ways[0] if ways else None
    return None


def _above(domain: Path) -> Path:
    """The folder that the domain file serves: its own, or the one above a folder `domains`."""
    return (
        domain.parents[1] if domain.parent.name.lower() in ("domain", "domains") else domain.parent
    )


def _in_natural_order(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]

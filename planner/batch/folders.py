"""The tasks in a folder of benchmarks: each problem file, with its domain."""

import os
import re
from pathlib import Path

from planner.batch.tasks import ListedTask
from planner.support.errors import UsageError
from planner.support.text import encoding_of

_DEFINITION = re.compile(r"\(\s*define\s*\(\s*:?(domain|problem)\b\s*([^\s()]*)")
_ITS_DOMAIN = re.compile(r"\(\s*:domain\s+([^\s()]+)")


def find_tasks(folder: Path) -> list[ListedTask]:
    """A problem for which no domain is found is listed alone, and its result then says so."""
    domains: dict[Path, str] = {}
    problems: dict[Path, str | None] = {}  # with the domain that each names; None if it has its own
    for path in sorted(folder.rglob("*"), key=_in_natural_order):
        if path.suffix.lower() in (".pddl", ".ppddl") and path.is_file():
            text = _text(path)
            names = dict(_DEFINITION.findall(text))
            if "domain" in names and "problem" not in names:
                domains[path] = names["domain"]
            else:
                problems[path] = (
                    None if "domain" in names else "".join(_ITS_DOMAIN.findall(text)[:1])
                )
    if not problems:
        raise UsageError(f"there is no PDDL problem in {folder}")
    tasks = []
    for path, name in problems.items():
        domain = None if name is None else _domain_of(path, name, domains)
        problem = Path(os.path.relpath(path, folder)).as_posix()
        its_domain = Path(os.path.relpath(domain, folder)).as_posix() if domain else None
        tasks.append(ListedTask(folder.absolute(), problem, its_domain, problem, {}))
    return tasks


def _text(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError:
        return ""  # `planner solve` will say why
    return re.sub(
        r";[^\r\n]*", "", content.decode(encoding_of(content, "latin-1"), "replace").lower()
    )


def _domain_of(problem: Path, name: str, domains: dict[Path, str]) -> Path | None:
    """By the files' names, then by the name of the domain; in its folder first, and then above."""
    stem = problem.stem.lower()
    own = [f"{stem}-domain", f"{stem}_domain", f"domain-{stem}", f"domain_{stem}"]
    own += [f"{re.split('[-_]', stem)[0]}-domain", re.sub("^p(rob(lem)?)?", "domain", stem)]
    own += [re.sub("^p(rob(lem)?)?", short, stem) for short in ("d", "dom")]
    for folder in problem.parents:
        near = {
            path.stem.lower(): path for path in domains if folder in (path.parent, _above(path))
        }
        named = [path for path in near.values() if domains[path] == name]
        ways = [near[each] for each in own if each in near]
        ways += named if len(named) == 1 else []
        ways += [near["domain"]] if "domain" in near else []
        ways += near.values() if len(near) == 1 else []
        if near:
            return ways[0] if ways else None
    return None


def _above(domain: Path) -> Path:
    """A folder named `domains` serves the problems beside it."""
    return (
        domain.parents[1] if domain.parent.name.lower() in ("domain", "domains") else domain.parent
    )


def _in_natural_order(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]

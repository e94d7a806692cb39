"""From the words on the command line to a problem or a game.

erratic-vacuum    erratic-vacuum:squares=5    my_file.py:Mine    my_file.py:Mine:3,wet=True
"""

import inspect
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

from planner.cli import bundled
from planner.cli.bundled import GAMES, PROBLEMS
from planner.cli.exits import user_folders
from planner.model.aima import missing_methods, renamings
from planner.model.problem import Problem
from planner.support.arguments import PYTHON_FILE, parse_arguments
from planner.support.errors import PlannerError, UsageError
from planner.support.limits import Limits

if TYPE_CHECKING:
    from planner.model.game import Game


def load_problem(
    words: Sequence[str], *, limits: Limits | None = None, **reading: Any
) -> Problem[Any, Any]:
    """The problem that `NAME`, `FILE.py:Class`, `DOMAIN PROBLEM` or one PDDL file stands for."""
    rules = reading.pop("require", ()), reading.pop("faults", None), reading.pop("budget", None)
    problem = _named_problem(words, limits, reading)
    if rules[0] or rules[1:] != (None, None):
        from planner.cli.rules import with_rules

        problem = with_rules(problem, *rules)
    return problem


def _named_problem(
    words: Sequence[str], limits: Limits | None, reading: dict[str, Any]
) -> Problem[Any, Any]:
    if not words or len(words) > (2 if is_pddl(words) else 1):
        raise UsageError("name one problem: NAME, FILE.py:Class, or DOMAIN.pddl PROBLEM.pddl")
    if is_pddl(words):
        from planner.loading import load_pddl

        task: Problem[Any, Any] = load_pddl(*words, limits=limits, **reading)
        return task
    if reading.get("unit_cost"):
        raise UsageError(f"--unit-cost is for PDDL, and {words[0]} gives its own costs")
    problem: Problem[Any, Any] = instantiate(words[0], PROBLEMS, Problem)
    return problem


def load_game(spec: str) -> "Game[Any, Any]":
    """The game that `NAME` or `FILE.py:Class` stands for."""
    from planner.model.game import Game

    game: Game[Any, Any] = instantiate(spec, GAMES, Game)
    return game


def is_pddl(words: Sequence[str]) -> bool:
    """Whether the words name PDDL files."""
    word = words[0]
    if PYTHON_FILE.fullmatch(word):
        return False
    if len(words) == 2 or word.lower().endswith(".pddl"):
        return True
    return os.path.isfile(word) and _entry_point(PROBLEMS, word) is None


def instantiate(spec: str, group: str, base: type) -> Any:
    """An instance of `base`, from an entry point of the group or from a Python file.

    What is named may be a class, a function that returns an instance, or an instance.
    """
    if match := PYTHON_FILE.fullmatch(spec):
        path, name, arguments = match.groups("")
        maker = _member(_run_file(path), path, name, base)
    else:
        name, _, arguments = spec.partition(":")
        maker = _entry_point(group, name) or _refuse_name(group, name, base)
    if isinstance(maker, base) and arguments:
        raise UsageError(f"{name} is an instance already, and takes no arguments")
    is_made = isinstance(maker, base) or not callable(maker)
    made = maker if is_made else _call(maker, spec, arguments)
    if not isinstance(made, base):
        fault = f"{spec} gives a {type(made).__name__}, not a planner.{base.__name__}"
        raise UsageError(fault + (renamings(made) if base is Problem else ""))
    return made


def _call(maker: Any, spec: str, arguments: str) -> Any:
    if inspect.isabstract(maker):
        raise UsageError(f"{spec} {missing_methods(maker)}")
    positional, named = parse_arguments(arguments)
    try:
        return maker(*positional, **named)
    except PlannerError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        trace = error.__traceback__
        if trace and trace.tb_next and not arguments:
            raise  # from inside the constructor, and no fault of the command line
        hint = "arguments are written NAME:key=value,key=value"
        raise UsageError(f"cannot make {spec}: {error} ({hint})") from error


def _run_file(path: str) -> ModuleType:
    if not os.path.isfile(path):
        raise UsageError(f"there is no file {path}")
    location = os.path.abspath(path)
    with open(location, "rb") as stream:
        try:
            code = compile(stream.read(), location, "exec")
        except (SyntaxError, ValueError) as error:
            line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
            raise UsageError(f"{path}:{line}: {type(error).__name__}: {cause}") from error
    user_folders.add(os.path.dirname(location))
    sys.path.append(os.path.dirname(location))  # last, so that a neighbour hides no library
    name, found = os.path.basename(location).removesuffix(".py"), find_spec(bundled.PACKAGE)
    if name == bundled.PACKAGE or not (found and found.origin):
        bundled.package()  # an import of `domains` means neither this file nor a folder of PDDL
    if name in sys.modules or name in sys.stdlib_module_names:
        name = f"_planner_user_{name}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = location
    exec(code, vars(module))
    return module


def _member(module: ModuleType, path: str, name: str, base: type) -> Any:
    if name and hasattr(module, name):
        return getattr(module, name)
    classes = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, base)
        if value.__module__ == module.__name__
    }
    if not name and len(classes) == 1:
        return classes.popitem()[1]
    fault = f"{path} has nothing named {name}" if name else f"write {path}:Class"
    raise UsageError(f"{fault}; its {base.__name__} classes are: {', '.join(classes) or 'none'}")


def _entry_point(group: str, name: str) -> Any:
    """What is bundled or registered under this name, or None."""
    try:
        if name in bundled.NAMES[group]:
            return getattr(bundled.package(), bundled.NAMES[group][name])
        from importlib.metadata import entry_points

        return next((entry.load() for entry in entry_points(group=group, name=name)), None)
    except (ImportError, AttributeError) as error:
        raise UsageError(f"cannot load {name}, of the group {group}: {error}") from error


def _refuse_name(group: str, name: str, base: type) -> Any:
    from difflib import get_close_matches
    from importlib.metadata import entry_points

    names = sorted({*bundled.NAMES[group], *entry_points(group=group).names})
    guess = "".join(f" (did you mean {close}?)" for close in get_close_matches(name, names, 1))
    raise UsageError(
        f"there is no {base.__name__.lower()} named {name!r}{guess}: give FILE.py:Class"
        f"{', DOMAIN.pddl PROBLEM.pddl' if group == PROBLEMS else ''} or one of: {', '.join(names)}"
    )

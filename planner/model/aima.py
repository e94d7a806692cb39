"""What to tell the author of a problem that has aima-python's names in place of ours."""

import warnings
from collections.abc import Collection
from typing import Any

from planner.model.inheritance import changed_since
from planner.support.errors import ModelError

# Their name: ours, and how it is written.
_OURS = {
    "goal_test": ("is_goal", "is_goal(state)"),
    "result": ("results", "results(state, action), which returns a list of the possible states"),
    "path_cost": ("cost", "cost(state, action, outcome), which returns the cost of one step alone"),
    "action_cost": ("cost", "cost(state, action, outcome)"),
    "h": ("heuristic", "heuristic(state), which takes a state and not a node"),
}


class Unfinished(ModelError, TypeError):
    """A `TypeError` too, as Python raises one for any other abstract class."""


def renamings(owner: object, lacking: Collection[str] | None = None) -> str:
    """The end of an error's message: advice on each of their names that stands for one it lacks."""
    names = [
        name
        for name, (ours, _) in _OURS.items()
        if callable(getattr(owner, name, None))
        and (not hasattr(owner, ours) if lacking is None else ours in lacking)
    ]
    return "".join([f"; {_advice(name)}" for name in names])


def missing_methods(kind: Any) -> str:
    """What an abstract class must define."""
    lacking = sorted(kind.__abstractmethods__)
    ignored = [ours for name, (ours, _) in _OURS.items() if _is_ignored(kind, name)]
    return f"must define {', '.join(lacking)}{renamings(kind, [*lacking, *ignored])}"


def explain_if_abstract(kind: Any) -> None:
    """Have a new class that may be abstract for its use of their names say so when it is called.

    Not now, since a subclass may yet supply ours.
    """
    abstract = [
        ours
        for ours, _ in _OURS.values()
        if getattr(getattr(kind, ours), "__isabstractmethod__", False)
    ]
    if kind.__new__ is not object.__new__ or not renamings(kind, abstract):
        return

    def new(called: Any, /, *arguments: object, **named: object) -> Any:
        if called.__abstractmethods__:
            raise Unfinished(f"{called.__name__} {missing_methods(called)}")
        inherited = super(kind, called).__new__  # a subclass may be a tuple too, for example
        if inherited is object.__new__ and called.__init__ is not object.__init__:
            return inherited(called)
        if inherited is object.__new__ and (arguments or named):
            raise TypeError(f"{called.__name__}() takes no arguments")
        return inherited(called, *arguments, **named)

    kind.__new__ = staticmethod(new)


def warn_of_ignored(problem: Any, stacklevel: int, has_heuristic: bool = False) -> None:
    """Warn of an `h` that no search will use, which costs time and changes no verdict."""
    if not has_heuristic and hasattr(problem, "h") and _is_ignored(problem, "h"):
        message = f"{type(problem).__name__}.h is ignored: {_advice('h')}"
        warnings.warn(message, stacklevel=stacklevel + 1)


def refuse_ignored(problem: Any) -> None:
    """Raise `ModelError` for a goal or a cost that the problem states only under their name."""
    for name in ("goal_test", "path_cost", "action_cost"):
        if not hasattr(problem, name) or not _is_ignored(problem, name):
            continue
        if name == "goal_test" or not (problem.fast_successors or _is_a_helper(problem, name)):
            raise ModelError(
                f"{type(problem).__name__}.{name} would be ignored: {_advice(name)}; "
                "if it means something else, rename it"
            )


def _is_a_helper(problem: Any, name: str) -> bool:
    """Whether it takes a single argument, such as a path, and so cannot price a step."""
    from inspect import signature

    parameters = [*signature(getattr(problem, name)).parameters.values()]
    return len(parameters) < 2 and all(each.kind is not each.VAR_POSITIONAL for each in parameters)


def _advice(name: str) -> str:
    return f"in place of aima-python's {name}, define {_OURS[name][1]}"


def _is_ignored(owner: Any, name: str) -> bool:
    """Whether their method is newer than ours, and ours does not call it."""
    ours = _OURS[name][0]
    code = getattr(getattr(owner, ours, None), "__code__", None)
    return changed_since(owner, ours, [name]) and name not in getattr(code, "co_names", ())

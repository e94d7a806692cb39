"""Which methods a user's class has of its own, and copies of a problem that have others."""

import copy
from typing import Any, TypeVar

from planner.model.drawing import StateRenderer
from planner.model.inheritance import changed_since
from planner.model.problem import Problem

AnyProblem = TypeVar("AnyProblem", bound=Problem[Any, Any])


def overrides(owner: object, base: type, name: str) -> bool:
    """Whether the object has a method of this name other than the one that `base` has."""
    method = getattr(owner, name, None)
    return getattr(method, "__func__", method) is not getattr(base, name, None)


def own_method(owner: object, name: str, *stands_for: str, base: type = Problem) -> Any:
    """The optional method of this name, or None if the object has no more than `base` has.

    It is None too if a subclass has since changed one of the methods that it `stands_for`.
    """
    method = getattr(owner, name, None)
    if not callable(method) or getattr(method, "__func__", method) is getattr(base, name, None):
        return None
    return None if stands_for and changed_since(owner, name, stands_for) else method


def state_renderer_of(owner: object) -> StateRenderer | None:
    """The `draw_state` of a problem or game.

    A subclass that describes its states anew, and so may have other states, does not inherit it.
    """
    draw = own_method(owner, "draw_state", "describe")
    return None if draw is None else StateRenderer(owner, draw)


def variant(problem: AnyProblem, **changes: object) -> AnyProblem:
    """A shallow copy of the problem, with these attributes in place of its own."""
    changed = copy.copy(problem)
    for name, value in changes.items():
        try:
            object.__setattr__(changed, name, value)  # the class may be frozen
        except AttributeError:  # a read-only property
            kind = type(type(changed).__name__, (type(changed),), {name: None, "__slots__": ()})
            object.__setattr__(changed, "__class__", kind)
            object.__setattr__(changed, name, value)
    return changed

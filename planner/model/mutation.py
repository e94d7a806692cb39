"""States that can change in place, such as lists and numpy boards: comparing and watching them."""

import dataclasses
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import Enum
from itertools import count
from numbers import Number
from typing import Any

from planner.model.game import Game
from planner.support.errors import ModelError
from planner.support.wording import brief

_ATOMS = frozenset({int, float, bool, str, bytes, type(None)})
# What lies further in is taken for shared rules or for history, not for the position.
_DEEPEST, _NESTED_OBJECTS = 12, 2
# After the first calls, a state with a longer text is watched on a share of the calls only.
_FIRST_CALLS, _LARGE_TEXT = 100, 4000


def is_frozen(value: Any, but: Callable[[Any], bool] = lambda part: False) -> bool:
    """Whether nothing in the value can change, but for the parts that pass this test."""
    if isinstance(value, tuple) and _ATOMS.issuperset(map(type, value)):
        return True  # the usual state, and this is asked before every search
    stack, seen = [value], set()
    while stack:
        part = stack.pop()
        if type(part) in _ATOMS or id(part) in seen:
            continue
        seen.add(id(part))
        if isinstance(part, tuple | frozenset):
            stack += () if _ATOMS.issuperset(map(type, part)) else part
        elif getattr(getattr(part, "__dataclass_params__", None), "frozen", False):
            stack += [getattr(part, field.name, None) for field in dataclasses.fields(part)]
        elif not (isinstance(part, Enum | Number) or but(part)):
            return False
    return True


def is_array(value: Any) -> bool:
    return hasattr(value, "tolist")


def is_data(value: Any, depth: int = _DEEPEST) -> bool:
    """Whether the value holds no object with an identity, so that a copy is as good."""
    if isinstance(value, tuple | list | set | bytearray | dict):
        parts = value.items() if isinstance(value, dict) else value
        return depth > 0 and all(is_data(part, depth - 1) for part in parts)
    return is_frozen(value) or (is_array(value) and is_data(value.tolist()))


class _Attributes(dict[str, Any]):
    """An object's attributes. They equal a later snapshot that only adds some, as caches do."""

    def __eq__(self, later: object) -> bool:
        return isinstance(later, dict) and self.items() <= later.items()


def snapshot(value: Any, depth: int = _DEEPEST, owners: tuple[type, ...] = ()) -> Any:
    """What the value holds now, to be compared by `==` with what it holds later."""
    kind: Any = type(value)
    if kind in _ATOMS or isinstance(value, Enum):
        return value
    if depth == 0:
        return id(value)
    if isinstance(value, tuple | list | deque | bytearray):
        return tuple(value) if _ATOMS.issuperset(map(type, value)) else _parts(value, depth, owners)
    if isinstance(value, dict):
        return _parts(
            (item for item in value.items() if type(item[1]) not in owners), depth, owners
        )
    if isinstance(value, set):
        return frozenset(value)
    if is_array(value):
        return snapshot(value.tolist(), _DEEPEST, owners)
    if kind.__hash__ not in (None, object.__hash__):
        with suppress(TypeError):  # a frozen class may hold a list
            return hash(value), value
    if len(owners) == _NESTED_OBJECTS or isinstance(value, Game):
        return id(value)
    attributes = _Attributes()
    for name in (*getattr(value, "__dict__", ()), *getattr(kind, "__slots__", ())):
        part = getattr(value, name, None)
        memo = name.startswith("_") and isinstance(part, dict)
        if part is not None and not memo and type(part) is not kind:
            attributes[name] = snapshot(part, depth - 1, (*owners, kind))
    return attributes


def _parts(values: Iterable[Any], depth: int, owners: tuple[type, ...]) -> tuple[Any, ...]:
    """Snapshots of the values, leaving out links to other states, which are no part of this."""
    return tuple([snapshot(part, depth - 1, owners) for part in values if type(part) not in owners])


def same_state(first: Any, second: Any) -> bool:
    try:
        return bool(first == second)
    except (ValueError, RuntimeError):  # arrays compare cell by cell
        first, second = snapshot(first), snapshot(second)
        return bool(first == second and second == first)


def watched(
    hook: Callable[[Any, Any], Any], name: str, example: Any, key: Callable[[Any], Any] | None
) -> Callable[[Any, Any], Any]:
    """The hook, refusing to change the state that it is given. A bundled one needs no watch."""
    if getattr(hook, "never_changes_states", None) is True:
        return hook

    def look(state: Any) -> Any:
        return snapshot(state if key is None else key(state))

    calls, stride = count(), 1 + len(repr(look(example))) // _LARGE_TEXT

    def call(state: Any, argument: Any) -> Any:
        if stride > 1 and (number := next(calls)) > _FIRST_CALLS and number % stride:
            return hook(state, argument)
        before = look(state)
        answer = hook(state, argument)
        if before == look(state):
            return answer
        raise ModelError(
            f"{name} changed its state in place, to {brief(state)}:"
            " work on a copy, and copy the rows inside it too"
        )

    return call


def watched_results(results: Callable[[Any, Any], Any], initial: Any) -> Callable[[Any, Any], Any]:
    """A problem's `results`, whose first calls are refused if they make one state of another.

    Its states are hashable, so a change matters only if it shows in the hash, or if the changed
    state comes back as an outcome, and so passes for the old one.
    """
    if is_frozen(initial):
        return results
    calls = count()

    def call(state: Any, action: Any) -> Any:
        if next(calls) > 10 * _FIRST_CALLS:
            return results(state, action)
        code, before = hash(state), snapshot(state)
        answer = results(state, action)
        back = isinstance(answer, list | tuple | set) and any(each is state for each in answer)
        if hash(state) != code or (back and not same_state(before, snapshot(state))):
            raise ModelError(
                f"results() changed its state in place, to {brief(state)}, for action "
                f"{brief(action)}; make it build new states"
            )
        return answer

    return call

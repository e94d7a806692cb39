"""Names for states and actions that are the same in every process."""

from collections.abc import Iterable
from enum import Enum
from itertools import pairwise
from numbers import Integral, Rational, Real
from typing import Any, TypeVar

from planner.support.errors import ModelError

Value = TypeVar("Value")

_LONGEST_DECIMAL_BITS = 2000  # Python refuses to print much longer integers in decimal


class NoCanonicalKey(ModelError):
    """A value is of a type that has no key, and the problem does not encode it."""


class _Key(str):
    """Stands for the value that it names, where only the key is at hand."""

    __slots__ = ()


def stand_in(key: str) -> str:
    """A string whose canonical key is `key` itself."""
    return _Key(key)


def canonical_key(value: object, problem: object = None) -> str:
    """Text that names the value whatever PYTHONHASHSEED is. Equal values get equal keys.

    Primitives, tuples, frozensets, enums, and attrs or dataclass values have one, and for the
    first two it is a Python literal. Anything else goes through `problem.encode`.
    """
    try:
        return _key(value, problem)
    except RecursionError:
        raise NoCanonicalKey(
            f"a value of type {type(value).__name__} is nested too deeply to have a key: "
            "use a flat value, or have encode(value) return one"
        ) from None


def ordered(values: Iterable[Value], problem: object = None) -> list[Value]:
    """The values as a list. A set is sorted, so that its order does not depend on hashing."""
    if not isinstance(values, set | frozenset):
        return list(values)
    items: list[Any] = list(values)
    try:
        items.sort()
        # Sets compare by inclusion, so a sort can succeed without there being one right order.
        for before, after in pairwise(items):
            if not before < after:
                break
        else:
            return items
    except TypeError:
        pass
    try:
        return sorted(items, key=lambda item: canonical_key(item, problem))
    except NoCanonicalKey:
        return sorted(items, key=_rough_key)


def _rough_key(value: object, depth: int = 3) -> str:
    """For values without a key: their contents, or their repr, without any memory address."""
    try:
        return canonical_key(value)
    except NoCanonicalKey:
        pass
    name = type(value).__name__
    if depth == 0:
        return name
    if isinstance(value, tuple | list | set | frozenset):
        parts = [_rough_key(part, depth - 1) for part in value]
        return name + str(parts if isinstance(value, tuple | list) else sorted(parts))
    fields = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    public = sorted(field for field in fields if "hash" not in field and field[:2] != "__")
    if public:
        return name + str([_rough_key(getattr(value, field, None), depth - 1) for field in public])
    return repr(value).partition(" at 0x")[0]


def _key(value: Any, problem: Any) -> str:
    kind = type(value)
    if kind is str or kind is bytes or value is None:
        return repr(value)
    if kind is int:
        return repr(value) if value.bit_length() < _LONGEST_DECIMAL_BITS else hex(value)
    if isinstance(value, tuple):
        parts = [_key(part, problem) for part in value]
        return f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"
    if isinstance(value, frozenset | set):
        return "{" + ", ".join(sorted([_key(part, problem) for part in value])) + "}"
    # True == 1 == 1.0 and a StrEnum equals its string, so they must share a key.
    if isinstance(value, str):
        return str(value) if kind is _Key else str.__repr__(value)
    if isinstance(value, Real):
        return _number_key(value)
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value.name or _key(value.value, problem)}"
    fields = compared_fields(kind)
    if fields is not None:
        parts = [f"{name}={_key(getattr(value, name), problem)}" for name in fields]
        return f"{kind.__name__}({', '.join(parts)})"
    return _encoded_key(value, problem)


def _number_key(value: Real) -> str:
    if isinstance(value, Integral):
        return _key(int(value), None)
    if isinstance(value, Rational) and (value.denominator == 1 or float(value) != value):
        top = _key(int(value.numerator), None)
        return top if value.denominator == 1 else f"{top}/{_key(int(value.denominator), None)}"
    number = float(value)
    return _key(int(number), None) if number.is_integer() else repr(number)


def compared_fields(kind: type) -> list[str] | None:
    if hasattr(kind, "__attrs_attrs__"):
        return [field.name for field in kind.__attrs_attrs__ if field.eq]
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        return [field.name for field in dataclasses.fields(kind) if field.compare]
    return None


def _encoded_key(value: Any, problem: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join([_key(part, problem) for part in value]) + "]"
    if isinstance(value, dict):
        pairs = [f"{_key(key, problem)}: {_key(part, problem)}" for key, part in value.items()]
        return "dict(" + ", ".join(sorted(pairs)) + ")"
    if isinstance(value, complex):
        return repr(value) if value.imag else _key(value.real, None)
    encoded = problem.encode(value) if hasattr(problem, "encode") else NotImplemented
    if encoded is NotImplemented or encoded is None or encoded is value:
        owner = "Problem" if problem is None else type(problem).__name__
        raise NoCanonicalKey(
            f"{value!r} is a {type(value).__name__}, which has no canonical key: "
            f"define {owner}.encode(value) to return primitives and tuples for it"
        )
    return _key(encoded, problem)


def key_source() -> str:
    """The source of `_key(value, problem)`, for programs that ship without this package."""
    from inspect import getsource

    header = (
        "from enum import Enum\nfrom numbers import Integral, Rational, Real\n\n"
        f"NoCanonicalKey = TypeError\n{_LONGEST_DECIMAL_BITS = }\n"
    )
    parts: list[Any] = [_Key, _key, _number_key, compared_fields, _encoded_key]
    return "\n\n".join([header, *map(getsource, parts)])

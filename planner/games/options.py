"""The options of minimax and alpha-beta as one record, and the checks of any option's value."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

from planner.games.guidance import Network
from planner.support.errors import UsageError
from planner.support.numbers import as_float
from planner.support.wording import brief

TABLE_SIZE = 2**21
ORDERINGS = ("previous", "killers", "history", "game")
SWITCHES = ("table", "ordering", "prefer_quick")


class Options(NamedTuple):
    """What a player is given beside its budget. `decide` says what each option does.

    Where one of the `SWITCHES` is None, it is on unless the game is searched by hand.
    """

    seed: int | None = None
    margin: float = 0
    table: bool | None = None
    table_size: int = TABLE_SIZE
    ordering: bool | Iterable[str] | None = None
    prefer_quick: bool | None = None
    quiescence: bool = True
    value_bounds: bool | None = None
    time_cost: float | None = None
    network: Network | None = None


def checked_options(algorithm: str, given: Mapping[str, Any], by_hand: bool) -> Options:
    """The options, with every switch settled. `ordering` is a set, and no table has the size 0."""
    refuse_unknown(algorithm, given, Options._fields)
    options = Options(**given)
    tuned = not by_hand or options.network is not None
    size = whole_number("table_size", options.table_size, 1)
    table = (tuned or size != TABLE_SIZE) if options.table is None else options.table
    if not table:
        warn_unused("is not used without the table", {"table_size": size != TABLE_SIZE})
    return options._replace(
        seed=checked_seed(options.seed),
        margin=amount("margin", options.margin) or 0,
        table_size=size if table else 0,
        ordering=_ordering_kinds(tuned if options.ordering is None else options.ordering),
        prefer_quick=tuned if options.prefer_quick is None else options.prefer_quick,
        time_cost=amount("time_cost", options.time_cost),
    )


def is_usual(name: str, value: object) -> bool:
    """Whether giving this value to the option is as good as leaving it out."""
    return value == Options._field_defaults[name] or (name in SWITCHES and value is True)


def refuse_unknown(owner: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise UsageError(f"{owner} has no option {name!r}; choose from {', '.join(known)}")


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or int(value) < least:
        raise UsageError(f"{name} must be a whole number, {least} or more, not {brief(value)}")
    return int(value)


def checked_seed(seed: object) -> int | None:
    if seed is None:
        return None
    if not isinstance(seed, Integral):
        raise UsageError(f"seed must be a whole number, not {seed!r}")
    return int(seed)


def amount(name: str, value: object) -> float | None:
    if value is None:
        return None
    number = as_float(value) if isinstance(value, (float, int, Real)) else -1
    if isinstance(value, bool) or not number >= 0:
        raise UsageError(f"{name} must be a number, zero or more, not {brief(value)}")
    return number


def warn_unused(reason: str, given: Mapping[str, object]) -> None:
    """Warn of each option that is marked as given, since it will have no effect."""
    for name in filter(given.get, given):
        warnings.warn(f"{name} {reason}", stacklevel=3)


def _ordering_kinds(ordering: bool | Iterable[str]) -> frozenset[str]:
    if ordering is True or not isinstance(ordering, Iterable):
        return frozenset(ORDERINGS if ordering else ())
    kinds = [ordering] if isinstance(ordering, str) else list(ordering)
    for kind in kinds:
        if kind not in ORDERINGS:
            raise UsageError(f"unknown ordering {kind!r}; choose from {', '.join(ORDERINGS)}")
    return frozenset(kinds)

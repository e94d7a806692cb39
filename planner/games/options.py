"""The options of minimax and alpha-beta as one record, and the checks of any option's value."""

import warnings
from collections.abc import Collection, Iterable
from numbers import Integral

from planner.games.guidance import Network
from planner.support.errors import UsageError
from planner.support.limits import amount
from planner.support.wording import brief

TABLE_SIZE = 2**21
ORDERINGS = ("previous", "killers", "history", "game")
SWITCHES = ("table", "ordering", "prefer_quick")


class Options:
    """What a player is given beside its budget, checked. `decide` says what each option does.

    Where one of the `SWITCHES` is None, it is on unless the game is searched `by_hand`.
    """

    def __init__(
        self,
        by_hand: bool,
        *,
        seed: int | None = None,
        margin: float | None = 0,
        table: bool | None = None,
        table_size: int = TABLE_SIZE,
        ordering: bool | Iterable[str] | None = None,
        prefer_quick: bool | None = None,
        quiescence: bool = True,
        value_bounds: bool | None = None,
        time_cost: float | None = None,
        network: Network | None = None,
    ) -> None:
        tuned = not by_hand or network is not None
        self.table_size = whole_number("table_size", table_size, 1)
        is_sized = self.table_size != TABLE_SIZE
        if not ((tuned or is_sized) if table is None else table):
            warn_unused("is not used without the table", table_size=is_sized)
            self.table_size = 0
        self.seed, self.margin = checked_seed(seed), optional_amount("margin", margin) or 0
        self.ordering = _ordering_kinds(tuned if ordering is None else ordering)
        self.prefer_quick = tuned if prefer_quick is None else bool(prefer_quick)
        self.quiescence, self.value_bounds = quiescence, value_bounds
        self.time_cost, self.network = optional_amount("time_cost", time_cost), network


DEFAULTS = Options.__init__.__kwdefaults__ or {}


def is_usual(name: str, value: object) -> bool:
    """Whether giving this value to the option is as good as leaving it out."""
    return value == DEFAULTS[name] or (name in SWITCHES and value is True)


def refuse_unknown(owner: str, names: Iterable[str], known: Collection[str]) -> None:
    """Raise `UsageError` for a name that is not among the known options."""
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


def optional_amount(name: str, value: object) -> float | None:
    return None if value is None else amount(name, value)


def warn_unused(reason: str, /, **given: object) -> None:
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

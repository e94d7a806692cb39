"""Binary decision diagrams, from OxiDD. One manager serves the process, as each reserves 1.5 GB
of address space. Its variables are only numbers, to which every user gives a meaning of its own.
"""

from collections.abc import Iterable
from functools import cache
from threading import Lock

from oxidd.bcdd import BCDDFunction, BCDDManager

Bdd = BCDDFunction

MOST_NODES = 2**25  # past these, an operation raises a `MemoryError`
_CACHED_RESULTS = 2**18
_growing = Lock()


@cache
def _manager() -> BCDDManager:
    return BCDDManager(MOST_NODES, _CACHED_RESULTS, 1)


def variables(count: int) -> list[Bdd]:
    """The first so many, from the top of every diagram down."""
    with _growing:
        manager = _manager()
        if count > manager.num_vars():
            manager.add_vars(count - manager.num_vars())
    return [manager.var(number) for number in range(count)]


def constant(value: bool) -> Bdd:
    with _growing:
        return _manager().true() if value else _manager().false()


def conjoined(parts: Iterable[Bdd]) -> Bdd:
    """From the bottom up, so that each part adds only what is above the rest."""
    whole = constant(True)
    for part in sorted(parts, key=lambda part: -(part.node_level() or 0)):
        whole &= part
    return whole


def one_of(parts: Iterable[Bdd], or_none: bool = False) -> Bdd:
    none, one = constant(True), constant(False)
    for part in sorted(parts, key=lambda part: -(part.node_level() or 0)):
        none, one = none & ~part, part.ite(none, one)
    return one | none if or_none else one

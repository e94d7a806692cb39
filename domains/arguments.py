"""The arguments of the bundled domains, as Python or the command line gives them."""

from numbers import Integral
from typing import Any

from planner import Player, UsageError

LARGEST = 10**300  # estimates are floats
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def whole_number(name: str, value: Any, least: int, most: int = LARGEST) -> int:
    whole = isinstance(value, Integral)
    if whole and least <= int(value) <= most:
        return int(value)
    shown = "so long a number" if whole and abs(int(value)) > 10**30 else repr(value)
    raise UsageError(f"{name} must be a whole number from {least} to {most:.10g}, not {shown}")


def switch(name: str, value: Any) -> bool:
    if isinstance(value, str) and value.lower() in _SWITCHES:
        return _SWITCHES[value.lower()]
    if value not in (True, False, None):
        raise UsageError(f"{name} must be true or false, not {value!r}")
    return bool(value)


def side(name: str, value: Any) -> Player:
    """MAX or MIN, which may come by name."""
    if isinstance(value, str):
        value = Player.__members__.get(value.upper().removeprefix("PLAYER."), value)
    if value not in (Player.MAX, Player.MIN):
        raise UsageError(f"{name} must be MAX (1) or MIN (-1), not {value!r}")
    return Player(value)

"""The columns of a task list: their names, and the options that their cells give."""

import re
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches

from planner.support.errors import UsageError
from planner.support.wording import brief

Option = str | float | tuple[str, ...]  # a switch is True or False; only `require` has a tuple

LIMITS = ("time_limit", "memory_limit")
SWITCHES = ("strict", "lenient", "unit_cost")
RULES = ("require", "faults", "budget")
_FLAGS = (*SWITCHES, "everywhere")
_NUMBERS = ("tolerance", *LIMITS)
_TOTAL = ("discount", "horizon")
_OPTIONS = ("strategy", "guarantee", "objective", "heuristic", *_NUMBERS, *_TOTAL, *_FLAGS, *RULES)
COLUMNS = ("domain", "problem", "name", *_OPTIONS)

_SPELLINGS = {name.replace("_", ""): name for name in COLUMNS}
_SPELLINGS |= {"domainfile": "domain", "problemfile": "problem", "instance": "problem"}
_TRUTHS = dict.fromkeys(["yes", "true", "1", "x"], True) | dict.fromkeys(
    ["no", "false", "0"], False
)
_SIMILARITY = 0.77  # enough for "strategies" to mean "strategy", and not "objects" "objective"


def headings(cells: Iterable[str]) -> list[str]:
    """The cells as names of columns, whatever their letter case, spaces and dashes."""
    names = [cell.lstrip("# ").lower() for cell in cells]
    return [_SPELLINGS.get(re.sub(r"[\s_-]", "", name), name) for name in names]


def meant_column(name: str, present: Collection[str]) -> str | None:
    """The known column that this heading seems to be a slip for."""
    if name in COLUMNS:
        return None
    letters = re.sub(r"[\W_]", "", name)[:100]
    wanted = {
        spelling: column
        for spelling, column in _SPELLINGS.items()
        if column in _OPTIONS or column not in present  # `problem_id` may stand beside `problem`
    }
    swaps = [letters[:at] + letters[at : at + 2][::-1] + letters[at + 2 :] for at in range(12)]
    close = [swap for swap in swaps if swap in wanted]
    close += [each for each in wanted if wanted[each] in LIMITS and letters.startswith(each)]
    close += get_close_matches(letters, wanted, 1, _SIMILARITY)
    return wanted[close[0]] if close else None


def row_options(row: Mapping[str, str], place: str) -> dict[str, Option]:
    options: dict[str, Option] = {}
    for name in filter(row.__contains__, _OPTIONS):
        cell = row[name].lower()
        if name == "require":
            options[name] = (row[name],)
        elif name == "faults":
            if not re.fullmatch(r"\d{1,9}([.,]0{1,2})?", cell):
                raise UsageError(f"{place}: faults must be a whole number, not {brief(row[name])}")
            options[name] = int(re.split("[.,]", cell)[0])
        elif name == "budget":
            is_zero = re.fullmatch(r"0+([.,]0+)?", cell)
            options[name] = 0.0 if is_zero else _number(cell, f"{place}: {name}")
        elif name in _NUMBERS:
            options[name] = _number(cell, f"{place}: {name}")
        elif name in _TOTAL:
            options[name] = _of_a_total(name, cell, place)
        elif name in _FLAGS and cell not in _TRUTHS:
            raise UsageError(f"{place}: {name} must be yes or no, not {brief(row[name])}")
        else:
            options[name] = _TRUTHS[cell] if name in _FLAGS else cell
    return options


def _of_a_total(name: str, cell: str, place: str) -> float:
    if name == "discount" and re.fullmatch(r"0?[.,]\d+|0|1([.,]0+)?", cell):
        return float(cell.replace(",", "."))
    if name == "horizon" and re.fullmatch(r"\d{1,10}([.,]00?)?", cell):
        return int(re.split("[.,]", cell)[0])
    wanted = "a number from 0 to 1" if name == "discount" else "a whole number of steps"
    raise UsageError(f"{place}: {name} must be {wanted}, not {brief(cell)}")


def _number(cell: str, place: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
        raise UsageError(f"{place} {cell!r} is ambiguous: write it without a thousands separator")
    number = re.fullmatch(r"\d{1,15}([.,]\d+)?(e[+-]?\d\d?)?", cell)
    if not number or not (value := float(cell.replace(",", "."))):
        raise UsageError(f"{place} must be a number above 0, not {brief(cell)}")
    return value

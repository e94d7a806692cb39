"""A trace as a table in plain text, for a hand-out."""

from collections.abc import Mapping
from textwrap import wrap

from planner.support.wording import printable
from planner.views.trace.events import Event, Recording, Waiting

WIDTH = 100
_SAID = ("value", "before", "lower", "upper", "utility", "UCB", "PUCT")  # by the sentence itself


def table(trace: Recording) -> str:
    """Under each step stand its numbers, and the frontier if the step changed it."""
    events = trace.events
    digits = max(len(str(len(events))), len("Step"))
    letters = max([len("Event"), *[len(event.kind) for event in events]])
    margin = " " * (digits + letters + 4)
    lines = [printable(trace.title), *_wrapped(trace.key), ""]
    lines.append(f"{'Step':>{digits}}  {'Event':<{letters}}  What happens")
    listed = ""
    for step, event in enumerate(events, 1):
        start = f"{step:>{digits}}  {event.kind:<{letters}}  "
        lines += _wrapped(_sentence(trace, event), start, margin)
        if event.frontier is not None and (frontier := _frontier(trace, event)) != listed:
            lines += _wrapped(frontier, margin, margin + "  ")
            listed = frontier
        lines += [margin + line for line in event.plan.splitlines()]
    return "\n".join(lines) + "\n"


def caption(trace: Recording, step: int) -> str:
    """What stands under the picture of a step."""
    event = trace.events[step - 1]
    parts = [f"{step}. {_sentence(trace, event)}"]
    parts += [] if event.frontier is None else [_frontier(trace, event), trace.key]
    return "\n".join([line for part in parts for line in _wrapped(part)])


def _sentence(trace: Recording, event: Event) -> str:
    numbers = {name: value for name, value in event.numbers.items() if name not in _SAID}
    return _with_numbers(trace, event.text, numbers)


def _wrapped(text: str, start: str = "", margin: str = "") -> list[str]:
    return wrap(
        printable(text),
        WIDTH,
        initial_indent=start,
        subsequent_indent=margin,
        break_on_hyphens=False,
    )


def _frontier(trace: Recording, event: Event) -> str:
    entries = [_entry(trace, row) for row in event.frontier or ()]
    if event.waiting > len(entries):
        entries.append(f"and {event.waiting - len(entries):,} more")
    return f"{trace.frontier_title}: {'; '.join(entries) or 'empty'}"


def _entry(trace: Recording, row: Waiting) -> str:
    return _with_numbers(trace, row.label, row.numbers, row.remark)


def _with_numbers(
    trace: Recording, text: str, numbers: Mapping[str, float], remark: str = ""
) -> str:
    parts = [f"{name}={value}" for name, value in trace.shown(numbers).items()]
    listed = ", ".join(filter(None, [*parts, remark]))
    return f"{text} ({listed})" if listed else text

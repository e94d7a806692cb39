"""A trace as a table in plain text, for a hand-out."""

from collections.abc import Sequence
from textwrap import wrap

from planner.support.wording import printable
from planner.views.trace.events import Event, Waiting, figure

WIDTH = 100


def table(title: str, events: Sequence[Event], frontier_title: str) -> str:
    """The frontier stands under each step that changed it."""
    digits = max(len(str(len(events))), len("Step"))
    letters = max([len("Event"), *[len(event.kind) for event in events]])
    margin = " " * (digits + letters + 4)
    lines = [printable(title), "", f"{'Step':>{digits}}  {'Event':<{letters}}  What happens"]
    listed = None
    for step, event in enumerate(events, 1):
        start = f"{step:>{digits}}  {event.kind:<{letters}}  "
        lines += _wrapped(event.text, start, margin)
        if event.frontier is not None and (frontier := _frontier(event)) != listed:
            lines += _wrapped(f"{frontier_title}: {frontier}", margin, margin + "  ")
            listed = frontier
    return "\n".join(lines) + "\n"


def _wrapped(text: str, start: str, margin: str) -> list[str]:
    return wrap(
        printable(text),
        WIDTH,
        initial_indent=start,
        subsequent_indent=margin,
        break_on_hyphens=False,
    )


def _frontier(event: Event) -> str:
    entries = [_entry(row) for row in event.frontier or ()]
    if event.waiting > len(entries):
        entries.append(f"and {event.waiting - len(entries):,} more")
    return "; ".join(entries) or "empty"


def _entry(row: Waiting) -> str:
    numbers = ", ".join([f"{name}={figure(value)}" for name, value in row.numbers.items()])
    return f"{row.label} ({numbers})" if numbers else row.label

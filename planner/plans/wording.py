"""States, actions and literals as people read them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from planner.model.keys import NoCanonicalKey, canonical_key
from planner.support.wording import printable


def state_text(problem: Any, state: Any) -> str:
    return _steady(str(problem.describe(state)), state, problem)


def action_text(problem: Any, state: Any, action: Any) -> str:
    describe = getattr(problem, "describe_action", None)
    return _steady(str(describe(state, action) if describe else action), action, problem)


def _steady(text: str, value: Any, problem: Any) -> str:
    """Python's own text for sets and plain objects differs between runs, but their keys do not."""
    if ("frozenset({" in text or " object at 0x" in text) and text == str(value):
        with suppress(NoCanonicalKey):
            return canonical_key(value, problem)
    return text


def brief_state(problem: Any, state: Any, width: int = 300) -> str:
    """What follows "the state" in a message. It never fails: the value may be no state at all."""
    try:
        text = printable(state_text(problem, state)).removeprefix("state ")
    except Exception:
        text = repr(state)
    return text if len(text) <= width else text[: width - 3] + "..."


def literal_text(facts: Sequence[str], literal: int) -> str:
    return f"(not {facts[literal >> 1]})" if literal & 1 else facts[literal >> 1]

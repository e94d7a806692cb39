"""A problem's states, actions and outcomes as people read them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from planner.factored.problem import FactoredProblem, as_factored
from planner.model.keys import NoCanonicalKey, canonical_key
from planner.model.offers import Offers
from planner.model.problem import Problem
from planner.support.numbers import set_bits
from planner.support.wording import brief, printable

_PHRASE = re.compile(r"[^\W\d]\w* ")  # such as "at 3" or "state 5", which can follow "if" as it is


class Wording:
    """For any problem. `wording_for` picks the class that suits one best."""

    def __init__(self, problem: Problem[Any, Any]) -> None:
        offers = Offers(problem)
        self._problem, self._describe_action = problem, offers.describe_action
        self._describe_outcome, self._draw_state = offers.describe_outcome, offers.draw_state
        self.names_outcomes = offers.describe_outcome is not None

    def state(self, state: Any) -> str:
        return state_text(self._problem, state)

    def picture(self, state: Any) -> str | None:
        """The problem's own SVG document for the state. Show it as an image: it is not trusted."""
        return self._draw_state(state) if self._draw_state else None

    def action(self, state: Any, action: Any) -> str:
        shown = self._describe_action(state, action) if self._describe_action else action
        return steady(str(shown), action, self._problem)

    def conditions(
        self, state: Any, action: Any, outcomes: Sequence[Any], groups: Sequence[int] = ()
    ) -> list[str]:
        """For each outcome, what tells it from the outcomes of other groups (by default, all)."""
        if self._describe_outcome is None:
            return self._telling(outcomes, groups or range(len(outcomes)))
        return [str(self._describe_outcome(state, action, outcome)) for outcome in outcomes]

    def change(self, before: Any, after: Any) -> str:
        """What a step has led to."""
        return self.state(after)

    def arrival(self, before: Any, after: Any) -> str:
        """A state in the middle of a run."""
        return f"state {brief_state(self._problem, after)}"

    def _telling(self, outcomes: Sequence[Any], groups: Sequence[int]) -> list[str]:
        texts = map(self.state, outcomes)
        return [text if _PHRASE.match(text) else f"state {text}" for text in texts]


class _FactWording(Wording):
    """Whole states are too long to read, so this names the facts that differ."""

    _problem: FactoredProblem

    def change(self, before: bytes, after: bytes) -> str:
        added, deleted = changes(self._problem, before, after)
        literals = [2 * fact for fact in added] + [2 * fact + 1 for fact in deleted]
        return self._joined(" ", literals) or "no change"

    def arrival(self, before: bytes, after: bytes) -> str:
        whole = super().arrival(before, after)
        return f"then {printable(self.change(before, after))}" if whole.endswith("...") else whole

    def _telling(self, outcomes: Sequence[bytes], groups: Sequence[int]) -> list[str]:
        rows, _ = differences(self._problem, outcomes)
        return [self._joined(" and ", literals) for literals in _telling_literals(rows, groups)]

    def _joined(self, joint: str, literals: list[int]) -> str:
        return joint.join([literal_text(self._problem.ground.facts, x) for x in literals])


def wording_for(problem: Problem[Any, Any]) -> Wording:
    return Wording(problem) if as_factored(problem) is None else _FactWording(problem)


def state_text(problem: Any, state: Any) -> str:
    return steady(str(problem.describe(state)), state, problem)


def steady(text: str, value: Any, problem: Any = None) -> str:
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
        text = brief(state)
    return text if len(text) <= width else text[: width - 3] + "..."


def chance_text(chance: float) -> str:
    """A percentage, which rounding never makes a certainty."""
    text = f"{100 * chance:.4g}%"
    return ">99.99%" if text == "100%" and chance < 1 else text


def value_text(objective: str | None, value: float | None) -> str:
    """What a step is worth, if that is known."""
    if value is None:
        return ""
    return (
        f"arrives {chance_text(value)}" if objective == "probability" else f"mean cost {value:.6g}"
    )


def literal_text(facts: Sequence[str], literal: int) -> str:
    return f"(not {facts[literal >> 1]})" if literal & 1 else facts[literal >> 1]


def changes(task: FactoredProblem, before: bytes, after: bytes) -> tuple[list[int], list[int]]:
    """The named facts that became true, and those that became false."""
    old, new = int.from_bytes(before, "little"), int.from_bytes(after, "little")
    changed = (old ^ new) & (1 << task.ground.named_count) - 1
    return set_bits(changed & new), set_bits(changed & old)


def differences(task: FactoredProblem, outcomes: Sequence[bytes]) -> tuple[list[int], int]:
    """Each outcome's bits among the basic facts on which the outcomes differ, and those facts."""
    rows = [int.from_bytes(outcome, "little") for outcome in outcomes]
    varying = 0
    for row in rows:
        varying |= row ^ rows[0]
    varying &= (1 << task.ground.basic_count) - 1
    return [row & varying for row in rows], varying


def _telling_literals(rows: list[int], groups: Sequence[int]) -> list[list[int]]:
    """A greedy cover: each literal rules out as many rival rows as it can, positive ones first."""
    everyone = (1 << len(rows)) - 1
    columns: dict[int, int] = {}  # for each fact, the rows in which it is true
    members: dict[int, int] = {}
    for place, row in enumerate(rows):
        members[groups[place]] = members.get(groups[place], 0) | 1 << place
        for fact in set_bits(row):
            columns[fact] = columns.get(fact, 0) | 1 << place
    chosen: list[list[int]] = []
    for place, row in enumerate(rows):
        rivals, literals = everyone ^ members[groups[place]], []
        options = {2 * fact: columns[fact] for fact in set_bits(row)}
        if len(columns) < 64 or _any_left(rivals, options):  # spares a wide oneof n * n work
            options |= {2 * f + 1: everyone ^ c for f, c in columns.items() if not row >> f & 1}
        while rivals and options:
            best = min(options, key=lambda x: ((rivals & options[x]).bit_count(), x & 1))
            rivals &= options.pop(best)
            literals.append(best)
        chosen.append(sorted(literals, key=lambda literal: (literal & 1, literal)))
    return chosen


def _any_left(rivals: int, options: dict[int, int]) -> bool:
    for column in options.values():
        rivals &= column
    return bool(rivals)

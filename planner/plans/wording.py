"""A problem's states, actions and outcomes as people read them."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import suppress
from enum import Enum
from functools import lru_cache, reduce
from operator import or_, sub
from typing import TYPE_CHECKING, Any

from planner.dynamics import Dynamics, Trust, is_constrained
from planner.factored import is_task
from planner.model.keys import NoCanonicalKey, canonical_key
from planner.model.overrides import own_method, state_renderer_of
from planner.model.problem import Problem
from planner.plans.conditions import (
    BranchCondition,
    Conditions,
    Example,
    FactChange,
    Literal,
    conditions_by_facts,
    conditions_by_names,
    separate,
)
from planner.plans.fields import Differences, Shapes, field_names, has_parts
from planner.support.numbers import amount_text, set_bits, shift_text
from planner.support.quoting import condition_name
from planner.support.wording import brief, printable

if TYPE_CHECKING:
    from planner.factored.ground import GroundAction
    from planner.factored.task import Task

Transition = tuple[Any, Any, Any]  # a state, the action taken there, and one of its outcomes

_PHRASE = re.compile(r"[^\W\d]\w* ")  # such as "at 3" or "state 5", which can follow "if" as it is


class Played(ABC):
    """A game as a problem. Its page has its own title and goal, and shows the strategy's move."""

    @abstractmethod
    def headline(self) -> tuple[str, str]: ...

    @abstractmethod
    def once_chosen(self, state: Any, action: Any) -> Any: ...


class Wording:
    """Words the states, actions and branch conditions of any problem. See `wording_for`."""

    joins_steps = False  # whether the outcomes of even one fork are those of several steps

    def __init__(self, problem: Problem[Any, Any] | None) -> None:
        self._problem, self._describe_action = problem, own_method(problem, "describe_action")
        self._describe_outcome = own_method(problem, "describe_outcome")
        self._describes = own_method(problem, "describe")
        self._draw_state = state_renderer_of(problem)
        self.names_outcomes = self._describe_outcome is not None
        self.names_actions = self._describe_action is not None  # so that the state matters
        self._shapes = Shapes()

    def state(self, state: Any) -> str:
        return state_text(self._problem, state)

    def picture(self, state: Any) -> str | None:
        """The problem's own SVG document for the state. Show it as an image: it is not trusted."""
        return self._draw_state(state) if self._draw_state else None

    def action(self, state: Any, action: Any) -> str:
        shown = self._describe_action(state, action) if self._describe_action else action
        return steady(str(shown), action, self._problem)

    def conditions(self, state: Any, action: Any, outcomes: Sequence[Any]) -> list[str]:
        """For each outcome of a step, its name, or else what tells it from the others."""
        if self._describe_outcome is not None:
            return [str(self._describe_outcome(state, action, outcome)) for outcome in outcomes]
        if len(outcomes) <= 1:
            return [self._lone((state, action, outcome)) for outcome in outcomes]
        return self.distinctions(state, action, outcomes)

    def distinctions(self, state: Any, action: Any, outcomes: Sequence[Any]) -> list[str]:
        """For each outcome of a step, the condition that holds after it and after no other."""
        return [condition.text for condition in self.apart(state, action, outcomes)]

    def apart(self, state: Any, action: Any, outcomes: Sequence[Any]) -> Sequence[BranchCondition]:
        """The same, as conditions. Steps of one shape share the work of finding them."""
        if self._problem is not None and not self.names_outcomes and self.splits(outcomes[0]):
            return self._shapes.apart(state, outcomes) or self._apart(state, action, outcomes)
        return self._apart(state, action, outcomes)

    def _apart(self, state: Any, action: Any, outcomes: Sequence[Any]) -> list[BranchCondition]:
        places = range(len(outcomes))
        found = self.branches([(state, action, outcome) for outcome in outcomes], places)
        return [found[place] for place in places]

    def change(self, before: Any, after: Any) -> str:
        """What a step has led to."""
        return self.state(after)

    def arrival(self, before: Any, after: Any) -> str:
        """A state in the middle of a run."""
        return f"state {brief_state(self._problem, after)}"

    def branches(self, transitions: Sequence[Any], groups: Sequence[int]) -> Conditions:
        """As `separate`, for the outcomes of one step, which must have some text."""
        if found := self.separate(transitions, groups) or self._by_keys(transitions, groups):
            return found
        options: dict[int, dict[str, None]] = {}
        for transition, group in zip(transitions, groups, strict=True):
            options.setdefault(group, {})[self._whole(transition)] = None
        return {group: BranchCondition(tuple(texts)) for group, texts in options.items()}

    def separate(
        self,
        transitions: Sequence[Transition],
        groups: Sequence[int],
        wanted: Collection[int] | None = None,
        most: float = math.inf,
        mixed: bool = False,
    ) -> Conditions | None:
        """For each wanted group, what holds after its outcomes and after no others.

        It goes by the problem's names for outcomes, by the parts of states, or by whole states.
        None if that takes more than `most` options. `mixed` outcomes are those of several steps.
        """
        names = self._names(transitions, mixed)
        found = conditions_by_names(names, groups) if names else None
        found = found or self._by_parts(transitions, groups, names, wanted, most)
        found = found or self._by_states(transitions, groups)
        if found and any(len(found[group].options) > most for group in wanted or found):
            return None
        return found

    def _names(self, transitions: Sequence[Transition], mixed: bool) -> list[str]:
        """The name of each outcome, or an empty list if outcomes have none."""
        if self._describe_outcome is None:
            return []
        return [condition_name(str(self._describe_outcome(*each))) for each in transitions]

    def _by_parts(
        self,
        transitions: Sequence[Transition],
        groups: Sequence[int],
        names: Sequence[str],
        wanted: Collection[int] | None,
        most: float,
    ) -> Conditions | None:
        befores, _, afters = zip(*transitions, strict=True)
        if self.splits(afters[0]):
            parts = Differences(befores, afters, self.value)
            true, changed = parts.true, parts.changed
        elif names:
            true = changed = [[Literal(self._whole(transition))] for transition in transitions]
        else:
            return None
        rows = [
            Example(group, tuple(names[at : at + 1]), tuple(true[at]), tuple(changed[at]))
            for at, group in enumerate(groups)
        ]
        return separate(list(dict.fromkeys(rows)), wanted, most)

    def _by_states(
        self, transitions: Sequence[Transition], groups: Sequence[int]
    ) -> Conditions | None:
        return conditions_by_names([self._whole(transition) for transition in transitions], groups)

    def _by_keys(
        self, transitions: Sequence[Transition], groups: Sequence[int]
    ) -> Conditions | None:
        """The conditions for outcomes that print alike, if they have keys to go by."""
        if is_task(self._problem):
            return None
        keys = [f"state {key_text(outcome, self._problem)}" for _, _, outcome in transitions]
        return conditions_by_names(keys, groups)

    def splits(self, state: Any) -> bool:
        """Whether to name parts. The problem's own description reads better than nameless ones."""
        return bool(field_names(state)) if self._describes else has_parts(state)

    def value(self, value: Any) -> str:
        """A part of a state."""
        if type(value) is int:
            return str(value)
        if isinstance(value, Enum):
            return f"{type(value).__name__}.{value.name}"
        if isinstance(value, str):
            return repr(value)
        return condition_name(steady(str(value), value, self._problem))

    def _lone(self, transition: Transition) -> str:
        return self._whole(transition)

    def _whole(self, transition: Transition) -> str:
        text = condition_name(self.state(transition[2]))
        return text if _PHRASE.match(text) else f"state {text}"


class _FactWording(Wording):
    """Words a factored task by labels and by the facts that differ, as its states are too long."""

    _problem: "Task"

    def __init__(self, problem: "Task") -> None:
        super().__init__(problem)
        self._facts, self._numbers = problem.ground.spelling, problem.ground.number_names
        self._seen = problem.ground.seen_counts[1]  # a branch names no number of a memory
        self._basic = (1 << problem.ground.basic_count) - 1
        self._known: dict[Any, Any] = {}  # what steps of one shape have in common
        self._exact = problem if Dynamics(problem).trust >= Trust.MOVES else None

    def change(self, before: bytes, after: bytes) -> str:
        values = [f"{self._numbers[n]} = {x}" for n, x in new_values(self._problem, before, after)]
        texts = [self._facts.change(*changes(self._problem, before, after)), *values]
        return ", ".join(filter(None, texts)) or "no change"

    def arrival(self, before: bytes, after: bytes) -> str:
        whole = super().arrival(before, after)
        return f"then {printable(self.change(before, after))}" if whole.endswith("...") else whole

    def apart(self, state: Any, action: Any, outcomes: Sequence[Any]) -> Sequence[BranchCondition]:
        if (shape := self._shape(state, action, outcomes)) is None:
            return self._apart(state, action, outcomes)
        if (found := self._known.get(shape)) is None:
            found = self._known[shape] = self._apart(state, action, outcomes)
        return found

    def _shape(self, state: bytes, action: "GroundAction", outcomes: Sequence[bytes]) -> Any:
        """All that a step's conditions depend on, if each outcome has its own next state."""
        if not self._exact or len(outcomes) != len(action.outcomes) or action.draw:
            return None
        if self._problem.ground.vocabulary and all(labels_of(action)):
            return action.index
        old, basic = int.from_bytes(state, "little"), self._basic
        shape: list[Any] = [(old ^ int.from_bytes(each, "little")) & basic for each in outcomes]
        shape += action.index, old & reduce(or_, shape)
        if self._numbers:
            values_of, set_anew = self._problem.transitions.layout.values, self._set_anew(action)
            before = values_of(state)
            for after in map(values_of, outcomes):
                shifts = [*map(sub, after, before)]
                for number in set_anew:
                    shifts[number] = (after[number],) if shifts[number] else 0
                shape += shifts
        return tuple(shape)

    def _set_anew(self, action: "GroundAction") -> set[int]:
        """The numbers that the action may set, and not only add to."""
        if (found := self._known.get(key := ("sets", action.index))) is None:
            made = [each for outcome in action.outcomes for each in outcome.all_assignments()]
            found = self._known[key] = {each.number for each in made if not each.relative}
        return found

    def _by_parts(
        self,
        transitions: Sequence[Transition],
        groups: Sequence[int],
        names: Sequence[str],
        wanted: Collection[int] | None,
        most: float,
    ) -> Conditions | None:
        mixed = len({transition[:2] for transition in transitions}) > 1
        views, owners = [], []
        labels: dict[tuple[bytes, Any], dict[bytes, list[str | None]]] = {}
        for (state, action, outcome), group in zip(transitions, groups, strict=True):
            if (state, action) not in labels:
                labels[state, action] = self._labels(state, action)
            old, new = int.from_bytes(state, "little"), int.from_bytes(outcome, "little")
            amounts = self._amounts(state, action, outcome, mixed) if self._numbers else ()
            for label in labels[state, action].get(outcome, [None]):
                views.append(FactChange(label, new, ~new, (old ^ new) & self._basic, *amounts))
                owners.append(group)
        return conditions_by_facts(self._facts, views, owners, wanted, most)

    def _amounts(
        self, state: bytes, action: "GroundAction", outcome: bytes, mixed: bool
    ) -> tuple[tuple[Literal, ...], tuple[Literal, ...]]:
        """How each number has moved and what it now is; and whichever of those names a change.

        That is the new value where the action sets the number, and else the difference. Among the
        outcomes of one step either tells as much, so both are given only if they are `mixed`.
        """
        set_anew = self._set_anew(action)
        values, true, news = self._problem.numbers, list[Literal](), []
        for number, old, new in zip(
            range(self._seen), values(state), values(outcome), strict=False
        ):
            name = self._numbers[number]
            shift = Literal(f"{name} unchanged" if old == new else shift_text(name, new - old))
            value = Literal(f"{name} = {amount_text(new)}")
            named = value if number in set_anew and old != new else shift
            true += (shift, value) if mixed else (named,)
            if old != new:
                news.append(named)
        return tuple(true), tuple(news)

    def _by_states(self, transitions: Sequence[Transition], groups: Sequence[int]) -> None:
        """None: a list of facts would read as a test that a state with more of them passes too."""

    def _labels(self, state: bytes, action: "GroundAction") -> dict[bytes, list[str | None]]:
        """For each next state, the labels of the outcomes that lead to it."""
        found: dict[bytes, list[str | None]] = {}
        if self._exact and any(labels := labels_of(action)):
            for number, label in enumerate(labels):
                found.setdefault(self._exact.apply(state, action, number), []).append(label)
        return found

    def _lone(self, transition: Transition) -> str:
        return ""


class _RuledWording(Wording):
    """For a problem with rules. A state also tells what is remembered. A branch does not."""

    _problem: Any

    def __init__(self, problem: Any, own: Wording) -> None:
        super().__init__(problem)
        self._own, self.names_outcomes = own, own.names_outcomes
        self.names_actions = own.names_actions

    def picture(self, state: Any) -> str | None:
        return self._own.picture(state.state)

    def action(self, state: Any, action: Any) -> str:
        return self._own.action(state.state, action)

    def conditions(self, state: Any, action: Any, outcomes: Sequence[Any]) -> list[str]:
        return self._own.conditions(state.state, action, [each.state for each in outcomes])

    def apart(self, state: Any, action: Any, outcomes: Sequence[Any]) -> Sequence[BranchCondition]:
        return self._own.apart(state.state, action, [each.state for each in outcomes])

    def change(self, before: Any, after: Any) -> str:
        return self._with_news(self._own.change(before.state, after.state), before, after)

    def arrival(self, before: Any, after: Any) -> str:
        return self._with_news(self._own.arrival(before.state, after.state), before, after)

    def _with_news(self, text: str, before: Any, after: Any) -> str:
        remembered = self._problem.remembered
        old = remembered(before)
        return ", ".join([text, *[words for words in remembered(after) if words not in old]])

    def branches(self, transitions: Sequence[Any], groups: Sequence[int]) -> Conditions:
        return self._own.branches(_seen(transitions), groups)

    def separate(
        self,
        transitions: Sequence[Transition],
        groups: Sequence[int],
        wanted: Collection[int] | None = None,
        most: float = math.inf,
        mixed: bool = False,
    ) -> Conditions | None:
        return self._own.separate(_seen(transitions), groups, wanted, most, mixed)

    def splits(self, state: Any) -> bool:
        return self._problem.inner.task is not None or self._own.splits(state.state)

    def _whole(self, transition: Transition) -> str:
        return self._own._whole(*_seen([transition]))


def _seen(transitions: Sequence[Transition]) -> list[Transition]:
    return [(before.state, action, after.state) for before, action, after in transitions]


def wording_for(problem: Problem[Any, Any]) -> Wording:
    if is_constrained(problem):
        return _RuledWording(problem, wording_for(problem.original))
    return _FactWording(problem) if is_task(problem) else Wording(problem)


def name_of(problem: Any) -> str:
    """What the problem is called, or the one that its rules were put on."""
    own = problem.original if is_constrained(problem) else problem
    return (own.ground.problem_name if is_task(own) else "") or type(own).__name__


def labels_of(action: "GroundAction") -> list[str | None]:
    """Each outcome's label, or None where it stands for different branches in different states."""
    return [None if action.draw else outcome.label for outcome in action.outcomes]


def state_text(problem: Any, state: Any) -> str:
    return steady(str(problem.describe(state)), state, problem)


def steady(text: str, value: Any, problem: Any = None) -> str:
    """The text, or the value's key where the text differs between runs, as that of a set does."""
    if ("frozenset({" in text or " object at 0x" in text) and text == str(value):
        with suppress(NoCanonicalKey):
            return canonical_key(value, problem)
    return text


def key_text(value: Any, problem: Any = None) -> str:
    """Text that tells the value from others that print alike, as 1 and "1" do."""
    try:
        return canonical_key(value, problem)
    except NoCanonicalKey:
        return repr(value)


def brief_state(problem: Any, state: Any, width: int = 300) -> str:
    """What follows "the state" in a message. It never fails: the value may be no state at all."""
    try:
        text = printable(state_text(problem, state)).removeprefix("state ")
    except Exception:
        text = brief(state)
    return text if len(text) <= width else text[: width - 3] + "..."


@lru_cache(1024)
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


def new_values(task: "Task", before: bytes, after: bytes) -> list[tuple[int, str]]:
    """The numbers that have changed, each with its new value as text."""
    values = task.transitions.layout.values
    pairs = enumerate(zip(values(before), values(after), strict=True))
    return [(number, amount_text(new)) for number, (old, new) in pairs if old != new]


def changes(task: "Task", before: bytes, after: bytes) -> tuple[list[int], list[int]]:
    """The named facts that became true, and those that became false."""
    old, new = int.from_bytes(before, "little"), int.from_bytes(after, "little")
    changed = (old ^ new) & (1 << task.ground.named_count) - 1
    return (set_bits(changed & new), set_bits(changed & old)) if changed else ([], [])

"""The product of any problem with its rules, state by state."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from planner.requirements.constrained import Constrained, Reader, Tracked
from planner.requirements.formulas import Requirement
from planner.support.numbers import set_bits
from planner.transforms.automata import AND, NOW, OR, Formula, Monitors, leaves


class Monitored(Constrained):
    """The same problem, whose memory is the states that each automaton may be in."""

    needs_product = False

    @cached_property
    def reader(self) -> Reader:
        return _Tracker(self.rules.requirements)

    def heuristic(self, state: Tracked) -> float:
        # Without faults, the worst case may be cheaper than the original's.
        return self.original.heuristic(state.state) if self.rules.faults is None else 0

    def remembered(self, state: Tracked) -> list[str]:
        words = self.reader.words(state.memory) if state.memory else []  # type: ignore[attr-defined]
        return words + super().remembered(state)


class _Tracker:
    """The memory has a bit mask for each automaton."""

    def __init__(self, requirements: Sequence[Requirement]) -> None:
        self._monitors = monitors = Monitors(requirements)
        self._formula, self._tests = monitors.formula, monitors.tests
        self._automata = list(map(monitors.automaton, leaves(monitors.formula)))
        self.first = tuple([sum([1 << x for x in each.first]) for each in self._automata])
        self._known: dict[Any, tuple[Any, bool]] = {}

    def after(self, memory: tuple[int, ...], state: Any) -> tuple[int, ...] | None:
        return self._read(memory, state)[0]  # type: ignore[no-any-return]

    def accepts(self, memory: tuple[int, ...], state: Any) -> bool:
        return self._read(memory, state)[1]

    def words(self, memory: tuple[int, ...]) -> list[str]:
        """What has happened, as far as the memory differs from the first."""
        return [
            self._monitors.words(each.formula, state, each.states[state])[0]
            for mask, first, each in zip(memory, self.first, self._automata, strict=True)
            for state in set_bits(mask & ~first)
        ]

    def _read(self, memory: tuple[int, ...], state: Any) -> tuple[Any, bool]:
        truths = tuple([bool(test(state)) for test in self._tests])
        if (found := self._known.get((memory, truths))) is None:
            found = self._known[memory, truths] = self._step(memory, truths)
        return found

    def _step(self, memory: tuple[int, ...], truths: tuple[bool, ...]) -> tuple[Any, bool]:
        def holds(guard: Formula) -> bool:
            return _value(guard, lambda test: test[0] == NOW and truths[test[1]] == test[2])

        masks, ends = {}, {}
        for mask, each in zip(memory, self._automata, strict=True):
            on = {to for source, guard, to in each.edges if mask >> source & 1 and holds(guard)}
            # A state that demands nothing makes the others needless.
            on = {to for to in on if not each.states[to]} or on
            masks[each.formula] = sum([1 << to for to in on])
            ends[each.formula] = any(mask >> source & 1 and holds(x) for source, x in each.ends)
        is_alive = _value(self._formula, masks.__getitem__)
        return tuple(masks.values()) if is_alive else None, _value(self._formula, ends.__getitem__)


def _value(formula: Formula, of_leaf: Callable[[Formula], object]) -> bool:
    if formula[0] not in (AND, OR):
        return bool(of_leaf(formula))
    return (all if formula[0] == AND else any)(_value(part, of_leaf) for part in formula[1:])

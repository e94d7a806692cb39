"""A ground product as a task, and how an agent works out its states."""

from typing import Any

from planner.factored.ground import GroundAction
from planner.factored.task import Task
from planner.plans.runtime_memory import gap, nearest
from planner.support.numbers import counter_text, set_bits


class Product(Task):
    """The task `own`, with a memory as further facts and numbers. It shows them only as words."""

    def __init__(self, ground: Any, own: Task, origins: list[int]) -> None:
        super().__init__(ground)
        self.own, self.origins = own, origins
        self._facts, self._numbers = ground.seen_counts
        self.is_empty = (self._facts, self._numbers) == (ground.basic_count, len(ground.numbers))

    def values(self, state: Any) -> dict[str, Any]:
        return self.own.values(self.own_state(state))

    def atoms(self, state: Any) -> list[str]:
        return self.own.atoms(self.own_state(state))

    def observed(self, state: Any) -> Any:
        return self.own.observed(self.own_state(state))

    def describe(self, state: Any) -> str:
        ground, (_, bits, _, counts) = self.ground, self._split(state)
        new = [fact for fact in set_bits(bits) if fact not in ground.initial]
        names = [number.name for number in ground.numbers[self._numbers :]]
        words = [counter_text(name, x, x) for name, x in zip(names, counts, strict=True) if x]
        own = self.own.describe(self.own_state(state))
        return ", ".join([own, *[ground.spelling[fact] for fact in new], *words])

    def _split(self, state: bytes) -> tuple[int, int, list[Any], list[Any]]:
        """The facts that are seen and those that are remembered, as bits; and so the numbers."""
        bits = int.from_bytes(state, "little") & (1 << self.ground.basic_count) - 1
        seen, values = bits & (1 << self._facts) - 1, self.numbers(state)
        return seen, bits ^ seen, values[: self._numbers], values[self._numbers :]

    # As a `Memory`

    def first(self, state: bytes) -> bytes:
        return self._joined(state, [self.initial])

    def following(self, before: bytes, action: GroundAction, state: bytes) -> bytes:
        return self._joined(state, self.results(before, action))

    def _joined(self, state: bytes, outcomes: list[bytes]) -> bytes:
        """The state of the original, with the memory of the nearest of these."""
        facts = int.from_bytes(state, "little") & (1 << self._facts) - 1
        values, mask = self.own.numbers(state) if self._numbers else [], (1 << self._facts) - 1
        for outcome in outcomes:
            is_alike = int.from_bytes(outcome, "little") & mask == facts
            if is_alike and (not values or self.numbers(outcome)[: self._numbers] == values):
                return outcome
        parts = list(map(self._split, outcomes))
        gaps = [gap((seen ^ facts).bit_count(), values, own) for seen, _, own, _ in parts]
        _, bits, _, counts = parts[nearest(gaps, [part[3] for part in parts])]
        return self.transitions.pack(set_bits(facts | bits), values + counts)

    def own_state(self, whole: bytes) -> bytes:
        seen, _, values, _ = self._split(whole)
        return self.own.transitions.pack(set_bits(seen), values)

    def own_action(self, action: GroundAction) -> GroundAction:
        return action if action.index < 0 else self.own.ground.actions[self.origins[action.index]]

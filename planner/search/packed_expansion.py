# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Expanding the states of a ground task, with no object for a successor or for a stored state."""

from array import array
from collections.abc import Sequence
from typing import Any

from planner.dynamics import Dynamics
from planner.factored.arithmetic import Layout
from planner.factored.ground import LEAST_CHANCE, GroundAction, Outcome
from planner.search.expansion import Expander
from planner.search.rows import Rows
from planner.support.errors import UsageError
from planner.support.vectors import NONE, Columns, IntColumn

FLAT_EDGE_WORK, WORDS_PER_WORK = 10, 4  # in the unit of `Graph.work`
_WORD, _MIXER = 2**64 - 1, 0x2545F4914F6CDD1D
_LEAST_CHANCE = LEAST_CHANCE


class FlatOutcome:
    """An outcome whose parts are at hand. It is made when its action first applies."""

    def __init__(self, layout: Layout, outcome: Outcome, average: bool) -> None:
        self.outcome, self.conditional = outcome, outcome.conditional
        self.deletes, self.adds = outcome.deletes, outcome.adds
        self.updates = layout.updates(outcome.assignments) if outcome.assignments else ()
        self.chance, self.cost = outcome.chance, outcome.cost
        self.is_mean = average and outcome.mean_cost is not None
        if self.is_mean:
            self.cost = outcome.mean_cost  # type: ignore[assignment]
        extra, varying = outcome.extra_cost, outcome.varying_chance
        self.extra_cost = None if extra is None else layout.formula(extra)
        self.varying_chance = None if varying is None else layout.formula(varying)
        self.has_priced_effects = False
        for effect in outcome.conditional:
            if effect.cost or effect.extra_cost is not None:
                self.has_priced_effects = True


class PackedExpander(Expander):
    """Keeps the states one after another in `words`, and is itself the sequence of them.

    A successor is built in `_after`. Its basic facts and its numbers identify it, so the rest is
    derived only if it is new.
    """

    words: IntColumn

    def __init__(self, dynamics: Dynamics, max_states: float) -> None:
        Expander.__init__(self, dynamics, max_states)
        task = dynamics.task
        assert task is not None
        ground, self._transitions, self._image = task.ground, task.transitions, dynamics.image
        self._task, self._goal = task, ground.goal
        self._index: Any = None  # the task's, which is built on first use
        self._size, self._count = self._transitions.size, 0
        self._width = self._size // 4 + 1
        self.edge_work = FLAT_EDGE_WORK + self._width / WORDS_PER_WORK
        self._by_word = Columns(self, words=0)
        self._flat: list[Any] = [None] * len(ground.actions)
        self._after, self._shown = bytearray(4 * self._width), bytearray(4 * self._width)
        self._after_words = memoryview(self._after).cast("i")
        self._shown_words = memoryview(self._shown).cast("i")
        key = bytearray([255]) * len(self._after)  # the bits that identify a state
        for fact in range(ground.basic_count, len(ground.facts)):
            key[fact >> 3] ^= 1 << (fact & 7)
        self._key = array("i", key)
        self._factors = array("Q", [_MIXER]) * self._width  # of the words, in a state's hash
        for place in range(1, self._width):
            factor = self._factors[place - 1]
            self._factors[place] = ((factor ^ (factor >> 29)) * _MIXER + 1) & _WORD | 1

    def states(self) -> Sequence[Any]:
        return self  # type: ignore[return-value]

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and 0 <= index < self._count:
            return self.state(index)
        nodes = range(self._count)[index]
        return [self.state(node) for node in nodes] if type(nodes) is range else self.state(nodes)

    def state(self, node: int) -> Any:
        first, shown = node * self._width, self._shown
        for place in range(self._width):
            self._shown_words[place] = self.words[first + place]
        return bytes(shown[: self._size])

    def node_of(self, state: Any) -> int:
        if type(state) is not bytes or len(state) != self._size:
            return NONE
        self._load(state)
        return self._slots[self._find_after()]

    def number(self, rows: Rows, state: Any) -> int:
        self._load(state if self._image is None else self._image(state))
        slot = self._find_after()
        return self._add_after(rows, slot) if self._slots[slot] == NONE else self._slots[slot]

    def _load(self, state: bytes) -> None:
        if len(state) != self._size:
            raise UsageError("this is not a state of the task")
        after = self._after
        for place in range(self._size):
            after[place] = state[place]

    def _find_after(self) -> int:
        """The slot that has the state in `_after`, or else the free one where it belongs."""
        hashed = 0
        for place in range(self._width):
            hashed += self._factors[place] * (self._after_words[place] & self._key[place])
        slot = self._first_slot(hashed & _WORD)
        while self._slots[slot] != NONE:
            if self._slots[slot + 1] == self._code and self._is_after(self._slots[slot]):
                break
            slot = (slot + 2) & self._mask
        return slot

    def _is_after(self, node: int) -> bool:
        first, differences = node * self._width, 0
        for place in range(self._width):
            differences |= (self.words[first + place] ^ self._after_words[place]) & self._key[place]
        return differences == 0

    def _add_after(self, rows: Rows, slot: int) -> int:
        rows.limits.check(0, 1)
        first = self._count * self._width
        self._by_word.fit(self, first + self._width)
        for place in range(self._width):
            self.words[first + place] = self._after_words[place]
        node = rows.add_node(self._after_is_goal())
        self._count += 1
        return self._occupy(slot, node)

    def _after_is_goal(self) -> bool:
        after = self._after
        for literal in self._goal:
            if (after[literal >> 4] >> ((literal >> 1) & 7)) & 1 == literal & 1:
                return False
        return True

    def expand(self, rows: Rows, node: int) -> None:
        state = self.state(node)
        if self._index is None:
            self._index = self._task._index
        actions = self._index.applicable(state) if self._image is None else self._actions(state)
        self._patience = self._most_outcomes
        for action in actions:
            rows.tick()
            index = action.index
            if self._flat[index] is None:
                self._flat[index] = self._flatten(action, rows.average)
            outcomes = self._flat[index]
            if outcomes:
                for flat in outcomes:
                    self._add_outcome(rows, node, state, flat)
            elif rows.average:
                self._add_odds(rows, state, action)
            else:
                self._add_priced(rows, state, action, self._transitions.results(state, action))
            rows.add_action(node, action)

    def _flatten(self, action: GroundAction, average: bool) -> tuple[FlatOutcome, ...]:
        """No outcome, if the action has a draw to follow, or costs that need a closer look."""
        if action.draw is not None:
            return ()
        outcomes = []
        for outcome in action.outcomes:
            for cost in [outcome.cost] + [effect.cost for effect in outcome.conditional]:
                if not 0 <= cost < 1e18:
                    return ()
            outcomes.append(FlatOutcome(self._transitions.layout, outcome, average))
        return tuple(outcomes)

    def _add_outcome(self, rows: Rows, node: int, state: bytes, flat: FlatOutcome) -> None:
        first, after = node * self._width, self._after
        for place in range(self._width):
            self._after_words[place] = self.words[first + place]
        self._transitions.change(
            state, after, flat.deletes, flat.adds, flat.conditional, flat.updates
        )
        slot = self._find_after()
        target = self._slots[slot]
        if target == NONE:
            self._transitions.derivation.derive(after)
            if self._image is None:
                target = self._add_after(rows, slot)
            else:
                target = self.number(rows, bytes(after[: self._size]))
        chance = flat.chance
        if rows.average and flat.varying_chance is not None:
            chance = max(flat.varying_chance.real(state), _LEAST_CHANCE)
        if flat.is_mean:
            rows.has_step_costs = False
        rows.add_edge(target, chance, self._cost_in(state, flat))

    def _cost_in(self, state: bytes, flat: FlatOutcome) -> float:
        extra = 0.0 if flat.extra_cost is None else flat.extra_cost.real(state)
        if extra >= 0 and not flat.has_priced_effects:
            return flat.cost + extra
        if flat.is_mean:
            return self._transitions.mean_step_cost(state, flat.outcome)
        return self._transitions.step_cost(state, flat.outcome)

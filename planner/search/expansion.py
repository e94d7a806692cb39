# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Expanding a state: asking the problem, checking its answers, and numbering the states."""

from collections.abc import Sequence
from typing import Any

from planner.dynamics import Dynamics
from planner.model import contract
from planner.model.chances import LARGEST_RESIDUE, SUM_TOLERANCE, checked_chances
from planner.search.rows import Rows
from planner.support.errors import LimitReached
from planner.support.vectors import NONE, ints

# Endless repeats make no new state, so under a state limit they need a stop of their own.
ENDLESS_REPEATS = 1_000_000
# Work is counted, not timed, so that no plan depends on the clock. The unit is one reading of an
# edge in a backup, and a second is some 1e8.
EDGE_WORK = 60  # making an edge
_SUM_TOLERANCE, _LEAST_CHANCE = SUM_TOLERANCE, LARGEST_RESIDUE
_WORD, _MIXER = 2**64 - 1, 0x9E3779B97F4A7C15
_FIRST_SLOTS = 64
_ITEMS = type({0: 0}.items())


class Expander:
    """Adds the actions of a state to the rows, and gives each new state the next node.

    The nodes are found by a hash table with linear probing, which costs no object for each state.
    A slot is two places of `_slots`: a node or NONE, and the code of its state.
    """

    def __init__(self, dynamics: Dynamics, max_states: float) -> None:
        self._problem, self.edge_work = dynamics.problem, float(EDGE_WORK)
        self._actions, self._results = dynamics.actions, dynamics.results
        if type(dynamics.initial) not in (int, str, bytes):
            from planner.model.mutation import watched_results

            self._results = watched_results(self._results, dynamics.initial)
        self._is_goal, self._cost = dynamics.is_goal, dynamics.cost
        self._successors, self._outcomes = dynamics.successors, dynamics.outcomes
        self._chances = dynamics.chances
        self._patience = self._most_outcomes = max_states + ENDLESS_REPEATS
        self._states: list[Any] = []
        self._slots, self._mask = ints(2 * _FIRST_SLOTS, NONE), 2 * _FIRST_SLOTS - 2
        self._code = 0  # of the state that was last looked up

    def states(self) -> Sequence[Any]:
        """The state of each node. It grows with the graph."""
        return self._states

    def state(self, node: int) -> Any:
        return self._states[node]

    def node_of(self, state: Any) -> int:
        """The node of the state, or NONE."""
        return self._slots[self._find(state)]

    def number(self, rows: Rows, state: Any) -> int:
        """The node of the state, which is added if it is new."""
        slot = self._find(state)
        if self._slots[slot] != NONE:
            return self._slots[slot]
        rows.limits.check(0, 1)
        node = rows.add_node(bool(self._is_goal(state)))
        self._states.append(state)
        return self._occupy(slot, node)

    def _find(self, state: Any) -> int:
        """The slot that has the state, or else the free one where it belongs."""
        slot = self._first_slot(hash(state) & _WORD)
        while self._slots[slot] != NONE:
            if self._slots[slot + 1] == self._code:
                known = self._states[self._slots[slot]]
                if known is state or known == state:
                    break
            slot = (slot + 2) & self._mask
        return slot

    def _first_slot(self, hashed: int) -> int:
        hashed = ((hashed ^ (hashed >> 32)) * _MIXER) & _WORD
        self._code = (((hashed ^ (hashed >> 32)) * _MIXER) & _WORD) >> 33
        return self._code & self._mask

    def _occupy(self, slot: int, node: int) -> int:
        self._slots[slot], self._slots[slot + 1] = node, self._code
        if node > self._mask >> 2:
            self._grow()
        return node

    def _grow(self) -> None:
        old, mask = self._slots, 2 * self._mask + 2
        slots = ints(mask + 2, NONE)
        for place in range(0, self._mask + 2, 2):
            if old[place] != NONE:
                slot = old[place + 1] & mask
                while slots[slot] != NONE:
                    slot = (slot + 2) & mask
                slots[slot], slots[slot + 1] = old[place], old[place + 1]
        self._slots, self._mask = slots, mask

    def expand(self, rows: Rows, node: int) -> None:
        self._patience, state = self._most_outcomes, self._states[node]
        if self._successors is not None and not rows.average:
            for action, pairs in self._successors(state):
                self._add_priced(rows, state, action, pairs)
                self._add_action(rows, node, state, action)
            return
        actions = self._actions(state)
        if type(actions) is not list and type(actions) is not tuple:
            actions = contract.checked_actions(self._problem, state, actions)
        for action in actions:
            if rows.average and self._outcomes is not None:
                self._add_odds(rows, state, action)
            elif rows.average and self._chances is not None:
                self._add_chances(rows, state, action)
            else:
                self._add_results(rows, state, action)
            self._add_action(rows, node, state, action)

    def _add_priced(self, rows: Rows, state: Any, action: Any, pairs: Any) -> None:
        for outcome, cost in pairs:
            target = self._target(rows, state, action, outcome)
            rows.add_edge(target, 1.0, _checked_cost(cost, state, action, outcome))

    def _add_odds(self, rows: Rows, state: Any, action: Any) -> None:
        rows.has_step_costs = False
        for outcome, chance, cost in self._outcomes(state, action):  # type: ignore[misc]
            rows.add_edge(self._target(rows, state, action, outcome), chance, cost)

    def _add_chances(self, rows: Rows, state: Any, action: Any) -> None:
        pairs = self._chances(state, action)  # type: ignore[misc]
        if type(pairs) is dict:
            pairs = pairs.items()
        if type(pairs) is _ITEMS:
            pairs = list(pairs)
        if not _is_plainly_chances(pairs):
            pairs = checked_chances(self._problem, state, action, pairs).items()
        for outcome, chance in pairs:
            cost = self._cost_of(state, action, outcome)
            rows.add_edge(self._target(rows, state, action, outcome), chance, cost)

    def _add_results(self, rows: Rows, state: Any, action: Any) -> None:
        outcomes = self._results(state, action)
        rows.limits.check(0, 0)
        if not _is_plainly_states(outcomes, state):
            outcomes = contract.checked_results(self._problem, state, action, outcomes)
        lazy = type(outcomes) is not list and type(outcomes) is not tuple
        for outcome in outcomes:
            target = self._target(rows, state, action, outcome)
            if not rows.is_repeat(target):
                rows.add_edge(target, 1.0, self._cost_of(state, action, outcome))
            if lazy or self._cost is not None:
                rows.limits.check(0, 0)

    def _cost_of(self, state: Any, action: Any, outcome: Any) -> float:
        if self._cost is None:
            return 1.0
        return _checked_cost(self._cost(state, action, outcome), state, action, outcome)

    def _target(self, rows: Rows, state: Any, action: Any, outcome: Any) -> int:
        self._patience -= 1
        if self._patience < 0:
            raise LimitReached("states")
        rows.tick()
        try:
            return self.number(rows, outcome)
        except TypeError:
            if contract.is_hashable(outcome):
                raise
            raise contract.unhashable(state, action, outcome) from None

    def _add_action(self, rows: Rows, node: int, state: Any, action: Any) -> None:
        if rows.edge_count == rows.first_outcome[rows.action_count]:
            raise contract.no_outcome(state, action)
        rows.add_action(node, action)


def _plain_value(number: Any) -> float:
    """The number if it is a float or an int, and otherwise -1."""
    if type(number) is float:
        return number
    try:
        return float(number) if type(number) is int else -1.0
    except OverflowError:
        return -1.0


def _checked_cost(cost: Any, state: Any, action: Any, outcome: Any) -> float:
    value = _plain_value(cost)
    return value if 0 <= value < 1e18 else contract.checked_cost(cost, state, action, outcome)


def _is_plainly_chances(pairs: Any) -> bool:
    """Whether this is the usual answer of `chances`, which needs no closer look."""
    if type(pairs) is not list and type(pairs) is not tuple:
        return False
    total = 0.0
    for pair in pairs:
        if type(pair) is not tuple or len(pair) != 2:
            return False
        chance = _plain_value(pair[1])
        if not _LEAST_CHANCE < chance <= 1:
            return False
        total += chance
    return abs(total - 1) <= _SUM_TOLERANCE


def _is_plainly_states(outcomes: Any, state: Any) -> bool:
    """Whether this is the usual answer of `results`, which needs no closer look."""
    if type(outcomes) is tuple:
        if type(state) is not tuple:
            return True
        # A tuple of tuples can still be a single state, but then its members are unlike it.
        return (
            len(outcomes) > 0
            and type(outcomes[0]) is tuple
            and len(outcomes[0]) > 0
            and len(state) > 0
            and type(outcomes[0][0]) is type(state[0])
        )
    return type(outcomes) is list

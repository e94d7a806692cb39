"""`from_gymnasium`: an environment that has a table of its transitions, as a problem."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import Any

from planner.model.chances import checked_chances
from planner.model.problem import Problem
from planner.model.rewards import Ended, checked_reward
from planner.support.errors import ModelError, UsageError
from planner.support.numbers import as_float
from planner.support.wording import brief

START, RESET = "start", "reset"  # the state before a start is drawn, and the draw
_ENTRY = "(probability, next state, reward, terminated)"


def from_gymnasium(env: Any) -> "Environment":
    """The problem in `env.unwrapped.P`. Its states are the environment's own observations.

    Its plans cover every start that `reset` can draw. A step limit is not read: pass it to `solve`
    as the `horizon`.
    """
    if (inner := getattr(env, "unwrapped", None)) is None:
        hint = f"; pass gymnasium.make({env!r})" if isinstance(env, str) else ""
        raise UsageError(f"from_gymnasium takes an environment, not {brief(env)}{hint}")
    name = getattr(getattr(env, "spec", None), "id", None) or type(inner).__name__
    if not isinstance(table := getattr(inner, "P", None), Mapping | Sequence):
        raise UsageError(f"{name} has no table of transitions (env.unwrapped.P) to plan from")
    if getattr(inner, "fickle_passenger", False):
        raise UsageError(f"the table of {name} leaves out what a fickle passenger does")
    _refuse_changing_wrappers(env, name)
    if (odds := getattr(inner, "initial_state_distrib", None)) is None:
        raise UsageError(f"{name} does not say where it starts: it needs initial_state_distrib")
    odds = odds.tolist() if hasattr(odds, "tolist") else odds
    pairs = odds.items() if isinstance(odds, Mapping) else enumerate(odds)
    return Environment(name, table, [(int(state), chance) for state, chance in pairs if chance])


def _refuse_changing_wrappers(env: Any, name: str) -> None:
    while env is not env.unwrapped:
        for kind in type(env).__mro__:
            if kind.__name__ in ("ObservationWrapper", "ActionWrapper", "RewardWrapper"):
                raise UsageError(
                    f"the table of {name} does not tell what its wrapper {type(env).__name__} "
                    "changes; to plan without that, pass env.unwrapped"
                )
        env = env.env


class Environment(Problem[Any, Any]):
    """A run that terminates is in a state `Ended`, which is a goal if no end pays more."""

    def __init__(self, name: str, table: Any, starts: list[tuple[int, float]]) -> None:
        self.name, self._plain_table, self._starts = name, table, starts
        checked_chances(self, START, RESET, starts)
        self._last: tuple[Any, Any, list[Any]] = (None, None, [])
        self.draws_start = len(starts) > 1
        self.initial = START if self.draws_start else starts[0][0]

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self._plain_table)} states>"

    def actions(self, state: Any) -> list[Any]:
        if type(state) is not int and (type(state) is Ended or state == START):
            return [RESET] if state == START else []
        try:
            rows = self._plain_table[state]
        except LookupError:
            raise ModelError(f"the table of {self.name} has no state {brief(state)}") from None
        return list(rows if type(rows) is dict or hasattr(rows, "keys") else range(len(rows)))

    def is_goal(self, state: Any) -> bool:
        return type(state) is Ended and state.reward == self._goal_reward

    @cached_property
    def _goal_reward(self) -> float:
        entries = chain.from_iterable(chain.from_iterable(map(_values, _values(self._plain_table))))
        try:
            return max(
                [as_float(x[2]) for x in filter(itemgetter(3), entries) if x[0]], default=0.0
            )
        except (TypeError, LookupError):
            raise ModelError(f"each entry in the table of {self.name} must be {_ENTRY}") from None

    def chances(self, state: Any, action: Any) -> list[tuple[Any, float]]:
        return [(outcome, chance) for outcome, chance, _ in self._entries(state, action)]

    def reward(self, state: Any, action: Any, outcome: Any) -> float:
        """The mean of the entries that lead to the outcome."""
        ways = [
            (p, reward) for to, p, reward in self._entries(state, action) if to == outcome and p
        ]
        if len({reward for _, reward in ways}) == 1:
            return ways[0][1]
        return sum([p * reward for p, reward in ways]) / sum([p for p, _ in ways])

    def _entries(self, state: Any, action: Any) -> list[tuple[Any, float, float]]:
        # Callers ask about each outcome in turn.
        if (last := self._last)[:2] != (state, action):
            last = self._last = state, action, self._read(state, action)
        return last[2]

    def _read(self, state: Any, action: Any) -> list[tuple[Any, float, float]]:
        if state == START:
            return [(start, chance, 0.0) for start, chance in self._starts]
        found, row = [], self._plain_table[state][action]
        try:
            for chance, outcome, given, ends in row:
                reward, to = checked_reward(given, state, action, outcome), outcome.__index__()
                found.append((Ended(to, reward) if ends else to, chance, reward))
        except (TypeError, ValueError, AttributeError) as error:
            if isinstance(error, ModelError):
                raise
            raise ModelError(
                f"P[{state}][{action}] of {self.name} is {brief(row)}, and not a list of {_ENTRY}"
            ) from None
        return found

    def describe(self, state: Any) -> str:
        return f"{state.observation} (ended)" if type(state) is Ended else str(state)


def _values(table: Any) -> Any:
    return table.values() if hasattr(table, "values") else table

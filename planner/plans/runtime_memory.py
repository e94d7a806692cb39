"""What a plan remembers of its run, worked out from the states that it is shown.

The package imports this module, and the export of such a plan holds a copy of it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from planner.plans.runtime import (
    Follower,
    NotCovered,
    Rules,
    Table,
    World,
    all_hold,
    computed,
    exact,
)


def gap(facts: int, values: Iterable[Any], others: Iterable[Any]) -> tuple[int, Any]:
    """How far an observed state is from an outcome, if they differ in so many facts."""
    return facts, sum([abs(one - other) for one, other in zip(values, others, strict=False)])


def nearest(gaps: Sequence[Any], counts: Sequence[Sequence[Any]]) -> int:
    """The outcome that is taken to have happened: of the nearest, the one that counts most."""
    return min(range(len(gaps)), key=lambda at: (gaps[at], [-x for x in reversed(counts[at])]))


class Whole(NamedTuple):
    """A state together with the memory: the facts that hold, and the value of each number."""

    facts: frozenset[str]
    values: tuple[Any, ...]


class RulesWithMemory(Rules):
    """Rules that also read facts and numbers of their own, which the `memory` keeps up to date.

    That has the `actions` which may change those, each with its outcomes. An outcome is a list of
    changes: a condition, adds, deletes, and assignments to numbers.
    """

    def __init__(self, data: Mapping[str, Any], key: Callable[[Any], str] = repr) -> None:
        super().__init__(data, key)
        self._memory, self._seen = data["memory"], frozenset(self._places)
        self._count = len(self._numbers) - len(self._memory["numbers"])
        self._places |= {atom: at for at, atom in enumerate(self._memory["facts"], len(self._seen))}

    def first(self, state: Any) -> Whole:
        facts, values = self._observed(state)
        counts = tuple(map(exact, self._memory["initial_numbers"]))
        return Whole(facts.union(self._memory["initial"]), values + counts)

    def following(self, before: Whole, action: str, state: Any) -> Whole:
        """The whole state, after the action in `before` was seen to lead to this state."""
        (facts, values), old = self._observed(state), self._read(before)[1]
        ways = self._memory["actions"].get(action, ())
        true = self._with_derived(before.facts, old) if ways else before.facts
        outcomes = [
            self._after(before, changes, true, old)
            for way in ways
            if all_hold(way["if"], true)
            for changes in way["outcomes"]
        ] or [before]
        gaps = [gap(len(x.facts & self._seen ^ facts), values, x.values) for x in outcomes]
        counts = [x.values[self._count :] for x in outcomes]
        place = nearest(gaps, counts)
        return Whole(facts | outcomes[place].facts - self._seen, values + counts[place])

    def _after(self, before: Whole, changes: Any, true: Any, old: dict[str, Any]) -> Whole:
        made = [change[1:] for change in changes if all_hold(change[0], true)]
        facts = before.facts.difference(*[x[1] for x in made]).union(*[x[0] for x in made])
        values = dict(old)
        for name, amount, adds in sorted([y for x in made for y in x[2]], key=lambda y: y[2]):
            values[name] = computed(amount, old, true) + (values[name] if adds else 0)
        return Whole(facts, tuple(values.values()))

    def _observed(self, state: Any) -> Whole:
        if self._fault:
            raise NotCovered(self._fault)
        facts, values = super()._read(state)
        own = [values[name] for name in self._numbers[: self._count]]
        return Whole(self._seen.intersection(facts), tuple(own))

    def _read(self, state: Any) -> tuple[Any, dict[str, Any]]:
        return state.facts, dict(zip(self._numbers, state.values, strict=True))

    def _shown(self, state: Any, facts: Any, values: Mapping[str, Any]) -> str:
        pairs, memory = list(values.items()), self._memory
        own = {
            name: values[atoms]
            if isinstance(atoms, str)
            else next((key for key in atoms if atoms[key] in facts), next(iter(atoms)))
            for name, atoms in (self._variables or {}).items()
        }
        seen = ", ".join([f"{name} = {value}" for name, value in own.items()])
        seen = seen or super()._shown(state, facts & self._seen, dict(pairs[: self._count]))
        new = sorted(facts.difference(self._seen, memory["initial"]))
        counts = [f"{name[2:-1]} = {value}" for name, value in pairs[self._count :]]
        return ", ".join([seen, *[memory["facts"][atom][0] for atom in new], *counts])


class TableWithMemory(Table):
    """A table of steps, several of which may be for one state.

    For each step, and for "" at the start, `next` has the step for each state that may come next.
    """

    def __init__(self, data: Mapping[str, Any], key: Callable[[Any], str]) -> None:
        super().__init__(data, str)
        self._next, self._key_of = data["next"], key
        self._world, self._has_variables = data["world"] and World(data["world"]), data["variables"]

    def first(self, state: Any) -> Any:
        return self.following("", None, state)

    def following(self, before: str, action: Any, state: Any) -> Any:
        if (step := self._next[before].get(self._key_of(self.keyed(state)))) is None:
            when = f"after {action}" if before else "at the start of a run"
            raise NotCovered(f"the plan does not cover the state {state!r:.300} {when}")
        return step

    def keyed(self, state: Any) -> Any:
        """One form for all the ways in which a state may be written."""
        if self._world:
            facts, values = self._world.read(state)
            return frozenset(self._world.facts).intersection(facts), *map(str, values.values())
        if self._has_variables and isinstance(state, Mapping):
            return {getattr(name, "name", name): value for name, value in state.items()}
        return state


class FollowerWithMemory(Follower):
    _last: Any = None  # the whole state in which the last action was given, and that action
    _is_over = False

    def step(self, state: Any) -> Any:
        """The next action, or None when the goal and the requirements are met.

        Call it once after each action. After a `LookupError`, the run stands where it stood.
        """
        policy = self.policy
        whole = policy.following(*self._last, state) if self._last else policy.first(state)
        if (action := policy.action(whole)) is None:
            self._is_over = True
        elif self._is_over:
            raise NotCovered("the run is over: call reset() for a new one")
        else:
            self._last = whole, action
        return action

    def reset(self) -> None:
        """Forget the run."""
        self._last, self._is_over = None, False

"""A `Model` with hidden variables, as a problem whose states are beliefs."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import attrs

from planner.factored.formulas import fact_of, is_positive, literal_of
from planner.factored.ground import GroundAction, holds
from planner.model.hidden import MOST_NAMED, Seen
from planner.model.keys import canonical_key
from planner.modelling.hiding import Hiding
from planner.plans.policies.value_controller import ValueController
from planner.sensing.encoding import minimal_conflict
from planner.sensing.resuming import correlations
from planner.sensing.task import Belief, HiddenTask
from planner.support.errors import ModelError, UsageError
from planner.support.limits import Limits
from planner.support.quoting import condition_name
from planner.support.wording import suggestion

MOST_LISTED = 5  # values that an unknown variable may have


class HiddenModelTask(HiddenTask):
    """What `Model.task` gives if a variable is hidden. A percept is a dictionary of values."""

    controller_class = ValueController

    def refuse_start(self, limits: Limits) -> None:
        texts, literal = list(self._hiding.assumed), self.encoding.literal
        assumed = [literal(x, self.initial.certain) for x in self.sensor_model.assumed]
        clashing = [texts[place] for place in minimal_conflict(self.listed_starts(), assumed)]
        raise ModelError(f"no start with these initial values meets {' and '.join(clashing)}")

    @property
    def _hiding(self) -> Hiding:
        assert isinstance(self.ground.source, Hiding)
        return self.ground.source

    @property
    def has_resources(self) -> bool:
        return bool(self._hiding.seen.numbers)

    @cached_property
    def _facts(self) -> dict[str, int]:
        return {atom: fact for fact, atom in enumerate(self.ground.facts)}

    @cached_property
    def _literals(self) -> dict[str, dict[Hashable, int]]:
        """By variable and value, the literal that says so."""
        words, found = self.ground.vocabulary, {}
        assert words is not None
        for name in words.order:
            atoms = words.variables[name]
            last = 2 * self._facts[list(atoms.values())[-1] or ""]
            found[name] = {x: 2 * self._facts[a] if a else last + 1 for x, a in atoms.items()}
        return found

    def _shown(self, action: Any, name: str) -> dict[Hashable, int]:
        """The literal for each value of a variable or a condition; none if it is not in view."""
        shown = self.sensor_model.shown.get(str(action), {})
        if atom := shown.get(name):
            return {False: 2 * self._facts[atom] + 1, True: 2 * self._facts[atom]}
        return self._literals[name] if name in shown or name in self.sensor_model.visible else {}

    def readings(self, action: Any, name: str) -> dict[str, tuple[str, bool]]:
        """By the key of each value that the action may show for a name: an atom, and its truth."""
        return {
            canonical_key(value): (self.ground.facts[fact_of(x)], is_positive(x))
            for value, x in self._shown(action, name).items()
        }

    def observed(self, action: GroundAction) -> tuple[str, ...]:
        return tuple(self.sensor_model.shown[action.name])

    def worded(self, action: GroundAction, seen: Seen) -> tuple[Seen, str]:
        true, pairs, texts = {literal_of(self._facts[x], truth) for x, truth in seen}, [], []
        for name, atom in self.sensor_model.shown[action.name].items():
            for value, literal in self._shown(action, name).items():
                if literal in true:
                    pairs.append((name, canonical_key(value)))
                    own = ("" if value else "not ") + condition_name(name)
                    texts.append(own if atom else self.ground.spelling.literal(literal))
        return tuple(pairs), " and ".join(texts)

    def literals(self, seen: Seen) -> list[int]:
        return [literal_of(self._facts[atom], true) for atom, true in seen]

    def whole_percepts(self, belief: Belief, action: GroundAction) -> list[tuple[Any, Belief]]:
        return [(self.seen_in(action, self.member(x)), x) for x in self.results(belief, action)]

    def seen_in(self, action: GroundAction, state: bytes) -> Any:
        return {
            name: next(
                x for x, literal in self._shown(action, name).items() if holds(state, literal)
            )
            for name in (*self.sensor_model.visible, *self.observed(action))
        }

    def percept_text(self, action: GroundAction, percept: Any) -> str | None:
        return ", ".join([f"{name} = {percept[name]}" for name in self.observed(action)]) or None

    def describe_outcome(self, state: Belief, action: GroundAction, outcome: Belief) -> str:
        seen = next(seen for seen, after in self.percepts(state, action) if after == outcome)
        return self.worded(action, seen)[1] or "nothing new"

    def dearest(self, belief: Belief, action: GroundAction, after: Belief) -> float:
        """The cases of a cost exclude each other."""
        return max([x.cost + max([0, *[e.cost for e in x.conditional]]) for x in action.outcomes])

    def cost(self, state: Belief, action: GroundAction, outcome: Belief) -> float:
        return max(
            least + max([0, *[cost for where, cost in cases if where.meets(state.bdd)]])
            for (_, least), *cases in [
                x.costs for x in self.encoding.changes(action, state.certain)
            ]
        )

    def possible(self, belief: Belief) -> dict[str, list[Any]]:
        """The values that each variable may have."""
        return self._not_ruled_out(belief.known)

    def _not_ruled_out(self, known: int) -> dict[str, list[Any]]:
        return {
            name: [value for value, literal in own.items() if not known >> (literal ^ 1) & 1]
            for name, own in self._literals.items()
        }

    def knowledge(self, known: int) -> str:
        parts: dict[str, list[str]] = {"known": [], "unknown": []}
        for name, values in self._not_ruled_out(known).items():
            if len(values) == 1:
                parts["known"].append(f"{name} = {values[0]}")
            elif len(values) < min(len(self._literals[name]), MOST_LISTED + 1):
                parts["unknown"].append(f"{name} ({' or '.join(map(str, values))})")
            else:
                parts["unknown"].append(name)
        return "; ".join([f"{title}: {_listed(texts)}" for title, texts in parts.items() if texts])

    def replace(self, *, initial: Any = None, goal: Any = None) -> Any:
        """As `Task.replace`. In `initial`, a hidden variable may have a list of values."""
        return HiddenModelTask(self._hiding.changed(initial, goal).grounded())

    @property
    def initial_facts(self) -> frozenset[str]:
        raise UsageError("a Model's task has variables: use possible(task.initial)")

    def start_with(self, text: str) -> bytes:
        """The initial state that text such as "door = open, code = 3" tells from all others."""
        belief = self.initial
        for part in filter(str.strip, text.split(",")):
            name, _, value = map(str.strip, part.rpartition("="))
            if name not in self._literals:
                hint = suggestion(name or value, self._literals)
                raise UsageError(f"in --start, {part.strip()!r} is not VARIABLE = VALUE{hint}")
            named = [x for own, x in self._literals[name].items() if str(own) == value]
            if not named or not (belief := belief.satisfying(named[:1])):
                raise UsageError(f"no initial state has {text}")
        if belief.count() > 1:
            unsaid = [name for name, values in self.possible(belief).items() if values[1:]]
            raise UsageError(f"--start gives no value for {unsaid[0]}")
        return self.member(belief)

    def resumed(self, before: Any, followed: Any, belief: Belief, sensed: frozenset[str]) -> Any:
        """A variable whose start, or one of whose assumptions, has changed starts anew."""
        old, new = before.possible(before.initial), self.possible(self.initial)
        now, hiding = followed.possible(belief), self._hiding
        news = {name for name in new if name not in now or old.get(name) != new[name]}
        for task, other in (self, before), (before, self):
            for text in task._hiding.assumed.keys() - other._hiding.assumed.keys():
                news |= task._read_by(task._hiding.assumed[text])
        values = {name: new[name] if name in news else now[name] for name in new}
        if unseen := [name for name in self.sensor_model.visible if values[name][1:]]:
            raise UsageError(f"the value of {unseen[0]} is not known")
        start = {x: own if x in hiding.possible else own[0] for x, own in values.items()}
        kept = {x: atom for x, atom in hiding.assumed.items() if self._read_by(atom) <= news}
        learned = list(self._clauses_of(followed, belief, new.keys() - news))
        resumed = attrs.evolve(hiding.changed(start, None), assumed=kept, learned=learned)
        return HiddenModelTask(resumed.grounded())

    def _read_by(self, atom: str) -> set[str]:
        facts = self.encoding.supports[self._facts[atom]]
        return {x for x, own in self._literals.items() if facts & {*map(fact_of, own.values())}}

    def _clauses_of(self, followed: Any, belief: Belief, names: set[str]) -> Any:
        """What ties these variables together in another task's belief, in this one's atoms."""
        own = {
            literal ^ denied: self._literals[name][value] ^ denied
            for name in names
            for value, literal in followed._literals[name].items()
            for denied in (0, 1)
            if value in self._literals[name]
        }
        for _, clause in correlations(followed, belief):
            if all(literal in own for literal in clause):
                yield [(self.ground.facts[fact_of(own[x])], is_positive(own[x])) for x in clause]


def _listed(texts: Sequence[str]) -> str:
    more = f" and {len(texts) - MOST_NAMED:,} more" if len(texts) > MOST_NAMED else ""
    return ", ".join(texts[:MOST_NAMED]) + more

"""A ground task with hidden facts, as a problem whose states are beliefs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property
from random import Random
from typing import Any

import attrs

from planner.factored.formulas import fact_of, literal_of
from planner.factored.ground import GroundAction, GroundTask, Outcome, holds, literal_in
from planner.factored.task import Task
from planner.factored.transitions import ActionIndex, Transitions
from planner.model.hidden import HiddenProblem, Seen, seen_text
from planner.sensing.encoding import BOTH_LITERALS, BddEncoding, Change, mask_of, minimal_conflict
from planner.support.bdds import Bdd
from planner.support.errors import InvalidPlan, LimitReached, UsageError
from planner.support.limits import Limits
from planner.support.numbers import set_bits
from planner.support.process import Heeding, check_heeded
from planner.support.wording import brief

KNOWING_SECONDS = 30


class Belief:
    """A set of states: those in `bdd` that have the `certain` literals. See `BddEncoding`."""

    __slots__ = ("_basic", "_known", "bdd", "certain", "encoding")

    def __init__(
        self, encoding: BddEncoding, certain: int, bdd: Bdd, basic: int | None = None
    ) -> None:
        self.encoding, self.certain, self.bdd = encoding, certain, bdd
        self._basic, self._known = basic, None if encoding.supports else basic

    @property
    def known(self) -> int:
        """The literals that hold in every state, as a mask."""
        if self._known is None:
            if self._basic is None:
                self._basic = self.certain | self.encoding.implied(self.bdd)
            self._known = self._basic
            if self.encoding.supports:
                self._known |= self.encoding.derived_known(self.certain, self.bdd)
        return self._known

    def entails(self, condition: Iterable[int]) -> bool:
        return not mask_of(condition) & ~self.known

    def unknown(self, facts: Iterable[int]) -> list[int]:
        """Those of the facts that are true in some of the states and false in others."""
        known = self.known
        return [fact for fact in facts if not known >> 2 * fact & BOTH_LITERALS]

    def satisfying(self, condition: Iterable[int]) -> "Belief":
        return self.where(self.encoding.holds(condition, self.certain))

    def violating(self, condition: Iterable[int]) -> "Belief":
        return self.where(~self.encoding.holds(condition, self.certain))

    def where(self, bdd: Bdd) -> "Belief":
        bdd &= self.bdd
        return self if bdd == self.bdd else Belief(self.encoding, self.certain, bdd)

    def count(self) -> int:
        return self.bdd.count() >> len(self.encoding.uncertain)  # the next values are free

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Belief) and self.bdd is other.bdd and self.certain == other.certain

    def __hash__(self) -> int:
        return hash((self.certain, self.bdd))

    def __bool__(self) -> bool:
        return bool(self.bdd)

    def __le__(self, other: "Belief") -> bool:
        return self.certain == other.certain and self.bdd <= other.bdd

    def __invert__(self) -> "Belief":
        return Belief(self.encoding, self.certain, ~self.bdd)

    def __and__(self, other: "Belief") -> "Belief":
        return self.where(other.bdd)

    def __sub__(self, other: "Belief") -> "Belief":
        return self.where(~other.bdd)

    def __or__(self, other: "Belief") -> "Belief":
        return Belief(self.encoding, self.certain, self.bdd | other.bdd)

    def __repr__(self) -> str:
        return f"<belief of {brief(self.count())} states>"


class HiddenTask(HiddenProblem[Belief, GroundAction]):
    """The search space of beliefs, for contingent and conformant planning.

    An action must apply, and the goal must hold, in every state of the belief. A step costs the
    most that it can cost in any of them. `world` is the underlying task, with the true states.
    """

    world: Task
    ground: GroundTask
    fast_successors = True

    def __init__(self, ground: GroundTask, limits: Limits | None = None) -> None:
        self._adopt(ground)
        encoding = self.encoding = BddEncoding(ground, self.sensor_model.uncertain)
        certain = mask_of(self._sure_at_first()) & encoding.certain_mask
        with Heeding(limits) if limits else nullcontext():
            bdd = self.listed_starts() & encoding.holds(self.sensor_model.assumed, certain)
        self.initial = Belief(encoding, certain, bdd)
        if not self.initial and ground.source:
            self.refuse_start(limits or Limits())

    def _sure_at_first(self) -> list[int]:
        hidden, true = self._hidden_at_first(), set(self.ground.initial)
        return [literal_of(f, f in true) for f in range(self.ground.basic_count) if f not in hidden]

    def listed_starts(self) -> Bdd:
        """The states that the initial facts and clauses allow."""
        encoding, sure = self.encoding, self._sure_at_first()
        parts = [encoding.literal(x, 0) for x in sure if fact_of(x) in encoding.variable]
        return encoding.conjoined([*parts, *map(encoding.clause, self.sensor_model.clauses)])

    def refuse_start(self, limits: Limits) -> None:
        """Raise the error that says why there is no initial state."""
        raise self.ground.source.clash(self.clashing_clauses(limits))  # type: ignore[union-attr]

    def _adopt(self, ground: GroundTask) -> None:
        assert ground.sensor_model is not None
        self.ground, self.sensor_model, self.world = ground, ground.sensor_model, Task(ground)
        self.sensors = ground.sensor_model.sensors
        self.has_sensors = any(self.sensors)  # if not, the task is conformant
        self.goal = mask_of(ground.goal)
        self.transitions = Transitions(ground)
        self.no_effect = [  # by action
            not any(each.adds or each.deletes or each.conditional for each in action.outcomes)
            for action in ground.actions
        ]

    def _hidden_at_first(self) -> set[int]:
        return {fact_of(x) for clause in self.sensor_model.clauses for x in clause.literals}

    def __repr__(self) -> str:
        return f"{repr(self.world)[:-1]}, {brief(self.initial.count())} initial states>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.ground,)

    def __copy__(self) -> "HiddenTask":
        copy = object.__new__(type(self))
        vars(copy).update(vars(self))
        return copy

    def clashing_clauses(self, limits: Limits) -> list[int]:
        """If there is no initial state: the numbers of some clauses of :init that rule all out."""
        clauses = [*map(self.encoding.clause, self.sensor_model.clauses)]
        with Heeding(limits):
            return minimal_conflict(self.encoding.true, clauses)

    @cached_property
    def _index(self) -> ActionIndex:
        """The actions by their preconditions, for a mask of known literals in place of a state."""
        actions = [
            GroundAction("", None, each.index, tuple([2 * x for x in each.precondition]), ())
            for each in self.ground.actions
        ]
        known = attrs.evolve(self.ground, facts=self.ground.facts * 2, actions=tuple(actions))
        return ActionIndex(known, Limits())

    def actions(self, state: Belief) -> list[GroundAction]:
        known = state.known.to_bytes(len(self.ground.facts) // 4 + 1, "little")
        return [self.ground.actions[each.index] for each in self._index.applicable(known)]

    def is_goal(self, state: Belief) -> bool:
        return not self.goal & ~state.known

    def results(self, state: Belief, action: GroundAction) -> list[Belief]:
        return [belief for _, belief in self.percepts(state, action)]

    def successors(
        self, state: Belief
    ) -> Iterator[tuple[GroundAction, list[tuple[Belief, float]]]]:
        """Each action and its outcomes, but for those that surely change and show nothing."""
        for action in self.actions(state):
            if (outcomes := self.results(state, action)) != [state]:
                cost = self.cost(state, action, state)
                yield action, [(outcome, cost) for outcome in outcomes]

    def cost(self, state: Belief, action: GroundAction, outcome: Belief) -> float:
        return max(
            sum([cost for where, cost in change.costs if where.meets(state.bdd)])
            for change in self.encoding.changes(action, state.certain)
        )

    def after(self, belief: Belief, action: GroundAction) -> Belief:
        """The progression of the belief through the action, before anything is observed."""
        changes = self.encoding.changes(action, belief.certain)
        whole = self._changed(belief, changes[0])
        for change in changes[1:]:
            whole |= self._changed(belief, change)
        return whole

    def _changed(self, belief: Belief, change: Change) -> Belief:
        encoding, bdd, known = self.encoding, belief.bdd, belief._basic
        certain = (belief.certain & ~change.cleared | change.made) & encoding.certain_mask
        if change.relation and (known is None or any(not known & t for t in change.triggers)):
            return Belief(encoding, certain, encoding.image(bdd, change))
        if change.fixed != encoding.true:
            bdd = encoding.image(bdd, change)
        elif certain == belief.certain:
            return belief
        known = None if known is None else known & ~change.cleared | change.made
        return Belief(encoding, certain, bdd, known)

    def percepts(self, belief: Belief, action: GroundAction) -> list[tuple[Seen, Belief]]:
        """Each percept that can follow, and its belief. It names only facts that were unknown."""
        after = self.after(belief, action)
        parts: list[tuple[Seen, Belief]] = [((), after)]
        for fact in self.sensors[action.index]:
            value = self.encoding.literal(literal_of(fact), after.certain)
            if after.bdd.meets(value) and not after.bdd <= value:
                atom = self.ground.facts[fact]
                halves = ((atom, True), value), ((atom, False), ~value)
                parts = [
                    ((*seen, x), part.where(half)) for seen, part in parts for x, half in halves
                ]
                parts = [pair for pair in parts if pair[1]]
        return parts

    def literals(self, seen: Seen) -> list[int]:
        return [literal_of(self.ground.fact_numbers[atom], true) for atom, true in seen]

    def observed(self, action: GroundAction) -> tuple[str, ...]:
        return self.sensor_model.observed[action.index]

    def whole_percepts(self, belief: Belief, action: GroundAction) -> list[tuple[Any, Belief]]:
        afters = self.results(belief, action)
        if not self.observed(action):
            return [(frozenset(), after) for after in afters]
        return [(self.seen_in(action, self.member(after)), after) for after in afters]

    def resumed(self, before: Any, followed: Any, belief: Belief, sensed: frozenset[str]) -> Any:
        from planner.sensing.resuming import resumed

        return resumed(before, self, followed, belief, sensed)

    def seen_in(self, action: GroundAction, state: bytes) -> frozenset[str]:
        facts, observed = self.ground.facts, self.sensor_model.observed[action.index]
        true = [
            facts[fact] for fact in self.sensors[action.index] if holds(state, literal_of(fact))
        ]
        return frozenset([*true, *self.ground.static.intersection(observed)])

    def describe(self, state: Belief) -> str:
        return self.knowledge(state.known)

    def describe_outcome(self, state: Belief, action: GroundAction, outcome: Belief) -> str:
        return next(seen_text(s) for s, after in self.percepts(state, action) if after == outcome)

    def heuristic(self, state: Belief) -> float:
        return self.estimator(self.world.heuristic)(state)

    def estimator(self, estimate: Callable[[bytes], float]) -> Callable[[Belief], float]:
        """A heuristic for beliefs: the estimate of one member, which a plan must solve too."""

        def of_a_member(belief: Belief) -> float:
            away = belief.violating(self.ground.goal)
            return estimate(self.member(away)) if away else 0.0

        return of_a_member

    def member(self, belief: Belief) -> bytes:
        true = [self.encoding.uncertain[variable >> 1] for variable in belief.bdd.first()]
        return self._packed(belief.certain, true)

    def _packed(self, certain: int, uncertain: Sequence[int]) -> bytes:
        true = [fact_of(literal) for literal in set_bits(certain & self.encoding.positive_mask)]
        return self.transitions.pack([*true, *uncertain])

    def replace(self, *, initial: Any = None, goal: Any = None) -> Any:
        """As `Task.replace`. `initial` may have clauses, such as "(unknown (open))"."""
        return HiddenTask(self.ground.source.changed(self.ground, initial, goal).rebuilt())  # type: ignore[union-attr]

    @property
    def initial_facts(self) -> frozenset[str]:
        """All that :init says, with each clause as one text."""
        return self.ground.source.listed()  # type: ignore[union-attr,no-any-return]

    def to_pddl(self, *, numbers: bool | None = None) -> tuple[str, str]:
        return self.world.to_pddl(numbers=numbers)

    def start_with(self, text: str) -> bytes:
        """The initial state in which these hidden atoms hold, and no others."""
        named = self._basic_facts(self.world.state_of(text))
        state = self.transitions.pack([*named, *set(self.ground.initial) - self._hidden_at_first()])
        literals = [literal_in(state, fact) for fact in range(self.ground.basic_count)]
        parts = [self.encoding.literal(literal, self.initial.certain) for literal in literals]
        if not self.initial.where(self.encoding.conjoined(parts)):
            raise UsageError(f"no initial state has just these hidden atoms: {text}")
        return state

    def seen_from(self, state: bytes) -> Task:
        return Task(attrs.evolve(self.ground, initial=self._basic_facts(state)))

    def _basic_facts(self, state: bytes) -> tuple[int, ...]:
        return tuple([f for f in self.world.true_facts(state) if f < self.ground.basic_count])

    def observers(self) -> dict[int, list[str]]:
        """For each uncertain fact, the names of the actions that observe it."""
        found: dict[int, list[str]] = {fact: [] for fact in self.sensor_model.uncertain}
        for action, facts in zip(self.ground.actions, self.sensors, strict=True):
            for fact in found.keys() & facts:
                found[fact].append(action.name)
        return found

    def watching(self, facts: Sequence[int]) -> "HiddenTask":
        """The task with a further action for each fact, which shows it."""
        ground, model, nothing = self.ground, self.sensor_model, (Outcome((), ()),)
        looks = [
            GroundAction(f"(look {fact})", None, len(ground.actions) + number, (), nothing)
            for number, fact in enumerate(facts)
        ]
        model = model._replace(
            sensors=model.sensors + tuple(zip(facts)),
            observed=model.observed + tuple([(ground.facts[fact],) for fact in facts]),
        )
        copy = object.__new__(HiddenTask)  # sensing changes no state, so the diagrams are shared
        copy.encoding, copy.initial = self.encoding, self.initial
        copy._adopt(attrs.evolve(ground, actions=(*ground.actions, *looks), sensor_model=model))
        return copy

    @cached_property
    def fingerprint(self) -> str:
        from hashlib import sha256

        clauses = sorted(
            {
                (kind, tuple(sorted(literals)) if formula is None else repr(formula))
                for kind, literals, formula in self.sensor_model.clauses
            }
        )
        model = self.sensor_model
        parts: tuple[Any, ...] = self.world.fingerprint, clauses, model.observed
        parts += (model.assumed, model.visible, model.shown) if model.shown else ()
        return sha256(repr(parts).encode()).hexdigest()

    def known_at(self, controller: Any) -> Sequence[str]:
        """What is known at each node of a controller, however the agent came there."""
        from planner.checking.symbolic import SymbolicCheck

        with suppress(InvalidPlan, LimitReached):  # a page is of use without
            return SymbolicCheck(self, controller, Limits(time_limit=KNOWING_SECONDS)).known()
        return ()

    def count_starts(self) -> int:
        return self.initial.count()

    def starts(self) -> Iterator[bytes]:
        uncertain = self.encoding.uncertain
        todo: list[tuple[Bdd, int, tuple[int, ...]]] = [(self.initial.bdd, 0, ())]
        while todo:
            bdd, place, true = todo.pop()
            if bdd and place == len(uncertain):
                check_heeded()
                yield self._packed(self.initial.certain, true)
            elif bdd:
                todo.append((bdd.half(2 * place, True), place + 1, (*true, uncertain[place])))
                todo.append((bdd.half(2 * place, False), place + 1, true))

    def random_start(self, random: Random) -> bytes:
        bdd, true, count = self.initial.bdd, [], self.initial.count()
        for place, fact in enumerate(self.encoding.uncertain):
            high, low = bdd.half(2 * place, True), bdd.half(2 * place, False)
            # Twice its share, as it leaves this variable free.
            weight = high.count() >> len(self.encoding.uncertain)
            if random.randrange(2 * count) < weight:
                bdd, count = high, weight
                true.append(fact)
            else:
                bdd, count = low, 2 * count - weight
        return self._packed(self.initial.certain, true)

    def dearest(self, belief: Belief, action: GroundAction, after: Belief) -> float:
        """The most that the action can cost in any state, as other beliefs may share the step."""
        return max([o.cost + sum([e.cost for e in o.conditional]) for o in action.outcomes])

    def costs_are_seen(self) -> bool:
        """Whether each action has one cost. If not, a belief's worst case may be no real run."""
        return not any(
            len({outcome.cost for outcome in action.outcomes}) > 1
            or any(effect.cost for outcome in action.outcomes for effect in outcome.conditional)
            for action in self.ground.actions
        )

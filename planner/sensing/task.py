"""A ground task with hidden facts, as a problem whose states are beliefs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property
from random import Random
from typing import Any

import attrs

from planner.factored.ground import GroundAction, GroundTask, Outcome, holds
from planner.factored.sensor_model import SensorModel
from planner.factored.task import Task
from planner.factored.transitions import ActionIndex, Transitions
from planner.model.hidden import HiddenProblem, Seen, known_text, seen_text
from planner.sensing.encoding import BddEncoding, Change, mask_of, minimal_conflict
from planner.support.bdds import Bdd
from planner.support.errors import InvalidPlan, LimitReached, UsageError
from planner.support.limits import Limits
from planner.support.numbers import set_bits
from planner.support.process import Heeding, check_heeded
from planner.support.wording import brief

KNOWING_SECONDS = 30


class Belief:
    """A set of states: those of `bdd`, with the `certain` literals. See `BddEncoding`."""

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

    def where(self, bdd: Bdd) -> "Belief":
        bdd &= self.bdd
        return self if bdd == self.bdd else Belief(self.encoding, self.certain, bdd)

    def count(self) -> int:
        return self.bdd.count() >> len(self.encoding.uncertain)  # the next values are free

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Belief) and (self.bdd, self.certain) == (
            other.bdd,
            other.certain,
        )

    def __hash__(self) -> int:
        return hash((self.certain, self.bdd))

    def __bool__(self) -> bool:
        return bool(self.bdd)

    def __le__(self, other: "Belief") -> bool:
        return self.certain == other.certain and self.bdd <= other.bdd

    def __and__(self, other: "Belief") -> "Belief":
        return self.where(other.bdd)

    def __sub__(self, other: "Belief") -> "Belief":
        return self.where(~other.bdd)

    def __or__(self, other: "Belief") -> "Belief":
        return Belief(self.encoding, self.certain, self.bdd | other.bdd)

    def __repr__(self) -> str:
        return f"<belief of {brief(self.count())} states>"


class HiddenTask(HiddenProblem[Belief, GroundAction]):
    """An action must apply, and the goal must hold, in every state of the belief.

    A step costs the most that it can cost in any of them. `world` is the task with all in view,
    whose states are the true ones.
    """

    world: Task
    hiding: SensorModel
    ground: GroundTask
    fast_successors = True

    def __init__(self, ground: GroundTask, limits: Limits | None = None) -> None:
        hiding = ground.sensor_model
        assert hiding is not None
        encoding = self.encoding = BddEncoding(ground, hiding.uncertain)
        true, unsure = set(ground.initial), {x >> 1 for d in hiding.clauses for x in d.literals}
        sure = [2 * f + (f not in true) for f in range(ground.basic_count) if f not in unsure]
        with Heeding(limits) if limits else nullcontext():
            parts = [encoding.literal(x, 0) for x in sure if x >> 1 in encoding.variable]
            bdd = encoding.conjoined([*parts, *map(encoding.clause, hiding.clauses)])
        self.initial = Belief(encoding, mask_of(sure) & encoding.certain_mask, bdd)
        self._adopt(ground, hiding)

    def _adopt(self, ground: GroundTask, hiding: SensorModel) -> None:
        self.ground, self.hiding, self.world = ground, hiding, Task(ground)
        self.goal = mask_of(ground.goal)
        self.transitions = Transitions(ground)
        self._numbers = {name: fact for fact, name in enumerate(ground.facts)}
        self.no_effect = [  # by action: whether it has no effect
            not any(each.adds or each.deletes or each.conditional for each in action.outcomes)
            for action in ground.actions
        ]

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
        clauses = [*map(self.encoding.clause, self.hiding.clauses)]
        return minimal_conflict(self.encoding.true, clauses, limits)

    @cached_property
    def _index(self) -> ActionIndex:
        """Over what is known: each literal is a fact of its own."""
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
        """Without the actions that surely change and show nothing."""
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
        """Before anything is seen."""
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
        """A percept names only the facts that could have been otherwise."""
        after = self.after(belief, action)
        parts: list[tuple[Seen, Belief]] = [((), after)]
        for fact in self.hiding.sensors[action.index]:
            value = self.encoding.literal(2 * fact, after.certain)
            if after.bdd.meets(value) and not after.bdd <= value:
                atom = self.ground.facts[fact]
                halves = ((atom, True), value), ((atom, False), ~value)
                parts = [
                    ((*seen, x), part.where(half)) for seen, part in parts for x, half in halves
                ]
                parts = [pair for pair in parts if pair[1]]
        return parts

    def literals(self, seen: Seen) -> list[int]:
        return [2 * self._numbers[atom] + (not true) for atom, true in seen]

    def observed(self, action: GroundAction) -> tuple[str, ...]:
        return self.hiding.observed[action.index]

    def seen_in(self, action: GroundAction, state: bytes) -> frozenset[str]:
        facts, observed = self.ground.facts, self.hiding.observed[action.index]
        true = [facts[fact] for fact in self.hiding.sensors[action.index] if holds(state, 2 * fact)]
        return frozenset([*true, *self.ground.static.intersection(observed)])

    def describe(self, state: Belief) -> str:
        return known_text(self.ground.facts[: self.ground.named_count], state.known)

    def describe_outcome(self, state: Belief, action: GroundAction, outcome: Belief) -> str:
        return next(seen_text(s) for s, after in self.percepts(state, action) if after == outcome)

    def heuristic(self, state: Belief) -> float:
        return self.estimator(self.world.heuristic)(state)

    def estimator(self, estimate: Callable[[bytes], float]) -> Callable[[Belief], float]:
        """A plan for a belief is a plan for each of its states, so the bound of any one holds."""

        def of_a_member(belief: Belief) -> float:
            away = belief.where(~self.encoding.holds(self.ground.goal, belief.certain))
            return estimate(self.member(away)) if away else 0.0

        return of_a_member

    def member(self, belief: Belief) -> bytes:
        true = [self.encoding.uncertain[variable >> 1] for variable in belief.bdd.first()]
        return self._packed(belief.certain, true)

    def _packed(self, certain: int, uncertain: Sequence[int]) -> bytes:
        true = [literal >> 1 for literal in set_bits(certain & self.encoding.positive_mask)]
        return self.transitions.pack([*true, *uncertain])

    def only(self, belief: Belief, state: bytes) -> Belief:
        """The part of the belief that is this state: nothing, or all of it."""
        cube = self.encoding.true
        for fact, variable in reversed(self.encoding.variable.items()):
            cube &= variable if holds(state, 2 * fact) else ~variable
        return belief.where(cube)

    def replace(self, *, initial: Any = None, goal: Any = None) -> Any:
        """As `Task.replace`. `initial` may have clauses, such as "(unknown (open))"."""
        return self.ground.source.changed(self.ground, initial, goal).rebuilt()  # type: ignore[union-attr]

    @property
    def initial_facts(self) -> frozenset[str]:
        """All that :init says, with each clause as one text."""
        return self.ground.source.listed()  # type: ignore[union-attr,no-any-return]

    def to_pddl(self) -> tuple[str, str]:
        return self.world.to_pddl()

    def start_with(self, text: str) -> bytes:
        """The initial state in which these hidden atoms hold, and no others."""
        hidden = {x >> 1 for doubt in self.hiding.clauses for x in doubt.literals}
        named = [
            f
            for f in self.world.true_facts(self.world.state_of(text))
            if f < self.ground.basic_count
        ]
        state = self.transitions.pack([*named, *set(self.ground.initial).difference(hidden)])
        if self._packed(
            self.initial.certain, [f for f in self.encoding.uncertain if holds(state, 2 * f)]
        ) != state or not self.only(self.initial, state):
            raise UsageError(f"no initial state has just these hidden atoms: {text}")
        return state

    def seen_from(self, state: bytes) -> Task:
        basic = [fact for fact in self.world.true_facts(state) if fact < self.ground.basic_count]
        return Task(attrs.evolve(self.ground, initial=tuple(basic)))

    def watching(self, facts: Sequence[int]) -> "HiddenTask":
        """The task with a further action for each fact, which shows it."""
        ground, hiding, nothing = self.ground, self.hiding, (Outcome((), ()),)
        looks = [
            GroundAction(f"(look {fact})", None, len(ground.actions) + number, (), nothing)
            for number, fact in enumerate(facts)
        ]
        hiding = hiding._replace(
            sensors=hiding.sensors + tuple(zip(facts)),
            observed=hiding.observed + tuple([(ground.facts[fact],) for fact in facts]),
        )
        copy = object.__new__(HiddenTask)  # looks change no belief, so the diagrams are shared
        copy.encoding, copy.initial = self.encoding, self.initial
        copy._adopt(
            attrs.evolve(ground, actions=(*ground.actions, *looks), sensor_model=hiding), hiding
        )
        return copy

    @cached_property
    def fingerprint(self) -> str:
        from hashlib import sha256

        doubts = sorted(
            {
                (kind, tuple(sorted(literals)) if formula is None else repr(formula))
                for kind, literals, formula in self.hiding.clauses
            }
        )
        return sha256(
            repr((self.world.fingerprint, doubts, self.hiding.observed)).encode()
        ).hexdigest()

    def known_at(self, controller: Any) -> Sequence[str]:
        """However the agent came there, which no one belief tells."""
        from planner.checking.true_sets import TrueSets

        with suppress(InvalidPlan, LimitReached):  # a page is of use without
            return TrueSets(self, controller, Limits(time_limit=KNOWING_SECONDS)).known()
        return ()

    def _headline(self) -> tuple[str, str]:
        named = [
            (self.ground.facts[x >> 1], not x & 1)
            for x in self.ground.goal
            if x >> 1 < self.ground.named_count
        ]
        return f"Plan for {self.ground.problem_name}", seen_text(
            named
        ) if named else "as the task states it"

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
        return self.drawn(self.initial, random)

    def drawn(self, belief: Belief, random: Random) -> bytes:
        """Each state is as likely as any other."""
        bdd, true, count = belief.bdd, [], belief.count()
        for place, fact in enumerate(self.encoding.uncertain):
            high, low = bdd.half(2 * place, True), bdd.half(2 * place, False)
            # Twice its share, as it leaves this variable free.
            weight = high.count() >> len(self.encoding.uncertain)
            if random.randrange(2 * count) < weight:
                bdd, count = high, weight
                true.append(fact)
            else:
                bdd, count = low, 2 * count - weight
        return self._packed(belief.certain, true)

    def dearest(self, belief: Belief, action: GroundAction, after: Belief) -> float:
        """In any state at all, as other beliefs may come to share the step."""
        return max([o.cost + sum([e.cost for e in o.conditional]) for o in action.outcomes])

    def costs_are_seen(self) -> bool:
        """If not, the dearest steps of a belief may be those of no one run."""
        return not any(
            len({outcome.cost for outcome in action.outcomes}) > 1
            or any(effect.cost for outcome in action.outcomes for effect in outcome.conditional)
            for action in self.ground.actions
        )

"""Requirements as facts of a ground task, which its heuristics can see.

Each state of an automaton is a fact, which tells of the run *before* the current state. A step
brings the facts up to date by conditional effects. Most automata do not count steps, and then only
the steps that can change one of their tests have those effects.
"""

from collections.abc import Callable, Iterable
from typing import Any

import attrs

from planner.factored.derived import conjunction
from planner.factored.ground import (
    Condition,
    Effect,
    GroundAction,
    GroundTask,
    Outcome,
    literals_of,
)
from planner.requirements.formulas import Requirement
from planner.support.limits import Limits
from planner.transforms.automata import (
    AND,
    AT_END,
    FALSE,
    NOW,
    OR,
    RELEASE,
    TRUE,
    UNTIL,
    Automaton,
    Formula,
    Monitors,
    is_of_a_state,
    leaves,
    subformulas,
)
from planner.transforms.rewriting import Conditions, Regression

Reading = Callable[[int], Condition | None]  # what stands for a literal of a test


class GroundMonitors:
    """First `words` says which facts are needed. Then `rewrite` takes the task that has them."""

    def __init__(self, task: GroundTask, requirements: Iterable[Requirement]) -> None:
        self._monitors = monitors = Monitors(requirements)
        self._tests: list[int] = [test.condition[0] for test in monitors.tests]  # as literals
        self._first, self._conditions = task.basic_count, Conditions(task)
        self._made, self._assigned = _changes([x for y in task.actions for x in y.outcomes])
        formula = monitors.formula
        self._conjuncts = set(formula[1:] if formula[0] == AND else [formula])
        self._automata: dict[Formula, Automaton] = {}
        self._facts: dict[tuple[Formula, int], int] = {}  # a state that is always on has none
        self.words: list[tuple[str, str]] = []  # for each fact: that it holds, and that it does not
        for leaf in leaves(formula):
            if self._at_end(leaf) is None:
                self._add(monitors.automaton(leaf))

    def _at_end(self, leaf: Formula) -> Formula | None:
        """What the last state must meet, if the formula needs no memory to say more than that."""
        if leaf[0] == AT_END:
            return leaf[1]  # type: ignore[no-any-return]
        if leaf[0] not in (UNTIL, RELEASE) or not is_of_a_state(test := leaf[2]):
            return None
        if leaf[1] == FALSE and leaf[0] == RELEASE and leaf in self._conjuncts:
            return test  # type: ignore[no-any-return]
        basic, numbers = self._reads([test])
        is_lasting = self._made.isdisjoint([x ^ 1 for x in basic]) and not numbers & self._assigned
        return test if leaf[:2] == (UNTIL, TRUE) and is_lasting else None

    def _add(self, automaton: Automaton) -> None:
        leaf, constant = automaton.formula, set(automaton.first)
        while constant != (
            kept := constant & {to for at, x, to in automaton.edges if at in constant and x == TRUE}
        ):
            constant = kept
        self._automata[leaf] = automaton
        for state, demands in enumerate(automaton.states):
            if state not in constant:
                self._facts[leaf, state] = self._first + len(self.words)
                self.words.append(self._monitors.words(leaf, state, demands))

    def _reads(self, guards: Iterable[Formula]) -> tuple[set[int], set[int]]:
        """The basic literals whose loss can make one of the guards false, and their numbers."""
        basic, numbers = set[int](), set[int]()
        for _, test, sign in {x for guard in guards for x in subformulas(guard) if x[0] == NOW}:
            literals, read = self._conditions.reads(self._tests[test] ^ (not sign))
            basic |= literals
            numbers |= read
        return basic, numbers

    def rewrite(
        self, conditions: Conditions, old: Iterable[GroundAction], must_arrive: bool, limits: Limits
    ) -> tuple[list[GroundAction], Condition | None, list[int]]:
        """The actions, the goal, and the facts that hold at first. Derived literals have moved.

        If a plan `must_arrive`, no action applies where an outcome would break a requirement.
        """
        first, self._conditions, task = 2 * self._first, conditions, conditions.task
        self._tests = [x + 2 * len(self.words) if x >= first else x for x in self._tests]
        watched = [self._watch(leaf) for leaf in leaves(self._monitors.formula)]
        by_change: dict[object, list[_Watch]] = {}
        for watch in filter(None, watched):
            for change in watch.changes:
                by_change.setdefault(change, []).append(watch)
        actions, facts = [], {x >> 1 for x in by_change if isinstance(x, int)}

        def watching(outcome: Outcome) -> list[_Watch]:
            is_plain = not (outcome.conditional or outcome.assignments)
            if is_plain and facts.isdisjoint(outcome.adds + outcome.deletes):
                return by_change.get(None, [])
            made, assigned = _changes([outcome])
            changes = [None, *sorted(made), *[(number,) for number in sorted(assigned)]]
            return list({x: None for change in changes for x in by_change.get(change, ())})

        for action in old:
            limits.check()
            watches = list(map(watching, action.outcomes)) if by_change else []
            new = self._rewritten(action, watches, must_arrive) if any(watches) else action
            actions += [] if new is None else [new]
        ends = self._condition(self._monitors.formula, leaf=self._accepting)
        initial = [
            f for (leaf, state), f in self._facts.items() if state in self._automata[leaf].first
        ]
        return actions, conjunction([task.goal, ends]), initial

    def _condition(
        self,
        formula: Formula,
        reading: Reading = lambda literal: (literal,),
        leaf: Callable[[Formula], Condition | None] | None = None,
    ) -> Condition | None:
        """A Boolean combination of tests, or of whatever `leaf` reads, as a condition."""
        any_of = self._conditions.any_of
        if formula[0] in (AND, OR):
            parts = [self._condition(part, reading, leaf) for part in formula[1:]]
            return conjunction(parts) if formula[0] == AND else any_of(parts)
        return leaf(formula) if leaf else reading(self._tests[formula[1]] ^ (not formula[2]))

    def _on(self, leaf: Formula, state: int) -> Condition:
        return (2 * self._facts[leaf, state],) if (leaf, state) in self._facts else ()

    def _accepting(self, leaf: Formula) -> Condition | None:
        if leaf not in self._automata:
            return self._condition(leaf[-1])
        ends = self._automata[leaf].ends
        ways = [conjunction([self._on(leaf, at), self._condition(guard)]) for at, guard in ends]
        return self._conditions.any_of(ways)

    def _watch(self, leaf: Formula) -> "_Watch | None":
        if leaf not in self._automata:
            if leaf[0] != RELEASE:
                return None
            # The state that breaks it is a dead end, since no step may mend it.
            changes = self._triggers([leaf[2]], either_way=True)
            return _Watch(changes, changes, self._condition(leaf[2]), [], (), [((), leaf[2])])
        automaton, any_of = self._automata[leaf], self._conditions.any_of
        ways: list[list[Condition | None]] = [[] for _ in automaton.states]
        for at, guard, to in automaton.edges:
            ways[to].append(conjunction([self._on(leaf, at), self._condition(guard)]))
        effects, deletes = [], []
        for state, each in enumerate(ways):
            if (fact := self._facts.get((leaf, state))) is not None:
                adding = dict.fromkeys([way for way in each if way is not None])
                if (2 * fact,) not in adding:
                    deletes.append(fact)
                effects += [Effect(way, (fact,), ()) for way in adding if way != (2 * fact,)]
        leaving = [*[(at, guard) for at, guard, _ in automaton.edges], *automaton.ends]
        guards = [guard for _, guard in leaving]
        # If it only waits for events, a step that makes tests true leaves nothing to remember.
        waits = all(x[:2] == (UNTIL, TRUE) for x in subformulas(leaf) if x[0] > OR or x is leaf)
        changes = {None} if automaton.counts else self._triggers(guards, not waits)
        reads = self._triggers(guards, either_way=True)
        is_always_on = any((leaf, x) not in self._facts for x in range(len(automaton.states)))
        if leaf not in self._conjuncts or is_always_on:
            return _Watch(changes, reads, (), effects, tuple(deletes), [])
        lives = list(dict.fromkeys([(any_of(ways[at]), guard) for at, guard in leaving]))
        return _Watch(changes, reads, (), effects, tuple(deletes), lives)

    def _triggers(self, guards: list[Formula], either_way: bool) -> set[Any]:
        basic, numbers = self._reads(guards)
        return {*[x ^ 1 for x in basic], *(basic if either_way else ()), *[(x,) for x in numbers]}

    def _rewritten(
        self, action: GroundAction, by_outcome: list[list["_Watch"]], must_arrive: bool
    ) -> GroundAction | None:
        """The action, with the watches that each of its outcomes sets off."""
        conditions, known, outcomes = self._conditions, action.precondition, []
        every = list(dict.fromkeys([watch for watches in by_outcome for watch in watches]))
        needs = [known, *[watch.needs for watch in every]]
        for outcome, own in zip(action.outcomes, by_outcome, strict=True):
            if must_arrive:
                needs += [self._lives(watch, outcome, known) for watch in own if watch.lives]
            # Outcomes that may lead to one state must leave one memory there.
            others = [x for x in action.outcomes if x is not outcome]
            is_apart = not action.draw and all(conditions.differ(outcome, x, known) for x in others)
            outcomes.append(
                _extended(outcome, [self._updates(x, known) for x in (own if is_apart else every)])
            )
        if (precondition := conjunction(needs)) is None:
            return None
        precondition = conditions.tightest(precondition)
        if (draw := action.draw) is not None:
            more = [(x.condition, 1 << x.adds[0], 0, 0) for each in every for x in each.effects]
            cleared = (), 0, sum([1 << fact for each in every for fact in each.deletes]), 0
            draw = attrs.evolve(draw, changes=(*draw.changes, *more, cleared))
        parts = action.name, action.schema, action.index, precondition
        return GroundAction(*parts, tuple(outcomes), draw)

    def _updates(self, watch: "_Watch", known: Condition) -> Outcome:
        """What the watch changes where these literals hold."""
        key = self._conditions.bearing_on(watch.reads, known)
        if key not in watch.updates:
            effects, adds = dict[Effect, None](), set[int]()
            for effect in watch.effects:
                if (condition := self._conditions.given(effect.condition, key)) == ():
                    adds.update(effect.adds)
                elif condition is not None:
                    effects[Effect(condition, effect.adds, ())] = None
            kept = adds.union([x.adds[0] for x in effects if x.condition == (2 * x.adds[0],)])
            changing = tuple(
                [x for x in effects if x.adds[0] not in adds and x.condition != (2 * x.adds[0],)]
            )
            deletes = tuple([fact for fact in watch.deletes if fact not in kept])
            watch.updates[key] = Outcome(tuple(sorted(adds)), deletes, conditional=changing)
        return watch.updates[key]

    def _lives(self, watch: "_Watch", outcome: Outcome, known: Condition) -> Condition | None:
        """The condition that the requirement can still be met after the outcome."""
        conditions, reads = self._conditions, watch.reads
        key: Any = outcome, known
        if not outcome.conditional and not outcome.assignments:
            made = tuple([x for x in literals_of(outcome) if x in reads])
            key = made, (known := conditions.bearing_on(reads, known))
        if key not in watch.regressed:
            reading = Regression(conditions, outcome, known).needs
            ways = [conjunction([on, self._condition(guard, reading)]) for on, guard in watch.lives]
            watch.regressed[key] = conditions.any_of(ways)
        return watch.regressed[key]


@attrs.frozen(eq=False)
class _Watch:
    """What a requirement adds to the outcomes that make one of the `changes`.

    A change is a literal, a number in a tuple, or None for any step. The requirement can still be
    met after a step if, for one of `lives`, the condition holds before it and the guard after it.
    Its tests rest on the literals that it `reads`, so most actions share what is worked out for it.
    """

    changes: set[Any]
    reads: set[Any]
    needs: Condition | None
    effects: list[Effect]
    deletes: tuple[int, ...]
    lives: list[tuple[Condition | None, Formula]]
    updates: dict[Condition, Outcome] = attrs.Factory(dict)
    regressed: dict[Any, Condition | None] = attrs.Factory(dict)


def _extended(outcome: Outcome, updates: list[Outcome]) -> Outcome:
    parts = [outcome, *[x for x in updates if x.adds or x.deletes or x.conditional]]
    if len(parts) == 1:
        return outcome
    return attrs.evolve(
        outcome,
        adds=tuple([x for part in parts for x in part.adds]),
        deletes=tuple([x for part in parts for x in part.deletes]),
        conditional=tuple([x for part in parts for x in part.conditional]),
    )


def _changes(outcomes: Iterable[Outcome]) -> tuple[set[int], set[int]]:
    """The literals that the outcomes may make true, and the numbers that they may change."""
    changes = [change for outcome in outcomes for change in outcome.changes()]
    made = {literal for change in changes for literal in literals_of(change)}
    return made, {each.number for change in changes for each in change.assignments}

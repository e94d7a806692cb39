"""Requirements as facts of a ground task, which its heuristics can see.

Each state of an automaton is a fact, which tells of the run *before* the current state. A step
brings the facts up to date by conditional effects. Most automata do not count steps, and then only
the steps that can change one of their tests have those effects.
"""

from collections.abc import Callable, Iterable
from functools import cache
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
from planner.transforms.rewriting import Conditions

Reading = Callable[[int], Condition | None]  # what stands for a literal of a test


class GroundMonitors:
    """First `words` says which facts are needed. Then `rewrite` takes the task that has them."""

    def __init__(self, task: GroundTask, requirements: Iterable[Requirement]) -> None:
        self._monitors = monitors = Monitors(requirements)
        self._tests: list[Any] = [test.condition for test in monitors.tests]
        self._first, self._conditions = task.basic_count, Conditions(task)
        self._made, self._assigned = _changes(task.actions)
        formula = monitors.formula
        self._conjuncts = list(formula[1:] if formula[0] == AND else [formula])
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
            for literal in self._tests[test] or ():
                literals, read = self._conditions.reads(literal ^ (not sign))
                basic, numbers = basic | literals, numbers | read
        return basic, numbers

    def rewrite(
        self, conditions: Conditions, shift: int, must_arrive: bool, limits: Limits
    ) -> tuple[list[GroundAction], Condition | None, list[int]]:
        """The actions, the goal, and the facts that hold at first. Derived literals have moved.

        If a plan `must_arrive`, no action applies where an outcome would break a requirement.
        """
        first, self._conditions, task = 2 * self._first, conditions, conditions.task
        self._tests = [
            x and tuple([y + shift if y >= first else y for y in x]) for x in self._tests
        ]
        watched = [self._watch(leaf) for leaf in leaves(self._monitors.formula)]
        by_change: dict[object, list[_Watch]] = {}
        for watch in filter(None, watched):
            for change in watch.changes:
                by_change.setdefault(change, []).append(watch)
        actions = []
        for action in task.actions:
            limits.check()
            made, assigned = _changes([action])
            changes = [None, *sorted(made), *[(number,) for number in sorted(assigned)]]
            watches = {id(x): x for change in changes for x in by_change.get(change, ())}.values()
            new = self._rewritten(action, list(watches), must_arrive) if watches else action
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
        if leaf is not None:
            return leaf(formula)
        if (test := self._tests[formula[1]]) is None:
            return None if formula[2] else ()
        return (
            conjunction(map(reading, test))
            if formula[2]
            else any_of([reading(x ^ 1) for x in test])
        )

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
            return _Watch(changes, self._condition(leaf[2]), [], (), [((), leaf[2])])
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
        is_always_on = len(automaton.states) > sum(key[0] == leaf for key in self._facts)
        if leaf not in self._conjuncts or is_always_on or automaton.counts:
            return _Watch(changes, (), effects, tuple(deletes), [])
        lives = list(dict.fromkeys([(any_of(ways[at]), guard) for at, guard in leaving]))
        return _Watch(changes, (), effects, tuple(deletes), lives)

    def _triggers(self, guards: list[Formula], either_way: bool) -> set[Any]:
        basic, numbers = self._reads(guards)
        return {*[x ^ 1 for x in basic], *(basic if either_way else ()), *[(x,) for x in numbers]}

    def _rewritten(
        self, action: GroundAction, watches: list["_Watch"], must_arrive: bool
    ) -> GroundAction | None:
        needs = conjunction([action.precondition, *[watch.needs for watch in watches]])
        for outcome in action.outcomes if must_arrive and needs is not None else ():
            reading = cache(lambda x, y=outcome: self._conditions.allows(x, y, action.precondition))
            for lives in [watch.lives for watch in watches if watch.lives]:
                ways = [conjunction([on, self._condition(guard, reading)]) for on, guard in lives]
                needs = conjunction([needs, self._conditions.any_of(ways)])
        if needs is None:
            return None
        effects = tuple([effect for watch in watches for effect in watch.effects])
        deletes = tuple([fact for watch in watches for fact in watch.deletes])
        outcomes = tuple([_extended(outcome, effects, deletes) for outcome in action.outcomes])
        if (draw := action.draw) is not None:
            more = [(x.condition, 1 << x.adds[0], 0, 0) for x in effects]
            cleared = (), 0, sum([1 << fact for fact in deletes]), 0
            draw = attrs.evolve(draw, changes=(*draw.changes, *more, cleared))
        return GroundAction(action.name, action.schema, action.index, needs, outcomes, draw)


@attrs.frozen
class _Watch:
    """What a requirement adds to the actions that make one of the `changes`.

    A change is a literal, a number in a tuple, or None for any step. The requirement can still be
    met after a step if, for one of `lives`, the condition holds before it and the guard after it.
    """

    changes: set[Any]
    needs: Condition | None
    effects: list[Effect]
    deletes: tuple[int, ...]
    lives: list[tuple[Condition | None, Formula]]


def _extended(outcome: Outcome, effects: tuple[Effect, ...], deletes: tuple[int, ...]) -> Outcome:
    if not effects and not deletes:
        return outcome
    conditional = outcome.conditional + effects
    return attrs.evolve(outcome, deletes=outcome.deletes + deletes, conditional=conditional)


def _changes(actions: Iterable[GroundAction]) -> tuple[set[int], set[int]]:
    """The literals that the actions may make true, and the numbers that they may change."""
    changes: list[Any] = [y for a in actions for x in a.outcomes for y in (x, *x.conditional)]
    made = {literal for change in changes for literal in literals_of(change)}
    return made, {each.number for change in changes for each in change.assignments}

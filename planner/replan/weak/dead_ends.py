"""Dead ends: states without a plan, and the clauses that keep actions from risking them.

A dead end is generalised to a partial state, a nogood. Regressed through an outcome, that gives the
condition under which the whole action is forbidden. The action then gets the negation as one more
precondition, a clause, so the heuristic plans for it: it fetches the key before the door can shut.
Where that condition has ranges that no fact stands for, only the search heeds it.
"""

from copy import copy
from functools import cached_property
from math import inf

from planner.factored.formulas import negation
from planner.factored.ground import GroundAction, Outcome, holds, literals_of
from planner.factored.matching import ConditionIndex, any_holds
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.relaxation.nogoods import NogoodFinder
from planner.factored.relaxation.relevance import behind, results_of, supports_of
from planner.replan.controller import Target
from planner.replan.regression import PartialState
from planner.replan.space import SearchSpace, WeakStep
from planner.replan.tuning import SPREAD_BUDGET
from planner.replan.weak.dominance import Dominance, Dominated
from planner.replan.weak.mutexes import Mutexes


class DeadEnds:
    def __init__(self, space: SearchSpace) -> None:
        self.space = space
        # Those that only an exhausted search could prove dead.
        self.states: set[bytes] | Dominated = set()
        self.forbidden: dict[int, ConditionIndex] = {}  # by action, the conditions with ranges
        self._first_derived = 2 * space.ground.basic_count
        self._banned: set[int] = set()
        self._nogoods = NogoodFinder(space.exploration)

    def forbid(self, step: WeakStep, successor: bytes) -> None:
        """Learn a clause from a step that leads to a dead end of the delete relaxation."""
        self._learn(self._nogoods, step, successor)

    def forbid_if_luck_runs_out(self, step: WeakStep, successor: bytes) -> bool:
        """As `forbid`, if the goal depends on retries that a resource limits. True if it does."""
        if (
            self._unlucky is None
            or self._unlucky.explore(successor, (self._unlucky.graph.goal,)) < inf
        ):
            return False
        self._learn(NogoodFinder(self._unlucky), step, successor)
        return True

    def _learn(self, nogoods: NogoodFinder, step: WeakStep, successor: bytes) -> None:
        state, action, number = step
        outcome = action.outcomes[number]
        literals = nogoods.unreached(successor)
        # What the action rules out anyway costs its clause nothing, so that is what to keep.
        free = self._mutexes.excluded_by(action.precondition, literals)
        free.update(map(negation, literals_of(outcome)))
        literals.sort(key=free.__contains__)
        dead = set(map(negation, nogoods.clause(literals)))
        _, compared = self._apart(dead)
        escapes = set(map(negation, dead))
        if compared:
            escapes |= behind(map(negation, compared), self._supports)
        if all(holds(state, x) for x in compared) and not (
            compared and _may_give(outcome, escapes)
        ):
            before = self.space.regression.before(dead, outcome, state)
            self._add_clause(action, [], *self._apart(before))
        else:
            self._forbid_exactly(step, Target(self.space, dead, successor))
        if self.space.techniques.spreading:
            self._spread(dead, escapes)

    def remember(self, states: list[bytes]) -> None:
        """Record the states of a search that was exhausted, with all that they dominate."""
        if not self.states and self.dominance:
            self.states = Dominated(self.dominance)
        self.states.update(states)

    def forbids(self, state: bytes, action: int) -> bool:
        """Whether the state violates one of the action's learned clauses."""
        exploration = self.space.exploration
        for number in exploration.clauses_of.get(action, ()):
            if not any_holds(state, exploration.clauses[number]):
                return True
        return action in self.forbidden and self.forbidden[action].first_match(state) >= 0

    def without(self, action: int) -> "DeadEnds":
        """A copy for one search, in which this action is forbidden everywhere."""
        other, everywhere = copy(self), ConditionIndex(self.space.task.transitions.layout)
        everywhere.add(())
        other.forbidden = self.forbidden | {action: everywhere}
        return other

    def _forbid_exactly(self, step: WeakStep, dead: PartialState) -> None:
        """Forbid a step that changes what the comparisons of its dead end read."""
        (state, action, number), before = step, PartialState()
        self.space.regression.regress(before, dead, action.outcomes[number], state)
        if not before.ranges:
            self._add_clause(action, [], list(before.condition), [])
            return
        if action.index not in self.forbidden:
            self.forbidden[action.index] = ConditionIndex(self.space.task.transitions.layout)
        self.forbidden[action.index].add(before.condition, before.ranges.values())

    def _spread(self, dead: set[int], escapes: set[int]) -> None:
        """Forbid the other actions where chance can lead into this dead end.

        `escapes` has the literals and the moves of numbers that may lead out of it.
        """
        basic, compared = self._apart(dead)
        budget = SPREAD_BUDGET
        for literal in sorted(dead.intersection(self._risks)):
            for action, achieved in self._risks[literal]:
                if action.index not in self._banned and escapes.isdisjoint(achieved):
                    self._add_clause(action, achieved, basic, compared)
                    budget -= len(dead)
                    if budget < 0:
                        return

    def _apart(self, literals: set[int]) -> tuple[list[int], list[int]]:
        """The literals of basic facts, and those of comparisons."""
        first = self._first_derived
        return [x for x in literals if x < first], [x for x in literals if x >= first]

    def _add_clause(
        self, action: GroundAction, achieved: list[int], basic: list[int], compared: list[int]
    ) -> None:
        clause = self._mutexes.escapes(action.precondition, achieved, basic)
        if clause is None:
            return
        for literal in compared:
            if negation(literal) in action.precondition:
                return
            if literal not in action.precondition:
                clause.add(negation(literal))
        exploration = self.space.exploration
        for number in exploration.clauses_of.get(action.index, ()):
            if clause.issuperset(exploration.clauses[number]):
                return
        exploration.require(action.index, tuple(sorted(clause)))
        if not clause:
            self._banned.add(action.index)

    @cached_property
    def dominance(self) -> Dominance:
        return Dominance(self.space)

    @cached_property
    def _unlucky(self) -> Exploration | None:
        space = self.space
        if not space.ground.numbers:
            return None
        from planner.replan.weak.resources import with_worst_luck

        if (ground := with_worst_luck(space)) is None:
            return None
        graph = RelaxedGraph(ground, space.relevant, space.useful, space.limits)
        return Exploration(graph, [1.0] * len(ground.actions), False)

    @cached_property
    def _supports(self) -> dict[int, list[int]]:
        return supports_of(self.space.ground)

    @cached_property
    def _mutexes(self) -> Mutexes:
        return Mutexes(self.space.task, self.space.limits, self.space.techniques.mutexes)

    @cached_property
    def _risks(self) -> dict[int, list[tuple[GroundAction, list[int]]]]:
        """For each literal, the unconditional outcomes that achieve it while a sibling does not."""
        risks: dict[int, list[tuple[GroundAction, list[int]]]] = {}
        for action in self.space.ground.actions:
            if len(action.outcomes) > 1 and self.space.useful[action.index]:
                self.space.limits.check()
                changes = [results_of(outcome) for outcome in action.outcomes]
                certain = set(changes[0]).intersection(*changes)
                for outcome, achieved in zip(action.outcomes, changes, strict=True):
                    for literal in () if outcome.conditional else achieved:
                        if literal not in certain:
                            risks.setdefault(literal, []).append((action, achieved))
        return risks


def _may_give(outcome: Outcome, results: set[int]) -> bool:
    """Whether the outcome can make one of these literals true, or make one of these moves."""
    return any(not results.isdisjoint(results_of(change)) for change in outcome.changes())

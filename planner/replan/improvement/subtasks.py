# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""The part of a task that the repair of a window may use. On a small part, FF is quick."""

from planner.factored.ground import Condition
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.relevance import Relevance
from planner.factored.transitions import true_facts
from planner.replan.improvement.determinisation import Determinisation, Operator
from planner.replan.improvement.effort import Effort, estimate_work
from planner.replan.space import SearchSpace
from planner.support.vectors import Ints

BARRED = 1 << 30  # more inputs than any operator will see


class Subtasks:
    def __init__(
        self, space: SearchSpace, determinisation: Determinisation, effort: Effort
    ) -> None:
        self._space, self._determinisation, self._effort = space, determinisation, effort
        ground = space.ground
        self._relevance = Relevance(ground, space.limits)
        self._reach = Exploration(space.exploration.graph, [0.0] * len(ground.actions), False)
        # By action: the facts that it needs, and then those that it may delete, as literals.
        self._literals, self._ends = Ints(), Ints()
        for action in ground.actions:
            for literal in action.precondition:
                if not literal & 1:
                    self._literals.push(literal)
            for outcome in action.outcomes:
                for fact in outcome.deletes:
                    self._literals.push(2 * fact + 1)
            self._ends.push(self._literals.size)
        effort.spend(1.5 * len(ground.actions))

    def operators(
        self, start: bytes, goal: Condition, frozen: bytes, seen: bytes, most_unseen: int
    ) -> list[Operator] | None:
        """The operators that can help from the start to the goal; None if they are too many.

        None of them deletes a `frozen` fact, or needs more than so many that are not `seen`.
        """
        actions, exploration = self._space.ground.actions, self._space.exploration
        possible = self._possible(start, frozen, seen, most_unseen)
        settled = [2 * fact for fact in true_facts(frozen)]
        _, useful = self._relevance.find(possible, settled, goal)
        guards = list(goal)
        for number, clauses in exploration.clauses_of.items():
            for clause in clauses if useful[number] else ():
                guards += exploration.clauses[clause]
        if len(guards) > len(goal):
            _, useful = self._relevance.find(possible, settled, guards)
        work = estimate_work(self._reach.graph.node_count, self._reach.graph.operator_count)
        self._effort.spend(work + (len(guards) + len(exploration.clauses_of)) / 10)
        if 20 * useful.count(1) > self._effort.left() + 10_000:
            return None
        operators, made = [], self._determinisation.count
        for number in range(len(useful)):
            if useful[number]:
                for operator in self._determinisation.of(actions[number]):
                    if operator.relaxed is not None:
                        operators.append(operator)
        self._effort.spend(2 * (self._determinisation.count - made))
        return operators

    def _possible(self, start: bytes, frozen: bytes, seen: bytes, most_unseen: int) -> bytearray:
        reach, place, kept, known = self._reach, 0, frozen, seen
        for number in range(self._ends.size):
            unseen = 0
            while place < self._ends.items[number]:
                literal = self._literals.items[place]
                if literal & 1:
                    unseen += (kept[literal >> 4] >> ((literal >> 1) & 7) & 1) * (most_unseen + 1)
                else:
                    unseen += 1 - (known[literal >> 4] >> ((literal >> 1) & 7) & 1)
                place += 1
            reach.needs[number] = BARRED if unseen > most_unseen else reach.graph.needs[number]
        reach.explore_all(start)
        possible = bytearray(self._ends.size)
        for number in range(len(possible)):
            if not reach.missing[number]:
                possible[number] = 1
        return possible

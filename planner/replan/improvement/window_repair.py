# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""A cheaper way from a state to a condition: weighted A* with FF, on a small part of the task."""

from array import array
from math import inf
from random import Random

import attrs

from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.transitions import Transitions, satisfies
from planner.replan.improvement.determinisation import Operator
from planner.replan.improvement.effort import Effort, estimate_work
from planner.replan.improvement.subproblem import Subproblem
from planner.replan.improvement.tuning import AXIOM_WORK, GAUGED_OPERATOR_WORK
from planner.replan.space import SearchSpace
from planner.support.vectors import NONE, Heap, Ints

OTHERS_TURN = 4  # one state in so many is reached by a step that the relaxed plan does not take


class WindowRepair:
    """One search for the steps to replace a window. Each waits under its parent's estimate."""

    def __init__(
        self,
        space: SearchSpace,
        effort: Effort,
        window: Subproblem,
        operators: list[Operator],
        random: Random,
    ) -> None:
        self._window, self._operators, noise = window, operators, random.random
        self._limits, self._effort = space.limits, effort
        self._transitions: Transitions = space.task.transitions
        actions = tuple([operator.relaxed or operator.action for operator in operators])
        part = attrs.evolve(space.ground, goal=window.end, actions=actions)
        graph = RelaxedGraph(part, space.relevant, space.useful, space.limits)
        prices = [operator.price for operator in operators]
        self._prices = array("d", [*prices, 0.0])
        # Free steps would leave no slope to follow, and noise makes each attempt another.
        slope = sum(prices) / (len(prices) + 1) * noise() ** 3 / 2 + 1e-9
        jitter = noise() / 4
        guides = [(price + slope) * (1 + jitter * noise()) for price in prices]
        self._exploration = Exploration(graph, guides, True)
        clauses, clauses_of = space.exploration.clauses, space.exploration.clauses_of
        for number in range(len(operators) if clauses else 0):
            for clause in clauses_of.get(operators[number].action.index, ()):
                self._exploration.require(number, clauses[clause])
        self._aim = (graph.goal,)
        self._work = estimate_work(graph.node_count, graph.operator_count)
        self._spent = 60 + 20 * self._work + AXIOM_WORK * len(space.ground.axioms)
        if space.ground.comparisons:
            self._spent += GAUGED_OPERATOR_WORK * (len(operators) + len(space.ground.comparisons))
        self._cheapest: dict[bytes, float] = {}
        # Each node is a state, its cost, its cost by the guides, its parent and the operator.
        self._nodes: list[tuple[bytes, float, float, int, int]] = []
        self._sources, self._offered = Ints(), Ints()  # by entry of the queues
        self._preferred, self._others = Heap(), Heap()
        self._bound, self._weight, self._best = inf, 1.0, NONE

    def search(self, bound: float, weight: float, most_states: int) -> list[Operator] | None:
        """The cheapest way found that costs less than the bound."""
        self._bound, self._weight = bound, weight
        most_work = max(self._effort.left(), 0) + 5000
        self._visit(self._window.start, 0.0, 0.0, NONE, NONE)
        while self._preferred.size or self._others.size:
            if len(self._nodes) >= most_states or self._spent > most_work:
                break
            others_turn = len(self._nodes) % OTHERS_TURN == 0 and self._others.size
            queue = self._others if others_turn or not self._preferred.size else self._preferred
            entry = queue.pop()
            parent, number = self._sources.items[entry], self._offered.items[entry]
            state, cost, guided, _, _ = self._nodes[parent]
            cost += self._prices[number]
            if cost < self._bound:
                self._spent += 0.5
                operator = self._operators[number]
                state = self._transitions.apply(state, operator.outcome)
                self._visit(state, cost, guided + self._exploration.prices[number], parent, number)
        self._effort.spend(self._spent)
        if self._best == NONE:
            return None
        path, node = [], self._nodes[self._best]
        while node[3] != NONE:
            path.append(self._operators[node[4]])
            node = self._nodes[node[3]]
        return path[::-1]

    def _visit(self, state: bytes, cost: float, guided: float, parent: int, via: int) -> None:
        if self._cheapest.get(state, inf) <= cost * (1 + 1e-9):
            return
        self._cheapest[state] = cost
        self._nodes.append((state, cost, guided, parent, via))
        if self._window.is_end(state):
            self._best, self._bound = len(self._nodes) - 1, cost * (1 - 1e-9)
            return
        self._limits.check(1, 1)
        self._spent += self._work
        exploration = self._exploration
        estimate = exploration.relaxed_plan_cost(state, self._aim)
        if estimate == inf:
            return
        rest = 0.0
        for number in exploration.plan:
            rest += self._prices[min(number, len(self._operators))]
        if cost + 0.85 * rest < self._bound:  # FF is not admissible, but seldom far above
            self._offer(state, guided + self._weight * estimate)

    def _offer(self, state: bytes, key: float) -> None:
        exploration = self._exploration
        for number in range(len(self._operators)):
            price = exploration.prices[number]
            if exploration.missing[number] or exploration.total[number] != price:
                continue
            operator = self._operators[number]
            if satisfies(state, operator.precondition):
                self._spent += 0.15
                if exploration.chosen[number]:
                    self._preferred.push(key + price - self._weight * price, self._sources.size)
                else:
                    self._others.push(key + price, self._sources.size)
                self._sources.push(len(self._nodes) - 1)
                self._offered.push(number)

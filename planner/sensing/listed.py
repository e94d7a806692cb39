"""The strong plan of least worst cost, for a task with hidden facts whose true states are few.

Relaxed plans are blind to a battery or a deadline. So this lists the true states, and works out the
worst cost from each with everything in view. That bound guides a learning depth-first search
(Bonet and Geffner's LDFS) over beliefs, which need only make up for what the agent cannot see.

A budget is no part of the states here, but a limit on that search. A belief therefore pairs each
of its states with how much less it may have cost than the dearest one.
"""

from heapq import heappop, heappush
from math import inf
from typing import Any

from planner.factored.ground import GroundAction, holds
from planner.plan import Plan
from planner.plans.policies.controller import Controller, PerceptArm, new_controller
from planner.plans.policies.steps import GOAL
from planner.requirements.constrained import exact_cost
from planner.search.solver import NOTHING_NEW, UNSOLVABLE, Progress, Request, Solver
from planner.sensing.task import HiddenTask
from planner.support.process import few_collections

Members = tuple[tuple[int, Any], ...]  # the numbers of true states, each with its cost, at most 0
Option = tuple[GroundAction, dict[tuple[bool, ...], tuple[Any, Members]]]  # costs by percept

ACTIONS_PER_STATE = 10  # on average, if the most states are listed
STEPS_PER_STATE = 4  # how much longer than the listing the search may be


class _GaveUp(Exception):
    pass


class ListedSolver(Solver):
    """Finishes in one turn, with nothing new if there are over `most` true states."""

    def __init__(self, request: Request, most: int) -> None:
        self._request, self._limits, self._most = request, request.limits, most
        problem: Any = request.dynamics.problem
        self._problem, budget = problem, problem.ruled and problem.ruled.rules.budget
        self._budget = inf if budget is None else budget
        self._task: HiddenTask = problem if budget is None else problem.without_budget
        self._states: list[bytes] = []
        self._ways: list[dict[int, list[tuple[int, Any]]]] = []  # by state and action
        self._goals: set[int] = set()
        self._least: list[Any] = []  # by state, the worst cost with everything in view
        self._bounds: dict[Members, Any] = {}  # from below; exact for those that are solved
        self._options: dict[Members, list[Option]] = {}
        self._solved: dict[Members, Option | None] = {}  # None at the goal
        self._has_free_steps = False
        self._room = STEPS_PER_STATE * most

    def advance(self, work: float) -> Progress:
        self.finished, criterion = True, self._request.criterion
        try:
            with few_collections():
                first = self._list()
                self._least = self._worst_costs()
                self._search(first)
        except _GaveUp:
            return NOTHING_NEW
        if first in self._solved:
            plan = Plan[Any, Any](criterion.guarantee, self._controller(first))
            return Progress(lambda: plan)
        # Under a budget, only steps that are free can be retried.
        may_retry = criterion.retries and (self._budget == inf or self._has_free_steps)
        return NOTHING_NEW if may_retry else UNSOLVABLE

    def _list(self) -> Members:
        """List the true states and their steps, and give the first belief."""
        if self._task.count_starts() > self._most:
            raise _GaveUp
        states, world, exact = self._states, self._task.world, dict[float, Any]()
        states += self._task.starts()
        numbers = {state: number for number, state in enumerate(states)}
        first = tuple([(number, 0) for number in range(len(states))])
        room = ACTIONS_PER_STATE * self._most
        for state in states:
            self._limits.check()
            if len(states) > self._most or room < 0:
                raise _GaveUp
            if world.is_goal(state):
                self._goals.add(len(self._ways))
            self._ways.append(own := dict[int, list[tuple[int, Any]]]())
            for action, outcomes in world.successors(state):
                own[action.index] = ends = []
                for outcome, cost in outcomes:
                    if (number := numbers.setdefault(outcome, len(states))) == len(states):
                        states.append(outcome)
                    if cost not in exact:
                        exact[cost] = exact_cost(cost)
                    ends.append((number, exact[cost]))
            room -= len(own)
        self._has_free_steps = 0 in exact
        return first

    def _worst_costs(self) -> list[Any]:
        """Knuth's form of Dijkstra's algorithm: a step counts once all its outcomes are settled."""
        into: list[list[tuple[list[Any], Any]]] = [[] for _ in self._states]
        for source, own in enumerate(self._ways):
            for ends in own.values():
                step = [source, len(ends), 0]  # with its open outcomes, and its worst so far
                for target, cost in ends:
                    into[target].append((step, cost))
        least: list[Any] = [inf] * len(self._states)
        queue = [(0, number) for number in sorted(self._goals)]
        while queue:
            value, number = heappop(queue)
            if least[number] == inf:
                self._limits.check()
                least[number] = value
                for step, cost in into[number]:
                    step[1:] = step[1] - 1, max(step[2], value + cost)
                    if not step[1] and least[step[0]] == inf:
                        heappush(queue, (step[2], step[0]))
        return least

    def _bound(self, belief: Members) -> Any:
        if belief not in self._bounds:
            self._bounds[belief] = max([self._least[state] + cost for state, cost in belief])
            if all(state in self._goals for state, _ in belief):
                self._solved[belief] = None
        return self._bounds[belief]

    def _search(self, first: Members) -> None:
        """Work on each belief of the path until it is solved, or its bound passes its limit."""
        path, solved, bound = {first: self._budget}, self._solved, self._bound
        while path:
            belief, limit = next(reversed(path.items()))
            if (least := bound(belief)) > limit or least == inf or belief in solved:
                path.popitem()
                continue
            if belief not in self._options:
                self._options[belief] = self._expanded(belief)
            options = self._options[belief]
            self._limits.check()
            self._room -= 1 + len(options) // STEPS_PER_STATE
            values = [max([cost + bound(to) for cost, to in ends.values()]) for _, ends in options]
            if (best := min(values, default=inf)) > least:
                self._bounds[belief] = best
            else:
                option = options[values.index(best)]
                if unsolved := [end for end in option[1].values() if end[1] not in solved]:
                    cost, hardest = max(unsolved, key=lambda end: end[0] + bound(end[1]))
                    if hardest in path:  # by steps that are free
                        raise _GaveUp
                    path[hardest] = least - cost
                else:
                    solved[belief] = option
            if self._room < 0:
                raise _GaveUp

    def _expanded(self, belief: Members) -> list[Option]:
        """The actions that apply in every state, but for those that may change nothing."""
        self._limits.check(1, 1)
        self._room -= len(belief)
        ways, options = [(self._ways[state], spent) for state, spent in belief], []
        for number in [x for x in ways[0][0] if all(x in own for own, _ in ways)]:
            sensors, parts = self._task.sensors[number], dict[Any, dict[int, Any]]()
            for own, spent in ways:
                for state, cost in own[number]:
                    part = parts.setdefault(_percept(self._states[state], sensors), {})
                    part[state] = max(spent + cost, part.get(state, -inf))
            ends = {}
            for seen, part in parts.items():
                most = max(part.values())
                ends[seen] = most, tuple(sorted([(x, cost - most) for x, cost in part.items()]))
            if all(after != belief for _, after in ends.values()):
                options.append((self._task.ground.actions[number], ends))
        return options

    def _controller(self, first: Members) -> Controller:
        problem, actions, arms = self._problem, [], []
        pairs = [(first, problem.initial)] if self._solved[first] else []
        numbers = {first: 0}
        for members, belief in pairs:
            self._limits.check()
            option: Any = self._solved[members]
            action, own = problem.world.action_named(option[0].name, option[0].schema), []
            for seen, after in problem.percepts(belief, action):
                _, to = option[1][_percept(problem.member(after), problem.sensors[action.index])]
                if self._solved[to] and numbers.setdefault(to, len(pairs)) == len(pairs):
                    pairs.append((to, after))
                cost = problem.dearest(belief, action, after)
                own.append(PerceptArm(seen, numbers.get(to, GOAL), cost))
            actions.append(action)
            arms.append(own)
        return new_controller(problem, [belief for _, belief in pairs], actions, arms).merged()


def _percept(state: bytes, sensors: tuple[int, ...]) -> tuple[bool, ...]:
    return tuple([holds(state, 2 * fact) for fact in sensors])

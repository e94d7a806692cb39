"""Turns for searches over whole states, which win where partial states generalise little."""

from collections.abc import Sequence
from math import inf
from typing import NoReturn

from planner.factored.ground import GroundAction
from planner.factored.relaxation.exploration import Exploration
from planner.plans.plan import Plan
from planner.replan.controller import Controller, Node, Target, settle
from planner.replan.space import Space
from planner.replan.sweep import Sweep
from planner.replan.tuning import (
    BLIND_STATE,
    FIRST_SWEEP,
    FIRST_TURN,
    LEAST_PACE,
    MOST_ADOPTED,
    MOST_BYTES,
    MOST_EDGES,
    MOST_PACE,
    SWEEP_PACE,
    SWEEP_STATES,
    TURN_GROWTH,
)
from planner.search.graph import Graph
from planner.search.request import plain_request
from planner.search.strategies import greedy_search
from planner.support.process import no_collections
from planner.support.vectors import NONE


class Decided(Exception):
    """The search is over. `root` is the closed node for the initial state, if there is a plan."""

    def __init__(self, root: Target | None) -> None:
        self.root = root


class Listed(Exception):
    """The search is over, with a plan of too many states for a controller to hold."""

    def __init__(self, plan: Plan[bytes, GroundAction]) -> None:
        self.plan = plan


class _TurnOver(Exception):
    """Raised only as an expansion begins, so the graph is whole."""


class WholeStates:
    """Greedy search keeps up with the rest of the replanner, state for state.

    The sweep is far quicker for each state, and keeps up with the number of weak plans. So is blind
    search, which gets the time of the estimates that it saves.
    """

    def __init__(self, space: Space, controller: Controller) -> None:
        self._space, self._controller = space, controller
        self._due: float = FIRST_TURN
        self._searches = [_Greedy(space)] if space.techniques.whole_states else []
        # An adversary can make FF a poor guide, and then it only costs time.
        pace = min(space.exploration.graph.operator_count / BLIND_STATE, MOST_PACE)
        if space.techniques.blind and not space.criterion.retries and pace >= LEAST_PACE:
            self._searches.insert(0, _Greedy(space, pace))
        self._sweep_due = FIRST_SWEEP if space.techniques.sweep and space.criterion.retries else inf
        self._sweep: Sweep | None = None
        self._calls = self.generated = 0  # of `take_turn`, and the states generated in it

    def take_turn(self) -> None:
        """Search on if a turn is due. Raises `Decided` or `Listed` if that settles the task."""
        limits = self._space.limits
        others = limits.generated - self.generated
        self._calls += 1
        if self._calls >= self._sweep_due:
            self._sweep_on()
        if others >= self._due:
            self._search_on(others)
        self.generated = limits.generated - others

    def release(self) -> None:
        self._searches, self._sweep = [], None

    def _sweep_on(self) -> None:
        self._sweep_due = 2 * self._calls
        sweep = self._sweep = self._sweep or Sweep(self._space)
        room = min(SWEEP_STATES, MOST_BYTES / (1 + len(self._space.task.initial)))
        if sweep.resume(min(SWEEP_PACE * self._calls, room)):
            self._conclude(sweep.choices)
        if len(sweep.choices) >= room:
            self._sweep_due, self._sweep = inf, None
        elif sweep.failed:
            self._sweep = None  # the next may know the dead ends better

    def _search_on(self, most_states: int) -> None:
        self._due = TURN_GROWTH * most_states
        for search in list(self._searches):
            choice = search.resume(most_states)
            if choice is not None:
                if choice[0] == NONE:
                    raise Decided(None)
                self._conclude(self._followed(search.graph, choice))
            if search.is_too_large():
                self._searches.remove(search)

    def _followed(self, graph: Graph, choice: Sequence[int]) -> dict[bytes, GroundAction]:
        """The action in each state that the graph's plan reaches."""
        space = self._space
        choices: dict[bytes, GroundAction] = {}
        reached = [space.task.initial]
        for state in reached:
            space.limits.check()
            number = graph.numbers[state]
            if state not in choices and not graph.is_goal(number):
                choices[state] = graph.problem_actions[choice[number]]
                reached += space.task.results(state, choices[state])
        return choices

    def _conclude(self, choices: dict[bytes, GroundAction]) -> NoReturn:
        """Close a node for each state of a plan, unless they are too many."""
        space, controller = self._space, self._controller
        if len(choices) > MOST_ADOPTED:
            guarantee = space.criterion.guarantee
            with no_collections():
                plan = Plan.from_policy(space.task, guarantee, choices.__getitem__, space.limits)
            raise Listed(plan)
        nodes: dict[bytes, Node] = {}
        for state, action in choices.items():
            space.limits.check()
            nodes[state] = Node(space, state, action, 0)
        for node in nodes.values():
            space.limits.check()
            node.targets = [
                nodes.get(state) or controller.match(state) for state in node.successors
            ]
        part = list(reversed(nodes.values()))
        settle(space, part)
        controller.close(part)
        raise Decided(nodes[space.task.initial])


class _Greedy:
    """The `greedy` strategy, in a form that can stop and go on.

    With a `blind_pace` it has no heuristic, and takes that many times as many states.
    """

    def __init__(self, space: Space, blind_pace: float = 0) -> None:
        self._space, self._blind_pace = space, blind_pace
        self._most_states = 0.0

    def _begin(self) -> None:
        space = self._space
        request = plain_request(space.task, space.criterion, space.limits)
        if not self._blind_pace:
            # Plain FF: what has misled the search for weak plans must not mislead this one too.
            plain = Exploration(space.exploration.graph, [1.0] * len(space.ground.actions), True)
            request = request._replace(heuristic=lambda s: plain.relaxed_plan_cost(s, space.goal))
        request.offers.successors = self._successors
        self.graph, self._run, _ = greedy_search(request)
        self.graph.start()

    def resume(self, most_states: int) -> Sequence[int] | None:
        """The action to take at each node, or None if it needs more states than this."""
        if not self._most_states:
            self._begin()
        self._most_states = max(most_states * (self._blind_pace or 1), 1)
        try:
            return self._run()
        except _TurnOver:
            return None

    def is_too_large(self) -> bool:
        states = self.graph.states
        return self.graph.edge_count > MOST_EDGES or len(states) * len(states[0]) > MOST_BYTES

    def _successors(self, state: bytes) -> list[tuple[GroundAction, list[tuple[bytes, float]]]]:
        if len(self.graph.states) > self._most_states or self.is_too_large():
            raise _TurnOver
        task, useful = self._space.task, self._space.useful
        return [
            (action, [(successor, 1.0) for successor in task.results(state, action)])
            for action in task.actions(state)
            if useful[action.index]
        ]

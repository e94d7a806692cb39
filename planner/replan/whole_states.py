"""Turns for greedy search over whole states, which wins where states are few but tangled."""

from collections.abc import Sequence
from math import inf

from planner.factored.ground import GroundAction
from planner.factored.relaxation.exploration import Exploration
from planner.replan.controller import Controller, Node, Target, settle
from planner.replan.space import Space
from planner.replan.tuning import FIRST_TURN, MOST_BYTES, MOST_EDGES, TURN_GROWTH
from planner.search.graph import Graph
from planner.search.request import plain_request
from planner.search.strategies import greedy_search
from planner.support.vectors import NONE


class Decided(Exception):
    """The search is over. `root` is the closed node for the initial state, if there is a plan."""

    def __init__(self, root: Target | None) -> None:
        self.root = root


class _TurnOver(Exception):
    """Raised only as an expansion begins, so the graph is whole."""


class WholeStates:
    """Keeps up with the rest of the replanner, state for state."""

    def __init__(self, space: Space, controller: Controller) -> None:
        self._space, self._controller = space, controller
        self._due = FIRST_TURN if space.techniques.whole_states else inf
        self._search: _Greedy | None = None

    def take_turn(self) -> None:
        """Search on if a turn is due. Raises `Decided` if that settles the task."""
        own = len(self._search.graph.states) if self._search else 0
        others = self._space.limits.generated - own
        if others < self._due:
            return
        self._due = TURN_GROWTH * others
        search = self._search = self._search or _Greedy(self._space)
        choice = search.resume(others)
        if choice is not None:
            raise Decided(self._adopt(search.graph, choice) if choice[0] != NONE else None)
        if search.is_too_large():
            self._due, self._search = inf, None

    def _adopt(self, graph: Graph, choice: Sequence[int]) -> Node:
        """Close a node for each state that the plan reaches, and return the first."""
        space, controller = self._space, self._controller
        nodes: dict[bytes, Node] = {}
        reached = [space.task.initial]
        for state in reached:
            space.limits.check()
            number = graph.numbers[state]
            if state not in nodes and not graph.is_goal(number):
                nodes[state] = Node(space, state, graph.problem_actions[choice[number]], 0)
                reached += nodes[state].successors
        for node in nodes.values():
            space.limits.check()
            node.targets = [
                nodes.get(state) or controller.match(state) for state in node.successors
            ]
        part = list(reversed(nodes.values()))
        settle(space, part)
        controller.close(part)
        return nodes[space.task.initial]


class _Greedy:
    """The `greedy` strategy, in a form that can stop and go on."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._most_states = 0
        # Plain FF: what has misled the search for weak plans must not mislead this one too.
        plain = Exploration(space.exploration.graph, [1.0] * len(space.ground.actions), True)
        request = plain_request(
            space.task,
            space.criterion,
            space.limits,
            lambda state: plain.relaxed_plan_cost(state, space.goal),
        )
        request.offers.successors = self._successors
        self.graph, self._run, _ = greedy_search(request)
        self.graph.start()

    def resume(self, most_states: int) -> Sequence[int] | None:
        """The action to take at each node, or None if it needs more states than this."""
        self._most_states = most_states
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

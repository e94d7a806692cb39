"""The explored graph as the diagram of a trace, and the names that sentences use for its parts."""

from collections.abc import Callable
from heapq import heappop, heappush
from math import inf
from typing import Any

from planner.plan import Plan
from planner.plans.wording import wording_for
from planner.search.graph import Graph
from planner.support.vectors import NONE
from planner.views.diagram import Look
from planner.views.trace.events import Waiting, figure, share
from planner.views.trace.sketch import Sketch, listed, short
from planner.views.trace.trace import Trace

LONGEST_STATE = 40  # letters; a state with more is called by its number


class GraphSketch(Sketch):
    """The sketch of a planning search. It keeps its own states, as the graph lets go of them."""

    def __init__(self, graph: Graph, trace: Trace, shows_estimates: bool) -> None:
        super().__init__(trace)
        self.graph, self._words = graph, wording_for(graph.problem)
        self._shows_estimates = shows_estimates
        self.vertex_of: dict[int, int] = {}  # by node
        self.state: dict[int, Any] = {}
        self.name: dict[int, str] = {}
        self.cheapest: dict[int, float] = {}  # the cost of the cheapest path that is drawn
        self.g: Callable[[int], float] = self.cheapest.__getitem__  # a search may have its own
        self.on_reaching: Callable[[int], None] = lambda node: None
        self.keys: dict[int, dict[str, float]] = {}  # further numbers that order the frontier
        self.fork: dict[int, int] = {}  # by action: its vertex
        self.action: dict[int, Any] = {}
        self.action_name: dict[int, str] = {}
        self._edges: dict[int, list[int]] = {}  # by action: into its vertex, and out of it
        self.ways: dict[int, list[tuple[int, float, float]]] = {}  # outcome, chance and cost
        self._chosen: dict[Look, dict[int, int]] = {"solved": {}, "best": {}}
        self._notes: dict[int, dict[str, str]] = {}

    def numbers(self, node: int, g: float | None = None) -> dict[str, float]:
        """The node's g, and its h and f if known: asking for an estimate could change a search."""
        g, h = self.g(node) if g is None else g, self.estimate(node)
        return {"g": g} | ({} if h is None else {"h": h, "f": g + h}) | self.keys.get(node, {})

    def estimate(self, node: int) -> float | None:
        estimates = self.graph.estimates
        is_known = self._shows_estimates and node < len(estimates) and estimates[node] >= 0
        return estimates[node] if is_known else None

    def row(self, node: int, numbers: dict[str, float]) -> Waiting:
        return Waiting(self.vertex_of[node], self.state[node], self.name[node], numbers)

    def add_node(self, node: int, parent: int = NONE) -> None:
        graph = self.graph
        state = self.state[node] = graph.states[node]
        words = self._words
        label = words.state(state) if parent == NONE else words.change(self.state[parent], state)
        name = short(label)
        if graph.request.dynamics.task is not None or len(name) > LONGEST_STATE:
            name, label = f"s{node}", f"s{node}:" + ("\n" if "\n" in label else " ") + label
        self.name[node], self.cheapest[node] = name, 0.0 if parent == NONE else inf
        self.vertex_of[node] = self.vertex("or", label, state)
        if graph.is_goal(node):
            self.mark_node(node, "goal")
        elif h := self.estimate(node):
            self.note(node, "least", f"h={figure(h)}")

    def size_of_actions(self, node: int) -> int:
        """The most vertices and edges that `add_actions` adds."""
        graph = self.graph
        return sum(
            [2 + graph.average + 2 * len(graph.outcomes(action)) for action in graph.actions(node)]
        )

    def add_actions(self, node: int) -> str:
        """Draw what expanding the node has added, and say it."""
        graph, clauses = self.graph, []
        for action in graph.actions(node):
            self.action[action] = graph.problem_actions[action]
            label = self._words.action(self.state[node], self.action[action])
            self.action_name[action] = short(label)
            fork = self.fork[action] = self.vertex("and", label)
            self.mark(fork, "expanded")
            edges = self._edges[action] = [self.edge(self.vertex_of[node], fork)]
            self.ways[action] = self._ways(node, action)
            for outcome, chance, cost in self.ways[action]:
                if outcome not in self.vertex_of:
                    self.add_node(outcome, node)
                texts = [f"p={share(chance)}"] if chance < 1 else []
                if cost != 1 and graph.request.criterion.cost_weight:
                    texts.append(f"cost {figure(cost)}")
                edges.append(self.edge(fork, self.vertex_of[outcome], ", ".join(texts)))
            clauses.append(f"{self.action_name[action]} leads to {self.outcomes(action)}")
        self._shorten_paths(node)
        return listed(clauses, "and", "; ") or "it has no action"

    def _ways(self, node: int, action: int) -> list[tuple[int, float, float]]:
        graph = self.graph
        if graph.average:  # the graph folds a retry into the other outcomes, so ask the problem
            odds = graph.request.dynamics.odds(self.state[node], self.action[action])
            ways = [(graph.node_of(state), chance, cost) for state, chance, cost in odds]
            return [way for way in ways if way[0] != NONE]
        edges = range(graph.first_outcome[action], graph.end_of_outcomes[action])
        return [(graph.target[edge], 1.0, graph.cost(edge)) for edge in edges]

    def _shorten_paths(self, expanded: int) -> None:
        todo = [(self.cheapest[expanded], expanded)]
        while todo:
            g, node = heappop(todo)
            for action in self.graph.actions(node) if g == self.cheapest[node] else ():
                for outcome, _, cost in self.ways[action]:
                    if g + cost < self.cheapest[outcome]:
                        self.cheapest[outcome] = g + cost
                        self.on_reaching(outcome)
                        heappush(todo, (g + cost, outcome))

    def outcomes(self, action: int) -> str:
        is_goal, ways = self.graph.is_goal, self.ways[action]
        return listed(
            [self.name[x] + (" (a goal)" if is_goal(x) else "") for x, _, _ in ways], "or"
        )

    def mark_node(self, node: int, look: Look) -> None:
        self.mark(self.vertex_of[node], look)

    def note(self, node: int, topic: str, text: str) -> None:
        """Write a line under the node, in place of its last on this topic."""
        (notes := self._notes.setdefault(node, {}))[topic] = text
        self.mark(self.vertex_of[node], note="\n".join(notes.values()))

    def look(self, node: int) -> Look:
        return self.mark_of(self.vertex_of[node]).look

    def mark_action(self, action: int, look: Look) -> None:
        self.mark(self.fork[action], look)
        for edge in self._edges[action]:
            self.mark_edge(edge, look)

    def choose(self, node: int, action: int, look: Look = "best") -> bool:
        """Make the action the node's only one with this look. False if it was that already."""
        before = self._chosen[look].get(node, NONE)
        self._chosen[look][node] = action
        for each in dict.fromkeys([before, action]):
            is_ours = each != NONE and self.mark_of(self.fork[each]).look in self._chosen
            if is_ours or each == action != NONE:
                looks = [own for own, chosen in self._chosen.items() if chosen.get(node) == each]
                self.mark_action(each, looks[0] if looks else "expanded")
        return action != before

    def show_plan(self, plan: Plan[Any, Any]) -> None:
        planned = {step.state: step.action for step in plan.steps}
        for node, state in self.state.items():
            taken = [
                action
                for action in self.graph.actions(node)
                if state in planned and action in self._edges
                if self.action[action] is planned[state] or self.action[action] == planned[state]
            ]
            self.choose(node, NONE, "solved")
            self.choose(node, taken[0] if taken else NONE)
            if taken:
                self.mark_node(node, "best")

"""The explored graph as the diagram of a trace, and the names that sentences use for its parts."""

from typing import Any

from planner.plan import Plan
from planner.plans.wording import wording_for
from planner.search.graph import Graph
from planner.support.vectors import NONE
from planner.views.diagram import Look
from planner.views.trace.events import figure
from planner.views.trace.sketch import Sketch, listed, short
from planner.views.trace.trace import Trace

LONGEST_STATE = 40  # letters; a state with more is called by its number


class GraphSketch(Sketch):
    """The sketch of a planning search. It keeps its own states, as the graph lets go of them."""

    def __init__(self, graph: Graph, trace: Trace) -> None:
        super().__init__(trace)
        self._graph, self._words = graph, wording_for(graph.problem)
        self.vertex_of: dict[int, int] = {}  # by node
        self.state: dict[int, Any] = {}
        self.name: dict[int, str] = {}
        self.g: dict[int, float] = {}  # of the cheapest path to it, when it was last reached
        self.fork: dict[int, int] = {}  # by action: its vertex
        self.action: dict[int, Any] = {}
        self.action_name: dict[int, str] = {}
        self._edges: dict[int, list[int]] = {}  # by action: into its vertex, and out of it
        self._chosen: dict[int, int] = {}

    def add_node(self, node: int, parent: int = NONE) -> None:
        graph = self._graph
        state = self.state[node] = graph.states[node]
        words = self._words
        label = words.state(state) if parent == NONE else words.change(self.state[parent], state)
        name = short(label)
        if graph.request.dynamics.task is not None or len(name) > LONGEST_STATE:
            name, label = f"s{node}", f"s{node}:" + ("\n" if "\n" in label else " ") + label
        self.name[node], self.g[node] = name, 0.0 if parent == NONE else float("inf")
        self.vertex_of[node] = self.vertex("or", label, state)
        if graph.is_goal(node):
            self.mark_node(node, "goal")

    def size_of_actions(self, node: int) -> int:
        """The most vertices and edges that `add_actions` adds."""
        graph = self._graph
        return sum([2 + 2 * len(graph.outcomes(action)) for action in graph.actions(node)])

    def add_actions(self, node: int) -> str:
        """Draw what expanding the node has added, and say it."""
        graph, clauses = self._graph, []
        for action in graph.actions(node):
            self.action[action] = graph.problem_actions[action]
            label = self._words.action(self.state[node], self.action[action])
            self.action_name[action] = short(label)
            fork = self.fork[action] = self.vertex("and", label)
            self.mark(fork, "expanded")
            edges = self._edges[action] = [self.edge(self.vertex_of[node], fork)]
            for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                outcome, cost = graph.target[edge], graph.cost(edge)
                if outcome not in self.vertex_of:
                    self.add_node(outcome, node)
                self.g[outcome] = min(self.g[outcome], self.g[node] + cost)
                price = "" if cost == 1 else f"cost {figure(cost)}"
                edges.append(self.edge(fork, self.vertex_of[outcome], price))
            clauses.append(f"{self.action_name[action]} leads to {self.outcomes(action)}")
        return listed(clauses, "and", "; ") or "it has no action"

    def outcomes(self, action: int) -> str:
        graph = self._graph
        names = [
            self.name[o] + (" (a goal)" if graph.is_goal(o) else "") for o in graph.outcomes(action)
        ]
        return listed(names, "or")

    def mark_node(self, node: int, look: Look | None = None, note: str | None = None) -> None:
        self.mark(self.vertex_of[node], look, note)

    def look(self, node: int) -> Look:
        return self.mark_of(self.vertex_of[node]).look

    def mark_action(self, action: int, look: Look) -> None:
        self.mark(self.fork[action], look)
        for edge in self._edges[action]:
            self.mark_edge(edge, look)

    def choose(self, node: int, action: int, look: Look = "best") -> bool:
        """Show the action as the node's only choice. False if it was that already."""
        before = self._chosen.get(node, NONE)
        if before != NONE and self.mark_of(self.fork[before]).look in ("best", "solved"):
            self.mark_action(before, "expanded")
        self._chosen[node] = action
        if action != NONE:
            self.mark_action(action, look)
        return action != before

    def show_plan(self, plan: Plan[Any, Any]) -> None:
        planned = {step.state: step.action for step in plan.steps}
        for node, state in self.state.items():
            taken = [
                action
                for action in self._graph.actions(node)
                if state in planned and action in self._edges
                if self.action[action] is planned[state] or self.action[action] == planned[state]
            ]
            self.choose(node, taken[0] if taken else NONE)
            if taken:
                self.mark_node(node, "best")

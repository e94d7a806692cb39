"""The part of the AND-OR graph that a search saw."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from planner.model.problem import Problem
from planner.plans.views import graphviz as style
from planner.plans.views.graphviz import Drawable, new_graph, quote
from planner.plans.wording import Wording
from planner.support.errors import GaveUp, GoalReached, StateNotCovered
from planner.support.wording import counted

if TYPE_CHECKING:
    import networkx
    import pydot

GIVEN_UP = -1  # in place of a connector
Connector = tuple[Any, Sequence[int]]  # an action, and the numbers of its outcomes


class Acting(Protocol):
    def action(self, state: Any) -> Any: ...


class ExploredGraph(Drawable):
    """`states[0]` is the root, and `connectors[i]` is None if state `i` was never expanded."""

    def __init__(
        self,
        problem: Problem[Any, Any],
        states: Sequence[Any],
        connectors: Sequence[Sequence[Connector] | None],
        goals: Collection[int],
        plan: Acting | None = None,
    ) -> None:
        self.problem, self.states, self.connectors = problem, states, connectors
        self.goals, self.plan = frozenset(goals), plan

    def __repr__(self) -> str:
        return f"<ExploredGraph of {counted(len(self.states), 'state')}>"

    def _chosen(self) -> dict[int, int | None]:
        """The states that the plan reaches, each with the place of the connector that it takes."""
        chosen: dict[int, int | None] = {}
        todo = [0] if self.states else []
        while todo and self.plan is not None:
            number = todo.pop()
            if number in chosen:
                continue
            chosen[number] = None
            try:
                planned = self.plan.action(self.states[number])
            except GaveUp:
                chosen[number] = GIVEN_UP
                continue
            except (GoalReached, StateNotCovered):
                continue
            for place, (action, outcomes) in enumerate(self.connectors[number] or ()):
                if action == planned:
                    chosen[number] = place
                    todo += outcomes
                    break
        return chosen

    def to_pydot(self) -> "pydot.Dot":
        """OR nodes are boxes, AND nodes are small circles, and the plan is drawn in bold."""
        from pydot import Edge, Node

        graph, chosen, words = new_graph("explored"), self._chosen(), Wording(self.problem)
        bold: dict[str, Any] = {"color": style.ACCENT, "penwidth": 2.2}
        plain: dict[str, Any] = {"color": style.MUTED if chosen else style.INK}
        for number, state in enumerate(self.states):
            look = bold | {"fillcolor": style.ACCENT_FILL} if number in chosen else dict(plain)
            if number in self.goals:
                look |= {"color": style.GOOD, "fillcolor": style.GOOD_FILL, "peripheries": 2}
            elif self.connectors[number] is None:
                look |= {"style": '"rounded,dashed"'}
            elif not self.connectors[number]:
                look |= {"color": style.BAD, "fillcolor": style.BAD_FILL}
            text = style.wrapped(words.state(state))
            if chosen.get(number) == GIVEN_UP:
                look |= {"color": style.BAD, "fillcolor": style.BAD_FILL}
                text += "\ngive up"
            graph.add_node(Node(f"s{number}", label=quote(text), **look))
        for number, state in enumerate(self.states):
            for place, (action, outcomes) in enumerate(self.connectors[number] or ()):
                look = bold if chosen.get(number) == place else plain
                fork = f"a{number}_{place}"
                label = quote(f" {words.action(state, action)} ")
                graph.add_node(Node(fork, **style.AND_NODE, **look))
                stem = Edge(f"s{number}", fork, label=label, arrowhead="none", weight=4, **look)
                graph.add_edge(stem)
                for outcome in outcomes:
                    graph.add_edge(Edge(fork, f"s{outcome}", **look))
        return graph

    def to_networkx(self) -> "networkx.DiGraph[Any]":
        """OR nodes are state numbers, and AND nodes are (state number, place of the action)."""
        import networkx

        graph: networkx.DiGraph[Any] = networkx.DiGraph()
        chosen = self._chosen()
        for number, state in enumerate(self.states):
            connectors = self.connectors[number]
            graph.add_node(
                number,
                kind="or",
                state=state,
                goal=number in self.goals,
                expanded=connectors is not None,
                in_plan=number in chosen,
                **({"gives_up": True} if chosen.get(number) == GIVEN_UP else {}),
            )
            for place, (action, outcomes) in enumerate(connectors or ()):
                fork = number, place
                graph.add_node(fork, kind="and", action=action, in_plan=chosen.get(number) == place)
                graph.add_edge(number, fork)
                graph.add_edges_from((fork, outcome) for outcome in outcomes)
        return graph

"""The part of the AND-OR graph that a search saw."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from planner.model.problem import Problem
from planner.plans.wording import Wording
from planner.support.errors import GaveUp, GoalReached, StateNotCovered, UsageError
from planner.support.files import FilePath
from planner.support.wording import brief, counted
from planner.views import graphviz as style
from planner.views.graphviz import Drawable, new_graph, quote

if TYPE_CHECKING:
    import networkx
    import pydot

LARGEST_TREE = 10_000  # nodes of both kinds
GIVEN_UP = -1  # in place of a connector
Connector = tuple[Any, Sequence[int]]  # an action, and the numbers of its outcomes


class Acting(Protocol):
    def action(self, state: Any) -> Any: ...


class _Box(NamedTuple):
    """A state in a picture. The outcomes of its `connectors` are the numbers of boxes."""

    state: int
    connectors: Sequence[Connector]
    in_plan: bool
    note: str = ""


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
        chosen = self._chosen()
        boxes = [_Box(n, self.connectors[n] or (), n in chosen) for n in range(len(self.states))]
        return self._draw(new_graph("explored"), boxes, chosen)

    def tree(self, depth: int | None = None) -> Drawable:
        """The same as the textbook's AND-OR tree, down to `depth` actions.

        A path ends at a GOAL, or at a LOOP: a state that is on it already. Raises `UsageError`
        past 10,000 nodes.
        """
        if depth is not None and (type(depth) is not int or depth < 0):
            raise UsageError(f"depth must be a whole number, zero or more, not {brief(depth)}")
        chosen = self._chosen()
        return _Tree(self, self._unfolded(depth, chosen), chosen)

    def to_dot(self, tree: bool = False) -> str:
        return self.tree().to_dot() if tree else super().to_dot()

    def save(self, path: FilePath, tree: bool = False) -> None:
        Drawable.save(self.tree() if tree else self, path)

    def _unfolded(self, depth: int | None, chosen: dict[int, int | None]) -> list[_Box]:
        boxes, size = [_Box(0, (), 0 in chosen)][: len(self.states)], 1
        path: dict[int, None] = {}
        todo = [(0, 0)][: len(boxes)]  # a box, and the number of actions above it
        while todo:
            number, level = todo.pop()
            while len(path) > level:
                path.popitem()
            box = boxes[number]
            if box.state in self.goals or box.state in path:
                boxes[number] = box._replace(note="LOOP" if box.state in path else "GOAL")
                continue
            known = self.connectors[box.state] or ()
            if level == depth:
                boxes[number] = box._replace(note="..." if known else "")
                continue
            path[box.state], connectors = None, []
            for place, (action, outcomes) in enumerate(known):
                size += 1 + len(outcomes)
                if size > LARGEST_TREE:
                    raise UsageError(
                        f"as a tree, this graph has more than {LARGEST_TREE:,} nodes; draw the "
                        "graph itself, or the first levels with graph.tree(depth=3)"
                    )
                in_plan, first = box.in_plan and chosen.get(box.state) == place, len(boxes)
                boxes += [_Box(outcome, (), in_plan) for outcome in outcomes]
                connectors.append((action, range(first, len(boxes))))
                todo += [(child, level + 1) for child in connectors[-1][1]]
            boxes[number] = box._replace(connectors=connectors)
        return boxes

    def _draw(
        self, graph: "pydot.Dot", boxes: Sequence[_Box], chosen: dict[int, int | None]
    ) -> "pydot.Dot":
        from pydot import Edge, Node

        words = Wording(self.problem)
        described = cache(lambda state: style.wrapped(words.state(self.states[state])))
        bold: dict[str, Any] = {"color": style.ACCENT, "penwidth": 2.2}
        plain: dict[str, Any] = {"color": style.MUTED if chosen else style.INK}
        for number, (state, _, in_plan, note) in enumerate(boxes):
            look = bold | {"fillcolor": style.ACCENT_FILL} if in_plan else dict(plain)
            if state in self.goals:
                look |= {"color": style.GOOD, "fillcolor": style.GOOD_FILL, "peripheries": 2}
            elif self.connectors[state] is None:
                look |= {"style": '"rounded,dashed"'}
            elif not self.connectors[state]:
                look |= {"color": style.BAD, "fillcolor": style.BAD_FILL}
            if in_plan and chosen.get(state) == GIVEN_UP:
                look |= {"color": style.BAD, "fillcolor": style.BAD_FILL}
                note = "give up"
            text = described(state) + (note and f"\n{note}")
            graph.add_node(Node(f"s{number}", label=quote(text), **look))
        for number, (state, connectors, in_plan, _) in enumerate(boxes):
            for place, (action, outcomes) in enumerate(connectors):
                look = bold if in_plan and chosen.get(state) == place else plain
                fork = f"a{number}_{place}"
                label = quote(f" {words.action(self.states[state], action)} ")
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


class _Tree(Drawable):
    def __init__(
        self, graph: ExploredGraph, boxes: Sequence[_Box], chosen: dict[int, int | None]
    ) -> None:
        self._graph, self._boxes, self._chosen = graph, boxes, chosen

    def __repr__(self) -> str:
        return f"<AND-OR tree of {counted(len(self._boxes), 'state')}>"

    def to_pydot(self) -> "pydot.Dot":
        picture = new_graph("tree", ordering="out", nodesep=0.25)
        return self._graph._draw(picture, self._boxes, self._chosen)

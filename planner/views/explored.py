"""The part of the AND-OR graph that a search saw."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from planner.model.problem import Problem
from planner.plans.policies.steps import GIVE_UP
from planner.plans.wording import Wording
from planner.support.errors import GaveUp, GoalReached, StateNotCovered, UsageError
from planner.support.files import FilePath
from planner.support.wording import brief, counted
from planner.views.diagram import Diagram, Edge, Look, Vertex
from planner.views.graphviz import Drawable, Picture

if TYPE_CHECKING:
    import networkx

LARGEST_TREE = 10_000  # nodes of both kinds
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
    """A search's graph. State 0 is the root; `connectors[i]` is None if `i` was never expanded."""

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
        """The states that the plan reaches, each with its connector's place, or `GIVE_UP`."""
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
                chosen[number] = GIVE_UP
                continue
            except (GoalReached, StateNotCovered):
                continue
            for place, (action, outcomes) in enumerate(self.connectors[number] or ()):
                if action == planned:
                    chosen[number] = place
                    todo += outcomes
                    break
        return chosen

    def to_diagram(self) -> Diagram:
        """OR nodes are boxes, AND nodes are small circles, and the plan is drawn in bold."""
        chosen = self._chosen()
        boxes = [_Box(n, self.connectors[n] or (), n in chosen) for n in range(len(self.states))]
        return self._draw(Diagram("explored"), boxes, chosen)

    def tree(self, depth: int | None = None) -> Picture:
        """The same as the textbook's AND-OR tree, down to `depth` actions.

        A path ends at a GOAL, or at a LOOP: a state that is on it already. Raises `UsageError`
        past 10,000 nodes.
        """
        if depth is not None and (type(depth) is not int or depth < 0):
            raise UsageError(f"depth must be a whole number, zero or more, not {brief(depth)}")
        chosen = self._chosen()
        boxes = self._unfolded(depth, chosen)
        return Picture(self._draw(Diagram("tree", ordered=True), boxes, chosen))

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
        self, diagram: Diagram, boxes: Sequence[_Box], chosen: dict[int, int | None]
    ) -> Diagram:
        words = Wording(self.problem)
        described = cache(lambda state: words.state(self.states[state]))
        for state, _, in_plan, note in boxes:
            look = self._look(state, in_plan)
            if in_plan and chosen.get(state) is GIVE_UP:
                look, note = "lost", str(GIVE_UP)
            diagram.add(Vertex("or", described(state), look=look, note=note))
        for number, (state, connectors, in_plan, _) in enumerate(boxes):
            for place, (action, outcomes) in enumerate(connectors):
                look = "best" if in_plan and chosen.get(state) == place else "expanded"
                name = words.action(self.states[state], action)
                fork = diagram.add(Vertex("and", name, look=look))
                diagram.edges.append(Edge(number, fork, look=look))
                diagram.edges += [Edge(fork, outcome, look=look) for outcome in outcomes]
        return diagram

    def _look(self, state: int, in_plan: bool) -> Look:
        if state in self.goals:
            return "goal"
        if not self.connectors[state]:
            return "open" if self.connectors[state] is None else "lost"
        return "best" if in_plan else "expanded"

    def to_networkx(self) -> "networkx.DiGraph[Any]":
        """OR nodes are state numbers, and AND nodes are (state number, place of the action)."""
        from planner.views.networks import explored_network

        return explored_network(self, self._chosen())

"""One step of a trace, as a graph for Graphviz."""

from collections.abc import Sequence
from typing import Any

import pydot

from planner.views import graphviz as style
from planner.views.graphviz import Drawable, quote, wrapped
from planner.views.trace.events import Edge, Event, Mark, Vertex

_FAINT = {"color": style.MUTED, "fontcolor": style.MUTED}
_LOOKS: dict[str, dict[str, Any]] = {
    "goal": {"color": style.GOOD, "fillcolor": style.GOOD_FILL, "penwidth": 2.5},
    "solved": {"color": style.GOOD, "fillcolor": style.GOOD_FILL},
    "lost": {"color": style.BAD, "fillcolor": style.BAD_FILL},
    "loop": {"color": style.BAD, "style": "dashed"},
    "pruned": _FAINT | {"style": "dashed"},
    "best": {"color": style.ACCENT, "fillcolor": style.ACCENT_FILL, "penwidth": 2.5},
}
_SHAPES = {"and": "ellipse", "chance": "circle", "max": "triangle", "min": "invtriangle"}


class StepPicture(Drawable):
    """The diagram after the last of these events."""

    def __init__(
        self, vertices: Sequence[Vertex], edges: Sequence[Edge], events: Sequence[Event]
    ) -> None:
        self._vertices = vertices[: events[-1].vertex_count]
        self._edges, self._events = edges[: events[-1].edge_count], events

    def to_pydot(self) -> pydot.Dot:
        marks = {mark.vertex: mark for event in self._events for mark in event.marks}
        edge_looks = {mark.edge: mark.look for event in self._events for mark in event.edge_marks}
        caption = f"{len(self._events)}. {self._events[-1].text}"
        graph = style.new_graph("trace", label=quote(f"\n{wrapped(caption, 70)}"), ordering="out")
        for number, (shape, label, _) in enumerate(self._vertices):
            _, look, note = marks.get(number, Mark(number, "open"))
            more: dict[str, Any] = {"style": "filled"} | _LOOKS.get(look, {})
            if shape in _SHAPES and (shape == "and" or len(label) <= 2):
                more |= {"shape": _SHAPES[shape], "xlabel": quote(note), "margin": 0.02}
            else:
                turn = shape.upper() if shape in _SHAPES else ""
                label = "\n".join(filter(None, [turn, wrapped(label), note]))
            graph.add_node(pydot.Node(f"n{number}", label=quote(label), **more))
        for number, (source, target, label) in enumerate(self._edges):
            more = _LOOKS.get(edge_looks.get(number, "expanded"), {})
            graph.add_edge(pydot.Edge(f"n{source}", f"n{target}", label=quote(label), **more))
        return graph

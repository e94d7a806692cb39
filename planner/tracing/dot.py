"""The last step of a trace, as a graph for Graphviz."""

from collections.abc import Sequence
from typing import Any

import pydot

from planner.plans.views import graphviz as style
from planner.plans.views.graphviz import quote, wrapped
from planner.tracing.events import Edge, Event, Mark, Vertex

_FAINT = {"color": style.MUTED, "fontcolor": style.MUTED}
_LOOKS: dict[str, dict[str, Any]] = {
    "goal": {"color": style.GOOD, "fillcolor": style.GOOD_FILL, "penwidth": 2.5},
    "solved": {"color": style.GOOD, "fillcolor": style.GOOD_FILL},
    "lost": {"color": style.BAD, "fillcolor": style.BAD_FILL},
    "loop": {"color": style.BAD, "style": "dashed"},
    "pruned": _FAINT | {"style": "dashed"},
    "best": {"color": style.ACCENT, "fillcolor": style.ACCENT_FILL, "penwidth": 2.5},
}


def final_diagram(
    vertices: Sequence[Vertex], edges: Sequence[Edge], events: Sequence[Event]
) -> pydot.Dot:
    marks = {mark.vertex: mark for event in events for mark in event.marks}
    edge_looks = {mark.edge: mark.look for event in events for mark in event.edge_marks}
    graph = style.new_graph("trace")
    for number, vertex in enumerate(vertices):
        _, look, note = marks.get(number, Mark(number, "open"))
        label = quote(f"{wrapped(vertex.label)}\n{note}".rstrip())
        shape = "ellipse" if vertex.shape == "and" else "box"
        graph.add_node(pydot.Node(f"n{number}", label=label, shape=shape, **_LOOKS.get(look, {})))
    for number, (source, target, label) in enumerate(edges):
        more = _LOOKS.get(edge_looks.get(number, "open"), {})
        graph.add_edge(pydot.Edge(f"n{source}", f"n{target}", label=quote(label), **more))
    return graph

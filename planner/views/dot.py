"""A `Diagram` as a graph for Graphviz. This is the only module that builds pydot graphs."""

from collections.abc import Iterable
from typing import Any

import pydot

from planner.support.wording import printable
from planner.views.diagram import INK, MUTED, STYLES, TURNS, Diagram, Edge, Look, Vertex, wrapped

LONGEST_LABEL = 2000  # Graphviz cannot read a string of more than 16 KB
WIDEST_EDGE_LABEL, WIDEST_CAPTION = 32, 90  # letters

Attributes = dict[str, Any]


def to_pydot(diagram: Diagram) -> pydot.Dot:
    settings: Attributes = {"ordering": "out", "nodesep": 0.25} if diagram.ordered else {}
    if diagram.caption:
        settings["label"] = _quoted(f"\n{wrapped(diagram.caption, WIDEST_CAPTION)}")
    edges = [(e.source, e.target, _edge(e, diagram.vertices[e.target])) for e in diagram.edges]
    nodes = [_node(vertex, is_root=number == 0) for number, vertex in enumerate(diagram.vertices)]
    graph = numbered_graph(diagram.name, settings, nodes, edges)
    if diagram.start is not None:
        graph.add_node(pydot.Node("start", shape="point", width=0.1, fillcolor=INK))
        graph.add_edge(pydot.Edge("start", f"n{diagram.start}"))
    return graph


def numbered_graph(
    name: str,
    settings: Attributes,
    nodes: Iterable[Attributes],
    edges: Iterable[tuple[int, int, Attributes]],
) -> pydot.Dot:
    """A directed graph in the house style, whose nodes are called n0, n1 and so on."""
    font: Attributes = {"fontname": "Helvetica", "fontcolor": INK}
    settings = {"nodesep": 0.4, "ranksep": 0.35, "pad": 0.15} | font | settings
    graph = pydot.Dot(name, graph_type="digraph", **settings)
    graph.set_node_defaults(shape="box", style='"rounded,filled"', color=INK, height=0.4, **font)
    graph.set_edge_defaults(color=INK, arrowsize=0.7, fontsize=12, **font)
    for number, attributes in enumerate(nodes):
        graph.add_node(pydot.Node(f"n{number}", **attributes))
    for source, target, attributes in edges:
        graph.add_edge(pydot.Edge(f"n{source}", f"n{target}", **attributes))
    return graph


def _node(vertex: Vertex, is_root: bool) -> Attributes:
    shape, label, state, look, note = vertex
    style, turn = STYLES[look], TURNS.get(shape)
    node = _stroke(look) | {"fillcolor": style.fill}
    if look == "goal":
        node |= {"peripheries": 2, "penwidth": 1}
    if style.dashed or turn:
        rounded = [] if turn else ["rounded"]
        node["style"] = _quoted(",".join([*rounded, "dashed" if style.dashed else "filled"]))
    if shape == "and":  # its label is on the edge that leads to it
        return node | {"shape": "circle", "label": '""', "width": 0.14, "height": 0.14}
    if turn and vertex.is_sign:
        beside = {"xlabel": _quoted(note)} if note and is_root else {}
        return node | beside | {"shape": turn.sign, "label": _quoted(label), "margin": 0.02}
    heading = turn.heading if turn and state is not None else ""
    text = "\n".join(filter(None, [heading, wrapped(label), wrapped(note)]))
    return node | ({"shape": turn.box} if turn else {}) | {"label": _quoted(text)}


def _edge(edge: Edge, target: Vertex) -> Attributes:
    line, label = _stroke(edge.look), edge.label
    if edge.width is not None:
        line["penwidth"] = edge.width
    if STYLES[edge.look].dashed:
        line["style"] = "dashed"
    if target.shape == "and":
        line, label = line | {"arrowhead": "none", "weight": 4}, target.label
    elif target.is_sign:  # Graphviz makes room for a note on an edge, but not beside a node
        label = f"{label}\n{target.note}".strip()
    if label:
        rows = wrapped(label, WIDEST_EDGE_LABEL).split("\n")
        line["label"] = _quoted("\n".join([f" {row} " for row in rows]))
    return line


def _stroke(look: Look) -> Attributes:
    """The attributes of a look's lines. Defaults are left out, as pydot is slow to write each."""
    stroke: Attributes = {} if look == "expanded" else {"color": STYLES[look].stroke}
    if STYLES[look].width != STYLES["expanded"].width:
        stroke["penwidth"] = round(STYLES[look].width / STYLES["expanded"].width, 1)
    return stroke | ({"fontcolor": MUTED} if look == "pruned" else {})


def _quoted(text: str) -> str:
    """A DOT string that Graphviz draws as this very text. Newlines break the line."""
    if len(text) > LONGEST_LABEL:
        text = text[:LONGEST_LABEL] + "..."
    lines = [
        printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        for line in text.replace("\r\n", "\n").split("\n")
    ]
    return '"' + "\\n".join(lines) + '"'

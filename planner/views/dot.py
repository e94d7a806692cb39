"""A `Diagram` as a graph for Graphviz. This is the only module that writes DOT."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import starmap
from typing import TYPE_CHECKING, Any, NamedTuple

from planner.support.wording import printable
from planner.views.diagram import INK, MUTED, STYLES, TURNS, Diagram, Edge, Look, Vertex, wrapped

if TYPE_CHECKING:
    import pydot

LONGEST_LABEL = 2000  # Graphviz cannot read a string of more than 16 KB
WIDEST_EDGE_LABEL, WIDEST_CAPTION = 32, 90  # letters

Attributes = dict[str, Any]

_FONT: Attributes = {"fontname": "Helvetica", "fontcolor": INK}
_BOXES: Attributes = {"shape": "box", "style": '"rounded,filled"', "color": INK, "height": 0.4}
_ARROWS: Attributes = {"color": INK, "arrowsize": 0.7, "fontsize": 12}
_BARE = re.compile(r'[A-Za-z_]\w*|[\d.]+|".*"|<.*>')


class DotGraph(NamedTuple):
    """Each statement is a node's name, or those of an edge's ends; and its attributes."""

    name: str
    settings: Attributes
    statements: list[tuple[Sequence[str], Attributes]]

    def to_string(self) -> str:
        """What pydot would write, in a tenth of the time."""
        lines = [f"digraph {self.name} {{", *[f"{_pair(*x)};" for x in self.settings.items()]]
        for ends, attributes in self.statements:
            listed = f" [{', '.join(starmap(_pair, attributes.items()))}]" if attributes else ""
            lines.append(f"{' -> '.join(ends)}{listed};")
        return "\n".join(lines) + "\n}\n"

    def to_pydot(self) -> "pydot.Dot":
        import pydot

        graph = pydot.Dot(self.name, graph_type="digraph", **self.settings)
        for ends, attributes in self.statements:
            if len(ends) == 1:
                graph.add_node(pydot.Node(ends[0], **attributes))
            else:
                graph.add_edge(pydot.Edge(ends[0], ends[1], **attributes))
        return graph


@lru_cache(1024, typed=True)
def _pair(name: str, value: Any) -> str:
    return f"{name}={value}" if _BARE.fullmatch(str(value)) else f'{name}="{value}"'


def dot_graph(diagram: Diagram) -> DotGraph:
    settings: Attributes = {"ordering": "out", "nodesep": 0.25} if diagram.ordered else {}
    if diagram.caption:
        settings["label"] = _quoted(f"\n{wrapped(diagram.caption, WIDEST_CAPTION)}")
    edges = [(e.source, e.target, _edge(e, diagram.vertices[e.target])) for e in diagram.edges]
    nodes = [_node(vertex, is_root=number == 0) for number, vertex in enumerate(diagram.vertices)]
    graph = numbered_graph(diagram.name, settings, nodes, edges)
    if diagram.start is not None:
        graph.statements.append((["start"], {"shape": "point", "width": 0.1, "fillcolor": INK}))
        graph.statements.append((["start", f"n{diagram.start}"], {}))
    return graph


def numbered_graph(
    name: str,
    settings: Attributes,
    nodes: Iterable[Attributes],
    edges: Iterable[tuple[int, int, Attributes]],
) -> DotGraph:
    """A directed graph in the house style, whose nodes are called n0, n1 and so on."""
    settings = {"nodesep": 0.4, "ranksep": 0.35, "pad": 0.15} | _FONT | settings
    graph = DotGraph(name, settings, [(["node"], _BOXES | _FONT), (["edge"], _ARROWS | _FONT)])
    graph.statements.extend([((f"n{number}",), own) for number, own in enumerate(nodes)])
    graph.statements.extend([((f"n{source}", f"n{to}"), own) for source, to, own in edges])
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
    line, label = {**_stroke(edge.look)}, edge.label
    if edge.width is not None:
        line["penwidth"] = edge.width
    if STYLES[edge.look].dashed:
        line["style"] = "dashed"
    if target.shape == "and":
        line, label = line | {"arrowhead": "none", "weight": 4}, target.label
    elif target.is_sign:  # Graphviz makes room for a note on an edge, but not beside a node
        label = f"{label}\n{target.note}".strip()
    if label:
        line["label"] = _edge_label(label)
    return line


@lru_cache(1024)
def _edge_label(text: str) -> str:
    rows = wrapped(text, WIDEST_EDGE_LABEL).split("\n")
    return _quoted("\n".join([f" {row} " for row in rows]))


@lru_cache
def _stroke(look: Look) -> Attributes:
    """The attributes of a look's lines, but for the defaults."""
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

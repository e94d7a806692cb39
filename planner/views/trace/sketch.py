"""`Sketch`: how every search, for planning or for games, adds to a trace within its size."""

from typing import Any

from planner.support.wording import printable
from planner.views.diagram import Edge, Look, Shape, Vertex
from planner.views.trace.events import Event, Kind, Mark
from planner.views.trace.trace import Trace

MOST_EVENTS = 20_000
MOST_PARTS = 40_000  # vertices and edges together
MOST_LISTED = 20  # rows of a frontier, and names in a sentence
LONGEST_NAME = 60


class Sketch:
    """Vertices, edges and marks belong to the next event that is said."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.vertices, self.edges = trace, trace.diagram.vertices, trace.diagram.edges
        self.expansions = 0
        self._marks: dict[int, Mark] = {}
        self._edge_looks: dict[int, Look] = {}
        self._new_marks: dict[int, Mark] = {}
        self._new_edge_looks: dict[int, Look] = {}

    def vertex(self, shape: Shape, label: str, state: Any = None) -> int:
        return self.trace.diagram.add(Vertex(shape, label, state))

    def edge(self, source: int, target: int, label: str = "") -> int:
        self.edges.append(Edge(source, target, label))
        return len(self.edges) - 1

    def mark_of(self, vertex: int) -> Mark:
        return self._marks.get(vertex) or Mark(vertex, "open")

    def mark(self, vertex: int, look: Look | None = None, note: str | None = None) -> None:
        """Change the vertex's look, its note, or both."""
        old = self.mark_of(vertex)
        new = Mark(vertex, look or old.look, old.note if note is None else note)
        if new != old:
            self._marks[vertex] = self._new_marks[vertex] = new

    def mark_edge(self, edge: int, look: Look) -> None:
        if look != self._edge_looks.get(edge, "open"):
            self._edge_looks[edge] = self._new_edge_looks[edge] = look

    def has_room(self, parts: int = 0) -> bool:
        """Whether another event, with so many new parts, fits. If not, the trace is cut off."""
        trace = self.trace
        if trace.truncated:
            return False
        if len(trace.events) >= MOST_EVENTS - 2:
            self.truncate(f"{MOST_EVENTS:,} events")
        elif len(self.vertices) + len(self.edges) + parts > MOST_PARTS:
            self.truncate(f"{MOST_PARTS:,} nodes and edges")
        return not trace.truncated

    def truncate(self, size: str) -> None:
        text = f"The trace is cut off here, as it holds at most {size}; the search goes on unseen."
        self._append(Kind.TRUNCATED, 0, text)
        self.trace.truncated = True

    def say(self, kind: Kind, vertex: int, text: str, **fields: Any) -> None:
        """Add an event, by default about the vertex's state. Only the finish always has room."""
        if kind is Kind.FINISH or self.has_room():
            self._append(kind, vertex, text, **fields)

    def _append(self, kind: Kind, vertex: int, text: str, **fields: Any) -> None:
        fields.setdefault("state", self.vertices[vertex].state)
        event = Event(
            kind,
            text=text,
            vertex=vertex,
            vertex_count=len(self.vertices),
            edge_count=len(self.edges),
            marks=tuple(self._new_marks.values()),
            edge_marks=tuple(self._new_edge_looks.items()),
            **fields,
        )
        self.trace.events.append(event)
        self.expansions += kind is Kind.EXPAND
        self._new_marks, self._new_edge_looks = {}, {}


def short(label: str) -> str:
    """A label as a sentence names it: on one line, and not too long."""
    line = printable(" / ".join([" ".join(row.split()) for row in label.splitlines()]))
    return line if len(line) <= LONGEST_NAME else f"{line[: LONGEST_NAME - 1]}…"


def listed(names: list[str], joint: str = "and", comma: str = ", ") -> str:
    """The names as a sentence lists them: "a, b and c". A long list ends in a count."""
    if len(names) > MOST_LISTED:
        names = [*names[: MOST_LISTED - 1], f"{len(names) - MOST_LISTED + 1:,} more"]
    if len(names) <= 1:
        return "".join(names)
    return f"{comma.join(names[:-1])}{comma.rstrip(', ')} {joint} {names[-1]}"

"""`Trace`: the events of one search, and the files that it can be saved as."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from planner.plans.views import graphviz
from planner.support.errors import UsageError
from planner.support.files import FilePath, suffix_of, write_atomically
from planner.tracing.events import Edge, Event, Vertex

if TYPE_CHECKING:
    import pydot

SUFFIXES = (".txt", *graphviz.PICTURE_SUFFIXES)


class Trace(graphviz.Drawable):
    """What a search did. `events` are in order, and build up a diagram whose root is vertex 0.

    `columns` names the numbers in the rows of a frontier, and `frontier_title` is their heading.
    A `truncated` trace lacks the events between its "truncated" and its "finish".
    """

    def __init__(
        self,
        title: str,
        draw_state: Callable[[Any], str | None] | None = None,
        columns: tuple[str, ...] = (),
        frontier_title: str = "Frontier, next first",
    ) -> None:
        self.title, self.draw_state = title, draw_state
        self.columns, self.frontier_title = columns, frontier_title
        self.events: list[Event] = []
        self.vertices: list[Vertex] = []
        self.edges: list[Edge] = []
        self.truncated = False

    def __repr__(self) -> str:
        return f"<Trace of {self.title}: {len(self.events):,} events>"

    def to_text(self) -> str:
        """A table with a row for each event."""
        from planner.tracing.table import table

        return table(self.title, self.events, self.frontier_title)

    def to_pydot(self) -> "pydot.Dot":
        """The diagram as it is at the end."""
        from planner.tracing.dot import final_diagram

        return final_diagram(self.vertices, self.edges, self.events)

    def save(self, path: FilePath) -> None:
        """Write the table as .txt, or the diagram as .dot, .svg, .png or .pdf."""
        check_suffix(path)
        if suffix_of(path) == ".txt":
            write_atomically(path, self.to_text())
        else:
            super().save(path)


def check_suffix(path: FilePath) -> None:
    if suffix_of(path) not in SUFFIXES:
        raise UsageError(f"cannot save a trace as {path}: end its name in {', '.join(SUFFIXES)}")

"""`Drawable`: what has a picture can be saved and shown in a notebook, by running Graphviz."""

import warnings
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from planner.support.errors import PlannerError, UsageError
from planner.support.files import FilePath, check_writable, suffix_of, write_atomically
from planner.support.process import no_collections
from planner.support.wording import counted

if TYPE_CHECKING:
    import pydot

    from planner.views.diagram import Diagram

RENDERED_SUFFIXES = (".svg", ".png", ".pdf")
PICTURE_SUFFIXES = (".dot", ".gv", ".mmd", *RENDERED_SUFFIXES)
LARGEST_INLINE = 400  # nodes; a larger layout would keep a notebook waiting
LARGEST_RENDERED = 20_000
RENDER_SECONDS = 300  # a dense graph of a few hundred nodes can take hours
INLINE_SECONDS = 20


class GraphvizError(PlannerError):
    """Graphviz is missing, or failed."""


def check_saving(path: FilePath) -> None:
    """Raise now if the file cannot be written, or needs Graphviz and that is missing."""
    check_writable(path)
    if suffix_of(path) in RENDERED_SUFFIXES:
        find_graphviz()


def find_graphviz() -> str:
    """The path of the `dot` program."""
    import shutil

    program = shutil.which("dot")
    if program is None:
        raise GraphvizError(
            "pictures need Graphviz, and its `dot` program is not on the PATH: install it "
            "(apt install graphviz, brew install graphviz), or save a .dot file instead"
        )
    return program


def render(dot: str, kind: str, seconds: float | None = None, quiet: bool = False) -> bytes:
    """DOT text as an "svg", "png" or "pdf" picture."""
    import subprocess

    command = [find_graphviz(), f"-T{kind}", *(["-Gdpi=144"] if kind == "png" else [])]
    seconds = seconds or RENDER_SECONDS
    try:
        done = subprocess.run(command, input=dot.encode(), capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise GraphvizError(
            f"Graphviz found no layout in {seconds:g} seconds: save a .dot file and run `dot` on "
            "it yourself, or save a plan as .html"
        ) from None
    except OSError as error:
        raise GraphvizError(f"Graphviz did not start: {error}") from error
    said = done.stderr.decode(errors="replace").strip()[:2000]
    if done.returncode or not done.stdout:
        raise GraphvizError(f"Graphviz failed: {said or f'exit code {done.returncode}'}")
    if said and not quiet:
        warnings.warn(f"Graphviz: {said}", stacklevel=2)
    return done.stdout


class Drawable(ABC):
    """Define `to_diagram`, and get DOT text, picture files and display in notebooks."""

    __slots__ = ()

    @abstractmethod
    def to_diagram(self) -> "Diagram": ...

    def to_pydot(self) -> "pydot.Dot":
        """The picture as a pydot graph."""
        from planner.views.dot import dot_graph

        return dot_graph(self.to_diagram()).to_pydot()

    def to_dot(self) -> str:
        from planner.views.dot import dot_graph

        with no_collections():
            return dot_graph(self.to_diagram()).to_string()

    def to_mermaid(self) -> str:
        """The picture as a Mermaid flowchart."""
        from planner.views.mermaid import mermaid_text

        return mermaid_text(self.to_diagram())

    def save(self, path: FilePath) -> None:
        """Write a .dot, .mmd, .svg, .png or .pdf file. A failure leaves an old file as it was."""
        suffix = suffix_of(path)
        if suffix not in PICTURE_SUFFIXES:
            raise UsageError(f"cannot save {path}: use one of {', '.join(PICTURE_SUFFIXES)}")
        if suffix not in RENDERED_SUFFIXES:
            write_atomically(path, self.to_mermaid() if suffix == ".mmd" else self.to_dot())
            return
        diagram = self.to_diagram()
        if len(diagram.vertices) > LARGEST_RENDERED:
            raise GraphvizError(
                f"cannot draw {path}: more than {LARGEST_RENDERED:,} nodes are too many for a "
                "picture; save a .dot file, or a plan as .html"
            )
        write_atomically(path, render(Picture(diagram).to_dot(), suffix[1:]))

    def _repr_svg_(self) -> str | None:
        """None makes a notebook fall back to text."""
        diagram = self.to_diagram()
        if len(diagram.vertices) > LARGEST_INLINE:
            return None
        try:
            return render(Picture(diagram).to_dot(), "svg", INLINE_SECONDS).decode()
        except GraphvizError:
            return None


class Picture(Drawable):
    """A finished diagram, to save or to show."""

    def __init__(self, diagram: "Diagram") -> None:
        self._diagram = diagram

    def __repr__(self) -> str:
        return f"<picture of {counted(len(self._diagram.vertices), 'node')}>"

    def to_diagram(self) -> "Diagram":
        return self._diagram

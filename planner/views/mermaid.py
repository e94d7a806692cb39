"""A `Diagram` as a Mermaid flowchart."""

import re

from planner.support.wording import printable
from planner.views.diagram import INK, STYLES, TURNS, Diagram, wrapped

_SPECIAL = re.compile(r"[^\w ,.()=!?+'/-]|(?<![^\W_])_|_(?![^\W_])")  # to Mermaid, HTML or Markdown


def mermaid_text(diagram: Diagram) -> str:
    lines = ["flowchart TD"]
    if diagram.start is not None:
        lines.append(f'start((" ")) --> n{diagram.start}')
    for number, (shape, label, _, look, note) in enumerate(diagram.vertices):
        heading = TURNS[shape].heading if shape in TURNS else ""
        text = _quoted("\n".join(filter(None, [heading, wrapped(label), wrapped(note)])))
        box = f"([{text}])" if shape == "and" else f"({text})"
        lines.append(f"n{number}{box}:::{look}")
    for source, target, label, look, _ in diagram.edges:
        arrow = "-.->" if STYLES[look].dashed else "==>" if look == "best" else "-->"
        lines.append(f"n{source} {arrow}{f'|{_quoted(label)}|' if label else ''} n{target}")
    if diagram.caption:
        lines.append(f"caption[{_quoted(diagram.caption)}]")
    for look in dict.fromkeys([vertex.look for vertex in diagram.vertices]):
        style = STYLES[look]
        lines.append(f"classDef {look} fill:{style.fill},stroke:{style.stroke},color:{INK}")
    return "\n    ".join(lines) + "\n"


def _quoted(text: str) -> str:
    """A label that is drawn as this very text. Newlines break the line."""
    rows = [_SPECIAL.sub(lambda x: f"#{ord(x[0])};", printable(row)) for row in text.split("\n")]
    return f'"{"<br>".join(rows) or " "}"'

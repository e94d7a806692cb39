"""Output for a notebook's cell."""

from html import escape
from typing import Protocol

from planner.support.wording import printable


class Paged(Protocol):
    def to_html(self) -> str: ...


def shown(text: str, paged: Paged | None) -> str:
    """The text, above the page if there is one. A frame keeps its keys and styles to itself."""
    text = escape(printable(text))
    if paged is None:
        return f"<p>{text}</p>"
    return (
        f'<p>{text}</p><iframe title="{text}" sandbox="allow-scripts allow-downloads" '
        'allow="fullscreen *" style="width: 100%; height: 640px; border: 0" '
        f'srcdoc="{escape(paged.to_html())}"></iframe>'
    )

"""The shapes that the bundled domains draw their states with, as SVG."""

from collections.abc import Iterable

INK, PAPER, RED, BLUE, YELLOW, BROWN = "#1f2933", "#fff", "#c62828", "#1d4ed8", "#fbc02d", "#8d6e4a"
MOST_CELLS = 400  # a larger board is left to its text


def picture(width: float, height: float, shapes: Iterable[str]) -> str:
    """It has a background of its own, so that it shows on a dark page too."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="sans-serif" text-anchor="middle">'
        f"{box(0, 0, width, height, PAPER, 'none')}{''.join(shapes)}</svg>"
    )


def box(x: float, y: float, width: float, height: float, fill: str, edge: str = INK) -> str:
    place = f'x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}"'
    return f'<rect {place} fill="{fill}" stroke="{edge}"/>'


def disc(x: float, y: float, radius: float, fill: str, edge: str = "none", pen: float = 1) -> str:
    place = f'cx="{x:g}" cy="{y:g}" r="{radius:g}"'
    return f'<circle {place} fill="{fill}" stroke="{edge}" stroke-width="{pen:g}"/>'


def path(moves: str, edge: str = INK, pen: float = 1, fill: str = "none") -> str:
    look = f'fill="{fill}" stroke="{edge}" stroke-width="{pen:g}" stroke-linecap="round"'
    return f'<path d="{moves}" {look}/>'


def caption(x: float, y: float, text: object, size: float = 12, fill: str = INK) -> str:
    """Centred on the point."""
    plain = str(text).replace("&", "&amp;").replace("<", "&lt;")
    place = f'x="{x:g}" y="{y + 0.35 * size:g}"'
    return f'<text {place} font-size="{size:g}" fill="{fill}">{plain}</text>'

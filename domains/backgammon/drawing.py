"""A backgammon board as SVG."""

from domains import drawing
from domains.backgammon.notation import SYMBOLS
from domains.backgammon.state import BAR, OFF, BackgammonState
from planner import Player

_SIZE, _HEIGHT, _MARGIN = 20, 230, 16  # of a checker, of the board, and for the points' numbers
_COLOURS = {Player.MAX: (drawing.INK, drawing.PAPER), Player.MIN: (drawing.PAPER, drawing.INK)}


def board_picture(state: BackgammonState) -> str:
    """Numbered for the player on turn, whose home is at the bottom right."""
    player = state.player or Player.MAX
    other, (mine, theirs) = Player(-player), state.sides()
    shapes = [
        drawing.box(0, _MARGIN, 13 * _SIZE, _HEIGHT, "#f3e9d2"),
        drawing.box(6 * _SIZE, _MARGIN, _SIZE, _HEIGHT, drawing.BROWN),
    ]
    for point in range(1, BAR):
        top = point > 12
        column = point - 13 if top else 12 - point
        x = (column + (column > 5) + 0.5) * _SIZE
        edge, way = (_MARGIN, 1) if top else (_MARGIN + _HEIGHT, -1)
        spike = f"M{x - _SIZE / 2:g} {edge}h{_SIZE}l{-_SIZE / 2:g} {way * 5 * _SIZE}z"
        shapes.append(drawing.path(spike, "none", fill="#c9a66b" if point % 2 else "#b5654a"))
        shapes.append(drawing.caption(x, edge - way * _MARGIN / 2, point, 10))
        count = mine[point] + theirs[BAR - point]
        shapes += _stack(x, edge, way, count, player if mine[point] else other)
    shapes += _stack(6.5 * _SIZE, _MARGIN + _HEIGHT, -1, mine[BAR], player)
    shapes += _stack(6.5 * _SIZE, _MARGIN, 1, theirs[BAR], other)
    turn = "to play {}-{}".format(*state.dice) if state.dice else "to roll"
    note = f"Off: {SYMBOLS[player]} {mine[OFF]}, {SYMBOLS[other]} {theirs[OFF]}"
    if state.player and any(mine[1:]) and any(theirs[1:]):
        note = f"{SYMBOLS[player]} ({'dark' if player > 0 else 'light'}) {turn}. {note}"
    shapes.append(drawing.caption(6.5 * _SIZE, _HEIGHT + 2.5 * _MARGIN, note, 11))
    return drawing.picture(13 * _SIZE, _HEIGHT + 3 * _MARGIN + 2, shapes)


def _stack(x: float, edge: float, way: int, count: int, owner: Player) -> list[str]:
    """At most five checkers, the last of which then shows the count."""
    fill, ink = _COLOURS[owner]
    heights = [edge + way * (place + 0.5) * _SIZE for place in range(min(count, 5))]
    shapes = [drawing.disc(x, y, _SIZE / 2 - 1, fill, drawing.INK) for y in heights]
    return shapes + [drawing.caption(x, y, count, 11, ink) for y in heights[-1:] if count > 5]

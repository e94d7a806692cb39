"""The events of minimax and alpha-beta, each with its sentence. Values are for MAX."""

from typing import Any

import attrs

from planner.games.contract import checked_chances
from planner.games.moves import same_move
from planner.games.sketch import GameSketch, share
from planner.model.game import Game, Player
from planner.search.alphabeta import Frame
from planner.views.trace.events import Kind, figure
from planner.views.trace.sketch import listed
from planner.views.trace.trace import Trace


@attrs.define(eq=False, repr=False)
class TraceNode:
    """One visit: the window it was given, and the bounds on its value that came back."""

    state: Any
    action: Any  # that led here
    parent: "TraceNode | None" = None
    index: int = 0  # of that action, in the order of search
    alpha: float = 0.0
    beta: float = 0.0
    player: Player | None = None  # None where no move was looked at
    lower: float = 0.0
    upper: float = 0.0
    moves: int = 0
    tried: int = 0  # of those moves
    children: list["TraceNode"] = attrs.Factory(list)
    pruned: list[Any] = attrs.Factory(list)  # the actions that were never searched
    best: Any = None  # the child that gave the value

    # For the sentences:
    vertex: int = -1  # none, once the trace is full
    alpha_now: float = 0.0  # the window, as the textbook would have narrowed it by now
    beta_now: float = 0.0
    odds: list[tuple[Any, float]] = attrs.Factory(list)


class AlphaBetaNarrator:
    """Writes the events of a trace, as the nodes that it is shown are entered and left."""

    def __init__(self, game: Game[Any, Any], trace: Trace, prunes: bool, opening: str) -> None:
        self._game, self.sketch = game, GameSketch(game, trace)
        self._prunes, self._opening = prunes, opening

    def _say(self, kind: Kind, node: TraceNode, text: str, **fields: Any) -> None:
        self.sketch.say(kind, node.vertex, text, action=node.action, **fields)

    def _window(self, node: TraceNode) -> dict[str, float]:
        return {"alpha": node.alpha_now, "beta": node.beta_now} if self._prunes else {}

    def _note(self, node: TraceNode, value: str = "") -> str:
        window = window_text(node.alpha_now, node.beta_now)
        return f"{value}\n{window}".lstrip() if self._prunes else value

    def enter(self, node: TraceNode) -> None:
        if node.parent is None:
            node.vertex = self.sketch.add(node.player, node.state)
            self._say(Kind.START, node, f"{self._opening} from {self.sketch.name(node.vertex)}.")
        elif self.sketch.has_room(2):
            above, action = node.parent, node.action
            chance = next((p for event, p in above.odds if same_move(event, action)), None)
            node.vertex = self.sketch.add(node.player, node.state, above.vertex, action, chance)
        else:
            return
        node.alpha_now, node.beta_now = node.alpha, node.beta
        if node.player is None:
            return
        if node.player is Player.CHANCE:
            node.odds = list(zip(*checked_chances(self._game, node.state), strict=True))
        self.sketch.mark(node.vertex, "expanded", self._note(node))
        mover = f"{node.player.name} moves" if node.player else "chance decides"
        text = f"Enter {self.sketch.name(node.vertex)}, where {mover}"
        if self._prunes:
            text += f", with alpha = {figure(node.alpha)} and beta = {figure(node.beta)}"
        self._say(Kind.ENTER, node, f"{text}.", numbers=self._window(node))

    def back_up(self, node: TraceNode, frame: Frame) -> None:
        """Tell what the value of the node's latest child has changed."""
        if self.sketch.trace.truncated or not node.children:
            return
        child, name, side = node.children[-1], self.sketch.name(node.vertex), frame.side
        giver, worth = self.sketch.name(child.vertex), _worth(child)
        got = f"{'the leaf' if giver == worth else giver} gives {worth}"
        if side == 0:
            self._say(Kind.UPDATE, node, f"At {name}, {got}.", numbers=_numbers(child))
            return
        best, kind = (frame.lower if side > 0 else frame.upper).value, Kind.UPDATE
        change = f"{'MAX' if side > 0 else 'MIN'}'s best so far is {figure(frame.best.value)}"
        if self._prunes and node.alpha_now < best < node.beta_now and side > 0:
            kind, change, node.alpha_now = Kind.ALPHA, f"alpha rises to {figure(best)}", best
        elif self._prunes and node.alpha_now < best < node.beta_now:
            kind, change, node.beta_now = Kind.BETA, f"beta falls to {figure(best)}", best
        self.sketch.mark(
            node.vertex, note=self._note(node, f"{'≥' if side > 0 else '≤'} {figure(best)}")
        )
        numbers = {"value": child.lower if side > 0 else child.upper} | self._window(node)
        self._say(kind, node, f"At {name}, {got}: {change}.", numbers=numbers)

    def leave(self, node: TraceNode, frame: Frame) -> None:
        self.back_up(node, frame)
        pruned = node.pruned
        if not self.sketch.has_room(2 * len(pruned)):
            return
        name, worth = self.sketch.name(node.vertex), _worth(node)
        if pruned and not frame.probe:
            self._cut_off(node)
        note = worth.replace("at most", "≤").replace("at least", "≥")
        self.sketch.mark(node.vertex, "expanded", "" if note == name else note)
        kind, text = Kind.RETURN, f"Leave {name}: it is worth {worth}."
        answers = {child.index: child for child in node.children}  # the last, after any probe
        if not answers and not pruned:
            kind, text = Kind.LEAF, self._leaf_text(frame, node, name, worth)
        elif frame.probe and pruned:
            text = f"One move at {name} is enough for a probe: it is worth {worth}."
        elif frame.side == 0 and not pruned and all(x.lower == x.upper for x in answers.values()):
            chances = [(p, answers[at].lower) for at, (_, p) in enumerate(node.odds)]
            terms = " + ".join([f"{share(p)} × {figure(value)}" for p, value in chances[:12]])  # noqa: RUF001
            terms += " + ..." if len(chances) > 12 else ""
            kind, text = Kind.AVERAGE, f"The average at {name} is {terms} = {worth}."
        elif node.best is not None and frame.is_exact():
            self.sketch.mark_move(node.best.vertex, "best")
        self._say(kind, node, text, numbers=_numbers(node))

    def _leaf_text(self, frame: Frame, node: TraceNode, name: str, worth: str) -> str:
        if self._game.is_terminal(node.state):
            leaf = "a leaf" if name == worth else f"a leaf, {name},"
            return f"The game ends at {leaf} worth {worth}."
        if frame.lower.proved and frame.upper.proved:
            return f"By the table or the game's own bounds, {name} is worth {worth}."
        return f"The search goes no deeper than {name}, which is estimated at {worth}."

    def _cut_off(self, node: TraceNode) -> None:
        lower, upper, pruned = node.lower, node.upper, node.pruned
        if upper <= node.alpha_now:
            value, rival = upper, f"MAX can already get {figure(node.alpha_now)} (alpha) elsewhere"
            reason = f"it is worth at most {figure(upper)}, and {rival}"
        elif lower >= node.beta_now:
            value, rival = lower, f"MIN can already get {figure(node.beta_now)} (beta) elsewhere"
            reason = f"it is worth at least {figure(lower)}, and {rival}"
        else:
            value, reason = lower, f"no move can do better than {figure(lower)}"
        moves = listed([self.sketch.add_pruned(node.vertex, action) for action in pruned])
        text = f"Cut off at {self.sketch.name(node.vertex)}: {reason}. So prune {moves}."
        numbers = {"value": value} | self._window(node)
        self._say(Kind.CUTOFF, node, text, numbers=numbers, pruned=tuple(pruned))


def window_text(alpha: float, beta: float) -> str:
    return f"α={figure(alpha)}\nβ={figure(beta)}"  # noqa: RUF001


def _worth(node: TraceNode) -> str:
    """The node's value in words, or the bound on it that matters."""
    lower, upper = node.lower, node.upper
    if lower == upper:
        return figure(lower)
    if upper <= node.alpha_now:
        return f"at most {figure(upper)}"
    if lower >= node.beta_now:
        return f"at least {figure(lower)}"
    return f"{figure(lower)} to {figure(upper)}"


def _numbers(node: TraceNode) -> dict[str, float]:
    lower, upper = node.lower, node.upper
    return {"value": lower} if lower == upper else {"lower": lower, "upper": upper}

"""The events of minimax and alpha-beta, each with its sentence. Values are for MAX."""

from math import inf
from typing import Any

import attrs

from planner.games.abilities import Abilities
from planner.games.contract import checked_chances
from planner.games.moves import same_move
from planner.games.sketch import GameSketch
from planner.model.game import Player
from planner.search.alphabeta import Frame
from planner.views.trace.events import Kind, divided, figure, share
from planner.views.trace.sketch import listed
from planner.views.trace.trace import Trace

MOST_TERMS = 12  # of an average that is written out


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
    is_done: bool = False
    window: str = ""  # as it was given
    # For an end of that window which comes from a chance node above: how it is worked out.
    reasons: dict[int, str] = attrs.Factory(dict)  # by side: 1 for alpha, and -1 for beta


class AlphaBetaNarrator:
    """Writes the events of a trace, as the nodes that it is shown are entered and left."""

    def __init__(self, abilities: Abilities, trace: Trace, prunes: bool, opening: str) -> None:
        self._game, self.sketch = abilities.game, GameSketch(abilities.game, trace)
        self._prunes, self._opening = prunes, opening
        self._best_for = {1: abilities.ceiling, -1: abilities.floor}
        self._scale = max(map(abs, self._best_for.values()))
        self._plain: dict[float, float] = {}  # bounds from chance, without their safety margins

    def _figure(self, value: float) -> str:
        return figure(self._plain.get(value, value))

    def _say(self, kind: Kind, node: TraceNode, text: str, **fields: Any) -> None:
        numbers = {name: self._plain.get(x, x) for name, x in fields.pop("numbers", {}).items()}
        self.sketch.say(kind, node.vertex, text, action=node.action, numbers=numbers, **fields)

    def _window(self, node: TraceNode) -> dict[str, float]:
        return {"alpha": node.alpha_now, "beta": node.beta_now} if self._prunes else {}

    def _window_text(self, node: TraceNode) -> str:
        return f"α={self._figure(node.alpha_now)}\nβ={self._figure(node.beta_now)}"  # noqa: RUF001

    def _note(self, node: TraceNode, value: str = "") -> str:
        return f"{value}\n{self._window_text(node)}".lstrip() if self._prunes else value

    def _hopes(self, node: TraceNode, side: int) -> list[tuple[float, float]]:
        """For each event of a chance node: its chance, and the best that it may give this side."""
        hopes = [self._best_for[side]] * len(node.odds)
        for child in node.children:
            if child.is_done:
                hope = child.upper if side > 0 else child.lower
                hope = side * self._plain.get(hope, hope)
                hopes[child.index] = side * min(side * hopes[child.index], hope)
        return [(chance, hope) for (_, chance), hope in zip(node.odds, hopes, strict=True)]

    def _is_near(self, bound: float, plain: float) -> bool:
        """Whether the search's bound is this number and a margin. If so, it is shown as that."""
        if not abs(bound - plain) <= 1e-6 * self._scale < inf:
            return False
        self._plain[bound] = plain if abs(plain) > 1e-12 * self._scale else 0.0
        return True

    def _bounds_text(self, side: int) -> str:
        best = figure(self._best_for[side])
        return f"no utility is {'over' if side > 0 else 'under'} {best}"

    def _explain_window(self, node: TraceNode, above: TraceNode) -> list[str]:
        """Note where the window comes from, and give the reasons that are new."""
        for side, end, outer in (1, node.alpha, above.alpha), (-1, node.beta, above.beta):
            if above.player and end == outer and side in above.reasons:
                node.reasons[side] = above.reasons[side]
            elif not above.player and abs(end) < inf:
                others, outer = self._hopes(above, side), self._plain.get(outer, outer)
                chance, _ = others.pop(node.index)
                sums = divided(f"({figure(outer)} - ({_terms(others) or 0}))", chance)
                plain = (outer - sum([p * hope for p, hope in others])) / chance
                sums = f"{sums} = " if self._is_near(end, plain) else ""
                verb, least = ("reach", "least") if side > 0 else ("fall to", "most")
                node.reasons[side] = (
                    f"the average at {self.sketch.name(above.vertex)} can only "
                    f"{verb} {figure(outer)} if {self.sketch.name(node.vertex)} is worth "
                    f"at {least} {sums}{self._figure(end)}, as {self._bounds_text(side)}"
                )
        return [] if above.player else list(node.reasons.values())

    def _average_bound(self, node: TraceNode) -> str:
        """For a chance node whose value is out of its window: the sum that shows so."""
        sums = {}
        for side, bound in (1, node.upper), (-1, node.lower):
            hopes = self._hopes(node, side)
            if self._is_near(bound, sum([p * hope for p, hope in hopes])):
                sums[side] = f"{_terms(hopes)} = "
        return sums.get(1 if node.upper <= node.alpha_now else -1, "")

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
        reasons = self._explain_window(node, node.parent) if node.parent else []
        node.window = self._window_text(node)
        if node.player is None:
            return
        if node.player is Player.CHANCE:
            node.odds = list(zip(*checked_chances(self._game, node.state), strict=True))
        self.sketch.mark(node.vertex, "expanded", self._note(node))
        mover = f"{node.player.name} moves" if node.player else "chance decides"
        text = f"Enter {self.sketch.name(node.vertex)}, where {mover}"
        if self._prunes:
            text += f", with alpha = {self._figure(node.alpha)}"
            text += f" and beta = {self._figure(node.beta)}"
            text += f": {'; and '.join(reasons)}" if reasons else ""
        self._say(Kind.ENTER, node, f"{text}.", numbers=self._window(node))

    def back_up(self, node: TraceNode, frame: Frame) -> None:
        """Tell what the value of the node's latest child has changed."""
        if self.sketch.trace.truncated or not node.children:
            return
        child, name, side = node.children[-1], self.sketch.name(node.vertex), frame.side
        giver, worth = self.sketch.name(child.vertex), self._worth(child)
        got = f"{'the leaf' if self.sketch.is_bare(child.vertex) else giver} gives {worth}"
        if side == 0:
            self._say(Kind.UPDATE, node, f"At {name}, {got}.", numbers=_numbers(child))
            return
        best, kind = (frame.lower if side > 0 else frame.upper).value, Kind.UPDATE
        change = f"{'MAX' if side > 0 else 'MIN'}'s best so far is {self._figure(frame.best.value)}"
        shown = self._figure(best)
        if abs(frame.best.value) == inf and child.lower < child.upper:
            change = "that is no improvement"
        if self._prunes and node.alpha_now < best < node.beta_now and side > 0:
            kind, change, node.alpha_now = Kind.ALPHA, f"alpha rises to {shown}", best
        elif self._prunes and node.alpha_now < best < node.beta_now:
            kind, change, node.beta_now = Kind.BETA, f"beta falls to {shown}", best
        self.sketch.mark(node.vertex, note=self._note(node, f"{'≥' if side > 0 else '≤'} {shown}"))
        numbers = {"value": child.upper if child.upper <= child.alpha_now else child.lower}
        numbers |= self._window(node)
        self._say(kind, node, f"At {name}, {got}: {change}.", numbers=numbers)

    def leave(self, node: TraceNode, frame: Frame) -> None:
        self.back_up(node, frame)
        pruned, node.is_done = node.pruned, True
        if not self.sketch.has_room(2 * len(pruned)):
            return
        sums = self._average_bound(node) if node.odds and node.lower < node.upper else ""
        name, worth = self.sketch.name(node.vertex), self._worth(node)
        if pruned and not frame.probe:
            self._cut_off(node, sums)
        note = worth.replace("at most", "≤").replace("at least", "≥")
        self.sketch.mark(node.vertex, "expanded", "" if self.sketch.is_bare(node.vertex) else note)
        kind, text = Kind.RETURN, f"Leave {name}: it is worth {self._worth(node, sums)}."
        answers = {child.index: child for child in node.children}  # the last, after any probe
        if not answers and not pruned:
            kind, text = Kind.LEAF, self._leaf_text(frame, node, name, worth)
        elif frame.probe and pruned:
            text = f"One move at {name} is enough for a probe: it is worth {worth}."
        elif frame.side == 0 and not pruned and all(x.lower == x.upper for x in answers.values()):
            chances = [(p, answers[at].lower) for at, (_, p) in enumerate(node.odds)]
            kind, text = Kind.AVERAGE, f"The average at {name} is {_terms(chances)} = {worth}."
        elif node.best is not None and frame.is_exact():
            self.sketch.mark_move(node.best.vertex, "best")
        self._say(kind, node, text, numbers=_numbers(node))

    def _leaf_text(self, frame: Frame, node: TraceNode, name: str, worth: str) -> str:
        if self._game.is_terminal(node.state):
            leaf = "a leaf" if self.sketch.is_bare(node.vertex) else f"a leaf, {name},"
            return f"The game ends at {leaf} worth {worth}."
        if frame.lower.proved and frame.upper.proved:
            return f"By the table or the game's own bounds, {name} is worth {worth}."
        return f"The search goes no deeper than {name}, which is estimated at {worth}."

    def _cut_off(self, node: TraceNode, sums: str) -> None:
        side = 1 if node.upper <= node.alpha_now else -1 if node.lower >= node.beta_now else 0
        value, end = (node.upper, node.alpha_now) if side > 0 else (node.lower, node.beta_now)
        player, greek, most = ("MAX", "alpha", "most") if side > 0 else ("MIN", "beta", "least")
        rival = f"{player} can already get {self._figure(end)} ({greek}) elsewhere"
        if side in node.reasons and end == (node.alpha if side > 0 else node.beta):
            rival = node.reasons[side]
        reason = f"it is worth at {most} {sums}{self._figure(value)}"
        reason += f", as {self._bounds_text(side)}" if sums else ""
        reason = f"{reason}, and {rival}" if side else f"no move can do better than {figure(value)}"
        moves = listed([self.sketch.add_pruned(node.vertex, action) for action in node.pruned])
        text = f"Cut off at {self.sketch.name(node.vertex)}: {reason}. So prune {moves}."
        numbers = {"value": value} | self._window(node)
        self._say(Kind.CUTOFF, node, text, numbers=numbers, pruned=tuple(node.pruned))

    def _worth(self, node: TraceNode, sums: str = "") -> str:
        """The node's value in words, or the bound on it that matters."""
        lower, upper = self._figure(node.lower), self._figure(node.upper)
        if node.lower == node.upper:
            return lower
        if node.upper <= node.alpha_now:
            return f"at most {sums}{upper}"
        if node.lower >= node.beta_now:
            return f"at least {sums}{lower}"
        return f"{lower} to {upper}"


def _terms(events: list[tuple[float, float]]) -> str:
    terms = [f"{share(p)} × {figure(value)}" for p, value in events[:MOST_TERMS]]  # noqa: RUF001
    return " + ".join([*terms, "..."] if events[MOST_TERMS:] else terms)


def _numbers(node: TraceNode) -> dict[str, float]:
    lower, upper = node.lower, node.upper
    return {"value": lower} if lower == upper else {"lower": lower, "upper": upper}

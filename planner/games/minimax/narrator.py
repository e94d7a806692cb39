"""The events of minimax and alpha-beta, each with its sentence. Values are for MAX."""

from collections.abc import Sequence
from typing import Any

import attrs

from planner.games.contract import checked_chances
from planner.games.moves import same_move
from planner.games.sketch import GameSketch, share
from planner.model.game import Game
from planner.search.alphabeta import Frame
from planner.tracing.events import Kind, figure
from planner.tracing.trace import Trace
from planner.tracing.writer import listed


@attrs.define
class _Call:
    """A position on the path, with its window as the textbook would have it by now."""

    vertex: int
    action: Any
    alpha: float
    beta: float
    odds: list[tuple[Any, float]] = attrs.Factory(list)
    answers: dict[int, tuple["_Call", float, float]] = attrs.Factory(dict)  # bounds, by move
    latest: int | None = None  # the move whose answer is yet to be told


class Narrator:
    def __init__(self, game: Game[Any, Any], trace: Trace, prunes: bool, opening: str) -> None:
        self._game, self._sketch = game, GameSketch(game, trace)
        self._writer, self._prunes, self._opening = self._sketch.writer, prunes, opening
        self._path: list[_Call] = []

    def _say(self, kind: Kind, call: _Call, text: str, **fields: Any) -> None:
        self._sketch.say(kind, call.vertex, text, action=call.action, **fields)

    def _window(self, call: _Call) -> dict[str, float]:
        return {"alpha": call.alpha, "beta": call.beta} if self._prunes else {}

    def _note(self, call: _Call, value: str = "") -> str:
        window = f"α={figure(call.alpha)}\nβ={figure(call.beta)}" * self._prunes  # noqa: RUF001
        return "\n".join(filter(None, [value, window]))

    def enter(self, frame: Frame, state: Any, action: Any) -> None:
        if self._path and not self._writer.has_room(2):
            return
        side = frame.side if frame.count else None
        if self._path:
            parent = self._path[-1]
            chance = next((p for event, p in parent.odds if same_move(event, action)), None)
            vertex = self._sketch.add(side, state, parent.vertex, action, chance)
        else:
            vertex = self._sketch.add(side, state)
        call = _Call(vertex, action, frame.alpha.value, frame.beta.value)
        self._path.append(call)
        name = self._sketch.name(vertex)
        if len(self._path) == 1:
            self._say(Kind.START, call, f"{self._opening} from {name}.")
        if side is None:
            return
        if side == 0:
            call.odds = list(zip(*checked_chances(self._game, state), strict=True))
        self._writer.mark(vertex, "expanded", self._note(call))
        mover = {1: "MAX moves", -1: "MIN moves", 0: "chance decides"}[side]
        window = f", with alpha = {figure(call.alpha)} and beta = {figure(call.beta)}"
        text = f"Enter {name}, where {mover}{window * self._prunes}."
        self._say(Kind.ENTER, call, text, numbers=self._window(call))

    def back_up(self, frame: Frame) -> None:
        """Tell what the latest answer has changed, if that is still to be told."""
        if self._writer.trace.truncated or (call := self._path[-1]).latest is None:
            return
        (child, lower, upper), call.latest = call.answers[call.latest], None
        name, side = self._sketch.name(call.vertex), frame.side
        giver, worth = self._sketch.name(child.vertex), _bounds(lower, upper, child)
        got = f"{'the leaf' if giver == worth else giver} gives {worth}"
        if side == 0:
            self._say(Kind.UPDATE, call, f"At {name}, {got}.", numbers=_numbers(lower, upper))
            return
        best, kind = (frame.lower if side > 0 else frame.upper).value, Kind.UPDATE
        change = f"{'MAX' if side > 0 else 'MIN'}'s best so far is {figure(frame.best.value)}"
        if self._prunes and call.alpha < best < call.beta and side > 0:
            kind, change, call.alpha = Kind.ALPHA, f"alpha rises to {figure(best)}", best
        elif self._prunes and call.alpha < best < call.beta:
            kind, change, call.beta = Kind.BETA, f"beta falls to {figure(best)}", best
        self._writer.mark(
            call.vertex, note=self._note(call, f"{'≥' if side > 0 else '≤'} {figure(best)}")
        )
        numbers = {"value": lower if side > 0 else upper} | self._window(call)
        self._say(kind, call, f"At {name}, {got}: {change}.", numbers=numbers)

    def leave(self, frame: Frame, index: int, pruned: Sequence[Any]) -> None:
        """`index` is the place of this position among the moves of its parent."""
        self.back_up(frame)
        if not self._writer.has_room(2 * len(pruned)):
            return
        call, lower, upper = self._path.pop(), frame.lower.value, frame.upper.value
        name, worth = self._sketch.name(call.vertex), _bounds(lower, upper, call)
        if pruned and not frame.probe:
            self._cut_off(frame, call, pruned)
        note = worth.replace("at most", "≤").replace("at least", "≥")
        self._writer.mark(call.vertex, "expanded", "" if note == name else note)
        kind, text = Kind.RETURN, f"Leave {name}: it is worth {worth}."
        if not call.answers and not pruned:
            kind, text = Kind.LEAF, self._leaf_text(frame, call, name, worth)
        elif frame.probe and pruned:
            text = f"One move at {name} is enough for a probe: it is worth {worth}."
        elif frame.side == 0 and not pruned and all(a == b for _, a, b in call.answers.values()):
            chances = [(p, call.answers[at][1]) for at, (_, p) in enumerate(call.odds)]
            terms = " + ".join([f"{share(p)} × {figure(value)}" for p, value in chances[:12]])  # noqa: RUF001
            terms += " + ..." * (len(chances) > 12)
            kind, text = Kind.AVERAGE, f"The average at {name} is {terms} = {worth}."
        elif frame.best_index in call.answers and frame.is_exact():
            self._sketch.mark_move(call.answers[frame.best_index][0].vertex, "best")
        self._say(kind, call, text, numbers=_numbers(lower, upper))
        if self._path:
            self._path[-1].answers[index], self._path[-1].latest = (call, lower, upper), index

    def _leaf_text(self, frame: Frame, call: _Call, name: str, worth: str) -> str:
        if self._game.is_terminal(self._sketch.state(call.vertex)):
            return f"The game ends at a leaf{f', {name},' * (name != worth)} worth {worth}."
        if frame.lower.proved and frame.upper.proved:
            return f"By the table or the game's own bounds, {name} is worth {worth}."
        return f"The search goes no deeper than {name}, which is estimated at {worth}."

    def _cut_off(self, frame: Frame, call: _Call, pruned: Sequence[Any]) -> None:
        lower, upper = frame.lower.value, frame.upper.value
        if upper <= call.alpha:
            value, rival = upper, f"MAX can already get {figure(call.alpha)} (alpha) elsewhere"
            reason = f"it is worth at most {figure(upper)}, and {rival}"
        elif lower >= call.beta:
            value, rival = lower, f"MIN can already get {figure(call.beta)} (beta) elsewhere"
            reason = f"it is worth at least {figure(lower)}, and {rival}"
        else:
            value, reason = lower, f"no move can do better than {figure(lower)}"
        moves = listed([self._sketch.add_pruned(call.vertex, action) for action in pruned])
        text = f"Cut off at {self._sketch.name(call.vertex)}: {reason}. So prune {moves}."
        numbers = {"value": value} | self._window(call)
        self._say(Kind.CUTOFF, call, text, numbers=numbers, pruned=tuple(pruned))

    def stop(self, size: str) -> None:
        if not self._writer.trace.truncated:
            self._writer.truncate(size)

    def finish(self, line: Sequence[Any], value: float) -> None:
        self._sketch.finish(line, value)


def _bounds(lower: float, upper: float, call: _Call) -> str:
    if lower == upper:
        return figure(lower)
    if upper <= call.alpha:
        return f"at most {figure(upper)}"
    if lower >= call.beta:
        return f"at least {figure(lower)}"
    return f"{figure(lower)} to {figure(upper)}"


def _numbers(lower: float, upper: float) -> dict[str, float]:
    return {"value": lower} if lower == upper else {"lower": lower, "upper": upper}

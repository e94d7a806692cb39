"""Single searches of one position: to a depth, or to the end of the game."""

import contextlib
import math
from typing import Any, NamedTuple

from planner.games import contract
from planner.games.abilities import Abilities
from planner.games.minimax.tree import GameTree
from planner.games.settings import UNLIMITED, Settings
from planner.games.states import StateCursor
from planner.model.cursor import Cursor
from planner.search.alphabeta import FASTEST, AlphaBeta, Frame, Score
from planner.support.errors import LimitReached
from planner.support.limits import Limits

MOST_BISECTIONS, MOST_STEPS = 16, 5  # before a wide window settles what is left


class Finding(NamedTuple):
    """What one finished search found. It is `final` if no deeper search could differ."""

    value: float
    exact: bool
    final: bool
    line: tuple[Any, ...]
    depth: int
    trace: Any = None


class Searcher:
    """Successive searches share one table and one move history."""

    def __init__(self, abilities: Abilities, state: Any, settings: Settings, limits: Limits):
        self.abilities, self.state, self.settings = abilities, state, settings
        self.tree = GameTree(settings, limits)
        self._core = AlphaBeta(self.tree)

    def search(self, depth: int, limits: Limits) -> Finding:
        """The depth-limited minimax value and line. Raises `LimitReached` if time runs out."""
        settings, core, recorder = self.settings, self._core, None
        cursor = self._cursor(self.state)
        self.tree.start(cursor, depth, limits)
        if settings.traces:
            from planner.games.minimax.trace import Recorder

            plies = None if depth == UNLIMITED else depth
            recorder = Recorder(self.tree, self.abilities, self.state, settings.prunes, plies)
            core = AlphaBeta(recorder)
        if depth == UNLIMITED and settings.scouts:
            root = core.search(*self._close_in(cursor))
        else:
            root = core.search()

        value, pace = root.lower.value + 0.0, root.lower.pace
        settled = root.lower.proved and root.upper.proved
        exact = _is_proved(root, settings.floor, settings.ceiling)
        # Quiescence can prove a long win while a quicker one lies just past the cut-off.
        final = settled or (exact and (pace == 0 or FASTEST - abs(pace) <= depth))
        exact = exact or _is_proved(root, cursor.lower_bound(), cursor.upper_bound())
        # A proof may run on through quiescence, and then so does the line.
        longest = UNLIMITED if exact or pace else depth
        line = _unrolled(root.line)[:longest]
        if settings.uses_utility_bounds or settings.uses_value_bounds or settings.table_size:
            with contextlib.suppress(LimitReached):
                self._extend(line, longest, Score(value, pace, exact), depth, limits)
        reached = self.tree.deepest_ply() if depth == UNLIMITED else depth
        if recorder is not None:
            recorder.narrator.finish(line, value)
        return Finding(value, exact, final, tuple(line), reached, recorder and recorder.trace)

    def _cursor(self, state: Any) -> Cursor:
        must_hash = self.settings.table_size > 0
        return self.abilities.cursor_at(state) or StateCursor(self.abilities, state, must_hash)

    def _close_in(self, cursor: Cursor) -> tuple[Score, Score]:
        """A window around the game's value, found with narrow ones, which cut far more."""
        lower, upper = Score(-math.inf, -FASTEST), Score(math.inf, FASTEST)
        if self.settings.uses_value_bounds:
            lower.value = max(self.settings.floor, cursor.lower_bound())  # NaN bounds nothing
            upper.value = min(self.settings.ceiling, cursor.upper_bound())
            if lower.value > upper.value:
                raise contract.bad_bounds((lower.value, upper.value), cursor.describe())
        bisects = upper.value - lower.value < math.inf
        for _ in range(MOST_BISECTIONS if bisects else MOST_STEPS):
            window = (_bisection if bisects else _step)(lower, upper, self.settings.draw)
            if window is None or self.tree.met_chance:
                break
            root = self._core.search(*window)
            lower = Score(*max(_pair(lower), _pair(root.lower)))
            upper = Score(*min(_pair(upper), _pair(root.upper)))
        return Score(lower.value, lower.pace - 1), Score(upper.value, upper.pace + 1)

    def _extend(
        self, line: list[Any], longest: int, score: Score, depth: int, limits: Limits
    ) -> None:
        """A line stops where a stored bound answered. Ask from there which move keeps the value."""
        game, state, played, left, free = self.abilities.game, self.state, 0, depth, False
        value, pace, root_move = score.value, score.pace, self.tree.root_move
        try:
            while played < len(line) < longest:
                for action in line[played:]:
                    free = self.settings.responds and not free and game.must_respond(state)
                    left -= not (free or depth == UNLIMITED)
                    state = self.abilities.result(state, action)
                played = len(line)
                side = 0 if game.is_terminal(state) else int(game.to_move(state))
                if not side:  # a line ends at a chance node too
                    return
                wanted = Score(value, pace and pace + (played if pace > 0 else -played))
                worst = self.settings.floor if side > 0 else self.settings.ceiling
                needs_proof = score.proved and value != worst
                # The first window stops at any move that reaches the value, even by an estimate.
                for beyond in (0, side) if needs_proof else (0,):
                    window = Score(value, wanted.pace - side), Score(value, wanted.pace + beyond)
                    self.tree.start(self._cursor(state), left, limits)
                    self.tree.root_move = -1
                    root = self._core.search(*window[::side])
                    if side * root.best.value >= side * value and root.best.proved >= needs_proof:
                        line += _unrolled(root.line)[: longest - played]
                        break
        finally:
            self.tree.root_move = root_move


def _bisection(lower: Score, upper: Score, draw: float) -> tuple[Score, Score] | None:
    """Large wins and losses are tried first: value bounds make those searches shallow."""
    if lower.value >= upper.value:
        return None
    guess = (lower.value + upper.value) / 2
    if guess <= draw:
        guess = min(guess, (lower.value + draw) / 2)
    else:
        guess = max(guess, (upper.value + draw) / 2)
    return Score(guess, FASTEST), Score(guess, FASTEST + 1)


def _step(lower: Score, upper: Score, draw: float) -> tuple[Score, Score] | None:
    """Ask who wins, and then whether the winner can do better than has been shown."""
    if _pair(lower) >= _pair(upper):
        return None
    if lower.value > draw:
        return lower, Score(lower.value, lower.pace + 1)
    if upper.value < draw:
        return Score(upper.value, upper.pace - 1), upper
    return Score(draw, -1), Score(draw, 1)


def _pair(score: Score) -> tuple[float, int]:
    return score.value, score.pace


def _is_proved(root: Frame, least: float, most: float) -> bool:
    """A value that is the most possible needs a proof from below only, and the other way round."""
    value = root.lower.value
    return (root.lower.proved or value == least) and (root.upper.proved or value == most)


def _unrolled(line: Any) -> list[Any]:
    actions = []
    while line is not None:
        action, line = line
        actions.append(action)
    return actions

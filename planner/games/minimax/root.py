# cython: infer_types=True
"""Single searches of one position: to a depth, or to the end of the game."""

import math
from typing import Any, NamedTuple

from planner.games import contract
from planner.games.abilities import Abilities
from planner.games.minimax.tree import GameTree
from planner.games.settings import UNLIMITED, Settings
from planner.games.states import StateCursor
from planner.model.cursor import Cursor
from planner.search.alphabeta import MATE, AlphaBetaSearch, Frame, Score
from planner.support.errors import LimitReached
from planner.support.limits import Limits

MOST_BISECTIONS, MOST_STEPS = 16, 5  # before a wide window settles what is left


class Finding(NamedTuple):
    """What one finished search found. It is `final` if no deeper search could differ.

    It is `secure` if the mover is proved to get that much.
    """

    value: float
    exact: bool
    final: bool
    line: tuple[Any, ...]
    depth: int
    trace: Any = None
    mate: int = 0
    secure: bool = False
    plies_to_end: int | None = None
    values: dict[Any, float] | None = None


class RootSearch:
    """Searches one position, any number of times, with one table and one move history."""

    def __init__(
        self,
        abilities: Abilities,
        state: Any,
        actions: list[Any],
        settings: Settings,
        tree: GameTree,
        side: int,
    ) -> None:
        self.abilities, self.state, self.settings = abilities, state, settings
        self.tree, self.side = tree, int(side)
        self._core = AlphaBetaSearch(tree)
        self._legal = actions
        self._actions: list[Any] = []  # as the cursor lists them

    def search(
        self, depth: int, limits: Limits, only: int = -1, whole_line: bool = False
    ) -> Finding:
        """The depth-limited minimax value and line. Raises `LimitReached` if time runs out.

        With `only`, it is as if the mover had just the move with that number.
        """
        settings, core, recorder = self.settings, self._core, None
        cursor = self._cursor(self.state)
        self.tree.start(cursor, depth, limits, only)
        if settings.traces and only < 0:
            from planner.games.minimax.trace import Recorder

            plies = None if depth == UNLIMITED else depth
            recorder = Recorder(self.tree, self.abilities, self.state, settings.prunes, plies)
            core = AlphaBetaSearch(recorder)
        if depth == UNLIMITED and settings.null_windows:
            alpha, beta = self._close_in(cursor, only)
            root = core.search(alpha, beta)
        else:
            root = core.search()

        value, mate = root.lower.value + 0.0, root.lower.mate
        settled = root.lower.proved and root.upper.proved
        secure = (root.lower if self.side > 0 else root.upper).proved
        exact = _is_proved(root, settings.floor, settings.ceiling)
        # Quiescence can prove a long win while a quicker one lies just past the cut-off.
        final = settled or (exact and (mate == 0 or MATE - abs(mate) <= depth))
        if only < 0:
            exact = exact or _is_proved(root, cursor.lower_bound(), cursor.upper_bound())
        # A proof may run on through quiescence, and then so does the line.
        longest = UNLIMITED if exact or mate else depth
        line, ends = _unrolled(root.line)[:longest], False
        if only < 0 or whole_line:
            ends = self._extend(line, longest, Score(value, mate, exact), depth, limits)
        if exact and only < 0:
            self.abilities.replayer.check_line(self.state, line, value)
        plies_to_end = MATE - abs(mate) if mate else len(line) if ends else None
        reached = self.tree.deepest_ply() if depth == UNLIMITED else depth
        if recorder is not None:
            recorder.narrator.sketch.finish(line, value)
        trace, length = recorder and recorder.trace, plies_to_end if final else None
        return Finding(value, exact, final, tuple(line), reached, trace, mate, secure, length)

    def actions(self) -> list[Any]:
        """The mover's actions, in the order by which `search` and `reaches` number them."""
        self._actions = self._actions or self.tree.actions_of(self._cursor(self.state))
        return self._actions

    def reaches(self, move: int, score: Score, depth: int, limits: Limits) -> bool:
        """Whether this move gives the mover as much; by a proof, if the score is proved."""
        self.tree.start(self._cursor(self.state), depth, limits, move)
        return self._attaining(score, self.side) is not None

    def _attaining(self, score: Score, side: int) -> Frame | None:
        """The searched root, if one of its moves gives that side this score; otherwise None."""
        # The first window stops at any move that reaches the value, even by an estimate.
        for beyond in range(2 if score.proved else 1):
            short = Score(score.value, score.mate - side)
            past = Score(score.value, score.mate + side * beyond)
            root = self._core.search(short, past) if side > 0 else self._core.search(past, short)
            if score.beats(root.best, side):
                break
            if root.best.proved >= score.proved:
                return root
        return None

    def _cursor(self, state: Any) -> Cursor:
        must_hash = self.settings.table_size > 0
        actions = self._legal if state is self.state else None
        cursor = self.abilities.cursor_at(state)
        return cursor or StateCursor(self.abilities, state, must_hash, actions)

    def _close_in(self, cursor: Cursor, only: int) -> tuple[Score, Score]:
        """A window around the game's value, found with narrow ones, which cut far more."""
        lower, upper = Score(-math.inf, -MATE), Score(math.inf, MATE)
        if self.settings.uses_value_bounds:
            lower.value = max(self.settings.floor, cursor.lower_bound())  # NaN bounds nothing
            upper.value = min(self.settings.ceiling, cursor.upper_bound())
            if lower.value > upper.value:
                raise contract.bad_bounds((lower.value, upper.value), cursor.describe())
        if only >= 0 and self.side > 0:  # one move may be far worse than the position
            lower.value = self.settings.floor
        elif only >= 0:
            upper.value = self.settings.ceiling
        bisects = upper.value - lower.value < math.inf
        draw, steps = self.settings.draw, 0 if bisects else MOST_STEPS
        for probe in range(MOST_BISECTIONS if bisects else MOST_STEPS):
            # With neither a large win nor a large loss, the value is likely to be near a draw.
            if bisects and probe == 2 and lower.value <= draw <= upper.value:
                steps = probe + MOST_STEPS
            if bisects and lower.value >= upper.value:
                break
            window = _step(lower, upper, draw) if probe < steps else _bisection(lower, upper, draw)
            if window is None or self.tree.met_chance:
                break
            root = self._core.search(window[0], window[1])
            lower.improve(root.lower, 1)
            upper.improve(root.upper, -1)
        return Score(lower.value, lower.mate - 1), Score(upper.value, upper.mate + 1)

    def _extend(
        self, line: list[Any], longest: int, score: Score, depth: int, limits: Limits
    ) -> bool:
        """Lengthen a line that stops where a stored bound answered, by moves that keep the value.

        Returns whether the line is proved, and ends the game.
        """
        settings, tree, game, state = self.settings, self.tree, self.abilities.game, self.state
        asks = settings.uses_utility_bounds or settings.uses_value_bounds or settings.table_size > 0
        result, responds = self.abilities.result, settings.responds
        played, left, free, mate, root_move = 0, depth, False, score.mate, tree.root_move
        try:
            while played < len(line) < longest and (asks or score.proved):
                for action in line[played:]:
                    free = responds and not free and game.must_respond(state)
                    left -= not (free or depth == UNLIMITED)
                    state = result(state, action)
                played = len(line)
                if game.is_terminal(state):
                    return score.proved
                side = int(game.to_move(state))
                if not (side and asks):  # a line ends at a chance node too
                    break
                worst = settings.floor if side > 0 else settings.ceiling
                later = mate and mate + (played if mate > 0 else -played)
                tree.start(self._cursor(state), left, limits, -1)
                tree.root_move = -1
                root = self._attaining(
                    Score(score.value, later, score.proved and score.value != worst), side
                )
                if root is not None:
                    line += _unrolled(root.line)[: longest - played]
        except LimitReached:
            pass  # the value stands, with a shorter line
        finally:
            tree.root_move = root_move
        return False


def _bisection(lower: Score, upper: Score, draw: float) -> tuple[Score, Score]:
    """A null window between the bounds. Extremes come first, as those searches are shallow."""
    guess = (lower.value + upper.value) / 2
    if guess <= draw:
        guess = min(guess, (lower.value + draw) / 2)
    else:
        guess = max(guess, (upper.value + draw) / 2)
    return Score(guess, MATE), Score(guess, MATE + 1)


def _step(lower: Score, upper: Score, draw: float) -> tuple[Score, Score] | None:
    """A window that asks who wins, or whether the winner can do better; None if all is known."""
    if not upper.beats(lower, 1):
        return None
    if lower.value > draw:
        return lower, Score(lower.value, lower.mate + 1)
    if upper.value < draw:
        return Score(upper.value, upper.mate - 1), upper
    return Score(draw, -1), Score(draw, 1)


def _is_proved(root: Frame, least: float, most: float) -> bool:
    """Whether the value is proved. The most or the least possible needs a proof on one side."""
    value = root.lower.value
    return (root.lower.proved or value == least) and (root.upper.proved or value == most)


def _unrolled(line: Any) -> list[Any]:
    actions = []
    while line is not None:
        action, line = line
        actions.append(action)
    return actions

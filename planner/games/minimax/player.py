"""A player that searches by alpha-beta, and keeps what it has learned from move to move."""

import math
from collections.abc import Iterable
from copy import deepcopy
from time import monotonic
from typing import Any, Generic, cast

from planner.games import contract
from planner.games.abilities import Abilities
from planner.games.decision import Decision, GameStats, StopReason
from planner.games.guidance import Guidance, Network
from planner.games.minimax.deepening import Deepening
from planner.games.minimax.searcher import Finding, Searcher
from planner.games.minimax.tree import GameTree
from planner.games.minimax.variety import Variety
from planner.games.settings import (
    TABLE_SIZE,
    USUAL,
    Settings,
    amount,
    checked_seed,
    warn_unused,
    whole_number,
)
from planner.games.states import StateCursor
from planner.games.steering import Progress, Stop, prompt, require_hashable, steering
from planner.model.cursor import Cursor
from planner.model.game import Game, Player
from planner.model.mutation import is_data, is_frozen
from planner.model.problem import Action, State
from planner.support.errors import ModelError, UsageError
from planner.support.limits import Limits

SEARCH_SHARE = 0.94  # of the time limit; freeing a large table takes some of the rest
SMALL_TABLE, ENTRIES_A_SECOND = 4096, 1e6  # growing a larger table could overrun the limit


class AlphaBeta(Generic[State, Action]):
    """A player that keeps its table from one `decide` to the next, so its game must not change.

    `depth`, `time_limit` and `node_limit` are its budget for a move, unless `decide` is given one.
    With a `seed`, equally good moves are chosen at random. With a `margin`, in utility, so are all
    moves within that much of the best. The other options are those of `planner.decide`.
    """

    _prunes = True
    _keeps = True

    def __init__(
        self,
        game: Game[State, Action],
        *,
        depth: int | None = None,
        time_limit: float | None = None,
        node_limit: int | None = None,
        seed: int | None = None,
        margin: float = 0,
        table: bool = USUAL,
        ordering: bool | Iterable[str] = USUAL,
        prefer_quick: bool = USUAL,
        time_cost: float | None = None,
        quiescence: bool = True,
        value_bounds: bool | None = None,
        table_size: int = TABLE_SIZE,
        network: Network | None = None,
    ) -> None:
        self.game = game
        self._abilities = abilities = Abilities(game)
        self._budget = depth, time_limit, node_limit
        seed, margin = checked_seed(seed), amount("margin", margin) or 0
        self._variety = Variety(seed, margin) if margin or seed is not None else None
        tuned = not game.searched_as_by_hand or network is not None
        table = (tuned or table_size != TABLE_SIZE) if table is USUAL else table
        table_size = whole_number("table_size", table_size, 1)
        if not table:
            warn_unused("is not used without the table", {"table_size": table_size != TABLE_SIZE})
        self._table_size = table_size if table else 0
        self._ordering = tuned if ordering is USUAL else ordering
        if isinstance(ordering, Iterable) and not isinstance(ordering, str):
            self._ordering = list(ordering)
        self._quick = tuned if prefer_quick is USUAL else prefer_quick
        self._time_cost = amount("time_cost", time_cost)
        self._quiescence, self._value_bounds = quiescence, value_bounds
        self._guided = network is not None
        if network is not None:
            # A cursor has an ordering of its own, and no states to show the network.
            abilities.order, abilities.cursor = Guidance(abilities, network).order, None
        self._tree: GameTree | None = None

    def decide(
        self,
        state: State | None = None,
        *,
        depth: int | None = None,
        time_limit: float | None = None,
        node_limit: int | None = None,
        all_moves: bool = False,
        progress: Progress | None = None,
        stop: Stop | None = None,
        trace: bool = False,
    ) -> Decision[Action]:
        """As `planner.decide`. With no budget at all, it searches to the end of the game."""
        if depth is None and time_limit is None and node_limit is None:
            depth, time_limit, node_limit = self._budget
        seconds, steered = amount("time_limit", time_limit), steering(node_limit, progress, stop)
        limits = Limits(time_limit=None if seconds is None else SEARCH_SHARE * seconds)
        game, abilities, time_cost = self.game, self._abilities, self._time_cost
        state = abilities.start_at(state)
        if self._keeps and not is_frozen(state) and is_data(state):
            state = deepcopy(state)  # the table holds it, and the caller may go on to change it
        if game.is_terminal(state):
            raise UsageError(f"the game is over in the state {state!r}: there is no move to decide")
        mover = contract.checked_player(game.to_move(state), state)
        actions = [] if mover is Player.CHANCE else contract.checked_actions(game, state)
        if all_moves:
            require_hashable(actions)
        forced, table_size = len(actions) == 1, self._table_size
        if seconds is not None:
            table_size = int(min(table_size, SMALL_TABLE + ENTRIES_A_SECOND * seconds))
        timed = limits.deadline < math.inf or bool(time_cost) or (forced and time_cost is not None)
        cursor = abilities.cursor_at(state) or StateCursor(abilities, state, True)
        settings = Settings(
            abilities,
            state,
            cursor,
            prunes=self._prunes,
            depth=None if depth is None else whole_number("depth", depth, 1),
            timed=timed or steered != (None, None, None),
            table_size=table_size,
            ordering=self._ordering,
            prefer_quick=self._quick,
            quiescence=self._quiescence,
            value_bounds=self._value_bounds,
            traces=trace,
            warm=self._tree is not None and table_size > 0,
        )
        if self._guided and "game" not in settings.ordering:
            use = 'is used only by mcts, and by alphabeta\'s ordering "game"'
            warn_unused(use, {"network": True})
        self._tree = tree = GameTree(settings, limits, stop, self._tree)

        def decision(finding: Finding | None, reason: StopReason) -> Decision[Action]:
            if finding is None:
                guess = abilities.evaluate(state) if abilities.evaluate else settings.draw
                value = contract.checked_number(guess, "evaluate", state)
                finding = Finding(value, exact=False, final=False, line=tuple(actions[:1]), depth=0)
            return Decision(
                cast(Action, finding.line[0] if finding.line else None),
                finding.value,
                finding.exact,
                finding.line,
                GameStats(tree.nodes, tree.leaves, 0, finding.depth, monotonic() - limits.started),
                reason,
                finding.trace,
                (finding.values or {}) if all_moves else None,
                finding.plies_to_end,
            )

        searcher = Searcher(abilities, state, actions, settings, tree, mover)
        deepening = Deepening(searcher, limits, steered, decision, all_moves, self._variety)
        with contract.reading_cursors(), prompt(stop, bool if self._keeps else tree.free_some):
            _check_start(cursor, mover, state)
            return deepening.run(time_cost, forced)


class OneSearch(AlphaBeta[State, Action]):
    _keeps = False


class OneMinimax(OneSearch[State, Action]):
    _prunes = False


def _check_start(cursor: Cursor, mover: Player, state: Any) -> None:
    if cursor.is_terminal() or cursor.to_move() != mover:
        raise ModelError(
            f"{mover.name} is to move in the state {state!r}, but the cursor's is_terminal or"
            " to_move says otherwise: make the cursor follow the same rules"
        )

"""A player that searches by alpha-beta, and keeps what it has learned from move to move."""

from __future__ import annotations  # else each decision would evaluate those of its inner function

import math
from copy import deepcopy
from time import monotonic
from typing import Any, Generic

from planner.games import contract
from planner.games.abilities import Abilities
from planner.games.decision import Decision, GameStats, StopReason
from planner.games.guidance import Guidance
from planner.games.minimax.deepening import Deepening
from planner.games.minimax.root import Finding, RootSearch
from planner.games.minimax.tree import GameTree
from planner.games.minimax.variety import Variety
from planner.games.options import (
    DEFAULTS,
    Options,
    optional_amount,
    refuse_unknown,
    warn_unused,
    whole_number,
)
from planner.games.settings import Settings
from planner.games.states import StateCursor
from planner.games.steering import (
    OnProgress,
    Stop,
    require_hashable,
    require_unfinished,
    steering,
    stopping_promptly,
)
from planner.model.cursor import Cursor
from planner.model.game import Game, Player
from planner.model.mutation import is_data, is_frozen
from planner.model.problem import Action, State
from planner.support.errors import ModelError
from planner.support.limits import Limits

SEARCH_SHARE = 0.94  # of the time limit; freeing a large table takes some of the rest


class AlphaBeta(Generic[State, Action]):
    """A player that keeps its table from one `decide` to the next, so its game must not change.

    `depth`, `time_limit` and `node_limit` are its budget for a move, unless `decide` is given one.
    With a `seed`, equally good moves are chosen at random. With a `margin`, in utility, so are all
    moves within that much of the best. The other options are those of `planner.decide`.
    """

    _algorithm = "alphabeta"
    _keeps = True

    def __init__(
        self,
        game: Game[State, Action],
        *,
        depth: int | None = None,
        time_limit: float | None = None,
        node_limit: int | None = None,
        **options: Any,
    ) -> None:
        self.game = game
        self._abilities = abilities = Abilities(game)
        self._budget = depth, time_limit, node_limit
        refuse_unknown(self._algorithm, options, DEFAULTS)
        self._options = checked = Options(game.searched_as_by_hand, **options)
        varies = checked.margin or checked.seed is not None
        self._variety = Variety(checked.seed, checked.margin) if varies else None
        if checked.network is not None:
            # A cursor has an ordering of its own, and no states to show the network.
            abilities.order, abilities.cursor = Guidance(abilities, checked.network).order, None
        self._tree: GameTree | None = None

    def decide(
        self,
        state: State | None = None,
        *,
        depth: int | None = None,
        time_limit: float | None = None,
        node_limit: int | None = None,
        all_moves: bool = False,
        progress: OnProgress | None = None,
        stop: Stop | None = None,
        trace: bool = False,
    ) -> Decision[Action]:
        """The best move, as by `planner.decide`. With no budget, it searches to the game's end."""
        if depth is None and time_limit is None and node_limit is None:
            depth, time_limit, node_limit = self._budget
        seconds = optional_amount("time_limit", time_limit)
        steered = steering(node_limit, progress, stop)
        limits = Limits(time_limit=None if seconds is None else SEARCH_SHARE * seconds)
        game, abilities, options = self.game, self._abilities, self._options
        state = abilities.start_at(state)
        if self._keeps and not is_frozen(state) and is_data(state):
            state = deepcopy(state)  # the table holds it, and the caller may go on to change it
        require_unfinished(game, state)
        mover = abilities.mover(state)
        actions = [] if mover is Player.CHANCE else contract.checked_actions(game, state)
        if all_moves:
            require_hashable(actions)
        forced, time_cost = len(actions) == 1, options.time_cost
        timed = limits.deadline < math.inf or bool(time_cost) or (forced and time_cost is not None)
        cursor = abilities.cursor_at(state) or StateCursor(abilities, state, True)
        settings = Settings(
            abilities,
            options,
            state,
            cursor,
            prunes=self._algorithm == "alphabeta",
            depth=None if depth is None else whole_number("depth", depth, 1),
            timed=timed or steered != (None, None, None),
            seconds=seconds,
            traces=trace,
            warm=self._tree is not None and options.table_size > 0,
        )
        if options.network is not None and "game" not in settings.ordering:
            use = 'is used only by mcts, and by alphabeta\'s ordering "game"'
            warn_unused(use, network=True)
        self._tree = tree = GameTree(settings, limits, stop, self._tree)

        def decision(finding: Finding | None, reason: StopReason) -> Decision[Any]:
            if finding is None:
                guess = abilities.evaluate(state) if abilities.evaluate else settings.draw
                value = contract.checked_number(guess, "evaluate", state)
                finding = Finding(value, exact=False, final=False, line=tuple(actions[:1]), depth=0)
            return Decision(
                finding.line[0] if finding.line else None,
                finding.value,
                finding.exact,
                finding.line,
                GameStats(tree.nodes, tree.leaves, 0, finding.depth, monotonic() - limits.started),
                reason,
                finding.trace,
                (finding.values or {}) if all_moves else None,
                finding.plies_to_end,
            )

        root = RootSearch(abilities, state, actions, settings, tree, mover)
        deepening = Deepening(root, limits, steered, decision, all_moves, self._variety)
        with (
            contract.ReadingCursors(),
            stopping_promptly(stop, bool if self._keeps else tree.free_some),
        ):
            _check_start(cursor, mover, state)
            return deepening.run(time_cost, forced)


class OneSearch(AlphaBeta[State, Action]):
    """A player for a single decision, after which its table is freed."""

    _keeps = False


class OneMinimax(OneSearch[State, Action]):
    _algorithm = "minimax"


def _check_start(cursor: Cursor, mover: Player, state: Any) -> None:
    if cursor.is_terminal() or cursor.to_move() != mover:
        raise ModelError(
            f"{mover.name} is to move in the state {state!r}, but the cursor's is_terminal or"
            " to_move says otherwise: make the cursor follow the same rules"
        )

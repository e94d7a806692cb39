"""Choosing a move."""

import math
from collections.abc import Iterable
from time import monotonic
from typing import Any, cast

from planner.games import contract
from planner.games.abilities import Abilities
from planner.games.decision import Decision, GameStats
from planner.games.guidance import Guidance, Network
from planner.games.minimax.deepening import deepen
from planner.games.minimax.searcher import Finding, Searcher
from planner.games.settings import TABLE_SIZE, USUAL, Settings, amount, warn_unused, whole_number
from planner.games.states import StateCursor
from planner.model.cursor import Cursor
from planner.model.game import Game, Player
from planner.model.problem import Action, State
from planner.support.errors import ModelError, UsageError
from planner.support.limits import Limits

NOT_FOR_MCTS, ONLY_FOR_MCTS = "is not used by mcts", "is used only by the algorithm mcts"
ALGORITHMS = ("alphabeta", "minimax", "mcts")
SEARCH_SHARE = 0.94  # of the time limit; freeing a large table takes some of the rest
SMALL_TABLE, ENTRIES_A_SECOND = 4096, 1e6  # growing a larger table could overrun the limit


def decide(
    game: Game[State, Action],
    state: State | None = None,
    algorithm: str = "alphabeta",
    depth: int | None = None,
    time_limit: float | None = None,
    simulations: int | None = None,
    seed: int | None = None,
    table: bool = USUAL,
    ordering: bool | Iterable[str] = USUAL,
    prefer_quick: bool = USUAL,
    *,
    time_cost: float | None = None,
    quiescence: bool = True,
    value_bounds: bool | None = None,
    table_size: int = TABLE_SIZE,
    trace: bool = False,
    network: Network | None = None,
    **mcts_options: Any,
) -> Decision[Action]:
    """The best move in `state` (the initial state if left out), and its value for MAX.

    "minimax" and "alphabeta" return the minimax value at `depth` plies, or of the whole game.
    `table` and `ordering` change only the work done; like `prefer_quick`, they are on unless the
    game is `searched_as_by_hand`. `ordering` may name some of "previous", "killers", "history"
    and "game". With a `time_limit` in seconds, or a `time_cost` in utility
    a second, the search deepens step by step and always returns a legal move.

    `quiescence` and `value_bounds` switch the game's hooks of those names, which can sharpen a
    depth-limited value; `value_bounds` is on unless a depth is given. `trace` keeps the steps of
    the search in `decision.trace`. A trained `network` orders the moves.

    "mcts" takes `simulations`, `seed`, `time_limit`, `trace` and the options of `MonteCarlo`.
    An option that the algorithm has no use for gives a warning.
    """
    started = monotonic()
    if algorithm not in ALGORITHMS:
        raise UsageError(f"unknown algorithm {algorithm!r}; choose from {', '.join(ALGORITHMS)}")
    if algorithm == "mcts":
        from planner.games.mcts.player import decide_once

        given = {
            "depth": depth is not None,
            "table": not table,
            "table_size": table_size != TABLE_SIZE,
            "ordering": ordering is not USUAL and ordering is not True,
            "prefer_quick": not prefer_quick,
            "quiescence": not quiescence,
            "value_bounds": value_bounds is not None,
        }
        warn_unused(NOT_FOR_MCTS, given)
        options = {"seed": seed, "time_cost": time_cost, "network": network} | mcts_options
        return decide_once(game, state, simulations, time_limit, trace, options)
    for name in mcts_options:
        raise UsageError(f"{algorithm} has no option {name!r}")
    abilities = Abilities(game)
    state = abilities.start_at(state)
    tuned = not game.searched_as_by_hand or network is not None
    table, ordering = (
        (tuned or table_size != TABLE_SIZE) if table is USUAL else table,
        tuned if ordering is USUAL else ordering,
    )
    if network is not None:
        # A cursor has an ordering of its own, and no states to show the network.
        abilities.order, abilities.cursor = Guidance(abilities, network).order, None
    if game.is_terminal(state):
        raise UsageError(f"the game is over in the state {state!r}: there is no move to decide")
    seconds = amount("time_limit", time_limit)
    time_cost = amount("time_cost", time_cost)

    limits = Limits(time_limit=None if seconds is None else SEARCH_SHARE * seconds)
    mover = contract.checked_player(game.to_move(state), state)
    actions = [] if mover is Player.CHANCE else contract.checked_actions(game, state)
    forced = len(actions) == 1
    table_size = whole_number("table_size", table_size, 1)
    if simulations is not None:
        warn_unused(ONLY_FOR_MCTS, {"simulations": True})
    if not table:
        warn_unused("is not used without the table", {"table_size": table_size != TABLE_SIZE})
    if algorithm == "minimax":
        given = {
            "ordering": bool(ordering) and ordering is not True,
            "value_bounds": bool(value_bounds),
        }
        warn_unused("is not used by minimax", given)
    if seconds is not None:
        table_size = int(min(table_size, SMALL_TABLE + ENTRIES_A_SECOND * seconds))
    cursor = abilities.cursor_at(state) or StateCursor(abilities, state, True)
    settings = Settings(
        abilities,
        state,
        cursor,
        prunes=algorithm == "alphabeta",
        depth=None if depth is None else whole_number("depth", depth, 1),
        timed=limits.deadline < math.inf or bool(time_cost) or (forced and time_cost is not None),
        table_size=table_size if table else 0,
        ordering=ordering,
        prefer_quick=tuned if prefer_quick is USUAL else prefer_quick,
        quiescence=quiescence,
        value_bounds=value_bounds,
        traces=trace,
    )
    if network is not None and "game" not in settings.ordering:
        warn_unused('is used only by mcts, and by alphabeta\'s ordering "game"', {"network": True})
    searcher = Searcher(abilities, state, settings, limits)
    with contract.reading_cursors():
        _check_start(cursor, mover, state)
        finding, stop_reason = deepen(searcher, limits, time_cost, forced)
    if finding is None:
        guess = abilities.evaluate(state) if abilities.evaluate else settings.draw
        value = contract.checked_number(guess, "evaluate", state)
        finding = Finding(value, exact=False, final=False, line=tuple(actions[:1]), depth=0)
    tree = searcher.tree
    stats = GameStats(tree.nodes, tree.leaves, 0, finding.depth, monotonic() - started)
    action = cast(Action, finding.line[0] if finding.line else None)
    return Decision(
        action, finding.value, finding.exact, finding.line, stats, stop_reason, finding.trace
    )


def _check_start(cursor: Cursor, mover: Player, state: Any) -> None:
    if cursor.is_terminal() or cursor.to_move() != mover:
        raise ModelError(
            f"{mover.name} is to move in the state {state!r}, but the cursor's is_terminal or"
            " to_move says otherwise: make the cursor follow the same rules"
        )

"""Choosing a move."""

import math
from collections.abc import Iterable
from time import monotonic
from typing import Any, cast

from planner.games import contract
from planner.games.decision import Decision, GameStats
from planner.games.guidance import Guidance, Network
from planner.games.minimax.deepening import deepen
from planner.games.minimax.searcher import Finding, Searcher, cursor_at
from planner.games.settings import TABLE_SIZE, Settings, amount, whole_number
from planner.model.game import Game, Player
from planner.model.problem import Action, State
from planner.support.errors import UsageError
from planner.support.limits import Limits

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
    table: bool = True,
    ordering: bool | Iterable[str] = True,
    prefer_quick: bool = True,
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
    `table` and `ordering` change only the work done. `ordering` may name some of "previous",
    "killers", "history" and "game". With a `time_limit` in seconds, or a `time_cost` in utility
    a second, the search deepens step by step and always returns a legal move.

    `quiescence` and `value_bounds` switch the game's hooks of those names, which can sharpen a
    depth-limited value; `value_bounds` is on unless a depth is given. `trace` keeps the searched
    tree for `decision.trace.to_dot()`. A trained `network` orders the moves.

    "mcts" takes `simulations`, `seed`, `time_limit`, `trace` and the options of `MonteCarlo`.
    """
    started = monotonic()
    if algorithm not in ALGORITHMS:
        raise UsageError(f"unknown algorithm {algorithm!r}; choose from {', '.join(ALGORITHMS)}")
    if algorithm == "mcts":
        from planner.games.mcts.player import decide_once

        options = {"seed": seed, "time_cost": time_cost, "network": network} | mcts_options
        return decide_once(game, state, simulations, time_limit, trace, options)
    for name in mcts_options:
        raise UsageError(f"{algorithm} has no option {name!r}")
    state = contract.starting_state(game, state)
    if network is not None:
        game = Guidance(game, network).ordered_game()
    if game.is_terminal(state):
        raise UsageError(f"the game is over in the state {state!r}: there is no move to decide")
    seconds = amount("time_limit", time_limit)
    time_cost = amount("time_cost", time_cost)

    limits = Limits(time_limit=None if seconds is None else SEARCH_SHARE * seconds)
    actions = _legal_actions(game, state)
    forced = len(actions) == 1
    table_size = whole_number("table_size", table_size, 1)
    if seconds is not None:
        table_size = int(min(table_size, SMALL_TABLE + ENTRIES_A_SECOND * seconds))
    settings = Settings(
        game,
        state,
        cursor_at(game, state),
        prunes=algorithm == "alphabeta",
        depth=None if depth is None else whole_number("depth", depth, 1),
        timed=limits.deadline < math.inf or bool(time_cost) or (forced and time_cost is not None),
        table_size=table_size if table else 0,
        ordering=ordering,
        prefer_quick=prefer_quick,
        quiescence=quiescence,
        value_bounds=value_bounds,
        traces=trace,
    )
    searcher = Searcher(game, state, settings, limits)
    finding, stop_reason = deepen(searcher, limits, time_cost, forced)
    if finding is None:
        guess = game.evaluate(state) if contract.defines(game, "evaluate") else settings.draw
        value = contract.checked_number(guess, "evaluate", state)
        finding = Finding(value, exact=False, final=False, line=tuple(actions[:1]), depth=0)
    tree = searcher.tree
    stats = GameStats(tree.nodes, tree.leaves, 0, finding.depth, monotonic() - started)
    action = cast(Action, finding.line[0] if finding.line else None)
    return Decision(
        action, finding.value, finding.exact, finding.line, stats, stop_reason, finding.trace
    )


def _legal_actions(game: Game[Any, Any], state: Any) -> list[Any]:
    """The mover's choices: none at a chance node."""
    if contract.checked_player(game.to_move(state), state) is Player.CHANCE:
        return []
    return contract.checked_actions(game, state)

"""Choosing a move."""

from collections.abc import Iterable
from typing import Any

from planner.games.decision import Decision
from planner.games.minimax.player import OneMinimax, OneSearch
from planner.games.options import DEFAULTS, is_usual, warn_unused
from planner.games.steering import OnProgress, Stop
from planner.model.game import Game
from planner.model.problem import Action, State
from planner.support.errors import UsageError

NOT_FOR_MCTS, NOT_FOR_MINIMAX = "is not used by mcts", "is not used by minimax"
ONLY_FOR_MCTS = "is used only by the algorithm mcts"
ALGORITHMS = ("alphabeta", "minimax", "mcts")


def decide(
    game: Game[State, Action],
    state: State | None = None,
    algorithm: str = "alphabeta",
    depth: int | None = None,
    time_limit: float | None = None,
    simulations: int | None = None,
    seed: int | None = None,
    table: bool | None = None,
    ordering: bool | Iterable[str] | None = None,
    prefer_quick: bool | None = None,
    *,
    trace: bool = False,
    all_moves: bool = False,
    node_limit: int | None = None,
    progress: OnProgress | None = None,
    stop: Stop | None = None,
    **options: Any,
) -> Decision[Action]:
    """The best move in `state` (the initial state if left out), and its value for MAX.

    "minimax" and "alphabeta" return the minimax value at `depth` plies, or of the whole game.
    `table` and `ordering` change only the work done; like `prefer_quick`, they are on unless the
    game is `searched_as_by_hand`. `ordering` may name some of "previous", "killers", "history"
    and "game", and `table_size` limits the table's entries. With a `time_limit` in seconds, or a
    `time_cost` in utility a second, the search deepens step by step and always gives a legal move.

    `quiescence` and `value_bounds` switch the game's hooks of those names, which can sharpen a
    depth-limited value; `value_bounds` is on unless a depth is given. `trace` keeps the steps of
    the search in `decision.trace`. A trained `network` orders the moves.

    `all_moves` fills `decision.values`. With a `seed`, equally good moves are chosen at random, and
    with a `margin` all that are within it of the best. `progress` gets a `Decision` as the search
    goes on. After `node_limit` nodes, or once the event `stop` is set, the search ends.

    "mcts" takes `simulations` and the options of `MonteCarlo`, and has no depth or table.
    An option that the algorithm has no use for gives a warning.
    """
    asked: dict[str, Any] = {"all_moves": all_moves, "node_limit": node_limit, "trace": trace}
    asked |= {"progress": progress, "stop": stop}
    options |= {"seed": seed, "table": table, "ordering": ordering, "prefer_quick": prefer_quick}
    if algorithm not in ALGORITHMS:
        raise UsageError(f"unknown algorithm {algorithm!r}; choose from {', '.join(ALGORITHMS)}")
    if algorithm == "mcts":
        from planner.games.mcts.player import OPTIONS, decide_once

        foreign = [name for name in DEFAULTS if name in options and name not in OPTIONS]
        unused = {name: not is_usual(name, options.pop(name)) for name in foreign}
        warn_unused(NOT_FOR_MCTS, depth=depth is not None, **unused)
        return decide_once(game, state, time_limit, asked | {"simulations": simulations}, options)
    if simulations is not None:
        warn_unused(ONLY_FOR_MCTS, simulations=True)
    if algorithm == "minimax":
        is_named = ordering and ordering is not True
        warn_unused(NOT_FOR_MINIMAX, ordering=is_named, value_bounds=options.get("value_bounds"))
    player = (OneSearch if algorithm == "alphabeta" else OneMinimax)(game, **options)
    return player.decide(state, depth=depth, time_limit=time_limit, **asked)

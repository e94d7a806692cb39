"""Choosing a move."""

from collections.abc import Iterable
from typing import Any

from planner.games.decision import Decision
from planner.games.guidance import Network
from planner.games.minimax.player import OneMinimax, OneSearch
from planner.games.settings import TABLE_SIZE, USUAL, warn_unused
from planner.games.steering import Progress, Stop
from planner.model.game import Game
from planner.model.problem import Action, State
from planner.support.errors import UsageError

NOT_FOR_MCTS, ONLY_FOR_MCTS = "is not used by mcts", "is used only by the algorithm mcts"
ALGORITHMS = ("alphabeta", "minimax", "mcts")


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
    all_moves: bool = False,
    margin: float = 0,
    node_limit: int | None = None,
    progress: Progress | None = None,
    stop: Stop | None = None,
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

    `all_moves` fills `decision.values`. With a `seed`, equally good moves are chosen at random, and
    with a `margin` all that are within it of the best. `progress` gets a `Decision` as the search
    goes on. After `node_limit` nodes, or once the event `stop` is set, the search ends.

    "mcts" takes `simulations` and the options of `MonteCarlo`, and has no depth or table.
    An option that the algorithm has no use for gives a warning.
    """
    asked: dict[str, Any] = {"all_moves": all_moves, "node_limit": node_limit, "trace": trace}
    asked |= {"progress": progress, "stop": stop}
    if algorithm not in ALGORITHMS:
        raise UsageError(f"unknown algorithm {algorithm!r}; choose from {', '.join(ALGORITHMS)}")
    if algorithm == "mcts":
        from planner.games.mcts.player import decide_once

        given = {
            "depth": depth is not None,
            "margin": margin,
            "table": not table,
            "table_size": table_size != TABLE_SIZE,
            "ordering": ordering is not USUAL and ordering is not True,
            "prefer_quick": not prefer_quick,
            "quiescence": not quiescence,
            "value_bounds": value_bounds is not None,
        }
        warn_unused(NOT_FOR_MCTS, given)
        options = {"seed": seed, "time_cost": time_cost, "network": network} | mcts_options
        return decide_once(game, state, time_limit, asked | {"simulations": simulations}, options)
    for name in mcts_options:
        raise UsageError(f"{algorithm} has no option {name!r}")
    if simulations is not None:
        warn_unused(ONLY_FOR_MCTS, {"simulations": True})
    if algorithm == "minimax":
        given = {
            "ordering": bool(ordering) and ordering is not True and ordering is not USUAL,
            "value_bounds": bool(value_bounds),
        }
        warn_unused("is not used by minimax", given)
    player = (OneSearch if algorithm == "alphabeta" else OneMinimax)(
        game,
        seed=seed,
        margin=margin,
        table=table,
        ordering=ordering,
        prefer_quick=prefer_quick,
        time_cost=time_cost,
        quiescence=quiescence,
        value_bounds=value_bounds,
        table_size=table_size,
        network=network,
    )
    return player.decide(state, depth=depth, time_limit=time_limit, **asked)

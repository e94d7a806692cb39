"""Chess: what move ordering saves, short mates, and Win at Chess."""

import argparse
import json
import math
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean, mean
from time import process_time

import chess
import chess.engine
import chess.pgn

from domains import Chess
from planner import decide

DATA = Path(__file__).resolve().parents[2] / "shared/games/chess"
CLASSIC = ("captures", "threats", "forward", "backward")
# Each has the game's kinds of ordering, the search's kinds, and whether there is a table.
ORDERINGS = {
    "none": ((), False, False),
    **{kind: ([kind], ["game"], False) for kind in CLASSIC},
    "the four classic kinds": (CLASSIC, ["game"], False),
    "previous best move, table": ((), ["previous"], True),
    "killers": ((), ["killers"], False),
    "history": ((), ["history"], False),
    "full": (CLASSIC, True, True),
}


def search(name, depth, epd):
    kinds, ordering, table = ORDERINGS[name]
    game = Chess(epd, ordering=kinds, quiescence=False)
    found = decide(game, depth=depth, ordering=ordering, table=table)
    return found.value, found.stats.nodes


def branching(epd):
    """The mean number of moves over two plies, so that both sides count."""
    game = Chess(epd)
    children = [game.result(game.initial, move) for move in game.actions(game.initial)]
    return math.sqrt(sum(len(game.actions(child)) for child in children))


def ordering(pool, arguments):
    # From the middle of master games. Tactical puzzles would flatter the captures and threats.
    positions, depth = [], arguments.depth
    with (DATA / "human-games.pgn").open() as games:
        while len(positions) < (arguments.count or 10):
            line = list(chess.pgn.read_game(games).mainline())
            if len(line) > 50:
                positions.append(line[20 + len(positions) * 3 % 30].board().fen())
    b = geometric_mean(map(branching, positions))
    best = (b ** math.ceil(depth / 2) + b ** (depth // 2) - 1) ** (1 / depth)
    print(f"Depth {depth}, no quiescence, {len(positions)} middlegames, all iterations counted.")
    print(f"b = {b:.1f}, sqrt(b) = {math.sqrt(b):.2f}, Knuth-Moore leaves^(1/depth) = {best:.2f}")
    print(f"{'ordering':<26} {'mean nodes':>11} {'times fewer':>12} {'nodes^(1/depth)':>16}")
    runs = {name: pool.map(partial(search, name, depth), positions) for name in ORDERINGS}
    plain = None
    for name, run in runs.items():
        values, nodes = zip(*run, strict=True)
        plain = plain or (values, mean(nodes))
        if values != plain[0]:
            raise SystemExit(f"{name} changed a value: {values} against {plain[0]}")
        factor = geometric_mean(nodes) ** (1 / depth)
        print(f"{name:<26} {mean(nodes):11,.0f} {plain[1] / mean(nodes):12.1f} {factor:16.2f}")


def mate(case):
    game, plies, started = Chess(case["fen"]), 2 * case["mate_in"] - 1, process_time()
    found = decide(game, depth=plies)
    seconds, end, played = process_time() - started, game.result(game.initial, found.action), 1
    while played < plies and not game.is_terminal(end):
        end, played = game.result(end, decide(game, end, depth=plies - played).action), played + 1
    right = (
        found.exact
        and found.value == game.to_move(game.initial)
        and found.action.uci() in case["all_first_moves"]
        and (played, end.ending()) == (plies, "checkmate")
    )
    return right, len(found.line) == plies, seconds


def mates(pool, arguments):
    cases = [json.loads(line) for line in (DATA / "mates.jsonl").read_text().splitlines()]
    for length in (1, 2, 3):
        chosen = [case for case in cases if case["mate_in"] == length][: arguments.count]
        right, whole, seconds = zip(*pool.map(mate, chosen), strict=True)
        print(
            f"Mate in {length}: {sum(right)} of {len(chosen)} at the right length,"
            f" {sum(whole)} with the whole line;"
            f" CPU {mean(seconds):.3f} s on average, {max(seconds):.3f} s at most"
        )


def best_move(seconds, engine, epd):
    board, operations = chess.Board.from_epd(epd)
    if engine is None:
        return decide(Chess(board), time_limit=seconds).action in operations["bm"]
    with chess.engine.SimpleEngine.popen_uci(engine) as peer:
        return peer.play(board, chess.engine.Limit(time=seconds)).move in operations["bm"]


def wac(pool, arguments):
    lines = (DATA / "wac.epd").read_text().splitlines()[: arguments.count]
    scores = []
    for engine in (None, *arguments.peer):
        scores.append(sum(pool.map(partial(best_move, arguments.seconds, engine), lines)))
        ratio = f"; ours / this = {scores[0] / max(scores[-1], 1):.2f}" if engine else ""
        name = f"Win at Chess at {arguments.seconds:g} s, {engine or 'ours'}"
        print(f"{name}: {scores[-1]} of {len(lines)}{ratio}")


def main():
    parts = {part.__name__: part for part in (ordering, mates, wac)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--count", type=int, help="only this many positions")
    parser.add_argument("--depth", type=int, default=4, help="for ordering")
    parser.add_argument("--seconds", type=float, default=1.0, help="for wac")
    parser.add_argument("--peer", action="append", default=[], help="a UCI engine, for wac")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        parts[arguments.part](pool, arguments)


if __name__ == "__main__":
    main()

"""More than the one best move: the value of each, and a random choice among the good ones."""

from random import Random

from planner.games.minimax.searcher import Finding, Searcher
from planner.search.alphabeta import FASTEST, Score
from planner.support.limits import Limits


def with_all_values(searcher: Searcher, best: Finding, depth: int, limits: Limits) -> Finding:
    side = searcher.side
    found = [searcher.search(depth, limits, move) for move in range(searcher.count_moves())]
    found.sort(
        key=lambda each: (-side * each.value, -side * each.pace, each.line[0] != best.line[0])
    )
    return best._replace(
        values={each.line[0]: each.value for each in found},
        final=best.final and all(each.final for each in found),
    )


class Variety:
    def __init__(self, seed: int | None, margin: float) -> None:
        self._rng, self._margin = Random(seed), margin

    def varied(self, searcher: Searcher, best: Finding, depth: int, limits: Limits) -> Finding:
        """With the first move, in a random order, that is good enough. The value stays."""
        side, moves = searcher.side, list(range(searcher.count_moves()))
        if self._margin:
            enough = Score(best.value - side * self._margin, -side * FASTEST, False)
        else:
            enough = Score(best.value, best.pace, best.secure)
        self._rng.shuffle(moves)
        for move in moves:
            if searcher.action(move) == best.line[0]:
                break
            if searcher.reaches(move, enough, depth, limits):
                line = searcher.search(depth, limits, move, whole_line=True).line
                values = best.values
                if values and values[line[0]] == best.value:
                    values = {line[0]: best.value} | values
                return best._replace(line=line, values=values)
        return best

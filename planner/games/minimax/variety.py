"""More than the one best move: the value of each, and a random choice among the good ones."""

from random import Random

from planner.games.minimax.root import Finding, RootSearch
from planner.games.moves import place_of
from planner.search.alphabeta import MATE, Score
from planner.support.limits import Limits


def with_all_values(root: RootSearch, best: Finding, depth: int, limits: Limits) -> Finding:
    """The finding, with the value of each move, best first."""
    side, actions = root.side, root.actions()
    found = [root.search(depth, limits, move) for move in range(len(actions))]
    chosen = place_of(best.line[0], actions)
    order = sorted(
        range(len(actions)),
        key=lambda move: (-side * found[move].value, -side * found[move].mate, move != chosen),
    )
    return best._replace(
        values={actions[move]: found[move].value for move in order},
        final=best.final and all(each.final for each in found),
    )


class Variety:
    """Chooses at random among the moves that are within `margin` of the best."""

    def __init__(self, seed: int | None, margin: float) -> None:
        self._rng, self._margin = Random(seed), margin

    def varied(self, root: RootSearch, best: Finding, depth: int, limits: Limits) -> Finding:
        """The finding, with the line of a random move that is good enough. The value stays.

        What the best move is proved to give is not traded for an estimate.
        """
        side, actions, settings = root.side, root.actions(), root.settings
        enough, needs_proof = Score(best.value, best.mate, best.secure), False
        if self._margin:
            enough = Score(best.value - side * self._margin, -side * MATE, False)
            worst = settings.floor if side > 0 else settings.ceiling
            needs_proof = best.secure and side * enough.value > side * worst
        moves, chosen = list(range(len(actions))), place_of(best.line[0], actions)
        self._rng.shuffle(moves)
        for move in moves:
            if move == chosen:
                break
            if not root.reaches(move, enough, depth, limits):
                continue
            other = root.search(depth, limits, move, whole_line=True)
            if other.secure or not needs_proof:
                values = best.values
                if values and values[actions[move]] == best.value:
                    values = {actions[move]: best.value} | values
                return best._replace(line=other.line, values=values)
        return best

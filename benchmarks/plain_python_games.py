"""Games in plain Python with no optional hooks: `decide` against easyAI with its table.

Both solve each position through the very same rule methods, and easyAI gets `unmake_move`, so it
copies nothing. The second comparison tells both that nothing beats a win: `utility_bounds` for us,
`win_score` for easyAI. Times are CPU, the best of a few runs. "Rules alone" is what our search's
calls to the rule methods take when they are replayed with no search around them.
"""

import argparse
import copy
from collections import deque
from functools import partial
from itertools import starmap
from math import inf
from operator import call
from time import process_time

from easyAI import Negamax, TranspositionTable, TwoPlayerGame

from planner import Game, Player, decide


class InARow(Game):
    """A state is (cells, mover, whether the last move won). With `gravity`, stones fall."""

    def __init__(self, width, height, length, gravity=False, opening=()):
        self.width, self.gravity = width, gravity
        lines = [
            [(x + step * dx, y + step * dy) for step in range(length)]
            for x in range(width)
            for y in range(height)
            for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))
        ]
        lines = [
            [y * width + x for x, y in line]
            for line in lines
            if all(0 <= x < width and 0 <= y < height for x, y in line)
        ]
        self.lines = [[line for line in lines if cell in line] for cell in range(width * height)]
        self.initial = ((0,) * (width * height), 1, False)
        for cell in opening:
            self.initial = self.result(self.initial, cell)
        self.plies = width * height - len(opening)

    def to_move(self, state):
        return Player.MAX if state[1] == 1 else Player.MIN

    def actions(self, state):
        cells, width = state[0], self.width
        empty = [cell for cell, mark in enumerate(cells) if not mark]
        return [c for c in empty if c < width or cells[c - width]] if self.gravity else empty

    def result(self, state, action):
        cells, mover, _ = state
        cells = (*cells[:action], mover, *cells[action + 1 :])
        won = any(all(cells[cell] == mover for cell in line) for line in self.lines[action])
        return cells, -mover, won

    def is_terminal(self, state):
        return state[2] or 0 not in state[0]

    def utility(self, state):
        return -state[1] if state[2] else 0


class Nim(Game):
    """A move says what is left of a heap, so the largest take is listed first."""

    def __init__(self, *heaps):
        self.initial, self.plies = (heaps, 1), sum(heaps)

    def to_move(self, state):
        return Player.MAX if state[1] == 1 else Player.MIN

    def actions(self, state):
        return [(heap, left) for heap, size in enumerate(state[0]) for left in range(size)]

    def result(self, state, action):
        (heaps, mover), (heap, left) = state, action
        return (*heaps[:heap], left, *heaps[heap + 1 :]), -mover

    def is_terminal(self, state):
        return not any(state[0])

    def utility(self, state):
        return -state[1]


class LeastFirstNim(Nim):
    def actions(self, state):
        heaps = enumerate(state[0])
        return [(heap, size - take) for heap, size in heaps for take in range(1, size + 1)]


class ForEasyAI(TwoPlayerGame):
    def __init__(self, game):
        self.game, self.states, self.current_player = game, [game.initial], 1

    def possible_moves(self):
        return self.game.actions(self.states[-1])

    def make_move(self, move):
        self.states.append(self.game.result(self.states[-1], move))

    def unmake_move(self, move):
        self.states.pop()

    def is_over(self):
        return self.game.is_terminal(self.states[-1])

    def scoring(self):
        return 100 * self.states[-1][1] * self.game.utility(self.states[-1])

    def ttentry(self):
        return self.states[-1]


GAMES = {
    "tic-tac-toe": InARow(3, 3, 3),
    "4 x 3, three in a row": InARow(4, 3, 3),
    "4 x 4 Connect Four": InARow(4, 4, 4, gravity=True),
    "5 x 4 Connect Four, 4 played": InARow(5, 4, 4, gravity=True, opening=(2, 7, 1, 3)),
    "Nim 1 3 5 7, least first": LeastFirstNim(1, 3, 5, 7),
    "Nim 3 4 5 6, least first": LeastFirstNim(3, 4, 5, 6),
    "Nim 1 3 5 7, largest first": Nim(1, 3, 5, 7),
    "Nim 3 4 5 6, largest first": Nim(3, 4, 5, 6),
}


def ours(game, bounded):
    game.utility_bounds = (-1, 1) if bounded else None
    decision = decide(game)
    return decision.value, len(decision.line)


def theirs(game, bounded):
    player = Negamax(game.plies, win_score=100 if bounded else inf, tt=TranspositionTable())
    player(ForEasyAI(game))
    value = game.initial[1] * ((player.alpha > 0) - (player.alpha < 0))
    # It adds a thousandth to a win for each ply of depth that is left.
    return value, game.plies - round(10 * (abs(player.alpha) - 100))


def rule_calls(game, bounded):
    calls, spy = [], copy.copy(game)

    def note(*request):
        calls.append(request)
        return call(*request)

    for rule in "to_move", "actions", "result", "is_terminal", "utility":
        setattr(spy, rule, partial(note, getattr(game, rule)))
    ours(spy, bounded)
    return calls


def replay(calls):
    deque(starmap(call, calls), maxlen=0)


def best_times(repeats, *jobs):
    """In milliseconds. The jobs take turns, so that a machine that drifts slows all of them."""
    best = [inf] * len(jobs)
    for _ in range(repeats):
        for number, job in enumerate(jobs):
            started = process_time()
            job()
            best[number] = min(best[number], 1000 * (process_time() - started))
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    for bounded in False, True:
        title = "with bounds" if bounded else "no hooks"
        print(f"{title:<29}  ours, ms  easyAI, ms  speed-up  rules alone, ms  plies to the win")
        for name, game in GAMES.items():
            (value, plies), (their_value, their_plies) = ours(game, bounded), theirs(game, bounded)
            if value != their_value:
                raise SystemExit(f"{name}: the values differ: {value} and {their_value}")
            jobs = [partial(solve, game, bounded) for solve in (ours, theirs)]
            mine, peer, rules = best_times(
                repeats, *jobs, partial(replay, rule_calls(game, bounded))
            )
            length = f"  {plies}; easyAI says {their_plies}" if value else ""
            print(
                f"{name:<29} {mine:>9.1f} {peer:>11.1f} {peer / mine:>9.2f} {rules:>16.1f}{length}"
            )
        print()


if __name__ == "__main__":
    main()

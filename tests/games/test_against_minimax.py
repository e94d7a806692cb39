"""Every way of searching gives the plain minimax value, and a line that attains it."""

import functools
import itertools
import os
import random

import pytest

from planner import Player, decide
from tests.support.random_games import GraphGame, minimax, random_game

ROUNDS = int(os.environ.get("PLANNER_TEST_ROUNDS", "120"))
ORDERINGS = [False, True, ["previous"], ["killers", "history"], ["game"]]
TABLES = [{"table": False}, {"table": True}, {"table_size": 4}]
WAYS = [
    {"algorithm": "minimax", "table": False},
    {"algorithm": "minimax"},
    *({"ordering": ordering, **table} for ordering, table in itertools.product(ORDERINGS, TABLES)),
]


def ways_for(game):
    """Without a real table, a whole game of many states takes too long."""
    small = len(game.nodes) < 16
    return [way for way in WAYS if small or (way.get("table", True) and "table_size" not in way)]


def close(value):
    return pytest.approx(value, abs=1e-9)


def check_line(game, score, decision, depth):
    """Each action of the line keeps the value, and the line is as long as it can be."""
    assert decision.line[0] == decision.action
    state = game.initial
    for action in decision.line:
        state, depth = game.result(state, action), depth and depth - 1
        assert score(state, depth)[0] == close(decision.value)
    assert depth == 0 or game.is_terminal(state) or game.to_move(state) is Player.CHANCE


@pytest.mark.parametrize("cyclic", [False, True])
def test_values_and_lines_at_a_depth(cyclic):
    for seed in range(ROUNDS):
        game, depth = random_game(seed, cyclic=cyclic), 1 + seed % 5
        score, values = minimax(game), set()
        for way in WAYS:
            decision = decide(game, depth=depth, prefer_quick=seed % 3 > 0, **way)
            assert decision.value == close(score(0, depth)[0]), (seed, way)
            check_line(game, score, decision, decision.stats.depth)
            values.add(decision.value)
            if decision.exact and not cyclic:
                assert decision.value == close(score(0, None)[0]), (seed, way)
        assert len(values) == 1, f"pruning changed the rounding in game {seed}"


def test_whole_games_are_exact():
    for seed in range(ROUNDS):
        game = random_game(seed)
        score = minimax(game)
        for way in [*ways_for(game), {"time_limit": 60}]:
            decision = decide(game, prefer_quick=seed % 3 > 0, **way)
            assert decision.value == close(score(0, None)[0]), (seed, way)
            assert decision.exact, (seed, way)
            assert decision.stop_reason == "proved"
            if "time_limit" not in way:
                check_line(game, score, decision, None)
            assert score(game.result(0, decision.action), None)[0] == close(decision.value)


@pytest.mark.parametrize("cyclic", [False, True])
def test_wins_are_quickest_and_losses_slowest(cyclic):
    decided = 0
    for seed in range(ROUNDS):
        game = random_game(seed, chance=0, cyclic=cyclic)
        depth = 6 if cyclic else None
        pace = minimax(game)(0, depth)[1]
        if pace:
            decided += 1
            for way in ways_for(game):
                assert len(decide(game, depth=depth, **way).line) == 1000 - abs(pace), (seed, way)
    assert decided > ROUNDS / 10


def test_a_proved_line_does_not_follow_an_estimate_that_happens_to_equal_the_value():
    for seed in 2016, 3443, 5383, 5838, 6350:
        game = random_game(seed, chance=0)
        score, decision = minimax(game), decide(game, time_limit=60, prefer_quick=False)
        for state in itertools.accumulate(decision.line, game.result, initial=0):
            assert score(state, None)[0] == decision.value, seed


class Bounded(GraphGame):
    """Tells a true but loose interval around the value of each state."""

    def value_bounds(self, state):
        rng, value = random.Random(state), self.truth(state, None)[0]
        slack = 1e-9 if any(node[0] is Player.CHANCE for node in self.nodes.values()) else 0
        return value - rng.choice([0, 1, 4]) - slack, value + rng.choice([0, 1, 4]) + slack


def test_value_bounds_change_no_exact_value():
    for seed in range(ROUNDS):
        game = random_game(seed, kind=Bounded)
        game.truth = minimax(game)
        for way in {}, {"ordering": False}, {"prefer_quick": False}, {"time_limit": 60}:
            decision = decide(game, **way)
            assert decision.exact, (seed, way)
            assert decision.value == close(game.truth(0, None)[0]), (seed, way)
            assert game.truth(game.result(0, decision.action), None)[0] == close(decision.value)
        assert decide(game, depth=2).value == close(game.truth(0, 2)[0])


class Noisy(GraphGame):
    def noisy_actions(self, state):
        return self.actions(state)[1::2]


class Threatening(Noisy):
    def must_respond(self, state):
        return state % 3 == 0


def quiet_value(game, state, depth, was_free=False, only=None):
    if game.is_terminal(state):
        return game.utility(state)
    best = max if game.to_move(state) is Player.MAX else min
    must_move = depth > 0 or game.must_respond(state)
    moves = game.actions(state) if must_move else game.noisy_actions(state)
    free = depth > 0 and not was_free and game.must_respond(state)
    below = depth if free else depth - 1
    values = [quiet_value(game, game.result(state, move), below, free) for move in only or moves]
    return best(values if must_move else [game.evaluate(state), *values])


def test_a_win_that_quiescence_proves_comes_with_its_whole_line():
    wins = 0
    for seed in range(4 * ROUNDS):
        game = random_game(seed, chance=0, kind=Noisy)
        decision = decide(game, depth=1 + seed % 4)
        if decision.exact and decision.value in (game.utility_bounds or ()):
            state = functools.reduce(game.result, decision.line, 0)
            if game.is_terminal(state):
                wins += len(decision.line) > decision.stats.depth
            else:  # the loser's line may stop at an estimate that is as bad as a loss
                assert game.evaluate(state) == decision.value, seed
    assert wins > 0
    forced = Noisy({0: (Player.MAX, [1]), 1: (Player.MAX, [3, 2])}, [0, 0, 1, 0], (-1, 1))
    assert decide(forced, time_limit=60).line == decide(forced, depth=1).line == (0, 1)


@pytest.mark.parametrize("kind", [Noisy, Threatening])
def test_quiescence_follows_noisy_moves_or_stands_pat(kind):
    changed = 0
    for seed in range(ROUNDS):
        game, depth = random_game(seed, chance=0, kind=kind), 1 + seed % 3
        expected, plain = quiet_value(game, 0, depth), minimax(game)(0, depth)[0]
        for way in WAYS[::2]:
            decision = decide(game, depth=depth, **way)
            assert decision.value == expected, (seed, way)
            assert quiet_value(game, 0, depth, only=[decision.action]) == expected
            assert not decision.exact or expected == minimax(game)(0, None)[0]
        assert decide(game, depth=depth, quiescence=False).value == plain
        changed += expected != plain
    assert changed > ROUNDS / 10

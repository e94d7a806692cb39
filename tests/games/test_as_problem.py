import functools
import importlib

import pytest

from domains import ConnectFour, Nim, Pig, TicTacToe, TreeGame
from planner import WAIT, Player, UsageError, as_problem, load_plan, solve, verify
from tests.support.random_games import GraphGame, random_game

STRATEGIES = ["dfs", "bfs", "ucs", "ids", "greedy", "astar", "idastar"]


def worst_result(game, plan, player):
    """The least that the player gets by the plan, over everything that the others can do."""

    @functools.cache
    def worst(state):
        if game.is_terminal(state):
            return player * game.utility(state)
        moves = [plan.action(state)] if game.to_move(state) is player else game.actions(state)
        return min(worst(game.result(state, move)) for move in moves)

    return worst(game.initial)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("player", [Player.MAX, Player.MIN])
def test_the_tic_tac_toe_plan_never_loses(strategy, player):
    game = TicTacToe()
    plan = solve(as_problem(game, player=player, at_least=0), strategy=strategy).plan
    assert worst_result(game, plan, player) == 0
    assert (plan.action(game.initial) is WAIT) == (player is Player.MIN)


def test_tic_tac_toe_cannot_be_won_by_force():
    assert solve(as_problem(TicTacToe(), at_least=1)).status == "unsolvable"


def can_force(game, player, at_least):
    won = {s for s, value in enumerate(game.values) if s not in game.nodes}
    won = {state for state in won if player * game.values[state] >= at_least}
    for _ in game.nodes:
        for state, (mover, successors, _) in game.nodes.items():
            if (any if mover is player else all)(each in won for each in successors):
                won.add(state)
    return game.initial in won


@pytest.mark.parametrize("longest_wait", [1, 10_000])
def test_random_games_with_loops_and_dice(longest_wait, monkeypatch):
    module = importlib.import_module("planner.games.as_problem")
    monkeypatch.setattr(module, "LONGEST_WAIT", longest_wait)
    solved = 0
    for seed in range(210):
        game, player = random_game(seed, cyclic=True), (Player.MAX, Player.MIN)[seed % 2]
        at_least = seed % 3 - 1
        problem = as_problem(game, player=player, at_least=at_least)
        plan = solve(problem, strategy=STRATEGIES[seed % 7]).plan
        assert (plan is not None) == can_force(game, player, at_least), seed
        if plan:
            solved += 1
            assert worst_result(game, plan, player) >= at_least
    assert 20 < solved < 190


def test_an_opponent_who_can_stall_is_not_beaten():
    game = GraphGame({0: (Player.MAX, [1]), 1: (Player.MIN, [1, 2])}, [0, 0, 1])
    assert solve(as_problem(game)).status == "unsolvable"
    assert solve(as_problem(Pig(4))).status == "unsolvable"
    with pytest.raises(UsageError, match="not fair"):
        solve(as_problem(game), guarantee="strong-cyclic")


def test_the_plan_reads_as_replies_to_the_opponent():
    plan = solve(as_problem(Nim([1, 1]), player=Player.MIN)).plan
    assert str(plan).splitlines()[:3] == ["Wait", "if opponent plays 1 from 0:", "    1 from 1"]
    assert "opponent plays 1 from 1" in plan.to_dot()


def test_a_finished_game_needs_no_steps_or_has_no_plan():
    game = TicTacToe()
    assert len(solve(as_problem(game, "XXXOO....")).plan) == 0
    assert solve(as_problem(game, "XXXOO....", Player.MIN, 0)).status == "unsolvable"


@pytest.mark.parametrize(
    ("game", "position"),
    [(Nim(), "2 3"), (ConnectFour(), "4455"), (TreeGame(), ""), (TicTacToe(), "01")],
    ids=type,
)
def test_plans_can_be_saved_and_verified(game, position, tmp_path):
    problem = as_problem(game, game.parse(position))
    plan = solve(problem).plan
    plan.save(tmp_path / "plan.json")
    loaded = load_plan(tmp_path / "plan.json", problem)
    verify(problem, loaded)
    assert loaded.action(problem.initial) == plan.action(problem.initial)


@pytest.mark.parametrize("options", [{"player": Player.CHANCE}, {"at_least": "win"}])
def test_bad_options_are_refused(options):
    with pytest.raises(UsageError, match=f"{next(iter(options))} must be"):
        as_problem(TicTacToe(), **options)

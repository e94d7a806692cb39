"""The events of game searches, against homework done by a plain recursion."""

import math
import random
from fractions import Fraction

import pytest
from click.testing import CliRunner

from domains import Pig, TicTacToe, TreeGame
from planner import MonteCarlo, UsageError, decide
from planner.cli import main
from planner.views.trace import sketch
from tests.support.random_games import random_game

NAMED = {"A": {"B": [3, 12, 8], "C": [2, 4, 6], "D": [14, 5, 2]}}


def of_kind(decision, *kinds):
    return [event for event in decision.trace.events if event.kind in kinds]


def by_hand(tree, side, alpha, beta, log):
    if not isinstance(tree, list):
        log.append(("leaf", tree))
        return tree
    best = -side * math.inf
    for place, subtree in enumerate(tree):
        best = side * max(side * best, side * by_hand(subtree, -side, alpha, beta, log))
        if best >= beta if side > 0 else best <= alpha:
            log += [("cutoff", best)] * (place + 1 < len(tree))
            break
        if alpha < best < beta:
            log.append(("alpha" if side > 0 else "beta", best))
            alpha, beta = (best, beta) if side > 0 else (alpha, best)
    return best


def random_tree(rng, depth):
    if depth == 0 or (depth < 4 and rng.random() < 0.2):
        return rng.randint(-4, 4)
    return [random_tree(rng, depth - 1) for _ in range(rng.randint(1, 3))]


@pytest.mark.parametrize("options", [{}, {"time_limit": 60}])
def test_homework_comes_out_as_by_hand(options):
    for seed in range(300):
        tree, log = random_tree(random.Random(seed), 4), []
        value = by_hand(tree, 1, -math.inf, math.inf, log)
        decision = decide(TreeGame(tree), trace=True, **options)
        events = of_kind(decision, "leaf", "cutoff", "alpha", "beta")
        assert [(event.kind, event.numbers["value"]) for event in events] == log, seed
        plain = decide(TreeGame(tree), **options)
        assert (plain.value, plain.stats.nodes) == (value, decision.stats.nodes)


def test_the_textbook_tree_takes_eleven_nodes_unless_asked_otherwise():
    assert decide(TreeGame()).stats.nodes == 11
    assert decide(TreeGame(), algorithm="minimax").stats.nodes == 13
    assert decide(TreeGame(), table=True, ordering=True).stats.nodes != 11
    assert "11 nodes" in CliRunner().invoke(main, "decide tree").output


def test_lists_that_are_shared_too_often_keep_the_table():
    tree = [1, 2]
    for _ in range(60):
        tree = [tree, tree]
    assert decide(TreeGame(tree)).value == 2


def test_named_nodes_and_the_reason_for_a_cut():
    decision = decide(TreeGame(NAMED), trace=True)
    (cut,) = of_kind(decision, "cutoff")
    assert (str(cut.state), cut.pruned) == ("C", (1, 2))
    assert "at most 2, and MAX can already get 3 (alpha)" in cut.text
    assert decision.trace.events[-1].text == "The value for MAX is 3, and the move is B."
    assert decide(TreeGame({"MIN": {"x": 4, "y": {"z": 2}}})).value == 2
    assert "alpha-beta on TreeGame" in decision._repr_html_()


def test_chances_may_be_fractions():
    game = TreeGame({"chance": [("1/3", 3), (Fraction(2, 3), 9)]})
    for state in game.initial, game.parse('{"chance": [(1/3, 3), ("2/3", 9)]}'):
        (average,) = of_kind(decide(game, state, trace=True), "average")
        assert average.text.endswith("1/3 × 3 + 2/3 × 9 = 7.")  # noqa: RUF001
    for text, fault in ("[1/0]", "not a tree"), ('{"chance": [("half", 1)]}', "not a probability"):
        with pytest.raises(UsageError, match=fault):
            game.parse(text)


@pytest.mark.parametrize("algorithm", ["alphabeta", "minimax"])
def test_every_visit_and_every_pruning_has_its_event(algorithm):
    for seed in range(100):
        decision = decide(random_game(seed), algorithm=algorithm, depth=4, trace=True)
        nodes = decision.trace.nodes
        assert len(of_kind(decision, "leaf", "return", "average")) == len(nodes)
        probes = [event for event in decision.trace.events if "a probe" in event.text]
        assert len(of_kind(decision, "cutoff")) + len(probes) == sum(bool(n.pruned) for n in nodes)


@pytest.mark.parametrize("game", [TicTacToe(), Pig()])
def test_mcts_shows_four_phases_and_plays_the_same(game):
    options = {"algorithm": "mcts", "simulations": 80, "seed": 3}
    decision = decide(game, trace=True, **options)
    plain = decide(game, **options)
    assert (decision.line, decision.value) == (plain.line, plain.value)
    kinds = [event.kind for event in decision.trace.events]
    assert kinds[:5] == ["start", "select", "expand", "simulate", "backpropagate"]
    assert kinds.count("simulate") == kinds.count("backpropagate") == 80


def test_the_ucb_values_are_the_textbooks():
    player = MonteCarlo(TicTacToe(), seed=1, exploration=1.4, prove=False)
    decision = player.decide(simulations=40, trace=True)
    at_root = [x for x in of_kind(decision, "select") if x.state == TicTacToe().initial][9:]
    assert len(at_root) == 31
    for event in at_root:
        total = event.numbers["simulation"] - 1
        for row in event.frontier:
            wins, visits, ucb = row.numbers.values()
            assert ucb == pytest.approx(wins / visits + 1.4 * math.sqrt(math.log(total) / visits))
        assert event.numbers["UCB"] == max(row.numbers["UCB"] for row in event.frontier)


@pytest.mark.parametrize("size", ["MOST_EVENTS", "MOST_PARTS"])
@pytest.mark.parametrize("options", [{"depth": 4}, {"algorithm": "mcts", "seed": 0}])
def test_a_long_trace_is_cut_off(options, size, monkeypatch):
    for most in range(20, 28):
        monkeypatch.setattr(sketch, size, most)
        decision = decide(TicTacToe(), trace=True, **options)
        assert [event.kind for event in decision.trace.events[-2:]] == ["truncated", "finish"]
        assert decision.value == decide(TicTacToe(), **options).value

import shutil

import pytest

from domains import TicTacToe, TreeGame
from planner import Player, decide
from planner.games.minimax import trace as trace_module
from tests.support.random_games import random_game


def test_the_textbook_tree_shows_its_windows_and_its_pruning():
    decision = decide(TreeGame(), table=False, ordering=False, trace=True)
    root = decision.trace.nodes[0]
    assert len(decision.trace.nodes) == decision.stats.nodes == 11
    assert (root.player, root.lower, root.best.action) == (Player.MAX, 3, 0)
    second = root.children[1]
    assert (second.player, second.alpha, second.upper, second.pruned) == (Player.MIN, 3, 2, [1, 2])
    dot = decision.trace.to_dot()
    assert [x.label for x in decision.trace.to_diagram().vertices if x.look == "pruned"] == [
        "4",
        "6",
    ]
    assert "value ≤ 2\nα=3\nβ=∞" in [x.note for x in decision.trace.to_diagram().vertices]  # noqa: RUF001
    assert "not searched" not in dot
    assert decide(TicTacToe(), depth=1, trace=True).trace.to_dot().count("not searched") == 9


def test_chance_nodes_show_their_probabilities():
    dot = decide(TreeGame([{"chance": [(0.25, 4), (0.75, 8)]}]), trace=True).trace.to_dot()
    assert r"value 7\nα=" in dot  # noqa: RUF001
    assert "p=0.25" in dot


def test_tracing_changes_no_value_and_accounts_for_every_move():
    for seed in range(60):
        game = random_game(seed)
        traced = decide(game, depth=4, trace=True)
        assert traced.value == decide(game, depth=4).value
        for node in traced.trace.nodes:
            if node.player is not None:
                moves = {child.action for child in node.children} | set(node.pruned)
                assert moves == set(game.actions(node.state))


def test_a_large_trace_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr(trace_module, "MOST_NODES", 20)
    trace = decide(TicTacToe(), depth=4, trace=True).trace
    assert len(trace.nodes[0].children) == 9
    assert len(trace.nodes) < 30
    assert "too many nodes" in trace.to_dot()


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_awkward_names_stay_text(tmp_path):
    class Awkward(TreeGame):
        def describe(self, state):
            return '<b>a:"\\N é'

        def describe_action(self, state, action):
            return '"]; x -> y'

    decide(Awkward(), trace=True).trace.save(tmp_path / "trace.svg")
    picture = (tmp_path / "trace.svg").read_text(encoding="utf-8")
    assert "&lt;b&gt;a:&quot;\\N é" in picture
    assert "<title>x</title>" not in picture

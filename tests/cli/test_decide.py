import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from planner.cli import main


def decide(*words):
    return CliRunner().invoke(main, ["decide", *words])


def test_the_analysis_of_a_position():
    done = decide("tic-tac-toe", "XX.OO....")
    assert done.exit_code == 0
    assert "value:   1 for MAX (exact)" in done.stdout
    assert "stopped: proved" in done.stdout


def test_json_has_the_textbook_node_count():
    plain = ["--no-table", "--no-ordering", "--no-prefer-quick"]
    found = json.loads(decide("tic-tac-toe", "--json", *plain).stdout)
    assert (found["value"], found["exact"], found["stats"]["nodes"]) == (0, True, 18_297)
    assert (found["player"], len(found["line"])) == ("MAX", 9)
    assert found["action"] == found["line"][0]


def test_a_position_needs_no_quotes_and_the_line_is_in_the_games_notation():
    pytest.importorskip("chess")
    words = ["chess", "6k1/5ppp/8/8/8/8/8/R3K3", "w", "-", "-", "0", "1", "--json"]
    assert json.loads(decide(*words).stdout)["line"] == ["Ra8#"]


def test_feature_shares_and_a_chance_node():
    words = ["backgammon", "sGfwATDgc/ABMA", "--depth", "1", "--features"]
    found = json.loads(decide(*words, "--json").stdout)
    assert (found["player"], found["action"]) == ("CHANCE", None)
    assert found["features"]["home points"] < 0
    assert "home points" in decide(*words).stdout


def test_the_searched_tree_is_drawn(tmp_path):
    assert decide("tic-tac-toe", "XOX.O.X..", "--trace", str(tmp_path / "t.dot")).exit_code == 0
    assert "->" in (tmp_path / "t.dot").read_text()


def test_a_game_that_is_too_large_gets_a_time_limit(monkeypatch):
    monkeypatch.setattr("planner.cli.decide.DEFAULT_SECONDS", 0.05)
    assert json.loads(decide("backgammon", "3-1", "--json").stdout)["stop_reason"] == "time"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tic-tac-to"], "did you mean tic-tac-toe"),
        (["tic-tac-toe", "XXXOO...."], "the game is over"),
        (["backgammon", "what"], "not a backgammon position"),
        (["tic-tac-toe", "--depth", "0"], "depth must be"),
        (["tic-tac-toe", "--time-limit", "nan"], "time_limit must be"),
        (["tic-tac-toe", "-o", "tree.json"], "end its name in"),
        (["tic-tac-toe", "-o", "no/such/folder/tree.dot"], "no folder"),
        (["connect-four", "--features"], "WeightedFeatures"),
    ],
)
def test_bad_input_is_explained(words, message):
    done = decide(*words)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_without_python_chess_only_chess_is_missing():
    script = (
        "import sys; sys.modules['chess'] = None; from domains import *; Backgammon();"
        "from planner.cli import main; main(['decide', 'chess'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install 'andor-planner[chess]'" in done.stderr

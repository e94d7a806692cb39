import json
import os
from random import Random

import pytest
from click.testing import CliRunner

from planner import Game, ModelError, PlannerError, Player, UsageError
from planner.cli import main
from tests.support.recorded_games import knightly_pgn

learn = pytest.importorskip("planner.learn", exc_type=ImportError)
torch = pytest.importorskip("torch")
chess = pytest.importorskip("chess")

TINY = {"channels": 8, "blocks": 1}


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


class Grab(Game):
    """Ten cells in two rows. The mover takes one of the free cells, and wins with the highest."""

    initial = ()
    utility_bounds = (-1, 1)

    def to_move(self, state):
        return [Player.CHANCE, Player.CHANCE, Player.CHANCE, Player.MIN][len(state)]

    def actions(self, state):
        return [cell for cell in range(10) if cell not in state]

    def chances(self, state):
        return [(cell, 1 / (10 - len(state))) for cell in self.actions(state)]

    def result(self, state, action):
        return (*state, action)

    def is_terminal(self, state):
        return len(state) == 4

    def utility(self, state):
        return -1 if state[3] == max(self.actions(state[:3])) else 1


class Cells(learn.Encoding):
    name, height, width, plane_count = "cells", 2, 5, 1

    def planes(self, state):
        return [sum(1 << cell for cell in state)]

    def locate(self, state, actions):
        return [(cell, cell, 0) for cell in actions]


def grab_games(count, choose=max):
    rng = Random(1)
    for _ in range(count):
        taken = rng.sample(range(10), 3)
        yield learn.replay(Grab(), [*taken, choose(Grab().actions(taken))])


@pytest.fixture(scope="module")
def trained():
    return learn.train(grab_games(200), Cells(), epochs=80, held_out=0.2, **TINY)


def test_another_game_learns_moves_and_values_through_its_encoding(trained):
    predictor, report = trained
    assert report.training_games + report.held_out_games == 200
    assert report.held_out_games in (39, 40, 41)
    assert report.accuracy > 0.9
    probabilities, value = predictor.predict((9, 0, 1), [2, 8, 7])
    assert sum(probabilities) == pytest.approx(1)
    assert max(probabilities) == probabilities[1]
    assert value > 0.3  # for the mover, who is MIN


def test_held_out_games_are_not_learned():
    rng = Random(0)
    games = grab_games(60, rng.choice)
    _, report = learn.train(games, Cells(), epochs=150, held_out=0.5, channels=16, blocks=1)
    assert report.accuracy < 0.45


def test_a_seed_fixes_the_network_and_a_time_limit_ends_the_run():
    def prediction(seed):
        predictor, _ = learn.train(grab_games(10), Cells(), seed=seed, **TINY)
        return predictor.predict((0, 1, 2), [3, 4])

    assert prediction(1) == prediction(1) != prediction(2)
    _, report = learn.train(grab_games(10), Cells(), epochs=1e9, time_limit=0.1, held_out=0)
    assert report.epochs < 1e6
    assert report.accuracy is None


@pytest.mark.parametrize(
    "option", [{"epochs": 0}, {"held_out": 1}, {"time_limit": float("nan")}, {"channels": 0}]
)
def test_bad_options_are_named(option):
    with pytest.raises(UsageError, match=next(iter(option))):
        learn.train(grab_games(3), Cells(), **option)


@pytest.mark.parametrize(
    ("hook", "answer"), [("planes", []), ("planes", [-1]), ("locate", [(0, 10, 0)]), ("locate", [])]
)
def test_a_faulty_encoding_is_named(hook, answer):
    encoding = Cells()
    setattr(encoding, hook, lambda *_: answer)
    with pytest.raises(ModelError, match=f"Cells.{hook}"):
        learn.train(grab_games(3), encoding)


def test_a_checkpoint_gives_the_same_predictions(trained, tmp_path):
    trained[0].save(path := tmp_path / "net.pt")
    loaded = learn.load_predictor(path, Cells())
    assert loaded.predict((1, 2, 3), [0, 9]) == trained[0].predict((1, 2, 3), [0, 9])
    with pytest.raises(UsageError, match="trained with the encoding 'cells'"):
        learn.load_predictor(path)
    with pytest.raises(PlannerError, match="cannot write"):
        loaded.save(tmp_path / "nowhere" / "net.pt")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2.*upgrade"),
        ({"format": "other"}, "not a network"),
        ({"weights": {"stem": 1}}, "damaged"),
        ({"sizes": None}, "damaged"),
    ],
)
def test_foreign_checkpoints_are_refused(trained, tmp_path, change, message):
    trained[0].save(path := tmp_path / "net.pt")
    torch.save(torch.load(path) | change, path)
    with pytest.raises(UsageError, match=message):
        learn.load_predictor(path, Cells())


def test_loading_runs_no_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"format": "andor-network", "weights": MakesAFolder()}, tmp_path / "net.pt")
    with pytest.raises(UsageError, match="not a network"):
        learn.load_predictor(tmp_path / "net.pt")
    assert not (tmp_path / "ran").exists()


def test_chess_looks_the_same_from_both_sides_and_tells_moves_apart():
    from planner.learn.chess_encoding import Position

    encoding = learn.ChessEncoding()
    board = chess.Board("r3k2r/1P6/8/3pP3/8/2n5/8/R3K2R w KQq d6 0 2")
    white = Position(board, [chess.Move.from_uci("d7d5")])
    black = Position(board.mirror(), [chess.Move.from_uci("d2d4")])
    planes = zip(encoding.planes(white), encoding.planes(black), strict=True)
    assert [pair for pair in planes if pair[0] != pair[1]] == [(chess.BB_ALL, 0)]  # whose turn
    ours, theirs = (set(encoding.locate(p, [*p.board.legal_moves])) for p in (white, black))
    assert ours == theirs
    assert len(ours) == board.legal_moves.count()


def test_the_command_trains_a_network_that_has_learned(tmp_path):
    (pgn := tmp_path / "games.pgn").write_text(knightly_pgn(30) + '[Event "?"]\n1. e5 *')
    command = ["train", str(pgn), "-o", str(tmp_path / "net.pt"), "--channels=8", "--blocks=1"]
    result = CliRunner().invoke(main, [*command, "--epochs=15", "--held-out=0.1", "--json"])
    assert result.exit_code == 0, result.output
    report = json.loads(result.stdout)
    assert report["skipped"] == {"broken": 1}
    assert (report["training_games"], report["held_out_games"]) == (27, 3)
    assert "training: 100%" in result.stderr

    from domains import Chess

    state = Chess().parse("1. e4 d5")
    moves = Chess().actions(state)
    probabilities, _ = learn.load_predictor(tmp_path / "net.pt").predict(state, moves)
    knights = [state.board.san(move).startswith("N") for move in moves]
    share = sum(p for p, knight in zip(probabilities, knights, strict=True) if knight)
    assert share > 2 * sum(knights) / len(moves)
    for search in (["--algorithm=mcts", "--simulations=1"], ["--depth=1"]):
        network = f"--network={tmp_path / 'net.pt'}"
        result = CliRunner().invoke(main, ["decide", "chess", "e4 d5", network, "--json", *search])
        assert result.exit_code == 0, result.output
        if "--depth=1" not in search:
            favourite = moves[probabilities.index(max(probabilities))]
            assert json.loads(result.stdout)["action"] == state.board.san(favourite)
    result = CliRunner().invoke(main, ["decide", "nim", network, "--algorithm=mcts"])
    assert (result.exit_code, "plays chess" in result.stderr) == (2, True)
    assert "accuracy" in CliRunner().invoke(main, [*command, "--max-games=2"]).stdout

    result = CliRunner().invoke(main, ["train", str(pgn), "-o", str(pgn)])
    assert (result.exit_code, pgn.read_text()[:7]) == (2, "[Result")

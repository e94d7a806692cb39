import math

import pytest

from planner import PlannerError, UsageError

learn = pytest.importorskip("planner.learn", exc_type=ImportError)
torch = pytest.importorskip("torch")

ABSURD = {"huge": 10**400, "long": 10**5000, "low": -(10**5000), "inf": math.inf, "nan": math.nan}


@pytest.fixture
def train(tmp_path):
    (tmp_path / "games.pgn").write_text("1. f3 e5 2. g4 Qh4# 0-1\n")
    games, small = learn.PgnFile(tmp_path / "games.pgn"), {"channels": 2, "blocks": 0}
    return lambda **options: learn.train(games, learn.ChessEncoding(), **small | options)


@pytest.mark.parametrize("name", ["epochs", "held_out", "channels", "blocks", "seed"])
@pytest.mark.parametrize("value", ABSURD)
def test_an_absurd_option_is_named(train, name, value):
    with pytest.raises(UsageError, match=name):
        train(**{name: ABSURD[value]})


def test_a_bound_beyond_floats_is_no_bound(train):
    assert train(time_limit=10**400, epochs=1)[1].epochs == 1
    assert train(time_limit=0.01, epochs=1e308)[1].training_games == 1


@pytest.mark.parametrize("key", ["version", "encoding", "channels", "blocks", "planes"])
def test_an_absurd_checkpoint_is_named(train, tmp_path, key):
    path = tmp_path / "network.pt"
    train()[0].save(path)
    checkpoint = torch.load(path)
    for value in (10**400, math.inf, math.nan):
        (checkpoint if key in checkpoint else checkpoint["sizes"])[key] = value
        torch.save(checkpoint, path)
        with pytest.raises(PlannerError, match=r"network\.pt"):
            learn.load_predictor(path)

import pytest

from planner import UsageError

learn = pytest.importorskip("planner.learn", exc_type=ImportError)

GOOD = '[Event "Café"]\n[Result "0-1"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n'
MOVES = ["f2f3", "e7e5", "g2g4", "d8h4"]


def read(tmp_path, content):
    path = tmp_path / "games.pgn"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    games = learn.PgnFile(path)
    return [list(game) for game in games], games


def played(game):
    return [example.played.uci() for example in game]


@pytest.mark.parametrize(
    "content",
    [
        GOOD.encode("utf-8-sig"),
        GOOD.encode("latin-1"),
        GOOD.encode("utf-16"),
        GOOD.replace("\n", "\r\n"),
        GOOD.replace("\n", "\r"),
        GOOD.replace("\n", " "),
        GOOD.replace("Café", 'a "b" \\" x] { ;'),
        GOOD.replace("e5", "{a ( comment\n\n[%clk 0:01] 1-0\n} 1... e5 ; more { e4\n"),
        GOOD.replace("e5", "(1. e4 {)} e5 (1... c5 --) 1-0) e5!? $14 +-"),
        GOOD.replace("2. g4", "\n\n%escape\n2.g4??"),
        GOOD.replace("# 0-1", "#"),
        GOOD.replace("[Result", '[Variant "Standard"]\n\n[Result'),
        "{hello} f3 e5 g4 Qh4 0-1 {goodbye}\n",
    ],
)
def test_every_spelling_gives_the_same_games(tmp_path, content):
    games, source = read(tmp_path, content * 2)
    assert [played(game) for game in games] == [MOVES, MOVES]
    assert [example.outcome for example in games[1]] == [-1, 1, -1, 1]
    assert not source.skipped


@pytest.mark.parametrize(
    ("bad", "kind"),
    [
        (GOOD.replace("g4", "Ke3"), "broken"),
        (GOOD.replace("f3", "Zf3"), "broken"),
        (GOOD.replace("Qh4#", "Qh9"), "broken"),
        (GOOD.replace("f3", "--"), "broken"),
        (GOOD.replace("e5", "e5 {open"), "broken"),
        (GOOD.replace("e5", "e5 (d5"), "broken"),
        (GOOD.replace("e5", "e5 )"), "broken"),
        ('[FEN "nonsense"]\n' + GOOD, "broken"),
        ('[FEN "8/8/8/8/8/8/4P3/8 w - - 0 1"]\n1. e4 *\n', "broken"),
        ('[Variant "Atomic"]\n' + GOOD, "variant"),
        ('[Variant "Chess960"]\n' + GOOD, "variant"),
        ('[Event "?"]\n\n1-0\n', "empty"),
    ],
)
def test_a_bad_game_is_counted_and_costs_no_other(tmp_path, bad, kind):
    games, source = read(tmp_path, GOOD + bad + GOOD)
    assert [played(game) for game in games] == [MOVES, MOVES]
    assert source.skipped == {kind: 1}
    assert "line 6" in source.describe_skipped()


def test_set_up_positions_castling_with_zeros_and_unknown_results(tmp_path):
    text = '[FEN "4k3/P7/8/8/8/8/8/4K2R w K - 0 1"]\n1. 0-0 Kd7 2. a8=N *\n1. e4 ½-½'
    (first, second), _ = read(tmp_path, text)
    assert played(first) == ["e1g1", "e8d7", "a7a8n"]
    assert [example.outcome for example in first + second] == [None, None, None, 0]


def test_a_file_without_games_says_why(tmp_path):
    with pytest.raises(UsageError, match=r"no games.*1 broken.*line 1.*'hello'"):
        read(tmp_path, "hello world")
    with pytest.raises(UsageError, match="cannot read"):
        list(learn.PgnFile(tmp_path / "missing.pgn"))


@pytest.mark.shared
def test_agrees_with_python_chess_on_real_games(shared):
    import chess.pgn

    path = shared / "games/chess/human-games.pgn"
    with open(path) as file:
        for _, game in zip(range(15), learn.PgnFile(path), strict=False):
            assert [move for _, _, move, _ in game] == [*chess.pgn.read_game(file).mainline_moves()]


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        ("Nf3*", None),
        ("Nf3!*", None),
        ("Nf3 +-*", None),
        ("Nf31-0", 1),
        ("Nf3+-1-0", 1),
        ("Nf3+0-1", -1),
        ("Nf31/2-1/2", 0),
        ("Nf3½-½", 0),
        ("Nf3$11-0", 1),
        ("Nf3$10 1-0", 1),
        *((f"Nf3{mark} 1-0", 1) for mark in ("±", "∞", "⩲", "□", "‼", "+-", "-+", "+/-", "=", "…")),
    ],
)
def test_a_result_or_a_mark_may_be_glued_to_a_move(tmp_path, ending, outcome):
    games, source = read(tmp_path, f"1.e4 e52.{ending}\n" * 2)
    assert [played(game) for game in games] == [["e2e4", "e7e5", "g1f3"]] * 2
    assert [game[0].outcome for game in games] == [outcome] * 2
    assert not source.skipped


@pytest.mark.parametrize(
    ("ending", "move"),
    [
        ("0-0-01-0", "e1c1"),
        ("0-01-0", "e1g1"),
        ("O-O1-0", "e1g1"),
        ("Ra1-b11-0", "a1b1"),
        ("b8=Q+1-0", "b7b8q"),
        ("b8=N= 1-0", "b7b8n"),
        ("exd6e.p. 1-0", "e5d6"),
    ],
)
def test_a_glued_result_takes_no_part_of_the_move(tmp_path, ending, move):
    [game], _ = read(tmp_path, f'[FEN "4k3/1P6/8/3pP3/8/8/8/R3K2R w KQ d6 0 1"]\n1. {ending}')
    assert (played(game), game[0].outcome) == ([move], 1)


def test_a_file_may_join_latin_1_and_utf_8(tmp_path):
    games, _ = read(tmp_path, GOOD.encode("latin-1") + "1. e4 ± ½-½".encode("utf-8-sig"))
    assert [game[0].outcome for game in games] == [-1, 0]

import json
import os
import pickle
import random

import pytest

from planner import Player, UsageError, decide

chess = pytest.importorskip("chess")

from domains import Chess  # noqa: E402

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


def named(game, state, moves):
    return [game.describe_action(state, move) for move in moves]


def test_random_games_end_when_and_how_python_chess_says():
    game, rng, endings = Chess(), random.Random(1), set()
    starts = ["4k3/8/8/8/8/8/8/R3K2R w KQ - 70 40", "7k/8/6K1/8/8/p7/P7/5n2 w - - 0 1"]
    for fen in [*starts * 12, KIWIPETE, *["7k/8/6K1/8/8/8/8/1RRRR3 w - - 0 1"] * 4]:
        board, state = chess.Board(fen), game.parse(fen)
        while not (board.is_game_over() or board.is_repetition(3) or board.halfmove_clock >= 100):
            assert not game.is_terminal(state)
            move = rng.choice(game.actions(state))
            board.push(move)
            state = game.result(state, move)
        assert game.is_terminal(state)
        assert state.board == board
        assert state == game.state_of(board)
        assert state.recent_moves == tuple(board.move_stack[-8:])
        assert game.utility(state) == {"1-0": 1, "0-1": -1}.get(board.result(), 0)
        endings.add(state.ending())
    assert {"checkmate", "the fifty-move rule", "threefold repetition"} <= endings


def test_a_state_cannot_be_changed_through_its_board_and_survives_pickling():
    game = Chess()
    state = game.parse("1. e4")
    state.board.push_san("e5")
    assert game.to_move(state) is Player.MIN
    assert {state: 1}[pickle.loads(pickle.dumps(state))] == 1


def test_keys_differ_exactly_where_futures_can():
    game = Chess()
    assert game.key(game.parse("Nf3 Nf6 Ng1 Ng8")) != game.key(game.initial)
    assert game.key(game.parse("Nf3 Nf6 Nc3 e6")) == game.key(game.parse("Nc3 Nf6 Nf3 e6"))
    assert game.parse("e4 Nf6 e5 d5") != game.parse("e4 d5 e5 Nf6")  # en passant


def test_a_lost_castling_right_starts_the_count_of_repetitions_again():
    game = Chess()
    there_and_back = " Ke2 Ke7 Ke1 Ke8"
    assert not game.is_terminal(game.parse("e4 e5" + there_and_back * 2))
    assert game.parse("e4 e5" + there_and_back * 2 + " Ke2 Ke7").ending() == "threefold repetition"


def test_mate_on_the_hundredth_ply_is_mate():
    game = Chess()
    assert game.utility(game.parse("7k/8/6K1/8/8/8/8/R7 w - - 99 80 moves Ra8")) == 1


def test_the_classic_order():
    game = Chess("4k3/8/2p1r3/3p4/1N6/8/7P/7K w - - 0 1")
    order = named(game, game.initial, game.order(game.initial, game.actions(game.initial)))
    assert set(order[:2]) == {"Nxc6", "Nxd5"}
    assert set(order[-3:]) == {"Nd3", "Nc2", "Na2"}
    assert order.index("h4") < order.index("Kg1")


@pytest.mark.parametrize(
    ("kind", "place", "moves"),
    [
        ("captures", slice(0, 1), {"Nxa4"}),
        ("threats", slice(0, 1), {"Nd5"}),
        ("forward", slice(0, 6), {"Nxa4", "Nb5", "Nd5", "Ne4", "Kh2", "Kg2"}),
        ("backward", slice(-4, None), {"Na2", "Nb1", "Nd1", "Ne2"}),
    ],
)
def test_each_kind_of_ordering_works_alone(kind, place, moves):
    game = Chess("7k/4r3/8/8/p7/2N5/8/7K w - - 0 1", ordering=[kind])
    order = game.order(game.initial, game.actions(game.initial))
    assert set(named(game, game.initial, order)[place]) == moves


@pytest.mark.parametrize(
    ("fen", "noisy"),
    [
        ("4k3/8/2p5/3p4/6p1/8/8/3QK3 w - - 0 1", ["Qxg4"]),  # not the guarded pawn
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 2", ["exd6"]),
        ("4k3/8/8/8/8/8/p7/4K3 b - - 0 1", ["a1=Q+"]),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", ["Ra8#"]),
        ("6k1/5pp1/7p/8/8/8/8/R3K3 w - - 0 1", []),  # a mere check
        ("4k3/4r3/8/8/3p4/8/4N3/4K3 w - - 0 1", []),  # pinned
    ],
)
def test_quiescence_follows_mates_and_the_legal_captures_that_lose_nothing(fen, noisy):
    game = Chess(fen)
    assert named(game, game.initial, game.noisy_actions(game.initial)) == noisy
    assert Chess(quiescence=False).noisy_actions(game.initial) == []


def test_the_evaluation_favours_neither_colour():
    game, rng = Chess(), random.Random(2)
    state = game.initial
    assert game.evaluate(state) == 0
    assert 0.5 < game.evaluate(game.parse("e4 e5 Nf3 Qh4 Nxh4")) < 1
    while not game.is_terminal(state := game.result(state, rng.choice(game.actions(state)))):
        mirrored = game.state_of(state.board.mirror())
        assert game.evaluate(mirrored) == pytest.approx(-game.evaluate(state))


@pytest.mark.parametrize(
    "text",
    [
        "1. e4 e5 2.Nf3! *",
        "startpos moves e2e4 e7e5 g1f3",
        "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1 1... e5 Nf3",
        "fen rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - moves Nf3",
        'rnbqkbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - bm Nc6; id "x";',
    ],
)
def test_every_notation_of_one_position(text):
    board = Chess().parse(text).board
    assert board.epd() == "rnbqkbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq -"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("8/8/8 w", "not a FEN"),
        ("8/8/8/8/8/8/8/K7 w - - 0 1", "exactly one king"),
        ("k7/8/8/8/8/8/8/RK6 w - - 0 1", "not to move is in check"),
        ("e4 e5 Ke3", "ply 3, 'Ke3' is not a legal move: no piece"),
        ("e4 f5 Qh5 a6", "in check; choose from g6"),
        ("Nf3 a6 d4 a5 Nd2", "more than one piece"),
        ("--", "cannot pass"),
        ("hello", "write moves as in"),
    ],
)
def test_bad_notation_is_explained(text, message):
    with pytest.raises(UsageError, match=message):
        Chess().parse(text)


def test_an_unknown_ordering_is_named():
    with pytest.raises(UsageError, match="no ordering 'sideways'"):
        Chess(ordering="captures,sideways")


@pytest.mark.parametrize(
    ("fen", "ending"),
    [
        ("kb5R/8/1K6/8/8/8/8/8 b - - 0 1", "stalemate"),  # the bishop is pinned
        ("R5k1/5ppp/8/8/8/8/7r/K7 b - - 0 1", "checkmate"),  # the rook cannot help
        ("R5k1/5ppp/8/8/8/8/4r3/K7 b - - 0 1", ""),
    ],
)
def test_a_piece_with_room_to_move_is_not_yet_a_legal_move(fen, ending):
    assert Chess().parse(fen).ending() == ending


def test_a_lost_side_finds_the_draw_by_repetition_only_with_the_history():
    game = Chess("7k/8/8/8/8/2q5/8/1K6 w - - 0 1")
    state = game.parse(f"{game.initial} Ka2 Kg8 Kb1 Kh8 Ka2 Kg8 Kb1")
    assert decide(game, game.parse(f"{state} Kh8"), depth=2).value < 0
    assert game.is_terminal(game.result(state, game.parse_action(state, "Kh8")))
    before = game.parse(f"{game.initial} Ka2 Kg8 Kb1 Kh8 Ka2 Kg8 Kb1 Qd2 Ka1 Qc3")
    assert decide(game, before, depth=2).value == 0
    assert decide(game, game.parse(before.fen()), depth=2).value < 0


@pytest.mark.compiled
@pytest.mark.parametrize(
    "text",
    [
        "7k/8/8/p7/P7/8/P7/K7 w - - 0 1 Kb1 Kg8 Ka1 Kh8",
        "7k/8/8/p7/P7/8/P7/K7 w - - 0 1 Kb1 Kg8 Ka1 Kh8 Kb1 Kg8",
        "7k/8/8/p7/P7/8/P7/K7 w - - 96 70",
    ],
)
def test_the_table_changes_no_value_where_history_decides(text):
    game = Chess(text, quiescence=False)
    assert decide(game, depth=5).value == decide(game, None, "minimax", depth=5, table=False).value


def test_the_fifty_move_rule_comes_before_a_slow_mate():
    game = Chess()
    assert decide(game, game.parse("k7/8/2K5/8/8/8/8/7R w - - 97 80"), depth=3).value == 1
    assert decide(game, game.parse("k7/8/2K5/8/8/8/8/7R w - - 98 80"), depth=3).value == 0


@pytest.mark.shared
@pytest.mark.parametrize("length", [1, 2, pytest.param(3, marks=pytest.mark.compiled)])
def test_mates_are_found_at_the_right_length(shared, length):
    cases = map(json.loads, (shared / "games/chess/mates.jsonl").read_text().splitlines())
    cases = [case for case in cases if case["mate_in"] == length]
    assert len(cases) == 50
    for case in cases[:: 5 if length == 3 else 1]:  # benchmarks/chess_search.py has them all
        game = Chess(case["fen"])
        found = decide(game, depth=2 * length - 1)
        assert (found.value, found.exact) == (game.to_move(game.initial), True), case["source"]
        assert found.action.uci() in case["all_first_moves"], case["source"]
        assert len(found.line) == 2 * length - 1, case["source"]
        state = game.result(game.initial, found.action)
        for plies_left in range(2 * length - 2, 0, -1):  # a finished game would be refused
            state = game.result(state, decide(game, state, depth=plies_left).action)
        assert state.ending() == "checkmate", case["source"]


class PlainChess(Chess):
    """Searched through python-chess alone."""

    def cursor(self, state):
        return None


@pytest.mark.parametrize(
    "text",
    [
        KIWIPETE,
        "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",  # en passant along a pin
        "r3k2r/1P4P1/8/2pP4/8/8/1p4p1/R3K2R w KQkq c6 0 1",
        "7k/8/8/p7/P7/8/P7/K7 w - - 90 70 Kb1 Kg8 Ka1 Kh8 Kb1 Kg8",
        "7k/5b2/6K1/8/2B5/8/1n6/8 w - - 0 1",
    ],
)
def test_the_cursor_follows_the_rules_of_python_chess(text):
    fast, plain, rng = Chess(text), PlainChess(text), random.Random(3)
    state = fast.initial
    for _ in range(int(os.environ.get("PLANNER_TEST_ROUNDS", "120")) // 40):
        ours, theirs = (
            decide(game, state, "minimax", depth=2, table=False, quiescence=False)
            for game in (fast, plain)
        )
        assert ours.stats.nodes == theirs.stats.nodes, state
        assert ours.value == pytest.approx(theirs.value), state
        assert decide(fast, state, depth=1).value == pytest.approx(
            decide(plain, state, depth=1).value
        )
        state = fast.result(state, rng.choice(fast.actions(state)))
        state = fast.initial if fast.is_terminal(state) else state


@pytest.mark.compiled
@pytest.mark.parametrize(("fen", "depth", "leaves"), [("", 4, 197_281), (KIWIPETE, 3, 97_862)])
def test_known_counts_of_move_sequences(fen, depth, leaves):
    found = decide(Chess(fen, quiescence=False), None, "minimax", depth=depth, table=False)
    assert found.stats.leaves == leaves


def test_quiescence_does_not_keep_an_estimate_in_check():
    fork = Chess("q3k3/8/8/3N4/8/8/7P/4K3 w - - 0 1")
    found = decide(fork, depth=1)
    assert (found.action.uci(), found.value > 0) == ("d5c7", True)

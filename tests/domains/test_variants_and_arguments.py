"""Subclasses of the bundled games, and the arguments, states and notations that users give."""

import copy
import math
import pickle
from random import Random

import pytest

import domains
from domains import Backgammon, ConnectFour, Nim, Pig, TreeGame, TriangleTireworld, Vacuum
from planner import ModelError, Player, UsageError, decide
from planner.games.abilities import Abilities
from tests.support.random_games import minimax


class Reversed:
    def utility(self, state):
        return -super().utility(state)


class MisereFour(Reversed, ConnectFour):
    pass


def patched_four(*size):
    game = ConnectFour(*size)
    game.utility = lambda state: -ConnectFour.utility(game, state)
    return game


@pytest.fixture
def chess_game():
    pytest.importorskip("chess")
    return domains.Chess()


@pytest.mark.parametrize("algorithm", ["alphabeta", "mcts"])
@pytest.mark.parametrize("make", [MisereFour, patched_four])
def test_a_mixin_or_an_instance_may_change_the_rules(make, algorithm):
    game = make(4, 4)
    state = game.parse("1212123344")
    assert decide(game, state, algorithm).value == minimax(game)(state, None)[0] != 3


def test_a_variant_may_ask_for_a_shortcut():
    class Mirrored(MisereFour):
        def value_bounds(self, state):
            return super().value_bounds(state)

    assert Mirrored().value_bounds(Mirrored.initial) == ConnectFour().value_bounds(Mirrored.initial)


def test_tic_tac_toe_may_give_a_draw_a_value():
    class Points(domains.TicTacToe):
        utility_bounds = (0, 1)

        def utility(self, state):
            return (super().utility(state) + 1) / 2

    assert (decide(Points()).value, decide(Points(), "XX.OO.X..").value) == (0.5, 0)


def test_nim_heaps_that_differ_are_not_merged():
    class Slow(Nim):
        def actions(self, state):
            return [(heap, n) for heap, n in super().actions(state) if heap or n == 1]

    game = Slow()
    for text in ("3 4", "4 4", "2 3 4", "4 3 2", "5 4"):
        assert decide(game, game.parse(text)).value == minimax(game)(game.parse(text), None)[0]


def test_quiescence_makes_no_move_that_a_variant_forbids(chess_game):
    class Peaceful(type(chess_game)):
        def actions(self, state):
            return [move for move in super().actions(state) if not state.board.is_capture(move)]

    state = chess_game.parse("e4 d5")
    capture = chess_game.parse_action(state, "exd5")
    assert capture in chess_game.noisy_actions(state)
    assert capture not in Peaceful().noisy_actions(state)


def test_careful_playouts_leave_an_outdated_cursor_alone(chess_game):
    class Drawn(type(chess_game)):
        def utility(self, state):
            return 0.5

    game = Drawn("7k/8/8/6K1/8/8/8/R7 w - - 95 80")
    with pytest.warns(UserWarning, match="careful is not used"):
        assert decide(game, algorithm="mcts", careful=True, simulations=30).value == 0.5


@pytest.mark.parametrize(
    "ending",
    [
        "hmvc 99; fmvn 80;",
        'id "a; hmvc 3;"; fmvn 80; hmvc 99;',
        "hmvc 99; fmvn 80",
        "99 80 bm Ra8;",
        "99 80; D1 20",
    ],
)
def test_an_epd_line_keeps_its_counters(chess_game, ending):
    board = "7k/8/8/6K1/8/8/8/R7 w - -"
    assert chess_game.parse(f"{board} {ending}").fen() == f"{board} 99 80"


@pytest.mark.parametrize("rights", ["H", "K"])
def test_chess960_rights_are_refused(chess_game, rights):
    with pytest.raises(UsageError, match="Chess960"):
        chess_game.parse(f"4rkr1/4p1p1/8/8/8/8/8/6KR w {rights} - 0 1")


def test_stale_castling_rights_are_dropped(chess_game):
    assert chess_game.parse("4k3/8/8/8/8/8/8/4K2R w KQkq - 0 1").fen().split()[2] == "K"
    with pytest.warns(UserWarning, match="Chess960"):
        assert chess_game.parse("4k3/8/8/8/8/8/8/5K1R w KQkq - 0 1").fen().split()[2] == "-"


def test_openspiel_positions_are_equal_only_if_they_are_the_same():
    pytest.importorskip("pyspiel")
    game = domains.OpenSpielGame("chess")
    fens = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "6k1/6pp/8/8/8/8/8/R3K3 w - - 0 1"
    first, second = (game.state_of(game.native.new_initial_state(fen)) for fen in fens)
    move = game.parse_action(first, "Ra2")
    children = [game.result(state, move) for state in (first, second)]
    states = [game.initial, first, second, *children]
    assert len(set(states)) == len(set(map(game.key, states))) == 5
    for state in (*states, game.parse("e4 e5")):
        assert game.state_of(state.native) == state
    with pytest.raises(UsageError, match="not a legal action"):
        game.result(first, 10**6)


def test_a_position_that_does_not_fit_the_board_is_refused():
    with pytest.raises(UsageError, match="does not fit"):
        decide(ConnectFour(4, 4), ConnectFour().parse("77"))


@pytest.mark.compiled
def test_a_position_that_does_not_fit_a_machine_word_is_refused():
    with pytest.raises(UsageError, match="does not fit"):
        decide(ConnectFour(), ConnectFour(20, 20).parse("20"), "mcts")


def test_a_bundled_cursor_refuses_to_list_its_moves_into_nothing(chess_game):
    for game in (ConnectFour(), chess_game):
        with pytest.raises((AttributeError, TypeError), match="None"):
            game.cursor(game.initial).list_moves(None, False)


def test_a_playout_ends_on_a_full_board():
    game = ConnectFour(2, 2)
    assert game.playout(game.parse("1122")._replace(plies=0), Random(0)) == 0


@pytest.mark.parametrize("play", [((99, 1),), ((2**40, 1),), ((7, 1),), None])
def test_an_impossible_backgammon_play_is_refused(play):
    game = Backgammon()
    with pytest.raises(UsageError, match="not a play"):
        game.result(game.parse("3-1"), play)


def test_arguments_may_come_as_words():
    assert decide(TreeGame(first="min")).value == 6
    assert TreeGame(first="Player.MAX").first is Player.MAX
    assert Nim("3 4", misere="no").misere is Backgammon(gammons="off").gammons is False
    with pytest.raises(UsageError, match="misere must be true or false"):
        Nim(3, 4)


@pytest.mark.parametrize("make", [ConnectFour, Nim, Pig, TriangleTireworld, Vacuum])
@pytest.mark.parametrize("size", [10**5000, math.inf, math.nan], ids=["huge", "inf", "nan"])
def test_an_absurd_size_is_refused(make, size):
    with pytest.raises(UsageError, match="whole number"):
        make(size)


@pytest.mark.parametrize(
    ("game", "text"),
    [(Nim(), "999999999"), (Backgammon(), '{"points": [' + "9" * 5000 + "]}")],
    ids=["nim", "backgammon"],
)
def test_an_absurd_position_is_refused(game, text):
    with pytest.raises(UsageError, match=r"heaps|JSON"):
        game.parse(text)


def test_narrow_sizes_do_not_wrap():
    numpy = pytest.importorskip("numpy")
    assert TriangleTireworld(numpy.uint8(200)).heuristic(TriangleTireworld().initial) == 400
    assert Vacuum(20).dirty(Vacuum(20).state(numpy.int8(0), [numpy.int8(1)])) == [1]


class Margins(Nim):
    """The last take scores as many points as it takes."""

    def result(self, state, action):
        after = super().result(state, action)
        return after if any(after.sizes) else after._replace(sizes=(0,) * (1 + action[1]))

    def utility(self, state):
        return super().utility(state) * (len(state.sizes) - 1)


class Corner(domains.TicTacToe):
    def utility(self, state):
        return super().utility(state) * (3 if state[6] == "X" else 1)


class Right(ConnectFour):
    def utility(self, state):
        return super().utility(state) * (10 if state.stones >> 15 & 8 else 1)


@pytest.mark.parametrize("algorithm", ["alphabeta", "mcts"])
@pytest.mark.parametrize(
    ("game", "text"),
    [(Margins(), "3"), (Corner(), "XX.XOO.O."), (Right(4, 4), "1212124344")],
    ids=["nim", "tic-tac-toe", "connect-four"],
)
def test_a_variant_may_have_larger_wins(game, text, algorithm):
    state = game.parse(text)
    decision = decide(game, state, algorithm)
    assert decision.exact
    assert decision.value == minimax(game)(state, None)[0]


@pytest.mark.parametrize("name", ["Backgammon", "Chess", "ConnectFour", "OpenSpielGame", "Pig"])
def test_usual_bounds_give_way_to_a_utility_and_to_other_bounds(name):
    if extra := {"Chess": "chess", "OpenSpielGame": "pyspiel"}.get(name):
        pytest.importorskip(extra)
    base, arguments = getattr(domains, name), ["tic_tac_toe"] * (name == "OpenSpielGame")

    class Variant(Reversed, base):
        pass

    class Declared(Variant):
        utility_bounds = (-50, 50)

    usual = base(*arguments).utility_bounds
    assert Variant(*arguments).utility_bounds == usual
    ceilings = [Abilities(kind(*arguments)).ceiling for kind in (base, Variant, Declared)]
    assert ceilings == [usual[1], math.inf, 50]


def test_a_copy_of_a_game_keeps_its_bounds():
    game = ConnectFour()
    bounds = game.utility_bounds
    assert pickle.loads(pickle.dumps(bounds)).hold_for(game)
    assert Abilities(copy.copy(game)).ceiling == bounds[1]


def test_a_wild_estimate_makes_no_false_proof():
    class Wild(domains.TicTacToe):
        def evaluate(self, state):
            return 100

    won = decide(Wild(), "XX.OO....", depth=1)
    assert (won.value, won.exact) == (1, True)
    with pytest.raises(ModelError, match="outside the utility_bounds"):
        decide(Wild(), depth=1)


def test_only_a_variants_own_result_is_watched():
    class Variant(TreeGame):
        def result(self, state, action):
            return super().result(state, action)

    for game, trusted in (TreeGame(), True), (Variant(), False):
        abilities = Abilities(game)
        abilities.start_at(None)
        assert (abilities.result == game.result) == trusted

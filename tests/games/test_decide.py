import itertools
import math
import random
import signal

import pytest

from domains import ConnectFour, Nim, Pig, TicTacToe, TreeGame
from planner import (
    Game,
    ModelError,
    Player,
    StopReason,
    UsageError,
    WeightedFeatures,
    as_problem,
    decide,
    solve,
)
from tests.support.random_games import GraphGame

PLAIN = {"table": False, "ordering": False, "prefer_quick": False}
MAX, MIN, CHANCE = Player.MAX, Player.MIN, Player.CHANCE


class Uniform(Game):
    """A perfectly ordered tree: the first move is strictly the best everywhere."""

    initial = (0, 0)

    def __init__(self, branching, depth):
        self.branching, self.depth = branching, depth

    def to_move(self, state):
        return MIN if state[0] % 2 else MAX

    def actions(self, state):
        return range(self.branching)

    def result(self, state, action):
        ply, value = state
        return ply + 1, value - self.to_move(state) * action * (2 * self.branching) ** -ply

    def is_terminal(self, state):
        return state[0] == self.depth

    def utility(self, state):
        return state[1]


class Unevaluated(GraphGame):
    evaluate = Game.evaluate


def test_alpha_beta_visits_the_textbook_nodes_of_tic_tac_toe():
    decision = decide(TicTacToe(), **PLAIN)
    assert (decision.stats.nodes, decision.stats.leaves) == (18_297, 7_330)
    assert (decision.value, decision.exact, len(decision.line)) == (0, True, 9)


@pytest.mark.compiled
def test_minimax_visits_the_whole_tree_of_tic_tac_toe():
    stats = decide(TicTacToe(), algorithm="minimax", **PLAIN).stats
    assert (stats.nodes, stats.leaves) == (549_946, 255_168)


@pytest.mark.parametrize(
    ("b", "d"),
    [(2, 2), (2, 4), (2, 10), (3, 2), (3, 3), (3, 4), (3, 5), (4, 6), (5, 5), (7, 6), (35, 4)],
)
def test_perfect_ordering_gives_the_knuth_moore_count(b, d):
    assert decide(Uniform(b, d), **PLAIN).stats.leaves == b ** -(-d // 2) + b ** (d // 2) - 1


def test_the_table_and_each_ordering_save_nodes():
    game = TicTacToe()
    plain = decide(game, depth=5, **PLAIN).stats.nodes
    assert decide(game, depth=5, ordering=False).stats.nodes < plain
    for kind in "killers", "history":
        assert decide(game, depth=5, table=False, ordering=kind).stats.nodes < plain
    game = ConnectFour()
    plain = decide(game, depth=5, ordering=False).stats.nodes
    for kind in "previous", "game":
        assert decide(game, depth=5, ordering=kind).stats.nodes < plain


@pytest.mark.compiled
def test_a_game_far_deeper_than_any_stack():
    decision = decide(Uniform(1, 50_000))
    assert (len(decision.line), decision.exact) == (50_000, True)


def test_chance_is_pruned_given_bounds():
    gamble = {"chance": [(0.9, -1), (0.05, [1, 1]), (0.05, [1, 1])]}
    assert decide(TreeGame([0, gamble]), **PLAIN).stats.leaves == 6
    assert decide(TreeGame([0, gamble], utility_bounds=(-1, 1)), **PLAIN).stats.leaves == 2


def test_probing_one_reply_to_each_roll_can_be_enough():
    gamble = {"chance": [(0.1, [-1 + n / 20 for n in range(10)]) for _ in range(10)]}
    game = TreeGame([0, gamble], utility_bounds=(-9, 9))
    tuned = decide(game, table=True, ordering=True)
    assert tuned.stats.leaves <= 11 < 90 <= decide(game, **PLAIN).stats.leaves


def test_a_gamble_is_weighted_once():
    decision = decide(TreeGame([1, {"chance": [(0.5, 1.5), (0.5, 1.5)]}]))
    assert (decision.action, decision.value, decision.line) == (1, 1.5, (1,))


def test_a_chance_node_has_a_value_and_no_action():
    decision = decide(TreeGame({"chance": [(0.25, [4, 8]), (0.75, 0), (0, 99)]}))
    assert (decision.action, decision.value, decision.exact) == (None, 2, True)


def test_chance_costs_no_depth_but_cannot_roll_for_ever():
    nodes = {0: (MAX, [1]), 1: (CHANCE, [1, 2], [0.5, 0.5]), 2: (MIN, [3])}
    decision = decide(GraphGame(nodes, [0, 0, -5, 1]), depth=2)
    assert decision.value == pytest.approx(1)
    assert not decision.exact


def test_a_won_game_is_won_and_not_shuffled():
    nodes = {n: (MAX, [max(n - 1, 0), n, n + 1]) for n in range(4)}
    game, state = GraphGame(nodes, [1] * 5, (-1, 1)), 0
    for left in 4, 3, 2, 1:
        decision = decide(game, state, depth=6)
        assert (decision.value, decision.exact, len(decision.line)) == (1, True, left)
        state = game.result(state, decision.action)


def test_with_bounds_of_zero_and_one_a_zero_is_a_loss():
    assert decide(TreeGame([0, [[0]]], utility_bounds=(0, 1)), prefer_quick=True).action == 1


def test_infinite_utilities():
    decision = decide(TreeGame([[[math.inf]], math.inf, -math.inf]), prefer_quick=True)
    assert (decision.action, decision.value, decision.exact) == (1, math.inf, True)


def test_a_proved_win_is_exact_among_cut_offs():
    for game, position, move in (TicTacToe(), "0314", 2), (ConnectFour(), "12121233", 1):
        decision = decide(game, game.parse(position), depth=2)
        assert (decision.action, decision.exact) == (move, True)
    decision = decide(TicTacToe(), depth=2)
    assert (decision.exact, decision.stop_reason) == (False, StopReason.DEPTH)


@pytest.mark.parametrize("seconds", [0, 0.02])
@pytest.mark.parametrize("game", [ConnectFour(), Pig(), Nim([30] * 9)], ids=type)
def test_a_time_limit_always_gives_a_legal_move(game, seconds):
    decision = decide(game, time_limit=seconds)
    assert decision.action in game.actions(game.initial)
    assert (decision.exact, decision.stop_reason) == (False, StopReason.TIME)


def test_deepening_stops_at_a_proof():
    decision = decide(Nim([1, 2, 3]), time_limit=600)
    assert (decision.value, decision.exact, decision.stop_reason) == (-1, True, StopReason.PROVED)


def test_a_forced_move_stops_the_search_only_if_time_has_a_cost():
    assert decide(Pig(), depth=3).stop_reason == StopReason.DEPTH
    for time_cost in 0, 1e-9:
        decision = decide(Pig(), time_cost=time_cost)
        assert (decision.action, decision.stop_reason) == ("roll", StopReason.FORCED)


def test_dear_time_buys_a_shallow_search():
    dear = decide(ConnectFour(), depth=4, time_cost=1e12)
    cheap = decide(ConnectFour(), depth=4, time_cost=1e-12)
    assert (dear.stats.depth, dear.stop_reason) == (1, StopReason.TIME_COST)
    assert (cheap.stats.depth, cheap.stop_reason) == (4, StopReason.DEPTH)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_a_signal_gets_into_the_compiled_loop():
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            decide(ConnectFour())
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def test_states_with_equal_hashes_stay_apart():
    assert hash(-1) == hash(-2)
    game = GraphGame({0: (MAX, [-1, -2]), -1: (MIN, [1]), -2: (MIN, [2])}, {1: 3, 2: 5})
    assert decide(game).value == 5


def test_very_many_moves_and_unhashable_actions():
    class Wide(TreeGame):
        def actions(self, state):
            return [[index] for index in super().actions(state)]

        def result(self, state, action):
            return super().result(state, action[0])

    rng = random.Random(0)
    rows = [[rng.random() for _ in range(300)] for _ in range(20)]
    assert decide(Wide(rows)).value == decide(TreeGame(rows)).value == max(map(min, rows))


class Listy(Game):
    initial = [0]  # noqa: RUF012

    def __init__(self, modulus):
        self.modulus = modulus

    def to_move(self, state):
        return MAX

    def actions(self, state):
        return [1]

    def result(self, state, action):
        return [(state[0] + action) % self.modulus]

    def is_terminal(self, state):
        return state == [5]

    def utility(self, state):
        return 2


def test_unhashable_states_need_a_key_or_no_table():
    with pytest.raises(ModelError, match=r"\[0\] is not hashable.*Listy.key"):
        decide(Listy(9))
    assert decide(Listy(9), table=False).value == 2
    with pytest.raises(ModelError, match="repeats"):
        decide(Listy(3), table=False)


def chance(*probabilities):
    return GraphGame({0: (MAX, [1]), 1: (CHANCE, [2, 2], probabilities)}, [0, 0, 1])


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (chance(0.5, 0.4), {}, "in the state 1 gave probabilities that add up to 0.9, not to 1"),
        (chance(1.5, -0.5), {}, "gave 0 the probability 1.5"),
        (chance(math.nan, 1), {}, "gave 0 the probability nan"),
        (chance("a", 1), {}, "gave 0 the probability 'a'"),
        (GraphGame({0: (MAX, [1]), 1: (MIN, [])}, [0, 0]), {}, "no moves in the state 1"),
        (GraphGame({0: (MAX, [])}, [0]), {"time_limit": 0}, "no moves in the state 0"),
        (GraphGame({0: (MAX, [1])}, [0, math.nan]), {}, "utility returned NaN in the state 1"),
        (GraphGame({0: (MAX, [1])}, [0, None]), {}, "utility returned None in the state 1"),
        (GraphGame({0: (MAX, [1])}, [0, 10**400]), {}, "no usable number in the state 1"),
        (GraphGame({0: (MAX, [1])}, [0, 2], (-1, 1)), {}, "utility returned 2 .* outside"),
        (GraphGame({0: (MAX, [0])}, [2], (-1, 1)), {"depth": 1}, "evaluate returned 2 .* outside"),
        (GraphGame({0: (MAX, [1])}, [0, 0], (1, -1)), {}, "utility_bounds must be"),
        (GraphGame({0: (MAX, [1]), 1: ("X", [2])}, [0] * 3), {}, "to_move returned 'X'"),
        (Unevaluated({0: (MAX, [0])}, [0]), {"depth": 3}, "define Unevaluated.evaluate"),
        (Unevaluated({0: (MAX, [0])}, [0]), {"depth": 3, "time_limit": 9}, "cut off"),
        (GraphGame({0: (MAX, [1]), 1: (MIN, [0])}, [0, 0]), {}, "0 repeats.*depth or a time_limit"),
        (Pig(5), {"table": False}, "repeats within one line"),
        (TreeGame({"chance": [(0.5, math.inf), (0.5, -math.inf)]}), {}, "both inf and -inf"),
    ],
)
def test_a_broken_game_is_explained(game, options, message):
    for algorithm in "alphabeta", "minimax":
        with pytest.raises(ModelError, match=message):
            decide(game, algorithm=algorithm, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"state": "XXXOO...."}, "the game is over"),
        ({"algorithm": "negamax"}, "unknown algorithm 'negamax'"),
        ({"depth": 0}, "depth must be a whole number, 1 or more"),
        ({"depth": 2.5}, "depth must be"),
        ({"time_limit": -1}, "time_limit must be"),
        ({"time_cost": math.nan}, "time_cost must be"),
        ({"table_size": 0}, "table_size must be"),
        ({"ordering": ["killer"]}, "unknown ordering 'killer'"),
        ({"game": TicTacToe}, r"write TicTacToe\(\)"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        decide(**{"game": TicTacToe()} | options)


def test_weighted_features_show_their_shares():
    class Cornered(TicTacToe):
        evaluate = WeightedFeatures(
            centre=(0.5, lambda state: state[4] == "X"),
            corner=(0.125, lambda state: state[0] == "X"),
        )

    game = Cornered()
    assert (decide(game, depth=1).action, decide(game, depth=1).value) == (4, 0.5)
    assert game.evaluate.shares("X..OX....") == {"centre": 0.5, "corner": 0.125}
    assert game.evaluate.explain("X..OX....").splitlines()[-1].split() == ["total", "0.625"]
    for pair in itertools.product((math.nan, len), repeat=2):
        with pytest.raises(UsageError, match="the feature 'bad'"):
            WeightedFeatures(bad=pair)


def test_data_that_has_the_name_of_a_hook_is_not_called():
    game = TicTacToe()
    game.key = game.order = game.cursor = game.plies_left = game.value_bounds = 9
    assert decide(game).value == 0
    assert solve(as_problem(game, "XX.OO....")).plan.action("XX.OO....") == 2


def test_the_main_options_may_come_by_position():
    plain = decide(TicTacToe(), None, "alphabeta", None, None, None, None, False, False, False)
    assert plain.stats.nodes == 18_297

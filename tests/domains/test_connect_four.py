import pickle
import random
from statistics import mean

import pytest

from domains import ConnectFour
from planner import UsageError, decide
from tests.support.random_games import minimax

SIZES = [(7, 6), (4, 4), (8, 7), (9, 7), (12, 11), (16, 3), (3, 19), (2, 31), (1, 5), (5, 1)]


def random_line(game, rng):
    states = [game.initial]
    while not game.is_terminal(states[-1]):
        states.append(game.result(states[-1], rng.choice(game.actions(states[-1]))))
    return states


def winner_by_eye(game, state):
    rows = [row.split() for row in game.describe(state).splitlines()[:-1]]
    marks = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    for (x, y), mark in marks.items():
        for dx, dy in (0, 1), (1, 0), (1, 1), (1, -1):
            if mark != "." and all(marks.get((x + n * dx, y + n * dy)) == mark for n in (1, 2, 3)):
                return mark
    return None


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_wins_and_scores_agree_with_the_printed_board(size):
    game, rng = ConnectFour(*size), random.Random(0)
    for _ in range(15):
        *_, before, last = random_line(game, rng)
        assert winner_by_eye(game, before) is None
        winner, board = winner_by_eye(game, last), game.describe(last)
        if winner is None:
            assert ("." in board, game.utility(last)) == (False, 0)
        else:
            supply = (game.width * game.height + (winner == "X")) // 2
            score = supply + 1 - board.count(winner)
            assert game.utility(last) == (score if winner == "X" else -score)


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_cut_off_searches_agree_with_plain_minimax(size):
    game, rng = ConnectFour(*size), random.Random(1)
    score = minimax(game)
    for _ in range(4):
        for state in random_line(game, rng)[-4:-1]:
            assert decide(game, state, depth=2).value == pytest.approx(score(state, 2)[0])


def test_whole_endgames_agree_with_plain_minimax():
    rng = random.Random(2)
    for game in ConnectFour(5, 4), ConnectFour(4, 5), ConnectFour(2, 33):
        score = minimax(game)
        for _ in range(60):
            for state in random_line(game, rng)[game.width * game.height - 8 : -1]:
                decision = decide(game, state)
                assert (decision.value, decision.exact) == (score(state, None)[0], True)
                least, most = game.value_bounds(state)
                assert least <= decision.value <= most
                for column in decision.line:
                    state = game.result(state, column)
                assert (game.is_terminal(state), game.utility(state)) == (True, decision.value)


def quiet_endgame(game, rng, empty_cells):
    """Neither side has left the other a win at once, unless it had to."""
    state = game.initial
    while game.plies_left(state) > empty_cells and not state.won:
        after = [game.result(state, column) for column in game.actions(state)]
        quiet = [
            each
            for each in after
            if not (each.won or any(game.result(each, at).won for at in game.actions(each)))
        ]
        state = rng.choice(quiet or after)
    return state


@pytest.mark.parametrize("size", [(7, 6), (5, 5), (6, 5), (4, 7)], ids=str)
@pytest.mark.parametrize("empty_cells", [7, 8], ids=["odd", "even"])
def test_the_follow_up_rule_never_promises_too_much(size, empty_cells):
    game, rng, proved_losses = ConnectFour(*size), random.Random(4), 0
    score = minimax(game)
    for _ in range(150):
        state = quiet_endgame(game, rng, empty_cells)
        if not game.is_terminal(state):
            (least, most), cursor = game.value_bounds(state), game.cursor(state)
            assert least <= score(state, None)[0] <= most
            assert (cursor.lower_bound(), cursor.upper_bound()) == (least, most)
            proved_losses += least < most and (most < 0 or least > 0)
    assert proved_losses


@pytest.mark.compiled
@pytest.mark.parametrize(
    ("width", "height", "value"), [(4, 4, 0), (5, 4, 0), (4, 5, 0), (5, 5, 0), (6, 4, -1)]
)
def test_the_known_values_of_small_boards(width, height, value):
    decision = decide(ConnectFour(width, height))
    assert (decision.value, decision.exact, len(decision.line)) == (value, True, width * height)


def test_a_board_past_64_bits_is_solved_through_the_hooks():
    game = ConnectFour(12, 11)
    decision = decide(game, game.parse("10 10 9 9"), time_limit=60)
    assert (decision.value, decision.exact, len(decision.line)) == (63, True, 3)


@pytest.mark.shared
@pytest.mark.compiled
@pytest.mark.parametrize(
    ("name", "count"), [("L3_R1", 1000), ("L2_R1", 1000), ("L1_R1", 200), ("L2_R2", 30)]
)
def test_pons_scores(shared, name, count):
    game = ConnectFour()
    for line in (shared / f"games/connect4/Test_{name}").read_text().splitlines()[:count]:
        moves, score = line.split()
        state = game.parse(moves)
        decision = decide(game, state, time_limit=60)
        assert (decision.value * game.to_move(state), decision.exact) == (int(score), True), moves


@pytest.mark.parametrize("size", [(7, 6), (9, 8)], ids=str)
def test_playouts_are_as_random_as_play_through_the_rules(size):
    game, rng = ConnectFour(*size), random.Random(3)
    game.initial = game.parse("44553")
    slow = mean(game.utility(random_line(game, rng)[-1]) for _ in range(1500))
    fast = mean(game.playout(game.initial, rng) for _ in range(1500))
    assert fast == pytest.approx(slow, abs=0.1 * game.utility_bounds[1])
    assert game.playout(game.parse("1212121"), rng) == game.utility_bounds[1]


def test_a_variant_is_searched_by_its_own_rules():
    class Misere(ConnectFour):
        def utility(self, state):
            return -super().utility(state)

    class Indifferent(ConnectFour):
        def evaluate(self, state):
            return 0.25

    game = Misere(4, 4)
    state = game.parse("12121233")
    assert decide(game, state).value == minimax(game)(state, None)[0]
    assert decide(game, state).action != 1
    assert decide(Indifferent(), depth=2).value == 0.25


def test_the_game_can_go_to_another_process():
    game = pickle.loads(pickle.dumps(ConnectFour(5, 4)))
    assert decide(game, game.parse("121212")).action == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("48", "move 2 of '48': there is no column 8"),
        ("40", "no column 0"),
        ("4x", "'x' is not a column"),
        ("1111111", "move 7 .* column 1 is full"),
        ("12121212", "move 8 .* already over"),
    ],
)
def test_bad_positions_are_explained(text, message):
    with pytest.raises(UsageError, match=message):
        ConnectFour().parse(text)


@pytest.mark.parametrize("width", [0, 2.5, 10**6])
def test_bad_sizes_are_refused(width):
    with pytest.raises(UsageError, match="width must be"):
        ConnectFour(width=width)

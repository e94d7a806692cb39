"""What is proved is kept, and what is not proved is never claimed, however a game is written."""

import itertools
import random
from fractions import Fraction

import pytest

from domains import Nim
from planner import (
    AlphaBeta,
    Game,
    ModelError,
    MonteCarlo,
    Player,
    UsageError,
    as_problem,
    check_game,
    decide,
    match,
    solve,
)
from tests.support.random_games import GraphGame, minimax, random_game

numpy = pytest.importorskip("numpy")
MAX, MIN, CHANCE = Player.MAX, Player.MIN, Player.CHANCE
ALGORITHMS = ["alphabeta", "minimax", "mcts"]


class Pile(Game):
    """Take one to three of seven. Whoever takes the last wins, so the best move takes three."""

    initial, utility_bounds = (7, MAX), (-1, 1)

    def to_move(self, state):
        return state[1]

    def actions(self, state):
        return range(1, min(3, state[0]) + 1)

    def result(self, state, action):
        return state[0] - action, Player(-state[1])

    def is_terminal(self, state):
        return state[0] == 0

    def utility(self, state):
        return -state[1]

    def evaluate(self, state):
        return 0


@pytest.mark.parametrize("budget", [{"depth": 1}, {"depth": 4}, {"node_limit": 500}, {}])
@pytest.mark.parametrize("side", [MAX, MIN])
def test_a_margin_does_not_trade_a_proved_win_for_an_estimate(budget, side):
    nodes = {0: (side, [1, 2], None), 2: (Player(-side), [3], None)}
    game = GraphGame(nodes, [0, side, 0.9 * side, -side], (-1, 1))
    assert {decide(game, margin=0.2, seed=seed, **budget).action for seed in range(8)} == {0}


def test_a_budget_does_not_slow_the_proof_of_a_long_narrow_game():
    class Sticks(Game):
        initial, utility_bounds = (1000, MAX), (-1, 1)

        def to_move(self, state):
            return state[1]

        def actions(self, state):
            return [take for take in (1, 3, 4) if take <= state[0]]

        def result(self, state, action):
            return state[0] - action, Player(-state[1])

        def is_terminal(self, state):
            return state[0] == 0

        def utility(self, state):
            return -state[1]

    decision = decide(Sticks(), node_limit=50_000)
    assert (decision.action, decision.value, decision.exact) == (4, 1, True)


def test_a_move_chosen_within_a_margin_of_a_proved_value_is_truly_within_it():
    proved = varied = 0
    for seed in range(400):
        game = random_game(seed)
        truth, side = minimax(game), game.to_move(0)
        for depth, margin in itertools.product([1, 2, 3, None], [0.5, 1]):
            decision = decide(game, depth=depth, margin=margin, seed=seed)
            if decision.exact:
                loss = side * (decision.value - truth(game.result(0, decision.action), None)[0])
                assert loss <= margin + 1e-9, (seed, depth, margin)
                proved, varied = proved + 1, varied + (loss > 1e-9)
    assert proved > 1000
    assert varied > 50


def test_a_game_may_shuffle_its_moves():
    class Shuffled(Pile):
        rng = random.Random(0)

        def actions(self, state):
            moves = list(super().actions(state))
            return self.rng.sample(moves, len(moves))

    for seed in range(30):
        decision = decide(Shuffled(), seed=seed, all_moves=True)
        assert (decision.action, decision.values) == (3, {3: 1, 2: -1, 1: -1})


class Box:
    """A state or a move with no equality."""

    def __init__(self, content):
        self.content = content


class Bet(Game):
    """After `steps` forced moves, a bet whose die is thrown in `result`."""

    utility_bounds = (-1, 1)

    def __init__(self, seed, steps, wrap):
        self.die, self.wrap, self.initial = random.Random(seed), wrap, wrap(steps)

    def read(self, state):
        return getattr(state, "content", state)

    def to_move(self, state):
        return MAX

    def actions(self, state):
        return ["bet", "leave"] if self.read(state) == 0 else ["go"]

    def result(self, state, action):
        if action == "bet":
            return self.wrap("won" if self.die.random() < 0.3 else "lost")
        return self.wrap("even" if action == "leave" else self.read(state) - 1)

    def is_terminal(self, state):
        return isinstance(self.read(state), str)

    def utility(self, state):
        return {"won": 1, "even": 0, "lost": -1}[self.read(state)]


def outcome_of(search):
    try:
        return search()
    except ModelError as error:
        return "refused" if "Player.CHANCE" in str(error) else "another error"


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "plan"])
@pytest.mark.parametrize("wrap", [lambda content: content, Box])
@pytest.mark.parametrize("steps", [0, 3, 40])
def test_a_result_that_draws_at_random_proves_no_win(algorithm, wrap, steps):
    def wins(seed):
        game = Bet(seed, steps, wrap)
        if algorithm == "plan":
            return solve(as_problem(game)).status == "solved"
        decision = decide(game, algorithm=algorithm, seed=0)
        return decision.exact and decision.value == 1

    found = [outcome_of(lambda seed=seed: wins(seed)) for seed in range(100)]
    assert found.count(True) <= 2
    assert found.count("refused") >= 25


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_utility_that_draws_at_random_is_refused(algorithm):
    class Noisy(Pile):
        rng = random.Random(0)

        def utility(self, state):
            return self.rng.random()

    with pytest.raises(ModelError, match=r"utility gave .* and then"):
        decide(Noisy(), (3, MAX), algorithm)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("extra", [itertools.count().__next__, lambda: float("nan"), object])
def test_states_that_never_compare_equal_are_not_taken_for_dice(algorithm, extra):
    class Boxed(Pile):
        initial = Box((7, MAX))

        def result(self, state, action):
            after = Box(super().result(state.content, action))
            after.extra = extra()
            return after

    def unboxing(rule):
        return lambda self, state: rule(self, state.content)

    for rule in "to_move", "actions", "is_terminal", "utility":
        setattr(Boxed, rule, unboxing(getattr(Pile, rule)))
    assert decide(Boxed(), algorithm=algorithm, seed=0).action == 3


@pytest.mark.parametrize(
    ("wrap", "read"),
    [
        (lambda n: numpy.array([0, n]), lambda move: int(move[1])),
        (lambda n: ("take", numpy.ones(n + 1)), lambda move: len(move[1]) - 1),
        (Box, lambda move: move.content),
        (lambda n: (Box(n),), lambda move: move[0].content),
    ],
)
def test_moves_need_no_equality(wrap, read):
    class Wrapped(Pile):
        def actions(self, state):
            return [wrap(count) for count in super().actions(state)]

        def result(self, state, action):
            return super().result(state, read(action))

        def order(self, state, actions):
            return [wrap(read(action)) for action in reversed(actions)]

        def noisy_actions(self, state):
            return [wrap(state[0])] if state[0] <= 3 else []

        def describe_action(self, state, action):
            return str(read(action))

    game = Wrapped()
    for options in [
        *[{"seed": seed} for seed in range(4)],
        {"margin": 0.5},
        {"time_cost": 1e-9},
        {"algorithm": "minimax", "seed": 1},
        {"algorithm": "mcts", "seed": 1, "trace": True},
        {"trace": True},
    ]:
        decision = decide(game, **options)
        assert read(decision.action) == 3
        assert decision.trace is None or "digraph" in decision.trace.to_dot()
    if isinstance(wrap(1)[-1] if isinstance(wrap(1), tuple) else wrap(1), Box):
        values = decide(game, all_moves=True, seed=1).values
        assert {read(move): value for move, value in values.items()} == {3: 1, 2: -1, 1: -1}
    else:
        with pytest.raises(UsageError, match="cannot be a key"):
            decide(game, all_moves=True)
    players = AlphaBeta(game, seed=0), MonteCarlo(game, seed=0)
    assert match(game, *players, games=2, opening_plies=0).points == (1, 0)
    assert match(game, "alphabeta:depth=9", "random", games=2, opening_plies=0).points[0] == 1
    with pytest.raises(UsageError, match="not legal"):
        match(game, lambda state: wrap(5), "random", games=2)
    assert check_game(game).complete
    assert str(solve(as_problem(game)).plan).startswith("3\nif opponent plays")


@pytest.mark.parametrize("players", [(0, 1), (1, 0), (1, 2), (True, False), numpy.bool_([1, 0])])
@pytest.mark.parametrize(
    "use",
    [
        decide,
        lambda game: decide(game, algorithm="mcts", simulations=2),
        lambda game: solve(as_problem(game)),
        lambda game: match(game, "random", "random"),
        check_game,
    ],
)
def test_players_that_are_numbered_otherwise_are_told_what_to_return(players, use):
    class Numbered(Pile):
        initial = (7, 0)

        def to_move(self, state):
            return players[state[1]]

        def result(self, state, action):
            return state[0] - action, 1 - state[1]

    with pytest.raises(ModelError, match=r"to_move .*Player.MAX \(1\)"):
        use(Numbered())


@pytest.mark.parametrize(
    ("odds", "sure"),
    [
        ([0.8, 0.2, 1 - 0.8 - 0.2], True),
        ([0.7, 0.3, 1 - 0.7 - 0.3], True),
        ([0.5, 0.5, 0], True),
        ([0.5, 0.5, 1e-20], False),
        ([0.5, 0.5, Fraction(1, 10**400)], False),
    ],
)
def test_a_throw_is_impossible_if_its_chance_is_0_but_for_rounding(odds, sure):
    game = GraphGame({0: (MAX, [1], None), 1: (CHANCE, [2, 3, 4], odds)}, [0, 0, 1, 1, -1])
    assert (solve(as_problem(game)).status == "solved") == sure
    for algorithm in ALGORITHMS:
        assert decide(game, algorithm=algorithm).value == pytest.approx(1)


@pytest.mark.parametrize("bounds", [None, (0, 2**53 + 1)])
def test_utilities_that_floats_cannot_tell_apart_are_refused(bounds):
    game = GraphGame({0: (MAX, [1, 2], None)}, [0, 2**53, 2**53 + 1], bounds)
    for algorithm in ALGORITHMS:
        with pytest.raises(ModelError, match="same as floats"):
            decide(game, algorithm=algorithm)
    with pytest.raises(ModelError, match="same as floats"):
        solve(as_problem(game, at_least=2**53 + 1))


def test_a_misspelt_switch_is_refused():
    with pytest.raises(UsageError, match="misere must be true or false"):
        Nim(misere="flase")

"""Boards that can change in place: lists, numpy arrays and plain objects."""

import copy

import pytest

from planner import Game, ModelError, MonteCarlo, Player, as_problem, check_game, decide, solve

numpy = pytest.importorskip("numpy")

SEARCHES = [
    {"algorithm": "alphabeta"},
    {"algorithm": "alphabeta", "table": False},
    {"algorithm": "alphabeta", "trace": True},
    {"algorithm": "minimax"},
    {"algorithm": "minimax", "table": False},
    {"algorithm": "mcts", "seed": 0},
]


class Board:
    def __init__(self, cells):
        self._cells = list(cells)

    def __getitem__(self, card):
        return self._cells[card]

    def __setitem__(self, card, owner):
        self._cells[card] = owner


class Draft(Game):
    """Players take turns to claim one of the cards 0 to 3. The game is worth 2."""

    def __init__(self, board):
        self.board, self.initial = board, board([0] * 4)

    def to_move(self, state):
        return Player.MIN if sum(state) else Player.MAX

    def actions(self, state):
        return [card for card in range(4) if not state[card]]

    def result(self, state, action):
        mover = int(self.to_move(state))
        return self.board([mover if card == action else state[card] for card in range(4)])

    def is_terminal(self, state):
        return all(state)

    def utility(self, state):
        return sum(card * owner for card, owner in enumerate(state))


class Keyed(Draft):
    def key(self, state):
        return tuple(state)


def in_place(base, board, finish):
    class InPlace(base):
        def result(self, state, action):
            state[action] = self.to_move(state)
            return finish(state)

    return InPlace(board)


@pytest.mark.parametrize("options", SEARCHES)
@pytest.mark.parametrize("finish", [lambda state: state, copy.copy, copy.deepcopy])
@pytest.mark.parametrize(("base", "board"), [(Keyed, list), (Draft, numpy.array), (Draft, Board)])
def test_a_result_that_changes_its_state_is_refused(base, board, finish, options):
    with pytest.raises(ModelError, match="result changed its state in place"):
        decide(in_place(base, board, finish), **options)


@pytest.mark.parametrize("use", [check_game, lambda game: solve(as_problem(game))])
def test_plans_and_checks_refuse_it_too(use):
    with pytest.raises(ModelError, match="in place"):
        use(in_place(Draft, Board, copy.copy))


def test_a_playout_that_changes_its_state_is_refused():
    game = Keyed(list)
    game.playout = lambda state, rng: state.__setitem__(state.index(0), 1) or 0
    with pytest.raises(ModelError, match="playout changed its state in place"):
        decide(game, algorithm="mcts")


def test_a_cache_on_a_state_is_no_change():
    class Caching(Draft):
        def result(self, state, action):
            state.moves = self.actions(state)
            children = vars(state).setdefault("children", {})
            return children.setdefault(action, super().result(state, action))

    assert decide(Caching(Board)).value == 2


@pytest.mark.parametrize("options", SEARCHES)
@pytest.mark.parametrize("base", [Draft, Keyed])
def test_numpy_boards_work_in_every_search(base, options):
    decision = decide(base(numpy.array), **options)
    assert (decision.action, decision.value, decision.exact) == (3, 2, True)


def test_a_numpy_board_is_checked_in_full():
    assert check_game(Draft(numpy.array)) == check_game(Draft(tuple))


@pytest.mark.parametrize("board", [list, numpy.array, Board])
def test_the_caller_may_update_one_board(board):
    game, live, played = Draft(board), board([0] * 4), []
    player = MonteCarlo(game, seed=0)
    while not game.is_terminal(live):
        played.append(player.decide(live).action)
        live[played[-1]] = game.to_move(live)
    assert played == [3, 2, 1, 0]


@pytest.mark.parametrize("board", [list, numpy.array])
def test_the_tree_is_kept_for_an_updated_board(board):
    player, live = MonteCarlo(Draft(board), seed=0), board([0] * 4)
    live[player.decide(live).action] = 1
    assert player.decide(live, simulations=0).exact

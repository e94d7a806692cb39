import json
import random

import pytest

from domains import Backgammon
from planner import Player, UsageError, decide

GAME = Backgammon()


def position(dice=(), bar=(0, 0), **counts):
    """`position(p6=2, p19=-3)`: two of the mover's checkers on point 6, three others on 19."""
    points = [counts.get(f"p{point}", 0) for point in range(1, 25)]
    return GAME.position(points, bar, dice=dice)


def plays(state):
    return sorted(GAME.describe_action(state, action) for action in GAME.actions(state))


@pytest.mark.shared
@pytest.mark.parametrize("player", [Player.MAX, Player.MIN])
def test_all_the_reference_cases(shared, player):
    lines = (shared / "games/backgammon/legal-plays.jsonl").read_text().splitlines()
    assert len(lines) == 349
    for case in map(json.loads, lines):
        state = GAME.position(**case["position"], dice=case["dice"], player=player)
        actions = GAME.actions(state)
        ends = [GAME.result(state, action).view(player) for action in actions]
        assert sorted(map(str, ends)) == sorted(map(str, case["results"])), case["id"]
        assert {len(action) for action in actions} == {case["dice_played"]}, case["id"]


def test_random_games_have_the_same_plays_as_openspiel():
    pyspiel = pytest.importorskip("pyspiel")

    def seen_by(native, mover):
        mine, theirs = ([native.board(side, at) for at in range(24)] for side in (mover, 1 - mover))
        points = [own - other for own, other in zip(mine, theirs, strict=True)]
        return tuple(points if mover else reversed(points))

    def ends(native, mover):
        if native.current_player() != mover:
            return {seen_by(native, mover)}
        return set().union(*(ends(native.child(a), mover) for a in native.legal_actions()))

    rng, turns = random.Random(3), 0
    for _ in range(3):
        native, state = pyspiel.load_game("backgammon").new_initial_state(), None
        while not native.is_terminal():
            native.apply_action(rng.choice(native.legal_actions()))
            mover = native.current_player()
            roll = [int(die) for die in str(native).partition("Dice: ")[2][:2]]
            state = GAME.result(state or GAME.parse("start"), roll)
            player = state.player
            ours = [GAME.result(state, action) for action in GAME.actions(state)]
            ours = {tuple(after.view(player)["points"]): after for after in ours}
            assert set(ours) == ends(native, mover)
            while native.current_player() == mover:
                native.apply_action(rng.choice(native.legal_actions()))
            state, turns = ours[seen_by(native, mover)], turns + 1
        assert GAME.is_terminal(state)
    assert turns > 100


def test_the_higher_die_must_be_played_if_only_one_can():
    assert plays(position((6, 1), p24=1, p17=-2)) == ["24/18"]


def test_a_closed_board_leaves_one_action_that_passes():
    state = position((6, 5), bar=(1, 0), p19=-2, p20=-2, p6=1)
    assert plays(state) == ["pass"]
    assert GAME.result(state, GAME.parse_action(state, "pass")).player is Player.MIN


def test_the_opening_roll_decides_who_starts_and_is_never_a_double():
    starts = [GAME.result(GAME.initial, roll) for roll, _ in GAME.chances(GAME.initial)]
    assert len(set(starts)) == 30
    assert sum(GAME.to_move(state) for state in starts) == 0
    assert all(state.dice[0] > state.dice[1] for state in starts)


@pytest.mark.parametrize(
    ("theirs", "worth"), [({"p19": -14}, 1), ({"p19": -15}, 2), ({"p19": -14, "p6": -1}, 3)]
)
def test_gammons_count_only_when_asked_for(theirs, worth):
    state = position((2, 1), p1=1, **theirs)
    end = GAME.result(state, *GAME.actions(state))
    assert GAME.is_terminal(end)
    assert (GAME.utility(end), Backgammon(gammons=True).utility(end)) == (1, worth)


@pytest.mark.parametrize(
    "text",
    [
        "5-2",
        "start 25",
        "4HPwATDgc/ABMA 5,2",
        "4HPwATDgc/ABMA:QYkqASAAIAAA",
        "XGID=-b----E-C---eE---c-e----B-:0:0:1:52:0:0:3:0:10",
        json.dumps({"position": GAME.initial.view(), "dice": [5, 2]}),
    ],
)
def test_every_notation_of_one_position(text):
    assert GAME.parse(text) == GAME.result(GAME.initial, (5, 2))


def test_positions_are_read_from_the_right_side():
    state = GAME.parse("3-1")
    after = GAME.result(state, GAME.parse_action(state, "8/5 6/5"))
    assert GAME.parse("sGfwATDgc/ABMA").view() == after.view()
    assert GAME.parse("XGID=-b---BD-B---eE---c-e----B-:0:0:-1:00:0:0:3:0:10") == after


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start 7-1", "from 1 to 6"),
        ("nonsense", "not a backgammon position"),
        ("//////////////", "not a GNU position ID"),
        ("AAAAAAAAAAAAAA", "no checker"),
        ("XGID=-P------------------------:0:0:1:00", "at most 15"),
        ('{"points": [1, 2]}', "24 whole numbers"),
        ('{"dice": [1, 2]}', "JSON position"),
        (json.dumps({**GAME.initial.view(), "off": [1, 0]}), r"off must be \[0, 0\]"),
    ],
)
def test_bad_positions_are_explained(text, message):
    with pytest.raises(UsageError, match=message):
        GAME.parse(text)


@pytest.mark.parametrize("text", ["24/13", "24/18/13", "18/13, 24/18", "24-18 18-13"])
def test_a_play_may_be_written_in_any_order_or_joined_up(text):
    assert GAME.parse_action(GAME.parse("6-5"), text) == ((24, 18), (18, 13))


def test_a_joined_play_hits_on_the_way_only_if_it_says_so_or_must():
    def hits(state, text):
        return GAME.result(state, GAME.parse_action(state, text)).view()["bar"][0]

    state = position((2, 1), p10=1, p9=-1, p1=-2)
    assert (hits(state, "10/7"), hits(state, "10/9*/7")) == (0, 1)
    assert hits(position((2, 1), p10=1, p9=-1, p8=-2), "10/7") == 1
    with pytest.raises(UsageError, match="which checker it hits"):
        hits(position((2, 1), p10=1, p9=-1, p8=-1), "10/7")


@pytest.mark.parametrize(
    ("state", "text", "message"),
    [
        (GAME.parse("6-5"), "24/19 24/18", "holds point 19"),
        (GAME.parse("6-5"), "23/18", "no checker to move on point 23"),
        (GAME.parse("6-5"), "24/18", "use 6-5 as fully"),
        (GAME.parse("6-5"), "13/18", "down to point 1"),
        (GAME.parse("6-5"), "6/off 13/8", "home board"),
        (GAME.parse("6-5"), "run", "write plays as in"),
        (position((6, 5), bar=(1, 0), p13=2, p1=-2), "13/7 13/8", "enter first"),
        (GAME.initial, "3-3", "never a double"),
    ],
)
def test_an_illegal_play_is_explained(state, text, message):
    with pytest.raises(UsageError, match=message):
        GAME.parse_action(state, text)


def test_the_board_shows_every_checker():
    picture = GAME.describe(position((6, 5), bar=(1, 0), p6=7, p13=2, p19=-3))
    board, _, status = picture.partition("X: ")
    assert (board.count("X"), board.count("O")) == (6, 3)  # the tall stack ends in its number
    assert status.startswith("93 pips, 1 on the bar, 5 off")
    assert status.endswith("X to play 6-5")


@pytest.mark.parametrize(("roll", "play"), [("3-1", "8/5 6/5"), ("6-1", "13/7 8/7")])
def test_the_evaluation_makes_the_well_known_points(roll, play):
    state = GAME.parse(roll)
    assert GAME.describe_action(state, decide(GAME, state, depth=1).action) == play
    assert sum(GAME.evaluate.shares(state).values()) == pytest.approx(GAME.evaluate(state))


def test_pruning_keeps_the_value_and_saves_nodes():
    state = GAME.parse("6-5")
    plain, pruned = (decide(GAME, state, name, depth=2) for name in ("minimax", "alphabeta"))
    assert pruned.value == pytest.approx(plain.value)
    assert pruned.stats.nodes < plain.stats.nodes


def test_the_chance_to_bear_off_is_exact():
    # 9 of the 36 rolls fail to take a checker off the six point, and the reply always wins.
    decision = decide(GAME, position(p6=1, p24=-1))
    assert (decision.value, decision.exact) == (pytest.approx(0.5), True)

"""The pictures that problems and games draw of their states."""

import random
from xml.etree import ElementTree

import pytest

import domains
from domains import ConnectFour, ErraticVacuum, Nim, SlipperyGrid, TicTacToe, Vacuum, drawing
from planner import as_problem
from planner.games.abilities import Abilities
from planner.plans.wording import Wording
from tests.support.plans import Table

SVG = "{http://www.w3.org/2000/svg}"


def shapes(svg, kind, **look):
    root = ElementTree.fromstring(svg)
    assert root.tag == f"{SVG}svg"
    return [x.attrib for x in root.iter(SVG + kind) if look.items() <= x.attrib.items()]


def test_a_vacuum_world_shows_where_the_dirt_and_the_agent_are():
    world = ErraticVacuum(3)
    for state in world.states():
        svg = Wording(world).picture(state)
        dirt, wheels = (shapes(svg, "circle", fill=ink) for ink in (drawing.BROWN, drawing.INK))
        assert {float(speck["cx"]) // 56 for speck in dirt} == set(world.dirty(state))
        assert {float(wheel["cx"]) // 56 for wheel in wheels} == {world.position(state)}


@pytest.mark.parametrize("name", ["TicTacToe", "ConnectFour", "Nim", "Backgammon", "Chess"])
def test_the_positions_of_a_game_look_different(name):
    if name == "Chess":
        pytest.importorskip("chess")
    game, rng, pictures = getattr(domains, name)(), random.Random(0), []
    state, words = game.initial, Wording(as_problem(game))
    while len(pictures) < 8 and not game.is_terminal(state):
        pictures.append(words.picture(state))
        assert pictures[-1] == Abilities(game).draw_state(state)
        assert shapes(pictures[-1], "rect")
        state = game.result(state, rng.choice(list(game.actions(state))))
    assert len(set(pictures)) == len(pictures) > 3


def test_stones_are_drawn_where_they_fell():
    game = ConnectFour()
    svg = game.draw_state(game.parse("112"))
    places = [
        {(float(x["cx"]) // 24, float(x["cy"]) // 24) for x in shapes(svg, "circle", fill=colour)}
        for colour in (drawing.RED, drawing.YELLOW)
    ]
    assert places == [{(0, 5), (1, 5)}, {(0, 4)}]


def test_what_is_too_large_or_not_drawn_has_no_picture():
    class Wider(TicTacToe):
        def describe(self, state):
            return state

    games = ConnectFour(100, 100), Nim([10**6]), Wider()
    large = Vacuum(10**6), SlipperyGrid("S" + "." * 500 + "G"), Table({0: {}})
    for problem in (*large, *map(as_problem, games)):
        assert Wording(problem).picture(problem.initial) is None
    assert shapes(Wording(SlipperyGrid()).picture((0, 1)), "circle", cx="43", cy="15")


def test_a_missing_namespace_is_added():
    problem = Table({0: {}})
    problem.draw_state = lambda state: '<?xml version="1.0"?>\n<svg><rect width="3"/></svg>'
    assert shapes(Wording(problem).picture(0), "rect") == [{"width": "3"}]


@pytest.mark.parametrize("draw", [lambda state: "<b>0</b>", lambda state: 3, lambda state, pen: 0])
def test_a_method_that_gives_no_svg_is_reported_once(draw):
    problem = Table({0: {}})
    problem.draw_state = draw
    words = Wording(problem)
    with pytest.warns(UserWarning, match=r"Table.draw_state r.* for the state 0") as caught:
        assert [words.picture(0), words.picture(1)] == [None, None]
    assert len(caught) == 1

"""What a plan's page is made from. tests/pages reads the page itself in browsers."""

import itertools
import json
import random
import re
import shutil

import pytest

from domains import ErraticVacuum, TicTacToe
from planner import Plan, Player, as_problem, parse_pddl, solve
from planner.views.page import geometry, layout
from planner.views.page.layout import Link, Size, lay_out
from tests.support.plans import coins


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_the_page_refers_to_nothing_outside():
    assert not re.search(r"https?:|src=|href=|url\(", solve(ErraticVacuum()).plan.to_html())


def test_a_goal_formula_is_spelled_out():
    task = parse_pddl("""
        (define (domain d) (:predicates (a) (b) (c))
          (:action toss :effect (oneof (a) (and (b) (not (c))))) (:action set :effect (c)))
        (define (problem p) (:domain d) (:init (c)) (:goal (or (a) (and (b) (not (c))))))""")
    ((text, _),) = data_of(solve(task).plan.to_html())["goal"]
    assert text == "(or (a) (and (b) (not (c))))"


@pytest.mark.parametrize(
    ("board", "player", "at_least", "goal"),
    [
        ("XX.OO....", Player.MAX, None, "MAX wins"),
        ("XX.OO.X..", Player.MIN, 0, "MIN wins or draws"),
        ("XX.OO.X..", Player.MIN, 0.5, "the game ends with a utility of at most -0.5"),
    ],
)
def test_a_strategy_says_what_it_is_for(board, player, at_least, goal):
    page = solve(as_problem(TicTacToe(), board, player, at_least)).plan.to_html()
    assert f"<h1>Strategy for {player.name} in TicTacToe</h1>" in page
    assert data_of(page)["goal"] == [[goal]]


def test_the_page_runs_rules_that_may_give_up():
    task, plan = coins(30)
    data = data_of(Plan.from_rules(task, "best-effort", plan.rules).to_html())
    assert len(data["machine"]["rules"]) == 31
    assert data["machine"]["actions"][-1]["name"] == "give up"


def test_past_a_size_states_are_not_drawn(monkeypatch):
    monkeypatch.setattr(geometry, "MOST_DRAWN", 1)
    steps = data_of(solve(ErraticVacuum()).plan.to_html())["steps"]
    assert steps["drawings"] == [0, None, None, None, None]


@pytest.mark.parametrize(
    ("attributes", "size"),
    [
        ('viewBox="0,0,40,10" width="100%"', (128, 32)),
        ("stroke-width='9' width='10px' height='40px'", (32, 128)),
        ('viewBox="0 0 0 0"', (64, 64)),
        ('width="1e9" height="1"', (181, 23)),
    ],
)
def test_a_drawing_keeps_its_proportions(attributes, size):
    gallery = geometry.Gallery(lambda state: f"<svg {attributes}/>")
    assert gallery.drawings[gallery.place_of(0)][1:] == size


@pytest.mark.parametrize("graphviz", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_boxes_never_overlap_and_a_tree_keeps_its_order(seed, graphviz, monkeypatch):
    if not graphviz:
        monkeypatch.setenv("PATH", "")
    elif not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    elif seed % 2 == 0:
        monkeypatch.delattr(layout, "_rows")  # so that it cannot be fallen back on
    rng, count, is_tree = random.Random(seed), 25, seed % 2
    sizes = [Size(rng.randint(30, 120), rng.randint(30, 80)) for _ in range(count)]
    pairs = [(rng.randrange(box), box) for box in range(1, count)]
    pairs += [(rng.randrange(count), rng.randrange(count)) for _ in range(0 if is_tree else 12)]
    links = [Link(*pair, rng.choice([Size(0, 0), Size(50, 17)])) for pair in pairs]
    centres, routes = lay_out(sizes, links, [0] * count, growing=True)
    for a, b in itertools.combinations(range(count), 2):
        assert any(
            abs(centres[a][k] - centres[b][k]) > (sizes[a][k] + sizes[b][k]) / 2 for k in (0, 1)
        )
    for (source, target, _), (points, _) in zip(links, routes, strict=True):
        assert len(points) == 2 or len(points) % 3 == 1
        for box, point in (source, points[0]), (target, points[-1]):
            assert all(abs(point[k] - centres[box][k]) < sizes[box][k] / 2 + 3 for k in (0, 1))
    assert all(centres[source][1] < centres[target][1] for source, target in pairs[: count - 1])
    for parent in range(count if is_tree else 0):
        across = [centres[child][0] for source, child in pairs if source == parent]
        assert across == sorted(across)

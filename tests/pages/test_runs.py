"""What a plan's page shows of a run, as a person reads it in each browser."""

from functools import cache
from pathlib import Path

import pytest

from domains import TicTacToe
from planner import Model, as_problem, load_pddl, parse_pddl, solve
from tests.pages.tasks import courier, lamps, shop
from tests.support.plans import Table, comb, first_choices

Keys = pytest.importorskip("selenium.webdriver").Keys

PRINTER = Path(__file__).parents[2] / "examples" / "printer"


def as_rules(task):
    plan = solve(task, strategy="replan").plan
    plan.policy._graph = None  # as if it reached too many states
    return plan


def crowded():
    names = [f"p{number}" for number in range(300)]
    facts = " ".join(f"(spare {name})" for name in names)
    roads = " ".join(f"(road p{number} p{number + 1})" for number in range(30))
    task = parse_pddl(
        f"""(define (domain d) (:predicates (at ?x) (spare ?x) (road ?x ?y) (lost))
          (:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y) (spare ?x))
           :effect (oneof (and) (and (not (at ?x)) (at ?y))))
          (:action drop :parameters (?x) :precondition (spare ?x) :effect (not (spare ?x))))
        (define (problem p) (:domain d) (:objects {" ".join(names)})
          (:init (at p0) {facts} {roads}) (:goal (at p30)))"""
    )
    return solve(task).plan


def charging():
    model = Model("charging")
    battery = model.variable("battery", range(101), initial=77)
    model.action("charge", when=battery < 100, effect={battery: battery + 1})
    return solve(model.task(goal=battery >= 80)).plan


PLANS = {
    "printer": lambda: solve(load_pddl(PRINTER / "domain.pddl", PRINTER / "problem.pddl")).plan,
    "courier": lambda: solve(courier()).plan,
    "courier-rules": lambda: as_rules(courier()),
    "crowded": crowded,
    "charging": charging,
    "lamps": lambda: solve(lamps(), objective="expected-cost").plan,
    "shop": lambda: solve(shop(), objective="reward", discount=0.5).plan,
    "game": lambda: solve(as_problem(TicTacToe(), at_least=0)).plan,
    "comb": lambda: first_choices(comb(40)),
    "coin": lambda: first_choices(Table({"start": {"toss": ["heads", "tails"]}})),
    "turned": lambda: first_choices(Table({"start": {"toss": ["tails", "heads"]}})),
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")

    @cache
    def page(name):
        PLANS[name]().save(folder / f"{name}.html")
        return folder / f"{name}.html"

    return page


def test_a_hidden_run_shows_what_it_knows_itself(reader, page):
    reader.open(page("printer"), fragment="#run=1.1.1.1")
    assert reader.text("#state-heading") == "What this run knows"
    assert {"(lid-open)", "(not (unplugged))", "unknown: (jammed)"} <= {*reader.texts("#state *")}
    reader.press("2")
    assert reader.texts("#state ins") == ["(not (jammed))"]
    assert "(lid-open)" in reader.texts("#state span")
    assert reader.texts("#notice") in ([], [""])


@pytest.mark.parametrize("name", ["courier", "courier-rules"])
def test_every_variable_and_outcome_is_shown_by_its_own_name(reader, page, name):
    reader.open(page(name))
    assert reader.texts("#state span") == ["battery = 5", "at = dock"]
    assert [text[1:].split("\n") for text in reader.texts("#outcomes button")] == [
        ["ok", "at = shelf, cost 1"],
        ["ok with fee", "at = shelf, cost 100"],
        ["failed, will retry", "battery = 4, cost 5"],
    ]
    reader.press("3", "2")
    assert reader.texts("#position, #state ins, #state del") == [
        "Step 2, cost 105",
        "at = shelf",
        "at = dock",
    ]


def test_a_link_to_a_page_that_has_changed_says_so(reader, page):
    reader.open(page("coin")).press("1")
    reader.until(lambda: "run=1&" in reader.driver.current_url)
    link = "#" + reader.driver.current_url.partition("#")[2]
    assert reader.open(page("coin"), fragment=link).texts("#notice button") == []
    assert "made for another plan" in reader.open(page("turned"), fragment=link).text("#notice")


def test_a_large_state_leaves_the_goal_in_view_and_the_run_goes_on(reader, page):
    reader.open(page("crowded"))
    assert reader.texts("#state span")[0] == "(at p0)"
    assert all(map(reader.in_view, [*reader.all("#goal span"), reader.all("#state span")[0]]))
    assert len(reader.all("#state span")) == 40
    reader.click("Show all 301")
    assert len(reader.all("#state span")) == 301
    reader.click("Run on")
    assert reader.text("#action") == "Goal reached"


def test_a_goal_on_a_number_is_ticked_when_it_holds(reader, page):
    assert reader.open(page("charging")).text("#goal") == "battery >= 80"
    reader.press("g")
    assert reader.text("#goal") == "✓ battery >= 80"


def test_a_restart_can_be_undone(reader, page):
    reader.open(page("comb")).press("1", "1", "r")
    assert reader.text("#position") == "Step 0, cost 0"
    reader.click("Undo")
    assert reader.text("#position") == "Step 2, cost 2"
    reader.press("r", "u")
    assert len(reader.texts("#trail li")) == 2


def test_a_tapped_line_stays_in_view_on_a_phone(reader, page):
    reader.open(page("comb"), "phone")
    for action in "go2", "go4":
        reader.driver.execute_script("document.getElementById('plan').scrollIntoView()")
        reader.click(action, "#rows .row")
        assert reader.text("#action") == action
        assert reader.in_view(reader.find(action, "#rows .row"))


def test_a_games_keys_are_its_squares_and_the_board_has_the_strategys_move(reader, page):
    reader.open(page("game"), "phone on its side")
    for crosses in 1, 2:
        (board,) = reader.all("#portrait img")
        assert board.get_attribute("alt").count("X") == crosses
        last = reader.all("#outcomes button")[-1]
        reader.driver.execute_script("arguments[0].scrollIntoView({block: 'nearest'})", last)
        assert reader.in_view(board)
        square = last.text.split("opponent plays ")[1][0]
        reader.press(square)
        assert reader.texts("#trail li")[-1].endswith(f"opponent plays {square}")


def test_a_search_takes_words_in_any_order(reader, page):
    reader.open(page("courier")).press("/", "retry failed")
    assert reader.text("#found").startswith("1 of")
    reader.press(" nowhere")
    assert reader.text("#found") == "no match"


def test_the_tree_marks_the_way_to_this_steps_action(reader, page):
    reader.open(page("lamps"))
    reader.click("Tree")
    for key in "1212":
        assert reader.texts("#tree .here")[-1].endswith(reader.text("#action"))
        reader.press(key)
    reader.click("light 4", "#tree .row.action")
    assert reader.text("#action") == "light 4"


def test_rewards_add_up_with_their_discount(reader, page):
    reader.open(page("shop")).press("1")
    assert reader.text("#position") == "Step 1, reward 8"
    assert reader.texts("#outcomes small")[0].endswith("reward 8 × 0.5 = 4")  # noqa: RUF001
    reader.press("1")
    assert reader.text("#position") == "Step 2, reward 12"

"""plan.html, as a person reads it in each browser."""

from functools import cache
from pathlib import Path

import pytest

from domains import ErraticVacuum, TicTacToe
from planner import Plan, as_problem, load_pddl, load_plan, parse_pddl, solve
from planner.plans.policies.rule import Rule
from tests.support.plans import AWKWARD, Table, awkward_problem, coins, comb, first_choices, hauling

Keys = pytest.importorskip("selenium.webdriver").Keys

ROBOT = Path(__file__).parents[2] / "examples" / "robot"
RISKY = """
(define (domain d) (:predicates (here) (there))
  (:action jump :precondition (here) :effect (and (not (here)) (probabilistic 0.8 (there)))))
(define (problem p) (:domain d) (:init (here)) (:goal (there)))"""

SPENDING = """
(define (domain d) (:predicates (there)) (:functions (battery))
  (:action go :precondition (>= (battery) 2)
   :effect (and (there) (oneof (decrease (battery) 1) (decrease (battery) 1.5)))))
(define (problem p) (:domain d) (:init (= (battery) 5)) (:goal (there)))"""

# Every way may lead to "nap", so the text needs a jump.
FORKS = {
    "start": {"toss": ["left", "right", "aside"]},
    "left": {"walk": ["shared", "nap"]},
    "right": {"ride": ["far"]},
    "far": {"sail": ["shared", "nap"]},
    "aside": {"rest": ["nap"]},
    "nap": {"doze": ["up"]},
    "up": {"rise": ["out"]},
    "out": {"leave": ["end"]},
    "shared": {"knock": ["door"]},
    "door": {"enter": ["hall"]},
    "hall": {"sit": ["end"]},
}


class Undrawn(TicTacToe):
    draw_state = None


class Scripted(ErraticVacuum):
    def draw_state(self, state):
        script = "<script>top.document.title = 'ran'</script>"
        return f'<svg viewBox="0 0 9 9" onload="top.document.title = \'ran\'">{script}</svg>'


def risky(as_rules=False):
    task = parse_pddl(RISKY)
    rules = [Rule(action.precondition, action) for action in task.ground.actions]
    plan = Plan.from_rules(task, "best-effort", rules)
    if as_rules:
        plan.policy._graph = None  # as if it reached too many states
    return plan


def long_conditions():
    task, plan = coins(30)
    tails = [2 * (31 + coin) + 1 for coin in range(30)]
    rules = [
        Rule((*rule.condition, *tails[rule.condition[0] // 2 :]), rule.action)
        for rule in plan.rules
    ]
    return Plan.from_rules(task, "strong", rules)


PLANS = {
    "vacuum": lambda: solve(ErraticVacuum()).plan,
    "scripted": lambda: solve(Scripted()).plan,
    "robot": lambda: solve(load_pddl(ROBOT / "domain.pddl", ROBOT / "problem.pddl")).plan,
    "game": lambda: solve(as_problem(TicTacToe(), at_least=0)).plan,
    "undrawn": lambda: solve(as_problem(Undrawn(), at_least=0)).plan,
    "forks": lambda: first_choices(Table(FORKS)),
    "names": lambda: first_choices(awkward_problem()),
    "large": lambda: first_choices(comb(10_000)),
    "vast": lambda: first_choices(comb(10_001)),
    "rules": long_conditions,
    "ranges": lambda: hauling()[1],
    "amounts": lambda: solve(parse_pddl(SPENDING), strategy="bfs").plan,
    "odds": risky,
    "odds-rules": lambda: risky(as_rules=True),
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plans")

    @cache
    def page(name):
        PLANS[name]().save(folder / f"{name}.html")
        return folder / f"{name}.html"

    return page


def trail(reader):
    return reader.texts("#trail li")


def lines(reader, css=".row"):
    return [text.lstrip("▾▸\n ") for text in reader.texts(css)]


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_run_is_read_back_with_its_outcomes(reader, page, screen):
    reader.open(page("vacuum"), screen)
    assert (reader.text("#action"), reader.text("#goal")) == ("Suck", "state 7 or state 8")
    reader.click("state 5")
    assert reader.texts("#action, #state ins, #state del") == ["Right", "5", "1"]
    reader.click("state 6")
    reader.click("state 8")
    assert reader.texts("#position, #action") == ["Step 3, cost 3", "Goal reached"]
    assert reader.text("#goal").startswith("✓")
    whole = ["Suck → state 5", "Right → state 6", "Suck → state 8"]
    assert trail(reader) == whole
    reader.click("Right", "#trail button")
    assert (reader.text("#action"), trail(reader)) == ("Right", whole)
    reader.click("Forward")
    assert reader.text("#position") == "Step 2, cost 2"


@pytest.mark.parametrize("screen", ["projector", "phone"])
@pytest.mark.parametrize(("name", "game"), [("game", "TicTacToe"), ("undrawn", "Undrawn")])
def test_a_strategy_shows_a_large_board_and_its_game(reader, page, screen, name, game):
    reader.open(page(name), screen)
    assert reader.texts("h1, #goal") == [f"Strategy for MAX in {game}", "MAX wins or draws"]
    reader.click("opponent plays")
    (board,) = reader.all("#portrait img" if name == "game" else "#portrait pre")
    assert (board.get_attribute("alt") or board.text).count("O") == 1
    assert board.size["height"] > {"projector": 270, "phone": 180}[screen]
    assert reader.in_view(board)
    assert reader.in_view(reader.find("opponent plays"))
    assert not reader.overflows()


def test_rules_with_ranges_are_run_exactly(reader, page):
    reader.open(page("ranges"))
    assert reader.texts("#action, #reason div") == ["(pump)", "if  (at a)", "and (fuel t) >= 3"]
    reader.click("(fuel t) = 3.5")
    assert reader.texts("#action, #state ins") == ["(drive)", "(fuel t) = 3.5"]
    reader.click("(fuel t) = 4.5")
    reader.click("(at b)")
    assert reader.text("#action") == "Goal reached"
    assert "(fuel t) = 1.5" in reader.texts("#state ins")
    assert "✓ (fuel t) >= 0.5" in reader.texts("#goal span")


def test_a_vast_plan_is_listed_step_by_step(reader, page):
    reader.open(page("vast"))
    assert lines(reader)[:4] == ["1. go0", "if state 1: goto 2", "if state -1: done", "2. go1"]
    reader.click("if state 3: goto 4", ".row")
    assert reader.texts("#position, #action") == ["Step 3, cost 3", "go3"]
    reader.press("/", "go10000", Keys.ESCAPE, Keys.ENTER)
    assert reader.text("#position") == "Step 10000, cost 10000"


def test_steps_show_how_their_numbers_change(reader, page):
    reader.open(page("amounts"))
    assert reader.texts("#state span") == ["battery = 5"]
    reader.click("battery - 1.5")
    assert reader.texts("#state ins") == ["(there)", "battery = 3.5"]
    assert trail(reader) == ["(go) → battery - 1.5"]


def test_a_search_finds_what_outcomes_change(reader, page):
    reader.open(page("robot")).press("/", "ON-FLOOR")
    found = lines(reader, ".row.match")
    assert reader.text("#found") == f"1 of {len(found)}"
    assert {*reader.texts(".row.match .hint")} >= {
        "(not (on-floor insulin hall))",
        "(not (on-floor insulin pharmacy))",
    }
    assert "if (on-floor insulin pharmacy):" in found
    reader.press(Keys.ESCAPE, Keys.ENTER)
    assert reader.texts("#state ins") == ["(on-floor insulin pharmacy)"]
    assert reader.texts("#state del") == ["(on-shelf insulin pharmacy)"]
    assert reader.text("#goal") == "(on-shelf insulin ward)"


def test_each_key_does_what_the_footer_says_even_after_a_click(reader, page):
    reader.open(page("forks"))
    assert [" ".join(text.split()) for text in reader.texts("#keys > span")] == [
        "1–9 take that outcome",  # noqa: RUF001
        "Backspace back",
        "F forward",
        "G run on",
        "R restart",
        "U undo that",
        "/ search",
        "↑↓ mark a line",
        "← fold",
        "→ unfold",
        "Enter run to the marked line",
        "T tree or text",
        "P picture or text",
    ]
    for key, action in ("2", "ride"), (Keys.BACKSPACE, "toss"), ("f", "ride"), ("R", "toss"):
        reader.press(key)
        assert reader.text("#action") == action
    assert trail(reader) == []
    reader.click("Unfold all")
    reader.press(Keys.DOWN, Keys.DOWN, Keys.UP)
    assert lines(reader, ".cursor") == ["if state left:"]
    reader.press(Keys.LEFT)
    assert "walk" not in lines(reader)
    reader.press(Keys.RIGHT)
    assert "walk" in lines(reader)
    reader.click("Unfold all")
    reader.press(Keys.ENTER)
    assert trail(reader) == ["toss → state left"]
    reader.press("p")
    assert (lines(reader), reader.texts("#canvas .focus ~ text")) == ([], ["left"])
    reader.press("/", "sail")
    assert lines(reader, ".cursor") == ["sail"]


def test_a_click_in_the_text_goes_on_from_my_run_or_keeps_it(reader, page):
    mine = ["toss → state right", "ride → state far", "sail → state nap"]
    reader.open(page("forks")).press("2")
    reader.click("goto", ".row", nth=1)
    assert (reader.text("#action"), trail(reader)) == ("doze", mine)
    reader.click("rise", ".row")
    mine.append("doze → state up")
    assert (reader.text("#action"), trail(reader)) == ("rise", mine)
    reader.click("ride", ".row")
    assert (reader.text("#action"), trail(reader)) == ("ride", mine)
    reader.click("rest", ".row")
    assert (reader.text("#action"), trail(reader)) == ("ride", mine)
    assert "your run is kept" in reader.text("#notice")
    reader.click("Change the run from step 0")
    assert (reader.text("#action"), trail(reader)) == ("rest", ["toss → state aside"])
    reader.click("Restart")
    reader.click("goto", ".row", nth=1)
    assert trail(reader) == mine[:3]


def test_the_picture_follows_the_run_and_leads_it(reader, page):
    reader.open(page("forks"), "phone").click("Picture")
    assert {"start", "toss", "left", "far"} <= {*reader.texts("#canvas text")}
    reader.driver.execute_script("document.getElementById('plan').scrollIntoView()")
    reader.click("far", "#canvas text")
    assert trail(reader) == ["toss → state right", "ride → state far"]
    assert reader.texts("#canvas .focus ~ text") == ["far"]


def test_a_link_restores_a_run(reader, page):
    reader.open(page("rules")).press("2", "1", "2", Keys.BACKSPACE)
    before = reader.texts("#position, #action, #trail li")
    reader.until(lambda: "#run=2.1.2&at=2&check=" in reader.driver.current_url)
    reader.open(page("rules"), fragment="#run=2.1.2&at=2")
    assert reader.texts("#position, #action, #trail li") == before
    reader.open(page("vacuum"), fragment="#run=1.<b>")
    assert reader.text("#action") == "Right"
    assert "step 1 has no outcome <b>" in reader.text("#notice")


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_a_compact_plan_is_run_by_the_page_and_can_be_read(reader, page, screen):
    reader.open(page("rules"), screen).press("2")
    assert lines(reader, ".row.here") == ["29. (toss c1)"]
    assert reader.texts("#state ins") == ["(at p1)", "(heads c0)"]
    reason = reader.texts("#reason div")
    assert reason[:2] == ["if  (at p1)", "and not (heads c1) nor (heads c2)"]
    assert " ".join(reason).count("(heads") == 29
    (listing,) = reader.all("#listing")
    assert listing.get_property("scrollWidth") == listing.get_property("clientWidth")
    reader.press("1" * 29)
    assert reader.texts("#position, #action") == ["Step 30, cost 31", "Goal reached"]


def test_rules_without_their_task_are_only_listed(reader, tmp_path):
    coins(3)[1].save(tmp_path / "plan.json")
    load_plan(tmp_path / "plan.json").save(tmp_path / "plan.html")
    reader.open(tmp_path / "plan.html").press("1", Keys.DOWN, Keys.LEFT)
    assert lines(reader)[1:4] == ["1. (toss c2) …", "2. (toss c1)", "if  (at p1)"]
    assert (reader.texts("#action"), "outcome" in reader.text("#keys")) == ([], False)
    reader.press("p")
    assert "3. (toss c0)" in reader.texts("#canvas text")


@pytest.mark.parametrize("name", ["odds", "odds-rules"])
def test_odds_and_giving_up_are_shown(reader, page, name):
    reader.open(page(name))
    assert reader.text("#value") == ("From here: arrives 80%" if name == "odds" else "")
    assert [text[:10] for text in reader.texts("#outcomes small")] == ["chance 80%", "chance 20%"]
    reader.press("2")
    assert reader.text("#action") == "give up"
    assert reader.text(".row.here").endswith("give up")


def test_names_and_drawings_are_never_run(reader, page):
    reader.open(page("names")).press("p")
    for name in AWKWARD:
        assert reader.text("#action") == name
        assert " ".join(reader.texts("#canvas .focus ~ text")).split() == name.split()
        reader.press("1")
    assert (reader.all("main b, main script"), reader.driver.title) == ([], "Plan for Table")
    reader.open(page("scripted")).press("p")
    reader.until(lambda: reader.all("#portrait img")[0].get_property("naturalWidth"))
    assert (reader.all("main script"), reader.driver.title) == ([], "Plan for Scripted")


def test_a_large_plan_keeps_the_page_small(reader, page):
    reader.open(page("large")).press("/", "go9999", Keys.ESCAPE, Keys.ENTER)
    assert reader.texts("#position, #action") == ["Step 9999, cost 9999", "go9999"]
    assert reader.driver.execute_script("return document.querySelectorAll('*').length") < 600
    reader.click("Picture")
    assert "too large for a picture" in reader.text("#notice")

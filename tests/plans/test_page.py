"""Drives plan.html in headless Chromium: one launch, with each page in a frame of its own."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from domains import ErraticVacuum
from planner import Plan, parse_pddl, solve
from planner.plans.policies.rule import Rule
from tests.support.plans import (
    AWKWARD,
    TYRES_DOMAIN,
    TYRES_PROBLEM,
    awkward_problem,
    coins,
    comb,
    first_choices,
)

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), ""
)
pytestmark = pytest.mark.skipif(not BROWSER, reason="Chromium is not installed")

DRIVER = """<script>{
const seen = [], all = (css) => [...document.querySelectorAll(css)];
const see = (css) => seen.push(all(css).map((e) => e.textContent));
const click = (css, n = 0) => all(css)[n].click();
const press = (key, css = "body") =>
  all(css)[0].dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
const type = (text) => { all("#search")[0].value = text; all("#search")[0].oninput(); };
onload = () => {
  try { %s } catch (error) { seen.push(String(error)); }
  parent.postMessage([%r, seen], "*");
};
}</script></body>"""

RISKY = """
(define (domain d) (:predicates (here) (there))
  (:action jump :precondition (here) :effect (and (not (here)) (probabilistic 0.8 (there)))))
(define (problem p) (:domain d) (:init (here)) (:goal (there)))"""

SCRIPTS = {
    "vacuum": """
        see("#action"); click("#outcomes button"); see("#action, #state ins, #state del");
        press("1"); press("1"); see("#action, #position"); press("Backspace"); see("#trail li");
        press("r"); press("2"); see("#action"); press("r");
        press("ArrowDown", "#listing"); press("ArrowLeft", "#listing"); see(".row");
        type("RIGHT"); see("#found, .row.match"); press("Enter", "#listing"); see("#position");""",
    "tyres": """
        click("#outcomes button", 1); see("#action"); see("#state ins"); see("#state del");""",
    "names": f"""
        for (let n = 0; n < {len(AWKWARD)}; n++) {{ see("#action"); press("1"); }}
        see("main b, main script"); see("title");""",
    "large": """
        type("go9999"); press("Enter", "#listing"); see("#action, #position");
        seen.push(all("*").length); click("#fold"); click("#unfold"); see(".row.here");""",
    "odds": """
        see("#value, #outcomes small"); press("2"); see("#action, #value, .row.here");""",
    "odds-rules": """
        see("#outcomes small"); press("2"); see("#action, .row.here");""",
    "rules": """
        press("2"); see("#action, .row.here"); see("#state ins");
        for (let n = 0; n < 29; n++) press("1"); see("#action, #position");""",
}


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    risky = parse_pddl(RISKY)
    rules = [Rule(action.precondition, action) for action in risky.ground.actions]
    plans = {
        "vacuum": solve(ErraticVacuum()).plan,
        "tyres": solve(parse_pddl(TYRES_DOMAIN, TYRES_PROBLEM)).plan,
        "names": first_choices(awkward_problem()),
        "large": first_choices(comb(10_000)),
        "rules": coins(30)[1],
        "odds": Plan.from_rules(risky, "best-effort", rules),
        "odds-rules": Plan.from_rules(risky, "best-effort", rules),
    }
    plans["odds-rules"].policy.steps = None  # as if it reached too many states
    for name, plan in plans.items():
        page = plan.to_html().replace("</body>", DRIVER % (SCRIPTS[name], name))
        (folder / f"{name}.html").write_text(page, "utf-8")
    (folder / "all.html").write_text(
        "<pre id=out></pre><script>const got = {}; onmessage = ({data}) => {"
        "got[data[0]] = data[1]; out.textContent = JSON.stringify(got); };</script>"
        + "".join(f"<iframe src={name}.html width=1000 height=600></iframe>" for name in plans)
    )
    command = [BROWSER, "--headless", "--no-first-run", f"--user-data-dir={folder / 'profile'}"]
    off = ["gpu", "quic", "background-networking", "component-update", "sync"]
    command += [f"--disable-{feature}" for feature in off]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")
    command += ["--virtual-time-budget=5000", "--dump-dom", (folder / "all.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, timeout=120, check=True).stdout.decode()
    return json.loads(html.unescape(re.search(r'<pre id="out">(.*?)</pre>', dom, re.DOTALL)[1]))


def test_stepping_folding_and_searching_by_mouse_and_keyboard(seen):
    assert seen["vacuum"] == [
        ["Suck"],
        ["Right", "5", "1"],
        ["Step 3, cost 3", "Goal reached"],
        ["Suck", "Right"],
        ["Goal reached"],
        ["Suck", "▸if state 5: …", "▾else:", "done"],
        ["1 of 1", "Right"],
        ["Step 1, cost 1"],
    ]


def test_changed_facts_are_marked(seen):
    action, added, deleted = seen["tyres"]
    assert (action, sorted(added), deleted) == (["(change b)"], ["(at b)", "(flat)"], ["(at a)"])


def test_names_stay_text(seen):
    assert seen["names"] == [*([name] for name in AWKWARD), [], ["Plan for Table"]]


def test_a_large_plan_keeps_the_page_small(seen):
    place, elements, here = seen["large"]
    assert (place, here) == (["Step 9999, cost 9999", "go9999"], ["go9999"])
    assert elements < 400


def test_a_compact_plan_is_run_by_the_page(seen):
    assert seen["rules"] == [
        ["(toss c1)", "(toss c1)"],
        ["(at p1)", "(heads c0)"],
        ["Step 30, cost 31", "Goal reached"],
    ]


def test_odds_and_giving_up_are_shown(seen):
    (value, *outcomes), end = seen["odds"]
    assert (value, end) == ("From here: arrives 80%", ["give up", "", "give up"])
    assert seen["odds-rules"][1] == ["give up", "give up"]
    for texts in outcomes, seen["odds-rules"][0]:
        assert [text.partition(",")[0] for text in texts] == ["chance 80%", "chance 20%"]


def test_the_page_refers_to_nothing_outside():
    assert not re.search(r"https?:|src=|href=|url\(", solve(ErraticVacuum()).plan.to_html())

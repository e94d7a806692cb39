"""A trace's page, as a person reads it in each browser."""

import struct
from functools import cache

import pytest

from domains import ErraticVacuum, TicTacToe, TreeGame
from planner import decide, solve
from tests.support.plans import AWKWARD, awkward_problem

Keys = pytest.importorskip("selenium.webdriver").Keys

SEARCHES = {
    "bfs": lambda: solve(ErraticVacuum(), strategy="bfs", trace=True),
    "names": lambda: solve(awkward_problem(), strategy="dfs", trace=True),
    "tree": lambda: decide(TreeGame({"A": {"B": [3, 12, 8], "C": [2, 4, 6]}}), trace=True),
    "mcts": lambda: decide(TicTacToe(), algorithm="mcts", simulations=12, seed=1, trace=True),
    "wide": lambda: decide(TicTacToe(), algorithm="mcts", simulations=150, seed=1, trace=True),
    "proofs": lambda: decide(
        TicTacToe(), TicTacToe().parse("408"), algorithm="mcts", simulations=45, seed=1, trace=True
    ),
    "long": lambda: decide(TicTacToe(), table=False, ordering=False, trace=True),
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")

    @cache
    def page(name):
        trace = SEARCHES[name]().trace
        trace.save(folder / f"{name}.html")
        return folder / f"{name}.html", trace.events

    return page


@pytest.mark.parametrize("screen", ["desktop", "projector", "phone"])
def test_the_graph_grows_and_shrinks_with_the_sentence_in_view(reader, page, screen):
    path, events = page("bfs")
    reader.open(path, screen)
    assert reader.text("#sentence") == "Start at state 1."
    reader.click("Forward")
    assert reader.text("#sentence") == events[1].text
    assert {"Suck", "state 5", "state 7"} <= {*reader.texts("#canvas text")}
    assert [row.split() for row in reader.texts("#frontier tbody tr")] == [
        ["1", "state", "5", "1"],
        ["2", "state", "2", "1"],
    ]
    for part in reader.all("#sentence, #forward, #slider, #portrait img"):
        assert reader.in_view(part)
    assert not reader.overflows()
    reader.click("Back")
    assert "state 5" not in reader.texts("#canvas text")


def test_keys_slider_play_and_link(reader, page):
    path, events = page("tree")
    reader.open(path).press(Keys.RIGHT, Keys.PAGE_DOWN, Keys.RIGHT, Keys.LEFT)
    assert reader.text("#position") == f"Step 3 of {len(events)}"
    reader.press(Keys.END)
    assert reader.text("#sentence") == "The value for MAX is 3, and the move is B."
    assert {"4", "6", "✂"} <= {*reader.texts("#canvas text")}
    reader.press(Keys.HOME)
    reader.click_on(reader.all("#slider")[0])
    assert reader.text("#sentence") in [event.text for event in events[8:11]]
    reader.all("#speed")[0].send_keys("Fastest")
    reader.click("Play")
    reader.until(lambda: reader.text("#sentence") == events[-1].text)
    reader.open(path, fragment="#step=15")
    assert reader.text("#sentence").startswith("Cut off at C")


def test_mcts_compares_its_moves(reader, page):
    path, events = page("mcts")
    reader.open(path, "phone", "#step=38")
    assert reader.texts("#frontier th")[2:] == ["wins", "visits", "UCB"]
    assert reader.texts("#frontier td")[1] == events[37].frontier[0].label


def test_a_step_is_saved_as_a_picture(reader, page):
    reader.open(page("tree")[0], fragment="#step=15").click("Save SVG")
    assert b"15. Cut off at C" in reader.downloaded("step-15.svg")
    reader.press("s")
    assert reader.downloaded("step-15.png").startswith(b"\x89PNG")


def test_a_wide_tree_is_saved_as_a_readable_slide(reader, page):
    reader.open(page("wide")[0]).press(Keys.END, "a", "s")
    width, height = struct.unpack(
        ">II", reader.downloaded(f"step-{len(page('wide')[1])}.png")[16:24]
    )
    assert width < 4 * height
    assert "a part is saved" in reader.text("#notice")


def test_the_node_in_question_is_on_screen(reader, page):
    path, events = page("wide")
    reader.open(path, fragment="#step=300")
    for event in events[299:311]:
        (halo,) = reader.all("#canvas g:has(> .focus)")
        assert reader.in_view(reader.all("#canvas")[0])
        assert int(halo.get_attribute("data-vertex")) == event.vertex
        assert 0 < halo.rect["x"] < reader.all("#canvas")[0].rect["width"] - halo.rect["width"] / 2
        reader.press(Keys.RIGHT)


def test_a_ucb_that_is_not_the_formulas_has_its_reason(reader, page):
    reader.open(page("proofs")[0], fragment="#step=203")
    assert reader.text("#key").startswith("UCB = wins / visits + 0.5")
    assert reader.text("#frontier .remark").startswith("proved worth -1 for MAX, so 0 stands for")


def test_the_arrows_step_after_a_speed_is_chosen(reader, page):
    reader.open(page("bfs")[0]).all("#speed")[0].send_keys("Slow")
    reader.press(Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
    assert reader.text("#position").startswith("Step 2 ")
    assert reader.all("#speed")[0].get_property("value") == "3000"


def test_the_last_step_has_the_plan_and_what_still_waits(reader, page):
    reader.open(page("bfs")[0]).press(Keys.END)
    assert reader.text("#written").startswith("Suck\nif state 5:")
    assert reader.texts("#frontier th, #frontier td")[2:] == ["depth", "1", "state 4", "2"]


def test_a_notice_covers_no_button_on_a_phone(reader, page):
    reader.open(page("bfs")[0], "phone", "#step=3&check=0")
    assert "made for another search" in reader.text("#notice")
    assert all(map(reader.in_view, reader.all("#player button, #slider, #notice button")))


def test_names_stay_text(reader, page):
    path, events = page("names")
    reader.open(path)
    for event in events:
        assert reader.text("#sentence").split() == event.text.split()
        reader.press(Keys.RIGHT)
    assert any("<" in name and name in str([e.text for e in events]) for name in AWKWARD)
    assert reader.all("main b, main script") == []


def test_a_long_trace_keeps_the_page_small_and_says_where_it_ends(reader, page):
    reader.open(page("long")[0]).press(Keys.END, Keys.LEFT)
    assert "The trace is cut off here" in reader.text("#sentence")
    assert reader.driver.execute_script("return document.querySelectorAll('*').length") < 3000


def test_it_works_inside_a_notebooks_cell(reader, tmp_path):
    (tmp_path / "cell.html").write_text(
        '<meta charset="utf-8">' + SEARCHES["bfs"]()._repr_html_(), "utf-8"
    )
    reader.open(tmp_path / "cell.html").driver.switch_to.frame(0)
    try:
        reader.find("Forward").click()
        assert reader.text("#sentence").startswith("Expand state 1")
    finally:
        reader.driver.switch_to.default_content()

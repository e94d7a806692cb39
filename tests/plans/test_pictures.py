import shutil
from xml.etree import ElementTree

import networkx
import pytest

from domains import ErraticVacuum
from planner import PlannerError, solve
from planner.views.graphviz import render
from tests.support.plans import AWKWARD, Table, awkward_problem, coins, first_choices

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def drawn_texts(dot):
    svg = ElementTree.fromstring(render(dot, "svg"))
    return [text.text.strip() for text in svg.iter("{http://www.w3.org/2000/svg}text")]


@needs_graphviz
def test_names_stay_text_in_both_views():
    result = solve(awkward_problem(), keep_graph=True)
    for dot in (result.plan.to_dot(), result.graph.to_dot()):
        drawn = " ".join(drawn_texts(dot))
        for name in AWKWARD:
            assert drawn.count(name.replace("\n", " ")) == 2


@needs_graphviz
def test_enormous_and_unprintable_names_still_draw():
    plan = first_choices(Table({"\\" * 30_000: {"\x00\ud800": [""]}}))
    assert "\\x00\\ud800" in drawn_texts(plan.to_dot())


@needs_graphviz
def test_pictures_are_saved_and_shown_inline(tmp_path):
    plan = solve(ErraticVacuum()).plan
    plan.save(tmp_path / "plan.PNG")
    assert (tmp_path / "plan.PNG").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in plan._repr_svg_()


def test_without_graphviz_the_message_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    plan = solve(ErraticVacuum()).plan
    with pytest.raises(PlannerError, match="install"):
        plan.save(tmp_path / "plan.svg")
    assert plan._repr_svg_() is None
    plan.save(tmp_path / "plan.dot")
    assert (tmp_path / "plan.dot").read_text() == plan.to_pydot().to_string()


@needs_graphviz
def test_a_hopeless_layout_is_not_started(tmp_path, monkeypatch):
    monkeypatch.setattr("planner.views.graphviz.LARGEST_RENDERED", 3)
    with pytest.raises(PlannerError, match="too many"):
        solve(ErraticVacuum()).plan.save(tmp_path / "plan.svg")


def test_the_explored_graph_marks_the_plan():
    graph = solve(ErraticVacuum(), strategy="bfs", keep_graph=True).graph.to_networkx()
    marked = [data for _, data in graph.nodes(data=True) if data["in_plan"]]
    assert {data["state"] for data in marked if data["kind"] == "or"} == {1, 5, 6, 7, 8}
    assert sorted(data["action"] for data in marked if "action" in data) == [
        "Right",
        "Suck",
        "Suck",
    ]
    assert len(graph) > len(marked)


def test_the_plan_as_a_network():
    graph = solve(ErraticVacuum()).plan.to_networkx()
    assert networkx.dag_longest_path(graph) == [0, 1, 2, "goal"]
    assert graph.nodes[1] == {"state": 5, "action": "Right", "goal": False}
    assert graph.edges[0, "goal"] == {"condition": "state 7", "outcomes": (7,), "cost": 1}


def test_a_large_compact_plan_is_drawn_as_its_controller():
    _, plan = coins(30)
    assert "first rule" in plan.to_dot()
    assert '"30. (toss c0)\\nif (at p0)"' in plan.to_dot()
    assert networkx.dag_longest_path_length(plan.to_networkx()) == 30

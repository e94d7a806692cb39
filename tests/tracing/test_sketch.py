import pytest

from planner import UsageError
from planner.views.trace import sketch as sketch_module
from planner.views.trace.events import Kind, Mark, Waiting
from planner.views.trace.sketch import Sketch
from planner.views.trace.trace import Trace


def small_trace():
    sketch = Sketch(Trace("bfs on Hall"))
    root = sketch.vertex("or", "hall", "hall")
    sketch.say(Kind.START, root, "Start at hall.")
    action, door = sketch.vertex("and", "walk"), sketch.vertex("or", "door", "door")
    sketch.mark_edge(sketch.edge(root, action), "best")
    sketch.edge(action, door)
    sketch.mark(root, "expanded", "g = 0")
    rows = (Waiting(door, "door", "door", {"g": 1}),)
    sketch.say(Kind.EXPAND, root, "Expand hall.", frontier=rows, waiting=3)
    return sketch


def test_an_event_holds_what_appeared_and_changed_since_the_last():
    start, expand = small_trace().trace.events
    assert (start.vertex_count, start.edge_count, start.marks) == (1, 0, ())
    assert (expand.kind, expand.vertex_count, expand.edge_count) == ("expand", 3, 2)
    assert expand.marks == (Mark(0, "expanded", "g = 0"),)
    assert expand.edge_marks == ((0, "best"),)


def test_the_table_has_a_row_for_each_event(tmp_path):
    trace = small_trace().trace
    trace.save(tmp_path / "trace.txt")
    assert (tmp_path / "trace.txt").read_text(encoding="utf-8").splitlines() == [
        "bfs on Hall",
        "",
        "Step  Event   What happens",
        "   1  start   Start at hall.",
        "   2  expand  Expand hall.",
        "              Frontier, next first: door (g=1); and 2 more",
    ]
    assert 'label="hall\\ng = 0"' in trace.to_dot()
    with pytest.raises(UsageError, match=r"trace\.doc: end its name in .*\.txt"):
        trace.save(tmp_path / "trace.doc")


def test_a_full_trace_says_so_and_still_finishes(monkeypatch):
    monkeypatch.setattr(sketch_module, "MOST_EVENTS", 5)
    sketch = small_trace()
    for _ in range(9):
        sketch.say(Kind.EXPAND, 0, "Expand hall again.")
    sketch.say(Kind.FINISH, 0, "Solved.")
    assert [event.kind for event in sketch.trace.events][2:] == ["expand", "truncated", "finish"]
    assert sketch.trace.truncated
    assert "at most 5 events" in sketch.trace.events[-2].text

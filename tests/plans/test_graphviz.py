import pytest

from domains import ErraticVacuum
from planner import PlannerError, solve


@pytest.fixture
def plan_drawn_by(tmp_path, monkeypatch):
    def install(script):
        (tmp_path / "dot").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "dot").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
        return solve(ErraticVacuum()).plan

    return install


def test_a_layout_that_never_ends_is_stopped(plan_drawn_by, tmp_path, monkeypatch):
    for name in ("RENDER_SECONDS", "INLINE_SECONDS"):
        monkeypatch.setattr(f"planner.views.graphviz.{name}", 0.1)
    plan = plan_drawn_by("exec sleep 600")
    with pytest.raises(PlannerError, match=r"no layout in 0\.1 seconds"):
        plan.save(tmp_path / "plan.svg")
    assert not (tmp_path / "plan.svg").exists()
    assert plan._repr_svg_() is None


def test_a_warning_is_passed_on(plan_drawn_by, tmp_path):
    plan = plan_drawn_by("echo picture; echo too large, scaling >&2")
    with pytest.warns(UserWarning, match="Graphviz: too large, scaling"):
        plan.save(tmp_path / "plan.png")
    assert (tmp_path / "plan.png").read_text() == "picture\n"

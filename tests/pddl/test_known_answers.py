"""Tasks with known verdicts and optimal costs, from the text to a checked plan file."""

import csv
import json
import runpy
import warnings
from pathlib import Path

import pytest

from planner import PddlError, load_pddl, solve, verify

CASES = Path(__file__).parent / "cases"
EXAMPLES = Path(__file__).parents[2] / "examples"
OPTIONS = {
    "astar": {"strategy": "astar", "guarantee": "strong"},
    "idastar": {"strategy": "idastar", "guarantee": "strong"},
    "greedy": {"strategy": "greedy", "guarantee": "strong-cyclic"},
    "defaults": {},
}


def rows(table):
    """Each row with the paths of its domain and its problem."""
    with table.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            parts = ("domain", "problem")
            yield row, [table.parent / (row.get(x) or f"{row['name']}/{x}.pddl") for x in parts]


def solve_as_expected(row, paths, options):
    """Returns the plan, if there is one."""
    message = row.get("stderr_has", "-")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if row["strong"] == "error":
            with pytest.raises(PddlError, match=r"\.pddl:\d+:\d+: ") as refusal:
                load_pddl(*paths)
            assert message in f"{Path(refusal.value.file).name}:{refusal.value.cause}".lower()
            return None
        task = load_pddl(*paths, lenient=row.get("name") == "qnp-blocks-clear")  # 0 is for b0
    assert message == "-" or any(message in str(warning.message) for warning in caught)
    if hasattr(task, "sensor_model") and options.get("strategy") == "greedy":
        options = {"strategy": "greedy"}  # only "replan" retries over beliefs
    result = solve(task, time_limit=60, **options)
    strong = options.get("guarantee") == "strong"
    solvable = row["strong" if strong else "strong_cyclic"] == "yes"
    assert result.status == ("solved" if solvable else "unsolvable"), paths
    if solvable:
        verify(task, result.plan)
    if solvable and strong:
        assert result.optimal, paths
        assert result.plan.worst_cost == float(row["worst_cost"]), paths
    return result.plan


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
@pytest.mark.parametrize(
    ("row", "paths"), [pytest.param(*x, id=x[0]["name"]) for x in rows(CASES / "expected.tsv")]
)
def test_each_trap(row, paths, options):
    solve_as_expected(row, paths, options)


@pytest.mark.shared
@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
@pytest.mark.parametrize(
    "table", ["pddl-cases/expected.tsv", "pddl-wild/expected.tsv", "fond/small.tsv"]
)
def test_the_referee_accepts_every_plan(shared, tmp_path, table, options):
    referee = runpy.run_path(str(shared / "tools" / "referee.py"))
    plans = 0
    for row, paths in rows(shared / table):
        if plan := solve_as_expected(row, paths, options):
            plan.save(tmp_path / "plan.json")
            document = json.loads((tmp_path / "plan.json").read_text("utf-8"))
            verdict = referee["check"](referee["Task"](*paths), document)
            assert verdict["method"] == "exhaustive"
            if options.get("guarantee") == "strong":
                assert verdict["worst_cost"] == float(row["worst_cost"]), paths
            plans += 1
    assert plans >= 5


def test_the_example_robot_takes_the_badge_and_the_lift():
    paths = [EXAMPLES / "robot" / name for name in ("domain.pddl", "problem.pddl")]
    result = solve(load_pddl(*paths, strict=True), strategy="astar", guarantee="strong")
    assert result.plan.worst_cost == (15 + 40 + 15 + 4 + 5) + (5 + 20) + (5 + 20 + 45 + 5)

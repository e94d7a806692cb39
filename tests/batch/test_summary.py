import csv
import io

import pytest

from planner.batch.summary import as_csv, summary


def record(status, cost=None, **options):
    named = {"name": "p", "domain": None, "problem": "p", "options": options}
    return {**named, "status": status, "seconds": 1, "plan_size": 2, "worst_cost": cost}


@pytest.mark.parametrize("other", [{"guarantee": "strong"}, {"time_limit": 1}])
def test_another_run_of_one_strategy_does_not_hide_a_solved_one(other):
    rows = summary([record("limit", **other), record("solved", 0.0004)])
    assert rows == [("p", "default", 2, 1, 0, 1, 1, 2, 0.0004)]


def test_only_what_every_strategy_solved_is_compared():
    rows = summary([record("limit", strategy="bfs"), record("solved", 4, strategy="dfs")])
    assert [row[5:] for row in rows] == [(0, None, None, None)] * 2


def test_a_name_stays_text_in_a_spreadsheet():
    changed, kept = ["=1", " @x", "-a", "007", "1-2", "1e5"], ["größe", "2008", "a;=1", 'a,"b']
    text = as_csv([(name, "bfs", 1) for name in changed + kept])
    assert text.startswith("\ufeffdomain,")
    assert '\r\n"a;=1",' in text
    names = [row[0] for row in csv.reader(io.StringIO(text))][1:]
    assert names == [f"'{name}" for name in changed] + kept

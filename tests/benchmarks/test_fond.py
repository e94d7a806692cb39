import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.batches import results

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"
DOMAIN = """(define (domain coin) (:requirements :non-deterministic) (:predicates (heads))
  (:action toss :parameters () :effect (oneof (heads) (and))))"""
PROBLEM = "(define (problem one) (:domain coin) (:init) (:goal (heads)))"


def test_a_rejected_plan_does_not_count_and_fails_the_run(tmp_path):
    (tmp_path / "d.pddl").write_text(DOMAIN)
    (tmp_path / "p.pddl").write_text(PROBLEM)
    (tmp_path / "list.tsv").write_text("d.pddl\tp.pddl\n")
    command = [sys.executable, BENCHMARKS / "fond.py", tmp_path / "list.tsv", "--out", tmp_path]
    command += ["--referee", "grep -q no-such-action {plan}"]
    command += ["--peer", "reader", "cat {problem}", "goal", ""]
    command += ["--peer", "mute", "true", "goal", ""]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    records = results(tmp_path / "list.jsonl")
    assert [record["status"] for record in records] == ["invalid", "solved", "crashed"]
    assert records[0]["checks"]["verify"]["verdict"] == "accepted"
    assert "| **Total** | 1 | 0 | 1 | 0 |" in (tmp_path / "list.md").read_text()


def test_the_ratios_part_slow_tasks_from_the_rest_and_charge_for_a_miss(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    report = pytest.importorskip("fond_report").report
    times = {"a": (1, 4), "b": (None, 10), "c": (0.3, 0.2), "d": (5, None)}
    records = [
        {"planner": planner, "name": name, "group": "g", "seconds": seconds or 40}
        | {"status": "solved" if seconds else "limit"}
        for name, pair in times.items()
        for planner, seconds in zip(("ours", "peer"), pair, strict=True)
    ]
    text, faults = report(records, 40, 100)
    assert "| peer solves over 1 s | 2 | 1 | 1.000 | 4.00 (b) |" in text
    assert "| peer solves within 1 s | 1 | 0 | 1.500 | 1.50 (c) |" in text
    assert faults == []

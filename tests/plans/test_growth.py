"""What a long-running agent keeps, and work that must stay linear."""

import json

from planner import Executor
from planner.factored.ground import Axiom, GroundTask
from planner.plans import runtime
from planner.replan.regression import Regression


def test_the_spellings_that_are_remembered_are_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "MOST_SPELLINGS", 10)
    rules = [{"if": ["(at a)"], "then": "(go)"}]
    (tmp_path / "plan.json").write_text(json.dumps({"guarantee": "strong", "rules": rules}))
    executor = Executor(tmp_path / "plan.json")
    for tick in range(100):
        assert executor.step({f"(AT{' ' * (tick + 1)}a)", f"(clock {tick})"}) == "(go)"
    assert len(executor.plan.policy.runner._reader._spellings) == 10


class Counted(list):
    reads = 0

    def __iter__(self):
        Counted.reads += 1
        return super().__iter__()


def test_a_chain_of_derived_facts_is_read_a_few_times_in_any_order():
    links = [(Counted([f"({n})"]), [], f"({n + 1})") for n in range(200)]
    for stratum in links, links[::-1]:
        plan = dict.fromkeys(["variables", "best_effort", "fault", "world", "proof", "ranges"])
        plan |= {"numbers": [], "comparisons": {}}
        plan |= {"goal": (["(200)"], []), "axioms": [stratum], "rules": [], "names": {}}
        Counted.reads = 0
        assert runtime.Rules(plan).action({"(0)"}) is None
        assert Counted.reads <= 400


def test_a_long_proof_in_both_directions_comes_down_to_its_basic_fact():
    count = 3000
    axioms = [Axiom(1, (0,))]
    axioms += [Axiom(n + 1, (2 * n,)) for n in range(1, count - 1)]
    axioms += [Axiom(n, (2 * n + 2,)) for n in range(1, count - 1)]
    facts = tuple(f"({n})" for n in range(count))
    ground = GroundTask("", "", facts, 1, count, frozenset(), (0,), (), (), (tuple(axioms),))
    assert Regression(ground).reasons([count], b"\xff" * count) == {0}

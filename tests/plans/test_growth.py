"""What a long-running agent keeps, and work that must stay linear."""

import json
from zlib import crc32

import pytest

from planner import Executor, InvalidPlan, Model, Plan, load_plan, verify
from planner.factored.ground import Axiom, GroundTask
from planner.plans import runtime
from planner.plans.policies.rule import Rule
from planner.plans.policies.step_table import StepTable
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


def scattered(size):
    """A task, and a plan whose choices follow no pattern that a few rules could state."""
    model = Model()
    day, stock = model.variable("day", range(size + 1), 0), model.variable("stock", range(size), 0)
    wet = model.variable("wet", [False, True], False)
    for order in range(3):
        ends = {
            f"sold {n}": {day: day + 1, stock: (stock + order + n) % size, wet: not n}
            for n in (0, 3)
        }
        model.action(f"order {order}", day < size, outcomes=ends)
    task = model.task(day == size)
    return task, Plan.from_policy(task, "strong", lambda state: f"order {crc32(state) % 3}")


def test_states_that_no_few_rules_catch_get_one_each(tmp_path):
    task, plan = scattered(24)
    plan.save(tmp_path / "plan.json")
    stored = load_plan(tmp_path / "plan.json")
    assert sum(all(low == high for _, low, high in x.ranges) for x in stored.rules) > 100
    assert all(stored.action(task.values(step.state)) == step.action for step in plan.steps)
    assert load_plan(tmp_path / "plan.json", task) == plan


@pytest.mark.parametrize("column", ["targets", "actions", "states"])
def test_a_table_is_not_taken_at_its_word(column):
    task, plan = scattered(4)
    columns = plan.policy.columns
    wrong = {
        "targets": [len(columns.actions)] * len(columns.targets),
        "actions": [task.ground.actions[(x.index + 1) % 3] for x in columns.actions],
        "states": [*columns.states[1:], columns.states[0]],
    }
    edited = Plan("strong", StepTable(task, columns._replace(**{column: wrong[column]})))
    if column == "targets":  # only its choices count, and those are right
        assert verify(task, edited) == verify(task, plan)
    else:
        with pytest.raises(InvalidPlan):
            verify(task, edited)


def test_the_views_of_long_rules_grow_as_their_steps_do():
    def sizes(hosts):
        model = Model()
        copied = [model.variable(f"host{n}", [False, True], False) for n in range(hosts)]
        for host in copied:
            model.action(f"copy {host.name}", ~host, outcomes={"ok": {host: True}, "lost": {}})
        task = model.task(copied)
        literals = task.ground.goal
        rules = [Rule(literals[:n], task.ground.actions[n]) for n in reversed(range(hosts))]
        plan = Plan.from_rules(task, "strong-cyclic", rules)
        return len(str(plan)), len(plan.to_html())

    for small, large in zip(sizes(550), sizes(1100), strict=True):
        assert large < 2.3 * small

import json
import math
import random
from itertools import product

import attrs
import pytest

from planner import InvalidPlan, LimitReached, Plan, StateNotCovered, load_plan, solve, verify
from planner.factored.ground import holds
from planner.factored.matching import RuleIndex
from planner.plans.policies.certificate import Logic
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GOAL
from tests.support.plans import coins, random_task


def literals_of(state, count):
    return {literal for literal in range(2 * count) if holds(state, literal)}


def test_the_index_finds_the_first_match():
    rng = random.Random(0)
    for count, shortest in product([0, 1, 5, 30, 64, 65, 1500], [0, 1, 3, 8, 8]):
        sizes = [rng.randint(shortest, 9) for _ in range(count)]
        conditions = [sorted(rng.sample(range(24), size)) for size in sizes]
        index = RuleIndex(conditions)
        for _ in range(40):
            true = literals_of(state := rng.randbytes(2), 12)
            matches = [n for n, condition in enumerate(conditions) if true.issuperset(condition)]
            assert index.first_match(state) == [*matches, -1][0]


def test_three_valued_progress_is_sound_and_exact_on_whole_states():
    rng = random.Random(0)
    for _ in range(100):
        task = random_task(rng)
        logic, facts = Logic(task.ground), task.ground.facts
        values = [rng.choice([[0], [1], [0], [1], [0, 1]]) for _ in range(4)]
        known = {2 * fact + 1 - value[0] for fact, value in enumerate(values) if len(value) == 1}
        states = [task.state_of(facts[f] for f in range(4) if row[f]) for row in product(*values)]
        for action in task.ground.actions:
            for number, outcome in enumerate(action.outcomes):
                after = logic.progress(set(known), outcome)
                claimed = {literal for literal in range(14) if logic.entails(after, (literal,))}
                rows = [literals_of(task.apply(state, action, number), 7) for state in states]
                true = set.intersection(*rows)
                assert claimed == true if len(states) == 1 else claimed <= true


def certified_rules(task, plan):
    """A rule for each whole state of an explicit plan, nearest to the goal first."""
    order, waiting = [GOAL], list(range(len(plan)))
    enough = all if plan.guarantee == "strong" else any
    while waiting:
        order.append(
            next(n for n in waiting if enough(b[2] in order for b in plan.steps[n].branches))
        )
        waiting.remove(order[-1])
    numbers = {plan.steps[step].state: place for place, step in enumerate(order[1:])}
    return [
        Rule(
            tuple(sorted(literals_of(state, 4))),
            action,
            tuple(
                numbers.get(task.apply(state, action, n), GOAL) for n in range(len(action.outcomes))
            ),
        )
        for state, action, _ in (plan.steps[step] for step in order[1:])
    ]


def verdict(task, guarantee, rules):
    try:
        return verify(task, Plan.from_rules(task, guarantee, rules))
    except InvalidPlan:
        return None


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_a_certificate_never_passes_a_plan_that_enumeration_refutes(guarantee):
    rng, seen = random.Random(guarantee), set()
    for _ in range(150):
        task = random_task(rng)
        plan = solve(task, strategy="bfs", guarantee=guarantee).plan
        if plan is None or not len(plan):
            continue
        sound = certified_rules(task, plan)
        assert verdict(task, guarantee, sound).method == "certificate"
        for _ in range(12):
            rules, place = list(sound), rng.randrange(len(sound))
            rules[place] = attrs.evolve(
                rules[place],
                **rng.choice(
                    [
                        {"condition": tuple(sorted(rng.sample(rules[place].condition, 3)))},
                        {"condition": tuple(sorted(rng.sample(rules[place].condition, 1)))},
                        {"action": rng.choice(task.ground.actions)},
                        {
                            "targets": tuple(
                                rng.randrange(-1, len(rules)) for _ in rules[place].targets
                            )
                        },
                    ]
                ),
            )
            claimed = verdict(task, guarantee, rules)
            true = verdict(task, guarantee, [Rule(rule.condition, rule.action) for rule in rules])
            assert bool(claimed) == bool(true)
            assert not true or (
                claimed.worst_cost >= true.worst_cost and claimed.depth >= true.depth
            )
            seen.add(claimed and claimed.method)
    assert seen == {None, "certificate", "exhaustive"}


def test_explicit_plans_keep_their_policy_as_rules(tmp_path):
    rng, solved = random.Random(2), 0
    for _ in range(120):
        task = random_task(rng, basic=6)
        plan = solve(task, strategy="dfs").plan
        if plan is None:
            continue
        solved += 1
        plan.save(tmp_path / "plan.json")
        assert "auxiliary" not in (tmp_path / "plan.json").read_text()
        assert load_plan(tmp_path / "plan.json", task) == plan
        alone, shipped = load_plan(tmp_path / "plan.json"), {}
        exec(plan.to_python(), shipped)
        for state, action, branches in plan.steps:
            basic = [atom for atom in task.atoms(state) if atom < "(f6)"]
            assert alone.action(basic) == shipped["action"](basic) == action.name
            for outcome, _, target in branches:
                assert (shipped["action"](task.atoms(outcome)) is None) == (target == GOAL)
    assert solved > 30


def test_explicit_plans_shrink_to_few_rules():
    task, compact = coins(9)
    plan = Plan.from_policy(task, "strong", compact.action)
    assert len(plan) == 511
    assert json.loads(plan.to_json())["rules"] == json.loads(compact.to_json())["rules"]


def test_an_exponential_policy_is_never_unfolded(tmp_path):
    task, plan = coins(300)
    assert (len(plan), plan.worst_cost, plan.depth) == (300, 600, 300)
    assert plan.action({"(at p7)", "(heads c2)"}).name == "(toss c7)"
    plan.save(tmp_path / "plan.json")
    assert load_plan(tmp_path / "plan.json", task).worst_cost == 600
    report = verify(task, load_plan(tmp_path / "plan.json"))
    assert (report.method, report.worst_cost) == ("certificate", 600)


def test_a_small_policy_is_shown_exactly_with_equal_steps_merged():
    assert str(coins(5)[1]).splitlines() == [f"(toss c{n})" for n in range(5)]


def test_text_follows_the_first_match_and_not_the_certificate():
    task, plan = coins(2)
    last, first = plan.rules
    idle = attrs.evolve(last.action, name="(shortcut)")
    rules = [Rule((2, 6), idle, (GOAL, GOAL)), last, attrs.evolve(first, targets=(1, 1))]
    assert str(Plan.from_rules(task, "strong", rules)).splitlines() == [
        "(toss c0)",
        "if (heads c0):",
        "    (shortcut)",
        "else:",
        "    (toss c1)",
    ]


def test_bounds_allow_for_a_dearer_rule_that_pre_empts():
    task, plan = coins(300)
    last = plan.rules[0]
    dear = [attrs.evolve(outcome, cost=50) for outcome in last.action.outcomes]
    rules = [Rule((598, 602), attrs.evolve(last.action, outcomes=tuple(dear)), last.targets), last]
    rules += [attrs.evolve(r, targets=tuple(t + 1 for t in r.targets)) for r in plan.rules[1:]]
    assert Plan.from_rules(task, "strong", rules).worst_cost == 598 + 50


@pytest.mark.parametrize("certificate", [None, "theirs", [[-1, -1]] * 40, [[0]] * 40, [[99]] * 40])
def test_a_missing_or_wrong_certificate_proves_nothing(tmp_path, certificate):
    task, plan = coins(40)
    document = json.loads(plan.to_json()) | {"certificate": certificate}
    (tmp_path / "plan.json").write_text(json.dumps(document))
    loaded = load_plan(tmp_path / "plan.json", task)
    assert loaded.worst_cost == math.inf
    with pytest.raises(LimitReached, match="neither proved nor refuted"):
        verify(task, loaded, max_states=200)


def test_a_fault_too_deep_to_enumerate_is_still_found():
    task, plan = coins(40)
    broken = Plan.from_rules(task, "strong", plan.rules[1:])
    with pytest.raises(InvalidPlan, match="does not cover") as caught:
        verify(task, broken, max_states=200)
    assert len(caught.value.run) == 40
    with pytest.raises(StateNotCovered):
        broken.action(caught.value.run[-1][0])

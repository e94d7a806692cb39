"""A `Model` with all its arithmetic, against plain Python and against a judge of its PDDL."""

import runpy
from functools import cache
from itertools import product

import pytest

from planner import ModelError, Task, parse_pddl, solve, verify
from planner.factored.intervals import reachable_bounds
from planner.factored.lowering import as_facts
from tests.support.random_arithmetic import Computing

ASKS = [
    *[
        {"guarantee": "strong", "strategy": x}
        for x in (None, "dfs", "bfs", "ucs", "astar", "replan")
    ],
    *[{"guarantee": "strong-cyclic", "strategy": x} for x in (None, "greedy", "replan")],
    {"objective": "expected-cost"},
    {"guarantee": "best-effort"},
]


@cache
def pair(seed):
    plain = Computing(seed)
    model, variables = plain.model()
    try:
        return plain, model.task(plain.goal(variables))
    except ModelError:
        assert not any(map(plain.is_goal, product(*plain.kinds))), seed
        return None


def pairs(seeds):
    return filter(None, map(pair, seeds))


def test_every_state_has_the_same_moves_chances_and_costs():
    for plain, task in pairs(range(30)):
        for state in product(*plain.kinds):
            values = plain.as_dict(state)
            assert repr(task.values(task.state_of(values))) == repr(values)
            assert task.is_goal(values) == plain.is_goal(state)
            assert sorted(map(str, task.actions(values))) == plain.actions(state)
            for action in plain.actions(state):
                ways = task.chances(values, action)
                found = {tuple(after.values()): chance for after, chance in ways}
                assert found == pytest.approx(dict(plain.chances(state, action)))
                assert task.cost(values, action, ways[0][0]) == plain.cost(state, action, None)


def test_a_model_is_refused_just_if_a_result_can_be_out_of_range():
    refused = 0
    for seed in range(300):
        plain = Computing(seed, guarded=False)
        plain.moves = {"only": plain.moves["Move 0"]}
        states = set(product(*plain.kinds))
        ends = {x for state in states if plain.actions(state) for x in plain.results(state, "only")}
        if not ends:
            continue
        if ends <= states:
            plain.model()
        else:
            refused += 1
            with pytest.raises(ModelError, match=r"'only'.*out of its range"):
                plain.model()
    assert 50 < refused < 250


def behaviour(task):
    """The moves from each state that can be reached, by the values of its facts and numbers."""

    def key(state):
        return frozenset(task.atoms(state))

    found, states = {}, [task.initial]
    for state in states:
        moves = task.successors(state)
        found[key(state)] = task.is_goal(state), [{key(x): c for x, c in to} for _, to in moves]
        states += {x: 0 for _, to in moves for x, _ in to if x not in states}
    return found


def test_numbers_as_facts_behave_alike():
    for _, task in pairs(range(40)):
        lowered = Task(as_facts(task.ground))
        assert (lowered.ground.numbers, lowered.ground.comparisons) == ((), {})
        assert behaviour(lowered) == behaviour(task)


def test_the_bounds_that_are_found_hold_every_value_that_is_reached():
    tighter = 0
    for _, task in pairs(range(40)):
        bounds, states = reachable_bounds(task.ground), [task.initial]
        for state in states:
            states += {x for _, to in task.successors(state) for x, _ in to}.difference(states)
            assert all(a <= x <= b for x, (a, b) in zip(task.numbers(state), bounds, strict=True))
        tighter += any(a > x.low for x, (a, _) in zip(task.ground.numbers, bounds, strict=True))
    assert tighter


def figure(result):
    value = result.bounds[1] if result.bounds else result.optimal and result.plan.worst_cost
    return pytest.approx(value, rel=1e-4)


@pytest.mark.parametrize("ask", ASKS, ids=str)
def test_verdicts_and_values_agree(ask):
    verdicts, oracle = set(), {key: x for key, x in ask.items() if key != "strategy"}
    for plain, task in pairs(range(40)):
        result, wanted = solve(task, **ask), solve(plain, **oracle)
        assert result.status == wanted.status
        verdicts.add(result.status)
        if result.plan:
            verify(task, result.plan)
        if result.plan and result.optimal and wanted.optimal and "strategy" not in ask:
            assert figure(result) == figure(wanted)
        if result.plan and ask.get("strategy") in ("ucs", "astar"):
            assert figure(result) == figure(solve(plain, guarantee="strong", strategy="ucs"))
    assert verdicts == {"solved", "unsolvable"}


@pytest.mark.parametrize("numbers", [False, True], ids=["facts", "fluents"])
def test_its_pddl_has_the_same_values(numbers):
    for plain, task in pairs(range(20)):
        written = parse_pddl(*task.to_pddl(numbers=numbers), strict=True)
        assert numbers or not written.ground.numbers
        for ask in ASKS[3], ASKS[-2]:
            result, wanted = solve(written, **ask), solve(plain, **ask)
            assert result.status == wanted.status
            assert not result.plan or figure(result) == figure(wanted)


@pytest.mark.shared
@pytest.mark.parametrize("numbers", [False, True], ids=["facts", "fluents"])
def test_the_judge_agrees_about_its_pddl(shared, tmp_path, monkeypatch, numbers):
    monkeypatch.syspath_prepend(shared / "tools")
    judge = runpy.run_path(str(shared / "tools" / "runs.py"))
    paths = [tmp_path / "domain.pddl", tmp_path / "problem.pddl"]
    for _, task in pairs(range(40)):
        for path, text in zip(paths, task.to_pddl(numbers=numbers), strict=True):
            path.write_text(text)
        truth = judge["truth"](judge["Task"](*paths))
        strong = solve(task, guarantee="strong", strategy="ucs").plan
        assert (strong and strong.worst_cost) == truth["worst_cost"]
        assert bool(solve(task, guarantee="strong-cyclic").plan) == truth["strong_cyclic"]

"""Rewards in each kind of problem, and what can be done with their plans."""

import json
import pickle
import warnings

import pytest
from click.testing import CliRunner

import planner
from planner import Executor, Model, Outcome, Problem, UsageError, evaluate, solve, verify
from planner.cli import main
from tests.rewards.processes import Table, by_every_policy, by_induction, seeded

MINE = """(define (domain mine) (:requirements :mdp :numeric-fluents)
  (:predicates (deep) (out)) (:functions (ore))
  (:action dig :precondition (and (not (deep)) (< (ore) 2))
    :effect (and (decrease (reward) 1) (probabilistic 0.5 (deep))))
  (:action lift :precondition (deep)
    :effect (and (not (deep)) (increase (ore) 1) (increase (reward) {gain})))
  (:action leave :effect (out)))
(define (problem shift) (:domain mine) (:init (= (ore) 0) {init}) {rest})"""


def mine(rest="(:goal (out))", gain="5", init="", **options):
    return planner.parse_pddl(MINE.format(rest=rest, gain=gain, init=init), **options)


def as_model(table):
    model = Model()
    at = model.variable("at", range(len(table.rows) + 2), initial=0)
    for state, actions in table.rows.items():
        for name, row in actions.items():
            outcomes = {
                f"to {to}": Outcome({at: to}, float(p), reward=r + at - state) for to, p, r in row
            }
            model.action(f"{name}{state}", when=at == state, outcomes=outcomes)
    return model.task(at == min(table.goals)) if table.goals else model.task()


def as_ppddl(table, rest=""):
    def effect(to, r):
        return f"(and (at s{to}) ({'decrease' if r < 0 else 'increase'} (reward) {abs(r):.10f}))"

    actions = [
        f"(:action {name}{state} :precondition (at s{state}) :effect (and (not (at s{state})) "
        f"(probabilistic {' '.join([f'{p} {effect(to, r)}' for to, p, r in row])})))"
        for state, own in table.rows.items()
        for name, row in own.items()
    ]
    names = " ".join([f"s{state}" for state in range(len(table.rows) + 1)])
    goal = f"(:goal (at s{min(table.goals)}))" if table.goals else ""
    return planner.parse_pddl(
        f"(define (domain d) (:requirements :mdp) (:constants {names}) (:predicates (at ?s)) "
        f"{' '.join(actions)}) (define (problem p) (:domain d) (:init (at s0)) {goal} {rest})"
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", [as_model, as_ppddl])
def test_tasks_agree_with_their_tables(form):
    for seed in range(60):
        task = form(table := seeded(seed, 4))
        for total, best in [
            ({"discount": 0.9}, by_every_policy(table, 0.9)),
            ({"horizon": 5}, by_induction(table, 1, 5)[0]),
        ]:
            result, best = solve(task, **total), pytest.approx(float(best), rel=2e-6, abs=1e-9)
            assert (result.bounds[0], evaluate(task, result.plan).expected_reward) == (best, best)


@pytest.mark.parametrize(
    ("options", "best"),
    [
        ({}, 6),
        ({"rest": "(:goal (out)) (:goal-reward 10) (:metric maximize (reward))"}, 16),
        ({"rest": "(:goal (out)) (:goal-reward -4) (:horizon 1)"}, -1),
        ({"rest": "(:horizon 2)"}, 1.5),
        ({"rest": "(:horizon 2) (:discount 0.5)"}, 0.25),
        ({"rest": "(:horizon 1) (:discount 0.5)", "init": "(probabilistic 0.5 (deep))"}, 2.5),
        ({"gain": "(- 7 (* 8 (ore)))"}, 5),
        ({"gain": "-1", "rest": "(:goal (>= (ore) 2)) (:goal-reward 7)"}, 1),
    ],
)
def test_the_file_sets_the_default(options, best):
    result = solve(task := mine(**options))
    assert (result.objective, result.optimal) == ("reward", True)
    assert result.bounds == pytest.approx((best, best), 2e-6)
    assert evaluate(task, result.plan).expected_reward == pytest.approx(best)


def test_a_changed_task_keeps_its_rewards():
    task = mine()
    for changed in task.replace(initial={"(deep)"}), pickle.loads(pickle.dumps(task)):
        best = 8 if "(deep)" in changed.initial_facts else 6
        assert solve(changed).bounds == pytest.approx((best, best), 2e-6)


def test_under_a_guarantee_losses_are_costs_and_gains_are_refused():
    losing = mine("(:goal (>= (ore) 2)) (:goal-reward 7)", gain="-1")
    table = Table({0: {"try": [(0, 0.5, -3), (1, 0.5, -3)]}}, [1])
    for problem in losing, table, as_model(table):
        assert solve(problem, objective="expected-cost").bounds == pytest.approx((6, 6), 2e-6)
    table.rows[0]["win"] = [(1, 1, 2)]
    for problem in mine(), table, as_model(table):
        for guarantee in "strong", "strong-cyclic", "best-effort":
            with pytest.raises(UsageError, match=r"gain.*only losses"):
                solve(problem, guarantee=guarantee)
    assert solve(mine(unit_cost=True)).plan.depth == 1


class Shop(Problem):
    initial = 0

    def actions(self, stock):
        return range(3 - stock)

    def chances(self, stock, order):
        return [(max(stock + order - sold, 0), 0.5) for sold in (0, 1)]

    def reward(self, stock, order, left):
        return 5 * (stock + order - left) - 2 * order - left / 2


def shop_model():
    model = Model("shop")
    stock = model.variable("stock", range(3), initial=0)
    model.action("order", when=stock < 2, effect={stock: stock + 1}, reward=-2)
    outcomes = {"sale": Outcome({stock: stock - 1}, 0.5, reward=5), "none": Outcome({}, 0.5)}
    model.action("open", when=stock > 0, outcomes=outcomes, reward=-stock)
    return model.task(), stock


@pytest.mark.parametrize("everywhere", [False, True])
@pytest.mark.parametrize("total", [{"discount": 0.9}, {"discount": 0.9, "horizon": 4}])
@pytest.mark.parametrize("make", [Shop, lambda: shop_model()[0], mine])
def test_files_views_and_exports(tmp_path, make, total, everywhere):
    result = solve(problem := make(), everywhere=everywhere, keep_graph=True, **total)
    plan, path = result.plan, tmp_path / "plan.json"
    plan.save(path)
    assert json.loads(path.read_text())["version"] == 3
    start = problem.observed(problem.initial) if hasattr(problem, "ground") else problem.initial
    exec(plan.to_python(), export := {})
    assert ("action" in export) == ("horizon" not in total)
    first = str(Executor(plan).step(start))
    assert str(export["Agent"]().step(start)) == first
    for other in plan, planner.load_plan(path), planner.load_plan(path, problem):
        assert str(Executor(other).step(start)) == first
        assert evaluate(problem, other).expected_reward == pytest.approx(result.bounds[0], 2e-6)
        assert verify(problem, other).ending == verify(problem, plan).ending
        assert "discount of 0.9" in other.summary()
        assert all([str(other), other.to_html(), other.to_dot(), other.to_json()])
    sampled = evaluate(problem, plan, runs=200)
    assert abs(sampled.expected_reward - result.bounds[0]) <= 2 * sampled.reward_error + 1e-6


def test_a_plan_says_whether_it_ends():
    endless, timed = solve(Shop(), discount=0.9).plan, solve(Shop(), horizon=2).plan
    for text in str(endless), repr(endless), str(verify(Shop(), endless)):
        assert "never ends" in text
    with pytest.raises(UsageError, match="Executor"):
        timed.action(0)
    executor = Executor(pickle.loads(pickle.dumps(timed)))
    assert [executor.step(0) is None for _ in range(3)] == [False, False, True]
    assert evaluate(Shop(), endless, discount=1).expected_reward != 0


def test_any_plan_has_a_reward():
    table = Table({0: {"go": [(1, 0.5, -2), (2, 0.5, -4)]}}, [1])
    plan = solve(table, guarantee="best-effort").plan
    assert evaluate(table, plan).expected_reward == -3
    task = mine(unit_cost=True)
    assert evaluate(task, solve(task).plan).expected_reward == -1


def test_a_horizon_bounds_an_infinite_problem():
    class Counter(Shop):
        def actions(self, stock):
            return [1]

    assert solve(Counter(), horizon=3).optimal
    result = solve(Counter(), discount=0.9, max_states=100)
    assert (result.status, result.limit) == ("limit", "states")


def test_requirements_forbid_and_faults_stop():
    rows = {0: {"rash": [(1, 0.75, 8), (2, 0.25, 0)], "calm": [(1, 1, 1)]}}
    table = Table(rows, [1])
    for total in {}, {"discount": 0.5}, {"horizon": 3}:
        safe = planner.require(table, planner.always(lambda state: state != 2))
        for problem, best in (safe, 1), (planner.limit_faults(table, 0), 8), (table, 6):
            result = solve(problem, **total)
            assert result.bounds == pytest.approx((best, best), 2e-6)
            assert evaluate(problem, result.plan).expected_reward == pytest.approx(best)
            assert Executor(result.plan).step(0) == ("calm" if problem is safe else "rash")
        with pytest.raises(planner.InvalidPlan, match="breaks"):
            verify(safe, result.plan)
        stuck = planner.require(table, planner.always(lambda state: state == 0))
        assert solve(stuck, **total).status == "unsolvable"
    with pytest.raises(UsageError, match="only requirements that forbid"):
        solve(planner.require(table, planner.eventually(lambda state: state == 2)))


@pytest.mark.parametrize("total", [{"discount": 0.9}, {"horizon": 6}])
def test_a_model_with_rules_is_saved(tmp_path, total):
    task, stock = shop_model()
    problem = planner.limit_faults(planner.require(task, planner.always(stock < 2)), 1)
    result = solve(problem, **total)
    result.plan.save(path := tmp_path / "plan.json")
    loaded = planner.load_plan(path, problem)
    assert evaluate(problem, loaded).expected_reward == pytest.approx(result.bounds[0], 2e-6)


@pytest.mark.parametrize(
    "options",
    [
        {"discount": 1.5},
        {"discount": "0.9"},
        {"horizon": 2.5},
        {"horizon": -1},
        {"horizon": 3, "guarantee": "strong"},
        {"discount": 0.5, "strategy": "astar"},
        {"discount": 0.5, "trace": True},
    ],
)
def test_options_that_make_no_sense(options):
    with pytest.raises(UsageError):
        solve(Shop(), **options)


def test_hidden_facts_are_refused():
    model = Model()
    door = model.variable("door", [False, True], hidden=True)
    model.action("open", effect={door: True})
    with pytest.raises(UsageError, match='"reward" is refused: with hidden facts'):
        solve(model.task(door), discount=0.9)


@pytest.mark.parametrize(
    "aim",
    [
        {"guarantee": "strong"},
        {"guarantee": "strong-cyclic"},
        {"guarantee": "best-effort"},
        {"objective": "depth"},
        {"objective": "expected-cost"},
    ],
)
@pytest.mark.parametrize("as_task", [False, True])
def test_everywhere_covers_each_state_that_has_a_plan(tmp_path, aim, as_task):
    rows = {
        0: {"near": [(4, 1, -1)], "far": [(1, 0.5, -1), (3, 0.5, -1)]},
        1: {"slow": [(2, 1, -5)], "fast": [(4, 1, -1)]},
        2: {"on": [(4, 1, -1)]},
    }
    problem = as_model(Table(rows, [4])) if as_task else Table(rows, [4])
    plan = solve(problem, everywhere=True, **aim).plan
    plan.save(path := tmp_path / "plan.json")
    assert (plan.depth, verify(problem, plan).states) == (1, 2)
    assert "far" not in str(plan)
    for other in plan, planner.load_plan(path), planner.load_plan(path, problem):
        states = [{"at": state} if as_task else state for state in range(4)]
        assert [str(other.action(x)).strip("012") for x in states[:3]] == ["near", "fast", "on"]
        with pytest.raises(planner.StateNotCovered):
            other.action(states[3])


@pytest.mark.parametrize("total", [["--discount", "0.9"], ["--horizon", "6"]])
def test_the_command_line(tmp_path, monkeypatch, total):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.pddl").write_text(MINE.format(rest="(:goal (out))", gain=5, init=""))

    def command(*words):
        with warnings.catch_warnings():
            ran = CliRunner().invoke(main, words)
        assert ran.exit_code == 0, ran.output
        return ran.stdout

    found = json.loads(command("solve", "mine.pddl", *total, "--json", "-o", "plan.json"))
    earned = json.loads(command("evaluate", "mine.pddl", "plan.json", "--json"))
    assert earned["expected_reward"] == pytest.approx(found["bounds"][0], 2e-6)
    assert "valid reward plan" in command("verify", "mine.pddl", "plan.json")
    assert "the run ends" in command("run", "mine.pddl", "plan.json", "--seed", "1")
    assert "bounds on reward" in command("compare", "mine.pddl", *total)
    (tmp_path / "tasks.csv").write_text(
        f"domain,problem,{total[0][2:]}\nmine.pddl,mine.pddl,{total[1]}"
    )
    command("batch", "tasks.csv", "-o", "results.jsonl")
    last = json.loads((tmp_path / "results.jsonl").read_text().splitlines()[-1])
    assert last["bounds"] == found["bounds"]


@pytest.mark.parametrize("total", [{}, {"discount": 0.9}, {"horizon": 70}])
def test_a_vast_task_gets_the_best_plan_among_the_listed_states(total):
    model = Model()
    lamps = [model.variable(f"lamp {number}", [False, True], False) for number in range(30)]
    for lamp in lamps:
        outcomes = {"lit": Outcome({lamp: True}, 0.5, reward=2), "dark": Outcome({}, 0.5)}
        model.action(f"light {lamp.name}", when=~lamp, outcomes=outcomes, reward=-1)
    result = solve(task := model.task(lamps), max_states=3000, **total)
    assert (result.status, result.optimal, result.limit) == ("solved", False, "states")
    assert result.bounds[0] > 0
    assert evaluate(task, result.plan).expected_reward == pytest.approx(result.bounds[0], 1e-5)


@pytest.mark.shared
@pytest.mark.compiled
def test_where_only_the_goal_pays_the_search_is_that_for_the_greatest_chance(shared):
    task = planner.load_pddl(shared / "odds/exploding-blocksworld/p04.pddl")
    paid, likeliest = [solve(task, max_states=200_000, guarantee=x) for x in (None, "best-effort")]
    assert (paid.objective, paid.optimal, paid.plan) == ("reward", True, likeliest.plan)
    assert evaluate(task, paid.plan).expected_reward == pytest.approx(0.53496)

"""The default is the cheapest plan where the states can be listed, and says so only then."""

import itertools
import math
from collections import Counter
from functools import cache
from random import Random

import pytest

from planner import (
    BeliefProblem,
    Model,
    Outcome,
    Problem,
    Task,
    evaluate,
    parse_pddl,
    solve,
    verify,
)
from planner.portfolio import listing
from planner.portfolio.listing import Budget, estimated_size
from tests.support.pddl_oracle import Oracle
from tests.support.random_hidden import Hidden, least_depth
from tests.support.random_odds import Gamble, best_by_trying_all, policy_worth, random_gamble
from tests.support.random_problems import Table, random_problem, strong_values
from tests.support.random_worlds import random_world
from tests.support.small_pddl import task as small_task

pytestmark = pytest.mark.filterwarnings("ignore::planner.PddlWarning")
CYCLIC = {"guarantee": "strong-cyclic"}


@pytest.fixture
def starved(monkeypatch):
    """The listing gets a few states, as if every problem were too large for it."""
    for name in "HEAD_START", "NARROW_START", "PRICED", "UNPRICED":
        monkeypatch.setattr(listing, name, Budget(2, 1e9, 1e9, 2))
    monkeypatch.setattr(listing, "FIRST_TURN", 1)


def mean_cost(problem, plan):
    return policy_worth(problem.table, {step.state: step.action for step in plan.steps})[1]


def as_model(table):
    model = Model()
    at = model.variable("at", [f"s{state}" for state in (*table, -1)], "s0")
    for state, actions in table.items():
        for number, ways in enumerate(actions):
            ends = {f"to {to}": Outcome({at: f"s{to}"}, float(p), cost=c) for to, p, c in ways}
            model.action(f"{state} {number}", at == f"s{state}", outcomes=ends)
    return model.task(at == "s-1")


@cache
def gambles():
    found = []
    for seed in range(100):
        problem = random_gamble(seed, 3 + seed % 3, 10 ** (1 + seed % 5))
        chance, cost = best_by_trying_all(problem.table)
        found.append((seed, problem, cost if chance == 1 else None))
    return found


def test_a_python_problem_with_odds_gets_its_cheapest_plan():
    for seed, problem, least in gambles():
        result = solve(problem, **CYCLIC)
        assert (result.status == "unsolvable") == (least is None), seed
        if least is not None:
            assert (result.optimal, result.objective) == (True, "expected-cost"), seed
            assert result.bounds[0] <= least <= mean_cost(problem, result.plan) <= result.bounds[1]
            assert mean_cost(problem, result.plan) == pytest.approx(least, rel=2e-6), seed
            assert result.plan.objective is None


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_model_gets_its_cheapest_plan_as_rules_with_a_certificate():
    solved = 0
    for seed, problem, least in gambles():
        if least is not None:
            result = solve(task := as_model(problem.table))
            assert (result.optimal, verify(task, result.plan).method) == (True, "certificate"), seed
            assert evaluate(task, result.plan).expected_cost == pytest.approx(least, rel=2e-6), seed
            solved += 1
    assert solved > 10


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("as_task", [False, True])
def test_without_the_whole_listing_only_a_proof_is_called_optimal(starved, monkeypatch, as_task):
    monkeypatch.setattr("planner.portfolio.default.MOST_NEARBY_EDGES", 0)
    monkeypatch.setattr(listing, "MOST_EDGES", 0)
    monkeypatch.setattr(
        "planner.portfolio.replanning._Exact._search", lambda *_: listing.NOTHING_NEW
    )
    claims = Counter()
    for seed, problem, least in gambles():
        if least is not None:
            problem = as_model(problem.table) if as_task else problem
            result, proof = solve(problem, **CYCLIC), solve(problem, objective="expected-cost")
            cost = evaluate(problem, result.plan).expected_cost
            claims[result.optimal] += 1
            assert (result.bounds is not None) == (result.objective is not None) == result.optimal
            assert cost <= least * (1 + 2e-6) or not result.optimal, seed
            assert proof.optimal, seed
            assert proof.bounds[0] <= least * (1 + 1e-9), seed
            assert evaluate(problem, proof.plan).expected_cost <= cost * (1 + 2e-6), seed
    assert claims[False] > 3
    assert claims[True] > 3


class Reversed(Task):
    def actions(self, state):
        return super().actions(state)[::-1]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_strong_plan_for_a_task_has_the_least_worst_case():
    claims = 0
    for seed, gamble, _ in gambles():
        moves = {
            state: {n: {to: cost for to, _, cost in ways} for n, ways in enumerate(actions)}
            for state, actions in gamble.table.items()
        }
        least = strong_values(Table(moves | {-1: {}}, [-1]))[0]
        task = as_model(gamble.table)
        for problem in task, Reversed(task.ground):
            result = solve(problem, guarantee="strong")
            assert (result.plan is None) == (least == math.inf), seed
            if result.plan is not None:
                assert (result.optimal, result.plan.worst_cost) == (True, least), seed
                assert (verify(problem, result.plan).method == "certificate") == (problem is task)
                claims += 1
    assert claims > 10


def test_a_worst_case_that_is_nearly_the_least_is_not_called_the_least(starved):
    model, large = Model(), 10**9
    at = model.variable("at", ["start", "halfway", "end"], "start")
    model.action("direct", at == "start", {at: "end"}, cost=2 * large + 1)
    model.action("first", at == "start", {at: "halfway"}, cost=large)
    model.action("second", at == "halfway", {at: "end"}, cost=large)
    for strategy in None, "replan":
        result = solve(model.task(at == "end"), strategy=strategy, guarantee="strong")
        assert result.optimal == (result.plan.worst_cost == 2 * large)


def test_pddl_without_prices_is_called_optimal_only_if_it_is():
    claims = 0
    for seed in range(30):
        texts = random_world(seed)
        result = solve(task := parse_pddl(*texts), guarantee="strong")
        if result.optimal:
            assert verify(task, result.plan).method == "certificate", seed
            assert result.plan.worst_cost == Oracle(*texts).worst_cost, seed
            claims += 1
    assert claims > 3


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_a_plan_over_beliefs_without_retries_has_the_least_worst_case(guarantee):
    claims = 0
    for seed in range(150):
        problem = random_problem(seed)
        result = solve(BeliefProblem(problem, percept=lambda state: state), guarantee=guarantee)
        if result.plan is not None and result.plan.worst_cost < math.inf:
            assert result.optimal
            assert result.guarantee == result.plan.guarantee == guarantee
            assert result.plan.worst_cost == pytest.approx(strong_values(problem)[problem.initial])
            claims += 1
        if (hidden := Hidden(seed)).starts():
            result = solve(parse_pddl(hidden.pddl()), guarantee=guarantee)
            if result.plan is not None and result.plan.depth < math.inf:
                assert (result.optimal, result.plan.depth) == (True, least_depth(hidden)), seed
    assert claims > 10


class Savings(Problem):
    """Debts have no floor. A lottery is a fair way to the goal, but an absurd one."""

    initial = 0

    def __init__(self):
        self.asked = set()

    def actions(self, state):
        self.asked.add(state)
        return "lottery", "trade", "work"

    def chances(self, state, action):
        if action == "lottery":
            return [(20, 1e-5), (state, 1 - 1e-5)]
        return [(state + 3, 0.5), (state - 2, 0.5)] if action == "trade" else [(state + 1, 1)]

    def is_goal(self, state):
        return state >= 20


def test_an_infinite_problem_is_proved_from_few_of_its_states():
    result = solve(problem := Savings(), **CYCLIC)
    assert result.optimal
    assert result.bounds[0] <= 20
    assert len(problem.asked) < 2000
    assert evaluate(problem, result.plan).expected_cost == pytest.approx(20)
    named = solve(problem, strategy="greedy", **CYCLIC)
    assert str(named.plan).count("lottery")
    assert not named.optimal


class Switches(Problem):
    """Each of many switches must be set, by a long shot or by a plain try."""

    initial = 0

    def __init__(self, count):
        self.count = count

    def actions(self, state):
        off = [n for n in range(self.count) if not state >> n & 1]
        return [(n, chance) for n in off for chance in (1e-4, 0.5)]

    def chances(self, state, action):
        return [(state | 1 << action[0], action[1]), (state, 1 - action[1])]

    def is_goal(self, state):
        return state.bit_count() == self.count

    def heuristic(self, state):
        return self.count - state.bit_count()


def test_a_vast_problem_is_hardly_listed_and_its_absurd_plan_is_mended():
    result = solve(problem := Switches(40), **CYCLIC)
    assert evaluate(problem, result.plan).expected_cost == pytest.approx(80)
    assert not result.optimal
    assert result.limit is None
    assert result.stats.generated < 30_000


@pytest.mark.parametrize("as_task", [False, True])
def test_a_plan_that_waits_for_a_long_shot_is_made_again_without_it(starved, as_task):
    far = 60
    table = {
        at: [
            [(-1, 1e-6, 1), (at, 1 - 1e-6, 1)],
            [(at + 1 if at < far else -1, 0.5, 2), (at, 0.5, 2)],
        ]
        for at in range(far + 1)
    }
    problem = as_model(table) if as_task else Gamble(table)
    cost = evaluate(problem, solve(problem, **CYCLIC).plan).expected_cost
    assert cost == pytest.approx(4 * (far + 1))


def test_the_listing_takes_no_states_from_a_search_that_needs_them():
    problem = Switches(12)
    needed = solve(problem, strategy="greedy", **CYCLIC).stats.generated
    result = solve(problem, max_states=needed, **CYCLIC)
    assert result.status == "solved"
    assert result.stats.generated <= needed + 1


def test_the_listing_goes_on_past_its_budget_if_the_replanner_is_stuck(starved, monkeypatch):
    def stuck(replanner, work):
        replanner.turns += 1
        assert replanner.turns < 2000
        return listing.NOTHING_NEW

    monkeypatch.setattr("planner.replan.replanner.Replanner.advance", stuck)
    table = {at: [[(at + 1 if at < 30 else -1, 0.5, 2), (at, 0.5, 2)]] for at in range(31)}
    assert solve(as_model(table)).bounds == pytest.approx((124, 124))


def test_the_default_reads_no_clock(monkeypatch):
    first, rng = solve(Switches(11), **CYCLIC), Random(0)
    ticks = iter(sorted(1e6 * rng.random() for _ in range(10_000)))
    monkeypatch.setattr(listing, "monotonic", lambda: next(ticks))
    again = solve(Switches(11), **CYCLIC)
    assert (again.plan, again.stats.expanded) == (first.plan, first.stats.expanded)


@pytest.mark.parametrize("dimensions", [1, 2, 4])
def test_the_size_of_a_grid_is_extrapolated(dimensions):
    layers = [math.comb(depth + dimensions, dimensions) for depth in range(20)]
    true = math.comb(80 + dimensions, dimensions)
    assert true / 2 < estimated_size(layers, 81) < 2 * true


def test_a_heuristic_that_prunes_nothing_is_dropped_unless_it_was_named(monkeypatch):
    from planner.factored.relaxation import heuristics

    calls, make = Counter(), heuristics.make_heuristic

    def counted(*arguments):
        estimate = make(*arguments)
        return lambda state: calls.update(["all"]) or min(estimate(state), 1)

    monkeypatch.setattr(heuristics, "make_heuristic", counted)
    monkeypatch.setattr("planner.portfolio.single.TRIAL_WORK", 0)
    model = Model()
    x, y = (model.variable(name, range(30), 0) for name in "xy")
    for each in x, y:
        model.action(f"raise {each.name}", each < 29, {each: each + 1})
    task = model.task([x == 29, y == 29])
    for heuristic, most, least in (None, 200, 0), ("lmcut", 900, 800):
        calls.clear()
        result = solve(task, strategy="astar", guarantee="strong", heuristic=heuristic)
        assert result.optimal
        assert result.plan.worst_cost == 58
        assert least < calls["all"] <= most


def test_independent_goals_are_taken_nearest_first():
    lamps = [f"l{n}" for n in range(25)]
    links = " ".join(f"(next {a} {b}) (next {b} {a})" for a, b in itertools.pairwise(lamps))
    task = parse_pddl(
        """(define (domain d) (:predicates (at ?l) (next ?l ?m) (works ?l))
        (:action walk :parameters (?l ?m) :precondition (and (at ?l) (next ?l ?m))
          :effect (and (not (at ?l)) (at ?m)))
        (:action look :parameters (?l) :precondition (at ?l) :observe (works ?l))
        (:action mend :parameters (?l) :precondition (and (at ?l) (not (works ?l)))
          :effect (works ?l)))""",
        f"""(define (problem p) (:domain d) (:objects {" ".join(lamps)})
        (:init (at l0) {links} {" ".join(f"(unknown (works {x}))" for x in lamps)})
        (:goal (and {" ".join(f"(works {x})" for x in lamps)})))""",
    )
    assert solve(task, strategy="replan").plan.depth == 3 * 25 - 1


def test_a_look_at_what_matters_is_preferred_to_looks_at_all_else():
    boxes = [f"o{n}" for n in range(40)]
    task = small_task(
        f"""(:constants {" ".join(boxes)}) (:predicates (in ?x) (g))
        (:action look :parameters (?x) :observe (in ?x))
        (:action take :precondition (in o1) :effect (g))
        (:action leave :precondition (not (in o1)) :effect (g))""",
        init=f"(oneof {' '.join(f'(in {x})' for x in boxes)})",
        goal="(g)",
    )
    assert solve(task, strategy="replan").plan.depth == 2


def test_beliefs_that_are_too_many_to_prove_still_get_a_plan_soon(monkeypatch):
    monkeypatch.setattr("planner.portfolio.combined.STEPS_FOR_A_FIRST_PLAN", 0.01)
    count = 128
    moves = {(-1, False): {}}
    for commit in range(count):
        for seen in False, True:
            tests = {bit: {(commit, bool(commit >> bit & 1)): 1} for bit in range(7)}
            moves[commit, seen] = tests | {f"revert {commit}": {(-1, False): 1}}
    starts = [(commit, False) for commit in range(count)]
    problem = BeliefProblem(Table(moves, [(-1, False)]), starts, lambda state: state[1])
    result = solve(problem)
    assert (verify(problem, result.plan).depth, result.optimal, result.limit) == (8, False, None)
    assert result.stats.expanded < 4 * count

"""The portfolio keeps the best of its solvers, and looking on changes nothing."""

import pytest

from domains import ErraticVacuum
from planner import LimitReached, Limits, evaluate, parse_pddl, solve, verify
from planner.dynamics import Dynamics
from planner.model.criteria import EXPECTED_COST
from planner.portfolio.query import Query
from planner.portfolio.scheduler import Member, Portfolio, geometric, once
from planner.search.solver import NOTHING_NEW, UNSOLVABLE, Progress, Solver
from tests.support import warehouse
from tests.support.random_problems import Table, strong_values
from tests.support.random_worlds import random_world

pytestmark = pytest.mark.filterwarnings("ignore::planner.PddlWarning")
PLAN = solve(ErraticVacuum()).plan


class Scripted(Solver):
    """Gives these answers in turn, and notes the work of each turn."""

    def __init__(self, *answers):
        self.answers, self.turns = list(answers), []

    def advance(self, work):
        self.turns.append(work)
        answer = self.answers.pop(0)
        self.finished = not self.answers
        if isinstance(answer, Exception):
            raise answer
        return answer


def worth(value):
    return Progress(lambda: PLAN, value)


def result_of(lead, *others):
    portfolio = Portfolio(Query(Dynamics(ErraticVacuum()), EXPECTED_COST, Limits()), anytime=True)
    with portfolio.stoppable():
        portfolio.run(lead, *others)
    return portfolio.result()


def test_the_best_plan_and_the_best_bound_may_come_from_different_solvers():
    lead = Scripted(Progress(bound=3), worth(9), Progress(bound=2), LimitReached("time"), worth(3))
    result = result_of(lead, Member(Scripted(worth(5), worth(4)), once()))
    assert (result.status, result.limit, result.optimal) == ("solved", "time", False)
    assert (result.bounds, result.stats.best) == (pytest.approx((3, 5)), 5)


def test_it_stops_once_the_plan_meets_the_bound_or_there_is_a_proof():
    lead = Scripted(Progress(bound=4), worth(1))
    assert result_of(lead, Member(Scripted(worth(4)), once())).optimal
    assert len(lead.turns) == 1
    lead = Scripted(worth(1))
    assert result_of(lead, Member(Scripted(UNSOLVABLE), once())).status == "unsolvable"
    assert lead.turns == []


def test_the_turns_of_a_rival_grow_with_the_work_of_the_lead():
    lead, rival = Scripted(*[NOTHING_NEW] * 20), Scripted(*[NOTHING_NEW] * 20)
    result_of(lead, Member(rival, geometric(lambda: len(lead.turns), 2, 3, lambda now: 10 * now)))
    assert rival.turns == [20, 60, 180]


@pytest.mark.parametrize("objective", ["cost", "depth"])
def test_replan_proves_the_optimum_that_brute_force_finds(objective):
    solved = 0
    for seed in range(60):
        task, moves = parse_pddl(*random_world(seed)), {}
        states = [task.initial]
        for state in states:
            moves[state] = {a: dict(pairs) for a, pairs in task.successors(state)}
            states += {to for ways in moves[state].values() for to in ways}.difference(states)
            if len(states) > 300:
                break
        else:
            table = Table(moves, filter(task.is_goal, states), task.initial)
            least = strong_values(table, unit=objective == "depth")[task.initial]
            result = solve(task, strategy="replan", objective=objective)
            assert (result.status == "solved") == result.optimal == (least < float("inf"))
            if result.plan is not None:
                report, solved = verify(task, result.plan), solved + 1
                assert (report.depth if objective == "depth" else report.worst_cost) == least
    assert solved > 5


@pytest.mark.parametrize("objective", ["expected-cost", "probability"])
def test_replan_gives_its_plan_where_a_limit_stops_the_proof(objective):
    task = parse_pddl(*warehouse.texts(6))
    result = solve(task, strategy="replan", objective=objective, max_states=1500)
    assert result.objective == objective
    assert evaluate(task, result.plan, runs=30).probability == 1


@pytest.mark.filterwarnings("ignore:.*records no steps")
@pytest.mark.parametrize(
    "options",
    [{}, {"guarantee": "strong"}, {"objective": "expected-cost"}, {"guarantee": "best-effort"}],
)
def test_keeping_the_graph_or_a_trace_changes_neither_the_plan_nor_the_work(options):
    for seed in range(25):
        task = parse_pddl(*random_world(seed))
        plain = solve(task, **options)
        assert solve(task, keep_graph=True, **options).plan == plain.plan
        if options in ({"objective": "expected-cost"}, {"guarantee": "best-effort"}):
            plain = solve(task, strategy="astar", **options)  # which then runs alone in a trace
        watched = solve(task, keep_graph=True, trace=True, **options)
        assert (watched.plan, watched.stats.expanded) == (plain.plan, plain.stats.expanded)
        shown = watched.graph
        assert shown.states[0] == task.initial
        if plain.plan is not None and not task.is_goal(task.initial):
            assert plain.plan.action(task.initial) in dict(shown.connectors[0])


def test_a_sure_plan_is_kept_though_finding_it_passes_the_state_limit():
    task = parse_pddl(*warehouse.texts(6))
    result = solve(task, strategy="replan", objective="expected-cost", max_states=1)
    assert (result.status, result.limit) == ("solved", "states")

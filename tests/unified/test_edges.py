"""What a translation can lose, and problems that the engine must not answer with a false proof."""

from fractions import Fraction
from functools import reduce

import pytest

up = pytest.importorskip("unified_planning.shortcuts")

from unified_planning.engines import OptimalityGuarantee  # noqa: E402
from unified_planning.environment import Environment  # noqa: E402
from unified_planning.model import ContingentProblem, SensingAction  # noqa: E402

from planner.plans.policies.steps import GOAL  # noqa: E402
from planner.unified import Engine  # noqa: E402
from planner.unified.steps import PlanStep, contingent_plan  # noqa: E402
from planner.unified.symbols import Symbols  # noqa: E402

PLACE = up.UserType("Place")


def solve(problem, strategy=None, **options):
    """The status, the first actions' names, and the log."""
    assert Engine.supports(problem.kind)
    result = Engine(strategy).solve(problem, **options)
    if root := getattr(result.plan, "root_node", None):
        steps = [root.action_instance]
    else:
        steps = getattr(result.plan, "actions", [])
    return result.status.name, [x.action.name for x in steps], result.log_messages[0].message


def setter(problem, name, fluent, *needs):
    action = up.InstantaneousAction(name)
    action.add_effect(fluent, True)
    for need in needs:
        action.add_precondition(need)
    problem.add_action(action)
    return action


def flags(problem, names, default=False):
    return [problem.add_fluent(name, default_initial_value=default) for name in names.split()]


def two_ways(direct, one, two):
    """A cost of None is left out of the metric."""
    problem = up.Problem()
    done, half = flags(problem, "done half")
    costs = {
        setter(problem, "direct", done): direct,
        setter(problem, "one", half): one,
        setter(problem, "two", done, half): two,
    }
    problem.add_goal(done)
    metric = up.MinimizeActionCosts({x: cost for x, cost in costs.items() if cost is not None})
    problem.add_quality_metric(metric)
    return problem


def ferries(fares, routes, cost=lambda fare: fare):
    problem = up.Problem()
    at = problem.add_fluent("at", x=PLACE, default_initial_value=False)
    route = problem.add_fluent("route", a=PLACE, b=PLACE, default_initial_value=False)
    fare = problem.add_fluent("fare", up.IntType(-9, 9), a=PLACE, b=PLACE)
    ports = {name: problem.add_object(name, PLACE) for name in "abc"}
    sail = up.InstantaneousAction("sail", x=PLACE, y=PLACE)
    sail.add_precondition(at(sail.x) & route(sail.x, sail.y))
    sail.add_effect(at(sail.x), False)
    sail.add_effect(at(sail.y), True)
    problem.add_action(sail)
    for way in routes.split():
        problem.set_initial_value(route(*map(ports.get, way)), True)
    for way, price in fares.items():
        problem.set_initial_value(fare(*map(ports.get, way)), price)
    problem.set_initial_value(at(ports["a"]), True)
    problem.add_goal(at(ports["c"]))
    problem.add_quality_metric(up.MinimizeActionCosts({sail: cost(fare(sail.x, sail.y))}))
    return problem


@pytest.mark.parametrize("step", [10**10, 10**40, 10**400, Fraction(1, 10**400), Fraction(0.1)])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_last_digit_of_a_cost_counts(step, sign):
    problem = two_ways(2 * step + sign * Fraction(step, 10**30), step, step)
    wanted = ["one", "two"] if sign > 0 else ["direct"]
    assert solve(problem, "astar")[:2] == ("SOLVED_OPTIMALLY", wanted)


def test_a_table_of_costs_need_cover_only_what_can_be_done():
    problem = ferries({"ab": 1, "bc": 1, "ac": 5}, "ab bc ac", lambda fare: fare / 3)
    assert solve(problem, "astar")[:2] == ("SOLVED_OPTIMALLY", ["sail", "sail"])


@pytest.mark.parametrize(
    ("problem", "status", "words"),
    [
        (two_ways(None, 1, 1), "SOLVED_SATISFICING", "the cost of direct has no value"),
        (two_ways(None, 1, None), "UNSOLVABLE_INCOMPLETELY", "has no value"),
        (two_ways(1, 5, -9), "SOLVED_SATISFICING", "the cost of two is negative"),
        (ferries({"ac": 5, "ab": 1}, "ab bc ac"), "SOLVED_SATISFICING", "x = b, y = c has no"),
        (ferries({"ac": 0}, "ac", lambda fare: 1 / fare), "UNSOLVABLE_INCOMPLETELY", "no value"),
        (ferries({"ac": 1, "ab": 2, "bc": -2}, "ab bc ac"), "SOLVED_SATISFICING", "negative"),
    ],
    ids=range(6),
)
def test_no_proof_rests_on_a_cost_that_is_missing_or_negative(problem, status, words):
    found, _, message = solve(problem, "astar")
    assert found == status
    assert words in message


def test_no_plan_is_optimal_by_two_metrics():
    problem = two_ways(5, 1, 1)
    problem.add_quality_metric(up.MinimizeSequentialPlanLength())
    assert solve(problem, "astar")[:2] == ("SOLVED_SATISFICING", ["one", "two"])


@pytest.mark.parametrize("strategy", ["astar", "bfs"])
def test_the_shortest_plan(strategy):
    problem = two_ways(5, 1, 1)
    assert (solve(problem, strategy)[0] == "SOLVED_OPTIMALLY") == (strategy == "astar")
    problem.clear_quality_metrics()
    problem.add_quality_metric(up.MinimizeSequentialPlanLength())
    assert solve(problem, strategy)[:2] == ("SOLVED_OPTIMALLY", ["direct"])


def test_the_factory_finds_it_when_asked_for_an_optimal_engine():
    factory, problem = Environment().factory, two_ways(5, 1, 1)
    factory.add_engine("andor", "planner.unified", "Engine")
    factory.preference_list = ["andor"]
    engine = factory.OneshotPlanner(
        problem_kind=problem.kind, optimality_guarantee=OptimalityGuarantee.SOLVED_OPTIMALLY
    )
    result = engine.solve(problem)
    assert (result.status.name, len(result.plan.actions)) == ("SOLVED_OPTIMALLY", 2)


def doors(default=False):
    """One of two doors is open, and only the front one can be used."""
    problem = ContingentProblem()
    front, back = flags(problem, "front back", default)
    (inside,) = flags(problem, "inside")
    problem.add_oneof_initial_constraint([front, back])
    setter(problem, "enter", inside, front)
    problem.add_goal(inside)
    return problem


@pytest.mark.parametrize("default", [False, True, None])
@pytest.mark.parametrize(("door", "value"), [("front", True), ("back", False)])
def test_a_hidden_fact_that_has_a_value_is_known(default, door, value):
    problem = doors(default)
    assert solve(problem)[0] == "UNSOLVABLE_PROVEN"
    problem.set_initial_value(problem.fluent(door), value)
    assert solve(problem)[:2] == ("SOLVED_SATISFICING", ["enter"])


@pytest.mark.parametrize("default", [False, True])
def test_defaults_that_the_library_wrote_down_stay_hidden(default):
    problem = doors(default)
    assert solve(problem)[0] == "UNSOLVABLE_PROVEN"
    assert len(problem.initial_values) == len(problem.explicit_initial_values) == 3
    status, _, message = solve(problem)  # now the values might as well be the user's
    assert status == "UNSOLVABLE_INCOMPLETELY"
    assert "front counts as hidden" in message


def test_no_proof_where_the_user_gave_every_atom_its_default():
    problem = ContingentProblem()
    done, alarm = flags(problem, "done alarm")
    problem.add_unknown_initial_constraint(alarm)
    for atom in done, alarm:
        problem.set_initial_value(atom, False)
    setter(problem, "go", done, up.Not(alarm))
    problem.add_goal(done)
    assert solve(problem)[0] == "UNSOLVABLE_INCOMPLETELY"


def test_an_unknown_fact_that_is_given_its_default():
    problem = ContingentProblem()
    done, alarm = flags(problem, "done alarm")
    problem.add_unknown_initial_constraint(alarm)
    problem.set_initial_value(alarm, False)
    setter(problem, "go", done, up.Not(alarm))
    problem.add_goal(done)
    assert solve(problem)[:2] == ("SOLVED_SATISFICING", ["go"])


def test_a_start_that_cannot_be_is_refused_with_its_cause():
    problem = doors()
    for door in "front", "back":
        problem.set_initial_value(problem.fluent(door), True)
    status, _, message = solve(problem)
    assert status == "UNSUPPORTED_PROBLEM"
    assert message.endswith("(oneof front back), (front := true), (back := true)")
    problem = doors()
    problem.add_fluent("unset")
    assert solve(problem)[::2] == (
        "UNSUPPORTED_PROBLEM",
        "unset has no initial value, and is not hidden",
    )


def test_sensing_where_nothing_is_hidden():
    problem, feel = up.Problem(), SensingAction("feel")
    (hot,) = flags(problem, "hot")
    feel.add_observed_fluent(hot)
    feel.add_effect(hot, True)
    problem.add_action(feel)
    problem.add_goal(hot)
    assert solve(problem)[:2] == ("SOLVED_SATISFICING", ["feel"])


@pytest.mark.parametrize("default", [False, True])
def test_a_billion_atoms_are_not_listed_and_the_problem_is_not_changed(default):
    problem = up.Problem()
    (done,) = flags(problem, "done")
    wide = problem.add_fluent(
        "wide", **dict.fromkeys("abcde", PLACE), default_initial_value=default
    )
    places = [problem.add_object(f"p{number}", PLACE) for number in range(64)]
    atom = wide(*places[:5])
    setter(problem, "go", done, atom if default else up.Not(atom))
    problem.add_goal(done)
    assert solve(problem)[:2] == ("SOLVED_SATISFICING", ["go"])
    assert not problem.explicit_initial_values


def test_a_limit_stops_the_translation():
    problem = up.Problem()
    wide = problem.add_fluent("wide", **dict.fromkeys("abc", PLACE), default_initial_value=True)
    places = [problem.add_object(f"p{number}", PLACE) for number in range(170)]
    setter(problem, "flip", wide(*places[:3])).add_effect(wide(*places[1:4]), False)
    assert solve(problem, timeout=0.05)[0] == "TIMEOUT"
    problem.add_objects([up.Object(f"q{number}", PLACE) for number in range(9)])
    assert "limit of 5,000,000 atoms" in solve(problem)[2]


@pytest.mark.parametrize(("join", "count"), [(up.And, 1200), (up.Iff, 41)])
def test_a_long_chain_of_one_connective(join, count):
    problem = up.Problem()
    done, *chain = flags(problem, " ".join([f"f{number}" for number in range(count + 1)]))
    problem.add_goal(reduce(join, [up.Not(x) for x in chain] + [done]))
    setter(problem, "go", done)
    assert solve(problem)[:2] == ("SOLVED_SATISFICING", ["go"])


def test_a_type_with_no_objects_and_no_goal():
    problem, each = up.Problem(), up.Variable("each", PLACE)
    assert solve(problem)[:2] == ("SOLVED_SATISFICING", [])
    seen = problem.add_fluent("seen", x=PLACE, default_initial_value=False)
    look = up.InstantaneousAction("look", x=PLACE)
    look.add_effect(seen(look.x), True)
    problem.add_action(look)
    problem.add_goal(up.Forall(seen(each), each))
    assert solve(problem)[:2] == ("SOLVED_SATISFICING", [])
    problem.add_goal(up.Exists(seen(each), each))
    assert solve(problem)[0] == "UNSOLVABLE_PROVEN"


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        (lambda at: up.Fluent("stray"), "the fluent bool stray was not added"),
        (lambda at: at(up.Object("stray", PLACE)), "the object stray was not added"),
        (lambda at: at(up.Variable("free", PLACE)), "free is no object"),
        (lambda at: up.Exists(True, up.Variable("n", up.IntType(0))), "a variable of the type"),
    ],
)
def test_what_the_kind_does_not_show_is_refused_by_name(goal, words):
    problem = ferries({"ac": 1}, "ac")
    problem.add_goal(goal(problem.fluent("at")))
    status, _, message = solve(problem)
    assert status == "UNSUPPORTED_PROBLEM"
    assert words in message


def test_arms_that_are_tried_in_order_become_children_that_exclude_each_other():
    problem = doors()
    front, back = problem.fluent("front")(), problem.fluent("back")()
    arms = [((("(f0)", True),), GOAL), ((("(f1)", True),), 1), ((), 2)]
    steps = [PlanStep("(a0)", arms), PlanStep("(a0)", []), PlanStep("(a0)", [])]
    root = contingent_plan(steps, Symbols(problem), set(), problem.environment).root_node
    assert [seen for seen, _ in root.children] == [
        {front: up.FALSE(), back: up.TRUE()},
        {front: up.FALSE(), back: up.FALSE()},
    ]

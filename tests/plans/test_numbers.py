"""Plans over numbers: their certificates, files, exports and words, and where they may act."""

import itertools
import json
import pickle
import re
from contextlib import nullcontext
from fractions import Fraction
from math import inf
from random import Random

import attrs
import pytest

from planner import (
    Executor,
    InvalidPlan,
    LimitReached,
    Model,
    ModelError,
    Plan,
    PlannerError,
    StateNotCovered,
    Task,
    load_plan,
    minimum,
    parse_pddl,
    solve,
    verify,
)
from planner.factored.derived import formula_text
from planner.factored.expressions import OPERATORS, Assignment, Expression, Number, Operation, Range
from planner.factored.ground import GroundAction, GroundTask
from planner.factored.ground import Outcome as Way
from planner.model.criteria import STRONG_CYCLIC
from planner.plans.policies.certificate import Logic
from planner.plans.policies.intervals import Box
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GOAL
from tests.support.plans import HAULING, hauling
from tests.support.random_ground import FACTS, random_numeric_task

GRID = list(itertools.product(range(-4, 5), repeat=2))


def exported(plan):
    names = {}
    exec(plan.to_python(), names)
    return names["Agent"]()


def saved(plan, tmp_path):
    plan.save(path := tmp_path / "plan.json")
    return path


def answer(act, state):
    """The action's name; "" if there is none, and None at a goal."""
    try:
        action = act(state)
    except (StateNotCovered, LookupError):
        return ""
    return action and str(action)


def rover(start=30, goal=4):
    """Each drive takes 3 or 4 of the battery, which the dock fills by 10 at a time."""
    model = Model("rover")
    at = model.variable("at", ["dock", "a", "b", "c", "lab"], "dock")
    battery = model.variable("battery", range(51), start)
    for here, there in itertools.pairwise(["dock", "a", "b", "c", "lab"]):
        ends = {f"uses {use}": {at: there, battery: battery - use} for use in (3, 4)}
        model.action(f"drive to {there}", [at == here, battery >= 4], outcomes=ends)
    model.action("charge", at == "dock", {battery: minimum(battery + 10, 50)})
    return model.task([at == "lab", battery >= goal])


def test_an_interval_holds_every_value_of_its_expression():
    random, numbers = Random(0), [Number("(x)", denominator=0), Number("(y)", denominator=0)]
    points = [Fraction(n, 2) for n in range(-7, 8)]

    def expression(depth):
        terms = [(random.randrange(2), random.choice([1, -1, Fraction(3, 2)]))]
        if depth and random.random() < 0.8:
            operands = expression(depth - 1), expression(depth - 1)
            terms = [(Operation(random.choice([*OPERATORS]), operands), random.choice([1, -2]))]
        return Expression(random.randint(-2, 2), tuple(terms[: random.random() < 0.8]))

    for _ in range(600):
        made, spans = expression(2), [sorted(random.choices(points, k=2)) for _ in numbers]
        ranges = [
            Range(n, random.choice([low, low, -inf]), random.choice([high, high, inf]))
            for n, (low, high) in enumerate(spans)
        ]
        low, high = Box(numbers, ranges).of(made, None)
        for _ in range(6):
            values = [random.choice([x for x in points if a <= x <= b]) for a, b in spans]
            assert low <= (value := made.value(values, None)) <= high
        exactly = [Range(n, x, x) for n, x in enumerate(values)]
        assert Box(numbers, exactly).of(made, None) == (value, value)


@pytest.mark.parametrize("seed", range(30))
def test_what_is_known_after_a_step_holds_in_every_state_of_the_box(seed):
    task, random = random_numeric_task(seed), Random(seed)
    logic, derived = Logic(task.ground), range(2 * FACTS, 2 * len(task.ground.facts))
    for action in task.ground.actions:
        spans = [sorted(random.choices(range(-3, 4), k=2)) for _ in range(2)]
        box = Box(task.ground.numbers, [Range(n, *span) for n, span in enumerate(spans)])
        known = {2 * fact + random.randrange(2) for fact in random.sample(range(FACTS), 2)}
        for outcome in action.outcomes:
            after = logic.moved(set(known), outcome, box)
            then = logic.progress(set(known), outcome, box)
            logic.entails(then, tuple(derived), after)
            for _ in range(8):
                free = [f for f in range(FACTS) if 2 * f + 1 not in known]
                true = [f for f in free if 2 * f in known or random.random() < 0.5]
                state = task.transitions.pack(true, [random.randint(*span) for span in spans])
                result = task.transitions.apply(state, outcome)
                holding = set(task.true_facts(result))
                assert all((x >> 1 in holding) != (x & 1) for x in then)
                assert all(
                    after[n][0] <= x <= after[n][1] for n, x in enumerate(task.numbers(result))
                )


def keeps_its_guarantee(task, plan, start):
    """By brute force, with whatever `plan.action` allows."""
    edges, todo = {}, [start]
    while todo:
        if (state := todo.pop()) not in edges and not task.is_goal(state):
            action = plan.action(state)
            assert action in task.actions(state)
            edges[state] = task.results(state, action)
            todo += edges[state]
    enough = all if plan.guarantee == "strong" else any
    while done := [s for s, ends in edges.items() if enough(end not in edges for end in ends)]:
        for state in done:
            del edges[state]
    return not edges


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
@pytest.mark.parametrize("strategy", ["bfs", None])
def test_a_plan_acts_only_where_it_works_and_its_files_agree(guarantee, strategy, tmp_path):
    beyond = 0
    for seed in range(80):
        task = random_numeric_task(seed)
        plan = solve(task, guarantee=guarantee, **({"strategy": strategy} if strategy else {})).plan
        if plan is None or not len(plan):
            continue
        path, own = saved(plan, tmp_path), {step.state for step in plan.policy.graph().steps}
        verify(task, load_plan(path))
        copies = exported(plan).step, Executor(path).step, Executor(path, task).step
        for facts, values in itertools.product({(*task.true_facts(x),)[:FACTS] for x in own}, GRID):
            state = task.transitions.pack([fact for fact in facts if fact < FACTS], values)
            action = answer(Executor(plan).step if task.is_goal(state) else plan.action, state)
            assert [answer(act, task.observed(state)) for act in copies] == [action] * 3
            if action:
                assert keeps_its_guarantee(task, plan, state)
                beyond += state not in own
    assert beyond > 100


def test_an_optimal_plan_goes_on_when_the_battery_is_not_as_modelled():
    plan = solve(rover(start=21), strategy="ucs", guarantee="strong").plan
    assert plan.steps
    for act in plan.action, exported(plan).step, pickle.loads(pickle.dumps(Executor(plan))).step:
        assert act({"at": "a", "battery": 50}) == "drive to b"
        assert act({"at": "a", "battery": 16}) == "drive to b"
        assert answer(act, {"at": "a", "battery": 15}) == ""  # three drives may leave only 3
        assert answer(act, {"at": "a", "battery": 51}) == ""
        assert answer(act, {"at": "a", "battery": 16.5}) == ""
        assert answer(act, {"at": "a", "battery": "17"}) == ""


def test_slack_passes_through_a_charge_that_stops_when_full():
    plan = solve(rover(start=0, goal=30), strategy="ucs", guarantee="strong").plan
    executor, battery = Executor(plan), 7
    while (action := executor.step({"at": "dock", "battery": battery})) == "charge":
        battery = min(battery + 10, 50)
    assert (action, battery) == ("drive to a", 47)


def test_slack_stops_short_of_a_result_that_is_out_of_range():
    model = Model()
    tries, done = model.variable("tries", range(9), 0), model.variable("done", [False, True], False)
    model.action("try", [~done, tries < 8], {tries: tries + 1, done: True})
    plan = solve(model.task(done), strategy="bfs").plan
    acts = [answer(plan.action, {"tries": count, "done": False}) for count in range(9)]
    assert acts == ["try"] * 8 + [""]


def test_an_export_takes_only_the_values_of_a_range_with_a_stride():
    model = Model()
    level = model.variable("level", range(5, 50, 5), 20)
    model.action("drain", level > 5, {level: level - 5})
    agent = exported(solve(model.task(level <= 15), strategy="bfs").plan)
    assert [answer(agent.step, {"level": x}) for x in (20, 20.0, 19, 10)] == ["drain"] * 2 + [
        "",
        None,
    ]


def test_a_plan_for_infinitely_many_states_is_proved_shown_and_saved(tmp_path):
    task, plan = hauling()
    assert verify(task, plan).method == "certificate"
    assert verify(task, load_plan(saved(plan, tmp_path))).method == "certificate"
    for shown in plan, load_plan(tmp_path / "plan.json"):
        for text in str(shown), shown.to_dot(), shown.to_html():
            assert "(fuel t) >= 3.5" in text
            assert not re.search(r"<condition|\(\?\d", text)
    assert "(fuel t) >= 0.5" in load_plan(tmp_path / "plan.json").to_html()
    assert ("(at a)", "(fuel t) >= 3.5") in dict(plan.to_networkx().nodes("condition")).values()


@pytest.mark.parametrize(
    ("state", "action"),
    [
        ({"(at a)", "(= (fuel t) 7/2)"}, "(drive)"),
        (["(AT a) (=  ( Fuel  T ) 3.50 )", "(= (wear) 12)", "(= (length) 3)"], "(drive)"),
        ({"(at a)": True, "(fuel t)": 3.5}, "(drive)"),
        ({"(at a)": True, "(= (fuel t) 1000000000)": True}, "(drive)"),
        ({"(at a)", "(= (fuel t) 3)"}, "(pump)"),
        ({"(at b)", "(= (fuel t) 1/2)"}, None),
        ({"(at b)", "(= (fuel t) 0)"}, "does not cover"),
        ({"(at a)"}, r"no value for \(fuel t\)"),
        ({"(at a)", "(= (fuel t) 4)", "(= (fuel t) 5)"}, "is given as"),
        ({"(at a)", "(= (fuel t) full)"}, "is a number, not 'full'"),
        ({"(at a)", "(= (fuel t) 1e999999999)"}, "is a number"),
        ({"(at a)", "(= (fuel t) 1/0)"}, "is a number"),
        ({"(at a)", "(= (fuel t) 10/3)"}, "cannot be 10/3"),
        ({"(at a)", "(= (fuel t) 4)", "(= (fool t) 4)"}, r"\(fool t\) is unknown"),
        ({"(at a)", "(= (fuel t) 4)", "(= (length) 9)"}, r"\(length\) cannot be 9"),
    ],
)
def test_numbers_are_observed_as_people_write_them(state, action, tmp_path):
    _, plan = hauling()
    for act in exported(plan).step, Executor(saved(plan, tmp_path)).step:
        if action is None or action.startswith("("):
            assert act(state) == action
        else:
            with pytest.raises((StateNotCovered, LookupError), match=action):
                act(state)


def test_an_executor_grounds_anew_for_a_value_that_its_task_cannot_hold():
    task, plan = hauling()
    executor = Executor(plan, task, replan=solve)
    assert executor.step({"(at a)", "(= (fuel t) 11/3)"}) == "(drive)"
    assert executor.replans == 0
    assert executor.step({"(at a)", "(= (fuel t) 4)", "(= (length) 4)"}) == "(pump)"
    assert executor.replans == 1


@pytest.mark.parametrize(("fuel", "valid"), [(4, True), (3, False)])
def test_a_range_is_read_on_a_task_where_its_number_never_changes(fuel, valid):
    fixed = re.sub(r"\((in|de)crease \(fuel t\) (\(length\)|[\d.]+)\)", "(and)", HAULING)
    task = parse_pddl(fixed.replace("(= (fuel t) 3)", f"(= (fuel t) {fuel})"))
    with nullcontext() if valid else pytest.raises(InvalidPlan):
        verify(task, hauling()[1])


def test_an_update_keeps_a_plan_whose_ranges_still_do():
    executor = Executor(solve(rover(), guarantee="strong").plan, replan=solve)
    assert executor.update(rover(start=40))
    assert not executor.update(rover(start=40, goal=30))
    assert executor.step({"at": "dock", "battery": 40}) == "charge"


def test_a_number_may_have_no_value_at_first():
    task = parse_pddl("""
        (define (domain d) (:predicates (g)) (:functions (x))
          (:action set :effect (assign (x) 1))
          (:action use :precondition (>= (x) 0) :effect (g)))
        (define (problem p) (:domain d) (:init) (:goal (g)))""")
    plan = solve(task, strategy="bfs").plan
    for act in plan.action, exported(plan).step:
        assert [act(set()), act({"(= (x) 1)"})] == ["(set)", "(use)"]


@pytest.mark.parametrize(
    ("place", "wrong", "fault"),
    [
        (0, Range(0, 2), r"rule 1 does not make sure that \(drive\) applies"),
        (0, Range(0, 3), "rule 1 does not make sure of the goal"),
        (0, Range(0, 4, 9), "rule 1 does not make sure of rule 1"),
        (1, Range(0, 2), "rule 2 does not make sure of rule 1"),
    ],
)
def test_a_wrong_range_proves_nothing(place, wrong, fault):
    task, plan = hauling()
    rules = list(plan.rules)
    rules[place] = attrs.evolve(rules[place], ranges=(wrong,))
    with pytest.raises(PlannerError) as raised:
        verify(task, edited := Plan.from_rules(task, "strong-cyclic", rules), max_states=50)
    assert isinstance(raised.value, InvalidPlan | LimitReached)
    assert re.search(fault, edited.policy.certificate_fault(STRONG_CYCLIC))


def test_a_certificate_must_keep_each_number_in_its_range():
    ways = Way((0,), ()), Way((), (), assignments=(Assignment(0, Expression(1), True),))
    action, numbers = GroundAction("(try)", None, 0, (), ways), (Number("(tries)", 0, 5),)
    parts = "d", "p", ("(g)",), 1, 1, frozenset(), (), (0,), (action,)
    task = Task(GroundTask(*parts, numbers=numbers, initial_numbers=(0,)))
    with pytest.raises(ModelError, match="out of its range"):
        verify(task, Plan.from_rules(task, "strong-cyclic", [Rule((), action, (GOAL, 0))]))


def test_the_worst_cost_of_rules_counts_a_cost_that_varies():
    model = Model()
    load, there = (
        model.variable("load", range(10), 4),
        model.variable("there", [False, True], False),
    )
    model.action("carry", ~there, {there: True}, cost=1 + 2 * load)
    task = model.task(there)
    (action,) = task.ground.actions
    rule = Rule(action.precondition, action, (GOAL,), (Range(0, 0, 6),))
    assert verify(task, Plan.from_rules(task, "strong", [rule])).worst_cost == 13


def test_induced_rules_have_thresholds():
    plan = solve(rover(start=0, goal=30), strategy="ucs", guarantee="strong").plan
    file = json.loads(plan.to_json())
    assert file["version"] == 3
    assert len(file["rules"]) <= 6 < len(plan)
    assert all(
        rule["ranges"]["(battery)"][0] >= 4 for rule in file["rules"] if "drive" in rule["then"]
    )


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        ({"ranges": {"(fuel t)": [5, 4]}}, r"is empty.*rules\[0\].ranges"),
        ({"ranges": {"(fuel t)": ["much", None]}}, r"'much' is not a number.*rules\[0\].ranges"),
        ({"ranges": {"(fuel t)": [True, None]}}, "True is not a number"),
        ({"ranges": {"(fuel t)": [1]}}, r"length 2.*rules\[0\].ranges"),
        ({"ranges": {"fuel": [1, 2]}}, "not the name of a number"),
        ({"version": 2}, 'needs "version": 3'),
        (
            {"axioms": [[{"if": [], "then": "(?0)", "compare": [">", ["^", 1, 2]]}]]},
            r"axioms\[0\]\[0\]",
        ),
        ({"axioms": [[{"if": [], "then": "(?0)", "compare": ["<", 1]}]]}, r"axioms\[0\]\[0\]"),
        ({"ranges": {"(fool t)": [1, 2]}}, r"reads the number '\(fool t\)'"),
    ],
)
def test_a_faulty_range_is_refused_with_its_place(edit, fault, tmp_path):
    task, plan = hauling()
    file = json.loads(plan.to_json())
    (file["rules"][0] if "ranges" in edit else file).update(edit)
    (path := tmp_path / "plan.json").write_text(json.dumps(file))
    with pytest.raises(PlannerError, match=fault):
        load_plan(path, task)


def test_a_file_with_an_edited_range_acts_only_with_its_task(tmp_path, monkeypatch):
    monkeypatch.setattr("planner.checking.coverage.MOST_STATES", 3000)
    task, plan = hauling()
    (path := tmp_path / "plan.json").write_text(plan.to_json().replace('"7/2"', "3"))
    state = {"(at a)", "(= (fuel t) 3)"}
    with pytest.raises(StateNotCovered, match="edited"):
        load_plan(path).action(state)
    assert answer(load_plan(path, task).action, state) == ""


def test_rules_that_are_written_by_hand_may_have_ranges(tmp_path):
    rules = [
        {"if": [], "ranges": {"( FUEL t)": [3.5, None]}, "then": "(drive)"},
        {"if": [], "ranges": {"(fuel t)": [None, "3"]}, "then": "(pump)"},
    ]
    path = tmp_path / "plan.json"
    path.write_text(json.dumps({"version": 3, "guarantee": "strong-cyclic", "rules": rules}))
    for act in load_plan(path).action, exported(load_plan(path)).step:
        found = [answer(act, {f"(= (fuel t) {x})"}) for x in (3, "10/3", 3.5)]
        assert found == ["(pump)", "", "(drive)"]


def test_outcomes_are_named_by_what_they_change():
    task = parse_pddl("""
        (define (domain d) (:predicates (a) (b) (c)) (:functions (level) (gauge))
          (:action go :precondition (a) :effect (and (not (a)) (b)
            (oneof (decrease (level) 1) (increase (level) 2) (assign (gauge) 7) (and))))
          (:action low :precondition (and (b) (< (level) 4)) :effect (c))
          (:action high :precondition (and (b) (> (level) 4)) :effect (c))
          (:action read :precondition (and (b) (> (gauge) (level))) :effect (c))
          (:action same :precondition (and (b) (= (level) 4) (= (gauge) 0)) :effect (c)))
        (define (problem p) (:domain d) (:init (a) (= (level) 4) (= (gauge) 0)) (:goal (c)))""")
    plan = solve(task, strategy="bfs").plan
    tests = [line for line in str(plan).splitlines() if line.endswith(":")]
    assert tests == ["if level - 1:", "elif level + 2:", "elif gauge = 7:", "else:"]
    assert "level - 1" in plan.to_dot()


@pytest.mark.parametrize(
    ("goal", "text"),
    [
        ("(> (x) 18)", "x >= 19"),
        ("(< (x) 19)", "x <= 18"),
        ("(<= (+ (* 2 (x)) 1) (y a))", "2 * x <= (y a) - 1"),
        ("(or (p) (>= (* (x) (+ (y a) 1)) 4))", "(or (p) (x * ((y a) + 1)) >= 4)"),
    ],
)
def test_a_comparison_is_worded(goal, text):
    ground = parse_pddl(f"""
        (define (domain d) (:constants a) (:predicates (p)) (:functions (x) (y ?o))
          (:action up :effect (and (p) (increase (x) 1) (increase (y a) 1)))
          (:action down :effect (and (decrease (x) 1) (decrease (y a) 2))))
        (define (problem p) (:domain d) (:init (= (x) 0) (= (y a) 0)) (:goal {goal}))""").ground
    assert [formula_text(ground, literal) for literal in ground.goal] == [text]


def test_an_explanation_speaks_in_numbers():
    model = Model()
    battery, there = (
        model.variable("battery", range(9), 3),
        model.variable("there", [False, True], False),
    )
    ends = {f"uses {use}": {battery: battery - use, there: True} for use in (1, 3)}
    model.action("go", [~there, battery >= 3], outcomes=ends)
    text = solve(model.task([there, battery >= 2])).explain()
    assert "go may end with battery = 0" in text
    assert "nothing achieves battery >= 2" in text

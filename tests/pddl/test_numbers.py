"""Numeric fluents: what they mean, what is kept in the state, and what is refused."""

import pickle
import runpy
from fractions import Fraction
from math import inf

import pytest

from planner import ModelError, PddlError, PddlWarning, UsageError, parse_pddl, solve, verify
from planner.factored.intervals import reachable_bounds
from planner.pddl.grounding import grounder
from tests.support.small_pddl import objects, task

FUNCTIONS = "(:predicates (p) (q)) (:functions (x) (y) (k) (f ?o) (total-cost)) (:constants a b)"
START = "(= (x) 6) (= (y) 4) (= (k) 2) (= (f a) 1) (= (f b) 0)"
READ_ALL = "(>= (+ (x) (y) (f a) (f b)) 1000)"
TANK = """(:predicates (there)) (:functions (fuel) (burn) (tank) (used))
    (:action fill :precondition (< (fuel) (tank)) :effect (increase (fuel) 1.5))
    (:action go :precondition (>= (fuel) (burn))
      :effect (and (decrease (fuel) (burn)) (increase (used) (burn)) (oneof (there) (and))))"""


def one_action(effect, problem="", init=START, goal=READ_ALL, **options):
    domain = f"{FUNCTIONS} (:action act :effect {effect}) (:action set :effect (and (p) (q)))"
    return task(domain, problem, init, goal, **options)


def tank(**options):
    values = "(= (fuel) 0) (= (burn) 4) (= (tank) 6) (= (used) 0)"
    return task(TANK, "", values, "(there)", **options)


def after(loaded, state=None):
    """What `act` may lead to, each with its cost; or None if it does not apply."""
    for action, results in loaded.successors(loaded.state_of(state) if state else loaded.initial):
        if action.name == "(act)":
            return {loaded.describe(result): cost for result, cost in results}
    return None


def numbers(loaded):
    return {number.name: number.denominator for number in loaded.ground.numbers}


@pytest.mark.parametrize(
    ("effect", "wanted"),
    [
        ("(assign (x) (* (k) (y)))", "(= (x) 8)"),
        ("(increase x 0.1)", "(= (x) 61/10)"),
        ("(decrease (x) (/ (y) 3))", "(= (x) 14/3)"),
        ("(scale-up (x) (k))", "(= (x) 12)"),
        ("(scale-down (x) (y))", "(= (x) 3/2)"),
        ("(and (assign (x) (y)) (assign (y) (x)))", "(= (x) 4) (= (y) 6)"),
        ("(and (increase (x) (x)) (decrease (x) 1) (increase (x) (x)))", "(= (x) 17)"),
        ("(and (scale-up (x) 3) (scale-down (x) 2) (when (p) (scale-up (x) 5)))", "(= (x) 9)"),
        ("(forall (?o) (increase (x) (+ 1 (f ?o))))", "(= (x) 9)"),
        ("(and (assign (x) (+ (x) 1)) (when (> (x) 0) (assign (x) (+ 1 (x)))))", "(= (x) 7)"),
        ("(and (assign (x) 1) (when (p) (assign (x) 2)))", "(= (x) 1)"),
    ],
)
def test_an_update_reads_the_state_before_the_action(effect, wanted):
    assert after(one_action(effect)) == {wanted: 1}


def test_decimals_are_exact():
    loaded = task(
        "(:functions (x)) (:action add :precondition (< (x) 1) :effect (increase (x) 0.1))",
        init="(= (x) 0)",
        goal="(= (x) (+ 0.1 0.2))",
    )
    assert solve(loaded, guarantee="strong").plan.worst_cost == 3


@pytest.mark.parametrize(
    ("effect", "wanted"),
    [
        ("(increase (x) 2.0)", {"(x)": 1}),
        ("(oneof (increase (x) 0.25) (decrease (x) 0.1))", {"(x)": 20}),
        ("(and (increase (y) 0.5) (assign (x) (/ (y) 3)))", {"(x)": 6, "(y)": 2}),
        ("(and (scale-down (y) 2) (increase (x) (y)))", {"(x)": 0, "(y)": 0}),
        ("(and (increase (x) 1) (when (> (k) 2) (increase (x) 0.5)))", {"(x)": 1}),
        ("(and (increase (x) 1) (when (> (k) 2) (increase (y) 1)))", {"(x)": 1}),
        ("(and (increase (f a) 1) (increase (f b) 0))", {"(f a)": 1}),
    ],
)
def test_a_number_changes_and_has_the_least_denominator(effect, wanted):
    assert numbers(one_action(effect)) == wanted


def test_what_nothing_reads_is_no_part_of_the_state():
    effect = """(and (increase (x) (y)) (increase (y) 1) (scale-up (k) (k))
        (forall (?o) (increase (f ?o) 1)))"""
    loaded = one_action(effect, goal="(> (x) (f a))")
    assert list(numbers(loaded)) == ["(f a)", "(x)", "(y)"]
    assert (
        loaded.state_of(START.replace("(f b) 0", "(f b) 9").replace("(k) 2", "(k) 7"))
        == loaded.initial
    )


def test_a_state_may_list_a_constant_but_not_change_it():
    loaded = tank()
    assert loaded.state_of({"(= (fuel) 0)", "(= (burn) 4.0)", "(= (used) 77)"}) == loaded.initial
    with pytest.raises(UsageError, match=r"\(burn\) is always 4"):
        loaded.state_of({"(= (fuel) 0)", "(= (burn) 5)"})
    with pytest.raises(UsageError, match=r"\(feul\) is unknown"):
        loaded.state_of({"(= (fuel) 0)", "(= (feul) 5)"})


def test_a_function_may_get_its_first_value_from_an_action():
    loaded = task(
        """(:functions (x)) (:action act :effect (increase (x) 1))
        (:action zero :effect (assign (x) 0))""",
        goal="(not (< (x) 2))",
    )
    assert (after(loaded), loaded.observed(loaded.initial)) == (None, set())
    assert after(loaded, "(= (x) 0)") == {"(has-value x) (= (x) 1)": 1}
    assert solve(loaded, guarantee="strong").plan.worst_cost == 3
    later = loaded.starting_at(loaded.state_of("(= (x) 1)"))
    for each in (later, loaded.replace(initial=later.initial), parse_pddl(*later.to_pddl())):
        assert solve(each, guarantee="strong").plan.worst_cost == 1
    back = later.starting_at(loaded.initial).replace(goal="(= (x) 1)")
    assert solve(back, guarantee="strong").plan.worst_cost == 2


@pytest.mark.parametrize(
    ("effect", "init", "cause"),
    [
        ("(increase (x) 1)", "", r"\(x\) has no value"),
        ("(oneof (p) (assign (x) (y)))", "(= (x) 0)", r"\(y\) has no value"),
        ("(increase (k) 1)", "(= (x) 0)", r"\(k\) has no value"),
        ("(assign (x) (/ 1 (f b)))", START, "divides by zero"),
        ("(scale-down (k) (f b))", START, "divides by zero"),
        ("(and (assign (x) 1) (assign (x) 2))", START, "two ways that disagree"),
        ("(and (assign (x) 1) (oneof (p) (increase (x) 2)))", START, "two ways that disagree"),
    ],
)
def test_an_action_whose_update_has_no_meaning_does_not_apply(effect, init, cause):
    with pytest.warns(PddlWarning, match=rf"^<domain>:1:\d+: .*{cause}"):
        assert after(one_action(effect, init=init, goal="(> (x) 9)", strict=False)) is None


def test_a_divisor_or_a_clash_bars_an_action_only_where_it_must():
    loaded = one_action("(and (decrease (y) 1) (when (p) (assign (x) (/ 12 (y)))))")
    assert after(loaded, "(= (x) 0) (= (y) 0)") == {"(= (x) 0) (= (y) -1)": 1}
    assert after(loaded, "(p) (= (x) 0) (= (y) 0)") is None
    assert after(loaded, "(p) (= (x) 0) (= (y) 8)") == {"(p) (= (x) 3/2) (= (y) 7)": 1}
    loaded = one_action("(and (increase (y) 1) (assign (x) 3) (assign (x) (y)))")
    assert (after(loaded), after(loaded, "(= (x) 0) (= (y) 3)")) == (
        None,
        {"(= (x) 3) (= (y) 4)": 1},
    )


@pytest.mark.parametrize(
    "test", ["(< (/ 1 (x)) 5)", "(not (< (/ 1 (x)) 5))", "(= (* 0 (/ 1 (x))) 0)"]
)
def test_no_comparison_holds_where_it_divides_by_zero(test):
    assert not one_action("(increase (x) 1)", goal=test).is_goal({"(= (x) 0)"})


def test_assignments_under_conditions_that_exclude_each_other_need_no_guard():
    loaded = task(
        """(:predicates (at ?o)) (:functions (x) (f ?o))
        (:action go :parameters (?a ?b) :precondition (at ?a) :effect (and (not (at ?a)) (at ?b)))
        (:action act :effect (forall (?o) (when (at ?o) (assign (x) (f ?o)))))""",
        objects(20),
        "(at o3) (= (x) 0) " + " ".join(f"(= (f o{i}) {i})" for i in range(20)),
        "(= (x) 7)",
    )
    assert loaded.action_named("(act)").precondition == ()


def test_many_choices_that_add_to_one_number_have_few_outcomes():
    loaded = task(
        "(:functions (x)) (:action act :effect (forall (?o) (probabilistic 0.5 (increase (x) 1))))",
        objects(30),
        "(= (x) 0)",
        "(> (x) 30)",
    )
    chances = dict(loaded.chances(loaded.initial, loaded.action_named("(act)")))
    assert len(chances) == 31
    assert chances[loaded.state_of("(= (x) 1)")] == pytest.approx(30 / 2**30)


def test_a_drawn_start_may_give_values():
    draw = "(probabilistic 0.5 (= (fuel) 4) 0.5 (and (= (fuel) 1)))"
    domain = TANK.replace("(oneof (there) (and))", "(there)")
    loaded = task(domain, "", f"{draw} (= (burn) 4) (= (tank) 6) (= (used) 0)", "(there)")
    for each in (loaded, loaded.replace(initial=loaded.initial_facts)):
        assert solve(each, objective="expected-cost").bounds == pytest.approx((2, 2), rel=1e-3)


@pytest.mark.parametrize(
    ("effect", "metric", "wanted"),
    [
        ("(increase (k) 3)", "minimize (+ (* 4 (total-time)) (* (k) 0.5) 9)", 5.5),
        ("(decrease (k) 3)", "maximize (- (k) (total-time))", 4),
        ("(forall (?o) (increase (f ?o) 2))", "minimize (* (k) (f a))", 4),
        ("(and (increase (x) 5) (increase (y) 2))", "minimize (- (x) (y))", 3),
        ("(forall (?o) (and (increase (x) 5) (increase (y) 2)))", "minimize (- (x) (y))", 6),
        ("(and (increase (x) 1) (increase (total-cost) (* (x) (y))))", "minimize total-cost", 24),
        ("(increase (x) (x))", "minimize (/ (x) 4)", 1.5),
        ("(when (> (x) 0) (increase (x) (x)))", "minimize (+ (x) (total-time))", 7),
        ("(decrease (x) 3)", "minimize (* 2 (total-time))", 2),
    ],
)
def test_a_step_costs_what_it_adds_to_the_metric(effect, metric, wanted):
    assert [*after(one_action(effect, f"(:metric {metric})")).values()] == [wanted]


def test_a_domain_may_keep_its_own_time():
    domain = "(:functions (total-time)) (:action act :effect (increase (total-time) 7))"
    assert after(task(domain, "(:metric minimize (total-time))")) == {"(and)": 7}


def test_a_drawn_value_is_no_constant_of_the_metric():
    init = f"{START} (probabilistic 0.5 (= (k) 3))"
    with pytest.raises(PddlError, match="weighted sum"):
        one_action("(increase (x) 1)", "(:metric minimize (* (k) (x)))", init)


def test_there_is_no_warning_about_an_action_that_never_applies():
    domain = """(:functions (stock ?o) (price ?o))
        (:action buy :parameters (?o) :precondition (> (stock ?o) 0)
          :effect (and (assign (stock ?o) 0) (increase (total-cost) (price ?o))))"""
    init = "(= (stock o0) 2) (= (price o0) 3) (= (stock o1) 0)"
    loaded = task(domain, f"{objects(2)} (:metric minimize (total-cost))", init)
    assert [action.name for action in loaded.ground.actions] == ["(buy o0)"]


@pytest.mark.parametrize("function", ["total-cost", "reward"])
def test_a_score_that_is_read_is_a_number(function):
    domain = f"(:action act :effect (increase ({function}) 2))"
    loaded = task(domain, goal=f"(> ({function}) 4)")
    assert solve(loaded, guarantee="strong").plan.worst_cost == 3


@pytest.mark.parametrize(
    ("effect", "metric", "cause"),
    [
        ("(and (increase (x) 1) (increase (y) 1))", "minimize (* (x) (y))", "weighted sum"),
        ("(increase (x) 1)", "minimize (/ (x) (total-time))", "weighted sum"),
        ("(assign (x) 1)", "minimize (x)", "does not add up over steps"),
        ("(increase (x) 1)", "maximize (x)", "a step improves"),
        ("(oneof (increase (x) 1) (when (p) (decrease (x) 1)))", "minimize (x)", "a step improves"),
        ("(and (decrease (y) 1) (increase (x) (y)))", "minimize (x)", r"\(act\) can be negative"),
        ("(increase (x) 1)", "minimize (is-violated late)", "preferences"),
    ],
)
def test_another_metric_is_refused_by_name_and_loads_at_unit_cost(effect, metric, cause):
    with pytest.raises(PddlError, match=rf"^<\w+>:1:\d+: .*{cause}.*--unit-cost"):
        one_action(effect, f"(:metric {metric})")
    assert {*after(one_action(effect, f"(:metric {metric})", unit_cost=True)).values()} == {1}


@pytest.mark.parametrize(
    ("effect", "init", "cause"),
    [
        ("(increase (x))", START, "a function and an amount"),
        ("(increase 3 (x))", START, "expected a function"),
        ("(increase (f) 1)", START, "0 arguments here"),
        ("(increase (x) (sqrt (y)))", START, "'sqrt' is no function"),
        ("(increase (x) 1,5)", START, "expected a number"),
        ("(increase (x) #t)", START, "expected a number"),
        ("(assign (x) a)", START, "object fluents"),
        ("(= (x) 3)", START, "is a condition"),
        ("(not (increase (x) 1))", START, "is an effect"),
        ("(increase (fuel) 1)", START, "'fuel' is not declared"),
        ("(scale-down (x) 0)", START, "divides by zero"),
        ("(increase (x) 1)", START.replace("6", "1e30"), r"\(x\) in :init is too large"),
        ("(p)", "(probabilistic .5 (= (x) 1)) (probabilistic .5 (= (x) 2))", "two draws"),
        ("(forall (?o) (oneof (scale-up (x) 2) (p)))", START, "twice in one step"),
    ],
)
def test_a_fault_is_named_with_its_place(effect, init, cause):
    with pytest.raises(PddlError, match=rf"^<\w+>:1:\d+: .*{cause}"):
        one_action(effect, init=init)


def test_new_values_need_new_grounding_only_if_the_task_took_them_for_granted():
    loaded = tank()
    for start, same, wanted in [
        ("(= (fuel) 4.5)", True, Fraction(9, 2)),
        ("(= fuel 1) (= (burn) 4)", True, 1),
        ("(= (fuel) 1/3)", False, Fraction(1, 3)),
        ("(= (burn) 3)", False, 0),
    ]:
        other = loaded.replace(initial=start)
        assert (other.ground.actions is loaded.ground.actions) == same
        assert other.numbers(other.initial) == [wanted]
    with pytest.raises(PddlError, match="another value"):
        loaded.replace(initial="(= (fuel) 1) (= (fuel) 2)")


def test_values_last_through_further_changes_and_into_the_text():
    loaded = tank().replace(initial="(= (burn) 1.5) (= (fuel) 1)")
    loaded = loaded.replace(initial=loaded.state_of("(= (fuel) 5/2)"))
    loaded = pickle.loads(pickle.dumps(loaded)).replace(goal="(= (fuel) 1)")
    assert "(= (fuel) 2.5)" in loaded.to_pddl()[1]
    assert parse_pddl(*loaded.to_pddl()).fingerprint == loaded.fingerprint
    assert solve(loaded, guarantee="strong").plan.worst_cost == 1


def test_bounded_numbers_can_be_written_as_facts():
    loaded = tank().replace(initial="(= (fuel) 0.5)")
    texts = loaded.to_pddl(numbers=False)
    plain = parse_pddl(*texts, strict=True)
    assert ":functions" not in texts[0]
    bounds = [solve(each, objective="expected-cost").bounds for each in (loaded, plain)]
    assert bounds[0] == pytest.approx(bounds[1], rel=1e-3)
    assert loaded.to_pddl(numbers=True) == loaded.to_pddl()
    with pytest.raises(UsageError, match=r"no bound .* \(x\)"):
        one_action("(increase (x) 1)").to_pddl(numbers=False)


SAFE = """(:predicates (left) (open)) (:functions (charge))
    (:action charge :precondition {} :effect (increase (charge) 0.5))
    (:action peek :precondition (>= (charge) 1) :effect (decrease (charge) 1) :observe (left))
    (:action pull :precondition (left) :effect (open))
    (:action shove :precondition (> (charge) 0)
      :effect (and (when (not (left)) (open)) (when (left) (assign (charge) 0))))"""


@pytest.mark.parametrize(("most", "cost"), [("1", 5), ("0.5", None)])
def test_bounded_numbers_go_with_hidden_facts(most, cost):
    domain = SAFE.format(f"(< (charge) {most})")
    loaded = task(domain, "", "(unknown (left)) (= (charge) 0)", "(open)")
    plan = solve(loaded, guarantee="strong", strategy="astar").plan
    assert (plan and plan.worst_cost) == cost
    fuller = loaded.replace(initial="(unknown (left)) (= (charge) 1.5)")
    assert solve(fuller, guarantee="strong", strategy="astar").plan.worst_cost == 2


def test_an_unbounded_number_is_refused_with_hidden_facts():
    with pytest.raises(PddlError, match=r"^<problem>:1:\d+: with hidden facts.*\(charge\)"):
        task(SAFE.format("(and)"), "", "(unknown (left)) (= (charge) 0)", "(open)")


def test_an_export_notices_another_value_of_a_constant_in_a_condition(tmp_path):
    domain = "(:predicates (p)) (:functions (k)) (:action act :precondition (< k 3) :effect (p))"
    solve(task(domain, "", "(= (k) 2)", "(p)")).plan.save(tmp_path / "agent.py")
    agent = runpy.run_path(str(tmp_path / "agent.py"))["Agent"]
    assert agent().step({"(= (k) 2)"}) == "(act)"
    with pytest.raises(LookupError, match=r"\(k\) cannot be 5"):
        agent().step({"(= (k) 5)"})
    with pytest.raises(LookupError, match=r"\(kk\) is unknown"):
        agent().step({"(= (kk) 5)"})


def test_a_number_that_may_outgrow_every_float_does_not_stop_a_proof():
    loaded = task(
        """(:predicates (p)) (:functions (x) (y) (z) (total-cost))
        (:action grow :effect (assign (x) (* (x) (* (x) (* (x) (* (x) (x)))))))
        (:action lower :precondition (> (y) -5) :effect (decrease (y) 1))
        (:action invert :effect (assign (z) (/ 1 (y))))
        (:action add :effect (increase (z) (x)))
        (:action end :effect (and (p) (increase (total-cost) (+ (x) (* (z) (z))))))""",
        "(:metric minimize (total-cost))",
        "(= (x) 30) (= (y) 1) (= (z) 0) (= (total-cost) 0)",
        "(p)",
    )
    assert reachable_bounds(loaded.ground)[0][1] == inf
    assert solve(loaded, objective="expected-cost", max_states=1000).plan.worst_cost == 30


def test_a_new_goal_may_read_what_nothing_read():
    loaded = tank().replace(goal="(>= (used) 8)")
    assert list(numbers(loaded)) == ["(fuel)", "(used)"]
    verify(loaded, solve(loaded).plan)


def test_narrowing_keeps_what_changes_a_needed_number(monkeypatch):
    monkeypatch.setattr(grounder, "WIDE", 3)
    loaded = task(
        """(:functions (f ?o) (g ?o) (steps))
        (:action pump :parameters (?o) :effect (and (increase (g ?o) 1) (increase (steps) 1)))
        (:action pour :parameters (?o) :effect (and (assign (f ?o) (g ?o)) (increase steps 1)))""",
        objects(9),
        "(= (steps) 0) " + " ".join(f"(= (f o{i}) 0) (= (g o{i}) 0)" for i in range(9)),
        "(= (f o4) 2)",
    )
    assert [action.name for action in loaded.ground.actions] == ["(pump o4)", "(pour o4)"]


def late_gain(first, limit=""):
    """A quick way to the goal, and a counter whose steps pay from the `first` on."""
    return task(
        f"""(:predicates (done)) (:functions (x) (total-cost))
        (:action finish :effect (and (done) (increase (total-cost) 1)))
        (:action count :precondition (and (not (done)) {limit})
          :effect (and (increase (x) 1) (increase (total-cost) (- {first} (x)))))""",
        "(:metric minimize (total-cost))",
        "(= (x) 0)",
        "(done)",
    )


@pytest.mark.parametrize("objective", [None, "cost", "expected-cost"])
def test_no_least_cost_is_claimed_while_a_cost_may_be_negative(monkeypatch, objective):
    monkeypatch.setattr("planner.portfolio.gains.LEAST_LISTED", 25_000)
    doubtful = solve(late_gain(10**9), objective=objective)
    assert doubtful.plan is not None
    assert (doubtful.optimal, doubtful.bounds) == (False, None)
    assert "may be negative" in doubtful.summary()
    assert solve(late_gain(10**9, "(< (x) 1e9)"), objective=objective).optimal  # by intervals
    assert solve(late_gain(10, "(< (* (x) (x) (x)) 99)"), objective=objective).optimal  # by listing
    with pytest.raises(ModelError, match="cost"):
        solve(late_gain(11_000), objective=objective)

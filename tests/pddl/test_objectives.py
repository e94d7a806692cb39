"""Metrics, rewards and horizons: each is read with its meaning, or refused by name."""

import pytest
from click.testing import CliRunner

from planner import PddlError, PddlWarning, UsageError, parse_pddl, solve
from planner.cli import main
from planner.pddl.grounding import grounder
from tests.support.small_pddl import objects, task, texts

REWARD = "(:metric maximize (reward))"
TRIP = """(:predicates (g) (m)) (:functions (fare) (refund) (used ?x)) (:constants car)
    (:action taxi :effect (and (g) {}))
    (:action walk :effect (and (m) (decrease (reward) 1)))
    (:action on :precondition (m) :effect (and (g) (decrease reward 2)))"""


def trip(effect, problem, **options):
    return task(TRIP.format(effect), problem, "(= (fare) 40) (= (refund) -40)", "(g)", **options)


def costs(loaded):
    return [outcome.cost for action in loaded.ground.actions for outcome in action.outcomes]


@pytest.mark.parametrize(
    "loss",
    [
        "(decrease (reward) 40)",
        "(increase (reward) -40)",
        "(increase reward (- 40))",
        "(decrease (reward) (fare))",
        "(increase (reward) (refund))",
        "(and (decrease (reward) 40) (increase (reward) 0))",
        "(forall (?x) (decrease (reward) 40))",
    ],
)
@pytest.mark.parametrize("problem", [REWARD, f"(:goal-reward 500) {REWARD}", "", "(:discount 1.0)"])
def test_rewards_that_only_fall_are_costs(loss, problem):
    loaded = trip(loss, problem)
    assert costs(loaded) == [40, 1, 2]
    assert not loaded.ground.maximizes_chance
    assert solve(loaded, objective="expected-cost").bounds == pytest.approx((3, 3))


@pytest.mark.parametrize(
    ("effect", "best"),
    [
        ("(increase (reward) 5)", 5),
        ("(decrease (reward) -5)", 5),
        ("(increase (reward) (fare))", 40),
        ("(when (m) (decrease (reward) (refund)))", 39),
    ],
)
def test_gains_count_under_the_reward_and_are_no_costs(effect, best):
    assert solve(trip(effect, "(:horizon 2)")).bounds == pytest.approx((best, best))
    with pytest.raises(UsageError, match=r"^<domain>:\d+:\d+: this is a gain"):
        solve(trip(effect, REWARD), objective="expected-cost")


@pytest.mark.parametrize(
    ("effect", "problem", "cause"),
    [
        ("(scale-up (reward) 2)", REWARD, "scale-up"),
        ("(assign (reward) (* 2 (reward)))", REWARD, "assign"),
        ("", "(:horizon 2.5)", ":horizon"),
        ("", "(:discount 1.9)", ":discount"),
        ("", "(:goal-reward (fare))", ":goal-reward"),
        ("", "(:goal-reward 1) (:goal-reward 2)", "a second :goal-reward"),
        ("", "(:metric minimize (reward))", "metrics other than"),
        ("", "(:metric minimize (goal-achieved))", "metrics other than"),
        ("", "(:metric maximize (total-time))", "a longer"),
        ("", f"{REWARD} (:metric maximize (goal-achieved))", "a second :metric"),
        ("(increase (used car) (fare))", "(:metric minimize (* (used car) (used car)))", "sum"),
    ],
)
def test_the_rest_is_refused_by_name_and_loads_at_unit_cost(effect, problem, cause):
    for lenient in (False, True):
        with pytest.raises(PddlError, match=rf"^<\w+>:\d+:\d+: .*{cause}.*--unit-cost"):
            trip(effect, problem, strict=False, lenient=lenient)
    loaded = trip(effect, problem, unit_cost=True)
    assert costs(loaded) == [1, 1, 1]
    assert costs(loaded.replace(initial="(m) (= (fare) 3)")) == [1, 1, 1]


def test_a_gain_is_seen_in_an_action_that_narrowing_would_leave_out(monkeypatch):
    monkeypatch.setattr(grounder, "WIDE", 3)
    domain = """(:predicates (p ?x)) (:functions (f ?x))
        (:action a :parameters (?x) :effect (and (p ?x) (decrease (reward) (- 5 (f ?x)))))"""
    values = " ".join(f"(= (f o{i}) {i})" for i in range(6))
    assert not task(domain, objects(6), values, "(p o0)").ground.narrowed  # idling may be best
    with pytest.raises(UsageError, match=r"a gain for \?x = o6"):
        solve(task(domain, objects(7), f"{values} (= (f o6) 6)", "(p o0)"), guarantee="strong")


@pytest.mark.parametrize(
    ("problem", "wanted"),
    [
        ("(:metric maximize (goal-achieved))", True),
        ("(:metric maximize goal-probability)", True),
        ("(:metric minimize (total-time))", False),
        ("", False),
    ],
)
def test_a_metric_that_only_the_goal_moves_asks_for_the_greatest_chance(problem, wanted):
    parts = "(:predicates (g)) (:action a :effect (probabilistic 0.9 (g)))", problem, "", "(g)"
    loaded = task(*parts)
    assert (loaded.ground.maximizes_chance, costs(loaded)) == (wanted, [1, 1])
    assert loaded.replace(goal="(not (g))").ground.maximizes_chance == wanted
    assert not task(*parts, unit_cost=True).ground.maximizes_chance


@pytest.mark.parametrize(
    ("effect", "assumed"),
    [
        ("(oneof (p) (q))", True),
        ("(when (p) (oneof (q) (and)))", True),
        ("(probabilistic 0.5 (oneof (p) (q)))", True),
        ("(labeled-oneof how (outcome x (p)) (outcome y (q)))", True),
        ("(probabilistic 0.5 (p) 0.5 (q))", False),
        ("(and (oneof (p)) (probabilistic 0.5 (q)))", False),
        ("(oneof (p) (p))", False),
    ],
)
def test_a_task_says_whether_its_odds_were_given(effect, assumed):
    loaded = task(f"(:predicates (p) (q)) (:action a :effect {effect}) (:action b :effect (p))")
    assert loaded.ground.assumes_odds == assumed


@pytest.mark.parametrize(
    ("effect", "problem", "wanted"),
    [
        ("(increase (total-cost) 7)", "", 1),
        ("(increase (total-cost) 7)", "(:metric minimize (total-time))", 1),
        ("(decrease (reward) 7)", "(:metric maximize (goal-achieved))", 1),
        ("(increase (reward) 7) (increase (total-cost) 2)", "(:metric minimize (total-cost))", 2),
    ],
)
def test_costs_that_no_metric_counts_get_a_warning(effect, problem, wanted):
    with pytest.warns(PddlWarning, match=r"costs are ignored, since .* no \(:metric"):
        loaded = task(f"(:action a :effect (and {effect}))", problem)
    assert costs(loaded) == [wanted]


@pytest.mark.filterwarnings("ignore::planner.PddlWarning")
@pytest.mark.parametrize("unit_cost", [False, True])
@pytest.mark.parametrize("effect", ["{}", "(forall (?y) {})"])
def test_a_cost_with_no_value_bars_its_action_though_it_does_not_count(effect, unit_cost):
    effect = effect.format("(increase (total-cost) (f ?x))")
    domain = f"(:functions (f ?x)) (:action a :parameters (?x) :effect {effect})"
    loaded = task(domain, objects(2), "(= (f o0) 9)", strict=False, unit_cost=unit_cost)
    assert ([action.name for action in loaded.ground.actions], costs(loaded)) == (["(a o0)"], [1])


def test_the_options_reach_the_command_line(tmp_path):
    path = tmp_path / "task.pddl"
    path.write_text("".join(texts(TRIP.format("(gg)"), "(:horizon x)", "", "(g)")))
    for flags, code in {
        "": 2,
        "--lenient": 2,
        "--unit-cost": 2,
        "--lenient --unit-cost": 0,
    }.items():
        assert CliRunner().invoke(main, ["solve", str(path), *flags.split()]).exit_code == code
    assert CliRunner().invoke(main, ["solve", "vacuum", "--unit-cost"]).exit_code == 2
    with pytest.raises(UsageError, match="exclude each other"):
        parse_pddl(*texts(), strict=True, lenient=True)

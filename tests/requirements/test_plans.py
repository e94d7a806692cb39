"""What users hold: plans with a memory, their views and files, reports and explanations."""

import json
import pickle
from itertools import pairwise

import pytest

from planner import (
    Executor,
    GaveUp,
    InvalidPlan,
    Model,
    Outcome,
    Problem,
    StateNotCovered,
    UsageError,
    WrongTask,
    always,
    before,
    evaluate,
    eventually,
    limit_cost,
    limit_faults,
    load_plan,
    parse_pddl,
    require,
    solve,
    verify,
)
from tests.requirements.test_memory import exported


class Lab:
    """A corridor from the store by way of home to the dock. A move may fail, at a cost."""

    def __init__(self, slips=False):
        model, rooms = Model(), ["lab", "home", "dock"]
        self.at = at = model.variable("at", [*rooms, "yard"], "home")
        self.battery = battery = model.variable("battery", range(1001), 100)
        for one, other in [*pairwise(rooms), ("yard", "home")]:
            for start, end in (one, other), (other, one):
                moved = Outcome({at: end, battery: battery - 10}, 0.8 if slips else 1)
                slipped = {"slips": Outcome({battery: battery - 20}, 0.2, 2)} if slips else {}
                when = [at == start, battery >= 20]
                model.action(f"{start} to {end}", when, outcomes={"moves": moved, **slipped})
        self.task = model.task(at == "dock")
        self.errand = require(self.task, eventually(at == "lab"), always(battery >= 10))


def seen(at, battery):
    return {"at": at, "battery": battery}


def agents(plan, problem, tmp_path):
    plan.save(path := tmp_path / "plan.json")
    given = [plan, pickle.loads(pickle.dumps(plan)), path, load_plan(path, problem)]
    return [*map(Executor, given), Executor(path, problem.given), exported(plan)["Agent"]()]


@pytest.mark.parametrize("strategy", ["replan", "astar"])
def test_a_plan_remembers_where_it_has_been_though_numbers_are_off(strategy, tmp_path):
    lab = Lab()
    plan = solve(lab.errand, strategy=strategy, guarantee="strong").plan
    run = [seen("home", 99), seen("lab", 91), seen("home", 77), seen("dock", 68)]
    for agent in agents(plan, lab.errand, tmp_path):
        for _ in range(2):
            actions = [agent.step(state) for state in run]
            assert actions == ["home to lab", "lab to home", "home to dock", None]
            assert agent.step(run[-1]) is None
            with pytest.raises((StateNotCovered, LookupError)):
                agent.step(run[0])
            agent.reset()
        with pytest.raises((StateNotCovered, LookupError), match="battery = 9"):
            agent.step(seen("home", 9))
        assert agent.step(run[0]) == "home to lab"


def test_the_user_s_own_packed_states_and_actions_fit_the_plan():
    lab = Lab()
    plan, state, taken = solve(lab.errand, strategy="astar").plan, lab.task.initial, []
    executor = Executor(plan)
    while (action := executor.step(state)) is not None:
        taken.append((state, action))
        (state,) = lab.task.results(state, action)
    assert taken == [step[:2] for step in plan.steps]
    assert plan.to_list() == ["home to lab", "lab to home", "home to dock"]
    assert plan.worst_cost == 3
    assert lab.errand.values(lab.errand.state_of(seen("lab", 5))) == seen("lab", 5)
    with pytest.raises(UsageError, match="would lose"):
        lab.errand.to_pddl()
    moved = lab.errand.replace(initial={"at": "lab"}, goal=lab.at == "home")
    assert solve(moved).plan.to_list() == ["lab to home"]


def test_a_sequence_names_the_original_s_actions():
    lab = Lab(slips=True)
    for rule in eventually(lab.at == "lab"), eventually(lambda state: state["at"] == "lab"):
        plan = solve(limit_faults(require(lab.task, rule), 0)).plan
        assert plan.to_sas_plan().startswith("(home-to-lab-battery-100)\n(lab-to-home-battery-90)")


def test_a_heuristic_is_given_the_original_s_states():
    lab, asked = Lab(), []
    result = solve(lab.errand, strategy="astar", heuristic=lambda x: asked.append(x) or 0)
    assert result.plan.worst_cost == 3
    assert asked[0] == lab.task.initial


@pytest.mark.parametrize("strategy", ["replan", "astar"])
def test_a_plan_that_needs_no_memory_has_none(strategy, tmp_path):
    lab = Lab()
    always_only = require(lab.task, always(lab.battery >= 50))
    unused = require(always_only, before(lab.at == "home", lab.at == "dock"))
    for problem in always_only, unused, limit_cost(always_only, 50):
        plan = solve(problem, strategy=strategy, guarantee="strong").plan
        assert "memory" not in json.loads(plan.to_json())
        plan.save(path := tmp_path / "plan.json")
        for action in [x.action for x in (plan, load_plan(path), load_plan(path, lab.task))] + [
            exported(plan)["action"]
        ]:
            assert action(seen("home", 100)) == action(seen("home", 60)) == "home to dock"
            for state in seen("home", 59), seen("dock", 49):
                with pytest.raises((StateNotCovered, LookupError)):
                    action(state)


class Retry(Problem):
    initial = 0

    def actions(self, state):
        return ["try"]

    def chances(self, state, action):
        return [(state + 1, 0.75), (state, 0.25)]

    def cost(self, state, action, outcome):
        return 0.1

    def is_goal(self, state):
        return state == 2


def test_retrying_under_a_limit_on_faults_needs_no_count(tmp_path):
    problem = limit_faults(Retry(), 2)
    plan = solve(problem).plan
    assert plan.depth == 4
    plan.save(path := tmp_path / "plan.json")
    for action in plan.action, load_plan(path).action, exported(plan)["action"]:
        assert action(1) == "try"
    assert verify(problem, load_plan(path)).depth == 4


def test_an_old_version_holds_a_plan_that_needs_nothing_new():
    plan = solve(require(Retry(), always(lambda state: state < 5)), guarantee="strong-cyclic").plan
    assert plan.to_json() == solve(Retry(), guarantee="strong-cyclic").plan.to_json()


COINS = """(define (domain coins) (:requirements :strips :non-deterministic :negative-preconditions)
(:predicates (at ?x) (next ?x ?y) (heads ?x) (signed) (open))
(:action toss :parameters (?x ?y) :precondition (and (at ?x) (next ?x ?y))
  :effect (and (not (at ?x)) (at ?y) (oneof (heads ?x) (and))))
(:action open :parameters () :precondition (not (open)) :effect (open))
(:action close :parameters () :precondition (open) :effect (not (open))))
(define (problem p) (:domain coins) (:objects {}) (:init (at c0) {}) (:goal (at c30)))"""


def coins():
    links = " ".join(f"(next c{n} c{n + 1})" for n in range(30))
    return parse_pddl(COINS.format(" ".join(f"c{n}" for n in range(31)), links))


def test_rules_that_reach_a_billion_states_keep_their_memory(tmp_path):
    task = coins()
    problem = require(task, "(sometime (open))", "(at end (not (open)))")
    plan = solve(problem, strategy="replan").plan
    assert "once (open)" in plan.to_html()
    for agent in agents(plan, problem, tmp_path):
        state, taken = task.initial, []
        while (action := agent.step(task.observed(state))) is not None:
            state = task.results(state, next(x for x in task.actions(state) if x == action))
            state = state[len(taken) % 2 - 1]
            taken.append(str(action))
        assert len(taken) == 32
        assert taken.index("(open)") < taken.index("(close)")


def test_a_certificate_proves_what_must_always_hold():
    problem = require(coins(), "(always (not (open)))")
    assert verify(problem, solve(problem, strategy="replan").plan).method == "certificate"


def test_the_views_speak_of_the_memory_in_words(tmp_path):
    lab = Lab(slips=True)
    problem = limit_cost(limit_faults(lab.errand, 2), 40)
    solve(problem, strategy="replan", guarantee="strong").plan.save(path := tmp_path / "plan.json")
    text = str(load_plan(path))
    for words in "once at == 'lab'", "after 2 faults", "spent <= ":
        assert words in text
    result = solve(problem, strategy="astar", guarantee="strong", trace=True, keep_graph=True)
    assert "faults" not in str(result.plan)
    shown = [text, result.graph.to_dot(), result.trace.to_html(), result.plan.to_html()]
    assert "after 1 fault" in shown[1]
    assert not any("(#" in each or "#memory" in each for each in shown)


def test_verify_names_the_rule_that_a_plan_for_the_original_breaks(tmp_path):
    lab = Lab(slips=True)
    plan = solve(limit_faults(lab.task, 1), guarantee="strong").plan
    plain = solve(Lab().task).plan
    for problem, fault in [
        (require(Lab().task, always(lambda x: x["battery"] > 95)), "breaks the requirement always"),
        (Lab().errand, r"does not meet the requirement eventually\(at == 'lab'\)"),
        (limit_cost(Lab().task, 0.5), "passes its budget of 0.5"),
    ]:
        with pytest.raises(InvalidPlan, match=f"{fault}(.|\n)*do home to dock"):
            verify(problem, plain)
        assert evaluate(problem, plain).probability == 0
    with pytest.raises(InvalidPlan, match="passes its budget of 2 "):
        verify(limit_cost(limit_faults(lab.task, 1), 2), plan)
    plan.save(path := tmp_path / "plan.json")
    with pytest.raises(WrongTask, match="other rules"):
        load_plan(path, limit_faults(lab.errand, 1))


def test_replanning_is_for_what_is_left_of_the_rules():
    lab = Lab()
    executor = Executor(solve(limit_cost(lab.errand, 4), strategy="astar").plan, replan=solve)
    run = [seen("home", 100), seen("lab", 90), seen("yard", 80), seen("home", 70), seen("dock", 60)]
    assert [executor.step(state) for state in run][2:] == ["yard to home", "home to dock", None]
    assert executor.replans == 1
    executor.reset()
    assert executor.step(run[0]) == "home to lab"
    with pytest.raises(StateNotCovered, match="unsolvable"):  # three moves are left of four
        executor.step(seen("yard", 90))
    with pytest.raises(StateNotCovered, match=r"breaks the requirement always\(battery >= 10\)"):
        executor.step(seen("lab", 5))


def test_an_update_keeps_what_the_run_has_done():
    lab = Lab()
    executor = Executor(solve(lab.errand).plan, replan=solve)
    assert [executor.step(seen("home", 100)), executor.step(seen("lab", 90))][1] == "lab to home"
    assert executor.update(limit_cost(lab.errand, 9))
    assert not executor.update(lab.errand.replace(goal=lab.at == "yard"))
    assert executor.step(seen("home", 80)) == "home to yard"
    assert executor.step(seen("yard", 70)) is None
    executor.reset()
    assert executor.step(seen("home", 100)) == "home to lab"
    with pytest.raises(UsageError, match="requirements"):
        executor.update(lab.task)
    plain = Executor(solve(lab.task).plan)
    with pytest.raises(InvalidPlan, match="replan=solve"):
        plain.update(lab.errand)
    with pytest.raises(StateNotCovered):
        plain.step(seen("home", 100))


def test_a_best_effort_plan_gives_up_when_its_budget_is_gone():
    executor = Executor(solve(limit_cost(Retry(), 0.3), guarantee="best-effort").plan)
    assert executor.step(0) == executor.step(0) == "try"
    with pytest.raises(GaveUp):
        executor.step(0)


def test_an_edited_memory_is_not_followed(tmp_path):
    document = json.loads(solve(Lab().errand).plan.to_json())
    document["memory"]["actions"] = {}
    (path := tmp_path / "plan.json").write_text(json.dumps(document))
    with pytest.raises(StateNotCovered, match="edited"):
        Executor(path).step(seen("home", 100))
    path.write_text(json.dumps(document | {"memory": {}}))
    with pytest.raises(ValueError, match="memory"):
        load_plan(path)


def test_the_chance_within_a_cost_adds_costs_as_a_budget_does():
    plan = solve(Retry(), guarantee="strong-cyclic").plan
    report, sampled = evaluate(Retry(), plan), evaluate(Retry(), plan, runs=4000)
    for cost, chance in (-1, 0), (0.19, 0), (0.2, 0.5625), (0.3, 0.84375), (1e300, 1):
        assert report.chance_within(cost) == pytest.approx(chance, abs=1e-12)
        assert sampled.chance_within(cost) == pytest.approx(chance, abs=0.03)
        assert report.chance_within_is_exact(cost)
    with pytest.raises(UsageError, match="a cost is a number"):
        report.chance_within("soon")


def test_explain_names_the_fewest_requirements_that_clash():
    lab = Lab()
    visits = [eventually(lab.at == room) for room in ("lab", "home", "yard")]
    text = solve(require(lab.task, *visits, always(lab.battery >= 60))).explain()
    assert "These 3 requirements clash, and no fewer do" in text
    assert "'home'" not in text
    text = solve(require(lab.task, *visits, always(lab.battery >= 60) & ~visits[0])).explain()
    assert "These 2 requirements clash" in text
    assert "battery" not in text


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_explain_finds_the_most_faults_and_the_least_budget(guarantee):
    errand = Lab(slips=True).errand
    text = solve(limit_faults(errand, 9), guarantee=guarantee).explain()
    assert "The most faults that can be survived is 3" in text
    text = solve(limit_cost(limit_faults(errand, 2), 1), guarantee=guarantee).explain()
    assert "The least budget that will do is 7." in text


def test_explain_finds_the_least_budget_for_any_chance_and_where_none_will_do():
    text = solve(limit_cost(Retry(), 0.1), guarantee="best-effort").explain()
    assert "The least budget that gives any chance is 0.2." in text
    assert "No budget up to" in solve(limit_cost(Retry(), 0), guarantee="strong-cyclic").explain()
    assert "even without its req" in solve(limit_cost(Retry(), 0), guarantee="strong").explain()


FUEL = """(define (domain fuel) (:requirements :strips :numeric-fluents :non-deterministic)
(:predicates (at ?x) (road ?x ?y)) (:functions (fuel) (trips))
(:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y) (>= (fuel) 3))
  :effect (and (not (at ?x)) (at ?y) (increase (trips) 1)
               (oneof (decrease (fuel) 1) (decrease (fuel) 3)))))
(define (problem p) (:domain fuel) (:objects a b c d)
(:init (at a) (= (fuel) 20) (= (trips) 0) (road a b) (road b a) (road a c) (road b d) (road d c))
(:goal (at c)))"""


def at(place, fuel, trips):
    return {f"(at {place})", f"(= (fuel) {fuel})", f"(= (trips) {trips})"}


@pytest.mark.parametrize("visit", ["(sometime (at b))", eventually(lambda x: "(at b)" in x)])
def test_pddl_with_a_number_that_only_a_requirement_reads(visit, tmp_path):
    rules = "(always (not (at d)))", "(always (<= (trips) 3))"
    problem = limit_faults(require(parse_pddl(FUEL), *rules, visit), 1)
    (plan := solve(problem, guarantee="strong").plan).save(path := tmp_path / "plan.json")
    followers = [Executor(plan), Executor(path), Executor(path, problem), exported(plan)["Agent"]()]
    run = [at("a", 20, 0), at("b", 17, 1), at("a", 16, 2), at("c", 15, 3)]
    for agent in followers:
        assert list(map(agent.step, run)) == ["(go a b)", "(go b a)", "(go a c)", None]


def test_the_nearest_outcome_tells_whether_there_was_a_fault(tmp_path):
    model = Model()
    level, shut = (
        model.variable("level", range(1000), 0),
        model.variable("shut", [False, True], False),
    )
    pours = {
        "fully": Outcome({level: level + 100}, 0.9),
        "partly": Outcome({level: level + 50}, 0.1, 5),
    }
    model.action("pour", level <= 20, outcomes=pours)
    seals = {"holds": Outcome({shut: True}, 0.9), "bursts": Outcome({level: 900}, 0.1)}
    model.action("seal", level <= 500, outcomes=seals)
    model.action("weld", level >= 40, effect={shut: True}, cost=9)
    goal = model.task(shut & (level >= 40) & (level <= 500))
    problem = limit_cost(limit_faults(goal, 1), 10)
    plan = solve(problem, guarantee="strong", objective="cost").plan
    for agent in agents(plan, problem, tmp_path):
        for seen_level, action in (97, "weld"), (53, "seal"):
            agent.reset()
            assert agent.step({"level": 0, "shut": False}) == "pour"
            assert agent.step({"level": seen_level, "shut": False}) == action


def test_a_road_that_is_lost_in_mid_run_leaves_the_visit_made():
    problem = require(parse_pddl(FUEL), "(sometime (at b))", "(at a)")
    executor = Executor(solve(problem, guarantee="strong").plan, replan=solve)
    assert executor.step(at("a", 20, 0)) == "(go a b)"
    way = executor.step(at("b", 19, 1))
    roads = {"(road b a)", "(road a d)", "(road d a)", "(road d c)"}
    place = "a" if way == "(go b a)" else "d"
    assert executor.step(at(place, 18, 2) | roads) == {"a": "(go a d)", "d": "(go d c)"}[place]

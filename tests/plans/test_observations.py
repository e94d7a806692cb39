"""What a running plan makes of an observation, and of a task that changes under it."""

import json
import pickle

import pytest

from planner import (
    Executor,
    GaveUp,
    InvalidPlan,
    Model,
    Outcome,
    Plan,
    StateNotCovered,
    UsageError,
    WrongTask,
    evaluate,
    load_plan,
    parse_pddl,
    solve,
    verify,
)
from planner.pddl.grounding import grounder

ROADS = """(define (domain d) (:predicates (at ?x) (road ?x ?y) (lit ?x) (blocked))
  (:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y) (lit ?x) (not (blocked)))
    :effect (and (not (at ?x)) (at ?y) (lit ?y)))
  (:action light :parameters (?x) :precondition (at ?x) :effect (lit ?x)))"""
ALL_ROADS = {"(road a b)", "(road b c)", "(road a c)"}
START = {"(at a)", "(lit a)"}
REFUSED = StateNotCovered, LookupError


def trip(start="(at a) (lit a)", goal="(at c)"):
    init = f"(:init {start} {' '.join(sorted(ALL_ROADS))})"
    return parse_pddl(
        ROADS, f"(define (problem p) (:domain d) (:objects a b c) {init} (:goal {goal}))"
    )


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def exported(plan):
    export = {}
    exec(plan.to_python(), export)
    return export["Agent"]()


@pytest.fixture(params=["plan", "executor", "file", "export"])
def step(request):
    plan = solve(trip()).plan
    plan.save("plan.json")
    ways = {"plan": plan.action, "executor": Executor(plan).step}
    return (ways | {"file": Executor("plan.json").step, "export": exported(plan).step})[
        request.param
    ]


def test_an_observation_may_be_spelled_in_many_ways(step):
    for seen in (
        START,
        START | ALL_ROADS,
        iter(["( AT a) (lit A)", "(not (at c))"]),
        {"(at a)": True, "(lit a)": 1, "(at c)": False, "(blocked)": False, "(road c a)": False},
    ):
        assert step(seen) == "(go a c)"


@pytest.mark.parametrize(
    "seen",
    [
        START | {"(blocked)"},
        START | {"(blokced)"},
        {"(at a)"},
        START | ALL_ROADS - {"(road a c)"},
        START | {"(not (road a c))"},
        START | {"(not (raod a c))"},
        START | {"(not (at a))"},
        dict.fromkeys(START, True) | {"(road a c)": False},
        dict.fromkeys(START, "no"),
        "(at a) (lit a)",
    ],
)
def test_no_action_is_given_where_the_world_is_not_the_tasks(step, seen):
    with pytest.raises(REFUSED):
        step(seen)


def test_the_atoms_of_a_state_are_a_whole_observation(step):
    task = trip()
    assert step(task.atoms(task.initial)) == "(go a c)"


def test_an_executor_follows_the_world_there_and_back():
    task = trip()
    executor = Executor(solve(task).plan, replan=solve)
    for _ in range(3):
        assert executor.step(START | ALL_ROADS - {"(road a c)"}) == "(go a b)"
        assert executor.step(START) == "(go a b)"  # the road stays closed
        assert executor.step({"(at a)", *ALL_ROADS}) == "(light a)"
        assert executor.step(task.initial) == "(go a c)"
    assert executor.replans == 2


@pytest.mark.parametrize("replan", [None, solve])
def test_after_a_refusal_an_obstacle_is_forgotten_but_a_loss_is_not(replan):
    executor = Executor(solve(trip()).plan, replan=replan)
    with pytest.raises(StateNotCovered):
        executor.step(START | {"(blocked)"})
    assert executor.step(START) == "(go a c)"
    for seen in START | {"(road b c)"}, START:
        with pytest.raises(StateNotCovered):
            executor.step(seen)
    assert executor.step(START | ALL_ROADS) == "(go a c)"


def test_a_change_that_does_not_matter_needs_no_replanning():
    assert Executor(solve(trip()).plan).step(START | {"(road a c)"}) == "(go a c)"


def test_an_edited_file_acts_only_where_its_task_proves_it():
    document = json.loads(solve(trip()).plan.to_json())
    document["rules"].insert(0, {"if": [], "then": "(light a)"})
    with open("plan.json", "w") as file:
        json.dump(document, file)
    for plan in load_plan("plan.json"), load_plan("plan.json", trip()):
        with pytest.raises(StateNotCovered):
            plan.action(START)


def test_a_policy_may_name_its_actions_and_is_not_taken_on_trust():
    task = trip()
    assert verify(task, Plan.from_policy(task, "strong", lambda _: "(GO a  c)")).depth == 1
    with pytest.raises(UsageError, match="does not apply"):
        Plan.from_policy(task, "strong", lambda _: "(go b c)")
    idle = Plan.from_policy(task, "strong-cyclic", lambda _: "(light a)")
    for act in idle.action, exported(idle).step:
        with pytest.raises(REFUSED):
            act(START)


def test_a_certificate_is_not_trusted_where_the_outcomes_were_not_worked_out():
    task = parse_pddl(
        """(define (domain d) (:constants a b) (:predicates (at ?x) (p ?x) (q ?x) (g) (tossed))
          (:action move :precondition (g) :effect (and (not (at a)) (at b)))
          (:action toss :precondition (not (tossed))
           :effect (and (tossed) (forall (?x) (when (at ?x) (oneof (p ?x) (q ?x))))))
          (:action end :precondition (tossed) :effect (g)))""",
        "(define (problem p) (:domain d) (:init (at a)) (:goal (g)))",
    )
    plan = solve(task).plan
    assert task.ground.exclusive
    for act in plan.action, exported(plan).step:
        assert act({"(at b)"}) == "(toss)"
        with pytest.raises(REFUSED):
            act({"(at a)", "(at b)"})


def test_a_drawn_start_keeps_its_draws():
    task = trip("(lit a) (lit b) (probabilistic 0.5 (at a) 0.5 (at b))")
    later = task.replace(initial=task.initial_facts - {"(road a c)"})
    later = pickle.loads(pickle.dumps(later)).replace(initial=later.initial_facts)
    assert evaluate(later, solve(later, objective="expected-cost").plan).expected_cost == 1.5
    executor = Executor(solve(task).plan, replan=solve)
    assert not executor.update(later)
    assert executor.step({"(at a)", "(lit a)", "(lit b)"}) == "(go a b)"
    assert solve(task.replace(initial=START | ALL_ROADS)).plan.depth == 1


def test_a_narrowed_task_is_ground_again_for_what_it_left_out(monkeypatch):
    monkeypatch.setattr(grounder, "WIDE", 10)
    task = parse_pddl(
        "(define (domain d) (:predicates (w ?a ?b))"
        " (:action e :parameters (?a ?b) :effect (w ?a ?b)))",
        "(define (problem p) (:domain d) (:objects a b c d e f) (:init) (:goal (w a b)))",
    )
    assert task.ground.narrowed
    executor = Executor(solve(task).plan, replan=solve)
    assert executor.step({"(w c d)"}) == "(e a b)"
    assert not executor.update(task.replace(goal="(w b a)"))
    assert executor.step(set()) == "(e b a)"
    with pytest.raises(InvalidPlan):
        Executor(solve(task).plan).update(task.replace(goal="(w b a)"))


def crossing(lights, go, names=("wait", "go")):
    model = Model()
    light = model.variable("light", lights, next(each for each in lights if each != go))
    across = model.variable("across", [False, True], False)
    model.action(names[0], when=light != go, effect={light: go})
    model.action(names[1], when=light == go, effect={across: True})
    return model.task(across)


def test_a_models_plan_is_judged_by_variables_values_and_names():
    solve(crossing(["red", "green"], "green")).plan.save("plan.json")
    plan = load_plan("plan.json")
    for lights in ["green", "red"], ["red", "amber", "green"]:
        assert verify(crossing(lights, "green"), plan).depth == 2
    for other in (
        crossing(["green", "red"], "red"),
        crossing(["red", "green"], "green", ["Wait", "Go"]),
    ):
        with pytest.raises(WrongTask):
            load_plan("plan.json", other)
        for judge in verify, evaluate:
            with pytest.raises(InvalidPlan):
                judge(other, plan)


def test_a_models_task_takes_a_dictionary_in_every_method():
    task = crossing(["red", "green"], "green")
    red, green = {"light": "red", "across": False}, {"light": "green", "across": False}
    assert task.chances(red, "wait") == [(green, 1)]
    assert task.successors(red) == [("wait", [(green, 1)])]
    assert task.apply(red, "wait", 0) == task.values(green) == green
    assert (task.cost(red, "wait", green), task.heuristic(red)) == (1, 2)
    assert task.describe(red) == "light = red, across = False"
    assert task.atoms(green) == [task.ground.facts[fact] for fact in task.true_facts(green)]
    with pytest.raises(UsageError, match="does not apply"):
        task.chances(red, "go")


def test_a_large_best_effort_plan_gives_up_only_on_its_own_runs():
    model = Model()
    at = model.variable("at", [*range(16), "astray", "lost"], 0)
    for leg in range(15):
        late = model.variable(f"late {leg}", [False, True], False)
        ways = {"on time": {at: leg + 1}, "late": {at: leg + 1, late: True}}
        model.action(
            f"ride {leg}", at == leg, outcomes=ways | {"lost": Outcome({at: "lost"}, 0.01)}
        )
    model.action("back", when=at == "astray", effect={at: 0})
    task = model.task(at == 15)
    plan, state = solve(task, guarantee="best-effort").plan, task.values(task.initial)
    plan.save("plan.json")
    assert plan.rules
    for executor in Executor(plan), Executor("plan.json"), Executor("plan.json", task):
        assert executor.step(state | {"at": 9, "late 3": True}) == "ride 9"
        with pytest.raises(GaveUp):
            executor.step(state | {"at": "lost"})
        with pytest.raises(StateNotCovered, match="does not cover"):
            executor.step(state | {"at": "astray"})
    assert Executor(plan, replan=solve).step(state | {"at": "astray"}) == "back"


def maze():
    return parse_pddl(
        """(define (domain d) (:constants a b c)
          (:predicates (at ?x) (road ?x ?y) (gold) (left) (right) (calm) (rich) (rested))
          (:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y))
           :effect (and (not (at ?x)) (at ?y)) :observe (calm))
          (:action look :precondition (at a) :observe (gold))
          (:action dig :precondition (and (at c) (gold)) :effect (rich))
          (:action work :precondition (and (at c) (not (gold))) :effect (rich))
          (:action rest :precondition (at c) :effect (rested)))""",
        """(define (problem p) (:domain d) (:goal (rich))
          (:init (at a) (calm) (road a b) (road b c) (unknown (gold)) (oneof (left) (right))))""",
    )


def test_an_update_in_mid_run_keeps_what_was_sensed_and_done():
    task = maze()
    agent = Executor(solve(task).plan, replan=solve)
    assert [agent.start(), agent.observe({"(gold)"})] == ["(look)", "(go a b)"]
    assert agent.observe({"(calm)"}) == "(go b c)"
    assert agent.update(task.replace(initial=task.initial_facts - {"(road a b)"}))
    assert agent.start() == "(go b c)"
    assert not agent.update(task.replace(goal="(and (rich) (rested))"))
    assert {agent.observe({"(calm)"}), agent.observe()} == {"(dig)", "(rest)"}
    assert agent.observe() is None
    agent.reset()
    assert agent.start() == "(look)"


def test_a_percept_that_cannot_be_is_refused_with_or_without_the_task():
    plan = solve(maze()).plan
    plan.save("plan.json")
    for agent in Executor(plan), Executor("plan.json"), exported(plan):
        agent.start()
        assert agent.observe({"(gold)": False}) == "(go a b)"
        with pytest.raises(REFUSED):
            agent.observe(set())
        assert [agent.observe("(calm)"), agent.observe(["(calm)"])] == ["(go b c)", "(work)"]


def test_a_blind_agent_does_not_come_to_see_by_a_new_start():
    task = parse_pddl(
        """(define (domain d) (:predicates (h) (t) (g))
          (:action toss :effect (and (t) (oneof (h) (not (h)))))
          (:action a :precondition (and (t) (h)) :effect (g))
          (:action b :precondition (and (t) (not (h))) :effect (g)))""",
        "(define (problem p) (:domain d) (:init (unknown (h))) (:goal (g)))",
    )
    assert solve(task.replace(initial={"(h)"})).status == "unsolvable"

import pytest

from planner import Model, Problem, UsageError, load_plan, parse_pddl, solve


def task(first, second, spare=1, start=""):
    return parse_pddl(
        f"""(define (domain d) (:predicates (m) (g) (x)) (:functions (total-cost))
        (:action a :effect (and (m) (increase (total-cost) {first})))
        (:action b :precondition (m) :effect (and (g) (increase (total-cost) {second})))
        (:action c :precondition (m) :effect (and (not (m)) (x)
            (increase (total-cost) {spare}))))""",
        f"(define (problem p) (:domain d) (:init {start}) (:goal (g))"
        " (:metric minimize (total-cost)))",
    )


class Line(Problem):
    initial = 0

    def __init__(self, *steps):
        self.steps = steps

    def actions(self, state):
        return self.steps[state]

    def results(self, state, action):
        return [state + 1]

    def is_goal(self, state):
        return state == len(self.steps)


@pytest.mark.parametrize(
    ("costs", "line"),
    [
        ((1, 1), "2 (unit cost)"),
        ((0, 2), "2 (general cost)"),
        ((1, 1, 5), "2 (general cost)"),
        ((10**12, 1), "1000000000001 (general cost)"),
        ((0.00001, 0.00002), "0.00003 (general cost)"),
    ],
)
def test_the_cost_line(costs, line):
    plan = solve(task(*costs), strategy="astar").plan
    assert plan.to_sas_plan() == f"(a)\n(b)\n; cost = {line}\n"


def test_the_draw_of_the_start_is_no_action(tmp_path):
    drawn = task(1, 1, start="(probabilistic 0.5 (x))")
    plan = solve(drawn, strategy="astar", guarantee="strong").plan
    plan.save(tmp_path / "plan.json")
    for each in plan, load_plan(tmp_path / "plan.json", drawn):
        assert each.to_sas_plan() == "(a)\n(b)\n; cost = 2 (unit cost)\n"


def test_the_domains_own_start_is_an_action():
    own = parse_pddl(
        "(define (domain d) (:predicates (g)) (:functions (total-cost))"
        " (:action start :effect (and (g) (increase (total-cost) 0))))"
        "(define (problem p) (:domain d) (:goal (g)) (:metric minimize (total-cost)))"
    )
    assert solve(own).plan.to_sas_plan() == "(start)\n; cost = 0 (general cost)\n"


def test_a_python_action_becomes_plain_words():
    plan = solve(Line([("move", "a", -2)], ["Go(x; 1.5)"], ["+1"])).plan
    assert plan.to_sas_plan().splitlines()[:3] == ["(move a -2)", "(Go x 1_5)", "(plus-sign 1)"]
    with pytest.raises(UsageError, match="would spell both"):
        solve(Line(["a b", "a,b"])).plan.to_sas_plan()


def test_another_reader_takes_the_plan_of_a_model():
    reader = pytest.importorskip("unified_planning.io").PDDLReader()
    model = Model()
    stage = model.variable("stage", range(3), 0)
    model.action("Pay (cash); now", when=stage == 0, effect={stage: 1})
    model.action("2nd, step", when=stage == 1, effect={stage: 2}, cost=3)
    made = model.task(stage == 2)
    problem = reader.parse_problem_string(*made.to_pddl())
    read = reader.parse_plan_string(problem, solve(made).plan.to_sas_plan())
    assert [each.action for each in read.actions] == problem.actions


def test_a_plan_for_hidden_facts(tmp_path):
    plan = solve(task(1, 1, 5, start="(unknown (m)) (probabilistic 0.5 (x))")).plan
    assert plan.to_sas_plan() == "(a)\n(b)\n; cost = 2 (general cost)\n"
    plan.save(tmp_path / "plan.json")
    with pytest.raises(UsageError, match="may be the draw"):
        load_plan(tmp_path / "plan.json").to_sas_plan()

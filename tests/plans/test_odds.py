"""Plans that have an objective, or give up: their checks, files, views and commands."""

import json
import pickle
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from planner import (
    Executor,
    GaveUp,
    InvalidPlan,
    Plan,
    PlannerError,
    Problem,
    Result,
    UsageError,
    evaluate,
    load_plan,
    parse_pddl,
    solve,
    verify,
)
from planner.cli import main
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GIVE_UP
from planner.views.explored import ExploredGraph
from tests.support.plans import Table, coins, first_choices


class Ford(Problem):
    initial = "bank"

    def actions(self, state):
        return {"bank": ["wade"], "island": ["swim"]}.get(state, [])

    def chances(self, state, action):
        if action == "wade":
            return [("island", 0.8), ("bank", 0.2)]
        return [("across", 0.9), ("swept away", 0.1)]

    def is_goal(self, state):
        return state == "across"


FORD_TEXT = """\
repeat wade until state island  # arrives 90%, 80% a try
swim  # arrives 90%
if state across:  # 90%
    done
else:  # 10%
    give up"""

RIVER = """
(define (domain river) (:predicates (bank) (island) (across) (tired))
  (:action wade :precondition (bank)
    :effect (and (not (bank)) (island) (probabilistic 0.25 (tired))))
  (:action swim :precondition (island)
    :effect (and (not (island)) (when (tired) (probabilistic 0.5 (across)))
                 (when (not (tired)) (probabilistic 0.9 (across))))))
(define (problem cross) (:domain river) (:init (bank)) (:goal (across)))
"""


def hopeful(problem, guarantee="best-effort", **options):
    def policy(state):
        for action in problem.actions(state):
            return action
        raise GaveUp

    return Plan.from_policy(problem, guarantee, policy, **options)


def river_rules(*last):
    task = parse_pddl(RIVER)
    rules = [Rule(action.precondition, action) for action in task.ground.actions]
    return Plan.from_rules(task, "best-effort", [*rules, *last])


PLANS = {
    "states": lambda: hopeful(Ford()),
    "steps": lambda: hopeful(parse_pddl(RIVER)),
    "rules": river_rules,
    "rules that give up": lambda: river_rules(Rule((), GIVE_UP)),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "river.pddl").write_text(RIVER)
    return tmp_path


@pytest.mark.parametrize("kind", PLANS)
def test_giving_up_survives_files_pickles_and_exports(kind):
    plan = PLANS[kind]()
    problem, lost, chance = (
        plan.problem,
        *(("swept away", 0.9) if kind == "states" else (set(), 0.8)),
    )
    plan.save("plan.json")
    assert json.loads(plan.to_json())["version"] == 2
    forms = [plan, load_plan("plan.json"), load_plan("plan.json", problem)]
    for form in forms + pickle.loads(pickle.dumps(forms)):
        assert form.objective == "probability"
        assert verify(problem, form).probability == pytest.approx(chance)
        assert evaluate(problem, form).probability == pytest.approx(chance)
        assert all("give up" in view for view in (str(form), form.to_html()))
        assert "up" in form.to_dot()
        with pytest.raises(GaveUp):
            Executor(form).step(lost)
        with pytest.raises(InvalidPlan, match=r"gives up .* so is not strong-cyclic"):
            verify(problem, form, guarantee="strong-cyclic")
        module = {}
        exec(form.to_python(), module)
        with pytest.raises(LookupError, match="gives up"):
            module["action"](lost)


def test_text_shows_the_odds_even_without_the_problem():
    plan = hopeful(Ford())
    plan.save("plan.json")
    assert str(plan) == str(load_plan("plan.json")) == FORD_TEXT
    assert "arrives 90%" in plan.summary()


def test_only_a_plan_with_an_objective_reads_the_odds():
    problem = Table({0: {"a": [0, 1]}})
    plan = hopeful(problem, "strong-cyclic", objective="expected-cost")
    plan.save("plan.json")
    assert json.loads(plan.to_json())["version"] == 1
    assert "  # mean cost 2, 50% a try" in str(load_plan("plan.json", problem))
    plain = first_choices(problem, "strong-cyclic")
    assert "#" not in str(plain)
    assert "chance" not in plain.to_json()
    assert verify(problem, plain).probability == 1
    with pytest.raises(UsageError, match="objective"):
        hopeful(problem, objective="expected-cost")


def test_steps_merge_only_where_their_figures_agree():
    text = str(hopeful(parse_pddl(RIVER)))
    assert "(swim)  # arrives 50%" in text
    assert "(swim)  # arrives 90%" in text
    assert str(hopeful(parse_pddl(RIVER.replace("0.5", "0.9")))).count("(swim)") == 1


def test_graphs_hold_the_odds():
    plan = hopeful(Ford())
    graph = plan.to_networkx()
    assert graph.edges[0, 1]["probability"] == 0.8
    assert [(graph.nodes[n]["value"], graph.nodes[n]["gives_up"]) for n in (1, 2)] == [
        (pytest.approx(0.9), False),
        (0, True),
    ]
    assert all(text in plan.to_dot() for text in ("80%", "arrives 90%", "swept away\\ngive up"))
    explored = ExploredGraph(Ford(), ["island", "swept away"], [[("swim", [1])], []], [], plan)
    assert "swept away\\ngive up" in explored.to_dot()


def test_a_huge_plan_is_saved_and_shown_without_its_states(tmp_path):
    task, plan = coins(60)
    plan = Plan.from_rules(task, "best-effort", [Rule(r.condition, r.action) for r in plan.rules])
    assert len(json.loads(plan.to_json())["rules"]) == 60
    assert str(plan).endswith("in 0..59:\n    (toss c{N})")
    assert str(Plan.from_rules(task, "best-effort", plan.rules[1:])).endswith("{N})\ngive up")
    (tmp_path / "plan.json").write_text(plan.to_json())
    assert str(load_plan(tmp_path / "plan.json")).endswith("{N})\n    otherwise: give up")


def test_a_best_effort_plan_may_not_loop_for_ever():
    problem = Table({0: {"a": [1, 2]}, 1: {"b": [1]}})
    with pytest.raises(InvalidPlan, match="loop at the state 1"):
        verify(problem, hopeful(problem))


def test_replanning_keeps_the_objective_and_does_not_undo_giving_up():
    problem, asked = Table({0: {"a": [1]}, 5: {"b": [1]}}), []

    def replan(problem, **options):
        asked.append(options)
        return solve(problem)

    plan = hopeful(problem, "strong-cyclic", objective="expected-cost")
    assert Executor(plan, replan=replan).step(5) == "b"
    with pytest.raises(GaveUp):
        Executor(hopeful(Ford()), replan=replan).step("swept away")
    assert asked == [{"guarantee": "strong-cyclic", "objective": "expected-cost"}]
    hopeless = SimpleNamespace(plan=None, status="unsolvable")
    with pytest.raises(GaveUp, match="unsolvable"):
        Executor(hopeful(Ford()), replan=lambda problem, guarantee: hopeless).step("at sea")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"chance": 0.8', '"chance": 0.7', r"add up to 0.9,.*states\[0\]"),
        ('"chance": 0.8', '"chance": "high"', r"has the \"chance\" 'high'.*states\[0\]"),
        ('"probability"', '"speed"', "'speed' cannot be the \"objective\""),
        ('"then": null', '"then": null, "outcomes": [{"to": 0}]', r"gives up.*states\[2\]"),
        (', "then": null', "", r"needs a key.*states\[2\]"),
    ],
)
def test_a_bad_file_names_its_fault(folder, old, new, fault):
    (folder / "plan.json").write_text(hopeful(Ford()).to_json().replace(old, new))
    with pytest.raises(PlannerError, match=fault):
        load_plan("plan.json")


def planner(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_the_commands_judge_and_run_a_best_effort_plan():
    river_rules().save("plan.json")
    report = json.loads(planner("evaluate river.pddl plan.json --json").stdout)
    assert report["probability"] == pytest.approx(0.8)
    assert (report["expected_cost"], report["method"], report["error"]) == (None, "exact", 0)
    assert report["quantiles"] == {"0.5": 2, "0.9": 2, "0.99": 2}
    assert "sampled: 50 runs" in planner("evaluate river.pddl plan.json --runs 50").stdout
    assert "chance of arriving 80%" in planner("verify river.pddl plan.json").stdout
    worst = planner("run river.pddl plan.json --outcomes worst")
    assert worst.exit_code == 10
    assert worst.stdout.endswith("the plan gives up after 2 steps, at cost 2\n")
    codes = [planner(f"run river.pddl plan.json --seed {n}").exit_code for n in range(100)]
    assert 70 <= codes.count(0) <= 90


def test_run_draws_by_the_odds_of_a_bundled_problem():
    planner("solve slippery-vacuum --guarantee strong-cyclic -o plan.json")
    assert planner("run slippery-vacuum:slip=0.999 plan.json --seed 0").stdout.count("Right") > 20


@pytest.mark.parametrize("command", ["solve", "compare --strategy astar"])
def test_commands_pass_the_criterion_on_and_show_the_bounds(command, monkeypatch):
    asked = []

    def searched(problem, limits, **options):
        asked.append((options["objective"], options["tolerance"]))
        plan = hopeful(Table({0: {"a": [0, 1]}}), "strong-cyclic", objective="expected-cost")
        return Result(
            "solved",
            plan.guarantee,
            plan,
            limit="time",
            objective=plan.objective,
            bounds=(1.5, float("inf")),
        )

    monkeypatch.setattr(f"planner.cli.{command.split()[0]}.solve_within", searched)
    line = f"{command} vacuum --objective expected-cost --tolerance 0.01"
    assert '"bounds": [1.5, null]' in planner(f"{line} --json").stdout
    assert ("mean cost 2" if command == "solve" else "1.5 to unbounded") in planner(line).stdout
    assert asked == [("expected-cost", 0.01)] * 2

"""Decision trees, loops over counters and `for each`: each text does what the plan does."""

import csv
import dataclasses
import io
import operator
import random
import re
from fractions import Fraction
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from benchmarks.jobs import database, fetch, lab
from domains import ErraticVacuum
from planner import (
    GaveUp,
    Model,
    Plan,
    UsageError,
    evaluate,
    eventually,
    load_plan,
    parse_pddl,
    require,
    solve,
    verify,
)
from planner.cli import main
from planner.plans.policies import rule_list
from planner.plans.policies.rule import Rule
from planner.portfolio import routine
from planner.views.text import rule_graph
from planner.views.text.for_each import folded
from planner.views.text.lines import Line, as_text
from planner.views.tree import decisions
from planner.views.tree.forms import tree_lines
from tests.plans.test_text import Bag, Crossing, Frozen, Light, Robot, plan_of, random_graph
from tests.support.plans import Table, coins, random_task
from tests.support.programs import TREE_HEADING, Program, passes, reached, written_out

SIGNS = {"=": operator.eq, "!=": operator.ne, "<=": operator.le, ">=": operator.ge}


def choices(plan):
    def policy(state):
        try:
            return plan.policy.action(state)
        except GaveUp:
            return None

    return policy


def model_test(task):
    def holds(test, state, action, outcome):
        values = task.values(outcome)
        if found := re.fullmatch("(.*) (=|!=|<=|>=) (.*)", test):
            value = values[found[1]]
            if type(value) is int:
                return SIGNS[found[2]](value, Fraction(found[3]))
            return SIGNS[found[2]](str(value), found[3])
        if test.removeprefix("not ") in values:
            return values[test.removeprefix("not ")] != test.startswith("not ")
        ways = [x for n, x in enumerate(action.outcomes) if task.apply(state, action, n) == outcome]
        return ways[-1].label == test

    return holds


def fact_test(task):
    def holds(test, state, action, outcome):
        true = task.atoms(outcome)
        test = re.sub(r"\((?!and\b|or\b|not )[^()]*\)", lambda x: str(int(x[0] in true)), test)
        joins = {"and": all, "or": any, "not": lambda values: not values[0]}
        while inner := re.search(r"\((\w+)([ 01]*)\)", test):
            value = joins[inner[1]](list(map(int, inner[2].split())))
            test = test.replace(inner[0], str(int(value)))
        return bool(int(test))

    return holds


def python_test(test, state, action, outcome):
    if found := re.fullmatch("(.*) is (missing|present)", test):
        try:
            python_test(found[1], state, action, outcome)
        except KeyError:
            return found[2] == "missing"
        return found[2] == "present"
    names = {name: getattr(outcome, name) for name in dir(outcome) if name[0] != "_"}
    return eval(test.replace(" = ", " == "), {**names, "state": outcome, "Light": Light})


def check_forms(plan, problem, holds):
    """The tree as text, as a table and as a picture."""
    Program(plan.to_text("tree"), holds).check(problem, choices(plan))
    rows, diagram = [*csv.DictReader(io.StringIO(plan.to_csv()))], plan.to_diagram("tree")
    arrows = {(edge.source, edge.label): edge.target for edge in diagram.edges}
    for state, action in reached(problem, choices(plan)):

        def fits(condition, state=state):
            return passes(
                condition.removeprefix("'") if condition[:2] == "''" else condition,
                lambda test: holds(test, None, None, state),
            )

        box = 0
        while (box, "yes") in arrows:
            box = arrows[box, "yes" if fits(diagram.vertices[box].label[:-1]) else "no"]
        wanted = "give up" if action is None else str(action)
        assert diagram.vertices[box].label == wanted
        conditions = [re.sub(r"^'(?=\d)", "", row["condition"]) for row in rows]
        assert rows[next(n for n, x in enumerate(conditions) if fits(x))]["action"] == wanted


class Cart(NamedTuple):
    load: object
    place: str


@dataclasses.dataclass(frozen=True)
class Tank:
    level: float
    valves: tuple


STATES = {
    "numbers": lambda n: n * 3 - 7,
    "tuples": lambda n: (n % 3, n // 3 % 2 == 0, "abcdefghijk"[n // 6]),
    "pairs": lambda n: (n % 5, n // 5),
    "ragged": lambda n: (n % 4,) * (n // 4 + 1),
    "sets": lambda n: frozenset(bit for bit in range(6) if n >> bit & 1),
    "named": lambda n: Cart(None if n % 4 == 0 else n % 4, f"p{n // 4}"),
    "attrs": lambda n: Crossing(Robot(n // 4, n % 2 == 0), Light(1 + n // 2 % 2)),
    "dataclass": lambda n: Tank(n // 4 / 8, (n % 2, n & 2 == 0)),
    "members": lambda n: Bag(frozenset("abcdef"[bit] for bit in range(6) if n >> bit & 1)),
    "mappings": lambda n: Frozen({"x": n // 3} | ({"y": n % 3} if n % 3 else {})),
    "mixed": lambda n: f"crash{n}" if n % 7 == 3 else Cart(n % 5, f"p{n // 5}"),
}


@pytest.mark.parametrize("kind", STATES)
def test_the_tree_of_python_states_gives_each_its_action(kind):
    rng, state_of = random.Random(kind), STATES[kind]
    for _ in range(40):
        actions = rng.choice([2, 3, 100])
        problem = Table(
            {
                state_of(n): {f"a{rng.randrange(actions)}": [*map(state_of, ends)]} if ends else {}
                for n, ends in random_graph(rng).items()
            }
        )
        check_forms(plan_of(problem), problem, python_test)


def random_job(rng, largest=20):
    """Objects that are worked on in turn, by tries that draw on a counter which can be refilled."""
    model, most = Model("job"), rng.randint(6, largest)
    charge = model.variable("charge", range(most + 1), rng.randint(0, most))
    ready = model.variable("ready", [False, True], False)
    model.action("refill", charge < rng.randint(3, 5), {charge: most, ready: False}, cost=3)
    model.action("get ready", ~ready, {ready: True})
    goal, use = [], rng.randint(1, 2)
    for name in rng.choice([range(rng.randint(1, 5)), ["ash", "elm", "oak", "yew"]]):
        item = model.variable(f"item {name}", ["raw", "cut", "made"], "raw")
        ends = {"works": {item: "cut", charge: charge - use}, "slips": {charge: charge - 1}}
        model.action(f"cut {name}", [item == "raw", ready, charge >= 2], outcomes=ends)
        ends = {"fits": {item: "made"}, "splits": {item: rng.choice(["raw", "cut"])}}
        model.action(f"join {name}", item == "cut", outcomes=ends)
        goal.append(item == "made")
    return model.task(goal)


def test_the_texts_of_jobs_with_counters_do_what_their_plans_do():
    rng, texts = random.Random(0), []
    for _ in range(16):
        task = random_job(rng)
        plan = solve(task, guarantee="strong-cyclic", strategy=rng.choice(["bfs", "greedy"])).plan
        check_forms(plan, task, model_test(task))
        texts.append(plan.to_text("program"))
        Program(texts[-1], model_test(task)).check(task, choices(plan))
        assert str(plan) in (texts[-1], plan.to_text("tree"))
    assert sum("charge <= " in text for text in texts) > 5


@pytest.mark.parametrize("effort", [0, rule_graph.EFFORT])
def test_a_tree_made_from_rules_alone_follows_the_first_match(effort, monkeypatch):
    monkeypatch.setattr(rule_list, "MOST_UNFOLDED", 0)
    monkeypatch.setattr(rule_graph, "EFFORT", effort)
    rng = random.Random(effort)
    for _ in range(200):
        task = random_task(rng, basic=6)
        tested = rng.sample(range(6), rng.randint(1, 3))
        rules = [
            Rule(tuple(sorted({*x.precondition, *[2 * f + rng.randrange(2) for f in tested]})), x)
            for x in rng.choices(task.ground.actions, k=rng.randint(1, 12))
        ]
        rules = [x for x in rules if len({at >> 1 for at in x.condition}) == len(x.condition)]
        if not task.is_goal(task.initial):
            check_forms(Plan.from_rules(task, "best-effort", rules), task, fact_test(task))


def test_a_tree_made_from_rules_with_ranges_is_exact(monkeypatch):
    monkeypatch.setattr(rule_list, "MOST_UNFOLDED", 0)
    monkeypatch.setattr(rule_list, "STEPS_A_RULE", 0)
    monkeypatch.setattr(decisions, "FREE_STATES", 0)
    monkeypatch.setattr(decisions, "STATES_A_RULE", 0)
    rng = random.Random(1)
    for _ in range(4):
        task = random_job(rng, 8)
        plan = solve(task, guarantee="strong-cyclic", strategy="replan").plan
        check_forms(plan, task, model_test(task))


def test_a_plan_with_exponentially_many_states_has_a_small_tree():
    assert written_out(coins(60)[1].to_text("tree"))[1:3] == [
        "    if (at p0): (toss c0)",
        "    if (at p1): (toss c1)",
    ]


def test_a_retry_over_a_counter_is_one_loop():
    task = fetch()
    plan = solve(task).plan
    assert "    repeat grasp until held or battery <= 19" in str(plan).splitlines()
    assert len(str(plan).splitlines()) <= 15
    Program(str(plan), model_test(task)).check(task, choices(plan))


@pytest.mark.parametrize("nodes", [7, 12])
def test_of_equally_cheap_plans_the_default_finishes_one_object_at_a_time(nodes):
    task = database(nodes)
    plan = solve(task, guarantee="strong").plan
    assert verify(task, plan).worst_cost == 8 * nodes + 21
    assert len(str(plan).splitlines()) <= 50
    Program(str(plan), model_test(task)).check(task, choices(plan))


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_the_plainer_plan_is_valid_and_never_dearer(guarantee, monkeypatch):
    def cost(task):
        plan = solve(task, guarantee=guarantee).plan
        verify(task, plan)
        if guarantee == "strong":
            return verify(task, listed(plan)).worst_cost
        return evaluate(task, plan).expected_cost

    def listed(plan):
        return Plan.from_policy(plan.problem, guarantee, plan.policy.action)

    rng = random.Random(3)
    tasks = [database(3), database(4, 1), database(5, 3)]
    tasks += [] if guarantee == "strong" else [random_job(rng, 12) for _ in range(5)]
    monkeypatch.setattr(routine, "SMALLEST", 0)
    plainer = list(map(cost, tasks))
    monkeypatch.setattr(routine, "LARGEST", -1)
    assert all(new <= old * (1 + 1e-9) for new, old in zip(plainer, map(cost, tasks), strict=True))


def test_a_chain_of_induced_rules_is_exact():
    rng = random.Random(4)
    for _ in range(10):
        task = random_job(rng, 12)
        plan = solve(task, guarantee="strong-cyclic", strategy="greedy").plan
        text = as_text(tree_lines(decisions.Decisions(plan.policy).chain(1000)))
        Program(text, model_test(task)).check(task, choices(plan))


def test_a_long_program_gives_way_to_a_far_shorter_tree():
    task = lab()
    plan = solve(task).plan
    lines = str(plan).splitlines()
    assert lines[0] == TREE_HEADING
    assert len(lines) <= 200 < len(plan.to_text("program").splitlines())
    assert max(map(len, lines)) <= 100
    Program(str(plan), model_test(task)).check(task, choices(plan))


ROLLOUT = """
(define (domain rollout) (:predicates (copied ?h) (new ?h))
  (:action copy :parameters (?h) :precondition (not (copied ?h)) :effect (oneof (copied ?h) (and)))
  (:action restart :parameters (?h) :precondition (copied ?h) :effect (new ?h)))
(define (problem all) (:domain rollout) (:objects %s) (:init) (:goal (forall (?h) (new ?h))))
"""


@pytest.mark.parametrize(
    "hosts",
    [
        [f"h{n}" for n in range(120)],
        [f"web-{n:03}" for n in range(40)],
        [f"{a}{b}-host" for a in "abcdef" for b in "uvwxyz"],
        [f"r{rack}-h{n}" for rack in range(5) for n in range(8)],
    ],
)
def test_blocks_that_differ_only_in_a_name_are_one_loop(hosts):
    task = parse_pddl(ROLLOUT % " ".join(hosts))
    plan = solve(task).plan
    lines = str(plan).splitlines()
    assert len(lines) <= 20
    assert max(map(len, lines)) <= 100
    Program(str(plan), fact_test(task)).check(task, choices(plan))


def test_folding_changes_no_line():
    rng, loops = random.Random(2), 0
    for _ in range(400):
        first, step = rng.randint(0, 12), rng.choice([1, 1, -1, 2])
        block = rng.choices(["go {a}", "a{a}.{b}", "0{a} or {c}", "{w} at {w}", "x7", "{N}"], k=3)
        lines = []
        for n in range(rng.randint(2, 9)):
            a = abs(first + step * n + (rng.random() < 0.05))
            values = {"a": a, "b": a + 1, "c": rng.choice([a, 0]), "w": "pqrstuvwx"[n], "N": "{N}"}
            lines += [
                Line(0, x.format(**values), "action") for x in block[: rng.choice([2, 3, 3, 3])]
            ]
        text = as_text(folded(lines, 1))
        assert written_out(text) == [line.text for line in lines]
        loops += "for each" in text
    assert loops > 10


def test_memory_is_one_more_part():
    model = Model("round trip")
    at = model.variable("at", range(4), 1)
    model.action("up", at < 3, outcomes={"moves": {at: at + 1}, "stalls": {}})
    model.action("down", at > 0, {at: at - 1})
    plan = solve(require(model.task(at == 0), eventually(at == 3))).plan
    assert plan.to_text("tree").splitlines()[1:] == [
        "    if once at == 3: down",
        "    if at <= 2: up",
        "    otherwise: down",
    ]
    there_and_back = Table({0: {"on": [1], "out": [9]}, 1: {"back": [0]}})
    plan = solve(require(there_and_back, eventually(lambda state: state == 1))).plan
    assert "memory = " in plan.to_text("tree")
    assert len(plan.to_csv().splitlines()) == 4


def test_a_plan_without_its_problem_has_a_tree(tmp_path):
    task = fetch()
    solve(task).plan.save(tmp_path / "plan.json")
    text = load_plan(tmp_path / "plan.json").to_text("tree")
    Program(text, model_test(task)).check(task, choices(load_plan(tmp_path / "plan.json", task)))
    problem = Table({(0, 0): {"a": [(0, 1), (5, 0)]}, (0, 1): {"b": [9]}, (5, 0): {"a": [9]}})
    plan_of(problem).save(tmp_path / "plan.json")
    assert load_plan(tmp_path / "plan.json").to_text("tree") == plan_of(problem).to_text("tree")


def test_a_plan_with_nothing_to_do_has_one_leaf():
    problem = Table({0: {}})
    problem.is_goal = lambda state: True
    plan = plan_of(problem)
    assert plan.to_text("tree") == "done"
    assert plan.to_csv() == "rule,condition,action\n1,otherwise,done\n"


@pytest.mark.parametrize("name", ["=1+1", "+a", "-b", "@c", "007", "1/2", "TRUE", "'q", "(3)"])
def test_a_spreadsheet_takes_a_name_for_text(name):
    rows = [*csv.reader(io.StringIO(plan_of(Table({0: {name: [1]}})).to_csv()))]
    assert rows[1] == ["1", "otherwise", f"'{name}"]


def test_names_stay_text_in_tables_and_flowcharts(tmp_path):
    name = 'say "a, b"; <b>#1</b> `c` | --> *d*\nend'
    plan = plan_of(Table({0: {name: [1]}, 1: {"if x: y": [2]}}))
    plan.save(tmp_path / "plan.csv")
    with open(tmp_path / "plan.csv", newline="") as file:
        assert [row[2] for row in csv.reader(file)][1] == name.replace("\n", "\\n")
    plan.save(tmp_path / "plan.mmd")
    lines = (tmp_path / "plan.mmd").read_text().splitlines()
    assert lines[0] == "flowchart TD"
    label = next(re.fullmatch(r'    n0 -->\|"([^"|`*]*)"\| n1', x) for x in lines if "n0 -" in x)[1]
    assert re.sub(r"#(\d+);", lambda x: chr(int(x[1])), label.replace("<br>", "\n")) == name
    assert "<b>" not in label
    assert plan.to_text("tree").splitlines()[-2:] == ["    otherwise:", '        "if x: y"']


def test_the_command_shows_and_saves_the_tree(tmp_path):
    def run(*words):
        return CliRunner().invoke(main, ["solve", "erratic-vacuum", "--style", "tree", *words])

    plan = solve(ErraticVacuum()).plan
    assert run().stdout == f"{plan.to_text('tree')}\n"
    assert run("-o", str(tmp_path / "a.dot"), "-o", str(tmp_path / "a.csv")).exit_code == 0
    assert " yes " in (tmp_path / "a.dot").read_text()
    assert (tmp_path / "a.csv").read_text() == plan.to_csv()
    with pytest.raises(UsageError, match="tree"):
        plan.save(tmp_path / "a.txt", "forest")

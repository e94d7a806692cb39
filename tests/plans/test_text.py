"""The text of a plan: how it reads, and that it means what the plan does."""

import dataclasses
import enum
import itertools
import os
import random
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import attrs
import pytest

from domains import SlipperyVacuum, TriangleTireworld
from planner import GaveUp, Plan, load_plan, parse_pddl, solve
from planner.factored.task import Task
from planner.plans.policies import rule_list
from planner.plans.policies.rule import Rule
from planner.views.outline import outline
from planner.views.text import rule_graph
from planner.views.text.lines import as_text
from planner.views.text.program import graph_lines
from tests.support.plans import Table, coins, comb, first_choices, random_task
from tests.support.programs import Program, written_out

SEEDS = int(os.environ.get("PLANNER_TEST_SEEDS", "300"))

BOOKING = """
(define (domain booking)
  (:predicates (known ?d) (unsure ?d) (booked))
  (:action ask :parameters (?d) :precondition (and (not (known ?d)) (not (unsure ?d)))
    :effect (oneof (known ?d) (unsure ?d) (and)))
  (:action confirm :parameters (?d) :precondition (unsure ?d)
    :effect (and (not (unsure ?d)) (oneof (known ?d) (and))))
  (:action book :precondition (forall (?d) (known ?d)) :effect (oneof (booked) (and))))
(define (problem five) (:domain booking) (:objects d0 d1 d2 d3 d4) (:init) (:goal (booked)))
"""


def plan_of(problem):
    """It takes each state's first action, and gives up where there is none."""

    def policy(state):
        for action in problem.actions(state):
            return action
        raise GaveUp

    return Plan.from_policy(problem, "strong-cyclic", policy)


def lines_of(table):
    return str(plan_of(Table(table))).splitlines()


def test_a_retry_is_one_line():
    plan = solve(SlipperyVacuum(), guarantee="strong-cyclic").plan
    assert str(plan) == "Suck\nrepeat Right until state 6\nSuck"


def test_branches_that_meet_again_share_the_rest():
    assert lines_of({0: {"a": [0, 1, 2, 9]}, 1: {"b": [2]}, 2: {"c": [8, 9]}}) == [
        "repeat:",
        "    a",
        "    if state 9:",
        "        done",
        "until state 1 or state 2",
        "if state 1:",
        "    b",
        "c",
    ]


def test_a_loop_with_two_ways_in_has_no_shape():
    assert lines_of({0: {"a": [1, 2]}, 1: {"b": [2]}, 2: {"c": [1, 9]}}) == [
        "a",
        "if state 2:",
        "    L1:",
        "    c",
        "    if state 9:",
        "        done",
        "b",
        "goto L1",
    ]


def test_a_short_ending_is_written_again_and_not_jumped_to():
    table = {0: {"a": [1, 2, 3]}, 1: {"b": [2, 3]}, 2: {"c": [9]}, 3: {"d": [9]}}
    lines = [line.strip() for line in lines_of(table)]
    assert (lines.count("d"), [line for line in lines if "goto" in line]) == (2, [])


@pytest.mark.parametrize("objective", [None, "expected-cost"])
def test_a_dialogue_reads_as_one_would_say_it(objective):
    text = str(solve(parse_pddl(BOOKING), objective=objective).plan)
    lines = [line for line in written_out(text) if line[0] != "#"]
    detail = lines[1].strip().removeprefix("(ask ")[:-1]
    assert lines[:5] == [
        "repeat:",
        f"    (ask {detail})",
        f"    if (unsure {detail}):",
        f"        (confirm {detail})",
        f"until (known {detail})",
    ]
    assert lines[25:] == ["repeat (book) until (booked)"]


def test_outcomes_go_by_their_labels():
    labelled = BOOKING.replace(
        "(oneof (known ?d) (unsure ?d) (and))",
        "(labeled-oneof a (outcome clear (known ?d)) (outcome vague (unsure ?d)) (outcome mute))",
    ).replace("(oneof (known ?d) (and))", "(labeled-oneof c (outcome yes (known ?d)) (outcome no))")
    text = str(solve(parse_pddl(labelled), objective="expected-cost").plan)
    lines = [line.strip() for line in text.splitlines()]
    assert (lines[4], lines[6]) == ("if vague:  # 33.33%", "until clear or yes")


def test_a_name_that_leads_both_ways_does_not_end_a_loop():
    class Works(Table):
        def describe_outcome(self, state, action, outcome):
            return "it fails" if outcome == 1 else "it works"

    text = str(plan_of(Works({0: {"start": [9, 1]}, 1: {"mend": [0]}})))
    assert text == "repeat:\n    start\n    if it fails:\n        mend\nuntil state 9"


class Light(enum.Enum):
    RED, GREEN = 1, 2


class Robot(NamedTuple):
    place: object
    wet: bool = False


@attrs.frozen
class Crossing:
    robot: Robot
    light: Light = Light.RED


@dataclasses.dataclass(frozen=True)
class Bag:
    items: frozenset
    note: str = dataclasses.field(default="", compare=False)


class Frozen(Mapping):
    def __init__(self, entries):
        self.entries = entries

    def __getitem__(self, key):
        return self.entries[key]

    def __iter__(self):
        return iter(self.entries)

    def __len__(self):
        return len(self.entries)

    def __hash__(self):
        return hash(frozenset(self.entries.items()))


@pytest.mark.parametrize(
    ("before", "after", "condition"),
    [
        (("a", 1, 5), ("a", 2, 5), "state[1] = 2"),
        ((0, 1), (0, 2), "state (0, 2)"),
        (("a",), ("a", "b"), "state ('a', 'b')"),
        (Robot("dock"), Robot("dock", True), "wet"),
        (Robot("dock", True), Robot("dock"), "not wet"),
        (Robot("dock"), Robot("hall"), "place = 'hall'"),
        (Robot((0, 1)), Robot((0, 2)), "place = (0, 2)"),
        (Robot("dock"), "crashed", "state crashed"),
        (Crossing(Robot(1)), Crossing(Robot(1), Light.GREEN), "light = Light.GREEN"),
        (Crossing(Robot(1)), Crossing(Robot(2)), "robot.place = 2"),
        (Bag(frozenset("ab"), "x"), Bag(frozenset("abc"), "y"), "'c' in items"),
        (frozenset("abc"), frozenset("ab"), "'c' not in state"),
        (Frozen({"fuel": 3, "at": 1}), Frozen({"fuel": 2, "at": 1}), "fuel = 2"),
        (Frozen({1: "a", 2: "b"}), Frozen({1: "a"}), "state[2] is missing"),
    ],
)
def test_a_condition_names_what_changed(before, after, condition):
    assert lines_of({before: {"try": [before, after]}}) == [f"repeat try until {condition}"]


def test_python_steps_that_act_alike_are_written_once(tmp_path):
    plan = solve(TriangleTireworld(2)).plan
    assert written_out(str(plan))[:4] == [
        "move to 2-1",
        "if flat:",
        "    change tire",
        "move to 3-1",
    ]
    plan.save(tmp_path / "plan.json")
    assert str(load_plan(tmp_path / "plan.json")) == str(plan)


def random_graph(rng):
    """Each state's outcomes. Most lie near, so that there are loops and branches with a shape."""
    size, reach = rng.randint(1, 25), rng.choice([2, 3, 5, 25])
    back = rng.choice([-1, 0, 1, 2, reach])
    return {
        state: [
            max(0, state + rng.randint(-back, reach))
            for _ in range(0 if rng.random() < 0.05 else rng.randint(1, 3))
        ]
        for state in range(size)
    }


class Digits(NamedTuple):
    odd: bool
    pair: tuple
    marks: frozenset


def as_digits(number):
    marks = frozenset(bit for bit in (1, 2, 4, 8) if number // 6 & bit)
    return Digits(number % 2 == 1, ("n", number // 2 % 3), marks)


class Named(Table):
    def describe_outcome(self, state, action, outcome):
        return f"name{(state + outcome) % 4}"


def python_test(problem):
    def holds(test, state, action, outcome):
        if test.startswith("name"):
            return test == problem.describe_outcome(state, action, outcome)
        if test.split()[:2] in (["state", "<="], ["state", ">="]):
            return eval(test, {"state": outcome})
        if test.startswith(("state[", "state = ", "state != ")):
            return eval(test.replace(" = ", " == "), {"state": outcome})
        if test.startswith(("state ", "Digits")):
            return test.removeprefix("state ") == (problem.describe(outcome))
        return eval(test.replace(" = ", " == "), outcome._asdict())

    return holds


def check(text, problem):
    Program(text, python_test(problem)).check(problem, lambda s: [*problem.actions(s), None][0])


@pytest.mark.parametrize("kind", ["numbers", "fields", "names"])
def test_the_text_is_a_program_for_the_same_policy(kind, tmp_path):
    rng, words = random.Random(kind), Counter()
    state_of = as_digits if kind == "fields" else int
    for _ in range(SEEDS):
        graph, actions = random_graph(rng), rng.choice([1, 2, 100])
        table = {
            state_of(state): {f"a{state % actions}": list(map(state_of, ends))} if ends else {}
            for state, ends in graph.items()
        }
        problem = (Named if kind == "names" else Table)(table)
        plan = plan_of(problem)
        graph = plan.policy.graph()
        text, unmerged = str(plan), graph_lines(outline(graph), graph.words)
        check(text, problem)
        check(as_text(unmerged), problem)
        acting = [line.step for line in unmerged if line.kind == "action"]
        assert sorted(acting) == [n for n, step in enumerate(plan.steps) if step.branches]
        words.update(text.split())
        if kind == "fields":
            problem.describe = lambda s: f"state {s.odd}/{s.pair[1]}/{sum(s.marks)}"
            plan_of(problem).save(tmp_path / "plan.json")
            described, problem.describe = problem.describe, lambda s: described(s)[6:]  # noqa: B023
            check(load_plan(tmp_path / "plan.json").to_text("program"), problem)
    assert all(words[word] > 10 for word in ("repeat", "repeat:", "elif", "goto", "give", "or"))


def add_program(rng, table, start, end, depth, fresh):
    """Steps from `start` to `end`, as a random program of sequences, branches and loops has."""
    shape = rng.choice(["sequence", "branch", "loop"]) if depth else "action"
    one, other = next(fresh), next(fresh)
    if shape == "action":
        table[start] = {f"a{start}": [end]}
    elif shape == "sequence":
        add_program(rng, table, start, one, depth - 1, fresh)
        add_program(rng, table, one, end, depth - 1, fresh)
    elif shape == "branch":
        table[start] = {f"a{start}": [one, rng.choice([other, end])]}
        add_program(rng, table, one, end, depth - 1, fresh)
        add_program(rng, table, other, end, depth - 1, fresh)
    else:
        table[start], table[other] = {f"a{start}": [one]}, {f"a{other}": [start, end]}
        add_program(rng, table, one, other, depth - 1, fresh)


def test_what_has_a_shape_has_no_goto():
    rng = random.Random(0)
    for _ in range(SEEDS):
        table = {0: {}}
        add_program(rng, table, 0, -1, 4, itertools.count(1))
        text = str(plan_of(Table(table)))
        assert "goto" not in text
        check(text, Table(table))


def pddl_test(task):
    def holds(test, state, action, outcome):
        if test.startswith("("):
            atom = test[5:-1] if test.startswith("(not ") else test
            return (atom in task.atoms(outcome)) == (atom == test)
        ways = [x for n, x in enumerate(action.outcomes) if task.apply(state, action, n) == outcome]
        return ways[-1].label == test

    return holds


def labelled_task(rng):
    ground = random_task(rng, basic=6).ground
    actions = [
        attrs.evolve(
            action,
            outcomes=tuple(
                attrs.evolve(x, label=rng.choice([None, "good", "bad"])) for x in action.outcomes
            ),
        )
        for action in ground.actions
    ]
    return Task(attrs.evolve(ground, actions=tuple(actions)))


@pytest.mark.parametrize("unfolded", [1000, 0])
def test_the_text_of_rules_follows_the_first_match(unfolded, monkeypatch):
    monkeypatch.setattr(rule_list, "MOST_UNFOLDED", unfolded)
    rng, words = random.Random(unfolded), Counter()
    for _ in range(3 * SEEDS):
        task = labelled_task(rng)
        rules = [
            Rule(tuple(sorted({*action.precondition, *rng.sample(range(12), 1)})), action)
            for action in rng.choices(task.ground.actions, k=rng.randint(1, 12))
        ]
        plan = Plan.from_rules(task, "best-effort", rules)
        text = str(plan)
        words.update(text.replace(":", "").split())
        if not text.startswith("repeat until the goal holds:"):

            def policy(state, plan=plan):
                try:
                    return plan.policy.action(state)
                except GaveUp:
                    return None

            Program(text, pddl_test(task)).check(task, policy)
    assert all(words[word] > 5 for word in ("if", "until", "good", "(not", "give"))


def test_rules_with_too_many_states_read_as_steps_within_a_budget(monkeypatch):
    plan = coins(300)[1]
    assert str(plan) == "for each N in 0..299:\n    (toss c{N})"
    monkeypatch.setattr(rule_graph, "EFFORT", 1000)
    assert plan.to_text("program").splitlines()[:4] == [
        "repeat until the goal holds:",
        "    if (at p299):",
        "        (toss c299)",
        "    elif (at p298):",
    ]


def test_rules_that_look_far_back_stay_rules():
    task, plan = coins(30)
    last = plan.rules[0]
    recall = Rule((*last.condition, 2 * 31), attrs.evolve(last.action, name="(recall)"))
    lines = Plan.from_rules(task, "strong", [recall, *plan.rules]).to_text("program").splitlines()
    assert lines[1:3] == ["    if (at p29) and (heads c0):", "        (recall)"]


SHAPES = {
    "comb": lambda n: [n + 1, -1],
    "restart": lambda n: [n + 1, 0],
    "retries": lambda n: [n + 1, n],
    "walk": lambda n: [n + 1, max(n - 1, 0)],
    "ladder": lambda n: [n + 1, n + 2],
    "tree": lambda n: [2 * n + 1, 2 * n + 2],
    "fan": lambda n: [n + 1, 2999] if n < 2990 else [n + 1],
    "nest": lambda n: [n + 1, 2999 - n],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_long_plans_need_no_recursion_and_little_text(shape):
    problem = Table({n: {f"a{n}": SHAPES[shape](n)} for n in range(3000)})
    text = plan_of(problem).to_text("program")
    assert max(map(len, text.splitlines())) < 100
    assert len(text) < 150 * 3000
    check(text, problem)


def test_a_rest_that_is_all_that_goes_on_is_not_indented():
    assert str(first_choices(comb(3))).splitlines()[:4] == [
        "go0",
        "if state -1:",
        "    done",
        "go1",
    ]

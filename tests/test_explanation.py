import re

import pytest

from domains import ErraticVacuum, SlipperyGrid, SlipperyVacuum
from planner import Problem, load_pddl, solve
from planner.portfolio.selection import STRATEGY_NAMES
from tests.support.random_problems import Table, cyclic_states, random_problem

DOMAIN = """
(define (domain ford)
  (:predicates (near) (far) (alive) (swept-away) (flag) (key) (open))
  (:action swim :precondition (near)
    :effect (and (not (near)) (oneof (far) (and (swept-away) (not (alive))))))
  (:action drop :precondition (key) :effect (not (key)))
  (:action unlock :precondition (and (key) (not (alive)) (far) (flag)) :effect (open)))
"""


def task(folder, goal):
    (folder / "domain.pddl").write_text(DOMAIN)
    (folder / "problem.pddl").write_text(
        f"(define (problem p) (:domain ford) (:init (near) (alive)) (:goal {goal}))"
    )
    return load_pddl(folder / "domain.pddl", folder / "problem.pddl")


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
@pytest.mark.parametrize("strategy", [None, *STRATEGY_NAMES])
def test_the_fatal_outcome_is_named_whatever_the_strategy(tmp_path, strategy, guarantee):
    text = solve(task(tmp_path, "(far)"), strategy=strategy, guarantee=guarantee).explain()
    assert "(swim) may end with (swept-away)" in text
    assert "a dead end, from which nothing achieves (far)" in text
    assert "does exist" not in text


def test_a_weaker_guarantee_is_offered_if_it_has_a_plan():
    text = solve(SlipperyVacuum()).explain()
    assert "A strong-cyclic plan does exist" in text
    assert "Right may lead to state 1: nothing has changed" in text


def test_a_distant_hazard_is_reached_by_a_sensible_run():
    text = solve(SlipperyGrid("#########O# S........~G")).explain()
    assert "Retries do not help" in text
    assert "then come 6 more steps" in text
    assert text.endswith("may lead to (0, 9), a pit: a dead end, where no action applies.")


def test_a_root_that_the_heuristic_rules_out_is_still_explained():
    problem = Table({0: {"jump": {1: 1, 2: 1}}}, [2], estimates={0: float("inf")})
    assert "jump may lead to state 1: a dead end" in solve(problem).explain()


def test_other_results_explain_themselves_briefly():
    assert solve(ErraticVacuum()).explain().startswith("Solved")
    assert "not known" in solve(ErraticVacuum(), max_states=1).explain()


def test_the_limits_of_the_run_hold_for_its_explanation():
    class Sticky(Problem):
        """Strong search sees at once that it is stuck, but with retries there is no end."""

        initial = 0

        def actions(self, state):
            return ["push"]

        def results(self, state, action):
            return [state, state + 1]

        def is_goal(self, state):
            return False

    text = solve(Sticky(), max_states=100).explain()
    assert "not settled within the limits" in text
    assert "push may lead to state 0" in text


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_every_account_is_a_real_run_that_really_fails(guarantee):
    accounts = 0
    for seed in range(250):
        problem = random_problem(seed)
        result = solve(problem, guarantee=guarantee, strategy="dfs")
        if result.plan:
            continue
        text, alive = result.explain(), cyclic_states(problem)
        assert ("does exist" in text) == (0 in alive), seed
        assert "limits" not in text, seed
        stories = re.split(r"\n  (?=a\d)", text)[1:]
        assert [story[:2] for story in stories] == list(problem.moves[0]), seed
        for story in stories:
            if "more steps" in story:
                continue
            run = [0]
            for action, outcome in re.findall(r"(a\d) (?:may lead|leads) to state (\d+)", story):
                assert int(outcome) in problem.moves[run[-1]][action], seed
                run.append(int(outcome))
            assert run[-1] not in alive if "dead end" in story else run[-1] in run[:-1], seed
            accounts += 1
    assert accounts > 50


@pytest.mark.parametrize("strategy", [None, "astar"])
@pytest.mark.parametrize(
    ("goal", "missing"),
    [
        ("(and (far) (flag) (open))", ["(flag)", "(open)"]),
        ("(and (alive) (or (flag) (key)))", ["(flag)", "(key)"]),
        ("(and (far) (not (far)))", ["the goal as a whole, which contradicts itself"]),
    ],
)
def test_goal_facts_that_nothing_achieves_are_listed(tmp_path, strategy, goal, missing):
    lines = solve(task(tmp_path, goal), strategy=strategy).explain().splitlines()
    assert lines[1].startswith("Nothing achieves")
    assert [line.strip() for line in lines[2:]] == missing

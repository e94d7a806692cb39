import pickle
import random
from itertools import pairwise

import networkx
import pytest

from domains import ErraticVacuum
from planner import InvalidPlan, Plan, UsageError, evaluate, parse_pddl, solve, verify
from planner.plans.policies.step_table import StepTable
from tests.support.plans import Table, first_choices


def test_verdicts_agree_with_graph_theory_and_failing_runs_are_real():
    rng, verdicts = random.Random(0), set()
    for _ in range(400):
        size = rng.randint(1, 6)
        outcomes = [rng.sample(range(size + 1), rng.randint(1, 2)) for _ in range(size)]
        problem = Table({state: {"go": outcomes[state]} for state in range(size)})
        graph = networkx.DiGraph(dict(enumerate(outcomes)))
        graph = graph.subgraph({0} | networkx.descendants(graph, 0))
        fair = size in graph and all(networkx.has_path(graph, state, size) for state in graph)
        acyclic = networkx.is_directed_acyclic_graph(graph)
        verdicts.add((fair, acyclic))
        for guarantee, valid in [("strong", acyclic), ("strong-cyclic", fair)]:
            plan = first_choices(problem, guarantee)
            if valid:
                report = verify(problem, plan)
                depth = networkx.dag_longest_path_length(graph) if acyclic else float("inf")
                assert (report.states, report.depth, plan.depth) == (len(graph), depth, depth)
                continue
            with pytest.raises(InvalidPlan, match="loop") as caught:
                verify(problem, plan)
            states = [state for state, _ in caught.value.run]
            assert states[0] == 0
            assert states[-1] in states[:-1]
            assert all(graph.has_edge(*pair) for pair in pairwise(states))
    assert len(verdicts) == 3


@pytest.mark.parametrize(
    ("table", "fault", "last"),
    [
        ({0: {"a": [1]}, 1: {"b": [2, 3]}, 3: {}}, "does not cover the state 3", (3, None)),
        ({0: {"a": [1]}, 1: {"c": [2]}}, "b is not applicable in the state 1", (1, "b")),
        ({0: {"a": [1]}, 1: {"b": [2]}, 2: {}}, "stops in the state 2", (2, None)),
        ({0: {"a": [1]}, 1: {"b": []}}, "b has no outcome", (1, "b")),
    ],
)
def test_the_problem_decides_and_not_what_the_plan_remembers(table, fault, last):
    plan = first_choices(Table({0: {"a": [1]}, 1: {"b": [2]}, 3: {}}))
    with pytest.raises(InvalidPlan, match=fault) as caught:
        verify(Table(table), plan)
    assert (caught.value.run[0], caught.value.run[-1]) == ((0, "a"), last)
    assert "do a" in str(caught.value)


def test_another_guarantee_can_be_asked_for():
    problem = Table({0: {"retry": [0, 1]}})
    with pytest.raises(InvalidPlan, match="not strong"):
        verify(problem, first_choices(problem, "strong-cyclic"), guarantee="strong")


def test_retries_do_not_count_where_the_world_is_not_fair():
    problem = Table({0: {"retry": [0, 1]}})
    problem.strong_only = "an opponent picks the outcome"
    with pytest.raises(InvalidPlan, match="not strong"):
        verify(problem, first_choices(problem, "strong-cyclic"))


def test_a_result_is_not_a_plan():
    with pytest.raises(UsageError, match="Result"):
        verify(ErraticVacuum(), solve(ErraticVacuum()))


def test_a_run_through_long_states_shows_what_changes():
    clutter = " ".join(f"(clutter-{number})" for number in range(40))
    task = parse_pddl(
        f"""(define (domain d) (:predicates (lit) (won) {clutter})
        (:action light :effect (lit)) (:action win :effect (won))
        (:action tidy :effect (and {clutter.replace("(", "(not (").replace(")", "))")})))""",
        f"(define (problem p) (:domain d) (:init {clutter}) (:goal (won)))",
    )
    light = next(action for action in task.actions(task.initial) if action == "(light)")
    with pytest.raises(InvalidPlan, match=r"do \(light\)\n  then \(lit\)\n"):
        verify(task, Plan.from_policy(task, "strong", lambda state: light))


class Alternating(StepTable):
    """Takes its two actions in turn, which no policy without memory can do."""

    def __init__(self, problem, first):
        super().__init__(problem, ())
        self.first = first

    def start(self):
        return self.first

    def act(self, memory, observation):
        return ("wait", "go")[memory], 1 - memory


def test_a_policy_with_memory_is_judged_on_pairs_of_a_state_and_a_memory():
    problem = Table({0: {"wait": [0], "go": [1]}, 1: {"wait": [1], "go": [2]}})
    for first, steps in (0, 4), (1, 3):
        plan = Plan("strong", Alternating(problem, first))
        assert verify(problem, plan).depth == steps  # a state comes twice, but that is no loop
        assert evaluate(problem, plan).expected_cost == steps
        assert evaluate(problem, plan, runs=5).expected_cost == steps
    with pytest.raises(InvalidPlan, match="loop") as caught:
        verify(
            circle := Table({0: {"wait": [0], "go": [0]}}), Plan("strong", Alternating(circle, 0))
        )
    run = ((0, "wait"), (0, "go"), (0, "wait"))
    assert caught.value.run == pickle.loads(pickle.dumps(caught.value)).run == run

"""Every form of plan acts and is drawn through the one interface of `Policy`."""

import pickle
import random
from itertools import product

import pytest

from domains import ErraticVacuum, SlipperyVacuum
from planner import (
    BeliefProblem,
    Executor,
    GoalReached,
    Problem,
    StateNotCovered,
    load_plan,
    parse_pddl,
    solve,
    verify,
)
from planner.plans.policies.graph import equal_nodes
from planner.plans.policies.steps import GOAL
from tests.support.plans import TYRES_DOMAIN, TYRES_PROBLEM


class Ladder(Problem):
    """Each try may fail. Its actions are lists, which cannot be hashed."""

    initial = 0

    def actions(self, state):
        return [["climb"]] if state < 2 else []

    def results(self, state, action):
        return [state, state + 1]

    def is_goal(self, state):
        return state == 2


@pytest.mark.parametrize("strategy", ["bfs", "replan"])
def test_steps_and_rules_act_as_their_graph_says_and_keep_no_memory(strategy):
    policy = solve(parse_pddl(TYRES_DOMAIN, TYRES_PROBLEM), strategy=strategy).plan.policy
    steps = policy.graph().steps
    assert len(steps) > 3
    for state, action, branches in steps:
        assert policy.act("memory", state) == (action, "memory")
        for outcome in [outcome for outcome, _, target in branches if target == GOAL]:
            with pytest.raises(GoalReached):
                policy.act(None, outcome)


def test_a_controller_remembers_its_node():
    problem = BeliefProblem(Ladder(), [0], lambda state: state)
    plan = solve(problem, guarantee="strong-cyclic").plan
    policy, memories = plan.policy, [plan.policy.start()]
    for percept in None, 0, 1, 1:
        action, memory = policy.act(memories[-1], percept)
        assert action == ["climb"]
        memories.append(memory)
    assert memories == [None, 0, 0, 1, 1]
    with pytest.raises(GoalReached):
        policy.act(1, 2)
    with pytest.raises(StateNotCovered, match="Executor"):
        plan.action(frozenset([0, 1]))


def test_controllers_that_differ_only_in_their_percepts_are_not_equal():
    plans = [
        solve(BeliefProblem(SlipperyVacuum(), [1], percept), guarantee="strong-cyclic").plan
        for percept in (int, int, str)
    ]
    assert plans[0].steps == plans[2].steps
    assert plans[0] == plans[1] != plans[2]


def test_a_graph_has_the_same_odds_with_and_without_the_problem(tmp_path):
    plan = solve(SlipperyVacuum(), objective="expected-cost").plan
    plan.save(tmp_path / "plan.json")
    for each in plan, load_plan(tmp_path / "plan.json"):
        graph = each.policy.graph()
        nodes = range(len(graph.steps))
        assert [graph.value(node) for node in nodes] == pytest.approx([4, 3, 1])
        assert [graph.chances(node) for node in nodes] == [[1], [0.5, 0.5], [1]]
        assert pickle.loads(pickle.dumps(Executor(each))).step(1) == "Suck"


def test_a_plan_binds_to_a_twin_of_its_problem_without_keys():
    class Opaque(ErraticVacuum):
        def actions(self, state):
            return [[action] for action in super().actions(state)]

        def results(self, state, action):
            return super().results(state, action[0])

    twin = Opaque()
    executor = Executor(solve(Opaque()).plan, twin)
    assert (executor.plan.problem, executor.step(1)) == (twin, ["Suck"])
    assert verify(twin, executor.plan).worst_cost == 3


def test_nodes_are_equal_just_if_they_act_alike_on_every_run():
    merges = 0
    for seed in range(300):
        rng = random.Random(seed)
        count = rng.randint(1, 5)
        kinds = rng.choices("aab", k=count)
        edges = [[(label, rng.randrange(GOAL, count)) for label in (0, 1)] for _ in kinds]

        def trace(node, labels, kinds=kinds, edges=edges):
            for label in labels:
                yield GOAL if node == GOAL else kinds[node]
                node = GOAL if node == GOAL else edges[node][label][1]

        runs = list(product((0, 1), repeat=count + 1))
        traces = [[list(trace(node, run)) for run in runs] for node in range(count)]
        classes = equal_nodes(kinds, edges, 100) or range(count)
        for one, other in product(range(count), repeat=2):
            assert (classes[one] == classes[other]) == (traces[one] == traces[other]), seed
            merges += one < other and classes[one] == classes[other]
    assert merges > 10

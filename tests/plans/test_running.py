"""No executor, loaded plan or export gives an action from which the guarantee fails.

Each is driven through random observations and updates. From wherever it acts, an oracle that shares
nothing with the package follows it through every outcome.
"""

import copy
import json
import random
import re
import warnings
from collections import Counter
from functools import partial

import pytest

from planner import (
    BeliefProblem,
    Executor,
    GaveUp,
    InvalidPlan,
    StateNotCovered,
    parse_pddl,
    solve,
)
from planner.checking import coverage
from planner.transforms import reductions
from tests.support.pddl_oracle import Oracle
from tests.support.random_hidden import Hidden
from tests.support.random_models import Drawn
from tests.support.random_pddl import random_task
from tests.support.random_problems import Table, random_problem

WAYS = [
    {"guarantee": "strong-cyclic"},
    {"guarantee": "strong"},
    {"guarantee": "strong-cyclic", "strategy": "bfs"},
    {"guarantee": "best-effort"},
    {"objective": "expected-cost"},
]


@pytest.fixture(autouse=True)
def quiet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings(action="ignore"):
        yield


def judge(graph, goals, first, guarantee):
    """`graph` has the next nodes of each node that acts, and none where the agent gives up."""

    def closure(ends, enough):
        done = set(ends)
        while more := {
            n for n, to in graph.items() if n not in done and to and enough(x in done for x in to)
        }:
            done |= more
        return done

    acting = {node for node in graph if graph[node]}
    assert acting <= closure(goals, any), "it acts where it cannot arrive"
    assert guarantee == "best-effort" or acting == graph.keys(), "it gives up"
    assert guarantee != "strong" or first in closure(goals, all), "it can loop"


def follow(step, first, is_goal, outcomes, guarantee):
    """Whether the agent acts in the first state. If so, it must keep its guarantee from there."""
    graph, goals, todo = {}, set(), [first]
    for state in todo:
        if state in graph or state in goals:
            continue
        try:
            action = step(state)
        except (StateNotCovered, LookupError) as error:
            if state == first:
                return False
            if not isinstance(error, GaveUp) and "gives up" not in str(error):
                raise
            graph[state] = []
            continue
        assert (action is None) == bool(is_goal(state))
        if action is None:
            goals.add(state)
        else:
            graph[state] = outcomes(state, action)
            assert graph[state], f"{action} does not apply"
            todo += graph[state]
    judge(graph, goals, first, guarantee)
    return True


def agents(plan, problem):
    """Those that take updates, and those that have only the file."""
    plan.save("plan.json")
    export = {}
    exec(plan.to_python(), export)
    document = json.loads(plan.to_json())
    with open("bare.json", "w") as bare:  # as an early release, or another planner, writes it
        json.dump({k: v for k, v in document.items() if k not in ("proof", "world")}, bare)
    bound = [Executor(plan), Executor("plan.json", problem), Executor("bare.json", problem)]
    return [*bound, Executor(plan, replan=solve)], [Executor("plan.json"), export["Agent"]()]


def updated(executors, problem):
    for executor in executors:
        try:
            executor.update(problem)
        except InvalidPlan:
            continue


@pytest.fixture(params=["as they come", "as large plans"])
def sizes(request, monkeypatch):
    if request.param == "as large plans":
        monkeypatch.setattr(reductions, "MOST_STEPS", 0)
        monkeypatch.setattr(coverage, "FEW_STATES", 0)


def as_truths(atoms, facts):
    return dict.fromkeys(atoms, False) | dict.fromkeys(facts, True)


def test_plans_of_pddl_tasks(sizes):
    acted = Counter()
    for seed in range(45):
        rng, (domain, problem) = random.Random(seed), random_task(seed)
        task, oracle = parse_pddl(domain, problem, lenient=True), Oracle(domain, problem)
        if (plan := solve(task, **WAYS[seed % len(WAYS)]).plan) is None:
            continue
        bound, alone = agents(plan, task)
        places = re.search(r":constants (.*) - place", domain)[1].split()
        atoms = sorted(
            {atom for state in oracle.graph for atom in state} | {"(s0)", "(p0)", "(p1)"}
        )
        atoms = [atom for atom in atoms if not oracle._is_derived(atom)]
        atoms += [f"(link {a} {b})" for a in places for b in places]

        def outcomes(state, action):
            options = oracle.options(state)  # noqa: B023
            schema = getattr(action, "schema", None)
            found = [
                to for (name, k), to in options.items() if name == action and schema in (None, k)
            ]
            return list(found[0]) if found else []

        # An action's name alone does not tell which of two schemas is meant.
        alone = [] if any(action.schema is not None for action in task.ground.actions) else alone
        start = oracle.initial
        for turn in range(7):
            spelled = rng.choice([set, iter, partial(as_truths, atoms)])
            for agent in bound + alone:

                def step(state, agent=agent, spelled=spelled):
                    return agent.step(spelled(state))

                did = follow(step, start, oracle.is_goal, outcomes, plan.guarantee)
                assert did or turn or plan.guarantee == "best-effort", seed
                acted[agent in alone, turn > 0, did] += 1
            basic = {x for x in rng.choice(sorted(oracle.graph, key=sorted)) if x in atoms}
            changed = basic ^ set(rng.sample(atoms, rng.choice([0, 1, 1, 2])))
            # A static predicate of which no fact is listed counts as unchanged.
            listed = all(
                any(x.startswith(head) for x in changed) for head in ("(link", "(good", "(mark")
            )
            start = oracle._close(frozenset(changed)) if listed else oracle.initial
            if turn == 3 and listed:
                goal = f"(and {' '.join(rng.sample(atoms, 1))})"
                task = task.replace(initial=changed, goal=goal)
                oracle, alone = Oracle(*task.to_pddl()), []
                updated(bound, task)
    assert min(acted[is_alone, True, did] for is_alone in (0, 1) for did in (0, 1)) > 10, acted


def test_plans_of_models(sizes):
    acted = Counter()
    for seed in range(60):
        rng, truth = random.Random(seed), Drawn(seed)
        model, at = truth.model()
        if not any(truth.goal(truth.some_state()) for _ in range(20)):
            continue
        task = model.task(truth.goal(at))
        if (plan := solve(task, **WAYS[seed % len(WAYS)]).plan) is None:
            continue
        bound, alone = agents(plan, task)
        for turn in range(8):
            start = truth.some_state() if turn else truth.initial

            def outcomes(state, action, truth=truth):
                applies = str(action) in truth.actions(state)
                return [to for to, _ in truth.chances(state, str(action))] if applies else []

            for agent in bound + alone:

                def step(state, agent=agent, truth=truth):
                    return agent.step(truth.as_dict(state))

                did = follow(step, start, truth.is_goal, outcomes, plan.guarantee)
                assert did or turn or plan.guarantee == "best-effort", seed
                acted[agent in alone, did] += 1
            if turn in (3, 5):  # another model: its values in another order, and an action changed
                truth, alone = copy.copy(truth), []
                truth.moves = truth.moves | {rng.choice(sorted(truth.moves)): truth.move()}
                truth.kinds = [k[::-1] if isinstance(k[0], str) else k for k in truth.kinds]
                truth.initial = truth.some_state()
                model, at = truth.model()
                updated(bound, model.task(truth.goal(at)))
    assert min(acted[is_alone, did] for is_alone in (0, 1) for did in (0, 1)) > 10, acted


def test_plans_of_plain_problems():
    acted = Counter()
    for seed in range(150):
        rng, problem = random.Random(seed), random_problem(seed)
        problem.estimates = {}
        if (plan := solve(problem, **WAYS[seed % len(WAYS)]).plan) is None:
            continue
        bound, alone = agents(plan, problem)
        for turn in range(8):
            start = rng.choice(list(problem.moves)) if turn else problem.initial

            def outcomes(state, action, moves=problem.moves):
                return list(moves[state].get(action, ()))

            for agent in bound + alone:
                did = follow(agent.step, start, problem.is_goal, outcomes, plan.guarantee)
                assert did or turn or plan.guarantee == "best-effort", seed
                acted[agent in alone, did] += 1
            if turn in (3, 5):
                state, other = rng.choices(list(problem.moves), k=2)
                moves = problem.moves | {state: problem.moves[other]}
                problem, alone = Table(moves, problem.goals, rng.choice(list(moves))), []
                updated(bound, problem)
    assert min(acted[is_alone, did] for is_alone in (0, 1) for did in (0, 1)) > 10, acted


def as_atoms(seen):
    return {f"({atom})" for atom in seen}


def follow_percepts(agent, action, belief, truth, guarantee, spelled):
    """Follow the agent, which has just given this action, from each state that may be true."""

    def place(agent):
        return agent._place.node if isinstance(agent, Executor) else agent._node

    graph, goals = {None: []}, set()
    todo = [(None, agent, action, state) for state in belief]
    for source, agent, action, state in todo:
        graph[source].append(node := (place(agent), state))
        if action is None:
            assert truth.is_goal(state)
            goals.add(node)
        elif node not in graph:
            graph[node] = []
            steps = truth.after(state, str(action))
            assert steps is not None, f"{action} does not apply"
            for after, seen in steps:
                twin = copy.copy(agent)
                todo.append((node, twin, twin.observe(spelled(seen)), after))
    judge(graph, goals, None, guarantee)


def test_plans_for_hidden_facts():
    counts = Counter()
    for seed in range(260):
        rng, truth = random.Random(seed), Hidden(seed)
        if not truth.starts():
            continue
        task = parse_pddl(truth.pddl(), lenient=True)
        plan = solve(task, guarantee=rng.choice(["strong", "strong-cyclic"])).plan
        if plan is None or not len(plan) or plan.policy.controller is None:
            continue
        bound, alone = agents(plan, task)
        goal = truth.goal
        for agent in bound + alone:
            truth.goal, belief, action = goal, truth.starts(), agent.start()
            while action is not None and counts[seed, id(agent)] < 6:
                counts[seed, id(agent)] += 1
                follow_percepts(agent, action, belief, truth, plan.guarantee, as_atoms)
                steps = [pair for state in belief for pair in truth.after(state, str(action))]
                possible = sorted({seen for _, seen in steps}, key=sorted)
                wrong = frozenset(truth.actions[str(action)][2][:1]) ^ possible[0]
                if wrong not in possible and agent in bound:
                    with pytest.raises(StateNotCovered):
                        agent.observe(as_atoms(wrong))
                    counts["refused"] += 1
                changes, seen = agent in bound and rng.random() < 0.5, rng.choice(possible)
                try:
                    if changes:
                        atom, true = rng.choice(truth.atoms), rng.random() < 0.5
                        truth.goal = [(atom, true)]
                        agent.update(task.replace(goal=f"({atom})" if true else f"(not ({atom}))"))
                    if changes and rng.random() < 0.5:
                        action = agent.start()  # the last action was not taken
                    else:
                        action = agent.observe(iter(as_atoms(seen)))
                        belief = {after for after, percept in steps if percept == seen}
                except (InvalidPlan, StateNotCovered):
                    assert changes, seed
                    break
                counts["resumed"] += changes
                assert action is not None or all(map(truth.is_goal, belief)), seed
    assert min(counts["refused"], counts["resumed"]) > 10, counts


class Blurred:
    """A plain problem whose agent sees only whether the state is even, as the oracle takes it."""

    def __init__(self, problem):
        self.problem, self.is_goal = problem, problem.is_goal

    def after(self, state, action):
        outcomes = self.problem.moves[state].get(action)
        return outcomes and [(to, to % 2) for to in outcomes]


def test_plans_for_beliefs_of_plain_problems():
    resumed = 0
    for seed in range(300):
        rng, world = random.Random(seed), random_problem(seed, 8)
        world.estimates = {}
        belief = start = {0, 2} & set(world.moves)
        plan = solve(BeliefProblem(world, start, lambda state: state % 2)).plan
        if plan is None or not len(plan):
            continue
        agent = Executor(plan, replan=solve)
        action = agent.start()
        for _ in range(4):
            follow_percepts(agent, action, belief, Blurred(world), plan.guarantee, int)
            if action is None:
                break
            steps = [pair for state in belief for pair in Blurred(world).after(state, action)]
            seen = rng.choice(sorted(steps))[1]
            belief, action = {to for to, percept in steps if percept == seen}, agent.observe(seen)
            if action is not None:
                world = Table(world.moves, rng.sample(sorted(world.moves), 2))
                try:
                    agent.update(BeliefProblem(world, start, lambda state: state % 2))
                except InvalidPlan:
                    break
                action, resumed = agent.start(), resumed + 1
    assert resumed > 5

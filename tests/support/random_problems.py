"""Small random AND-OR graphs, and a brute-force oracle that shares nothing with search."""

import itertools
import math
import random

from planner import Problem

COST_SETS = [(1,), (0, 1), (0, 0, 0.1, 0.7), (0.1, 0.2, 0.3, 0.7), (1, 2, 5, 9), (0,), (1e-9, 1e9)]


class Table(Problem):
    """`moves[state][action]` maps each outcome to its cost."""

    def __init__(self, moves, goals, initial=0, estimates=None):
        self.moves, self.goals, self.initial = moves, set(goals), initial
        self.estimates = estimates or {}
        self.expanded = []

    def actions(self, state):
        self.expanded.append(state)
        return list(self.moves.get(state, ()))

    def results(self, state, action):
        return list(self.moves[state][action])

    def is_goal(self, state):
        return state in self.goals

    def cost(self, state, action, outcome):
        return self.moves[state][action][outcome]

    def heuristic(self, state):
        return self.estimates.get(state, 0)


def random_problem(seed, most_states=14):
    """Cyclic, with costs that differ by outcome and an admissible, inconsistent heuristic."""
    rng = random.Random(seed)
    size = rng.randint(2, most_states)
    costs = rng.choice(COST_SETS)
    reach = rng.choice([2, 4, size])

    def near(state):
        return min(size - 1, max(0, state + rng.randint(1 - reach, reach)))

    moves = {
        state: {
            f"a{action}": {near(state): rng.choice(costs) for _ in range(rng.choice([1, 2, 2, 3]))}
            for action in range(rng.choice([0, 1, 2, 2, 2, 3, 3, 3, 4]))
        }
        for state in range(size)
    }
    problem = Table(moves, {size - 1, rng.randrange(size) or size - 1})
    values, alive = strong_values(problem), cyclic_states(problem)
    for state in moves:
        if values[state] < math.inf:
            problem.estimates[state] = values[state] * rng.choice([0, rng.random(), 1])
        else:
            problem.estimates[state] = rng.choice([0, 3, 50, 7 if state in alive else math.inf])
    return problem


def strong_values(problem, unit=False):
    """Least worst-case costs, by value iteration from infinity."""
    values = {state: 0 if state in problem.goals else math.inf for state in problem.moves}
    for _ in problem.moves:
        before = dict(values)
        for state, actions in problem.moves.items():
            for outcomes in actions.values():
                worst = max((1 if unit else cost) + values[to] for to, cost in outcomes.items())
                values[state] = min(values[state], worst)
        if values == before:
            break
    return values


def cyclic_states(problem):
    """The states that have a strong-cyclic plan, by the textbook's nested fixpoint."""
    kept = set(problem.moves)
    while True:
        reaching = set(problem.goals)
        while more := {
            state
            for state in kept - reaching
            for outcomes in problem.moves[state].values()
            if kept.issuperset(outcomes) and not reaching.isdisjoint(outcomes)
        }:
            reaching |= more
        if reaching == kept:
            return kept
        kept = reaching


def policy_table(problem, action_of):
    """The problem with only the policy's actions, and only the states that those reach."""
    moves, todo = {}, [problem.initial]
    while todo:
        state = todo.pop()
        if state not in moves:
            moves[state] = {}
            action = None if state in problem.goals else action_of(state)
            if action is not None:
                moves[state][action] = problem.moves[state][action]
                todo += moves[state][action]
    return Table(moves, problem.goals & set(moves), problem.initial)


def every_policy(problem):
    states = list(problem.moves)
    for actions in itertools.product(*(problem.moves[state] or [None] for state in states)):
        yield policy_table(problem, dict(zip(states, actions, strict=True)).get)

"""Seeded processes with rewards, and their best values by methods that share no code with ours."""

import itertools
import math
import random
from fractions import Fraction

from planner import Problem


class Table(Problem):
    """`rows[state][action]` lists (outcome, chance, reward)."""

    initial = 0

    def __init__(self, rows, goals=()):
        self.rows, self.goals = rows, set(goals)

    def actions(self, state):
        return list(self.rows.get(state, ()))

    def chances(self, state, action):
        return [(to, float(chance)) for to, chance, _ in self.rows[state][action]]

    def reward(self, state, action, outcome):
        return next(reward for to, _, reward in self.rows[state][action] if to == outcome)

    def is_goal(self, state):
        return state in self.goals

    def moves(self, state):
        return {} if state in self.goals else self.rows.get(state, {})

    def reachable(self):
        states = [0]
        for state in states:
            outcomes = {to for row in self.moves(state).values() for to, _, _ in row}
            states += sorted(outcomes.difference(states))
        return states


def seeded(seed, most_states=12):
    """It may have gains, losses, free loops, goals and states with no action."""
    rng = random.Random(seed)
    size = rng.randint(1, most_states)
    rewards = rng.choice(
        [[0, 0, 1, 3], [0, 0, -1, -4], [0, 0, 0, 1, -1, -3, -5, 2], [0, -2, -7, 1]]
    )
    scale, rows = rng.choice([1, 1, 1 / 1024, 1000]), {}
    for state in range(size):
        rows[state] = {}
        for action in "abc"[: rng.choice([0, 1, 2, 2, 3, 3] if state else [2, 3])]:
            outcomes = rng.sample(range(size + 1), min(rng.choice([1, 1, 2, 3]), size))
            weights, is_free = [rng.choice([1, 1, 3, 20]) for _ in outcomes], rng.random() < 0.25
            rows[state][action] = [
                (to, Fraction(weight, sum(weights)), 0 if is_free else scale * rng.choice(rewards))
                for to, weight in zip(outcomes, weights, strict=True)
            ]
    return Table(rows, [size] if rng.random() < 0.7 else [])


def by_induction(table, discount, horizon):
    states, discount = table.reachable(), Fraction(discount)
    values = dict.fromkeys(states, Fraction(0))
    for _ in range(horizon):
        values = {
            state: max(
                [
                    sum([p * (Fraction(r) + discount * values[to]) for to, p, r in row])
                    for row in table.moves(state).values()
                ],
                default=0,
            )
            for state in states
        }
    return values


def by_linear_program(table, discount):
    from scipy.optimize import linprog

    states, rows, limits = table.reachable(), [], []
    for state in states:
        for row in table.moves(state).values():
            weights = {to: discount * float(p) for to, p, _ in row}
            rows.append([weights.get(x, 0) - (x == state) for x in states])
            limits.append(-float(sum([p * Fraction(r) for _, p, r in row])))
    ends = [(None, None) if table.moves(state) else (0, 0) for state in states]
    return dict(zip(states, linprog([1] * len(states), rows, limits, bounds=ends).x, strict=True))


def by_every_policy(table, discount=1):
    """The exact best total: inf if some policy gains for ever, and -inf if none has a total."""
    states, best = [x for x in table.reachable() if table.moves(x)], -math.inf
    for actions in itertools.product(*map(table.moves, states)):
        rows = {x: table.rows[x][action] for x, action in zip(states, actions, strict=True)}
        best = max(best, _policy_value(rows, Fraction(discount)))
    return best


def _policy_value(rows, discount):
    means = {x: sum([p * Fraction(r) for _, p, r in row]) for x, row in rows.items()}
    reach = {x: {to for to, _, _ in row} for x, row in rows.items()}
    for via, source in itertools.product(rows, rows):
        reach[source] |= reach[via] if via in reach[source] else set()
    caught = [x for x in rows if discount == 1 and all(x in reach.get(to, ()) for to in reach[x])]
    for state in [x for x in caught if means[x] > 0]:
        others = [x for x in reach[state] if x != state]
        onward = _solved(rows, means, others, 1)
        if means[state] + sum([p * onward.get(to, 0) for to, p, _ in rows[state]]) > 0:
            return math.inf
    if any(means[x] for x in caught if x in reach[0]):
        return -math.inf
    return _solved(rows, means, [x for x in rows if x not in caught], discount).get(0, 0)


def _solved(rows, means, states, discount):
    matrix = []
    for state in states:
        weights = {to: discount * p for to, p, _ in rows[state]}
        matrix.append([*[Fraction(x == state) - weights.get(x, 0) for x in states], means[state]])
    for place, pivot in enumerate(matrix):
        pivot[:] = [x / pivot[place] for x in pivot]
        for row in matrix:
            if row is not pivot:
                row[:] = [x - row[place] * y for x, y in zip(row, pivot, strict=True)]
    return {state: row[-1] for state, row in zip(states, matrix, strict=True)}

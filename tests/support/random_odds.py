"""Random graphs with odds, and two oracles that share nothing with the library."""

import itertools
import math
from fractions import Fraction
from random import Random

from planner import Problem


class Gamble(Problem):
    """`table[state][action]` lists (outcome, chance, cost). State 0 starts, and -1 is the goal."""

    initial = 0

    def __init__(self, table):
        self.table = table

    def actions(self, state):
        return range(len(self.table[state]))

    def chances(self, state, action):
        return [(outcome, float(chance)) for outcome, chance, _ in self.table[state][action]]

    def cost(self, state, action, outcome):
        return next(cost for each, _, cost in self.table[state][action] if each == outcome)

    def is_goal(self, state):
        return state == -1


def random_gamble(seed, size, rarest):
    """With free loops, traps, dead ends, and outcomes as rare as one in `rarest`."""
    rng = Random(seed)
    costs = rng.choice([[1], [0, 0, 1], [0, 1, 2, 7], [0], [1, 1000]])
    weights = rng.choice([[1], [1, 2, 5], [1, rarest], [1, math.isqrt(rarest), rarest]])
    table = {}
    for state in range(size):
        table[state] = []
        for _ in range(rng.choice([0, 1, 1, 2, 2, 2, 2, 2, 3, 3])):
            near = [*range(max(state - 3, 0), min(state + 4, size)), rng.randrange(size)]
            outcomes = set(rng.choices(near + [-1] * (state > size // 2), k=rng.randint(1, 3)))
            shares = {outcome: rng.choice(weights) for outcome in sorted(outcomes)}
            total = sum(shares.values())
            table[state].append(
                [(to, Fraction(share, total), rng.choice(costs)) for to, share in shares.items()]
            )
    return Gamble(table)


def solve_exactly(rows):
    """x[s] = constant + sum of weight * x[t], by Gauss-Jordan elimination in fractions."""
    rows = {state: [constant, dict(weights)] for state, (constant, weights) in rows.items()}
    for state, row in rows.items():
        scale = 1 / (1 - Fraction(row[1].pop(state, 0)))
        row[0], row[1] = row[0] * scale, {to: weight * scale for to, weight in row[1].items()}
        for other in rows.values():
            if share := other[1].pop(state, 0):
                other[0] += share * row[0]
                for to, weight in row[1].items():
                    other[1][to] = other[1].get(to, 0) + share * weight
    return {state: row[0] for state, row in rows.items()}


def policy_worth(table, policy):
    """Exactly: the chance of arriving, and the mean cost of the runs that do."""
    steps = {state: table[state][action] for state, action in policy.items() if action is not None}
    alive = {-1}
    for _ in steps:
        alive |= {state for state in steps if any(to in alive for to, _, _ in steps[state])}
    if 0 not in alive:
        return 0, math.inf
    inner = {s: {to: p for to, p, _ in steps[s] if to in alive - {-1}} for s in alive - {-1}}
    chance = solve_exactly(
        {s: (sum(p for to, p, _ in steps[s] if to == -1), inner[s]) for s in inner}
    )
    chance[-1] = 1
    spent = solve_exactly(
        {
            s: (sum(p * cost * chance.get(to, 0) for to, p, cost in steps[s]), inner[s])
            for s in inner
        }
    )
    return chance[0], spent[0] / chance[0]


def best_by_trying_all(table):
    """The greatest chance, and the least mean cost of arriving among the plans that have it."""
    options = [range(len(actions)) or [None] for actions in table.values()]
    worths = [policy_worth(table, dict(enumerate(each))) for each in itertools.product(*options)]
    return max(worths, key=lambda worth: (worth[0], -worth[1]))


def best_by_linear_program(table):
    """The greatest chance, and the least expected cost if that is 1."""
    from scipy.optimize import linprog

    def rows(sign):
        for state, actions in table.items():
            for outcomes in actions:
                row = [sign * (each == state) for each in table]
                for to, chance, _ in outcomes:
                    if to != -1:
                        row[to] -= sign * float(chance)
                yield row, outcomes

    def optimum(objective, constraints, bounds):
        left, right = zip(*constraints, ([0] * len(table), 0), strict=True)
        return linprog(objective, left, right, bounds=bounds).x

    arrivals = [(row, -sum(float(p) for to, p, _ in out if to == -1)) for row, out in rows(-1)]
    chances = optimum([1] * len(table), arrivals, (0, 1))
    sure = {-1} | {state for state in table if chances[state] > 1 - 1e-9}
    if 0 not in sure:
        return chances[0], math.inf
    prices = [
        (row, sum(float(p) * cost for _, p, cost in out))
        for row, out in rows(1)
        if all(to in sure for to, _, _ in out)
    ]
    return 1, optimum([-(state in sure) for state in table], prices, (0, None))[0]

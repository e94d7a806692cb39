"""Seeded random ground tasks with numbers, and their true values by brute force."""

from fractions import Fraction
from math import inf
from random import Random

from planner import Task
from planner.factored.derived import DerivedFacts, conjunction
from planner.factored.expressions import (
    Assignment,
    Expression,
    Number,
    chosen,
    combined,
    value_of,
    weighted_sum,
)
from planner.factored.ground import Effect, GroundAction, GroundTask, Outcome

FACTS, FENCE = 3, 4  # no action applies once a number is past the fence


def random_numeric_task(seed):
    """A task with few states. Odd seeds give any kind of expression, and even ones only sums."""
    random, wild = Random(seed), seed % 2
    halves = random.random() < 0.2
    numbers = (Number("(x)", denominator=1 + halves), Number("(y)"))
    derived = DerivedFacts(FACTS, FACTS, numbers)

    def constant(low, high):
        return Expression(random.randint(low, high))

    def term():
        number, kind = value_of(random.randrange(2)), random.random()
        if not wild or kind < 0.5:
            return number
        if kind < 0.8:
            then = number if kind < 0.55 else constant(1, 2)
            return chosen(condition(random.randint(1, 2), 0.1), then, Expression(0))
        other = random.choice([constant(1, 3), value_of(1)])
        return combined(random.choice(["*", "min", "max", "%", "//"]), number, other)

    def comparison():
        parts = [(term(), random.choice([1, 1, 1, -1, 2])) for _ in range(random.choice([1, 1, 2]))]
        sign = random.choice([">=", ">=", "<=", ">", "<", "==", "!="])
        return derived.comparison(weighted_sum(parts, random.randint(-4, 2)), sign)

    def condition(size, numeric=0.5):
        return conjunction(
            comparison() if random.random() < numeric else (random.randrange(2 * FACTS),)
            for _ in range(size)
        )

    def assignment(number, may_set):
        kind = random.random()
        if kind < 0.75:
            step = random.choice([1, 1, 1, 2, -1, -1])
            return Assignment(
                number, Expression(Fraction(step, 2) if halves > number else step), True
            )
        amount = constant(0, 3) if kind < 0.85 or (halves and number) else term()
        is_read = bool(amount.terms)
        return Assignment(number, amount, not may_set or (is_read and random.random() < 0.5))

    def change(may_set):
        facts = random.sample(range(FACTS), random.randint(0, 2))
        cut = random.randint(0, len(facts))
        made = [assignment(n, may_set) for n in range(2) if random.random() < 0.45]
        return tuple(facts[:cut]), tuple(facts[cut:]), tuple(made)

    def outcome(chance):
        adds, deletes, made = change(True)
        effects, when = (), condition(1)
        if random.random() < 0.2 and when is not None:
            more, fewer, also = change(False)
            effects = (Effect(when, more, fewer, 0, also),)
        extra = combined("max", term(), Expression(0)) if random.random() < 0.1 else None
        cost = random.randint(1, 3)
        return Outcome(adds, deletes, cost, effects, chance, assignments=made, extra_cost=extra)

    fence = [
        derived.comparison(weighted_sum([(value_of(n), side)], FENCE), ">=")
        for n in range(2)
        for side in (1, -1)
    ]
    actions = []
    for _ in range(random.randint(3, 6)):
        needs, count = (
            conjunction([condition(random.randint(0, 2)), *fence]),
            random.choice([1, 1, 2]),
        )
        if needs is not None:
            outcomes = tuple(outcome(1 / count) for _ in range(count))
            actions.append(GroundAction(f"(a{len(actions)})", None, len(actions), needs, outcomes))
    goal = condition(random.randint(1, 3), 0.8) or (0, 2)
    names = tuple(f"(p{fact})" for fact in range(FACTS))
    initial = tuple(fact for fact in range(FACTS) if random.random() < 0.4)
    start = (random.randint(0, 2), random.randint(0, 2))
    parts = ("d", "p", names, FACTS, FACTS, frozenset(), initial, goal, tuple(actions))
    return Task(derived.added_to(GroundTask(*parts, numbers=numbers, initial_numbers=start)))


def moves_of(task):
    """For each reachable state, each action's (next state, chance, cost) triples."""
    moves, todo = {}, [task.initial]
    while todo:
        state = todo.pop()
        if state not in moves:
            moves[state] = {a: task.transitions.odds(state, a) for a in task.actions(state)}
            todo += [after for odds in moves[state].values() for after, _, _ in odds]
    return moves


def luckiest_costs(task, moves, allowed=lambda action: True):
    """The cost of the cheapest path to a goal, from each state."""
    costs = {state: 0 if task.is_goal(state) else inf for state in moves}
    edges = [
        (state, task.transitions.apply(state, outcome), task.transitions.step_cost(state, outcome))
        for state in moves
        for action in filter(allowed, moves[state])
        for outcome in action.outcomes
    ]
    while better := [(s, cost + costs[t]) for s, t, cost in edges if cost + costs[t] < costs[s]]:
        for state, cost in better:
            costs[state] = min(costs[state], cost)
    return costs

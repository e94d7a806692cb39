"""Small ground tasks with numbers, at random and by hand, and their truth by brute force."""

from fractions import Fraction
from itertools import product
from math import inf
from random import Random

from planner import Task
from planner.factored.derived import DerivedFacts, conjunction
from planner.factored.expressions import (
    Assignment,
    Expression,
    Number,
    assignment,
    chosen,
    combined,
    value_of,
)
from planner.factored.ground import Effect, GroundAction, GroundTask, Outcome, holds

FACTS, TOP = 3, 4
SIGNS = ["<", "<=", ">=", ">=", ">=", ">", "==", "!="]


class Maker:
    """Collects the actions of a task. A plain number may stand for an expression."""

    def __init__(self, numbers, facts=FACTS):
        self.numbers, self.facts, self.actions = tuple(numbers), facts, []
        self.derived = DerivedFacts(facts, facts, self.numbers)

    def compare(self, left, sign, right):
        return self.derived.comparison(combine("-", left, right), sign)

    def action(self, name, needs, *outcomes):
        if (precondition := conjunction(needs)) is not None:
            self.actions.append(GroundAction(name, None, len(self.actions), precondition, outcomes))

    def task(self, start, goal, true=()):
        goal = conjunction(goal)
        goal = (2 * self.derived.new_fact("never"),) if goal is None else goal
        names = tuple(f"(p{n})" for n in range(self.facts))
        parts = ("d", "p", names, self.facts, self.facts, frozenset(), tuple(true), goal)
        ground = GroundTask(
            *parts, tuple(self.actions), numbers=self.numbers, initial_numbers=tuple(start)
        )
        return Task(self.derived.added_to(ground))


def combine(sign, left, right):
    operands = [x if isinstance(x, Expression) else Expression(x) for x in (left, right)]
    return combined(sign, *operands)


def shifting(amounts, adds=(), deletes=(), **fields):
    shifts = tuple(Assignment(n, Expression(amount), True) for n, amount in amounts.items())
    return Outcome(adds, deletes, assignments=shifts, **fields)


class _RandomTask(Maker):
    """Whatever is declared, the actions keep each number from 0 to `TOP`."""

    def __init__(self, seed, priced, draining):
        self.draining = draining  # the first number only falls
        self.random = random = Random(seed)
        self.priced, self.curved = priced, random.choice([0, 0, 0.3])
        bounds = [random.choice([(0, TOP), (0, TOP), (None, None), (0, None)]) for _ in "abc"]
        scales = [1, 1, random.choice([1, 1, 1, 1, 2, 2, 2, 0])]
        super().__init__([Number(f"(x{n})", *bounds[n], scales[n]) for n in range(3)])

    def literal(self):
        return (self.random.randrange(2 * FACTS),)

    def expression(self, numbers=3, depth=1):
        random = self.random
        if depth and random.random() < self.curved:
            one, other = self.expression(numbers, depth - 1), self.expression(numbers, 0)
            sign = random.choice(["*", "//", "%", "min", "max", "where", "where"])
            if sign == "where":
                return chosen(self.condition(0), one, other)
            return combine(sign, one, other if random.random() < 0.5 else random.randint(2, 3))
        total = value_of(random.randrange(numbers))
        if random.random() < 0.3:
            other = combine("*", random.choice([1, 1, 2]), value_of(random.randrange(numbers)))
            total = combine(random.choice("+-"), total, other)
        if depth and random.random() < 0.15:
            total = combine("+", total, chosen(self.literal(), Expression(1), Expression(0)))
        return total

    def condition(self, depth=1):
        random = self.random
        if random.random() < 0.5:
            return self.literal()
        if depth and random.random() < 0.15:
            return self.derived.disjunction([self.condition(0), self.condition(0)])
        return self.compare(self.expression(3, depth), random.choice(SIGNS), random.randint(0, 3))

    def change(self, number, guards):
        random, old = self.random, value_of(number)
        kind, is_fine = random.random(), self.numbers[number].denominator == 2
        if self.draining and number == 0:
            new = combine("-", old, 1)
        elif kind < 0.7:
            steps = [-2, -1, -1, 1, 1, *[Fraction(1, 2), Fraction(-3, 2)][: 2 * is_fine]]
            new = combine("+", old, random.choice(steps))
        elif kind < 0.85:
            new = Expression(random.randint(0, TOP))
        else:
            new = self.expression(2)
        if random.random() < 0.25:
            new = combine("max", 0, combine("min", new, TOP))
        else:
            guards += [self.compare(new, ">=", 0), self.compare(new, "<=", TOP)]
        return assignment(number, new)

    def outcome(self, guards, **fields):
        random = self.random
        facts = random.sample(range(FACTS), 2)
        adds, deletes = [(fact,) if random.random() < 0.4 else () for fact in facts]
        numbers = random.sample(range(3), 3)
        made = [self.change(number, guards) for number in numbers[: random.choice([0, 1, 1, 2])]]
        effects = []
        if random.random() < 0.2 and (when := self.condition()):
            more = (self.change(numbers[2], guards),) if random.random() < 0.7 else ()
            cost = random.choice([0, 3]) if self.priced else 0
            effects.append(Effect(when, (random.randrange(FACTS),), (), cost, more))
        if self.priced:
            fields["cost"] = random.choice([0, 0, 1, 2, 7])
            if random.random() < 0.3:
                fields["extra_cost"] = value_of(random.randrange(3))
        return Outcome(adds, deletes, conditional=tuple(effects), assignments=(*made,), **fields)

    def make(self):
        random = self.random
        for number in range(random.randint(5, 10)):
            guards = [self.condition() for _ in range(random.choice([0, 1, 1, 2]))]
            count = random.choice([1, 2, 2, 3])
            odds = [{"chance": 1 / count}] * count
            if self.priced and count == 2 and random.random() < 0.4:
                share = combine("/", combine("+", value_of(random.randrange(2)), 1), TOP + 2)
                odds = [
                    {"chance": 0.5, "varying_chance": x} for x in (share, combine("-", 1, share))
                ]
            outcomes = [self.outcome(guards, **fields) for fields in odds]
            self.action(f"(a{number})", guards, *outcomes)
        goal = [self.condition() for _ in range(random.randint(2, 3))]
        return self.task([random.randint(0, TOP) for _ in self.numbers], goal)


def random_task(seed, priced=False, draining=False):
    return _RandomTask(seed, priced, draining).make()


def all_states(task):
    """Those of a random task, reachable or not."""
    halves = [Fraction(n, 2) for n in range(2 * TOP + 1)]
    last = range(TOP + 1) if task.ground.numbers[2].denominator == 1 else halves
    for bits, *values in product(range(1 << FACTS), range(TOP + 1), range(TOP + 1), last):
        yield task.transitions.pack([n for n in range(FACTS) if bits >> n & 1], values)


def options_of(task, starts):
    """For each state that these reach, the next states of each action; none for a goal."""
    options, todo = {}, list(starts)
    while todo:
        if (state := todo.pop()) not in options:
            actions = [] if task.is_goal(state) else task.actions(state)
            options[state] = [task.results(state, action) for action in actions]
            todo += [after for results in options[state] for after in results]
    return options


def winning(task, options, guarantee):
    """The states that have a plan."""
    safe = set(options)
    while True:
        won, test = set(filter(task.is_goal, options)), all if guarantee == "strong" else any
        while fresh := [
            state
            for state in safe - won
            if any(safe.issuperset(x) and test(to in won for to in x) for x in options[state])
        ]:
            won.update(fresh)
        if won == safe or guarantee == "strong":
            return won
        safe = won


def matches(task, rule, state):
    values = task.numbers(state)
    return all(holds(state, literal) for literal in rule.condition) and all(
        low <= values[number] <= high for number, low, high in rule.ranges
    )


def check_rules(task, rules, states):
    """Each rule's certificate is true of each of the states that meets its condition."""
    for rule in rules:
        for number, low, high in rule.ranges:
            declared = task.ground.numbers[number]
            assert (low, high) != (-inf, inf)
            assert low != declared.low
            assert high != declared.high
        for state in states:
            if matches(task, rule, state):
                assert rule.action in task.actions(state)
                for outcome, target in enumerate(rule.targets):
                    after = task.apply(state, rule.action, outcome)
                    assert (
                        task.is_goal(after) if target < 0 else matches(task, rules[target], after)
                    )

"""A task of random_hidden.py under rules, by the definitions, and small random hidden models."""

import itertools
import random

from planner import Model, Outcome, where
from tests.support.random_rules import holds_on

BROKEN = "broken"


class Ruled:
    """What the oracles of random_hidden.py take. A state is the run so far, and its counts.

    `task.ways(state, action)` gives each outcome's state, percept, cost and whether it is a fault.
    Without a formula only the last state is kept. With one, runs are cut off at `longest` steps.
    """

    def __init__(self, task, faults=None, budget=None, formula=None, tests=(), longest=0):
        self.task, self.faults, self.budget, self.actions = task, faults, budget, task.actions
        self.formula, self.tests, self.longest = formula, tests, longest

    def starts(self):
        return frozenset([((state,), 0, 0) for state in self.task.starts()])

    def is_goal(self, whole):
        if whole == BROKEN or not self.task.is_goal(whole[0][-1]):
            return False
        return self.formula is None or holds_on(self.formula, whole[0], self.tests)

    def after(self, whole, action):
        if whole == BROKEN or (self.formula is not None and len(whole[0]) > self.longest):
            return None
        run, faults, spent = whole
        if (ways := self.task.ways(run[-1], action)) is None:
            return None
        ways = [way for way in ways if not (way[3] and faults == self.faults)]
        found = []
        for state, seen, _, _ in ways:
            alike = [way for way in ways if way[0] == state]
            cost = 0 if self.budget is None else spent + max(way[2] for way in alike)
            count = 0 if self.faults is None else faults + all(way[3] for way in alike)
            following = (state,) if self.formula is None else (*run, state), count, cost
            found.append((BROKEN if cost > (self.budget or 0) else following, seen))
        return found


class HiddenModel:
    """A random model, and its meaning in plain Python. A state is a tuple of values."""

    def __init__(self, seed):
        self.random = rng = random.Random(seed)
        kinds = [[False, True], ["a", "b", "c"], range(3), range(4), range(2)]
        self.domains = [rng.choice(kinds) for _ in range(3)]
        self.hidden = rng.sample(range(3), rng.choice([1, 2, 2]))
        self.model, self.variables, self.first = Model(), [], []
        for place, values in enumerate(self.domains):
            is_hidden = place in self.hidden
            first = rng.sample(values, rng.randint(1, len(values)) if is_hidden else 1)
            initial = first if is_hidden else first[0]
            made = self.model.variable(f"v{place}", values, initial, hidden=is_hidden)
            self.variables.append(made)
            self.first.append(first)
        self.assumed = lambda state: True
        if rng.random() < 0.4:
            (one, holds), (other, too) = self.test(self.hidden), self.test()
            self.assumed = lambda state: holds(state) or too(state)
            self.model.assume(one | other)
        self.actions = {f"act {n}": self._action(f"act {n}") for n in range(rng.randint(4, 7))}
        self.goal, self.is_goal = self.test()

    def test(self, places=range(3)):
        """A condition, and the same as a function."""
        rng = self.random
        place, other = rng.choice(places), rng.randrange(3)
        x, value = self.variables[place], rng.choice(self.domains[place])
        if all(isinstance(self.domains[n], range) for n in (place, other)) and rng.random() < 0.5:
            return x + self.variables[other] > value, lambda s: s[place] + s[other] > value
        if rng.random() < 0.3:
            return x != value, lambda s: s[place] != value
        return x == value, lambda s: s[place] == value

    def _value(self, place):
        rng, values, x = self.random, self.domains[place], self.variables[place]
        other, value, kind = rng.randrange(3), rng.choice(values), rng.random()
        if kind < 0.25 and isinstance(values, range):
            return (x + 1) % len(values), lambda s: (s[place] + 1) % len(values)
        if kind < 0.5 and other != place and self.domains[other] == values:
            return self.variables[other], lambda s: s[other]
        if kind < 0.65:
            condition, holds = self.test()
            return where(condition, value, x), lambda s: value if holds(s) else s[place]
        return value, lambda s: value

    def _action(self, name):
        rng, outcomes, meanings = self.random, {}, []
        when = [self.test() for _ in range(rng.choice([0, 1, 1]))]
        for number in range(rng.choice([1, 1, 2, 3])):
            news = {n: self._value(n) for n in rng.sample(range(3), rng.choice([0, 1, 1, 2]))}
            (dear, is_dear), (able, is_able) = self.test(), self.test()
            extra, varies = rng.random() < 0.2, number == 1 and rng.random() < 0.4
            is_fault = number > 0 and rng.random() < 0.7
            cost = rng.choice([1, 1, 2])
            outcomes[f"end {number}"] = Outcome(
                {self.variables[n]: new for n, (new, _) in news.items()},
                where(able, 0.25, 0) if varies else None,
                where(dear, cost + 1, cost) if extra else cost,
                is_fault,
            )
            meanings.append((news, is_able if varies else None, cost, extra and is_dear, is_fault))
        shown = {f"v{n}": (self.variables[n], lambda s, n=n: s[n]) for n in self.hidden}
        shown = {x: pair for x, pair in {**shown, "it": self.test()}.items() if rng.random() < 0.25}
        observe = {x: each for x, (each, _) in shown.items()}
        self.model.action(name, [x for x, _ in when], outcomes=outcomes, observe=observe)
        return [holds for _, holds in when], meanings, {x: get for x, (_, get) in shown.items()}

    def starts(self):
        return frozenset(filter(self.assumed, itertools.product(*self.first)))

    def ways(self, state, action):
        needs, outcomes, shown = self.actions[action]
        if not all(holds(state) for holds in needs):
            return None
        found = []
        for news, is_able, cost, is_dear, is_fault in outcomes:
            if is_able is None or is_able(state):
                after = tuple(news[n][1](state) if n in news else x for n, x in enumerate(state))
                seen = {f"v{n}": x for n, x in enumerate(after) if n not in self.hidden}
                seen |= {name: get(after) for name, get in shown.items()}
                price = cost + bool(is_dear and is_dear(state))
                found.append((after, tuple(seen.items()), price, is_fault))
        return found

    def after(self, state, action):
        ways = self.ways(state, action)
        return ways and [way[:2] for way in ways]


def verdict_of(task, new_agent, percept_of):
    """The guarantee that an export's `Agent` keeps from every start, or None."""
    agent = new_agent()
    first, edges = (agent.start(), agent._node), {}
    todo = [(*first, state) for state in task.starts()]
    for place in todo:
        if place in edges:
            continue
        action, node, state = place
        steps = [] if action is None else task.after(state, action)
        if steps is None or (action is None and not task.is_goal(state)):
            return None
        edges[place] = []
        for following, seen in steps:
            agent._node = node
            try:
                edges[place].append((agent.observe(percept_of(seen)), agent._node, following))
            except LookupError:
                return None
        todo += edges[place]
    for name, enough in ("strong", all), ("strong-cyclic", any):
        done = {place for place in edges if place[0] is None}
        while more := {p for p in edges.keys() - done if enough(to in done for to in edges[p])}:
            done |= more
        if len(done) == len(edges):
            return name
    return None

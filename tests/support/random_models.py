"""One random task, both as a `Model` and as a plain `Problem` over tuples."""

import operator
import random

from planner import Model, Outcome, Problem

KINDS = [(False, True), ("red", "green"), ("red", "green", "Blue (2)"), (0, 1), range(-1, 5)]
BY_SIZE = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


class Drawn(Problem):
    """Each formula is a function of the values, which may be real ones or variables."""

    def __init__(self, seed, first=range(4), kinds=KINDS):
        self.rng = rng = random.Random(seed)
        self.kinds = [first, *[rng.choice(kinds) for _ in range(rng.randint(1, 3))]]
        self.names = ["level", "Not", "a b", "a-b"][: len(self.kinds)]
        self.numbers = [i for i, kind in enumerate(self.kinds) if type(kind[0]) is int]
        self.goal = self.condition(2)
        self.initial = min([self.some_state() for _ in range(8)], key=self.goal)
        self.moves = {f"Move {number}": self.move() for number in range(rng.randint(3, 7))}

    def some_state(self):
        return tuple(map(self.rng.choice, self.kinds))

    def number(self):
        one, other = self.rng.choices(self.numbers, k=2)
        step = self.rng.choice([-1, 1, 2])
        return self.rng.choice(
            [lambda at: at[one], lambda at: step + at[one], lambda at: at[one] - at[other] * step]
        )

    def condition(self, depth):
        rng = self.rng
        if depth and rng.random() < 0.6:
            one, other = self.condition(depth - 1), self.condition(depth - 1)
            join = rng.choice([operator.and_, operator.and_, operator.or_, _but_not])
            return lambda at: join(one(at), other(at))
        if rng.random() < 0.3:
            one, other, compare = self.number(), self.number(), rng.choice(BY_SIZE)
            return lambda at: compare(one(at), other(at))
        place = rng.randrange(len(self.kinds))
        value = rng.choice(self.kinds[place])
        compare = rng.choice(BY_SIZE if place in self.numbers else BY_SIZE[:2])
        return lambda at: compare(at[place], value)

    def move(self):
        rng, needs, ways = self.rng, [self.condition(1)] * self.rng.randint(0, 1), []
        weights = [rng.randint(1, 3) for _ in range(rng.randint(1, 3))]
        for weight in weights:
            effect = {}
            for place in rng.sample(range(len(self.kinds)), rng.randint(0, 2)):
                kind = self.kinds[place]
                twins = [i for i, other in enumerate(self.kinds) if other is kind and i != place]
                if place in self.numbers and rng.random() < 0.5:
                    effect[place] = new = self.number()
                    needs.append(lambda at, n=new, k=kind: (n(at) >= k[0]) & (n(at) <= k[-1]))
                elif twins:
                    effect[place] = operator.itemgetter(twins[0])
                else:
                    effect[place] = lambda _, value=rng.choice(kind): value  # noqa: B008
            ways.append((effect, weight / sum(weights)))
        return needs, ways, rng.randint(1, 4)

    def model(self):
        model = Model("Drawn at random")
        at = [*map(model.variable, self.names, self.kinds, self.initial)]
        for name, (needs, ways, cost) in self.moves.items():
            outcomes = {
                f"way {number}": Outcome({at[i]: new(at) for i, new in effect.items()}, chance)
                for number, (effect, chance) in enumerate(ways)
            }
            model.action(name, when=[need(at) for need in needs], outcomes=outcomes, cost=cost)
        return model, at

    def as_dict(self, state):
        return dict(zip(self.names, state, strict=True))

    def actions(self, state):
        return [
            name for name, (needs, *_) in self.moves.items() if all(need(state) for need in needs)
        ]

    def chances(self, state, action):
        found = {}
        for effect, chance in self.moves[action][1]:
            after = tuple([effect[i](state) if i in effect else x for i, x in enumerate(state)])
            found[after] = found.get(after, 0) + chance
        return list(found.items())

    def cost(self, state, action, outcome):
        return self.moves[action][2]

    def is_goal(self, state):
        return self.goal(state)


def _but_not(one, other):
    return one & ((not other) if type(other) is bool else ~other)

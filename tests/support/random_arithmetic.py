"""Random tasks with all the arithmetic of a `Model`, which plain Python can compute too."""

import operator
from fractions import Fraction

import planner
from planner import Model, Outcome
from tests.support.random_models import BY_SIZE, Drawn

KINDS = [
    (False, True),
    ("red", "green", "blue"),
    (0, 1),
    range(-2, 3),
    range(6, -1, -2),
    (1, 2, 5),
    range(3),
]


def _either(symbolic, plain):
    def apply(*parts):
        flat = [x for part in parts for x in (part if isinstance(part, list) else [part])]
        is_plain = all(isinstance(x, int | str | Fraction) for x in flat)
        return (plain if is_plain else symbolic)(*parts)

    return apply


where = _either(planner.where, lambda test, then, other: then if test else other)
count = _either(planner.count, sum)
minimum, maximum = _either(planner.minimum, min), _either(planner.maximum, max)


class Computing(Drawn):
    """With `guarded`, each precondition keeps the action's results in range."""

    def __init__(self, seed, guarded=True):
        self.guarded = guarded
        if seed % 4:
            super().__init__(seed, kinds=KINDS)
        else:  # arithmetic with no number in the state
            super().__init__(seed, (0, 1, 3), [*KINDS[:2], (1, 2, 5)])

    def number(self, depth=2):
        rng = self.rng
        if not depth or rng.random() < 0.35:
            place, step = rng.choice(self.numbers), rng.choice([0, 0, -1, 1, 2])
            return lambda at: at[place] + step
        one, other = self.number(depth - 1), self.number(depth - 1)
        tests, divisor = [self.test() for _ in range(3)], rng.choice([-3, -2, 2, 3])
        return rng.choice(
            [
                lambda at: one(at) - other(at),
                lambda at: one(at) * other(at),
                lambda at: one(at) // divisor,
                lambda at: one(at) % divisor,
                lambda at: one(at) // (2 * abs(other(at)) + 1),
                lambda at: 7 % (-1 - maximum(other(at), 0)),
                lambda at: minimum(one(at), other(at), 3),
                lambda at: maximum([one(at), 0]),
                lambda at: where(tests[0](at), one(at), other(at)),
                lambda at: count([test(at) for test in tests]),
            ]
        )

    def test(self):
        place = self.rng.randrange(len(self.kinds))
        value = self.rng.choice(self.kinds[place])
        compare = self.rng.choice(BY_SIZE if place in self.numbers else BY_SIZE[:2])
        return lambda at: compare(at[place], value)

    def new_value(self, place, needs):
        rng, kind, test = self.rng, self.kinds[place], self.condition(0)
        one, other = rng.choices(kind, k=2)
        if place in self.numbers and rng.random() < 0.7:
            new = self.number()
            if self.guarded:
                needs.append(lambda at: _among(new(at), kind))
            return new
        return rng.choice([lambda _: one, lambda at: where(test(at), one, other)])

    def move(self):
        rng, needs = self.rng, [self.condition(1)] * self.rng.randint(0, 1)
        share, price = self.number(1), self.number(1)
        chances = rng.choice(
            [
                [lambda _: 1],
                [lambda _: Fraction(1, 4), lambda _: None],
                [lambda at: _clamped(share(at)) * Fraction(1, 3), lambda _: None],
                [
                    lambda at: _clamped(share(at)) * Fraction(1, 4),
                    lambda _: Fraction(1, 4),
                    lambda at: (3 - _clamped(share(at))) * Fraction(1, 4),
                ],
            ]
        )
        ways = []
        for chance in chances:
            places = rng.sample(range(len(self.kinds)), rng.randint(0, 2))
            ways.append(({place: self.new_value(place, needs) for place in places}, chance))
        unit = rng.choice([1, Fraction(1, 2)])
        return needs, ways, rng.choice([lambda _: 2, lambda at: 1 + unit * abs(price(at))])

    def model(self):
        model = Model("Computing")
        at = [*map(model.variable, self.names, self.kinds, self.initial)]
        for name, (needs, ways, cost) in self.moves.items():
            outcomes = {
                f"way {n}": Outcome({at[i]: new(at) for i, new in effect.items()}, chance(at))
                for n, (effect, chance) in enumerate(ways)
            }
            model.action(name, [need(at) for need in needs], outcomes=outcomes, cost=cost(at))
        return model, at

    def chances(self, state, action):
        found, left = {}, 1
        for effect, stated in self.moves[action][1]:
            chance = left if stated(state) is None else stated(state)
            left -= chance
            if chance:
                after = tuple([effect[i](state) if i in effect else x for i, x in enumerate(state)])
                found[after] = found.get(after, 0) + float(chance)
        return list(found.items())

    def cost(self, state, action, outcome):
        return float(self.moves[action][2](state))


def _clamped(value):
    return minimum(maximum(value, 0), 3)


def _among(value, kind):
    if isinstance(value, int):
        return value in kind
    return (
        operator.and_(value >= min(kind), value <= max(kind))
        if kind == range(3)
        else value.among(kind)
    )

"""Games whose true values are known, for testing Monte Carlo search."""

from planner import Game, Player


class RandomGame(Game):
    """A random acyclic graph with extra turns, and at random dice, bounds and proved bounds."""

    initial = 0

    def __init__(self, rng, size=24):
        self.has_chance = rng.random() < 0.4
        self.utilities = rng.choice([(-1, 0, 1), (-7, -2, 0, 3, 21), (10, 10.5, 40), (-3, -2, -1)])
        if rng.random() < 0.6:
            self.utility_bounds = (self.utilities[0], self.utilities[-1])
        players = [Player.MAX, Player.MIN] + [Player.CHANCE] * self.has_chance
        self.movers = [rng.choice(players) for _ in range(size)]
        self.pays = [rng.choice(self.utilities) for _ in range(size + 8)]
        self.moves = [rng.sample(range(at + 1, at + 9), rng.randint(1, 3)) for at in range(size)]
        self.values = list(self.pays)
        for state in reversed(range(size)):
            below = [self.values[move] for move in self.moves[state]]
            if self.movers[state] is Player.CHANCE:
                self.values[state] = sum(self.values[to] * p for to, p in self._dice(state))
            else:
                self.values[state] = max(below) if self.movers[state] is Player.MAX else min(below)
        if self.has_chance:
            self.chances = self._dice
        elif rng.random() < 0.5:
            slack = [(rng.choice([0, 1, 99]), rng.choice([0, 1, 99])) for _ in range(size)]
            self.value_bounds = lambda s: (self.value(s) - slack[s][0], self.value(s) + slack[s][1])

    def _dice(self, state):
        odds = [[1.0], [0.3, 0.7], [0.2, 0.7, 0.1]][len(self.moves[state]) - 1]
        return list(zip(self.moves[state], odds, strict=True))

    def value(self, state):
        return self.values[state]

    def to_move(self, state):
        return self.movers[state]

    def actions(self, state):
        return self.moves[state]

    def result(self, state, action):
        return action

    def is_terminal(self, state):
        return state >= len(self.moves)

    def utility(self, state):
        return self.pays[state]


class Bandit(Game):
    """One choice of arm. It never ends, and a playout pays MAX the most with the arm's odds."""

    initial = "start"

    def __init__(self, odds, mover=Player.MAX, pays=(-1, 1), declared=True):
        self.odds, self.mover, self.pays = odds, mover, pays
        self.utility_bounds = pays if declared else None

    def to_move(self, state):
        return self.mover

    def actions(self, state):
        return range(len(self.odds)) if state == "start" else [state]

    def result(self, state, action):
        return action

    def is_terminal(self, state):
        return False

    def utility(self, state):
        raise AssertionError("the game never ends")

    def playout(self, state, rng):
        return self.pays[rng.random() < self.odds[state]]


class Treadmill(Game):
    """MAX stays or steps on, and wins on reaching `exit_at`."""

    initial = 0
    utility_bounds = (-1, 1)

    def __init__(self, exit_at):
        self.exit_at = exit_at

    def to_move(self, state):
        return Player.MAX

    def actions(self, state):
        return [0, 1]

    def result(self, state, action):
        return state + action

    def is_terminal(self, state):
        return state == self.exit_at

    def utility(self, state):
        return 1

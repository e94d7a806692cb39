"""A problem whose search only a limit ends."""

from planner import Problem


class Unbounded(Problem):
    initial = 1

    def actions(self, state):
        return ["split"]

    def results(self, state, action):
        return [2 * state, 2 * state + 1]

    def is_goal(self, state):
        return False

# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""Backward induction: one pass over the listed rows for each step that is left.

Under a horizon that is the whole answer. Under a discount, the span of one pass's changes bounds
all that further passes would add (MacQueen), which settles a process that soon forgets its start.
"""

from math import inf

from planner.search.rewards.process import Process
from planner.support.vectors import NONE, Ints, ints, reals

UNBOUNDED = inf
FOLLOWINGS = 12  # passes that weigh no other action, after each one that does
WEIGHING = 4  # of the sweeps in place, one in so many weighs them all
MOST_ROUNDS, FREE_ROUNDS, LEAST_PROGRESS = 60, 4, 0.7


class Induction:
    """`choice` is that of the last pass, and `lower` and `upper` bound the root."""

    def __init__(self, process: Process, discount: float) -> None:
        self._process, self._discount = process, discount
        self._value, self._next = reals(process.node_count, 0.0), reals(process.node_count, 0.0)
        self.choice, self.changes = ints(process.node_count, NONE), Ints()
        self._first = 1 if process.draws else 0
        self._least = self._most = self._size = 0.0  # of the last pass's changes, and of values
        self.lower = self.upper = 0.0

    def noted(self) -> list[int]:
        """A node, a count of steps left and an action, for each time that a choice has changed."""
        return [self.changes.items[place] for place in range(self.changes.size)]

    def _q(self, action: int, discount: float) -> float:
        process, onward = self._process, 0.0
        for edge in range(process.first_outcome[action], process.end_of_outcomes[action]):
            onward += process.chance[edge] * self._value[process.target[edge]]
        return process.price[action] + (discount * onward if onward > -UNBOUNDED else onward)

    def _back_up(self, steps_left: int) -> None:
        """One pass. Changes of the choices are noted, unless no step is left."""
        process, least, most = self._process, UNBOUNDED, -UNBOUNDED
        for node in range(self._first, process.node_count):
            process.tick()
            held = best = self.choice[node]
            value = 0.0 if process.is_end(node) else -UNBOUNDED
            if held != NONE:
                value = self._q(held, self._discount)
            # For less than rounding, a node keeps its action.
            bar = value + process.rounding * abs(value) if value > -UNBOUNDED else value
            for action in range(process.first_action[node], process.end_of_actions[node]):
                if action != held and process.allowed[action]:
                    offer = self._q(action, self._discount)
                    if offer > bar:
                        best, value, bar = action, offer, offer
            if value > -UNBOUNDED:
                change = value - self._value[node]
                least, most = min(least, change), max(most, change)
                self._size = max(self._size, abs(value), abs(self._value[node]))
            else:
                best = NONE
                least = -UNBOUNDED if steps_left and self._value[node] > value else least
            if best != held and steps_left:
                self.changes.push(node)
                self.changes.push(steps_left)
                self.changes.push(best)
            self._next[node], self.choice[node] = value, best
        self._value, self._next, self._least, self._most = self._next, self._value, least, most

    def _follow_choices(self) -> None:
        for node in range(self._first, self._process.node_count):
            action = self.choice[node]
            value = self._value[node] if action == NONE else self._q(action, self._discount)
            self._next[node] = value
        self._value, self._next = self._next, self._value

    def _sweep_in_place(self, weighing: bool) -> None:
        """A Gauss-Seidel sweep from the farthest node back, where runs end and values flow so."""
        process = self._process
        for node in range(process.node_count - 1, self._first - 1, -1):
            if self.choice[node] != NONE:
                value = self._q(self.choice[node], self._discount)
                for action in range(process.first_action[node], process.end_of_actions[node]):
                    if not weighing:
                        break
                    offer = self._q(action, self._discount)
                    if offer > value and process.allowed[action]:
                        value, self.choice[node] = offer, action
                self._value[node] = value

    def _start_low(self) -> bool:
        """If some run can end, put the other values under the true ones, and say so."""
        process, least, can_end = self._process, 0.0, False
        for action in range(process.action_count):
            least = min(least, process.price[action])
        for node in range(process.node_count):
            can_end = can_end or process.is_end(node)
        for node in range(process.node_count if can_end else 0):
            self._value[node] = 0.0 if process.is_end(node) else least / (1 - self._discount)
        return can_end

    def _at_the_root(self) -> float:
        root = self._process.root
        if not self._process.draws:
            return self._value[root]
        self.choice[root] = self._process.first_action[root]
        return self._q(self.choice[root], 1.0)

    def solve_horizon(self, horizon: int) -> None:
        """Bound the best total of so many steps. Both bounds are -inf if no plan is safe."""
        process, passes = self._process, 0
        for node in range(process.node_count):
            self._value[node] = -UNBOUNDED if process.dead[node] else 0.0
        while passes < horizon:
            passes += 1
            self._back_up(passes)
            if self._least == self._most == 0:  # so every further pass would do the same
                break
        value = self.lower = self.upper = self._at_the_root()
        if value > -UNBOUNDED:
            is_mixed = process.has_gains and process.has_losses
            size = self._size + process.largest if is_mixed else abs(value)
            steps = min(
                horizon + 1.0, 2 / (1 - self._discount) if self._discount < 1 else UNBOUNDED
            )
            error = 3 * process.rounding * size * (steps if is_mixed else max(steps, passes + 1.0))
            self.lower, self.upper = value - error, value + error

    def solve_by_span(self, tolerance: float) -> bool:
        """Whether some rounds of modified policy iteration bound the root to within this share."""
        process, future, before = self._process, self._discount / (1 - self._discount), UNBOUNDED
        can_end = self._start_low()  # then errors are unequal anyway, and the span gains nothing
        for rounds in range(MOST_ROUNDS):
            for turn in range(FOLLOWINGS if rounds else 0):
                if can_end:
                    self._sweep_in_place(turn % WEIGHING == 0)
                else:
                    self._follow_choices()
            self._size = 0.0
            self._back_up(0)
            value = self._at_the_root()
            error = 3 * process.rounding * (self._size + process.largest) * (1 + future)
            self.lower = value + future * self._least - error
            self.upper = value + future * self._most + error
            gap = self.upper - self.lower
            if gap <= tolerance * min(abs(self.lower), abs(self.upper)):
                return True
            if rounds % FREE_ROUNDS == 0:
                if gap > before * LEAST_PROGRESS**FREE_ROUNDS and rounds > 3 * FREE_ROUNDS:
                    break
                before = gap
        return False

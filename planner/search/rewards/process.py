# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""A Markov decision process with rewards, listed as it is given: gains, losses and self-loops."""

from collections.abc import Callable
from math import inf
from typing import Any

from planner.dynamics import Dynamics
from planner.model.chances import LARGEST_RESIDUE, SUM_TOLERANCE
from planner.model.rewards import LARGEST_REWARD, Ended, checked_reward
from planner.plans.policies.steps import GIVE_UP
from planner.search.expansion import Expander
from planner.search.mdp.components import Components
from planner.search.rows import Rows
from planner.support.limits import Limits
from planner.support.vectors import NONE, IntColumn, Ints, ints

LAST_DIGIT = 2.3e-16  # relative
_LARGEST, _SUM_TOLERANCE, _LEAST_CHANCE = LARGEST_REWARD, SUM_TOLERANCE, LARGEST_RESIDUE
_make = tuple.__new__


class RewardExpander(Expander):
    """Gives each edge minus its reward as its cost. It reads an environment's table for itself."""

    def __init__(self, dynamics: Dynamics, max_states: float) -> None:
        Expander.__init__(self, dynamics, max_states)
        self._reward, self._table = dynamics.problem.reward, dynamics.problem._plain_table

    def _cost_of(self, state: Any, action: Any, outcome: Any) -> float:
        reward = self._reward(state, action, outcome)
        if (type(reward) is not float and type(reward) is not int) or not abs(reward) < _LARGEST:
            reward = checked_reward(reward, state, action, outcome)
        return -float(reward)

    def _add_chances(self, rows: Rows, state: Any, action: Any) -> None:
        if self._table is not None and type(state) is int:
            try:
                if self._add_entries(rows, self._table[state][action]):
                    return
            except (TypeError, ValueError, LookupError, OverflowError):
                pass
            rows.drop_loose_edges()
        Expander._add_chances(self, rows, state, action)

    def _add_entries(self, rows: Rows, entries: Any) -> bool:
        """Whether these are the usual entries of a table, which need no closer look."""
        total = 0.0
        for chance, outcome, reward, ends in entries:
            if not chance:
                continue
            if not (_LEAST_CHANCE < chance <= 1 and abs(reward) < _LARGEST):
                return False
            outcome = outcome if type(outcome) is int else outcome.__index__()
            outcome = _make(Ended, (outcome, float(reward))) if ends else outcome
            rows.add_edge(self.number(rows, outcome), chance, -reward)
            total += chance
        return abs(total - 1) <= _SUM_TOLERANCE


class Process(Rows):
    """The `price` of an action is its mean *reward*, and a goal is `solved`.

    That reward is `weight` times minus the cost that the expander gives, and `prize` more for
    entering a goal. If it `draws`, the action of the root is the draw of a start, and no step.
    """

    allowed: IntColumn  # by action

    def __init__(
        self, expander: Expander, initial: Any, limits: Limits, weight: float, prize: float
    ) -> None:
        Rows.__init__(self, limits, True, True)
        self.expander, self._weight, self._prize = expander, weight, prize
        self.draws = self.has_gains = self.has_losses = False
        self.largest = self.rounding = 0.0  # of the rewards; and of a backup, as a share
        self._listed, self._depth, self._layer_end = 0, 0, 1
        self.expander.number(self, initial)

    def _remove_self_loop(self, node: int, action: int) -> None:
        """In place of that, since a step that changes nothing still takes its time."""
        total = mean = size = 0.0
        first, end = self.first_outcome[action], self.end_of_outcomes[action]
        for edge in range(first, end):
            total += self.chance[edge]
        for edge in range(first, end):
            self.chance[edge] /= total
            reward = self._prize * self.solved[self.target[edge]] - self._weight * self.costs[edge]
            mean += self.chance[edge] * reward
            size += self.chance[edge] * abs(reward)
        self.rounding = max(self.rounding, LAST_DIGIT * (end - first + 4))
        if abs(mean) > LAST_DIGIT * (end - first + 4) * size:  # or else it is a fair bet
            self.has_gains, self.has_losses = (
                self.has_gains or mean > 0,
                self.has_losses or mean < 0,
            )
            self.price[action], self.largest = mean, max(self.largest, size)

    def states(self) -> Any:
        return self.expander.states()

    def expand(self, node: int) -> None:
        if self.first_action[node] == NONE and not self.solved[node]:
            self.limits.check(1, 0)
            self.drop_loose_edges()
            first = self.action_count
            self.expander.expand(self, node)
            self.first_action[node], self.end_of_actions[node] = first, self.action_count

    def list_within(self, depth: float = inf, most_edges: float = inf) -> bool:
        """Expand breadth first. Tell whether all that so many steps can reach is now listed."""
        while self._listed < self.node_count and self._depth < depth + self.draws:
            if self.edge_count >= most_edges:
                return False
            self.expand(self._listed)
            self._listed += 1
            if self._listed == self._layer_end:
                self._depth, self._layer_end = self._depth + 1, self.node_count
        return True

    def list_along(self, policy: Callable[[Any], Any]) -> None:
        """Expand all that the policy reaches."""
        seen, todo = {self.root}, [self.root]
        for node in todo:
            self.expand(node)
            chosen = None if self.solved[node] else policy(self.expander.state(node))
            for action in range(self.first_action[node], self.end_of_actions[node]):
                if self.problem_actions[action] == chosen:
                    for edge in range(self.first_outcome[action], self.end_of_outcomes[action]):
                        if self.target[edge] not in seen:
                            seen.add(self.target[edge])
                            todo.append(self.target[edge])

    def forbid(self, nodes: list[int]) -> None:
        """Mark as `dead` these nodes, which no run may enter, and allow every action."""
        self.allowed = ints(self.action_count, False)
        for node in range(self.node_count):
            for action in range(self.first_action[node], self.end_of_actions[node]):
                self.allowed[action] = True
        for node in nodes:
            self.dead[node] = True

    def is_end(self, node: int) -> bool:
        """Whether a run may end here: at a goal, or where no action applies."""
        if self.dead[node] or self.first_action[node] == NONE:
            return self.solved[node] != 0 and not self.dead[node]
        return self.first_action[node] == self.end_of_actions[node]

    def keep_safe(self) -> bool:
        """Allow only what never leads to a dead node or a tip. Tell whether the root is safe."""
        lost = Ints()
        for node in range(self.node_count):
            if not self.is_end(node) and self.first_action[node] == self.end_of_actions[node]:
                lost.push(node)
        self._avoid(lost, self.allowed)
        return self.is_end(self.root) or self.first_among(self.root, self.allowed) != NONE

    def first_among(self, node: int, actions: IntColumn) -> int:
        for action in range(self.first_action[node], self.end_of_actions[node]):
            if actions[action]:
                return action
        return NONE

    def _avoid(self, lost: Ints, actions: IntColumn) -> None:
        """Drop the actions that may lead to these nodes, or to one that then has none left."""
        while lost.has_next():
            self.tick()
            edge = self.first_incoming[lost.take()]
            while edge != NONE:
                if edge < self.first_outcome[self.action_count]:
                    self._drop(self.action_of[edge], actions, lost)
                edge = self.next_incoming[edge]

    def _drop(self, action: int, actions: IntColumn, lost: Ints) -> None:
        if actions[action]:
            actions[action] = False
            if self.first_among(self.source[action], actions) == NONE:
                lost.push(self.source[action])

    def endless(self, least: float = -inf, most: float = inf) -> IntColumn:
        """The actions of the end components that those with such a reward make up."""
        actions = ints(self.action_count, False)
        for action in range(self.action_count):
            actions[action] = self.allowed[action] and least <= self.price[action] <= most
        self.keep_endless(actions)
        return actions

    def keep_endless(self, actions: IntColumn) -> None:
        """Keep those of the actions that a run can take for ever, by taking no others."""
        is_changed = True
        while is_changed:
            component, lost, is_changed = Components(self, actions).component, Ints(), False
            for action in range(self.action_count):
                for edge in range(self.first_outcome[action], self.end_of_outcomes[action]):
                    is_exit = component[self.target[edge]] != component[self.source[action]]
                    if actions[action] and is_exit:
                        self._drop(action, actions, lost)
                        is_changed = True
            self._avoid(lost, actions)

    def choices(self, choice: IntColumn, everywhere: bool) -> dict[Any, Any]:
        """The action in each state, or in each that is reached: `GIVE_UP` where none applies."""
        nodes, seen, found = Ints(), ints(self.node_count, everywhere), {}
        seen[self.root] = True
        for node in range(self.node_count if everywhere else 1):
            nodes.push(node)
        while nodes.has_next():
            self.tick()
            node = nodes.take()
            action = choice[node]
            if action != NONE:
                found[self.expander.state(node)] = self.problem_actions[action]
                for edge in range(self.first_outcome[action], self.end_of_outcomes[action]):
                    if not seen[self.target[edge]]:
                        seen[self.target[edge]] = True
                        nodes.push(self.target[edge])
            elif self.is_end(node) and not self.solved[node]:
                found[self.expander.state(node)] = GIVE_UP
        return found

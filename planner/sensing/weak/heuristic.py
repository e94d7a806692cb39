"""A heuristic for beliefs: FF on states that are sampled from the belief, and subgoals."""

from collections.abc import Sequence
from math import inf

from planner.factored.formulas import literal_of, negation
from planner.factored.ground import Condition, GroundTask, holds, literal_in
from planner.factored.relaxation.exploration import Exploration
from planner.factored.relaxation.graph import RelaxedGraph
from planner.factored.relaxation.relevance import Relevance
from planner.sensing.encoding import mask_of, minimal_conflict
from planner.sensing.task import Belief, HiddenTask
from planner.sensing.weak.dead_ends import DeadBeliefs
from planner.support.limits import Limits

DETOUR = 4  # how much farther than the goal a closed node may be, and still be aimed at
MOST_REMEMBERED = 100_000


class SampleHeuristic:
    def __init__(self, task: HiddenTask, limits: Limits) -> None:
        ground = task.ground
        self._task, self._encoding, self._limits = task, task.encoding, limits
        self._relevance = Relevance(ground, limits)
        self._sensing_actions = [action for action in ground.actions if task.sensors[action.index]]
        self._sensing_conditions = tuple(
            {x: 0 for action in self._sensing_actions for x in action.precondition}
        )
        needed = self._relevance.find(goal=[*ground.goal, *self._sensing_conditions])
        graph = RelaxedGraph(ground, *needed, limits)
        # The sensing actions that show a fact which no action or goal asks about.
        self.indirect = {
            action.index
            for action in self._sensing_actions
            if not any(any(needed[0][2 * x : 2 * x + 2]) for x in task.sensors[action.index])
        }
        # An action that is needed for several of its conditional effects is often needed again.
        self._prices = _prices(ground) + [1.0] * (graph.operator_count - len(ground.actions))
        self._exploration = Exploration(graph, self._prices, True)
        self.dead = DeadBeliefs(task, self._exploration, limits)
        self._plans: dict[tuple[bytes, Condition], list[int] | None] = {}

    def goal_groups(self) -> dict[int, Condition]:
        """The parts of the goal that rest on hidden facts, and on none in common, by mask.

        If a plan looked for two hidden things at once, it would need a step for each pair of
        places; in turn, one for each place.
        """
        groups: list[tuple[set[int], list[int]]] = []
        for literal in self._task.ground.goal:
            self._limits.check()
            relevant = self._relevance.find(goal=[literal])[0]
            facts = {f for f in self._encoding.uncertain if relevant[2 * f] or relevant[2 * f + 1]}
            if not facts:
                continue
            touching = [group for group in groups if group[0] & facts]
            groups = [group for group in groups if not group[0] & facts]
            literals = [x for _, own in touching for x in own] + [literal]
            groups.append((facts.union(*[own for own, _ in touching]), literals))
        return {mask_of(literals): tuple(literals) for _, literals in groups}

    def nearest_group(self, belief: Belief, groups: dict[int, Condition]) -> int:
        """The part of the goal that is easiest to reach, if all that is unknown is unmet."""
        unknown = ~belief.known
        unmet = [mask for mask in groups if mask & unknown]
        if len(unmet) < 2:
            return next(iter(unmet or groups))
        literals = tuple([literal for mask in unmet for literal in groups[mask]])
        state = bytearray(self._task.member(belief))
        for literal in literals:
            if holds(state, literal) and unknown >> literal & 1:  # type: ignore[arg-type]
                state[literal >> 4] ^= 1 << (literal >> 1 & 7)
        self._exploration.explore(bytes(state), literals)
        return min(unmet, key=lambda mask: sum(map(self._exploration.cost_of, groups[mask])))

    def estimate(self, states: Sequence[bytes], goal: Condition) -> tuple[float, set[int]]:
        """The price of all the relaxed plans together, and their operators."""
        operators: set[int] = set()
        for state in states:
            if (state, goal) not in self._plans:
                if len(self._plans) > MOST_REMEMBERED:
                    self._plans.clear()
                found = self._exploration.relaxed_plan_cost(state, goal) < inf
                self._plans[state, goal] = self._exploration.plan if found else None
            if (plan := self._plans[state, goal]) is None:
                return inf, operators
            operators.update(plan)
        return sum(map(self._prices.__getitem__, operators)), operators

    def give_up(self, belief: Belief, state: bytes) -> None:
        """Record that the belief is a dead end, since it has no weak plan for this true state."""
        if self.dead.learn(state):
            self._plans.clear()
        self.dead.add(belief)

    def optimistic_state(self, belief: Belief, goal: Condition) -> bytes:
        """The state of the belief that best suits the shortest relaxed plan."""
        task, state = self._task, self._task.member(belief)
        unknown = belief.unknown(self._encoding.uncertain)
        if not unknown:
            return state
        literals = [x for fact in unknown for x in (literal_of(fact), literal_of(fact, False))]
        return task.member(self._granting(belief, self._exploration.wished(state, goal, literals)))

    def counterexamples(self, belief: Belief, goal: Condition, count: int) -> list[bytes]:
        """Up to `count` states of the belief that violate the goal.

        The first violates as much of it as can be. The others make each unknown fact true once.
        """
        away = belief.violating(goal)
        states = [self._task.member(self._granting(away, [*map(negation, goal)]))]
        wishes = [*map(literal_of, away.unknown(self._encoding.uncertain))]
        while (wishes := [x for x in wishes if not holds(states[-1], x)]) and len(states) < count:
            self._limits.check()
            states.append(self._task.member(self._granting(away, wishes)))
        return states

    def subgoal(self, belief: Belief, state: bytes, wanted: Condition) -> Condition | None:
        """The precondition of the nearest sensing action that helps to show `wanted` to hold."""
        task, exploration = self._task, self._exploration
        exploration.explore(state, self._sensing_conditions)
        looks: dict[int, tuple[float, Condition]] = {}
        for action in self._sensing_actions:
            for fact in belief.unknown(task.sensors[action.index]):
                way = sum(map(exploration.cost_of, action.precondition)), action.precondition
                looks[fact] = min(way, looks.get(fact, way))
        facts = sorted([fact for fact in looks if looks[fact][0] < inf], key=looks.__getitem__)
        seen = [self._encoding.literal(literal_in(state, fact), belief.certain) for fact in facts]
        needed = minimal_conflict(belief.violating(wanted).bdd, seen)
        return looks[facts[needed[0]]][1] if needed else None

    def nearest(self, state: bytes, places: list[Condition], goal: Condition) -> Condition | None:
        """The condition that is easiest to reach; None if the goal is far nearer."""
        if not places:
            return None
        exploration = self._exploration
        exploration.explore(state, tuple({literal for place in places for literal in place}))
        place = min(places, key=lambda place: sum(map(exploration.cost_of, place)))
        way = self.estimate([state], place)[0]
        return place if way < self.estimate([state], goal)[0] + DETOUR else None

    def _granting(self, belief: Belief, wishes: Sequence[int]) -> Belief:
        """The part of the belief where as many of the literals hold as can, earlier ones first."""
        for literal in wishes:
            belief = belief.where(self._encoding.literal(literal, belief.certain)) or belief
        return belief


def _prices(ground: GroundTask) -> list[float]:
    """Each action's price: half for being a line of the plan, and half for its cost."""
    costs = [min([outcome.cost for outcome in action.outcomes]) for action in ground.actions]
    typical = sorted(costs)[len(costs) // 2] if costs else 0
    return [(1 + cost / (typical or max(costs) or 1)) / 2 for cost in costs]

"""A policy as PRP builds it (Muise, McIlraith and Beck), proved by visiting all of its states.

A controller's node must know where each outcome leads, so it knows every fact that any of them
reads. Where the world can raise any of many questions, that takes a node for each set of answers.
PRP's rules are regressed along the intended outcome alone, so a few of them do.
"""

from planner.factored.ground import GroundAction, holds
from planner.factored.matching import ConditionIndex
from planner.plan import Plan
from planner.replan.controller import Target
from planner.replan.space import SearchSpace
from planner.replan.tuning import MOST_BYTES, PRP_RULES, PRP_STATES, SEARCH_STATES
from planner.replan.weak.dead_ends import DeadEnds
from planner.replan.weak.search import WeakSearch
from planner.search.solver import NOTHING_NEW, Progress, Solver


class PrpPolicy(Solver):
    """Finds a strong-cyclic plan whose rules heed only intended outcomes. Failing proves nothing.

    Each rule's intended outcome meets an older rule or the goal, and the oldest match counts. So a
    goal stays within reach of every state that has a rule, and a new rule changes nothing for the
    states visited before.
    """

    def __init__(self, space: SearchSpace) -> None:
        self._space = space
        self._room = min(PRP_STATES, MOST_BYTES / (1 + len(space.task.initial)))
        self._todo: list[bytes] = []

    def advance(self, work: float) -> Progress:
        """Go on until this many states have an action. After a failure it starts afresh."""
        space = self._space
        if not self._todo:
            self._dead_ends = DeadEnds(space)
            self._index = ConditionIndex(space.task.transitions.layout)
            self._rules: list[tuple[Target, GroundAction]] = []
            self._choices: dict[bytes, GroundAction] = {}
            self._todo = [space.task.initial]
        if not self._visit(min(work, self._room)):
            self._todo = []  # the next attempt may know the dead ends better
        elif not self._todo:
            self.finished, guarantee = True, space.criterion.guarantee
            policy = self._choices.__getitem__
            return Progress(lambda: Plan.from_policy(space.task, guarantee, policy, space.limits))
        if len(self._choices) >= self._room:
            self.finished, self._choices, self._todo = True, {}, []
        return NOTHING_NEW

    def _visit(self, most_states: float) -> bool:
        """Choose an action for the states that the rules reach. False if one can get no rule."""
        task, check, choices = self._space.task, self._space.limits.check, self._choices
        todo, first_match = self._todo, self._index.first_match
        while todo and len(choices) < most_states:
            state = todo.pop()
            if state in choices or task.is_goal(state):
                continue
            if first_match(state) < 0 and not self._cover(state):
                return False
            action = choices[state] = self._rules[first_match(state)][1]
            check(1, 1)
            for outcome in range(len(action.outcomes)):
                todo.append(task.apply(state, action, outcome))
        return True

    def _cover(self, state: bytes) -> bool:
        """Add a rule for each step of a weak plan, if one is easily found."""
        space, regression = self._space, self._space.regression
        search = WeakSearch(self._dead_ends, [self._index], (), state, space.goal)
        if len(self._rules) > PRP_RULES or not search.run(SEARCH_STATES):
            return False
        assert search.end is not None
        if space.task.is_goal(search.end):
            after = Target(space, space.ground.goal, search.end)
        else:
            after = self._rules[self._index.first_match(search.end)][0]
        for before, action, outcome in reversed(search.plan()):
            rule = Target(space, action.precondition, before)
            regression.regress(rule, after, action.outcomes[outcome], before)
            for number in space.exploration.clauses_of.get(action.index, ()):
                clause = space.exploration.clauses[number]
                regression.entail(rule, [next(x for x in clause if holds(before, x))], before)
            self._index.add(rule.condition, rule.ranges.values())
            self._rules.append((rule, action))
            after = rule
        return True

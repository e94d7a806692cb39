"""Strong plans: depth-first AND-OR search, with weak plans to choose the actions.

A state on the current path counts as lost, since a strong plan cannot return to it. A failure that
rests on this is only provisional, and is forgotten when the path shortens in any other way than by
failing. If the root fails, the states that failed form a set that the world can keep the agent in.
"""

from itertools import pairwise

from planner.replan.controller import RuleNode, SolvedIndex, Target
from planner.replan.space import SearchSpace, WeakStep
from planner.replan.weak.planner import Pausing, WeakPlanner


class PathEntry:
    __slots__ = ("cause", "mark", "node", "plan_start", "rejoin", "state")

    def __init__(self, state: bytes, cause: WeakStep | None, plan_start: int, mark: int) -> None:
        self.state, self.cause = state, cause
        self.plan_start = plan_start  # the depth at which the weak plan through this state began
        self.mark = mark  # how many states were to be avoided before this one
        self.node: RuleNode | None = None
        self.rejoin: Target | None = None


class StrongSearch:
    def __init__(self, space: SearchSpace, solved: SolvedIndex, planner: WeakPlanner) -> None:
        self._space, self._solved, self._planner = space, solved, planner
        self._path: list[PathEntry] = []
        self._avoid: dict[bytes, None] = {}  # the path and the provisional failures, oldest first
        planner.serve([solved.index], self._avoid)

    def run(self) -> Pausing[Target | None]:
        """The closed node for the initial state; None if there is no plan."""
        initial = self._space.task.initial
        self._push(initial, None, 0)
        while self._path:
            self._space.limits.check()
            entry = self._path[-1]
            if self._solved.match(entry.state) is not None:
                self._cut(len(self._path) - 1)
            elif entry.node is None:
                yield from self._choose(entry)
            else:
                self._advance(entry, entry.node)
        return self._solved.match(initial)

    def match(self, state: bytes) -> Target | None:
        return self._solved.match(state)

    def may_take(self, step: WeakStep) -> bool:
        """Whether a weak plan may have this move."""
        state, action, _ = step
        results = self._space.task.results(state, action)
        return not any(result == state or result in self._avoid for result in results)

    def _push(self, state: bytes, cause: WeakStep | None, plan_start: int) -> PathEntry:
        self._path.append(PathEntry(state, cause, plan_start, len(self._avoid)))
        self._avoid[state] = None
        return self._path[-1]

    def _cut(self, depth: int) -> None:
        """Shorten the path, and forget the failures that may have rested on what is cut off."""
        if depth < len(self._path):
            while len(self._avoid) > self._path[depth].mark:
                self._avoid.popitem()
            del self._path[depth:]

    def _choose(self, entry: PathEntry) -> Pausing[None]:
        steps = yield from self._planner.find(entry.state, entry.cause, entry.rejoin)
        if steps is not None:
            entry.node = RuleNode(self._space, *steps[0])
            for cause, step in pairwise(steps):
                self._push(step[0], cause, entry.plan_start).node = RuleNode(self._space, *step)
        elif entry.cause is None or self._planner.stranded:
            self._avoid.update(dict.fromkeys(self._planner.stranded))
            self._path.pop()
            if self._path:
                self._path[-1].node = None
        else:
            # What was learned may call for preparation, so the whole weak plan is made anew.
            self._cut(self._path[-2].plan_start + 1)
            self._path[-1].node = None

    def _advance(self, entry: PathEntry, node: RuleNode) -> None:
        """Close the node, or descend into one of its outcomes that has no target yet."""
        for outcome, successor in enumerate(node.successors):
            node.targets[outcome] = node.targets[outcome] or self._solved.match(successor)
        unsolved = [outcome for outcome, target in enumerate(node.targets) if target is None]
        if any(node.successors[outcome] in self._avoid for outcome in unsolved):
            entry.node = None
        elif unsolved:
            cause = (node.state, node.action, unsolved[0])
            child = self._push(node.successors[unsolved[0]], cause, len(self._path))
            child.rejoin = node.targets[node.intended]
        else:
            node.strengthen_all(self._space)
            self._solved.close([node])

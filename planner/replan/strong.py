"""Strong plans: depth-first AND-OR search, with weak plans to choose the actions.

A state on the current path counts as lost, since a strong plan cannot return to it. A failure that
rests on this is only provisional, and is forgotten when the path shortens in any other way than by
failing. If the root fails, the states that failed form a set that the world can keep the agent in.
"""

from itertools import pairwise

from planner.replan.controller import Controller, Node, Target
from planner.replan.space import Move, Space
from planner.replan.weak.scout import Pausing, Scout


class Frame:
    __slots__ = ("cause", "mark", "node", "plan_start", "rejoin", "state")

    def __init__(self, state: bytes, cause: Move | None, plan_start: int, mark: int) -> None:
        self.state, self.cause = state, cause
        self.plan_start = plan_start  # the depth at which the weak plan through this state began
        self.mark = mark  # how many states were to be avoided before this one
        self.node: Node | None = None
        self.rejoin: Target | None = None


class StrongSearch:
    def __init__(self, space: Space, controller: Controller, scout: Scout) -> None:
        self._space, self._controller, self._scout = space, controller, scout
        self._path: list[Frame] = []
        self._avoid: dict[bytes, None] = {}  # the path and the provisional failures, oldest first
        scout.serve([controller.index], self._avoid)

    def run(self) -> Pausing[Target | None]:
        """The closed node for the initial state; None if there is no plan."""
        initial = self._space.task.initial
        self._push(initial, None, 0)
        while self._path:
            self._space.limits.check()
            frame = self._path[-1]
            if self._controller.match(frame.state) is not None:
                self._cut(len(self._path) - 1)
            elif frame.node is None:
                yield from self._choose(frame)
            else:
                self._advance(frame, frame.node)
        return self._controller.match(initial)

    def match(self, state: bytes) -> Target | None:
        return self._controller.match(state)

    def may_take(self, move: Move) -> bool:
        """Whether a weak plan may have this move."""
        state, action, _ = move
        results = self._space.task.results(state, action)
        return not any(result == state or result in self._avoid for result in results)

    def _push(self, state: bytes, cause: Move | None, plan_start: int) -> Frame:
        self._path.append(Frame(state, cause, plan_start, len(self._avoid)))
        self._avoid[state] = None
        return self._path[-1]

    def _cut(self, depth: int) -> None:
        """Shorten the path, and forget the failures that may have rested on what is cut off."""
        if depth < len(self._path):
            while len(self._avoid) > self._path[depth].mark:
                self._avoid.popitem()
            del self._path[depth:]

    def _choose(self, frame: Frame) -> Pausing[None]:
        moves = yield from self._scout.find(frame.state, frame.cause, frame.rejoin)
        if moves is not None:
            frame.node = Node(self._space, *moves[0])
            for cause, move in pairwise(moves):
                self._push(move[0], cause, frame.plan_start).node = Node(self._space, *move)
        elif frame.cause is None or self._scout.stranded:
            self._avoid.update(dict.fromkeys(self._scout.stranded))
            self._path.pop()
            if self._path:
                self._path[-1].node = None
        else:
            # What was learned may call for preparation, so the whole weak plan is made anew.
            self._cut(self._path[-2].plan_start + 1)
            self._path[-1].node = None

    def _advance(self, frame: Frame, node: Node) -> None:
        """Close the node, or descend into one of its outcomes that has no target yet."""
        for outcome, successor in enumerate(node.successors):
            node.targets[outcome] = node.targets[outcome] or self._controller.match(successor)
        unsolved = [outcome for outcome, target in enumerate(node.targets) if target is None]
        if any(node.successors[outcome] in self._avoid for outcome in unsolved):
            frame.node = None
        elif unsolved:
            cause = (node.state, node.action, unsolved[0])
            child = self._push(node.successors[unsolved[0]], cause, len(self._path))
            child.rejoin = node.targets[node.intended]
        else:
            node.strengthen_all(self._space)
            self._controller.close([node])

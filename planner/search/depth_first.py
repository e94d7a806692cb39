# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The textbook's recursion for strong plans (examples/textbook_search.py), with a memory.

A state is solved by the first of its actions whose outcomes, in order, can all be solved without
coming back to the path. The recursion forgets what it finds, and so takes exponential time. Here a
success is kept for good. A failure holds only while the states that caused it are on the path or
have failed too, so it is taken back when one of them is solved.
"""

from planner.search.graph import Graph
from planner.support.vectors import NONE, Columns, IntColumn, Ints

UNTRIED, ON_PATH, FAILED, SOLVED = range(4)


class DepthFirst:
    # By node:
    status: IntColumn
    choice: IntColumn  # the action that is being tried, or that solved it
    next_edge: IntColumn  # of that action; NONE until its outcomes have been looked over
    # By action:
    obstacle: IntColumn  # the outcome at which it last failed

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._by_node = Columns(self, status=UNTRIED, choice=NONE, next_edge=NONE)
        self._by_action = Columns(self, obstacle=NONE)
        self._path, self._freed = Ints(), Ints()

    def run(self) -> IntColumn:
        """Returns the action that the plan, if there is one, takes at each node."""
        graph = self._graph
        if graph.watcher is not None:
            graph.watcher.follow_recursion(self._path)
        self._enter(graph.root)
        while self._path.size:
            graph.tick()
            node = self._path.items[self._path.size - 1]
            action, edge = self.choice[node], self.next_edge[node]
            if action == graph.end_of_actions[node]:
                self._leave(node, NONE)
            elif edge == NONE:
                self._try(node, action)
            elif edge == graph.end_of_outcomes[action]:
                self._leave(node, action)
            elif self.status[graph.target[edge]] == FAILED:
                self._reject(node, action, graph.target[edge])
            elif self.status[graph.target[edge]] == SOLVED or graph.is_goal(graph.target[edge]):
                self.next_edge[node] += 1
            else:
                self._enter(graph.target[edge])
        return self.choice

    def _enter(self, node: int) -> None:
        graph = self._graph
        if not graph.is_expanded(node):
            graph.expand(node)
            self._by_node.fit(self, graph.node_count)
            self._by_action.fit(self, graph.action_count)
        self.status[node], self.next_edge[node] = ON_PATH, NONE
        self.choice[node] = graph.first_action[node]
        self._path.push(node)

    def _try(self, node: int, action: int) -> None:
        """An outcome that is known to fail saves the search of those before it."""
        graph = self._graph
        for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
            outcome = graph.target[edge]
            if self.status[outcome] == ON_PATH or self.status[outcome] == FAILED:
                self._reject(node, action, outcome)
                return
        self.next_edge[node] = graph.first_outcome[action]
        if graph.watcher is not None:
            graph.watcher.tried(action)

    def _reject(self, node: int, action: int, outcome: int) -> None:
        self.obstacle[action] = outcome
        self.choice[node], self.next_edge[node] = action + 1, NONE
        if self._graph.watcher is not None:
            self._graph.watcher.rejected(action, outcome, self.status[outcome] == ON_PATH)

    def _leave(self, node: int, action: int) -> None:
        self._path.pop()
        self.choice[node], self.status[node] = action, FAILED if action == NONE else SOLVED
        if self._graph.watcher is not None:
            self._graph.watcher.returned(node, action)
        if action != NONE:
            self._take_back_failures(node)

    def _take_back_failures(self, solved: int) -> None:
        graph = self._graph
        self._freed.push(solved)
        while self._freed.size:
            graph.tick()
            node = self._freed.pop()
            edge = graph.first_incoming[node]
            while edge != NONE:
                action = graph.action_of[edge]
                parent = graph.source[action]
                if self.status[parent] == FAILED and self.obstacle[action] == node:
                    self.status[parent] = UNTRIED
                    self._freed.push(parent)
                edge = graph.next_incoming[edge]

# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# cython: infer_types=True
"""The backup of the strong criterion: V(s) = min over actions of max over outcomes."""

from math import inf

from planner.search.graph import Graph
from planner.support.vectors import NONE, Columns, Heap, IntColumn, Ints, RealColumn

UNBOUNDED = inf


class StrongValues:
    """Least worst-case costs, by Knuth's generalisation of Dijkstra's algorithm.

    An action is offered once all its outcomes are settled, and the cheapest offer settles next.
    So the choices form no loop, even where steps cost nothing.

    `value[node]` is infinite where no strong plan exists in the graph. If `hopeful`, tips are worth
    their heuristic value (0 unless `informed`), and values are lower bounds. If not, tips are
    lost, and `choice` is a plan that attains each finite value.
    """

    value: RealColumn
    choice: IntColumn
    unsettled: IntColumn
    missing: IntColumn  # by action: its outcomes that are unsettled

    def __init__(self, graph: Graph, *, hopeful: bool, informed: bool = False) -> None:
        self.graph, self._hopeful, self._informed = graph, hopeful, informed
        self._by_node = Columns(self, value=UNBOUNDED, choice=NONE, unsettled=False)
        self._by_action = Columns(self, missing=0)
        self._valued = 0
        self._offers = Heap()

    def update(self) -> float:
        """Value every node afresh, and return the value of the root."""
        self.grow()
        expanded = Ints()
        for node in range(self.graph.node_count):
            if self.graph.is_expanded(node):
                expanded.push(node)
            else:
                self.value[node] = self.floor(node)
        self.revise(expanded)
        return self.value[self.graph.root]

    def grow(self) -> None:
        """Make room for what is new in the graph, and value the new nodes as tips."""
        self._by_node.fit(self, self.graph.node_count)
        self._by_action.fit(self, self.graph.action_count)
        while self._valued < self.graph.node_count:
            self.graph.tick()
            self.value[self._valued] = self.floor(self._valued)
            self._valued += 1

    def floor(self, node: int) -> float:
        """What the node is worth without a look at its actions."""
        if self.graph.is_goal(node):
            return 0.0
        if self.graph.dead[node] or not (self._hopeful or self.graph.solved[node]):
            return UNBOUNDED
        return self.graph.estimate(node) if self._informed else 0.0

    def worst(self, action: int) -> float:
        """The cost of the action's dearest outcome."""
        worst = 0.0
        for edge in range(self.graph.first_outcome[action], self.graph.end_of_outcomes[action]):
            worst = max(worst, self.graph.cost(edge) + self.value[self.graph.target[edge]])
        return worst

    def revise(self, nodes: Ints) -> None:
        """Value these expanded nodes afresh, given the values of all the others."""
        graph = self.graph
        for place in range(nodes.size):
            node = nodes.items[place]
            self.value[node], self.choice[node], self.unsettled[node] = UNBOUNDED, NONE, True
        for place in range(nodes.size):
            graph.tick()
            node = nodes.items[place]
            for action in range(graph.first_action[node], graph.end_of_actions[node]):
                self.missing[action] = 0
                for edge in range(graph.first_outcome[action], graph.end_of_outcomes[action]):
                    self.missing[action] += self.unsettled[graph.target[edge]]
                if self.missing[action] == 0:
                    self._offer(node, action)
        while self._offers.size:
            graph.tick()
            self._settle(self._offers.pop())
        for place in range(nodes.size):
            self.unsettled[nodes.items[place]] = False

    def _offer(self, node: int, action: int) -> None:
        if not self.graph.is_usable(action):
            return
        value = max(self.worst(action), self.floor(node))
        if value < self.value[node]:
            self.value[node], self.choice[node] = value, action
            self._offers.push(value, node)
        elif value == self.value[node] < UNBOUNDED and (
            self.graph.waiting[action] < self.graph.waiting[self.choice[node]]
        ):
            self.choice[node] = action  # as cheap, and nearer to being a whole plan

    def _settle(self, node: int) -> None:
        self.unsettled[node] = False
        edge = self.graph.first_incoming[node]
        while edge != NONE:
            action = self.graph.action_of[edge]
            parent = self.graph.source[action]
            if self.unsettled[parent]:
                self.missing[action] -= 1
                if self.missing[action] == 0:
                    self._offer(parent, action)
            edge = self.graph.next_incoming[edge]

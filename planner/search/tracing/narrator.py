"""What the graph and the searches report as they work, and the sentence for each report."""

from collections.abc import Callable, Iterable
from itertools import islice
from math import inf
from typing import Any

from planner.search.alphabeta import SearchTree
from planner.search.graph import Graph
from planner.search.tracing.costs import KnownPlans, working
from planner.search.tracing.graph_sketch import GraphSketch
from planner.search.tracing.tips import Tips
from planner.support.vectors import NONE, Ints
from planner.views.trace.events import Kind, figure
from planner.views.trace.sketch import MOST_LISTED, listed
from planner.views.trace.trace import Trace

Stack = Callable[[], tuple[Iterable[tuple[int, float]], int]]  # nodes with g, top first; its size


class SearchNarrator:
    """Writes a graph's reports into a trace. Once that is full, it takes itself off the graph."""

    def __init__(self, graph: Graph, trace: Trace, strategy: str) -> None:
        # Iterative deepening makes up an estimate of its own.
        self.graph, self.sketch = graph, GraphSketch(graph, trace, strategy != "ids")
        criterion = graph.request.criterion
        self.counts_steps = strategy in ("dfs", "bfs", "ids", "greedy") and not graph.weighted
        trace.renamed = {"g": "depth", "f": ""} if self.counts_steps else {}
        self.tips = Tips(self.sketch)
        self.sketch.on_reaching = self.tips.reached
        self.bound: float | None = None
        self._stack: Stack | None = None  # of a recursion, which has labels of its own
        is_optimal = criterion.objective is not None and not graph.average
        self._plans = KnownPlans(self.sketch) if is_optimal else None
        self._expanding = self._held = NONE  # tips that have been taken from the frontier
        self._early_losses: list[int] = []  # of states that are not yet drawn
        self._lost: set[int] = set()  # for good, unlike those that only lead back
        self._passed: set[int] = set()
        self._values: dict[int, float] = {}

    def follow(
        self,
        in_order: Callable[[], Iterable[int]],
        g: Callable[[int], float] | None = None,
        count: Callable[[], int] | None = None,
    ) -> None:
        """List a frontier of the search's own, which reports each tip that is `pushed`."""
        self.tips.waiting.clear()
        self.tips.in_order, self.tips.count = in_order, count or self.tips.count
        self.sketch.g = g or self.sketch.g

    def head_for(self, tips: Callable[[], Iterable[int]]) -> None:
        """List these tips before the others."""
        self.tips.heading_for = tips

    def follow_stack(self, stack: Stack) -> None:
        self._stack, self._plans = stack, None
        self.sketch.trace.frontier_title = "Stack, top first"

    def follow_recursion(self, path: Ints) -> None:
        def stack() -> tuple[Iterable[tuple[int, float]], int]:
            return zip(path.in_order(True), range(path.size - 1, -1, -1), strict=True), path.size

        self.follow_stack(stack)
        self.sketch.g = lambda node: path.size

    def around(self, tree: SearchTree) -> SearchTree:
        from planner.search.tracing.rounds import Rounds

        return Rounds(tree, self)

    def say(self, kind: Kind, node: int, text: str, action: int = NONE, **numbers: float) -> None:
        sketch, fields = self.sketch, dict[str, Any]()
        about_action = action != NONE and kind in (Kind.LOOP, Kind.CHOOSE)
        vertex = sketch.fork[action] if about_action else sketch.vertex_of[node]
        if self._stack is not None:
            entries, size = self._stack()
            path = [(node, sketch.g(node))] if kind is Kind.EXPAND else []  # it goes on top
            size, path = size + len(path), [*path, *islice(entries, MOST_LISTED - len(path))]
            rows = tuple([sketch.row(each, sketch.numbers(each, g)) for each, g in path])
            fields = {"frontier": rows, "waiting": size}
            if kind is not Kind.BOUND:
                numbers = sketch.numbers(node, dict(path).get(node)) | numbers
        if self.bound is not None:
            numbers["bound"] = self.bound
        fields |= {"state": sketch.state[node], "action": sketch.action.get(action)}
        sketch.say(kind, vertex, text, numbers=numbers, **fields)
        if sketch.trace.truncated:
            self.graph.watcher = None

    def list_frontier(self, taken: int = NONE) -> None:
        if self._stack is None:
            self.tips.list(taken)

    def _costs(self, amount: str) -> str:
        return f"has a depth of {amount}" if self.counts_steps else f"costs {amount}"

    # What the graph reports.

    def started(self) -> None:
        root, sketch = self.graph.root, self.sketch
        sketch.add_node(root)
        text = f"Start at {sketch.name[root]}"
        text += ", which is a goal." if self.graph.is_goal(root) else "."
        self.say(Kind.START, root, text, NONE, **sketch.numbers(root))
        self.tips.reached(root)
        self._report_early_losses()

    def expanding(self, node: int) -> None:
        self.list_frontier(node)
        self._expanding = node

    def expanded(self, node: int) -> None:
        graph, sketch = self.graph, self.sketch
        self._expanding = NONE
        if not self.sketch.has_room(sketch.size_of_actions(node)):
            graph.watcher = None
            return
        self.tips.remove(node)
        sketch.mark_node(node, "expanded")
        self.say_expanded(node, f": {sketch.add_actions(node)}")
        self._report_early_losses()
        for action in () if self._stack else graph.actions(node):
            outcomes = [way[0] for way in sketch.ways[action]]
            if node in outcomes and (not graph.retries or len(outcomes) == 1):
                self.rejected(action, node, True)
        if self._plans is not None:
            for each, action in self._plans.news(node):
                self._say_plan(self._plans, each, action)

    def say_expanded(self, node: int, rest: str) -> None:
        text = f"Expand {self.sketch.name[node]}{rest}."
        self.say(Kind.EXPAND, node, text, NONE, **self.sketch.numbers(node))

    def _say_plan(self, plans: KnownPlans, node: int, action: int) -> None:
        sketch, cost = self.sketch, plans.cost(node)
        sketch.choose(node, action, "solved")
        sketch.mark_node(node, "solved")
        sketch.note(node, "most", f"plan: {figure(cost)}")
        plan = "a better plan" if node in plans.told else "a plan"
        costs = self._costs(working(sketch, action, plans.cost, cost) or figure(cost))
        text = f"{_capital(sketch.name[node])} has {plan}: {sketch.action_name[action]}, which"
        self.say(Kind.SOLVED, node, f"{text} {costs}.", action, value=cost)

    def solved(self, node: int) -> None:
        if self.graph.average:  # the action is only the first that was seen to be sure
            self.sketch.mark_node(node, "solved")
            text = f"From {self.sketch.name[node]}, some plan is now sure to arrive."
            self.say(Kind.SOLVED, node, text, self.graph.choice[node])
        elif not (self._stack or self._plans):
            self.returned(node, self.graph.choice[node])

    def lost(self, node: int) -> None:
        graph, sketch = self.graph, self.sketch
        self.tips.remove(node)
        if node not in sketch.vertex_of:
            self._early_losses.append(node)
        elif node not in self._passed and not (self._stack and graph.is_expanded(node)):
            reason, final = self._why_lost(node)
            if final:
                self._lost.add(node)
            sketch.mark_node(node, "lost" if final else "pruned")
            verdict = "is lost" if final else "is of no use now"
            text = f"{_capital(sketch.name[node])} {verdict}: {reason}."
            self.say(Kind.LOST if final else Kind.FAIL, node, text)

    def _report_early_losses(self) -> None:
        while self._early_losses and self._early_losses[0] in self.sketch.vertex_of:
            self.lost(self._early_losses.pop(0))

    def _why_lost(self, node: int) -> tuple[str, bool]:
        """The reason, and whether there is no plan at all or only none that avoids those passed."""
        graph, sketch, clauses, final = self.graph, self.sketch, [], True
        if not graph.is_expanded(node):
            return "the heuristic says that the goal cannot be reached from it", True
        for action in graph.actions(node):
            dead = [o for o in graph.outcomes(action) if o != node and graph.dead[o]]
            culprit = min(dead, key=lambda outcome: outcome not in self._lost, default=node)
            if culprit == node and graph.is_usable(action):
                risk = "loop for ever" if graph.retries else "lead round a loop"
                return f"whatever is done there may {risk}, or to a lost state", not self._passed
            if culprit == node:
                clauses.append(f"{sketch.action_name[action]} may change nothing")
                continue
            final &= culprit in self._lost
            way = "to the lost" if culprit in self._lost else "back by"
            sketch.mark_action(action, "lost" if culprit in self._lost else "loop")
            clauses.append(f"{sketch.action_name[action]} may lead {way} {sketch.name[culprit]}")
        return listed(clauses, "and", "; ") or "it is not a goal, and has no action", final

    # What the searches report.

    def pushed(self, node: int) -> None:
        if self.graph.is_tip(node):
            self.tips.waiting.add(node)
            self.sketch.mark_node(node, "open")

    def ranked(self, node: int, worst: float) -> None:
        self.sketch.keys[node] = {"worst h": worst}
        self.sketch.trace.key = "Worst h is the greatest h among the outcomes of a state's action."

    def skipped(self, node: int) -> None:
        if node in self.tips.waiting:
            self.list_frontier(node)
            self.tips.remove(node)
            self.sketch.mark_node(node, "pruned")
            text = f"Skip {self.sketch.name[node]}: no action that still matters leads to it."
            self.say(Kind.SKIP, node, text, NONE, **self.sketch.numbers(node))

    def stopped(self, node: int, least: float) -> None:
        """The node is next, but no plan that uses it can beat the bound."""
        self._held, sketch = node, self.sketch
        assert self._plans is not None
        costs = self._costs(f"at least {figure(least)}")
        text = f"Stop: {sketch.name[node]} is next, but a plan that goes on from it {costs}"
        text += f", which is no better than {figure(self._plans.cost(self.graph.root))}."
        self.say(Kind.FAIL, node, text, NONE, **sketch.numbers(node))

    def bounded(self, bound: float, text: str = "The bound on {} is now {}.") -> None:
        self.bound, what = bound, "depth" if self.counts_steps else "f"
        self.say(Kind.BOUND, self.graph.root, text.format(what, figure(bound)))

    def has_plan(self, cost: float) -> None:
        if cost != self.bound:
            self.bound = cost
            text = f"The best plan so far {self._costs(figure(cost))} at worst"
            self.say(Kind.BOUND, self.graph.root, f"{text}: look on for a better one.")

    def tried(self, action: int) -> None:
        node, sketch = self.graph.source[action], self.sketch
        sketch.choose(node, action)
        text = f"At {sketch.name[node]}, try {sketch.action_name[action]}"
        self.say(Kind.CHOOSE, node, f"{text}, which leads to {sketch.outcomes(action)}.", action)

    def rejected(self, action: int, outcome: int, loops: bool) -> None:
        node, sketch = self.graph.source[action], self.sketch
        sketch.mark_action(action, "loop" if loops else "lost")
        text = f"{sketch.action_name[action]} at {sketch.name[node]}"
        if loops:
            text = f"Cut {text}: it may lead back to {sketch.name[outcome]}, which is on the path."
        else:
            text = f"Give up {text}: it may lead to {sketch.name[outcome]}, which has failed."
        self.say(Kind.LOOP if loops else Kind.FAIL, node, text, action)

    def returned(self, node: int, action: int) -> None:
        """The node is solved by the action, or with NONE it fails."""
        graph, sketch = self.graph, self.sketch
        name = _capital(sketch.name[node])
        sketch.choose(node, NONE)
        sketch.choose(node, action, "solved")
        sketch.mark_node(node, "lost" if action == NONE else "solved")
        if action != NONE:
            closed = all(sketch.look(o) in ("goal", "solved") for o in graph.outcomes(action))
            reason = "each of its outcomes is a goal or is solved"
            if graph.retries and (not closed or node in graph.outcomes(action)):
                reason = "it may need retries, but the goal stays within reach"
            text = f"{name} is solved by {sketch.action_name[action]}: {reason}."
            self.say(Kind.SOLVED, node, text, action)
        elif graph.dead[node] or node == graph.root:
            reason = "every action has failed" if graph.actions(node) else "it has no action"
            self.say(Kind.LOST, node, f"{name} is lost: it is not a goal, and {reason}.")
        else:
            self.say(Kind.FAIL, node, f"{name} fails on this path: every action has failed.")

    def revised(self, rows: list[tuple[float, int, int]]) -> None:
        """Each row is a value, its node and its action. The least come first, as in the search."""
        for value, node, action in sorted(rows):
            self.valued(node, value, action)

    def _least(self, node: int) -> float:
        """The bound on the node's value that the reader has been given."""
        graph, criterion = self.graph, self.graph.request.criterion
        if graph.dead[node]:
            return criterion.shown(graph.dead_end_value)
        h = self.sketch.estimate(node) if criterion.cost_weight else None
        return criterion.shown(self._values.get(node, h or criterion.goal))

    def valued(self, node: int, value: float, action: int) -> None:
        """A lower bound on the node's cost is backed up, or for a chance minus an upper one."""
        sketch, criterion = self.sketch, self.graph.request.criterion
        if self.graph.dead[node] or node not in sketch.vertex_of or sketch.trace.truncated:
            return
        before = self._least(node)
        self._values[node], value = value, criterion.shown(value)
        switched, name = sketch.choose(node, action), sketch.name[node]
        sketch.note(node, "least", f"{'≤' if criterion.goal < 0 else '≥'} {figure(value)}")
        is_revised = figure(value) != figure(before)
        if value == inf and is_revised:
            text = f"Revise {name}: every plan from it would meet a loop or a lost state."
            self.say(Kind.REVISE, node, text, action, before=before, value=value)
        elif action != NONE and (is_revised or switched):
            sums, best = working(sketch, action, self._least, value), sketch.action_name[action]
            if sums is None:
                why = "its own h" if value == sketch.estimate(node) else "found for the whole graph"
                sums = f"{figure(value)} ({why if is_revised else 'as before'})"
            if is_revised:
                text = f"Revise {name}: a plan from it {criterion.bound_reads} {sums}, by {best}."
                self.say(Kind.REVISE, node, text, action, before=before, value=value)
            else:
                text = f"At {name}, {best} looks best, at {sums}."
                self.say(Kind.CHOOSE, node, text, action, value=value)

    def forced(self, action: int) -> None:
        node, sketch = self.graph.source[action], self.sketch
        self._passed.add(node)
        text = f"Only {sketch.action_name[action]} is left at {sketch.name[node]}"
        self.say(Kind.CHOOSE, node, f"{text}, so the search starts afresh below it.", action)

    def routed(self, edge: int) -> None:
        action, sketch = self.graph.action_of[edge], self.sketch
        node, outcome = self.graph.source[action], self.graph.target[edge]
        if self.graph.solved[node]:
            return
        sketch.choose(node, action)
        text = f"At {sketch.name[node]}, take {sketch.action_name[action]}: by way of"
        self.say(Kind.CHOOSE, node, f"{text} {sketch.name[outcome]}, a run can arrive.", action)

    def close(self, plan: Any) -> None:
        if self.sketch.trace.truncated or not self.sketch.vertex_of:
            return
        if self._expanding != NONE and self.graph.limits.expanded > self.sketch.expansions:
            self.say_expanded(self._expanding, ", until a limit stops the search")
        if plan is not None:
            self.sketch.show_plan(plan)

    def finished(self) -> None:
        """List what still waits at the end."""
        if self.sketch.vertex_of and not self.sketch.trace.truncated:
            self.list_frontier(max(self._held, self._expanding))


def _capital(name: str) -> str:
    """The name at the start of a sentence. Only our own word changes, and never the user's."""
    return f"S{name[1:]}" if name.startswith("state ") else name

"""What the graph and the searches report as they work, and the sentence for each report."""

from collections.abc import Callable, Iterable
from itertools import chain, islice
from math import inf
from typing import Any

import attrs

from planner.search.alphabeta import SearchTree
from planner.search.graph import Graph
from planner.search.tracing.graph_sketch import GraphSketch
from planner.support.vectors import NONE
from planner.views.trace.events import Kind, Waiting, figure
from planner.views.trace.sketch import MOST_LISTED, listed
from planner.views.trace.trace import Trace

MOST_TIPS_READ = 1000  # for one listing, as most entries of a frontier may be stale

Tips = Callable[[], tuple[Iterable[int], int]]  # in order, stale ones too; and how many at most


class SearchNarrator:
    """Writes a graph's reports into a trace. Once that is full, it takes itself off the graph."""

    def __init__(self, graph: Graph, trace: Trace, shows_estimates: bool) -> None:
        self.graph, self.sketch = graph, GraphSketch(graph, trace)
        self._shows_estimates = shows_estimates
        self._tips: Tips | None = None
        self.g: Callable[[int], float] = self.sketch.g.__getitem__
        self.bound: float | None = None
        self._recursive = False  # the search has labels of its own, and not the graph's
        self._expanding = NONE
        self._early_losses: list[int] = []  # of states that are not yet drawn
        self._lost: set[int] = set()  # for good, unlike those that only lead back
        self._passed: set[int] = set()
        self._values: dict[int, float] = {}
        self._listed_until = 0  # the events before this one have their frontier

    def follow(self, tips: Tips, g: Callable[[int], float] | None = None) -> None:
        self._tips, self.g = tips, g or self.g

    def follow_recursion(self) -> None:
        self._recursive = True

    def around(self, tree: SearchTree) -> SearchTree:
        from planner.search.tracing.rounds import Rounds

        self.follow_recursion()
        return Rounds(tree, self)

    def say(self, kind: Kind, node: int, text: str, action: int = NONE, **numbers: float) -> None:
        sketch = self.sketch
        about_action = action != NONE and kind in (Kind.LOOP, Kind.CHOOSE)
        vertex = sketch.fork[action] if about_action else sketch.vertex_of[node]
        taken = sketch.action.get(action)
        sketch.say(kind, vertex, text, state=sketch.state[node], action=taken, numbers=numbers)
        if self.sketch.trace.truncated:
            self.graph.watcher = None

    def numbers(self, node: int) -> dict[str, float]:
        """The node's g, and its h and f if known: asking for an estimate could change a search."""
        g, estimates = self.g(node), self.graph.estimates
        if not self._shows_estimates or node >= len(estimates) or estimates[node] < 0:
            return {"g": g}
        return {"g": g, "h": estimates[node], "f": g + estimates[node]}

    # What the graph reports.

    def started(self) -> None:
        root, sketch = self.graph.root, self.sketch
        sketch.add_node(root)
        text = f"Start at {sketch.name[root]}"
        text += ", which is a goal." if self.graph.is_goal(root) else "."
        self.say(Kind.START, root, text, NONE, **self.numbers(root))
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
        sketch.mark_node(node, "expanded")
        self.say_expanded(node, f": {sketch.add_actions(node)}")
        self._report_early_losses()
        for action in () if self._recursive else graph.actions(node):
            outcomes = graph.outcomes(action)
            if node in outcomes and (not graph.retries or len(outcomes) == 1):
                self.rejected(action, node, True)

    def say_expanded(self, node: int, rest: str) -> None:
        numbers = self.numbers(node) | ({} if self.bound is None else {"bound": self.bound})
        self.say(Kind.EXPAND, node, f"Expand {self.sketch.name[node]}{rest}.", NONE, **numbers)

    def solved(self, node: int) -> None:
        if not self._recursive:
            self.returned(node, self.graph.choice[node])

    def lost(self, node: int) -> None:
        graph, sketch = self.graph, self.sketch
        if node not in sketch.vertex_of:
            self._early_losses.append(node)
        elif node not in self._passed and not (self._recursive and graph.is_expanded(node)):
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

    def skipped(self, node: int) -> None:
        if self.graph.is_tip(node) and self.sketch.look(node) != "pruned":
            self.list_frontier(node)
            self.sketch.mark_node(node, "pruned")
            text = f"Skip {self.sketch.name[node]}: no action that still matters leads to it."
            self.say(Kind.SKIP, node, text, NONE, **self.numbers(node))

    def bounded(self, bound: float, text: str = "The bound is now {}.") -> None:
        self.bound = bound
        self.say(Kind.BOUND, self.graph.root, text.format(figure(bound)), bound=bound)

    def has_plan(self, cost: float) -> None:
        if cost != self.bound:
            self.bounded(cost, "The best plan so far costs {} at worst: look on for a cheaper one.")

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
        sketch.choose(node, action, "solved")
        sketch.mark_node(node, "lost" if action == NONE else "solved")
        if action != NONE:
            closed = all(sketch.look(o) in ("goal", "solved") for o in graph.outcomes(action))
            reason = "each of its outcomes is a goal or is solved"
            if not closed or node in graph.outcomes(action):
                reason = "it may need retries, but the goal stays within reach"
            text = f"{name} is solved by {sketch.action_name[action]}: {reason}."
            self.say(Kind.SOLVED, node, text, action)
        elif graph.dead[node] or node == graph.root:
            reason = "every action has failed" if graph.actions(node) else "it has no action"
            self.say(Kind.LOST, node, f"{name} is lost: it is not a goal, and {reason}.")
        else:
            self.say(Kind.FAIL, node, f"{name} fails on this path: every action has failed.")

    def valued(self, node: int, value: float, action: int) -> None:
        """A lower bound on the node's cost is backed up, or for a chance minus an upper one."""
        sketch, criterion = self.sketch, self.graph.request.criterion
        if self.graph.dead[node] or node not in sketch.vertex_of:
            return
        before = criterion.shown(self._values.get(node, self.numbers(node).get("h", 0.0)))
        self._values[node], value = value, criterion.shown(value)
        switched, name = sketch.choose(node, action), sketch.name[node]
        sketch.mark_node(node, note=f"{'≤' if criterion.goal < 0 else '≥'} {figure(value)}")
        by = "" if action == NONE else f", by {sketch.action_name[action]}"
        if figure(value) != figure(before):
            text = f"Revise {name}: a plan from it {criterion.bound_reads} {figure(value)}{by}."
            if value == inf:
                text = f"Revise {name}: every plan from it would meet a loop or a lost state."
            self.say(Kind.REVISE, node, text, action, before=before, value=value)
        elif switched and action != NONE:
            text = f"At {name}, {sketch.action_name[action]} looks best, at {figure(value)}."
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

    def list_frontier(self, taken: int = NONE) -> None:
        """Give the latest events their frontier, now that it is known which tip is next."""
        events, sketch = self.sketch.trace.events, self.sketch
        if self._tips is None or self._listed_until == len(events):
            return
        tips, count = self._tips()
        seen: set[int] = set()
        rows = []
        for node in islice(chain([taken], tips), MOST_TIPS_READ):
            if node in sketch.vertex_of and node not in seen and self.graph.is_tip(node):
                seen.add(node)
                row = sketch.vertex_of[node], sketch.state[node], sketch.name[node]
                rows.append(Waiting(*row, self.numbers(node)))
                if len(rows) == MOST_LISTED:
                    break
        count = max(count + (taken != NONE), len(rows)) if len(rows) == MOST_LISTED else len(rows)
        for place in range(self._listed_until, len(events)):
            events[place] = attrs.evolve(events[place], frontier=tuple(rows), waiting=count)
        self._listed_until = len(events)

    def close(self, plan: Any) -> None:
        if self.sketch.trace.truncated or not self.sketch.vertex_of:
            return
        if self._expanding != NONE and self.graph.limits.expanded > self.sketch.expansions:
            self.say_expanded(self._expanding, ", until a limit stops the search")
        self.list_frontier()
        if plan is not None:
            self.sketch.show_plan(plan)


def _capital(name: str) -> str:
    """The name at the start of a sentence. Only our own word changes, and never the user's."""
    return f"S{name[1:]}" if name.startswith("state ") else name

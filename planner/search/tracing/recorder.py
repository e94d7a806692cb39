"""The trace of one call of `solve`."""

import warnings
from typing import Any

from planner.dynamics import Dynamics
from planner.model.criteria import Criterion
from planner.model.overrides import state_renderer_of
from planner.plan import Plan
from planner.plans.wording import name_of, state_text
from planner.search.graph import Graph
from planner.search.tracing.narrator import SearchNarrator
from planner.support.limits import Stats
from planner.support.wording import counted
from planner.views.trace.events import Kind
from planner.views.trace.sketch import Sketch, short
from planner.views.trace.trace import Trace

SHORT_PLAN, LARGEST_WRITTEN = 12, 2000  # steps
LONGEST_LINE, MOST_LINES = 160, 100


class Recorder:
    """Makes the trace of a run. It draws the first graph that is made under the run's limits."""

    def __init__(self, dynamics: Dynamics, strategy: str, criterion: Criterion) -> None:
        problem = dynamics.problem
        self._problem, self._strategy = problem, strategy
        name = name_of(problem)
        title = f"{self._strategy} on {name} ({criterion.name})"
        self._trace = Trace(title, state_renderer_of(problem))
        self._narrator: SearchNarrator | None = None

    def watch(self, graph: Graph) -> Any:
        if self._narrator is not None:
            return _Aside(graph, self._narrator.sketch)
        self._narrator = SearchNarrator(graph, self._trace, self._strategy)
        return self._narrator

    def finish(
        self, text: str, plan: Plan[Any, Any] | None, limit: str | None, stats: Stats
    ) -> Trace:
        """The whole trace, which ends with this text."""
        start = self._problem.initial
        sketch = self._narrator.sketch if self._narrator else Sketch(self._trace)
        if self._narrator is not None:
            self._narrator.close(plan)
        elif limit is None:
            warnings.warn(
                f'the strategy "{self._strategy}" records no steps, so its trace has only a start '
                'and a finish; choose another, such as "greedy"',
                stacklevel=4,
            )
        if not sketch.trace.events:
            label = state_text(self._problem, start)
            sketch.say(Kind.START, sketch.vertex("or", label, start), f"Start at {short(label)}.")
        unseen = stats.expanded - sketch.expansions
        if unseen > 0 and not sketch.trace.truncated:
            text += f" Not shown: {counted(unseen, 'expansion')} by searches that keep no trace"
            text += ", which may have improved the plan." if plan and self._narrator else "."
        if plan is not None and len(plan) <= SHORT_PLAN and not plan.policy.compact:
            line = plan.to_text("textbook")
            text += f" The plan is {line}." if len(line) <= LONGEST_LINE else ""
        sketch.say(Kind.FINISH, 0, text, plan="" if plan is None else _written(plan))
        if self._narrator is not None:
            self._narrator.finished()
        return sketch.trace


def _written(plan: Plan[Any, Any]) -> str:
    if len(plan) > LARGEST_WRITTEN:
        return "The plan is too long to show here."
    lines = str(plan).splitlines()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"... and {counted(len(lines) - MOST_LINES, 'more line')}"]
    return "\n".join(lines)


class _Aside:
    """Watches a further search of the same run, of which only the expansions are told."""

    def __init__(self, graph: Graph, sketch: Sketch) -> None:
        self._graph, self._sketch = graph, sketch

    def expanding(self, node: int) -> None:
        if not self._sketch.has_room():
            self._graph.watcher = None
            return
        state = self._graph.states[node]
        name = short(state_text(self._graph.problem, state))
        self._sketch.say(Kind.EXPAND, 0, f"A further search expands {name}.", state=state)

    def around(self, tree: Any) -> Any:
        return tree

    def __getattr__(self, report: str) -> Any:
        return lambda *details: None

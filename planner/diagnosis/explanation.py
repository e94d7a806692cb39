"""Why a problem has no plan, in words.

The account is derived afresh from the problem, so it does not matter which strategy gave the
verdict. All further search is bounded, and what it leaves open is said to be open.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

from planner.diagnosis.defeats import Defeat, Defeats, Ending, Move
from planner.factored.ground import literal_in
from planner.factored.problem import FactoredProblem
from planner.model.problem import Guarantee, Problem
from planner.plans.wording import action_text, brief_state, literal_text
from planner.search import frontier, labelling
from planner.search.graph import Graph
from planner.search.result import Result, Status
from planner.search.routing import Routing
from planner.support.errors import LimitReached
from planner.support.limits import Limits
from planner.support.process import interrupting
from planner.support.wording import counted, printable

MOST_ACTIONS = 12
MOST_FACTS = 6
MOST_MOVES = 6
MOST_STATES = 200_000


class Explanation:
    """`steer()` gives the problem with its heuristic, and `retry` solves it with retries."""

    def __init__(
        self,
        problem: Problem[Any, Any],
        guarantee: Guarantee,
        steer: Callable[[], Problem[Any, Any]],
        retry: Callable[[Limits], Result[Any, Any]],
        limits: Limits,
    ) -> None:
        self._problem, self._guarantee, self._limits = problem, guarantee, limits
        self._steer, self._retry = steer, retry
        self._facts = _Facts(problem, limits) if isinstance(problem, FactoredProblem) else None

    def text(self) -> str:
        lines = [f"No {self._guarantee} plan exists."]
        try:
            missing = self._facts.unreachable(self._problem.initial) if self._facts else []
            if missing:
                lines.append("Nothing achieves these goal facts, so no guarantee has a plan:")
                lines += [f"  {fact}" for fact in missing]
            else:
                cyclic = self._guarantee is Guarantee.STRONG_CYCLIC or self._weaken(lines)
                self._account(lines, cyclic)
        except LimitReached as reached:
            lines.append(f"The explanation stops here: {reached}.")
        return "\n".join(map(printable, lines))

    def _share(self, fraction: float, most_states: float) -> Limits:
        """Limits for one part of the work. Their progress reports keep the overall ones."""
        left = self._limits.deadline - self._limits.started - self._limits.stats().seconds
        return Limits(
            time_limit=max(left, 0) * fraction,
            max_states=int(min(self._limits.max_states, most_states)),
            progress=lambda _: self._limits.check(),
        )

    def _weaken(self, lines: list[str]) -> bool:
        """Say what retries would do. True if they are proved not to help."""
        if self._problem.strong_only is not None:
            return False
        result = self._retry(self._share(0.4, 10 * MOST_STATES))
        if result.status is Status.SOLVED:
            lines.append(
                'A strong-cyclic plan does exist: use the guarantee "strong-cyclic" if the world '
                "may be trusted not to pick the unlucky outcome for ever."
            )
        elif result.status is Status.UNSOLVABLE:
            lines.append("Retries do not help: there is no plan under any guarantee.")
        else:
            lines.append("Whether retries would help was not settled within the limits.")
        return result.status is Status.UNSOLVABLE

    def _account(self, lines: list[str], cyclic: bool) -> None:
        limits = self._share(0.6, MOST_STATES)
        graph = Graph(self._steer(), limits, cyclic=cyclic, unit_costs=True, informed=True)
        with suppress(LimitReached), interrupting(limits):
            graph.start(trusting=False)
            if cyclic:
                Routing(graph).run()
            else:
                frontier.FrontierLoop(frontier.Greediest(graph, informed=True)).run()
            labelling.refute(graph)
        if not graph.states or graph.last.data[0] < 0:
            raise LimitReached("states" if limits.generated > limits.max_states else "time")
        defeats = Defeats(graph, self._limits.check)
        first = defeats.connectors(0)
        lines.append(f"The initial state: {self._state(self._problem.initial)}")
        if not first:
            lines.append("It is a dead end: it is not a goal, and no action applies.")
            return
        lines.append("How the world defeats each action there:")
        for connector in first[:MOST_ACTIONS]:
            lines += self._story(graph, defeats, defeats.of(connector))
        if rest := first[MOST_ACTIONS:]:
            names = ", ".join([self._action(graph, connector) for connector in rest[:20]])
            more = ", ..." if len(rest) > 20 else ""
            lines.append(f"  and {counted(len(rest), 'more action')}: {names}{more}")

    def _story(self, graph: Graph, defeats: Defeats, defeat: Defeat) -> list[str]:
        moves = defeat.moves
        if len(moves) > MOST_MOVES:
            told = [self._move(graph, defeats, move) for move in (*moves[:2], *moves[-2:])]
            told.insert(2, f"come {len(moves) - 4:,} more steps")
        else:
            told = [self._move(graph, defeats, move) for move in moves]
        ending = self._ending(graph, defeats, defeat)
        if len(moves) == 1:
            return [f"  {told[0]}: {ending}."]
        return [
            f"  {told[0]}, and after that every action fails. For example:",
            *[f"    then {step}" for step in told[1:-1]],
            f"    then {told[-1]}: {ending}.",
        ]

    def _state(self, state: Any) -> str:
        if self._facts is not None and not any(state):
            return "no fact holds"
        return brief_state(self._problem, state, 240)

    def _action(self, graph: Graph, connector: int) -> str:
        state = graph.states[graph.source.data[connector]]
        return action_text(self._problem, state, graph.actions[connector])

    def _move(self, graph: Graph, defeats: Defeats, move: Move) -> str:
        action, outcomes = self._action(graph, move.connector), defeats.outcomes(move.connector)
        if self._facts is None:
            state = self._state(graph.states[move.outcome])
            state = state if " " in state else f"state {state}"
            return f"{action} {'may lead' if len(outcomes) > 1 else 'leads'} to {state}"
        if len(outcomes) == 1:
            return f"{action} has its one outcome"
        rivals = [graph.states[node] for node in outcomes]
        return f"{action} may end with {self._facts.telling(graph.states[move.outcome], rivals)}"

    def _ending(self, graph: Graph, defeats: Defeats, defeat: Defeat) -> str:
        connector, node = defeat.moves[-1]
        if node == graph.source.data[connector]:
            return "nothing has changed, and this can repeat for ever"
        if defeat.ending is Ending.LOOP:
            return "the run is back in an earlier state, and this can repeat for ever"
        if defeat.ending is Ending.UNKNOWN:
            return "it fails further on, but the limits came before the place was found"
        if self._facts is not None:
            return f"a dead end, {self._cause(graph, node)} [{self._state(graph.states[node])}]"
        return f"a dead end, {self._cause(graph, node)}"

    def _cause(self, graph: Graph, node: int) -> str:
        state = graph.states[node]
        if self._facts is not None and (missing := self._facts.unreachable(state)):
            return f"from which nothing achieves {' or '.join(missing[:MOST_FACTS])}"
        if not list(islice(self._problem.actions(state), 1)):
            return "where no action applies"
        if graph.last.data[node] < 0:
            return "as the heuristic is infinite there"
        return "from which every run gets stuck or goes round in circles"


class _Facts:
    """What can be said of a factored task beyond what can be said of any problem."""

    def __init__(self, task: FactoredProblem, limits: Limits) -> None:
        self._task, self._ground, self._limits = task, task.ground, limits
        self._exploration: Any = None

    def telling(self, outcome: bytes, outcomes: list[bytes]) -> str:
        """The literals of one outcome on which the outcomes differ, the true facts first."""
        sets = [set(self._task.true_facts(state)) for state in outcomes]
        varying = set.union(*sets) - set.intersection(*sets)
        literals = [
            literal_in(outcome, fact) for fact in varying if fact < self._ground.basic_count
        ]
        literals.sort(key=lambda literal: (literal & 1, literal))
        return " and ".join(map(self._text, literals[:MOST_FACTS]))

    def unreachable(self, state: bytes) -> list[str]:
        """The goal facts that cannot be reached even if nothing is ever deleted."""
        from planner.factored.relaxation.exploration import Exploration
        from planner.factored.relaxation.graph import RelaxedGraph

        ground = self._ground
        if self._exploration is None:
            relevant = bytearray(b"\1" * 2 * len(ground.facts))
            useful = bytearray(b"\1" * len(ground.actions))
            graph = RelaxedGraph(ground, relevant, useful, self._limits)
            self._exploration = Exploration(graph, [1] * len(ground.actions), False)
        if self._exploration.explore(state, ground.goal) < math.inf:
            return []
        return [
            self._text(literal)
            for literal in ground.goal
            if self._exploration.explore(state, (literal,)) == math.inf
        ]

    def _text(self, literal: int, depth: int = 4) -> str:
        """A literal, with an auxiliary fact spelled out as the disjunction that it stands for."""
        ground, fact = self._ground, literal >> 1
        bodies = []
        if fact >= ground.named_count and depth:
            bodies = [
                each.body for stratum in ground.strata for each in stratum if each.head == fact
            ]
        if not bodies:
            return literal_text(ground.facts, literal)
        options = []
        for body in bodies[:MOST_FACTS]:
            parts = [self._text(part, depth - 1) for part in body]
            options.append(parts[0] if len(parts) == 1 else f"(and {' '.join(parts)})")
        text = f"(or {' '.join(options)}{' ...' * (len(bodies) > MOST_FACTS)})"
        return f"(not {text})" if literal & 1 else text

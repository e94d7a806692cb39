"""Why a problem has no plan, in words.

The account is derived afresh from the problem, so it does not matter which strategy gave the
verdict. All further search is bounded, and what it leaves open is said to be open.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any

from planner.diagnosis.counterexamples import Counterexample, Counterexamples, Ending, Reply
from planner.diagnosis.facts import MOST_FACTS, Facts
from planner.diagnosis.missing_observations import MissingObservations, has_plan
from planner.model.criteria import STRONG, STRONG_CYCLIC, Combine, Criterion
from planner.model.problem import Guarantee
from planner.plans.wording import Wording, brief_state
from planner.portfolio import selection
from planner.portfolio.query import Query
from planner.portfolio.result import Status
from planner.search import labelling, strategies
from planner.search.graph import Graph
from planner.support.errors import LimitReached
from planner.support.limits import Limits, share_of
from planner.support.process import Heeding, interrupting
from planner.support.wording import counted, printable

MOST_ACTIONS, MOST_NAMED = 12, 20  # that get a counterexample each; and further ones, only named
MOST_REPLIES = 6  # of a counterexample that is shown whole
STATE_WIDTH = 240
MOST_STATES = 200_000
RETRIES_TIME, ACCOUNT_TIME = 0.4, 0.6  # shares of the time that is left
RETRIES_HELP = (
    'A strong-cyclic plan does exist: use the guarantee "strong-cyclic" if the world '
    "may be trusted not to pick the unlucky outcome for ever."
)


def explain(query: Query) -> str:
    """Why the query has no plan, as far as its limits allow."""
    if query.dynamics.task is not None and not callable(query.guide):
        query = query._replace(guide=None)  # the defaults find plans and dead ends soonest
    lines = [f"No {query.criterion.guarantee} plan exists."]
    try:
        if (beliefs := query.dynamics.beliefs) is None:
            Explanation(query).add_to(lines)
        else:
            with Heeding(query.limits):
                if not query.criterion.retries and has_plan(beliefs, STRONG_CYCLIC, query.limits):
                    lines.append(RETRIES_HELP)
                else:
                    lines += MissingObservations(beliefs, query.criterion, query.limits).lines()
    except LimitReached as reached:
        lines.append(f"The explanation stops here: {reached}.")
    return "\n".join(map(printable, lines))


def _hmax(query: Query) -> Callable[[bytes], float]:
    """An estimate that is infinite only where the task's goal is surely out of reach."""
    heuristic = query._replace(guide="hmax").guidance()
    assert heuristic is not None
    return heuristic.estimate


class Explanation:
    """The account for a problem that hides nothing."""

    def __init__(self, query: Query) -> None:
        self._query, self._limits = query, query.limits
        self._problem, self._criterion = query.dynamics.problem, query.criterion
        self._words, task = Wording(self._problem), query.dynamics.task
        self._facts = None if task is None else Facts(task, _hmax(query), self._limits)

    def add_to(self, lines: list[str]) -> None:
        """Add line after line, so that a limit loses only those that were still to come."""
        if self._facts and (missing := self._facts.unreachable(self._problem.initial)):
            lines.append("Nothing achieves these goal facts, so no guarantee has a plan:")
            lines += [f"  {fact}" for fact in missing]
            return
        hopeless = self._criterion.retries or self._try_retries(lines)
        sure = self._criterion.guarantee is not Guarantee.BEST_EFFORT
        if hopeless and sure and not self._problem.strong_only:
            lines[-1] += ' For the greatest chance, use the guarantee "best-effort".'
        self._account(lines, STRONG_CYCLIC if hopeless else STRONG)

    def _share(self, fraction: float, most_states: float) -> Limits:
        return share_of(self._limits, min(self._limits.max_states, most_states), fraction)

    def _try_retries(self, lines: list[str]) -> bool:
        """Say what retries would do. True if they are proved not to help."""
        if self._problem.strong_only is not None:
            return False
        limits = self._share(RETRIES_TIME, 10 * MOST_STATES)
        result = selection.run(self._query._replace(criterion=STRONG_CYCLIC, limits=limits))
        if result.status is Status.SOLVED:
            lines.append(RETRIES_HELP)
        elif result.status is Status.UNSOLVABLE:
            lines.append("Retries do not help: no plan is sure to reach the goal.")
        else:
            lines.append("Whether retries would help was not settled within the limits.")
        return result.status is Status.UNSOLVABLE

    def _account(self, lines: list[str], criterion: Criterion) -> None:
        """Add a counterexample for each action in the initial state."""
        limits = self._share(ACCOUNT_TIME, MOST_STATES)
        query = self._query._replace(criterion=criterion, limits=limits)
        # Under the odds, a dead end of the user's heuristic has proved nothing.
        by_odds = self._criterion.combine is Combine.MEAN
        heuristic = query.guidance_by_odds() if by_odds else query.guidance()
        graph, search = strategies.greedy(query.request(heuristic))
        with suppress(LimitReached), interrupting(limits):
            graph.start(trusting=False)
            search()
            labelling.refute(graph)
        if not graph.states or not graph.is_expanded(graph.root):
            raise LimitReached("states" if limits.generated > limits.max_states else "time")
        counterexamples = Counterexamples(graph, self._limits.check)
        first = graph.actions(graph.root)
        lines.append(f"The initial state: {self._state(self._problem.initial)}")
        if not first:
            lines.append("It is a dead end: it is not a goal, and no action applies.")
            return
        lines.append("How the world defeats each action there:")
        for number in first[:MOST_ACTIONS]:
            lines += self._story(graph, counterexamples.of(number))
        if rest := first[MOST_ACTIONS:]:
            names = ", ".join([self._action(graph, number) for number in rest[:MOST_NAMED]])
            more = ", ..." if len(rest) > MOST_NAMED else ""
            lines.append(f"  and {counted(len(rest), 'more action')}: {names}{more}")

    def _story(self, graph: Graph, run: Counterexample) -> list[str]:
        replies = run.replies
        if len(replies) > MOST_REPLIES:
            told = [self._reply(graph, reply) for reply in (*replies[:2], *replies[-2:])]
            told.insert(2, f"come {len(replies) - 4:,} more steps")
        else:
            told = [self._reply(graph, reply) for reply in replies]
        ending = self._ending(graph, run)
        if len(replies) == 1:
            return [f"  {told[0]}: {ending}."]
        return [
            f"  {told[0]}, and after that every action fails. For example:",
            *[f"    then {step}" for step in told[1:-1]],
            f"    then {told[-1]}: {ending}.",
        ]

    def _state(self, state: Any) -> str:
        if (task := self._query.dynamics.task) and not any(state) and not task.ground.numbers:
            return "no fact holds"
        return brief_state(self._problem, state, STATE_WIDTH)

    def _action(self, graph: Graph, number: int) -> str:
        state = graph.states[graph.source[number]]
        return self._words.action(state, graph.problem_actions[number])

    def _reply(self, graph: Graph, reply: Reply) -> str:
        action, outcomes = self._action(graph, reply.action), graph.outcomes(reply.action)
        if self._facts is None:
            state = self._state(graph.states[reply.outcome])
            state = state if " " in state else f"state {state}"
            return f"{action} {'may lead' if len(outcomes) > 1 else 'leads'} to {state}"
        if len(outcomes) == 1:
            return f"{action} has its one outcome"
        rivals = [graph.states[node] for node in outcomes]
        return (
            f"{action} may end with {self._facts.differences(graph.states[reply.outcome], rivals)}"
        )

    def _ending(self, graph: Graph, run: Counterexample) -> str:
        number, node = run.replies[-1]
        if node == graph.source[number]:
            return "nothing has changed, and this can repeat for ever"
        if run.ending is Ending.LOOP:
            return "the run is back in an earlier state, and this can repeat for ever"
        if run.ending is Ending.UNKNOWN:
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
        if not graph.is_expanded(node):
            return "as the heuristic is infinite there"
        return "from which every run gets stuck or goes round in circles"

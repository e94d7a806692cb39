"""`solve`: read the options, run the portfolio that they select, and finish its result."""

import warnings
from collections.abc import Callable
from math import inf
from time import monotonic
from typing import TYPE_CHECKING, Any

import attrs

from planner.dynamics import Dynamics, is_constrained
from planner.model.aima import warn_of_ignored
from planner.model.contract import require_problem
from planner.model.criteria import BEST_EFFORT, EXPECTED_COST, STRONG, Criterion
from planner.model.problem import Action, Guarantee, Problem, State
from planner.plan import Plan
from planner.portfolio import selection
from planner.portfolio.options import one_of, query_for
from planner.portfolio.query import Guide, Query, has_own_heuristic
from planner.portfolio.result import Result, Status, stopped
from planner.portfolio.single import graph_around
from planner.support.errors import LimitReached, UsageError, limit_of
from planner.support.limits import Limits, Stats

if TYPE_CHECKING:
    from planner.portfolio.strategies import Strategy

_EXPLAINING_SECONDS = 5.0
_LEAST_EXPLAINING_SECONDS = 0.3
_VERDICT = [field.name for field in attrs.fields(Result)]
_WEAKER = {
    Guarantee.STRONG: ' Try the guarantee "strong-cyclic", which allows retries.',
    Guarantee.STRONG_CYCLIC: ' Try the guarantee "best-effort", for the greatest chance.',
}


def solve(
    problem: Problem[State, Action],
    *,
    strategy: "Strategy | str | None" = None,
    guarantee: Guarantee | str | None = None,
    objective: str | None = None,
    tolerance: float | None = None,
    discount: float | None = None,
    horizon: int | None = None,
    everywhere: bool = False,
    heuristic: Guide = None,
    time_limit: float | None = None,
    max_states: int | None = None,
    memory_limit: float | None = None,
    progress: Callable[[Stats], object] | None = None,
    keep_graph: bool = False,
    trace: bool = False,
) -> Result[State, Action]:
    """Find a conditional plan, prove that there is none, or stop at a limit.

    The defaults are "astar" and "strong" for a Python problem, and "replan" and "strong-cyclic"
    for a task from PDDL or a `Model`. A Python problem's strong-cyclic plan is found by "greedy".
    The objectives "cost" and "depth" ask for the strong plan that is best in the worst case.
    `objective="expected-cost"` asks for the sure plan that is cheapest on average, and
    `guarantee="best-effort"` for the greatest chance; both are proved to the relative `tolerance`,
    by default 1e-6, and at a limit or Ctrl-C give the best plan so far.
    `objective="reward"` asks for the greatest expected reward, with a `discount`, a `horizon`, both
    or neither. With `everywhere`, the plan acts in every state that can be reached and has a plan.

    `heuristic` is a function of a state, trusted to be admissible, or a name: "blind", and for
    PDDL "hmax", "lmcut", "hadd" or "ff". `time_limit` is in seconds, and `memory_limit` in MB
    beyond what the process already holds. `progress` is called with the statistics about ten times
    a second. `keep_graph` fills `result.graph`, and `trace` fills `result.trace` with the steps of
    the search.
    """
    limits = Limits(
        time_limit=time_limit,
        max_states=max_states,
        memory_limit=memory_limit,
        progress=progress,
        keep_graph=keep_graph,
    )
    return solve_within(
        problem,
        limits,
        strategy=strategy,
        guarantee=guarantee,
        objective=objective,
        tolerance=tolerance,
        discount=discount,
        horizon=horizon,
        everywhere=everywhere,
        heuristic=heuristic,
        memory_limit=memory_limit,
        trace=trace,
    )


def solve_within(
    problem: Problem[State, Action],
    limits: Limits,
    *,
    strategy: "Strategy | str | None" = None,
    guarantee: Guarantee | str | None = None,
    objective: str | None = None,
    tolerance: float | None = None,
    discount: float | None = None,
    horizon: int | None = None,
    everywhere: bool = False,
    heuristic: Guide = None,
    memory_limit: float | None = None,
    trace: bool = False,
    shortcut: Callable[[Query], Result[Any, Any] | None] = lambda query: None,
) -> Result[State, Action]:
    """`solve`, under limits that are already running. `memory_limit` is for `result.explain`.

    The strategy runs only if the `shortcut` gives no answer.
    """
    require_problem(problem)
    is_guided = strategy is not None or trace
    timing: Any = {"discount": discount, "horizon": horizon, "is_guided": is_guided}
    if getattr(problem, "needs_product", False):
        asking = Dynamics(problem) if problem._states_rewards else problem.inner  # type: ignore[attr-defined]
        if (asked := query_for(asking, limits, guarantee, objective, **timing)).total is None:
            options = {"strategy": strategy, "heuristic": heuristic, "memory_limit": memory_limit}
            options |= {"objective": objective, "tolerance": tolerance, "everywhere": everywhere}
            return _solve_constrained(problem, limits, asked.criterion, trace, options)
    warn_of_ignored(problem, stacklevel=3, has_heuristic=heuristic is not None)
    dynamics = Dynamics(problem)
    query = query_for(dynamics, limits, guarantee, objective, heuristic, tolerance, **timing)
    if everywhere or query.total is not None:
        query = _listing_all(query, everywhere, strategy, trace)
    if not isinstance(strategy, str | None) and (callable(strategy) or hasattr(strategy, "search")):
        from planner.portfolio.strategies import recipe_of

        name, recipe = type(strategy).__name__, recipe_of(strategy, query)
    else:
        name, recipe = _strategy_name(query, strategy), None
    # The listing has no steps to trace, and under an objective it would leave none to the search.
    is_alone = strategy is not None or (trace and query.criterion.objective is not None)
    if trace:
        from planner.search.tracing.recorder import Recorder

        limits._recorder = Recorder(query.dynamics, name, query.criterion)
    try:
        result = (
            recipe(query) if recipe else shortcut(query) or selection.run(query, name, is_alone)
        )
    except (LimitReached, MemoryError) as error:
        result = stopped(query.criterion, limits, limit_of(error))
    if result.objective in ("cost", "expected-cost") and result.plan is not None:
        result = _as_far_as_proved(result, query)
    if limits.keep_graph and result.graph is None and (limits.generated or not result.limit):
        result = attrs.evolve(result, graph=graph_around(query, result.plan))
    if result.status is Status.UNSOLVABLE and limits._reached:
        # Something caught the error, and carried on as if nothing were there.
        result = attrs.evolve(result, status=Status.LIMIT, limit=limits._reached)
    elif result.status is Status.UNSOLVABLE:
        result = Unsolvable.of(result, query, memory_limit)
    if trace:
        recorded = limits._recorder.finish(
            result.summary(), result.plan, result.limit, result.stats
        )
        return attrs.evolve(result, trace=recorded)
    return result


def _as_far_as_proved(result: Result[Any, Any], query: Query) -> Result[Any, Any]:
    """Only in PDDL can a cost be negative unseen: a `Model` checks its own as it is built."""
    inner = getattr(query.dynamics.problem, "inner", None)  # of a product that is not ground
    task = (inner if isinstance(inner, Dynamics) else query.dynamics).task
    if task is None or not task.ground.numbers or task.ground.vocabulary:
        return result
    from planner.portfolio.gains import without_doubtful_claims

    return without_doubtful_claims(result, query, task.ground)


def _solve_constrained(
    problem: Any, limits: Limits, criterion: Criterion, trace: bool, options: dict[str, Any]
) -> Result[Any, Any]:
    """The answer for the product of a problem and its rules, with a plan for the problem itself."""
    from planner.plans.policies.memory import Remembering
    from planner.transforms.products import product_of

    try:
        product, memory = product_of(problem, criterion.dead_end == inf, limits)
    except (LimitReached, MemoryError) as error:
        return stopped(criterion, limits, limit_of(error))
    options["guarantee"] = criterion.guarantee
    if callable(estimate := options["heuristic"]):
        options["heuristic"] = lambda whole: estimate(problem.given_state(memory.own_state(whole)))
    is_unnamed = options["strategy"] is None and not (trace or limits.keep_graph)
    if criterion == BEST_EFFORT and problem.rules.budget is not None and is_unnamed:
        from planner.portfolio.deadline import within_the_budget

        options["shortcut"] = lambda query: within_the_budget(problem, query)
    result = solve_within(product, limits, trace=trace, **options)
    if result.plan is None:
        return attrs.evolve(result, problem=problem) if isinstance(result, Unsolvable) else result
    policy = Remembering(problem, result.plan.policy, memory)
    return attrs.evolve(result, plan=Plan(result.plan.guarantee, policy))


def _listing_all(query: Query, everywhere: bool, strategy: object, trace: bool) -> Query:
    """The query for a run that lists the states, and so has no use for some options."""
    name = "everywhere" if everywhere else 'the objective "reward"'
    if trace or (strategy is not None and (everywhere or not isinstance(strategy, str))):
        raise UsageError(f"{name} lists the states, so it takes no strategy and has no trace")
    if everywhere and query.dynamics.beliefs is not None:
        raise UsageError("everywhere is refused: with hidden facts, a plan acts on percepts")
    if everywhere and query.dynamics.task is not None and query.dynamics.task.ground.narrowed:
        raise UsageError("everywhere needs all the task's actions: use load_pddl(..., whole=True)")
    return query._replace(everywhere=bool(everywhere))


def _strategy_name(query: Query, asked: object) -> str:
    """The strategy that will run, with a warning if it has no use for the heuristic."""
    known = None if asked is None else one_of("strategy", asked, selection.STRATEGY_NAMES)
    name, guide, message = selection.chosen_name(query, known), query.guide, None
    objective = query.criterion.objective
    if not selection.uses_heuristic(query, name):
        message = f'the strategy "{name}" does not use the heuristic'
    elif query.criterion == EXPECTED_COST and (callable(guide) or guide in ("ff", "hadd")):
        message = (
            "this heuristic is not known to bound the expected cost, so it guides only the search "
            "for a first plan; for the bound, define expected_heuristic"
        )
    elif name == "replan" and not (guide or objective) and has_own_heuristic(query.dynamics):
        message = 'the strategy "replan" does not use the task\'s own heuristic'
    if message:
        warnings.warn(message, stacklevel=4)
    return name


@attrs.frozen
class Unsolvable(Result[State, Action]):
    """A proof that there is no plan, which keeps what `explain` needs to find out why."""

    problem: Any = attrs.field(default=None, repr=False, eq=False)
    criterion: Criterion = attrs.field(default=STRONG, repr=False, eq=False)
    guide: Guide = attrs.field(default=None, repr=False, eq=False)
    # What explaining may spend: seconds, states and megabytes.
    allowance: tuple[float, Any, Any] = attrs.field(default=(inf, None, None), repr=False, eq=False)

    @staticmethod
    def of(result: Result[Any, Any], query: Query, memory_limit: float | None) -> Result[Any, Any]:
        limits, spent = query.limits, result.stats.seconds
        seconds = min(limits.deadline - limits.started - spent, _EXPLAINING_SECONDS + 3 * spent)
        return Unsolvable(
            **attrs.asdict(result, recurse=False, filter=attrs.filters.include(*_VERDICT)),
            problem=query.dynamics.problem,
            criterion=query.criterion,
            guide=query.guide,
            allowance=(seconds, limits.max_states, memory_limit),
        )

    def summary(self) -> str:
        if self.objective == "reward":
            return "Unsolvable: every plan may break a rule."
        suggests = selection.has_weaker_guarantees(Dynamics(self.problem))
        return Result.summary(self) + (_WEAKER.get(self.guarantee, "") if suggests else "")

    def explain(self, *, time_limit: float | None = None) -> str:
        from planner.diagnosis.explanation import explain

        if self.objective == "reward":
            return self.summary()
        seconds, max_states, memory_limit = self.allowance
        if time_limit is not None:
            seconds = Limits(time_limit=time_limit).deadline - monotonic()  # which checks it too
        seconds = max(seconds, _LEAST_EXPLAINING_SECONDS)
        limits = Limits(time_limit=seconds, max_states=max_states, memory_limit=memory_limit)
        if is_constrained(self.problem) or getattr(self.problem, "ruled", None) is not None:
            from planner.diagnosis.clashes import explain_rules

            return explain_rules(self.problem, self.criterion, limits)
        return explain(Query(Dynamics(self.problem), self.criterion, limits, self.guide))

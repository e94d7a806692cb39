"""An engine for unified-planning (the extra `up`), for classical and contingent problems.

get_environment().factory.add_engine("andor", "planner.unified", "Engine")
OneshotPlanner(name="andor").solve(problem)
"""

import warnings
from collections.abc import Callable
from typing import IO, Any

from planner.support.extras import require_extra

require_extra("planner.unified", "up", "unified_planning")

import unified_planning as up
import unified_planning.io
from unified_planning.engines import (
    LogLevel,
    LogMessage,
    OptimalityGuarantee,
    PlanGenerationResult,
)
from unified_planning.engines import PlanGenerationResultStatus as Verdict
from unified_planning.engines.mixins import OneshotPlannerMixin
from unified_planning.io.pddl_writer import ConverterToPDDLString
from unified_planning.model import ProblemKind
from unified_planning.model.fluent import get_all_fluent_exp
from unified_planning.plans import (
    ActionInstance,
    ContingentPlan,
    ContingentPlanNode,
    SequentialPlan,
)

from planner.loading import parse_pddl
from planner.pddl.errors import PddlError
from planner.plans.plan import Plan
from planner.plans.policies.steps import GOAL
from planner.search.result import Status
from planner.solving import solve_within
from planner.support.errors import LimitReached
from planner.support.limits import Limits

_FEATURES = """
    ACTION_BASED CONTINGENT FLAT_TYPING HIERARCHICAL_TYPING
    NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES
    EXISTENTIAL_CONDITIONS UNIVERSAL_CONDITIONS CONDITIONAL_EFFECTS FORALL_EFFECTS
    STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS FLUENTS_IN_BOOLEAN_ASSIGNMENTS
    PLAN_LENGTH ACTIONS_COST STATIC_FLUENTS_IN_ACTIONS_COST
    INT_NUMBERS_IN_ACTIONS_COST REAL_NUMBERS_IN_ACTIONS_COST
"""
_UNDEFINED = "UNDEFINED_INITIAL_SYMBOLIC"


class Engine(up.engines.Engine, OneshotPlannerMixin):
    """Its `params` are those of `solve`: strategy="astar" gives proved optimal plans."""

    def __init__(
        self,
        strategy: str | None = None,
        heuristic: str | None = None,
        memory_limit: float | None = None,
    ) -> None:
        up.engines.Engine.__init__(self)
        OneshotPlannerMixin.__init__(self)
        self._strategy, self._heuristic, self._memory_limit = strategy, heuristic, memory_limit

    @property
    def name(self) -> str:
        return "andor"

    @staticmethod
    def supported_kind() -> ProblemKind:
        return ProblemKind(_FEATURES.split(), version=2)

    @staticmethod
    def supports(problem_kind: ProblemKind) -> bool:
        return not _unsupported(problem_kind)

    @staticmethod
    def satisfies(optimality_guarantee: OptimalityGuarantee) -> bool:
        return bool(optimality_guarantee == OptimalityGuarantee.SATISFICING)

    def _solve(
        self,
        problem: Any,
        heuristic: Callable[[Any], float | None] | None = None,
        timeout: float | None = None,
        output_stream: IO[str] | None = None,
    ) -> PlanGenerationResult:
        if heuristic is not None:
            warnings.warn("andor takes only its own heuristics, by name in `params`", stacklevel=3)
        verdict, plan, message = self._search(
            problem, Limits(time_limit=timeout, memory_limit=self._memory_limit)
        )
        if output_stream is not None:
            print(message, file=output_stream)
        level = LogLevel.ERROR if verdict is Verdict.UNSUPPORTED_PROBLEM else LogLevel.INFO
        return PlanGenerationResult(
            verdict, plan, self.name, log_messages=[LogMessage(level, message)]
        )

    def _search(self, problem: Any, limits: Limits) -> tuple[Verdict, Any, str]:
        if unknown := _unsupported(problem.kind) or _left_undefined(problem):
            return Verdict.UNSUPPORTED_PROBLEM, None, f"not supported: {', '.join(sorted(unknown))}"
        writer = up.io.PDDLWriter(problem, rewrite_bool_assignments=True)
        try:
            with warnings.catch_warnings(action="ignore"):  # they are about text that no one wrote
                task = parse_pddl(*_as_pddl(problem, writer), limits=limits)
        except PddlError as error:
            return Verdict.UNSUPPORTED_PROBLEM, None, error.cause
        except LimitReached as reached:
            return _stopped(reached.limit), None, str(reached)
        result = solve_within(
            task, limits, strategy=self._strategy, heuristic=self._heuristic, guarantee="strong"
        )
        if result.plan is None:
            proved = result.status is Status.UNSOLVABLE
            verdict = Verdict.UNSOLVABLE_PROVEN if proved else _stopped(result.limit)
            return verdict, None, "No plan exists." if proved else result.summary()
        optimal = result.optimal and result.objective == "cost" and problem.quality_metrics
        verdict = Verdict.SOLVED_OPTIMALLY if optimal else Verdict.SOLVED_SATISFICING
        return verdict, _converted(result.plan, problem, writer), result.summary()


def _unsupported(kind: ProblemKind) -> set[str]:
    """A hidden fluent needs no initial value."""
    hidden = [_UNDEFINED] * kind.has_contingent()
    return set(kind.features).difference(Engine.supported_kind().features, hidden)


def _left_undefined(problem: Any) -> set[str]:
    if _UNDEFINED not in problem.kind.features:
        return set()
    hidden = _hidden_atoms(problem)
    atoms = [atom for fluent in problem.fluents for atom in get_all_fluent_exp(problem, fluent)]
    unset = [atom for atom in atoms if atom not in hidden and problem.initial_value(atom) is None]
    return {f"{atom} with no initial value" for atom in unset[:3]}


def _hidden_atoms(problem: Any) -> set[Any]:
    return {each.arg(0) if each.is_not() else each for each in problem.hidden_fluents}


def _as_pddl(problem: Any, writer: Any) -> tuple[str, str]:
    """The library's writer leaves out what is observed, and what is hidden."""
    domain, task = writer.get_domain(), writer.get_problem()
    if not problem.kind.has_contingent():
        return domain, task
    text = ConverterToPDDLString(problem.environment, writer.get_pddl_name).convert
    for action in problem.actions:
        if observed := getattr(action, "observed_fluents", ()):
            head = f"(:action {writer.get_pddl_name(action)}\n"
            domain = domain.replace(head, f"{head} :observe (and {' '.join(map(text, observed))})")
    hidden = {text(atom) for atom in _hidden_atoms(problem)}
    clauses = [f"(unknown {atom})" for atom in sorted(hidden)]
    for word, lists in (("oneof", problem.oneof_constraints), ("or", problem.or_constraints)):
        clauses += [f"({word} {' '.join(map(text, literals))})" for literals in lists]
    head, _, rest = task.partition("(:init")
    facts, _, tail = rest.partition("(:goal")
    known = [line for line in facts.splitlines() if line.strip() not in hidden]
    return domain, "\n".join([head, "(:init", *clauses, *known, "(:goal", tail])


def _stopped(limit: str | None) -> Verdict:
    return Verdict.MEMOUT if limit == "memory" else Verdict.TIMEOUT


def _converted(plan: Plan[Any, Any], problem: Any, writer: Any) -> Any:
    environment, controller = problem.environment, plan.policy.controller
    expressions = environment.expression_manager

    def named(atom: object) -> tuple[Any, tuple[Any, ...]]:
        head, *objects = map(writer.get_item_named, str(atom)[1:-1].split())
        return head, tuple(map(expressions.ObjectExp, objects))

    if controller is not None:
        actions = [node.action for node in controller.nodes]
    else:
        actions, state = [], plan.problem.initial
        while not plan.problem.is_goal(state):
            actions.append(plan.action(state))
            (state,) = plan.problem.results(state, actions[-1])
    instances = [ActionInstance(*named(action)) for action in actions]
    if not problem.kind.has_contingent():
        return SequentialPlan(instances, environment)
    nodes = [*map(ContingentPlanNode, instances)]
    for number, node in enumerate(nodes):
        arms = controller.nodes[number].arms if controller is not None else [((), number + 1)]
        for seen, target, *_ in arms:
            if target not in (GOAL, len(nodes)):
                shown = {
                    expressions.FluentExp(*named(a)): expressions.Bool(true) for a, true in seen
                }
                node.add_child(shown, nodes[target])
    return ContingentPlan(nodes[0] if nodes else None, environment)

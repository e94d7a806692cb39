"""Puts a policy into the terms of a problem that need not be its own."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from planner.dynamics import Dynamics, is_constrained
from planner.factored.expressions import Range
from planner.factored.formulas import fact_of, is_positive, literal_of, words_of
from planner.factored.ground import NARROWED, GroundAction, GroundTask
from planner.model.problem import Problem
from planner.plans.files.keys import keyed_atoms
from planner.plans.policies.controller import AtomController, Controller, controller_type
from planner.plans.policies.induction import rules_of
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule import Rule
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP, GOAL
from planner.support.errors import UsageError, WrongTask

if TYPE_CHECKING:
    from planner.factored.task import Task

_ALWAYS, _NEVER = -1, -2  # in place of a literal


class LeftOut(UsageError):
    """The plan has an action that the task was narrowed to do without."""


class MissingNumber(WrongTask):
    """The plan reads a number that is no part of the task's states."""


def bind(policy: Policy, problem: Any) -> Policy:
    """The same choices, for the problem's own states and with its own actions.

    Nothing is proved. `WrongTask` refuses only a problem of another kind.
    """
    if policy.problem is problem:
        return policy
    if policy.inner is not None or is_constrained(problem):
        return _relayed(policy, problem)
    require_same_kind(policy, problem, "the plan")
    if isinstance(policy, Controller):
        return policy.bound_to(problem)
    if isinstance(policy, StepTable) and policy.ground is None:
        return policy if policy.problem is not None else _LookedUp(policy, problem)
    return _bound_rules(policy, problem)


def _relayed(policy: Policy, problem: Any) -> Policy:
    """As `bind`, where the policy or the problem has rules on the whole run."""
    from planner.plans.policies.memory import Relayed

    original = problem.original if is_constrained(problem) else problem
    require_same_kind(policy, original, "the plan")
    if original is problem and policy.shown.ground and not policy.remembers:
        return bind(policy.shown, problem)  # its rules may have a certificate
    if policy.inner is None and not was_for_rules(policy):
        policy = bind(policy, original)
    return Relayed(problem, policy)


def was_for_rules(policy: Policy) -> bool:
    """Whether a file's plan was proved for more than its task, and so has its own goal."""
    if not getattr(policy, "is_proved", False) or policy.file is None:
        return False
    proved_for = policy.file["proof"]["fingerprint"]
    return proved_for not in (None, policy.file.get("task", {}).get("fingerprint", proved_for))


def require_same_kind(policy: Policy, problem: Problem[Any, Any], name: str) -> None:
    wanted = controller_type(problem)
    if isinstance(policy, Controller):
        fits = policy.suits(problem)
        kind = "another kind of task with hidden facts" if wanted else "a task with hidden facts"
    elif wanted and issubclass(wanted, AtomController):
        fits, kind = False, "a task in which the agent sees everything"
    else:
        shown = policy.shown
        is_task = bool(
            shown.ground or shown._task_seen or (policy.inner and "task" in (shown.file or ()))
        )
        fits = is_task == (Dynamics(problem).task is not None)
        kind = "a PDDL task" if is_task else "a Python problem"
    if not fits:
        raise WrongTask(f"{name} was made for a different task: it is for {kind}")


class _LookedUp(StepTable):
    """A file's choices, found one state at a time, so that a checker can show a run that fails."""

    def __init__(self, table: StepTable, problem: Problem[Any, Any]) -> None:
        super().__init__(problem, ())
        self._table, self.objective = table, table.objective

    def action(self, state: Any) -> Any:
        return self._table.action_in(self.problem, state)


def _bound_rules(policy: Policy, task: "Task") -> RuleList:
    """The policy's rules in the task's own terms. Rules that can never match are left out.

    Between two `Model`s, those are the variables, their values, and the names of the actions.
    """
    theirs, ours, given = policy.ground, task.ground, rules_of(policy)
    assert theirs is not None
    if by_words := bool(theirs.vocabulary and ours.vocabulary):
        from planner.plans.files.value_ranges import with_ranges

        theirs, given = with_ranges(theirs, given, ours)
    translate = _by_values(theirs, ours) if by_words else _by_atoms(ours)
    literals = {
        x: translate(theirs.facts[fact_of(x)], is_positive(x))
        for x in sorted(set().union(*[rule.condition for rule in given]))
    }
    own_ranges = _ranges_in(theirs, ours)
    by_atom: dict[str, list[GroundAction]] = {}
    by_name: dict[str, list[GroundAction]] = {}
    for atom, action in zip(ours.action_atoms, ours.actions, strict=True):
        by_atom.setdefault(atom, []).append(action)
        if by_words:
            by_name.setdefault(action.name, []).append(action)
    rules: list[Rule] = []
    choices: dict[int, list[GroundAction]] = {}
    places = {GOAL: GOAL}
    for number, rule in enumerate(given):
        condition, action = set(map(literals.__getitem__, rule.condition)) - {_ALWAYS}, rule.action
        ranges = own_ranges(rule.ranges) if rule.ranges else ()
        if _NEVER in condition or ranges is None:
            continue
        if action is not GIVE_UP:
            atom, schema = rule.atom_in(theirs), None if theirs.vocabulary else action.schema
            name = action.name if by_words else atom
            meant = [each for each in by_atom.get(atom, ()) if schema in (None, each.schema or 0)]
            if by_words:
                meant = _instances(ours, condition, meant, by_name.get(name, []))
            if ours.narrowed and not meant:
                raise LeftOut(f"the plan's action {name} is not in the ground task{NARROWED}")
            if len(meant) != 1:
                choices[len(rules)] = sorted(meant, key=lambda each: each.schema or 0)
            found = len(meant) == 1 or (by_words and meant)
            action = meant[0] if found else GroundAction(name, schema, -1, (), ())
        places[number] = len(rules)
        rules.append(Rule(tuple(sorted(condition)), action, rule.targets, ranges))
    if len(rules) < len(given):
        rules = [rule.renumbered(places) for rule in rules]
    bound = RuleList(task, rules, choices, trusted=False)
    bound.objective = policy.objective
    return bound


def _ranges_in(
    source: GroundTask, task: GroundTask
) -> Callable[[Sequence[Range]], tuple[Range, ...] | None]:
    """What gives the task's own ranges for those of the source, or None if they can never hold."""
    names, places = [number.name for number in source.numbers], task.number_places
    if source.vocabulary and task.vocabulary:
        variables = {name: variable for variable, name in source.vocabulary.numbers.items()}
        names = [variables.get(name, name) for name in names]
        places = places | {own: places[name] for own, name in task.vocabulary.numbers.items()}
    constants = task.signature.constants if task.signature else {}

    def own_ranges(ranges: Sequence[Range]) -> tuple[Range, ...] | None:
        found = []
        for number, low, high in ranges:
            if (name := names[number]) in places:
                found.append(Range(places[name], low, high))
                continue
            function, *arguments = words_of(name)
            if (value := constants.get((function, tuple(arguments)))) is None:
                fault = f"it reads the number {name!r}"
                raise MissingNumber(f"the plan was made for a different task: {fault}")
            if not low <= value <= high:
                return None
        return tuple(sorted(found))

    return own_ranges


def _by_atoms(task: GroundTask) -> Callable[[str, bool], int]:
    """What gives the task's literal for an atom that is true, or false."""
    numbers = {atom: number for number, atom in enumerate(task.facts[: task.named_count])}

    def literal(atom: str, true: bool) -> int:
        if atom in numbers:
            return literal_of(numbers[atom], true)
        return _ALWAYS if (atom in task.static) == true else _NEVER

    return literal


def _by_values(source: GroundTask, task: GroundTask) -> Callable[[str, bool], int]:
    """The same for a `Model`, where an atom of the source stands for a value of a variable."""
    theirs, ours, own_literal = keyed_atoms(source), keyed_atoms(task), _by_atoms(task)
    meanings = {atom: (name, key) for name in theirs for key, atom in theirs[name].items()}

    def literal(atom: str, true: bool) -> int:
        if atom in task.memory:
            return own_literal(atom, true)
        if atom not in meanings:
            return _NEVER if true else _ALWAYS
        name, key = meanings[atom]
        if name not in ours:
            raise WrongTask(
                f"the plan was made for a different task: it reads the variable {name!r}"
            )
        if not true and len(theirs[name]) == 2:
            key, true = next(other for other in theirs[name] if other != key), True
        if key not in ours[name]:
            return _NEVER if true else _ALWAYS
        if own := ours[name][key]:
            return own_literal(own, true)
        return own_literal(next(filter(None, ours[name].values())), not true)

    return literal


def _instances(
    task: GroundTask, condition: set[int], likely: list[GroundAction], named: list[GroundAction]
) -> list[GroundAction]:
    """Of a `Model`'s actions of one name, the one that a rule's condition picks; or else all."""
    if len(named) > 1:
        for action in [each for each in likely if each.name == named[0].name] + named:
            if all(x in condition or fact_of(x) >= task.basic_count for x in action.precondition):
                return [action]
    return named

"""The conditional plan. Each way of showing or storing one is imported when it is asked for."""

import os
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Generic, NoReturn

from planner.dynamics import Dynamics, Kind
from planner.model.problem import Action, Guarantee, Problem, State
from planner.plans.policies.policy import Policy
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import Step, unfold
from planner.plans.wording import brief_state, value_text
from planner.support.errors import UsageError
from planner.support.files import FilePath, suffix_of, write_atomically
from planner.support.limits import Limits
from planner.support.process import few_collections
from planner.support.wording import brief, counted, number_text
from planner.views.graphviz import LARGEST_INLINE, PICTURE_SUFFIXES, Drawable, Picture, check_saving

if TYPE_CHECKING:
    import networkx

    from planner.factored.ground import GroundAction
    from planner.factored.task import Task
    from planner.plans.policies.rule import Rule
    from planner.plans.records import PlanFile
    from planner.views.diagram import Diagram
    from planner.views.tree.nodes import Node

SUFFIXES = (".txt", ".json", ".html", ".py", ".plan", ".csv", *PICTURE_SUFFIXES)
STYLES = ("program", "tree", "textbook")
LARGEST_SUMMED_UP = 1000  # steps or rules; `repr` must stay quick


class Plan(Drawable, Generic[State, Action]):
    """An immutable graph of steps with shared sub-plans, usable as a policy."""

    __slots__ = ("_proved", "guarantee", "policy")
    guarantee: Guarantee
    policy: Policy
    _proved: Policy | None

    def __init__(self, guarantee: Guarantee, policy: Policy) -> None:
        object.__setattr__(self, "guarantee", Guarantee(guarantee))
        object.__setattr__(self, "policy", policy)
        object.__setattr__(self, "_proved", None)

    @classmethod
    def from_policy(
        cls,
        problem: Problem[State, Action],
        guarantee: Guarantee,
        policy: Callable[[State], Action],
        limits: Limits | None = None,
        *,
        objective: str | None = None,
        dynamics: Dynamics | None = None,
    ) -> "Plan[State, Action]":
        """The plan that follows `policy` from the initial state. It gives up on `GaveUp`.

        For PDDL or a `Model`, the policy may give an action's name. A caller that has the
        problem's `dynamics` can pass them, to save working them out again.
        """
        dynamics = dynamics or Dynamics(problem)
        is_hidden_task = dynamics.kind is Kind.HIDDEN_TASK
        if dynamics.task or is_hidden_task:
            policy = _by_name(problem, policy)
        table = StepTable(problem, unfold(problem, policy, limits, dynamics=dynamics))
        if is_hidden_task or (dynamics.beliefs and dynamics.beliefs.ruled):  # no keys to save
            controller = table.controller.merged()
            controller.trusted = False
            return cls(guarantee, controller)
        return cls(guarantee, table.aiming(guarantee, objective))

    @staticmethod
    def from_rules(
        problem: "Task",
        guarantee: Guarantee,
        rules: Sequence["Rule"],
        *,
        objective: str | None = None,
    ) -> "Plan[bytes, GroundAction]":
        """The plan that an ordered list of rules over partial states describes."""
        from planner.plans.policies.rule_list import RuleList

        return Plan(guarantee, RuleList(problem, rules).aiming(guarantee, objective))

    def action(self, state: State) -> Action:
        """What to do, if the guarantee is proved from this state; otherwise `StateNotCovered`.

        Where a best-effort plan gives up, that error is a `GaveUp`. A goal raises `GoalReached`.
        For a PDDL task, the set of the facts that are true may stand for the state.
        A plan that must remember its run raises `UsageError`: follow it with an `Executor`.
        """
        action: Action = self._guarded().action(state)
        return action

    def _guarded(self) -> Policy:
        """The policy, but acting only where the guarantee is proved."""
        if (policy := self._proved) is None:
            from planner.checking.coverage import guarded

            if self.policy.remembers:
                from planner.checking.forgetting import forgetful

                policy = forgetful(self.policy, self.guarantee)
            policy = guarded(self.policy, self.guarantee) if policy is None else policy
            object.__setattr__(self, "_proved", policy)
        return policy

    @property
    def problem(self) -> Any:
        """The `Problem` that the plan is for, or None if it was loaded without it."""
        return self.policy.problem

    @property
    def objective(self) -> str | None:
        """If it was made with the odds in mind: "expected-cost", "probability" or "reward"."""
        return self.policy.objective

    @property
    def steps(self) -> tuple[Step, ...]:
        """The decision points of an explicit plan, the first one first. A compact one has none."""
        return self.policy.steps

    @property
    def rules(self) -> tuple["Rule", ...] | None:
        """The rules of a compact plan, in order."""
        return self.policy.rules if self.policy.compact else None

    @property
    def worst_cost(self) -> float:
        """The cost of the worst run: inf if it can loop, and an upper bound for a compact plan."""
        return self.policy.bounds.cost

    @property
    def depth(self) -> float:
        """The number of steps in the longest run, in the same sense."""
        return self.policy.bounds.depth

    def __len__(self) -> int:
        return len(self.policy)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Plan):
            return NotImplemented
        return self._contents() == other._contents()

    def _contents(self) -> tuple[Any, ...]:
        return self.guarantee, self.objective, self.steps, self.rules, self.policy.percepts()

    def __hash__(self) -> int:
        return hash((self.guarantee, len(self)))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a plan cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a plan cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.guarantee, self.policy)

    def summary(self) -> str:
        """One line: the guarantee, the size, a small plan's odds, and the worst case."""
        size = counted(len(self), "decision point" if self.rules is None else "rule")
        if self.objective == "reward":
            from planner.views.text.endings import reward_summary

            return reward_summary(self.policy.shown, size)
        graph = self.policy.graph() if self.objective and len(self) <= LARGEST_SUMMED_UP else None
        if graph and graph.steps and (value := graph.value(0)) is not None:
            size += f", {value_text(self.objective, value)}"
            size += " assuming equal odds" if self.policy.assumes_odds else ""
        cost, depth = number_text(self.worst_cost), number_text(self.depth)
        if cost == depth == "unbounded":
            return f"{self.guarantee} plan: {size}, no bound on cost or depth"
        bound = "" if self.policy.exact else "at most "
        return f"{self.guarantee} plan: {size}, worst-case cost {bound}{cost}, depth {bound}{depth}"

    def __repr__(self) -> str:
        return f"<{self.summary()}>"

    def __str__(self) -> str:
        return self.to_text()

    def to_text(self, style: str | None = None) -> str:
        """The plan as a "program", as a decision "tree", or in the "textbook" style.

        By default it is the program, unless that is long and the tree is under half as long.
        The textbook's style unfolds the plan, and raises `UsageError` past 10,000 actions and
        branches.
        """
        _check_style(style)
        if style == "textbook":
            from planner.views.text.textbook import textbook_text

            return textbook_text(self.policy.shown)
        from planner.views.styles import plan_text

        return plan_text(self.policy, style)

    def to_list(self) -> list[Any]:
        """Actions, then a dictionary from outcomes to lists: `["Suck", {5: [...], 7: []}]`.

        "L1:" marks a step, "L1" goes back to it, and None gives up. Raises `UsageError` past
        10,000 actions and branches, or 200 levels.
        """
        from planner.views.text.textbook import nested_lists

        return nested_lists(self.policy.shown)

    def to_diagram(self, style: str | None = None) -> "Diagram":
        """The picture of its steps or its rules; or, in the style "tree", of its decision tree."""
        _check_style(style)
        if style == "tree":
            from planner.views.tree.forms import tree_diagram

            return tree_diagram(self._tree())
        from planner.views.pictures import plan_diagram

        return plan_diagram(self.policy.shown)

    def _tree(self) -> "Node":
        from planner.views.tree.decisions import Decisions
        from planner.views.tree.forms import best_tree

        with few_collections():
            return best_tree(Decisions(self.policy)).tree

    def to_csv(self) -> str:
        """A row for each leaf of the decision tree. The first whose condition holds applies."""
        from planner.views.tree.forms import tree_csv

        return tree_csv(self._tree())

    def to_mermaid(self, style: str | None = None) -> str:
        """The picture as a Mermaid flowchart: by default, that of the tree if `str` gives that."""
        from planner.views.styles import Texts

        return Picture(self.to_diagram(style or Texts(self.policy).default_style)).to_mermaid()

    def to_networkx(self) -> "networkx.DiGraph[Any]":
        """The steps, numbered from 0, and the node "goal"; or the rules, if states are too many."""
        from planner.views.networks import plan_network

        return plan_network(self.policy)

    def to_json(self) -> str:
        from planner.plans.files.writing import to_json

        return to_json(self._file())

    def _file(self) -> "PlanFile":
        from planner.checking.coverage import proof_of
        from planner.plans.files.writing import to_file

        if (file := self.policy.file) is not None:
            return file
        if (inner := self.policy.inner) is not None:
            from planner.checking.ruled_files import ruled_file

            if not hasattr(self.policy, "memory"):  # it is another problem's plan
                return Plan[Any, Any](self.guarantee, inner)._file()
            return ruled_file(self.policy, self._guarded(), str(self.guarantee))
        with few_collections():
            proof = proof_of(self.policy, self.guarantee) if self.policy.task else None
            return to_file(str(self.guarantee), self.policy, proof)

    def to_html(self) -> str:
        """One self-contained page on which to step through the plan."""
        from planner.views.page.plan import to_html

        with few_collections():
            return to_html(self.policy, self.summary())

    def to_python(self) -> str:
        """A module that needs no package, and whose class `Agent` follows the plan."""
        from planner.checking.coverage import guarded
        from planner.plans.files.stored import stored_policy
        from planner.views.standalone import to_python

        return to_python(guarded(stored_policy(self._file()), self.guarantee), self.guarantee)

    def to_sas_plan(self) -> str:
        """One action a line, as classical planners write. `UsageError` refuses a branch or loop."""
        from planner.views.text.sequence import sas_plan

        return sas_plan(self.policy)

    def to_py_trees(self, act: Callable[[Action], Any], look: Callable[[], Any]) -> Any:
        """The root of a py_trees behaviour tree that follows the plan.

        `act(action)` gives a `Status`, and is called at each tick while that is RUNNING. `look()`
        gives the state, or the last action's percept. The root is RUNNING until the goal, and then
        SUCCESS; it is FAILURE where the plan has no action.
        """
        from planner.support.extras import require_extra

        require_extra("a behaviour tree", "trees", "py_trees")
        from planner.views.tree.behaviour import behaviour_tree

        if (controller := self.policy.controller) is None:
            return behaviour_tree(self.policy, self._guarded(), act, look)
        if self.problem is not None and not controller.trusted:
            from planner.checking.verification import verify

            verify(self.problem, self)
        return behaviour_tree(self.policy, controller.with_known(), act, look)

    def save(self, path: FilePath, style: str | None = None) -> None:
        """Write the form that the extension names. A failure leaves an existing file as it was.

        The style is that of a text. A picture shows the decision tree if it is "tree".
        """
        _check_style(style)
        check_destination(path)
        writers: dict[str, Callable[[], str]] = {
            ".txt": lambda: f"{self.to_text(style)}\n",
            ".json": self.to_json,
            ".html": self.to_html,
            ".py": self.to_python,
            ".plan": self.to_sas_plan,
            ".csv": self.to_csv,
            ".mmd": lambda: self.to_mermaid(style),
        }
        if _form_of(path) in writers:
            write_atomically(path, writers[_form_of(path)]())
        else:
            Picture(self.to_diagram(style)).save(path)

    def _repr_svg_(self) -> str | None:
        return None if len(self) > 10 * LARGEST_INLINE else super()._repr_svg_()


def _check_style(style: str | None) -> None:
    if style is not None and style not in STYLES:
        raise UsageError(f'the style must be "program", "tree" or "textbook", not {brief(style)}')


def _by_name(problem: Problem[Any, Any], policy: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """The policy, with the task's own action wherever it gives a name."""
    from planner.factored.formulas import canonical_atoms

    def choose(state: Any) -> Any:
        if not isinstance(name := policy(state), str):
            if hasattr(name, "outcomes"):
                return name
            raise UsageError(f"the policy must give an action or its name, not {brief(name)}")
        actions = problem.actions(state)
        for spelled in name, " ".join(canonical_atoms(name)):
            for action in actions:
                if action.name == spelled:
                    return action
        raise UsageError(f"{name} does not apply in the state {brief_state(problem, state)}")

    return choose


def _form_of(path: FilePath) -> str:
    suffix = suffix_of(path)
    return ".plan" if re.fullmatch(r"sas_plan(\.\d+)?", os.path.basename(path)) else suffix


def check_destination(path: FilePath) -> None:
    """Raise now what would keep a plan from being saved there."""
    suffix = _form_of(path)
    if suffix not in SUFFIXES:
        raise UsageError(f"cannot save {path}: the extension must be one of {', '.join(SUFFIXES)}")
    check_saving(path)

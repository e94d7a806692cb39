"""The library's trajectory constraints, as requirements on the run."""

from itertools import product
from typing import Any

import attrs
from unified_planning.model import OperatorKind as Kind

from planner.factored.ground import GroundTask
from planner.pddl.reading.syntax import Test
from planner.requirements.constrained import Literals, Rules
from planner.requirements.formulas import Requirement, temporal
from planner.support.errors import UsageError
from planner.support.limits import Limits
from planner.transforms.products import ground_product
from planner.unified.formulas import FormulaTranslator, Scope
from planner.unified.symbols import Unsupported

_WORDS = {
    Kind.ALWAYS: "always",
    Kind.SOMETIME: "sometime",
    Kind.AT_MOST_ONCE: "at-most-once",
    Kind.SOMETIME_BEFORE: "sometime-before",
    Kind.SOMETIME_AFTER: "sometime-after",
}
_CONNECTIVES = {Kind.AND: "and", Kind.OR: "or", Kind.NOT: "not"}
_QUANTIFIERS = {Kind.FORALL: "and", Kind.EXISTS: "or"}


def is_temporal(node: Any) -> bool:
    return node.node_type in _WORDS or any(map(is_temporal, node.args))


class Trajectories:
    """The problem's constraints beyond its state invariants. `tests` is as in a `LiftedTask`."""

    def __init__(self, problem: Any, formulas: FormulaTranslator, limits: Limits) -> None:
        self.tests: dict[int, Test] = {}
        self._formulas, self._limits = formulas, limits
        given = [x for x in problem.trajectory_constraints if not _is_invariant(x)]
        try:
            self._requirements = [self._read(x, {}, {}) for x in given]
        except UsageError as error:
            raise Unsupported(str(error)) from None

    def _read(self, node: Any, scope: Scope, binding: dict[str, str]) -> Requirement:
        self._limits.check()
        kind = node.node_type
        if not is_temporal(node):
            self.tests[len(self.tests)] = self._formulas.condition(node, scope), binding
            return Requirement("now", text=str(node), test=len(self.tests) - 1)
        if kind in _QUANTIFIERS:
            variables, inner = self._formulas.bound(node.variables(), scope)
            rows = product(*map(sorted, variables.values()))
            bindings = (binding | dict(zip(variables, row, strict=True)) for row in rows)
            parts = [self._read(node.arg(0), inner, each) for each in bindings]
            return Requirement(_QUANTIFIERS[kind], tuple(parts), str(node))
        parts = [self._read(each, scope, binding) for each in node.args]
        if kind in _WORDS:
            return attrs.evolve(temporal(_WORDS[kind], *parts), text=str(node))
        if kind in _CONNECTIVES:
            return Requirement(_CONNECTIVES[kind], tuple(parts), str(node))
        one, other = parts
        return ~one | other if kind is Kind.IMPLIES else (one & other) | (~one & ~other)

    def product(self, task: GroundTask) -> GroundTask:
        """The task whose plans keep to the constraints. Its actions keep their names."""
        if not self._requirements:
            return task

        def bound(each: Requirement) -> Requirement:
            return attrs.evolve(each, test=Literals(task.tests[each.test]))

        rules = Rules(tuple([each.with_tests(bound) for each in self._requirements]))
        try:
            made = ground_product(task, rules, True, self._limits)
        except UsageError as error:
            raise Unsupported(str(error)) from None
        assert made is not None  # only a counter can fail
        return made[0]


def _is_invariant(node: Any) -> bool:
    """Whether it is among the problem's `state_invariants`, and tests one state at a time."""
    parts = node.args if node.is_forall() or node.is_and() else [node]
    return all(part.is_always() and not is_temporal(part.arg(0)) for part in parts)

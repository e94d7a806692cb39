"""Puts the rules of `--require`, `--faults` and `--budget` on a problem."""

import ast
from collections.abc import Sequence
from typing import Any

import planner
from planner.constraining import limit_cost, limit_faults, require
from planner.dynamics import is_constrained
from planner.support.errors import PlannerError, UsageError
from planner.support.wording import brief, suggestion

_OF_THE_PACKAGE = (
    *("always", "eventually", "before", "until"),
    *("count", "maximum", "minimum", "where"),
)
# A list of tasks is data, so its requirements must not reach the interpreter's own objects.
_INSIDES = ("_", "gi_", "ag_", "cr_", "format")
_BUILT_IN = {each.__name__: each for each in (abs, all, any, len, max, min, sum)}


def with_rules(problem: Any, texts: Sequence[str], faults: int | None, budget: float | None) -> Any:
    """A requirement is PDDL for a task from PDDL, and otherwise a Python expression."""
    if texts:
        has_rules = is_constrained(problem) or getattr(problem, "ruled", None) is not None
        ground = getattr(problem.original if has_rules else problem, "ground", None)
        if getattr(ground, "vocabulary", True) is None:
            problem = require(problem, *texts)
        else:
            variables = getattr(getattr(ground, "source", None), "variables", None) or {}
            problem = require(problem, *[_evaluated(text, variables) for text in texts])
    problem = problem if faults is None else limit_faults(problem, faults)
    return problem if budget is None else limit_cost(problem, budget)


def _evaluated(text: str, variables: dict[str, Any]) -> Any:
    names = _BUILT_IN | {name: getattr(planner, name) for name in _OF_THE_PACKAGE} | variables
    example = "always(battery >= 10)" if variables else "always(lambda state: state != 3)"
    fault = f"cannot read the requirement {brief(text)}"
    try:
        tree = ast.parse(text.strip(), "<requirement>", "eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        place = f" at column {column}" if (column := getattr(error, "offset", 0)) else ""
        raise UsageError(f"{fault}{place}: for this problem, write one like {example}") from None
    nodes = list(ast.walk(tree))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {x.id for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id not in names and node.id not in own:
            cause = f"{node.id} is unknown{suggestion(node.id, names)}"
            raise UsageError(f"{fault} at column {node.col_offset + 1}: {cause}")
        if isinstance(node, ast.Attribute) and node.attr.startswith(_INSIDES):
            raise UsageError(f"{fault} at column {node.col_offset + 1}: {node.attr} is not allowed")
    try:
        return eval(compile(tree, "<requirement>", "eval"), {"__builtins__": {}, **names})
    except (PlannerError, ArithmeticError, AttributeError, LookupError, TypeError) as error:
        raise UsageError(f"{fault}: {error}") from None

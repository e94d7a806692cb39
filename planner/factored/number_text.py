"""A task's comparisons as ranges, and as people read them: "battery >= 19"."""

from collections.abc import Callable
from math import inf

from planner.factored.expressions import (
    Comparison,
    Expression,
    Operation,
    Range,
    denominator_of,
    quotient,
    simplest,
    weighted_sum,
)
from planner.factored.ground import Condition, GroundTask
from planner.support.numbers import amount_text, shift_text


def sides(task: GroundTask, comparison: Comparison, true: bool) -> tuple[Expression, str]:
    """The comparison or its negation, as an expression and its relation to 0."""
    expression, strict = comparison
    if true or strict:
        return expression, "<=" if not true else ">" if strict else ">="
    if steps := denominator_of(expression, task.numbers):
        return weighted_sum([(expression, 1)], 1 if steps == 1 else quotient(1, steps)), "<="
    return expression, "<"


def range_of(task: GroundTask, literal: int) -> Range | None:
    """The range that says just what the literal does, if there is one."""
    if (comparison := task.comparisons.get(literal >> 1)) is None:
        return None
    (constant, terms), sign = sides(task, comparison, not literal & 1)
    if len(terms) != 1 or len(sign) == 1 or terms[0][1] != 1 or not isinstance(terms[0][0], int):
        return None
    end = simplest(-constant)
    return Range(terms[0][0], end, inf) if sign == ">=" else Range(terms[0][0], -inf, end)


def comparison_text(
    task: GroundTask, comparison: Comparison, true: bool, spell: Callable[[Condition], str]
) -> str:
    """With no minus sign on a term. `spell` words the condition of a "where"."""
    names = task.number_names

    def of_sum(expression: Expression) -> str:
        text = ""
        for term, weight in expression.terms:
            own = names[term] if isinstance(term, int) else of_operation(term)
            own = own if abs(weight) == 1 else f"{amount_text(abs(weight))} * {own}"
            text += (
                (f" - {own}" if text else f"-{own}") if weight < 0 else f" + {own}" if text else own
            )
        if not text:
            return amount_text(expression.constant)
        return shift_text(text, expression.constant) if expression.constant else text

    def of_operation(operation: Operation) -> str:
        sign, operands, condition = operation
        texts = list(map(of_sum, operands))
        if sign == "where":
            is_count = texts == ["1", "0"]
            return (
                f"count({spell(condition)})"
                if is_count
                else f"where({spell(condition)}, {', '.join(texts)})"
            )
        if sign in ("min", "max"):
            return f"{sign}({', '.join(texts)})"
        bare = [
            len(x.terms) + bool(x.constant) <= 1 and all(w == 1 for _, w in x.terms)
            for x in operands
        ]
        one, other = [
            text if is_bare else f"({text})" for text, is_bare in zip(texts, bare, strict=True)
        ]
        return f"({one} {sign} {other})"

    (constant, terms), sign = sides(task, comparison, true)
    left = Expression(0, tuple([pair for pair in terms if pair[1] > 0]))
    right = Expression(-constant, tuple([(term, -weight) for term, weight in terms if weight < 0]))
    return f"{of_sum(left)} {sign} {of_sum(right)}"

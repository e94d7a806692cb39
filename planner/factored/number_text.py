"""A task's numbers as people read them: "battery >= 19", or "battery - 1" for a change."""

from collections.abc import Callable, Sequence
from math import inf

from planner.factored.expressions import (
    Comparison,
    Expression,
    Operation,
    Range,
    Rational,
    denominator_of,
    quotient,
    simplest,
    weighted_sum,
)
from planner.factored.ground import Condition, GroundTask
from planner.support.numbers import amount_text
from planner.support.quoting import condition_name


def number_names(task: GroundTask) -> list[str]:
    """A `Model`'s own names; or a function's, with brackets only if it has arguments."""
    own = {name: key for key, name in task.vocabulary.numbers.items()} if task.vocabulary else {}
    return [
        condition_name(own.get(name, name if " " in name else name.strip("()")))
        for name, *_ in task.numbers
    ]


def range_text(names: Sequence[str], wanted: Range) -> str:
    name, ends = names[wanted.number], wanted[1:]
    low, high = ["" if isinstance(end, float) else amount_text(end) for end in ends]
    if low and high:
        return f"{name} = {low}" if low == high else f"{low} <= {name} <= {high}"
    return f"{name} >= {low}" if low else f"{name} <= {high}" if high else "true"


def shift_text(name: str, amount: Rational) -> str:
    return f"{name} {'-' if amount < 0 else '+'} {amount_text(abs(amount))}"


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
    names = number_names(task)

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

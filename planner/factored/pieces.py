"""Takes an expression apart into simpler ones, each with the condition under which it is that.

Where the numbers become facts, every piece is a constant. Where they stay, a piece has only the
operations of PDDL: +, * and /.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from planner.factored.derived import DerivedFacts, conjunction
from planner.factored.expressions import (
    Expression,
    Operation,
    Rational,
    combined,
    denominator_of,
    quotient,
    value_of,
)
from planner.factored.ground import Condition, GroundTask
from planner.factored.intervals import expression_bounds, operation_bounds
from planner.support.errors import UsageError

MOST_VALUES = 10_000  # of one number, and pieces of an expression whose numbers stay
MOST_CASES = 1_100_000  # of one operation, and literals of one condition that is written out

Given = Mapping[int, Rational]  # the values of some numbers
Pieces = dict[Expression, Condition]


class TooManyValues(UsageError):
    """The task's numbers have too many values to spell out."""


def require_few(subject: str, count: int, most: int, things: str = "values") -> None:
    if count > most:
        raise TooManyValues(f"{subject} would need {count:,} {things}, and the limit is {most:,}")


class Splitter:
    """The pieces of a task's expressions, and the derived facts that their conditions need.

    `facts` has the new basic fact for each value of each number, or nothing if the numbers stay.
    The task has room for those facts. Each of its comparisons is defined anew, by its pieces.
    If `inline`, derived facts will be written out, so their size is limited.
    """

    def __init__(
        self,
        task: GroundTask,
        values: Sequence[Sequence[Rational]],
        facts: Sequence[Mapping[Rational, int]],
        inline: bool,
    ) -> None:
        self._task, self._values, self._facts, self._inline = task, values, facts, inline
        self.derived = DerivedFacts(task.named_count, len(task.facts), task.numbers)
        self._sizes: dict[int, int] = {}  # of each derived fact, written out
        self._known: dict[Expression, Pieces] = {}
        for level, stratum in enumerate(task.strata, 1):  # 0 is for the comparisons made here
            self.derived.levels.update({axiom.head: level for axiom in stratum})
        for axiom in task.axioms:
            body = self._compared(*axiom.comparison) if axiom.comparison else axiom.body
            if body is not None:
                self.derived.define(head := axiom.head, [body])
                self._sizes[head] = self._sizes.get(head, 0) + self.size(body)

    def size(self, condition: Condition) -> int:
        """How many literals it has, with its derived facts written out."""
        return sum([self._sizes.get(literal >> 1, 1) for literal in condition])

    def settled(self, condition: Condition, given: Given) -> Condition | None:
        """The condition, less the literals that the given values settle."""
        truths = {x: self._truth(x, given) for x in condition} if given else {}
        if False in truths.values():
            return None
        return tuple([literal for literal in condition if not truths.get(literal)])

    def _truth(self, literal: int, given: Given) -> bool | None:
        task, fact = self._task, literal >> 1
        if fact < task.named_count:
            return None
        if comparison := task.comparisons.get(fact):
            if (value := self._value(comparison.expression, given)) is None:
                return None
            return (value > 0 or (value == 0 and not comparison.strict)) != literal & 1
        ways = [{self._truth(x, given) for x in body} for body in task.bodies.get(fact, ())]
        if any(way <= {True} for way in ways):
            return not literal & 1
        return bool(literal & 1) if all(False in way for way in ways) else None

    def _value(self, expression: Expression, given: Given) -> "Rational | None":
        """Its value, if the given ones settle it."""

        def holds(literal: int) -> bool:
            if (truth := self._truth(literal, given)) is None:
                raise KeyError(literal)
            return truth

        try:
            return expression.value(given, holds)  # type: ignore[arg-type]
        except KeyError:
            return None

    def numbers_behind(self, expression: Expression) -> set[int]:
        """Those that it reads, and those that its conditions compare."""
        task, found, todo = self._task, expression.numbers(), list(expression.literals())
        for literal in todo:
            if comparison := task.comparisons.get(fact := literal >> 1):
                found |= self.numbers_behind(comparison.expression)
            elif fact >= task.named_count:
                todo += {x for body in task.bodies.get(fact, ()) for x in body}
        return found

    def has(self, number: int, value: Rational) -> Condition | None:
        """The condition that the number has this value."""
        if self._facts:
            return (2 * self._facts[number][value],)
        return self.derived.comparison(Expression(-value, ((number, 1),)), "==")

    def pieces(self, expression: Expression, given: Given) -> Pieces:
        """Its pieces, in the states where some numbers have the given values."""
        if (value := self._value(expression, given)) is not None:
            return {Expression(value): ()}
        if not given and expression in self._known:
            return self._known[expression]
        free = expression.numbers().difference(given)
        if len(free) == 1 and self._facts and not expression.literals():
            [number] = free
            total = self._gathered(
                (
                    Expression(self._value(expression, {**given, number: x}) or 0),
                    self.has(number, x),
                )
                for x in self._values[number]
            )
        else:
            total = self._sum(expression, given)
        return total if given else self._known.setdefault(expression, total)

    def _sum(self, expression: Expression, given: Given) -> Pieces:
        parts, least = [], 1
        for term, weight in expression.terms:
            own = self._of_term(term, given).items()
            parts.append({combined("*", x, Expression(weight)): test for x, test in own})
            self._require_few(expression, least * len(own))  # before any work on the sums
            least += len(own) - 1
        total: Pieces = {Expression(expression.constant): ()}
        for part in parts:
            total = self._joined("+", total, part, expression)
        return total

    def _of_term(self, term: int | Operation, given: Given) -> Pieces:
        if isinstance(term, int):
            is_kept = not self._facts and term not in given
            return {value_of(term): ()} if is_kept else self.pieces(value_of(term), given)
        if term.operator != "where":
            one, other = [self.pieces(each, given) for each in term.operands]
            return self._joined(term.operator, one, other, Expression(0, ((term, 1),)))
        holds = self.settled(term.condition, given)
        fails = () if holds is None else self._any([(literal ^ 1,) for literal in holds])
        return self._gathered(
            (piece, conjunction([test, own]))
            for operand, test in zip(term.operands, (holds, fails), strict=True)
            if test is not None
            for piece, own in self.pieces(operand, given).items()
        )

    def _joined(self, sign: str, one: Pieces, other: Pieces, whole: Expression) -> Pieces:
        self._require_few(whole, len(one) * len(other))
        return self._gathered(
            (piece, conjunction([first, second, test]))
            for (left, first), (right, second) in product(one.items(), other.items())
            for piece, test in self._applied(sign, left, right)
        )

    def _applied(
        self, sign: str, left: Expression, right: Expression
    ) -> Iterable[tuple[Expression, Condition | None]]:
        """The pieces of one operation on two pieces."""
        if sign in ("+", "*", "/") or not (left.terms or right.terms):
            return [(combined(sign, left, right), ())]
        if sign in ("//", "%"):
            return self._divided(sign, left, right)
        gap, signs = combined("-", left, right), ("<=", ">") if sign == "min" else (">", "<=")
        return zip((left, right), [self.derived.comparison(gap, x) for x in signs], strict=True)

    def _divided(
        self, sign: str, left: Expression, right: Expression
    ) -> Iterator[tuple[Expression, Condition | None]]:
        """A piece for each quotient, which is the one that leaves a rest from 0 to the divisor."""
        box, compare = [(own[0], own[-1]) for own in self._values], self.derived.comparison
        dividend, (least, most) = [expression_bounds(each, box) for each in (left, right)]
        unit = quotient(1, denominator_of(right, self._task.numbers) or 1)
        sides = (max(least, unit), most, ">=", "<"), (least, min(most, -unit), "<=", ">")
        for first, last, from_zero, from_divisor in [x for x in sides if x[0] <= x[1]]:
            low, high = operation_bounds("//", dividend, (first, last))
            self._require_few(combined(sign, left, right), high - low + 1)
            for times in map(Expression, range(low, high + 1)):
                rest = combined("-", left, combined("*", times, right))
                tests = compare(rest, from_zero), compare(combined("-", rest, right), from_divisor)
                yield times if sign == "//" else rest, conjunction(tests)

    def _compared(self, expression: Expression, strict: bool) -> Condition | None:
        ways = []
        for piece, test in self.pieces(expression._replace(constant=0), {}).items():
            whole = Expression(piece.constant + expression.constant, piece.terms)
            if (holds := self.derived.comparison(whole, ">" if strict else ">=")) is not None:
                ways.append(conjunction([test, holds]))
        return self._any(ways)

    def _gathered(self, ways: Iterable[tuple[Expression, Condition | None]]) -> Pieces:
        grouped: dict[Expression, list[Condition]] = {}
        for piece, condition in ways:
            if condition is not None:
                grouped.setdefault(piece, []).append(condition)
        return {x: self._any(own) or () if own[1:] else own[0] for x, own in grouped.items()}

    def _any(self, ways: Sequence[Condition | None]) -> Condition | None:
        either = self.derived.disjunction(ways)
        if self._inline and either and either not in ways:
            size = self._sizes[either[0] >> 1] = sum([self.size(way) for way in ways if way])
            require_few("a condition", size, MOST_CASES, "literals")
        return either

    def _require_few(self, expression: Expression, count: int) -> None:
        if count > (most := MOST_CASES if self._facts else MOST_VALUES):
            names = [self._task.numbers[number].name for number in sorted(expression.numbers())]
            require_few(f"arithmetic on {', '.join(names) or 'facts'}", count, most, "cases")

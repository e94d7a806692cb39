"""What the reader says about a file, and how much it takes before it refuses."""

from planner.support.errors import PlannerError

MAX_FILE_BYTES = 100_000_000
MAX_BRACKET_DEPTH = 10_000
MAX_FORMULA_DEPTH = 200  # an `and` directly in an `and`, and so on, adds no level
MAX_VARIABLES = 200  # in one list
MAX_GROUND_ACTIONS = 5_000_000  # also bounds the instances of one quantifier or derived predicate
MAX_OUTCOMES = 100_000  # of one action
MAX_TOTAL_OUTCOMES = 5_000_000  # of the actions with `when`, `forall` or over 64 outcomes
MAX_COST = 10**15  # whole numbers up to here are exact as floats
MAX_NUMERATOR = 2**62 - 1  # of a number that changes, and of its denominator too

LENIENT_HINT = " (--lenient, or lenient=True, reads past this)"
UNIT_COST_HINT = " (--unit-cost, or unit_cost=True, makes each step cost 1 instead)"
IMPROVING = "a metric that a step improves is not supported"


class PddlError(PlannerError):
    """A fault in a PDDL task, or a feature that is not supported. Lines and columns count from 1.

    It prints as `file:line:column: cause`, without the parts that it does not have.
    """

    def __init__(
        self,
        cause: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(cause, file, line, column)
        self.cause = cause
        self.file = file
        self.line = line
        self.column = column

    @property
    def place(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


class PddlWarning(UserWarning):
    """A slip in a PDDL task that was read past, or advice. With `strict`, a slip is an error."""

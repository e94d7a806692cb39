"""What a reward may be, and how those of a run add up."""

from numbers import Integral
from typing import Any, NamedTuple

from planner.support.errors import ModelError, UsageError
from planner.support.numbers import as_float
from planner.support.wording import brief, counted

REWARD = "reward"  # as an objective
LARGEST_REWARD = 1e200  # so that no total, and no unit of one, passes the floats
LONGEST_HORIZON = 10**9


class Total(NamedTuple):
    """The reward of step n, from 0, counts `discount ** n` times, until the `horizon`."""

    discount: float = 1.0
    horizon: int | None = None

    def changed(self, discount: Any, horizon: Any) -> "Total":
        """The total with what a user has given in place of its own."""
        if discount is not None and (
            isinstance(discount, bool) or not 0 <= as_float(discount) <= 1
        ):
            raise UsageError(f"the discount must be a number from 0 to 1, not {brief(discount)}")
        is_whole = isinstance(horizon, Integral) and not isinstance(horizon, bool)
        if horizon is not None and not (is_whole and 0 <= horizon <= LONGEST_HORIZON):
            raise UsageError(
                f"the horizon must be a whole number from 0 to a billion, not {brief(horizon)}"
            )
        return Total(
            self.discount if discount is None else as_float(discount),
            self.horizon if horizon is None else int(horizon),
        )

    def __str__(self) -> str:
        parts = [] if self.discount == 1 else [f"with a discount of {self.discount:.15g}"]
        parts += [] if self.horizon is None else [f"over {counted(self.horizon, 'step')}"]
        return " ".join(parts) or "in total"


class Aim(str):
    """The objective "reward" of a plan, which takes its `total` along wherever it is copied."""

    total = Total()

    @classmethod
    def of(cls, total: Total) -> "Aim":
        aim = cls(REWARD)
        aim.total = total
        return aim


def total_of(problem: Any, objective: str | None = None) -> Total:
    """That of a plan with this objective, or else the one that the problem's file asks for."""
    if isinstance(objective, Aim):
        return objective.total
    rewards = rewards_of(problem)
    return Total() if rewards is None else Total(rewards.discount, rewards.horizon)


def rewards_of(problem: Any) -> Any:
    """The `Rewards` of the ground task under any rules, or None."""
    own = getattr(problem, "original", None) if getattr(problem, "needs_product", 0) else problem
    return getattr(getattr(own, "ground", None), "rewards", None)


class Ended(NamedTuple):
    """The state after an entry of a table has ended the run, with this observation and reward."""

    observation: int
    reward: float


def checked_reward(reward: Any, state: object, action: object, outcome: object) -> float:
    number = as_float(reward)
    if not abs(number) <= LARGEST_REWARD:
        raise ModelError(
            f"reward() returned {brief(reward)} for action {brief(action)} in state {brief(state)} "
            f"with outcome {brief(outcome)}; return a finite number, of size {LARGEST_REWARD:g} "
            "at most"
        )
    return number


def loss(problem: Any, state: Any, action: Any, outcome: Any) -> float:
    """The cost of a step, in a problem that states only rewards."""
    return max(-checked_reward(problem.reward(state, action, outcome), state, action, outcome), 0)


def refusal_of_gains(cause: str) -> UsageError:
    return UsageError(
        f'{cause}, and only losses can be taken as costs; use objective="reward" '
        "(--objective reward) with no guarantee"
    )

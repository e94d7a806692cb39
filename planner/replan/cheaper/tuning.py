"""The budgets for improving a plan, in the unit of `effort.py`. None affects a verdict."""

from typing import NamedTuple


class Budget(NamedTuple):
    """What the default plan may spend. "Again" is a multiple of the work for the first plan."""

    exact: float  # for proving a small task's optimum
    at_first: float
    again_at_first: float
    passes: float  # estimates for each step of the main line, so that long plans get more
    reward: float  # more for each gain, as if this were paid for saving the whole cost
    at_most: float
    again_at_most: float
    patience: float  # windows without a gain, for each step


# Where a task states costs or odds, someone cares about them. Elsewhere speed comes first.
PRICED = Budget(75_000, 200_000, 1.0, 3, 4e6, 3e6, 0.0, 8)
PLAIN = Budget(25_000, 22_000, 0.2, 0, 4e5, 1e5, 0.5, 1)
MOST_AGAIN = 2e6  # a first plan counts as no more work than this, so that the budget is bounded
BOUND_WORK, SET_UP_WORK = 15, 3  # for each action: of one LM-cut value, and of getting ready
EXACT_STATE_WORK = 40  # of a state in an exact search, beside its estimate

# Rounds that go on until a limit. A limit loses the round that it cuts, so they start short.
FIRST_ROUND, LATER_ROUNDS = 2e5, 6e5
ROUND_AGAIN = 3  # a round ends by building the controller anew, which must not be most of it

GAIN = 1e-6  # the least share of the cost that counts as saved
SIZE_AVERSION = 0.02  # a plan twice as large must be 1.4% cheaper, so that plans stay compact

# Windows of a line.
SIZES = [6 << power for power in range(8)]  # legs; those up to 24 save the most for their work
STATES_PER_LEG = 6  # at least; a few windows get many times more
LONGEST_ERRAND = 12  # legs that may fail with a dropped one; more would need a whole new plan
WEIGHTS = (1.3, 2, 3, 5)  # of the estimate
MEMORY = 0.995  # of what a size or a scope has saved, for each window
CURIOSITY = 0.01  # the saving that each is credited with anyway

# Slips.
RUN_ON = 4  # legs past the node that a slip rejoins, which it may be cheaper to skip
LONGEST_MEND = 12  # legs of the old plan that are tried before a new search
SLIP_PATIENCE = 10  # windows, for a slip whose mending is the whole cost of the plan

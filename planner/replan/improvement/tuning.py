"""The budgets for improving a plan, in the unit of `effort.py`. None affects a verdict."""

from typing import NamedTuple


class Budget(NamedTuple):
    """What the default plan may spend. "Again" is a multiple of the work for the first plan."""

    exact: float  # for proving a small task's optimum
    at_first: float
    again_at_first: float
    passes: float  # estimates for each step of the main plan, so that long plans get more
    reward: float  # more for each gain, as if this were paid for saving the whole cost
    at_most: float
    again_at_most: float
    patience: float  # windows without a gain, for each step


# Where a task states costs or odds, someone cares about them. Elsewhere speed comes first.
PRICED = Budget(75_000, 200_000, 1.0, 3, 4e6, 3e6, 0.0, 8)
PLAIN = Budget(25_000, 22_000, 0.2, 0, 4e5, 1e5, 0.5, 1)
# A priced plan over numbers that never branches. Its heuristic counts repetitions, so the second
# plan gains most of what there is, and windows are dear: each analyses the numbers anew.
STRAIGHT = Budget(25_000, 40_000, 0.5, 0.5, 2e5, 1.2e5, 0.5, 1)
MOST_AGAIN = 2e6  # a first plan counts as no more work than this, so that the budget is bounded
STRONG_AGAIN = 15  # times its work, for a strong plan by costs: it gains nothing until it is whole
MOST_RANGED_NODES = 400  # a larger one over numbers is final, as each round would build it anew
BOUND_WORK, SET_UP_WORK = 15, 3  # for each action: of one LM-cut value, and of getting ready
AXIOM_WORK = 5  # for each axiom, of getting ready to repair one window

# The work of a state, beside its estimate: in an exact search, and in that for a weak plan.
EXACT_STATE_WORK, WEAK_STATE_WORK = 40, 10
FIRST_NODE_WORK, NODE_WORK = 60, 50  # of making a node: of the first controller, and of a later one
EVALUATION_WORK, EVALUATED_NODE_WORK = 400, 40  # of evaluating a controller, and for each node
GAUGED_ESTIMATE = 2  # times the work of an estimate, where it counts repetitions
RANGED_STEP_WORK = 10  # of regressing ranges through a step
GAUGED_OPERATOR_WORK = 25  # for each operator and comparison, of a relaxation with numbers

# Rounds that go on until a limit. A limit loses the round that it cuts, so they start short.
FIRST_ROUND, LATER_ROUNDS = 2e5, 6e5
ROUND_AGAIN = 3  # a round ends by building the controller anew, which must not be most of it
FRESH_START = 3  # the budgets of so many rounds, for a plan that is made from nothing
MOST_FAILURES = 2  # rounds in a row without a gain, before the default plan is final

# A gain is lost unless the controller is finished, so that may overdraw the budget: by twice the
# work of the main plan's nodes, and by the first plan's work for each tenth that was saved.
OVERDRAFT, MOST_OVERDRAFT = 10, 1.5

GAIN = 1e-6  # the least share of the cost that counts as saved
SIZE_AVERSION = 0.02  # a plan twice as large must be 1.4% cheaper, so that plans stay compact
FREE_NODES = 10  # added to both sizes, so that a tiny plan may double

# Windows of a plan.
SPARE_STEPS = 3  # added to a length where work is dealt out by it, so that short ones get some
BRANCHING_HASTE = 4  # divides the patience, where unintended outcomes need their share
SIZES = [6 << power for power in range(8)]  # steps; those up to 24 save the most for their work
STATES_PER_STEP = 6  # for the repair of a window
MOST_DEPENDENT = 12  # steps that may fail with a dropped one; more would need a whole new plan
WEIGHTS = (1.3, 2, 3, 5)  # of the estimate
MEMORY = 0.995  # of what a size or a scope has saved, for each window
CURIOSITY = 0.01  # the saving that each is credited with anyway

# Recovery from unintended outcomes.
FARTHEST_MOVED = 200  # steps that one may pass, to follow the step that made it possible
RUN_ON = 4  # steps past the node that is rejoined, which it may be cheaper to skip
LONGEST_RECOVERY = 12  # steps of the old plan that are tried before a new search
RECOVERY_PATIENCE = 10  # windows, for a recovery that is the whole cost of the plan
AMPLE_WORK = 3e5  # with this much left, a recovery gets the patience for twice its share

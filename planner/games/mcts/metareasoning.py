"""Which move to simulate next, and when to stop: the value of computation at the root.

Simulating is worth something only if it may change the move that is chosen (Russell and Wefald).
As in the blinkered policy of Hay, Russell, Tolpin and Shimony, each move is judged by what a whole
run of simulations of it alone would gain, since a single one seldom changes anything.
"""

from math import erfc, exp, inf, log, pi, sqrt
from time import monotonic

from planner.games.decision import StopReason
from planner.games.mcts.node import MctsNode
from planner.games.mcts.tree import MctsTree

PRIOR_VISITS = 4.0  # a move starts out as the root looks, with the weight of so many simulations
PRIOR_PULL = 0.2  # the share of a win that it starts lower, for each factor e in its prior
EXTRA_VARIANCE = 3.0  # means drift as the tree grows, so they vary more than plain samples
RUN_LENGTHS = (0.25, 1.0, 4.0)  # as multiples of the visits so far
BATCH_SHARE = 8  # reconsider when a move's visits have grown by one part in so many


def deliberate(
    tree: MctsTree, count: int, deadline: float, time_cost: float, simulation_cost: float
) -> StopReason:
    """Simulate where it is worth most, until that is less than it costs, or `count` times."""
    assert tree.root.children is not None
    if len(tree.root.children) == 1:
        return StopReason.FORCED
    started = monotonic()
    while True:
        moves, sure = _contenders(tree)
        if not moves:
            return StopReason.SETTLED
        if tree.simulations >= count:
            return StopReason.SIMULATIONS
        worth, move = _best_computation(tree, moves, sure)
        seconds_each = (monotonic() - started) / tree.simulations if tree.simulations else 0.0
        if worth < simulation_cost + (seconds_each and time_cost * seconds_each):
            return StopReason.TIME_COST
        batch = 2 + move.visits // BATCH_SHARE
        tree.run(min(batch, count - tree.simulations), deadline, move)


def expected_shares(tree: MctsTree, moves: list[MctsNode]) -> list[float]:
    """The share of a win that the root's player may expect from each of these moves."""
    root = tree.root
    start = _share(tree, tree.estimate(root))
    favourite = max(move.prior for move in moves) or 1.0
    shares = []
    for move in moves:
        expected = start + PRIOR_PULL * log(max(move.prior / favourite, 1e-6))
        seen = _share(tree, tree.estimate(move))
        shares.append((seen * move.visits + expected * PRIOR_VISITS) / (move.visits + PRIOR_VISITS))
    return shares


def _share(tree: MctsTree, score: float) -> float:
    return 0.5 + tree.root.mover * (score - tree.evaluator.draw()) / tree.evaluator.span()


def _contenders(tree: MctsTree) -> tuple[list[MctsNode], float]:
    """The moves worth a look (none once proofs settle the choice), and the share in hand."""
    root, evaluator = tree.root, tree.evaluator
    assert root.children is not None
    sign = root.mover
    moves = [move for move in root.children if tree.is_open(move)]
    sure = root.lower if sign > 0 else root.upper
    if evaluator.wins_first:
        if sign * sure > sign * evaluator.even:
            return [], inf
        moves = [move for move in moves if move.optimistic(sign) >= sign * evaluator.even] or moves
    if len(moves) == 1 and moves[0].pessimistic(sign) >= sign * sure:
        return [], inf
    if evaluator.wins_first and sign * sure < sign * evaluator.even:
        return (moves if len(moves) > 1 else []), -inf
    return moves, _share(tree, evaluator.score(sure)) if abs(sure) < inf else -inf


def _best_computation(tree: MctsTree, moves: list[MctsNode], sure: float) -> tuple[float, MctsNode]:
    """The most utility that one simulation is expected to gain, and the move to spend it on."""
    shares = expected_shares(tree, moves)
    second, first = sorted([*shares, sure])[-2:]
    best_worth, best = -1.0, moves[0]
    for move, share in zip(moves, shares, strict=True):
        gap = abs(share - (second if share == first else first))
        weight = move.visits + PRIOR_VISITS
        mean = min(max(share, 0.0), 1.0)
        mean = (mean * weight + 1) / (weight + 2)  # a streak of wins is no certainty
        variance = EXTRA_VARIANCE * mean * (1 - mean) / weight
        worth = max(
            _overtaking(gap, sqrt(variance * run / (run + 1))) / (run * weight)
            for run in RUN_LENGTHS
        )
        if worth > best_worth:
            best_worth, best = worth, move
    return best_worth * tree.evaluator.span(), best


def _overtaking(gap: float, spread: float) -> float:
    """How far a normal variable with this spread is expected to pass `gap`."""
    z = min(gap / spread, 30.0)
    return spread * (exp(-z * z / 2) / sqrt(2 * pi) - z * erfc(z / sqrt(2)) / 2)

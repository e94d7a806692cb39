"""The best plan of a listed process that has no horizon, with bounds in the user's own units."""

from collections.abc import Iterator
from math import inf
from typing import Any, NamedTuple

from planner.plans.wording import brief_state
from planner.search.mdp.tips import pessimistic_bounds
from planner.search.rewards.induction import Induction
from planner.search.rewards.process import Process
from planner.search.rewards.shaping import Shaped
from planner.support.errors import ModelError
from planner.support.graphs import distances_to
from planner.support.vectors import NONE, IntColumn
from planner.support.wording import counted, printable

FINEST = 1e-13  # tolerance: of a difference, no more digits than these can be told
COARSE = 0.1
CANCELLED = 1e-9  # of the gains: a doubt that is allowed, however little the losses leave of them
ROUNDING_PER_STATE = 1e-15
UNDERFLOW = 1e-300  # a chance below this may have been rounded to anything as small
SHOWN_STEPS = 20


class Valued(NamedTuple):
    """The action at each node. That plan earns `lower` at least, and none earns over `upper`."""

    choice: IntColumn
    lower: float
    upper: float
    is_optimal: bool = True


class EndlessReward(Exception):
    """The total is not finite. It has the actions of the loops that show it."""


def best_without_horizon(process: Process, discount: float, tolerance: float) -> Iterator[Valued]:
    """Ever better answers. The root must be safe. `EndlessReward` if the total is not finite."""
    if discount < 1:
        induction = Induction(process, discount)
        is_optimal = induction.solve_by_span(tolerance)
        yield Valued(induction.choice, induction.lower, induction.upper, is_optimal)
        if is_optimal:
            return
    yield _by_shaping(process, discount, tolerance)


def _by_shaping(process: Process, discount: float, tolerance: float) -> Valued:
    shaped, root = Shaped(process, discount), process.root
    if discount == 1 and process.has_gains:
        _level_loops(process, shaped)
    if process.has_gains:
        graph = shaped.graph(True)
        bounds = pessimistic_bounds(graph, tolerance)
        if not process.has_losses:
            low, high = -bounds.upper[root], -bounds.lower[root]
            slack = ROUNDING_PER_STATE * (process.node_count + 100) * high + UNDERFLOW
            choice = shaped.lift(graph, bounds.choice, bounds.upper)
            ends = max(low - slack, 0) * shaped.unit, (high and high + slack) * shaped.unit
            return Valued(choice, *ends, high - low <= max(tolerance, FINEST) * low + UNDERFLOW)
        shaped.add_chances(bounds.lower)
        # Rounding leaves tiny gains, which the costs leave out, and which a long run adds up.
        left = pessimistic_bounds(shaped.graph(True), COARSE).lower[root]
        shaped.doubt -= shaped.unit * left
    if discount == 1:
        shaped.stays = process.endless(0, 0)
    return _with_least_losses(process, shaped, tolerance)


def _level_loops(process: Process, shaped: Shaped) -> None:
    loops = process.endless(0)
    if any(is_in and reward > 0 for is_in, reward in zip(loops, process.price, strict=False)):
        raise EndlessReward(loops, True)
    if process.has_losses:
        shaped.endless = process.endless()
        if (found := shaped.level_loops()) is not None:
            raise EndlessReward(found, True)


def _with_least_losses(process: Process, shaped: Shaped, tolerance: float) -> Valued:
    """A value is the potential less a cost, which must be the finer the more of it cancels."""
    graph, root = shaped.graph(False), process.root
    base, size = shaped.potential[root], max(shaped.potential)
    share = tolerance / 16 if base else tolerance
    while True:
        bounds = pessimistic_bounds(graph, share)
        if not graph.solved[root]:
            pairs = zip(process.allowed, process.source, strict=False)
            loops = process.endless()
            for action, (is_allowed, node) in enumerate(pairs):
                loops[action] &= is_allowed and not graph.solved[node]
            raise EndlessReward(loops, False)
        cost, low, high = bounds.upper[root], base - bounds.upper[root], base - bounds.lower[root]
        wanted = max(tolerance * min(abs(low), abs(high)), 4 * FINEST * cost)
        if high - low <= wanted or share <= FINEST or cost == inf:
            break
        share = max(min(share / 16, wanted / cost / 2 if low * high > 0 else share / 1000), FINEST)
    slack = ROUNDING_PER_STATE * (process.node_count + 100) * (size + cost)
    is_close = high - low <= wanted < inf
    choice = shaped.lift(graph, bounds.choice, bounds.upper)
    return Valued(
        choice,
        low - slack,
        high + slack + shaped.doubt,
        is_close and shaped.doubt <= max(wanted, CANCELLED * size),
    )


def endless_error(process: Process, problem: Any, loops: IntColumn, gains: bool) -> ModelError:
    """The error that shows one way round a loop, from its greatest gain or loss on."""
    actions = [action for action in range(process.action_count) if loops[action]]
    action = (max if gains else min)(actions, key=process.price.__getitem__)

    def targets(action: int) -> Any:
        return process.target[process.first_outcome[action] : process.end_of_outcomes[action]]

    start, states, steps = process.source[action], process.states(), []
    far = distances_to([start], [(process.source[x], to) for x in actions for to in targets(x)])
    while action != NONE:
        steps.append(action)
        node = min(targets(action), key=far.__getitem__)
        own = range(process.first_action[node], process.end_of_actions[node])
        nearer = [x for x in own if loops[x] and min(map(far.__getitem__, targets(x))) < far[node]]
        action = nearer[0] if nearer else NONE
    lines = [
        f"  in {brief_state(problem, states[process.source[step]])}, do "
        f"{printable(str(process.problem_actions[step]))} (reward {process.price[step]:.6g})"
        for step in steps[:SHOWN_STEPS]
    ]
    if len(steps) > SHOWN_STEPS:
        lines.append(f"  ... {counted(len(steps) - SHOWN_STEPS, 'more step')} ...")
    cause = "a loop gains for ever" if gains else "every plan may be caught in a loop that loses"
    head = f"the total reward is not finite, since {cause}; give a discount or a horizon"
    return ModelError("\n".join([head, "the loop:", *lines, "  and so back to the first"]))

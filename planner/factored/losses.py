"""A task whose costs may be negative, as one that every solver can take."""

import attrs

from planner.factored.ground import Draw, Effect, GroundAction, GroundTask, Outcome, Rewards


def with_rewards(task: GroundTask, rewards: Rewards) -> GroundTask:
    """The task, whose costs are minus its rewards. If it has a gain, it keeps only fixed losses."""
    actions = tuple(map(_losses, task.actions)) if rewards.gain else task.actions
    return attrs.evolve(task, actions=actions, rewards=rewards._replace(actions=task.actions))


def _losses(action: GroundAction) -> GroundAction:
    outcomes = tuple(map(_outcome, action.outcomes))
    return attrs.evolve(action, outcomes=outcomes, draw=action.draw and _draw(action.draw))


def _outcome(outcome: Outcome) -> Outcome:
    cost, mean = max(outcome.cost, 0), outcome.mean_cost and max(outcome.mean_cost, 0)
    effects = tuple(map(_effect, outcome.conditional))
    return attrs.evolve(outcome, cost=cost, mean_cost=mean, extra_cost=None, conditional=effects)


def _effect(effect: Effect) -> Effect:
    return attrs.evolve(effect, cost=max(effect.cost, 0), extra_cost=None)


def _draw(draw: Draw) -> Draw:
    changes = tuple([(when, add, drop, max(cost, 0)) for when, add, drop, cost in draw.changes])
    choices = tuple([(tuple(map(_draw, branches)), facts) for branches, facts in draw.choices])
    return Draw(draw.chance, changes, choices, tuple(map(_effect, draw.numeric)))

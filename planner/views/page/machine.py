"""A plan's rules and what their actions do, as data by which its page can follow them."""

from typing import Any

from planner.factored.expressions import Expression
from planner.factored.ground import Condition, Effect, GroundTask, Outcome
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP


def machine(policy: Policy, task: GroundTask) -> dict[str, Any]:
    """See `ruleWorld` in viewer/worlds.js. Exact values are text, which no rounding can change."""
    places: dict[Any, int] = {}
    rules: list[list[Any]] = []
    for number, rule in enumerate(policy.rules):
        meant = policy.choices.get(number, [rule.action])
        rules.append([rule.condition, [places.setdefault(a, len(places)) for a in meant]])
        if rule.ranges:
            rules[-1].append([[n, _end(low), _end(high)] for n, low, high in rule.ranges])
    if policy.best_effort:
        rules.append([(), [places.setdefault(GIVE_UP, len(places))]])
    actions: list[dict[str, Any]] = [
        {
            "name": action.name,
            "precondition": action.precondition,
            "outcomes": [
                [_effect((), outcome), *[_effect(e.condition, e) for e in outcome.conditional]]
                for outcome in action.outcomes
            ],
        }
        for action in places
    ]
    for action, entry in zip(places, actions, strict=True):
        if action.draw is not None:  # its outcomes give the next states, and nothing more
            continue
        entry["labels"] = [outcome.label for outcome in action.outcomes]
        if policy.objective:
            entry["chances"] = [
                _sum(x.varying_chance) if x.varying_chance else x.chance for x in action.outcomes
            ]
    strata = [
        [
            [x.body, x.head, *([_sum(x.comparison[0]), x.comparison[1]] if x.comparison else [])]
            for x in stratum
        ]
        for stratum in task.strata
    ]
    logic = {"goal": task.goal, "basic": task.basic_count, "strata": strata}
    return {"rules": rules, "actions": actions, **logic, "start": [*map(str, task.initial_numbers)]}


def _end(end: Any) -> str | None:
    return None if isinstance(end, float) else str(end)


def _effect(condition: Condition, change: Outcome | Effect) -> list[Any]:
    entry: list[Any] = [condition, change.adds, change.deletes, change.cost]
    if change.assignments or change.extra_cost:
        made = [[number, _sum(value), relative] for number, value, relative in change.assignments]
        entry += made, change.extra_cost and _sum(change.extra_cost)
    return entry


def _sum(expression: Expression) -> list[Any]:
    terms = [
        [x if isinstance(x, int) else [x.operator, [*map(_sum, x.operands)], x.condition], str(w)]
        for x, w in expression.terms
    ]
    return [str(expression.constant), terms]

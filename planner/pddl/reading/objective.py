"""Reads what a problem asks for: its metric, goal reward, horizon and discount."""

from collections.abc import Mapping
from typing import NamedTuple

from planner.pddl.errors import UNIT_COST_HINT, PddlError
from planner.pddl.reading.names import Names
from planner.pddl.reading.numbers import number
from planner.pddl.reading.tokens import Group

OBJECTIVE = (":metric", ":goal-reward", ":horizon", ":discount")
UPDATES = ("increase", "decrease", "assign", "scale-up", "scale-down")
REWARD = "reward"
_CHANCES = ("goal-achieved", "goal-probability")
_COUNTERS = frozenset(("total-cost", REWARD))


class Objective(NamedTuple):
    """What a problem's metric asks for.

    `counters` are the functions that only keep a score: effects change them, and none is read. What
    `counted` gains is a cost, or what it loses if it is the reward. With None, steps cost 1.
    """

    counted: str | None = None
    counters: frozenset[str] = _COUNTERS
    wants_goal: bool = False  # reaching the goal earns something
    metric: Group | None = None


def function_name(item: Group | str) -> str:
    """The name in `(total-cost)` or `total-cost`; nothing if there are arguments."""
    return item if isinstance(item, str) else item.head if len(item) == 1 else ""


def read_objective(sections: Mapping[str, list[Group]], names: Names) -> Objective:
    metrics = [metric for metric in sections[":metric"] if len(metric) > 1]
    if names.unit_cost:
        named = {x for each in metrics for g in each.groups() for x in g if isinstance(x, str)}
        changed = _changed(sections[":action"]) if metrics else set()
        return Objective(None, _COUNTERS | (named & changed))
    for section in sections[":horizon"]:
        raise _refusal("a :horizon is not supported", section)
    for section in sections[":discount"]:
        if len(section) != 2 or number(section[1]) != 1:
            raise _refusal("a :discount is not supported", section)
    asked = {_measure(metric): metric for metric in metrics}
    if len(asked) > 1:
        raise _refusal("a second :metric is not supported", list(asked.values())[1])
    name, metric = next(iter(asked.items()), (REWARD, None))  # PPDDL's default
    prizes = sections[":goal-reward"]
    if name == REWARD:
        return Objective(REWARD, _COUNTERS, sum(map(_is_prize, prizes)) > 0, metric)
    for section in prizes:
        names.warn(f"the :goal-reward is ignored, since the metric is ({name})", section)
    if name in (*_CHANCES, "total-time"):  # each step of a plan takes one unit of time
        return Objective(None, _COUNTERS, name in _CHANCES, metric)
    return Objective(name, _COUNTERS | {name}, False, metric)


def _measure(metric: Group) -> str:
    name = function_name(metric[2]) if len(metric) == 3 else ""
    wanted = "maximize" if name in (REWARD, *_CHANCES) else "minimize"
    if metric[1] != wanted or not name or number(name) is not None:
        raise _refusal(
            "numeric metrics other than minimize (total-cost), maximize (reward) "
            "and maximize (goal-achieved) are not supported",
            metric,
        )
    return name


def _is_prize(section: Group) -> bool:
    value = number(section[1]) if len(section) == 2 else None
    if value is None or value < 0:
        raise _refusal(
            "a :goal-reward other than a number, zero or more, is not supported", section
        )
    return value > 0


def _refusal(cause: str, section: Group) -> PddlError:
    return section.error(cause + UNIT_COST_HINT)


def _changed(actions: list[Group]) -> set[str]:
    targets = [g[1] for action in actions for g in action.groups() if g.head in UPDATES and g[1:]]
    return {target if isinstance(target, str) else target.head for target in targets}

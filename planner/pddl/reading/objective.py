"""Reads what a problem asks for: its metric, goal reward, horizon and discount."""

from collections.abc import Mapping
from typing import NamedTuple

from planner.factored.ground import Rewards
from planner.pddl.errors import MAX_COST, MAX_FORMULA_DEPTH, UNIT_COST_HINT, PddlError
from planner.pddl.reading.names import Names
from planner.pddl.reading.numbers import number
from planner.pddl.reading.tokens import Group

OBJECTIVE = (":metric", ":goal-reward", ":horizon", ":discount")
UPDATES = ("increase", "decrease", "assign", "scale-up", "scale-down")
REWARD = "reward"
TIME = "total-time"  # each step of a plan takes one unit of it
BUILT_IN = frozenset(("total-cost", REWARD))
_CHANCES = ("goal-achieved", "goal-probability")


class Objective(NamedTuple):
    """What a problem asks for.

    The `metric` gives the costs. With none, the losses of the reward do if that is `counted`, and
    else each step costs 1. `counters` keep a score: they need no declaration, and start at 0.
    """

    counted: str | None = None
    counters: frozenset[str] = BUILT_IN
    wants_goal: bool = False  # it asks for the greatest chance of the goal
    metric: Group | None = None
    rewards: Rewards | None = None  # if it has a goal reward, a horizon or a discount


def function_name(item: Group | str) -> str:
    """The name in `(total-cost)` or `total-cost`; nothing if there are arguments."""
    return item if isinstance(item, str) else item.head if len(item) == 1 else ""


def read_objective(sections: Mapping[str, list[Group]], names: Names) -> Objective:
    metrics = [metric for metric in sections[":metric"] if len(metric) > 1]
    counters = BUILT_IN
    if TIME in names.functions and TIME in _changed(sections[":action"]):
        counters |= {TIME}  # the domain keeps its own time
    if names.unit_cost:
        named = {x for each in metrics for g in each.groups() for x in g if isinstance(x, str)}
        changed = _changed(sections[":action"]) if metrics else set()
        return Objective(None, counters | (named & changed))
    horizon = _setting(sections[":horizon"], 0, 10**9, "a whole number from 0 to a billion")
    if horizon is not None and horizon % 1:
        raise refusal("a :horizon is a whole number of steps", sections[":horizon"][0])
    discount = _setting(sections[":discount"], 0, 1, "a number from 0 to 1")
    steps = None if horizon is None else int(horizon)
    timing = Rewards(discount=1.0 if discount is None else discount, horizon=steps)
    timed = None if timing == Rewards() else timing
    asked = {_measure(metric): metric for metric in metrics}
    if len(asked) > 1:
        raise refusal("a second :metric is not supported", list(asked.values())[1])
    name, metric = next(iter(asked.items()), (REWARD, None))  # PPDDL's default
    prizes = sections[":goal-reward"]
    if name == REWARD or metric is None:
        prize = _setting(prizes, -MAX_COST, MAX_COST, f"a number, of size {MAX_COST:.0e} at most")
        rewards = timing._replace(prize=prize or 0, weight=0) if timed or prize else None
        return Objective(REWARD, counters, False, metric, rewards)
    for section in prizes:
        names.warn(f"the :goal-reward is ignored, since the metric is ({name})", section)
    if name in _CHANCES:
        rewards = timing._replace(prize=1, weight=0, is_default=bool(timed))
        return Objective(None, counters, True, None, rewards)
    scores = {function_name(item) for item in [metric[2], *metric.groups()]} - {"", TIME}
    return Objective(None, counters | {x for x in scores if x[0].isalpha()}, False, metric, timed)


def _measure(metric: Group) -> str:
    """A word for what the metric asks: the same for two that are written alike."""
    if len(metric) != 3 or metric[1] not in ("minimize", "maximize"):
        raise refusal("expected (:metric minimize ...) or (:metric maximize ...)", metric)
    name = function_name(metric[2])
    if metric[1] == "maximize" and name in (REWARD, *_CHANCES):
        return name
    if any(group.head == "is-violated" for group in metric.groups()):
        raise refusal("metrics over preferences are not supported", metric)
    if any(word in _CHANCES for group in metric.groups() for word in group):
        raise refusal("metrics other than maximize (goal-achieved) cannot name it", metric)
    if name == REWARD:
        raise refusal("metrics other than maximize (reward) cannot be just the reward", metric)
    if metric[1] == "minimize" and name:
        return name
    return metric.text(MAX_FORMULA_DEPTH)[len("(:metric ") : -1]


def _setting(sections: list[Group], least: float, most: float, wanted: str) -> float | None:
    """The one number that these sections give, if there are any."""
    values = [number(section[1]) if len(section) == 2 else None for section in sections]
    for section, value in zip(sections, values, strict=True):
        if value is None or not least <= value <= most:
            raise refusal(f"a {section.head} other than {wanted} is not supported", section)
        if value != values[0]:
            raise refusal(f"a second {section.head} is not supported", section)
    return float(values[0] or 0) if values else None


def refusal(cause: str, section: Group) -> PddlError:
    return section.error(cause + UNIT_COST_HINT)


def _changed(actions: list[Group]) -> set[str]:
    targets = [g[1] for action in actions for g in action.groups() if g.head in UPDATES and g[1:]]
    return {target if isinstance(target, str) else target.head for target in targets}

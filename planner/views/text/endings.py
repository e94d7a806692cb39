"""What a plan for rewards says of itself: how they add up, and whether its runs end."""

import re
from math import inf

from planner.model.rewards import total_of
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GOAL, distances


def reward_summary(policy: Policy, size: str) -> str:
    return f"reward plan: {size}, {_note(policy)}"


def with_reward_note(policy: Policy, text: str) -> str:
    """The plan's text under a comment, and with a heading that speaks of no goal."""
    text = re.sub(r"\A(repeat )?until the goal holds", r"\1until the run ends", text)
    return f"# A plan {_note(policy)}.\n{text}"


def _note(policy: Policy) -> str:
    total, graph = total_of(None, policy.objective), policy.graph()
    note = f"for the greatest reward {total}"
    if graph is None or not graph.steps or total.horizon is not None:
        return note
    ends = [number for number, step in enumerate(graph.steps) if not step.branches]
    far = distances(graph.steps, [GOAL, *ends])
    if inf not in far:
        return note
    return f"{note}; it {'never ends' if far[0] == inf else 'may never end'}"

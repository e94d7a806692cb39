"""A plan as a Python module that needs only the standard library.

It is the run-time module, and then the plan as data. Whatever came from the user's files is
written with `ascii`, so it is never code.
"""

from inspect import getsource
from typing import Any

from planner.model.keys import key_source
from planner.plans import runtime
from planner.plans.files.stored_rules import StoredRules
from planner.plans.files.stored_states import StoredStates
from planner.plans.policies.controller import Controller
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP

VERSION = 3
_HEAD = '"""A {} plan, written by andor-planner (stand-alone format, version {}).\n\n{}\n"""'
_ABOUT_STATES = """`action(state)` and `Agent().step(state)` give the next action, or None.
They raise LookupError where the plan is not proved to work, and where it gives up."""
_ABOUT_PERCEPTS = "Call `start()` for the first action, and `observe(percept)` for each next one."

_KEY = """def _key_of(value):
    try:
        return _key(value, None)
    except TypeError as error:
        raise Unreadable(str(error)) from None
"""
_ACTION = '''def action(state):
    """The next action, or None at the goal."""
    return Agent.policy.action(state)
'''
_ONE_AGENT = "_agent = Agent()\nstart, observe = _agent.start, _agent.observe\n"


def to_python(stored: Policy, guarantee: str) -> str:
    """The module for a policy that came from a file, and acts only where it is proved."""
    controller, policy = stored.controller, ""
    visible = getattr(controller, "visible", None)
    keyed = controller is None or controller.keyed or visible is not None
    if isinstance(stored, StoredRules):
        data = stored.runtime_data()
        keyed = data["variables"] is not None
        policy = f"Rules(_PLAN{', _key_of' if keyed else ''})"
    elif isinstance(stored, StoredStates):
        data, policy = _table(stored), "Table(_PLAN, _key_of)"
    parts = [key_source(), _KEY] if keyed else []
    members, names, about = [], ["Agent"], []
    if policy:
        parts.append(f"_PLAN = {{\n{''.join(map(_entry, data.items()))}}}\n")
        members, names, about = [f"policy = {policy}"], [*names, "action"], [_ABOUT_STATES]
    if controller is not None:
        parts.append(_nodes(controller))
        members += ["nodes = _NODES", *(["key = staticmethod(_key_of)"] if keyed else [])]
        members += [] if visible is None else [f"visible = {visible!a}"]
        names, about = [*names, "start", "observe"], [*about, _ABOUT_PERCEPTS]
    parts.append("class Agent(Follower):\n" + "".join([f"    {line}\n" for line in members]))
    parts += [_ACTION] if policy else []
    parts += [_ONE_AGENT] if controller is not None else []
    head = _HEAD.format(guarantee, VERSION, "\n".join(about))
    body = getsource(runtime).split('"""', 2)[2]
    return "\n\n".join([head + body, *parts, f"__all__ = {names}\n"])


def _entry(item: tuple[str, Any]) -> str:
    """A line for each rule or state."""
    name, value = item
    if name in ("rules", "ranges") and value:
        return (
            f"    {name!a}: [\n{''.join([f'        {rule!a},{chr(10)}' for rule in value])}    ],\n"
        )
    if name == "actions":
        lines = [f"        {key!a}: {action!a},\n" for key, action in value.items()]
        return f"    {name!a}: {{\n{''.join(lines)}    }},\n"
    return f"    {name!a}: {value!a},\n"


def _nodes(controller: Controller) -> str:
    lines = []
    for node in controller.nodes:
        arms = [((*a.seen, *a.known) if a.known else a.seen, a.target) for a in node.arms]
        lines.append(f"    {(node.action, node.observed, arms)!a},\n")
    return f"_NODES = [\n{''.join(lines)}]\n"


def _table(table: StoredStates) -> dict[str, Any]:
    choices = table.actions.items()
    actions = dict.fromkeys(table.goals) | {s: a for s, a in choices if a is not GIVE_UP}
    return {"actions": actions, "given_up": [s for s, a in choices if a is GIVE_UP]}

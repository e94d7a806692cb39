"""A plan as a Python module that needs only the standard library.

It is the run-time module, and then the plan as data. Whatever came from the user's files is
written with `ascii`, so it is never code.
"""

import re
from inspect import getsource
from typing import Any

from planner.model.keys import key_source
from planner.plans import runtime
from planner.plans.files.stored_rules import StoredRules
from planner.plans.files.stored_states import StoredStates
from planner.plans.policies.controller import Controller
from planner.plans.policies.policy import Policy

VERSION = 3
_HEAD = '"""A {} plan, written by andor-planner (stand-alone format, version {}).\n\n{}\n"""'
_ABOUT_STATES = """`action(state)` and `Agent().step(state)` give the next action, or None.
They raise LookupError where the plan is not proved to work, and where it gives up."""
_ABOUT_MEMORY = """The plan remembers its run: give each state, once, to `step` of an `Agent()`.
It gives the next action, or None when the goal and the requirements are met. `reset()` begins anew.
It raises LookupError where the plan is not proved to work, and where it gives up."""
_ABOUT_PERCEPTS = "Call `start()` for the first action, and `observe(percept)` for each next one."

_KEY = """def _key_of(value):
    try:
        return _key(value, None)
    except TypeError as error:
        raise Unreadable(str(error)) from None
"""
_ACTION = '''def action(state):
    """The next action, or None at the goal."""
    return Agent.policy.action({})
'''
_ONE_AGENT = "_agent = Agent()\nstart, observe = _agent.start, _agent.observe\n"


def to_python(stored: Policy, guarantee: str) -> str:
    """The module for a policy that came from a file, and acts only where it is proved."""
    has_memory, remembers, stored = stored.inner is not None, stored.remembers, stored.shown
    controller, policy, kind = stored.controller, "", "WithMemory" if has_memory else ""
    visible = getattr(controller, "visible", None)
    keyed = controller is None or controller.keyed or visible is not None
    if isinstance(stored, StoredRules):
        data = stored.runtime_data()
        keyed = data["variables"] is not None
        policy = f"Rules{kind}(_PLAN{', _key_of' if keyed else ''})"
    elif isinstance(stored, StoredStates):
        data, policy = stored.runtime_data(), f"Table{kind}(_PLAN, _key_of)"
    parts = [key_source(), _KEY] if keyed else []
    members, names, about = [], ["Agent"], []
    if policy:
        parts.append(f"_PLAN = {{\n{''.join(map(_entry, data.items()))}}}\n")
        members, about = [f"policy = {policy}"], [_ABOUT_MEMORY if remembers else _ABOUT_STATES]
        names += [] if remembers else ["action"]
    if controller is not None:
        parts.append(_nodes(controller))
        members += ["nodes = _NODES", *(["key = staticmethod(_key_of)"] if keyed else [])]
        members += [] if visible is None else [f"visible = {visible!a}"]
        names, about = [*names, "start", "observe"], [*about, _ABOUT_PERCEPTS]
    if has_memory:
        from planner.plans import runtime_memory

        source = getsource(runtime_memory).split('"""', 2)[2]
        parts.insert(0, re.sub(r"from planner\S* import (\([^)]*\)|.*)\n", "", source))
        members += [] if remembers else ["def step(self, state):", "    return action(state)"]
    parts.append(f"class Agent(Follower{kind}):\n" + "".join([f"    {x}\n" for x in members]))
    if "action" in names:
        parts.append(_ACTION.format("Agent.policy.first(state)" if has_memory else "state"))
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
    if name in ("actions", "next"):
        lines = [f"        {key!a}: {action!a},\n" for key, action in value.items()]
        return f"    {name!a}: {{\n{''.join(lines)}    }},\n"
    return f"    {name!a}: {value!a},\n"


def _nodes(controller: Controller) -> str:
    lines = []
    for node in controller.nodes:
        arms = [((*a.seen, *a.known) if a.known else a.seen, a.target) for a in node.arms]
        lines.append(f"    {(node.action, node.observed, arms)!a},\n")
    return f"_NODES = [\n{''.join(lines)}]\n"

"""A plan as a Python module that needs only the standard library.

Whatever came from the user's files is written with `ascii`, so it is data and never code. The
helpers are copied from where this package uses them, and their private names leave `action` as the
module's one public function.
"""

from inspect import getsource

from planner.model.keys import key_source
from planner.plans.policies.policy import Document
from planner.plans.storage.reading import _plain_atom, gives_up, stored_goal
from planner.plans.storage.stored_rules import _with_derived, clause
from planner.plans.storage.stored_states import decoded

_HEAD = '''"""A {guarantee} plan, written by andor-planner (stand-alone format, version 1)."""

from __future__ import annotations

'''

_RULE_FUNCTION = '''def action(facts):
    """The next action, such as "(move a b)", given the facts that are true, such as {"(at a)"}.

    Returns None at the goal. Raises LookupError if no rule matches, or the plan gives up.
    """
    facts = _with_derived({_plain_atom(fact) for fact in facts}, _AXIOMS)
    if _GOAL and facts.issuperset(_GOAL[0]) and facts.isdisjoint(_GOAL[1]):
        return None
    for true, false, name in _RULES:
        if facts.issuperset(true) and facts.isdisjoint(false):
            if not name:
                raise LookupError(f"the plan gives up in the state {sorted(facts)}")
            return name
    raise LookupError(f"the plan does not cover the state {sorted(facts)}")
'''

_STATE_FUNCTION = '''def action(state):
    """The next action: its value if that is a primitive or a tuple, and otherwise its key.

    Returns None at a goal. Raises LookupError off the plan, and where it gives up.
    Where the problem defines `encode`, pass the encoded state.
    """
    key = _key(state, None)
    if key in _GIVEN_UP:
        raise LookupError(f"the plan gives up in the state {state!r}")
    if key not in _ACTIONS:
        raise LookupError(f"the plan does not cover the state {state!r}")
    return _ACTIONS[key]
'''


def to_python(document: Document) -> str:
    parts = _rule_parts(document) if "rules" in document else _state_parts(document)
    return _HEAD.format(guarantee=document["guarantee"]) + "\n\n".join(parts)


def _rule_parts(document: Document) -> list[str]:
    known = stored_goal(document)
    goal = known and clause({"if": known[0], "then": ""})[:2]
    strata = [[clause(entry) for entry in stratum] for stratum in (known[1] if known else [])]
    last = [{"if": (), "then": None}] * (document["guarantee"] == "best-effort")
    rules = "".join([f"    {clause(entry)!a},\n" for entry in document["rules"] + last])
    data = (
        "# Each entry lists the facts that must be true, and then those that must be false.\n"
        f"_GOAL = {goal!a}\n_AXIOMS = {strata!a}\n_RULES = [\n{rules}]\n"
    )
    return [data, _RULE_FUNCTION, getsource(_plain_atom), getsource(_with_derived)]


def _state_parts(document: Document) -> list[str]:
    lines, given_up = [], []
    for entry in document["states"]:
        if entry.get("goal") is not True and gives_up(entry):
            given_up.append(entry["state"])
            continue
        value = None if entry.get("goal") is True else decoded(entry["then"])
        lines.append(f"    {entry['state']!a}: {value!a},\n")
    data = f"_ACTIONS = {{\n{''.join(lines)}}}\n_GIVEN_UP = set({given_up!a})\n"
    return [key_source(), data, _STATE_FUNCTION]

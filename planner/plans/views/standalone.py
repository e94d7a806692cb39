"""A plan as a Python module that needs only the standard library.

Whatever came from the user's files is written with `ascii`, so it is data and never code. The
helpers are copied from where this package uses them, and their private names leave `action` as the
module's one public function.
"""

from inspect import getsource

from planner.model.keys import key_source
from planner.plans.policies.controller import Controller
from planner.plans.policies.policy import Document
from planner.plans.storage.keys import decoded
from planner.plans.storage.reading import gives_up, holds_nodes, stored_goal, stored_vocabulary
from planner.plans.storage.stored_nodes import stored_controller
from planner.plans.storage.stored_rules import _with_derived, clause
from planner.plans.storage.stored_states import StoredStates
from planner.plans.wording import plain_atom

_HEAD = '''"""A {guarantee} plan, written by andor-planner (stand-alone format, version {n})."""

from __future__ import annotations

'''

_PLAIN_ATOM = getsource(plain_atom).replace("def ", "def _")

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

_MODEL_FUNCTION = '''def action(state):
    """The name of the next action, given a dictionary with a value for each variable.

    Returns None at the goal. Raises LookupError off the plan, and where it gives up.
    """
    if state.keys() != _VARIABLES.keys():
        raise LookupError(f"unknown or missing variables: {sorted(state.keys() ^ _VARIABLES)}")
    facts = []
    for name, atoms in _VARIABLES.items():
        key = _key(state[name], None)
        if key not in atoms:
            raise LookupError(f"{name!r} cannot be {state[name]!r}")
        facts.append(atoms[key])
    try:
        return _NAMES.get(_action(filter(None, facts)))
    except LookupError:
        raise LookupError(f"the plan has no action for the state {state!r}") from None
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

_FITS_FACTS = """def _fits(seen, percept, observed):
    true = set(map(_plain_atom, [percept] if isinstance(percept, str) else percept or ()))
    if observed is not None and not true.issubset(observed):
        raise LookupError(f"the last action does not observe {sorted(true.difference(observed))}")
    return all((atom in true) == holds for atom, holds in seen)
"""

_FITS_KEYS = """def _fits(seen, percept, observed):
    return seen == _key(percept, None)
"""

_AGENT = '''class Agent:
    """One run at a time. The module's own `start` and `observe` are those of one agent."""

    _node = -1

    def start(self):
        """Begin a run, and give its first action; None if there is nothing to do."""
        return self._go(0 if _NODES else -1)

    def observe(self, percept=None):
        """The next action, or None when done. For PDDL, pass the atoms seen to be true.

        Raises LookupError for a percept that cannot follow the last action.
        """
        if self._node < 0:
            raise LookupError("no run is under way: call start()")
        action, observed, branches = _NODES[self._node]
        for seen, target in branches:
            if _fits(seen, percept, observed):
                return self._go(target)
        raise LookupError(f"the percept {percept!r} cannot follow {action}")

    def _go(self, node):
        self._node = node
        return None if node < 0 else _NODES[node][0]


_agent = Agent()
start, observe = _agent.start, _agent.observe
'''


def to_python(document: Document) -> str:
    controller = None
    if holds_nodes(document):
        controller = stored_controller(document, None)
        parts = [_PLAIN_ATOM if controller.by_facts else key_source()]
    elif "rules" in document:
        parts = _rule_parts(document)
    else:
        parts, controller = _state_parts(document), StoredStates(document).controller
    parts += _controller_parts(controller) if controller is not None else []
    version = 2 if controller is not None or _MODEL_FUNCTION in parts else 1
    head = _HEAD.format(guarantee=document["guarantee"], n=version)
    return head + "\n\n".join(parts)


def _controller_parts(controller: Controller) -> list[str]:
    lines = [
        f"    {(node.action, node.observed, [(arm.seen, arm.target) for arm in node.arms])!a},\n"
        for node in controller.nodes
    ]
    data = "# Each has an action, the atoms that it observes, and its branches.\n"
    data += f"_NODES = [\n{''.join(lines)}]\n"
    return [data, _FITS_FACTS if controller.by_facts else _FITS_KEYS, _AGENT]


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
    functions = [_RULE_FUNCTION]
    if vocabulary := stored_vocabulary(document):
        keys = {"False": "0", "True": "1"}
        variables = {
            name: {keys.get(key, key): atom for key, atom in atoms.items()}
            for name, atoms in document["model"]["variables"].items()
        }
        data += f"_VARIABLES = {variables!a}\n_NAMES = {vocabulary.actions!a}\n"
        functions = [_MODEL_FUNCTION, _RULE_FUNCTION.replace("def ", "def _"), key_source()]
    return [data, *functions, _PLAIN_ATOM, getsource(_with_derived)]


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

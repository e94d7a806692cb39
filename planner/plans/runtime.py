"""Follows a plan that is given as plain data, with nothing but the standard library.

The package imports this module, and each stand-alone export holds a copy of it.
"""

from __future__ import annotations

import operator
import re
from binascii import a2b_base64
from collections.abc import Callable, Container, Iterable, Mapping, Sequence, Set
from typing import Any
from zlib import decompress

MOST_SPELLINGS, LONGEST_SPELLING = 20_000, 200  # of the observed facts that are remembered
_LITERAL = re.compile(r"\(\s*not\s*\(([^()]*)\)\s*\)|\(([^()]*)\)")
_VALUATION = re.compile(r"\(\s*=\s*(?:\(([^()]*)\)|([^\s()]+)\s(?=\s*[-+.\d]))\s*([^\s()]+)\s*\)")
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "*": operator.mul,
    "/": lambda a, b: _fraction(a) / b if b else 0,
    "//": lambda a, b: a // b if b else 0,
    "%": lambda a, b: a % b if b else 0,
    "min": min,
    "max": max,
}


class NotCovered(LookupError):
    """The plan is not proved to work from here."""


class GivenUp(NotCovered):
    """A best-effort plan gives up here."""


class Unreadable(NotCovered):
    """What was given is no observation."""


class Departure(NotCovered):
    """The world is not the task's. `facts` is all that holds in it, and `atom` an unknown one."""

    def __init__(self, message: str, facts: Set[str] = frozenset(), atom: str = "") -> None:
        super().__init__(message)
        self.facts, self.atom = facts, atom


def _fraction(value: Any) -> Any:
    from fractions import Fraction  # it is slow to import, and most plans have none

    return Fraction(value)


def exact(value: Any) -> Any:
    """An int or a fraction for a number, or for text such as "7/2"; None if it is neither.

    A float is taken as the decimal that it prints as.
    """
    if type(value) is int:
        return value
    try:
        text = str(value)
        if text.removeprefix("-").isdecimal():
            return int(text)
        found = None if re.search(r"[eE][-+]?[\d_]{4}", text) else _fraction(text)
    except (ValueError, ZeroDivisionError):
        return None
    return found.numerator if found is not None and found.denominator == 1 else found


def valuations(values: Mapping[str, Any]) -> list[str]:
    return [f"(= {name} {value})" for name, value in values.items()]


def all_hold(literals: Iterable[str], facts: Set[str]) -> bool:
    return all(x[5:-1] not in facts if x[:6] == "(not (" else x in facts for x in literals)


def computed(expression: Any, values: Mapping[str, Any], facts: Set[str]) -> Any:
    """The value of an expression, as a plan file writes one."""
    if not isinstance(expression, list):
        return values[expression] if expression in values else exact(expression)
    sign, *parts = expression
    if sign == "where":
        return computed(parts[1 if all_hold(parts[0], facts) else 2], values, facts)
    operands = [computed(part, values, facts) for part in parts]
    return sum(operands) if sign == "+" else _OPERATORS[sign](*operands)


class Reader:
    """Reads atoms in any letter case and spacing, and remembers how they were spelled."""

    def __init__(self, room: int = 0) -> None:
        self._spellings: dict[str, str] = {}
        self._room = room + MOST_SPELLINGS

    def split(self, observation: Any) -> tuple[set[str], set[str]]:
        """The atoms that it calls true, and those that it calls false.

        It is a collection of atoms and their negations, or a dictionary from atoms to truth values.
        """
        if isinstance(observation, (str, bytes)) or not isinstance(observation, Iterable):
            advice = "give the set of the facts that are true"
            raise Unreadable(f"{observation!r:.80} is not a state: {advice}")
        false: set[str] = set()
        true: set[str] = set()
        values = observation if isinstance(observation, Mapping) else None
        for text in observation:
            if not isinstance(text, str):
                raise Unreadable(f"an atom is a string such as '(at a)', not {text!r:.80}")
            if values is not None and values[text] not in (False, True):
                raise Unreadable(f"{text} is True or False, not {values[text]!r:.80}")
            holds = values is None or bool(values[text])
            if text in self._spellings:
                (true if holds else false).add(self._spellings[text])
                continue
            literals = self._literals(text)
            if not holds and len(literals) > 1:
                raise Unreadable(f"{text} is false, which does not tell which of its atoms is")
            for atom, positive in literals:
                (true if positive == holds else false).add(atom)
        if not true.isdisjoint(false):
            raise Unreadable(f"{min(true & false)} is given as true and as false")
        return true, false

    def without_values(self, observation: Any, names: Container[str]) -> tuple[Any, dict[str, Any]]:
        """The rest of the observation, and the values that it gives, as in "(= (fuel t) 7/2)".

        A dictionary may also have a value for each of the `names`.
        """
        values: dict[str, Any] = {}

        def take(name: str, given: Any) -> str:
            name, value = f"({' '.join(name.lower().split())})", exact(given)
            if value is None:
                raise Unreadable(f"{name} is a number, not {given!r:.80}")
            if values.setdefault(name, value) != value:
                raise Unreadable(f"{name} is given as {values[name]} and as {value}")
            return "(and)"

        def rest(text: Any) -> Any:
            if not isinstance(text, str) or "=" not in text:
                return text
            return _VALUATION.sub(lambda found: take(found[1] or found[2] or "", found[3]), text)

        if isinstance(observation, Mapping):
            others = {}
            for key, value in observation.items():
                name = str(key).strip().strip("()")
                if f"({' '.join(name.lower().split())})" in names:
                    take(name, value)
                else:
                    others[rest(key) if value else key] = value
            return others, values
        if isinstance(observation, (str, bytes)) or not isinstance(observation, Iterable):
            return observation, values
        return [text for text in map(rest, observation) if text != "(and)"], values

    def _literals(self, text: str) -> list[tuple[str, bool]]:
        plain = text.lower() if "(" in text else f"({text.lower()})"
        if _LITERAL.sub("", plain).strip():
            raise Unreadable(f"{text!r:.80} is not an atom such as '(at a)'")
        found = [
            (f"({' '.join((no or yes).split())})", not no) for no, yes in _LITERAL.findall(plain)
        ]
        found = [pair for pair in found if pair[0] not in ("()", "(and)")]
        has_room = len(self._spellings) < self._room and len(text) <= LONGEST_SPELLING
        if has_room and len(found) == 1 and found[0][1]:
            self._spellings[text] = found[0][0]
        return found


class World:
    """What a task takes for granted, against which each observation is checked.

    `facts` can change. `kept` facts hold throughout, though actions change others of their
    predicates, so every observation lists them. Of a `static` predicate, it lists all facts or
    none. `implied` facts follow from the rest, and are ignored. No other atom ever holds.

    Each of the `numbers` has a name, its bounds and a denominator, and perhaps one of `strides`
    between its values. Every observation gives it, unless a fact tells whether it has a value.
    Other functions are `constants`, or `unread` and ignored; as are all, if `unread` is missing.
    """

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.facts: Sequence[str] = data["facts"]
        self._kept, self._implied = frozenset(data["kept"]), frozenset(data["implied"])
        self.constant = self._kept.union(data["static"])
        self._changing = frozenset(self.facts) | self._implied
        self._arities, self._objects = data["predicates"], frozenset(data["objects"])
        self._static: dict[str, set[str]] = {}
        for atom in data["static"]:
            self._static.setdefault(atom[1:-1].partition(" ")[0], set()).add(atom)
        self._reader = Reader(len(self.constant) + len(self._changing))
        self.numbers = {name: limits for name, *limits in data.get("numbers", ())}
        self._constants = {name: exact(text) for name, text in data.get("constants", {}).items()}
        self._functions = self.numbers.keys() | self._constants.keys()
        self._unread, self._strides = frozenset(data.get("unread", ())), data.get("strides", {})
        self._is_numeric = "unread" in data
        marks = {name: f"(has-value {name[1:]}" for name in self.numbers}
        self._optional = {name: fact for name, fact in marks.items() if fact in self._changing}

    def read(self, observation: Any) -> tuple[Set[str], dict[str, Any]]:
        """The true facts that are not constant, and the values of the numbers, in order.

        Raises `Departure` if something that the task takes for granted differs.
        """
        if type(observation) in (list, tuple):
            try:  # noqa: SIM105 (`suppress` would take a tenth of a step)
                observation = set(observation)
            except TypeError:
                pass
        if isinstance(observation, (set, frozenset)) and not self.numbers:
            rest = observation - self.constant if self.constant else observation
            if rest <= self._changing and self._is_whole(observation, len(observation) - len(rest)):
                return rest, {}
        return self._read_slowly(observation)

    def _read_slowly(self, observation: Any) -> tuple[Set[str], dict[str, Any]]:
        rest, given = self._reader.without_values(observation, self._functions)
        for name in given if self._is_numeric else ():
            if name not in self._functions and name[1:-1].partition(" ")[0] not in self._unread:
                raise Unreadable(f"the number {name} is unknown in this task")
        if missing := self.numbers.keys() - given.keys() - self._optional.keys():
            raise Unreadable(f"the state gives no value for {min(missing)}")
        try:
            facts = self._facts_in(rest)
        except Departure as error:
            error.facts = {*error.facts, *valuations(self._constants | given)}
            raise
        for name, value in given.items():
            if not self.allows(name, value):
                whole = {*facts, *self.constant, *valuations(self._constants | given)}
                raise Departure(f"{name} cannot be {value} in this task", whole)
        if self._optional:
            facts = {*facts, *[fact for name, fact in self._optional.items() if name in given]}
        return facts, {name: given.get(name, 0) for name in self.numbers}

    def allows(self, name: str, value: Any) -> bool:
        if name not in self.numbers:
            return bool(self._constants.get(name, value) == value)
        low, high, denominator = self.numbers[name]
        if name in self._strides and (value - low) % self._strides[name]:
            return False
        return _is_within(value, low, high) and denominator % value.denominator == 0

    def _facts_in(self, observation: Any) -> Set[str]:
        true, false = self._reader.split(observation)
        rest = true - self.constant
        whole = self._is_whole(true, len(true) - len(rest)) and false.isdisjoint(self.constant)
        for atom in sorted(false - self._changing - self.constant) if false else ():
            name, *objects = atom[1:-1].split(" ")
            if self._arities.get(name) != len(objects) or not self._objects.issuperset(objects):
                raise Unreadable(f"the atom {atom} is unknown in this task")
        if whole and rest <= self._changing:
            return rest
        listed = {atom[1:-1].partition(" ")[0] for atom in true}
        unlisted = [atoms for name, atoms in self._static.items() if name not in listed]
        facts = true.union(*unlisted) - false
        if not rest <= self._changing:
            atom = min(rest - self._changing)
            message = f"the atom {atom} is unknown, or can never hold in this task"
            raise Departure(message, facts, atom)
        lost = min(self.constant - facts)
        why = "" if lost in self._kept or lost in false else ", which lists others of its predicate"
        message = f"the task takes {lost} to hold throughout, but it is false in this state{why}"
        raise Departure(message, facts)

    def _is_whole(self, true: Set[str], count: int) -> bool:
        """Whether no constant fact is lost, where `count` of them are listed."""
        if count == len(self.constant):
            return True
        if not self._kept <= true:
            return False
        return count == len(self._kept) or all(
            atoms <= true or atoms.isdisjoint(true) for atoms in self._static.values()
        )


class Proof:
    """The states from which a list of rules is proved to keep its guarantee.

    Those are all that one of the first `rules` rules matches, if at most one fact of each
    `exclusive` group holds; and the `states`, which are listed by action, with "" for giving up.
    A state is an int, with a bit for each fact that can change; or, if the task has numbers, a
    tuple of that and their values.

    In any other state, the first of the `boxes` that holds it gives an action. They are listed by
    the bits of their facts, and each is an action with a low and a high end for each number.
    """

    def __init__(
        self, rules: int, exclusive: Sequence[int], states: dict[str, Any], boxes: Any = None
    ) -> None:
        self.rules, self.exclusive, self.states, self.boxes = rules, exclusive, states, boxes or {}

    @classmethod
    def read(cls, data: Mapping[str, Any]) -> Proof:
        exclusive = [int(group, 16) for group in data["exclusive"]]
        return cls(data["rules"], exclusive, dict(data["states"]), data.get("boxes"))

    def near(self, bits: int, values: Sequence[Any]) -> Any:
        """The action of the first box that holds the state, or None."""
        if "actions" in self.boxes:  # as a file has them
            stored, boxes = self.boxes, dict[int, Any]()
            for own, place, *ends in _rows(stored["lines"]):
                box = stored["actions"][int(place)], [None if x == "*" else exact(x) for x in ends]
                boxes.setdefault(int(own, 16), []).append(box)
            self.boxes = boxes
        for action, ends in self.boxes.get(bits, ()):
            if all(map(_is_within, values, ends[::2], ends[1::2])):
                return action
        return None

    def certifies(self, rule: int, state: int) -> bool:
        return 0 <= rule < self.rules and not any(
            (true := state & group) & (true - 1) for group in self.exclusive
        )

    def lists(self, action: str, bits: int, values: Sequence[Any] = ()) -> bool:
        return any(
            ((bits & ~free, *values) if values else bits & ~free) in states
            for free, states in self.listed(action).items()
        )

    def listed(self, action: str) -> dict[int, set[Any]]:
        """The action's states, by the facts that make no difference in them."""
        found = self.states.get(action, {})
        if isinstance(found, str):  # as a file has them
            rows, found = _rows(found), {}
            for free, bits, *values in rows:
                state = (int(bits, 16), *map(exact, values)) if values else int(bits, 16)
                found.setdefault(int(free, 16), set()).add(state)
            self.states[action] = found
        listed: dict[int, set[Any]] = found
        return listed


def _rows(stored: str) -> Iterable[list[str]]:
    return map(str.split, decompress(a2b_base64(stored)).decode().splitlines())


def _is_within(value: Any, low: Any, high: Any) -> bool:
    """An end is a value, its text, or None for no bound."""
    return (low is None or exact(low) <= value) and (high is None or value <= exact(high))


def _in_ranges(values: Mapping[str, Any], ranges: Mapping[str, Any]) -> bool:
    return all(_is_within(values[name], *ends) for name, ends in ranges.items())


class Rules:
    """A plan of rules. The goal, an axiom or a rule has atoms that must be true, and false.

    A rule may also have `ranges` of the `numbers`, and an axiom's head one of the `comparisons`.
    A plan of a `Model` has `variables`, each with the atom for each value's `key`, or with the name
    of its number. A file of an early release is only its rules, with no `world` or `proof`.
    """

    def __init__(self, data: Mapping[str, Any], key: Callable[[Any], str] = repr) -> None:
        self._goal, self._strata, self._rules = data["goal"], data["axioms"], data["rules"]
        self._variables, self._key = data["variables"], key
        self._names: Mapping[str, str] = data["names"]
        self._derived = {head for stratum in self._strata for _, _, head in stratum}
        self._best_effort, self._fault, self._reader = data["best_effort"], data["fault"], Reader()
        self._world = data["world"] and World(data["world"])
        self._proof = data["proof"] and Proof.read(data["proof"])
        facts = self._world.facts if self._world else ()
        self._places = {atom: place for place, atom in enumerate(facts)}
        self._numbers, self._comparisons = data["numbers"], data["comparisons"]
        self._ranges = data["ranges"]

    def action(self, state: Any) -> str | None:
        """The name of the next action, or None at the goal."""
        if self._fault:
            raise NotCovered(self._fault)
        seen, values = self._read(state)
        facts = self._with_derived(seen, values) if self._strata else seen
        if self._goal and facts.issuperset(self._goal[0]) and facts.isdisjoint(self._goal[1]):
            return None
        number = self.first_match(facts, values)
        name: str = self._rules[number][2] if number >= 0 else ""
        name, proof = self._names.get(name, name), self._proof
        if not proof:
            gives_up = self._best_effort or number >= 0
            if name:
                return name
        else:
            is_certain = not proof.exclusive and 0 <= number < proof.rules
            bits = 0 if is_certain else int.from_bytes(packed(seen, self._places), "little")
            if name and proof.certifies(number, bits):
                return name
            amounts = list(map(values.__getitem__, self._numbers))
            if name and proof.lists(name, bits, amounts):
                return name
            if (nearby := proof.near(bits, amounts)) is not None:
                return str(nearby)
            gives_up = proof.lists("", bits, amounts)
        shown = self._shown(state, seen, values)
        if gives_up:
            raise GivenUp(f"the plan gives up in the state {shown:.300}")
        raise NotCovered(f"the plan does not cover the state {shown:.300}")

    def _shown(self, state: Any, facts: Any, values: Mapping[str, Any]) -> str:
        atoms = " ".join([*sorted(facts), *valuations(values)]) or "(and)"
        return repr(state) if self._variables else atoms

    def first_match(self, facts: Any, values: Mapping[str, Any]) -> int:
        for number, (true, false, _) in enumerate(self._rules):
            holds = facts.issuperset(true) and facts.isdisjoint(false)
            if holds and (not values or _in_ranges(values, self._ranges[number])):
                return number
        return -1

    def _read(self, state: Any) -> tuple[Any, dict[str, Any]]:
        if self._variables is not None:
            return self._read_variables(state)
        if self._world:
            return self._world.read(state)
        rest, values = self._reader.without_values(state, self._numbers)
        if missing := [name for name in self._numbers if name not in values]:
            raise Unreadable(f"the state gives no value for {missing[0]}")
        return self._reader.split(rest)[0], {name: values[name] for name in self._numbers}

    def _read_variables(self, state: Any) -> tuple[Any, dict[str, Any]]:
        if not isinstance(state, Mapping):
            raise Unreadable(f"{state!r:.80} is not a state: give a dictionary of values")
        given = {getattr(name, "name", name): value for name, value in state.items()}
        if odd := given.keys() ^ self._variables.keys():
            raise Unreadable(f"unknown or missing variables: {sorted(odd, key=str)}")
        facts, values = set(), {}
        for name, atoms in self._variables.items():
            key = self._key(given[name])
            if isinstance(atoms, str):
                value = values[atoms] = exact(key)
                is_value = value is not None and (
                    not self._world or self._world.allows(atoms, value)
                )
            elif is_value := key in atoms:
                facts.add(atoms[key])
            if not is_value:
                raise Unreadable(f"{name!r} cannot be {given[name]!r:.80}")
        return facts - {None}, values

    def _with_derived(self, seen: Iterable[str], values: Mapping[str, Any]) -> set[str]:
        """The facts, with the derived ones worked out afresh."""
        facts = set(seen) - self._derived
        for stratum in self._strata:
            todo = list(stratum)
            waiting: dict[str, list[Any]] = {}  # by a fact that they lack
            while todo:
                true, false, head = axiom = todo.pop()
                lacking = next((fact for fact in true if fact not in facts), None)
                if lacking is not None:
                    waiting.setdefault(lacking, []).append(axiom)
                elif facts.isdisjoint(false) and self._compares(head, values, facts):
                    facts.add(head)
                    todo += waiting.pop(head, ())
        return facts

    def _compares(self, head: str, values: Mapping[str, Any], facts: Set[str]) -> bool:
        """Whether the head's comparison with 0 holds, if it has one."""
        sign, expression = self._comparisons.get(head, (">", 1))
        value = computed(expression, values, facts)
        return bool(value > 0 if sign == ">" else value >= 0)


def packed(facts: Iterable[str], places: Mapping[str, int]) -> bytearray:
    """A bit for each of the facts that has a place."""
    bits = bytearray(len(places) // 8 + 1)
    for place in map(places.get, facts):
        if place is not None:
            bits[place >> 3] |= 1 << (place & 7)
    return bits


class Table:
    """A plan with an action for the `key` of each state: None at a goal."""

    def __init__(self, data: Mapping[str, Any], key: Callable[[Any], str]) -> None:
        self._actions, self._given_up, self._key = data["actions"], set(data["given_up"]), key

    def action(self, state: Any) -> Any:
        key = self._key(state)
        if key in self._given_up:
            raise GivenUp(f"the plan gives up in the state {state!r}")
        if key not in self._actions:
            raise NotCovered(f"the plan does not cover the state {state!r}")
        return self._actions[key]


def seen_true(percept: Any, action: Any, observed: Sequence[str] | None) -> set[str]:
    """The atoms that a percept calls true, each of which the action must have `observed`."""
    true, false = _PERCEPTS.split(
        [percept] if isinstance(percept, str) else () if percept is None else percept
    )
    if observed is not None and (odd := (true | false).difference(observed)):
        raise Unreadable(f"{action} observes {' '.join(observed) or 'nothing'}, and not {min(odd)}")
    return true


def fits(literals: Iterable[tuple[str, bool]], true: Set[str]) -> bool:
    return all((atom in true) == holds for atom, holds in literals)


def seen_values(
    percept: Any,
    action: Any,
    observed: Sequence[str],
    visible: Sequence[str],
    key: Callable[[Any], str],
) -> dict[str, str]:
    """The keys of a percept's values: all that are `observed`, and any that are `visible`."""
    if not isinstance(percept := {} if percept is None else percept, Mapping):
        raise Unreadable(f"{percept!r:.80} is not a percept: give a dictionary of values")
    given: dict[Any, Any] = {getattr(name, "name", name): x for name, x in percept.items()}
    for name in sorted(given.keys() - observed - set(visible), key=str):
        raise Unreadable(f"{name!r} is no visible variable, and {action} does not observe it")
    for name in [name for name in observed if name not in given]:
        raise Unreadable(f"after {action}, the percept must give a value for {name!r}")
    return {name: key(value) for name, value in given.items()}


def agrees(pairs: Iterable[tuple[str, str]], keys: Mapping[str, str]) -> bool:
    return all(keys.get(name, key) == key for name, key in pairs)


_PERCEPTS = Reader()


class Follower:
    """One run at a time. A subclass has the plan: `policy` for states, and `nodes` for percepts.

    A node has an action, the atoms that it observes, and branches: what is seen, and the next node.
    Percepts are atoms, unless there is a `key` to name them by. Those of a model are
    dictionaries, which may also give its `visible` variables.
    """

    policy: Any = None
    nodes: Any = None
    key: Any = None
    visible: Any = None
    _node = -1

    def step(self, state: Any) -> Any:
        """The next action, or None at the goal. Raises `LookupError` where none is proved."""
        if self.policy is None:
            raise NotCovered("this plan acts on percepts: call start() and observe()")
        return self.policy.action(state)

    def reset(self) -> None:
        """Forget the run."""
        self._node = -1

    def start(self) -> Any:
        """Begin a run on percepts, and give its first action; None if there is nothing to do."""
        if self.nodes is None:
            raise NotCovered("this plan acts on states: call step(state)")
        return self._go(0 if self.nodes else -1)

    def observe(self, percept: Any = None) -> Any:
        """The next action, or None when done. For PDDL, pass the atoms seen to be true.

        Raises `LookupError` for a percept that cannot follow the last action.
        """
        if self._node < 0:
            raise NotCovered("no run is under way: call start()")
        action, observed, branches = self.nodes[self._node]
        test: Callable[[Any, Any], bool]
        given: Any
        if self.visible is not None:
            test, given = agrees, seen_values(percept, action, observed, self.visible, self.key)
        elif self.key:
            test, given = operator.eq, self.key(percept)
        else:
            test, given = fits, seen_true(percept, action, observed)
        for seen, target in branches:
            if test(seen, given):
                return self._go(target)
        raise NotCovered(f"the percept {percept!r} cannot follow {action}")

    def _go(self, node: int) -> Any:
        self._node = node
        return None if node < 0 else self.nodes[node][0]

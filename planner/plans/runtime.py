"""Follows a plan that is given as plain data, with nothing but the standard library.

The package imports this module, and each stand-alone export holds a copy of it.
"""

from __future__ import annotations

import re
from binascii import a2b_base64
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any
from zlib import decompress

MOST_SPELLINGS, LONGEST_SPELLING = 20_000, 200  # of the observed facts that are remembered
_LITERAL = re.compile(r"\(\s*not\s*\(([^()]*)\)\s*\)|\(([^()]*)\)")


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

    def read(self, observation: Any) -> Set[str]:
        """The true facts that are not constant. Raises `Departure` if a constant one differs."""
        if type(observation) in (list, tuple):
            try:  # noqa: SIM105 (`suppress` would take a tenth of a step)
                observation = set(observation)
            except TypeError:
                pass
        if isinstance(observation, (set, frozenset)):
            rest = observation - self.constant if self.constant else observation
            if rest <= self._changing and self._is_whole(observation, len(observation) - len(rest)):
                return rest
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
    A state is a number, with a bit for each fact that can change.
    """

    def __init__(self, rules: int, exclusive: Sequence[int], states: dict[str, Any]) -> None:
        self.rules, self.exclusive, self.states = rules, exclusive, states

    @classmethod
    def read(cls, data: Mapping[str, Any]) -> Proof:
        return cls(data["rules"], [int(x, 16) for x in data["exclusive"]], dict(data["states"]))

    def certifies(self, rule: int, state: int) -> bool:
        return 0 <= rule < self.rules and not any(
            (true := state & group) & (true - 1) for group in self.exclusive
        )

    def lists(self, action: str, state: int) -> bool:
        return any(state & ~free in states for free, states in self.listed(action).items())

    def listed(self, action: str) -> dict[int, set[int]]:
        """The action's states, by the facts that make no difference in them."""
        found = self.states.get(action, {})
        if isinstance(found, str):  # as a file has them
            lines, found = decompress(a2b_base64(found)).splitlines(), {}
            for free, state in map(bytes.split, lines):
                found.setdefault(int(free, 16), set()).add(int(state, 16))
            self.states[action] = found
        listed: dict[int, set[int]] = found
        return listed


class Rules:
    """A plan of rules. The goal, an axiom or a rule has atoms that must be true, and false.

    A plan of a `Model` has `variables`, with the atom for each value's `key`. A file of an early
    release has neither `world` nor `proof`, and is only its rules.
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
        self._numbers = {atom: number for number, atom in enumerate(facts)}

    def action(self, state: Any) -> str | None:
        """The name of the next action, or None at the goal."""
        if self._fault:
            raise NotCovered(self._fault)
        seen = self._read(state)
        facts = self._with_derived(seen) if self._strata else seen
        if self._goal and facts.issuperset(self._goal[0]) and facts.isdisjoint(self._goal[1]):
            return None
        number = self.first_match(facts)
        name: str = self._rules[number][2] if number >= 0 else ""
        name, proof = self._names.get(name, name), self._proof
        if not proof:
            gives_up = self._best_effort or number >= 0
            if name:
                return name
        else:
            is_certain = not proof.exclusive and 0 <= number < proof.rules
            bits = 0 if is_certain else int.from_bytes(packed(seen, self._numbers), "little")
            if name and (proof.certifies(number, bits) or proof.lists(name, bits)):
                return name
            gives_up = proof.lists("", bits)
        shown = repr(state) if self._variables else " ".join(sorted(seen)) or "(and)"
        if gives_up:
            raise GivenUp(f"the plan gives up in the state {shown:.300}")
        raise NotCovered(f"the plan does not cover the state {shown:.300}")

    def first_match(self, facts: Any) -> int:
        for number, (true, false, _) in enumerate(self._rules):
            if facts.issuperset(true) and facts.isdisjoint(false):
                return number
        return -1

    def _read(self, state: Any) -> Any:
        if self._variables is None:
            return self._world.read(state) if self._world else self._reader.split(state)[0]
        if not isinstance(state, Mapping):
            raise Unreadable(f"{state!r:.80} is not a state: give a dictionary of values")
        given = {getattr(name, "name", name): value for name, value in state.items()}
        if odd := given.keys() ^ self._variables.keys():
            raise Unreadable(f"unknown or missing variables: {sorted(odd, key=str)}")
        facts = set()
        for name, atoms in self._variables.items():
            if (key := self._key(given[name])) not in atoms:
                raise Unreadable(f"{name!r} cannot be {given[name]!r:.80}")
            facts.add(atoms[key])
        return facts - {None}

    def _with_derived(self, seen: Iterable[str]) -> set[str]:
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
                elif facts.isdisjoint(false):
                    facts.add(head)
                    todo += waiting.pop(head, ())
        return facts


def packed(facts: Iterable[str], numbers: Mapping[str, int]) -> bytearray:
    """A bit for each of the facts that has a number."""
    bits = bytearray(len(numbers) // 8 + 1)
    for number in map(numbers.get, facts):
        if number is not None:
            bits[number >> 3] |= 1 << (number & 7)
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


_PERCEPTS = Reader()


class Follower:
    """One run at a time. A subclass has the plan: `policy` for states, and `nodes` for percepts.

    A node has an action, the atoms that it observes, and branches: what is seen, and the next node.
    Percepts are atoms, unless there is a `key` to name them by.
    """

    policy: Any = None
    nodes: Any = None
    key: Any = None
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
        given = self.key(percept) if self.key else seen_true(percept, action, observed)
        for seen, target in branches:
            if seen == given if self.key else fits(seen, given):
                return self._go(target)
        raise NotCovered(f"the percept {percept!r} cannot follow {action}")

    def _go(self, node: int) -> Any:
        self._node = node
        return None if node < 0 else self.nodes[node][0]

"""The rules of a plan file, as a policy that acts without its task."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NoReturn

import attrs

from planner.factored.arithmetic import Layout, NumberTooLarge
from planner.factored.expressions import Comparison, Number
from planner.factored.formulas import Spelling, literal_of, parse_literal, plain_atom
from planner.factored.ground import Axiom, GroundAction, GroundTask
from planner.factored.vocabulary import Vocabulary
from planner.model.keys import NoCanonicalKey, canonical_key
from planner.plans import runtime
from planner.plans.files.keys import decoded, keyed_atoms
from planner.plans.files.stored_numbers import (
    expression_entry,
    ranges_entry,
    stored_expression,
    stored_ranges,
)
from planner.plans.files.stored_proof import is_as_proved
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule import Rule
from planner.plans.policies.rule_list import rule_index
from planner.plans.policies.steps import GIVE_UP, GOAL, Bounds
from planner.support.errors import GaveUp, GoalReached, StateNotCovered, UsageError

if TYPE_CHECKING:
    from planner.plans.records import AxiomEntry, PlanFile

_EDITED = "the plan's file has been edited since it was proved: load it with its task"

_parsed = lru_cache(runtime.MOST_SPELLINGS)(parse_literal)  # rules repeat a few literals


class StoredRules(Policy):
    """Takes sets of facts, and gives the names of actions.

    Its `ground` has only the facts and numbers that the file names, and no action.
    """

    compact = True
    file: "PlanFile"
    ground: GroundTask

    def __init__(self, file: "PlanFile") -> None:
        super().__init__(None)
        self.is_proved = is_as_proved(file)
        entries, vocabulary, terms = file["rules"], _vocabulary(file), _Terms(file, self.is_proved)
        names = vocabulary.actions if vocabulary else {}
        places = {atom: place for place, atom in enumerate(names)}
        rules = []
        for entry, targets in zip(entries, _certificate(file), strict=True):
            action = GIVE_UP
            if entry["then"] is not None:
                atom = plain_atom(entry["then"])
                name, place = names.get(atom, atom), places.get(atom, -1)
                action = GroundAction(name, entry.get("schema"), place, (), ())
            ranges = stored_ranges(entry["ranges"], terms.number) if "ranges" in entry else ()
            rules.append(Rule(terms.condition(entry["if"]), action, targets, ranges))
        self.rules, self.ground = tuple(rules), terms.ground(vocabulary)
        self.explicit_size = file.get("explicit", 0)
        figures = file.get("worst_cost"), file.get("depth")
        self.bounds = Bounds(*[math.inf if figure is None else figure for figure in figures])

    def __len__(self) -> int:
        return len(self.rules)

    def graph(self) -> None:
        return None

    def unfolded(self, most: float) -> NoReturn:
        raise UsageError("this plan's file holds only its rules: use load_plan(path, task)")

    def runtime_data(self) -> dict[str, Any]:
        """The plan as `runtime.Rules` takes it."""
        file, proved, vocabulary = self.file, self.is_proved, self.ground.vocabulary
        numbers, facts = self.ground.numbers, Spelling(self.ground.facts)
        return {
            "goal": _split(file["goal"]) if "goal" in file else None,
            "axioms": [list(map(_clause, stratum)) for stratum in file.get("axioms", [])],
            "rules": list(map(_clause, file["rules"])),
            "numbers": [number.name for number in numbers],
            "ranges": [ranges_entry(rule.ranges, numbers) for rule in self.rules if numbers],
            "comparisons": {
                facts[fact]: (
                    ">" if strict else ">=",
                    expression_entry(expression, numbers, facts.literal),
                )
                for fact, (expression, strict) in self.ground.comparisons.items()
            },
            "best_effort": self.best_effort,
            "variables": vocabulary and {**keyed_atoms(self.ground), **vocabulary.numbers},
            "names": vocabulary.actions if vocabulary else {},
            "world": file["world"] if proved else None,
            "proof": file["proof"] if proved else None,
            "fault": _EDITED if file.keys() & {"proof", "memory"} and not proved else None,
            **({"memory": file["memory"]} if "memory" in file else {}),
        }

    @cached_property
    def runner(self) -> runtime.Rules:
        return IndexedRules(self)

    def prepare(self) -> None:
        _ = self.runner

    def action(self, state: Any) -> str:
        """The name of the action, where the file's own proof allows one."""
        name: str | None = translated(self.runner.action, state)
        if name is None:
            raise GoalReached("the goal is reached in this state")
        return name


def translated(function: Callable[[Any], Any], state: Any) -> Any:
    """What a function of the run-time gives for a state, with the package's errors for its own."""
    if isinstance(state, bytes):
        raise UsageError(
            "this plan was loaded without its task: give the set of the facts that are true, "
            "or use load_plan(path, task)"
        )
    try:
        return function(state)
    except runtime.GivenUp as error:
        raise GaveUp(str(error)) from None
    except (runtime.NotCovered, NoCanonicalKey, NumberTooLarge) as error:
        raise StateNotCovered(str(error)) from None


class IndexedRules(runtime.Rules):
    """The run-time of an export, with the compiled index in place of its scan."""

    last_matched: bytes | None = None  # the state, packed

    def __init__(self, policy: StoredRules) -> None:
        super().__init__(policy.runtime_data(), canonical_key)
        self._layout = Layout(policy.ground)
        self._index = rule_index(policy.rules, self._layout)
        self._own_places = {atom: place for place, atom in enumerate(policy.ground.facts)}

    def first_match(self, facts: Any, values: Mapping[str, Any]) -> int:
        bits, layout = runtime.packed(facts, self._own_places), self._layout
        if values:
            bits = bits.ljust(layout.size, b"\0")[: layout.size]
            layout.store_all(bits, list(map(values.__getitem__, self._numbers)))
        self.last_matched = bytes(bits)
        return self._index.first_match(self.last_matched)


class _Terms:
    """Numbers the facts and the numbers that a file names. Auxiliary facts come last."""

    def __init__(self, file: "PlanFile", is_proved: bool) -> None:
        self._file, strata = file, file.get("axioms", [])
        parts: list[Any] = [file["world"], file.get("memory", {})] if is_proved else []
        known = [number for part in parts for number in part.get("numbers", ())]
        self._declared = {name: Number(name, *limits) for name, *limits in known}
        self._numbers = {name: place for place, name in enumerate(self._declared)}
        for name in file["model"].get("numbers", {}).values() if "model" in file else ():
            self.number(name)
        axioms = [axiom for stratum in strata for axiom in stratum]
        texts = set(file.get("goal", ())).union(*[entry["if"] for entry in file["rules"] + axioms])

        def note(literals: Iterable[str]) -> tuple[int, ...]:
            texts.update(literals)
            return (0,)  # the facts have no numbers yet

        for axiom in axioms:
            if "compare" in axiom:
                stored_expression(axiom["compare"][1], self.number, note)
        heads = [(plain_atom(axiom["then"]), "compare" in axiom) for axiom in axioms]
        self._auxiliary = {head: None for head, compares in heads if compares or head[1] == "?"}
        parsed = {text: _parsed(text) for text in sorted(texts)}
        named = {atom: None for atom, _ in parsed.values() if atom not in self._auxiliary}
        self._facts = facts = {atom: n for n, atom in enumerate(named | self._auxiliary)}
        self._literals = {x: literal_of(facts[atom], not no) for x, (atom, no) in parsed.items()}

    def number(self, name: str) -> int:
        return self._numbers.setdefault(plain_atom(name), len(self._numbers))

    def condition(self, texts: Iterable[str]) -> tuple[int, ...]:
        return tuple(sorted(set(map(self._literals.__getitem__, texts))))

    def ground(self, vocabulary: Vocabulary | None) -> GroundTask:
        """The task as far as the file tells. Its axioms are only those of auxiliary facts."""
        strata = [
            tuple([self._axiom(x) for x in stratum if plain_atom(x["then"]) in self._auxiliary])
            for stratum in self._file.get("axioms", [])
        ]
        count = len(self._facts) - len(self._auxiliary)
        goal = self.condition(self._file.get("goal", ()))
        numbers = [self._declared.get(name, Number(name, denominator=0)) for name in self._numbers]
        task = GroundTask("", "", (*self._facts,), count, count, frozenset(), (), goal, ())
        task = attrs.evolve(task, memory=self._file.get("memory", {}).get("facts", {}))
        return attrs.evolve(task, strata=(*strata,), vocabulary=vocabulary, numbers=(*numbers,))

    def _axiom(self, entry: "AxiomEntry") -> Axiom:
        comparison = None
        if "compare" in entry:
            sign, written = entry["compare"]
            expression = stored_expression(written, self.number, self.condition)
            comparison = Comparison(expression, sign == ">")
        return Axiom(
            self._facts[plain_atom(entry["then"])], self.condition(entry["if"]), comparison
        )


def _split(texts: list[str]) -> tuple[list[str], list[str]]:
    """The atoms that must be true, and those that must be false."""
    literals = list(map(_parsed, texts))
    true = [atom for atom, negated in literals if not negated]
    return true, [atom for atom, negated in literals if negated]


def _clause(entry: Any) -> tuple[list[str], list[str], str]:
    """A rule or an axiom as the run-time has it, with "" for giving up."""
    return *_split(entry["if"]), "" if entry["then"] is None else plain_atom(entry["then"])


def _vocabulary(file: "PlanFile") -> Vocabulary | None:
    if "model" not in file:
        return None
    variables = {
        name: {decoded(key): atom for key, atom in atoms.items()}
        for name, atoms in file["model"]["variables"].items()
    }
    numbers = {name: plain_atom(x) for name, x in file["model"].get("numbers", {}).items()}
    return Vocabulary(variables, file["model"]["actions"], numbers)


def _certificate(file: "PlanFile") -> list[tuple[int, ...] | None]:
    """Each rule's targets. Those that are not the numbers of rules count as missing."""
    count, lists = len(file["rules"]), file.get("certificate", [])
    if len(lists) != count:
        return [None] * count
    return [
        None if targets is None or not all(GOAL <= t < count for t in targets) else tuple(targets)
        for targets in lists
    ]

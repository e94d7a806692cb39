"""The plan file of a PDDL task: usable alone, or bound to the task."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NoReturn, cast

import attrs

from planner.factored.ground import NARROWED, GroundAction, GroundTask
from planner.factored.problem import FactoredProblem
from planner.factored.transitions import satisfies
from planner.factored.vocabulary import Vocabulary
from planner.plans.policies.policy import Document
from planner.plans.policies.rule import Rule
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP, Bounds, unfold
from planner.plans.storage.keys import as_stored
from planner.plans.storage.reading import (
    gives_up,
    stored_goal,
    stored_objective,
    stored_vocabulary,
)
from planner.plans.wording import parse_literal, plain_atom
from planner.support.errors import LimitReached, StateNotCovered, UsageError
from planner.support.numbers import set_bits

# Atoms that must be true, and false, and what follows: "" for giving up.
Clause = tuple[list[str], list[str], str]

MOST_SPELLINGS, LONGEST_SPELLING = 20_000, 200  # of the observed facts that are remembered
_ALWAYS, _NEVER = -1, -2


def clause(entry: Document) -> Clause:
    literals = [parse_literal(text) for text in entry["if"]]
    true = [atom for atom, negated in literals if not negated]
    false = [atom for atom, negated in literals if negated]
    return true, false, "" if gives_up(entry) else plain_atom(entry["then"])


def _with_derived(facts: set[str], strata: Sequence[Sequence[Clause]]) -> set[str]:
    """The facts, with the derived ones worked out afresh."""
    facts = facts - {head for stratum in strata for _, _, head in stratum}
    for stratum in strata:
        todo = list(stratum)
        waiting: dict[str, list[Clause]] = {}  # by a fact that they lack
        while todo:
            true, false, head = axiom = todo.pop()
            lacking = next((fact for fact in true if fact not in facts), None)
            if lacking is not None:
                waiting.setdefault(lacking, []).append(axiom)
            elif facts.isdisjoint(false):
                facts.add(head)
                todo += waiting.pop(head, ())
    return facts


def _named_action(entry: Document, vocabulary: Vocabulary | None = None) -> GroundAction:
    if gives_up(entry):
        return cast(GroundAction, GIVE_UP)
    atom = plain_atom(entry["then"])
    return GroundAction(
        vocabulary.actions.get(atom, atom) if vocabulary else atom, entry.get("schema"), -1, (), ()
    )


class StoredTask(FactoredProblem):
    """As much of a task as its plan file holds: some facts, and perhaps the goal."""

    def __init__(self, document: Document) -> None:
        goal, strata = stored_goal(document) or ([], [])
        self._knows_goal = "goal" in document and goal is document["goal"]
        self._strata = [[clause(entry) for entry in stratum] for stratum in strata]
        numbers: dict[str, int] = {}
        self.literals: dict[str, int] = {}
        for text in sorted(set(goal).union(*[rule["if"] for rule in document["rules"]])):
            atom, negated = parse_literal(text)
            self.literals[text] = 2 * numbers.setdefault(atom, len(numbers)) + negated
        self._numbers, self._most_spellings = numbers, len(numbers) + MOST_SPELLINGS
        self.initial = bytes(len(numbers) // 8 + 1)
        wanted = tuple(sorted(self.literals[text] for text in goal))
        count = len(numbers)
        ground = GroundTask("", "", tuple(numbers), count, count, frozenset(), (), wanted, ())
        self.ground = attrs.evolve(ground, vocabulary=stored_vocabulary(document))

    def state_of(self, atoms: Iterable[Any]) -> bytes:
        if self.ground.vocabulary and isinstance(atoms, Mapping):
            values = {name: as_stored(value) for name, value in atoms.items()}
            atoms = list(self.ground.vocabulary.atoms(values))
        if self._strata:
            atoms = _with_derived({plain_atom(str(atom)) for atom in atoms}, self._strata)
        numbers, state = self._numbers, bytearray(self.initial)
        for atom in atoms:
            fact = numbers.get(atom)
            if fact is None:  # another spelling, or a fact that no rule reads
                fact = numbers.get(plain_atom(str(atom)), -1)
                if len(numbers) < self._most_spellings and len(str(atom)) <= LONGEST_SPELLING:
                    numbers[atom] = fact
            if fact >= 0:
                state[fact >> 3] |= 1 << (fact & 7)
        return bytes(state)

    def true_facts(self, state: bytes) -> list[int]:
        return set_bits(int.from_bytes(state, "little"))

    def describe(self, state: bytes) -> str:
        facts = self.ground.shown_facts()
        return " ".join([facts[fact] for fact in self.true_facts(state)]) or "()"

    def is_goal(self, state: bytes) -> bool:
        return self._knows_goal and satisfies(state, self.ground.goal)

    def _needs_task(self, *_: object, **__: object) -> NoReturn:
        raise UsageError("this plan was loaded without its task: use load_plan(path, task)")

    actions = results = apply = _needs_task


class StoredRules(RuleList):
    """Takes sets of facts, and gives the names of actions."""

    def __init__(self, document: Document) -> None:
        task = StoredTask(document)
        rules = [
            Rule(tuple(sorted(set(map(task.literals.__getitem__, entry["if"])))), action, targets)
            for entry, targets in zip(document["rules"], _certificate(document), strict=True)
            for action in [_named_action(entry, task.ground.vocabulary)]
        ]
        super().__init__(task, rules)
        self.document, self.objective = document, stored_objective(document)
        self.steps = self.start = None
        figures: list[Any] = [document.get("worst_cost"), document.get("depth")]
        self.bounds = Bounds(
            *[x if type(x) in (int, float) and x >= 0 else math.inf for x in figures]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.document,)

    def action(self, state: Any) -> str:
        if isinstance(state, bytes):
            raise UsageError(
                "this plan was loaded without its task: give the set of the facts that are true, "
                "or use load_plan(path, task)"
            )
        return str(super().action(state).name)


def _certificate(document: Document) -> list[tuple[int, ...] | None]:
    """Each rule's targets. Whatever is not in our form counts as missing."""
    count, lists = len(document["rules"]), document.get("certificate")
    if not isinstance(lists, list) or len(lists) != count:
        return [None] * count
    return [
        tuple(targets)
        if isinstance(targets, list) and all(type(t) is int and -1 <= t < count for t in targets)
        else None
        for targets in lists
    ]


def bound_rules(document: Document, problem: FactoredProblem) -> RuleList:
    """The file's rules in the task's own terms. Rules that can never match are left out."""
    task = problem.ground
    numbers = {atom: number for number, atom in enumerate(task.facts[: task.named_count])}
    literals: dict[str, int] = {}
    for text in set().union(*[entry["if"] for entry in document["rules"]]):
        atom, negated = parse_literal(text)
        constant = _NEVER if (atom in task.static) == negated else _ALWAYS
        literals[text] = 2 * numbers[atom] + negated if atom in numbers else constant
    namesakes: dict[str, list[GroundAction]] = {}
    names = task.vocabulary.actions if task.vocabulary else [each.name for each in task.actions]
    for name, action in zip(names, task.actions, strict=True):
        namesakes.setdefault(name, []).append(action)
    rules: list[Rule] = []
    choices: dict[int, list[GroundAction]] = {}
    for entry, targets in zip(document["rules"], _certificate(document), strict=True):
        condition = set(map(literals.__getitem__, entry["if"])) - {_ALWAYS}
        if _NEVER in condition:
            continue
        named = _named_action(entry)
        meant = [a for a in namesakes.get(named.name, ()) if named.schema in (None, a.schema or 0)]
        if task.narrowed and not meant and named is not GIVE_UP:
            raise UsageError(f"the plan's action {named} is not in the ground task{NARROWED}")
        if len(meant) != 1 and named is not GIVE_UP:
            choices[len(rules)] = sorted(meant, key=lambda action: action.schema or 0)
        rules.append(
            Rule(tuple(sorted(condition)), meant[0] if len(meant) == 1 else named, targets)
        )
    if len(rules) < len(document["rules"]):
        rules = [Rule(rule.condition, rule.action) for rule in rules]
    policy = RuleList(problem, rules, choices, trusted=False)
    return policy.aiming(document["guarantee"], stored_objective(document))


def bound_policy(document: Document, problem: FactoredProblem) -> RuleList | StepTable:
    """As `bound_rules`, but a plan that was explicit gets its steps back."""
    rules, size = bound_rules(document, problem), document.get("explicit")
    if type(size) is int:
        with suppress(LimitReached, StateNotCovered):  # edited since; `verify` says how
            table = StepTable(problem, unfold(problem, rules.action, most=size))
            return table.aiming(document["guarantee"], rules.objective)
    return rules

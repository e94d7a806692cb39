"""The plan file of a PDDL task: usable alone, or bound to the task."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, NoReturn, cast

import attrs

from planner.factored.ground import NARROWED, GroundAction, GroundTask
from planner.factored.problem import FactoredProblem, moves_as_ground
from planner.factored.transitions import satisfies
from planner.factored.vocabulary import Vocabulary
from planner.model.keys import NoCanonicalKey, canonical_key
from planner.plans import runtime
from planner.plans.files.reading import (
    gives_up,
    stored_goal,
    stored_objective,
    stored_vocabulary,
)
from planner.plans.files.stored_proof import has_proof, is_as_proved
from planner.plans.policies.policy import Document
from planner.plans.policies.rule import Rule
from planner.plans.policies.rule_list import RuleList
from planner.plans.policies.step_table import StepTable
from planner.plans.policies.steps import GIVE_UP, GOAL, Bounds, unfold
from planner.plans.wording import parse_literal, plain_atom
from planner.support.errors import (
    GaveUp,
    GoalReached,
    LimitReached,
    StateNotCovered,
    UsageError,
    WrongTask,
)
from planner.support.numbers import set_bits

# Atoms that must be true, and false, and what follows: "" for giving up.
Clause = tuple[list[str], list[str], str]

_ALWAYS, _NEVER = -1, -2
_EDITED = "the plan's file has been edited since it was proved: load it with its task"


class LeftOut(UsageError):
    """The plan has an action that the task was narrowed to do without."""


def clause(entry: Document) -> Clause:
    literals = [parse_literal(text) for text in entry["if"]]
    true = [atom for atom, negated in literals if not negated]
    false = [atom for atom, negated in literals if negated]
    return true, false, "" if gives_up(entry) else plain_atom(entry["then"])


def runtime_rules(document: Document) -> dict[str, Any]:
    """The plan as `runtime.Rules` takes it."""
    known, proved = stored_goal(document), is_as_proved(document)
    is_model = stored_vocabulary(document) is not None
    return {
        "goal": known and clause({"if": known[0], "then": ""})[:2],
        "axioms": [[clause(entry) for entry in stratum] for stratum in (known[1] if known else [])],
        "rules": [clause(entry) for entry in document["rules"]],
        "gives_up": stored_objective(document) == "probability",
        "variables": _keyed_atoms(document) if is_model else None,
        "names": document["model"]["actions"] if is_model else {},
        "world": document["world"] if proved else None,
        "proof": document["proof"] if proved else None,
        "fault": _EDITED if has_proof(document) and not proved else None,
    }


def _keyed_atoms(document: Document) -> dict[str, dict[str, str | None]]:
    """By variable, and by the canonical key of a value, the atom in a `Model`'s plan file."""
    keys = {"False": "0", "True": "1"}
    return {
        name: {keys.get(key, key): atom for key, atom in atoms.items()}
        for name, atoms in document["model"]["variables"].items()
    }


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
        goal, _ = stored_goal(document) or ([], [])
        self._knows_goal = "goal" in document and goal is document["goal"]
        numbers: dict[str, int] = {}
        self.literals: dict[str, int] = {}
        for text in sorted(set(goal).union(*[rule["if"] for rule in document["rules"]])):
            atom, negated = parse_literal(text)
            self.literals[text] = 2 * numbers.setdefault(atom, len(numbers)) + negated
        self._numbers = numbers
        self.initial = bytes(len(numbers) // 8 + 1)
        wanted = tuple(sorted(self.literals[text] for text in goal))
        count = len(numbers)
        ground = GroundTask("", "", tuple(numbers), count, count, frozenset(), (), wanted, ())
        assumed = document.get("assumes_odds") is True
        vocabulary = stored_vocabulary(document)
        self.ground = attrs.evolve(ground, vocabulary=vocabulary, assumes_odds=assumed)

    def state_of(self, atoms: Iterable[Any]) -> bytes:
        state = bytearray(self.initial)
        for fact in map(self._numbers.get, atoms):
            if fact is not None:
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


class _IndexedRules(runtime.Rules):
    """The run-time of an export, with the compiled index in place of its scan."""

    def __init__(self, document: Document, rules: RuleList) -> None:
        super().__init__(runtime_rules(document), canonical_key)
        self._index, self._packed = rules.index, rules.problem.state_of

    def first_match(self, facts: Any) -> int:
        return self._index.first_match(self._packed(facts))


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
        self.steps = self.first_rule = None
        figures: list[Any] = [document.get("worst_cost"), document.get("depth")]
        self.bounds = Bounds(
            *[x if type(x) in (int, float) and x >= 0 else math.inf for x in figures]
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.document,)

    @cached_property
    def runner(self) -> runtime.Rules:
        return _IndexedRules(self.document or {}, self)

    def unfolded(self, most: float) -> NoReturn:
        raise UsageError("this plan's file holds only its rules: use load_plan(path, task)")

    def prepare(self) -> None:
        _ = self.runner

    def action(self, state: Any, proof: object = None) -> str:
        """The file's own proof decides where it acts."""
        if isinstance(state, bytes):
            raise UsageError(
                "this plan was loaded without its task: give the set of the facts that are true, "
                "or use load_plan(path, task)"
            )
        try:
            name = self.runner.action(state)
        except runtime.GivenUp as error:
            raise GaveUp(str(error)) from None
        except (runtime.NotCovered, NoCanonicalKey) as error:
            raise StateNotCovered(str(error)) from None
        if name is None:
            raise GoalReached("the goal is reached in this state")
        return name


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
    """The file's rules in the task's own terms. Rules that can never match are left out.

    Between two `Model`s, those are the variables, their values, and the names of the actions.
    """
    task = problem.ground
    vocabulary = task.vocabulary and stored_vocabulary(document)
    texts = set().union(*[entry["if"] for entry in document["rules"]])
    literal_of = _by_values(document, task) if vocabulary else _by_atoms(task)
    literals = {text: literal_of(*parse_literal(text)) for text in sorted(texts)}
    atoms = task.vocabulary.actions if task.vocabulary else [each.name for each in task.actions]
    by_atom: dict[str, list[GroundAction]] = {}
    by_name: dict[str, list[GroundAction]] = {}
    for atom, action in zip(atoms, task.actions, strict=True):
        by_atom.setdefault(atom, []).append(action)
        if vocabulary:
            by_name.setdefault(action.name, []).append(action)
    rules: list[Rule] = []
    choices: dict[int, list[GroundAction]] = {}
    places = {GOAL: GOAL}
    for number, (entry, targets) in enumerate(
        zip(document["rules"], _certificate(document), strict=True)
    ):
        condition = set(map(literals.__getitem__, entry["if"])) - {_ALWAYS}
        if _NEVER in condition:
            continue
        named = _named_action(entry)
        meant = [a for a in by_atom.get(named.name, ()) if named.schema in (None, a.schema or 0)]
        if vocabulary and named is not GIVE_UP:
            named = _named_action(entry, vocabulary)
            meant = _instances(task, condition, meant, by_name.get(named.name, []))
        if task.narrowed and not meant and named is not GIVE_UP:
            raise LeftOut(f"the plan's action {named} is not in the ground task{NARROWED}")
        if len(meant) != 1 and named is not GIVE_UP:
            choices[len(rules)] = sorted(meant, key=lambda action: action.schema or 0)
        action = meant[0] if len(meant) == 1 or (vocabulary and meant) else named
        places[number] = len(rules)
        rules.append(Rule(tuple(sorted(condition)), action, targets))
    if len(rules) < len(document["rules"]):
        rules = [_renumbered(rule, places) for rule in rules]
    policy = RuleList(problem, rules, choices, trusted=False)
    return policy.aiming(document["guarantee"], stored_objective(document))


def _renumbered(rule: Rule, places: dict[int, int]) -> Rule:
    if rule.targets is None or not all(target in places for target in rule.targets):
        return Rule(rule.condition, rule.action)
    return Rule(rule.condition, rule.action, tuple([places[target] for target in rule.targets]))


def _by_atoms(task: GroundTask) -> Callable[[str, bool], int]:
    """What gives the task's literal for an atom, negated or not."""
    numbers = {atom: number for number, atom in enumerate(task.facts[: task.named_count])}

    def literal(atom: str, negated: bool) -> int:
        if atom in numbers:
            return 2 * numbers[atom] + negated
        return _NEVER if (atom in task.static) == negated else _ALWAYS

    return literal


def _by_values(document: Document, task: GroundTask) -> Callable[[str, bool], int]:
    """The same for a `Model`, where the file's atom stands for a value of a variable."""
    ours, own_literal = keyed_vocabulary(task), _by_atoms(task)
    theirs = _keyed_atoms(document)
    meanings = {atom: (name, key) for name in theirs for key, atom in theirs[name].items()}

    def literal(atom: str, negated: bool) -> int:
        if atom not in meanings:
            return _ALWAYS if negated else _NEVER
        name, key = meanings[atom]
        if name not in ours:
            raise WrongTask(
                f"the plan was made for a different task: it reads the variable {name!r}"
            )
        if negated and len(theirs[name]) == 2:
            key, negated = next(other for other in theirs[name] if other != key), False
        if key not in ours[name]:
            return _ALWAYS if negated else _NEVER
        if own := ours[name][key]:
            return own_literal(own, negated)
        return own_literal(next(filter(None, ours[name].values())), not negated)

    return literal


def keyed_vocabulary(task: GroundTask) -> dict[str, dict[str, str | None]]:
    variables = task.vocabulary.variables if task.vocabulary else {}
    return {
        name: {canonical_key(v): a for v, a in atoms.items()} for name, atoms in variables.items()
    }


def _instances(
    task: GroundTask, condition: set[int], likely: list[GroundAction], named: list[GroundAction]
) -> list[GroundAction]:
    """Of a `Model`'s actions of one name, the one that a rule's condition picks; or else all."""
    if len(named) > 1:
        for action in [each for each in likely if each.name == named[0].name] + named:
            if all(x in condition or x >> 1 >= task.basic_count for x in action.precondition):
                return [action]
    return named


def means_the_same(document: Document, task: GroundTask) -> bool:
    """Whether the file's atoms stand for the same values and actions as the task's."""
    if task.vocabulary is None or (stored := stored_vocabulary(document)) is None:
        return True
    same_actions = stored.actions.items() <= task.vocabulary.actions.items()
    return same_actions and _keyed_atoms(document) == keyed_vocabulary(task)


def bound_policy(document: Document, problem: FactoredProblem) -> RuleList | StepTable:
    """As `bound_rules`, but a plan that was explicit gets its steps back."""
    rules, size = bound_rules(document, problem), document.get("explicit")
    if type(size) is int:
        with suppress(LimitReached, StateNotCovered):  # edited since; `verify` says how
            table = StepTable(problem, unfold(problem, rules.action, most=size))
            return table.aiming(document["guarantee"], rules.objective)
    if (
        is_as_proved(document)
        and document["proof"]["fingerprint"] == problem.fingerprint
        and moves_as_ground(problem)
        and means_the_same(document, problem.ground)
        and len(rules) == len(document["rules"])
    ):
        rules.proofs[document["guarantee"]] = runtime.Proof.read(document["proof"])
    return rules

"""The rules of a plan file, as a policy that acts without its task."""

import math
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NoReturn

from planner.factored.formulas import literal_of, parse_literal, plain_atom
from planner.factored.ground import GroundAction, GroundTask
from planner.factored.matching import RuleIndex
from planner.factored.vocabulary import Vocabulary
from planner.model.keys import NoCanonicalKey, canonical_key
from planner.plans import runtime
from planner.plans.files.keys import decoded, keyed_atoms
from planner.plans.files.stored_proof import is_as_proved
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GIVE_UP, GOAL, Bounds
from planner.support.errors import GaveUp, GoalReached, StateNotCovered, UsageError

if TYPE_CHECKING:
    from planner.plans.records import PlanFile

_EDITED = "the plan's file has been edited since it was proved: load it with its task"

_parsed = lru_cache(runtime.MOST_SPELLINGS)(parse_literal)  # rules repeat a few literals


class StoredRules(Policy):
    """Takes sets of facts, and gives the names of actions.

    Its `ground` has only the facts that the file's goal and rules name, and no action.
    """

    compact = True
    file: "PlanFile"
    ground: GroundTask

    def __init__(self, file: "PlanFile") -> None:
        super().__init__(None)
        entries, goal, vocabulary = file["rules"], file.get("goal", []), _vocabulary(file)
        numbers: dict[str, int] = {}
        literals = {}
        for text in sorted(set(goal).union(*[entry["if"] for entry in entries])):
            atom, negated = _parsed(text)
            literals[text] = literal_of(numbers.setdefault(atom, len(numbers)), not negated)

        def condition(texts: Iterable[str]) -> tuple[int, ...]:
            return tuple(sorted(set(map(literals.__getitem__, texts))))

        facts, count = tuple(numbers), len(numbers)
        self.ground = GroundTask(
            "", "", facts, count, count, frozenset(), (), condition(goal), (), vocabulary=vocabulary
        )
        names = vocabulary.actions if vocabulary else {}
        places = {atom: place for place, atom in enumerate(names)}
        rules = []
        for entry, targets in zip(entries, _certificate(file), strict=True):
            action = GIVE_UP
            if entry["then"] is not None:
                atom = plain_atom(entry["then"])
                name, place = names.get(atom, atom), places.get(atom, -1)
                action = GroundAction(name, entry.get("schema"), place, (), ())
            rules.append(Rule(condition(entry["if"]), action, targets))
        self.rules = tuple(rules)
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
        file, proved, vocabulary = self.file, is_as_proved(self.file), self.ground.vocabulary
        return {
            "goal": _split(file["goal"]) if "goal" in file else None,
            "axioms": [list(map(_clause, stratum)) for stratum in file.get("axioms", [])],
            "rules": list(map(_clause, file["rules"])),
            "best_effort": self.best_effort,
            "variables": keyed_atoms(self.ground) if vocabulary else None,
            "names": vocabulary.actions if vocabulary else {},
            "world": file["world"] if proved else None,
            "proof": file["proof"] if proved else None,
            "fault": _EDITED if "proof" in file and not proved else None,
        }

    @cached_property
    def runner(self) -> runtime.Rules:
        return _IndexedRules(self)

    def prepare(self) -> None:
        _ = self.runner

    def action(self, state: Any) -> str:
        """The name of the action, where the file's own proof allows one."""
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


class _IndexedRules(runtime.Rules):
    """The run-time of an export, with the compiled index in place of its scan."""

    def __init__(self, policy: StoredRules) -> None:
        super().__init__(policy.runtime_data(), canonical_key)
        self._index = RuleIndex([rule.condition for rule in policy.rules])
        self._places = policy.ground.fact_numbers

    def first_match(self, facts: Any) -> int:
        return self._index.first_match(bytes(runtime.packed(facts, self._places)))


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
    return Vocabulary(variables, file["model"]["actions"])


def _certificate(file: "PlanFile") -> list[tuple[int, ...] | None]:
    """Each rule's targets. Those that are not the numbers of rules count as missing."""
    count, lists = len(file["rules"]), file.get("certificate", [])
    if len(lists) != count:
        return [None] * count
    return [
        None if targets is None or not all(GOAL <= t < count for t in targets) else tuple(targets)
        for targets in lists
    ]

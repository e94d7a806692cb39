"""The ground task of a model as PDDL, with no parameters and no derived predicates."""

from collections.abc import Container
from decimal import Decimal

from planner.factored.formulas import Spelling, atom_text, is_positive, literal_of, words_of
from planner.factored.ground import (
    Condition,
    Effect,
    GroundAction,
    GroundTask,
    Outcome,
    literals_of,
)
from planner.modelling.encoding import FreshNames


def as_pddl(task: GroundTask, without_odds: Container[str]) -> tuple[str, str]:
    """The domain and the problem. The actions named in `without_odds` were given no chances."""
    writer, name = _Writer(task, without_odds), FreshNames().fresh(task.domain_name)
    atoms = [words_of(atom) for atom in task.facts[: task.basic_count]]
    predicates = {words[0]: " ?value" * len(words[1:]) for words in atoms}
    constants = dict.fromkeys([word for words in atoms for word in words[1:]])
    actions = [*map(writer.action, task.action_atoms, task.actions)]
    goal = writer.condition(task.goal)
    initial = [task.facts[fact] for fact in task.initial]
    if writer.has_costs:
        initial.append("(= (total-cost) 0)")
    domain = [
        f"(define (domain {name})",
        f"(:requirements {' '.join(writer.requirements)})",
        f"(:constants {' '.join(constants)})" if constants else "",
        f"(:predicates {' '.join([f'({each}{value})' for each, value in predicates.items()])})",
        "(:functions (total-cost))" if writer.has_costs else "",
        *actions,
    ]
    problem = [
        f"(define (problem {name}-task)",
        f"(:domain {name})",
        f"(:init {' '.join(initial)})",
        f"(:goal {goal})",
        "(:metric minimize (total-cost))" if writer.has_costs else "",
    ]
    return "\n  ".join(filter(None, domain)) + ")\n", "\n  ".join(filter(None, problem)) + ")\n"


class _Writer:
    def __init__(self, task: GroundTask, without_odds: Container[str]) -> None:
        self._atoms, self._without_odds = Spelling(task.facts), without_odds
        self._bodies = {literal_of(head): bodies for head, bodies in task.bodies.items()}
        # While all chances are equal, the text stays one that FOND planners can read.
        self._has_odds = any(len({x.chance for x in each.outcomes}) > 1 for each in task.actions)
        self.has_costs = any(each.cost != 1 for action in task.actions for each in action.outcomes)
        self.requirements = dict.fromkeys([":strips"])
        if self.has_costs:
            self.requirements[":action-costs"] = None

    def action(self, atom: str, action: GroundAction) -> str:
        effects = [*map(self._outcome, action.outcomes)]
        chances = [Decimal(repr(outcome.chance)) for outcome in action.outcomes]
        effect = effects[0]
        are_given = self._has_odds and action.name not in self._without_odds
        if len(set(chances)) > 1 or (len(chances) > 1 and are_given):
            self.requirements[":probabilistic-effects"] = None
            chances[chances.index(max(chances))] += 1 - sum(chances)  # a rest would be an outcome
            pairs = [f"{chance:f} {text}" for chance, text in zip(chances, effects, strict=True)]
            effect = f"(probabilistic {' '.join(pairs)})"
        elif len(effects) > 1:
            self.requirements[":non-deterministic"] = None
            effect = f"(oneof {' '.join(effects)})"
        return (
            f"(:action {atom[1:-1]}\n    :parameters ()\n"
            f"    :precondition {self.condition(action.precondition)}\n    :effect {effect})"
        )

    def _outcome(self, outcome: Outcome) -> str:
        parts = self._changes(outcome)
        for effect in outcome.conditional:
            self.requirements[":conditional-effects"] = None
            changes = atom_text("and", self._changes(effect))
            parts.append(f"(when {self.condition(effect.condition)} {changes})")
        if self.has_costs:
            parts.append(f"(increase (total-cost) {Decimal(repr(outcome.cost)):f})")
        return atom_text("and", parts)

    def _changes(self, change: Outcome | Effect) -> list[str]:
        return [*map(self._atoms.literal, literals_of(change))]

    def condition(self, literals: Condition) -> str:
        if not all(map(is_positive, literals)):
            self.requirements[":negative-preconditions"] = None
        spell = self._atoms.literal
        return atom_text(
            "and", [self._choice(x) if x in self._bodies else spell(x) for x in literals]
        )

    def _choice(self, literal: int) -> str:
        self.requirements[":disjunctive-preconditions"] = None
        ways, todo = [], list(self._bodies[literal])
        while todo:
            if len(body := todo.pop()) == 1 and body[0] in self._bodies:
                todo += self._bodies[body[0]]
            else:
                ways.append(self.condition(body))
        return f"(or {' '.join(ways)})"

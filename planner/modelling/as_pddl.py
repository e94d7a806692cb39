"""The ground task of a model as PDDL, with no parameters and no derived predicates."""

from collections.abc import Iterable
from decimal import Decimal

from planner.factored.ground import Condition, Effect, GroundAction, GroundTask, Outcome
from planner.factored.ground import literals_of as changes_of
from planner.modelling.encoding import FreshNames


def as_pddl(task: GroundTask) -> tuple[str, str]:
    assert task.vocabulary is not None
    writer, name = _Writer(task), FreshNames().fresh(task.domain_name)
    atoms = [atom[1:-1].split() for atom in task.facts[: task.basic_count]]
    predicates = {words[0]: " ?value" * len(words[1:]) for words in atoms}
    constants = dict.fromkeys([word for words in atoms for word in words[1:]])
    actions = [*map(writer.action, task.vocabulary.actions, task.actions)]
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
    def __init__(self, task: GroundTask) -> None:
        self._task = task
        self._bodies: dict[int, list[Condition]] = {}
        for axiom in [axiom for stratum in task.strata for axiom in stratum]:
            self._bodies.setdefault(2 * axiom.head, []).append(axiom.body)
        self.has_costs = any(each.cost != 1 for action in task.actions for each in action.outcomes)
        self.requirements = dict.fromkeys([":strips"])
        if self.has_costs:
            self.requirements[":action-costs"] = None

    def action(self, atom: str, action: GroundAction) -> str:
        effects = [*map(self._outcome, action.outcomes)]
        chances = [Decimal(repr(outcome.chance)) for outcome in action.outcomes]
        effect = effects[0]
        if len(set(chances)) > 1:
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
            parts.append(f"(when {self.condition(effect.condition)} {_all(self._changes(effect))})")
        if self.has_costs:
            parts.append(f"(increase (total-cost) {Decimal(repr(outcome.cost)):f})")
        return _all(parts)

    def _changes(self, change: Outcome | Effect) -> list[str]:
        return [*map(self._basic, changes_of(change))]

    def _basic(self, literal: int) -> str:
        atom = self._task.facts[literal >> 1]
        return f"(not {atom})" if literal & 1 else atom

    def condition(self, literals: Condition) -> str:
        if any(literal & 1 for literal in literals):
            self.requirements[":negative-preconditions"] = None
        return _all([self._choice(x) if x in self._bodies else self._basic(x) for x in literals])

    def _choice(self, literal: int) -> str:
        self.requirements[":disjunctive-preconditions"] = None
        ways, todo = [], list(self._bodies[literal])
        while todo:
            if len(body := todo.pop()) == 1 and body[0] in self._bodies:
                todo += self._bodies[body[0]]
            else:
                ways.append(self.condition(body))
        return f"(or {' '.join(ways)})"


def _all(parts: Iterable[str]) -> str:
    return f"({' '.join(['and', *parts])})"

"""A ground task as PDDL, with no parameters and no derived predicates."""

from collections.abc import Callable, Container
from decimal import Decimal
from functools import cache, cached_property

import attrs

from planner.factored.expressions import Expression, Operation, Rational
from planner.factored.formulas import (
    Spelling,
    atom_text,
    fact_of,
    is_positive,
    predicate_of,
    valuation,
    words_of,
)
from planner.factored.ground import (
    Condition,
    Effect,
    GroundAction,
    GroundTask,
    Outcome,
    literals_of,
)
from planner.factored.lowering import Lowering, TooManyValues, possible_values
from planner.factored.pieces import MOST_CASES, require_few
from planner.factored.task import Task
from planner.factored.transitions import Transitions, satisfies
from planner.factored.uncertainty import supports
from planner.modelling.encoding import FreshNames
from planner.modelling.indicators import with_indicators
from planner.support.errors import UsageError

MOST_LITERALS = 20_000_000  # in the conditions of the whole text


def as_pddl(task: GroundTask, without_odds: Container[str], numbers: bool) -> tuple[str, str]:
    """The domain and the problem. The actions named in `without_odds` were given no chances."""
    if task.rewards is not None and task.rewards.is_default:
        raise UsageError("the task cannot be written out as PDDL, which would lose its rewards")
    if task.sensor_model:
        without_odds = {
            x.name for x in task.actions if x.name in without_odds or not x.has_fixed_odds
        }
        task = _with_fixed_odds(task)
    try:
        lowered = Lowered(task, numbers)
    except TooManyValues as error:
        hint = "; to_pddl(numbers=True) writes fluents" if task.numbers and not numbers else ""
        raise TooManyValues(f"the task cannot be written out as PDDL: {error}{hint}") from None
    task = lowered.task
    writer, name = _Writer(task, without_odds), FreshNames().fresh(task.domain_name)
    atoms = [words_of(atom) for atom in task.facts[: task.basic_count]]
    predicates = dict.fromkeys([atom_text(x[0], _parameters(len(x) - 1)) for x in atoms])
    constants = dict.fromkeys([word for words in atoms for word in words[1:]])
    actions = [*map(writer.action, lowered.atoms, task.actions)]
    goal = writer.condition(task.goal)
    clauses, definitions = writer.hidden(lowered.size)
    predicates |= dict.fromkeys(definitions)
    functions = dict(zip([x.name for x in task.numbers], task.initial_numbers, strict=True))
    if writer.has_costs:
        functions["(total-cost)"] = 0
    initial = [
        *[task.facts[fact] for fact in task.initial if fact not in writer.hidden_facts],
        *map(valuation, functions, functions.values()),
        *clauses,
    ]
    domain = [
        f"(define (domain {name})",
        f"(:requirements {' '.join(writer.requirements)})",
        f"(:constants {' '.join(constants)})" if constants else "",
        f"(:predicates {' '.join(predicates)})" if predicates else "",
        f"(:functions {' '.join(functions)})" if functions else "",
        *[f"(:derived {atom} {body})" for atom, body in definitions.items()],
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


def _with_fixed_odds(task: GroundTask) -> GroundTask:
    """Chances that vary count as equal, since an agent could not tell which instance to take."""
    actions = []
    for action in task.actions:
        outcomes = [attrs.evolve(outcome, varying_chance=None) for outcome in action.outcomes]
        actions.append(attrs.evolve(action, outcomes=tuple(outcomes)))
    return attrs.evolve(task, actions=tuple(actions))


def _parameters(count: int) -> list[str]:
    return [f"?value{number or ''}" for number in range(count)]


class Lowered:
    """A `task` in what PDDL can say, with the `atoms` of its actions."""

    def __init__(self, task: GroundTask, numbers: bool) -> None:
        for action in task.actions:
            if action.draw or any(outcome.mean_cost is not None for outcome in action.outcomes):
                raise UsageError(f"the chances of {action} cannot be written for the ground action")
        names, stems = FreshNames(), ["-".join(words_of(number.name)) for number in task.numbers]
        for taken in {*map(predicate_of, [*task.facts[: task.basic_count], *task.number_places])}:
            names.fresh(taken)
        own_names = [names.fresh(atom[1:-1]) for atom in task.action_atoms]
        constant, values = cache(names.fresh), list(possible_values(task))
        if numbers:
            task = with_indicators(task, lambda atom: f"({names.fresh(f'is {atom}')})")
            values += [range(2)] * (len(task.numbers) - len(values))

        def atom(number: str, value: Rational) -> str:
            return f"{number[:-1]} {constant(value)})"

        lowering = Lowering(task, values, None if numbers else atom, inline=True)
        self._splitter, self.atoms = lowering.splitter, list[str]()
        self.size = self._splitter.size
        self._reads: dict[int, list[int]] = {}  # by action, the numbers that split it
        self._places: dict[tuple[Rational, ...], list[int]] = {}  # by action and their values
        actions, size = list[GroundAction](), 0
        for action, given, instance in lowering.instances():
            name = "-".join([own_names[action.index], *[f"{stems[n]}-{given[n]}" for n in given]])
            is_first = not given and action.index not in self._reads
            self.atoms.append(f"({name if is_first else names.fresh(name)})")
            self._reads[action.index] = list(given)
            self._places.setdefault((action.index, *given.values()), []).append(len(actions))
            actions.append(instance)
            tests = [x.condition for outcome in instance.outcomes for x in outcome.conditional]
            size += sum(map(self._splitter.size, [instance.precondition, *tests]))
            if size > MOST_LITERALS:
                raise TooManyValues(f"its conditions would have over {MOST_LITERALS:,} literals")
        self.task = lowering.finished(actions)

    def atom_of(self, action: GroundAction, state: bytes, source: Task) -> str:
        """The atom of the instance that applies in a state of the source, if numbers are facts."""
        values = source.numbers(state)
        places = self._places[(action.index, *[values[n] for n in self._reads[action.index]])]
        if len(places) > 1:
            facts = [fact for fact in source.true_facts(state) if fact < source.ground.basic_count]
            facts += [
                fact_of(x) for pair in enumerate(values) for x in self._splitter.has(*pair) or ()
            ]
            own = self._transitions.pack(facts)
            places = [x for x in places if satisfies(own, self.task.actions[x].precondition)]
        return self.atoms[places[0]]

    @cached_property
    def _transitions(self) -> Transitions:
        return Transitions(self.task)


class _Writer:
    def __init__(self, task: GroundTask, without_odds: Container[str]) -> None:
        self._atoms, self._without_odds = Spelling(task.facts), without_odds
        self._task, self._texts = task, dict[int, str]()
        clauses = task.sensor_model.clauses if task.sensor_model else ()
        self.hidden_facts = {fact_of(literal) for clause in clauses for literal in clause.literals}
        # While all chances are equal, the text stays one that FOND planners can read.
        self._has_odds = any(len({x.chance for x in each.outcomes}) > 1 for each in task.actions)
        self.has_costs = any(
            each.cost != 1
            or each.extra_cost
            or any(x.cost or x.extra_cost for x in each.conditional)
            for action in task.actions
            for each in action.outcomes
        )
        self.requirements = dict.fromkeys([":strips"])
        if task.numbers:
            self.requirements[":numeric-fluents"] = None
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
        if (model := self._task.sensor_model) and (observed := model.observed[action.index]):
            seen = observed[0] if len(observed) == 1 else atom_text("and", observed)
            effect += f"\n    :observe {seen}"
        return (
            f"(:action {atom[1:-1]}\n    :parameters ()\n"
            f"    :precondition {self.condition(action.precondition)}\n    :effect {effect})"
        )

    def hidden(self, size: Callable[[Condition], int]) -> tuple[list[str], dict[str, str]]:
        """The clauses of :init, and the definition of each condition that an action observes."""
        task, literal = self._task, self._atoms.literal
        if (model := task.sensor_model) is None:
            return [], {}
        seen = sorted({fact for own in model.sensors for fact in own if fact >= task.basic_count})
        for each in (*model.assumed, *[2 * fact for fact in seen]):
            require_few("a condition", size((each,)), MOST_CASES, "literals")
        self.requirements[":contingent"] = None
        if seen:
            self.requirements[":derived-predicates"] = None
        clauses = [atom_text(x.kind, [*map(literal, x.literals)]) for x in model.clauses]
        clauses += [atom_text("or", [self._literal(each)]) for each in model.assumed]
        # An atom in a formula is hidden, unless :init gives its value.
        below = supports(task)
        read = {fact for each in model.assumed for fact in below[fact_of(each)]}
        clauses += map(self._atoms.denial, sorted(read.difference(task.initial, self.hidden_facts)))
        return clauses, {task.facts[fact]: self._literal(2 * fact) for fact in seen}

    def _outcome(self, outcome: Outcome) -> str:
        parts = self._changes(outcome)
        for effect in outcome.conditional:
            self.requirements[":conditional-effects"] = None
            changes = atom_text("and", self._changes(effect))
            parts.append(f"(when {self.condition(effect.condition)} {changes})")
        return atom_text("and", parts)

    def _changes(self, change: Outcome | Effect) -> list[str]:
        parts = [*map(self._atoms.literal, literals_of(change))]
        for number, expression, relative in change.assignments:
            word = "increase" if relative else "assign"
            if relative and not expression.terms and expression.constant < 0:
                word, expression = "decrease", Expression(-expression.constant)
            parts.append(f"({word} {self._task.numbers[number].name} {self._sum(expression)})")
        if self.has_costs and (change.cost or change.extra_cost or isinstance(change, Outcome)):
            cost = f"{Decimal(repr(change.cost)):f}"
            if change.extra_cost:
                cost = f"(+ {cost} {self._sum(change.extra_cost)})"
            parts.append(f"(increase (total-cost) {cost})")
        return parts

    def condition(self, literals: Condition) -> str:
        return atom_text("and", [*map(self._literal, literals)])

    def _literal(self, literal: int) -> str:
        if literal not in self._texts:
            self._texts[literal] = ""
            self._texts[literal] = self._spelled(fact_of(literal), is_positive(literal))
        elif not self._texts[literal]:
            atom = self._task.facts[fact_of(literal)]
            raise UsageError(f"{atom} is defined by recursion, so it cannot be written out")
        return self._texts[literal]

    def _spelled(self, fact: int, true: bool) -> str:
        task = self._task
        if comparison := task.comparisons.get(fact):
            (constant, terms), strict = comparison
            sign = (">" if strict else ">=") if true else "<=" if strict else "<"
            return f"({sign} {self._sum(Expression(0, terms))} {_amount(-constant)})"
        bodies = task.bodies.get(fact, [])
        if len(bodies) == 1 and len(bodies[0]) == 1:
            return self._literal(bodies[0][0] ^ (not true))
        if not true:
            self.requirements[":negative-preconditions"] = None
        if fact < task.basic_count:
            return task.facts[fact] if true else self._atoms.denial(fact)
        self.requirements[":disjunctive-preconditions"] = None
        text = atom_text("or", [*map(self.condition, bodies[::-1])])
        return text if true else f"(not {text})"

    def _sum(self, expression: Expression) -> str:
        """With two operands to each operator, as PDDL 2.1 has them."""
        parts = [
            self._term(term) if weight == 1 else f"(* {_amount(weight)} {self._term(term)})"
            for term, weight in expression.terms
        ]
        parts += [_amount(expression.constant)] if expression.constant or not parts else []
        while len(parts) > 1:
            pairs = [
                f"(+ {one} {other})" for one, other in zip(parts[::2], parts[1::2], strict=False)
            ]
            parts = pairs + parts[2 * len(pairs) :]
        return parts[0]

    def _term(self, term: int | Operation) -> str:
        if isinstance(term, int):
            return self._task.numbers[term].name
        return atom_text(term.operator, [*map(self._sum, term.operands)])


def _amount(value: Rational) -> str:
    return str(value) if value.denominator == 1 else f"(/ {value.numerator} {value.denominator})"

"""A task whose states are facts and numbers, as plain data.

Facts are numbered. A literal is `2 * fact` for "true" and `2 * fact + 1` for "false", so
`literal ^ 1` is its negation. Every condition is a conjunction: a sorted tuple of literals.
Whatever is not a conjunction in the source has been given a name, as an auxiliary derived fact.
So has each comparison of numbers: see `Axiom`.

A state is `bytes`, with fact `f` in bit `f & 7` of byte `f >> 3`, derived facts included. The
fields of the numbers follow the first `GroundTask.fact_bytes` bytes.
"""

import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol

import attrs

from planner.factored.expressions import Assignment, Comparison, Expression, Number, Rational
from planner.factored.formulas import Spelling, atom_text, predicate_of
from planner.factored.sensor_model import SensorModel
from planner.factored.vocabulary import Vocabulary
from planner.support.quoting import condition_name

Condition = tuple[int, ...]

LEAST_CHANCE = sys.float_info.min  # what can happen never gets the chance 0
NARROWED = (
    "; the task is so large that actions which no plan needs were left out, "
    "and load_pddl(..., whole=True) keeps them"
)


@attrs.frozen
class Effect:
    """What changes if `condition` holds in the state before the action."""

    condition: Condition
    adds: tuple[int, ...]
    deletes: tuple[int, ...]
    cost: float = 0
    assignments: tuple[Assignment, ...] = ()
    extra_cost: Expression | None = None  # as in `Outcome`


@attrs.frozen
class Outcome:
    """One thing that the world may do. All deletes apply before any add.

    `adds` and `deletes` are facts, and share none. The costs of the conditional effects that
    fire add to `cost`. Where two outcomes lead to one state, the step costs the larger sum.

    The chances of an action's outcomes add up to 1; but see `GroundAction.draw`. If branches that
    differ only in cost became this one outcome, `cost` is the largest and `mean_cost` is set.

    `extra_cost` and `varying_chance` read the state before the action. The first adds to `cost`,
    which is thus the least that the step can cost; a value under 0 is an error. The second, which
    all of an action's outcomes have or none, stands for `chance`. It is above 0 wherever the action
    applies, so which outcomes are possible never depends on it.
    """

    adds: tuple[int, ...]
    deletes: tuple[int, ...]
    cost: float = 1
    conditional: tuple[Effect, ...] = ()
    chance: float = 1.0
    label: str | None = None
    mean_cost: float | None = None
    assignments: tuple[Assignment, ...] = ()
    extra_cost: Expression | None = None
    varying_chance: Expression | None = None
    condition: ClassVar[Condition] = ()  # so that it can be read as an `Effect` that always fires

    @property
    def cost_on_average(self) -> float:
        """The mean of the part of its cost that reads no state."""
        return self.cost if self.mean_cost is None else self.mean_cost

    def changes(self) -> "tuple[Outcome | Effect, ...]":
        """Itself, and then its conditional effects."""
        return (self, *self.conditional)

    def all_assignments(self) -> list[Assignment]:
        """Its own, and those of its conditional effects."""
        return [each for change in self.changes() for each in change.assignments]

    def assignments_by_number(self) -> dict[int, list[tuple[Condition, Assignment]]]:
        """All its assignments to each number, with the condition of each."""
        found: dict[int, list[tuple[Condition, Assignment]]] = {}
        for change in self.changes():
            for each in change.assignments:
                found.setdefault(each.number, []).append((change.condition, each))
        return found


@attrs.frozen
class Draw:
    """An effect whose choices are not multiplied out. Sets of facts are bit masks here.

    Each of `changes` is a condition, adds, deletes and a cost. Each of the independent `choices`
    is its branches, each with its `chance`, and the facts that a later choice may delete.
    `numeric` has the assignments and the extra costs, as effects that change no fact.
    """

    chance: float
    changes: tuple[tuple[Condition, int, int, float], ...]
    choices: tuple[tuple[tuple["Draw", ...], int], ...]
    numeric: tuple[Effect, ...] = ()


@attrs.frozen(eq=False, repr=False)
class GroundAction:
    """An action with its arguments filled in, named as in "(move a b)".

    `schema` is None unless several schemas share the name; then it counts them from 0.
    `index` is the action's place in `GroundTask.actions`. An action equals its name, which is
    what a plan gives when it is loaded without its task.

    `draw` is set where one outcome stands for different branches in different states, so that no
    fixed chance is right for it. The outcomes then still give all successors, but their chances
    are only nominal. `Transitions.odds` is exact either way.
    """

    name: str
    schema: int | None
    index: int = attrs.field(eq=False)
    precondition: Condition = attrs.field(eq=False)
    outcomes: tuple[Outcome, ...] = attrs.field(eq=False)
    draw: Draw | None = attrs.field(default=None, eq=False)

    @property
    def has_fixed_odds(self) -> bool:
        """Whether the chances and labels of the outcomes are right in every state."""
        return self.draw is None and self.outcomes[0].varying_chance is None

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        if isinstance(other, GroundAction):
            return self.name == other.name and self.schema == other.schema
        return self.name == other

    def __hash__(self) -> int:
        return hash(self.name)


@attrs.frozen
class Axiom:
    """The derived fact `head` is true if `body` holds, and false if no axiom makes it true.

    An axiom with a `comparison` has no body, and is the only one of its head, an auxiliary fact
    that is true just where the comparison is. That reads only facts of earlier strata.
    """

    head: int
    body: Condition
    comparison: Comparison | None = None


class Signature(NamedTuple):
    """The names of a lifted task, which grounding does not keep.

    Effects name the `fluent` predicates. The `implied` ones are derived, or are types.
    """

    arities: Mapping[str, int]
    objects: Sequence[str] = ()
    fluent: frozenset[str] = frozenset()
    implied: frozenset[str] = frozenset()
    timeless: frozenset[str] = frozenset()  # atoms
    unread: frozenset[str] = frozenset()  # functions whose values a state may give, to no effect
    constants: Mapping[tuple[str, tuple[str, ...]], Rational] = {}  # values that never change
    is_numeric: bool = False  # the text has comparisons or updates, beyond its costs


class Rewards(NamedTuple):
    """A step earns `weight` times minus its cost in `actions`, and `prize` more at a goal.

    Those are the task's actions with other costs, which may be negative. None stands for its own.
    """

    prize: float = 0
    weight: int = 1
    discount: float = 1.0
    horizon: int | None = None
    is_default: bool = True  # whether the task asks for them, if `solve` is not told otherwise
    gain: str = ""  # where a step gains, if the task's own costs were to be minus its rewards
    actions: tuple[GroundAction, ...] | None = None


@attrs.frozen(eq=False, repr=False, slots=False)
class GroundTask:
    """A task as plain data. Every front end makes one, and all that follows reads only this.

    Facts below `basic_count` are changed by actions. The rest are derived, and those from
    `named_count` on are auxiliary, with names that no plan may use. An atom that is neither in
    `facts` nor in `static` is always false. Each stratum of axioms runs to its fixpoint before the
    next, and negates only earlier ones. A goal that cannot hold is a derived fact with no axiom.

    If `bound_to_start`, the outcomes are right only in the states that this start can reach; or, if
    there are `exclusive` groups of facts, in all states where at most one of each group holds.
    """

    domain_name: str
    problem_name: str
    facts: tuple[str, ...]
    basic_count: int
    named_count: int
    static: frozenset[str]  # the atoms that are always true
    initial: tuple[int, ...]  # basic facts
    goal: Condition
    actions: tuple[GroundAction, ...]
    strata: tuple[tuple[Axiom, ...], ...] = ()
    narrowed: bool = False  # some actions that can apply were left out, since no plan needs them
    bound_to_start: bool = False
    vocabulary: Vocabulary | None = None
    source: "Source | None" = None
    assumes_odds: bool = False  # some outcomes were given no chances, and share them equally
    maximizes_chance: bool = False  # the task's own metric asks for the greatest chance of the goal
    rewards: Rewards | None = None
    has_signed_costs: bool = False  # its costs are only ever read as minus its rewards
    draws_start: bool = False  # its first action does, where that applies
    exclusive: tuple[tuple[int, ...], ...] = ()
    signature: Signature | None = None
    sensor_model: SensorModel | None = None  # if the agent sees only what its actions observe
    numbers: tuple[Number, ...] = ()
    initial_numbers: tuple[Rational, ...] = ()
    fault_marks: Mapping[str, Mapping[str | None, bool]] = {}  # by action, and by outcome's label
    is_unpriced: bool = False  # whatever its odds, the default treats it as one without any
    tests: Mapping[Any, Condition | None] = {}  # what its source's requirements ask of one state
    memory: Mapping[str, tuple[str, str]] = {}  # by fact that tracks a run: its words, and denial
    goal_words: tuple[str, ...] = ()  # the parts of a `Model`'s goal, as they were written

    @property
    def fact_bytes(self) -> int:
        """How many bytes of a state hold its facts."""
        return (len(self.facts) + 7) >> 3

    @cached_property
    def comparisons(self) -> dict[int, Comparison]:
        """The comparison of each fact that stands for one."""
        return {axiom.head: axiom.comparison for axiom in self.axioms if axiom.comparison}

    @cached_property
    def axioms(self) -> tuple[Axiom, ...]:
        """Those of all strata, in order."""
        return tuple([axiom for stratum in self.strata for axiom in stratum])

    @cached_property
    def bodies(self) -> dict[int, list[Condition]]:
        """For each derived fact that has axioms, their bodies. The `comparisons` are left out."""
        bodies: dict[int, list[Condition]] = {}
        for axiom in self.axioms:
            if axiom.comparison is None:
                bodies.setdefault(axiom.head, []).append(axiom.body)
        return bodies

    @cached_property
    def fact_numbers(self) -> dict[str, int]:
        """The number of each atom that is a basic or a derived fact."""
        return {atom: fact for fact, atom in enumerate(self.facts[: self.named_count])}

    @cached_property
    def number_places(self) -> dict[str, int]:
        """The place of each number in `numbers`, by its name."""
        return {number.name: place for place, number in enumerate(self.numbers)}

    @cached_property
    def spelling(self) -> Spelling:
        """The facts as people read them."""
        own = self.vocabulary.spelled(self.facts) if self.vocabulary else Spelling(self.facts)
        for fact, atom in enumerate(self.facts) if self.memory else ():
            if atom in self.memory:
                own.reword(fact, *self.memory[atom])
        return own

    @cached_property
    def seen_counts(self) -> tuple[int, int]:
        """How many basic facts, and numbers, an agent sees. Those after them are its memory."""
        counters = sum([number.name.startswith("(#") for number in self.numbers])
        return self.basic_count - len(self.memory), len(self.numbers) - counters

    @cached_property
    def number_names(self) -> list[str]:
        """The numbers as people read them. A function has brackets only if it has arguments."""
        own = (
            {name: key for key, name in self.vocabulary.numbers.items()} if self.vocabulary else {}
        )
        names = [own.get(name, name if " " in name else name[1:-1]) for name, *_ in self.numbers]
        seen = self.seen_counts[1]
        counters = [x[1:] + (" so far" if x[1:] in names else "") for x in names[seen:]]
        return list(map(condition_name, names[:seen])) + counters

    @cached_property
    def action_atoms(self) -> list[str]:
        """The atom by which files know each action."""
        return list(self.vocabulary.actions) if self.vocabulary else [x.name for x in self.actions]

    def fluent_predicates(self) -> frozenset[str]:
        if self.signature:
            return self.signature.fluent
        return frozenset(map(predicate_of, self.facts[: self.basic_count]))

    def kept_facts(self) -> list[str]:
        """The facts that are always true, although actions change others of their predicates."""
        fluent, given = self.fluent_predicates(), self.signature.timeless if self.signature else ()
        return sorted([x for x in self.static if predicate_of(x) in fluent and x not in given])

    def assumptions(self) -> dict[str, Any]:
        """What may be observed, as plain data: see `planner.plans.runtime.World`."""
        names, kept = self.signature or Signature({}), self.kept_facts()
        implied = {
            x for x in self.static if x in names.timeless or predicate_of(x) in names.implied
        }
        data: dict[str, Any] = {
            "facts": list(self.facts[: self.seen_counts[0]]),
            "kept": kept,
            "static": sorted(self.static.difference(kept, implied)),
            "implied": sorted(implied.union(self.facts[self.basic_count : self.named_count])),
            "predicates": dict(names.arities),
            "objects": list(names.objects),
        }
        if names.is_numeric:
            constants = sorted(names.constants.items())
            data["constants"] = {atom_text(*key): str(value) for key, value in constants}
        if numbers := self.numbers[: self.seen_counts[1]]:
            data["numbers"] = [list(number) for number in numbers]
        if numbers or (names.is_numeric and not self.sensor_model):
            data["unread"] = sorted(names.unread)
        if own := self.vocabulary:
            strides = {own.numbers[x]: span.step for x, span in own.spans.items() if span.step > 1}
            data |= {"strides": strides} if strides else {}
        return data


class Source(Protocol):
    """What a ground task was made from."""

    def replaced(self, task: GroundTask, initial: Any, goal: Any) -> GroundTask:
        """The task with another start or goal. None keeps what is there."""

    def requiring(self, task: GroundTask, requirements: list[Any]) -> tuple[GroundTask, list[Any]]:
        """The task with the facts that the requirements read; and them, testing by `Literals`."""

    def following(self, task: GroundTask) -> "Source":
        """The source of a task that has been given another of its own states as its start."""

    def to_pddl(self, task: GroundTask, numbers: bool | None) -> tuple[str, str]: ...


def holds(state: bytes, literal: int) -> bool:
    return (state[literal >> 4] >> ((literal >> 1) & 7)) & 1 != literal & 1


def literal_in(state: bytes, fact: int) -> int:
    """The literal of this fact that holds."""
    return 2 * fact + (not holds(state, 2 * fact))


def literals_of(change: Outcome | Effect) -> list[int]:
    """What the adds and deletes make true."""
    return [2 * fact for fact in change.adds] + [2 * fact + 1 for fact in change.deletes]


def jointly(first: float, second: float) -> float:
    """The chance of two independent events."""
    return max(first * second, LEAST_CHANCE)


def labeled(first: str | None, second: str | None) -> str | None:
    """The label of two branches that are taken together."""
    return f"{first}, {second}" if first and second else first or second


def either(first: Outcome, second: Outcome) -> Outcome:
    """One outcome for two that make the same changes, and have the same extra cost."""
    chance, cost = first.chance + second.chance, max(first.cost, second.cost)
    one, other = first.cost_on_average, second.cost_on_average
    mean = one if one == other else one * (first.chance / chance) + other * (second.chance / chance)
    return Outcome(
        first.adds,
        first.deletes,
        cost,
        first.conditional,
        min(chance, 1.0),
        first.label or second.label,
        None if mean == cost else mean,
        first.assignments,
        first.extra_cost,
    )

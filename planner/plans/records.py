"""The records of a plan file, as docs/plans.md describes them. They are declared only here.

msgspec checks a file against them as it is read. Writers use them only as types, so that saving a
plan does not import msgspec.
"""

from typing import Annotated, Any, Literal, NotRequired, Required, TypedDict

from msgspec import Meta

from planner.model.contract import LARGEST_COST
from planner.model.rewards import LONGEST_HORIZON

_ATOM = r"\s*\(\s*[^()\s][^()]*\)\s*"
ATOM = Meta(pattern=rf"^{_ATOM}$", description='a name like "(move a b)"')
LITERAL = Meta(
    pattern=rf"(?i)^({_ATOM}|\s*\(\s*not{_ATOM}\)\s*)$",
    description='a literal like "(at a)" or "(not (flat))"',
)

Atom = Annotated[str, ATOM]
Literals = list[Annotated[str, LITERAL]]
Count = Annotated[int, Meta(ge=0)]
Bound = Annotated[float, Meta(ge=0)] | None  # None is unbounded
Cost = Annotated[float, Meta(ge=0, le=LARGEST_COST)]


class TaskEntry(TypedDict, total=False):
    domain: str
    problem: str
    fingerprint: str
    release: str


# "then" is None where the plan gives up. The reader checks the literals, each only once.
RuleEntry = TypedDict(
    "RuleEntry",
    {
        "if": list[str],
        "ranges": NotRequired[dict[str, tuple[Any, Any]]],
        "then": Atom | None,
        "schema": NotRequired[Count | None],
    },
)
AxiomEntry = TypedDict(
    "AxiomEntry",
    {"if": Literals, "then": Atom, "compare": NotRequired[tuple[Literal[">", ">="], Any]]},
)


class ModelEntry(TypedDict):
    variables: dict[str, Annotated[dict[str, str | None], Meta(min_length=1)]]
    actions: dict[str, str]
    numbers: NotRequired[dict[str, Atom]]


# A "chance" counts, and is checked, only in a plan with an objective.
OutcomeEntry = TypedDict(
    "OutcomeEntry",
    {"to": Required[int], "cost": Cost, "chance": Any, "if": str, "change": str, "percept": str},
    total=False,
)


class StateEntry(TypedDict, total=False):
    state: Required[str]
    memory: Count
    text: str
    goal: bool
    then: str | None
    then_text: str
    outcomes: list[OutcomeEntry] | None
    then_type: str
    ambiguous: bool


ArmEntry = TypedDict(
    "ArmEntry",
    {
        "seen": Literals,
        "known": Literals,
        "values": dict[str, str],
        "sure": dict[str, str],
        "percept": str,
        "if": str,
        "to": Required[int],
        "cost": Cost,
    },
    total=False,
)


class NodeEntry(TypedDict, total=False):
    then: Required[str]
    then_text: str
    schema: int
    observes: Literals
    shows: list[str]
    next: Required[Annotated[list[ArmEntry], Meta(min_length=1)]]


class MemoryEntry(TypedDict, total=False):
    """The first five are for rules, whose proof vouches for them. The rest are for states."""

    facts: dict[Atom, tuple[str, str]]
    numbers: list[tuple[Atom, int | None, int | None, Count]]
    initial: list[Atom]
    initial_numbers: list[Any]
    actions: dict[str, Any]
    needed: bool
    variables: bool
    world: dict[str, Any]


class RewardsEntry(TypedDict):
    discount: Annotated[float, Meta(ge=0, le=1)]
    horizon: Annotated[int, Meta(ge=0, le=LONGEST_HORIZON)] | None


class Extras(TypedDict, total=False):
    """What a plan can do without. Other tools may have used these keys for something else."""

    assumes_odds: bool
    worst_cost: Bound
    depth: Bound
    problem: str
    beliefs: bool
    everywhere: bool
    task: TaskEntry
    explicit: Count
    goal: Literals
    axioms: list[list[AxiomEntry]]
    certificate: list[list[int] | None]
    world: dict[str, Any]  # these two are vouched for by the proof's checksum
    proof: dict[str, Any]


class PlanFile(Extras, total=False):
    """A whole file, which has one of `rules`, `states` and `nodes`."""

    format: str
    version: float
    guarantee: Required[str]
    objective: str
    rewards: RewardsEntry
    model: ModelEntry
    memory: MemoryEntry
    rules: list[RuleEntry]
    states: Annotated[list[StateEntry], Meta(min_length=1)]
    visible: list[str]
    nodes: list[NodeEntry]
    as_read: dict[str, Any]  # never written: the file before its upgrade, to be saved as it was

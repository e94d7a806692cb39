"""The parts of PDDL and its dialects that are refused, each under the name that people know."""

from planner.pddl.errors import PddlError
from planner.pddl.reading.tokens import Group

DURATIVE = "durative actions and timed literals"
SENSING = "sensing dialects other than :observe, with unknown, oneof and or in :init,"
NOISE = "noisy sensors"
MISPLACED = "temporal operators outside :goal and :constraints, or without their formulas,"
IMPRECISE = "imprecise or interval probabilities"
_NONDET = "dialects that write an uncertain effect without oneof, as in (oneof effect (and)),"
_TEMPORAL_SECTIONS = "temporal goals outside :goal and :constraints"
_FAIRNESS = "fairness assumptions"
_PREFERENCES = "preferences"
_PROCESSES = "processes and events"
_HIERARCHY = "hierarchical tasks and methods"

KEYWORDS = {
    **dict.fromkeys((":durative-action", ":duration"), DURATIVE),
    **dict.fromkeys(
        (":observation", ":observations", ":observables", ":observable", ":observes"), SENSING
    ),
    **dict.fromkeys(
        (":sensor", ":sense", ":sensing", ":sensing-action", ":sensing-model"), SENSING
    ),
    **dict.fromkeys((":safety", ":ltlgoal", ":ctlgoal"), _TEMPORAL_SECTIONS),
    **dict.fromkeys((":process", ":event"), _PROCESSES),
    **dict.fromkeys((":task", ":method", ":htn", ":expansion"), _HIERARCHY),
    ":only-in-expansions": _HIERARCHY,
    **dict.fromkeys((":fairness", ":fair", ":unfair", ":assumptions"), _FAIRNESS),
    ":domain-variables": "variables in the form that came before :functions",
    ":situation": "initial situations that are defined elsewhere",
    ":agent": "multi-agent tasks",
    ":extends": "domains that extend others",
    ":axiom": "axioms in the form that came before :derived",
}

_READ = """
    always sometime eventually next weak-next until release within always-within at-most-once
    sometime-after sometime-before
"""
_UNREAD = """
    weaknext weak-until hold-during hold-after once since historically yesterday before last final
    finally globally f g x u
"""
TEMPORAL_WORDS = frozenset(_READ.split())
OPERATORS = {
    **dict.fromkeys(TEMPORAL_WORDS, MISPLACED),
    **dict.fromkeys(_UNREAD.split(), f"temporal operators other than {', '.join(_READ.split())}"),
    **dict.fromkeys(("at", "over"), DURATIVE),
    **dict.fromkeys(("unknown", "invariant", "observe", "observes", "know", "knows", "k"), SENSING),
    **dict.fromkeys(("imprecise", "interval"), IMPRECISE),
    **dict.fromkeys(("fair", "unfair"), _FAIRNESS),
    **dict.fromkeys(("nondet", "non-det", "nondeterministic", "non-deterministic"), _NONDET),
    "cpt": "tables of conditional probabilities",
    "preference": _PREFERENCES,
}
UNKNOWN = ", or it is not supported"  # ends the message for a word that is like no known one


def refusal(feature: str, group: Group, item: int | None = None) -> PddlError:
    word = group.head if item is None else group[item]
    return group.error(f"{feature} are not supported (found '{word}')", item)

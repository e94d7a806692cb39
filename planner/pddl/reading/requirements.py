"""Checks :requirements. Features are refused where they are used, so only a few of these matter."""

from planner.pddl.reading.names import Names, show, unexpected
from planner.pddl.reading.syntax import LiftedTask, choices
from planner.pddl.reading.tokens import Group

_OPEN_WORLD = (":open-world", ":true-negation")
_UNSEEN = (":contingent", ":conformant", ":partial-observability", ":partially-observable")
_FEATURES = """
    :strips :typing :negative-preconditions :disjunctive-preconditions :equality :adl :ucpop
    :existential-preconditions :universal-preconditions :quantified-preconditions :action-costs
    :conditional-effects :universal-effects :derived-predicates :domain-axioms :non-deterministic
    :probabilistic-effects :rewards :mdp :fluents :numeric-fluents :object-fluents :preferences
    :constraints :durative-actions :duration-inequalities :continuous-effects :time :sensing
    :timed-initial-literals :safety-constraints :expression-evaluation :subgoal-through-axioms
"""
_KNOWN = (*_FEATURES.split(), *_OPEN_WORLD, *_UNSEEN)


def check_requirements(section: Group, task: LiftedTask, names: Names) -> None:
    for index, item in enumerate(section[1:], 1):
        if isinstance(item, Group):
            raise unexpected(section, index, "a requirement")
        word = ":" + item.removeprefix(":")
        if word in _OPEN_WORLD or word.startswith(":open"):
            cause = f"{item} is not supported: what :init does not list is taken to be false"
            names.slip(f"{cause}; write (unknown ...) for each fact in doubt", section, index)
        elif word in _UNSEEN and not (names.hidden or task.hides) and _has_choices(task):
            cause = f"the task is {item}, but has no :observe and no (unknown ...)"
            names.slip(f"{cause}, so its plan would see every outcome", section, index)
        elif word not in _KNOWN:
            cause = f"the requirement {show(item)} is not known, and is ignored"
            names.warn(cause, section, index, _KNOWN, advice=True)


def _has_choices(task: LiftedTask) -> bool:
    return any(len(x.parts) > 1 for action in task.actions for x in choices(action.effect))

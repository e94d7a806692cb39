"""Gives requirements the tests of a ground task, in place of their PDDL."""

from collections.abc import Mapping

import attrs

from planner.factored.ground import GroundTask
from planner.requirements.constrained import Literals
from planner.requirements.formulas import Requirement
from planner.support.errors import UsageError
from planner.support.wording import brief

_WAITING = "before the start"  # what the test for that is `written` as


def texts_of(requirements: list[Requirement]) -> list[str | None]:
    """The PDDL that these need to have been read, and None if one tests by a function."""
    texts: dict[str | None, None] = {}
    for test in [each.test for requirement in requirements for each in requirement.tests()]:
        if type(test) is Literals and test.written:
            texts |= {} if test.written == _WAITING else {test.written[0]: None}
        elif isinstance(test, str) or (callable(test) and type(test) is not Literals):
            texts[test if isinstance(test, str) else None] = None
        else:
            raise UsageError(f'{brief(test)} is for a Model; give PDDL as text, as in "(at a)"')
    return list(texts)


def bound(
    requirement: Requirement, read: Mapping[str, Requirement], task: GroundTask, waiting: int | None
) -> Requirement:
    """The requirement for this task. Its run begins once the fact `waiting`, if any, is lost."""

    def grounded(each: Requirement) -> Requirement:
        test = each.test
        if isinstance(test, str):
            return read[test].with_tests(grounded)
        if type(test) is Literals and test.written == _WAITING:
            return _before_the_start(waiting)
        key = test.written if type(test) is Literals else test
        return each if callable(key) else attrs.evolve(each, test=Literals(task.tests[key], key))

    made = requirement.with_tests(grounded)
    return made if waiting is None else _after_the_draw(made, _before_the_start(waiting))


def _before_the_start(waiting: int | None) -> Requirement:
    return Requirement("now", test=Literals(None if waiting is None else (2 * waiting,), _WAITING))


def _after_the_draw(requirement: Requirement, waits: Requirement) -> Requirement:
    parts = requirement.parts
    if requirement.operator == "and":  # each part keeps an automaton of its own
        return attrs.evolve(requirement, parts=tuple([_after_the_draw(x, waits) for x in parts]))
    if requirement.operator == "until" and parts[0].test == waits.test:
        return requirement
    begun = Requirement("and", (Requirement("not", (waits,)), requirement))
    return Requirement("until", (waits, begun), requirement.text, place=requirement.place)

"""The outcomes of an effect that has no conditions, before grounding."""

from planner.factored.ground import jointly, labeled
from planner.pddl.reading.syntax import Change, Increase, Junction, Literal, Update

MAX_PLAIN_OUTCOMES = 64  # the quick path compares outcomes pair by pair

PlainOutcome = tuple[list[Change], float, str | None]  # its parts, its chance and its label


def plain_outcomes(effect: Change) -> list[PlainOutcome] | None:
    """The outcomes of an effect, if there are few, and no `when` or `forall`."""
    if isinstance(effect, Literal | Increase | Update):
        return [([effect], 1.0, None)]
    if not isinstance(effect, Junction):
        return None
    outcomes: list[PlainOutcome] = [([], 1.0, None)] if effect.conjunctive else []
    for index, part in enumerate(effect.parts):
        options = plain_outcomes(part)
        if options is None:
            return None
        if not effect.conjunctive:
            branch: PlainOutcome = ([], effect.chances[index], effect.labels[index])
            outcomes += [_both(branch, option) for option in options]
        elif len(options) == 1 and options[0][2] is None:
            for outcome in outcomes:
                outcome[0].extend(options[0][0])
        else:
            outcomes = [_both(outcome, option) for outcome in outcomes for option in options]
        if len(outcomes) > MAX_PLAIN_OUTCOMES:
            return None
    return outcomes


def _both(first: PlainOutcome, second: PlainOutcome) -> PlainOutcome:
    return first[0] + second[0], jointly(first[1], second[1]), labeled(first[2], second[2])

"""One rule of a compact plan."""

from collections.abc import Mapping

import attrs

from planner.factored.expressions import Range
from planner.factored.ground import Condition, GroundAction, GroundTask


@attrs.frozen
class Rule:
    """In a state that is not a goal, the first rule whose condition holds gives the action.

    `targets` is the certificate: for each of the action's outcomes, the number of a rule whose
    condition is then sure to hold, or `GOAL` if the goal is. In a strong plan every target comes
    before its rule; in a strong-cyclic plan at least one does. Whichever rule is the first to
    match, the policy therefore stays covered and keeps moving toward the head of the list.

    `ranges` are part of the condition: at most one for each number, in the order of the numbers.
    """

    condition: Condition
    action: GroundAction
    targets: tuple[int, ...] | None = None
    ranges: tuple[Range, ...] = ()

    def renumbered(self, places: Mapping[int, int]) -> "Rule":
        """With its targets at these places; or with no certificate, if one has no place."""
        if self.targets is None or not all(target in places for target in self.targets):
            return attrs.evolve(self, targets=None)
        return attrs.evolve(self, targets=tuple([places[target] for target in self.targets]))

    def atom_in(self, task: GroundTask) -> str:
        """The atom by which files know the action: its name, unless the task is a `Model`'s."""
        is_known = task.vocabulary and self.action.index >= 0
        return task.action_atoms[self.action.index] if is_known else self.action.name

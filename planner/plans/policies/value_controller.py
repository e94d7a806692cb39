"""The controller for a `Model` with hidden variables, whose percepts are dictionaries of values."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from planner.model.keys import NoCanonicalKey, canonical_key
from planner.plans import runtime
from planner.plans.policies.controller import AtomController, Controller, ControllerNode, PerceptArm
from planner.support.errors import UsageError
from planner.support.wording import brief


class ValueController(AtomController):
    """An arm's `seen` and `known` pair names with the keys of values. A node observes names."""

    stored_visible: Sequence[str] = ()  # of a controller without its problem

    @property
    def visible(self) -> Sequence[str]:
        """The variables that any percept may give."""
        return self.problem.sensor_model.visible if self.problem else self.stored_visible

    def _keys(self, node: ControllerNode, percept: Any) -> dict[str, str]:
        names = node.observed or (), self.visible
        try:
            return runtime.seen_values(percept, node.action, *names, canonical_key)
        except runtime.Unreadable as error:
            raise UsageError(str(error)) from None
        except NoCanonicalKey:
            raise UsageError(f"{brief(percept)} has a value that no variable can have") from None

    def _fitting(self, node: ControllerNode, percept: Any) -> Iterable[PerceptArm]:
        keys = self._keys(node, percept)
        return (arm for arm in node.arms if runtime.agrees((*arm.seen, *arm.known), keys))

    def read(self, number: int, percept: Any) -> Any:
        keys, values = self._keys(node := self.nodes[number], percept), percept or {}
        values = {getattr(name, "name", name): value for name, value in values.items()}
        for name, key in keys.items() if self.problem else ():
            if key not in self.problem.readings(node.action, name):
                raise UsageError(f"{name!r} cannot be {brief(values[name])}")
        return values

    def can_be(self, percept: Any, given: Any) -> bool:
        return all(canonical_key(percept.get(x, v)) == canonical_key(v) for x, v in given.items())

    def _told(self, node: ControllerNode, percept: Mapping[str, Any]) -> set[tuple[str, Any]]:
        return {(name, canonical_key(value)) for name, value in percept.items()}

    def _tests_all(self, node: ControllerNode, arm: PerceptArm) -> bool:
        return len(arm.seen) == len({*(node.observed or ()), *self.visible})

    def over_atoms(self) -> Controller:
        problem, nodes = self.problem, []
        for node in self.nodes:
            arms, observed = [], set[str]()
            for arm in node.arms:
                found = [problem.readings(node.action, name) for name, _ in arm.seen]
                pairs = zip(arm.seen, found, strict=True)
                # A name that the action does not show stands for itself, and fails the check.
                seen = [own.get(key) if own else (name, True) for (name, key), own in pairs]
                if None not in seen:
                    arms.append(arm._replace(seen=tuple(seen)))
                    observed.update([atom for own in found for atom, _ in own.values()])
            nodes.append(node._replace(arms=tuple(arms), observed=tuple(observed)))
        return AtomController(problem, nodes)

    def arm_text(self, arm: PerceptArm) -> str:
        return arm.text or self.arm_key(arm)

    def arm_key(self, arm: PerceptArm) -> str:
        return " and ".join([f"{name} = {key}" for name, key in arm.seen]) or "nothing new"

    def expected(self, arm: PerceptArm) -> str:
        return self.arm_key(arm._replace(seen=(*arm.seen, *arm.known)))

"""The user's own names for the facts and actions of a task that was made from a `Model`."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from planner.factored.formulas import Spelling
from planner.support.errors import UsageError
from planner.support.quoting import condition_name
from planner.support.wording import brief, suggestion


def member_of(span: range, value: Any) -> int | None:
    """The one of these whole numbers that equals the value, as 5 does 5.0; or None."""
    if type(value) is not int:
        try:
            if not isinstance(value, Hashable) or value != (value := int(value)):  # type: ignore[call-overload]
                return None
        except (TypeError, ValueError, OverflowError):
            return None
    return value if value in span else None


class _ModelSpelling(Spelling):
    """The facts in a `Model`'s words, such as "door = open". `denials` has their negations."""

    separator = ", "

    def label_parts(self, label: str) -> list[str]:
        return [label]


class Vocabulary(NamedTuple):
    """By variable and value, the atom that holds; of two values, the first has none.

    `actions` has the user's name for the atom by which files know each ground action.
    `numbers` has, for each variable that is a field of the state, the name of its `Number`, and
    `spans` its values; both are in the order of the fields. `order` is that of all the variables.
    """

    variables: Mapping[str, Mapping[Hashable, str | None]]
    actions: Mapping[str, str]
    numbers: Mapping[str, str] = {}
    spans: Mapping[str, range] = {}
    order: Sequence[str] = ()

    def encoded(self, state: Mapping[Any, Any]) -> tuple[list[str], list[int]]:
        """The atoms that hold in a state that is given as values, and its numbers."""
        given = {getattr(name, "name", name): value for name, value in state.items()}
        try:
            atoms = [own[given[name]] for name, own in self.variables.items()]
            numbers: list[Any] = [member_of(own, given[name]) for name, own in self.spans.items()]
        except (KeyError, TypeError):
            raise UsageError(self._fault(given)) from None
        if None in numbers or len(given) > len(atoms) + len(numbers):
            raise UsageError(self._fault(given))
        return [*filter(None, atoms)], numbers

    def _fault(self, given: Mapping[Any, Any]) -> str:
        names = dict.fromkeys([*self.order, *self.variables, *self.spans])
        for name in given.keys() - names:
            return f"there is no variable {name!r}{suggestion(str(name), names)}"
        for name in names:
            if name not in given:
                return f"the state gives no value for {name!r}"
            with suppress(TypeError):
                if name in self.spans and member_of(self.spans[name], given[name]) is not None:
                    continue
                if given[name] in self.variables.get(name, ()):
                    continue
            break
        return f"{name!r} cannot be {brief(given[name])}"

    def values(self, true: set[str], numbers: Sequence[Any] = ()) -> dict[str, Any]:
        """The values of the state with these atoms and numbers."""
        values: dict[str, Any] = dict.fromkeys(self.order)
        for name, atoms in self.variables.items():
            values[name] = next((x for x, atom in atoms.items() if atom in true), next(iter(atoms)))
        values.update(zip(self.numbers, numbers, strict=True))
        return values

    def spelled(self, facts: Sequence[str]) -> Spelling:
        texts, implied = {}, set()
        for variable, atoms in self.variables.items():
            name, first = condition_name(variable), next(iter(atoms))
            alike = len(set(map(str, atoms))) < len(atoms)
            shown = {x: repr(x) if alike else condition_name(str(x)) for x in atoms}
            for value, atom in atoms.items():
                if atoms[first] is not None:
                    texts[atom] = f"{name} = {shown[value]}", f"{name} != {shown[value]}"
                    implied.add(atom)
                elif first is False and value is True:
                    texts[atom] = name, f"not {name}"
                else:
                    texts[atom] = f"{name} = {shown[value]}", f"{name} = {shown[first]}"
        pairs = [texts.get(atom, (atom, f"(not {atom})")) for atom in facts]
        spelled = _ModelSpelling([true for true, _ in pairs])
        spelled.denials = {fact: false for fact, (_, false) in enumerate(pairs)}
        spelled.implied = {fact for fact, atom in enumerate(facts) if atom in implied}
        return spelled

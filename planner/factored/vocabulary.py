"""The user's own names for the facts and actions of a task that was made from a `Model`."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from planner.factored.formulas import Spelling
from planner.support.errors import UsageError
from planner.support.quoting import condition_name
from planner.support.wording import brief, suggestion


class _ModelSpelling(Spelling):
    """The facts in a `Model`'s words, such as "door = open". `denials` has their negations."""

    separator = ", "
    denials: list[str]

    def denial(self, fact: int) -> str:
        return self.denials[fact]

    def label_parts(self, label: str) -> list[str]:
        return [label]


class Vocabulary(NamedTuple):
    """By variable and value, the atom that holds; of two values, the first has none.

    `actions` has the user's name for the atom by which files know each ground action.
    `numbers` has, for each variable that is a field of the state, the name of its `Number`.
    """

    variables: Mapping[str, Mapping[Hashable, str | None]]
    actions: Mapping[str, str]
    numbers: Mapping[str, str] = {}

    def atoms(self, state: Mapping[Any, Any]) -> Iterator[str]:
        given = {getattr(name, "name", name): value for name, value in state.items()}
        for name in given.keys() - self.variables.keys():
            raise UsageError(
                f"there is no variable {name!r}{suggestion(str(name), self.variables)}"
            )
        for name, atoms in self.variables.items():
            if name not in given:
                raise UsageError(f"the state gives no value for {name!r}")
            if not isinstance(given[name], Hashable) or given[name] not in atoms:
                raise UsageError(f"{name!r} cannot be {brief(given[name])}")
            if atom := atoms[given[name]]:
                yield atom

    def values(self, true: set[str]) -> dict[str, Any]:
        return {
            name: next((value for value, atom in atoms.items() if atom in true), next(iter(atoms)))
            for name, atoms in self.variables.items()
        }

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
        spelled.denials = [false for _, false in pairs]
        spelled.implied = {fact for fact, atom in enumerate(facts) if atom in implied}
        return spelled

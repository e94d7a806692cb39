"""From a key in a plan file back to a value."""

import ast
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from planner.model.keys import canonical_key, stand_in

if TYPE_CHECKING:
    from planner.factored.ground import GroundTask


@lru_cache(maxsize=1024)
def decoded(key: str) -> Any:
    """The primitive or tuple that a key names. For any other value, the key stands in."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        value = ast.literal_eval(key)
        hash(value)
        if value is not ...:
            return value
    return stand_in(key)


def keyed_atoms(task: "GroundTask") -> dict[str, dict[str, str | None]]:
    """By variable of a `Model`, and by the key of a value, the atom that stands for it."""
    variables = task.vocabulary.variables if task.vocabulary else {}
    return {
        name: {canonical_key(v): a for v, a in atoms.items()} for name, atoms in variables.items()
    }

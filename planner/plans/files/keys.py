"""From a key in a plan file back to a value."""

import ast
from contextlib import suppress
from functools import lru_cache
from typing import Any

from planner.model.keys import NoCanonicalKey, canonical_key, stand_in


@lru_cache(maxsize=1024)
def decoded(key: str) -> Any:
    """The primitive or tuple that a key names. For any other value, the key stands in."""
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        value = ast.literal_eval(key)
        hash(value)
        if value is not ...:
            return value
    return stand_in(key)


def as_stored(value: Any) -> Any:
    """What a plan that was loaded without its problem has in place of this value."""
    try:
        return decoded(canonical_key(value))
    except NoCanonicalKey:
        return value

"""Which of an object's methods was defined later, in a subclass or on the object itself."""

from collections.abc import Collection


def changed_since(owner: object, name: str, others: Collection[str]) -> bool:
    """Whether the object or class has one of these methods from further down than `name`."""
    for each in getattr(owner, "__mro__", None) or (owner, *type(owner).__mro__):
        defined = getattr(each, "__dict__", ())
        if name in defined:
            break
        for other in others:
            if other in defined and callable(getattr(owner, other, None)):
                return True
    return False

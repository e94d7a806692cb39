"""Hooks and promises that hold for a bundled domain's own rules, but not for a variant's."""

from typing import Any, TypeVar, cast

from planner import Game

Hook = TypeVar("Hook")

_RULES = ("to_move", "actions", "result", "is_terminal", "utility", "chances")


def changes(game: object, base: type, *rules: str) -> bool:
    """Whether a subclass, a mixin or the instance itself has replaced one of these methods."""
    return any(
        getattr(getattr(game, rule), "__func__", None) is not getattr(base, rule) for rule in rules
    )


class _Shortcut:
    def __init__(self, hook: Any) -> None:
        self._hook = hook

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, game: object, kind: type) -> Any:
        hook = self._hook
        if game is None:
            return hook
        plain = kind is self._owner and game.__dict__.keys().isdisjoint(_RULES)
        # A variant that has its own version of the hook may still ask for this one.
        if not plain and getattr(kind, self._name) is hook and changes(game, self._owner, *_RULES):
            hook = getattr(Game, self._name)
        return hook.__get__(game, kind) if callable(hook) else hook


def shortcut(hook: Hook) -> Hook:
    """A game whose rules differ from those of this class gets `Game`'s default in its place."""
    return cast(Hook, _Shortcut(hook))


def pure(result: Hook) -> Hook:
    """Marks a `result` that neither changes its state nor draws at random: no search checks it."""
    vars(result)["never_changes_states"] = True
    return result


def agreeing(chances: Hook) -> Hook:
    """Marks a `chances` that has the very outcomes of `results`, so that none compares them."""
    vars(chances)["agrees_with_results"] = True
    return chances


class _UsualBounds(tuple[float, float]):
    rules: list[Any]

    def hold_for(self, game: object) -> bool:
        kept = [getattr(getattr(game, rule.__name__), "__func__", None) for rule in self.rules]
        return kept == self.rules


def usual_bounds(lowest: float, highest: float, *rules: Any) -> tuple[float, float]:
    """`utility_bounds` that a search ignores in a variant that replaces one of these methods.

    The variant can still read them, so that it may work out its own.
    """
    bounds = _UsualBounds((lowest, highest))
    bounds.rules = list(rules)
    return bounds

"""Requirements: formulas of linear temporal logic, judged on a finite run."""

from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import attrs

from planner.support.errors import UsageError
from planner.support.wording import brief

DEEPEST = 100  # operators within each other
LARGEST = 1_000_000  # parts, once written with the few operators that a `Requirement` has
LATEST = 1000  # steps, of "within"


@attrs.frozen(eq=False, repr=False)
class Requirement:
    """What `always`, `eventually`, `before` and `until` give. Join them with &, | and ~.

    The `operator` is "now", which has a `test` of one state; or "and", "or", "not", "next", "until"
    or "within", which has `steps`. Everything else is written with those. `text` is the user's own
    wording, and `cause` that of the event which meets the requirement for good. One from PDDL has
    a `place`, whose `error` names the file and the line.
    """

    operator: str
    parts: tuple["Requirement", ...] = ()
    text: str = ""
    test: Any = None
    steps: int = 0
    cause: str = ""
    place: Any = None
    depth: int = attrs.field(init=False)
    size: int = attrs.field(init=False)

    @depth.default
    def _depth(self) -> int:
        depth = max([part.depth + bool(self.text) for part in self.parts], default=0)
        if depth > DEEPEST:
            raise UsageError(f"{brief(self.text)} is past the limit of {DEEPEST} nested operators")
        return depth

    @size.default
    def _size(self) -> int:
        if (size := 1 + sum([part.size for part in self.parts])) > LARGEST:
            raise UsageError(f"a requirement is past the limit of {LARGEST:,} parts")
        return size

    def refusal(self, cause: str) -> Exception:
        """The error which says that this requirement is so."""
        cause = f"the requirement {brief(self.text)} is {cause}"
        return UsageError(cause) if self.place is None else self.place.error(cause)

    def __repr__(self) -> str:
        return self.text

    def __bool__(self) -> NoReturn:
        raise UsageError(f"{self} has no truth value: join requirements with &, | and ~")

    def __and__(self, other: object) -> "Requirement":
        return _joined("and", self, other)

    def __rand__(self, other: object) -> "Requirement":
        return _joined("and", other, self)

    def __or__(self, other: object) -> "Requirement":
        return _joined("or", self, other)

    def __ror__(self, other: object) -> "Requirement":
        return _joined("or", other, self)

    def __invert__(self) -> "Requirement":
        return Requirement("not", (self,), f"~({self})")

    def subformulas(self) -> Iterator["Requirement"]:
        """Itself, and its parts at any depth, each once."""
        todo, seen = [self], {id(self)}
        for each in todo:
            yield each
            todo += [part for part in each.parts if id(part) not in seen]
            seen.update(map(id, each.parts))

    def tests(self) -> Iterator["Requirement"]:
        """Its parts that test one state."""
        return (each for each in self.subformulas() if each.operator == "now")

    def counts_steps(self) -> bool:
        """Whether a step that changes none of its tests can matter to it."""
        return any(each.operator in ("next", "within") for each in self.subformulas())

    def with_tests(self, new: Callable[["Requirement"], "Requirement"]) -> "Requirement":
        """The same, with another requirement in place of each of its `tests`."""
        made: dict[int, Requirement] = {}

        def changed(each: Requirement) -> Requirement:
            if id(each) not in made and each.operator == "now":
                made[id(each)] = new(each)
            elif id(each) not in made:
                made[id(each)] = attrs.evolve(each, parts=tuple(map(changed, each.parts)))
            return made[id(each)]

        return changed(self)


TRUE = Requirement("and", text="true")


def always(requirement: Any) -> Requirement:
    """It holds in every state of the run, the first and the last included."""
    part = as_requirement(requirement)
    return worded(temporal("always", part), f"always({part})")


def eventually(requirement: Any) -> Requirement:
    """It holds in some state of the run."""
    part = as_requirement(requirement)
    return worded(temporal("eventually", part), f"eventually({part})")


def before(first: Any, then: Any) -> Requirement:
    """`then` does not hold until `first` has held in an earlier state. It need never hold."""
    one, other = as_requirement(first), as_requirement(then)
    return worded(temporal("sometime-before", other, one), f"before({one}, {other})")


def until(meanwhile: Any, end: Any) -> Requirement:
    """`end` holds in some state, and `meanwhile` in every state before that one."""
    one, other = as_requirement(meanwhile), as_requirement(end)
    return worded(temporal("until", one, other), f"until({one}, {other})")


def as_requirement(given: Any) -> Requirement:
    """A requirement; or a condition, a function of a state or PDDL text, for the first state."""
    if isinstance(given, Requirement):
        return given
    if not (isinstance(given, str) or callable(given) or hasattr(given, "variables")):
        raise UsageError(
            f"{brief(given)} is no requirement: give a Model's condition, PDDL as text, or a "
            "function of a state"
        )
    text = given if isinstance(given, str) else getattr(given, "__name__", None) or repr(given)
    if text == "<lambda>":  # so that messages tell one from another
        text = f"<lambda on line {given.__code__.co_firstlineno}>"
    return Requirement("now", text=text, test=given)


def worded(requirement: Requirement, text: str) -> Requirement:
    return attrs.evolve(requirement, text=text)


def temporal(word: str, *parts: Requirement, steps: int = 0) -> Requirement:
    """The formula that one of `TEMPORAL`, PDDL's operators, makes of its parts. It has no text."""
    return TEMPORAL[word](parts[0], parts[-1], steps)


def _joined(word: str, *given: object) -> Requirement:
    parts = [as_requirement(each) for each in given]
    flat = [x for part in parts for x in (part.parts if part.operator == word else [part])]
    sign = " & " if word == "and" else " | "
    texts = [x.text if x.operator == word or x.text.endswith(")") else f"({x})" for x in parts]
    return Requirement(word, tuple(flat), sign.join(texts))


def _not(part: Requirement) -> Requirement:
    return Requirement("not", (part,))


def _or(*parts: Requirement) -> Requirement:
    return Requirement("or", parts)


def _until(one: Requirement, other: Requirement, cause: str = "") -> Requirement:
    return Requirement("until", (one, other), cause=cause or other.text)


def _always(part: Requirement) -> Requirement:
    return _not(_until(TRUE, _not(part)))


def _release(one: Requirement, other: Requirement) -> Requirement:
    return _not(_until(_not(one), _not(other), one.text))


def _unless(one: Requirement, other: Requirement) -> Requirement:
    return _release(other, _or(one, other))


def _within(steps: int, part: Requirement) -> Requirement:
    return Requirement("within", (part,), steps=steps, cause=part.text)


TEMPORAL: dict[str, Callable[[Requirement, Requirement, int], Requirement]] = {
    "always": lambda p, q, n: _always(p),
    "eventually": lambda p, q, n: _until(TRUE, p),
    "sometime": lambda p, q, n: _until(TRUE, p),
    "at end": lambda p, q, n: _always(_until(TRUE, p)),
    "next": lambda p, q, n: Requirement("next", (p,)),
    "weak-next": lambda p, q, n: _not(Requirement("next", (_not(p),))),
    "until": lambda p, q, n: _until(p, q),
    "release": lambda p, q, n: _release(p, q),
    "at-most-once": lambda p, q, n: _unless(_not(p), _unless(p, _always(_not(p)))),
    "sometime-before": lambda p, q, n: _release(q, _not(p)),
    "sometime-after": lambda p, q, n: _always(_or(_not(p), _until(TRUE, q))),
    "within": lambda p, q, n: _within(n, p),
    "always-within": lambda p, q, n: _always(_or(_not(p), _within(n, q))),
}

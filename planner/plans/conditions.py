"""Branch conditions: short tests that tell groups of outcomes apart, found by greedy covering."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from planner.support.numbers import set_bits
from planner.support.quoting import condition_name

if TYPE_CHECKING:
    from planner.factored.formulas import Spelling


class Literal(NamedTuple):
    """Something that holds after an outcome or does not, worded both ways. A name has no `no`."""

    yes: str
    no: str = ""


class Example(NamedTuple):
    """One outcome. A literal that is neither among `names`, `true` nor `unknown` is false."""

    group: int
    names: tuple[str, ...]
    true: tuple[Literal, ...]
    changed: tuple[Literal, ...]
    unknown: tuple[Literal, ...] = ()


class BranchCondition(NamedTuple):
    """A group's condition: any of the `options`. It is `news` if it names only what happened."""

    options: tuple[str, ...]
    news: bool = True

    @property
    def text(self) -> str:
        return " or ".join(self.options)


Conditions = dict[int, BranchCondition]  # by group


class FactChange(NamedTuple):
    """An outcome of a factored task. Sets of facts are bit masks, and `false` may be negative."""

    label: str | None
    true: int
    false: int
    changed: int
    amounts: tuple[Literal, ...] = ()  # what holds of the numbers
    new_amounts: tuple[Literal, ...] = ()  # and which of that tells how they changed


def conditions_by_names(names: Sequence[str], groups: Sequence[int]) -> Conditions | None:
    """Each group's names, or None if two groups share one."""
    owners: dict[str, int] = {}
    options: dict[int, dict[str, None]] = {}
    for name, group in zip(names, groups, strict=True):
        if owners.setdefault(name, group) != group:
            return None
        options.setdefault(group, {})[name] = None
    return {group: BranchCondition(tuple(texts)) for group, texts in options.items()}


def conditions_by_facts(
    facts: "Spelling",
    changes: Sequence[FactChange],
    groups: Sequence[int],
    wanted: Collection[int] | None = None,
    most: float = math.inf,
) -> Conditions | None:
    """As `separate`, from the facts that some of these outcomes change."""
    changed, always, never = 0, -1, -1
    for change in changes:
        changed, always, never = (
            changed | change.changed,
            always & change.true,
            never & change.false,
        )
    useful = changed & ~always & ~never

    def literals(mask: int) -> tuple[Literal, ...]:
        # Of facts that tell as much, one with arguments says more than a flag.
        ranked = sorted(set_bits(mask), key=lambda fact: -facts[fact].count(" "))
        return tuple([Literal(facts[fact], facts.denial(fact)) for fact in ranked])

    def names(label: str) -> tuple[str, ...]:
        return tuple(map(condition_name, facts.label_parts(label)))

    distinct = dict.fromkeys(
        (group, label, true & useful, news & useful, useful & ~(true | false), held, moved)
        for group, (label, true, false, news, held, moved) in zip(groups, changes, strict=True)
    )
    rows = [
        Example(
            group,
            names(label) if label else (),
            literals(true) + held,
            literals(news) + moved,
            literals(unknown),
        )
        for group, label, true, news, unknown, held, moved in distinct
    ]
    return separate(rows, wanted, most)


def separate(
    rows: Sequence[Example], wanted: Collection[int] | None = None, most: float = math.inf
) -> Conditions | None:
    """For each wanted group (by default, all), a condition that holds in its rows and no others.

    None if there is no such condition, or if it takes more than `most` options.
    """
    table = _Table(rows)
    options: dict[int, list[str]] = {}
    stale: set[int] = set()
    covered = 0
    for place, row in enumerate(rows):
        if covered >> place & 1 or (wanted is not None and row.group not in wanted):
            continue
        literals = table.cover(row)
        texts = options.setdefault(row.group, [])
        if literals is None or len(texts) >= most:
            return None
        texts.append(" and ".join([literal.text for literal in literals]))
        holds = table.members[row.group]
        for literal in literals:
            holds &= literal.sure
            if not literal.news:
                stale.add(row.group)
        covered |= holds
    return {
        group: BranchCondition(tuple(texts), group not in stale) for group, texts in options.items()
    }


class _Candidate(NamedTuple):
    """A literal or its negation, with the rows where it surely holds and may hold, as bit masks."""

    text: str
    sure: int
    possible: int
    negative: bool
    news: bool


class _Table:
    def __init__(self, rows: Sequence[Example]) -> None:
        self.everyone = (1 << len(rows)) - 1
        self.members: dict[int, int] = {}
        self._named: dict[str, int] = {}
        self._true: dict[Literal, int] = {}
        self._unknown: dict[Literal, int] = {}
        for place, row in enumerate(rows):
            bit = 1 << place
            self.members[row.group] = self.members.get(row.group, 0) | bit
            for name in row.names:
                self._named[name] = self._named.get(name, 0) | bit
            for column, literals in (self._true, row.true), (self._unknown, row.unknown):
                for literal in literals:
                    column[literal] = column.get(literal, 0) | bit

    def cover(self, row: Example) -> list[_Candidate] | None:
        """A conjunction that holds in the row, and in no row of another group. It is greedy."""
        friends = self.members[row.group]
        rivals = self.everyone ^ friends
        chosen: list[_Candidate] = []

        def demerit(x: _Candidate) -> tuple[int, int, bool]:
            return (rivals & x.possible).bit_count(), -(friends & x.sure).bit_count(), x.negative

        for options in self._tiers(row):
            while options := [x for x in options if rivals & x.possible != rivals]:
                chosen.append(min(options, key=demerit))
                rivals &= chosen[-1].possible
            if not rivals:
                needed = _needed(chosen, self.everyone ^ friends)
                return sorted(needed, key=lambda candidate: candidate.negative)
        return None

    def _tiers(self, row: Example) -> Iterator[list[_Candidate]]:
        """What holds in the row: its names, then what it changed, and last all the rest."""
        yield [_Candidate(x, self._named[x], self._named[x], False, True) for x in row.names]
        true, unknown = set(row.true), set(row.unknown)
        for literals, news in (row.changed, True), (self._true, False):
            yield [
                self._candidate(literal, literal in true, news)
                for literal in literals
                if literal not in unknown and (literal.no or literal in true)
            ]

    def _candidate(self, literal: Literal, holds: bool, news: bool) -> _Candidate:
        sure = self._true.get(literal, 0)
        possible = sure | self._unknown.get(literal, 0)
        if holds:
            return _Candidate(literal.yes, sure, possible, False, news)
        return _Candidate(literal.no, self.everyone ^ possible, self.everyone ^ sure, True, news)


def _needed(candidates: list[_Candidate], rivals: int) -> list[_Candidate]:
    """The candidates, without those that later ones have made needless."""
    later = [-1]
    for candidate in reversed(candidates[1:]):
        later.append(later[-1] & candidate.possible)
    kept = []
    for candidate in candidates:
        if rivals & later.pop():
            kept.append(candidate)
            rivals &= candidate.possible
    return kept

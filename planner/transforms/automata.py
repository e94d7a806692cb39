"""From requirements to small nondeterministic automata, whose states are all tracked at once.

One automaton for a conjunction is exponential, so a formula is first rewritten into a Boolean
combination of simpler ones, and each of those gets its own.

A formula is a tuple in negation normal form: an operator, and its parts. The operators are numbers,
so that sets of formulas come in the same order in every process.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from planner.requirements.constrained import Literals
from planner.requirements.formulas import Requirement

MOST_STATES, MOST_EDGES = 2000, 20_000  # of one automaton
MOST_PARTS = 200_000  # of a formula under "until", once it is split

Formula = tuple[Any, ...]
# NOW has a test's number and a sign; WITHIN and DURING a formula and a number of steps.
NOW, AND, OR, NEXT, WEAK_NEXT, UNTIL, RELEASE, WITHIN, DURING, AT_END = range(10)
TRUE: Formula = (AND,)
FALSE: Formula = (OR,)


class TooLarge(Exception):
    """Its text is the limit that a requirement is past."""


class Option(NamedTuple):
    """One way to meet a formula: `guard` holds now, and all of `rest` from the next state on."""

    guard: frozenset[Formula]
    rest: frozenset[Formula] = frozenset()
    goes_on: bool = False  # the run must have a next state


class Automaton(NamedTuple):
    """`states` has what each state still demands. The run starts in those that are `first`.

    An edge is a source, a guard and a target. The run may end where a guard of `ends` holds. An
    automaton that does not `count` steps need not read a state again if no guard has changed.
    """

    formula: Formula
    states: list[frozenset[Formula]]
    first: set[int]
    edges: list[tuple[int, Formula, int]]
    ends: list[tuple[int, Formula]]
    counts: bool


class Translator:
    """`tests` numbers the tests of states, and `words` has the user's for some formulas."""

    def __init__(self) -> None:
        self.tests: dict[Any, int] = {}
        self.words: dict[Formula, Requirement] = {}
        self._made: dict[tuple[int, bool], Formula] = {}
        self._sizes: dict[int, tuple[int, Formula]] = {}

    def formula(self, given: Requirement, wanted: bool = True) -> Formula:
        if (id(given), wanted) not in self._made:
            made = self._made[id(given), wanted] = self._formula(given, wanted)
            if given.cause or (wanted and given.text):
                self.words.setdefault(made, given)
        return self._made[id(given), wanted]

    def _formula(self, given: Requirement, wanted: bool) -> Formula:
        word = given.operator
        if word == "now":
            return self._test(given.test, wanted)
        parts = [self.formula(part, wanted != (word == "not")) for part in given.parts]
        if word == "not":
            return parts[0]
        if word in ("and", "or"):
            return joined(AND if (word == "and") == wanted else OR, parts)
        if word == "next":
            return _next(NEXT if wanted else WEAK_NEXT, parts[0])
        if word == "within":
            return (
                (WITHIN if wanted else DURING, parts[0], given.steps) if given.steps else parts[0]
            )
        # Each part may be copied for each of the other's.
        one, other = [len(x) if x[0] in (AND, OR) and not is_of_a_state(x) else 1 for x in parts]
        if self._size(parts[0]) * other + self._size(parts[1]) * one > MOST_PARTS:
            raise TooLarge(f"{MOST_PARTS:,} parts, once it is split into simple ones")
        return _until(*parts) if wanted else _release(*parts)

    def _test(self, test: Any, wanted: bool) -> Formula:
        """A ground condition is taken apart, so that it shares its facts with the others."""
        if type(test) is not Literals:
            return NOW, self.tests.setdefault(test, len(self.tests)), wanted
        if test.condition is None:
            return FALSE if wanted else TRUE
        parts = [
            (NOW, self.tests.setdefault(Literals((x & ~1,)), len(self.tests)), wanted != x & 1)
            for x in test.condition
        ]
        return joined(AND if wanted else OR, parts)

    def _size(self, formula: Formula) -> int:
        if id(formula) not in self._sizes:
            size = 1 + sum([self._size(x) for x in formula[1:] if type(x) is tuple])
            self._sizes[id(formula)] = size, formula  # which keeps its id from being used again
        return self._sizes[id(formula)][0]


def joined(operator: int, parts: Iterable[Formula]) -> Formula:
    flat = {x: 0 for part in parts for x in (part[1:] if part[0] == operator else [part])}
    if (decisive := FALSE if operator == AND else TRUE) in flat:
        return decisive
    return next(iter(flat)) if len(flat) == 1 else (operator, *flat)


@lru_cache(4096)
def is_of_a_state(formula: Formula) -> bool:
    return formula[0] == NOW or (formula[0] in (AND, OR) and all(map(is_of_a_state, formula[1:])))


@lru_cache(4096)
def is_eventual(formula: Formula) -> bool:
    """Whether it holds from each state of a run, if it does from a later one."""
    if formula[0] in (AND, OR):
        return all(map(is_eventual, formula[1:]))
    return formula[0] == AT_END or formula[:2] == (UNTIL, TRUE)


def subformulas(formula: Formula) -> Iterator[Formula]:
    todo, seen = [formula], {formula}
    for each in todo:
        yield each
        todo += (fresh := [x for x in each[1:] if type(x) is tuple and x not in seen])
        seen.update(fresh)


def _splits(formula: Formula, operator: int) -> bool:
    return formula[0] == operator and not is_of_a_state(formula)


def _next(operator: int, part: Formula) -> Formula:
    if _splits(part, AND) or _splits(part, OR):
        return joined(part[0], [_next(operator, each) for each in part[1:]])
    return operator, part


def _until(meanwhile: Formula, end: Formula) -> Formula:
    if is_eventual(end):
        return end
    if meanwhile == TRUE and end[:2] == (RELEASE, FALSE):
        return AT_END, _at_end(end)
    if _splits(end, OR):
        return joined(OR, [_until(meanwhile, each) for each in end[1:]])
    if _splits(meanwhile, AND):
        return joined(AND, [_until(each, end) for each in meanwhile[1:]])
    if end[0] == AND and len(later := [x for x in end[1:] if is_eventual(x)]) > 1:
        # The first state that suits the other parts is the best one for each of these.
        others = [x for x in end[1:] if not is_eventual(x)]
        return joined(AND, [_until(meanwhile, joined(AND, [*others, x])) for x in later])
    return UNTIL, meanwhile, end


def _release(end: Formula, meanwhile: Formula) -> Formula:
    if end == FALSE and is_eventual(meanwhile):
        return AT_END, _at_end(meanwhile)
    if _splits(meanwhile, AND) or (meanwhile[0] == AND and end == FALSE):
        return joined(AND, [_release(end, each) for each in meanwhile[1:]])
    if _splits(end, OR):
        return joined(OR, [_release(each, meanwhile) for each in end[1:]])
    return meanwhile if meanwhile[:2] == (RELEASE, FALSE) else (RELEASE, end, meanwhile)


def _at_end(formula: Formula) -> Formula:
    """What the formula asks of a state that is the last of its run."""
    operator = formula[0]
    if operator in (AND, OR):
        return joined(operator, map(_at_end, formula[1:]))
    if operator in (NOW, NEXT, WEAK_NEXT):
        return {NOW: formula, NEXT: FALSE, WEAK_NEXT: TRUE}[operator]
    return _at_end(formula[2 if operator in (UNTIL, RELEASE) else 1])


class _Builder:
    def __init__(self) -> None:
        self._options: dict[Formula, list[Option]] = {}

    def check(self, count: int, most: int) -> None:
        if count > most:
            raise TooLarge(f"{MOST_STATES:,} states and {MOST_EDGES:,} edges for one automaton")

    def options(self, formula: Formula) -> list[Option]:
        if formula not in self._options:
            self._options[formula] = self._expanded(formula)
        return self._options[formula]

    def _expanded(self, formula: Formula) -> list[Option]:
        operator, parts = formula[0], formula[1:]
        if is_of_a_state(formula):
            return [] if formula == FALSE else [Option(frozenset({formula} - {TRUE}))]
        if operator in (AND, OR):
            each = list(map(self.options, parts))
            return self.together(each) if operator == AND else [x for way in each for x in way]
        if operator in (NEXT, WEAK_NEXT):
            return _later(parts[0], operator == NEXT)
        if operator == AT_END:
            return [
                *_later(formula, True),
                *self.together([self.options(parts[0]), _later(FALSE, False)]),
            ]
        if operator in (WITHIN, DURING):
            now, rest = self.options(parts[0]), (operator, parts[0], parts[1] - 1)
            later = _later(rest if rest[2] else parts[0], operator == WITHIN)
            return now + later if operator == WITHIN else self.together([now, later])
        first, second = map(self.options, parts)
        if operator == UNTIL:
            return second + self.together([first, _later(formula, True)])
        return self.together([second, first + _later(formula, False)])

    def together(self, parts: Iterable[list[Option]]) -> list[Option]:
        whole = [Option(frozenset())]
        for part in parts:
            self.check(len(whole) * len(part), MOST_EDGES)
            found = [
                Option(a.guard | b.guard, _tightest(a.rest | b.rest), a.goes_on or b.goes_on)
                for a in whole
                for b in part
                if not any(x[0] == NOW and (NOW, x[1], not x[2]) in a.guard for x in b.guard)
            ]
            whole = _easiest(found)
        return whole


def _later(formula: Formula, goes_on: bool) -> list[Option]:
    rest = frozenset(formula[1:] if formula[0] == AND else [formula])
    return [Option(frozenset(), rest, goes_on)]


def _tightest(demands: frozenset[Formula]) -> frozenset[Formula]:
    """Without the deadlines that another one for the same formula implies."""
    timed = [x for x in demands if x[0] in (WITHIN, DURING)]
    timed.sort(key=lambda x: -x[2] if x[0] == WITHIN else x[2])
    return demands.difference(timed).union({x[:2]: x for x in timed}.values())


def _easiest(options: list[Option]) -> list[Option]:
    """Without those that ask more than another, if they are few enough to compare."""
    options = list(dict.fromkeys(options))
    if len(options) > 200:
        return options
    return [
        x
        for x in options
        if not any(
            y is not x and y.guard <= x.guard and y.rest <= x.rest and y.goes_on <= x.goes_on
            for y in options
        )
    ]


def automaton(formula: Formula) -> Automaton:
    builder, states = _Builder(), [frozenset([formula])]
    numbers, edges, ends = {states[0]: 0}, [], []
    for source, demands in enumerate(states):
        for guard, rest, goes_on in builder.together(
            map(builder.options, sorted(demands, key=repr))
        ):
            test = joined(AND, sorted(guard, key=repr))
            if not goes_on:
                ends.append((source, test))
            if FALSE not in rest:
                if numbers.setdefault(rest, len(states)) == len(states):
                    states.append(rest)
                edges.append((source, test, numbers[rest]))
        builder.check(len(states), MOST_STATES)
        builder.check(len(edges), MOST_EDGES)
    # A state that demands more than the first does no harm there, and may then always be on.
    first = {number for number, demands in enumerate(states) if formula in demands}
    counts = any(x[0] in (NEXT, WEAK_NEXT, WITHIN, DURING) for x in subformulas(formula))
    return Automaton(formula, states, first, edges, ends, counts)


class Monitors:
    """The requirements as `formula`, a Boolean combination of formulas that have `automata`."""

    def __init__(self, requirements: Iterable[Requirement]) -> None:
        self.translator = Translator()
        self.owners: dict[Formula, Requirement] = {}
        parts = []
        for each in requirements:
            with _refusing(each):
                parts.append(self.translator.formula(each))
            self.owners |= {leaf: each for leaf in leaves(parts[-1]) if leaf not in self.owners}
        self.formula = joined(AND, parts)
        self.tests = list(self.translator.tests)

    def words(self, leaf: Formula, state: int, demands: frozenset[Formula]) -> tuple[str, str]:
        """The user's words for a state of the leaf's automaton: that it is on, and off."""
        known, whole = self.translator.words, self.owners[leaf].text
        cause = known[leaf].cause if leaf in known else ""
        if not demands:
            met = cause or f"{whole} is met"
            return f"once {met}", f"not yet {met}"
        texts = [known[x].text for x in sorted(demands - {leaf} or demands, key=repr) if x in known]
        left = " and ".join(filter(None, texts)) or (
            f"stage {state + 1} of {whole}" if state else whole
        )
        return f"keeping to {left}", f"not keeping to {left}"

    def automaton(self, leaf: Formula) -> Automaton:
        with _refusing(self.owners[leaf]):
            return automaton(leaf)


@contextmanager
def _refusing(requirement: Requirement) -> Iterator[None]:
    try:
        yield
    except TooLarge as limit:
        raise requirement.refusal(f"past the limit of {limit}") from None
    except RecursionError:
        raise requirement.refusal("nested too deeply for what is left of Python's stack") from None


def leaves(formula: Formula) -> list[Formula]:
    """The parts of a Boolean combination, each once."""
    if formula[0] not in (AND, OR):
        return [formula]
    return list({leaf: 0 for part in formula[1:] for leaf in leaves(part)})

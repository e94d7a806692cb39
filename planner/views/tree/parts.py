"""The parts of Python states, of packed states and of rules, as the columns of a `Table`."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from enum import Enum
from functools import cache, partial
from math import inf
from numbers import Real
from operator import attrgetter, itemgetter, methodcaller
from typing import TYPE_CHECKING, Any

from planner.dynamics import is_constrained
from planner.factored import is_task
from planner.model.keys import compared_fields
from planner.plans.fields import DEEPEST, field_names
from planner.plans.policies.policy import Policy
from planner.plans.wording import Wording, key_text
from planner.support.quoting import condition_name
from planner.views.tree.learning import Table
from planner.views.tree.nodes import OTHER, UNKNOWN, Condition, Part, Test

if TYPE_CHECKING:
    from planner.factored.ground import GroundTask
    from planner.plans.policies.rule import Rule

_Read = Callable[[Any], Any]

_ROOT = "state"
_VAGUE = 2  # in a column of truths
_TRUTHS = (False, True, UNKNOWN)
_BIT = [bytes([byte >> bit & 1 for byte in range(256)]) for bit in range(8)]


def state_table(policy: Policy, states: Sequence[Any]) -> Table:
    """A row for each state."""
    problem, words = policy.problem, policy.words
    whole = _named(_ROOT, states, _itself, lambda x: condition_name(words.state(x)), problem)
    parts = _stored_parts(states, words) if problem is None else _parts(problem, states)
    return Table(parts, lambda rows: [(Test(whole, "=", (states[row],)),) for row in rows])


def _parts(problem: Any, states: Sequence[Any]) -> list[Part]:
    if is_constrained(problem):
        own = _parts(problem.original, [each.state for each in states])
        return _through(attrgetter("state"), own) + _memory_parts(problem, states)
    if not is_task(problem):
        return [*_python_parts(_ROOT, states, _itself, Wording(problem).value, 0)]
    ground, packed, width = problem.ground, b"".join(states), len(states[0])
    facts = _fact_parts(ground, lambda fact: packed[fact >> 3 :: width].translate(_BIT[fact & 7]))
    rows = map(problem.transitions.layout.values, states) if ground.numbers else ()
    return facts + _number_parts(ground, [*zip(*rows, strict=True)])


def _memory_parts(problem: Any, states: Sequence[Any]) -> list[Part]:
    """The counters of a tracked state, and its requirements' memory, numbered as runs meet it."""
    counters: dict[str, _Read] = {
        "faults so far": attrgetter("faults"),
        "spent so far": attrgetter("spent"),
    }
    is_timed, numbers = hasattr(problem, "steps_left"), dict[Any, int]()
    if is_timed:
        counters["steps left"] = lambda state: problem.steps_left(state) if state.memory else 0

    def stage(state: Any) -> int:
        memory = state.memory[0] if is_timed and state.memory else state.memory
        return numbers.setdefault(memory, len(numbers))

    parts = [Part(name, [*map(read, states)], read) for name, read in counters.items()]
    return [*parts, _named("memory", [*map(stage, states)], stage, str)]


def _stored_parts(keys: Sequence[str], words: Wording) -> list[Part]:
    """A file has only keys. Those of tuples and numbers can be read, and so can a memory's."""
    from planner.plans.files.keys import decoded
    from planner.plans.files.stored_memory import APART

    def memory(key: str) -> str:
        return key.partition(APART)[2]

    def state(key: str) -> Any:
        return decoded(key.partition(APART)[0])

    def text(value: Any) -> str:
        is_key = isinstance(value, str) and type(value) is not str
        return condition_name(words.state(value)) if is_key else words.value(value)

    own = [*_python_parts(_ROOT, [*map(state, keys)], state, text, 0)]
    return [*own, _named("memory", [*map(memory, keys)], memory, str)]


def _through(first: _Read, parts: Sequence[Part]) -> list[Part]:
    """The parts of what `first` gives for a state."""
    return [part._replace(read=_after(first, part.read)) for part in parts]


def _after(first: _Read, second: _Read) -> _Read:
    return lambda state: second(first(state))


def _itself(value: Any) -> Any:
    return value


def rule_table(
    ground: "GroundTask", rules: Sequence["Rule"], known: Sequence[Collection[int]]
) -> Table:
    """A row for each rule, with the literals that are `known` to hold wherever it fires."""
    from planner.factored.derived import formula_text
    from planner.factored.ground import holds

    width = len(ground.facts)
    truths = bytearray([_VAGUE]) * (width * len(rules))
    amounts = [[UNKNOWN] * len(rules) for _ in ground.numbers]
    for row, rule in enumerate(rules):
        for literal in known[row]:
            truths[row * width + (literal >> 1)] = ~literal & 1
        for number, low, high in rule.ranges:
            amounts[number][row] = low if low == high else UNKNOWN
    numbers = _number_parts(ground, amounts)

    @cache
    def test_of(literal: int) -> Test:
        text = formula_text(ground, literal)
        return Test(Part(text, (), partial(holds, literal=literal), _flag(text)), "=", (True,))

    def ends(rule: "Rule") -> list[tuple[int, str, Any]]:
        found: list[tuple[int, str, Any]] = []
        for number, low, high in rule.ranges:
            own = [("=", low)] if low == high else [(">=", low), ("<=", high)]
            found += [(number, sign, end) for sign, end in own if abs(end) != inf]
        return found

    def conditions(rows: Sequence[int]) -> list[Condition]:
        """What all these rules agree on needs no test."""
        shared = set(known[rows[0]]).intersection(*[known[row] for row in rows])
        bounds = set.intersection(*[set(ends(rules[row])) for row in rows])
        return [
            (
                *[test_of(literal) for literal in rule.condition if literal not in shared],
                *[Test(numbers[x[0]], x[1], x[2:]) for x in ends(rule) if x not in bounds],
            )
            for rule in map(rules.__getitem__, rows)
        ]

    return Table(_fact_parts(ground, lambda fact: bytes(truths[fact::width])) + numbers, conditions)


def _flag(yes: str, no: str = "") -> Callable[[Any], tuple[str, str]]:
    texts = yes, no or f"not {yes}"
    return lambda value: texts if value else texts[::-1]


def _number_parts(ground: "GroundTask", columns: Sequence[Sequence[Any]]) -> list[Part]:
    from planner.factored.arithmetic import Layout

    values = Layout(ground).values

    def read(number: int, state: bytes) -> Any:
        return values(state)[number]

    names = ground.number_names
    return [Part(names[n], column, partial(read, n)) for n, column in enumerate(columns)]


def _fact_parts(ground: "GroundTask", truths_of: Callable[[int], bytes]) -> list[Part]:
    """A part for each family of facts that exclude each other, and a flag for each other fact."""
    from planner.factored.ground import holds

    def spell(fact: int) -> tuple[str, str]:
        return ground.spelling[fact], ground.spelling.denial(fact)

    def first_true(facts: Collection[int], state: bytes) -> Any:
        return next((fact for fact in facts if holds(state, 2 * fact)), OTHER)

    parts = []
    for family in _families(ground):
        truths = {x: own for x in family if (own := truths_of(x)).count(own[0]) < len(own)}
        is_vague = any(_VAGUE in own for own in truths.values())
        if len(truths) > 1 and (ground.vocabulary or not is_vague):
            column = _one_of(truths, UNKNOWN if is_vague else OTHER)
            if column:
                parts.append(Part("", column, partial(first_true, truths), spell))
                continue
        for fact, own in truths.items():
            column, read = [*map(_TRUTHS.__getitem__, own)], partial(holds, literal=2 * fact)
            parts.append(Part("", column, read, _flag(*spell(fact))))
    return parts


def _families(ground: "GroundTask") -> Collection[list[int]]:
    """The facts of each of a model's variables; or else those that differ in the last argument."""
    variables = ground.vocabulary.variables if ground.vocabulary else {}
    owners = {atom: name for name, atoms in variables.items() for atom in atoms.values()}
    families: dict[str, list[int]] = {}
    for fact, atom in enumerate(ground.facts[: ground.basic_count]):
        key = owners.get(atom, atom) if variables else atom.rpartition(" ")[0] or atom
        families.setdefault(key, []).append(fact)
    return families.values()


def _one_of(truths: Mapping[int, bytes], none: Any) -> list[Any]:
    """The fact that holds in each row; or no column, if two hold at once."""
    column = [none] * len(next(iter(truths.values())))
    for fact, own in truths.items():
        row = -1
        while (row := own.find(1, row + 1)) >= 0:
            if column[row] is not none:
                return []
            column[row] = fact
    return column


def _python_parts(
    path: str, values: Sequence[Any], read: _Read, text: _Read, depth: int
) -> Iterator[Part]:
    """The parts of the values that have the most common shape, and one for all other values."""
    kinds = set(map(type, values))
    if len(kinds) == 1 and kinds.isdisjoint([tuple, float]):
        shapes = {_shape(values[0]): 1}
    else:
        shapes = Counter([_shape(value) for value in values if value is not UNKNOWN])
    shape = max(shapes, key=lambda each: (each is not None, shapes[each]), default=None)
    if shape is None or (depth == DEEPEST and shape is not Real):
        try:
            if len(set(values)) > 1:
                yield _named(path, values, read, text)
        except TypeError:  # the whole state tells such values apart
            pass
        return

    def fitting(get: _Read, value: Any) -> Any:
        return get(value) if _shape(value) == shape else UNKNOWN

    def odd(value: Any) -> Any:
        return OTHER if _shape(value) == shape else value

    if len(shapes) > 1:
        yield _named(path, [*map(odd, values)], _after(read, odd), text)
    is_even = len(shapes) == 1 and object not in kinds
    present = values if is_even else [value for value in values if _shape(value) == shape]
    for name, get, denial in _getters(path, shape, present, text, depth):
        careful = partial(fitting, get)
        column = [*map(get if is_even else careful, values)]
        if shape is Real or shape is Set:
            yield Part(name, column, _after(read, careful), _flag(name, denial) if denial else None)
        else:
            yield from _python_parts(name, column, _after(read, careful), text, depth + 1)


def _shape(value: Any) -> Any:
    """What values must share to have the same parts, or None if it has none and is no number."""
    kind: Any = type(value)
    shape = _shape_of_type(kind)
    if shape is tuple:
        return len(value)
    return None if shape is Real and value != value else shape  # NaN has no order


@cache
def _shape_of_type(kind: Any) -> Any:
    if issubclass(kind, bool | Enum):
        return None
    if getattr(kind, "_fields", None) if issubclass(kind, tuple) else compared_fields(kind):
        return kind
    return next((shape for shape in (tuple, Real, Set, Mapping) if issubclass(kind, shape)), None)


def _getters(
    path: str, shape: Any, values: Sequence[Any], text: _Read, depth: int
) -> list[tuple[str, _Read, str]]:
    """Each part's name, and what gives it. A member of a set has its denial too."""
    if shape is Real:
        return [(path, _itself, "")]
    if isinstance(shape, int):
        return [(f"{path}[{at}]", itemgetter(at), "") for at in range(shape)]
    if shape is not Set and shape is not Mapping:
        prefix = f"{path}." if depth else ""
        return [(prefix + name, attrgetter(name), "") for name in field_names(values[0]) or ()]
    keys = sorted([(text(key), key) for key in set().union(*values)], key=itemgetter(0))
    if shape is Mapping:
        return [(f"{path}[{name}]", methodcaller("get", key, _Missing), "") for name, key in keys]
    return [
        (f"{name} in {path}", partial(_has, key), f"{name} not in {path}") for name, key in keys
    ]


def _has(member: Any, members: Set[Any]) -> bool:
    return member in members


class _Missing:
    """In place of the value of a key that a mapping lacks."""


def _named(path: str, column: Sequence[Any], read: _Read, text: _Read, problem: Any = None) -> Part:
    """A part whose values have no order. Those that print alike go by their keys."""

    @cache
    def texts() -> Counter[str]:
        return Counter([text(x) for x in set(column) if x is not OTHER and x is not UNKNOWN])

    def spell(value: Any) -> tuple[str, str]:
        if value is _Missing:
            return f"{path} is missing", f"{path} is present"
        if type(value) is bool and texts().keys() <= {"True", "False"} and OTHER not in column:
            return _flag(path)(value)
        if texts()[shown := text(value)] > 1:
            shown = condition_name(key_text(value, problem))
        return f"{path} = {shown}", f"{path} != {shown}"

    return Part(path, column, read, cache(spell))

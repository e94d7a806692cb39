import dataclasses
import enum
import os
import subprocess
import sys
from collections import namedtuple
from fractions import Fraction
from itertools import combinations, permutations

import attrs
import pytest

from planner import ModelError
from planner.model.keys import canonical_key, ordered

Pair = namedtuple("Pair", "a b")
Colour = enum.Enum("Colour", "RED BLUE")
Word = enum.StrEnum("Word", "a")
Level = enum.IntEnum("Level", "ONE")


@attrs.frozen
class Spot:
    x: object
    note: str = attrs.field(default="", eq=False)


@dataclasses.dataclass(frozen=True)
class Cell:
    x: object
    note: str = dataclasses.field(default="", compare=False)


class Opaque:
    def __init__(self, name):
        self.name = name


VALUES = [
    *(0, 0.0, -0.0, False, 1, True, Level.ONE, 0.5, Fraction(1, 2), Fraction(1, 3), 1 / 3),
    *(10**5000, 1e300, float("inf"), None, "None", "a", Word.a, b"a", "1", "'a'", "a', 'b"),
    *((), (1,), (True,), ("a", "b"), ("a', 'b",), Pair("a", "b"), ((),), frozenset()),
    *(frozenset("ab"), frozenset("ba"), Colour.RED, Colour.BLUE, "Colour.RED"),
    *(Spot(1), Spot(1, "other"), Spot(2), Cell(1), Cell(1, "other"), Cell(frozenset([Spot(1)]))),
]


def test_keys_are_equal_exactly_when_values_are():
    for first, second in combinations(VALUES, 2):
        assert (canonical_key(first) == canonical_key(second)) == (first == second)


def test_other_types_need_encode():
    class Encoder:
        def encode(self, value):
            return "opaque", value.name

    assert canonical_key((1, Opaque("x")), Encoder()) == "(1, ('opaque', 'x'))"
    with pytest.raises(ModelError, match=r"Opaque.*encode"):
        canonical_key((1, Opaque("x")))


def test_only_sets_are_sorted():
    assert ordered({10, 5, 7}) == [5, 7, 10]
    assert ordered(iter([10, 5, 7])) == [10, 5, 7]
    names = [[thing.name for thing in ordered(set(map(Opaque, n)))] for n in permutations("abc")]
    assert names == [["a", "b", "c"]] * 6


def test_nothing_depends_on_the_hash_seed():
    script = (
        "from planner.model.keys import *; sets = set(map(frozenset, ['ab', 'bc', 'cd', 'de']));"
        "print(canonical_key(ordered(sets)), ordered({'a', 1, None, 'b', ('c', 2)}))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "123"
    }
    assert len(outputs) == 1

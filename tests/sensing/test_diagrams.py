"""Decision diagrams against truth tables, kept as sets of assignments."""

import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from random import Random

import pytest

from planner import LimitReached, UsageError
from planner.support import bdd_store
from planner.support.bdds import Diagrams
from planner.support.process import Heeding

COUNT = 6
ALL = frozenset(product((False, True), repeat=COUNT))


class Calls:
    """In place of limits: each check calls the function."""

    def __init__(self, check):
        self.check = check


@pytest.fixture
def restless(monkeypatch):
    """Operations pause at every few steps, and dead nodes are dropped at once."""
    monkeypatch.setattr(bdd_store, "STEPS_AT_A_TIME", 7)
    monkeypatch.setattr(bdd_store, "LEAST_COLLECTED", 1)


def built(diagrams, table):
    whole = diagrams.false
    for row in table:
        literals = [v if true else ~v for v, true in zip(diagrams.variables, row, strict=True)]
        whole |= diagrams.conjoined(literals)
    return whole


def table_of(diagram):
    def holds(row):
        left = diagram
        for variable, value in enumerate(row):
            left = left.half(variable, value)
        return bool(left)

    return frozenset(filter(holds, ALL))


def freed(table, variables):
    def kept(row):
        return tuple(value for variable, value in enumerate(row) if variable not in variables)

    wanted = set(map(kept, table))
    return frozenset(row for row in ALL if kept(row) in wanted)


def nodes_of(table):
    """A node for each function that is left by values of the first variables, or its negation."""
    rests = set()
    for depth in range(COUNT + 1):
        for start in product((False, True), repeat=depth):
            rest = frozenset(row for row in ALL if start + row[depth:] in table)
            rests.add(frozenset([rest, ALL - rest]))
    return len(rests)


def exercise(diagrams, seed, rounds):
    random = Random(seed)
    pool = [(v, frozenset(r for r in ALL if r[n])) for n, v in enumerate(diagrams.variables)]
    pool += [(diagrams.true, ALL), (diagrams.false, frozenset())]
    fixed = len(pool)
    for _ in range(rounds):
        (f, first), (g, second), (h, third) = random.choices(pool, k=3)
        some = set(random.sample(range(COUNT), random.randint(0, 3)))
        cube = diagrams.conjoined([diagrams.variables[v] for v in some])
        moved = {v for v in some if v ^ 1 not in some}
        partners = {v ^ 1 for v in moved}
        gone = diagrams.conjoined([diagrams.variables[v] for v in partners])
        renaming = diagrams.conjoined([diagrams.variables[v] for v in moved])
        swapped = [v ^ 1 if v in moved | partners else v for v in range(COUNT)]
        drawn = frozenset(random.sample(sorted(ALL), random.randint(1, 8)))
        made = [
            (f & g, first & second),
            (f | g, first | second),
            (f - g, first - second),
            (~f, ALL - first),
            (f.equiv(g), ALL - (first ^ second)),
            (f.and_exists(g, cube), freed(first & second, some)),
            (
                f.and_exists(diagrams.true, gone).renamed(renaming),
                frozenset(tuple(row[v] for v in swapped) for row in freed(first, partners)),
            ),
            (diagrams.one_of([f, g, h]), (first ^ second ^ third) - (first & second & third)),
            (built(diagrams, drawn), drawn),
        ]
        assert (f <= g, f.meets(g), f == g) == (
            first <= second,
            bool(first & second),
            first == second,
        )
        for diagram, table in made:
            assert (table_of(diagram), diagram.count()) == (table, len(table)), seed
        diagram, table = random.choice(made)
        assert diagram is built(diagrams, table), seed
        assert diagram.node_count() == nodes_of(table), seed
        if table:
            assert diagram.first() == [v for v, true in enumerate(min(table)) if true], seed
            sure = [x for x in range(2 * COUNT) if all(row[x >> 1] != x & 1 for row in table)]
            assert diagram.implied() == sure, seed
        pool[fixed:] = [*pool[fixed:][-10:], (diagram, table)]


@pytest.mark.parametrize("seed", range(3))
def test_every_operation_agrees_with_truth_tables(seed):
    exercise(Diagrams(COUNT), seed, 40)


@pytest.mark.parametrize("seed", range(3, 6))
def test_they_agree_across_pauses_and_collections(seed, restless):
    diagrams = Diagrams(COUNT)
    first = diagrams.true._store
    exercise(diagrams, seed, 40)
    assert diagrams.true._store is not first


def test_a_callback_may_use_the_diagrams_of_the_operation_that_called_it(restless):
    diagrams, random, busy, calls = Diagrams(COUNT), Random(0), [], []

    def check():
        if not busy:
            busy.append(table := frozenset(random.sample(sorted(ALL), 3)))
            calls.append(table_of(built(diagrams, table)) == busy.pop())

    with Heeding(Calls(check)):
        exercise(diagrams, 0, 3)
    assert set(calls) == {True}


def test_an_operation_that_is_stopped_spoils_no_later_one(restless):
    diagrams, random, stops = Diagrams(COUNT), Random(0), 0

    def check():
        if random.random() < 0.02:
            raise KeyboardInterrupt

    for seed in range(20):
        try:
            with Heeding(Calls(check)):
                exercise(diagrams, seed, 2)
        except KeyboardInterrupt:
            stops += 1
        exercise(diagrams, seed, 2)
    assert stops > 10


def test_threads_may_share_diagrams(restless):
    diagrams, interval = Diagrams(COUNT), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda seed: exercise(diagrams, seed, 15), range(4)))
    finally:
        sys.setswitchinterval(interval)


def equal_halves(diagrams, pairs, shift=0):
    """It has about 2 ** pairs nodes."""
    v = diagrams.variables
    return diagrams.conjoined([v[n].equiv(v[pairs + (n + shift) % pairs]) for n in range(pairs)])


def test_dead_nodes_do_not_count_against_the_limit(monkeypatch):
    monkeypatch.setattr(bdd_store, "MOST_NODES", 2**12)
    diagrams = Diagrams(24)
    for shift in range(8):
        assert equal_halves(diagrams, 8, shift).count() == 2**16
    with pytest.raises(LimitReached, match="memory"):
        equal_halves(diagrams, 12)
    assert equal_halves(diagrams, 8).count() == 2**16


def test_the_nodes_of_an_operation_that_is_stopped_are_freed_at_once(monkeypatch):
    monkeypatch.setattr(bdd_store, "LEAST_COLLECTED", 2**10)
    diagrams = Diagrams(32)
    pairs = [diagrams.variables[n].equiv(diagrams.variables[16 + n]) for n in range(16)]
    first, second = diagrams.conjoined(pairs[:8]), diagrams.conjoined(pairs[8:])

    def check():
        if first._store.size > 20_000:
            raise LimitReached("time")

    with pytest.raises(LimitReached), Heeding(Calls(check)):
        first & second
    assert first._store.size < 3000


def test_sets_over_different_variables_are_not_mixed():
    first, second = Diagrams(2).variables[0], Diagrams(2).variables[0]
    assert first != second
    with pytest.raises(UsageError, match="different tasks"):
        first & second
    with pytest.raises(TypeError, match="apart from its task"):
        pickle.dumps(first)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_can_use_diagrams_that_another_thread_was_using_at_the_fork(restless):
    diagrams = Diagrams(COUNT)
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(exercise, diagrams, 0, 60)
        for seed in range(5):
            if not (child := os.fork()):
                try:
                    exercise(diagrams, seed, 2)
                    os._exit(0)
                finally:
                    os._exit(1)
            assert os.waitpid(child, 0)[1] == 0
        work.result()

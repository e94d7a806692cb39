"""Derived facts, against a plain fixpoint of each stratum."""

from random import Random

from planner.factored.ground import Axiom, GroundTask, Outcome, holds
from planner.factored.transitions import Transitions


def random_strata(random, basic):
    strata, first = [], basic
    for _ in range(random.randint(1, 3)):
        own = range(first, first + random.randint(1, 7))
        literals = [*range(2 * first), *[2 * fact for fact in own] * 3]
        bodies = [random.sample(literals, random.randint(0, 3)) for _ in range(2 * len(own))]
        strata.append(tuple(Axiom(random.choice(own), tuple(sorted({*x}))) for x in bodies))
        first = own.stop
    return tuple(strata), first


def fixpoint(strata, facts):
    true = set(facts)
    for stratum in strata:
        for _ in stratum:
            true |= {x.head for x in stratum if all((y >> 1 in true) != y & 1 for y in x.body)}
    return true


def test_each_stratum_reaches_its_least_fixpoint_whatever_held_before():
    for seed in range(300):
        random = Random(seed)
        basic = random.randint(2, 10)
        strata, count = random_strata(random, basic)
        names = tuple(f"(f{fact})" for fact in range(count))
        task = GroundTask("d", "p", names, basic, count, frozenset(), (), (), (), strata)
        transitions = Transitions(task)
        state = transitions.pack([])
        for _ in range(6):
            facts = tuple(fact for fact in range(basic) if random.random() < 0.5)
            state = transitions.apply(state, Outcome(facts, tuple({*range(basic)} - {*facts})))
            found = {fact for fact in range(count) if holds(state, 2 * fact)}
            assert found == fixpoint(strata, facts), seed

"""Pruning keeps each state's greatest chance, also where an action is nearly of a kind it knows."""

import os
import warnings
from random import Random

import pytest

from planner import Limits, evaluate, parse_pddl, solve
from planner.factored.pruning import Pruning
from planner.portfolio import listing, odds
from tests.support.pddl_oracle import Oracle
from tests.support.random_ground import moves_of, random_numeric_task

SEEDS = int(os.environ.get("PLANNER_TEST_SEEDS", 150))
TOKENS = [["(a0)", "(a1)", "(a2)"], ["(b0)", "(b1)", "(b2)"]]
SUPPLIES, GAINS = ["(s0)", "(s1)", "(s2)"], ["(g0)", "(g1)", "(g2)"]
ATOMS = [*TOKENS[0], *TOKENS[1], *SUPPLIES, *GAINS]


def errands(seed):
    """Moves and tries, a few of which need or do one thing more."""
    random = Random(seed)
    flaws = random.choice([0, 0.05, 0.1, 0.25])

    def literal():
        return random.choice(["{}", "(not {})"]).format(random.choice(ATOMS))

    def condition():
        return random.choice([literal(), literal(), f"(or {literal()} {literal()})"])

    def maybe(text, chance=flaws):
        return text if random.random() < chance else ""

    def extra():
        return maybe(literal()) + maybe(f"(when {literal()} {literal()})", flaws / 3)

    actions = []
    for places in TOKENS:
        for _ in range(random.randint(2, 5)):
            old, new = random.sample(places, 2)
            needs = maybe(old, 1 - flaws) + maybe(random.choice(ATOMS), 0.4)
            actions.append((needs, f"(not {old}) {new} {extra()}"))
    for supply in SUPPLIES + random.sample(SUPPLIES, random.choice([0, 0, 1])):
        gain, spend = random.choice(GAINS), f"(not {supply})"
        lucky = f"(probabilistic 0.{random.randint(2, 8)} (and {gain} {spend} {extra()}))"
        effect = maybe(spend, 1 - flaws) + lucky + extra()
        for _ in range(random.choice([1, 1, 2])):
            needs = maybe(supply, 1 - flaws) + maybe(random.choice(ATOMS), 0.5)
            actions.append((needs, effect))
    actions = [(needs + maybe(condition()), effect) for needs, effect in actions]
    start = [*map(random.choice, TOKENS), *SUPPLIES, maybe(random.choice(ATOMS), 2 * flaws)]
    goal = [maybe(random.choice(places), 0.7) for places in TOKENS] + random.sample(GAINS, 1)
    goal += [maybe(random.choice(GAINS), 0.4), maybe(condition(), 2 * flaws)]
    return texts_of(actions, "".join(start), "".join(goal))


def texts_of(actions, start, goal):
    schemas = "".join(
        f"(:action do{number} :precondition (and {needs}) :effect (and {effect}))"
        for number, (needs, effect) in enumerate(actions)
    )
    return (
        "(define (domain d) (:requirements :adl :probabilistic-effects)"
        f"(:predicates {' '.join(ATOMS)}) {schemas})",
        f"(define (problem p) (:domain d) (:init {start}) (:goal (and {goal})))",
    )


def task_of(texts):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return parse_pddl(*texts)


def chances(options, is_goal):
    """By value iteration from below. `options` has each action's (next state, chance) pairs."""
    values, rise = {state: float(is_goal(state)) for state in options}, 1
    while rise > 1e-13:
        rise = 0
        for state in reversed(options):
            for pairs in options[state]:
                value = sum(chance * values[after] for after, chance in pairs)
                rise, values[state] = max(rise, value - values[state]), max(value, values[state])
    return values


def check_chances(task):
    """Check each state's chance, and count the actions that pruning leaves out where it is open."""
    if not all(action.has_fixed_odds for action in task.ground.actions):
        return 0
    pruning, moves = Pruning(task.ground, task.initial, Limits()), moves_of(task)
    kept = {state: pruning.kept(list(moves[state])) for state in moves}
    whole, pruned = (
        chances({s: [[x[:2] for x in moves[s][a]] for a in own[s]] for s in moves}, task.is_goal)
        for own in (moves, kept)
    )
    assert pruned == pytest.approx(whole, abs=1e-9)
    return sum(len(moves[s]) - len(kept[s]) for s in moves if pruning and 0 < whole[s] < 1)


def test_every_state_keeps_its_chance():
    counts = [check_chances(task_of(errands(seed))) for seed in range(SEEDS)]
    assert sum(map(bool, counts)) > SEEDS / 5


TRY = "(s0)", "(not (s0)) (probabilistic 0.5 (g0))"
MOVE = "(a0)", "(not (a0)) (a1)"
ONWARD = "(a1)", "(not (a1)) (a2)"
TRAPS = {  # the actions, the start and the goal
    "a gain that harms": ([TRY, ("(not (g0))", "(g1)")], "(s0)", "(g0) (g1)"),
    "a supply in an effect": ([TRY, ("", "(when (s0) (g1))")], "(s0)", "(g0) (g1)"),
    "a try that gains more later": (
        [("(s0)", "(not (s0)) (when (g1) (g0))"), ("", "(g1)")],
        "(s0)",
        "(g0)",
    ),
    "a gain that is lost": ([TRY, ("", "(not (g0)) (g1)")], "(s0)", "(g0) (g1)"),
    "a supply that is shared": ([TRY, ("(s0)", "(g1)")], "(s0)", "(g0) (g1)"),
    "a supply in a choice": ([TRY, ("(or (s0) (g1))", "(g1)")], "(s0)", "(g0) (g1)"),
    "a place that is cleared": ([MOVE, ("", "(not (a1)) (g0)")], "(a0)", "(a1) (g0)"),
    "a place that is shunned": ([MOVE, ("(not (a1))", "(g0)")], "(a0)", "(a1) (g0)"),
    "two tokens": ([MOVE, ONWARD], "(a0) (a1)", "(a1) (a2)"),
    "a move that does more": (
        [(MOVE[0], MOVE[1] + "(when (s0) (not (g0)))"), ("", "(not (s0))")],
        "(a0) (s0) (g0)",
        "(a1) (g0)",
    ),
    "a way that needs more": (
        [MOVE, ONWARD, ("(a0) (g0)", "(not (a0)) (a2)"), TRY],
        "(a0) (s0)",
        "(a2)",
    ),
}


@pytest.mark.parametrize("name", TRAPS)
def test_an_action_that_only_seems_forced_or_needless_is_left_open(name):
    check_chances(task_of(texts_of(*TRAPS[name])))


def test_every_state_with_numbers_keeps_its_chance():
    for seed in range(SEEDS // 10):
        check_chances(random_numeric_task(seed))


@pytest.mark.parametrize("options", [{}, {"strategy": "astar"}, {"strategy": "bfs"}])
def test_a_search_that_starts_anew_proves_the_oracles_chance(monkeypatch, options):
    monkeypatch.setattr(odds, "UNPRUNED_WORK", 0)
    monkeypatch.setattr(odds, "SMALL_GRAPH", 0)
    monkeypatch.setattr(listing.Listing, "take_a_head_start", lambda _: None)
    monkeypatch.setattr(listing, "FLAT", -1)
    starts, start_anew = [], odds._start_anew
    monkeypatch.setattr(odds, "_start_anew", lambda *x: starts.append(x) or start_anew(*x))
    for seed in range(SEEDS // 4):
        texts = errands(seed)
        task, oracle = task_of(texts), Oracle(*texts)
        graph = {
            state: [[(to, float(x[0])) for to, x in each.items()] for each in ways.values()]
            for state in oracle.graph
            for ways in [{} if oracle.is_goal(state) else oracle.odds(state)]
        }
        chance = chances(graph, oracle.is_goal)[oracle.initial]
        result = solve(task, guarantee="best-effort", **options)
        assert result.bounds == pytest.approx((chance, chance), rel=2e-6)
        if chance:
            assert result.optimal
            assert evaluate(task, result.plan).probability == pytest.approx(chance, rel=2e-6)
    assert len(starts) > 0


def test_parcels_and_tries_are_proved_among_very_many_states():
    """Two keys can each be tried once at 3 doors, and 20 parcels must be carried through one."""
    parcels = [f"p{n}" for n in range(20)]
    task = parse_pddl(
        """(define (domain d) (:requirements :typing :probabilistic-effects)
        (:types door key parcel)
        (:predicates (untried ?d - door ?k - key) (open ?d - door)
            (out ?p - parcel) (held ?p - parcel) (in ?p - parcel))
        (:action try :parameters (?d - door ?k - key) :precondition (untried ?d ?k)
            :effect (and (not (untried ?d ?k)) (probabilistic 0.05 (open ?d))))
        (:action take :parameters (?p - parcel) :precondition (out ?p)
            :effect (and (not (out ?p)) (held ?p)))
        (:action drop :parameters (?p - parcel) :precondition (held ?p)
            :effect (and (not (held ?p)) (out ?p)))
        (:action carry :parameters (?p - parcel ?d - door) :precondition (and (held ?p) (open ?d))
            :effect (and (not (held ?p)) (in ?p))))""",
        f"""(define (problem p) (:domain d)
        (:objects x y z - door {" ".join(parcels)} - parcel a b - key)
        (:init {"".join(f"(out {parcel})" for parcel in parcels)}
            {"".join(f"(untried {door} {key})" for door in "xyz" for key in "ab")})
        (:goal (forall (?p - parcel) (in ?p))))""",
    )
    result = solve(task, guarantee="best-effort", max_states=300_000)
    assert result.optimal
    assert result.bounds == pytest.approx((1 - 0.95**6,) * 2, rel=2e-6)

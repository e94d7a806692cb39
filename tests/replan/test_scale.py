"""Tasks with exponentially many states get small plans, for little search."""

import json

import pytest

from domains import ErraticVacuum
from planner import LimitReached, UsageError, parse_pddl, solve, verify
from planner.portfolio import replanning
from planner.portfolio.strategies import Replan
from planner.replan import tuning
from planner.replan.techniques import Techniques
from tests.support import small_pddl


def corridor(length, fall_back=False, badge=True):
    """Each step flips a lamp at random. The last door may jam, and then only a badge opens it."""
    rooms = [f"r{n}" for n in range(length + 1)]
    links = " ".join(f"(next r{n} r{n + 1})" for n in range(length))
    slip = "(and (not (at ?from)) (at r0))" if fall_back else ""
    return parse_pddl(
        f"""(define (domain corridor) (:constants {" ".join(rooms)})
          (:predicates (at ?r) (next ?a ?b) (lit ?r) (badge) (desk) (jammed) (out))
          (:action take :precondition (and (at r0) (desk)) :effect (badge))
          (:action walk :parameters (?from ?to) :precondition (and (at ?from) (next ?from ?to))
            :effect (and (oneof (lit ?from) (not (lit ?from)))
                         (oneof (and (not (at ?from)) (at ?to)) {slip})))
          (:action leave :precondition (and (at r{length}) (not (jammed)))
            :effect (oneof (out) (jammed)))
          (:action swipe :precondition (and (jammed) (badge)) :effect (out)))""",
        f"""(define (problem p) (:domain corridor)
          (:init (at r0) {"(desk)" * badge} {links}) (:goal (out)))""",
    )


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_what_does_not_matter_is_not_branched_on(guarantee):
    task = corridor(60)
    result = solve(task, guarantee=guarantee, max_states=1000)
    assert len(result.plan) == 63
    assert str(result.plan.action(task.initial)) == "(take)"
    assert result.plan.worst_cost == 63
    assert verify(task, result.plan).method == "certificate"


def test_a_loop_is_closed_without_visiting_its_states():
    task = corridor(40, fall_back=True)
    result = solve(task, max_states=2000)
    assert len(result.plan) < 100
    assert verify(task, result.plan).method == "certificate"


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_unsolvability_is_proved_without_visiting_the_states(guarantee):
    result = solve(corridor(60, badge=False), guarantee=guarantee, max_states=1000)
    assert result.status == "unsolvable"


def test_a_tower_is_built_from_below():
    blocks = [f"b{n}" for n in range(14)]
    pile = blocks[::2] + blocks[1::2]

    def tower(order):
        stacked = " ".join(f"(on {order[n + 1]} {order[n]})" for n in range(len(order) - 1))
        return f"(down {order[0]}) {stacked} (clear {order[-1]})"

    task = parse_pddl(
        """(define (domain tower) (:predicates (on ?a ?b) (down ?a) (clear ?a))
          (:action drop :parameters (?a ?b) :precondition (and (clear ?a) (on ?a ?b))
            :effect (and (down ?a) (clear ?b) (not (on ?a ?b))))
          (:action stack :parameters (?a ?b)
            :precondition (and (clear ?a) (down ?a) (clear ?b) (not (= ?a ?b)))
            :effect (oneof (and) (and (on ?a ?b) (not (down ?a)) (not (clear ?b))))))""",
        f"""(define (problem p) (:domain tower) (:objects {" ".join(blocks)})
          (:init {tower(pile)}) (:goal (and {tower(blocks)})))""",
    )
    verify(task, solve(task, max_states=3000).plan)


def test_a_limit_is_not_a_verdict():
    result = solve(corridor(60), max_states=10)
    assert (result.status, result.limit, result.plan) == ("limit", "states", None)


def test_a_problem_without_facts_is_refused():
    with pytest.raises(UsageError, match="factored"):
        solve(ErraticVacuum(), strategy="replan")


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
def test_unintended_outcomes_do_not_pile_up_when_each_step_burns_fuel(guarantee):
    jobs, levels = [f"j{n}" for n in range(12)], [f"f{n}" for n in range(25)]
    burn = "(not (fuel ?a)) (fuel ?b)"
    task = parse_pddl(
        f"""(define (domain jobs) (:types job level)
          (:predicates (fuel ?a - level) (less ?b ?a - level) (done ?j - job) (half ?j - job))
          (:action work :parameters (?j - job ?a ?b - level)
            :precondition (and (fuel ?a) (less ?b ?a) (not (done ?j)) (not (half ?j)))
            :effect (and {burn} (oneof (done ?j) (half ?j))))
          (:action finish :parameters (?j - job ?a ?b - level)
            :precondition (and (fuel ?a) (less ?b ?a) (half ?j))
            :effect (and {burn} (done ?j) (not (half ?j)))))""",
        f"""(define (problem p) (:domain jobs)
          (:objects {" ".join(jobs)} - job {" ".join(levels)} - level)
          (:init (fuel f24) {" ".join(f"(less f{n} f{n + 1})" for n in range(24))})
          (:goal (forall (?j - job) (done ?j))))""",
    )
    assert len(solve(task, guarantee=guarantee, max_states=3000).plan) < 200


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
@pytest.mark.parametrize("limit", ["memory", "time", "states"])
def test_a_limit_met_in_the_turn_for_explicit_states_ends_the_run(limit, guarantee, monkeypatch):
    """Only that search meets it here, so taking it for the end of a turn would give a plan."""

    def meet_the_limit(self, state):
        raise LimitReached(limit)

    monkeypatch.setattr(tuning, "FIRST_TURN", 0)
    monkeypatch.setattr(replanning._Greedy, "advance", meet_the_limit)
    result = solve(corridor(5), guarantee=guarantee)
    assert (result.status, result.limit) == ("limit", limit)


@pytest.mark.compiled
def test_a_long_search_for_weak_plans_does_not_starve_the_search_over_explicit_states():
    """The relaxation never runs out of charge, so each weak plan takes thousands of states."""
    cells = [(x, y) for x in range(5) for y in range(5)]
    roads = [
        f"(road c{x}{y} c{u}{v})"
        for x, y in cells
        for u, v in cells
        if abs(x - u) + abs(y - v) == 1
    ]
    sites = ["c04", "c13", "c21", "c24", "c32", "c40", "c43", "c44"]
    task = parse_pddl(
        """(define (domain rover) (:types cell level)
          (:predicates (at ?c - cell) (road ?a ?b - cell) (sun ?c - cell) (mast ?c - cell)
            (site ?c - cell) (got ?c - cell) (sent ?c - cell) (has ?e - level) (up ?e ?f - level))
          (:action go :parameters (?a ?b - cell ?e ?f - level)
            :precondition (and (at ?a) (road ?a ?b) (has ?f) (up ?e ?f))
            :effect (and (not (at ?a)) (at ?b) (not (has ?f)) (has ?e)))
          (:action drill :parameters (?a - cell ?d ?e ?f - level)
            :precondition (and (at ?a) (site ?a) (has ?f) (up ?e ?f) (up ?d ?e))
            :effect (and (got ?a) (not (has ?f)) (oneof (has ?e) (has ?d))))
          (:action send :parameters (?a ?b - cell ?e ?f - level)
            :precondition (and (at ?a) (mast ?a) (got ?b) (has ?f) (up ?e ?f))
            :effect (and (not (has ?f)) (has ?e) (oneof (sent ?b) (and))))
          (:action charge :parameters (?a - cell ?e ?f - level)
            :precondition (and (at ?a) (sun ?a) (has ?e) (up ?e ?f))
            :effect (oneof (and) (and (not (has ?e)) (has ?f)))))""",
        f"""(define (problem p) (:domain rover)
          (:objects {" ".join(f"c{x}{y}" for x, y in cells)} - cell
            {" ".join(f"e{n}" for n in range(17))} - level)
          (:init (at c00) (sun c00) (sun c23) (mast c11) (has e16) {" ".join(roads)}
            {" ".join(f"(site {c})" for c in sites)}
            {" ".join(f"(up e{n} e{n + 1})" for n in range(16))})
          (:goal (and {" ".join(f"(sent {c})" for c in sites)})))""",
    )
    unaided = Replan(Techniques(explicit_states=False, landmarks=False))
    alone = solve(task, strategy=unaided, max_states=50_000)
    assert alone.status == "limit"
    together = solve(task, strategy=Replan(Techniques(landmarks=False)), max_states=50_000)
    assert verify(task, together.plan).method == "certificate"


def without(technique):
    return Replan(Techniques(improvement=False, **{technique: False}))


def test_of_two_actions_for_one_step_it_takes_that_with_the_milder_failure():
    steps = [
        f"""(:action {name} :parameters (?a ?b) :precondition (and (at ?a) (next ?a ?b))
          :effect (oneof (and (not (at ?a)) (at ?b)) {slip}))"""
        for name, slip in [("leap", "(and (not (at ?a)) (fallen ?a))"), ("step", "(and)")]
    ]
    task = small_pddl.task(
        f"""(:predicates (at ?a) (fallen ?a) (next ?a ?b)) {" ".join(steps)}
        (:action rise :parameters (?a) :precondition (fallen ?a)
          :effect (and (not (fallen ?a)) (at ?a)))""",
        small_pddl.objects(6),
        "(at o0) " + " ".join(f"(next o{n} o{n + 1})" for n in range(5)),
        "(at o5)",
    )
    assert len(solve(task).plan) == 5
    assert len(solve(task, strategy=without("equivalents")).plan) == 10


def test_a_dialogue_in_which_the_world_picks_the_question_gets_a_prp_policy(monkeypatch, tmp_path):
    slots = [f"s{n}" for n in range(9)]
    task = small_pddl.task(
        f"""(:constants {" ".join(slots)}) (:predicates (idle) (raised ?s) (known ?s) (done))
        (:action listen :precondition (idle)
          :effect (and (not (idle)) (oneof (done) {" ".join(f"(raised {s})" for s in slots)})))
        (:action ask :parameters (?s) :precondition (and (raised ?s) (not (known ?s)))
          :effect (and (known ?s) (not (raised ?s)) (idle)))
        (:action skip :parameters (?s) :precondition (and (raised ?s) (known ?s))
          :effect (and (not (raised ?s)) (idle)))""",
        init="(idle)",
        goal="(done)",
    )
    monkeypatch.setattr(tuning, "FIRST_PRP_TURN", 50)
    monkeypatch.setattr(tuning, "MOST_ADOPTED", 100)
    plan = solve(task).plan
    assert verify(task, plan).states == 2**9 * 11
    plan.save(tmp_path / "plan.json")
    assert len(json.loads((tmp_path / "plan.json").read_text())["rules"]) == 1 + 2 * 9

"""Forms whose meaning is easy to get wrong, a kind at a time."""

import pytest

from planner import PddlError, PddlWarning, solve
from planner.pddl.grounding.joins import Join
from tests.support.small_pddl import objects, task

METRIC = "(:metric minimize (total-cost))"
BOATS = "(:types ferry canoe - boat) (:constants gull - ferry reed - canoe rock)"


def applicable(loaded, state=None):
    return [action.name for action in loaded.actions(state or loaded.initial)]


@pytest.mark.parametrize(
    ("test", "wanted"),
    [
        ("(ferry ?x)", "gull"),
        ("(boat ?x)", "gull reed"),
        ("(object ?x)", "gull reed rock"),
        ("(not (ferry ?x))", "reed rock"),
        ("(exists (?y) (and (= ?x ?y) (imply (boat ?y) (canoe ?y))))", "reed rock"),
    ],
)
@pytest.mark.parametrize(
    "use",
    [
        "(:action a :parameters (?x) :precondition {} :effect (p ?x))",
        "(:action a :effect (forall (?x) (when {} (p ?x))))",
        "(:derived (d ?x) {}) (:action a :parameters (?x) :precondition (d ?x) :effect (p ?x))",
    ],
)
def test_a_type_as_a_predicate_holds_for_its_objects(use, test, wanted):
    with pytest.warns(PddlWarning, match="tests for that type"):
        loaded = task(f"{BOATS} (:predicates (p ?x)) {use.format(test)}", strict=False)
    reached = [after for _, [(after, _)] in loaded.successors(loaded.initial)]
    assert " ".join(map(loaded.describe, reached)) == " ".join(f"(p {x})" for x in wanted.split())


def test_a_predicate_that_is_declared_or_changed_is_no_type():
    loaded = task(f"{BOATS} (:predicates (ferry ?x))", goal="(ferry gull)")
    assert not loaded.is_goal(loaded.initial)
    with pytest.warns(PddlWarning):
        loaded = task(
            f"{BOATS} (:action a :effect (ferry reed))", "", "", "(ferry gull)", strict=False
        )
    assert solve(loaded).status == "unsolvable"


@pytest.mark.parametrize(
    ("test", "wanted"),
    [
        ("(< (f ?x) 2)", "0"),
        ("(not (< (f ?x) 2))", "12"),
        ("(<= (f ?x) two)", "01"),
        ("(= (* 0.1 (f ?x)) (+ 0.1 0.2))", "2"),
        ("(!= (f ?x) (two))", "02"),
        ("(>= (- (f ?x)) (- 1 (/ 6 2)))", "01"),
        ("(and (> (f ?x) 1) (> (/ 3 (- (f ?x) 1)) 2))", "1"),
        ("(or (= ?x o3) (exists (?y) (> (f ?y) (f ?x))))", "013"),
        ("(> 1 2)", ""),
    ],
)
def test_static_numbers_are_compared_exactly_and_no_value_fails_both_ways(test, wanted):
    loaded = task(
        f"(:functions (f ?x) (two)) (:action a :parameters (?x) :precondition {test})",
        objects(4),
        "(= (f o0) 1) (= (f o1) 2) (= (f o2) 3) (= (two) 2)",
    )
    assert applicable(loaded) == [f"(a o{digit})" for digit in wanted]


def test_a_goal_quotes_the_comparison_that_fails():
    loaded = task("(:functions (f ?x))", objects(1), "(= (f o0) 1)", "(forall (?x) (> (f ?x) 1))")
    assert loaded.ground.facts == ("(> (f o0) 1)",)


@pytest.mark.parametrize(
    "numeral",
    [
        "1e999",
        "9" * 5000,
        "1/0",
        "1e99999999999",
        "nan",
        "inf",
        f"(* {'1e999 ' * 5000})",
        "(/ 1 0)",
    ],
    ids=lambda text: text[:12],
)
@pytest.mark.parametrize(
    "effect",
    [
        "(increase (total-cost) {})",
        "(probabilistic {} (p))",
        "(when (< {} 1) (p))",
        "(when (< (f) 1) (p))",
    ],
)
def test_an_absurd_number_is_refused_with_its_place(effect, numeral):
    domain = f"(:predicates (p)) (:functions (f)) (:action a :effect {effect.format(numeral)})"
    with pytest.raises(PddlError, match=r"^<\w+>:1:\d+: "):
        task(domain, METRIC, f"(= (f) {numeral})" if "(f)" in effect else "")


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ("(:fairness :a (a))", "fairness assumptions are not supported"),
        ("(:domain-variables x)", "not supported"),
        ("(:weather wet)", "not supported"),
        ("(:action a :maintain (p))", "not supported"),
        ("(:action a :effect (probabilistic (0.1 0.2) (p)))", "interval probabilities"),
        ("(:action a :effect (probabilistic (0.6 (p)) (0.4 (and))))", "stands in brackets"),
        ("(:action a :effect (probabilistic (0.6) (p)))", "stands in brackets"),
        ("(:action a :effect (nondet (p)))", r"oneof.* not supported \(found 'nondet'\)$"),
    ],
)
def test_what_would_change_the_meaning_is_refused(section, cause):
    with pytest.raises(PddlError, match=cause):
        task(f"(:predicates (p)) (:functions (total-cost) (reward)) {section}")


def test_timeless_literals_hold_whatever_is_done():
    loaded = task(
        """(:predicates (p) (q) (r)) (:timeless (p) (not (q)))
        (:action a :effect (and (not (p)) (q) (r)))"""
    )
    assert (loaded.ground.facts, loaded.ground.static) == (("(r)",), {"(p)"})


@pytest.mark.parametrize(
    ("head", "wanted"),
    [
        ("?x ?x - boat", {"gull gull", "reed reed"}),
        ("?x - boat ?x - ferry", {"gull gull"}),
        ("rock ?x - boat", {"rock gull", "rock reed"}),
        ("reed rock", {"reed rock"}),
    ],
)
def test_a_derived_head_may_have_constants_and_repeats(head, wanted):
    loaded = task(f"{BOATS} (:derived (d {head}) (and))")
    assert loaded.ground.static == {f"(d {pair})" for pair in wanted}


@pytest.mark.parametrize(
    ("effect", "applies_at_first"),
    [
        ("(oneof (and) {})", False),
        ("(forall (?y) {})", False),
        ("(when (wet) {})", True),
        ("(when (and (wet) (cold)) {})", True),
    ],
)
def test_an_action_does_not_apply_where_it_would_pay_a_cost_without_a_value(
    effect, applies_at_first
):
    effect = effect.format("(increase (total-cost) (* 2 (f ?x)))")
    with pytest.warns(PddlWarning, match=r"\(f o1\) has no value"):
        loaded = task(
            f"""(:predicates (wet) (cold)) (:functions (f ?x))
            (:action a :parameters (?x) :effect {effect})
            (:action rain :effect (and (wet) (cold)))""",
            objects(2) + METRIC,
            "(= (f o0) 1)",
            strict=False,
        )
    assert ("(a o1)" in applicable(loaded)) == applies_at_first
    assert applicable(loaded, loaded.state_of("(wet) (cold)")) == ["(a o0)", "(rain)"]
    assert [action.index for action in loaded.ground.actions][-1] == len(loaded.ground.actions) - 1


@pytest.mark.parametrize(
    ("before", "effect", "count"),
    [
        ("(forall (?x) (p ?x))", "(oneof (p ?x) (and))", 1),
        ("(and)", "(and (p ?x) (oneof (not (p ?x)) (and)))", 1),
        ("(and)", "(oneof (when (p ?x) (p ?x)) (and))", 1),
        ("(and)", "(when (p ?x) (probabilistic 0.1 (alarm)))", 2),
    ],
)
def test_choices_that_change_nothing_more_do_not_multiply(before, effect, count):
    loaded = task(
        f"""(:predicates (p ?x) (alarm))
        (:action a :precondition {before} :effect (forall (?x) {effect}))
        (:action flip :parameters (?x) :effect (oneof (p ?x) (not (p ?x))))""",
        objects(30),
    )
    assert len(loaded.action_named("a").outcomes) == count


def test_two_chances_about_one_fact_need_two_outcomes():
    loaded = task(
        """(:predicates (p ?x)) (:action a :effect (forall (?x) (and
        (probabilistic 0.3 (not (p ?x))) (probabilistic 0.1 (when (not (p ?x)) (p ?x))))))""",
        objects(9),
    )
    assert len(loaded.action_named("a").outcomes) == 2**9


def test_choices_multiply_only_as_they_do_in_states_that_occur():
    links = " ".join(f"(link o{i} o{i + 1})" for i in range(19))
    loaded = task(
        """(:predicates (at ?x) (link ?x ?y))
        (:action slide :effect (forall (?x ?y) (when (and (at ?x) (link ?x ?y))
          (oneof (and (not (at ?x)) (at ?y)) (and)))))""",
        objects(20),
        f"(at o0) (at o1) {links}",
        "(at o19)",
    )
    assert len(loaded.action_named("slide").outcomes) < 200
    assert solve(loaded).status == "solved"


@pytest.mark.parametrize(
    "step", ["(or (link ?x ?y) (link ?y ?x))", "(exists (?z) (and (link ?x ?z) (= ?z ?y)))"]
)
def test_a_recursive_definition_does_not_try_every_pair(monkeypatch, step):
    rows, run = [], Join.run
    monkeypatch.setattr(Join, "run", lambda *given: rows.extend(found := run(*given)) or found)
    loaded = task(
        f"""(:predicates (link ?x ?y) (on ?x)) (:action a :effect (on o0))
        (:derived (lit ?y) (or (on ?y) (exists (?x) (and (lit ?x) {step}))))""",
        objects(200),
        " ".join(f"(link o{i} o{i + 1})" for i in range(199)),
        "(lit o199)",
    )
    assert loaded.is_goal(loaded.state_of("(on o0)"))
    assert 200 < len(rows) < 30 * 200

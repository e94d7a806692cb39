"""The size and shape of ground tasks. Their meaning is checked in test_random_tasks."""

import itertools

import pytest

from planner import LimitReached, Limits, PddlError, load_pddl, parse_pddl
from planner.pddl.grounding import effects, joins, reachability
from planner.pddl.reading import tokens
from tests.support.small_pddl import objects, task, texts

METRIC = "(:metric minimize (total-cost))"


def chain(count):
    return " ".join(f"(link o{i} o{i + 1})" for i in range(count - 1))


def action_names(loaded):
    return [action.name for action in loaded.ground.actions]


def test_static_and_unreachable_facts_and_impossible_actions_are_dropped():
    loaded = task(
        """(:predicates (at ?x) (link ?x ?y) (lit) (ghost) (scared))
        (:action go :parameters (?x ?y) :precondition (and (at ?x) (link ?x ?y))
          :effect (and (not (at ?x)) (at ?y) (lit)))
        (:action haunt :precondition (not (lit)) :effect (ghost))
        (:action scream :precondition (ghost) :effect (scared))""",
        objects(4),
        f"(at o1) (lit) {chain(4)}",
    )
    assert loaded.ground.facts == ("(at o1)", "(at o2)", "(at o3)")
    assert loaded.ground.static == {"(lit)", "(link o0 o1)", "(link o1 o2)", "(link o2 o3)"}
    assert action_names(loaded) == ["(go o1 o2)", "(go o2 o3)"]


def test_derived_facts_that_never_change_are_static():
    loaded = task(
        """(:predicates (link ?x ?y) (done))
        (:derived (path ?x ?y)
          (or (link ?x ?y) (exists (?z) (and (link ?x ?z) (path ?z ?y)))))
        (:action jump :parameters (?x) :precondition (not (path o0 ?x)) :effect (done))""",
        objects(4),
        chain(4),
    )
    assert (loaded.ground.facts, loaded.ground.strata) == (("(done)",), ())
    assert "(path o0 o3)" in loaded.ground.static
    assert action_names(loaded) == ["(jump o0)"]


@pytest.mark.parametrize(
    "step",
    [
        "(link {} {})",
        "(or (link {0} {1}) (and (link {1} {0}) (not (= {1} {1}))))",
        "(exists (?m) (and (link {} ?m) (= ?m {})))",
    ],
)
def test_parameter_tuples_are_never_enumerated(step):
    variables = [f"?v{i}" for i in range(8)]
    steps = " ".join(step.format(*pair) for pair in itertools.pairwise(variables))
    loaded = task(
        f"""(:predicates (link ?x ?y) (done)) (:action leap :parameters ({" ".join(variables)})
        :precondition (and {steps}) :effect (done))""",
        objects(100),
        chain(100),
    )
    assert len(loaded.ground.actions) == 93


def test_quantified_tuples_are_never_enumerated():
    guard = "(and (link ?x ?a) (link ?a ?b) (link ?b ?c) (link ?c ?d))"
    loaded = task(
        f"""(:predicates (link ?x ?y) (wet ?x)) (:action spray :parameters (?x)
        :precondition (forall (?a ?b ?c ?d) (imply {guard} (not (wet ?d))))
        :effect (forall (?a ?b ?c ?d) (when {guard} (wet ?d))))""",
        objects(100),
        chain(100),
    )
    action = loaded.action_named("(spray o1)")
    wet = loaded.ground.facts.index("(wet o5)")
    assert (action.precondition, action.outcomes[0].adds) == ((2 * wet + 1,), (wet,))


def test_a_disjunction_is_one_shared_fact_and_splits_no_action():
    test = "(forall (?y) (or (p ?y) (q ?y)))"
    loaded = task(
        f"""(:predicates (p ?x) (q ?x) (done))
        (:action set :parameters (?x) :effect (oneof (p ?x) (q ?x)))
        (:action end :precondition {test} :effect (done))""",
        objects(40),
        goal=test,
    )
    ground = loaded.ground
    assert len(ground.facts) - ground.named_count == 40
    assert [action.precondition for action in loaded.actions_named("end")] == [ground.goal]


def test_equal_outcomes_merge_at_the_larger_cost_and_keep_their_order():
    for quantified in ("", "(forall (?x) (and))"):
        loaded = task(
            f"""(:predicates (a) (b)) (:action toss :effect (and {quantified}
            (oneof (b) (a) (and (b) (not (b)) (increase (total-cost) 2)))))""",
            METRIC,
        )
        outcomes = loaded.ground.actions[0].outcomes
        assert [(outcome.adds, outcome.cost) for outcome in outcomes] == [((1,), 2), ((0,), 0)]
    repeats = task(f"(:predicates (a) (b)) (:action toss :effect (and {'(oneof (a) (b))' * 50}))")
    assert len(repeats.ground.actions[0].outcomes) == 3


SLIDE = """(:predicates (at ?x) (link ?x ?y) (hurt))
    (:action slide :effect (forall (?x ?y) (when (and (at ?x) (link ?x ?y))
      (oneof (and (not (at ?x)) (at ?y)) (hurt) (and)))))"""
MOVES = {
    "step": ":parameters (?x ?y) :precondition (at ?x) :effect (and (not (at ?x)) (at ?y))",
    "reset": ":effect (and (forall (?x) (not (at ?x))) (at o0))",
    "copy": ":parameters (?x ?y) :precondition (at ?x) :effect (at ?y)",
    "split": ":precondition (at o0) :effect (and (not (at o0)) (at o1) (at o2))",
}


@pytest.mark.parametrize("move", ["step", "reset"])
def test_choices_under_exclusive_conditions_share_one_throw(move):
    loaded = task(f"{SLIDE} (:action {move} {MOVES[move]})", objects(30), f"(at o0) {chain(30)}")
    assert len(loaded.action_named("slide").outcomes) == 3


@pytest.mark.parametrize(("move", "more"), [("copy", ""), ("split", ""), ("step", "(at o2)")])
def test_choices_stay_independent_where_two_conditions_can_hold(move, more):
    init = f"(at o0) {more} {chain(4)}"
    loaded = task(f"{SLIDE} (:action {move} {MOVES[move]})", objects(4), init)
    assert len(loaded.action_named("slide").outcomes) == 27


def test_a_position_can_be_several_predicates_and_be_one_of_many():
    cases = " ".join(f"(when (s{i}) (oneof (and (not (s{i})) (s{i + 1})) ()))" for i in range(30))
    predicates = " ".join(f"(s{i})" for i in range(31))
    loaded = task(f"(:predicates {predicates}) (:action a :effect (and {cases}))", init="(s0)")
    assert len(loaded.ground.actions[0].outcomes) == 2
    loaded = task(
        """(:types car) (:predicates (at ?c ?x) (link ?x ?y))
        (:action roll :effect (forall (?c - car ?x ?y) (when (and (at ?c ?x) (link ?x ?y))
          (oneof (and (not (at ?c ?x)) (at ?c ?y)) (and)))))""",
        f"{objects(20)} (:objects red blue - car)",
        f"(at red o0) (at blue o0) {chain(20)}",
    )
    assert len(loaded.ground.actions[0].outcomes) == 4


def test_a_join_that_grows_large_is_ordered_anew(monkeypatch):
    monkeypatch.setattr(joins, "MAX_GROUND_ACTIONS", 30_000)
    loaded = task(
        """(:predicates (at ?a) (near ?a ?b) (row ?a ?b ?c ?d) (seen ?d))
        (:action a :parameters (?a ?b ?c ?d) :effect (seen ?d)
          :precondition (and (at ?a) (near ?a ?b) (near ?a ?c) (near ?a ?d) (row ?a ?b ?c ?d)))""",
        objects(60),
        " ".join(f"(at o{i}) (near o{i} o{j})" for i in range(60) for j in range(60))
        + " ".join(f"(row o{i} o{j} o1 o2)" for i in range(60) for j in range(2)),
        whole=True,
    )
    assert len(loaded.ground.actions) == 120


def priced(amount, init=""):
    domain = f"(:functions (f)) (:action a :effect (and {amount}))".replace("+=", "increase")
    return task(domain, METRIC, init).ground.actions[0].outcomes[0].cost


def test_costs_are_exact_until_the_end():
    assert repr(priced("(+= (total-cost) 0.1)" * 10)) == "1"
    assert repr(priced("(+= total-cost (f))", "(= (f) 2.0)")) == "2"
    assert priced("(+= (total-cost) (/ (+ 1 (* 2 (f))) (- 3 1)))", "(= (f) 3)") == 3.5


@pytest.mark.parametrize(
    ("amount", "cause"),
    [
        ("-1", "negative"),
        ("1e300", "above the limit"),
        ("(/ 1 0)", "zero"),
        ("nan", "a number"),
    ],
)
def test_a_bad_cost_is_refused(amount, cause):
    with pytest.raises(PddlError, match=cause):
        priced(f"(+= (total-cost) {amount})")


def test_long_and_deep_formulas_need_no_deep_stack():
    size = 3000
    atoms = " ".join(f"(p{i} ?x)" for i in range(size))
    nested = "(and (p1 ?x) " * size + ")" * size
    alternating = "(and (p1 ?x) (or (p2 ?x) " * 99 + "(p3 ?x)" + "))" * 99
    effect = "(when (p1 ?x) (oneof (p2 ?x) " * 99 + "(not (p3 ?x))" + "))" * 99
    loaded = task(
        f"""(:predicates {atoms}) (:action all :parameters (?x) :effect (and {atoms}))
        (:action end :parameters (?x) :precondition (and {atoms} {nested} {alternating})
          :effect {effect})""",
        objects(1),
    )
    [after] = loaded.results(loaded.initial, loaded.action_named("all o0"))
    assert [len(results) for _, results in loaded.successors(after)] == [1, 2]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (":precondition " + "(and " * 50_000 + ")" * 50_000, "brackets are nested"),
        (":precondition " + "(and (or " * 200 + "))" * 200, "formulas are nested"),
        (":effect " + "(when (and) " * 300 + "(and)" + ")" * 300, "formulas are nested"),
        (f":parameters ({' '.join(f'?v{i}' for i in range(300))})", "more variables"),
        (":parameters (?a ?b ?c ?d ?e ?f ?g ?h)", "5,000,000 ground actions"),
        (":effect (forall (?a ?b ?c ?d ?e) (when (not (p ?a)) (p ?b)))", "this 'forall'"),
        (":effect (forall (?x) (oneof (p ?x) (and)))", "100,000 outcomes"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_too_large_is_refused(action, cause):
    with pytest.raises(PddlError, match=f"<domain>:1:.*{cause}"):
        task(f"(:predicates (p ?x)) (:action a {action})", objects(40), whole=True)


def test_what_is_too_large_after_narrowing_is_refused():
    action = "(:action a :parameters (?a ?b ?c ?d ?e) :effect (p ?a ?b ?c ?d ?e))"
    goal = "(exists (?a ?b ?c ?d ?e) (p ?a ?b ?c ?d ?e))"
    with pytest.raises(PddlError, match="5,000,000 ground actions"):
        task(f"(:predicates (p ?a ?b ?c ?d ?e)) {action}", objects(40), goal=goal)


def test_nested_quantifiers_are_counted_together():
    goal = "".join(f"(forall (?{x}) " for x in "abcde") + "(or (p ?a ?b ?c ?d ?e) (q)))))))"
    with pytest.raises(PddlError, match="this 'forall' passes the limit"):
        task("(:predicates (p ?a ?b ?c ?d ?e) (q))", objects(100), goal=goal)


def test_the_outcomes_of_all_actions_are_counted_before_they_are_made():
    effect = "(forall (?x) (oneof (p ?x) (not (p ?x))))"
    domain = f"(:predicates (p ?x)) (:action a :parameters (?a ?b) :effect {effect})"
    with pytest.raises(PddlError, match="outcomes in all"):
        task(domain, objects(16), limits=Limits(time_limit=20))


def test_actions_count_toward_one_limit_across_schemas(monkeypatch):
    monkeypatch.setattr(reachability, "MAX_GROUND_ACTIONS", 15)
    with pytest.raises(PddlError, match="the action 'b' passes the limit"):
        task("(:action a :parameters (?x)) (:action b :parameters (?x))", objects(10))


@pytest.mark.parametrize("limit", ["MAX_OUTCOMES", "MAX_TOTAL_OUTCOMES"])
def test_outcomes_that_overlap_are_counted_too(monkeypatch, limit):
    monkeypatch.setattr(effects, limit, 10)
    with pytest.raises(PddlError, match="limit of 10 outcomes"):
        task(
            "(:predicates (p ?x)) (:action a :effect (forall (?x ?y) (oneof (p ?x) ())))",
            objects(5),
        )


def test_a_file_that_is_too_large_is_not_read(tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(tokens.MAX_FILE_BYTES + 1)
    with pytest.raises(PddlError, match="larger than the limit"):
        load_pddl(tmp_path / "large")


def test_limits_hold_while_reading_and_grounding():
    large = texts("(:action a :parameters (?a ?b ?c ?d))", objects(45))
    for seconds in (0, 0.05):
        with pytest.raises(LimitReached, match="time"):
            parse_pddl(*large, limits=Limits(time_limit=seconds), whole=True)


def test_work_in_batches_gives_the_same_task(monkeypatch):
    arguments = (f"{SLIDE} (:action step {MOVES['step']})", objects(12), f"(at o0) {chain(12)}")
    whole = task(*arguments).fingerprint
    monkeypatch.setattr(joins, "_BATCH", 5)
    assert task(*arguments).fingerprint == whole

"""A model takes numpy's values as Python's own, and chances as they were meant."""

from fractions import Fraction

import pytest

from planner import Model, ModelError, Outcome, solve

numpy = pytest.importorskip("numpy")


@pytest.mark.parametrize("kind", [numpy.uint8, numpy.int8, numpy.uint64])
@pytest.mark.parametrize(
    "goal",
    [
        lambda level, n: level - 2 > 0,
        lambda level, n: level - n(2) > n(0),
        lambda level, n: n(2) - level < 0,
        lambda level, n: n(2) < level,
        lambda level, n: level * n(100) > 250,
        lambda level, n: -level == -3,
    ],
)
def test_numpy_numbers_do_not_wrap_round(kind, goal):
    model = Model()
    level = model.variable("level", numpy.arange(4, dtype=kind), kind(0))
    model.action("fill", when=level < kind(3), effect={level: level + kind(1)}, cost=kind(100))
    task = model.task(goal(level, kind))
    plan = solve(task).plan
    assert (plan.depth, plan.worst_cost) == (3, 300)
    assert type(task.values(task.initial)["level"]) is int
    assert plan.action({"level": kind(1)}) == "fill"
    assert solve(task.replace(initial={"level": kind(2)})).plan.depth == 1


def test_numpy_flags_and_text_are_plain():
    model = Model()
    lit = model.variable("lit", numpy.array([True, False]), numpy.False_)
    at = model.variable("at", numpy.array(["hall", "attic"]), "hall")
    model.action("climb", when=~lit, effect={lit: numpy.True_, at: numpy.str_("attic")})
    task = model.task(lit & (at == "attic"))
    assert solve(task).plan.depth == 1
    assert repr(task.values(task.initial)) == "{'lit': False, 'at': 'hall'}"


def flight(*chances):
    """The last outcome is a crash."""
    model = Model()
    end = model.variable("end", ["none", "safe", "crash"], "none")
    ways = {f"way {n}": Outcome({end: "safe"}, chance=p) for n, p in enumerate(chances[:-1])}
    ways["crash"] = Outcome({end: "crash"}, chance=chances[-1])
    model.action("fly", when=end == "none", outcomes=ways)
    return model.task(end == "safe")


@pytest.mark.parametrize(
    ("chances", "risk"),
    [
        ((0.9999999, None), 1e-7),
        ((1 - 1e-12, None), 1e-12),
        ((1 - Fraction(1, 10**30), None), 1e-30),
        ((0.5, 0.5, 1e-20), 1e-20),
        ((0.8, 0.2, 1 - 0.8 - 0.2), 0),
        ((0.7, 0.3, 1 - 0.7 - 0.3), 0),
        ((numpy.float32(0.9), numpy.float32(0.1), numpy.uint8(0)), 0),
    ],
)
def test_a_rare_outcome_counts_and_a_residue_of_rounding_does_not(chances, risk):
    task = flight(*chances)
    [action] = task.ground.actions
    crashes = [outcome.chance for outcome in action.outcomes if outcome.label == "crash"]
    assert sum(crashes) == pytest.approx(risk, rel=1e-3, abs=0)
    assert solve(task).status == ("unsolvable" if risk else "solved")


@pytest.mark.parametrize("chances", [(0.7, 0.3, None), (1, None), (0.5, 0.4), (1.1, -0.1)])
def test_chances_that_do_not_add_up_are_refused(chances):
    with pytest.raises(ModelError, match="chance"):
        flight(*chances)


@pytest.mark.parametrize(
    ("chances", "assumed"), [((None, None), True), ((0.5, None, None), True), ((0.5, None), False)]
)
def test_odds_are_assumed_where_several_outcomes_share_the_rest(chances, assumed):
    task = flight(*chances).replace(goal=[])
    assert task.assumes_odds == assumed

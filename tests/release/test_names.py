"""The names that docs/api.md listed in the last release. No other name is promised."""

import importlib
import inspect

import pytest

import planner
from domains import ErraticVacuum, SlipperyVacuum, TicTacToe

EXPORTS = {
    "planner": """
        Problem Model Variable Condition Outcome check_problem BeliefProblem load_pddl parse_pddl
        Task solve Result Status Guarantee Stats FrontierSearch process_effects Strategy Limits
        Plan verify evaluate load_plan Executor Game Player check_game decide Decision GameStats
        StopReason AlphaBeta match MatchOutcome WeightedFeatures as_problem WAIT Cursor Moves
        MonteCarlo PlannerError UsageError ModelError PddlError PddlWarning InvalidPlan WrongTask
        GoalReached StateNotCovered GaveUp LimitReached MissingExtra require_extra""",
    "domains": """
        ErraticVacuum Vacuum SlipperyVacuum SensorlessVacuum SensingVacuum SlipperyGrid
        TriangleTireworld GraphProblem TreeGame TicTacToe Nim Pig ConnectFour Backgammon
        BackgammonState Chess ChessState OpenSpielGame""",
    "planner.learn": """
        train load_predictor Predictor Encoding ChessEncoding Example PgnFile Progress
        TrainingReport replay""",
    "domains.fixtures": """
        KnownProblem erratic_vacuum known_belief_problem known_problem slippery_grid
        slippery_vacuum triangle_tireworld vacuum""",
    "planner.unified": "Engine",
}
NEEDS = {"planner.learn": "torch", "planner.unified": "unified_planning", "domains": "chess"}

PARAMETERS = {
    "BeliefProblem": "problem initial percept",
    "load_pddl": "domain problem",
    "solve": """problem strategy guarantee objective tolerance heuristic time_limit max_states
        memory_limit progress keep_graph trace""",
    "FrontierSearch": "priority",
    "process_effects": "signals collector threads",
    "verify": "problem plan",
    "evaluate": "problem plan runs seed",
    "load_plan": "path problem",
    "Executor": "plan problem replan",
    "decide": "game state algorithm depth time_limit simulations seed",
    "match": "game first second games opening_plies seed",
    "as_problem": "game state player at_least",
}


def missing(owner, names):
    return [name for name in names.split() if not hasattr(owner, name)]


@pytest.mark.parametrize("module", EXPORTS)
def test_a_listed_name_is_exported(module):
    if module in NEEDS:
        pytest.importorskip(NEEDS[module])
    assert missing(importlib.import_module(module), EXPORTS[module]) == []


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_listed_parameter_is_taken(name):
    assert set(PARAMETERS[name].split()) <= set(
        inspect.signature(getattr(planner, name)).parameters
    )


def test_a_listed_member_is_there():
    result, slippery = planner.solve(ErraticVacuum(), trace=True), SlipperyVacuum()
    evaluation = planner.evaluate(slippery, planner.solve(slippery, guarantee="strong-cyclic").plan)
    decision = planner.decide(TicTacToe(), depth=1, trace=True)
    for owner, names in [
        (result, "status plan guarantee optimal objective bounds limit stats graph trace"),
        (result, "explain summary"),
        (result.stats, "expanded generated seconds best"),
        (result.trace, "events truncated save to_html to_text to_dot step"),
        (decision.trace, "events truncated save to_html to_text to_dot step"),
        (result.plan, "action objective worst_cost depth to_text to_list save to_dot to_pydot"),
        (result.plan, "to_networkx to_json to_html to_python to_sas_plan"),
        (evaluation, "probability expected_cost method error quantile"),
        (planner.Executor, "step start observe update"),
        (decision, "action value exact line values plies_to_end stats stop_reason trace"),
    ]:
        assert missing(owner, names) == []

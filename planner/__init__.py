"""Conditional plans for actions with several outcomes, and games as a special case."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from planner.beliefs import BeliefProblem as BeliefProblem
    from planner.errors import GoalReached as GoalReached
    from planner.errors import InvalidPlan as InvalidPlan
    from planner.errors import LimitReached as LimitReached
    from planner.errors import ModelError as ModelError
    from planner.errors import PlannerError as PlannerError
    from planner.errors import StateNotCovered as StateNotCovered
    from planner.errors import UsageError as UsageError
    from planner.extras import MissingExtra as MissingExtra
    from planner.extras import require_extra as require_extra
    from planner.games.as_problem import WAIT as WAIT
    from planner.games.as_problem import as_problem as as_problem
    from planner.games.conformance import check_game as check_game
    from planner.games.decide import decide as decide
    from planner.games.decision import Decision as Decision
    from planner.games.decision import GameStats as GameStats
    from planner.games.decision import StopReason as StopReason
    from planner.games.features import WeightedFeatures as WeightedFeatures
    from planner.games.mcts import MonteCarlo as MonteCarlo
    from planner.limits import Limits as Limits
    from planner.limits import Stats as Stats
    from planner.model.cursor import Cursor as Cursor
    from planner.model.cursor import Moves as Moves
    from planner.model.game import Game as Game
    from planner.model.game import Player as Player
    from planner.model.problem import Guarantee as Guarantee
    from planner.model.problem import Problem as Problem
    from planner.pddl.errors import PddlError as PddlError
    from planner.pddl.errors import PddlWarning as PddlWarning
    from planner.pddl.loading import load_pddl as load_pddl
    from planner.pddl.loading import parse_pddl as parse_pddl
    from planner.pddl.task import Task as Task
    from planner.plans.executor import Executor as Executor
    from planner.plans.loading import WrongTask as WrongTask
    from planner.plans.loading import load_plan as load_plan
    from planner.plans.plan import Plan as Plan
    from planner.plans.verification import verify as verify
    from planner.search.conformance import check_problem as check_problem
    from planner.search.result import Result as Result
    from planner.search.result import Status as Status
    from planner.search.strategies import FrontierSearch as FrontierSearch
    from planner.search.strategy import Strategy as Strategy
    from planner.solving import solve as solve

__version__ = "0.2.0"

# Names load on first use, so that a short run imports only what it needs.
_HOMES = {
    "BeliefProblem": "beliefs",
    "Cursor": "model.cursor",
    "Decision": "games.decision",
    "Executor": "plans.executor",
    "FrontierSearch": "search.strategies",
    "Game": "model.game",
    "GameStats": "games.decision",
    "GoalReached": "errors",
    "Guarantee": "model.problem",
    "InvalidPlan": "errors",
    "LimitReached": "errors",
    "Limits": "limits",
    "MissingExtra": "extras",
    "ModelError": "errors",
    "MonteCarlo": "games.mcts",
    "Moves": "model.cursor",
    "PddlError": "pddl.errors",
    "PddlWarning": "pddl.errors",
    "Plan": "plans.plan",
    "PlannerError": "errors",
    "Player": "model.game",
    "Problem": "model.problem",
    "Result": "search.result",
    "StateNotCovered": "errors",
    "Stats": "limits",
    "Status": "search.result",
    "StopReason": "games.decision",
    "Strategy": "search.strategy",
    "Task": "pddl.task",
    "UsageError": "errors",
    "WAIT": "games.as_problem",
    "WeightedFeatures": "games.features",
    "WrongTask": "plans.loading",
    "as_problem": "games.as_problem",
    "check_game": "games.conformance",
    "check_problem": "search.conformance",
    "decide": "games.decide",
    "load_pddl": "pddl.loading",
    "load_plan": "plans.loading",
    "parse_pddl": "pddl.loading",
    "require_extra": "extras",
    "solve": "solving",
    "verify": "plans.verification",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'planner' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"planner.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__

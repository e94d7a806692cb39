"""Conditional plans for actions with several outcomes, and games as a special case."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from planner.support.version import __version__ as __version__

if TYPE_CHECKING:
    from planner.building import Model as Model
    from planner.building import Outcome as Outcome
    from planner.checking.evaluation import evaluate as evaluate
    from planner.checking.verification import verify as verify
    from planner.constraining import limit_cost as limit_cost
    from planner.constraining import limit_faults as limit_faults
    from planner.constraining import require as require
    from planner.diagnosis.game_checks import check_game as check_game
    from planner.diagnosis.problem_checks import check_problem as check_problem
    from planner.environments import from_gymnasium as from_gymnasium
    from planner.executor import Executor as Executor
    from planner.factored.task import Task as Task
    from planner.games.as_problem import WAIT as WAIT
    from planner.games.as_problem import as_problem as as_problem
    from planner.games.decide import decide as decide
    from planner.games.decision import Decision as Decision
    from planner.games.decision import GameStats as GameStats
    from planner.games.decision import StopReason as StopReason
    from planner.games.features import WeightedFeatures as WeightedFeatures
    from planner.games.mcts.player import MonteCarlo as MonteCarlo
    from planner.games.minimax.player import AlphaBeta as AlphaBeta
    from planner.loading import load_pddl as load_pddl
    from planner.loading import parse_pddl as parse_pddl
    from planner.matches.match import match as match
    from planner.matches.outcome import MatchOutcome as MatchOutcome
    from planner.model.cursor import Cursor as Cursor
    from planner.model.cursor import Moves as Moves
    from planner.model.game import Game as Game
    from planner.model.game import Player as Player
    from planner.model.problem import Guarantee as Guarantee
    from planner.model.problem import Problem as Problem
    from planner.modelling.expressions import Condition as Condition
    from planner.modelling.expressions import Variable as Variable
    from planner.modelling.expressions import count as count
    from planner.modelling.expressions import maximum as maximum
    from planner.modelling.expressions import minimum as minimum
    from planner.modelling.expressions import where as where
    from planner.pddl.errors import PddlError as PddlError
    from planner.pddl.errors import PddlWarning as PddlWarning
    from planner.plan import Plan as Plan
    from planner.plan_files import load_plan as load_plan
    from planner.portfolio.result import Result as Result
    from planner.portfolio.result import Status as Status
    from planner.portfolio.strategies import FrontierSearch as FrontierSearch
    from planner.portfolio.strategies import Strategy as Strategy
    from planner.requirements.formulas import always as always
    from planner.requirements.formulas import before as before
    from planner.requirements.formulas import eventually as eventually
    from planner.requirements.formulas import until as until
    from planner.sensing.beliefs import BeliefProblem as BeliefProblem
    from planner.solving import solve as solve
    from planner.support.errors import GaveUp as GaveUp
    from planner.support.errors import GoalReached as GoalReached
    from planner.support.errors import InvalidPlan as InvalidPlan
    from planner.support.errors import LimitReached as LimitReached
    from planner.support.errors import ModelError as ModelError
    from planner.support.errors import PlannerError as PlannerError
    from planner.support.errors import StateNotCovered as StateNotCovered
    from planner.support.errors import UsageError as UsageError
    from planner.support.errors import WrongTask as WrongTask
    from planner.support.extras import MissingExtra as MissingExtra
    from planner.support.extras import require_extra as require_extra
    from planner.support.limits import Limits as Limits
    from planner.support.limits import Stats as Stats
    from planner.support.process import process_effects as process_effects

# Names load on first use, so that a short run imports only what it needs.
_HOMES = {
    "AlphaBeta": "games.minimax.player",
    "BeliefProblem": "sensing.beliefs",
    "Condition": "modelling.expressions",
    "Cursor": "model.cursor",
    "Decision": "games.decision",
    "Executor": "executor",
    "FrontierSearch": "portfolio.strategies",
    "Game": "model.game",
    "GameStats": "games.decision",
    "GaveUp": "support.errors",
    "GoalReached": "support.errors",
    "Guarantee": "model.problem",
    "InvalidPlan": "support.errors",
    "LimitReached": "support.errors",
    "Limits": "support.limits",
    "MatchOutcome": "matches.outcome",
    "MissingExtra": "support.extras",
    "Model": "building",
    "ModelError": "support.errors",
    "MonteCarlo": "games.mcts.player",
    "Moves": "model.cursor",
    "Outcome": "building",
    "PddlError": "pddl.errors",
    "PddlWarning": "pddl.errors",
    "Plan": "plan",
    "PlannerError": "support.errors",
    "Player": "model.game",
    "Problem": "model.problem",
    "Result": "portfolio.result",
    "StateNotCovered": "support.errors",
    "Stats": "support.limits",
    "Status": "portfolio.result",
    "StopReason": "games.decision",
    "Strategy": "portfolio.strategies",
    "Task": "factored.task",
    "UsageError": "support.errors",
    "Variable": "modelling.expressions",
    "WAIT": "games.as_problem",
    "WeightedFeatures": "games.features",
    "WrongTask": "support.errors",
    "always": "requirements.formulas",
    "as_problem": "games.as_problem",
    "before": "requirements.formulas",
    "check_game": "diagnosis.game_checks",
    "check_problem": "diagnosis.problem_checks",
    "count": "modelling.expressions",
    "decide": "games.decide",
    "evaluate": "checking.evaluation",
    "eventually": "requirements.formulas",
    "limit_cost": "constraining",
    "limit_faults": "constraining",
    "from_gymnasium": "environments",
    "load_pddl": "loading",
    "load_plan": "plan_files",
    "match": "matches.match",
    "maximum": "modelling.expressions",
    "minimum": "modelling.expressions",
    "parse_pddl": "loading",
    "process_effects": "support.process",
    "require": "constraining",
    "require_extra": "support.extras",
    "solve": "solving",
    "until": "requirements.formulas",
    "verify": "checking.verification",
    "where": "modelling.expressions",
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

"""The `replan` strategy: classical plans, woven into a controller over partial states."""

from planner.replan.strategy import Replan as Replan

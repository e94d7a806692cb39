"""An engine for unified-planning (the extra `up`), for classical and contingent problems.

get_environment().factory.add_engine("andor", "planner.unified", "Engine")
OneshotPlanner(name="andor").solve(problem)
"""

from planner.support.extras import require_extra

require_extra("planner.unified", "up", "unified_planning")

from planner.unified.engine import Engine

__all__ = ["Engine"]

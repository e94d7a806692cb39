"""Chess. The rules are python-chess's; the judgement of moves and positions is ours."""

from planner import require_extra

require_extra("Chess", "chess", "chess")

# cython: infer_types=True
"""Windows of a plan: steps that depend on each other, brought side by side.

Steps that share no fact can swap places. So one vehicle's trip becomes a window, however much else
happens in between.
"""

from random import Random

from planner.replan.improvement.determinisation import Operator

Window = tuple[list[Operator], list[Operator], list[Operator]]


class _Group:
    def __init__(self, room: int) -> None:
        self.room, self.touched, self.written = room, 0, 0

    def precedes(self, touched: int, written: int) -> bool:
        return bool(self.written & touched or self.touched & written)


def pick_window(plan: list[Operator], size: int, width: int, random: Random) -> Window:
    """The steps before a window, in it and after it, which together do what the plan does.

    The window has up to `size` steps: a few drawn at random, and the next that depend on those.
    A footprint's bits from `width` on are derived facts.
    """
    if size >= len(plan):
        return [], plan, []
    count = random.choice((1, 1, 2, 2, 3))
    first = max(random.randrange(-size // 2, len(plan) - size // 2), 0)
    seeds = {first, *[random.randrange(first, len(plan)) for _ in range(count - 1)]}
    before, inside, after = plan[:first], list[Operator](), list[Operator]()
    groups: list[_Group] = []
    later, wanted = _Group(0), 0
    for place in range(first, len(plan)):
        operator = plan[place]
        read, written = operator.footprint()
        touched = -1 if read >> width else read | written  # derived from who knows what
        wanted += place in seeds
        home, free = later, not later.precedes(touched, written)
        if free:
            for group in groups:
                if group.precedes(touched, written):
                    home, free = group if group.room > 0 else home, False
            if home is later and wanted:
                home, free, wanted = _Group(size // count), False, wanted - 1
                groups.append(home)
        if free:
            before.append(operator)
        else:
            (after if home is later else inside).append(operator)
            home.room -= 1
            home.touched |= touched
            home.written |= written
    return before, inside, after

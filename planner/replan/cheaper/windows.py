# cython: infer_types=True
"""Windows of a line: legs that belong together, brought side by side.

Legs that share no fact can swap places. So one vehicle's errand becomes a window, however much
else happens in between.
"""

from random import Random

from planner.replan.cheaper.legs import Leg

Window = tuple[list[Leg], list[Leg], list[Leg]]  # the legs before it, in it and after it


class _Group:
    def __init__(self, room: int) -> None:
        self.room, self.touched, self.written = room, 0, 0

    def precedes(self, touched: int, written: int) -> bool:
        return bool(self.written & touched or self.touched & written)


def pick_window(legs: list[Leg], size: int, basic_count: int, random: Random) -> Window:
    """Up to `size` legs: a few that are drawn at random, and the next that depend on those.

    The three parts, one after another, have the same effect as the line.
    """
    if size >= len(legs):
        return [], legs, []
    count = random.choice((1, 1, 2, 2, 3))
    first = max(random.randrange(-size // 2, len(legs) - size // 2), 0)
    seeds = {first, *[random.randrange(first, len(legs)) for _ in range(count - 1)]}
    before, inside, after = legs[:first], list[Leg](), list[Leg]()
    groups: list[_Group] = []
    later, wanted = _Group(0), 0
    for place in range(first, len(legs)):
        leg = legs[place]
        read, written = leg.footprint()
        touched = -1 if read >> basic_count else read | written  # derived from who knows what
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
            before.append(leg)
        else:
            (after if home is later else inside).append(leg)
            home.room -= 1
            home.touched |= touched
            home.written |= written
    return before, inside, after

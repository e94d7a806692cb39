# cython: wraparound=False, initializedcheck=False
"""The moves of backgammon, and the features of a position.

`checkers` is 52 counts: the mover's from `OFF` (0) over the points 1 to 24 to `BAR` (25), then the
opponent's likewise, by the opponent's own numbers. The mover's point p is their `FACING - p`.
"""

from array import array

Steps = tuple[tuple[int, int], ...]

OFF, BAR, THEIRS, FACING = 0, 25, 26, 51


def _shots(distance: int) -> int:
    """Of the 36 rolls, how many carry a checker exactly this far over an open board."""
    return sum(
        distance in ((a, 2 * a, 3 * a, 4 * a) if a == b else (a, b, a + b))
        for a in range(1, 7)
        for b in range(1, 7)
    )


SHOTS = array("i", map(_shots, range(25)))
STEPS = tuple([divmod(_number, 26) for _number in range(26 * 26)])

FEATURES = {
    "race": 0.03,
    "borne off": 0.04,
    "home points": 0.12,
    "prime": 0.012,
    "anchors": 0.08,
    "shut out": 0.015,
    "exposed blots": -0.025,
    "stacks": -0.015,
    "stragglers": -0.012,
}
WEIGHTS = array("d", FEATURES.values())


def landing(checkers: bytearray, origin: int, die: int) -> int:
    """Where the die takes a checker from this point, or -1 if the rules forbid it."""
    if not checkers[origin] or (checkers[BAR] and origin != BAR):
        return -1
    target = origin - die
    if target > OFF:
        return target if checkers[FACING - target] < 2 else -1
    for point in range(7 if target == OFF else origin + 1, BAR):
        if checkers[point]:
            return -1
    return OFF


def move(checkers: bytearray, origin: int, target: int) -> bool:
    """Move one checker, and say whether it hit."""
    checkers[origin] -= 1
    checkers[target] += 1
    if target == OFF or checkers[FACING - target] != 1:
        return False
    checkers[FACING - target] = 0
    checkers[THEIRS + BAR] += 1
    return True


def plays(checkers: bytes, high: int, low: int) -> dict[bytes, Steps]:
    """Each position that a legal turn can end in, seen by the mover, with one way to get there."""
    found: dict[bytes, Steps] = {}
    if high == low:
        _extend(bytearray(checkers), (high,) * 4, (), BAR, found, 0)
    else:
        most = _extend(bytearray(checkers), (high, low), (), BAR, found, 0)
        _extend(bytearray(checkers), (low, high), (), BAR, found, most)
    return found


def _extend(
    checkers: bytearray,
    dice: tuple[int, ...],
    steps: Steps,
    highest: int,
    found: dict[bytes, Steps],
    most: int,
) -> int:
    """Keep in `found` the turns that use the most pips of the dice, and return that number.

    The one rule covers both duties: to play every die that can be played, and the higher of two.
    Checkers move from the highest point down, which loses no position and saves the repeats.
    """
    moved = False
    if len(steps) < len(dice):
        die = dice[len(steps)]
        for origin in range(highest, OFF, -1):
            target = landing(checkers, origin, die)
            if target < 0:
                continue
            moved = True
            hit = move(checkers, origin, target)
            longer = steps + (STEPS[26 * origin + target],)  # noqa: RUF005 (faster compiled)
            most = _extend(checkers, dice, longer, origin, found, most)
            checkers[origin] += 1
            checkers[target] -= 1
            if hit:
                checkers[FACING - target] = 1
                checkers[THEIRS + BAR] -= 1
    if moved:
        return most
    used = 0
    for die in dice[: len(steps)]:
        used += die
    if used > most:
        found.clear()
    if used >= most:
        found.setdefault(bytes(checkers), steps)
    return max(used, most)


def play_out(checkers: bytes, steps: Steps) -> bytes:
    """The position after the steps, seen by the other player."""
    after = bytearray(checkers)
    for origin, target in steps:
        move(after, origin, target)
    for point in range(THEIRS):
        after[point], after[THEIRS + point] = after[THEIRS + point], after[point]
    return bytes(after)


def _rearmost(checkers: bytes, side: int) -> int:
    point = BAR
    while point and not checkers[side + point]:
        point -= 1
    return point


def features(checkers: bytes, mover: int) -> tuple[float, ...]:
    """The amounts named in `FEATURES`, MAX's minus MIN's. `mover` is 1 for MAX and -1 for MIN."""
    pips = 4 * mover  # the turn is worth half a roll
    off = points = prime = anchors = closed = stacked = stragglers = 0
    exposed = 0.0
    contact = _rearmost(checkers, 0) + _rearmost(checkers, THEIRS) > BAR
    for side in range(0, 2 * THEIRS, THEIRS):
        enemy, sign = THEIRS - side, -mover if side else mover
        their_rear = BAR - _rearmost(checkers, enemy)  # by this side's numbers
        off += sign * checkers[side + OFF]
        run = longest = home = 0
        for point in range(1, BAR + 1):
            count = checkers[side + point]
            pips -= sign * count * point
            if point > 6:
                stragglers += sign * count * ((point - 1) // 6)
            if not contact or point == BAR:
                continue
            run = run + 1 if count >= 2 and point > their_rear else 0
            longest = max(longest, run)
            if count >= 2:
                home += point <= 6
                anchors += sign * (18 <= point <= 21)
                stacked += sign * max(0, count - 3)
            elif count and point > their_rear:
                shots = 0
                for origin in range(their_rear, point):
                    if checkers[enemy + BAR - origin]:
                        shots += SHOTS[point - origin] * (36 - shots) // 36
                # The mover can still tidy up; the other side's blots face the next roll.
                exposed += sign * shots * (31 - point) * (1 / 36 if side else 1 / 108)
        points += sign * home
        prime += sign * longest * longest
        closed += sign * checkers[enemy + BAR] * (4 + home * home)
    return (pips, off, points, prime, anchors, closed, exposed, stacked, stragglers)


def promise(checkers: bytes, steps: Steps) -> float:
    """How good the position after the steps looks for the player who makes them."""
    amounts, total = features(play_out(checkers, steps), -1), 0.0
    for index in range(len(amounts)):
        amount = amounts[index]
        total += WEIGHTS[index] * amount
    return total

"""A lab robot with its rules stated once, doors that may be locked, and a deadline."""

from planner import (
    Model,
    Outcome,
    always,
    before,
    count,
    limit_cost,
    limit_faults,
    require,
    solve,
    verify,
)

# From, to, minutes and battery.
WAYS = [
    ("dock", "hall", 2, 4), ("hall", "corridor", 2, 4), ("hall", "store", 2, 5),
    ("store", "fridge", 1, 3), ("hall", "office", 2, 4), ("office", "prep", 3, 6),
    ("corridor", "prep", 1, 3), ("corridor", "labA", 2, 4), ("corridor", "labB", 2, 4),
    ("corridor", "washroom", 1, 3), ("dock", "yard", 4, 9), ("yard", "fridge", 4, 9),
    ("yard", "labB", 5, 10), ("labA", "analyser", 1, 3), ("labB", "analyser", 2, 5),
    ("prep", "labA", 3, 6),
]  # fmt: skip
DOORS = [("hall", "store"), ("corridor", "labA"), ("corridor", "prep")]


def lab(deadline: int = 50, faults: int = 2):
    """Fetch a sample, prepare it, load it and return, though one of the doors may be locked."""
    model = Model("lab")
    at = model.variable("at", list(dict.fromkeys(p for way in WAYS for p in way[:2])), "dock")
    battery = model.variable("battery", range(101), 60)
    sample = model.variable("sample", ["fridge", "held", "delivered"], "fridge")
    lid = model.variable("lid open", [False, True], True)
    prepped = model.variable("prepped", [False, True], False)
    doors = {x: model.variable(f"{x[1]} door", ["open", "locked"], hidden=True) for x in DOORS}
    model.assume(count(door == "locked" for door in doors.values()) <= 1)

    for one, other, minutes, use in WAYS:
        for here, there in (one, other), (other, one):
            when = [at == here, battery >= use]
            if (one, other) in doors:
                door = doors[one, other]
                model.action(f"check {door} from {here}", at == here, observe=[door])
                locked = [at == here, door == "locked"]
                model.action(f"unlock {door} from {here}", locked, {door: "open"}, cost=5)
                when.append(door == "open")
            moved = {at: there, battery: battery - use}
            model.action(f"go {here} {there}", when, moved, cost=minutes)

    held, able, used = sample == "held", battery >= 1, {battery: battery - 1}
    ends = {"held": used | {sample: "held"}, "slipped": Outcome(used, 0.2, fault=True)}
    model.action("grasp", [at == "fridge", sample == "fridge", able], outcomes=ends)
    model.action("close lid", [held, lid], {lid: False})
    model.action("open lid", [held, ~lid], {lid: True})
    model.action("prep", [at == "prep", held, lid, able], used | {prepped: True}, cost=3)
    ends = {"loaded": used | {sample: "delivered"}, "missed": Outcome(used, 0.1, fault=True)}
    model.action("load", [at == "analyser", held, lid, able], outcomes=ends)
    model.action("charge", at == "dock", {battery: 100}, cost=10)

    task = require(
        model.task(goal=[sample == "delivered", at == "dock"]),
        always(battery >= 10),
        always(~(held & lid & (at == "corridor"))),
        always(~(held & (at == "yard"))),
        before(prepped, sample == "delivered"),
    )
    return limit_cost(limit_faults(task, faults), deadline)


if __name__ == "__main__":
    problem = lab()
    plan = solve(problem, guarantee="strong").plan
    print(plan)
    print(verify(problem, plan))

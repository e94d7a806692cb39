"""The models whose plans, as release 0.2.0 saved them, are in `stored`."""

from planner import Model, Outcome


def lift():
    """Its rules deny values in mid-range, and read a number that has only two."""
    model = Model("lift")
    floor = model.variable("floor", range(0, 60, 10), 0)
    trips = model.variable("trips", range(2), 0)
    door = model.variable("door", ["shut", "ajar", "open"], "shut")
    ways = {"one": {floor: floor + 10}, "two": Outcome({floor: floor + 20}, chance=0.25)}
    model.action("rise", [floor < 40, door == "shut"], outcomes=ways)
    model.action("unlock", [floor != 0, floor != 20, door == "shut"], {door: "ajar"})
    model.action("push", [floor != 20, door == "ajar"], {door: "open"})
    model.action("leave", [door == "open", trips < 1], {trips: trips + 1})
    return model.task(trips == 1)


def vote():
    """It has no number, but its sum of flags is now one comparison."""
    model = Model("vote")
    votes = [model.variable(f"vote {n}", [False, True], n < 3) for n in range(9)]
    for each in votes:
        model.action(f"ask for {each}", ~each, outcomes={"yes": {each: True}, "no": {}})
    return model.task(sum(votes) >= 5)


PLANS = {
    "lift-rules": (lift, {"strategy": "replan"}),
    "lift-states": (lift, {"objective": "expected-cost"}),
    "vote": (vote, {"strategy": "replan"}),
}

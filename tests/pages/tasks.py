"""Small tasks whose pages have something particular to show."""

from planner import Model, Outcome


def courier():
    model = Model("courier")
    at = model.variable("at", ["dock", "shelf"], initial="dock")
    battery = model.variable("battery", range(6), initial=5)
    outcomes = {
        "ok": Outcome({at: "shelf"}, chance=0.5),
        "ok with fee": Outcome({at: "shelf"}, chance=0.3, cost=100),
        "failed, will retry": Outcome({battery: battery - 1}, cost=5),
    }
    model.action("drive", when=[at == "dock", battery >= 1], outcomes=outcomes)
    model.action("charge", when=[at == "dock", battery == 0], effect={battery: 5})
    return model.task(goal=at == "shelf")


def lamps(count=6):
    """Lighting a lamp may switch another too, so the program is long and the tree short."""
    model = Model("lamps")
    lit = [model.variable(f"lit {number}", [False, True], initial=False) for number in range(count)]
    for number, lamp in enumerate(lit):
        other = lit[(number + 2) % count]
        outcomes = {"lit": {lamp: True}, "crossed": {lamp: True, other: ~other}}
        model.action(f"light {number}", when=~lamp, outcomes=outcomes)
    return model.task(goal=lit)


def shop():
    model = Model("shop")
    busy = model.variable("busy", [False, True], initial=False)
    outcomes = {
        "sold": Outcome({busy: True}, reward=8),
        "returned": Outcome({busy: True}, reward=-2),
    }
    model.action("sell", outcomes=outcomes)
    return model.task()

"""More everyday jobs: stocks, queues, deadlines and rare outcomes."""

from planner import Model, Outcome, Task


def shop(weeks: int = 52, room: int = 120) -> Task:
    """Meet each week's demand. An order has a fixed price, and a shortfall is bought in dearly."""
    model = Model("shop")
    week = model.variable("week", range(weeks + 1), 0)
    stock = model.variable("stock", range(room + 1), 10)
    due = model.variable("due", range(41), 0)
    for size in 10, 20, 40:
        when = [due == 0, stock <= room - size]
        model.action(f"order {size}", when, {due: size}, cost=25 + size)
    demands = {2: 0.3, 5: 0.45, 9: 0.25}
    sold = {
        f"{n} sold": Outcome({stock: stock - n, week: week + 1}, chance)
        for n, chance in demands.items()
    }
    model.action("trade", [stock >= 9, week < weeks], outcomes=sold, cost=1)
    model.action("buy in", [stock < 9, week < weeks], {week: week + 1}, cost=40)
    for size in 10, 20, 40:
        comes = Outcome({stock: stock + size, due: 0}, 0.7)
        when = [due == size, stock <= room - size]
        model.action(f"call for {size}", when, outcomes={"comes": comes, "late": {}}, cost=2)
    return model.task(week == weeks)


def queues(jobs: int = 200, room: int = 14) -> Task:
    """Pass jobs through two stations with buffers. Changing station costs time."""
    model = Model("queues")
    left = model.variable("to come", range(jobs + 1), jobs)
    first, second = (model.variable(name, range(room + 1), 0) for name in ("first", "second"))
    at = model.variable("at", ["door", "saw", "press"], "door")
    for place in "door", "saw", "press":
        model.action(f"go to {place}", at != place, {at: place}, cost=4)
    model.action(
        "admit", [at == "door", left > 0, first < room], {left: left - 1, first: first + 1}
    )
    ends = {"cut": Outcome({first: first - 1, second: second + 1}, 0.85), "jammed": {}}
    model.action("saw", [at == "saw", first > 0, second < room], outcomes=ends, cost=2)
    ends = {
        "good": Outcome({second: second - 1}, 0.9),
        "again": {second: second - 1, first: first + 1},
    }
    model.action("press", [at == "press", second > 0, first < room], outcomes=ends, cost=2)
    model.action("press slowly", [at == "press", second > 0], {second: second - 1}, cost=5)
    return model.task([left == 0, first == 0, second == 0])


def errands(count: int = 9, minutes: int = 60) -> Task:
    """Do errands in any order. After closing time, each must be sent for at a higher price."""
    model, goal = Model("errands"), []
    clock = model.variable("clock", range(minutes + 20), 0)
    for n in range(count):
        done, takes = model.variable(f"errand {n}", [False, True], False), 3 + n * 5 % 7
        ends = {
            "done": Outcome({done: True, clock: clock + takes}, 0.9 - n / 20),
            "shut": {clock: clock + 2},
        }
        model.action(f"run {n}", [~done, clock < minutes], outcomes=ends, cost=2)
        model.action(f"send for {n}", ~done, {done: True}, cost=6 + n * 11 % 13)
        goal.append(done)
    return model.task(goal)


def drone(stops: int = 40, charge: int = 200) -> Task:
    """Fly a route on a battery. A rare tailwind would carry it all the way, if it waits for one."""
    model = Model("drone")
    at = model.variable("at", range(stops + 1), 0)
    battery = model.variable("battery", range(charge + 1), charge // 4)
    ends = {
        "calm": Outcome({at: at + 1, battery: battery - 7}, 0.8),
        "gust": {battery: battery - 4},
    }
    model.action("fly", [at < stops, battery >= 7], outcomes=ends, cost=3)
    model.action("charge", battery <= charge - 25, {battery: battery + 25}, cost=5)
    ends = {"tailwind": Outcome({at: stops}, 1e-6), "nothing": {}}
    model.action("wait", at < stops, outcomes=ends)
    return model.task(at == stops)

"""A courier robot as a service: model, plan, act; and when the world changes, update."""

import random

from planner import Executor, Model, Outcome, solve

CORRIDORS = [("dock", "hall"), ("hall", "lab"), ("dock", "yard"), ("yard", "lab")]

model = Model("courier")
at = model.variable("at", ["dock", "hall", "yard", "lab"], initial="dock")
battery = model.variable("battery", range(7), initial=6)
hall_open = model.variable("hall open", [False, True], initial=True)
for here, there in CORRIDORS + [pair[::-1] for pair in CORRIDORS]:
    moved = Outcome({at: there, battery: battery - 1}, chance=0.8)
    model.action(
        f"drive from {here} to {there}",
        when=[at == here, battery >= 1, *([hall_open] if there == "hall" else [])],
        outcomes={"arrived": moved, "blocked": Outcome(cost=1)},
        cost=5 if "yard" in (here, there) else 2,
    )
model.action("charge", when=at == "dock", effect={battery: 6}, cost=3)

task = model.task(goal=at == "lab")
executor = Executor(solve(task).plan, replan=solve)
state, world = task.values(task.initial), random.Random(1)


def act():
    global state
    while (action := executor.step(state)) is not None:
        state = world.choice(task.results(state, action))  # a real robot would report its state
        print(f"{action}: {task.describe(task.state_of(state))}")


act()
print("The hall closes, and the robot is called home.")
state["hall open"] = False
task = task.replace(initial=state, goal=[at == "dock", battery == 6])
print("The plan is kept." if executor.update(task) else "There is a new plan.")
act()

"""Cleaning two squares with no sensors, and then with a sensor for the agent's own square."""

from domains import Vacuum
from planner import BeliefProblem, solve, verify

world = Vacuum()

blind = BeliefProblem(world, initial=world.states())
plan = solve(blind).plan
verify(blind, plan)
print(f"From any of the states {blind.describe(blind.initial)}:\n{plan}\n")

sensing = BeliefProblem(world, initial={1, 3}, percept=world.local_percept)
plan = solve(sensing).plan
verify(sensing, plan)
print(f"From {sensing.describe(sensing.initial)}, with local sensing:\n{plan}\n")

# The agent never sees the true state. It keeps a belief, and updates it by each percept.
truth, belief = 3, sensing.initial
while not sensing.is_goal(belief):
    action = plan.action(belief)
    (truth,) = world.results(truth, action)
    belief = sensing.update(belief, action, world.local_percept(truth))
    print(f"{action}, and now believe {sensing.describe(belief)}")

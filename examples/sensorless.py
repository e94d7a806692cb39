"""Cleaning two squares with no sensors, and then with a sensor for the agent's own square."""

from domains import Vacuum
from planner import BeliefProblem, Executor, solve, verify

world = Vacuum()

blind = BeliefProblem(world, initial=world.states())
plan = solve(blind).plan
verify(blind, plan)
print(f"From any of the states {blind.describe(blind.initial)}:\n{plan}\n")

sensing = BeliefProblem(world, initial={1, 3}, percept=world.local_percept)
plan = solve(sensing).plan
verify(sensing, plan)
print(f"From {sensing.describe(sensing.initial)}, with local sensing:\n{plan}\n")

# The agent never sees the true state, only its percepts.
truth, agent = 3, Executor(plan)
action = agent.start()
while action is not None:
    (truth,) = world.results(truth, action)
    print(f"{action}, and see {world.local_percept(truth)}")
    action = agent.observe(world.local_percept(truth))

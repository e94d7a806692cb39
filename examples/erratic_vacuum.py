"""The erratic vacuum world: a conditional plan, checked, and then used as a policy."""

import random

from domains import ErraticVacuum
from planner import solve, verify

world = ErraticVacuum(squares=2)
result = solve(world, strategy="astar", guarantee="strong")
print(result.plan)
print(verify(world, result.plan))

chance = random.Random(1)
state = world.initial
while not world.is_goal(state):
    action = result.plan.action(state)
    outcome = chance.choice(world.results(state, action))
    print(f"in state {state}, {action} led to state {outcome}")
    state = outcome

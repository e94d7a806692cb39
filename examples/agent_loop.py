"""Follow a plan in a world that does not always do what the model says, and plan again then."""

from random import Random

from domains import ErraticVacuum
from planner import Executor, solve

problem = ErraticVacuum(squares=4)
executor = Executor(solve(problem).plan, replan=solve)
world = Random(1)

state, steps = problem.initial, 0
while (action := executor.step(state)) is not None:
    print(f"{problem.describe(state):24}{action}")
    state, steps = world.choice(problem.results(state, action)), steps + 1
    if steps == 3:
        print("Someone carries the robot to the far end, and spills dirt at the near one.")
        state = problem.state(3, [0, *problem.dirty(state)])
print(f"Clean after {steps} steps; new plans made on the way: {executor.replans}")

"""AND-OR search as a textbook gives it. It is short, and takes exponential time.

A plan is [] at a goal, and otherwise [action, {outcome: plan}]. None is failure.
"""

from domains import ErraticVacuum


def or_search(problem, state, path=()):
    """The agent needs one action that works."""
    if problem.is_goal(state):
        return []
    if state in path:
        return None
    for action in problem.actions(state):
        plans = and_search(problem, problem.results(state, action), (*path, state))
        if plans is not None:
            return [action, plans]
    return None


def and_search(problem, outcomes, path):
    """The world may pick any outcome, so each needs a plan."""
    plans = {}
    for outcome in outcomes:
        plans[outcome] = or_search(problem, outcome, path)
        if plans[outcome] is None:
            return None
    return plans


if __name__ == "__main__":
    vacuum = ErraticVacuum()
    print(or_search(vacuum, vacuum.initial))

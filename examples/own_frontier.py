"""A strategy of your own: weighted A*, which gives up optimality to expand fewer states."""

from domains import SlipperyGrid
from planner import FrontierSearch, solve


def weighted_astar(weight):
    return FrontierSearch(lambda node: (node.g + weight * node.h, node.h))


marsh = SlipperyGrid("S.33333G  ..3333..  ........  ........")
for weight in 0, 1, 5:
    result = solve(marsh, strategy=weighted_astar(weight))
    print(f"weight {weight}: {result.stats.expanded} expansions, cost {result.plan.worst_cost}")

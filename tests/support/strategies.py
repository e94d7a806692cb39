"""The strategies that work on the explored graph, for any kind of problem."""

STRATEGIES = ["dfs", "bfs", "ucs", "ids", "greedy", "astar", "idastar"]

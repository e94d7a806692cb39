"""The pages and pictures of docs/teaching.md, written to the current folder."""

import shutil

from domains import ErraticVacuum, TreeGame
from planner import decide, solve

picture = "svg" if shutil.which("dot") else "dot"

result = solve(ErraticVacuum(), strategy="dfs", keep_graph=True, trace=True)
print(result.plan.to_text("textbook"))
result.graph.save(f"tree.{picture}", tree=True)
result.trace.save("search.html")

tree = TreeGame({"A": {"B": [3, 12, 8], "C": [2, 4, 6], "D": [14, 5, 2]}})
trace = decide(tree, trace=True).trace
trace.save("alphabeta.html")
for step, event in enumerate(trace.events, 1):
    if event.kind == "cutoff":
        print(event)
        trace.step(step).save(f"cutoff.{picture}")

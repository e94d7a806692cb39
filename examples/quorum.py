"""Upgrade a database node by node. Keep a majority up, and survive any two faults."""

from planner import Model, Outcome, always, count, limit_faults, require, solve


def database(nodes):
    model, stages = Model("database"), ["old", "drained", "broken", "patched", "new"]
    each = [model.variable(f"n{n}", stages, "old") for n in range(nodes)]
    primary = model.variable("primary", range(nodes), 0)

    def risky(name, when, ok, bad, chance, cost):
        model.action(name, when, outcomes={"ok": ok, "failed": Outcome(bad, chance)}, cost=cost)

    for n, node in enumerate(each):
        model.action(f"drain n{n}", [node == "old", primary != n], {node: "drained"}, cost=2)
        risky(f"upgrade n{n}", node == "drained", {node: "patched"}, {node: "broken"}, 0.1, 5)
        risky(f"roll back n{n}", node == "broken", {node: "drained"}, {}, 0.05, 4)
        model.action(f"reimage n{n}", node == "broken", {node: "patched"}, cost=30)
        model.action(f"rejoin n{n}", node == "patched", {node: "new"})
        risky(f"switch over to n{n}", [node == "new", primary != n], {primary: n}, {}, 0.05, 3)
    quorum = always(count([(node == "old") | (node == "new") for node in each]) > nodes // 2)
    return limit_faults(require(model.task([node == "new" for node in each]), quorum), 2)


if __name__ == "__main__":
    result = solve(database(5), guarantee="strong")
    print(result, f"It costs {result.plan.worst_cost} at worst.")

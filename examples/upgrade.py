"""Upgrade a cluster, one node out of service at a time. A patch is cheap, and may fail."""

from planner import Model, Outcome, solve


def upgrade(nodes):
    model = Model("upgrade")
    flag = [False, True]
    busy = model.variable("busy", flag, initial=False)
    goal = [~busy]
    for n in range(nodes):
        drained = model.variable(f"n{n} drained", flag, initial=False)
        broken = model.variable(f"n{n} broken", flag, initial=False)
        upgraded = model.variable(f"n{n} upgraded", flag, initial=False)
        drains = {"drained": Outcome({busy: True, drained: True}, 0.9), "timed out": {}}
        patches = {"patched": Outcome({upgraded: True}, 0.8), "broke": {broken: True}}
        returns = {"rolled back": Outcome({broken: False}, 0.9), "stuck": {}}
        model.action(f"drain n{n}", when=~busy, outcomes=drains)
        model.action(f"reimage n{n}", drained, {upgraded: True, broken: False}, cost=30)
        model.action(f"patch n{n}", drained & ~broken, outcomes=patches, cost=4)
        model.action(f"roll back n{n}", drained & broken, outcomes=returns, cost=3)
        model.action(f"restore n{n}", drained & ~broken, {drained: False, busy: False})
        goal.append(upgraded)
    return model.task(goal)


if __name__ == "__main__":
    print(solve(upgrade(2)).plan)

"""A release whose steps can fail, planned so that production is always left in good order.

The migration can stop half-way, the canary can turn out unhealthy, and so can the full rollout.
Costs are minutes. The plan is a runbook with the least worst-case time.

    planner solve examples/deployment.py:Deployment -o runbook.html
"""

from dataclasses import dataclass, replace

from planner import Problem, check_problem, solve, verify


@dataclass(frozen=True)
class System:
    backup: bool = False
    schema: str = "old"  # or "new", "half-migrated"
    traffic: str = "old"  # or "canary", "bad canary", "new", "bad rollout"
    failed: bool = False  # once a step has failed, the release is called off
    reported: bool = False


MINUTES = {
    "back up the database": 10,
    "migrate the schema": 5,
    "restore the backup": 25,
    "migrate down": 5,
    "start a canary": 15,
    "stop the canary": 1,
    "roll out": 10,
    "roll back": 8,
    "report the failure": 2,
}


class Deployment(Problem[System, str]):
    """The goal is the new release in service, or the old one restored and the failure reported."""

    initial = System()

    def __init__(self, can_back_up=True):
        self.can_back_up = can_back_up

    def actions(self, s):
        serving_old = s.traffic == "old"
        applies = {
            "back up the database": self.can_back_up and s.schema == "old" and not s.backup,
            "migrate the schema": s.schema == "old" and not s.failed,
            "restore the backup": s.backup and s.schema != "old" and serving_old,
            "migrate down": s.schema == "new" and serving_old,
            "start a canary": s.schema == "new" and serving_old and not s.failed,
            "stop the canary": s.traffic in ("canary", "bad canary"),
            "roll out": s.traffic == "canary",
            "roll back": s.traffic == "bad rollout",
            "report the failure": s.failed and not s.reported and serving_old and s.schema == "old",
        }
        return [action for action, possible in applies.items() if possible]

    def results(self, s, action):
        match action:
            case "back up the database":
                return [replace(s, backup=True)]
            case "migrate the schema":
                return [replace(s, schema="new"), replace(s, schema="half-migrated", failed=True)]
            case "restore the backup" | "migrate down":
                return [replace(s, schema="old")]
            case "start a canary":
                return [
                    replace(s, traffic="canary"),
                    replace(s, traffic="bad canary", failed=True),
                ]
            case "roll out":
                return [replace(s, traffic="new"), replace(s, traffic="bad rollout", failed=True)]
            case "stop the canary" | "roll back":
                return [replace(s, traffic="old")]
            case "report the failure":
                return [replace(s, reported=True)]

    def is_goal(self, s):
        return s.traffic == "new" or s.reported

    def cost(self, s, action, outcome):
        return MINUTES[action]

    def describe(self, s):
        return f"{s.schema} schema, traffic on {s.traffic}"

    def describe_outcome(self, s, action, outcome):
        return "it fails" if outcome.failed else "it works"


if __name__ == "__main__":
    release = Deployment()
    check_problem(release)
    plan = solve(release).plan
    verify(release, plan)
    print(f"{plan}\n\nAt worst {plan.worst_cost} minutes.\n")

    print("And if the database cannot be backed up?")
    print(solve(Deployment(can_back_up=False)).explain())

"""The picture in a plan's page, and which of its boxes each step is."""

from collections.abc import Sequence
from typing import Any

from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, GOAL
from planner.views.outline import Fork
from planner.views.page.geometry import Arrow, Box, Gallery, diagram, label_lines

LARGEST_PICTURED = 2000  # steps or rules

Node = dict[str, Any]  # as in the page's data


class _Picture:
    def __init__(self) -> None:
        self.boxes: list[Box] = []
        self.arrows: list[Arrow] = []
        self.marks: list[dict[str, str]] = []

    def add(self, box: Box, status: str, note: str = "") -> int:
        self.boxes.append(box._replace(notes=[note]))
        self.marks.append({"status": status, "note": "\n".join(label_lines(note))})
        return len(self.boxes) - 1

    def add_goal(self) -> int:
        return self.add(Box("or", "goal"), "goal")

    def data(self, gallery: Gallery, vertex_of: Sequence[int], **more: Any) -> dict[str, Any]:
        drawn = diagram(self.boxes, self.arrows, gallery)
        return drawn | {"marks": self.marks, "vertexOf": vertex_of, "actionOf": []} | more


def of_states(nodes: Sequence[Node], named: bool, gallery: Gallery) -> dict[str, Any]:
    """A box for each state, and between them the actions. `named`: outcomes have names."""
    picture, action_of = _Picture(), {}
    for node in nodes:
        box = Box("or", node["state"], node.get("drawing"))
        if "outcomes" not in node:
            picture.add(box, "goal")
        elif node["outcomes"]:
            picture.add(box, "expanded", node.get("value", ""))
        else:
            picture.add(box, "lost", node["action"])
    for number, node in enumerate(nodes):
        if outcomes := node.get("outcomes"):
            action = action_of[number] = picture.add(Box("and", node["action"]), "expanded")
            picture.arrows.append(Arrow(number, action))
            for outcome in outcomes:
                texts = [outcome["label"] * named, outcome.get("odds", "")] * (len(outcomes) > 1)
                picture.arrows.append(Arrow(action, outcome["to"], ", ".join(filter(None, texts))))
    return picture.data(gallery, [*range(len(nodes))], actionOf=action_of)


def of_actions(forks: Sequence[Fork], node_count: int, gallery: Gallery) -> dict[str, Any]:
    """PDDL states are too long to show, so boxes hold actions and arrows hold what differs."""
    picture = _Picture()
    for fork in forks:
        picture.add(Box("or", fork.action), "expanded" if fork.arms else "lost", fork.value)
    goal = picture.add_goal()
    for number, fork in enumerate(forks):
        for arm in fork.arms:
            label = ", ".join(filter(None, [arm.condition, arm.chance]))
            picture.arrows.append(Arrow(number, goal if arm.target == GOAL else arm.target, label))
    return picture.data(gallery, [min(number, goal) for number in range(node_count)])


def of_rules(policy: Policy, gallery: Gallery) -> dict[str, Any]:
    """An arrow names a rule that is sure to hold next, though an earlier one may pre-empt it."""
    picture, rules, places = _Picture(), policy.rules, {}
    for number in sorted(range(len(rules)), key=lambda number: number != policy.first_rule):
        status = "lost" if rules[number].action is GIVE_UP else "expanded"
        places[number] = picture.add(Box("or", f"{number + 1}. {rules[number].action}"), status)
    places[GOAL] = picture.add_goal()
    for number, rule in enumerate(rules):
        picture.arrows += [Arrow(places[number], places[to]) for to in {*(rule.targets or ())}]
    return picture.data(gallery, [places[n] for n in range(len(rules))], goal=places[GOAL])

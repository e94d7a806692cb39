"""A plan as one HTML page. The page's script is in viewer/, and the plan is its data."""

from functools import cache
from typing import Any

from planner.factored.derived import formula_text
from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GOAL
from planner.plans.wording import Headlined, changes
from planner.support.numbers import amount_text
from planner.views.diagram import Diagram
from planner.views.outline import action_text, chance_texts, outline, worth
from planner.views.page.document import assemble
from planner.views.page.geometry import Gallery, geometry, label_lines
from planner.views.page.lines import rule_rows, step_rows
from planner.views.page.machine import machine
from planner.views.pictures import action_diagram, goal_numbers, rule_diagram, state_diagram

LARGEST_PICTURED = 2000  # steps or rules
MOST_GOALS = 6  # states that the page names

_SCRIPTS = ("numbers", "worlds", "run", "listing", "stepper", "plan")


def to_html(policy: Policy, summary: str) -> str:
    graph, gallery = policy.shown_graph(), Gallery(policy.words.picture)
    data: dict[str, Any] = {"summary": summary}
    if (ground := policy.ground) is not None:
        spelling = ground.spelling
        data["facts"] = spelling[: ground.named_count]
        if ground.vocabulary:
            facts = range(ground.named_count)
            data["denials"] = ["" if f in spelling.implied else spelling.denial(f) for f in facts]
        data["initial"] = policy.task.true_facts(policy.initial) if policy.task else []
        if policy.task and ground.numbers:
            values = map(amount_text, policy.task.numbers(policy.initial))
            data["numbers"] = list(zip(ground.number_names, values, strict=True))
        data["goal"] = [(formula_text(ground, literal), literal) for literal in ground.goal]
    data |= _of_rules(policy, gallery) if graph is None else _of_steps(policy, graph, gallery)
    data["drawings"], title = gallery.drawings, f"Plan for {policy.name}"
    if isinstance(policy.problem, Headlined):
        title, goal = policy.problem.headline()
        data["goal"] = [[goal]]
    return assemble("plan", _SCRIPTS, title, data)


def _of_rules(policy: Policy, gallery: Gallery) -> dict[str, Any]:
    data: dict[str, Any] = {"lines": list(rule_rows(policy))}
    if (task := policy.rule_task()) is not None:
        data["machine"] = machine(policy, task.ground)
    if (count := len(policy.rules)) <= LARGEST_PICTURED:
        diagram = rule_diagram(policy, with_conditions=False)
        data["diagram"] = _picture(diagram, gallery, count) | {"goal": count}
    return data


def _of_steps(policy: Policy, graph: PolicyGraph, gallery: Gallery) -> dict[str, Any]:
    """The steps are not merged, so that each has one state to show."""
    nodes, count = _nodes(policy, graph, gallery), len(graph.steps)
    data: dict[str, Any] = {"lines": step_rows(graph), "nodes": nodes}
    if policy.ground is None:
        data["goal"] = [[_any_of([end["state"] for end in nodes[count:]])]] if nodes[count:] else []
    if count <= LARGEST_PICTURED:
        if policy.shows_states:
            diagram = state_diagram(graph, all_and_nodes=True)
        else:
            diagram = action_diagram(outline(graph))
        data["diagram"] = _picture(diagram, gallery, len(nodes))
    return data


def _picture(diagram: Diagram, gallery: Gallery, count: int) -> dict[str, Any]:
    """The diagram, and the vertices of `count` nodes or rules. Goal states may share the last."""
    vertices = diagram.vertices
    return geometry(diagram, gallery) | {
        "marks": [{"status": v.look, "note": "\n".join(label_lines(v.note))} for v in vertices],
        "vertexOf": [min(number, len(vertices) - 1) for number in range(count)],
        "actionOf": {
            e.source: e.target for e in diagram.edges if vertices[e.target].shape == "and"
        },
    }


def _any_of(states: list[str]) -> str:
    """A problem's goal is only a test, so the goal states that the plan reaches stand for it."""
    if len(states) > MOST_GOALS:
        states[MOST_GOALS:] = [f"one of {len(states) - MOST_GOALS:,} more"]
    return ("\nor\n" if "\n" in "".join(states) else " or ").join(states)


def _nodes(policy: Policy, graph: PolicyGraph, gallery: Gallery) -> list[dict[str, Any]]:
    """The steps, then the goal states. For PDDL, outcomes hold the facts that change."""
    task, goals = policy.task, goal_numbers(graph)
    nodes: list[dict[str, Any]] = []
    for node, (state, _, branches) in enumerate(graph.steps):
        edges: list[dict[str, Any]] = []
        texts = zip(branches, graph.labels(node), chance_texts(graph, node), strict=True)
        for (outcome, cost, to), label, odds in texts:
            edges.append({"label": label, "to": goals[outcome] if to == GOAL else to, "cost": cost})
            if odds:
                edges[-1]["odds"] = odds
            if task is not None:
                edges[-1]["adds"], edges[-1]["deletes"] = changes(task, state, outcome)
        nodes.append({"action": action_text(graph, node), "outcomes": edges})
        if value := worth(graph, node):
            nodes[-1]["value"] = value
    nodes += [{} for _ in goals]
    states = zip(nodes, [*[step.state for step in graph.steps], *goals], strict=True)
    if task is not None and task.ground.numbers:
        text, values = cache(amount_text), task.transitions.layout.values
        for entry, state in states:
            entry["values"] = " ".join(map(text, values(state)))
    elif task is None:
        known = policy.known_at()
        for entry, state in states:
            entry["state"] = known[state] if known else graph.words.state(state)
            if (drawing := gallery.place_of(state)) is not None:
                entry["drawing"] = drawing
    return nodes

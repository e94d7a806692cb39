"""A plan as one HTML page. The page's script is in viewer/, and the plan is its data."""

from functools import cache
from typing import Any

from planner.factored.derived import formula_text
from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import StepColumns
from planner.plans.wording import Headlined, changes
from planner.support.numbers import amount_text
from planner.views.diagram import Diagram
from planner.views.outline import action_text, chance_texts, outline, worth
from planner.views.page.document import assemble
from planner.views.page.geometry import Gallery, geometry, label_lines
from planner.views.page.lines import rule_rows, step_rows
from planner.views.page.machine import machine
from planner.views.pictures import action_diagram, rule_diagram, state_diagram

LARGEST_PICTURED = 2000  # steps or rules
LARGEST_STRUCTURED = 10_000  # steps; the page itself lists more, one after another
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
    columns, count = _columns(policy, graph, gallery), len(graph.steps)
    data: dict[str, Any] = {"steps": columns}
    if count <= LARGEST_STRUCTURED:
        data["lines"] = step_rows(graph)
    if policy.ground is None:
        goals = columns["states"][count:]
        data["goal"] = [[_any_of(goals)]] if goals else []
    if count <= LARGEST_PICTURED:
        if policy.shows_states:
            diagram = state_diagram(graph, all_and_nodes=True)
        else:
            diagram = action_diagram(outline(graph))
        data["diagram"] = _picture(diagram, gallery, columns["size"])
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


def _columns(policy: Policy, graph: PolicyGraph, gallery: Gallery) -> dict[str, Any]:
    """The steps and then the goal states, laid out as in `StepColumns`: see viewer/worlds.js.

    For PDDL, edges hold the facts that change, in place of whole states.
    """
    task, nodes = policy.task, range(len(graph.steps))
    states, _, starts, targets, costs = StepColumns.of(graph.steps)
    states = states or [graph.initial]
    data: dict[str, Any] = {"size": len(states), "starts": starts, "targets": targets}
    data["costs"], data["actions"] = costs, [action_text(graph, node) for node in nodes]
    data["labels"] = [label for node in nodes for label in graph.labels(node)]
    if graph.objective:
        data["worth"] = [worth(graph, node) for node in nodes]
        data["odds"] = [text for node in nodes for text in chance_texts(graph, node)]
    if task is None:
        known = policy.known_at()
        data["states"] = [known[state] if known else graph.words.state(state) for state in states]
        data["drawings"] = list(map(gallery.place_of, states))
        return data
    data["changes"] = [
        changes(task, state, outcome) for state, _, ways in graph.steps for outcome, _, _ in ways
    ]
    if task.ground.numbers:
        text, values = cache(amount_text), task.transitions.layout.values
        data["values"] = [" ".join(map(text, values(state))) for state in states]
    return data

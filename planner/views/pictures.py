"""A plan as a `Diagram`: of its states, of its actions, or of its rules."""

from collections.abc import Sequence
from typing import Any

from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, GOAL
from planner.views.diagram import Diagram, Edge, Vertex
from planner.views.outline import Fork, action_text, chance_texts, merged, outline, worth

FIRST_MATCH = (
    "In every state, the first rule whose condition holds applies.\n"
    "An arrow names a rule that is sure to hold next; an earlier rule may pre-empt it."
)
_GOAL = Vertex("or", "goal", look="goal")


def plan_diagram(policy: Policy) -> Diagram:
    graph = policy.shown_graph()
    if graph is None:
        return rule_diagram(policy)
    if policy.shows_states:
        return state_diagram(graph, all_and_nodes=False)
    return action_diagram(merged(outline(graph), graph.words))


def goal_numbers(graph: PolicyGraph) -> dict[Any, int]:
    """The goal states in which runs end, numbered on from the last step."""
    ends = [b.outcome for step in graph.steps for b in step.branches if b.target == GOAL]
    distinct = dict.fromkeys(ends if graph.steps else [graph.initial])
    return {state: number for number, state in enumerate(distinct, len(graph.steps))}


def state_diagram(graph: PolicyGraph, all_and_nodes: bool) -> Diagram:
    """The textbook's picture. Its vertices are the steps, the goal states, and then AND nodes.

    Without `all_and_nodes`, an action that has one outcome is only an arrow.
    """
    diagram, words, goals = Diagram("plan"), graph.words, goal_numbers(graph)
    diagram.start = 0
    for node, (state, _, branches) in enumerate(graph.steps):
        note = worth(graph, node) if branches else str(GIVE_UP)
        diagram.add(Vertex("or", words.state(state), state, "step" if branches else "lost", note))
    for state in goals:
        diagram.add(Vertex("or", words.state(state), state, "goal"))
    for node, step in enumerate(graph.steps):
        ends = [goals[outcome] if to == GOAL else to for outcome, _, to in step.branches]
        if len(ends) == 1 and not all_and_nodes:
            diagram.edges.append(Edge(node, ends[0], action_text(graph, node)))
        elif ends:
            fork = diagram.add(Vertex("and", action_text(graph, node), look="expanded"))
            diagram.edges.append(Edge(node, fork))
            names = graph.labels(node) if words.names_outcomes else [""] * len(ends)
            for end, *texts in zip(ends, names, chance_texts(graph, node), strict=True):
                diagram.edges.append(Edge(fork, end, _caption(texts) if len(ends) > 1 else ""))
    return diagram


def action_diagram(forks: Sequence[Fork]) -> Diagram:
    """For states that are too long to show: a box for each action, and last the goal."""
    diagram = Diagram("plan")
    diagram.start = 0
    for number, (action, arms, value) in enumerate(forks):
        diagram.add(Vertex("or", action, look="step" if arms else "lost", note=value))
        for arm in arms:
            end = len(forks) if arm.target == GOAL else arm.target
            diagram.edges.append(Edge(number, end, _caption([arm.condition, arm.chance])))
    diagram.add(_GOAL)
    return diagram


def rule_diagram(policy: Policy, with_conditions: bool = True) -> Diagram:
    """A box for each rule, and last the goal."""
    otherwise = "\nWhere no rule holds, the plan gives up." if policy.best_effort else ""
    diagram, goal = Diagram("plan", FIRST_MATCH + otherwise), len(policy.rules)
    diagram.start = goal if policy.first_rule == GOAL else policy.first_rule
    for number, rule in enumerate(policy.rules):
        vertex = Vertex("or", f"{number + 1}. {rule.action}", look="step")
        if rule.action is GIVE_UP:
            vertex = vertex._replace(look="lost")
        if with_conditions:
            test = (", " if rule.ranges else " ").join(policy.tests(rule))
            vertex = vertex._replace(note=f"if {test or 'true'}")
        diagram.add(vertex)
        for target in dict.fromkeys(rule.targets or ()):
            diagram.edges.append(Edge(number, goal if target == GOAL else target))
    diagram.add(_GOAL)
    return diagram


def _caption(texts: Sequence[str]) -> str:
    return ", ".join(filter(None, texts))

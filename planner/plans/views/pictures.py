"""A plan as a pydot or networkx graph."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from planner.factored.ground import GroundTask
from planner.factored.problem import FactoredProblem
from planner.model.problem import Problem
from planner.plans.policies.steps import GOAL, Rule, Step
from planner.plans.views import graphviz as style
from planner.plans.views.graphviz import new_graph, quote, wrapped
from planner.plans.views.outline import conditions, outline
from planner.plans.wording import action_text, literal_text, state_text

if TYPE_CHECKING:
    import networkx
    import pydot

FIRST_MATCH = (
    "In every state, the first rule whose condition holds applies.\n"
    "An arrow names a rule that is sure to hold next; an earlier rule may pre-empt it."
)

_STEP: dict[str, Any] = {"fillcolor": style.ACCENT_FILL, "color": style.ACCENT}
_GOAL: dict[str, Any] = {"fillcolor": style.GOOD_FILL, "color": style.GOOD, "peripheries": 2}


def draw_steps(problem: Problem[Any, Any], steps: Sequence[Step]) -> "pydot.Dot":
    graph = new_graph("plan")
    if isinstance(problem, FactoredProblem):
        _draw_actions(graph, problem, steps)
    else:
        _draw_states(graph, problem, steps)
    return graph


def _add_start(graph: "pydot.Dot", first: str) -> None:
    from pydot import Edge, Node

    graph.add_node(Node("start", shape="point", width=0.1, fillcolor=style.INK))
    graph.add_edge(Edge("start", first))


def _label(text: str) -> str:
    return quote("\n".join(f" {line} " for line in wrapped(text, 32).split("\n")))


def _draw_states(graph: "pydot.Dot", problem: Problem[Any, Any], steps: Sequence[Step]) -> None:
    """As in the textbook: a box for each state, and a small circle where the world chooses."""
    from pydot import Edge, Node

    goals: dict[Any, str] = {} if steps else {problem.initial: "g0"}
    named = hasattr(problem, "describe_outcome")
    _add_start(graph, "s0" if steps else "g0")
    for number, step in enumerate(steps):
        source = f"s{number}"
        label = quote(wrapped(state_text(problem, step.state)))
        graph.add_node(Node(source, label=label, **_STEP))
        ends = [
            f"s{target}" if target != GOAL else goals.setdefault(outcome, f"g{len(goals)}")
            for outcome, _, target in step.branches
        ]
        action = _label(action_text(problem, step.state, step.action))
        if len(ends) == 1:
            graph.add_edge(Edge(source, ends[0], label=action))
            continue
        graph.add_node(Node(f"a{number}", **style.AND_NODE))
        graph.add_edge(Edge(source, f"a{number}", label=action, arrowhead="none", weight=4))
        texts = conditions(problem, step) if named else [""] * len(ends)
        for end, text in zip(ends, texts, strict=True):
            caption: dict[str, Any] = {"label": _label(text)} if text else {}
            graph.add_edge(Edge(f"a{number}", end, **caption))
    for state, name in goals.items():
        graph.add_node(Node(name, label=quote(wrapped(state_text(problem, state))), **_GOAL))


def _draw_actions(graph: "pydot.Dot", problem: FactoredProblem, steps: Sequence[Step]) -> None:
    """PDDL states are too long to show, so boxes hold actions and arrows hold what differs."""
    from pydot import Edge, Node

    _add_start(graph, "s0" if steps else "goal")
    for number, fork in enumerate(outline(problem, steps)):
        graph.add_node(Node(f"s{number}", label=quote(fork.action), **_STEP))
        for condition, target in fork.arms:
            caption: dict[str, Any] = {"label": _label(condition)} if condition else {}
            graph.add_edge(Edge(f"s{number}", _step_id(target), **caption))
    graph.add_node(Node("goal", label="goal", **_GOAL))


def _step_id(target: int) -> str:
    return "goal" if target == GOAL else f"s{target}"


def draw_rules(task: GroundTask, rules: Sequence[Rule], start: int | None) -> "pydot.Dot":
    from pydot import Edge, Node

    graph = new_graph("plan", label=quote(FIRST_MATCH), labelloc="t", fontsize=12)
    if start is not None:
        _add_start(graph, _step_id(start))
    for number, rule in enumerate(rules):
        test = " ".join([literal_text(task.facts, literal) for literal in rule.condition])
        # The action comes first, since an overlong label loses its end.
        label = (
            f"{number + 1}. {action_text(None, None, rule.action)}\nif {wrapped(test or 'true')}"
        )
        graph.add_node(Node(f"s{number}", label=quote(label), fontsize=11, **_STEP))
        for target in dict.fromkeys(rule.targets or ()):
            graph.add_edge(Edge(f"s{number}", _step_id(target)))
    graph.add_node(Node("goal", label="goal", **_GOAL))
    return graph


def step_network(problem: Problem[Any, Any], steps: Sequence[Step]) -> "networkx.DiGraph[Any]":
    import networkx

    graph: networkx.DiGraph[Any] = networkx.DiGraph()
    for number, step in enumerate(steps):
        graph.add_node(number, state=step.state, action=step.action, goal=False)
    graph.add_node("goal", goal=True)
    for number, (step, fork) in enumerate(zip(steps, outline(problem, steps), strict=True)):
        for condition, target in fork.arms:
            branches = [branch for branch in step.branches if branch.target == target]
            graph.add_edge(
                number,
                "goal" if target == GOAL else target,
                condition=condition,
                outcomes=tuple(branch.outcome for branch in branches),
                cost=max(branch.cost for branch in branches),
            )
    return graph


def rule_network(task: GroundTask, rules: Sequence[Rule]) -> "networkx.DiGraph[Any]":
    import networkx

    graph: networkx.DiGraph[Any] = networkx.DiGraph(note=FIRST_MATCH)
    for number, rule in enumerate(rules):
        condition = tuple(literal_text(task.facts, literal) for literal in rule.condition)
        graph.add_node(number, condition=condition, action=rule.action, goal=False)
    graph.add_node("goal", goal=True)
    for number, rule in enumerate(rules):
        graph.add_edges_from((number, "goal" if to == GOAL else to) for to in rule.targets or ())
    return graph

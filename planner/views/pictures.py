"""A plan as a pydot or networkx graph."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, GOAL, Step
from planner.plans.wording import literal_text
from planner.views import graphviz as style
from planner.views.graphviz import new_graph, quote, wrapped
from planner.views.outline import chance_texts, merged, outline, shares, worth

if TYPE_CHECKING:
    import networkx
    import pydot

FIRST_MATCH = (
    "In every state, the first rule whose condition holds applies.\n"
    "An arrow names a rule that is sure to hold next; an earlier rule may pre-empt it."
)

_STEP: dict[str, Any] = {"fillcolor": style.ACCENT_FILL, "color": style.ACCENT}
_QUIT: dict[str, Any] = {"fillcolor": style.BAD_FILL, "color": style.BAD}
_GOAL: dict[str, Any] = {"fillcolor": style.GOOD_FILL, "color": style.GOOD, "peripheries": 2}


def draw(policy: Policy, steps: Sequence[Step] | None) -> "pydot.Dot":
    """These steps of the policy, or its rules if there are none to show."""
    if steps is None:
        return _draw_rules(policy)
    graph = new_graph("plan")
    (_draw_states if policy.shows_states else _draw_actions)(graph, policy, steps)
    return graph


def _add_start(graph: "pydot.Dot", first: str) -> None:
    from pydot import Edge, Node

    graph.add_node(Node("start", shape="point", width=0.1, fillcolor=style.INK))
    graph.add_edge(Edge("start", first))


def _label(text: str) -> str:
    return quote("\n".join(f" {line} " for line in wrapped(text, 32).split("\n")))


def _caption(*texts: str) -> dict[str, Any]:
    lines = [wrapped(text, 32) for text in texts if text]
    return {"label": _label("\n".join(lines))} if lines else {}


def _box(name: str, text: str, note: str, gives_up: bool) -> "pydot.Node":
    from pydot import Node

    label = quote(f"{text}\n{note}" if note else text)
    return Node(name, label=label, **(_QUIT if gives_up else _STEP))


def _draw_states(graph: "pydot.Dot", policy: Policy, steps: Sequence[Step]) -> None:
    """As in the textbook: a box for each state, and a small circle where the world chooses."""
    from pydot import Edge, Node

    goals: dict[Any, str] = {} if steps else {policy.problem.initial: "g0"}
    words = policy.words
    _add_start(graph, "s0" if steps else "g0")
    for number, step in enumerate(steps):
        source = f"s{number}"
        note = worth(policy, step) if step.branches else str(GIVE_UP)
        graph.add_node(_box(source, wrapped(words.state(step.state)), note, not step.branches))
        if not step.branches:
            continue
        ends = [
            f"s{target}" if target != GOAL else goals.setdefault(outcome, f"g{len(goals)}")
            for outcome, _, target in step.branches
        ]
        action = _label(words.action(step.state, step.action))
        if len(ends) == 1:
            graph.add_edge(Edge(source, ends[0], label=action))
            continue
        graph.add_node(Node(f"a{number}", **style.AND_NODE))
        graph.add_edge(Edge(source, f"a{number}", label=action, arrowhead="none", weight=4))
        texts = [""] * len(ends)
        if words.names_outcomes:
            texts = words.conditions(step.state, step.action, step.outcomes)
        chances = chance_texts(policy, step, range(len(ends)))
        for place, (end, text) in enumerate(zip(ends, texts, strict=True)):
            graph.add_edge(Edge(f"a{number}", end, **_caption(text, chances.get(place, ""))))
    for state, name in goals.items():
        graph.add_node(Node(name, label=quote(wrapped(words.state(state))), **_GOAL))


def _draw_actions(graph: "pydot.Dot", policy: Policy, steps: Sequence[Step]) -> None:
    """PDDL states are too long to show, so boxes hold actions and arrows hold what differs."""
    from pydot import Edge, Node

    _add_start(graph, "s0" if steps else "goal")
    for number, fork in enumerate(merged(outline(policy, steps), policy.words)):
        graph.add_node(_box(f"s{number}", fork.action, fork.value, not fork.arms))
        for arm in fork.arms:
            caption = _caption(arm.condition, arm.chance)
            graph.add_edge(Edge(f"s{number}", _step_id(arm.target), **caption))
    graph.add_node(Node("goal", label="goal", **_GOAL))


def _step_id(target: int) -> str:
    return "goal" if target == GOAL else f"s{target}"


def _draw_rules(policy: Policy) -> "pydot.Dot":
    from pydot import Edge, Node

    note = FIRST_MATCH + "\nWhere no rule holds, the plan gives up." * policy.best_effort
    graph = new_graph("plan", label=quote(note), labelloc="t", fontsize=12)
    if policy.first_rule is not None:
        _add_start(graph, _step_id(policy.first_rule))
    for number, rule in enumerate(policy.rules):
        test = " ".join([literal_text(policy.facts, literal) for literal in rule.condition])
        # The action comes first, since an overlong label loses its end.
        label = f"{number + 1}. {rule.action}\nif {wrapped(test or 'true')}"
        look = _QUIT if rule.action is GIVE_UP else _STEP
        graph.add_node(Node(f"s{number}", label=quote(label), fontsize=11, **look))
        for target in dict.fromkeys(rule.targets or ()):
            graph.add_edge(Edge(f"s{number}", _step_id(target)))
    graph.add_node(Node("goal", label="goal", **_GOAL))
    return graph


def network(policy: Policy) -> "networkx.DiGraph[Any]":
    import networkx

    steps = policy.steps
    if steps is None:
        return _rule_network(policy)
    graph: networkx.DiGraph[Any] = networkx.DiGraph()
    for number, step in enumerate(steps):
        graph.add_node(number, state=step.state, action=step.action, goal=False)
        if figures := policy.figures.get(step.state):
            graph.add_node(number, value=figures.value, gives_up=not step.branches)
    graph.add_node("goal", goal=True)
    for number, (step, fork) in enumerate(zip(steps, outline(policy, steps), strict=True)):
        chances = shares(policy, step, [branch.target for branch in step.branches])
        for condition, target, *_ in fork.arms:
            branches = [branch for branch in step.branches if branch.target == target]
            graph.add_edge(
                number,
                "goal" if target == GOAL else target,
                condition=condition,
                outcomes=tuple(branch.outcome for branch in branches),
                cost=max(branch.cost for branch in branches),
                **({"probability": chances[target]} if chances else {}),
            )
    return graph


def _rule_network(policy: Policy) -> "networkx.DiGraph[Any]":
    import networkx

    graph: networkx.DiGraph[Any] = networkx.DiGraph(note=FIRST_MATCH)
    for number, rule in enumerate(policy.rules):
        condition = tuple(literal_text(policy.facts, literal) for literal in rule.condition)
        graph.add_node(number, condition=condition, action=rule.action, goal=False)
        if policy.objective:
            graph.add_node(number, gives_up=rule.action is GIVE_UP)
    graph.add_node("goal", goal=True)
    for number, rule in enumerate(policy.rules):
        graph.add_edges_from((number, "goal" if to == GOAL else to) for to in rule.targets or ())
    return graph

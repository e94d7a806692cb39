"""A plan as one HTML page. The page's script is in viewer/, and the plan is its data."""

from typing import Any

from planner.dynamics import is_constrained
from planner.factored.derived import formula_text
from planner.model.rewards import REWARD, total_of
from planner.plans.policies.controller import Controller
from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.policy import Policy
from planner.plans.wording import Played
from planner.support.numbers import amount_text
from planner.views.diagram import Diagram
from planner.views.outline import outline
from planner.views.page.document import assemble
from planner.views.page.geometry import Gallery, geometry, label_lines
from planner.views.page.lines import rule_rows, step_rows
from planner.views.page.machine import machine
from planner.views.page.runs import Beliefs, columns_of
from planner.views.page.tree import tree_data
from planner.views.pictures import action_diagram, rule_diagram, state_diagram

LARGEST_PICTURED = 2000  # steps or rules
LARGEST_STRUCTURED = 10_000  # steps; the page itself lists more, one after another
MOST_GOALS = 6  # states that the page names

_SCRIPTS = ("numbers", "worlds", "run", "listing", "tree", "stepper", "plan")


def to_html(whole: Policy, summary: str) -> str:
    policy = whole.shown
    graph, gallery = policy.shown_graph(), Gallery(policy.words.picture)
    data: dict[str, Any] = {"summary": summary}
    if (ground := policy.ground) is not None:
        spelling, facts = ground.spelling, range(ground.named_count)
        data["facts"] = spelling[: ground.named_count]
        if ground.vocabulary or ground.memory:
            data["denials"] = ["" if f in spelling.implied else spelling.denial(f) for f in facts]
        if ground.vocabulary:  # a variable with two values has one fact, and is never left out
            own = [[*atoms.values()] for atoms in ground.vocabulary.variables.values()]
            atoms = {x[1] for x in own if x[1:] and not x[0]}
            data["twoValued"] = [fact for fact in facts if ground.facts[fact] in atoms]
        data["initial"] = policy.task.true_facts(policy.initial) if policy.task else []
        if policy.task and ground.numbers:
            values = map(amount_text, policy.task.numbers(policy.initial))
            data["numbers"] = list(zip(ground.number_names, values, strict=True))
    data |= _of_rules(policy, gallery) if graph is None else _of_steps(policy, graph, gallery)
    data["tree"] = tree_data(policy, graph)
    title, goal = f"Plan for {policy.name}", _goal(whole, data)
    if policy.objective == REWARD:
        goal, discount = [], total_of(None, whole.objective).discount
        free = int(bool(policy.problem and policy.problem.draws_start))  # a draw is no step
        data["earning"] = {"discount": discount, "free": free, "known": bool(policy.problem)}
    if isinstance(policy.problem, Played):
        title, words = policy.problem.headline()
        goal = [(words,)]
    elif (hidden := getattr(policy.problem, "ground", None)) is not None:
        title = f"Plan for {hidden.problem_name or policy.name}"
    return assemble("plan", _SCRIPTS, title, data | {"goal": goal, "drawings": gallery.drawings})


def _goal(whole: Policy, data: dict[str, Any]) -> list[tuple[Any, ...]]:
    """The goal's parts in the user's words, each with its literal if the page can test it."""
    policy, problem, rules = whole.shown, whole.problem, []
    if ruled := problem if is_constrained(problem) else getattr(problem, "ruled", None):
        problem, rules = getattr(problem, "given", ruled.original), ruled.rules.requirements
    ground = getattr(problem, "ground", None) or policy.ground
    if ground is None:
        steps = data["steps"]
        ends = [x for x in steps.get("states", ())[len(steps["actions"]) :] if x is not None]
        parts: list[tuple[Any, ...]] = [(_any_of(list(dict.fromkeys(ends))),)] if ends else []
    elif ground.goal_words and not _reads_plainly(ground):
        parts = [(text,) for text in ground.goal_words]
    else:
        tested = policy.ground.goal if policy.ground else ()
        literals = {formula_text(policy.ground, x): x for x in tested}  # type: ignore[arg-type]
        texts = [formula_text(ground, literal) for literal in ground.goal]
        parts = [(text, literals[text]) if text in literals else (text,) for text in texts]
    return parts + [(repr(each),) for each in rules]


def _reads_plainly(ground: Any) -> bool:
    """Whether each part of a `Model`'s goal has become one fact or comparison."""
    plain = [x >> 1 < ground.named_count or x >> 1 in ground.comparisons for x in ground.goal]
    return all(plain) and len(plain) == len(ground.goal_words)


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
    count = len(graph.steps)
    if isinstance(policy, Controller) and policy.problem and count <= LARGEST_STRUCTURED:
        data = Beliefs(policy, graph).data()
    else:
        data = {"steps": columns_of(policy, graph, gallery)}
    if count <= LARGEST_STRUCTURED:
        data["lines"] = step_rows(graph)
    if count <= LARGEST_PICTURED:
        if policy.shows_states:
            diagram = state_diagram(graph, all_and_nodes=True)
        else:
            diagram = action_diagram(outline(graph))
        data["diagram"] = _picture(diagram, gallery, max(data["steps"]["size"], count + 1))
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

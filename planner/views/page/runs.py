"""The places that a run can come to, as the columns that viewer/worlds.js reads.

They are laid out as in `StepColumns`: the nodes that act, and then the goals. A node is a step of
the plan and an edge one of its branches, unless `stepOf` and `ways` say which they belong to.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from planner.dynamics import Trust
from planner.factored.ground import holds
from planner.model.rewards import REWARD
from planner.plans.policies.controller import MOST_BELIEFS, Controller
from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GOAL, StepColumns, whole
from planner.plans.wording import Played, chance_text, changes
from planner.support.errors import LimitReached, PlannerError
from planner.support.limits import Limits
from planner.support.numbers import amount_text, set_bits
from planner.support.process import Heeding
from planner.views.outline import action_text, chance_texts, worth
from planner.views.page.geometry import Gallery

FOLLOWING_SECONDS = 10
FEW_FACTS = 60  # if a task has more, those that are false and never in doubt go without saying


def columns_of(policy: Policy, graph: PolicyGraph, gallery: Gallery) -> dict[str, Any]:
    """A node for each step. For a task, edges hold what changes, in place of whole states."""
    task, nodes = policy.task, range(len(graph.steps))
    states, actions, starts, targets, costs = StepColumns.of(graph.steps)
    states = states or [graph.initial]
    data: dict[str, Any] = {"size": len(states), "starts": starts, "targets": targets}
    data["costs"], data["actions"] = costs, [action_text(graph, node) for node in nodes]
    data["labels"] = [label for node in nodes for label in graph.labels(node)]
    if graph.objective:
        data["worth"] = [worth(graph, node) for node in nodes]
        data["odds"] = [text for node in nodes for text in chance_texts(graph, node)]
    if graph.objective == REWARD and policy.problem:
        reward, steps = policy.problem.reward, graph.steps
        data["costs"] = [reward(at, action, x.outcome) for at, action, ways in steps for x in ways]
    if task is None:
        data["states"] = list(map(graph.words.state, states))
        if known := policy.known_at():
            data["shared"] = {node: known[state] for node, state in enumerate(states)}
        if isinstance(problem := policy.problem, Played):
            states = [*map(problem.once_chosen, states, actions), *states[len(actions) :]]
            data["boards"] = list(map(graph.words.state, states))
        data["drawings"] = list(map(gallery.place_of, states))
        return data
    data["changes"] = [
        changes(task, state, outcome) for state, _, ways in graph.steps for outcome, _, _ in ways
    ]
    if task.ground.numbers:
        text, values = cache(amount_text), task.transitions.layout.values
        data["values"] = [" ".join(map(text, values(state))) for state in states]
    if tests := [x for x in task.ground.goal if x >> 1 >= task.ground.named_count]:
        data["met"] = [[x for x in tests if holds(state, x)] for state in states]
    if policy.dynamics.trust >= Trust.COSTS:
        _part_outcomes(policy, graph, data)
    return data


def _part_outcomes(policy: Policy, graph: PolicyGraph, data: dict[str, Any]) -> None:
    """Give an edge of its own to each outcome that shares its next state, but not name or cost."""
    for first, (_, action, _) in zip(data["starts"], graph.steps, strict=False):
        if len(action.outcomes) == 1 and action.outcomes[0].label and not action.draw:
            data["labels"][first] = action.outcomes[0].label
    if all(len(action.outcomes) == len(ways) for _, action, ways in graph.steps):
        return
    task, starts, is_earning = policy.task, [0], graph.objective == REWARD
    assert task is not None
    priced = task.by_rewards if is_earning else task
    moves, (prize, weight, *_) = priced.transitions, task.ground.rewards or (0, 1)
    edges: list[tuple[int, int, dict[str, Any]]] = []  # the old edge, its way, and what differs
    for first, (state, action, ways) in zip(data["starts"], graph.steps, strict=False):
        kinds: dict[bytes, dict[tuple[str | None, float], float]] = {}
        is_merged = len(action.outcomes) > len(ways) and not action.draw
        for each in priced.ground.actions[action.index].outcomes if is_merged else ():
            own = kinds.setdefault(after := moves.apply(state, each), {})
            cost = moves.step_cost(state, each)
            if is_earning:
                cost = (prize if task.is_goal(after) else 0) - weight * cost
            key = each.label, whole(cost)
            own[key] = own.get(key, 0) + moves.chance(state, each)
        for way, branch in enumerate(ways):
            if len(own := kinds.get(branch.outcome, {})) <= 1:
                edges.append((first + way, way, {}))
                continue
            for (label, cost), chance in own.items():
                differing = {"labels": label or data["labels"][first + way], "costs": cost}
                edges.append((first + way, way, differing | {"odds": chance_text(chance)}))
        starts.append(len(edges))
    for name in data.keys() & {"targets", "costs", "labels", "odds", "changes"}:
        data[name] = [differing.get(name, data[name][edge]) for edge, _, differing in edges]
    data |= {"starts": starts, "ways": [way for _, way, _ in edges]}


class Beliefs:
    """The runs of a controller. A node is one of the controller's, with what this run knows.

    Runs can be exponentially many. Past `MOST_BELIEFS`, a node has no belief of its own, and
    shows what all runs that come to its step know.
    """

    def __init__(self, controller: Controller, graph: PolicyGraph) -> None:
        self._controller, self._graph, self._problem = controller, graph, controller.problem
        self._facts: dict[str, int] = {}
        self._known_in = cache(self._known)
        first = controller.initial, self._problem.initial
        self._edges: dict[Any, list[tuple[Any, int, str, float]]] = {}  # target, way, label, cost
        self._nodes, self._met = [first], {first}
        self._limits, self._is_late = Limits(time_limit=FOLLOWING_SECONDS), False
        for node in self._nodes:
            if node[0] != GOAL:
                self._edges[node] = self._own_edges(*node) or self._shared_edges(node[0])
                for target, *_ in self._edges[node]:
                    if target not in self._met:
                        self._met.add(target)
                        self._nodes.append(target)

    def _own_edges(self, step: int, belief: Any) -> list[tuple[Any, int, str, float]]:
        controller, problem, edges = self._controller, self._problem, []
        action, targets = controller.nodes[step].action, self._graph.steps[step].outcomes
        if belief is None or self._is_late:
            return []
        is_full = len(self._met) > MOST_BELIEFS + len(controller)
        try:
            with Heeding(self._limits):
                self._limits.check()
                applies = controller.trusted or action in problem.actions(belief)
                for percept, after in problem.whole_percepts(belief, action) if applies else ():
                    to = controller.following(step, percept)
                    own = None if is_full and (to, after) not in self._met else after
                    self._known_in(own)  # while the limit holds
                    label = problem.percept_text(action, percept) or "nothing new"
                    cost = whole(problem.cost(belief, action, after))
                    edges.append(((to, own), targets.index(to), label, cost))
        except PlannerError as error:  # if not the limit, then the plan is for another problem
            self._is_late = isinstance(error, LimitReached)
            return []
        return edges

    def _shared_edges(self, step: int) -> list[tuple[Any, int, str, float]]:
        pairs = enumerate(
            zip(self._graph.steps[step].branches, self._graph.labels(step), strict=True)
        )
        return [((to, None), way, label, cost) for way, ((_, cost, to), label) in pairs]

    def _known(self, belief: Any) -> frozenset[int]:
        """What the belief says, as places among the page's facts."""
        has_facts = belief is not None and self._problem.ground is not None
        texts = _knowledge(self._problem, belief) if has_facts else ()
        return frozenset([self._facts.setdefault(text, len(self._facts)) for text in texts])

    def data(self) -> dict[str, Any]:
        """The `steps`; and for a ground task, what can be known as the `facts`."""
        problem, graph = self._problem, self._graph
        nodes = [*self._edges, *[node for node in self._nodes if node[0] == GOAL]]
        places = {node: place for place, node in enumerate(nodes)}
        edges = [(node, *edge) for node, own in self._edges.items() for edge in own]
        starts = [0]
        for own in self._edges.values():
            starts.append(starts[-1] + len(own))
        steps: dict[str, Any] = {"size": len(nodes), "starts": starts}
        steps["stepOf"] = [len(graph.steps) if step == GOAL else step for step, _ in nodes]
        steps["actions"] = [action_text(graph, step) for step, _ in self._edges]
        steps["targets"] = [places[edge[1]] for edge in edges]
        for column, name in enumerate(["ways", "labels", "costs"], 2):
            steps[name] = [edge[column] for edge in edges]
        shared = self._controller.known_at() if any(x is None for _, x in nodes) else ()
        steps["shared"] = {
            place: shared[step] if shared else ""
            for (step, x), place in places.items()
            if x is None
        }
        if problem.ground is None:
            steps["states"] = [None if x is None else str(problem.describe(x)) for _, x in nodes]
            return {"steps": steps}
        known, initial = self._known_in, sorted(self._known_in(problem.initial))
        pairs = [
            (known(node[1]), known(node[1] if to[1] is None else to[1])) for node, to, *_ in edges
        ]
        steps["changes"] = [(sorted(new - old), sorted(old - new)) for old, new in pairs]
        facts = list(self._facts)
        return {"steps": steps, "facts": facts, "initial": initial, "denials": [""] * len(facts)}


def _knowledge(problem: Any, belief: Any) -> Sequence[str]:
    """What is known and unknown in a belief of a ground task."""
    if problem.ground.vocabulary:
        return [
            f"{name} = {values[0]}" if len(values) == 1 else f"unknown: {name} ({_either(values)})"
            for name, values in problem.possible(belief).items()
        ]
    texts, known, names = [], belief.known, problem.ground.facts
    own = getattr(problem, "original", problem).ground  # without what only its rules need
    count = problem.ground.named_count
    facts: Any = range(count)
    if count > FEW_FACTS:
        true = [x >> 1 for x in set_bits(known & (4**count - 1) // 3)]
        derived = range(problem.ground.basic_count, count)
        facts = sorted({*true, *problem.sensor_model.uncertain, *derived})
    for fact in facts:
        if fact < count and names[fact] in own.fact_numbers:
            texts.append(
                ("unknown: {}", "{}", "(not {})")[known >> 2 * fact & 3].format(names[fact])
            )
    return texts


def _either(values: Sequence[Any]) -> str:
    return " or ".join(map(str, values)) if len(values) <= 8 else f"one of {len(values):,} values"

"""The policy of an agent that sees only percepts. Its memory is the node at which it stands."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from planner.model.hidden import HiddenProblem, Seen, as_hidden, seen_text
from planner.model.keys import NoCanonicalKey, canonical_key
from planner.model.problem import Problem
from planner.plans import runtime
from planner.plans.conditions import BranchCondition, conditions_by_names
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GOAL, UNBOUNDED, Bounds, Branch, Step, worst_case
from planner.plans.wording import Wording, key_text, steady
from planner.support.errors import GoalReached, StateNotCovered, UsageError
from planner.support.quoting import condition_name
from planner.support.wording import brief


class Arm(NamedTuple):
    seen: Seen
    target: int
    cost: float = 1
    text: str = ""  # of a percept that is only a key
    known: Seen = ()  # further (atom, truth) pairs, which cannot be otherwise here


class Node(NamedTuple):
    """The first arm that fits is taken. `observed` is None where it is not known."""

    action: Any
    arms: tuple[Arm, ...]
    observed: tuple[str, ...] | None = None
    text: str = ""  # of the action, where that is not its `str`


class Controller(Policy):
    """It starts at node 0, and stops at `GOAL`.

    An arm's `seen` is (atom, truth) pairs if `by_facts`. Otherwise it is a percept, or its key if
    `keyed`. `beliefs` has, by node, the one that it was chosen for.
    """

    shows_states = False
    trusted = True  # whether it comes straight from a search

    def __init__(
        self,
        problem: Problem[Any, Any] | None,
        nodes: Sequence[Node],
        by_facts: bool,
        keyed: bool = False,
        beliefs: Sequence[Any] = (),
    ) -> None:
        self.nodes, self.by_facts, self.keyed, self.beliefs = nodes, by_facts, keyed, beliefs
        self.outline = _Outline(self)
        super().__init__(problem or self.outline)

    def __len__(self) -> int:
        return len(self.nodes)

    def __reduce__(self) -> tuple[Any, ...]:
        problem = None if self.problem is self.outline else self.problem
        parts = (
            problem,
            self.nodes,
            self.by_facts,
            self.keyed,
            () if self.by_facts else self.beliefs,
        )
        return type(self), parts, {"document": self.document, "trusted": self.trusted}

    @property
    def controller(self) -> "Controller":
        return self

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """A step's state is its number, and so is a branch's outcome."""
        steps = []
        for number, node in enumerate(self.nodes):
            costs: dict[int, float] = {}
            for arm in node.arms:
                costs[arm.target] = max(arm.cost, costs.get(arm.target, 0))
            steps.append(
                Step(number, node.action, tuple([Branch(t, c, t) for t, c in costs.items()]))
            )
        return tuple(steps)

    @cached_property
    def bounds(self) -> Bounds:
        return worst_case(self.steps)

    @cached_property
    def words(self) -> Wording:
        return _PerceptWording(self.outline)

    def action(self, state: Any) -> Any:
        state, hidden = self.observed(state), as_hidden(self.problem)
        # In a loop, the first belief may come round again and need another action.
        if hidden and state == hidden.initial and self.nodes and self.bounds != UNBOUNDED:
            return self.nodes[0].action
        fitting = [
            n.action for n, own in zip(self.nodes, self.beliefs, strict=False) if own == state
        ]
        if fitting and all(action == fitting[0] for action in fitting):
            return fitting[0]
        if hidden is not None and type(state) is type(hidden.initial) and hidden.is_goal(state):
            raise self._refusal(state, at_goal=True)
        raise StateNotCovered(
            "this plan acts on percepts, with a memory: use Executor(plan).start() and .observe()"
        )

    def act(self, memory: int | None, observation: Any) -> tuple[Any, int]:
        """The memory is the node whose action was taken last. The first call observes nothing."""
        node = self.initial if memory is None else self.following(memory, observation)
        if node == GOAL:
            raise GoalReached("the run is over")
        return self.nodes[node].action, node

    @property
    def initial(self) -> int:
        return 0 if self.nodes else GOAL

    def known_at(self) -> Sequence[str]:
        hidden = as_hidden(self.problem)
        return hidden.known_at(self) if hidden else ()

    def outside_action(self, action: Any) -> Any:
        return str(action) if self.by_facts else action

    def outside_outcome(self, step: Step, outcome: Any) -> str:
        sights = [(step.state, step.action, target) for target in step.outcomes]
        return self.words.branches(sights, step.outcomes)[outcome].text

    def following(self, number: int, percept: Any) -> int:
        """The node that comes after this one, or `GOAL`."""
        node = self.nodes[number]
        if self.by_facts:
            true = true_atoms(node, percept)
            arms = (arm for arm in node.arms if runtime.fits((*arm.seen, *arm.known), true))
        else:
            seen = self._key(percept) if self.keyed else percept
            arms = (arm for arm in node.arms if arm.seen == seen)
        for arm in arms:
            return arm.target
        expected = "; ".join(
            [
                self.arm_text(a._replace(seen=(*a.seen, *a.known)) if a.known else a)
                for a in node.arms[:10]
            ]
        )
        raise StateNotCovered(
            f"the percept {brief(percept)} cannot follow {node.action}, only: {expected}"
        )

    def _key(self, percept: Any) -> str:
        try:
            return canonical_key(percept, self.problem)
        except NoCanonicalKey as error:
            advice = "give its encoded value, or load the plan with its problem"
            raise StateNotCovered(f"{brief(percept)} has no canonical key: {advice}") from error

    def arm_text(self, arm: Arm) -> str:
        if self.by_facts:
            return seen_text(arm.seen)
        return arm.text or f"percept {condition_name(steady(str(arm.seen), arm.seen))}"


def true_atoms(node: Node, percept: Any) -> set[str]:
    try:
        return runtime.seen_true(percept, node.action, node.observed)
    except runtime.Unreadable as error:
        advice = 'give the atoms seen to be true, as in {"(full a)"}'
        raise UsageError(f"{error}; {advice}") from None


class _Outline(Problem[int, Any]):
    """The controller as its own problem, which is all that its views need."""

    def __init__(self, controller: Controller) -> None:
        self._controller, self._nodes = controller, controller.nodes
        self.initial = 0 if self._nodes else GOAL
        self.known: Sequence[str] = ()  # by node, and last for `GOAL`; a view may fill it in

    def actions(self, state: int) -> list[Any]:
        return [self._nodes[state].action]

    def results(self, state: int, action: Any) -> list[int]:
        return [arm.target for arm in self._nodes[state].arms]

    def cost(self, state: int, action: Any, outcome: int) -> float:
        return max([arm.cost for arm in self._nodes[state].arms if arm.target == outcome])

    def is_goal(self, state: int) -> bool:
        return state == GOAL

    def describe(self, state: int) -> str:
        return self.known[state] if self.known else "goal" if state == GOAL else f"node {state}"

    def describe_action(self, state: int, action: Any) -> str:
        return self._nodes[state].text or steady(str(action), action)

    def describe_outcome(self, state: int, action: Any, outcome: int) -> str:
        arms = [arm for arm in self._nodes[state].arms if arm.target == outcome]
        return " or ".join(dict.fromkeys(map(self._controller.arm_text, arms)))


class _PerceptWording(Wording):
    """A test may name nothing but the last percept."""

    def separate(
        self, transitions: Any, groups: Any, *_: Any, **__: Any
    ) -> dict[int, BranchCondition] | None:
        if len({node for node, _, _ in transitions}) != 1:
            return None
        controller = self._problem._controller  # type: ignore[attr-defined]
        owners = {target: group for (_, _, target), group in zip(transitions, groups, strict=True)}
        arms = [arm for arm in controller.nodes[transitions[0][0]].arms if arm.target in owners]
        groups = [owners[arm.target] for arm in arms]
        if told := conditions_by_names([controller.arm_text(arm) for arm in arms], groups):
            return told
        if controller.by_facts:
            return None
        # Percepts that print alike, as 1 and "1" do, go by their keys.
        keys = [a.seen if controller.keyed else key_text(a.seen, controller.problem) for a in arms]
        return conditions_by_names([f"percept {key}" for key in keys], groups)


def controller_of(problem: HiddenProblem[Any, Any], steps: Sequence[Step]) -> Controller:
    """Node for step, of a plan over beliefs."""
    nodes = []
    for belief, action, branches in steps:
        seen = {after: percept for percept, after in problem.percepts(belief, action)}
        arms = tuple([Arm(seen[outcome], target, cost) for outcome, cost, target in branches])
        nodes.append(node_for(problem, belief, action, arms))
    return Controller(problem, nodes, problem.hiding is not None, beliefs=[s.state for s in steps])


def node_for(
    problem: HiddenProblem[Any, Any], belief: Any, action: Any, arms: tuple[Arm, ...]
) -> Node:
    describe = getattr(problem, "describe_action", None)
    text = str(describe(belief, action)) if describe else ""
    return Node(action, arms, problem.observed(action), text)


def merged(controller: Controller) -> Controller:
    """Nodes that do the same from there on are one. What cannot be reached is dropped."""
    nodes, same = controller.nodes, {GOAL: GOAL}
    alike: dict[Any, list[int]] = {}
    todo = [0] if nodes else []
    while todo:  # depth first; a node is stacked again as ~node, for when its targets are known
        if (number := todo.pop()) >= 0:
            if number not in same:
                same[number] = number
                todo += [~number, *[arm.target for arm in nodes[number].arms if arm.target >= 0]]
            continue
        node = nodes[~number]
        arms = tuple([arm._replace(target=same[arm.target]) for arm in node.arms])
        twins = alike.setdefault((str(node.action), arms), [])
        same[~number] = next((n for n in twins if nodes[n].action == node.action), ~number)
        twins += [~number] * (same[~number] == ~number)
    order = [same[0]] if nodes else []
    places = {GOAL: GOAL} | dict.fromkeys(order, 0)
    kept = []
    for number in order:
        targets = [same[arm.target] for arm in nodes[number].arms]
        for target in targets:
            if target not in places:
                places[target] = len(order)
                order.append(target)
        arms = tuple([arm._replace(target=places[same[arm.target]]) for arm in nodes[number].arms])
        kept.append(nodes[number]._replace(arms=arms))
    beliefs = [controller.beliefs[number] for number in order]
    return Controller(controller.problem, kept, controller.by_facts, beliefs=beliefs)

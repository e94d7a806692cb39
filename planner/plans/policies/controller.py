"""The policy of an agent that sees only percepts. Its memory is the node at which it stands."""

import sys
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

from planner.model.hidden import HiddenProblem, Seen, seen_text
from planner.model.keys import NoCanonicalKey, canonical_key
from planner.model.problem import Problem
from planner.plans import runtime
from planner.plans.conditions import BranchCondition, conditions_by_names
from planner.plans.policies.graph import equal_nodes
from planner.plans.policies.policy import Act, Policy
from planner.plans.policies.steps import GOAL, UNBOUNDED, Branch, Step, numbering, same_action
from planner.plans.wording import Wording, key_text, steady
from planner.support.errors import GoalReached, StateNotCovered, UsageError
from planner.support.graphs import postorder
from planner.support.quoting import condition_name
from planner.support.wording import brief

MOST_BELIEFS = 2000  # that are followed for a plan file, beyond one for each node
MOST_NAMED = 10  # percepts, in a message


class PerceptArm(NamedTuple):
    """The way on from a node, for one percept."""

    seen: Seen
    target: int
    cost: float = 1
    text: str = ""  # of a percept that is only a key
    known: Seen = ()  # further (atom, truth) pairs, which cannot be otherwise here


class ControllerNode(NamedTuple):
    """An action, and arms of which the first that fits is taken."""

    action: Any
    arms: tuple[PerceptArm, ...]
    observed: tuple[str, ...] | None = None  # the atoms that the action shows, if that is known
    text: str = ""  # of the action, where that is not its `str`
    schema: int | None = None  # of an action whose name several schemas share


class Controller(Policy):
    """A finite-state controller, which starts at node 0 and stops at `GOAL`.

    An arm's `seen` is a percept, or its key if `keyed`. `beliefs` has, by node, the one that it was
    chosen for. A step's state is its node's number, and so is a branch's outcome.
    """

    shows_states = assumes_odds = False
    trusted = False  # whether it comes straight from a search, or has been verified

    def __init__(
        self,
        problem: HiddenProblem[Any, Any] | None,
        nodes: Sequence[ControllerNode],
        beliefs: Sequence[Any] = (),
        keyed: bool = False,
    ) -> None:
        super().__init__(problem)
        self.nodes, self.beliefs, self.keyed = nodes, beliefs, keyed
        self._chosen = [(b, node.action) for b, node in zip(beliefs, nodes, strict=False)]
        self.initial = 0 if nodes else GOAL

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def controller(self) -> "Controller":
        return self

    def act(self, memory: int | None, observation: Any) -> tuple[Any, int]:
        """The memory is the node whose action was taken last. The first call observes nothing."""
        node = self.initial if memory is None else self.following(memory, observation)
        if node == GOAL:
            raise GoalReached("the run is over")
        return self.nodes[node].action, node

    @property
    def act_on_states(self) -> Act:
        """Its states are beliefs, which it looks up without its memory."""
        return partial(Policy.act, self)

    def action(self, state: Any) -> Any:
        """The action for a belief, where that alone tells which node is meant."""
        state, problem = self.observer.state_of(state), self.problem
        # In a loop, the first belief may come round again and need another action.
        if problem and state == problem.initial and self.nodes and self.bounds != UNBOUNDED:
            return self.nodes[0].action
        fitting = [action for belief, action in self._chosen if belief == state]
        if fitting and all(action == fitting[0] for action in fitting):
            return fitting[0]
        if problem and type(state) is type(problem.initial) and problem.is_goal(state):
            raise self._refusal(state, at_goal=True)
        raise StateNotCovered(
            "this plan acts on percepts, with a memory: use Executor(plan).start() and .observe()"
        )

    def following(self, number: int, percept: Any) -> int:
        """The node that comes after this one, or `GOAL`."""
        node = self.nodes[number]
        for arm in self._fitting(node, percept):
            return arm.target
        expected = "; ".join(map(self.expected, node.arms[:MOST_NAMED]))
        raise StateNotCovered(
            f"the percept {brief(percept)} cannot follow {node.action}, only: {expected}"
        )

    def expected(self, arm: PerceptArm) -> str:
        """All that a percept must be, to take the arm."""
        return self.arm_text(arm._replace(seen=(*arm.seen, *arm.known)) if arm.known else arm)

    def can_be(self, percept: Any, given: Any) -> bool:
        """Whether what was `read` may stand for this one of the problem's own percepts."""
        return bool(percept == given or self.comparable(percept) == self.comparable(given))

    def over_atoms(self) -> "Controller":
        """For a ground task: the same choices, by (atom, truth) pairs."""
        return self

    def _fitting(self, node: ControllerNode, percept: Any) -> Iterable[PerceptArm]:
        seen = self.comparable(percept)
        return (arm for arm in node.arms if arm.seen == seen)

    def read(self, number: int, percept: Any) -> Any:
        """The percept that was given after a node's action, as the problem itself gives it."""
        return percept

    def comparable(self, percept: Any) -> Any:
        """The percept, or its key if the arms hold keys."""
        try:
            return canonical_key(percept, self.problem) if self.keyed else percept
        except NoCanonicalKey as error:
            advice = "give its encoded value, or load the plan with its problem"
            raise StateNotCovered(f"{brief(percept)} has no canonical key: {advice}") from error

    def suits(self, problem: Problem[Any, Any]) -> bool:
        """Whether the problem gives the kind of percept that this controller reads."""
        return controller_type(problem) is type(self)

    def bound_to(self, problem: HiddenProblem[Any, Any]) -> "Controller":
        """A copy with the problem's own actions, where it has them. Nothing is checked."""
        nodes = list(self.nodes)
        bound = Controller(problem, nodes, keyed=self.keyed)
        pairs = [(0, problem.initial)] if nodes else []
        met = set(pairs)
        for number, belief in pairs:  # an action is known by its key only among those of a state
            for action in same_action(problem, belief, self.nodes[number].action, self.problem):
                nodes[number] = nodes[number]._replace(action=action)
                for percept, after in problem.percepts(belief, action):
                    with suppress(StateNotCovered):
                        pair = bound.following(number, percept), after
                        if pair[0] != GOAL and pair not in met:
                            met.add(pair)
                            pairs.append(pair)
        return bound

    def with_known(self) -> "Controller":
        """The controller, such that it refuses each percept that cannot be."""
        return self

    def from_node(self, first: int) -> "Controller":
        """The rest of the controller, which starts at this node."""
        nodes, _ = _reachable(self.nodes, first, [*range(len(self.nodes)), GOAL])
        return type(self)(self.problem, nodes, keyed=self.keyed)

    def merged(self) -> "Controller":
        """A copy in which nodes that do the same from there on are one."""
        nodes, kinds = self.nodes, []
        alike: dict[str, list[Any]] = {}  # the actions that print alike; they need not be hashable
        for action, arms, *_ in nodes:
            if action not in (actions := alike.setdefault(str(action), [])):
                actions.append(action)
            percepts = [arm._replace(target=0) for arm in arms]
            kinds.append((str(action), actions.index(action), *percepts))
        edges = [list(enumerate([arm.target for arm in node.arms])) for node in nodes]
        same = [*range(len(nodes)), GOAL]
        if classes := equal_nodes(kinds, edges, sys.maxsize):
            kept: dict[int, int] = {}
            for node in postorder([0], lambda n: [to for _, to in edges[n][::-1] if to != GOAL]):
                same[node] = kept.setdefault(classes[node], node)
        nodes, order = _reachable(nodes, same[self.initial], same)
        merged = type(self)(self.problem, nodes, [self.beliefs[node] for node in order])
        merged.trusted, merged._chosen = self.trusted, self._chosen
        return merged

    @cached_property
    def steps(self) -> tuple[Step, ...]:  # type: ignore[override]
        steps = []
        for number, node in enumerate(self.nodes):
            costs: dict[int, float] = {}
            for arm in node.arms:
                costs[arm.target] = max(arm.cost, costs.get(arm.target, 0))
            steps.append(
                Step(number, node.action, tuple([Branch(t, c, t) for t, c in costs.items()]))
            )
        return tuple(steps)

    def percepts(self) -> list[Hashable]:
        return [tuple([(self.arm_key(a), a.target) for a in node.arms]) for node in self.nodes]

    @cached_property
    def words(self) -> Wording:
        return _PerceptWording(self)

    def known_at(self) -> Sequence[str]:
        return self.problem.known_at(self) if self.problem else ()

    def outside_outcome(self, step: Step, outcome: Any) -> str:
        transitions = [(step.state, step.action, target) for target in step.outcomes]
        return self.words.branches(transitions, step.outcomes)[outcome].text

    def arm_text(self, arm: PerceptArm) -> str:
        return arm.text or f"percept {condition_name(steady(str(arm.seen), arm.seen))}"

    def arm_key(self, arm: PerceptArm) -> str:
        """Text that tells a percept from others that print alike, as 1 and "1" do."""
        return f"percept {arm.seen if self.keyed else key_text(arm.seen, self.problem)}"


class AtomController(Controller):
    """A controller for PDDL. A percept is a set of atoms, and `seen` is (atom, truth) pairs."""

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"beliefs": (), "_chosen": []}  # no BDD can be pickled

    def _fitting(self, node: ControllerNode, percept: Any) -> Iterable[PerceptArm]:
        true = _true_atoms(node, percept)
        return (arm for arm in node.arms if runtime.fits((*arm.seen, *arm.known), true))

    def read(self, number: int, percept: Any) -> set[str]:
        return _true_atoms(self.nodes[number], percept)

    def bound_to(self, problem: Any) -> Controller:
        nodes = []
        for node in self.nodes:
            try:
                action = problem.world.action_named(str(node.action), node.schema)
            except UsageError:
                nodes.append(node._replace(action=str(node.action)))
                continue
            arms = tuple([arm._replace(known=()) for arm in node.arms])  # the task tells
            nodes.append(ControllerNode(action, arms, problem.observed(action), "", action.schema))
        return type(self)(problem, nodes)

    def with_known(self) -> Controller:
        """The controller, with the observed atoms that cannot be otherwise added to each arm.

        An arm tests only what tells it from the others, and without its task a plan would not
        notice that the rest is not as it must be.
        """
        problem, nodes = self.problem, list(self.nodes)
        if problem is None:
            return self
        if all(self._tests_all(node, arm) for node in nodes for arm in node.arms):
            return self
        sure: dict[tuple[int, int], set[tuple[str, bool]]] = {}  # by node and target
        pairs = [(0, problem.initial)]
        met = set(pairs)
        for number, belief in pairs:
            node = nodes[number]
            if len(met) > MOST_BELIEFS + len(nodes) or node.action not in problem.actions(belief):
                return self
            for true, after in problem.whole_percepts(belief, node.action):
                with suppress(StateNotCovered):
                    target = self.following(number, true)
                    literals = self._told(node, true)
                    sure.setdefault((number, target), literals).intersection_update(literals)
                    if target != GOAL and (target, after) not in met:
                        met.add((target, after))
                        pairs.append((target, after))
        for number, node in enumerate(nodes):
            arms = []
            for arm in node.arms:
                known = sure.get((number, arm.target), set()).difference(arm.seen)
                arms.append(arm._replace(known=tuple(sorted(known))))
            nodes[number] = node._replace(arms=tuple(arms))
        return type(self)(problem, nodes)

    def _tests_all(self, node: ControllerNode, arm: PerceptArm) -> bool:
        return len(arm.seen) == len(node.observed or ())

    def _told(self, node: ControllerNode, percept: Any) -> set[tuple[str, Any]]:
        return {(atom, atom in percept) for atom in node.observed or ()}

    def outside_action(self, action: Any) -> str:
        return str(action)

    def arm_text(self, arm: PerceptArm) -> str:
        return seen_text(arm.seen)

    arm_key = arm_text


def _true_atoms(node: ControllerNode, percept: Any) -> set[str]:
    try:
        return runtime.seen_true(percept, node.action, node.observed)
    except runtime.Unreadable as error:
        advice = 'give the atoms seen to be true, as in {"(full a)"}'
        raise UsageError(f"{error}; {advice}") from None


def _reachable(
    nodes: Sequence[ControllerNode], first: int, same: Sequence[int]
) -> tuple[list[ControllerNode], list[int]]:
    """The nodes that the first leads to, numbered anew, and their old numbers.

    Each target is replaced by the one that is the `same`.
    """
    order, places = numbering(first, lambda node: [same[arm.target] for arm in nodes[node].arms])
    kept = []
    for node in map(nodes.__getitem__, order):
        arms = tuple([arm._replace(target=places[same[arm.target]]) for arm in node.arms])
        kept.append(node._replace(arms=arms))
    return kept, order


class _PerceptWording(Wording):
    """Words a controller, whose states are its nodes. A test names only the last percept."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(None)
        self._controller = controller
        self._describe_outcome, self.names_outcomes = self._percepts_text, True

    def state(self, state: int) -> str:
        return "goal" if state == GOAL else f"node {state}"

    def action(self, state: int, action: Any) -> str:
        return self._controller.nodes[state].text or steady(str(action), action)

    def _percepts_text(self, state: int, action: Any, outcome: int) -> str:
        arms = [arm for arm in self._controller.nodes[state].arms if arm.target == outcome]
        return " or ".join(dict.fromkeys(map(self._controller.arm_text, arms)))

    def separate(
        self, transitions: Any, groups: Any, *_: Any, **__: Any
    ) -> dict[int, BranchCondition] | None:
        if len({node for node, _, _ in transitions}) != 1:
            return None
        controller = self._controller
        owners = {target: group for (_, _, target), group in zip(transitions, groups, strict=True)}
        arms = [arm for arm in controller.nodes[transitions[0][0]].arms if arm.target in owners]
        groups = [owners[arm.target] for arm in arms]
        by_texts = conditions_by_names(list(map(controller.arm_text, arms)), groups)
        return by_texts or conditions_by_names(list(map(controller.arm_key, arms)), groups)


def controller_type(problem: Problem[Any, Any] | None) -> type[Controller] | None:
    """The kind of controller that the problem takes, or None if the agent sees its states."""
    if not isinstance(problem, HiddenProblem):
        return None
    return problem.controller_class or (Controller if problem.ground is None else AtomController)


def controller_of(problem: Any, steps: Sequence[Step]) -> Controller | None:
    """A controller with a node for each step, or None if the problem's states are not beliefs."""
    if controller_type(problem) is None:
        return None
    arms = []
    for belief, action, branches in steps:
        seen = {after: percept for percept, after in problem.percepts(belief, action)}
        arms.append([PerceptArm(seen[outcome], to, cost) for outcome, cost, to in branches])
    return new_controller(problem, [s.state for s in steps], [s.action for s in steps], arms)


def new_controller(
    problem: HiddenProblem[Any, Any],
    beliefs: Sequence[Any],
    actions: Sequence[Any],
    arms: Sequence[Sequence[PerceptArm]],
) -> Controller:
    """The controller whose nodes have these beliefs, actions and arms."""
    describe, nodes = getattr(problem, "describe_action", None), []
    for belief, action, own in zip(beliefs, actions, arms, strict=True):
        text = str(describe(belief, action)) if describe else ""
        schema = getattr(action, "schema", None)
        worded = [(arm, *problem.worded(action, arm.seen)) for arm in own]
        own = [arm._replace(seen=seen, text=words) for arm, seen, words in worded]
        nodes.append(ControllerNode(action, tuple(own), problem.observed(action), text, schema))
    controller = (controller_type(problem) or Controller)(problem, nodes, beliefs)
    controller.trusted = True
    return controller

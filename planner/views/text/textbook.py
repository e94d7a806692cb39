"""A plan unfolded into a tree, as Russell and Norvig write one: in brackets, or as nested lists."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GOAL, Branch, Step
from planner.support.errors import LimitReached, UsageError
from planner.support.quoting import condition_name, textbook_action_name
from planner.support.wording import printable
from planner.views.outline import action_text

LARGEST = 10_000  # actions and branches
DEEPEST_LIST = 200  # branchings within each other; Python cannot print or compare many more


class _Run(NamedTuple):
    """A bracket. Each of its steps but the last has one outcome, and `forks` follow the last."""

    steps: list["_Visit"]
    forks: list[tuple[Branch, "_Run"]]
    jump: list["_Visit"]  # at most one: the earlier step to which it goes back
    depth: int


class _Visit:
    """One of the places at which a step stands in the tree."""

    __slots__ = ("label", "number", "revisited")

    def __init__(self, number: int) -> None:
        self.number, self.revisited, self.label = number, False, ""


def textbook_text(policy: Policy) -> str:
    graph = _graph(policy)
    action = cache(lambda number: _action(graph, number))
    tests = cache(lambda number: _tests(policy, graph.steps[number]))
    pieces: list[str] = []
    todo: list[_Run | str] = [_tree(graph.steps, action)]
    while todo:
        run = todo.pop()
        if isinstance(run, str):
            pieces.append(run)
        elif run.jump and not run.steps:
            pieces.append(run.jump[0].label)
        else:
            items = [(f"{x.label}: " if x.revisited else "") + action(x.number) for x in run.steps]
            pieces.append("[" + ", ".join(items + [visit.label for visit in run.jump]))
            rest: list[_Run | str] = []
            # The textbook tests for the failure that is retried, and goes on under "else".
            forks = sorted(run.forks, key=lambda fork: bool(fork[1].steps or not fork[1].jump))
            for branch, inner in forks[:-1]:
                test = tests(run.steps[-1].number)[branch.outcome]
                rest += [f"{' else' if rest else ','} if {test} then ", inner]
            rest += [" else ", forks[-1][1], "]"] if forks else ["]"]
            todo += reversed(rest)
    return "".join(pieces)


def nested_lists(policy: Policy) -> list[Any]:
    steps = _graph(policy).steps
    key = cache(lambda number, outcome: policy.outside_outcome(steps[number], outcome))

    def action(number: int) -> Any:
        return policy.outside_action(steps[number].action) if steps[number].branches else None

    whole: list[Any] = []
    todo = [(_tree(steps, lambda number: str(action(number))), whole)]
    while todo:
        run, items = todo.pop()
        if run.depth > DEEPEST_LIST:
            raise UsageError(
                f"this plan branches more than {DEEPEST_LIST} levels deep, which is too deep for "
                "nested lists; plan.steps holds it flat"
            )
        for visit in run.steps:
            if visit.revisited:
                items.append(f"{visit.label}:")
            items.append(action(visit.number))
        items += [visit.label for visit in run.jump]
        if run.forks:
            items.append({key(run.steps[-1].number, way.outcome): [] for way, _ in run.forks})
            todo += zip([inner for _, inner in run.forks], items[-1].values(), strict=True)
    return whole


def _graph(policy: Policy) -> PolicyGraph:
    try:
        return policy.unfolded(LARGEST)
    except LimitReached:
        raise _too_large() from None


def _too_large() -> UsageError:
    return UsageError(
        f"the textbook's forms write a step again for each way to it, and this plan would take "
        f"more than {LARGEST:,} actions and branches; the usual text writes each step once"
    )


def _tree(steps: Sequence[Step], name: Callable[[int], str]) -> _Run:
    """The plan as a tree. A step that is already on the path is jumped to, and gets a label."""
    root, size = _Run([], [], [], 0), 0
    path: dict[int, _Visit] = {}
    visits: list[_Visit] = []
    todo = [(root, 0 if steps else GOAL, 0)]  # a run, its next step, and the length of its path
    while todo:
        run, number, length = todo.pop()
        while len(path) > length:
            path.popitem()
        if number in path:
            path[number].revisited = True
            run.jump.append(path[number])
        elif number != GOAL:
            branches = steps[number].branches
            size += 1 + len(branches) if len(branches) > 1 else 1
            if size > LARGEST:
                raise _too_large()
            path[number] = visit = _Visit(number)
            visits.append(visit)
            run.steps.append(visit)
            if len(branches) > 1:
                run.forks.extend([(x, _Run([], [], [], run.depth + 1)) for x in branches])
            ways = run.forks or [(branch, run) for branch in branches]
            todo += [(inner, branch.target, len(path)) for branch, inner in reversed(ways)]
    if labelled := [visit for visit in visits if visit.revisited]:
        taken = {name(number).removesuffix(":") for number in range(len(steps))}
        for visit, label in zip(labelled, _labels(taken), strict=False):
            visit.label = label
    return root


def _labels(taken: Container[str]) -> Iterator[str]:
    return (label for number in count(1) if (label := f"L{number}") not in taken)


def _action(graph: PolicyGraph, node: int) -> str:
    text = action_text(graph, node)
    return printable(textbook_action_name(text) if graph.steps[node].branches else text)


def _tests(policy: Policy, step: Step) -> dict[Any, str]:
    """The test for each outcome: its whole state, unless it has a name or is a set of facts."""
    words, outcomes = policy.words, step.outcomes
    texts = []
    if policy.task is None and not words.names_outcomes:
        states = [words.state(outcome).removeprefix("state ") for outcome in outcomes]
        texts = [f"State = {condition_name(state)}" for state in states]
    if len(set(texts)) < len(outcomes):
        texts = words.distinctions(step.state, step.action, outcomes)
    return dict(zip(outcomes, map(printable, texts), strict=True))

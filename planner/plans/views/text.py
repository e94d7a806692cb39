"""A plan as if / elif / else text, whose length is linear in the plan's size."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, GOAL, Step
from planner.plans.views.outline import Fork, outline
from planner.plans.wording import literal_text
from planner.support.wording import printable

DEEPEST = 8  # levels of indentation; what would go deeper moves to a block of its own


class Line(NamedTuple):
    """`kind` is "action", "if", "label", "goto", "done", "quit" or "note".

    `step` is what the line stands for, and `odds` is its comment.
    """

    depth: int
    text: str
    kind: str
    step: int = GOAL
    odds: str = ""

    @property
    def shown(self) -> str:
        return printable(self.text) + (self.odds and f"  # {self.odds}")


def as_text(lines: Iterable[Line]) -> str:
    return "\n".join(["    " * line.depth + line.shown for line in lines])


def graph_lines(forks: Sequence[Fork]) -> list[Line]:
    """Each step is written once. A block never runs on into the next: where it ends, the run does.

    A step that several others lead to starts a labelled block of its own, below them. The head of
    a loop is labelled where it stands.
    """
    if not forks:
        return [Line(0, "done", "done")]
    entries = Counter(arm.target for fork in forks for arm in fork.arms)
    order, loops = _topological_order(forks)
    placed, blocks = {0}, {0}
    lines: list[Line] = []
    for start in filter(blocks.__contains__, order):
        if lines and lines[-1].depth == 0 and lines[-1].kind == "action":
            lines.append(Line(0, "done", "done"))
        if lines:
            lines.append(Line(0, "", "note"))
        todo = _items(forks, start, 0, labelled=entries[start] > 0)[::-1]
        while todo:
            item = todo.pop()
            if isinstance(item, Line):
                lines.append(item)
                continue
            depth, step = item
            if step == GOAL:
                lines.append(Line(depth, "done", "done"))
            elif not forks[step].arms:
                lines += [_action_line(forks, step, depth)]
            elif step in placed:
                lines.append(Line(depth, "", "goto", step))
            elif entries[step] - loops[step] > 1 or (
                depth >= DEEPEST and len(forks[step].arms) > 1
            ):
                lines.append(Line(depth, "", "goto", step))
                blocks.add(step)
            else:
                todo += _items(forks, step, depth, labelled=loops[step] > 0)[::-1]
            placed.add(step)
    return _with_labels(lines)


def _topological_order(forks: Sequence[Fork]) -> tuple[list[int], Counter[int]]:
    """The steps in order, but for the arms that close loops; and how many of those enter each."""
    finished: dict[int, None] = {GOAL: None}
    loops: Counter[int] = Counter()
    path, entered = [(0, reversed(forks[0].arms))], {0}
    while path:
        arm = next(path[-1][1], None)
        if arm is None:
            finished[path.pop()[0]] = None
        elif arm.target in finished:
            continue
        elif arm.target in entered:
            loops[arm.target] += 1
        else:
            entered.add(arm.target)
            path.append((arm.target, reversed(forks[arm.target].arms)))
    return list(finished)[:0:-1], loops


def _action_line(forks: Sequence[Fork], step: int, depth: int) -> Line:
    action, arms, value = forks[step]
    return Line(depth, action, "action" if arms else "quit", step, value)


def _items(
    forks: Sequence[Fork], step: int, depth: int, labelled: bool
) -> list[Line | tuple[int, int]]:
    """The step's own lines, with a (depth, step) pair wherever another step follows."""
    fork = forks[step]
    items: list[Line | tuple[int, int]] = [Line(depth, "", "label", step)] if labelled else []
    items.append(_action_line(forks, step, depth))
    if len(fork.arms) == 1:
        return items if fork.arms[0].target == GOAL else [*items, (depth, fork.arms[0].target)]
    for place, arm in enumerate(fork.arms, 1):
        word = "if" if place == 1 else "elif"
        text = "else:" if place == len(fork.arms) else f"{word} {arm.condition}:"
        items += [Line(depth, text, "if", step, arm.chance), (depth + 1, arm.target)]
    return items


def _with_labels(lines: list[Line]) -> list[Line]:
    labelled = [line.step for line in lines if line.kind == "label"]
    names = {step: f"L{count}" for count, step in enumerate(labelled, 1)}
    for place, (depth, _, kind, step, _) in enumerate(lines):
        if kind in ("label", "goto"):
            text = f"{names[step]}:" if kind == "label" else f"goto {names[step]}"
            lines[place] = Line(depth, text, kind, step)
    return lines


def rule_lines(policy: Policy) -> Iterator[Line]:
    """The list itself, as a chain of tests in a loop."""
    yield Line(0, "repeat until the goal holds:", "note")
    for number, rule in enumerate(policy.rules):
        test = " and ".join([literal_text(policy.facts, literal) for literal in rule.condition])
        yield Line(1, f"{'elif' if number else 'if'} {test or 'true'}:", "if", number)
        yield Line(2, str(rule.action), "quit" if rule.action is GIVE_UP else "action", number)
    if policy.best_effort and all(rule.condition for rule in policy.rules):
        yield Line(1, "else:" if policy.rules else "if true:", "if", len(policy))
        yield Line(2, str(GIVE_UP), "quit", len(policy))


def plan_lines(policy: Policy, steps: Sequence[Step] | None) -> Iterable[Line]:
    """The lines for these steps of the policy, or for its rules if there are none to show."""
    return rule_lines(policy) if steps is None else graph_lines(outline(policy, steps))

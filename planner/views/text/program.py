"""A plan as a structured program, whose length is linear in the plan's size."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, GOAL
from planner.plans.wording import Wording
from planner.support.quoting import action_name
from planner.views.outline import Arm, Fork, merged, outline
from planner.views.text.blocks import END, Block, Loop, Unit
from planner.views.text.lines import Line
from planner.views.text.loops import structure

LONGEST_COPIED = 2  # last actions of a run, which read better written again than jumped to
LARGEST_POLISHED = 2000  # steps; a longer text is not worth writing twice for that
ASSUMED_ODDS = "# Outcomes without given chances are taken as equally likely."


def program_lines(policy: Policy, graph: PolicyGraph | None) -> list[Line]:
    """The plan as a program, in which steps that act alike are written as one."""
    if graph is None:
        from planner.views.text.rule_graph import rule_outline

        found = rule_outline(policy)
        return polished(*found) if found else list(rule_lines(policy))
    lines = polished(outline(graph), policy.words)
    if graph.objective and _branches(graph) and policy.assumes_odds:
        lines.insert(0, Line(0, ASSUMED_ODDS, "note"))
    return lines


def polished(forks: list[Fork], wording: Wording, merge: bool = True) -> list[Line]:
    """The lines of the program, with short endings in place of jumps to them."""
    forks = merged(forks, wording) if merge else forks
    lines = graph_lines(forks, wording)
    jumps = {line.step for line in lines if line.kind == "goto"}
    if len(forks) <= LARGEST_POLISHED and (tails := _short_tails(forks, jumps)):
        return graph_lines(forks, wording, tails)
    return lines


def _branches(graph: PolicyGraph) -> bool:
    return any(len(step.branches) > 1 for step in graph.steps)


def graph_lines(forks: Sequence[Fork], wording: Wording, tails: Collection[int] = ()) -> list[Line]:
    """The lines of the program. Each action is written once, but for those of the `tails`."""
    if not forks:
        return [Line(0, "done", "done")]
    return _Writer(forks, structure(forks, wording, tails), tails).lines()


def rule_lines(policy: Policy) -> Iterator[Line]:
    """The list of rules, as a chain of tests in a loop."""
    yield Line(0, "repeat until the goal holds:", "note")
    for number, rule in enumerate(policy.rules):
        test = " and ".join(policy.tests(rule))
        yield Line(1, f"{'elif' if number else 'if'} {test or 'true'}:", "if", number)
        if rule.action is GIVE_UP:
            yield Line(2, str(GIVE_UP), "quit", number)
        else:
            yield Line(2, action_name(str(rule.action)), "action", number)
    if policy.gives_up_otherwise:
        yield Line(1, "else:" if policy.rules else "if true:", "if", len(policy))
        yield Line(2, str(GIVE_UP), "quit", len(policy))


def _short_tails(forks: Sequence[Fork], starts: Iterable[int]) -> set[int]:
    """The steps of the runs from these that end soon, and without branching."""
    tails: set[int] = set()
    for start in starts:
        run = [start]
        while len(run) <= LONGEST_COPIED and run[-1] != GOAL and len(forks[run[-1]].arms) == 1:
            run.append(forks[run[-1]].arms[0].target)
        if run[-1] == GOAL or not forks[run[-1]].arms:
            tails.update(run[:-1])
    return tails


_Item = Line | tuple[Block, Unit, int]  # or a unit still to write, with its block and its depth


class _Writer:
    def __init__(self, forks: Sequence[Fork], plan: Block, tails: Collection[int]) -> None:
        self._forks, self._plan, self._tails = forks, plan, tails

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        starts: dict[int, int] = {}
        todo: list[_Item] = [(self._plan, self._plan.first, 0)]
        while todo:
            item = todo.pop()
            if isinstance(item, Line):
                lines.append(item)
            else:
                starts.setdefault(item[1].step, len(lines))
                todo += self._unit(*item)[::-1]
        return _with_labels(lines, starts)

    def _unit(self, block: Block, unit: Unit, depth: int) -> list[_Item]:
        items = self._loop(unit.loop, depth) if unit.loop else [self._action(unit.step, depth)]
        if len(unit.arms) > 1:
            items += self._branches(block, unit, depth)
        elif unit.arms and not block.runs_on(unit, unit.arms[0].target):
            items += self._way(block, unit, unit.arms[0].target, depth)
        return items + [(block, block.units[step], depth) for step in block.sequels[unit.step]]

    def _action(self, step: int, depth: int) -> Line:
        action, arms, value = self._forks[step]
        if not arms:
            return Line(depth, action, "quit", step, value)
        return Line(depth, action_name(action), "action", step, value)

    def _loop(self, loop: Loop, depth: int) -> list[_Item]:
        body, until, first = loop.body, loop.until, loop.body.first
        if len(body.units) == 1 and not first.loop and not self._written(body, first):
            action, _, value = self._forks[first.step]
            odds = ", ".join(filter(None, [value, until.chance and f"{until.chance} a try"]))
            text = f"repeat {action_name(action)} until {until.condition}"
            return [Line(depth, text, "action", first.step, odds)]
        return [
            Line(depth, "repeat:", "repeat", first.step),
            (body, first, depth + 1),
            Line(depth, f"until {until.condition}", "until", first.step, until.chance),
        ]

    def _written(self, block: Block, unit: Unit) -> list[Arm]:
        """The arms that have lines. That the goal is reached is always worth one."""
        return [
            arm
            for arm in unit.arms
            if not block.runs_on(unit, arm.target) or (arm.target == GOAL and block is self._plan)
        ]

    def _branches(self, block: Block, unit: Unit, depth: int) -> list[_Item]:
        arms = self._written(block, unit)
        complete = len(arms) == len(unit.arms)
        if complete and arms[-1].news:  # "else" is the best name for "nothing happened"
            stale = [place for place, arm in enumerate(arms) if not arm.news]
            arms += [arms.pop(place) for place in stale[-1:]]
        items: list[_Item] = []
        for place, arm in enumerate(arms, 1):
            word = "if" if place == 1 else "elif"
            text = "else:" if complete and place == len(arms) else f"{word} {arm.condition}:"
            odds = f"{arm.chance} a try" if unit.loop and arm.chance else arm.chance
            items.append(Line(depth, text, "if", unit.step, odds))
            items += self._way(block, unit, arm.target, depth + 1)
        return items

    def _way(self, block: Block, unit: Unit, target: int, depth: int) -> list[_Item]:
        """The lines that take a run from the unit to this target."""
        if block.owners.get(target) == unit.step:
            return [(block, block.units[target], depth)]
        items: list[_Item] = []
        while target in self._tails:
            items.append(self._action(target, depth))
            target = self._forks[target].arms[0].target
        if target != GOAL:
            quits = not self._forks[target].arms
            items.append(self._action(target, depth) if quits else Line(depth, "", "goto", target))
        elif not (items and block is self._plan and block.after[unit.step] == END):
            items.append(Line(depth, "done", "done"))
        return items


def _with_labels(lines: list[Line], starts: dict[int, int]) -> list[Line]:
    wanted = {starts[line.step]: line.step for line in lines if line.kind == "goto"}
    names = {wanted[place]: f"L{count}" for count, place in enumerate(sorted(wanted), 1)}
    labelled = []
    for place, line in enumerate(lines):
        if place in wanted:
            labelled.append(Line(line.depth, f"{names[wanted[place]]}:", "label", wanted[place]))
        jumps = line.kind == "goto"
        labelled.append(line._replace(text=f"goto {names[line.step]}") if jumps else line)
    return labelled

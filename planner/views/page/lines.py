"""The lines of a plan's page, each with what it stands for."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from planner.factored.derived import formula_text
from planner.factored.formulas import fact_of, is_positive, literal_of
from planner.plans.policies.graph import PolicyGraph
from planner.plans.policies.policy import Policy
from planner.plans.policies.rule import Rule
from planner.plans.policies.steps import GIVE_UP, GOAL, Step
from planner.support.process import no_collections
from planner.support.wording import printable
from planner.views.outline import outline
from planner.views.text.program import graph_lines

WIDEST_ROW = 36  # letters of a rule's condition, which fits a phone
MOST_ROWS = 50  # of a rule over a `Model`'s variables, which otherwise has a row for each test


class PageLine(NamedTuple):
    """A line stands for a step, or else for its `ways`: each a step and the place of an outcome."""

    depth: int
    text: str
    kind: str
    step: int = GOAL
    ways: list[tuple[int, int]] | None = None


def step_rows(graph: PolicyGraph) -> list[PageLine]:
    with no_collections():
        steps, lines = graph.steps, graph_lines(outline(graph), graph.words)
    rows: list[PageLine] = []
    loops: list[int] = []  # where each open loop starts
    tested: dict[int, dict[int, list[tuple[int, int]]]] = {}  # by depth: the ways on, by target
    for number, line in enumerate(lines):
        ways = None
        if line.kind == "action":
            tested[line.depth] = _ways_out(steps, {line.step})
        elif line.kind == "repeat":
            loops.append(number)
        elif line.kind == "until":
            inside = {each.step for each in lines[loops.pop() : number] if each.kind == "action"}
            tested[line.depth] = _ways_out(steps, inside)
            ways = [w for to, some in tested[line.depth].items() if to not in inside for w in some]
        elif line.kind == "if":
            ways = tested[line.depth][lines[number + 1].step]
        elif line.kind in ("goto", "done") and steps:
            ways = rows[-1].ways if rows[-1].kind == "if" else tested[line.depth][line.step]
        rows.append(PageLine(line.depth, line.shown, line.kind, line.step, ways))
    return rows


def _ways_out(steps: Sequence[Step], sources: set[int]) -> dict[int, list[tuple[int, int]]]:
    ways: dict[int, list[tuple[int, int]]] = {}
    for source in sorted(sources):
        for place, branch in enumerate(steps[source].branches):
            ways.setdefault(branch.target, []).append((source, place))
    return ways


def rule_rows(policy: Policy) -> Iterator[PageLine]:
    """Each rule's action, and under it the rule's condition in short rows."""
    task = policy.ground
    assert task is not None  # rules are about facts
    atom_of = cache(lambda literal: formula_text(task, literal_of(fact_of(literal))))
    yield PageLine(0, "Follow the first rule that holds:", "note")
    for number, rule in enumerate(policy.rules):
        kind = "quit" if rule.action is GIVE_UP else "action"
        yield PageLine(0, f"{number + 1}. {printable(str(rule.action))}", kind, number)
        for text in _condition_rows(policy, rule, atom_of):
            yield PageLine(1, printable(text), "condition", number)
    if policy.gives_up_otherwise:
        yield PageLine(0, f"{len(policy) + 1}. {GIVE_UP}", "quit", len(policy))
        yield PageLine(1, "always", "condition", len(policy))


def _condition_rows(policy: Policy, rule: Rule, atom_of: Callable[[int], str]) -> Iterator[str]:
    """The condition in rows of one predicate each. Long lists say the least, and come last."""
    condition = rule.condition
    if not (condition or rule.ranges):
        yield "always"
    if policy.ground and policy.ground.vocabulary:
        tests = policy.tests(rule)
        together = 1 + len(tests) // MOST_ROWS
        for place in range(0, len(tests), together):
            yield f"{'and' if place else 'if '} {' and '.join(tests[place : place + together])}"
        return
    groups: dict[tuple[int, str], list[str]] = {}
    for literal in condition:
        atom = atom_of(literal)
        groups.setdefault((not is_positive(literal), atom.partition(" ")[0]), []).append(atom)
    word = "if"
    for (negated, _), atoms in sorted(groups.items(), key=lambda each: (each[0][0], len(each[1]))):
        rows: list[str] = []
        for atom in atoms:
            if rows and len(rows[-1]) + len(atom) < WIDEST_ROW:
                rows[-1] += f" nor {atom}" if negated else f" {atom}"
            else:
                rows.append(f"not {atom}" if negated else atom)
        for row in rows:
            yield f"{word:3} {row}"
            word = "and"
    for text in policy.tests(rule)[len(condition) :] if rule.ranges else ():
        yield f"{word:3} {text}"
        word = "and"

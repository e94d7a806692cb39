"""The lines of a plan's page, each with what it stands for; and conditions that can be read."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from planner.factored.ground import Condition, GroundTask
from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import GIVE_UP, GOAL, Step
from planner.plans.wording import literal_text
from planner.support.wording import printable
from planner.views.text.program import plan_lines

WIDEST_ROW = 36  # letters of a rule's condition, which fits a phone
LONGEST_FORMULA = 60  # literals

Part = TypeVar("Part")


class Row(NamedTuple):
    """It stands for a step, or else for its `ways`: each a step and the place of an outcome."""

    depth: int
    text: str
    kind: str
    step: int = GOAL
    ways: list[tuple[int, int]] | None = None


def step_rows(policy: Policy, steps: Sequence[Step]) -> list[Row]:
    lines = list(plan_lines(policy, steps))
    rows: list[Row] = []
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
        rows.append(Row(line.depth, line.shown, line.kind, line.step, ways))
    return rows


def _ways_out(steps: Sequence[Step], sources: set[int]) -> dict[int, list[tuple[int, int]]]:
    ways: dict[int, list[tuple[int, int]]] = {}
    for source in sorted(sources):
        for place, branch in enumerate(steps[source].branches):
            ways.setdefault(branch.target, []).append((source, place))
    return ways


def rule_rows(policy: Policy, formulas: "Formulas") -> Iterator[Row]:
    """Each rule's action, and under it the rule's condition in short rows."""
    yield Row(0, "Follow the first rule that holds:", "note")
    for number, rule in enumerate(policy.rules):
        kind = "quit" if rule.action is GIVE_UP else "action"
        yield Row(0, f"{number + 1}. {printable(str(rule.action))}", kind, number)
        for text in _condition_rows(rule.condition, formulas):
            yield Row(1, printable(text), "condition", number)
    if policy.best_effort and all(rule.condition for rule in policy.rules):
        yield Row(0, f"{len(policy) + 1}. {GIVE_UP}", "quit", len(policy))
        yield Row(1, "always", "condition", len(policy))


def _condition_rows(condition: Condition, formulas: "Formulas") -> Iterator[str]:
    """A row keeps to one predicate. Long lists say the least, so they come last."""
    if not condition:
        yield "always"
    if formulas.in_own_words:
        for place, literal in enumerate(condition):
            yield f"{'and' if place else 'if '} {formulas.text(literal)}"
        return
    groups: dict[tuple[int, str], list[str]] = {}
    for literal in condition:
        atom = formulas.text(literal & ~1)
        groups.setdefault((literal & 1, atom.split(" ")[0]), []).append(atom)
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


class Formulas:
    """Literals in words. A fact that grounding made up is spelled out as what it stands for."""

    def __init__(self, task: GroundTask) -> None:
        self._task, self._facts = task, task.shown_facts()
        self._bodies: dict[int, list[Condition]] = {}
        self._room, self.in_own_words = 0, task.vocabulary is not None
        for stratum in task.strata:
            for axiom in stratum:
                if axiom.head >= task.named_count:
                    self._bodies.setdefault(axiom.head, []).append(axiom.body)

    def text(self, literal: int) -> str:
        self._room = LONGEST_FORMULA
        return self._literal(literal)

    def _literal(self, literal: int) -> str:
        fact, self._room = literal >> 1, self._room - 1
        if fact < self._task.named_count:
            return literal_text(self._facts, literal)
        text = _joined("or", [*self._while_room(self._bodies.get(fact, ()), self._all)])
        return f"(not {text})" if literal & 1 else text

    def _all(self, body: Condition) -> str:
        return _joined("and", [*self._while_room(body, self._literal)])

    def _while_room(self, parts: Sequence[Part], spell: Callable[[Part], str]) -> Iterator[str]:
        for part in parts:
            if self._room <= 0:
                yield "…"
                return
            yield spell(part)


def _joined(word: str, parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({' '.join([word, *parts])})"

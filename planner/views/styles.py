"""The text of a plan in each style, and which of them `str` gives."""

from functools import cached_property
from typing import TYPE_CHECKING

from planner.plans.policies.policy import Policy
from planner.plans.policies.steps import edges_of
from planner.support.process import no_collections
from planner.views.text.lines import Line, as_text
from planner.views.text.program import polished, program_lines

if TYPE_CHECKING:  # a short plan is printed sooner without it
    from planner.views.tree.decisions import Decisions

SHORTEST_FOLDED, SHORTEST_JOINED = 8, 16  # lines; a shorter program is left as it is
LONGEST_PROGRAM = 60  # lines; a longer one gives way to a tree that is under half as long
LARGE = 1000  # steps or rules; such a plan's program is not written if it is sure to lose


def plan_text(policy: Policy, style: str | None = None) -> str:
    with no_collections():
        texts = Texts(policy)
        text = as_text(getattr(texts, style or texts.default_style))
        if policy.objective != "reward":
            return text
        from planner.views.text.endings import with_reward_note

        return with_reward_note(policy.shown, text)


class Texts:
    """The lines of one plan's `program` and of its `tree`, each written when first needed."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy.shown
        self._has_numbers = bool(self._policy.ground and self._policy.ground.numbers)

    @cached_property
    def decisions(self) -> "Decisions":
        from planner.views.tree.decisions import Decisions

        return Decisions(self._policy)

    @cached_property
    def tree(self) -> list[Line]:
        from planner.views.tree.forms import best_tree

        return best_tree(self.decisions).lines

    @cached_property
    def program(self) -> list[Line]:
        lines = self._written_out
        if len(lines) < SHORTEST_FOLDED:
            return lines
        from planner.views.text.for_each import folded

        return folded(lines, len({line.text for line in lines if line.kind == "action"}))

    @cached_property
    def default_style(self) -> str:
        is_large = len(self._policy) > LARGE
        if is_large and not self._joined and self._tree_beats(self._least_lines()):
            return "tree"
        size = len(self.program)
        actions = {line.text for line in self._written_out if line.kind == "action"}
        if size == len(self._written_out) and size <= 2 * len(actions):  # each needs a leaf
            return "program"
        return "tree" if self._tree_beats(size, len(self._written_out)) else "program"

    def _tree_beats(self, size: int, unfolded: int = 0) -> bool:
        """Whether the tree is under half as long as a program of this size."""
        if size <= LONGEST_PROGRAM or self._policy.controller is not None:
            return False
        if "tree" not in vars(self):
            from planner.views.tree.forms import tree_within

            if (written := tree_within(self.decisions, max(size, unfolded) // 2)) is None:
                return False
            self.tree = written.lines
        return 2 * len(self.tree) < size

    def _least_lines(self) -> int:
        """How long the program is at least, where that is quick to tell and folding cannot help."""
        from planner.views.text.for_each import may_fold

        policy = self._policy
        if not (columns := self.decisions.columns):
            return 0
        labels = self.decisions.labels
        if may_fold(min(len(labels), 2 * len(policy)), len(set(labels))):
            return 0
        if self._has_numbers and policy.shown_graph() is None:
            return 2 * len(policy)  # it is the list of rules
        if policy.objective:  # each step shows a value of its own, and each outcome a chance
            return len(columns.targets)
        distances = edges_of(columns)[0].distances(range(len(labels), len(columns.states)))
        return len(set(zip(labels, distances, strict=False)))

    @cached_property
    def _written_out(self) -> list[Line]:
        if len(self._policy) > LARGE and 0 < len(self._joined) <= LONGEST_PROGRAM:
            return self._joined
        policy, graph = self._policy, self._policy.shown_graph()
        if graph is None and 2 * len(policy) > LARGE and not self._has_numbers:
            graph = self.decisions.graph
        lines = program_lines(policy, graph)
        is_joined = len(lines) >= SHORTEST_JOINED and 0 < len(self._joined) < len(lines)
        return self._joined if is_joined else lines

    @cached_property
    def _joined(self) -> list[Line]:
        """The program in which steps that differ only in their numbers are one, if there is one."""
        policy = self._policy
        if (policy.ground is not None and not self._has_numbers) or policy.controller is not None:
            return []
        from planner.views.tree.counters import counter_outline

        found = counter_outline(self.decisions)
        return polished(*found, merge=False) if found else []

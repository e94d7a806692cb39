# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""Evaluates the axioms in a packed state, in time linear in their size."""

from array import array
from itertools import accumulate

from planner.factored.arithmetic import Field, Formula, Layout
from planner.factored.expressions import Comparison
from planner.factored.ground import GroundTask


class Comparator:
    """A comparison, ready to test. One of a single number only reads that number's field."""

    field: Field | None

    def __init__(self, layout: Layout, comparison: Comparison) -> None:
        difference, self.strict = comparison
        self.formula, self.field = Formula(layout, difference), None
        number, weight = difference.terms[0]
        if len(difference.terms) == 1 and isinstance(number, int) and weight == 1:
            least = -difference.constant * layout.numbers[number].denominator
            is_word = least.denominator == 1 and int(least).bit_length() < 62
            if layout.numbers[number].denominator and is_word:
                self.field, self.least = layout.fields[number], int(least) + self.strict

    def holds(self, bits: bytearray) -> bool:
        if self.field is not None:
            return self.field.read(bits) >= self.least  # type: ignore[arg-type]
        return self.formula.sign(bits) >= self.strict  # type: ignore[arg-type]


class Derivation:
    """The axioms in flat arrays. One that misses a derived fact waits until that is derived.

    They are in the order of their strata, so a fact is final before any axiom negates it.
    """

    def __init__(self, task: GroundTask, layout: Layout) -> None:
        self.task, self.layout = task, layout
        self.basic_count, self.fact_count = task.basic_count, len(task.facts)
        axioms = task.axioms
        self.comparators = [x.comparison and Comparator(layout, x.comparison) for x in axioms]
        self.heads = array("i", [axiom.head for axiom in axioms])
        self.literals = array("i", [literal for axiom in axioms for literal in axiom.body])
        self.starts = array("i", [0, *accumulate([len(axiom.body) for axiom in axioms])])
        # Linked lists of axioms: one for each derived fact, and one of those that have been woken.
        self.first_waiting = array("i", [-1]) * (self.fact_count - self.basic_count)
        self.next_waiting = array("i", [-1]) * len(axioms)
        self.resume_at = array("i", [0]) * len(axioms)  # so that no literal is tested twice
        self.woken = -1
        self.in_use = False
        self._set_triggers(task)

    def _set_triggers(self, task: GroundTask) -> None:
        """An axiom that needs a fact of its own stratum is not tried until that is derived."""
        self.first_triggered = array("i", [-1]) * (self.fact_count - self.basic_count)
        self.next_triggered = array("i", [-1]) * len(task.axioms)
        untriggered, number = [], 0
        for stratum in task.strata:
            own = {2 * axiom.head for axiom in stratum}
            for axiom in stratum:
                for literal in axiom.body:
                    if literal in own:
                        trigger = (literal >> 1) - self.basic_count
                        self.next_triggered[number] = self.first_triggered[trigger]
                        self.first_triggered[trigger] = number
                        break
                else:
                    untriggered.append(number)
                number += 1
        self.untriggered, self.untriggered_count = array("i", untriggered), len(untriggered)

    def derive(self, bits: bytearray) -> int:
        """Recompute the derived facts of a whole state, in place."""
        if self.fact_count == self.basic_count:
            return 0
        if self.in_use:  # by another thread, whose lists these are
            return Derivation(self.task, self.layout).derive(bits)
        self.in_use = True
        try:
            self._clear(bits)
            for place in range(self.untriggered_count):
                axiom = self.untriggered[place]
                first = self.starts[axiom]
                if first == self.starts[axiom + 1]:
                    comparator = self.comparators[axiom]
                    if comparator is not None and not comparator.holds(bits):
                        continue
                self._try(axiom, first, bits)
                while self.woken >= 0:
                    waiter = self.woken
                    self.woken = self.next_waiting[waiter]
                    self._try(waiter, self.resume_at[waiter], bits)
        finally:
            self.in_use = False
        return 0

    def _clear(self, bits: bytearray) -> None:
        bits[self.basic_count >> 3] &= (1 << (self.basic_count & 7)) - 1
        for place in range((self.basic_count >> 3) + 1, (self.fact_count + 7) >> 3):
            bits[place] = 0
        for place in range(self.fact_count - self.basic_count):
            self.first_waiting[place] = -1
        self.woken = -1

    def _try(self, axiom: int, first: int, bits: bytearray) -> None:
        """Test the axiom's literals from this position on, and derive its head if they hold."""
        head = self.heads[axiom]
        if (bits[head >> 3] >> (head & 7)) & 1:
            return
        for position in range(first, self.starts[axiom + 1]):
            literal = self.literals[position]
            if (bits[literal >> 4] >> ((literal >> 1) & 7)) & 1 == literal & 1:
                missed = (literal >> 1) - self.basic_count
                if missed >= 0 and not literal & 1:
                    self.resume_at[axiom] = position + 1
                    self.next_waiting[axiom] = self.first_waiting[missed]
                    self.first_waiting[missed] = axiom
                return
        bits[head >> 3] |= 1 << (head & 7)
        waiter = self.first_waiting[head - self.basic_count]
        while waiter >= 0:
            following = self.next_waiting[waiter]
            self.next_waiting[waiter], self.woken = self.woken, waiter
            waiter = following
        waiter = self.first_triggered[head - self.basic_count]
        while waiter >= 0:
            self.resume_at[waiter] = self.starts[waiter]
            self.next_waiting[waiter], self.woken = self.woken, waiter
            waiter = self.next_triggered[waiter]

# cython: infer_types=True
"""The arithmetic of a chance node, with Ballard's Star1 and Star2 pruning.

An event that has not been searched is worth something between the utility bounds, so the average
has bounds too, and each event has a window outside which the node is cut (Star1). Star2 first
probes one move after every event, which tightens one bound of each at little cost.
"""

from math import inf

from planner.support.errors import ModelError

_INFINITY = inf
_ROUNDING = 1e-10  # relative; far above the error of the running sums


class Event:
    def __init__(self, probability: float, lower: float, upper: float) -> None:
        self.probability = probability
        self.lower = lower
        self.upper = upper
        self.lower_proved = True
        self.upper_proved = True


class Expectation:
    """Bounds on an average of values in [floor, ceiling]. Infinite bounds turn pruning off.

    Cuts keep a margin for rounding, and the final average is summed afresh in a fixed order, so
    pruning never changes a value, even in its last bit.
    """

    def __init__(self, probabilities: list[float], floor: float, ceiling: float) -> None:
        self._events = [Event(probability, floor, ceiling) for probability in probabilities]
        self._floor, self._ceiling = floor, ceiling
        self._lower_sum, self._upper_sum = floor, ceiling
        self._margin = _ROUNDING * max(abs(floor), abs(ceiling), 1e-290)
        self._estimated_lowers = self._estimated_uppers = 0
        self.prunes = self._margin < _INFINITY
        self.probing = False
        self.lower, self.upper = -_INFINITY, _INFINITY

    def alpha_for(self, index: int, alpha: float) -> float:
        """The value of this event at or below which the average is surely below alpha."""
        if not self.prunes:
            return -_INFINITY
        event = self._events[index]
        return event.upper + (alpha - 2 * self._margin - self._upper_sum) / event.probability

    def beta_for(self, index: int, beta: float) -> float:
        if not self.prunes:
            return _INFINITY
        event = self._events[index]
        return event.lower + (beta + 2 * self._margin - self._lower_sum) / event.probability

    def record(
        self, index: int, lower: float, lower_proved: bool, upper: float, upper_proved: bool
    ) -> None:
        """Take in the bounds that a search found for one event."""
        event = self._events[index]
        if lower >= event.lower:
            lower_proved = lower_proved or lower <= self._floor
            self._estimated_lowers += event.lower_proved - lower_proved
            self._lower_sum += event.probability * (lower - event.lower)
            event.lower, event.lower_proved = lower, lower_proved
        if upper <= event.upper:
            upper_proved = upper_proved or upper >= self._ceiling
            self._estimated_uppers += event.upper_proved - upper_proved
            self._upper_sum += event.probability * (upper - event.upper)
            event.upper, event.upper_proved = upper, upper_proved
        if self.prunes:
            self.lower = self._lower_sum - self._margin
            self.upper = self._upper_sum + self._margin

    def next_pass(self) -> bool:
        """End a pass over the events. True if that was the probe, and the search is to come."""
        if self.probing:
            self.probing = False
            return True
        lower = upper = 0.0
        least, most = _INFINITY, -_INFINITY
        for event in self._events:
            lower += event.probability * event.lower
            upper += event.probability * event.upper
            least, most = min(least, event.lower), max(most, event.upper)
        if lower != lower:
            raise ModelError("chance leads to both inf and -inf: make the utilities finite")
        # Rounding must not carry an average past its terms: six sixths of a win are a win.
        self.lower = min(max(lower, least), most)
        self.upper = min(max(upper, least), most)
        return False

    def lower_is_proved(self) -> bool:
        return self._estimated_lowers == 0

    def upper_is_proved(self) -> bool:
        return self._estimated_uppers == 0

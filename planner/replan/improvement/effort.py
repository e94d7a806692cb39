"""Work is counted, not timed, so that a task always gets the same plan.

The unit is about a microsecond of compiled code.
"""


class Effort:
    """What has been spent, and what may be. Each gain earns more, up to `most`."""

    def __init__(self, state_work: float) -> None:
        self.state_work = state_work  # of a state in the search for a weak plan
        self.spent = self.allowed = self.most = self.reward = 0.0

    def allow(self, at_first: float, reward: float = 0.0, at_most: float = 0.0) -> None:
        """Set a new budget from now on. `reward` is what saving the whole cost would add."""
        self.allowed, self.most = self.spent + at_first, self.spent + max(at_first, at_most)
        self.reward = reward

    def spend(self, work: float) -> None:
        self.spent += work

    def earn(self, share_saved: float) -> None:
        self.allowed = min(max(self.allowed, self.spent) + self.reward * share_saved, self.most)

    def left(self) -> float:
        return self.allowed - self.spent


def estimate_work(nodes: int, operators: int) -> float:
    """The work of one relaxed plan, on a relaxed graph of this size."""
    return 3 + 0.004 * nodes + 0.025 * operators

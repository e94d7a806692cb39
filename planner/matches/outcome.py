"""The score of a match, and how far it can be trusted."""

from statistics import fmean, pvariance

import attrs

from planner.support.statistics import wilson_interval


@attrs.frozen
class MatchOutcome:
    """How the first player did, who is MAX in the even games. `points` are 1, 1/2 or 0 a game.

    `unfinished` games reached the limit on plies, and count as draws.
    """

    points: tuple[float, ...] = attrs.field(repr=False)
    unfinished: int = 0

    @property
    def wins(self) -> int:
        return self.points.count(1)

    @property
    def draws(self) -> int:
        return self.points.count(0.5)

    @property
    def losses(self) -> int:
        return self.points.count(0)

    @property
    def score(self) -> float:
        return fmean(self.points)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of the score. Games of a pair that tend to agree count as fewer."""
        score, games = self.score, float(len(self.points))
        pairs = [*map(fmean, zip(self.points[::2], self.points[1::2], strict=True))]
        if spread := pvariance(pairs):
            games = min(games, len(pairs) * score * (1 - score) / spread)
        return wilson_interval(score, games)

    def __str__(self) -> str:
        low, high = self.interval
        cut_off = f"; {self.unfinished} unfinished, counted as draws" if self.unfinished else ""
        return (
            f"{self.score:.1%} over {len(self.points)} games (+{self.wins} ={self.draws} "
            f"-{self.losses}), 95% interval {low:.1%} to {high:.1%}{cut_off}"
        )

    def __repr__(self) -> str:
        return f"<match: {self}>"

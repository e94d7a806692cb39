"""The score of a match, with its confidence interval."""

from math import sqrt

Z = 1.96


def summary(points):
    """`points` has 1, 1/2 or 0 for each game. Wilson's interval, which draws only make safer."""
    games, score = len(points), sum(points) / len(points)
    centre = (score + Z**2 / (2 * games)) / (1 + Z**2 / games)
    margin = Z * sqrt(score * (1 - score) / games + Z**2 / (4 * games**2)) / (1 + Z**2 / games)
    return (
        f"{score:.1%} over {games} games (+{points.count(1)} ={points.count(0.5)} "
        f"-{points.count(0)}), 95% interval {centre - margin:.1%} to {centre + margin:.1%}"
    )

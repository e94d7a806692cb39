"""Confidence intervals, at 95%."""

import math

Z = 1.959964  # 95% of a normal distribution is within so many deviations


def wilson_interval(share: float, trials: float) -> tuple[float, float]:
    """Wilson's interval around a share of successes. It keeps a width when all trials agree."""
    centre, shrink = share + Z**2 / (2 * trials), 1 + Z**2 / trials
    margin = Z * math.sqrt(share * (1 - share) / trials + Z**2 / (4 * trials**2))
    low, high = (centre - margin) / shrink, (centre + margin) / shrink
    return min(max(low, 0), share), max(min(high, 1), share)

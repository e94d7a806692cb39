import math

import pytest

from planner import LimitReached, Limits, UsageError


def test_a_limit_of_zero_seconds_is_a_limit():
    with pytest.raises(LimitReached, match="time"):
        Limits(time_limit=0).check()


def test_the_state_limit_allows_exactly_that_many():
    limits = Limits(max_states=3)
    limits.check(1, 3)
    with pytest.raises(LimitReached, match="states"):
        limits.check(1, 1)
    assert (limits.stats().expanded, limits.stats().generated) == (2, 4)


def test_memory_counts_from_the_start_unless_the_whole_process_is_meant():
    Limits(memory_limit=5).check()
    with pytest.raises(LimitReached, match="memory"):
        Limits(memory_limit=5, whole_process=True).check()


@pytest.mark.parametrize("value", [-1, math.nan, "3", True])
@pytest.mark.parametrize("name", ["time_limit", "max_states", "memory_limit"])
def test_a_senseless_limit_is_named(name, value):
    with pytest.raises(UsageError, match=name):
        Limits(**{name: value})

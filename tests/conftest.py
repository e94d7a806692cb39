from pathlib import Path

import pytest

import planner.limits

SHARED = Path(__file__).resolve().parents[2] / "shared"
COMPILED = not planner.limits.__file__.endswith(".py")


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip("the data in ../shared is not here")
    if item.get_closest_marker("compiled") and not COMPILED:
        pytest.skip("too slow without the compiled kernels")


@pytest.fixture(scope="session")
def shared():
    return SHARED

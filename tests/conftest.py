from pathlib import Path

import pytest

import planner.support.limits

SHARED = Path(__file__).resolve().parents[2] / "shared"
COMPILED = not planner.support.limits.__file__.endswith(".py")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip("the data in ../shared is not here")
    if item.get_closest_marker("compiled") and not COMPILED:
        pytest.skip("too slow without the compiled kernels")


@pytest.fixture(scope="session")
def shared():
    return SHARED

import pytest


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    pytest.importorskip("selenium")
    from tests.support import browsers

    if not all(browsers.programs(request.param)):
        pytest.skip(f"{request.param} or its driver is not installed")
    with browsers.browser(request.param, tmp_path_factory.mktemp("downloads")) as reader:
        yield reader


@pytest.fixture
def reader(browser):
    browser.errors.clear()
    yield browser
    assert browser.errors == []

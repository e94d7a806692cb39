import sys

import pytest

from planner import MissingExtra, UsageError, require_extra


def test_a_missing_extra_says_what_to_install(monkeypatch):
    require_extra("Reading", "text", "json")
    monkeypatch.setitem(sys.modules, "json", None)
    with pytest.raises(MissingExtra, match=r"pip install 'andor-planner\[text\]'") as caught:
        require_extra("Reading", "text", "json")
    assert isinstance(caught.value, UsageError)
    assert isinstance(caught.value, ImportError)

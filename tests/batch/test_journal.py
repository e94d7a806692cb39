import pytest

from planner import UsageError
from planner.batch.journal import Journal


@pytest.fixture
def path(tmp_path):
    with Journal(tmp_path / "results.jsonl") as journal:
        journal.append("a", {"status": "solved"})
        journal.append("b", {"status": "limit", "name": "é"})
    return journal.path


def test_a_file_cut_at_any_byte_keeps_its_whole_results_and_can_go_on(path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    content = path.read_bytes()
    for size in range(len(content) + 1):
        path.write_bytes(content[:size])
        with Journal(path) as journal:
            journal.append("c", {"status": "solved"})
        with Journal(path) as journal:
            assert list(journal.records) == [*"ab"[: content[:size].count(b"}")], "c"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"version": 1', '"version": 2'), ":1: .* version 2"),
        (lambda text: text.replace("solved", '"'), ":1: this line is not a batch result"),
        (lambda text: text.replace('"limit"', "9" * 5000), ":2: this line is"),
        (lambda text: text.rstrip() + ",", ":2: this line is not"),
        (lambda text: text + "my notes", ":3: this line is not"),
        (lambda text: "domain\tproblem", ":1: this line is not"),
        (lambda text: "{'not': 'json'}", ":1: this line is not"),
        (lambda text: '{"format": "andor-plan", "version": 1}', ":1: this line is not"),
    ],
)
def test_any_other_file_is_refused_and_left_alone(path, change, message):
    content = change(path.read_text())
    path.write_text(content)
    with pytest.raises(UsageError, match=message):
        Journal(path)
    assert path.read_text() == content


def test_two_runs_cannot_share_a_file(path):
    with Journal(path), pytest.raises(UsageError, match="another run"):
        Journal(path)


@pytest.mark.parametrize("tail", ["", "\0\0", '{"for\0\0', "\r\n \r\n", '{"format": "an\r\n'])
def test_a_file_that_an_editor_saved_can_go_on(path, tail):
    path.write_bytes((path.read_text().replace("\n", "\r\n") + tail).encode("utf-8-sig"))
    with Journal(path) as journal:
        journal.append("c", {"status": "solved"})
    with Journal(path) as journal:
        assert list(journal.records) == ["a", "b", "c"]

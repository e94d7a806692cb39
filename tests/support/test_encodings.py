import subprocess
import sys
from pathlib import Path

import pytest

from planner import load_pddl
from planner.support.text import encoding_of

TASK = """; {comment}
(define (domain d) (:predicates (done)) (:action {name} :effect (done)))
(define (problem p) (:domain d) (:goal (done)))"""
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("text", ["problem\né", "BMW/ß.pddl\n", "d.pddl;€5 ½.pddl", "(a é)\x1a"])
def test_a_short_western_text_is_read_as_written(text, encoding):
    data = text.encode(encoding)
    assert data.decode(encoding_of(data, "cp1252")) == text


@pytest.mark.parametrize(
    "content",
    [
        *(TASK.format(comment="à", name="café").encode(encoding) for encoding in ENCODINGS),
        TASK.format(comment="@", name="café").encode().replace(b"@", b"\xe0"),
        TASK.format(comment="à", name="@").encode("utf-8-sig").replace(b"@", b"caf\xe9"),
        TASK.format(comment="上; 不", name="café").encode("utf-16-le"),
        TASK.format(comment="上; 不", name="café").encode("utf-16-be"),
        ("\ufeff" + TASK.format(comment="", name="café") + "; end").encode("utf-32-be"),
        TASK.format(comment="", name="café").encode("latin-1") + b"\0" * 99,
        TASK.format(comment="", name="café").encode("utf-16") + b"\0\0",
    ],
)
def test_a_name_in_pddl_keeps_its_letters(tmp_path, content):
    (tmp_path / "task.pddl").write_bytes(content)
    assert load_pddl(tmp_path / "task.pddl").ground.actions[0].name == "(café)"


@pytest.mark.parametrize("problem", ["erratic-vacuum", "task.pddl"])
def test_an_easy_solve_imports_nothing_slow(tmp_path, problem):
    Path(tmp_path, "task.pddl").write_bytes(TASK.format(comment="à", name="go").encode())
    command = [sys.executable, "-X", "importtime", "-m", "planner", "solve", problem]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = set(done.stderr.split())
    assert "click" in imported
    assert not imported & {"chardet", "importlib.metadata", "psutil"}

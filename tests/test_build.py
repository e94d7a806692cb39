import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(("mode", "code"), [("", 0), ("require", 1)])
def test_a_cython_error_falls_back_unless_compiling_is_required(tmp_path, mode, code):
    pytest.importorskip("Cython")
    shutil.copy(Path(__file__).parents[1] / "setup.py", tmp_path)
    (tmp_path / "planner").mkdir()
    for name, text in {"__init__.py": "", "kernel.py": "", "kernel.pxd": "cdef nonsense x"}.items():
        (tmp_path / "planner" / name).write_text(text + "\n")
    done = subprocess.run(
        [sys.executable, "setup.py", "build_ext", "--inplace"],
        cwd=tmp_path,
        env=os.environ | {"PLANNER_COMPILE": mode},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "run interpreted" in done.stderr) == (code, not code)
    assert "nonsense" in done.stderr

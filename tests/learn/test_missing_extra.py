import subprocess
import sys


def test_without_torch_the_command_says_what_to_install(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from planner.cli import main; main()"
    command = [sys.executable, "-c", script, "train", "games.pgn"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert done.returncode == 2
    assert "pip install 'andor-planner[learn]'" in done.stderr
    assert "Traceback" not in done.stderr

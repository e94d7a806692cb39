"""Runs every example, and every Python block of the README and the manual."""

import re
import runpy
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest
from click.testing import CliRunner

import domains
import planner
from planner.cli import COMMANDS, main
from tests.support.manual import BLOCK, run_blocks

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def by_name(paths):
    return pytest.mark.parametrize("path", paths, ids=[path.name for path in paths])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


@by_name([page for page in PAGES if "```python" in page.read_text("utf-8")])
def test_the_blocks_of_a_page_run_in_order(path, folder, monkeypatch):
    module = ModuleType("manual")
    monkeypatch.setitem(sys.modules, "manual", module)
    run_blocks(path, module)


@by_name(sorted(ROOT.glob("examples/*.py")))
def test_an_example_runs_and_prints_something(path, folder, monkeypatch, capsys):
    script = str(folder / "examples" / path.name)
    monkeypatch.setattr(sys, "argv", [script])
    runpy.run_path(script, run_name="__main__")
    assert capsys.readouterr().out


def test_the_commands_of_the_tutorial_print_what_it_shows(folder):
    text = (ROOT / "docs/tutorial.md").read_text("utf-8")
    (folder / "courier.py").write_text(BLOCK.search(text)[2])
    (folder / "courier.pddl").write_text(re.search(r"```pddl\n(.*?)```", text, re.DOTALL)[1])
    sessions = re.findall(r"^\$ planner (.*)\n((?:(?![$`]).*\n)*)", text, re.MULTILINE)
    assert len(sessions) == text.count("$ planner") > 0
    for words, shown in sessions:
        printed = CliRunner().invoke(main, words.split(), catch_exceptions=False).output
        assert re.fullmatch(re.escape(shown).replace(r"\.\.\.", ".*"), printed, re.DOTALL), printed


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_names_every_option_of_a_command(name):
    page = (ROOT / "docs/command-line.md").read_text("utf-8")
    section = page.partition(f"\n## planner {name}\n")[2].partition("\n## ")[0]
    for option in main.get_command(None, name).params:
        spellings = option.opts + option.secondary_opts
        if spellings[0].startswith("-"):
            assert any(re.search(rf"{word}\b", section) for word in spellings), spellings


@by_name(PAGES)
def test_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_api_page_names_every_export():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    exports = [*planner.__all__, *domains.__all__]
    assert [name for name in exports if not re.search(rf"`{name}\b", page)] == []


@by_name([ROOT / "docs/architecture.md", ROOT / "docs/walkthrough.md"])
def test_the_files_that_a_page_names_exist(path):
    named = re.findall(r"`([\w/]+(?:\.py|/))`", path.read_text("utf-8"))
    assert len(named) > 20
    package = Path(planner.__file__).parent
    assert [name for name in named if name != "planner/" and not (package / name).exists()] == []

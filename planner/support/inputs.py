"""The files that a problem or a game is read from: those named, imported and opened."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

from planner.support.arguments import PYTHON_FILE, parse_arguments
from planner.support.errors import UsageError
from planner.support.files import FilePath, protected

# Names a file in which a run lists what it reads and warns of. It outlives a run that is killed.
LOG_VARIABLE = "PLANNER_RUN_LOG"

_PATH_MODULES = ("genericpath", "posixpath", "pathlib")


def file_in(word: str) -> str:
    """The path in `FILE.py:Class`, or else the word itself."""
    return match[1] if (match := PYTHON_FILE.fullmatch(word)) else word


def source_files(words: Sequence[str], folder: FilePath = "") -> list[str]:
    """The files that the words name, and the neighbours that their Python files import."""
    names = [name for name in map(file_in, words) if os.path.isfile(os.path.join(folder, name))]
    home = os.path.dirname(names[0]) if names else ""
    for name in names:  # which grows
        for module in _imports(os.path.join(folder, name)) if name.endswith(".py") else ():
            from glob import escape, glob

            within = glob(
                f"{escape(module)}/**/*.py",
                root_dir=os.path.join(folder, home) or ".",
                recursive=True,
            )
            for neighbour in (os.path.join(home, x) for x in (f"{module}.py", *sorted(within))):
                if neighbour not in names and os.path.isfile(os.path.join(folder, neighbour)):
                    names.append(neighbour)
    return names


def _imports(path: str) -> list[str]:
    import ast

    try:
        with open(path, "rb") as stream:
            nodes = list(ast.walk(ast.parse(stream.read())))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return []  # running the file will say what is wrong
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return sorted({name.partition(".")[0] for name in names} - {"planner"})


def argument_files(word: str, folder: FilePath = "") -> list[str]:
    """The files among the arguments, as in `FILE.py:Class:map.h5`, which C may open unseen."""
    match = PYTHON_FILE.fullmatch(word)
    arguments = (match[3] or "") if match else word.partition(":")[2]
    try:
        unnamed, named = parse_arguments(arguments)
    except UsageError:
        return []
    texts = [value for value in (*unnamed, *named.values()) if isinstance(value, str)]
    return [text for text in texts if os.path.isfile(os.path.join(folder, text))]


def file_digest(path: FilePath) -> str | None:
    """A digest of a file's content, or of the names in a folder. None if there is neither."""
    import hashlib

    with suppress(OSError, ValueError):
        if os.path.isdir(path):
            names = sorted(set(os.listdir(path)) - {"__pycache__"})
            return hashlib.sha256(os.fsencode("/".join(names))).hexdigest()
        if os.path.isfile(path):
            with open(path, "rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


def log(**entry: object) -> None:
    """Add a line to the log of this run, if it has one."""
    if path := os.environ.get(LOG_VARIABLE):
        import json

        with open(path, "a", encoding="ascii") as stream:
            stream.write(json.dumps(entry) + "\n")


@contextmanager
def watching(word: str) -> Iterator[None]:
    """Protect, and log, each file that the Python code which `word` names reads meanwhile."""
    watcher, named = _Watcher(), [*map(os.path.abspath, argument_files(word))]
    protected.update(named)
    sys.addaudithook(watcher.hook())
    stat = os.stat
    if LOG_VARIABLE in os.environ:
        os.stat = watcher.noting(stat)
    try:
        yield
    finally:
        os.stat = stat
        watcher.is_on = False  # a hook cannot be removed
        for path in named:
            watcher.read(path)


class _Watcher:
    """Notes the files that are read, by an audit hook and, in a batch, by `os.stat` too."""

    def __init__(self) -> None:
        self.is_on, self._logs = True, LOG_VARIABLE in os.environ
        self._seen: set[str] = set()
        self._written: set[str] = set()
        ours = os.path.dirname(os.path.dirname(__file__))
        homes = [os.path.dirname(os.__file__), ours, "/proc", "/sys"]
        homes += [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
        self._installed = tuple([os.path.join(home, "") for home in homes])

    def hook(self) -> Any:
        """The audit hook. It is a plain function, as it runs often: even for each call of `id`."""
        events = {"open", "os.listdir", "os.scandir", "sqlite3.connect", "subprocess.Popen"}

        def hear(event: str, arguments: tuple[Any, ...]) -> None:
            if event in events and self.is_on:
                caller = sys._getframe().f_back
                module = str(caller and caller.f_globals.get("__name__"))
                if module != __name__:
                    with suppress(OSError, ValueError, TypeError):  # the call itself will fail
                        self._hear(event, arguments, "importlib" in module)

        return hear

    def noting(self, stat: Any) -> Any:
        """`os.stat`, which also logs what the user's code asks about: `exists` raises no event."""

        def noted(path: Any, **options: Any) -> Any:
            caller = sys._getframe().f_back
            while caller and str(caller.f_globals.get("__name__")).startswith(_PATH_MODULES):
                caller = caller.f_back
            if caller and not self._is_library(caller):
                with suppress(TypeError):
                    if not os.path.isdir(path):
                        self.read(os.path.abspath(os.fsdecode(path)))
            return stat(path, **options)

        return noted

    def _is_library(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(("<frozen", *self._installed))

    def _hear(self, event: str, arguments: tuple[Any, ...], is_import: bool) -> None:
        if event == "subprocess.Popen":
            for word in map(os.fsdecode, arguments[1]):
                if os.path.isfile(path := os.path.join(os.fsdecode(arguments[2] or ""), word)):
                    self.read(os.path.abspath(path))
            return
        name = os.fsdecode(arguments[0] or ".")
        if event == "sqlite3.connect":
            name = name.removeprefix("file:").partition("?")[0]
        path = os.path.abspath(name)
        if event != "open":
            if not is_import:
                self.read(path)
        elif arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            self._written.add(path)
        elif path.endswith(".pyc"):
            from importlib.util import source_from_cache

            self.read(source_from_cache(path))
        elif not os.path.isdir(path):
            self.read(path)

    def read(self, path: str) -> None:
        if path in self._seen or path in self._written:
            return
        self._seen.add(path)
        protected.add(path)
        if self._logs and not path.startswith(self._installed):
            log(file=path, digest=file_digest(path))

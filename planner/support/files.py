"""Writing a file so that a failure never destroys what was there."""

import contextlib
import os
import stat
from collections.abc import Iterable

from planner.support.errors import PlannerError

FilePath = str | os.PathLike[str]

# The inputs of the running command, which nothing may overwrite.
protected: set[FilePath] = set()


class FileError(PlannerError, OSError):
    """A file cannot be read or written."""


def suffix_of(path: FilePath) -> str:
    return os.path.splitext(path)[1].lower()


def check_writable(path: FilePath) -> None:
    """Raise now the `FileError` that a write would raise after a long computation."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if os.path.isdir(target):
        fault = "it is a folder"
    elif not os.path.isdir(folder):
        fault = f"there is no folder {os.path.dirname(path) or folder}"
    elif os.path.isfile(target) and (source := _same_file(target, protected)):
        fault = f"that would overwrite the input {os.fspath(source)}"
    elif not os.access(target if os.path.exists(target) else folder, os.W_OK):
        fault = "permission denied"
    else:
        return
    raise FileError(f"cannot write {os.fspath(path)}: {fault}")


def check_apart(outputs: Iterable[FilePath | None]) -> None:
    """Refuse two outputs that are one file, under whatever names."""
    earlier: list[FilePath] = []
    for path in filter(None, outputs):
        if _same_file(path, earlier):
            raise FileError(f"{os.fspath(path)} is named twice; give each output a file of its own")
        earlier.append(path)


def _same_file(path: FilePath, others: Iterable[FilePath]) -> FilePath | None:
    identity = _identity(path)
    return next((other for other in list(others) if _identity(other) == identity), None)


def _identity(path: FilePath) -> object:
    """What all links to a file, and all spellings of its path, have in common."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


def unused_name(path: FilePath) -> str:
    """The path or, if something is there already, the first free one with a number added."""
    stem, suffix = os.path.splitext(name := os.fspath(path))
    number = 1
    while os.path.lexists(name):
        number += 1
        name = f"{stem}-{number}{suffix}"
    return name


def write_atomically(path: FilePath, content: str | bytes) -> None:
    """Replace the file in one step, keeping its permissions. Text is written as UTF-8."""
    check_writable(path)
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device
            with open(path, "wb") as stream:
                stream.write(data)
        else:
            _replace(os.path.realpath(path), data)
    except OSError as error:
        raise FileError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from error


def _replace(target: str, data: bytes) -> None:
    draft = os.path.join(os.path.dirname(target), f".planner-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        with contextlib.suppress(FileNotFoundError):
            os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
        os.replace(draft, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise

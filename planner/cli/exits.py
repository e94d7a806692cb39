"""Exit codes, and how errors and warnings reach the terminal."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import click

from planner.support.errors import InvalidPlan, LimitReached, PlannerError
from planner.support.files import protected
from planner.support.wording import printable

SUCCESS = 0
BAD_INPUT = 2
NO_PLAN = 10  # proved unsolvable, or the plan is invalid
LIMIT = 11
INTERRUPTED = 130
BROKEN_PIPE = 141

# Where the user's own code was loaded from. Its exceptions are bad input, and not our faults.
user_folders: set[str] = set()


def show(text: object, err: bool = False) -> None:
    """Print the text, with any control characters spelled out."""
    click.echo("\n".join(map(printable, str(text).expandtabs().split("\n"))), err=err)


def say(message: object) -> None:
    """Write to standard error."""
    show(message, err=True)


def fail(message: object, code: int = BAD_INPUT) -> NoReturn:
    say(message)
    sys.exit(code)


def _show_warning(message: object, *_: object, **__: object) -> None:
    from planner.support.inputs import log

    say(f"warning: {message}")
    log(warning=str(message))


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Turn what a command raises into a message and an exit code."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a name must not crash an ASCII terminal
            stream.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            try:
                yield
            finally:
                sys.stdout.flush()
    except (click.ClickException, click.exceptions.Exit):
        raise
    except (KeyboardInterrupt, click.Abort):
        fail("interrupted", INTERRUPTED)
    except BrokenPipeError:
        # Python flushes once more on its way out, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(BROKEN_PIPE)
    except LimitReached as error:
        fail(f"stopped: {error}", LIMIT)
    except MemoryError:
        fail("stopped: out of memory", LIMIT)
    except InvalidPlan as error:
        fail(f"invalid plan: {error}", NO_PLAN)
    except PlannerError as error:
        fail(f"error: {error}")
    except Exception as error:
        # A method with the wrong signature fails before it has a frame, so no place is needed.
        if os.environ.get("PLANNER_TRACEBACK") or not (user_folders or isinstance(error, OSError)):
            raise
        fail(f"error: {_place_in_user_code(error)}{type(error).__name__}: {error}")
    finally:
        user_folders.clear()
        protected.clear()


def _place_in_user_code(error: BaseException) -> str:
    place, trace = "", error.__traceback__
    while trace is not None:
        code = trace.tb_frame.f_code
        if os.path.dirname(code.co_filename) in user_folders:
            place = f"{code.co_filename}:{trace.tb_lineno}: in {code.co_name}: "
        trace = trace.tb_next
    return place

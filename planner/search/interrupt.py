"""Lets Ctrl-C and other threads into a compiled loop. This module must stay interpreted."""


def allow_interrupt() -> None:
    """Do nothing: the interpreter handles pending signals whenever it enters a function."""

"""The `planner` command. Each subcommand has a module, which is imported only when it runs."""

from importlib import import_module
from typing import Any

import click

from planner.cli.exits import reporting_errors

# The module `planner.cli.<name>` defines the click command `<name>`, or `command`.
COMMANDS: list[str] = [
    # One name a line, in the order of `planner --help`.
    "solve",
    "verify",
    "evaluate",
    "compare",
    "run",
    "decide",
    "play",
    "match",
    "batch",
    "train",
]


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"planner.cli.{cmd_name}")
        command: click.Command = getattr(module, "command", None) or getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with reporting_errors():
            return super().invoke(ctx)


def _show_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from planner import __version__
        from planner.support import limits

        mode = "interpreted" if str(limits.__file__).endswith(".py") else "compiled"
        click.echo(f"planner {__version__} ({mode})")
        ctx.exit()


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version, and whether the kernels are compiled.",
)
def main() -> None:
    """Plan when actions have several outcomes, and play games.

    \b
    Exit codes: 0 plan found or valid, 2 bad input, 10 no plan or plan invalid,
    11 a limit was reached, 130 interrupted.
    """

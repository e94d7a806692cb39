"""The `planner` process, which `python -m planner` starts too."""

from planner.support.process import own_the_process


def run() -> None:
    own_the_process()
    from planner.cli import main

    main(prog_name="planner")


if __name__ == "__main__":
    run()

"""The `planner` process, which `python -m planner` starts too."""

import atexit
import gc


def run() -> None:
    # Imports and searches make many objects and few cycles, so frequent collections only cost.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from planner.cli import main

    main(prog_name="planner")


if __name__ == "__main__":
    run()

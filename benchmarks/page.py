"""How long the pages take to answer real keys, when large beside when tiny, in both browsers.

Each time runs from the key's event to the end of the next drawn frame, so it includes up to one
frame of waiting; the tiny pages show how much. Run it as `python -m benchmarks.page`.
"""

import tempfile
from pathlib import Path
from statistics import median

from selenium.webdriver import Keys

from domains import ErraticVacuum, TicTacToe
from planner import Problem, decide, solve
from tests.support.browsers import browser

STOPWATCH = """window.times = [];
addEventListener("keydown", ({timeStamp}) => requestAnimationFrame(() =>
  setTimeout(() => times.push(performance.now() - timeStamp))), true);"""
PRESSES = 40


class Branching(Problem):
    """States 1 to `size` take a step each: along a chain with exits, or down a binary tree."""

    initial = 1

    def __init__(self, size, chain):
        self.size, self.chain = size, chain

    def actions(self, state):
        return [f"go {state}"]

    def results(self, state, action):
        return [state + 1, 2 * self.size] if self.chain else [2 * state, 2 * state + 1]

    def is_goal(self, state):
        return state > self.size


def pages():
    """Each with the key that steps, and where to start."""
    for size in 50, 10_000:
        yield f"plan of {size:,} steps", solve(Branching(size, chain=True)).plan, "1", ""
    traces = {
        "ids": solve(ErraticVacuum(4), strategy="ids", trace=True),
        "bfs": solve(Branching(5000, chain=False), strategy="bfs", trace=True),
        "alpha-beta": decide(TicTacToe(), table=False, ordering=False, trace=True),
        "mcts": decide(TicTacToe(), algorithm="mcts", simulations=2000, seed=0, trace=True),
    }
    for name, found in traces.items():
        count = len(found.trace.events)
        yield f"{name}, {count:,} events", found.trace, Keys.RIGHT, f"#step={count // 2 - PRESSES}"


def milliseconds(reader, path, key, fragment):
    run = reader.open(path, fragment=fragment).driver.execute_script
    run(STOPWATCH)
    before = reader.text("#position")
    for count in range(1, PRESSES + 1):
        reader.press(key)
        reader.until(lambda count=count: run("return times.length") == count)
    if reader.text("#position") == before:
        raise SystemExit(f"{path.name} did not move")
    return run("return times")


def main():
    with tempfile.TemporaryDirectory() as folder:
        saved = []
        for number, (name, shown, key, fragment) in enumerate(pages()):
            shown.save(path := Path(folder, f"{number}.html"))
            saved.append((name, path, key, fragment))
        for program in "chromium", "firefox":
            with browser(program, Path(folder)) as reader:
                for name, *visit in saved:
                    times = milliseconds(reader, *visit)
                    print(
                        f"{program}, {name}: median {median(times):.0f}, worst {max(times):.0f} ms"
                    )


if __name__ == "__main__":
    main()

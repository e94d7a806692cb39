"""How long plan.html takes to answer real keys and clicks, on large plans beside a tiny one.

It needs Playwright and an installed Chromium. Each time runs from sending the input to the next
drawn frame, so it includes the driver and up to one frame of waiting; the tiny plan shows how much.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import sync_playwright

from planner import Problem, solve

NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


class Branching(Problem):
    """States 1 to `size` take a step each: along a chain with exits, or down a binary tree."""

    initial = 1

    def __init__(self, size, chain):
        self.size, self.chain = size, chain

    def actions(self, state):
        return [f"go {state};"]

    def results(self, state, action):
        return [state + 1, 2 * self.size] if self.chain else [2 * state, 2 * state + 1]

    def is_goal(self, state):
        return state > self.size


def milliseconds(page, act, *arguments):
    started = perf_counter()
    act(*arguments)
    page.evaluate(NEXT_FRAME)
    return 1000 * (perf_counter() - started)


def expect(page, selector, text):
    if page.text_content(selector) != text:
        raise SystemExit(f"{selector} shows {page.text_content(selector)!r}, not {text!r}")


def click(page, selector):
    box = page.locator(selector).bounding_box()
    return milliseconds(page, page.mouse.click, box["x"] + 5, box["y"] + 5)


def one_visit(page, address, size):
    """Take a step, find the last step of the plan, go there and back one, fold and unfold."""
    press = page.keyboard.press
    times = {"load": milliseconds(page, page.goto, address)}
    times["step"] = milliseconds(page, press, "1")
    expect(page, "#action", "go 2;")
    press("/")
    times["search"] = max(milliseconds(page, page.keyboard.type, key) for key in f"go {size};")
    expect(page, "#found", "1 of 1")
    press("Escape")
    times["jump"] = milliseconds(page, press, "Enter")
    expect(page, "#action", f"go {size};")
    times["back"] = milliseconds(page, press, "Backspace")
    times["fold all"] = click(page, "#fold")
    times["unfold all"] = click(page, "#unfold")
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--browser", default=shutil.which("chromium"))
    options = parser.parse_args()
    with sync_playwright() as driver, tempfile.TemporaryDirectory() as folder:
        page = driver.chromium.launch(executable_path=options.browser).new_page()
        for size, shape in (10, "chain"), (options.nodes, "chain"), (options.nodes, "tree"):
            path = Path(folder, f"{shape}-{size}.html")
            solve(Branching(size, shape == "chain"), strategy="dfs").plan.save(path)
            visits = [one_visit(page, path.as_uri(), size) for _ in range(options.repeats)]
            medians = [f"{name} {median(v[name] for v in visits):.0f}" for name in visits[0]]
            print(f"{shape} of {size:,}, ms: {', '.join(medians)}")


if __name__ == "__main__":
    main()

"""FF evaluations a second, beside Fast Downward on the same determinised tasks.

    pip install --no-deps up-fast-downward
    python benchmarks/ff_speed.py ../shared/fond

Each outcome becomes an action of its own. Both sides then run greedy best-first search with FF on
that classical task, and the rate is evaluations over the CPU time of the whole search.
"""

import argparse
import heapq
import itertools
import math
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from planner import Limits, load_pddl
from planner.factored.relaxation.heuristics import make_heuristic
from planner.pddl.reading.tokens import read_file, read_groups

TASKS = [
    ("blocksworld-new/domain-fixed.pddl", "blocksworld-new/p16.pddl"),
    ("earth-observation/domain.pddl", "earth-observation/p37.pddl"),
    ("elevators/domain.pddl", "elevators/p14.pddl"),
    ("faults-new/d_31_40-fixed.pddl", "faults-new/p_31_40.pddl"),
    ("first-responders-new/domain-fixed.pddl", "first-responders-new/p_20_14.pddl"),
    ("forest-new/domain.pddl", "forest-new/p_8_1.pddl"),
    ("triangle-tireworld/domain.pddl", "triangle-tireworld/p21.pddl"),
    ("zenotravel/domain.pddl", "zenotravel/p11.pddl"),
]
SECONDS = 2


def outcomes(effect: Any) -> list[Any]:
    if effect[:1] == ["oneof"]:
        return [outcome for part in effect[1:] for outcome in outcomes(part)]
    if effect[:1] == ["and"]:
        return [["and", *parts] for parts in itertools.product(*map(outcomes, effect[1:]))]
    return [effect]


def text(item: Any) -> str:
    return item if isinstance(item, str) else f"({' '.join(map(text, item))})"


def determinise(domain: Path) -> str:
    sections: list[Any] = []
    for section in read_groups(read_file(domain), Limits())[0]:
        if section[0] == ":action":
            place = section.index(":effect")
            for effect in outcomes(section[place + 1]):
                name = f"{section[1]}-{len(sections)}"
                sections.append([":action", name, *section[2 : place + 1], effect])
        elif section[0] == ":requirements":
            sections.append([":requirements", ":adl"])
        else:
            sections.append(section)
    return text(sections)


def our_rate(domain: Path, problem: Path) -> float:
    task = load_pddl(domain, problem)
    estimate = make_heuristic(task.ground, "ff")
    task.actions(task.initial)  # builds the successor index, which the peer does not time either
    started = time.process_time()
    seen, queue = {task.initial}, [(estimate(task.initial), 0, task.initial)]
    while queue and not task.is_goal(queue[0][2]) and time.process_time() < started + SECONDS:
        state = heapq.heappop(queue)[2]
        for action in task.actions(state):
            successor = task.apply(state, action, 0)
            if successor not in seen:
                seen.add(successor)
                if (value := estimate(successor)) < math.inf:
                    heapq.heappush(queue, (value, len(seen), successor))
    return len(seen) / (time.process_time() - started)


def peer_rate(domain: Path, problem: Path) -> float:
    package = find_spec("up_fast_downward")
    if package is None or package.origin is None:
        sys.exit("the peer is missing: pip install --no-deps up-fast-downward")
    driver = Path(package.origin).parent / "downward" / "fast-downward.py"
    search = f"eager_greedy([ff()], max_time={SECONDS})"
    command = [sys.executable, str(driver), str(domain), str(problem), "--search", search]
    log = subprocess.run(command, cwd=domain.parent, capture_output=True, text=True).stdout
    evaluated = re.findall(r"Evaluated (\d+) state", log)
    seconds = re.findall(r"Search time: ([\d.e-]+)s", log)
    if not (evaluated and seconds):
        sys.exit(f"the peer failed on {problem}:\n{log[-2000:]}")
    return int(evaluated[-1]) / float(seconds[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the FOND benchmark tasks")
    folder = parser.parse_args().folder.resolve()
    warnings.simplefilter("ignore")
    print("| Task | Ours | Fast Downward | Ratio |\n|---|---:|---:|---:|")
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        classical = Path(scratch, "domain.pddl")
        for domain, problem in TASKS:
            classical.write_text(determinise(folder / domain))
            ours, theirs = (rate(classical, folder / problem) for rate in (our_rate, peer_rate))
            ratios.append(ours / theirs)
            print(f"| {problem} | {ours:,.0f} | {theirs:,.0f} | {ratios[-1]:.2f} |", flush=True)
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}")


if __name__ == "__main__":
    main()

"""What each technique of `replan` contributes: the same tasks with all of them, and without one.

    python benchmarks/techniques.py --cyclic ../shared/fond/cyclic.tsv \\
        --strong ../shared/fond/strong.tsv

Times are of the search for the first plan. A run that reaches the limit counts with what it had
done by then.
"""

import argparse
import re
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import attrs
from fond_report import table

from planner import load_pddl, solve
from planner.batch.tasks import read_tasks
from planner.portfolio.strategies import Replan
from planner.replan.techniques import Techniques

ALL = "(all on)"


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    names = [name for name in attrs.fields_dict(Techniques) if name != "improvement"]
    add = parser.add_argument
    add("--cyclic", type=Path, help="tasks to solve with the guarantee strong-cyclic")
    add("--strong", type=Path, help="tasks to solve with the guarantee strong")
    add("--only", default="", metavar="REGEX", help="just the tasks whose names match")
    add("--without", nargs="+", choices=names, default=names, metavar="TECHNIQUE")
    add("--seeds", type=int, default=1, help="runs of each task, with ties broken differently")
    add("--time-limit", type=float, default=5.0, metavar="SECONDS")
    return parser.parse_args()


def results(arguments):
    every = Techniques(improvement=False)
    variants = {ALL: every} | {
        off: attrs.evolve(every, **{off: False}) for off in arguments.without
    }
    for guarantee, path in (("strong-cyclic", arguments.cyclic), ("strong", arguments.strong)):
        for listed in read_tasks(path) if path else ():
            if re.search(arguments.only, listed.name):
                task = load_pddl(*(listed.folder / word for word in listed.words))
                task.actions(task.initial)  # builds the successor index, which all runs share
                for name, techniques in variants.items():
                    for seed in range(arguments.seeds):
                        options = {"guarantee": guarantee, "time_limit": arguments.time_limit}
                        result = solve(task, strategy=Replan(techniques, seed), **options)
                        yield name, Path(listed.problem).parent.name, result


def main():
    warnings.simplefilter("ignore")
    totals, effort = defaultdict(Counter), defaultdict(Counter)
    for name, domain, result in results(parse_arguments()):
        stats = result.stats
        totals[name].update(runs=1, solved=result.status == "solved", seconds=stats.seconds)
        effort[name][domain] += stats.expanded
    rows = []
    for name, total in totals.items():
        growth = {domain: count / effort[ALL][domain] for domain, count in effort[name].items()}
        worst = max(growth, key=growth.get)
        rows.append(
            [
                name,
                f"{total['solved']} of {total['runs']}",
                f"{total['seconds']:.1f}",
                f"{effort[name].total():,}",
                "" if name == ALL else f"{worst}, {growth[worst]:.1f} times",
            ]
        )
    print(table(["Without", "Solved", "Seconds", "Expanded", "Largest rise in expansions"], *rows))


if __name__ == "__main__":
    main()

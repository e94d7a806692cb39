"""The tables and the plot of a run of fond.py. The first planner in the records is ours."""

from collections import Counter, defaultdict
from statistics import geometric_mean

SLOW_SECONDS = 1.0


def by_planner(records):
    runs = defaultdict(dict)
    for record in records:
        runs[record["planner"]][record["name"]] = record
    return runs


def table(*rows):
    rows = [rows[0], ["---"] + ["---:"] * (len(rows[0]) - 1), *rows[1:]]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def coverage(runs):
    """Tasks solved in each domain, and proofs of unsolvability where there are any."""

    def row(label, names):
        counts = [Counter(run[name]["status"] for name in names) for run in runs.values()]
        proofs = [f" + {n['unsolvable']} unsolvable" if n["unsolvable"] else "" for n in counts]
        return [
            label,
            len(names),
            *(f"{n['solved']}{p}" for n, p in zip(counts, proofs, strict=True)),
        ]

    ours, domains = next(iter(runs.values())), defaultdict(list)
    for name, record in ours.items():
        domains[record["group"]].append(name)
    rows = [row(domain, names) for domain, names in domains.items()]
    return table(["Domain", "Tasks", *runs], *rows, row("**Total**", list(ours)))


def ratios(runs, time_limit):
    """Our time over each other planner's, on the tasks that it solves."""
    (_, ours), *others = runs.items()
    rows = []
    for other, run in others:
        for slow, label in ((True, "over"), (False, "within")):
            names = [
                name
                for name, record in run.items()
                if record["status"] == "solved" and (record["seconds"] > SLOW_SECONDS) == slow
            ]
            missed = {name for name in names if ours[name]["status"] != "solved"}
            ratio = {
                name: (time_limit if name in missed else ours[name]["seconds"])
                / max(run[name]["seconds"], 0.001)
                for name in names
            }
            if ratio:
                worst = max(ratio, key=ratio.get)
                mean = f"{geometric_mean(ratio.values()):.3f}"
                title = f"{other} solves {label} {SLOW_SECONDS:g} s"
                rows.append([title, len(names), len(missed), mean, f"{ratio[worst]:.2f} ({worst})"])
    if not rows:
        return ""
    return "Our time over the other's; a task that we miss counts as the time limit.\n\n" + table(
        ["Tasks that", "Number", "We miss", "Geometric mean", "Worst"], *rows
    )


def checks(records):
    counts = defaultdict(Counter)
    for record in records:
        for checker, check in record.get("checks", {}).items():
            counts[checker][check["verdict"]] += 1
            counts[checker]["sampled"] += (
                check["verdict"] == "accepted" and "sampl" in check["said"]
            )
    columns = ("accepted", "sampled", "rejected", "undecided")
    rows = [[checker, *(count[column] for column in columns)] for checker, count in counts.items()]
    header = ["Checker", "Accepted", "Of those, by sampling", "Rejected", "Undecided"]
    return table(header, *rows) if rows else ""


def faults(records):
    """Plans that a checker rejected, and our proofs that another planner's plan contradicts."""
    solvers = {
        record["name"]: record["planner"] for record in records if record["status"] == "solved"
    }
    for record in records:
        place = f"{record['name']} ({record['planner']})"
        for checker, check in record.get("checks", {}).items():
            if check["verdict"] == "rejected":
                yield f"{place}: {checker} rejects the plan: {' '.join(check['said'].split())}"
        if record["status"] == "unsolvable" and "guarantee" in record and record["name"] in solvers:
            yield f"{place}: unsolvable, but {solvers[record['name']]} reports a plan"


def times(runs):
    def cell(record):
        if record["status"] in ("solved", "unsolvable"):
            return f"{record['seconds']:.3f}" + " unsolvable" * (record["status"] == "unsolvable")
        return f"{record['limit']} limit" if record.get("limit") else record["status"]

    names = next(iter(runs.values()))
    rows = [[name, *(cell(run[name]) for run in runs.values())] for name in names]
    return table(["Seconds", *runs], *rows)


def report(records, time_limit, memory_limit):
    """The Markdown text, and the faults that it names."""
    runs, found = by_planner(records), list(faults(records))
    parts = [
        f"Each run has {time_limit:g} s and {memory_limit:g} MB. Peers' verdicts are their own.",
        times(runs),
        coverage(runs),
        ratios(runs, time_limit),
        checks(records),
        "\n".join(f"- **Fault:** {fault}" for fault in found),
    ]
    return "\n\n".join(filter(None, parts)) + "\n", found


def plot(records, time_limit, path):
    """Tasks solved over time, as SVG."""
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    figure, runs = Figure(figsize=(6.4, 3.8), layout="constrained"), by_planner(records)
    axes = figure.subplots(subplot_kw={"xscale": "log"})
    start = max(0.001, min(time_limit, *(record["seconds"] for record in records)) * 0.8)
    for name, run in runs.items():
        seconds = sorted(
            record["seconds"] for record in run.values() if record["status"] == "solved"
        )
        solved = [*range(len(seconds) + 1), len(seconds)]
        label = f"{name} ({len(seconds)} of {len(run)})"
        axes.step([start, *seconds, time_limit], solved, where="post", label=label)
    axes.set(xlabel="Seconds for the whole process", ylabel="Tasks solved")
    axes.set(xlim=(start, time_limit), ylim=(0, len(run) * 1.03))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "fond"}):
        figure.savefig(path, metadata={"Date": None})

"""Random temporal formulas as trees, and their meaning on a whole run, by the definitions."""

from planner.requirements.formulas import as_requirement, temporal

UNARY = ["always", "eventually", "next", "weak-next", "at-most-once", "within", "at end", "not"]
BINARY = ["until", "release", "sometime-before", "sometime-after", "always-within", "and", "or"]


def random_formula(random, tests, depth):
    """A test's number; or an operator, a number of steps and the parts."""
    if not depth or random.random() < 0.1:
        return random.randrange(tests)
    word = random.choice([*UNARY, *BINARY, "eventually", "and", "not"])
    parts = [random_formula(random, tests, depth - 1) for _ in range(1 + (word in BINARY))]
    return word, random.randint(0, 3), *parts


def formula_of(tree, tests):
    if isinstance(tree, int):
        return as_requirement(tests[tree])
    word, steps, *rest = tree
    parts = [formula_of(part, tests) for part in rest]
    if word in ("and", "or", "not"):
        return (
            ~parts[0]
            if word == "not"
            else parts[0] & parts[1]
            if word == "and"
            else parts[0] | parts[1]
        )
    return temporal(word, *parts, steps=steps)


def holds_on(tree, run, tests):
    if isinstance(tree, int):
        return bool(tests[tree](run[0]))
    word, steps, *parts = tree
    times = range(len(run))
    p, q = [[holds_on(part, run[time:], tests) for time in times] for part in (parts[0], parts[-1])]
    return {
        "not": lambda: not p[0],
        "and": lambda: p[0] and q[0],
        "or": lambda: p[0] or q[0],
        "always": lambda: all(p),
        "eventually": lambda: any(p),
        "at end": lambda: p[-1],
        "next": lambda: any(p[1:2]),
        "weak-next": lambda: all(p[1:2]),
        "until": lambda: any(q[t] and all(p[:t]) for t in times),
        "release": lambda: all(q[t] or any(p[:t]) for t in times),
        "at-most-once": lambda: sum(p[t] and not (t and p[t - 1]) for t in times) <= 1,
        "sometime-before": lambda: all(any(q[:t]) for t in times if p[t]),
        "sometime-after": lambda: all(any(q[t:]) for t in times if p[t]),
        "within": lambda: any(p[: steps + 1]),
        "always-within": lambda: all(any(q[t : t + steps + 1]) for t in times if p[t]),
    }[word]()

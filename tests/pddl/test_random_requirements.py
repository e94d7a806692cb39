"""Random PDDL with requirements, and with limits on faults and cost, against the judge."""

import os
import runpy
from collections import Counter
from random import Random

import pytest

from planner import Problem, evaluate, limit_cost, limit_faults, parse_pddl, require, solve, verify
from planner.factored import transitions
from planner.pddl.grounding import effects, grounder
from tests.support.random_numeric_pddl import Generator, random_numeric_task
from tests.support.random_rules import BINARY, UNARY

SEEDS = range(int(os.environ.get("PLANNER_TEST_SEEDS", "60")))
MOST_STATES = 150
FEATURES = ("decimals", "products", "when", "quantifiers")
RARE_FAULTS = ("(probabilistic .96 {} .03 {})", "(probabilistic .05 {} .95 {})")

pytestmark = [pytest.mark.filterwarnings("ignore::planner.PddlWarning"), pytest.mark.shared]


@pytest.fixture
def judge(shared, monkeypatch, tmp_path):
    """The judge's functions, and one that gives its task for two texts."""
    monkeypatch.syspath_prepend(shared / "tools")
    functions = runpy.run_path(str(shared / "tools" / "runs.py"))

    def task_of(pair):
        paths = tmp_path / "domain.pddl", tmp_path / "problem.pddl"
        for path, text in zip(paths, pair, strict=True):
            path.write_text(text)
        return functions["Task"](*paths)

    return functions, task_of


def random_formula(generator, scope, depth):
    random = generator.rng
    if not depth or random.random() < 0.1:
        return generator.condition(scope, 1)
    word = random.choice([*UNARY, *BINARY, "sometime", "imply", "forall", "exists"])
    if word in ("forall", "exists"):
        return (
            f"({word} (?z{depth}) {random_formula(generator, [*scope, f'?z{depth}'], depth - 1)})"
        )
    count = 1 + (word in (*BINARY, "imply"))
    parts = [random_formula(generator, scope, depth - 1) for _ in range(count)]
    return f"({word} {random.randint(0, 3) if 'within' in word else ''} {' '.join(parts)})"


def with_section(text, section):
    return f"{text[:-1]} {section})"


def assert_verdicts(problem, strong, strong_cyclic, worst_cost):
    for guarantee, expected in ("strong", strong), ("strong-cyclic", strong_cyclic):
        for strategy in None, "replan":
            plan = solve(problem, guarantee=guarantee, strategy=strategy).plan
            assert (plan is not None) == expected
            assert plan is None or verify(problem, plan)
    if strong:
        plan = solve(problem, objective="cost").plan
        assert verify(problem, plan).worst_cost == pytest.approx(float(worst_cost))
    return strong, strong_cyclic


@pytest.mark.parametrize("wide", [grounder.WIDE, 0], ids=["whole", "narrowed"])
def test_verdicts_and_least_costs_are_the_judges(judge, monkeypatch, wide):
    monkeypatch.setattr(grounder, "WIDE", wide)
    (functions, task_of), verdicts = judge, Counter()
    for seed in SEEDS:
        plain = domain, problem = random_numeric_task(seed, among=FEATURES)
        random = Random(seed + wide)
        generator = Generator(random, {"quantifiers"})
        one, other = [random_formula(generator, [], random.randint(1, 3)) for _ in range(2)]
        form = seed % 4
        if form == 0:
            pair = domain, f"{problem.partition('(:goal')[0]}(:goal (eventually {one})))"
        elif form == 1:
            pair = with_section(domain, f"(:constraints {one})"), problem
        else:
            pair = domain, with_section(problem, f"(:constraints (or {one} {other}) {other})")
        truth = functions["truth"](task_of(pair), MOST_STATES)
        if "too_large" not in truth:
            made = parse_pddl(*pair)
            if form == 3:
                made = require(require(parse_pddl(*plain), other), f"(or {one} {other})")
            verdicts[assert_verdicts(made, **truth)] += 1
    assert len(verdicts) == 3, "the generator should give strong, cyclic and unsolvable tasks"


class Counted(Problem):
    """The judge's task, with a count of faults and of cost in its states."""

    def __init__(self, product, faults, budget):
        self.product, self.task, self.faults, self.budget = product, product.task, faults, budget
        self.initial = product.initial[:2], 0, 0

    def actions(self, state):
        if self.budget is not None and state[2] > self.budget:
            return []
        own = state[0][0], dict(state[0][1])
        return [action for action in self.product.actions if self.task.results(action, own)]

    def chances(self, state, action):
        (facts, values), faults, spent = state
        ways, found = self.task.results(action, (facts, dict(values))), {}
        normal = max(ways, key=lambda way: way[0])
        for way in [normal] if faults == self.faults else ways:
            found.setdefault(self.product.node(self.task, way[1], None)[:2], []).append(way)
        total = sum(way[0] for each in found.values() for way in each)
        return [
            (
                (
                    after,
                    faults + (self.faults is not None and all(x is not normal for x in each)),
                    0 if self.budget is None else spent + max(way[2] for way in each),
                ),
                float(sum(way[0] for way in each) / total),
            )
            for after, each in found.items()
        ]

    def is_goal(self, state):
        in_budget = self.budget is None or state[2] <= self.budget
        return in_budget and self.product.is_goal((*state[0], self.task.requirement))


@pytest.mark.parametrize("drawn", [False, True], ids=["multiplied", "drawn"])
def test_the_best_chance_is_that_of_counters_in_plain_python(judge, monkeypatch, drawn):
    if drawn:
        monkeypatch.setattr(effects, "MAX_UNPRUNED", 1)
        monkeypatch.setattr(transitions, "MANY_OUTCOMES", 0)
    (functions, task_of), uncertain = judge, 0
    for seed in SEEDS:
        pair, random = random_numeric_task(seed, FEATURES, RARE_FAULTS), Random(seed)
        faults, budget = random.choice([(0, None), (1, None), (None, 2.5), (None, 5), (1, 4)])
        if faults is not None and budget is not None and ":metric" in pair[1]:
            faults = None  # the grounder makes one outcome of branches that differ only in cost
        counted = Counted(functions["Product"](task_of(pair)), faults, budget)
        wanted = solve(counted, guarantee="best-effort", strategy="bfs", max_states=MOST_STATES)
        if wanted.limit:
            continue
        problem = parse_pddl(*pair)
        problem = problem if faults is None else limit_faults(problem, faults)
        problem = problem if budget is None else limit_cost(problem, budget)
        result, chance = solve(problem, guarantee="best-effort"), wanted.bounds[0]
        assert result.bounds == pytest.approx(wanted.bounds, abs=1e-5), seed
        if chance:
            assert evaluate(problem, result.plan).probability == pytest.approx(chance, abs=1e-5)
        assert (solve(problem).plan is not None) == (chance == 1), seed
        uncertain += 0 < chance < 1
    assert uncertain

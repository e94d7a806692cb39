"""A result claims only what is proved, and says what it assumes."""

import itertools
import random

import networkx
import pytest
from click.testing import CliRunner

from domains import ErraticVacuum, GraphProblem, SlipperyGrid, SlipperyVacuum, TriangleTireworld
from planner import (
    FrontierSearch,
    ModelError,
    Problem,
    UsageError,
    check_problem,
    evaluate,
    parse_pddl,
    solve,
    verify,
)
from planner.cli import main

SEVEN = ["dfs", "bfs", "ucs", "ids", "greedy", "astar", "idastar"]
CRITERIA = [
    {"guarantee": "strong"},
    {"guarantee": "strong-cyclic"},
    {"objective": "expected-cost"},
    {"guarantee": "best-effort"},
]


class Trip(Problem):
    """After the porch, the taxi costs 10, and the walk 2."""

    initial = "home"
    ways = {  # noqa: RUF012
        "home": {"leave": ("porch", 0)},
        "porch": {"taxi": ("work", 10), "walk": ("park", 1)},
        "park": {"on": ("work", 1)},
    }

    def actions(self, state):
        return list(self.ways.get(state, ()))

    def results(self, state, action):
        return [self.ways[state][action][0]]

    def cost(self, state, action, outcome):
        return self.ways[state][action][1]

    def is_goal(self, state):
        return state == "work"


def leap(**methods):
    """One action, from the ledge. Only "across" is a goal, and "fallen" is a dead end."""
    basics = {
        "initial": "ledge",
        "actions": lambda self, state: ["leap"] if state == "ledge" else [],
        "is_goal": lambda self, state: state == "across",
    }
    return type("Leap", (Problem,), basics | methods)()


def answering(value):
    return lambda self, state, action: value


def task(domain, problem):
    return parse_pddl(
        f"(define (domain d) {domain})", f"(define (problem p) (:domain d) {problem})"
    )


def test_the_default_plan_is_the_cheap_one_though_it_has_many_states():
    places = [f"p{number}" for number in range(15)]
    walk = task(
        """(:predicates (at ?x) (next ?x ?y) (far ?x ?y) (muddy ?x)) (:functions (total-cost))
        (:action walk :parameters (?x ?y) :precondition (and (at ?x) (next ?x ?y))
         :effect (and (not (at ?x)) (at ?y) (oneof (muddy ?y) (and)) (increase (total-cost) 1)))
        (:action taxi :parameters (?x ?y) :precondition (and (at ?x) (far ?x ?y))
         :effect (and (not (at ?x)) (at ?y) (increase (total-cost) 100)))""",
        f"""(:objects {" ".join(places)}) (:init (at p0) (far p0 p14)
        {" ".join(f"(next {a} {b})" for a, b in itertools.pairwise(places))})
        (:goal (at p14)) (:metric minimize (total-cost))""",
    )
    assert verify(walk, solve(walk).plan).worst_cost == 14


@pytest.mark.parametrize("strategy", ["astar", "idastar"])
@pytest.mark.parametrize("state", ["home", "porch"])
def test_a_heuristic_that_the_plan_refutes_proves_nothing(strategy, state):
    estimates = {"home": 0, "porch": 0, "park": 50, "work": 0, state: 11}
    result = solve(Trip(), strategy=strategy, heuristic=estimates.get)
    assert (result.plan.worst_cost, result.optimal) == (10, False)
    assert f"gives 11 in the state {state}, from which the plan costs 10" in str(result)


@pytest.mark.parametrize("state", ["home", "porch"])
def test_a_bound_on_the_mean_that_the_plan_refutes_bounds_nothing(state):
    problem = Trip()
    problem.expected_heuristic = {"home": 0, "porch": 0, "park": 50, "work": 0, state: 11}.get
    result = solve(problem, objective="expected-cost")
    assert not result.optimal
    assert result.bounds[0] <= 2 <= result.bounds[1]
    assert "overestimates" in str(result)


def test_a_perfect_heuristic_is_not_refuted_by_rounding():
    problem = Trip()
    problem.ways = {0: {"a": (1, 0.1)}, 1: {"b": (2, 0.2)}, 2: {"c": ("work", 0.3)}}
    problem.initial = 0
    problem.heuristic = problem.expected_heuristic = {0: 0.1 + 0.2 + 0.3, 1: 0.5, 2: 0.3}.get
    assert solve(problem).optimal
    assert solve(problem, objective="expected-cost").optimal


@pytest.mark.parametrize("options", CRITERIA)
@pytest.mark.parametrize(
    ("listed", "odds", "cause"),
    [
        (["across"], {"across": 0.9, "fallen": 0.1}, r"results\(\) leaves it out"),
        (["across", "fallen"], {"across": 1}, "it has no chance"),
        (["across", "fallen"], {"across": 1, "fallen": 0}, "it has no chance"),
    ],
)
def test_results_and_chances_must_agree_under_every_criterion(options, listed, odds, cause):
    problem = leap(results=answering(listed), chances=answering(odds))
    for attempt in lambda: solve(problem, **options), lambda: check_problem(problem):
        with pytest.raises(ModelError, match=f"'fallen' of action 'leap'.*{cause}"):
            attempt()


def test_successors_and_chances_must_agree():
    problem = leap(
        fast_successors=True,
        successors=lambda self, state: [("leap", [("across", 1)])],
        chances=answering({"across": 0.9, "fallen": 0.1}),
    )
    with pytest.raises(ModelError, match=r"successors\(\) leaves it out"):
        solve(problem)


@pytest.mark.parametrize("base", [ErraticVacuum, SlipperyVacuum, SlipperyGrid, TriangleTireworld])
def test_a_bundled_problem_has_the_agreement_that_it_is_trusted_to_have(base):
    class Watched(base):
        def chances(self, state, action):
            return super().chances(state, action)

    assert check_problem(Watched()).complete


def test_a_run_draws_by_the_odds_of_a_problem_that_has_results_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "calls.py").write_text(
        "from planner import Problem\n"
        "class Call(Problem):\n"
        "    initial = 0\n"
        "    def actions(self, state): return ['dial']\n"
        "    def results(self, state, action): return [1, 0]\n"
        "    def chances(self, state, action): return {1: 0.001, 0: 0.999}\n"
        "    def is_goal(self, state): return state == 1\n"
    )
    for line in "solve {} --guarantee strong-cyclic -o plan.json", "run {} plan.json --seed 0":
        printed = CliRunner().invoke(main, line.format("calls.py:Call").split()).stdout
    assert printed.count("dial") > 30


def test_results_that_draws_at_random_is_caught_even_if_the_plan_covers_each_draw():
    answers = itertools.cycle([["across"], ["ledge"]])
    with pytest.raises(ModelError, match="different answers"):
        solve(leap(results=lambda self, state, action: next(answers)))


@pytest.mark.parametrize("options", CRITERIA)
def test_a_remainder_that_is_only_rounding_cannot_happen(options):
    for a in range(1, 100):
        a, b = a / 100, (100 - a) / 100
        for rest in 1 - a - b, 1 - b - a, 1 - (a + b):
            problem = leap(chances=answering([("across", a), ("across", b), ("fallen", rest)]))
            assert verify(problem, solve(problem, **options).plan).probability == 1


@pytest.mark.parametrize("rare", [1e-9, 1e-16, 1e-17, 2**-52, 2**-53, 2**-54, 2**-60, 1e-300])
def test_a_rare_outcome_can_happen(rare):
    halves = [("across", 0.5), ("across", 0.5 - rare), ("fallen", rare)]
    for odds in [("across", 1 - rare), ("fallen", rare)], halves:
        assert solve(leap(chances=answering(odds))).status == "unsolvable"


def graph_of(*edges):
    graph = networkx.MultiDiGraph()
    graph.add_nodes_from(["yard", "dock", "ditch"])
    for end, data in edges:
        graph.add_edge("yard", end, **data)
    return GraphProblem(graph, "yard", ["dock"])


def test_an_edge_of_chance_0_is_no_edge():
    def drive(chance, cost=1):
        return {"action": "drive", "probability": chance, "cost": cost}

    for none in 0, 0.0, 1 - 0.8 - 0.2, 1 - 0.7 - 0.3:
        a, b = (0.8, 0.2) if none < 0 else (0.7, 0.3)
        edges = ("dock", drive(a)), ("dock", drive(b)), ("ditch", drive(none))
        assert solve(graph_of(*edges, ("dock", drive(0, cost=9)))).plan.worst_cost == 1
    assert solve(graph_of(("dock", drive(0)))).status == "unsolvable"
    assert solve(graph_of(("dock", {"probability": 0}))).status == "unsolvable"
    with pytest.raises(UsageError, match="give it an `action`"):
        graph_of(("dock", {"probability": 0.5}), ("ditch", {"probability": 0.5}))
    with pytest.raises(ModelError, match="no chance for the edge to 'ditch'"):
        graph_of(("dock", drive(1)), ("ditch", {"action": "drive"}))


@pytest.mark.parametrize(
    ("problem", "assumed"),
    [
        (lambda: leap(results=answering(["across", "ledge"])), True),
        (lambda: leap(chances=answering({"across": 0.5, "ledge": 0.5})), False),
        (lambda: graph_of(("dock", {"action": "go"}), ("yard", {"action": "go"})), True),
        (lambda: graph_of(("dock", {"action": 1, "chance": 0.5}), ("yard", {"action": 1})), False),
        (Trip, False),
    ],
)
def test_odds_that_nobody_gave_are_called_assumed(problem, assumed):
    result = solve(problem(), objective="expected-cost")
    report = evaluate(problem(), result.plan)
    assert result.assumes_odds == report.assumes_odds == assumed
    assert ("assuming equal odds" in str(result)) == ("assuming" in str(report)) == assumed


@pytest.mark.filterwarnings("ignore:.*with retries")
@pytest.mark.parametrize("strategy", [*SEVEN, FrontierSearch(lambda node: node.depth)])
def test_naming_a_strategy_keeps_the_guarantee_and_the_verdict_of_a_hidden_task(strategy):
    actions = [
        "(:action look :observe (open))",
        "(:action push :effect (oneof (open) (and)))",
        "(:action ring :precondition (not (open)) :effect (open))",
    ]
    verdicts = set()
    for chosen in itertools.chain(*[itertools.combinations(actions, n) for n in (1, 2, 3)]):
        domain = f"(:predicates (open)) {' '.join(chosen)}"
        door = task(domain, "(:init (unknown (open))) (:goal (open))")
        usual, named = solve(door), solve(door, strategy=strategy)
        assert (named.guarantee, named.status) == (usual.guarantee, usual.status)
        assert named.plan is None or verify(door, named.plan).guarantee == "strong-cyclic"
        verdicts.add(named.status)
    assert verdicts == {"solved", "unsolvable"}


@pytest.mark.parametrize("seed", range(30))
def test_no_plan_is_called_optimal_under_an_estimate_above_its_cost(seed):
    draw = random.Random(seed)
    graph = networkx.gnp_random_graph(8, 0.5, seed, directed=True)
    graph.add_edge(0, 7)
    for *_, data in graph.edges(data=True):
        data["cost"] = draw.randrange(6)
    estimates = {node: draw.randrange(5) for node in graph}
    result = solve(GraphProblem(graph, 0, [7]), heuristic=estimates.get)
    left, refuted = result.plan.worst_cost, False
    for step in result.plan.steps:
        refuted |= estimates[step.state] > left
        left -= step.branches[0].cost
    assert result.optimal == (not refuted or result.plan.worst_cost == 0)


@pytest.mark.parametrize(("risk", "words"), [(1e-7, "is over 0.999999, and"), (0, "is 1, and")])
def test_only_a_plan_that_cannot_fail_reads_as_sure(risk, words):
    class Flight(Problem):
        initial = "up"

        def actions(self, state):
            return ["land"] if state == "up" else []

        def chances(self, state, action):
            return [("down", 1 - risk), ("crashed", risk)]

        def is_goal(self, state):
            return state == "down"

    assert words in str(solve(Flight(), guarantee="best-effort"))

"""Each frontier, sentence and number of a trace, against what a reader can work out."""

import math
import random
import re

import pytest
from click.testing import CliRunner

from domains import ErraticVacuum, SlipperyGrid, TicTacToe, TreeGame
from planner import MonteCarlo, decide, solve
from planner.cli import main
from planner.views.trace.events import figure
from tests.support.random_problems import Table, random_problem, strong_values

SUM = re.compile(r"((?:max)?[-\d(](?:[-+×/.,\d ()√]|ln|e[-+])*?) = (-?\d+(?:\.\d+)?(?:e[-+]\d+)?)")  # noqa: RUF001


def romania():
    roads = [("Sibiu", "Fagaras", 99), ("Sibiu", "Rimnicu", 80), ("Sibiu", "Arad", 140)]
    roads += [("Rimnicu", "Pitesti", 97), ("Pitesti", "Bucharest", 101)]
    moves = {}
    for one, other, length in [*roads, ("Fagaras", "Bucharest", 211)]:
        moves.setdefault(one, {})[f"to {other}"] = {other: length}
        moves.setdefault(other, {})[f"to {one}"] = {one: length}
    estimates = {"Sibiu": 253, "Fagaras": 176, "Rimnicu": 193, "Pitesti": 100, "Arad": 366}
    return Table(moves, {"Bucharest"}, "Sibiu", estimates)


def traced(problem, strategy, **aim):
    return solve(problem, strategy=strategy, trace=True, **aim).trace


def sums_checked(trace):
    """Do each sum that a sentence writes out, and count them."""
    found = [pair for event in trace.events for pair in SUM.findall(event.text)]
    for text, result in found:
        code = re.sub(r"ln (\d+)", r"log(\1)", text).replace("×", "*").replace("√(", "sqrt(")  # noqa: RUF001
        value = eval(re.sub(r"√(\d+)", r"sqrt(\1)", code), vars(math).copy())
        assert value == pytest.approx(float(result), rel=2e-3, abs=2e-3), text
    return len(found)


@pytest.mark.parametrize("guarantee", ["strong", "strong-cyclic"])
@pytest.mark.parametrize("strategy", ["bfs", "ucs", "astar"])
def test_a_state_waits_until_it_is_expanded_skipped_or_lost(strategy, guarantee):
    for seed in range(150):
        problem = random_problem(seed)
        events, before = traced(problem, strategy, guarantee=guarantee).events, []
        gone = set()
        for event, after in zip(events, [*events[1:], None], strict=True):
            gone |= {event.state} if event.kind in ("expand", "skip", "lost") else set()
            rows = [row.state for row in event.frontier]
            assert event.waiting == len(rows) == len(set(rows))
            if after is None or after.kind in ("expand", "skip"):
                assert set(before) - gone <= set(rows), seed
                assert after is None or rows[0] == after.state, seed
                before, gone = rows, set()
        expanded = set(problem.expanded)
        seen = {x for state in expanded for to in problem.moves[state].values() for x in to}
        left = seen - expanded - problem.goals - {x.state for x in events if x.kind == "lost"}
        assert set(before) <= left | {problem.initial}
        if (strategy, guarantee) == ("astar", "strong"):
            assert set(before) == left, seed


@pytest.mark.parametrize("strategy", ["bfs", "ucs", "greedy", "astar"])
def test_a_long_frontier_is_counted_exactly(strategy):
    moves = {0: {f"go {n}": {n: 1} for n in range(1, 40)}} | {n: {} for n in range(1, 39)}
    moves |= {39: {"end": {40: 1}}}
    for guarantee in "strong", "strong-cyclic":
        events = traced(Table(moves, {40}), strategy, guarantee=guarantee).events
        assert [x.waiting for x in events if x.kind == "expand"][:4] == [39, 38, 37, 36]


@pytest.mark.parametrize("strategy", ["bfs", "ucs", "astar"])
def test_each_plan_that_is_told_is_the_cheapest_in_the_graph_so_far(strategy):
    sums = 0
    for seed in range(150):
        problem, drawn = random_problem(seed), set()
        trace, root = traced(problem, strategy), None
        for event in trace.events:
            drawn |= {event.state} if event.kind == "expand" else set()
            if event.kind == "solved":
                moves = {x: own if x in drawn else {} for x, own in problem.moves.items()}
                values = strong_values(Table(moves, problem.goals), unit=strategy == "bfs")
                assert event.numbers["value"] == pytest.approx(values[event.state]), seed
                root = event.numbers["value"] if event.state == problem.initial else root
        best = strong_values(problem, unit=strategy == "bfs")[problem.initial]
        assert root == (pytest.approx(best) if best < math.inf else None), seed
        sums += sums_checked(trace)
    assert sums > 50


@pytest.mark.parametrize("aim", [{"objective": "expected-cost"}, {"guarantee": "best-effort"}])
def test_the_sums_over_chances_add_up(aim):
    assert sum(sums_checked(traced(random_problem(x), "astar", **aim)) for x in range(80)) > 20
    assert "p=" in traced(SlipperyGrid(), "astar", **aim).to_dot()


@pytest.mark.parametrize("strategy", ["dfs", "ids", "idastar"])
def test_the_stack_is_a_path_from_the_start(strategy):
    for seed in range(100):
        problem, bound = random_problem(seed), None
        for event in traced(problem, strategy).events[1:-1]:
            bound = event.numbers["bound"] if event.kind == "bound" else bound
            assert event.numbers.get("bound") == bound
            rows = (event.frontier or ())[::-1]
            assert not rows or (rows[0].state, rows[0].numbers["g"]) == (problem.initial, 0)
            for below, above in zip(rows, rows[1:], strict=False):  # noqa: RUF007
                ways = [x for x in problem.moves[below.state].values() if above.state in x]
                costs = [x[above.state] if strategy == "idastar" else 1 for x in ways]
                assert any(below.numbers["g"] + cost == above.numbers["g"] for cost in costs)
            if event.kind in ("expand", "choose"):
                assert rows[-1].state == event.state
            if cut := re.match(r"Cut .*?: (.*) = (\S+) is over the bound of (\S+)\.$", event.text):
                terms = [re.search(r"\d[\d.e+-]*", x)[0] for x in cut[1].split(" + ")]
                assert sum(map(float, terms)) == pytest.approx(float(cut[2]), rel=1e-3)
                assert float(cut[2]) >= float(cut[3])


@pytest.mark.parametrize("strategy", ["ucs", "astar"])
def test_bucharest_is_reached_at_310_and_then_at_278(strategy):
    trace = traced(romania(), strategy)
    told = [x for x in trace.events if x.kind == "solved"]
    assert [(x.state, x.action, x.numbers["value"]) for x in told][-3:] == [
        ("Pitesti", "to Bucharest", 101),
        ("Rimnicu", "to Pitesti", 198),
        ("Sibiu", "to Rimnicu", 278),
    ]
    assert told[1].text == "Sibiu has a plan: to Fagaras, which costs 99 + 211 = 310."
    picture = trace.step(trace.events.index(told[-1]) + 1).to_diagram()
    ticked = [(x.source, picture.vertices[x.target]) for x in picture.edges]
    from_sibiu = [to.label for source, to in ticked if source == 0 and to.look == "solved"]
    assert from_sibiu == ["to Rimnicu"]


def test_depth_is_called_depth():
    text = traced(romania(), "bfs").to_text()
    assert "has a depth of 2 at worst" in text
    assert "Fagaras (depth=1)" in text
    assert "cost" not in text


def test_the_vacuum_worlds_frontiers_slides_and_last_step():
    assert [x.state for x in traced(ErraticVacuum(), "bfs").events[8].frontier] == [4]
    trace = traced(ErraticVacuum(), "astar")
    assert [(x.state, x.numbers["f"]) for x in trace.events[1].frontier] == [(5, 3), (2, 4)]
    assert all(2 in [x.state for x in event.frontier] for event in trace.events[1:])
    assert "state 2 (g=1, h=3, f=4)" in " ".join(trace.step(2).to_diagram().caption.split())
    assert trace.events[-1].text.endswith("[Suck, if State = 5 then [Right, Suck] else []].")
    trace = traced(ErraticVacuum(), "idastar")
    for shown in trace.to_text(), trace.step(6).to_diagram().caption:
        assert "try Right, which leads to state 6. (g=1, h=2, f=3, bound=3)" in shown


# Games


def random_dice(rng, depth):
    if not depth:
        return rng.randint(0, 10)
    if rng.random() < 0.4:
        chances = rng.choice([("1/2", "1/2"), ("1/3", "2/3"), ("1/4", "1/4", "1/2")])
        return {"chance": [(chance, random_dice(rng, depth - 1)) for chance in chances]}
    return [random_dice(rng, depth - 1) for _ in range(rng.randint(2, 3))]


def test_a_threshold_from_chance_is_worked_out_and_a_rival_is_real():
    sums = 0
    for seed in range(100):
        game = TreeGame(random_dice(random.Random(seed), 4), utility_bounds=(0, 10))
        trace = decide(game, trace=True).trace
        sums += sums_checked(trace)
        assert not re.search(r"\.\d*(99999|00000)", trace.to_text()), seed
        reached = {"MAX": {"0"}, "MIN": {"10"}}
        for event in trace.events:
            if moved := re.search(r"(alpha rises|beta falls) to (\S+)\.$", event.text):
                reached["MAX" if event.kind == "alpha" else "MIN"].add(moved[2])
            if rival := re.search(r"(MAX|MIN) can already get (\S+)", event.text):
                assert rival[2] in reached[rival[1]], (seed, event.text)
    assert sums > 300


def test_a_cut_under_chance_names_the_bounds():
    game = TreeGame([6, {"chance": [(0.5, [2, 3]), (0.5, [7, 8])]}], utility_bounds=(0, 10))
    (cut,) = [x.text for x in decide(game, trace=True).trace.events if x.kind == "cutoff"]
    assert "can only reach 6 if D is worth at least (6 - (0.5 " in cut
    assert "/ 0.5 = 10, as no utility is over 10" in cut


@pytest.mark.parametrize("number", [1000.3, 0.1 + 0.2, 123456.789, 2**52 + 1, -1.00001e-7, 1e300])
def test_a_short_number_is_written_in_full(number):
    assert float(figure(number)) == pytest.approx(number, rel=1e-15, abs=0)
    assert len(figure(number)) <= 16


def test_a_typed_tree_is_told_in_letters_and_exact_numbers():
    trace = decide(TreeGame([[1000.2, 1000.4], [1000.3, 1000.1, [7, 8]]]), trace=True).trace
    assert "The game ends at a leaf worth 1000.3." in map(str, trace.events)
    assert "So prune the 3rd (to D)." in " ".join(trace.to_text().split())
    vertices = trace.to_diagram().vertices
    assert [x.label for x in vertices if x.look == "pruned"] == ["D", "7", "8"]
    assert "[" not in trace.to_text()


def test_a_deep_position_is_named_by_its_own_moves():
    for event in decide(TicTacToe(), depth=6, node_limit=3000, trace=True).trace.events:
        if named := re.match(r"Enter the position after ([\d, ]+), where", event.text):
            assert TicTacToe().parse(named[1].replace(", ", "")) == event.state


def test_a_very_deep_position_says_how_many_moves_are_left_out():
    game = TreeGame([1])
    game.describe = game.label_in_tree = lambda state: "one\ntwo"
    tree = 1
    for _ in range(16):
        tree = [tree]
    events = decide(game, game.parse(str(tree)), trace=True).trace.events
    assert any("… (3 more)" in event.text for event in events)


@pytest.mark.parametrize("priors", [None, lambda state, moves: [1 + x for x in range(len(moves))]])
def test_each_ucb_follows_from_its_row_or_has_its_reason(priors):
    game, remarks = TicTacToe(), 0
    for seed in range(6):
        player = MonteCarlo(game, seed=seed, priors=priors, exploration=0.7)
        trace = player.decide(game.parse("408"), simulations=80, trace=True).trace
        assert sums_checked(trace) > 50
        assert "+ 0.7 " in trace.events[0].text
        for event in [x for x in trace.events if x.kind == "select"]:
            assert len(event.frontier) == len(game.actions(event.state))
            if "is infinite" in event.text:
                continue
            for row in event.frontier:
                wins, visits, *rest = row.numbers.values()
                remarks += bool(row.remark)
                if not row.remark:
                    total = event.numbers["N"]
                    bonus = math.sqrt(math.log(total) / visits)
                    bonus = rest[0] * math.sqrt(total + 1) / (1 + visits) if priors else bonus
                    assert rest[-1] == pytest.approx(wins / visits + 0.7 * bonus)
    assert remarks


def test_a_back_up_names_its_nodes_and_their_numbers():
    events = decide(TicTacToe(), algorithm="mcts", simulations=50, seed=1, trace=True).trace.events
    for playout, event in zip(events, events[1:], strict=False):  # noqa: RUF007
        if event.kind == "backpropagate":
            assert event.vertex == playout.vertex
            changes = re.findall(r"\((MAX|MIN)\) ([\d.]+)/(\d+) → ([\d.]+)/(\d+)", event.text)
            assert len(changes) == 1 + len(re.findall(r"move \d", event.text)) > 1
            for side, wins, visits, more_wins, more_visits in changes:
                gain = (1 + event.numbers["utility"] * (1 if side == "MAX" else -1)) / 2
                assert (float(wins) + gain, int(visits) + 1) == (float(more_wins), int(more_visits))


def test_the_command_can_switch_proofs_off(tmp_path):
    words = f"decide tic-tac-toe 408 --algorithm mcts --simulations 80 --seed 1 -o {tmp_path}/t.txt"
    for switch, has_proofs in ("", True), (" --no-prove", False):
        assert CliRunner().invoke(main, words + switch).exit_code == 0
        assert (
            "stands for" in " ".join((tmp_path / "t.txt").read_text("utf-8").split())
        ) is has_proofs


def test_the_default_portfolio_owns_up_to_the_work_that_is_not_shown():
    owned = 0
    for seed in range(40):
        result = solve(random_problem(seed), guarantee="strong-cyclic", trace=True)
        unseen = result.stats.expanded - sum(x.kind == "expand" for x in result.trace.events)
        assert (f"Not shown: {unseen} " in result.trace.events[-1].text) == bool(unseen)
        owned += "may have improved the plan" in result.trace.events[-1].text
    assert owned

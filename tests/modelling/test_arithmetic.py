"""Numbers in a `Model`: what they are kept as, their sizes, and the mistakes that are refused."""

import operator
import pickle
from functools import reduce

import pytest

from planner import (
    Model,
    ModelError,
    Outcome,
    UsageError,
    count,
    evaluate,
    maximum,
    minimum,
    parse_pddl,
    solve,
    verify,
    where,
)

BILLION = 10**9


def pair(size):
    model = Model()
    return model, model.variable("x", range(size + 1), 0), model.variable("y", range(size + 1), 0)


def test_only_what_is_computed_with_or_long_is_a_number():
    model = Model()
    kinds = {"step": range(9), "primary": range(9), "long": range(10**6), "odd": [1, 2, 5]}
    step, primary, long, odd = [model.variable(name, kind, 1) for name, kind in kinds.items()]
    model.action(
        "go", [step < 4, primary != 3, primary > 0], {step: step + odd, primary: 3, long: 7}
    )
    task = model.task(long == 7)
    assert [number.name for number in task.ground.numbers] == ["(step)", "(long)"]
    assert task.describe(task.initial) == "step = 1, primary = 1, long = 1, odd = 1"
    after = {"step": 2, "primary": 3, "long": 7, "odd": 1}
    assert task.results(task.values(task.initial), "go") == [after]


def test_a_billion_values_are_one_action():
    model = Model()
    stock = model.variable("stock", range(-BILLION, BILLION + 1), 0)
    model.action("order", effect={stock: minimum(stock + 400_000_000, BILLION)})
    task = pickle.loads(pickle.dumps(model.task(stock == BILLION)))
    assert len(task.ground.actions) == 1
    assert solve(task).plan.to_sas_plan().splitlines()[:-1] == ["(order)"] * 3
    assert solve(task.replace(initial={"stock": -BILLION})).plan.depth == 5
    assert solve(parse_pddl(*task.to_pddl(numbers=True))).plan.depth == 3
    with pytest.raises(UsageError, match=r"stock.* the limit is 10,000; to_pddl\(numbers=True\)"):
        task.to_pddl()


@pytest.mark.parametrize("value", [3, 2.5, "5", None, [5], 105, float("nan"), float("inf")])
def test_a_number_takes_only_its_own_values(value):
    model = Model()
    level = model.variable("level", range(0, 101, 5), 0)
    model.action("fill", level < 100, {level: level + 5})
    task = model.task(level == 100)
    assert task.state_of({level: 5.0}) == task.state_of({"level": 5})
    with pytest.raises(UsageError, match="'level' cannot be"):
        task.state_of({"level": value})


@pytest.mark.parametrize(
    "total",
    [
        sum,
        lambda xs: reduce(lambda rest, x: x + rest, xs),
        lambda xs: count(x > 0 for x in xs),
        lambda xs: 2 * reduce(maximum, xs),
        lambda xs: where(reduce(operator.or_, [x == 2 for x in xs]), 2, 0),
    ],
)
def test_a_formula_of_a_thousand_terms(total):
    model = Model()
    xs = [model.variable(f"x{n}", range(3), 0) for n in range(1000)]
    for x in xs[:2]:
        model.action(f"raise {x}", [x < 2, total(xs) < 9], {x: x + 1}, cost=1 + total(xs))
    task = pickle.loads(pickle.dumps(model.task(total(xs) >= 2)))
    assert solve(task, strategy="bfs").plan.depth in (1, 2)


def restart(nodes):
    model = Model()
    each = [model.variable(f"n{n}", ["old", "down", "new"], "old") for n in range(nodes)]
    spare = count(node != "down" for node in each) > nodes // 2 + 1
    for node in each:
        model.action(f"stop {node}", [node == "old", spare], {node: "down"})
        model.action(f"start {node}", node == "down", outcomes={"up": {node: "new"}, "no": {}})
    return model.task([node == "new" for node in each])


def test_a_quorum_of_many_nodes():
    task = restart(51)
    assert len(task.ground.actions) == 102
    verify(task, solve(task).plan)
    with pytest.raises(UsageError, match="the limit is"):
        task.to_pddl()
    assert len(parse_pddl(*task.to_pddl(numbers=True)).ground.actions) == 102


@pytest.mark.parametrize("numbers", [False, True])
def test_a_count_in_pddl(numbers):
    model = Model()
    lamps = [model.variable(f"lamp {n}", ["off", "dim", "warm", "bright"], "off") for n in range(4)]
    shining = count([*[x.among(["warm", "bright"]) for x in lamps], lamps[0] != "off"])
    for x, before in zip(lamps, [lamps[-1], *lamps], strict=False):
        level = where(before == "off", "dim", "bright")
        model.action(f"turn {x}", shining < 4, {x: level}, cost=1 + shining)
    for least in range(1, 6):
        task = model.task(shining >= least)
        tasks = task, parse_pddl(*task.to_pddl(numbers=numbers), strict=True)
        plans = [solve(each, strategy="ucs").plan for each in tasks]
        assert len({plan and plan.worst_cost for plan in plans}) == 1
        assert plans[0] or least == 5


def test_chances_and_costs_follow_the_state():
    model = Model()
    wear = model.variable("wear", range(11), 0)
    done = model.variable("done", [False, True], False)
    ends = {"worn": Outcome({wear: wear + 1}, chance=1 - wear / 10), "done": {done: True}}
    model.action("run", outcomes=ends, cost=1 + 0.5 * wear)  # at 10, it cannot wear further
    task = model.task(done)
    assert [len(task.chances({wear: x, done: False}, "run")) for x in (0, 1, 9, 10)] == [1, 2, 2, 1]
    mean = 0
    for x in range(10, -1, -1):
        mean = 1 + x / 2 + (1 - x / 10) * mean
    assert evaluate(task, solve(task).plan).expected_cost == pytest.approx(mean)


def test_a_sas_plan_has_the_actions_of_the_pddl():
    model = Model()
    x, wet = model.variable("x", range(-2, 3), -1), model.variable("wet", [False, True], True)
    ways = {"one": Outcome({x: x + 1}, chance=where(wet, 0.5, 0.25)), "other": {x: x + 1}}
    model.action("up", x < 2, outcomes=ways)
    task = model.task(x == 2)
    written = parse_pddl(*task.to_pddl())
    state = written.initial
    for line in solve(task).plan.to_sas_plan().splitlines()[:-1]:
        [state] = written.results(state, written.action_named(line))
        assert line.startswith("(up-x-")
    assert written.is_goal(state)


def test_a_condition_or_a_choice_is_a_new_value():
    model, x, _ = pair(5)
    low = model.variable("low", [False, True], False)
    light = model.variable("light", ["red", "green"], "red")
    model.action("look", x < 5, {x: x + 1, low: x < 2, light: where(low, "green", "red")})
    task = model.task(where(low, "red", "green") == light)
    states = [task.values(task.initial)]
    for _ in range(4):
        states += task.results(states[-1], "look")
    assert [(s["low"], s["light"]) for s in states[1:]] == [
        (True, "red"),
        (True, "green"),
        (False, "green"),
        (False, "red"),
    ]
    assert list(map(task.is_goal, states)) == [False, True, False, True, False]


SIZES = pytest.mark.parametrize("size", [20, BILLION])


@SIZES
@pytest.mark.parametrize(
    "action",
    [
        lambda x, y, n: {"when": x >= y, "effect": {x: x - y}},
        lambda x, y, n: {"when": x + y <= n, "effect": {x: x + y, y: 0}},
        lambda x, y, n: {"effect": {x: x - (m := minimum(x, n - y)), y: y + m}},
        lambda x, y, n: {"effect": {x: (x + 1) % (n + 1), y: (x + y) // 2}},
        lambda x, y, n: {"when": y > 0, "effect": {x: x // y}},
        lambda x, y, n: {"effect": {x: where(y != 0, x % y, 0)}},
        lambda x, y, n: {"when": [x // y > 1, y > 0], "effect": {}},
        lambda x, y, n: {"when": (y == 0) | (x / y > 1), "effect": {}},
        lambda x, y, n: {"when": x > y, "effect": {x: x // (x - y)}},
        lambda x, y, n: {"when": x < 9, "outcomes": {"a": Outcome({}, 0.1 * x), "b": {}}},
        lambda x, y, n: {"when": x < y, "outcomes": {"a": Outcome({}, (y - x) / n), "b": {}}},
        lambda x, y, n: {"outcomes": {"a": Outcome({}, x / (x + y + 1)), "b": {}}},
        lambda x, y, n: {
            "when": x + y > 0,
            "outcomes": {"a": Outcome({}, x / (x + y)), "b": Outcome({}, y / (y + x))},
        },
        lambda x, y, n: {"when": x * y <= n, "effect": {x: x * y}},
        lambda x, y, n: {
            "outcomes": {
                "a": Outcome({}, where(x < y, 0.5, 0) + x * y / n / n / 2),
                "b": Outcome({}, 1 - where(x < y, 0.5, 0) - x * y / n / n / 2),
            }
        },
        lambda x, y, n: {"effect": {}, "cost": 60 + where(x < 15, 9 * (15 - x), 0)},
    ],
)
def test_a_sound_action_is_taken(action, size):
    model, x, y = pair(size)
    model.action("a", **action(x, y, size))
    assert model.task(x == 1).ground.actions


@SIZES
@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda x, y: {"when": x >= y - 1, "effect": {x: x - y}}, "x would become -1"),
        (
            lambda x, y: {"when": y == 17, "effect": {x: where(x == y, -2, x)}},
            "x is 17 and y is 17",
        ),
        (lambda x, y: {"effect": {x: x * y}}, "out of its range"),
        (lambda x, y: {"effect": {x: x / 2}}, "not whole: use //"),
        (lambda x, y: {"effect": {x: x // y}}, "would divide by 0, where y is 0"),
        (lambda x, y: {"when": x % (y - 7) == 1, "effect": {}}, "divide by 0, where y is 7"),
        (lambda x, y: {"effect": {}, "cost": x - 3}, "a cost is a number from 0.* not -3"),
        (lambda x, y: {"outcomes": {"a": Outcome({}, x / 10), "b": {}}}, "would add up to 1.1"),
        (lambda x, y: {"outcomes": {"a": Outcome({}, 0.5 - x), "b": {}}}, "a chance would be -0.5"),
        (
            lambda x, y: {
                "when": x < 2,
                "outcomes": {"a": Outcome({}, x / 2), "b": Outcome({}, 0.5)},
            },
            "would add up to 0.5, not 1, where x is 0",
        ),
    ],
)
def test_a_fault_names_its_action_and_a_state(action, message, size):
    model, x, y = pair(size)
    with pytest.raises(ModelError, match=f"in the action 'a': .*{message}"):
        model.action("a", **action(x, y))


def test_a_result_between_two_values_is_refused():
    model = Model()
    x = model.variable("x", range(0, BILLION, 5), 0)
    model.action("fine", x >= 10, {x: maximum(x - 10, 15)})
    with pytest.raises(ModelError, match="x would become 3"):
        model.action("off", x < 50, {x: x + 3})


def test_a_fault_too_rare_to_find_stops_the_run():
    model, x, y = pair(BILLION)
    model.action(
        "a", effect={x: where(x * y % 999_999_937 == 123_456 * 654_321 % 999_999_937, -1, 0)}
    )
    task = model.task(x == 1).replace(initial={x: 123_456, y: 654_321})
    with pytest.raises(ModelError, match=r"in the action 'a'.*would become -1"):
        task.results(task.initial, task.actions(task.initial)[0])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: x // 0, "divides by 0"),
        (lambda x: min(x, 5), "`minimum`"),
        (lambda x: sum([x > 1, x > 2]), "`count`"),
        (lambda x: count(x > 1), "a list of conditions"),
        (lambda x: count([x]), "not a condition"),
        (lambda x: minimum([]), "at least one"),
        (lambda x: maximum(x, "a"), "takes numbers"),
        (lambda x: reduce(lambda rest, n: where(x == n % 5, n, rest), range(999), 0), "nests over"),
        (lambda x: reduce(lambda e, _: e * e, range(40), x), "1,000,000 operations"),
    ],
)
def test_a_malformed_formula_is_refused(mistake, message):
    with pytest.raises(ModelError, match=message):
        mistake(pair(5)[1])


def test_the_deepest_formula_works_everywhere():
    model, x, _ = pair(200)
    table = reduce(lambda rest, n: where(x == n, n + 1, rest), range(100), 0)
    model.action("next", effect={x: table})
    task = pickle.loads(pickle.dumps(model.task(x == 5)))
    plan = solve(task).plan
    verify(task, plan)
    assert plan.depth == solve(parse_pddl(*task.to_pddl())).plan.depth == 5
    assert plan.to_python()

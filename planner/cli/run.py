"""`planner run`: simulate a plan."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from planner.checking.environments import World, WorstWorld, random_world, taken_in
from planner.cli import options
from planner.cli.exits import LIMIT, NO_PLAN, fail, say
from planner.cli.hidden_run import Turn, by_percepts, in_a_true_state, true_start
from planner.cli.loading import load_problem
from planner.dynamics import Dynamics
from planner.executor import Executor
from planner.model.hidden import as_hidden
from planner.plans.policies.controller import Controller
from planner.plans.policies.steps import Branch, Step
from planner.plans.wording import Wording, state_text, wording_for
from planner.support.errors import GaveUp, StateNotCovered, UsageError, WrongTask
from planner.support.wording import counted, number_text, printable

STEPS_ALLOWED = 100_000


@click.command(epilog=options.PROBLEM_HELP)
@options.problem_and_plan_argument
@click.option(
    "--outcomes",
    type=click.Choice(["random", "worst", "ask"]),
    default="random",
    show_default=True,
    help="How the world picks an outcome: by the odds, at its worst, or from standard input.",
)
@click.option("--seed", type=int, help="Makes a random run repeatable.")
@click.option("--start", metavar="STATE", help="With hidden facts: the hidden atoms that hold.")
@click.option(
    "--max-steps",
    type=click.IntRange(0),
    metavar="N",
    help=f"Stop a long run.  [default: {STEPS_ALLOWED:,} more than the plan's size]",
)
@options.reading_options
def run(
    words: tuple[str, ...],
    outcomes: str,
    seed: int | None,
    start: str | None,
    max_steps: int | None,
    reading: dict[str, bool],
) -> None:
    """Follow a saved plan from the initial state, and print the run."""
    words, path = options.split_plan(words)
    problem = load_problem(words, limits=None, **reading)
    try:
        executor = Executor(path, problem)
    except WrongTask as error:
        raise UsageError(str(error)) from error
    plan, hidden = executor.plan, as_hidden(problem)
    if start is not None and not (hidden and outcomes == "random"):
        raise UsageError("--start is for a random run of a plan for hidden facts")
    wording = plan.policy.words if hidden else wording_for(problem)
    rules = hidden.world if hidden else problem
    world: World = random_world(seed, Dynamics(rules))
    if outcomes != "random":
        world = WorstWorld(plan.policy) if outcomes == "worst" else lambda step: _ask(wording, step)
    if hidden and outcomes == "random":
        state = true_start(hidden, start, seed)
        _show(f"start, hidden from the agent: {state_text(rules, state)}")
        turns = in_a_true_state(hidden, plan.policy.controller, state, world)
    else:
        _show(f"start: {state_text(problem, problem.initial)}")
        turns = _in_view(executor, wording, world)
        if isinstance(plan.policy, Controller):
            turns = by_percepts(hidden, plan.policy, world)
    _follow(turns, STEPS_ALLOWED + len(plan) if max_steps is None else max_steps)


def _follow(turns: Iterator[Turn], max_steps: int) -> None:
    count, total = 0, 0.0
    try:
        for turn in turns:
            if isinstance(turn, tuple):
                _show(f"   -> {turn[0]}")
                total += float(turn[1])
            elif count == max_steps:
                fail(f"stopped: no goal after {counted(count, 'step')} (--max-steps)", LIMIT)
            else:
                count += 1
                _show(f"{count}. {turn}")
    except GaveUp:
        _show(f"the plan gives up after {counted(count, 'step')}, at cost {number_text(total)}")
        sys.exit(NO_PLAN)
    except StateNotCovered as error:
        fail(f"the run fails: {error}", NO_PLAN)
    _show(f"goal reached after {counted(count, 'step')}, at cost {number_text(total)}")


def _in_view(executor: Executor[Any, Any], wording: Wording, world: World) -> Iterator[Turn]:
    problem = executor.plan.problem
    state = problem.initial
    while not problem.is_goal(state):
        action = executor.step(state)
        yield wording.action(state, action)
        taken = taken_in(problem, state, action, world)
        yield wording.change(state, taken.outcome), taken.cost
        state = taken.outcome


def _show(line: str) -> None:
    click.echo(printable(line))


def _ask(wording: Wording, step: Step) -> Branch:
    texts = wording.conditions(step.state, step.action, step.outcomes)
    choices = dict(zip(texts, step.branches, strict=True))
    for number, (text, branch) in enumerate(zip(texts, step.branches, strict=True), 1):
        say(f"   [{number}] {printable(text)}")
        choices[str(number)] = branch
    while True:
        click.echo("   outcome? ", nl=False, err=True)
        answer = sys.stdin.readline()
        if not answer:
            raise UsageError("the input ended before the goal was reached")
        if answer.strip() in choices:
            return choices[answer.strip()]
        say(f"   type a number from 1 to {len(texts)}")

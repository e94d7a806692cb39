"""`planner run`: simulate a plan."""

import sys
from typing import Any

import click

from planner.cli import bundled, options
from planner.cli.exits import LIMIT, NO_PLAN, fail, say
from planner.cli.loading import load_problem
from planner.model.contract import step_cost
from planner.model.keys import ordered
from planner.model.offers import Odds
from planner.model.problem import results_follow_from_chances
from planner.plans.executor import Executor
from planner.plans.plan import Plan
from planner.plans.policies.steps import GOAL, Branch, Step
from planner.plans.wording import Wording, wording_for
from planner.plans.worlds import World, WorstWorld, random_world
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
@click.option(
    "--max-steps",
    type=click.IntRange(0),
    metavar="N",
    help=f"Stop a long run.  [default: {STEPS_ALLOWED:,} more than the plan's size]",
)
@options.strict_option
def run(
    words: tuple[str, ...], outcomes: str, seed: int | None, max_steps: int | None, strict: bool
) -> None:
    """Follow a saved plan from the initial state, and print the run."""
    words, path = options.split_plan(words)
    problem = load_problem(words, strict=strict)
    try:
        executor = Executor(path, problem)
    except WrongTask as error:
        raise UsageError(str(error)) from error
    wording = wording_for(problem)
    world: World = random_world(seed, Odds(problem) if _has_odds(executor.plan, words) else None)
    if outcomes != "random":
        world = WorstWorld(executor.plan) if outcomes == "worst" else lambda s: _ask(wording, s)
    if max_steps is None:
        max_steps = STEPS_ALLOWED + len(executor.plan)
    state, count, total = problem.initial, 0, 0.0
    _show(f"start: {wording.state(state)}")
    while not problem.is_goal(state):
        if count == max_steps:
            fail(f"stopped: no goal after {counted(count, 'step')} (--max-steps)", LIMIT)
        try:
            action = executor.step(state)
        except GaveUp:
            _show(f"the plan gives up after {counted(count, 'step')}, at cost {number_text(total)}")
            sys.exit(NO_PLAN)
        except StateNotCovered as error:
            fail(f"the run fails: {error}", NO_PLAN)
        count += 1
        _show(f"{count}. {wording.action(state, action)}")
        possible = dict.fromkeys(ordered(problem.results(state, action), problem))
        branches = tuple(Branch(o, step_cost(problem, state, action, o), GOAL) for o in possible)
        step = Step(state, action, branches)
        taken = world(step) if len(branches) > 1 else branches[0]
        _show(f"   -> {wording.change(state, taken.outcome)}")
        state, total = taken.outcome, total + float(taken.cost)
    _show(f"goal reached after {counted(count, 'step')}, at cost {number_text(total)}")


def _has_odds(plan: Plan[Any, Any], words: tuple[str, ...]) -> bool:
    """Any other problem may use the name `chances` for something else."""
    return (
        plan.objective is not None
        or plan.policy.task is not None
        or results_follow_from_chances(plan.problem)
        or words[0].partition(":")[0] in bundled.NAMES[bundled.PROBLEMS]
    )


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

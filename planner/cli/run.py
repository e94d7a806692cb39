"""`planner run`: simulate a plan."""

import sys
from functools import partial
from random import Random
from typing import Any

import click

from planner.checking.coverage import guarded
from planner.checking.execution import Decision, Execution, Pair
from planner.checking.simulation import Environment, WorstEnvironment, random_environment, simulate
from planner.checking.verification import execution_of
from planner.cli import options
from planner.cli.exits import LIMIT, NO_PLAN, fail, say
from planner.cli.loading import load_problem
from planner.plan_files import load_plan
from planner.support.errors import GaveUp, StateNotCovered, UsageError, WrongTask
from planner.support.wording import counted, number_text, printable

STEPS_ALLOWED = 100_000
ENDLESS_STEPS = 1000  # of a plan for rewards that has no horizon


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
    reading: dict[str, Any],
) -> None:
    """Follow a saved plan from the initial state, and print the run."""
    words, path = options.split_plan(words)
    problem = load_problem(words, limits=None, **reading)
    try:
        plan = load_plan(path, problem)
    except WrongTask as error:
        raise UsageError(str(error)) from error
    proved = guarded(plan.policy, plan.guarantee)
    execution, random = execution_of(problem, proved, truly=outcomes == "random"), Random(seed)
    environment: Environment = partial(_ask, execution)
    if outcomes == "random":
        environment = random_environment(execution, random)
    elif outcomes == "worst":
        environment = WorstEnvironment(execution, plan.policy.shown)
    if plan.objective == "reward":
        _print_earnings(execution, environment, random, max_steps)
        return
    first = execution.random_start(random) if start is None else execution.named_start(start)
    most = STEPS_ALLOWED + len(plan) if max_steps is None else max_steps
    _print_run(execution, environment, first, most)


def _print_run(execution: Execution, environment: Environment, first: Pair, most: int) -> None:
    count, total = 0, 0.0

    def printing(decision: Decision) -> tuple[Pair, float]:
        if count == most:
            fail(f"stopped: no goal after {counted(count, 'step')} (--max-steps)", LIMIT)
        _show(f"{count + 1}. {execution.action_text(decision.pair, decision.action)}")
        outcome = environment(decision)
        _show(f"   -> {execution.outcome_text(decision, outcome)}")
        return outcome, execution.cost(decision.pair, decision.action, outcome)

    _show(execution.start_text(first))
    try:
        for _, cost in simulate(execution.decide, printing, first):
            count, total = count + 1, total + float(cost)
    except GaveUp:
        _show(f"the plan gives up after {counted(count, 'step')}, at cost {number_text(total)}")
        sys.exit(NO_PLAN)
    except StateNotCovered as error:
        fail(f"the run fails: {error}", NO_PLAN)
    _show(f"goal reached after {counted(count, 'step')}, at cost {number_text(total)}")


def _print_earnings(
    inner: Execution, environment: Environment, random: Random, most: int | None
) -> None:
    """A run need not end, so it is a success to stop it."""
    from planner.checking.earning import timed_execution, untimed

    timed, count, total, weight = timed_execution(inner), 0, 0.0, 1.0
    most = (timed.total.horizon or ENDLESS_STEPS) if most is None else most
    pair, end = timed.random_start(random), "the run ends"
    _show(inner.start_text(untimed(pair)))
    try:
        while decision := timed.decide(pair):
            if count == most and not timed.is_draw(pair):
                end = "the run goes on; stopped (--max-steps)"
                break
            own = Decision(untimed(pair), decision.action, decision.memory[0])
            count += not timed.is_draw(pair)
            _show(f"{count}. {inner.action_text(own.pair, own.action)}")
            state, memory = environment(own)
            reward = timed.reward(pair, own.action, (state, memory))
            _show(f"   -> {inner.outcome_text(own, (state, memory))} (reward {reward + 0:.6g})")
            total, weight = total + weight * reward, weight * timed.onward(pair)
            pair = state, (memory, decision.memory[1])
    except GaveUp:
        pass
    except StateNotCovered as error:
        fail(f"the run fails: {error}", NO_PLAN)
    _show(f"{end} after {counted(count, 'step')}, with reward {total:.6g} {timed.total}")


def _show(line: str) -> None:
    click.echo(printable(line))


def _ask(execution: Execution, decision: Decision) -> Pair:
    """The outcome that the user picks, if there is a choice."""
    outcomes = execution.outcomes(decision)
    if len(outcomes) == 1:
        return outcomes[0]
    texts = execution.conditions(decision, outcomes)
    choices = dict(zip(texts, outcomes, strict=True))
    for number, (text, outcome) in enumerate(zip(texts, outcomes, strict=True), 1):
        say(f"   [{number}] {printable(text)}")
        choices[str(number)] = outcome
    while True:
        click.echo("   outcome? ", nl=False, err=True)
        answer = sys.stdin.readline()
        if not answer:
            raise UsageError("the input ended before the goal was reached")
        if answer.strip() in choices:
            return choices[answer.strip()]
        say(f"   type a number from 1 to {len(texts)}")

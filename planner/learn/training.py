"""Trains the network to predict the moves and the results of recorded games."""

import math
from collections.abc import Callable, Iterable, Iterator
from random import Random
from time import monotonic
from typing import Any

import attrs
import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from planner.learn.dataset import Dataset
from planner.learn.encoding import Encoding, Example
from planner.learn.network import ResidualNetwork
from planner.learn.predictor import Predictor
from planner.support.errors import UsageError
from planner.support.numbers import as_float
from planner.support.wording import brief

BATCH_SIZE = 256
PEAK_RATE = 4e-3
WARM_UP = 0.03  # the share of the run over which the learning rate rises
WEIGHT_DECAY = 0.05
VALUE_WEIGHT = 0.5
MOST_EPOCHS = 10**12


@attrs.frozen
class Progress:
    """`done` games in the stage "reading"; `done` of `total` positions in "training"."""

    stage: str
    done: int
    total: int | None = None
    loss: float | None = None


@attrs.frozen
class TrainingReport:
    """What was learned from, and the scores on the held-out games (None without any).

    `accuracy` is the share of positions whose best-scored legal move is the one that was played.
    `accuracy_error` is its standard error over games, and `value_error` the mean squared error of
    the value.
    """

    training_games: int
    training_positions: int
    held_out_games: int
    held_out_positions: int
    epochs: float
    accuracy: float | None
    accuracy_error: float | None
    value_error: float | None
    seconds: float


def train(
    games: Iterable[Iterable[Example]],
    encoding: Encoding[Any, Any],
    *,
    epochs: float = 2,
    time_limit: float | None = None,
    held_out: float = 0.05,
    channels: int = 32,
    blocks: int = 3,
    seed: int = 0,
    progress: Callable[[Progress], object] | None = None,
) -> tuple[Predictor, TrainingReport]:
    """Train a new network, and score it on the `held_out` share of the games, kept out whole.

    `time_limit` is in seconds, from the start of reading to the end of training. Reading stops
    at half of it, and the learning rate falls to zero by its end. Without it, the same seed,
    machine and number of threads give the same network.
    """
    started = monotonic()
    _check_options(epochs, time_limit, held_out, channels, blocks, seed)
    seconds = math.inf if time_limit is None else as_float(time_limit)
    report = progress or (lambda _: None)
    training, testing = _split(games, encoding, held_out, seed, started + seconds / 2, report)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = ResidualNetwork(encoding, channels, blocks)
    seen = _fit(network, training, epochs, seed, started + seconds, report)
    accuracy, accuracy_error, value_error = _score(network.eval(), testing)
    return Predictor(network, encoding), TrainingReport(
        training_games=len(training.game_sizes),
        training_positions=len(training),
        held_out_games=len(testing.game_sizes),
        held_out_positions=len(testing),
        epochs=seen / len(training),
        accuracy=accuracy,
        accuracy_error=accuracy_error,
        value_error=value_error,
        seconds=monotonic() - started,
    )


def _check_options(
    epochs: float, time_limit: float | None, held_out: float, channels: int, blocks: int, seed: int
) -> None:
    for name, value in ("epochs", epochs), ("time_limit", 1 if time_limit is None else time_limit):
        if not (isinstance(value, int | float) and 0 < value < math.inf):
            raise UsageError(f"{name} must be a number above zero, not {brief(value)}")
    if time_limit is None and epochs > MOST_EPOCHS:
        raise UsageError(f"{brief(epochs)} epochs would never end: give fewer, or a time limit")
    if not (isinstance(held_out, int | float) and 0 <= held_out < 1):
        raise UsageError(f"held_out must be at least 0 and below 1, not {brief(held_out)}")
    for name, value, least, most in (
        ("channels", channels, 1, 1024),
        ("blocks", blocks, 0, 100),
        ("seed", seed, 0, 2**63 - 1),
    ):
        if not (isinstance(value, int) and least <= value <= most):
            wanted = f"a whole number from {least} to {most}"
            raise UsageError(f"{name} must be {wanted}, not {brief(value)}")


def _split(
    games: Iterable[Iterable[Example]],
    encoding: Encoding[Any, Any],
    held_out: float,
    seed: int,
    deadline: float,
    report: Callable[[Progress], object],
) -> tuple[Dataset, Dataset]:
    """Encode the games. Of two or more, at least one is held out and at least one is not."""
    training, testing = Dataset(encoding), Dataset(encoding)
    rng = Random(seed)
    for count, examples in enumerate(games, 1):
        # Each game is drawn at random, but a shortfall raises its chance, so the share is kept.
        shortfall = count * held_out - len(testing.game_sizes)
        hold = len(training) and held_out and (not len(testing) or rng.random() < shortfall)
        (testing if hold else training).add_game(examples)
        report(Progress("reading", count))
        if monotonic() > deadline:
            break
    if not len(training):
        raise UsageError("there are no games to learn from")
    return training, testing


def _fit(
    network: ResidualNetwork,
    data: Dataset,
    epochs: float,
    seed: int,
    deadline: float,
    report: Callable[[Progress], object],
) -> int:
    """Run the optimiser, and return how many positions it saw."""
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True
    )
    # No run gets as far as the cap, which keeps a huge `epochs` within what floats can hold.
    started, seen, total = monotonic(), 0, math.ceil(min(epochs * len(data), 2**62))
    # Where the processor only emulates bfloat16, it is far slower than float32.
    fast_halves = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    for rows in _shuffled_batches(len(data), total, seed):
        late = (monotonic() - started) / max(deadline - started, 1e-9)
        if late >= 1:
            break
        done = max((seen + len(rows) / 2) / total, late)
        for group in optimiser.param_groups:
            group["lr"] = PEAK_RATE * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        batch = data.batch(rows)
        with torch.autocast("cpu", torch.bfloat16, enabled=fast_halves):
            scores, values = network(network.unpack(batch.planes), batch.actions)
        misses = (values - batch.outcomes.nan_to_num()) * batch.outcomes.isfinite()
        loss = cross_entropy(scores, batch.played) + VALUE_WEIGHT * misses.square().mean()
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        seen += len(rows)
        report(Progress("training", seen, min(total, round(seen / done)), loss.item()))
    return seen


def _shuffled_batches(size: int, total: int, seed: int) -> Iterator[NDArray[np.int64]]:
    rng = np.random.default_rng(seed)
    for start in range(0, total, size):
        rows = rng.permutation(size)[: total - start]
        # Even batches, since a last one of two or three would spoil the batch statistics.
        yield from np.array_split(rows, math.ceil(len(rows) / BATCH_SIZE))


@torch.inference_mode()
def _score(
    network: ResidualNetwork, data: Dataset
) -> tuple[float | None, float | None, float | None]:
    if not len(data):
        return None, None, None
    hits, misses = [], []
    for rows in np.array_split(np.arange(len(data)), math.ceil(len(data) / BATCH_SIZE)):
        batch = data.batch(rows)
        scores, values = network(network.unpack(batch.planes), batch.actions)
        hits.append(scores.argmax(1) == batch.played)
        misses.append(values - batch.outcomes)
    correct = torch.cat(hits).double()
    accuracy = correct.mean().item()
    # Positions of one game are not independent, so the error is taken over games.
    surplus = torch.stack([game.sum() for game in torch.split(correct - accuracy, data.game_sizes)])
    value_error = torch.cat(misses).square().nanmean().item()
    return (
        accuracy,
        surplus.norm().item() / len(data) if len(surplus) > 1 else None,
        None if math.isnan(value_error) else value_error,
    )

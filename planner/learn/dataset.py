"""Encoded examples, packed tightly enough for millions of them to fit in memory."""

from array import array
from collections.abc import Iterable
from math import nan
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from planner.learn.encoding import Encoding, Example, number_actions, pack_planes
from planner.support.errors import ModelError
from planner.support.wording import brief


class Batch(NamedTuple):
    planes: NDArray[np.uint8]
    actions: torch.Tensor  # the numbers of the legal actions, padded with -1
    played: torch.Tensor  # an index into those
    outcomes: torch.Tensor  # NaN where unknown


class Dataset:
    def __init__(self, encoding: Encoding[Any, Any]) -> None:
        self.game_sizes: list[int] = []
        self._encoding = encoding
        self._planes = bytearray()
        self._actions = array("i")
        self._starts = array("q", [0])  # where each example's actions begin
        self._played = array("q")
        self._outcomes = array("f")

    def __len__(self) -> int:
        return len(self._played)

    def add_game(self, examples: Iterable[Example]) -> None:
        before = len(self)
        for state, actions, played, outcome in examples:
            numbers = number_actions(self._encoding, state, [*actions, played])
            number = numbers.pop()
            if number not in numbers:
                raise ModelError(f"the move {played!r} is not among the actions in {state!r}")
            if outcome is not None and not -1 <= outcome <= 1:
                raise ModelError(f"an outcome must be from -1 to 1, or None, not {brief(outcome)}")
            self._planes += pack_planes(self._encoding, state)
            self._actions.extend(numbers)
            self._starts.append(len(self._actions))
            self._played.append(numbers.index(number))
            self._outcomes.append(nan if outcome is None else outcome)
        self.game_sizes.append(len(self) - before)

    def batch(self, rows: NDArray[np.int64]) -> Batch:
        starts = np.asarray(self._starts)
        first, counts = starts[rows, None], (starts[rows + 1] - starts[rows])[:, None]
        columns = np.arange(counts.max())
        actions = np.asarray(self._actions).take(first + columns, mode="clip")
        return Batch(
            np.frombuffer(self._planes, np.uint8).reshape(len(self), -1)[rows],
            torch.from_numpy(np.where(columns < counts, actions, -1)).long(),
            torch.from_numpy(np.asarray(self._played)[rows]),
            torch.from_numpy(np.asarray(self._outcomes)[rows]),
        )

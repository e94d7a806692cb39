"""The convolutional network: planes in, a score for each action and a value out."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from planner.learn.encoding import Encoding

MATCH_SIZE = 32  # of the vectors whose product scores a source cell against a target cell
VALUE_SIZE = 32


class ResidualNetwork(nn.Module):
    """A residual tower with two heads.

    An action's score is how well its source cell matches its target cell, plus how much the
    target suits an action of its kind. So the weights are shared among all moves, and few games
    are enough to learn them.
    """

    def __init__(self, encoding: Encoding[Any, Any], channels: int, blocks: int) -> None:
        super().__init__()
        planes, kinds = encoding.plane_count, encoding.kind_count
        height, width = encoding.height, encoding.width
        self.sizes = {
            "planes": planes,
            "height": height,
            "width": width,
            "kinds": kinds,
            "channels": channels,
            "blocks": blocks,
        }
        self.stem = _convolution(planes, channels)
        self.cell_bias = nn.Parameter(torch.zeros(channels, height, width))
        self.tower = nn.ModuleList(
            nn.Sequential(
                _convolution(channels, channels), nn.ReLU(True), _convolution(channels, channels)
            )
            for _ in range(blocks)
        )
        self.heads = nn.Linear(channels, 2 * MATCH_SIZE + kinds)
        self.value = nn.Sequential(
            nn.Linear(channels, VALUE_SIZE), nn.ReLU(True), nn.Linear(VALUE_SIZE, 1)
        )
        # Recorded games are seldom lopsided, but search meets such positions all the time. A
        # linear term in the planes' counts (material, in chess) carries over to them.
        self.count_value = nn.Linear(planes, 1, bias=False)
        nn.init.zeros_(self.count_value.weight)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def unpack(self, packed: NDArray[np.uint8]) -> Tensor:
        """The input for a batch of positions, each a row of bytes from `pack_planes`."""
        planes, height, width = (self.sizes[name] for name in ("planes", "height", "width"))
        rows = packed.reshape(len(packed), planes, -1)
        bits = np.unpackbits(rows, axis=2, count=height * width, bitorder="little")
        boards = torch.from_numpy(bits).view(-1, planes, height, width)
        return boards.contiguous(memory_format=torch.channels_last).float()

    def forward(self, boards: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """The scores of the numbered actions (-inf for the padding, -1) and each mover's value."""
        features = torch.relu(self.stem(boards).add_(self.cell_bias))
        for block in self.tower:
            features = torch.relu_(features + block(features))
        by_cell = features.permute(0, 2, 3, 1).flatten(1, 2)
        cells, kinds = by_cell.shape[1], self.sizes["kinds"]
        sources, targets, suits = self.heads(by_cell).split([MATCH_SIZE, MATCH_SIZE, kinds], 2)
        numbers = actions.clamp(min=0)
        matches = (sources @ targets.mT).flatten(1).gather(1, numbers % cells**2)
        suited = suits.flatten(1).gather(1, numbers % cells * kinds + numbers // cells**2)
        scores = matches.float() / MATCH_SIZE**0.5 + suited.float()
        value = self.value(by_cell.mean(1)).float() + self.count_value(boards.sum((2, 3))).float()
        return scores.masked_fill(actions < 0, -torch.inf), torch.tanh(value[:, 0] / 4)


def _convolution(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs)
    )

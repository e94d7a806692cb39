"""A learned predictor as priors, leaf values and move ordering."""

from collections.abc import Sequence
from math import inf
from operator import mul
from typing import Any, Protocol, runtime_checkable

from planner.games.abilities import Abilities
from planner.games.contract import checked_chances, checked_number
from planner.model.game import Player
from planner.support.errors import ModelError, UsageError
from planner.support.numbers import as_float


@runtime_checkable
class Network(Protocol):
    def predict(self, state: Any, actions: Sequence[Any]) -> tuple[Sequence[float], float]:
        """Each action's probability, and the value for the player to move, from -1 to 1."""


class Guidance:
    """What a network says about a game, in the forms that the searches take."""

    def __init__(self, abilities: Abilities, network: Network) -> None:
        if not isinstance(network, Network):
            raise UsageError(
                f"network must come from planner.learn.load_predictor, not {network!r}"
            )
        self._abilities, self._network, self._draw = abilities, network, abilities.draw
        least, most = abilities.floor, abilities.ceiling
        self._loss, self._win = (least, most) if -inf < least <= most < inf else (-1.0, 1.0)

    def priors(self, state: Any, actions: Sequence[Any]) -> Sequence[float]:
        return self._network.predict(state, actions)[0]

    def evaluate(self, state: Any) -> float:
        """The value for MAX. The network knows only players' turns, so dice are averaged over."""
        game, result = self._abilities.game, self._abilities.result
        if game.is_terminal(state):
            return checked_number(game.utility(state), "utility", state)
        mover = self._abilities.mover(state)
        if mover is Player.CHANCE:
            events, odds = checked_chances(game, state)
            values = [self.evaluate(result(state, event)) for event in events]
            return min(max(sum(map(mul, values, odds)), min(values)), max(values))
        value = self._network.predict(state, list(game.actions(state)))[1]
        lead = mover * checked_number(value, "the network", state)
        edge = self._win if lead > 0 else self._loss
        return edge - (1 - abs(lead)) * (edge - self._draw)

    def order(self, state: Any, actions: Sequence[Any]) -> list[Any]:
        priors = [as_float(prior) for prior in self.priors(state, actions)]
        if len(priors) < len(actions):
            raise ModelError(f"the network gave fewer priors than moves in the state {state!r}")
        return [actions[i] for i in sorted(range(len(actions)), key=lambda i: -priors[i])]

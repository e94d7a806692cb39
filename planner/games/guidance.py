"""A learned predictor as priors, leaf values and move ordering."""

from collections.abc import Sequence
from copy import copy
from math import inf
from operator import mul
from typing import Any, Protocol, runtime_checkable

from planner.games.contract import checked_chances, draw_value, utility_bounds
from planner.model.game import Game, Player
from planner.support.errors import UsageError


@runtime_checkable
class Network(Protocol):
    def predict(self, state: Any, actions: Sequence[Any]) -> tuple[Sequence[float], float]:
        """Each action's probability, and the value for the player to move, from -1 to 1."""


class Guidance:
    """What a network says about a game, in the forms that the searches take."""

    def __init__(self, game: Game[Any, Any], network: Network) -> None:
        if not isinstance(network, Network):
            raise UsageError(
                f"network must come from planner.learn.load_predictor, not {network!r}"
            )
        self._game, self._network = game, network
        least, most = utility_bounds(game)
        self._draw = draw_value(least, most)
        self._loss, self._win = (least, most) if -inf < least <= most < inf else (-1.0, 1.0)

    def priors(self, state: Any, actions: Sequence[Any]) -> Sequence[float]:
        return self._network.predict(state, actions)[0]

    def evaluate(self, state: Any) -> float:
        """The value for MAX. The network knows only players' turns, so dice are averaged over."""
        game = self._game
        if game.is_terminal(state):
            return game.utility(state)
        mover = Player(game.to_move(state))
        if mover is Player.CHANCE:
            events, odds = checked_chances(game, state)
            values = [self.evaluate(game.result(state, event)) for event in events]
            return min(max(sum(map(mul, values, odds)), min(values)), max(values))
        lead = mover * self._network.predict(state, list(game.actions(state)))[1]
        edge = self._win if lead > 0 else self._loss
        return edge - (1 - abs(lead)) * (edge - self._draw)

    def order(self, state: Any, actions: Sequence[Any]) -> list[Any]:
        priors = self.priors(state, actions)
        return [actions[i] for i in sorted(range(len(actions)), key=lambda i: -priors[i])]

    def ordered_game(self) -> Game[Any, Any]:
        """The same game, with the network's move ordering in place of its own."""
        game = copy(self._game)
        # A cursor has an ordering of its own, and no states to show the network.
        vars(game).update(order=self.order, cursor=lambda state: None)
        return game

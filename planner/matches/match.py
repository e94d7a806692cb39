"""Many games between two players."""

import sys
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from planner.games import contract
from planner.games.abilities import Abilities, starting_state
from planner.games.decision import Decision
from planner.games.moves import place_of
from planner.games.options import checked_seed, whole_number
from planner.matches.outcome import MatchOutcome
from planner.matches.players import engine_options, make_engine
from planner.model.game import Game, Player
from planner.support.errors import UsageError
from planner.support.limits import require_function
from planner.support.wording import brief

OPENING_TRIES = 200
_NAMES = ("first", "second")


def match(
    game: Game[Any, Any],
    first: Any,
    second: Any,
    games: int = 200,
    opening_plies: int = 2,
    seed: int | None = 0,
    *,
    state: Any = None,
    processes: int = 1,
    max_plies: int = 2000,
    progress: Callable[[MatchOutcome], object] | None = None,
) -> MatchOutcome:
    """How `first` scores against `second`.

    A player is text such as "random" or "alphabeta:depth=4", an object with `decide(state)`, or a
    function from a state to an action or a `Decision`. Each pair of games has one random opening
    and the same dice, with the sides swapped. `progress` gets the outcome so far after each pair.
    """
    if whole_number("games", games, 2) % 2:
        raise UsageError(f"games are played in pairs, so their number must be even, not {games}")
    require_function("progress", progress, "the outcome")
    seed = Random().getrandbits(64) if seed is None else checked_seed(seed)
    plies = whole_number("opening_plies", opening_plies, 0), whole_number("max_plies", max_plies, 1)
    referee = _Referee(game, starting_state(game, state), (first, second), seed, *plies)
    results: list[float | None] = []
    for pair in _pairs(referee, games // 2, whole_number("processes", processes, 1)):
        results += pair
        if progress is not None:
            progress(_outcome(results))
    return _outcome(results)


def _outcome(results: list[float | None]) -> MatchOutcome:
    points = [0.5 if result is None else result for result in results]
    return MatchOutcome(tuple(points), results.count(None))


class _Referee:
    """Plays any pair of games by its number, so that the order of play changes nothing."""

    def __init__(
        self,
        game: Game[Any, Any],
        start: Any,
        players: tuple[Any, Any],
        seed: int | None,
        opening_plies: int,
        max_plies: int,
    ) -> None:
        self._game, self._start, self._players, self._seed = game, start, players, seed
        self._opening_plies, self._max_plies = opening_plies, max_plies
        self._abilities = Abilities(game)
        for player in players:  # a mistake shows before any game begins
            self._chooser(player, Random())

    def _chooser(self, player: Any, rng: Random) -> Callable[[Any], Any]:
        if isinstance(player, str):
            if player == "random":
                return lambda state: rng.choice(contract.checked_actions(self._game, state))
            options = engine_options(player, {"seed": rng.getrandbits(64)}, "random")
            return make_engine(self._game, options)
        choose = getattr(player, "decide", player)
        if isinstance(player, type) or not callable(choose):
            raise UsageError(
                f'{brief(player)} is not a player: give text such as "alphabeta:depth=4", an'
                " object such as AlphaBeta(game, depth=4), or a function of the state"
            )
        return choose  # type: ignore[no-any-return]

    def pair(self, number: int) -> list[float | None]:
        rng = Random(f"{self._seed} {number}")
        opening, dice = self._opening(rng), rng.getrandbits(64)
        return [self._play(opening, side, Random(dice), rng) for side in (Player.MAX, Player.MIN)]

    def _opening(self, rng: Random) -> Any:
        game = self._game
        for _ in range(OPENING_TRIES):
            state = self._rolled(self._start, rng)
            for _ in range(self._opening_plies):
                if game.is_terminal(state):
                    break
                action = rng.choice(contract.checked_actions(game, state))
                state = self._rolled(game.result(state, action), rng)
            if not game.is_terminal(state):
                return state
        raise UsageError(f"the game is over after {self._opening_plies} opening plies: use fewer")

    def _rolled(self, state: Any, dice: Random) -> Any:
        game = self._game
        while not game.is_terminal(state) and self._abilities.mover(state) is Player.CHANCE:
            state = game.result(state, dice.choices(*contract.checked_chances(game, state))[0])
        return state

    def _play(self, state: Any, side: Player, dice: Random, rng: Random) -> float | None:
        """The points of the first player, who takes this side; None if the game does not end."""
        game = self._game
        choosers = [self._chooser(player, rng) for player in self._players]
        for _ in range(self._max_plies):
            turn = self._abilities.mover(state) != side
            choice = choosers[turn](state)
            action = choice.action if isinstance(choice, Decision) else choice
            if place_of(action, contract.checked_actions(game, state)) is None:
                raise UsageError(
                    f"the {_NAMES[turn]} player chose {brief(action)}, which is not legal in the"
                    f" state {brief(state)}"
                )
            state = self._rolled(game.result(state, action), dice)
            if game.is_terminal(state):
                lead = side * (self._abilities.utility(state) - self._abilities.draw)
                return 0.5 if lead == 0 else float(lead > 0)
        return None


_in_worker: list[_Referee] = []


def _pair_in_worker(number: int) -> list[float | None]:
    return _in_worker[-1].pair(number)


def _set_up_worker(referee: _Referee) -> None:
    _in_worker.append(referee)


def _pairs(referee: _Referee, count: int, processes: int) -> Iterator[list[float | None]]:
    if processes == 1:
        yield from map(referee.pair, range(count))
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A forked worker inherits players that could not be pickled, such as lambdas.
    context = get_context("fork" if sys.platform == "linux" else None)
    pool = ProcessPoolExecutor(min(processes, count), context, _set_up_worker, (referee,))
    try:
        yield from pool.map(_pair_in_worker, range(count))
    finally:
        pool.shutdown(cancel_futures=True)

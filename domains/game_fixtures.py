"""The bundled games and positions of known value, as pytest fixtures.

`domains.fixtures` loads these too.

    def test_my_search(known_game):
        known_game.check(my_decide(known_game.game, known_game.state))
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import pytest

import domains
from planner import Decision, Game


@attrs.frozen
class KnownGame:
    """A position that can be searched to the end, its value for MAX, and the moves that keep it.

    `depth` is for a game that has no end: a search that deep finds the value.
    """

    game: Game[Any, Any]
    position: str
    value: float
    best_moves: Sequence[str]
    depth: int | None = None

    @property
    def state(self) -> Any:
        return self.game.parse(self.position)

    def check(self, decision: Decision[Any]) -> None:
        """Assert that the value is right, and that the move attains it."""
        assert math.isclose(decision.value, self.value, abs_tol=1e-9), (
            f"the value is {self.value}, not {decision.value}"
        )
        move = self.game.describe_action(self.state, decision.action)
        assert move in self.best_moves, f"{move} is not among {self.best_moves}"


def _with_extra(module: str, name: str, *arguments: str) -> Game[Any, Any]:
    pytest.importorskip(module)
    game: Game[Any, Any] = getattr(domains, name)(*arguments)
    return game


GAMES: dict[str, Callable[[], Game[Any, Any]]] = {
    "tree": domains.TreeGame,
    "tic-tac-toe": domains.TicTacToe,
    "nim": domains.Nim,
    "pig": lambda: domains.Pig(target=10),
    "connect-four": domains.ConnectFour,
    "backgammon": domains.Backgammon,
    "chess": lambda: _with_extra("chess", "Chess"),
    "openspiel": lambda: _with_extra("pyspiel", "OpenSpielGame", "tic_tac_toe"),
}

_GAMBLE = '[1, {"chance": [(0.5, [6, 4]), (0.5, [-1, 3])]}]'
# 6/off 4/3 leaves a checker that any roll takes off. The opponent's one roll in between, from the
# six point, fails 9 times in 36.
_LAST_CHECKERS = "XGID=----A-A------------a------:0:0:1:61"

KNOWN_GAMES: dict[str, Callable[[], KnownGame]] = {
    "tree": lambda: KnownGame(domains.TreeGame(), "", 3, ["0"]),
    "tree-with-chance": lambda: KnownGame(domains.TreeGame(), _GAMBLE, 1.5, ["1"]),
    "tic-tac-toe": lambda: KnownGame(domains.TicTacToe(), "0", 0, ["4"]),
    "nim": lambda: KnownGame(domains.Nim(), "3,4,5", 1, ["2 from 0"]),
    "misere-nim": lambda: KnownGame(domains.Nim(misere=True), "1,1,3", 1, ["2 from 2"]),
    "connect-four": lambda: KnownGame(domains.ConnectFour(), "4455", 18, ["3", "6"]),
    "backgammon": lambda: KnownGame(domains.Backgammon(), _LAST_CHECKERS, -0.5, ["6/off 4/3"]),
    "chess": lambda: KnownGame(GAMES["chess"](), "f3 e5 g4", -1, ["Qh4#"], depth=1),
}


@pytest.fixture(params=GAMES)
def bundled_game(request: pytest.FixtureRequest) -> Game[Any, Any]:
    """Each bundled game in turn. One whose extra is not installed is skipped."""
    return GAMES[request.param]()


@pytest.fixture(params=KNOWN_GAMES)
def known_game(request: pytest.FixtureRequest) -> KnownGame:
    """Each position of known value in turn."""
    return KNOWN_GAMES[request.param]()


@pytest.fixture
def tic_tac_toe() -> "domains.TicTacToe":
    return domains.TicTacToe()


@pytest.fixture
def nim() -> "domains.Nim":
    return domains.Nim()


@pytest.fixture
def pig() -> "domains.Pig":
    return domains.Pig(target=10)


@pytest.fixture
def connect_four() -> "domains.ConnectFour":
    return domains.ConnectFour()


@pytest.fixture
def backgammon() -> "domains.Backgammon":
    return domains.Backgammon()


@pytest.fixture
def chess_game() -> Game[Any, Any]:
    return GAMES["chess"]()

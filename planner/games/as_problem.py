"""A game as a planning problem: whatever the others do is the outcome of one's own move."""

import math
from collections.abc import Iterator
from enum import Enum
from numbers import Real
from typing import Any

from planner.games import contract
from planner.games.abilities import LARGEST_EXACT, Abilities
from planner.games.moves import same_move
from planner.model.game import Game, Player
from planner.model.problem import Problem, State
from planner.plans.policies.steps import GIVE_UP
from planner.plans.wording import Played
from planner.support.errors import UsageError
from planner.support.numbers import as_float
from planner.support.wording import brief

LONGEST_WAIT = 10_000  # states between two turns; past that, the plan gets a further Wait step
ENDINGS_REPLAYED = 8  # the first moves that end the game, on which a plan is likely to rest


class Waiting(Enum):
    """The only action while it is not the player's turn."""

    WAIT = "Wait"

    def __str__(self) -> str:
        return "Wait"


WAIT = Waiting.WAIT


def as_problem(
    game: Game[State, Any],
    state: State | None = None,
    player: Player | None = None,
    at_least: float | None = None,
) -> Problem[State, Any]:
    """The problem of making sure of a result, whatever the opponent and the dice do.

    `player` is by default the one to move. `at_least` is the utility wanted, from that player's
    side (so minus the game's utility, for MIN); left out, it asks for a win. The problem's states
    are the game's. Endless play counts as failure, and strong-cyclic plans are refused.
    """
    abilities = Abilities(game)
    state = abilities.start_at(state)
    if player is None:
        player = Player.MAX if game.is_terminal(state) else abilities.mover(state) or Player.MAX
    if isinstance(player, bool) or player not in (Player.MAX, Player.MIN):
        raise UsageError(f"player must be Player.MAX or Player.MIN, not {brief(player)}")
    if at_least is None:
        at_least = math.nextafter(Player(player) * abilities.draw, math.inf)
    if not isinstance(at_least, Real) or math.isnan(as_float(at_least)):
        raise UsageError(f"at_least must be a number, not {at_least!r}")
    if LARGEST_EXACT <= abs(as_float(at_least)) < math.inf:
        abilities.check_precision(Player(player) * at_least)
    return GameProblem(abilities, state, Player(player), as_float(at_least))


class GameProblem(Problem[State, Any], Played):
    strong_only = "an opponent is not fair, and can repeat a position for ever"

    def __init__(self, abilities: Abilities, state: Any, player: Player, at_least: float):
        self.game, self.initial = abilities.game, state
        self.player, self.at_least = player, at_least
        self._abilities, self._bounds = abilities, (abilities.floor, abilities.ceiling)
        self._mover = abilities.mover
        self._endings_to_replay = ENDINGS_REPLAYED
        self._stories: tuple[tuple[State, Any] | None, dict[State, Any]] = (None, {})

    def is_goal(self, state: State) -> bool:
        if not self.game.is_terminal(state):
            return False
        return self.player * self._abilities.utility(state) >= self.at_least

    def actions(self, state: State) -> list[Any]:
        if self.game.is_terminal(state):
            return []
        if self._mover(state) is not self.player:
            return [WAIT]
        actions = contract.checked_actions(self.game, state)
        order = self._abilities.order
        return list(order(state, actions)) if order else actions

    def results(self, state: State, action: Any) -> Iterator[State]:
        return (outcome for outcome, _ in self._replies(state, action))

    def heuristic(self, state: State) -> float:
        if self.game.is_terminal(state):
            return 0 if self.is_goal(state) else math.inf
        hook = self._abilities.value_bounds
        given = hook(state) if hook else None
        bounds = self._bounds if given is None else contract.checked_bounds(given, state)
        return math.inf if all(self.player * bound < self.at_least for bound in bounds) else 1

    def headline(self) -> tuple[str, str]:
        draw, name = self.player * self._abilities.draw, self.player.name
        bound = "at least" if self.player is Player.MAX else "at most"
        goal = {draw: f"{name} wins or draws", math.nextafter(draw, math.inf): f"{name} wins"}.get(
            self.at_least,
            f"the game ends with a utility of {bound} {self.player * self.at_least:z.12g}",
        )
        return f"Strategy for {name} in {type(self.game).__name__}", goal

    def once_chosen(self, state: State, action: Any) -> Any:
        is_move = action is not WAIT and action is not GIVE_UP
        return self._abilities.replayer.result(state, action) if is_move else state

    def _replies(self, state: State, action: Any) -> Iterator[tuple[State, Any]]:
        """Each state where the player is to move again or the game is over, with its story.

        A story is the others' moves that lead there, as nested (earlier, state, action) triples.
        Where the others can go round in a loop, a state on it is an outcome too. No strong plan
        gets past that state, since waiting there may bring it back.
        """
        game, result = self.game, self._abilities.replayer.result
        origin, start = state, state if action is WAIT else result(state, action)
        on_path: dict[State, bool] = {}  # every state that was opened
        stack: list[tuple[State, Any, bool]] = [(start, None, False)]
        while stack:
            state, story, leaving = stack.pop()
            if leaving:
                on_path[state] = False
                continue
            try:
                looping = on_path.get(state)
            except TypeError as error:
                raise contract.unhashable(game, state) from error
            if looping is False:
                continue
            mover = None if game.is_terminal(state) else self._mover(state)
            if mover is None and self._endings_to_replay:
                self._endings_to_replay -= 1
                before, move = story[1:] if story else (origin, action)
                self._abilities.replayer.check_line(before, [move], game.utility(state))
            if looping or mover in (None, self.player) or len(on_path) >= LONGEST_WAIT:
                yield state, story
                continue
            on_path[state] = True
            stack.append((state, None, True))
            if mover is Player.CHANCE:
                moves = contract.checked_chances(game, state)[0]
            else:
                moves = contract.checked_actions(game, state)
            stack += [(result(state, m), (story, state, m), False) for m in reversed(moves)]

    def describe(self, state: State) -> str:
        return self.game.describe(state)

    def draw_state(self, state: State) -> str | None:
        draw = self._abilities.draw_state
        return draw(state) if draw else None

    def describe_action(self, state: State, action: Any) -> str:
        return str(WAIT) if action is WAIT else self.game.describe_action(state, action)

    def describe_outcome(self, state: State, action: Any, outcome: State) -> str:
        """What the others did, which reads better in a plan than the board they left."""
        asked, stories = self._stories
        if not (asked and asked[0] == state and same_move(asked[1], action)):
            stories = dict(reversed(list(self._replies(state, action))))
            self._stories = ((state, action), stories)
        story = stories[outcome]
        events = []
        while story is not None:
            story, before, move = story
            who = "chance gives" if self._mover(before) is Player.CHANCE else "opponent plays"
            events.append(f"{who} {self.game.describe_action(before, move)}")
        return ", then ".join(reversed(events)) or "no reply"

    def encode(self, value: object) -> object:
        return self.game.encode(value)

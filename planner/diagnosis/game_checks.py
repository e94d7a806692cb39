"""A check that a game keeps the contract of `Game`."""

import copy
import math
import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import islice
from numbers import Integral
from random import Random
from typing import Any

from planner.diagnosis.problem_checks import Checked
from planner.games import contract
from planner.games.abilities import Abilities
from planner.games.decide import decide
from planner.games.moves import place_of
from planner.games.options import whole_number
from planner.model.contract import is_hashable
from planner.model.game import Game, Player
from planner.model.mutation import same_state
from planner.support.errors import ModelError, UsageError
from planner.support.wording import brief

_ROUNDING = 1e-9
_MOST_ACTIONS = 1_000_000
_LONGEST_GAME = 2_000
_NODES_A_STATE = 60  # on average, for the searches that hold a cursor against the rules
_ENOUGH_WINS = 3  # in a sample, to take the one value that they share for that of every win
_AGREE = "make the cursor follow the same rules"


def check_game(game: Game[Any, Any], *, max_states: int = 10_000, seed: int = 0) -> Checked:
    """Try the game's methods on every state or, if there are over `max_states`, on a sample.

    The sample is the opening, and then that many moves of random games. Raises `ModelError`, with
    the state and the mend, at the first fault: in the rules (no moves, bad probabilities, a utility
    out of bounds, a state changed in place, an answer that changes), or in a hook that disagrees
    with them.
    """
    abilities = Abilities(game)
    initial = abilities.start_at(None)
    most = whole_number("max_states", max_states, 1)
    inspector = _Inspector(abilities, Random(int(seed) if isinstance(seed, Integral) else seed))
    states, known = [initial], {inspector.name(initial)}
    for state in states:  # which grows
        for child in inspector.visit(state, every_action=True):
            if inspector.name(child) not in known:
                known.add(inspector.name(child))
                states.append(child)
        if len(states) > most:
            break
    complete = len(states) <= most
    state, plies = initial, 0
    for _ in range(0 if complete else most):
        children = inspector.visit(state, every_action=False)
        going_on = children and plies < _LONGEST_GAME
        state, plies = (children[0], plies + 1) if going_on else (initial, 0)
    inspector.check_scale(complete)
    inspector.check_values()
    return Checked(len(inspector.states), complete)


class _Inspector:
    """Checks one state at a time, and keeps what the checks across states need."""

    def __init__(self, abilities: Abilities, rng: Random) -> None:
        self.abilities, self.game, self.rng = abilities, abilities.game, rng
        self.key = abilities.key or (lambda state: state)
        self.estimates: dict[Hashable, float] = {}
        self.spare_nodes = 0
        self.states: dict[Hashable, Any] = {}
        self.values: dict[Hashable, float] = {}
        self.children: dict[Hashable, list[tuple[Hashable, float]]] = {}
        self.first_with_key: dict[Hashable, Any] = {}

    def name(self, state: Any) -> Any:
        """The state itself if it can be hashed, so that its key can be put to the test."""
        for candidate in (state, self.key(state)):
            if is_hashable(candidate):
                return candidate
        raise contract.unhashable(self.game, state)

    def visit(self, state: Any, *, every_action: bool) -> list[Any]:
        """Check the state, and return its children: all, or one at random."""
        game, name = self.game, self.name(state)
        self.states[name] = state
        if game.is_terminal(state):
            self.values[name] = self.abilities.utility(state)
            self._check_cursor(state)
            return []
        before = (hash(name), repr(state))
        actions, weights = self._choices(state)
        sample = self.rng.choices(actions, weights)[0]
        children = [self._child(state, a, before) for a in (actions if every_action else [sample])]
        if every_action:
            self.children[name] = list(zip(map(self.name, children), weights, strict=True))
        self._check_key(state)
        self._check_estimates(state)
        self._check_cursor(state)
        if game.to_move(state) != Player.CHANCE:
            self._check_move_hooks(state, actions)
            self._check_notation(state, sample)
        if before != (hash(self.name(state)), repr(state)):
            raise _fault("a hook changed the state in place", state, "work on a copy")
        return children

    def _choices(self, state: Any) -> tuple[list[Any], list[float]]:
        game = self.game
        if self.abilities.mover(state) is Player.CHANCE:
            hook, first = "chances", contract.checked_chances(game, state)
            again = contract.checked_chances(game, state)
        else:
            actions = _listed("actions", game.actions(state), state)
            if not actions:
                raise contract.no_moves(brief(state))
            hook, first = "actions", (actions, [1.0] * len(actions))
            again = (_listed(hook, game.actions(state), state), first[1])
        if not _same(list(zip(*first, strict=False)), list(zip(*again, strict=False))):
            mend = "make it depend on the state alone, and return a list, not a stored iterator"
            raise _fault(f"{hook} gave a different answer when asked again", state, mend)
        return first

    def _child(self, state: Any, action: Any, before: tuple[int, str]) -> Any:
        child = self.abilities.result(state, action)
        if before != (hash(self.name(state)), repr(state)):
            raise ModelError(f"result changed the state {before[1]} in place: build a new state")
        if child is None:
            raise _fault(f"result returned None for {brief(action)}", state, "return the new state")
        again = self.abilities.result(state, action)
        if self.name(child) != self.name(again) and self.key(child) != self.key(again):
            raise _fault(
                f"result gave a different state for {brief(action)} when asked again",
                state,
                "leave dice to chance nodes, and give states value equality",
            )
        if (left := self._plies_left(state)) is not None and left < 1:
            raise _fault(f"plies_left gave {left} before the end", state, "give an upper bound")
        return child

    def _in_bounds(self, hook: str, value: object, state: Any) -> float:
        known = self.abilities
        return contract.checked_utility(value, hook, state, known.floor, known.ceiling)

    def _value_bounds(self, state: Any) -> tuple[float, float]:
        hook = self.abilities.value_bounds
        return contract.checked_bounds(hook(state) if hook else None, state)

    def _plies_left(self, state: Any) -> Any:
        return self.abilities.plies_left(state) if self.abilities.plies_left else None

    def _check_key(self, state: Any) -> None:
        try:
            first = self.first_with_key.setdefault(self.key(state), state)
        except TypeError:
            raise _fault("key is not hashable", state, "build it from tuples") from None
        if self.game.to_move(first) != self.game.to_move(state):
            raise _shared_key(first, state, "different players are to move")

    def _check_estimates(self, state: Any) -> None:
        evaluate, playout = self.abilities.evaluate, self.abilities.playout
        if evaluate:
            self.estimates[self.name(state)] = self._in_bounds("evaluate", evaluate(state), state)
        if playout:
            self._in_bounds("playout", playout(state, self.rng), state)
        bounds = self._value_bounds(state)
        if not bounds[0] <= bounds[1]:
            raise _fault(f"value_bounds gave {bounds!r}", state, "return (lower, upper) or None")

    def _check_move_hooks(self, state: Any, actions: list[Any]) -> None:
        order, noisy = self.abilities.order, self.abilities.noisy_actions
        if order and not _same(_listed("order", order(state, list(actions)), state), actions):
            raise _fault("order added or dropped a move", state, "return each action once")
        for action in _listed("noisy_actions", noisy(state) if noisy else (), state):
            if place_of(action, actions) is None:
                raise _fault(f"noisy_actions gave {brief(action)}", state, "give legal moves only")

    def _check_notation(self, state: Any, action: Any) -> None:
        game = self.game
        board, text = game.describe(state), game.describe_action(state, action)
        if not isinstance(board, str) or not isinstance(text, str):
            raise _fault("describe or describe_action gave no str", state, "return text")
        try:
            read = game.result(state, game.parse_action(state, text))
            if self.key(read) == self.key(game.result(state, action)):
                return
            outcome = "as another move"
        except UsageError as error:
            outcome = f"as illegal ({error})"
        mend = "give each move a name of its own, which parse_action accepts"
        raise _fault(f"the name {text!r} of {brief(action)} is read back {outcome}", state, mend)

    def _check_cursor(self, state: Any) -> None:
        game, cursor = self.game, self.abilities.cursor_at(state)
        if cursor is None:
            return
        over = bool(game.is_terminal(state))
        for rule in ("is_terminal", "utility" if over else "to_move"):
            with contract.ReadingCursors():
                answer = getattr(cursor, rule)()
            if answer != getattr(game, rule)(state):
                raise _fault(f"the cursor's {rule} differs from the game's", state, _AGREE)
        self.spare_nodes += _NODES_A_STATE
        if over or self.spare_nodes < 0 or self.abilities.evaluate is None:
            return
        without = copy.copy(game)
        vars(without)["cursor"] = lambda _: None
        for algorithm, depth, quiescence in ("minimax", 2, False), ("alphabeta", 1, True):
            fast, plain = (
                decide(form, state, algorithm, depth, table=False, quiescence=quiescence)
                for form in (game, without)
            )
            self.spare_nodes -= plain.stats.nodes
            # With pruning, the count depends on the order of the moves.
            same_moves = quiescence or fast.stats.nodes == plain.stats.nodes
            if not (same_moves and math.isclose(fast.value, plain.value, abs_tol=1e-12)):
                fault = "the cursor's moves or estimates differ from the game's"
                raise _fault(fault, state, _AGREE)

    def check_scale(self, complete: bool) -> None:
        """Check that no estimate outweighs a win, which a search would then never take."""
        for player in Player.MAX, Player.MIN:
            draw = player * self.abilities.draw
            wins = [player * value for value in self.values.values() if player * value > draw]
            if not (wins and self.estimates):
                continue
            # Where a win may be large or small, a good prospect can be worth more than a small one.
            win = min(wins) if self.game.timed_utility else max(wins)
            estimate, name = max(
                ((player * value, name) for name, value in self.estimates.items()),
                key=lambda pair: pair[0],
            )
            if estimate <= win + _ROUNDING:
                continue
            fault = _fault(
                f"evaluate outweighs a win for {player.name}, worth {player * win:g},"
                f" with {player * estimate:g}",
                self.states[name],
                "scale the estimates to lie between a loss and a win",
            )
            alike = len(wins) >= _ENOUGH_WINS and min(wins) == max(wins)
            if complete or alike or self.game.timed_utility:
                raise fault
            warnings.warn(f"{fault}, unless the sample missed larger wins", stacklevel=3)

    def check_values(self) -> None:
        """Back values up from the finished games, and hold the keys and bounds against them."""
        parents, unknown = defaultdict(list), {}
        for name, children in self.children.items():
            unknown[name] = len(children)
            for child, _ in children:
                parents[child].append(name)
        solved, lengths = list(self.values), dict.fromkeys(self.values, 0)
        first_solved: dict[Hashable, Hashable] = {}
        for child in solved:  # which grows
            for name in parents[child]:
                unknown[name] -= 1
                if not unknown[name]:
                    solved.append(name)
                    self.values[name] = self._backed_up(name)
                    chosen = self.game.to_move(self.states[name]) != Player.CHANCE
                    lengths[name] = chosen + max(lengths[c] for c, _ in self.children[name])
                    first = first_solved.setdefault(self.key(self.states[name]), name)
                    self._check_value(name, first, lengths[name])

    def _backed_up(self, name: Hashable) -> float:
        player, children = self.game.to_move(self.states[name]), self.children[name]
        if player == Player.CHANCE:
            return sum(self.values[child] * weight for child, weight in children)
        return (max if player == Player.MAX else min)(self.values[child] for child, _ in children)

    def _check_value(self, name: Hashable, first: Hashable, length: int) -> None:
        state, value = self.states[name], self.values[name]
        if not math.isclose(value, self.values[first], abs_tol=_ROUNDING):
            values = f"their values are {self.values[first]:g} and {value:g}"
            raise _shared_key(self.states[first], state, values)
        lower, upper = self._value_bounds(state)
        if not lower - _ROUNDING <= value <= upper + _ROUNDING:
            found = f"value_bounds gave ({lower:g}, {upper:g}) for the value {value:g}"
            raise _fault(found, state, "return only bounds that are proved")
        if (left := self._plies_left(state)) is not None and left < length:
            found = f"plies_left gave {left} where {length} moves can follow"
            raise _fault(found, state, "give an upper bound")


def _listed(hook: str, given: object, state: Any) -> list[Any]:
    if not isinstance(given, Iterable):
        raise _fault(f"{hook} returned {brief(given)}", state, "return a list of moves")
    listed = list(islice(given, _MOST_ACTIONS))
    if len(listed) == _MOST_ACTIONS:
        raise _fault(f"{hook} seems to yield without end", state, "give finitely many moves")
    return listed


def _same(first: list[Any], second: list[Any]) -> bool:
    """Whether the lists are equal but for order. Actions need not be hashable."""
    if same_state(first, second):
        return True
    rest = list(second)
    for item in first:
        if (place := place_of(item, rest)) is None:
            return False
        del rest[place]
    return not rest


def _fault(what: str, state: Any, mend: str) -> ModelError:
    return ModelError(f"{what} in the state {brief(state)}: {mend}")


def _shared_key(first: Any, second: Any, difference: str) -> ModelError:
    return ModelError(
        f"the states {brief(first)} and {brief(second)} have the same key, yet {difference}:"
        " put all that shapes the future in the key"
    )

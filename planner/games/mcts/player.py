"""Monte Carlo tree search: its options, its budgets, and the decision that it ends in."""

import sys
from collections.abc import Callable
from math import inf
from random import Random
from time import monotonic
from typing import TYPE_CHECKING, Any, Generic

import attrs

from planner.games import contract
from planner.games.abilities import Abilities
from planner.games.decision import Decision, GameStats, StopReason
from planner.games.guidance import Guidance, Network
from planner.games.mcts.evaluator import LeafEvaluator
from planner.games.mcts.metareasoning import deliberate, expected_shares
from planner.games.mcts.node import MctsNode
from planner.games.mcts.tree import MctsTree, Priors
from planner.games.options import (
    checked_seed,
    optional_amount,
    refuse_unknown,
    warn_unused,
    whole_number,
)
from planner.games.steering import (
    REASONS,
    OnProgress,
    Stop,
    require_hashable,
    require_unfinished,
    steering,
    stopping_promptly,
)
from planner.model.game import Game
from planner.model.overrides import own_method
from planner.model.problem import Action, State
from planner.support.errors import LimitReached, UsageError
from planner.support.limits import PROGRESS_SECONDS, amount, require_function
from planner.support.process import few_collections
from planner.support.wording import brief

if TYPE_CHECKING:
    from planner.views.graphviz import Picture

DEFAULT_SIMULATIONS = 1000
SEARCH_SHARE = 0.97  # of the time limit; the last simulation and the choice take the rest
FREEING_SHARE = 0.05  # of the time limit, when the tree is thrown away afterwards
EXPLORATION, PLAYOUT_LIMIT = 0.5, 2000
MOST_EXPLORATION = 1e9
TIMED_MARGIN_WEIGHT = 0.1


class MonteCarlo(Generic[State, Action]):
    """A player that keeps its tree from one `decide` to the next.

    `exploration` is c in w/n + c * sqrt(ln N / n). `priors(state, actions)` gives each move a
    weight and turns selection into PUCT; it defaults to the game's `priors` method, if it has one.
    `evaluation(state)`, for MAX, replaces the playout; True means the game's `evaluate`. A
    `network` supplies both. A random playout stops after `playout_limit` plies. A `careful` one
    runs on the game's cursor, and avoids the moves that the cursor rules out.

    In a game with bounds and without chance, `margin_weight` is how much the size of a win counts,
    from 0 (a win is a win) to 1 (in proportion). `prove` backs up proved values.

    A `time_cost` in utility a second, or a `simulation_cost` in utility a simulation, turns on
    metareasoning. The same seed and calls give the same decisions, as long as no clock is read:
    that is, without `time_limit` and `time_cost`.
    """

    def __init__(
        self,
        game: Game[State, Action],
        *,
        seed: int | None = None,
        exploration: float = EXPLORATION,
        priors: Priors | None = None,
        evaluation: Callable[[State], float] | bool = False,
        network: Network | None = None,
        playout_limit: int = PLAYOUT_LIMIT,
        careful: bool = False,
        margin_weight: float | None = None,
        prove: bool = True,
        time_cost: float | None = None,
        simulation_cost: float | None = None,
        max_nodes: int = 500_000,
    ) -> None:
        abilities = Abilities(game)
        if network is not None:
            guidance = Guidance(abilities, network)
            warn_unused("is not used beside priors and evaluation", network=priors and evaluation)
            priors, evaluation = priors or guidance.priors, evaluation or guidance.evaluate
        if evaluation is True:
            if abilities.evaluate is None:
                raise UsageError(f"{type(game).__name__} has no evaluate to use for its leaves")
            evaluation = game.evaluate
        priors = priors or own_method(game, "priors", base=Game)
        require_function("priors", priors or None, "a state and its actions")
        require_function("evaluation", evaluation or None, "a state")
        if careful and (abilities.chances or not own_method(game, "cursor", base=Game)):
            raise UsageError("careful playouts need a game with a cursor and without chance")
        weighs_margins = margin_weight is not None and margin_weight != 1
        if margin_weight is None:
            margin_weight = TIMED_MARGIN_WEIGHT if game.timed_utility else 1.0
        self.game, self._careful, self._guided = game, careful and not evaluation, bool(priors)
        self._time_cost = optional_amount("time_cost", time_cost)
        self._simulation_cost = optional_amount("simulation_cost", simulation_cost)
        evaluator = LeafEvaluator(
            abilities,
            Random(checked_seed(seed)),
            evaluation or None,
            _at_most(1, "margin_weight", margin_weight),
            _count("playout_limit", playout_limit, 0),
            careful,
        )
        limited = playout_limit != PLAYOUT_LIMIT
        if evaluation:
            warn_unused("is not used with an evaluation", careful=careful, playout_limit=limited)
        elif abilities.playout and not careful:
            warn_unused("is not used by the game's own playout", playout_limit=limited)
        warn_unused(
            "is used only by playouts in a game with utility_bounds and without chance",
            margin_weight=weighs_margins and not evaluator.wins_first,
        )
        exploration = self._exploration = _at_most(MOST_EXPLORATION, "exploration", exploration)
        max_nodes = _count("max_nodes", max_nodes, 1)
        self._tree = MctsTree(evaluator, priors, exploration, max_nodes, prove)

    @property
    def size(self) -> int:
        """The number of nodes in the tree."""
        return self._tree.size

    def decide(
        self,
        state: State | None = None,
        *,
        simulations: int | None = None,
        time_limit: float | None = None,
        trace: bool = False,
        all_moves: bool = False,
        node_limit: int | None = None,
        progress: OnProgress | None = None,
        stop: Stop | None = None,
    ) -> Decision[Action]:
        """A legal move, on any budget. With no budget, cost or `stop`, 1,000 simulations run."""
        started = monotonic()
        tree, node_limit = self._tree, steering(node_limit, progress, stop).node_limit
        state = tree.evaluator.start_at(state)
        require_unfinished(self.game, state)
        seconds = optional_amount("time_limit", time_limit)
        deadline = inf if seconds is None else started + SEARCH_SHARE * seconds
        if self._careful and tree.evaluator.abilities.cursor_at(state) is None:
            warn_unused("is not used, as no cursor follows this game's rules", careful=True)
        tree.move_to(state)
        # At a chance node there is no choice for a computation to change.
        costs = self._time_cost, self._simulation_cost
        deliberating = tree.root.mover != 0 and costs != (None, None)
        if simulations is not None:
            count = _count("simulations", simulations, 0)
        elif (deadline, node_limit, stop) != (inf, None, None) or (deliberating and any(costs)):
            count = sys.maxsize
        else:
            count = DEFAULT_SIMULATIONS
        spent, narrator = StopReason.SIMULATIONS, None
        if node_limit is not None and node_limit - tree.opened < count:  # each opens one at most
            count, spent = max(node_limit - tree.opened, 0), StopReason.NODES
        if all_moves:
            require_hashable([child.action for child in tree.root.children or ()])
        if trace:
            from planner.games.mcts.narrator import MctsNarrator

            narrator = MctsNarrator(tree, self._guided, self._exploration)

        def decision(reason: StopReason) -> Decision[Action]:
            return _decision(tree, reason, deliberating, all_moves, monotonic() - started)

        tree.watcher, tree.evaluator.stop = narrator, stop
        tree.report = progress and (lambda: progress(decision(StopReason.RUNNING)))
        tree.next_report = started + PROGRESS_SECONDS
        reason = spent
        try:
            with contract.ReadingCursors(), stopping_promptly(stop), few_collections():
                if deliberating:
                    reason = deliberate(tree, count, deadline, costs[0] or 0.0, costs[1] or 0.0)
                else:
                    tree.run(count, deadline)
        except LimitReached as reached:
            reason = REASONS.get(reached.limit, StopReason.TIME)
        finally:
            tree.watcher = tree.report = None
        made = decision(spent if reason is StopReason.SIMULATIONS else reason)
        if made.exact:
            tree.evaluator.abilities.replayer.check_line(state, made.line, made.value)
        if narrator is None:
            return made
        line = _best_line(tree, by_mean=deliberating)
        return attrs.evolve(made, trace=narrator.finish(line, made.value, self.picture()))

    def picture(self, depth: int = 2, width: int = 8) -> "Picture":
        """The top of the tree: `depth` plies, and each node's `width` most visited children."""
        from planner.games.mcts.picture import tree_picture

        if not self._tree.root.opened:
            raise UsageError("there is no tree to draw yet: call decide first")
        return tree_picture(self._tree, _count("depth", depth, 0), _count("width", width, 1))

    def to_dot(self, depth: int = 2, width: int = 8) -> str:
        return self.picture(depth, width).to_dot()


OPTIONS = tuple(MonteCarlo.__init__.__kwdefaults__ or ())


def decide_once(
    game: Game[State, Action],
    state: State | None,
    time_limit: float | None,
    asked: dict[str, Any],
    options: dict[str, Any],
) -> Decision[Action]:
    """One decision by a new player, for `decide`."""
    refuse_unknown("mcts", options, OPTIONS)
    seconds = optional_amount("time_limit", time_limit)
    seconds = seconds and seconds * (1 - FREEING_SHARE)
    clocks = seconds, asked["stop"], asked["progress"], options.get("time_cost")
    with few_collections(hurried=clocks != (None,) * 4):
        player = MonteCarlo(game, **options)
        with stopping_promptly(asked["stop"], player._tree.free_some):
            decision = player.decide(state, time_limit=seconds, **asked)
        del player  # before the collector looks through its tree
    return decision


def _decision(
    tree: MctsTree, reason: StopReason, by_mean: bool, all_moves: bool, seconds: float
) -> Decision[Any]:
    root, line = tree.root, _best_line(tree, by_mean)
    exact, values = root.lower == root.upper, None
    value = _value(tree, line[0] if line else root, root)
    if all_moves:
        moves = dict.fromkeys([*line[:1], *(root.children or ())]) if root.mover else {}
        pairs = [(move.action, _value(tree, move)) for move in moves]
        values = dict(sorted(pairs, key=lambda pair: -root.mover * pair[1]))
    # A longer proof need not be the quickest, unless the utility itself tells the time.
    game = tree.evaluator.game
    lead = root.mover * (value - tree.evaluator.even)
    is_best = (len(line) == 1 and lead > 0) or game.timed_utility or lead == 0
    ends = exact and is_best and line and game.is_terminal(line[-1].state)
    return Decision(
        line[0].action if line else None,
        value,
        exact,
        tuple(node.action for node in line),
        GameStats(tree.opened, tree.simulations, tree.simulations, tree.depth, seconds),
        StopReason.PROVED if exact else reason,
        values=values,
        plies_to_end=len(line) if ends else None,
    )


def _best_line(tree: MctsTree, by_mean: bool) -> list[MctsNode]:
    """The chosen move, and the best replies as far as they were searched or, if exact, proved."""
    root = node = tree.root
    line: list[MctsNode] = []
    while node.mover and node.children:
        sign, node = node.mover, _best_move(tree, node, by_mean and not line)
        unproved = root.lower == root.upper and node.pessimistic(sign) < sign * root.lower
        if line and (unproved or not node.opened):
            break
        line.append(node)
    return line


def _best_move(tree: MctsTree, node: MctsNode, by_mean: bool) -> MctsNode:
    """The most visited move that may beat the best guarantee, unless that looks no worse."""
    assert node.children is not None
    evaluator, sign, wins_first = tree.evaluator, node.mover, tree.evaluator.wins_first
    secured, even = node.secured(evaluator.even), sign * evaluator.even
    sure = -inf if secured is None else secured.pessimistic(sign)
    moves = [
        move for move in node.children if min(move.optimistic(sign), node.optimistic(sign)) > sure
    ]
    if secured is not None and (not moves or (wins_first and sure > even)):
        return secured
    if wins_first:
        moves = [move for move in moves if move.optimistic(sign) >= even] or moves
    if by_mean:
        shares = expected_shares(tree, moves)
        best = moves[shares.index(max(shares))]
    else:
        best = max(moves, key=lambda move: (move.visits, sign * tree.estimate(move), move.prior))
    if secured is None or (wins_first and sure < even <= best.optimistic(sign)):
        return best
    lead = sign * (evaluator.score(sign * sure) - tree.estimate(best))
    return secured if lead > 0 or (lead == 0 and sure >= even) else best


def _value(tree: MctsTree, node: MctsNode, *above: MctsNode) -> float:
    """The mean utility that came back through the node, within all that is proved."""
    mean = node.total / node.visits if node.visits else tree.evaluator.even
    for bounds in (node, *above):
        mean = min(max(mean, bounds.lower), bounds.upper)
    return mean


def _count(name: str, value: Any, least: int) -> int:
    return min(whole_number(name, value, least), sys.maxsize - 1)


def _at_most(most: float, name: str, value: float) -> float:
    if (number := amount(name, value)) > most:
        raise UsageError(f"{name} must be from 0 to {most:g}, not {brief(value)}")
    return number

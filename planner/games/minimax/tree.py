# cython: boundscheck=False, wraparound=False, initializedcheck=False, infer_types=True
"""A game as the tree that alpha-beta searches: cut-offs, quiescence, the table and ordering."""

from collections.abc import Hashable
from math import inf
from typing import Any

from planner.games import contract
from planner.games.minimax.ordering import MoveOrder
from planner.games.minimax.table import Table
from planner.games.settings import UNLIMITED, Settings
from planner.model.chances import SUM_TOLERANCE
from planner.model.cursor import Cursor, Moves
from planner.search.alphabeta import MATE, Frame, Score, SearchTree
from planner.search.chance import Expectation
from planner.support.errors import LimitReached
from planner.support.limits import Limits
from planner.support.process import allow_interrupt

_MATE, _UNLIMITED = MATE, UNLIMITED
_TOLERANCE = SUM_TOLERANCE
_QUIESCENCE_PLIES = 16  # noisy moves are followed this far past a cut-off
_ALL_NODES = 2**62
_CHANCE_RUN = 64  # chance events cost no depth, but this many in a row are cut off
_NULL_WINDOW_DEPTH = 3  # nearer the cut-off, a null window saves less than its re-searches cost
_PROBE_TRIAL, _PROBES_PER_CUT = 16, 4  # Star2 goes on while one probe in so many cuts


class Visit:
    """What the game adds to a frame of the search."""

    def __init__(self) -> None:
        self.depth = 0  # plies left; below 0 in quiescence search
        self.run = 0  # steps in a row, just before this node, that cost no depth
        self.free = False  # whether this node's moves cost none
        self.move = -1  # that led here
        self.place = 0  # and where it is on the stack
        self.first = 0  # where this node's moves start on the stack
        self.sort_at = -1  # the moves are sorted only when the search gets to this one
        self.code = 0
        self.key: Hashable = None
        self.store_as = -1  # the depth to file the result under in the table, if it goes there
        self.nodes_before = 0

    def name(self) -> Hashable:
        return self.code if self.key is None else self.key


class GameTree(SearchTree):
    def __init__(
        self, settings: Settings, limits: Limits, stop: Any, earlier: "GameTree | None"
    ) -> None:
        """A tree for one decision, with the table and the history of the `earlier` one, if any."""
        self.cursor = Cursor()
        self.root_move = -1  # the best one so far, to be tried first
        self.nodes = self.leaves = 0
        self.met_chance = False
        self._floor, self._ceiling, self._draw = settings.floor, settings.ceiling, settings.draw
        self._prunes, self._quick = settings.prunes, settings.quick
        self._evaluates, self._quiesces = settings.evaluates, settings.quiesces
        self._responds = settings.responds
        self._uses_utility_bounds = settings.uses_utility_bounds
        self._uses_value_bounds = settings.uses_value_bounds
        self._null_windows, self._star2 = settings.null_windows, settings.star2
        self._probes = self._probe_cuts = self._probe_chances = 0
        self._cursor_kind = settings.cursor_kind
        self._table: Table | None = None
        self._order = MoveOrder(settings.ordering)
        if earlier is not None:
            self._take_over(earlier)
        if self._table is None and settings.table_size:
            self._table = Table(settings.table_size, settings.keyed)
        if self._table is not None:
            self._table.begin(settings.table_size, stop)
        self._caches_leaves = self._table is not None and settings.keyed
        self._on_path: set[Hashable] | None = set() if settings.refuses_repeats else None
        self._limits, self._stop, self._only = limits, stop, -1
        # A hook written in Python may be slow, so then the clock is read at every node.
        hurried = limits.deadline < inf or stop is not None
        self._stride = 1 if hurried and settings.keyed else 64
        self._next_check, self._most_nodes = self._stride - 1, _ALL_NODES
        self._moves = Moves()
        self._visit = Visit()
        self._visits = [self._visit]
        self._score = Score()

    def _take_over(self, earlier: "GameTree") -> None:
        if earlier._cursor_kind is self._cursor_kind:  # another kind would have other codes
            self._table, self._order = earlier._table, earlier._order

    def allow(self, nodes: int | None) -> None:
        """Limit the search to so many nodes, counting those that are searched already."""
        self._most_nodes = _ALL_NODES if nodes is None else nodes
        self._next_check = min(self._next_check, self._most_nodes)

    def actions_of(self, cursor: Cursor) -> list[Any]:
        """Every action there, in the order by which `start` numbers them."""
        moves = Moves()
        cursor.to_move()
        cursor.list_moves(moves, False)
        return [cursor.action(moves.moves[at]) for at in range(moves.size)]

    def free_some(self) -> bool:
        return self._table is not None and self._table.free_some()

    def start(self, cursor: Cursor, depth: int, limits: Limits, only: int) -> None:
        """Get ready to search from this position: the move with the number `only`, or for -1 all.

        The table and the history carry over.
        """
        self.cursor, self._limits, self._only = cursor, limits, only
        self._visit = self._visits[0]
        self._visit.depth, self._visit.free = depth, False
        self._moves.size = 0

    def deepest_ply(self) -> int:
        return len(self._visits) - 1

    def enter(self, frame: Frame) -> None:
        cursor, visit = self.cursor, self._visit
        visit.first, visit.nodes_before, visit.store_as = self._moves.size, self.nodes, -1
        if self.nodes >= self._next_check:
            self._check_limits()
        self.nodes += 1
        # Hooks in Python cost more than the table, so it comes first, and keeps leaves too.
        table_first = self._caches_leaves and visit.depth >= 0
        hint = self._look_up(frame) if table_first else -1
        if frame.is_settled():
            return
        if hint < 0 and cursor.is_terminal():
            self.leaves += 1
            value = self._checked(cursor.utility(), "utility")
            frame.lower.set(value, self._mate_score(value, frame.ply), True)
            frame.upper.copy(frame.lower)
            visit.store_as = 0 if table_first else -1
            return
        if frame.ply > 0:  # the root must be searched, known or not, to find a move
            self._apply_bounds(frame)
            if frame.is_settled():
                self.leaves += 1
                return
        if visit.depth <= 0 or visit.run >= _CHANCE_RUN:
            self._cut_off(frame)
            visit.store_as = self._table_depth() if table_first else -1
            return
        if not table_first:
            hint = self._look_up(frame)
        if not frame.is_settled():
            self._open(frame, hint)

    def _check_limits(self) -> None:
        if self.nodes >= self._most_nodes:
            raise LimitReached("nodes")
        if self._stop is not None and self._stop.is_set():
            raise LimitReached("stop")
        self._limits.check()
        self._next_check = min(self.nodes + self._stride, self._most_nodes)
        if self.nodes & 2047 < self._stride:
            allow_interrupt()

    def _open(self, frame: Frame, hint: int) -> None:
        visit, side = self._visit, self._mover()
        if frame.ply == 0 and self._only >= 0:
            self._list_one_move(frame, side)
        else:
            self._list_moves(frame, side)
            visit.store_as = self._table_depth()
        self._mark_path()
        # An answer to a threat is free, but not two in a row, so that the search ends.
        visit.free = side == 0 or (self._responds and not visit.run and self.cursor.must_respond())
        if side == 0:
            self._open_chance(frame)
            return
        frame.prunes = self._prunes
        # Averages of bounds seldom cut, so among chance nodes a null window just searches twice.
        frame.null_windows = (
            self._null_windows and visit.depth >= _NULL_WINDOW_DEPTH and not self.met_chance
        )
        hinted = self._order.previous and self._order.promote(self._moves, visit.first, hint)
        visit.sort_at = 1 if hinted else 0

    def _mover(self) -> int:
        side = self.cursor.to_move()
        if side not in (-1, 0, 1):
            raise contract.bad_player("the cursor's to_move", side, self.cursor.describe())
        return side

    def _list_moves(self, frame: Frame, side: int) -> None:
        self.cursor.list_moves(self._moves, self._uses_value_bounds)
        if self._moves.size == self._visit.first:
            raise contract.no_moves(self.cursor.describe())
        if side == 0:
            self._keep_possible_events()
        frame.open(side, self._moves.size - self._visit.first)

    def _list_one_move(self, frame: Frame, side: int) -> None:
        moves = self._moves
        self.cursor.list_moves(moves, False)
        if self._only >= moves.size:
            raise contract.no_moves(self.cursor.describe())
        moves.moves[0], moves.size = moves.moves[self._only], 1
        frame.open(side, 1)

    def _keep_possible_events(self) -> None:
        moves, kept, total = self._moves, self._visit.first, 0.0
        for at in range(self._visit.first, moves.size):
            move, probability = moves.moves[at], moves.weights[at]
            if not probability >= -_TOLERANCE:
                raise contract.bad_probability(move, probability, self.cursor.describe())
            if probability > 0:
                moves.moves[kept], moves.weights[kept] = move, probability
                kept += 1
                total += probability
        moves.size = kept
        if abs(total - 1) > _TOLERANCE:
            raise contract.bad_total(total, self.cursor.describe())

    def _checked(self, value: float, hook: str) -> float:
        if not self._floor <= value <= self._ceiling:
            state = self.cursor.describe()
            raise contract.out_of_bounds(hook, value, state, self._floor, self._ceiling)
        return value

    def _mate_score(self, value: float, ply: int) -> int:
        """The tie-break of a game that ends at this ply: the sooner, the better for the winner."""
        if not self._quick or value == self._draw:
            return 0
        return _MATE - ply if value > self._draw else ply - _MATE

    def _apply_bounds(self, frame: Frame) -> None:
        """Start from what is known without search. The game ends at the next ply at best."""
        if not (self._uses_utility_bounds or self._uses_value_bounds):
            return
        lower, upper = self._floor, self._ceiling
        if self._uses_value_bounds:
            lower = max(lower, self.cursor.lower_bound())
            upper = min(upper, self.cursor.upper_bound())
            if not lower <= upper:
                raise contract.bad_bounds((lower, upper), self.cursor.describe())
        self._score.set(lower, min(0, self._mate_score(lower, frame.ply + 1)), True)
        frame.at_least(self._score)
        self._score.set(upper, max(0, self._mate_score(upper, frame.ply + 1)), True)
        frame.at_most(self._score)

    def _cut_off(self, frame: Frame) -> None:
        """Estimate the value. In quiescence the mover may keep that, or make a noisy move."""
        cursor, visit, estimate = self.cursor, self._visit, self._score
        side = self._mover() if self._quiesces and visit.depth > -_QUIESCENCE_PLIES else 0
        if side != 0 and self._responds and cursor.must_respond():
            self._list_moves(frame, side)
            visit.sort_at = 0
            return
        value = self._checked(cursor.evaluate(), "evaluate") if self._evaluates else self._draw
        estimate.set(value, 0, False)
        if side == 0:
            frame.at_least(estimate)
            frame.at_most(estimate)
        else:
            frame.open(side, 0)
            frame.offer(estimate, estimate)
            if not frame.is_settled():
                cursor.list_noisy_moves(self._moves)
                frame.count = self._moves.size - visit.first
                visit.sort_at = 0
            else:
                frame.side = 0  # cut by the estimate alone: there is nothing to conclude
        if frame.count == 0:
            self.leaves += 1

    def _look_up(self, frame: Frame) -> int:
        """Take in the stored bounds, and return the move that was best before, or -1."""
        visit = self._visit
        if self._table is not None or self._on_path is not None:
            visit.code = self.cursor.code()
            visit.key = self.cursor.key()
        if frame.ply == 0 and self.root_move >= 0:
            return self.root_move
        if self._table is None:
            return -1
        if frame.ply > 0:
            self._table.load(visit.code, visit.key, self._table_depth(), frame)
        else:
            self._table.load(visit.code, visit.key, self._table_depth(), Frame(0))
        return self._table.move

    def _table_depth(self) -> int:
        """The plies left and the free steps left, as one number that is 0 or more."""
        return self._visit.depth * (_CHANCE_RUN + 1) + _CHANCE_RUN - self._visit.run

    def _mark_path(self) -> None:
        if self._on_path is not None:
            size = len(self._on_path)
            self._on_path.add(self._visit.name())
            if len(self._on_path) == size:
                raise contract.repetition(self.cursor.describe())

    def _open_chance(self, frame: Frame) -> None:
        moves, visit = self._moves, self._visit
        visit.sort_at = -1
        self.met_chance = True
        # Windows differ from visit to visit. Solving a node on its second visit ends the series.
        revisited = self._table is not None and frame.ply > 0 and self._table.searched_before
        probabilities = [moves.weights[at] for at in range(visit.first, moves.size)]
        expectation = frame.expectation = Expectation(probabilities, self._floor, self._ceiling)
        expectation.prunes = expectation.prunes and self._prunes and not revisited
        can_cut = frame.alpha.value > self._floor or frame.beta.value < self._ceiling
        if self._star2 and expectation.prunes and can_cut and frame.count > 1:
            expectation.probing = self._probing_pays()

    def _probing_pays(self) -> bool:
        self._probe_chances += 1
        allowance = _PROBE_TRIAL + _PROBES_PER_CUT * self._probe_cuts + (self._probe_chances >> 5)
        if self._probes >= allowance:
            return False
        self._probes += 1
        return True

    def arrange(self, frame: Frame) -> None:
        """Sort the moves still to come, if it is time. A stored best move often saves this."""
        visit = self._visit
        if frame.index == visit.sort_at:
            visit.sort_at = -1
            first = visit.first + frame.index
            self._order.sort(self.cursor, self._moves, first, frame.ply, frame.side)

    def descend(self, frame: Frame, child: Frame) -> None:
        parent = self._visit
        self.arrange(frame)
        if child.ply == len(self._visits):
            self._visits.append(Visit())
        visit = self._visit = self._visits[child.ply]
        visit.place = parent.first + frame.index
        visit.move = self._moves.moves[visit.place]
        visit.depth, visit.run, visit.free = parent.depth, 0, False
        if parent.depth != _UNLIMITED:
            if parent.free:
                visit.run = parent.run + 1
            else:
                visit.depth -= 1
        self.cursor.play(visit.move)

    def leave(self, frame: Frame) -> None:
        visit, nodes = self._visit, self.nodes - self._visit.nodes_before
        move = self._close(frame) if self._moves.size > visit.first and visit.depth > 0 else -1
        if self._table is not None and visit.store_as >= 0:
            effort = min(nodes, _MATE)
            self._table.store(visit.code, visit.key, visit.store_as, frame, move, effort)
        self._moves.size = visit.first
        if frame.ply > 0:
            self.cursor.undo(visit.move)
            self._visit = self._visits[frame.ply - 1]
            self._moves.weights[visit.place] = nodes

    def _close(self, frame: Frame) -> int:
        """Learn from a node whose moves were searched. Returns its best move, or -1 if unknown."""
        visit = self._visit
        if self._on_path is not None:
            self._on_path.discard(visit.name())
        if frame.expectation is not None:
            self._probe_cuts += frame.expectation.probing
            return -1
        to_beat = frame.alpha if frame.side > 0 else frame.beta
        if frame.best_index < 0 or not frame.best.beats(to_beat, frame.side):
            return -1
        best = visit.first + frame.best_index
        if frame.ply == 0 and self._only < 0:
            self.root_move = self._moves.moves[best]
        if self._order.learns and frame.count > 1:
            self._order.learn(self.cursor, self._moves, visit.first, best, frame.ply, frame.side)
        return self._moves.moves[best]

    def label(self, frame: Frame) -> Any:
        return self.action(frame.index)

    def action(self, index: int) -> Any:
        """The current node's action with this place in the order of search."""
        if not 0 <= index < self._moves.size - self._visit.first:
            raise IndexError(index)
        return self.cursor.action(self._moves.moves[self._visit.first + index])

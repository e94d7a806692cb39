# cython: cdivision=True, infer_types=True
"""The rules of Connect Four as bit operations.

Each column takes height + 1 bits, from the bottom up; the spare bit on top keeps lines from
wrapping round. `mover` holds the stones of the player to move, and `stones` those of both.
The functions compile twice: for 64-bit words, and for Python's integers on larger boards.
"""

from planner.model.cursor import Cursor, Moves

_ALL_BITS = 2**64 - 1
_MULTIPLIER, _INCREMENT = 6364136223846793005, 1442695040888963407  # Knuth's 64-bit generator


def win_score(empty_cells: int) -> int:
    """Pons's score for a win that leaves this many cells empty; 0 if there is no room for it."""
    return empty_cells // 2 + 1 if empty_cells >= 0 else 0


def _fours(own: int, step: int) -> int:
    pairs = own & (own >> step)
    return pairs & (pairs >> 2 * step)


def _has_four(own: int, height: int) -> bool:
    """Up, or one of three ways across."""
    across = _fours(own, height) | _fours(own, height + 1) | _fours(own, height + 2)
    return (_fours(own, 1) | across) != 0


def _gaps(own: int, step: int) -> int:
    before, after = own << step, own >> step
    pair = before & (before << step)
    threes = pair & (after | (pair << step))
    pair = after & (after >> step)
    return threes | (pair & (before | (pair >> step)))


def _threats(own: int, empty: int, height: int) -> int:
    """The empty cells that would give these stones four in a row."""
    cells = (own << 1) & (own << 2) & (own << 3)
    cells |= _gaps(own, height) | _gaps(own, height + 1) | _gaps(own, height + 2)
    return cells & empty


def _count(cells: int) -> int:
    total = 0
    while cells > 0:
        cells &= cells - 1
        total += 1
    return total


def _estimate(mover: int, stones: int, board: int, middle: int, height: int) -> float:
    """The mover's lead in threats and in central stones, squeezed below the slowest win."""
    other, empty = stones ^ mover, board ^ stones
    lead = 4 * (_count(_threats(mover, empty, height)) - _count(_threats(other, empty, height)))
    lead += _count(mover & middle) - _count(other & middle)
    return lead / (abs(lead) + 16.0)


def _look_ahead(playable: int, chances: int, danger: int, left: int, scores: "Scores") -> int:
    """The moves that win at once, or else those that do not lose at once, or else all.

    `chances` are the mover's threats, and `danger` the other's. What this proves about the mover's
    score, with `left` cells empty, goes into `scores`.
    """
    if playable & chances:
        scores.least = scores.most = win_score(left - 1)
        return playable & chances
    forced = playable & danger
    safe = (forced if forced else playable) & ~(danger >> 1)
    if forced & (forced - 1) or not safe:
        scores.least = scores.most = -win_score(left - 2)
        return playable
    scores.least, scores.most = -win_score(left - 4), win_score(left - 3)
    return safe


def _follow_up(
    mover: int, stones: int, danger: int, board: int, bottom: int, tops: int, height: int, left: int
) -> int:
    """The most that the mover can score against Allis's follow-up; 1 if it proves nothing.

    With an even number of empty cells, the other player can always answer just above, or in another
    column with an odd number left. They then get all of `tops` (every second row, from the top)
    that cannot be played now. With an odd number, they need a threat in one of the other rows: its
    column ends there, which makes the number even.
    """
    waiting, spare = board & ~stones & ~(stones + bottom), board + bottom
    if left & 1:
        threats = danger & waiting & ~tops
        if not threats:
            return 1
        above = ((spare | (threats & ~(threats - 1))) - bottom) & spare
        tops ^= above - (above >> height)
    theirs = waiting & tops
    # No column is filled past a cell that wins for them at once. The spare bits stop the borrow.
    ends = (danger & theirs) | spare
    reachable = (ends - bottom) & ~ends
    if _has_four(mover | (reachable & ~stones & ~theirs), height):
        return 1
    if danger & theirs:
        return -win_score(_count(board & ~reachable) - 1)
    return -1 if _has_four((stones ^ mover) | theirs, height) else 0


def _score_bounds(
    mover: int, stones: int, board: int, bottom: int, tops: int, height: int, left: int
) -> tuple[int, int]:
    chances = _threats(mover, board ^ stones, height)
    danger = _threats(stones ^ mover, board ^ stones, height)
    scores = Scores.__new__(Scores)
    _look_ahead((stones + bottom) & board, chances, danger, left, scores)
    if scores.least < scores.most:
        scores.cap(_follow_up(mover, stones, danger, board, bottom, tops, height, left))
    return scores.least, scores.most


def _off_centre(column: int, width: int) -> float:
    """Less than one threat."""
    return 6.0 * abs(2 * column + 1 - width) / (2 * width)


def _promise(
    own: int,
    stones: int,
    cell: int,
    chances: int,
    danger: int,
    board: int,
    bottom: int,
    tops: int,
    height: int,
    left: int,
) -> int:
    """How good it looks to play in this cell, in sixths of a threat.

    A threat just above one of the other's is worth little, and a follow-up that holds much.
    """
    if cell & (chances | danger):
        return 300 if cell & chances else 200
    if (cell << 1) & danger:
        return -100
    own, stones = own | cell, stones | cell
    threats = _threats(own, board ^ stones, height)
    forcing = threats & (stones + bottom)
    if forcing & (forcing - 1) or forcing & (threats >> 1):  # too many to block
        return 100
    promise = 6 * _count(threats) - 5 * _count(threats & (danger << 1))
    if (cell << 1) & chances:  # it lets a threat be blocked
        promise -= 2
    most = _follow_up(stones ^ own, stones, threats, board, bottom, tops, height, left - 1)
    return promise + (20 if most < 0 else 4 if most == 0 else 0)


def _random_game(
    mover: int, stones: int, board: int, width: int, height: int, left: int, seed: int
) -> int:
    """The score, for the mover, of playing an unfinished game out at random."""
    one, side = (stones | 1) & 1, 1  # `one` is as wide as the boards
    while left > 0 and board & ~stones:
        seed = (seed * _MULTIPLIER + _INCREMENT) & _ALL_BITS
        column = ((seed >> 32) * width) >> 32
        bottom = one << column * (height + 1)
        cell = (stones + bottom) & ((bottom << height) - bottom)
        if cell:
            left -= 1
            if _has_four(mover | cell, height):
                return side * win_score(left)
            mover, stones, side = stones ^ mover, stones | cell, -side
    return 0


class Scores:
    def __init__(self) -> None:
        self.least = self.most = 0

    def cap(self, followed_up: int) -> None:
        if followed_up <= 0:
            self.most = min(self.most, followed_up)


class Board:
    """One size of board, and the rules for positions that are held in Python's integers."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height, self.cells = width, height, width * height
        self.fits_word = width * (height + 1) <= 64 and 3 * (height + 2) < 64
        self.columns = [((1 << height) - 1) << column * (height + 1) for column in range(width)]
        self.all = sum(self.columns)
        self._all_word = self.all if self.fits_word else 0
        self.bottom = self.all & ~(self.all << 1)
        self.tops = sum([self.bottom << row for row in range(height - 1, -1, -2)])
        self._bottom_word = self.bottom if self.fits_word else 0
        self._tops_word = self.tops if self.fits_word else 0
        self.middle = self.columns[width // 2] | self.columns[(width - 1) // 2]

    def after(self, mover: int, stones: int, column: int) -> tuple[int, int, bool] | None:
        """The next `mover` and `stones`, and whether the move wins; None if the column is full."""
        if self.fits_word:
            own, word, whole = mover, stones, self.columns[column]
            cell = (word + self._bottom_word) & whole
            return (word ^ own, word | cell, _has_four(own | cell, self.height)) if cell else None
        if not (place := self.drop(stones, column)):
            return None
        return stones ^ mover, stones | place, _has_four(mover | place, self.height)

    def open_columns(self, stones: int) -> list[int]:
        """The columns with room, counted from 1."""
        if self.fits_word:
            word = stones
            step = self.height + 1
            return [at + 1 for at in range(self.width) if not word >> (at * step + step - 2) & 1]
        return [at + 1 for at in range(self.width) if self.columns[at] & ~stones]

    def drop(self, stones: int, column: int) -> int:
        """The cell where a stone lands in this column (from 0), or 0 if it is full."""
        return (stones + self.bottom) & self.columns[column]

    def estimate(self, mover: int, stones: int) -> float:
        return _estimate(mover, stones, self.all, self.middle, self.height)

    def promise(self, mover: int, stones: int, plies: int, column: int) -> float:
        board, bottom, height, left = self.all, self.bottom, self.height, self.cells - plies
        chances = _threats(mover, board ^ stones, height)
        danger = _threats(stones ^ mover, board ^ stones, height)
        cell = self.drop(stones, column)
        promise = _promise(
            mover, stones, cell, chances, danger, board, bottom, self.tops, height, left
        )
        return promise - _off_centre(column, self.width)

    def score_bounds(self, mover: int, stones: int, plies: int) -> tuple[int, int]:
        left, height = self.cells - plies, self.height
        if self.fits_word:
            own, word, board, bottom = mover, stones, self._all_word, self._bottom_word
            return _score_bounds(own, word, board, bottom, self._tops_word, height, left)
        return _score_bounds(mover, stones, self.all, self.bottom, self.tops, height, left)

    def random_game(self, mover: int, stones: int, plies: int, seed: int) -> int:
        left = self.cells - plies
        if self.fits_word:
            mover_word, word = mover, stones
            return _random_game(
                mover_word, word, self._all_word, self.width, self.height, left, seed
            )
        return _random_game(mover, stones, self.all, self.width, self.height, left, seed)


class WordCursor(Cursor):
    """An unfinished position on a board that fits a 64-bit word. Moves are columns, from 0."""

    def __init__(self, board: Board, mover: int, stones: int, plies: int) -> None:
        self._width, self._height = board.width, board.height
        self._all, self._bottom, self._middle = board.all, board.bottom, board.middle
        self._first_column = board.columns[0]
        self._mover, self._stones = mover, stones
        self._left = board.cells - plies
        self._side = -1 if plies % 2 else 1
        self._tops, self._scores = board.tops, Scores()
        self._worthwhile = 0  # the moves that `_look_ahead` left; 0 if not asked in this position
        self._chances = self._danger = 0  # the threats that it went by

    def _column(self, move: int) -> int:
        return self._first_column << move * (self._height + 1)

    def _look_ahead(self) -> int:
        if not self._worthwhile:
            empty, playable = self._all ^ self._stones, (self._stones + self._bottom) & self._all
            self._chances = _threats(self._mover, empty, self._height)
            self._danger = _threats(self._stones ^ self._mover, empty, self._height)
            self._worthwhile = _look_ahead(
                playable, self._chances, self._danger, self._left, self._scores
            )
        return self._worthwhile

    def to_move(self) -> int:
        return self._side

    def is_terminal(self) -> bool:
        return self._left == 0 or _has_four(self._stones ^ self._mover, self._height)

    def utility(self) -> float:
        won = _has_four(self._stones ^ self._mover, self._height)
        return -self._side * win_score(self._left) if won else 0

    def evaluate(self) -> float:
        lead = _estimate(self._mover, self._stones, self._all, self._middle, self._height)
        return self._side * lead

    def list_moves(self, moves: Moves, selective: bool) -> None:
        if moves is None:  # compiled code would write through it
            raise TypeError("list_moves needs a planner.Moves, not None")
        cells = self._look_ahead() if selective else (self._stones + self._bottom) & self._all
        for move in range(self._width):
            if cells & self._first_column:
                moves.add(move)
            cells >>= self._height + 1

    def play(self, move: int) -> None:
        self._mover ^= self._stones
        self._stones |= (self._stones + self._bottom) & self._column(move)
        self._left -= 1
        self._side, self._worthwhile = -self._side, 0

    def undo(self, move: int) -> None:
        self._stones ^= ((self._stones + self._bottom) >> 1) & self._column(move)
        self._mover ^= self._stones
        self._left += 1
        self._side, self._worthwhile = -self._side, 0

    def action(self, move: int) -> int:
        return move + 1

    def code(self) -> int:
        return self._mover + self._stones

    def lower_bound(self) -> float:
        self._look_ahead()
        if self._scores.least < self._scores.most:
            mover, stones, board, bottom = self._mover, self._stones, self._all, self._bottom
            most = _follow_up(
                mover, stones, self._danger, board, bottom, self._tops, self._height, self._left
            )
            self._scores.cap(most)
        return self._scores.least if self._side > 0 else -self._scores.most

    def upper_bound(self) -> float:
        return self._scores.most if self._side > 0 else -self._scores.least

    def tag(self, move: int) -> int:
        return -1  # killers and history save no nodes beside `priority`, and cost a tenth

    def priority(self, move: int) -> float:
        self._look_ahead()
        mover, stones, board, bottom = self._mover, self._stones, self._all, self._bottom
        cell, chances, danger = (stones + bottom) & self._column(move), self._chances, self._danger
        promise = _promise(
            mover,
            stones,
            cell,
            chances,
            danger,
            board,
            bottom,
            self._tops,
            self._height,
            self._left,
        )
        return promise - _off_centre(move, self._width)

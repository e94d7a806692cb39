"""The actions that suffice for the greatest chance, where steps are free. Costs are not kept.

An action is *forced* if it cannot lower the chance, so that no other need be tried beside it, and
*needless* if it cannot raise it. Two kinds are recognised:

- A *free try* gains only what lasts and never harms, and uses up only supplies that serve for
  nothing but the same try. A plan that would make it later can as well know its outcome now.
- A *move* takes a token, such as a parcel, from one place to another and does nothing else. It is
  forced if the new place is better, and needless if the old one is as good. This is dominance by
  simulation, as in Torralba and Hoffmann's work.

Each forced action is progress that no other forced action undoes, so none is put off for ever.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from math import inf

from planner.factored.ground import GroundAction, GroundTask, literals_of
from planner.factored.relaxation.relevance import Relevance, supports_of
from planner.support.graphs import distances_to
from planner.support.limits import Limits

OPEN, NEEDLESS = 0, 1
MOST_PLACES = 100  # of a token, since all pairs of them are compared

Moves = dict[int, list[tuple[GroundAction, int]]]  # from each place, with where they lead


class Pruning:
    """Places and supplies are literals here. It is false if it would leave out no action."""

    def __init__(self, ground: GroundTask, start: bytes, limits: Limits) -> None:
        self._ground, self._limits = ground, limits
        self._relevant, useful = Relevance(ground, limits).find()
        self._actions = [action for action in ground.actions if useful[action.index]]
        self._watched = {*ground.goal, *[x for xs in supports_of(ground).values() for x in xs]}
        self._readers: dict[int, list[GroundAction]] = defaultdict(list)
        self._achievers: dict[int, list[GroundAction]] = defaultdict(list)
        for action in self._actions:
            limits.check()
            for literal in action.precondition:
                self._readers[literal].append(action)
            for literal in _results(action):
                self._achievers[literal].append(action)
        self._ranks = [OPEN if flag else NEEDLESS for flag in useful]  # a forced action has less
        held = {
            2 * fact for fact in range(ground.basic_count) if start[fact >> 3] >> (fact & 7) & 1
        }
        forced = [*self._better_moves(held), *self._free_tries()]
        for rank, action in enumerate(forced, OPEN - len(forced)):
            self._ranks[action.index] = rank

    def __bool__(self) -> bool:
        return any(self._ranks[action.index] != OPEN for action in self._actions)

    def kept(self, actions: Iterable[GroundAction]) -> list[GroundAction]:
        """Those of a state's applicable actions that are worth trying."""
        kept, least, ranks = [], OPEN, self._ranks
        for action in actions:
            rank = ranks[action.index]
            if rank < least:
                kept, least = [action], rank
            elif rank == least:
                kept.append(action)
        return kept

    def _free_tries(self) -> list[GroundAction]:
        """Those nearest to the goal come first, since their success makes most others useless."""
        tries = list(filter(self._is_free_try, self._actions))
        steps = [
            (needed, result)
            for result, actions in (self._achievers.items() if tries else ())
            for needed in {x for action in actions for x in action.precondition}
        ]
        far = distances_to(self._ground.goal, steps)
        return sorted(tries, key=lambda action: min([far.get(x, inf) for x in _results(action)]))

    def _is_free_try(self, action: GroundAction) -> bool:
        self._limits.check()
        results = _results(action)
        spent = {x ^ 1 for x in results if self._relevant[x ^ 1]}
        gains = [x for x in results if self._relevant[x]]
        return (
            bool(spent)
            and _is_plain(action)
            and spent.issubset(action.precondition)
            and spent.isdisjoint(self._watched)
            and all(x ^ 1 in literals_of(outcome) for x in spent for outcome in action.outcomes)
            and not any(self._relevant[x ^ 1] or x ^ 1 in self._achievers for x in gains)
            and not any(x in self._achievers for x in spent)
            and all(other.outcomes == action.outcomes for x in spent for other in self._readers[x])
        )

    def _better_moves(self, initial: Set[int]) -> Iterator[GroundAction]:
        """The moves that are forced. Those that are needless are noted on the way."""
        for moves in self._tokens(initial):
            as_good = self._simulation(moves)
            for place, ways in moves.items():
                for action, target in ways:
                    if (place, target) in as_good:
                        self._ranks[action.index] = NEEDLESS
                    elif (target, place) in as_good:
                        yield action

    def _tokens(self, initial: Set[int]) -> Iterator[Moves]:
        """Each set of places of which just one holds, and which only its moves change."""
        seen: set[int] = set()
        for start in sorted(initial):
            moves: Moves = {start: []}
            places, is_token = [start], start not in seen
            for place in places if is_token else ():
                self._limits.check()
                is_token &= not self._relevant[place ^ 1]
                for action in self._achievers.get(place, []) + self._achievers.get(place ^ 1, []):
                    ends = _ends_of_move(action)
                    is_token &= bool(ends)
                    places += [end for end in ends if end not in moves]
                    moves |= {end: [] for end in ends if end not in moves}
                    if ends and ends[0] == place:
                        moves[place].append((action, ends[1]))
            seen.update(places)
            if is_token and len(places) <= MOST_PLACES and len(initial & moves.keys()) == 1:
                yield moves

    def _simulation(self, moves: Moves) -> set[tuple[int, int]]:
        """The pairs of places whose first is as good as the second, whatever else holds.

        Only moves may need the second, and from the first each is matched by waiting or by a move
        that needs no more.
        """
        pairs = {(place, place) for place in moves}
        for place, ways in moves.items():
            if place not in self._watched and len(self._readers[place]) == len(ways):
                pairs.update([(other, place) for other in moves])

        def keeps_up(first: int, second: int) -> bool:
            self._limits.check()
            return all(
                (first, target) in pairs
                or any(
                    (end, target) in pairs
                    and {*answer.precondition} - {first} <= {*move.precondition} - {second}
                    for answer, end in moves[first]
                )
                for move, target in moves[second]
            )

        while failed := [pair for pair in pairs if pair[0] != pair[1] and not keeps_up(*pair)]:
            pairs.difference_update(failed)
        return pairs


def _results(action: GroundAction) -> Set[int]:
    effects = [effect for outcome in action.outcomes for effect in outcome.conditional]
    return set().union(*map(literals_of, action.outcomes), *map(literals_of, effects))


def _is_plain(action: GroundAction) -> bool:
    """Whether it changes the same facts with the same odds in every state, and no number."""
    return action.has_fixed_odds and not any(
        x.conditional or x.assignments for x in action.outcomes
    )


def _ends_of_move(action: GroundAction) -> tuple[int, ...]:
    """The place that a move leaves and the one that it reaches, or nothing for another action."""
    outcome, *others = action.outcomes
    if others or len(outcome.adds) != 1 or len(outcome.deletes) != 1 or not _is_plain(action):
        return ()
    ends = 2 * outcome.deletes[0], 2 * outcome.adds[0]
    return ends if ends[0] in action.precondition else ()

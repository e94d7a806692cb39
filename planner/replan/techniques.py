"""The parts of `replan` that can be switched off, to measure what each contributes."""

import attrs


@attrs.frozen
class Techniques:
    """A switch for each technique. None of them affects a verdict."""

    relevance: bool = True  # leave out actions that cannot matter to the goal
    preferred: bool = True  # try the relaxed plan's actions first
    helpful: bool = True  # then any action that gives what the relaxed plan needs
    novelty: bool = True  # on a plateau, follow states with new facts or pairs of facts
    agenda: bool = True  # reach the goals one at a time
    landmarks: bool = True  # on a plateau, count what every plan must achieve
    leaps: bool = True  # repeat an action as often as the relaxed plan does, in one step
    sweep: bool = True  # with numbers, take turns with a search by distance and rarity
    equivalents: bool = True  # of the actions for one step, take that which fails mildest
    risk: bool = True  # charge more for actions with several outcomes, and try them later
    caution: bool = True  # for strong plans, follow the worst outcome
    rejoin: bool = True  # after an unintended outcome, try to get back on the weak plan
    tentative_links: bool = True  # link to open nodes by partial state, not only by equal state
    mutexes: bool = True  # shorten the clauses that dead ends teach
    spreading: bool = True  # carry a dead end over to every action that risks it
    symmetry: bool = True  # learn a hidden dead end for all permutations of symmetric objects
    resource_levels: bool = True  # and for all worse values of a number, such as fuel
    penalty: bool = True  # charge more for actions that led to hidden dead ends
    restarts: bool = True  # give up an attempt that drags on
    explicit_states: bool = True  # take turns with greedy search over explicit states
    blind: bool = True  # for strong plans where FF is dear, also with no heuristic
    prp: bool = True  # and with a PRP policy, proved by visiting its states
    improvement: bool = True  # make the first plan cheaper, within a fixed budget

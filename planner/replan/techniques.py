"""The parts of `replan` that can be switched off, to measure what each contributes."""

import attrs


@attrs.frozen
class Techniques:
    """None of them affects a verdict."""

    relevance: bool = True
    preferred: bool = True
    rejoin: bool = True
    bets: bool = True
    safety: bool = True
    mutexes: bool = True
    spreading: bool = True
    traps: bool = True
    penalty: bool = True
    novelty: bool = True
    helpful: bool = True
    continuity: bool = True
    restarts: bool = True
    risk: bool = True
    probes: bool = True
    agenda: bool = True

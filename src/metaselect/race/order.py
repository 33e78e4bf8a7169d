"""The rules that pick the next entrant, in a race and in a study's simulation of one."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from metaselect.race.entrants import Candidates, Entrant
from metaselect.race.policy import POLICY


def next_entrant(
    gains: pd.Series, seconds: pd.Series, is_first: bool, time_penalty: float = POLICY.time_penalty
) -> str:
    """Return the algorithm to run next, given each one's expected gain and time.

    The first must be good alone, since there may be time for no other, so its time counts only by
    `time_penalty`. A later one is that which adds most to the blend per second. It is also charged
    part of the time of the one with the most gain, since a quick and weak algorithm seldom saves
    having to run that one after it.
    """
    seconds = seconds[gains.index]
    if is_first:
        return str((gains - time_penalty * np.log(seconds)).idxmax())
    return str((gains / (seconds + POLICY.overhead * seconds[gains.idxmax()])).idxmax())


def untried_variants(
    members: dict[Entrant, float], entrants: dict[str, Entrant], candidates: Candidates
) -> list[str]:
    """Return the variants of a blend's members that have not run, in the order to try them.

    The members take turns in proportion to their weights, and less often if they are slow.
    """
    tried = Counter(entrant.origin for entrant in entrants.values())
    turns = defaultdict[str, float](float)
    for member, weight in members.items():
        origin = member.origin or member.name
        turns[origin] += weight / (tried[origin] + 1) / candidates.seconds[origin] ** 0.5
    origins = sorted(turns, key=lambda name: -turns[name])
    return [name for each in origins for name in candidates.variants[each] if name not in entrants]

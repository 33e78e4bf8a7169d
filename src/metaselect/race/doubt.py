"""When a race doubts its forecast, and which algorithms it then turns to."""

from collections.abc import Iterable

from metaselect.race.entrants import Candidates
from metaselect.race.policy import POLICY
from metaselect.race.standings import Standings


def is_in_doubt(candidates: Candidates, standings: Standings) -> bool:
    """Return whether the data is unlike the known datasets, or the results contradict the forecast.

    They do so when an algorithm that was given little chance is far ahead of the first finisher.
    """
    if candidates.is_unlike:
        return True
    # A configuration that the study did not run has no forecast to contradict.
    is_outsider = candidates.chances.get(standings.leader.name, 1) < POLICY.outside_chance
    return is_outsider and standings.behind_leader(standings.finishers[0]) > POLICY.out_of_reach


def of_untried_families(candidates: Candidates, tried: Iterable[str]) -> list[str]:
    """Return the algorithms of which no variant has been tried, in the forecast's order."""
    families = {candidates.families[name] for name in tried}
    return [name for name in candidates.chances.index if candidates.families[name] not in families]

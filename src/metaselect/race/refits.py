"""Which fits on all the rows a blend's members should get, and which of their fits they keep.

A fit on all the rows learns more than a fold model does, and a mean of several fits is steadier
than one. Both matter in proportion to a member's weight, and every fit slows the predictions.
"""

import math
from statistics import mean

from metaselect.models.members import FoldModel
from metaselect.race.entrants import Entrant
from metaselect.race.fitter import Fitter, Task
from metaselect.race.policy import POLICY


def must_refit(fitter: Fitter, name: str) -> bool:
    """Return whether an algorithm's fold models are unfit to be saved.

    They are in time order, where they lack the latest rows, and where it is declared not to bag.
    """
    return fitter.design.dataset.order is not None or not fitter.algorithms[name].bags


def planned_refits(fitter: Fitter, members: dict[Entrant, float]) -> tuple[list[Task], list[Task]]:
    """Return the fits that these members must have, and the others with the most useful first.

    Only an algorithm that stops early is fitted again with other seeds, since the rest would give
    much the same model.
    """
    needed, others = [], {}
    for entrant, weight in sorted(members.items(), key=lambda member: -member[1]):
        is_needed, places = must_refit(fitter, entrant.name), _places(entrant, weight)
        folds = 0 if is_needed else len(entrant.fits)
        count = max(math.ceil(places / (1 + POLICY.folds_per_refit)), places - folds)
        # In time order, the latest rows say best when to stop.
        has_rounds = entrant.rounds and fitter.design.dataset.order is None
        rounds = round(POLICY.more_rounds * mean(entrant.rounds)) if has_rounds else None
        for repeat in range(count if entrant.rounds else 1):
            task = Task(entrant.name, None, repeat, rounds)
            if is_needed and not repeat:
                needed.append(task)
            else:
                others[task] = weight / (repeat + 1) ** 2 / entrant.fold_seconds**0.5
    return needed, sorted(others, key=lambda task: -others[task])


def kept_fits(
    fitter: Fitter, entrant: Entrant, weight: float, refits: list[FoldModel]
) -> list[FoldModel]:
    """Return the fits that a member of this weight keeps, those on all the rows first."""
    folds, places = entrant.models[: len(entrant.fits)], _places(entrant, weight)
    if not refits:
        return folds[: places + 1]
    if must_refit(fitter, entrant.name):
        return refits
    return (refits + folds[: POLICY.folds_per_refit * len(refits)])[:places]


def _places(entrant: Entrant, weight: float) -> int:
    """Return a member's share of the kept fits, which is smaller if it is slow to predict."""
    return min(max(round(POLICY.kept_fits * weight / entrant.cost), 1), POLICY.most_fits)

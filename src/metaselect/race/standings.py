"""The entrants that have finished a race so far, with their blend and their leader."""

import numpy as np

from metaselect.race.ensemble_selection import Prior, ensemble_selection, possible_gain
from metaselect.race.entrants import Entrant
from metaselect.race.policy import POLICY
from metaselect.race.winner import row_losses, standard_errors_behind
from metaselect.targets.losses import Loss
from metaselect.targets.outcomes import Outcomes


def prior_of(entrants: list[Entrant], base: Outcomes) -> Prior:
    """Return the prior on these entrants' weights in a blend."""
    weights, costs = np.array([(entrant.prior, entrant.cost) for entrant in entrants]).T
    return Prior(weights, base.target.score_floor, POLICY.member_fee * costs)


class Standings:
    """Compares entrants on the rows of `base`, which are those of the compared folds in order."""

    def __init__(self, base: Outcomes, loss: Loss) -> None:
        self._base, self._loss, self._row_loss = base, loss, base.target.row_loss
        self.finishers: list[Entrant] = []
        self._terms: list[np.ndarray] = []  # Each finisher's predictions, as the row loss has them.
        self._values: list[float] = []  # Each finisher's loss by the metric.
        self._weights = np.zeros(0)

    @property
    def members(self) -> dict[Entrant, float]:
        """The finishers that have a weight in the blend, with their weights."""
        return {e: float(w) for e, w in zip(self.finishers, self._weights, strict=True) if w}

    @property
    def leader(self) -> Entrant:
        """The finisher with the least loss by the metric."""
        return self.finishers[int(np.argmin(self._values))]

    def admit(self, entrant: Entrant) -> None:
        """Add an entrant that has run every compared fold, and choose the weights again."""
        self.finishers.append(entrant)
        self._terms.append(self._base.target.row_terms(entrant.scores, self._base.truth))
        self._values.append(row_losses(entrant.scores, self._base, self._loss).mean())
        self._weights = ensemble_selection(
            np.array(self._terms),
            self._row_loss,
            self._base.weights,
            prior_of(self.finishers, self._base),
        )

    def drop_unused_variants(self) -> None:
        """Forget the variants that have no weight, or a long race would keep thousands of fits."""
        for place in reversed(range(len(self.finishers))):
            if self.finishers[place].origin and not self._weights[place]:
                self.finishers.pop(place).models.clear()
                del self._terms[place], self._values[place]
                self._weights = np.delete(self._weights, place)

    def possible_gain(self, entrant: Entrant) -> float:
        """Return the relative fall in the blend's loss that the entrant's folds so far promise."""
        tested = len(entrant.scores)
        blend = (self._weights @ self._terms)[:tested]
        own = self._base.target.row_terms(entrant.scores, self._base.truth[:tested])
        weights = self._base.take(slice(tested)).row_weights
        gain = possible_gain(blend, own, self._row_loss, weights)
        return float(gain / (self._row_loss.mean(blend, weights) + self._base.target.score_floor))

    def behind_leader(self, entrant: Entrant) -> float:
        """Return how many standard errors the entrant is behind the leader, on its folds so far."""
        base = self._base.take(slice(len(entrant.scores)))
        own, leaders = (
            row_losses(each.scores[: len(base.truth)], base, self._loss)
            for each in (entrant, self.leader)
        )
        return standard_errors_behind(own, leaders, base.groups)

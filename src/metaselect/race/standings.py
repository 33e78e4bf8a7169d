"""The entrants that have finished a race so far, with their blend and their leader."""

import numpy as np

from metaselect.race.ensemble_selection import ensemble_selection, possible_gain
from metaselect.race.entrants import Entrant
from metaselect.race.winner import row_losses, standard_errors_behind
from metaselect.targets.losses import Loss
from metaselect.targets.outcomes import Outcomes


class Standings:
    """Compares entrants on the rows of `base`, which are those of the compared folds in order."""

    def __init__(self, base: Outcomes, loss: Loss) -> None:
        self._base, self._loss, self._row_loss = base, loss, base.target.row_loss
        self.finishers: list[Entrant] = []
        self._terms: list[np.ndarray] = []  # Each finisher's predictions, as the row loss has them.
        self._values: list[float] = []  # Each finisher's loss by the metric.
        self._weights = np.zeros(0)

    @property
    def members(self) -> list[Entrant]:
        """The finishers that have a weight in the blend."""
        return [e for e, weight in zip(self.finishers, self._weights, strict=True) if weight]

    @property
    def leader(self) -> Entrant:
        """The finisher with the least loss by the metric."""
        return self.finishers[int(np.argmin(self._values))]

    @property
    def blend_loss(self) -> float:
        """The mean row loss of the blend, which is infinite until there is one."""
        if not self._terms:
            return np.inf
        return float(self._row_loss.mean(self._weights @ self._terms, self._base.row_weights))

    def admit(self, entrant: Entrant) -> None:
        """Add an entrant that has run every compared fold, and choose the weights again."""
        self.finishers.append(entrant)
        self._terms.append(self._base.target.row_terms(entrant.scores, self._base.truth))
        self._values.append(row_losses(entrant.scores, self._base, self._loss).mean())
        self._weights = ensemble_selection(
            np.array(self._terms), self._row_loss, self._base.weights
        )

    def drop_last_if_unused(self) -> None:
        """Forget the latest finisher and its models, if it got no weight."""
        if not self._weights[-1]:
            self.finishers.pop().models.clear()
            del self._terms[-1], self._values[-1]
            self._weights = self._weights[:-1]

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

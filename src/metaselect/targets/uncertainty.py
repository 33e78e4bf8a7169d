"""A statistic's standard error and 95% interval, from each prediction's influence on it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from metaselect.numerics.rates import standard_error
from metaselect.targets.outcomes import Outcomes

Z_95 = 1.959964
PRIOR_TRIALS = 2  # Imagined worst cases, which keep a few lucky trials from looking certain.
PRIOR_GROUPS = 3  # Imagined groups, which keep chance in two or three from looking like discord.
NEXT_PERIODS = 3  # The length of the future that an interval in time order is for.
WORST_LOSS = 3.0  # The worst case of a loss without a bound: the log loss of a 5% chance.


class Statistic(NamedTuple):
    value: float
    # Per prediction. To first order, the value varies as the mean of these does.
    influence: Callable[[], np.ndarray]
    trials: float = 1.0  # The share of the examples that it rests on: few, if a class is rare.
    bounds: tuple[float, float] = (0, 1)
    unit: float = 1.0  # What the cheapest mistake costs.
    parts: tuple["Statistic", ...] = ()  # On separate examples, where it is their mean.
    is_scale: bool = False  # Its distance from its finite bound errs by a factor, not by an amount.


class Estimate(NamedTuple):
    value: float
    standard_error: float
    low: float
    high: float


UNDEFINED = Estimate(math.nan, math.nan, math.nan, math.nan)


def estimate(statistic: Statistic, outcomes: Outcomes) -> Estimate:
    """Return the statistic with its standard error and interval.

    For losses of 0 and 1 without groups, the standard error is StatLog's √(b(1−b)/T). With groups,
    the interval is wider by as much as the groups disagree, and never narrower than without them.

    References
    ----------
    Liang and Zeger (1986). Longitudinal data analysis using generalized linear models.
    Biometrika 73(1). The source of the standard error that is robust to groups.
    """
    influence = statistic.influence()
    tested = outcomes.tested or len(influence)
    spread = influence.std() / math.sqrt(tested)
    # With unequal weights, the rows are worth fewer: Kish's effective sample size.
    reach, units = Z_95 * spread, tested / float(np.square(outcomes.row_weights).mean())
    if outcomes.groups is not None:
        from scipy.special import stdtrit

        totals = np.bincount(outcomes.group_codes, influence - influence.mean())
        freedom = max(len(totals) - 1, 1)
        robust = math.sqrt(len(totals) / freedom * (totals**2).sum()) / len(influence)
        excess = max(robust**2 - spread**2, 0)
        if outcomes.are_periods:
            # The next rows have periods of their own, which differ as much as these do.
            excess *= 1 + len(totals) / NEXT_PERIODS
        if excess:
            units *= spread**2 / (spread**2 + excess)
        # Where a group has one class, a mistake that has not shown yet may take all of its rows.
        if outcomes.has_pure_groups:
            units = min(units, len(totals))
        # Only the excess rests on the few groups, so only it takes Student's wider quantile.
        reach = math.sqrt(reach**2 + stdtrit(freedom + PRIOR_GROUPS, 0.975) ** 2 * excess)
        spread = math.sqrt(spread**2 + excess)
    if statistic.parts:
        parts = [estimate(part, outcomes) for part in statistic.parts]
        low, high = _interval_of_mean(parts, spread)
    elif not np.isfinite(statistic.bounds).any():
        low, high = float(statistic.value - reach), float(statistic.value + reach)
    elif statistic.is_scale:
        low, high = _log_interval(statistic, reach)
    else:
        low, high = _score_interval(statistic, reach / Z_95, statistic.trials * units)
    floor = statistic.unit * standard_error(0, tested)
    return Estimate(float(statistic.value), float(max(spread, floor)), low, high)


def _log_interval(statistic: Statistic, reach: float) -> tuple[float, float]:
    """Return the interval that is symmetric in the logarithm of the distance from flawless."""
    flawless = min(statistic.bounds, key=abs)
    distance = statistic.value - flawless
    factor = math.exp(min(reach / abs(distance), 50)) if distance else 1.0
    low, high = sorted((flawless + distance / factor, flawless + distance * factor))
    return float(low), float(high)


def _interval_of_mean(parts: list[Estimate], spread: float) -> tuple[float, float]:
    """The parts' intervals combined in quadrature, and widened if the parts vary together.

    References
    ----------
    Zou and Donner (2008). Construction of confidence limits about effect measures: a general
    approach. Statistics in Medicine 27(10).
    """
    values, standard_errors, lows, highs = np.array(parts).T
    scale = max(1 / len(parts), spread / math.hypot(*standard_errors))
    low = values.mean() - scale * math.hypot(*(values - lows))
    high = values.mean() + scale * math.hypot(*(highs - values))
    return float(max(low, 0)), float(min(high, 1))


def _score_interval(statistic: Statistic, spread: float, trials: float) -> tuple[float, float]:
    """Wilson's interval at the effective sample size, which for a plain error rate is its own.

    References
    ----------
    Wilson (1927). Probable inference, the law of succession, and statistical inference. JASA 22.
    Korn and Graubard (1998). Confidence intervals for proportions with small expected number of
    positive counts estimated from survey data. Survey Methodology 24(2).
    """
    least, most = statistic.bounds
    span, value = most - least, statistic.value - least
    step = (span if math.isfinite(span) else WORST_LOSS) / trials
    # The variance at a mean m is taken to be dispersion * m * (1 - m / span).
    dispersion = (spread**2 + PRIOR_TRIALS * step**2) / (
        value * (1 - value / span) + PRIOR_TRIALS * step
    )
    pull = Z_95**2 * dispersion
    centre = value + pull / 2
    reach = math.sqrt(max(pull * value * (1 - value / span) + pull**2 / 4, 0))
    low, high = (least + (centre + side * reach) / (1 + pull / span) for side in (-1, 1))
    return float(np.clip(low, least, statistic.value)), float(np.clip(high, statistic.value, most))

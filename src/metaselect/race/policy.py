"""Every setting of the race, in one place.

The settings were chosen on the design families: those about the winner by benchmarks/winner.py,
those about doubt by benchmarks/doubt.py, those about intervals and trust by benchmarks/expected.py,
and the rest by benchmarks/peers.py.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    """How a race plans its folds, spends its time and memory, and picks its entrants."""

    # Rows and folds.
    folds: int = 5
    many_folds: int = 10  # On a large table, a tenth of the rows is enough to compare on.
    many_rows: int = 15_000  # A table is large from here on.
    ample_fits: float = 600.0  # A budget for so many of the first entrant's also has many folds.
    fewest_rows: int = 500  # No sample of a table is smaller.
    opening_fits: float = 2.2  # The rows are cut until the first entrant can be fitted this often.
    fold_divisor: float = 2.0  # The compared folds are the root of the affordable fits, over this.
    trusted_rows: int = 1000  # A winner must have been tested on this many rows, or on every fold,
    trusted_rare_rows: int = 100  # on this many outside the commonest class,
    trusted_periods: int = 3  # and in time order on this many folds.
    periods: int = 6  # In time order, the intervals rest on how far so many periods agree.

    # Without a budget, the planned seconds are base + scale * (the first entrant's) ** growth.
    base_seconds: float = 1.2
    seconds_scale: float = 3.8
    seconds_growth: float = 0.7
    most_seconds: float = 40.0
    # That time decides how many rows are used, and a race is given only these shares of it.
    classification_share: float = 0.5
    regression_share: float = 0.4  # Numbers gain less from further members.
    series_share: float = 0.2  # So do time series, whose first member joins four methods.
    text_share: float = 1.0  # Text gains more from them.
    future_share: float = 0.8  # Of those, for each of two futures.
    winner_share: float = 0.2  # Of the planned time, allowed on top for finding the best algorithm.
    hung_seconds: float = 900.0  # A fit is given up after this long.

    # With a budget.
    reserve_share: float = 0.03  # This share and these seconds are kept for blending and saving.
    reserve_seconds: float = 0.3
    grace_seconds: float = 5.0  # For a first model, where one is needed and the time has run out.
    compiling_budget: float = 200.0  # Compiling every algorithm takes less than a tenth of this.
    variants: int = 60  # Of each modern algorithm, to which a race may go on after the catalogue.
    patience: int = 60  # The race ends once so many of them in a row have got no weight.

    # What a second is worth, as a relative fall in loss.
    price: float = 0.0004
    budget_price: float = 0.000008  # A budget is there to be used, so its seconds are cheaper,
    budget_price_seconds: float = 30.0  # and past this length they are cheaper in proportion.

    # The order of the entrants.
    time_penalty: float = 0.03  # The gain for which a first entrant may take e times as long.
    urgent_time_penalty: float = 0.2  # The same, when no entrant may end in time.
    opener_fits: float = 1.5  # A first entrant is affordable if there is time for so many fits.
    overhead: float = 0.5  # The share of the most promising entrant's time that each is charged.

    # When the forecast is in doubt.
    outside_chance: float = 0.1  # A leader that was given less chance contradicts the forecast.
    doubt_share: float = 0.5  # Of the planned time, allowed on top for trying the families.
    trial_share: float = 0.15  # Of the planned time, which one fit may take to try a family.

    # The blend.
    blend_steps: int = 20  # Of the greedy selection.
    member_fee: float = 0.0001  # The relative fall in loss that pays for a usual member's time.
    kept_fits: int = 12  # The members share about so many, in proportion to their weights.
    most_fits: int = 6  # Of one member.
    folds_per_refit: int = 2  # The fold models that are kept for each fit on all the rows.
    prior_rows: float = 6.0  # How many rows' worth of evidence the prior on the weights has.
    least_prior: float = 0.003  # Added to each algorithm's usual weight.

    # Fitting the members on all the rows.
    refit_share: float = 0.3  # The most of the time that is kept for the fits that could be spared.
    more_rounds: float = 1.15  # Than the folds' mean, since there are more rows to learn.
    refit_cost: float = 1.25  # A fit on all the rows takes this many times a fold's,
    settled_refit_cost: float = 0.9  # this many where the folds have found its rounds,
    ordered_refit_cost: float = 2.0  # and this many in time order, where the folds are smaller.

    # The winner.
    winner_gain: float = 0.01  # The relative fall in loss that finding the best algorithm is worth.
    out_of_reach: float = 2.0  # Standard errors behind the leader, at which an entrant is dropped.
    tie: float = 0.5  # A lead of up to this many standard errors is a tie.

    # Memory.
    planned_megabytes: int = 2000  # Unless the user gives a cap.
    models_share: float = 0.25  # For the kept models. Each is copied twice as it leaves its worker.


POLICY = Policy()

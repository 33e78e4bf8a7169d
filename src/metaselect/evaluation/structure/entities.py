"""Rows that describe one entity, as a column that names it or its fixed attributes show."""

import re

import numpy as np
import pandas as pd

from metaselect.evaluation.structure.cells import (
    AGREEMENT,
    Cells,
    Related,
    as_groups,
    at_most,
    repeated_share,
)
from metaselect.evaluation.structure.copies import unlikely_repeats

FEWEST_ENTITIES = 10
FEWEST_RECORDERS = 5  # The entities that time series must have, which is one for each fold.
PAIRS = 400
# The share of the usual difference between rows that an entity's rows must lack, and the share of
# the rows that must be in entities.
NEAR_COPY, IN_ENTITIES = 0.4, 0.1
# A code with this many rows, such as a shop's, brings some attributes of its own without its rows
# being near-copies. It names an entity only if they are this alike, or agree so well in class.
MANY_ROWS, CLOSE_COPY, STEADY_CLASS = 10, 0.7, 0.85
PURE, FEWEST_PURE = 0.93, 30  # A class that never changes within so many values is the entity's.
MOSTLY_PURE = 0.4  # From here, a score on known values says little of new ones.
# How often, next to chance, a fixed attribute may differ: in all like pairs, and within an entity.
STEADY, FIXED = 0.3, 0.04
MIN_TWIN_SHARE = 0.6  # Of the rows, that must share their fixed attributes with another.
MAX_SIZE_RATIO = 30  # The size of the average row's group, over that of the usual group.
PROBES, SEARCHED = 100, 20_000  # Rows whose nearest neighbour is found, and rows that may be it.

_ID = re.compile(r"(?i:(?<![a-z])(id|no|nr|nbr|num|number|key|code)(?![a-z]))|[a-z](Id|ID)$")
_CALLED_ID = re.compile(r"(?i:(?<![a-z])id(?![a-z]))|[a-z](Id|ID)$")


def by_column(
    cells: Cells, distinct: np.ndarray, random: np.random.Generator, any_code: bool = False
) -> Related | None:
    """Group the rows by a name or code, if those that share it are near-copies or of one class.

    Mostly of one class is enough for a column that is called an id, and with `any_code` for all.
    """
    # This many rows hold some hundreds of pairs, even if each entity has only two rows.
    rows = random.permutation(at_most(max(3000, int(20 * len(distinct) ** 0.5)), distinct, random))
    columns = cells.some_columns(random)
    values, numeric = cells.values[np.ix_(columns, rows)], cells.numeric[columns]
    ranks = np.array([np.sort(column).searchsorted(column) for column in values], np.float32)
    candidates = []
    for place, j in enumerate(columns):
        if cells.dates[j] or (numeric[place] and not _could_name(cells.names[j], cells.values[j])):
            continue
        first, second, following = _pairs(values[place], random)
        if len(first) < FEWEST_ENTITIES:
            continue
        agreement = cells.class_agreement(rows[first], rows[second])
        if agreement < max(AGREEMENT, 2 / len(first) ** 0.5):
            continue
        # Rows with the next value are the yardstick: those of a mere predictor are as alike.
        within, between = (_differences(ranks, numeric, first, to) for to in (second, following))
        others = (between > 0) & (columns != j)
        ratios = np.minimum(within[others] / between[others], 2)
        likeness = 1 - ratios.mean() if others.any() else 0
        is_id = any_code or bool(_CALLED_ID.search(cells.names[j]))
        # Where rows with the next value agree half as well, the number is a measurement.
        is_smooth = (
            numeric[place] and 2 * cells.class_agreement(rows[first], rows[following]) > agreement
        )
        is_pure = (
            agreement > (MOSTLY_PURE if is_id else PURE)
            and len(first) >= FEWEST_PURE
            and not is_smooth
        )
        if is_pure or likeness > NEAR_COPY + 0.5 / len(first) ** 0.5:
            is_clear = is_pure or likeness > CLOSE_COPY or agreement > STEADY_CLASS
            candidates.append((likeness + agreement, j, is_clear))
    for _, j, is_clear in sorted(candidates, reverse=True):
        groups = as_groups(cells.values[j])
        if not is_clear and _are_large(groups):
            continue
        if repeated_share(groups[distinct]) >= IN_ENTITIES and _are_entities(cells, groups):
            return Related(groups, (cells.names[j],))
    return None


def by_class(cells: Cells, names: list[str]) -> Related | None:
    """Group the rows by one of these names or codes, if those that share it are of one class.

    This is for the attributes of time series, where a few machines may have recorded all the rows.
    """
    for j in np.flatnonzero(np.isin(cells.names, names)):
        if cells.numeric[j] and not _could_name(cells.names[j], cells.values[j]):
            continue
        groups = as_groups(cells.values[j])
        if (
            groups.max() + 1 >= FEWEST_RECORDERS
            and repeated_share(groups) >= IN_ENTITIES
            and cells.agreement_within(groups) > STEADY_CLASS
            and _are_entities(cells, groups)
        ):
            return Related(groups, (cells.names[j],))
    return None


def by_fixed_attributes(
    cells: Cells, rows: np.ndarray, random: np.random.Generator
) -> Related | None:
    """Group the rows that are equal in most of their attributes, if most rows have such a twin."""
    columns = cells.some_columns(random)
    # The rows that are lowest in some column keep their twins, which a random sample would lose.
    searched = rows
    for j in random.permutation(columns)[: max(int(np.ceil(np.log2(len(rows) / SEARCHED))), 0)]:
        lower = searched[cells.values[j, searched] <= np.median(cells.values[j, searched])]
        searched = lower if 4 * len(lower) < 3 * len(searched) else searched
    searched = at_most(2 * SEARCHED, searched, random)
    codes = np.array([pd.factorize(cells.values[j, searched])[0] for j in columns])
    by_chance = np.array([1 - ((np.bincount(c) / len(c)) ** 2).sum() for c in codes])
    columns, codes, by_chance = (part[by_chance > 0.02] for part in (columns, codes, by_chance))
    probes = at_most(PROBES, np.arange(len(searched)), random)
    mismatches = np.zeros((len(probes), len(searched)), np.uint8)
    for column in codes.astype(np.uint8):
        mismatches += column[probes, None] != column
    mismatches[np.arange(len(probes)), probes] = 255
    first, second = searched[probes], searched[mismatches.argmin(axis=1)]
    differs = cells.values[np.ix_(columns, first)] != cells.values[np.ix_(columns, second)]
    fixed = columns[_never_differ(differs, by_chance)]
    if len(fixed) < max(3, NEAR_COPY * len(columns)):
        return None
    groups = as_groups(cells.patterns(fixed))
    if (
        np.mean(groups[first] == groups[second]) > MIN_TWIN_SHARE
        and cells.agreement_within(groups) > 2 * AGREEMENT
        and unlikely_repeats(cells, _not_implied(cells, fixed), groups, random) > MIN_TWIN_SHARE
        and _are_entities(cells, groups)
    ):
        return Related(groups, tuple(cells.names[fixed]))
    return None


def _never_differ(differs: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
    """Return a mask of the columns that agree in pairs of rows that seem to be one entity."""
    steady = differs.mean(axis=1) < STEADY * by_chance
    of_one = differs[steady].sum(axis=0) <= steady.sum() // 5
    return steady & (differs[:, of_one].sum(axis=1) <= FIXED * by_chance * of_one.sum())


def _not_implied(cells: Cells, columns: np.ndarray) -> np.ndarray:
    """Return the columns, less those that a common code implies, as a shop does its town."""
    codes = [pd.factorize(cells.values[j, :SEARCHED])[0] for j in columns]
    finest = max(codes, key=np.max)
    if not _are_large(finest):
        return columns
    pairs = [len(pd.unique(finest * len(finest) + other)) for other in codes]
    return columns[[n > finest.max() + 1 or c is finest for n, c in zip(pairs, codes, strict=True)]]


def _are_large(groups: np.ndarray) -> bool:
    return len(groups) > MANY_ROWS * (groups.max() + 1)


def _are_entities(cells: Cells, groups: np.ndarray) -> bool:
    """Return whether the groups are entities, not stand-ins for the class or large categories."""
    sizes = np.bincount(groups)
    sizes = sizes[sizes > 1]
    is_lopsided = sizes @ sizes / sizes.sum() > MAX_SIZE_RATIO * np.median(sizes)
    return not is_lopsided and cells.share_of_class(groups) < MIN_TWIN_SHARE


def _could_name(name: str, values: np.ndarray) -> bool:
    """Return whether a numeric column may be an identifier: by its name, or as it counts things."""
    if (values[:100][np.isfinite(values[:100])] % 1).any():
        return False
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    return bool(_ID.search(name) or np.sum(steps == 1) > 0.9 * len(steps))


def _pairs(
    values: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return for some repeated values two rows that have each, and one that has the next."""
    ranked = np.argsort(values, kind="stable")[: np.isfinite(values).sum()]
    starts = np.flatnonzero(np.diff(values[ranked], prepend=-np.inf))
    repeated = at_most(PAIRS, np.flatnonzero(np.diff(starts, append=len(ranked)) > 1), random)
    following = starts[(repeated + 1) % max(len(starts), 1)]
    return ranked[starts[repeated]], ranked[starts[repeated] + 1], ranked[following]


def _differences(
    ranks: np.ndarray, numeric: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Return each column's mean difference in rank, or share of mismatches, over pairs of rows."""
    gaps = np.abs(ranks[:, first] - ranks[:, second])
    return np.where(numeric, gaps.mean(axis=1), (gaps > 0).mean(axis=1))

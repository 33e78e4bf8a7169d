"""List the groups of measures. Planning reads this table, so it imports none of them."""

from collections.abc import Iterable

from metaselect.errors import InputError, did_you_mean

# Each module has `MEASURES`, a function of the table for each name, and `notes(table)`. Any
# `REGRESSION_MEASURES` are added where the target is numeric, and `TEXT_MEASURES` for text.
GROUPS: dict[str, str] = {
    "statlog": "metaselect.metafeatures.statlog",
    "general": "metaselect.metafeatures.general",
    "statistical": "metaselect.metafeatures.statistical",
    "information": "metaselect.metafeatures.information",
    "complexity": "metaselect.metafeatures.complexity",
    "neighbourhood": "metaselect.metafeatures.neighbourhood",
    "landmarking": "metaselect.metafeatures.landmarking",
    "model": "metaselect.metafeatures.model",
}


def check_groups(groups: Iterable[str]) -> None:
    """Refuse a name that is not a group's."""
    for group in groups:
        if group not in GROUPS:
            raise InputError(
                f"There is no group of measures called {group!r}.{did_you_mean(group, GROUPS)}"
                f" The groups are {', '.join(GROUPS)}."
            )


def choose_groups(given: str | Iterable[str] | None) -> list[str]:
    """Return the groups named in a list or in one string with commas, or all of them for None."""
    names = given.replace(",", " ").split() if isinstance(given, str) else given
    chosen = list(GROUPS if names is None else names)
    if not chosen:
        raise InputError(f"No group of measures is named. The groups are {', '.join(GROUPS)}.")
    check_groups(chosen)
    return chosen

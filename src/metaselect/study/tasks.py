"""A study has one task, because losses of classes and of numbers cannot be compared."""

from collections.abc import Mapping

from metaselect.data.sources.builtins import BUILTINS
from metaselect.data.spec import DatasetSpec
from metaselect.errors import InputError
from metaselect.targets.losses import LOSSES

DEFAULT_LOSSES: dict[str, str] = {"classification": "error", "regression": "rmse"}
MOST_NAMED = 10  # Of the datasets of each task, in a message.


class TaskError(InputError):
    """The fault is the whole study's, and not that of the dataset whose job found it."""


def declared_task(spec: DatasetSpec) -> str | None:
    """Return a dataset's task, or None if that cannot be known without reading the dataset."""
    if spec.builtin and not spec.task and not spec.target:
        return BUILTINS[spec.builtin].task
    return spec.task


def one_task(tasks: Mapping[str, str | None], rank_by: str | None) -> str | None:
    """Return the task of the datasets whose task is known, after checking that they share it."""
    names = {task: sorted(n for n in tasks if tasks[n] == task) for task in DEFAULT_LOSSES}
    found = [task for task in names if names[task]]
    if len(found) > 1:
        both = " and ".join(f"{task} ({_some(names[task])})" for task in found)
        raise TaskError(
            f"datasets: a study has one task, but this one mixes {both}. Make two studies, or give "
            "`task` to a dataset that was misread."
        )
    if found and rank_by in LOSSES and LOSSES[rank_by].task != found[0]:
        fitting = ", ".join(name for name, loss in LOSSES.items() if loss.task == found[0])
        raise TaskError(
            f"rank_by: {rank_by} is a metric of {LOSSES[rank_by].task}, but the datasets are read "
            f"for {found[0]}. Choose from {fitting}, or give the datasets another `task`."
        )
    return found[0] if found else None


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more

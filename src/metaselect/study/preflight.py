"""The preflight builds each estimator in a config, so that a misspelling stops the run early."""

import inspect
import os
import pkgutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from metaselect.algorithms.algorithm import Algorithm
from metaselect.errors import InputError, did_you_mean
from metaselect.metafeatures.groups import GROUPS
from metaselect.metalearning.catalogue import META_LEARNERS
from metaselect.study.config import Config
from metaselect.study.job import send_output_to
from metaselect.study.plan import Plan
from metaselect.study.tasks import declared_task

Check = tuple[str, Callable[[], object]]  # A place in the config, and what raises its mistake.


def checks(config: Config) -> list[Check]:
    """Return a check for each entry that is more than a catalogue name."""
    found: list[Check] = []
    for spec in config.algorithms:
        algorithm = spec.resolve()
        if spec.params or spec.tune or algorithm.estimator in (spec.name, spec.estimator):
            names = [*spec.params, *spec.tune]
            found.append((spec.place, partial(_check_algorithm, algorithm, names, config)))
    entries = list(dict.fromkeys(spec.name.partition("[")[0] for spec in config.meta_learners))
    for learner in config.meta_learners:
        position = entries.index(learner.name.partition("[")[0])  # A grid is one entry.
        place = f"meta_learners[{position}] ({learner.name})"
        is_own = "." in learner.estimator and learner.estimator not in META_LEARNERS.values()
        if learner.params or is_own:
            build = partial(learner.build, 0)
            check = partial(_check_estimator, learner.estimator, learner.params, build)
            found.append((place, check))
        if learner.measures and not config.imported_table:
            found.append((place, partial(_check_measures, learner.measures, config)))
    for own in config.own_measures:
        found.append((f"metafeatures ({own.name})", partial(_load, "function", own.function)))
    return found


def _load(key: str, path: str) -> Any:
    module, _, name = path.rpartition(".")
    holder = pkgutil.resolve_name(module)
    if not hasattr(holder, name):
        raise InputError(f"{key}: {module} has no {name!r}.{did_you_mean(name, dir(holder))}")
    return getattr(holder, name)


def _check_algorithm(algorithm: Algorithm, params: list[str], config: Config) -> None:
    """Raise the algorithm's mistake, unless it can be built for a task that the study may have."""
    declared = {declared_task(spec) for spec in config.datasets}
    mistakes = []
    for task in [task for task in algorithm.tasks if task in declared] or algorithm.tasks:
        variant = algorithm.for_task(task)
        try:
            _check_estimator(variant.estimator, params, partial(variant.build_any, config.seed))
        except Exception as mistake:
            mistakes.append(mistake)
        else:
            return
    raise mistakes[0]


def _check_measures(names: list[str], config: Config) -> None:
    """Refuse what the study will not extract. The user's own measures are known only later."""
    own = [group.name for group in config.own_measures]
    known = [*config.groups, *own]
    for group in config.groups:
        module = pkgutil.resolve_name(GROUPS[group])
        for kind in ("MEASURES", "REGRESSION_MEASURES", "TEXT_MEASURES"):
            known += getattr(module, kind, {})
    for name in names:
        if name not in known and not any(name.startswith(f"{group}.") for group in own):
            raise InputError(
                f"measures: {name!r} is not among the study's metafeatures."
                f"{did_you_mean(name, known)}"
            )


def _check_estimator(path: str, params: Iterable[str], build: Callable[[], Any]) -> None:
    accepted = inspect.signature(_load("estimator", path)).parameters
    if not any(each.kind is each.VAR_KEYWORD for each in accepted.values()):
        for key in sorted(set(params) - accepted.keys()):
            name = path.rpartition(".")[2]
            raise InputError(f"params: {name} has no {key!r}.{did_you_mean(key, accepted)}")
    estimator = build()
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError(f"estimator: {path} needs the methods fit and predict.")


def first_mistake(plan: Plan) -> str | None:
    """Return the first mistake that the checks find, or None.

    Call this in a process of its own, since the user's code could crash on import.
    """
    send_output_to(Path(os.devnull))
    for place, check in checks(plan.config):
        try:
            check()
        except Exception as error:
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            return " ".join(f"{place}: {cause}".split())
    return None

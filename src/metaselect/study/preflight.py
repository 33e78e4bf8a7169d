"""Builds each estimator that a config names, so that a misspelt class or param stops the run."""

import inspect
import os
import pkgutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from metaselect.errors import InputError, did_you_mean
from metaselect.metalearning.catalogue import META_LEARNERS
from metaselect.study.config import Config
from metaselect.study.job import send_output_to
from metaselect.study.plan import Plan

Check = tuple[str, str, dict[str, Any], Callable[[], Any]]  # Place, path, params, builder.


def checks(config: Config) -> list[Check]:
    """One for each entry that is more than a catalogue name."""
    found: list[Check] = []
    for position, spec in enumerate(config.algorithms):
        algorithm = spec.resolve()
        if spec.params or algorithm.estimator in (spec.name, spec.estimator):
            build = partial(algorithm.build, config.seed)
            place = f"algorithms[{position}] ({spec.name})"
            found.append((place, algorithm.estimator, spec.params, build))
    for position, learner in enumerate(config.meta_learners):
        is_own = "." in learner.estimator and learner.estimator not in META_LEARNERS.values()
        if learner.params or is_own:
            place = f"meta_learners[{position}] ({learner.name})"
            found.append((place, learner.estimator, learner.params, partial(learner.build, 0)))
    return found


def _check(path: str, params: dict[str, Any], build: Callable[[], Any]) -> None:
    module, _, name = path.rpartition(".")
    holder = pkgutil.resolve_name(module)
    if not hasattr(holder, name):
        raise InputError(f"estimator: {module} has no {name!r}.{did_you_mean(name, dir(holder))}")
    accepted = inspect.signature(getattr(holder, name)).parameters
    if not any(each.kind is each.VAR_KEYWORD for each in accepted.values()):
        for key in params.keys() - accepted.keys():
            raise InputError(f"params: {name} has no {key!r}.{did_you_mean(key, accepted)}")
    estimator = build()
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError(f"estimator: {path} needs the methods fit and predict.")


def first_mistake(plan: Plan) -> str | None:
    """Call in a process of its own, since the user's code could crash on import."""
    send_output_to(Path(os.devnull))
    for place, *check in checks(plan.config):
        try:
            _check(*check)  # type: ignore[arg-type]
        except Exception as error:
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            return " ".join(f"{place}: {cause}".split())
    return None

"""The migration from format 2, whose objects are stored as they are today but for two things.

It had no `Target`, and its `Preparation` kept each step in an attribute of its own.
"""

from dataclasses import replace
from typing import Any

from metaselect.models.storage import format1
from metaselect.targets.classes.target import Classes


def upgrade(name: str, state: dict[str, Any]) -> dict[str, Any]:
    """Return an object's state as the current format has it. Its parts are upgraded already."""
    if name == "Schema":
        state["target"] = Classes(state.pop("classes"), state["target"])
    elif name == "Preparation":
        state = format1.with_named_steps(state)
    elif name == "FoldModel":
        # A model of format 1 that was saved again had its rule for unseen values as a flag.
        estimator = state["fitted"].estimator
        if getattr(estimator, "__dict__", {}).pop("unseen_is_missing", False):
            state["preparation"].unseen_ = format1.unseen_as_missing(estimator)
    elif name == "Blend":
        state["decision"] = state.pop("costs")
    elif name == "Model":
        schema = state["schema"]
        known = schema.target
        target = Classes(known.classes, known.name, state.pop("costs"), state.pop("positive"))
        state["schema"], state["blend"].target = replace(schema, target=target), target
    return state

"""The migration from format 2, whose objects are stored as they are today but for the target."""

from dataclasses import replace
from typing import Any

from metaselect.targets.classes.target import Classes


def upgrade(name: str, state: dict[str, Any]) -> dict[str, Any]:
    """Return an object's state as the current format has it. Its parts are upgraded already."""
    if name == "Schema":
        state["target"] = Classes(state.pop("classes"), state["target"])
    elif name == "Model":
        schema = state["schema"]
        known = schema.target
        target = Classes(known.classes, known.name, state.pop("costs"), state.pop("positive"))
        state["schema"], state["blend"].target = replace(schema, target=target), target
    return state

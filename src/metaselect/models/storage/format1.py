"""The migration from format 1, which was a skops archive of the objects as they then were.

Its class names became the stable names, and its scikit-learn estimators are read as data, so
nothing here depends on what either is called or how it is laid out today.
"""

import json
import zipfile
from collections.abc import Collection
from types import SimpleNamespace
from typing import Any

import numpy as np

from metaselect.data.schema import Schema
from metaselect.models.blend import Blend
from metaselect.models.members import FoldModel, Member
from metaselect.models.model import Model
from metaselect.models.portable.convert import as_portable
from metaselect.models.storage import foreign, names
from metaselect.models.storage.checks import checked
from metaselect.preprocessing.unseen import DRAWS, UnseenValueAverager
from metaselect.targets.classes.target import Classes

_COLLECTIONS = {"builtins.list": list, "builtins.tuple": tuple, "builtins.set": set}
# Format 1 files hold an SVC's numeric gamma and its counts of support vectors under these keys.
_STORED_AS = {"gamma": "_gamma", "n_support_": "_n_support"}


class Reader:
    """Reads a model of format 1 from its skops archive."""

    def __init__(self, archive: zipfile.ZipFile, trust: Collection[str]) -> None:
        self._archive, self._trust = archive, trust
        self._root = json.loads(archive.read(foreign.SCHEMA))

    @property
    def is_model(self) -> bool:
        """Whether the archive holds one of our models."""
        content = self._root.get("content")
        return isinstance(content, dict) and "metaselect_model" in content

    def model(self) -> Any:
        """Return the model as the current format has it."""
        return self.decode(self._root["content"]["model"], "")

    def decode(self, node: dict[str, Any], owner: str) -> Any:
        """Return the value of a node of the archive. `owner` names the class that holds it."""
        loader, name, content = node["__loader__"], node["__class__"], node.get("content", {})
        path = f"{node['__module__']}.{name}"
        if loader == "JsonNode":
            return json.loads(content)
        if path in _COLLECTIONS:
            return _COLLECTIONS[path](self.decode(item, owner) for item in content)
        if path == "builtins.dict" and _has_text_keys(node):
            return {key: self.decode(item, owner) for key, item in content.items()}
        if loader == "NdArrayNode" and node["type"] == "numpy":
            array = np.lib.format.read_array(self._archive.open(node["file"]), allow_pickle=False)
            return array if name == "ndarray" else array[()]
        if loader == "NdArrayNode" and len(self.decode(node["shape"], owner)) == 1:
            return np.fromiter((self.decode(item, owner) for item in content), object)
        if loader == "ObjectNode" and foreign.is_own(node):
            state = {key: self.decode(item, name) for key, item in content["content"].items()}
            return checked(names.build(name, _upgrade(name, state)))
        if loader == "ObjectNode" and path.startswith("sklearn."):
            record = _Record(self, node)
            if (name, owner) == ("KNNImputer", "Encoder"):
                return record._fit_X
            if portable := as_portable(name, record, owner):
                return checked(portable)
        versions = {key: self._root[key] for key in ("protocol", "_skops_version")}
        return foreign.load_node(node | versions, self._archive, self._trust)


class _Record:
    """The stored attributes of a scikit-learn estimator, each read when it is asked for."""

    def __init__(self, reader: Reader, node: dict[str, Any]) -> None:
        self._reader, self._state = reader, node["content"]["content"]

    def __getattr__(self, name: str) -> Any:
        name = _STORED_AS.get(name, name)
        if name not in self._state:
            raise AttributeError(name)
        node = self._state[name]
        if name == "estimators_":
            return [_Record(self._reader, tree) for tree in node["content"]]
        if name != "tree_":
            return self._reader.decode(node, "")
        arrays = self._reader.decode(node["content"], "")
        nodes = arrays["nodes"]
        return SimpleNamespace(
            children_left=nodes["left_child"],
            children_right=nodes["right_child"],
            feature=nodes["feature"],
            threshold=nodes["threshold"],
            missing_go_to_left=nodes["missing_go_to_left"],
            value=arrays["values"],
            n_features=self.n_features_in_,
        )


def _has_text_keys(node: dict[str, Any]) -> bool:
    return all(kind["__class__"] == "str" for kind in node["key_types"]["content"])


def _upgrade(name: str, state: dict[str, Any]) -> dict[str, Any]:
    """Return an object's state as the current format has it."""
    if name == "Encoder":
        state["donors_"] = state.pop("neighbours_")
        # In format 1 an unseen value was a missing one, and its models predict as they did.
        state["unseen_"] = state["indicators_"][:, 2].astype(np.float64)
    elif name == "Preparation":
        state = with_named_steps(state | {"stand_ins_": unseen_as_missing(None)})
    elif name == "Model":
        fit = FoldModel(state["preparation"], state["fitted"])
        if names.stable_name(names.path_of(fit.fitted.estimator)):
            fit.preparation.unseen_ = unseen_as_missing(fit.fitted.estimator)
        member = Member(state["algorithm"], state["input"], 1.0, None, [fit])
        target = Classes(tuple(state["classes"]), None, state["costs"])
        blend = Blend(target, [member], None, target.costs)
        return vars(Model(state["algorithm"], _schema(state, target), blend))
    return state


def with_named_steps(state: dict[str, Any]) -> dict[str, Any]:
    """Return the state of a `Preparation` that kept each step in an attribute of its own."""
    steps = {"events_": "summarise_series", "encoder_": "encode", "raw_": "parse"}
    state["steps_"] = {step: state.pop(old) for old, step in steps.items() if old in state}
    state["unseen_"] = state.pop("stand_ins_")
    return state


def unseen_as_missing(estimator: Any) -> UnseenValueAverager:
    """Return an averager that puts a gap in place of each value that the estimator never saw.

    It does nothing for an estimator that was not fitted on nominal columns.
    """
    columns = getattr(estimator, "feature_names_in_", ()), getattr(estimator, "levels_", ())
    levels = {name: values for name, values in zip(*columns, strict=False) if values is not None}
    gaps = np.full(DRAWS, -1)  # pandas codes a missing value as -1.
    return names.build("StandIns", {"levels_": levels, "draws_": dict.fromkeys(levels, gaps)})


def _schema(model: dict[str, Any], target: Classes) -> Schema:
    kinds, steps = model["kinds"], model["preparation"].steps_
    temporal = steps["summarise_series"] is not None
    levels = {} if temporal else dict(zip(kinds, steps["encode"].levels_, strict=True))
    return Schema.from_kinds(kinds, target, model["reading"], levels, model["interval"], temporal)

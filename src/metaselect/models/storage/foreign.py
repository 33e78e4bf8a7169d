"""Estimators from outside the catalogue, as skops archives.

Unlike a pickle, such an archive can build only the types that its reader allows.
"""

import io
import json
import zipfile
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from metaselect.models.storage import names
from metaselect.models.storage.checks import LIBRARY_TREE, checked

SCHEMA = "schema.json"


class UntrustedError(Exception):
    """The archive needs types, which are the arguments, that the user has not allowed."""


def dump(value: Any) -> bytes:
    """The archive. Any classes of ours inside the estimator get their stable names."""
    import skops.io

    try:
        archive = zipfile.ZipFile(io.BytesIO(skops.io.dumps(value)))
    except skops.io.exceptions.UnsupportedTypeException as error:
        raise TypeError(error) from None
    schema = json.loads(archive.read(SCHEMA))
    for node in _nodes(schema):
        if name := names.stable_name(f"{node['__module__']}.{node['__class__']}"):
            node.update(__module__="metaselect", __class__=name)
    return _pack(schema, archive)


def load(data: bytes, trust: Collection[str]) -> Any:
    archive = zipfile.ZipFile(io.BytesIO(data))
    return load_node(json.loads(archive.read(SCHEMA)), archive, trust)


def load_node(schema: dict[str, Any], archive: zipfile.ZipFile, trust: Collection[str]) -> Any:
    """The object that `schema` describes, with its arrays from `archive`, checked."""
    import skops.io

    for node in _nodes(schema):
        if is_own(node):
            name = node["__class__"]
            cls = names.class_named(name)
            node.update(__module__=cls.__module__, __class__=cls.__name__)
            if node["__loader__"] == "ObjectNode":
                node["content"]["content"] = names.in_todays_names(name, node["content"]["content"])
    data = _pack(schema, archive)
    needed = skops.io.get_untrusted_types(data=data)
    allowed = {LIBRARY_TREE, *trust}  # skops refuses it for its indices, which are checked here.
    if refused := [path for path in needed if path not in allowed and not names.stable_name(path)]:
        raise UntrustedError(*refused)
    value = skops.io.loads(data, trusted=needed)
    for part in _parts(value, set()):
        checked(part)
    return value


def is_own(node: dict[str, Any]) -> bool:
    return node["__module__"].split(".")[0] == "metaselect" and node["__class__"] in names.CLASSES


def _nodes(value: Any) -> Iterator[dict[str, Any]]:
    """Every object's description in a skops schema."""
    if isinstance(value, dict) and isinstance(value.get("__loader__"), str):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _nodes(item)


def _parts(value: Any, seen: set[int]) -> Iterator[Any]:
    """The value, and all that it holds."""
    if id(value) in seen or isinstance(value, type):
        return
    seen.add(id(value))
    yield value
    held = list(getattr(value, "__dict__", {}).values())
    if isinstance(value, dict | list | tuple):
        held += value.values() if isinstance(value, dict) else value
    elif isinstance(value, np.ndarray) and value.dtype.kind == "O":
        held += list(value.flat)
    for item in held:
        yield from _parts(item, seen)


def _pack(schema: dict[str, Any], source: zipfile.ZipFile) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(SCHEMA, json.dumps(schema))
        for name in sorted({node["file"] for node in _nodes(schema) if "file" in node}):
            archive.writestr(name, source.read(name))
    return buffer.getvalue()

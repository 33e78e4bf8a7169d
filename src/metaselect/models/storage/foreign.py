"""Store estimators from outside the catalogue as skops archives.

Unlike a pickle, such an archive can build only the types that its reader allows.
"""

import io
import json
import zipfile
from collections.abc import Collection, Iterator
from functools import partial
from types import MethodType
from typing import Any

import numpy as np

from metaselect.models.storage import names, scikit_learn
from metaselect.models.storage.checks import checked
from metaselect.models.threads import one_thread

SCHEMA = "schema.json"
_NONE = {"__class__": "str", "__module__": "builtins", "__loader__": "JsonNode", "content": "null"}


class UntrustedError(Exception):
    """The archive needs types, which are the arguments, that the user has not allowed."""


class OtherReleaseError(Exception):
    """The archive's release of scikit-learn and the installed one, the arguments, do not agree."""


def dump(value: Any) -> bytes:
    """Return an estimator's archive, in which any classes of ours have their stable names."""
    import skops.io

    for part in _parts(value, set()):
        _forget_own_methods(part)
    try:
        archive = zipfile.ZipFile(io.BytesIO(skops.io.dumps(value)))
    except skops.io.exceptions.UnsupportedTypeException as error:
        raise TypeError(error) from None
    except RecursionError:
        raise TypeError(f"a part of {names.path_of(value)} refers to itself.") from None
    schema = json.loads(archive.read(SCHEMA))
    for node in _nodes(schema):
        if name := names.stable_name(_path(node)):
            node.update(__module__="metaselect", __class__=name)
    return _pack(schema, archive)


def trust_needed(data: bytes) -> tuple[str, ...]:
    """Open an archive that `dump` has just made, and return the types that a reader must trust."""
    try:
        try:
            load(data, ())
        except UntrustedError as error:
            load(data, error.args)
            return error.args
    except Exception as error:
        raise TypeError(f"it could not be opened again ({error}).") from error
    return ()


def load(data: bytes, trust: Collection[str]) -> Any:
    """Return the estimator in an archive, which may also hold the types in `trust`."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    return load_node(json.loads(archive.read(SCHEMA)), archive, trust)


def load_node(schema: dict[str, Any], archive: zipfile.ZipFile, trust: Collection[str]) -> Any:
    """Build and check the object that `schema` describes, with its arrays from `archive`."""
    import skops.io

    for node in _nodes(schema):
        if is_own(node):
            name = node["__class__"]
            cls = names.class_named(name)
            node.update(__module__=cls.__module__, __class__=cls.__name__)
            if node["__loader__"] == "ObjectNode":
                node["content"]["content"] = names.in_todays_names(name, node["content"]["content"])
        elif node["__loader__"] == "ObjectNode":
            _leave_unread(node, trust)
    data = _pack(schema, archive)
    needed = skops.io.get_untrusted_types(data=data)
    allowed = {*scikit_learn.TRUSTED, *trust}
    if refused := [path for path in needed if path not in allowed and not names.stable_name(path)]:
        raise UntrustedError(*refused)
    for path in needed:  # Now, so that the limit on threads covers their libraries.
        names.import_module(path.partition(".")[0])
    try:
        with one_thread():
            value = skops.io.loads(data, trusted=needed)
        for part in _parts(value, set()):
            scikit_learn.restore(checked(part))
    except (AttributeError, ImportError) as error:
        _blame_other_release(schema, error)
        raise
    return value


def _blame_other_release(schema: dict[str, Any], error: Exception) -> None:
    """Raise OtherReleaseError if another release of scikit-learn may explain a missing name."""
    import sklearn

    if isinstance(error, ImportError) and not (error.name or "").startswith("sklearn"):
        return
    for node in _nodes(schema):
        if node["__loader__"] == "DictNode" and "_sklearn_version" in node["content"]:
            saved = json.loads(node["content"]["_sklearn_version"]["content"])
            if saved != sklearn.__version__:
                raise OtherReleaseError(saved, sklearn.__version__) from error


def is_own(node: dict[str, Any]) -> bool:
    """Return whether a node of the schema describes one of metaselect's stored classes."""
    return node["__module__"].split(".")[0] == "metaselect" and node["__class__"] in names.CLASSES


def _leave_unread(node: dict[str, Any], trust: Collection[str]) -> None:
    """Put None in place of the objects that scikit-learn can predict without, unless trusted."""
    state = node.get("content", {})
    attributes = state["content"] if state.get("__loader__") == "DictNode" else {}
    for name, held in attributes.items():
        is_harmless = held["__loader__"] == "JsonNode" or _path(held) in trust
        if scikit_learn.is_left_unread(node["__module__"], name, attributes) and not is_harmless:
            attributes[name] = _NONE


def _path(node: dict[str, Any]) -> str:
    return f"{node['__module__']}.{node['__class__']}"


def _forget_own_methods(value: Any) -> None:
    """Remove attributes that only repeat a method, since skops cannot store such a cycle.

    HistGradientBoosting is left with one after stopping early by a scorer.
    """
    for name, item in list(getattr(value, "__dict__", {}).items()):
        is_own_method = isinstance(item, MethodType) and item.__self__ is value
        if is_own_method and item.__func__ is getattr(type(value), name, None):
            delattr(value, name)


def _nodes(value: Any) -> Iterator[dict[str, Any]]:
    """Yield every object's description in a skops schema."""
    if isinstance(value, dict) and isinstance(value.get("__loader__"), str):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _nodes(item)


def _parts(value: Any, seen: set[int]) -> Iterator[Any]:
    """Yield the value, and all that it holds."""
    if id(value) in seen or isinstance(value, type):
        return
    seen.add(id(value))
    yield value
    held = list(getattr(value, "__dict__", {}).values())
    if isinstance(value, dict | list | tuple | set):
        held += value.values() if isinstance(value, dict) else value
    elif isinstance(value, partial):
        held += [value.func, value.args, value.keywords]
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

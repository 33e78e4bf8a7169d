"""Convert a model to JSON and one run of bytes that holds its arrays, and back.

Numbers, text, lists and null stand for themselves. Anything else is an object with one key, which
says what it is. Objects and arrays are listed once each, and are referred to by their position.
"""

import math
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from metaselect.models.portable.convert import as_portable
from metaselect.models.storage import foreign, names
from metaselect.models.storage.checks import checked

_PLAIN = {type(None), bool, int, float, str}
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
_DTYPE_KINDS = "biufUMm"  # No Python objects, and no records, which could hold them.
_ALIGNMENT = 16


class Writer:
    """This takes a model apart into `parts`, which is JSON, and `buffers`, to write end to end."""

    def __init__(self, model: Any) -> None:
        self.parts: list[dict[str, Any]] = []  # Each follows those that it refers to.
        self.buffers: list[memoryview | bytes] = []
        self.trust_needed: set[str] = set()  # Types that a reader will have to allow.
        self._size = 0
        # With each position its object, since the id of a dead one would be used again.
        self._seen: dict[int, tuple[int, Any]] = {}
        self._encode(model, "")

    def _encode(self, value: Any, owner: str) -> Any:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind is list and _PLAIN.issuperset(map(type, value)):
            return value
        if kind is list:
            return [self._encode(item, owner) for item in value]
        if kind in _COLLECTIONS.values():
            return {kind.__name__: self._encode(list(value), owner)}
        if kind is dict:
            return {"dict": [self._encode(list(pair), owner) for pair in value.items()]}
        if isinstance(value, np.generic):
            return {"scalar": self._encode(np.asarray(value), owner)}
        if id(value) not in self._seen:
            self.parts.append(self._part(value, owner))
            self._seen[id(value)] = len(self.parts) - 1, value
        return {"part": self._seen[id(value)][0]}

    def _part(self, value: Any, owner: str) -> dict[str, Any]:
        if type(value) is np.ndarray and value.dtype.kind in _DTYPE_KINDS:
            start = self._append(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
            return {"dtype": value.dtype.str, "shape": value.shape, "start": start}
        if type(value) is np.ndarray and value.dtype.kind == "O":
            return {"items": self._encode(list(value.flat), owner), "shape": value.shape}
        path = names.path_of(value)
        if path.startswith(("sklearn.", "metaselect.")) and (
            portable := as_portable(type(value).__name__, value, owner)
        ):
            return self._part(portable, owner)
        if name := names.stable_name(path):
            state = names.state_of(name, value)
            return {"class": name, "state": {k: self._encode(v, name) for k, v in state.items()}}
        if path.startswith("metaselect."):
            raise TypeError(f"{path} is not among the classes in {names.__name__}")
        archive = foreign.dump(value)
        self.trust_needed.update(foreign.trust_needed(archive))
        return {"foreign": path, "start": self._append(archive), "size": len(archive)}

    def _append(self, buffer: memoryview | bytes) -> int:
        start, padding = self._size, -len(buffer) % _ALIGNMENT
        self.buffers += [buffer, bytes(padding)]
        self._size += len(buffer) + padding
        return start


def read(
    parts: list[dict[str, Any]],
    data: bytearray,
    trust: Collection[str],
    upgrade: Callable[[str, dict[str, Any]], dict[str, Any]] = lambda name, state: state,
) -> Any:
    """Build and check the parts, and return the last. Its arrays are views of `data`."""
    built: list[Any] = []

    def decode(value: Any) -> Any:
        if type(value) is list:
            return [decode(item) for item in value]
        if type(value) is not dict:
            return value
        ((tag, content),) = value.items()
        if tag == "part":
            return built[content]
        if tag == "scalar":
            return decode(content)[()]
        return dict(decode(content)) if tag == "dict" else _COLLECTIONS[tag](decode(content))

    for part in parts:
        if "class" in part:
            state = {key: decode(item) for key, item in part["state"].items()}
            value = checked(names.build(part["class"], upgrade(part["class"], state)))
        elif "foreign" in part:
            value = foreign.load(bytes(data[part["start"] : part["start"] + part["size"]]), trust)
        elif "items" in part:
            value = np.fromiter(decode(part["items"]), object).reshape(part["shape"])
        elif np.dtype(part["dtype"]).kind in _DTYPE_KINDS:
            flat = np.frombuffer(data, part["dtype"], math.prod(part["shape"]), part["start"])
            value = flat.reshape(part["shape"])
        else:
            raise ValueError(f"an array has the type {part['dtype']}")
        built.append(value)
    return built[-1]

"""Models on disk. Unlike a pickle, a skops file can build only the types that its reader allows."""

import pkgutil
import zipfile
from collections.abc import Collection
from pathlib import Path

import skops.io

from metaselect.base.files import atomic
from metaselect.errors import InputError
from metaselect.models.model import Model

FORMAT = 1

_OWN_MODULES = (
    "metaselect.classifiers.",
    "metaselect.temporal.",
    "metaselect.preprocessing.Encoder",
    "metaselect.advice.model.Model",
    "metaselect.evaluation.fitting.Fitted",
    "metaselect.evaluation.folds.Preparation",
)
# The parts of the catalogue's library estimators that skops does not allow by itself.
_LIBRARY_TYPES = {"sklearn.tree._tree.Tree"}


def save_model(model: Model, path: str | Path) -> None:
    with atomic(Path(path)) as scratch:
        try:
            content = {"metaselect_model": FORMAT, "model": model}
            skops.io.dump(content, scratch, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
        except (TypeError, skops.io.exceptions.UnsupportedTypeException) as error:
            raise InputError(f"{model.algorithm} cannot be saved: {error}") from None


def load_model(path: str | Path, trust: Collection[str] = ()) -> Model:
    """Open a saved model. `trust` gives the import paths of further types, such as your own."""
    try:
        needed = skops.io.get_untrusted_types(file=path)
        if foreign := [name for name in needed if name not in trust and not _is_allowed(name)]:
            flags = " ".join(f"--trust {name!r}" for name in foreign)
            raise InputError(
                f"{path} would run code that is not metaselect's. If you trust it, add {flags}."
            )
        content = skops.io.load(path, trusted=needed)
        version, model = content["metaselect_model"], content["model"]
        is_newer = version > FORMAT
    except (InputError, FileNotFoundError, PermissionError, IsADirectoryError):
        raise
    except ImportError as error:
        raise InputError(f"{path} needs a module that is not installed: {error}.") from None
    except Exception:
        is_newer, model = False, None
    if is_newer:
        raise InputError(f"{path} was saved by a newer metaselect. Upgrade to open it.")
    if not isinstance(model, Model):
        raise InputError(f"{path} is damaged, or is not a model saved by `recommend --save`.")
    return model


def _is_allowed(name: str) -> bool:
    if name in _LIBRARY_TYPES:
        return True
    if not name.startswith(_OWN_MODULES):
        return False
    found = pkgutil.resolve_name(name)
    # Our modules import other things, such as `os`, which a path could reach through them.
    return isinstance(found, type) and f"{found.__module__}.{found.__name__}" == name

"""Save and open models. A file is a zip of a manifest, the objects as JSON, and their arrays."""

import json
import re
import sys
import warnings
import zipfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from metaselect.base.files import atomic, check_writable
from metaselect.errors import DataWarning, InputError
from metaselect.models.model import Model
from metaselect.models.storage import foreign, format1, format2, graph, names
from metaselect.models.storage.checks import check_predicts

FORMAT = 3
MANIFEST, OBJECTS, ARRAYS = "manifest.json", "objects.json", "arrays.bin"
_LIBRARIES = ("numpy", "pandas", "sklearn", "lightgbm", "xgboost", "skops")
# How a model of either format begins, which still tells it from other files once it is cut short.
_OPENING = re.compile(rb"PK\x03\x04.{26}(manifest\.json|\d+\.npy)", re.DOTALL)
_OPENMP = re.compile(r"lib[gi]?omp|vcomp")
_BLOCK_BYTES = 1 << 22


def save_model(model: Model, path: str | Path) -> None:
    """Write the model. A file that is there already is replaced only once the new one is whole.

    A warning names any types that whoever opens the file will have to trust.
    """
    try:
        written = graph.Writer(model)
    except TypeError as error:
        raise InputError(f"{model.algorithm} cannot be saved: {error}") from None
    with (
        atomic(Path(path)) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(MANIFEST, json.dumps(_manifest(model), indent=1))
        archive.writestr(OBJECTS, json.dumps(written.parts, separators=(",", ":")))
        # Uncompressed, since numbers shrink little and would take ten times as long.
        with archive.open(zipfile.ZipInfo(ARRAYS), "w", force_zip64=True) as arrays:
            arrays.writelines(written.buffers)
    if written.trust_needed:
        warnings.warn(
            f"{path} holds code that is not metaselect's or scikit-learn's. To open it, add "
            f"{_trust_flags(written.trust_needed)}.",
            DataWarning,
            stacklevel=2,
        )


def load_model(path: str | Path, trust: Collection[str] = ()) -> Model:
    """Open a saved model. `trust` gives the import paths of further types, such as your own."""
    with Path(path).open("rb") as file:
        opening = _OPENING.match(file.read(64))
        try:
            model = (
                _read(zipfile.ZipFile(file), trust) if opening or zipfile.is_zipfile(file) else None
            )
        except foreign.UntrustedError as error:
            flags = _trust_flags(error.args)
            raise InputError(
                f"{path} would run code that is not metaselect's. If you trust it, add {flags}."
            ) from None
        except (_NewerFormatError, names.UnknownClassError) as error:
            raise InputError(
                f"{path} was saved by a newer metaselect ({error}). Upgrade to open it."
            ) from None
        except foreign.OtherReleaseError as error:
            saved, installed = error.args
            raise InputError(
                f"{path} holds an estimator of scikit-learn {saved} that {installed} cannot open. "
                f"Install scikit-learn=={saved}, or save the model again."
            ) from None
        except ImportError as error:
            raise InputError(_missing_library(path, error)) from None
        except MemoryError:
            raise
        except Exception as error:
            raise InputError(
                f"{path} is damaged ({error}). Copy it again, or save the model again."
            ) from error
    if model is None:
        raise InputError(f"{path} is not a model saved by `recommend --save`.")
    return model


def check_destination(path: Path) -> None:
    """Refuse, before the work, a path that cannot be written or that holds something else."""
    check_writable(path)
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if not _OPENING.match(file.read(64)):
                raise InputError(f"{path} exists and is not a model. Choose another name.")


class _NewerFormatError(Exception):
    pass


def _trust_flags(types: Collection[str]) -> str:
    return " ".join(f"--trust {name!r}" for name in sorted(types))


def _missing_library(path: str | Path, error: ImportError) -> str:
    if _OPENMP.search(str(error)):
        return (
            f"{path} needs the OpenMP library, which cannot be loaded. Install it: "
            "`apt install libgomp1` on Debian or Ubuntu, `brew install libomp` on macOS."
        )
    if isinstance(error, ModuleNotFoundError):
        return f"{path} needs a module that is not installed: {error}."
    return f"{path} needs a module that cannot be loaded: {error}."


def _manifest(model: Model) -> dict[str, Any]:
    from importlib.metadata import version

    loaded = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    return {
        "metaselect_model": FORMAT,
        "versions": {"metaselect": version("metaselect"), **loaded},
        "algorithm": model.algorithm,
        "columns": model.schema.kinds,
        "task": model.target.task,
        "classes": model.classes,
    }


def _read(archive: zipfile.ZipFile, trust: Collection[str]) -> Model | None:
    """Return the model, or None if the archive is some other program's."""
    if MANIFEST in archive.namelist():
        manifest = json.loads(archive.read(MANIFEST))
        if "metaselect_model" not in manifest:
            return None
        if manifest["metaselect_model"] > FORMAT:
            raise _NewerFormatError(f"format {manifest['metaselect_model']}")
        parts = json.loads(archive.read(OBJECTS))
        upgrades = [format2.upgrade] if manifest["metaselect_model"] == 2 else []
        model = graph.read(parts, _read_writable(archive, ARRAYS), trust, *upgrades)
    elif foreign.SCHEMA in archive.namelist() and (old := format1.Reader(archive, trust)).is_model:
        model = old.model()
    elif OBJECTS in archive.namelist():
        raise ValueError("it has no manifest")
    else:
        return None
    if not isinstance(model, Model):
        raise ValueError("it holds no model")
    check_predicts(model)
    return model


def _read_writable(archive: zipfile.ZipFile, name: str) -> bytearray:
    """Return a member without a second copy in memory. Reading to its end verifies its checksum."""
    data = bytearray()
    with archive.open(name) as member:
        while block := member.read(_BLOCK_BYTES):
            data += block
    return data

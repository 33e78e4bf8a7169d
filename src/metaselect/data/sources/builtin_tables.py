"""Read a built-in dataset as a table."""

import io
from dataclasses import replace

from metaselect.data.formats.frames import read_frame
from metaselect.data.formats.reading import read_stream, read_table
from metaselect.data.formats.text import read_text
from metaselect.data.sources.builtins import find_builtin
from metaselect.data.spec import DatasetSpec
from metaselect.data.table import RawTable


def read_builtin(name: str, spec: DatasetSpec) -> tuple[RawTable, DatasetSpec]:
    """Return the table, and the spec with the built-in's own options as its defaults."""
    builtin, source = find_builtin(name), f"built-in {name}"
    own = DatasetSpec(builtin=name, **builtin.options)
    if builtin.file and builtin.file.endswith(".xlsx"):
        table = replace(read_table(builtin.paths()[0], own), source=source)
    elif builtin.file:
        text = "\n".join(read_text(path, "utf-8") for path in builtin.paths())
        [table] = read_stream(io.StringIO(text), source, own)
    else:
        from sklearn import datasets

        bunch = getattr(datasets, f"load_{name}")(as_frame=True)
        frame = bunch.frame
        if builtin.task == "classification":
            frame = bunch.data.assign(**{"class": bunch.target_names.astype(str)[bunch.target]})
        table = read_frame(frame, source)
    merged = {
        "target": spec.target or own.target or list(table.columns)[-1],
        "ignore": [*(name for name in own.ignore if name != spec.target), *spec.ignore],
        "types": own.types | spec.types,
    }
    if not spec.task and spec.target in (None, own.target or list(table.columns)[-1]):
        merged["task"] = builtin.task
    return table, spec.model_copy(update=merged)

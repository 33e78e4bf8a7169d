"""Archives, JSON, Feather, Stata and SAS, and the formats that are not read."""

import bz2
import gzip
import io
import json
import lzma
import math
import pickle
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest

from metaselect.data.load import load_file, read_raw
from metaselect.data.new_rows.reading import read_chunks, read_rows
from metaselect.errors import InputError

TABLE = pd.DataFrame(
    {
        "size": [0.0, 1.5, np.nan, -2.25] * 10,
        "town": ["Köln", "Bonn", "Bonn", None] * 10,
        "kind": ["p", "q"] * 20,
    }
)
CSV = TABLE.to_csv(index=False).encode()


def written(write, **options):
    write(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def ibm_float(value):
    if math.isnan(value) or not value:
        return (b"." if value else b"").ljust(8, b"\0")
    exponent = math.floor(math.log(abs(value), 16)) + 1
    fraction = int(abs(value) / 16**exponent * 2**56)
    return bytes([(value < 0) << 7 | exponent + 64]) + fraction.to_bytes(7)


def transport_file(table):
    """Write the layout of SAS's technical note TS-140, with eight bytes to a cell."""

    def header(name, digits=""):
        return f"HEADER RECORD*******{name:8}HEADER RECORD!!!!!!!{digits:0<30}  ".encode()

    def padded(data):
        return data + b" " * (-len(data) % 80)

    def cell(value, is_number):
        return ibm_float(value) if is_number else value.encode().ljust(8)

    date, numeric = "01JAN20:00:00:00", [kind.kind == "f" for kind in table.dtypes]
    table = table.fillna(dict.fromkeys(table.columns[np.logical_not(numeric)], ""))
    names = b"".join(
        struct.pack(">4h8s", 2 - numeric[j], 0, 8, j + 1, name.encode().ljust(8)).ljust(140, b"\0")
        for j, name in enumerate(table)
    )
    rows = b"".join(b"".join(map(cell, row, numeric)) for row in table.to_numpy())
    return b"".join(
        [
            header("LIBRARY"),
            f"{'SAS     SAS     SASLIB  9.4':64}{date}{date:80}".encode(),
            header("MEMBER", "000000000000000001600000000140"),
            header("DSCRPTR"),
            f"{'SAS     DATA    SASDATA 9.4':64}{date}{date:80}".encode(),
            header("NAMESTR", f"{len(numeric):010}"),
            padded(names),
            header("OBS"),
            padded(rows),
        ]
    )


STATA = written(TABLE.fillna({"town": ""}).to_stata, write_index=False, version=118)
FILES = {
    "a.csv.bz2": bz2.compress(CSV),
    "a.csv.xz": lzma.compress(CSV),
    "a.zip": zipped({"d/a.csv": CSV, "__MACOSX/d/._a.csv": "x", "README.txt": "About"}),
    "parquet.zip": zipped({"a.parquet": TABLE.to_parquet()}),
    "records.json": TABLE.to_json(orient="records", indent=1).encode(),
    "columns.json": TABLE.to_json().encode(),
    "wrapped.json": TABLE.to_json(orient="table", index=False).encode(),
    "a.jsonl.gz": gzip.compress(TABLE.to_json(orient="records", lines=True).encode()),
    "lines.txt": TABLE.to_json(orient="records", lines=True).encode(),
    "a.feather": written(TABLE.to_feather),
    "a.dta": STATA,
    "a.dta.xz": lzma.compress(STATA),
    "a.xpt": transport_file(TABLE),
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_reads_like_a_csv_for_training_and_as_new_rows(write, name):
    plain, path = load_file(write(CSV)), write(FILES[name], name)
    dataset = load_file(path)
    pd.testing.assert_frame_equal(dataset.X, plain.X, check_exact=True)
    [rows] = read_chunks(path, plain.schema, labelled=True)
    pd.testing.assert_frame_equal(rows.X, plain.X, check_exact=True)
    assert dataset.y.tolist() == rows.y.tolist() == plain.y.tolist()
    assert rows.progress == 1


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("limit", "size"), [("MAX_BYTES", 300), ("MAX_ROWS", 39)])
def test_the_size_limits_hold_for_each_format(write, monkeypatch, name, limit, size):
    monkeypatch.setattr(f"metaselect.data.limits.{limit}", size)
    with pytest.raises(InputError, match=f"the limit of {size}"):
        load_file(write(FILES[name], name))


def test_a_feather_file_is_limited_by_its_unpacked_size(write, monkeypatch):
    content = written(pd.DataFrame({"a": ["x" * 1000] * 1000}).to_feather, compression="zstd")
    monkeypatch.setattr("metaselect.data.limits.MAX_BYTES", 10 * len(content))
    with pytest.raises(InputError, match="more than the limit"):
        read_raw(write(content, "a.feather"))


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_short_is_refused(write, name):
    with pytest.raises(InputError, match=r"cut short|not valid JSON"):
        load_file(write(FILES[name][: len(FILES[name]) // 2 + 3], name))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.sav", b"$FL2@(#)\0\xff", "is an SPSS file"),
        ("a.pkl.gz", gzip.compress(b"x"), "is a Python pickle"),
        ("a.csv", pickle.dumps([1]), "is a Python pickle"),
        ("a", b"SQLite format 3\0", "is an SQLite database"),
        ("a.zip", zipped({"a.pdf": "x"}), "is a PDF document"),
        ("a.zip", zipped({"a.csv": CSV, "b.csv": CSV}), "such as 'a.csv' and 'b.csv'"),
        ("a.csv", gzip.compress(CSV), "not text, but a .gz file"),
        ("a.sas7bdat", CSV, "is not a SAS file"),
        ("a.json", "[[1, 2], [3, 4]]", "record 1 is not an object"),
        ("a.json", TABLE.to_json(orient="split"), "is nested JSON"),
        ("a.jsonl", '{"a": 1}\n{"a": }\n', "line 2, character 7"),
        ("a.json", "[]", "is empty"),
    ],
    ids=range(12),
)
def test_what_is_not_read_is_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        load_file(write(content, name))


def test_nested_json_is_flattened_and_a_list_must_be_ignored(write):
    records = [{"at": {"x": n % 3}, "tags": ["a"], "kind": "pq"[n % 2]} for n in range(12)]
    for n in range(1, 9):
        records[n]["late"] = n % 4
    path = write(json.dumps(records), "a.json")
    with pytest.raises(InputError, match=r"'tags' holds list.*`ignore`"):
        load_file(path)
    dataset = load_file(path, ignore=["tags"])
    assert (list(dataset.X), dataset.target.name) == (["at.x", "late"], "kind")


def test_stata_labels_name_categories_but_leave_quantities_as_numbers(write):
    table = pd.DataFrame({"age": [20, 99, 41, 35], "twice": [1, 2, 2, 1], "kind": [0, 1, 0, 1]})
    labels = {"age": {99: "refused"}, "twice": {1: "x", 2: "x"}, "kind": {0: "no", 1: "yes"}}

    def saved(rows):
        return write(written(rows.to_stata, write_index=False, value_labels=labels), "a.dta")

    dataset = load_file(saved(pd.concat([table] * 5)))
    assert dataset.target.classes == ("no", "yes")
    assert dataset.X["age"].tolist()[:2] == [20, 99]
    assert "99 = refused" in " ".join(dataset.notes) and "labels repeat" in " ".join(dataset.notes)
    rows = read_rows(saved(table[1:2]), dataset.schema, labelled=True)
    assert (rows.X.iloc[0].tolist(), rows.y.tolist()) == ([99, 2], [1])


def test_an_extended_missing_code_of_stata_is_missing(write):
    table = pd.DataFrame({"n": np.array([5, 77, 6], "int8")})
    content = written(table.to_stata, write_index=False, version=118)
    dot_a = content.replace(bytes([5, 77, 6]), bytes([5, 102, 6]))
    np.testing.assert_equal(read_raw(write(dot_a, "a.dta"))["n"].tolist(), [5, np.nan, 6])

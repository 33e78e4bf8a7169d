import struct
import zipfile

import numpy as np
import pandas as pd
import pytest
from support.openml_server import to_arff
from support.reference import reference
from support.study import blobs

from metaselect.data.load import from_memory, load, load_file, read_raw
from metaselect.data.sources.listing import expand
from metaselect.data.spec import DatasetSpec, OpenMLSettings
from metaselect.errors import InputError

HEAD = "@relation r\n@attribute n numeric\n@attribute c {a,b}\n@attribute class {p,q}\n@data\n"
WILD = r"""% Données
@RELATION 'in the wild'
@ATTRIBUTE 'a count'	INTEGER [0,9] % A comment.
@attribute mark{'?', 'it\'s, ok',
   "50%"}
@attribute seen date "yyyy-MM-dd'T'HH:mm"
@attribute note string
@attribute class {NA, None}
@inputs all
@DATA
1, '?', 1970-01-02T12:00, 'x y', NA
% A comment.

?,'it\'s, ok',?,"z",None % A comment.
3,?,"1970-01-03T00:00",?,NA,{2}
{0 4, 1 "50%", 3 z, 4 None}
5	'?'	?	z	NA
"""


def test_arff_is_read_as_it_is_found_in_the_wild(write):
    dataset = load_file(write(WILD.encode("latin-1"), "wild.arff"), encoding="latin-1")
    expected = {
        "a count": [1, np.nan, 3, 4, 5],
        "mark": pd.Categorical(["?", "it's, ok", None, "50%", "?"]),
        "seen": [1.5, np.nan, 2, np.nan, np.nan],
        "note": pd.Categorical(["x y", "z", None, "z", "z"]),
    }
    pd.testing.assert_frame_equal(dataset.X, pd.DataFrame(expected))
    assert [dataset.target.classes[code] for code in dataset.y] == [
        "NA",
        "None",
        "NA",
        "None",
        "NA",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD, "no rows"),
        (HEAD.replace("@data", ""), "no @data line"),
        (HEAD.replace("numeric", "relational"), "line 2: cannot read"),
        (HEAD + "1,a,p\n2,b\n", "line 7 has 2 values for 3 attributes"),
        (HEAD + "1,a,p\n2,z,q\n", "line 7: 'z' does not fit the declaration of 'c'"),
        (HEAD + "1,a,p\nx,b,q\n", "line 7: 'x' in column 'n' is not a number"),
        (HEAD + "1,a,p\n{5 1}\n", "line 7 sets attribute 5"),
        (HEAD + "1,a,p\n{0 1, 2\n", "line 7 is not a whole sparse row"),
    ],
)
def test_broken_arff_gets_its_line(write, text, message):
    with pytest.raises(InputError, match=message):
        load_file(write(text, "a.arff"))


def test_an_arff_comment_needs_no_space_before_it(write):
    text = (
        "@relation r\n@attribute n numeric%size\n@attribute c {5%,b}%{old}\n"
        "@attribute class {p,q}\n@data%rows\n"
        "1,b,p%first, by hand\n2,5%,'q'%second\n{0 3, 1 b}%third\n"
    )
    dataset = load_file(write(text, "a.arff"))
    assert dataset.X.to_numpy().tolist() == [[1, "b"], [2, "5%"], [3, "b"]]
    assert dataset.y.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("pattern", "cell", "day"),
    [
        ("EEE, d MMM yyyy", "Fri, 2 Jan 1970", 1),
        ("EEEE MMMM d yy h:mm a", "Friday January 2 70 6:00 PM", 1.75),
        ("EEE MMM dd HH:mm:ss zzz yyyy", "Fri Jan 02 12:00:00 UTC 1970", 1.5),
        ("yyyy-DDD", "1970-032", 31),
        ("yyyy-MM-dd kk:mm", "1970-01-02 24:00", 1),
        ("yyyy-MM-dd kk:mm", "1970-01-02 06:00", 1.25),
    ],
)
def test_arff_dates_follow_javas_patterns(write, pattern, cell, day):
    text = HEAD.replace("numeric", f'date "{pattern}"') + f'"{cell}",a,p\n"{cell}",b,q\n'
    assert load_file(write(text, "a.arff")).X["n"].tolist() == [day, day]


def test_padding_counts_only_where_it_tells_declared_values_apart(write):
    text = HEAD.replace("{a,b}", "{'x','x '}").replace("{p,q}", "{' p',q}") + "1,x,p\n2,'x ','q '\n"
    dataset = load_file(write(text, "a.arff"))
    assert (dataset.X["c"].tolist(), dataset.target.classes) == (["x", "x "], ("p", "q"))


def test_a_class_in_a_ts_file_is_spelt_as_it_is_declared(write):
    text = "@classLabel true Walk run\n@data\n1,2:Walk\n3,4:walk\n5,6:RUN\n"
    assert load_file(write(text, "a.ts")).target.classes == ("Walk", "run")


SAVERS = {
    "a.csv": lambda table, path: table.to_csv(path),
    "a.tsv.gz": lambda table, path: table.to_csv(path, sep="\t", index=False),
    "a.xlsx": lambda table, path: table.to_excel(path, startrow=2, startcol=1),
    "a.parquet": lambda table, path: table.set_axis(table.index[::-1].tolist()).to_parquet(path),
    "a.arff": lambda table, path: path.write_text(to_arff(table.astype({"flag": str}))),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_same_dataset(tmp_path, name):
    table = blobs(0).assign(count=np.arange(60) % 7, flag=np.arange(60) % 5 == 0)
    table["fine"] = np.random.default_rng(0).normal(size=60).round(12)
    table["class"] = table.pop("class")
    expected = from_memory(table.drop(columns="class"), table["class"])
    SAVERS[name](table, tmp_path / name)
    dataset = load_file(tmp_path / name)
    pd.testing.assert_frame_equal(dataset.X, expected.X, check_exact=True)
    assert (dataset.target.classes, dataset.y.tolist()) == (
        expected.target.classes,
        expected.y.tolist(),
    )


def test_parquet_keeps_its_own_types(tmp_path):
    table = pd.DataFrame(
        {
            "code": pd.Categorical([1, 2]),
            "zip": ["007", "010"],
            "day": pd.to_datetime(["1970-01-02", None]),
            "lists": [[1], [2]],
            "class": [0, 1],
        }
    )
    table.to_parquet(path := tmp_path / "a.parquet")
    with pytest.raises(InputError, match=r"'lists' holds list.*`ignore`"):
        load_file(path)
    dataset = load_file(path, ignore=["lists"])
    assert dataset.X.iloc[0].tolist() == ["1", "007", 1.0]
    assert dataset.target.classes == ("0", "1")


def test_a_workbook_with_several_tables_needs_a_choice(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["a survey"]}).to_excel(book, sheet_name="Cover")
        blobs(0).to_excel(book, sheet_name="2023")
        blobs(0, 30).to_excel(book, sheet_name="2024")
    with pytest.raises(InputError, match="tables on '2023', '2024'"):
        load_file(path)
    assert len(load_file(path, worksheet=2024).y) == 30


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_truncated_binary_file_is_named(tmp_path, name):
    SAVERS[name](blobs(0), path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="cut short"):
        load_file(path)


def test_a_table_in_which_series_repeat_is_read_as_time_series(write):
    def frames(count):
        rows = (f"{s},{t},{s + t}.5,{'ab'[s % 2]}\n" for s in range(count) for t in (2, 0, 1))
        return "series,time,v,class\n" + "".join(rows)

    dataset = load_file(write(frames(4)), test_path=write(frames(2), "test.csv"))
    assert dataset.is_temporal and dataset.X["v"][1].tolist() == [1.5, 2.5, 3.5]
    assert dataset.splits[0].test.tolist() == [4, 5]
    assert any("Read as time series" in note for note in dataset.notes)
    assert not load_file(write(frames(4)), ignore=["series"]).is_temporal


def test_the_whole_corpus_loads_with_the_rows_that_it_holds():
    specs = expand([DatasetSpec(sheet=reference("corpus/datasets.tsv"))], OpenMLSettings())
    assert len(specs) == 108
    for spec in specs:
        with open(spec.path, encoding="latin-1") as file:  # noqa: PTH123
            rows = sum(1 for line in file if line.strip()[:1] not in "%@")
        # Bridges has two rows without a class.
        assert len(load(spec).y) == rows - 2 * spec.name.startswith("bridges"), spec.name


def test_a_table_without_a_class_can_be_read_whole():
    table = read_raw(reference("statlog/meta.arff"))
    assert table.shape == (528, 22)
    assert table["DS_Name"].nunique() == 22


def test_a_ts_file_may_declare_many_numbers_as_its_classes(write):
    labels = [str(n) for n in range(1, 53)]
    lines = [f"{n},1,2:{label}" for label in labels for n in range(2)]
    path = write("\n".join([f"@classLabel true {' '.join(labels)}", "@data", *lines]), "a.ts")
    assert load_file(path).target.classes == tuple(sorted(labels))


def test_a_binary_workbook_is_read(tmp_path):
    def record(kind, body=b""):
        head = [kind] if kind < 128 else [kind & 127 | 128, kind >> 7]
        return bytes([*head, len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    # The record numbers are those of Microsoft's [MS-XLSB].
    sheet = record(129) + record(148, struct.pack("<4I", 0, 2, 0, 1)) + record(145)
    for number, row in enumerate([("größe", "class"), (1.5, "p"), (2.5, "q")]):
        sheet += record(0, struct.pack("<I", number) + bytes(21))
        for column, cell in enumerate(row):
            kind, value = (6, wide(cell)) if type(cell) is str else (5, struct.pack("<d", cell))
            sheet += record(kind, struct.pack("<2I", column, 0) + value)
    listed = record(156, struct.pack("<2I", 0, 1) + wide("rId1") + wide("Data"))
    with zipfile.ZipFile(path := tmp_path / "book.xlsb", "w") as book:
        book.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))
        book.writestr("xl/workbook.bin", record(131) + listed + record(144) + record(132))
        book.writestr(
            "xl/_rels/workbook.bin.rels",
            '<Relationships><Relationship Id="rId1" Target="worksheets/sheet1.bin"/>'
            "</Relationships>",
        )
    dataset = load_file(path)
    assert dataset.X["größe"].tolist() == [1.5, 2.5] and dataset.target.classes == ("p", "q")

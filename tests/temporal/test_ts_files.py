import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from metaselect.data.series.ts_files import read_ts
from metaselect.errors import InputError

HEADER = "@classLabel true Up Down\n@data\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("ts") / "p.ts"

    def read(text):
        path.write_text(text, encoding="utf-8", newline="")
        return read_ts(path)

    return read


channel = st.lists(st.floats(allow_infinity=False), min_size=1, max_size=5)


@given(st.lists(st.tuples(channel, channel), min_size=1, max_size=4))
def test_values_survive_a_round_trip(read, series):
    lines = [":".join(",".join(map(repr, c)) for c in channels) + ":Up" for channels in series]
    found = read(HEADER + "\n".join(lines).replace("nan", "?"))
    for cells, channels in zip(found.X.to_numpy(), series, strict=True):
        for cell, values in zip(cells, channels, strict=True):
            assert_array_equal(cell, values)


def test_a_file_typed_on_windows_reads_the_same(read):
    found = read(
        "\ufeff# note\r\n@CLASSLABEL True Up Down\r\n\r\n@Data \r\n1, 2 : Up \r\n3,4:?\r\n"
    )
    assert [list(cell) for cell in found.X["dim_0"]] == [[1, 2], [3, 4]]
    assert list(found.labels) == ["Up", None]


def test_a_gzipped_file_reads_the_same(tmp_path):
    (tmp_path / "p.ts.gz").write_bytes(gzip.compress(f"{HEADER}1,2:Up".encode()))
    assert list(read_ts(tmp_path / "p.ts.gz").X.iat[0, 0]) == [1, 2]


@pytest.mark.parametrize("time", ["{}", "2024-03-01 10:00:0{}"])
def test_time_stamps_line_up_the_channels(read, time):
    a, b, c = (time.format(t) for t in (0, 1, 3))
    found = read(f"@timeStamps true\n{HEADER}({b},6),({a},5),({c},7):({b},?),({c},9):Down")
    assert_array_equal(found.X.at[0, "dim_0"], [5, 6, np.nan, 7])
    assert_array_equal(found.X.at[0, "dim_1"], [np.nan, np.nan, np.nan, 9])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER}1,2:Up\n1,x:Up", "line 4: 'x' is not a number"),
        (f"{HEADER}1,inf:Up", "line 3: a value is infinite"),
        (f"{HEADER}1,2:Up\n1:2:Up", "line 4: 2 channels"),
        (f"@dimensions 2\n{HEADER}1,2:Up", "line 4: 1 channel"),
        (f"{HEADER}1,2", "line 3: no class"),
        (f"{HEADER}1,2:Left", "line 3: the class 'Left' is not listed"),
        (f"@equalLength true\n@seriesLength 3\n{HEADER}1,2:Up", "line 5: 2 frames"),
        (f"@timeStamps true\n{HEADER}1,2:Up", r"line 4: .*\(time,value\)"),
        (f"@timeStamps true\n{HEADER}(0,1),(0,2):Up", "line 4: a time occurs twice"),
        (f"@timeStamps true\n{HEADER}(0,1):Up\n(x,2):Up", "line 5: cannot read the time"),
        ("@classLabel true Up\n1,2:Up", "line 2: expected a header"),
        ("@data\n1,2:1", "no @classLabel"),
        (HEADER, "has no series"),
    ],
)
def test_a_malformed_file_names_the_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)

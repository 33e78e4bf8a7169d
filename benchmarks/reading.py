"""Reading a file into a `Dataset`, against what a user would call instead.

    python benchmarks/reading.py [--megabytes 100]

The peers are pandas (`read_csv`, `read_parquet`, `read_excel`) and, for ARFF, SciPy and liac-arff.
All come with metaselect. Times are CPU seconds, the least of three runs.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pyarrow as pa
from common import cpu_seconds
from pyarrow import csv
from scipy.io.arff import loadarff

from metaselect.data.load import load_file

FRESH = """
import sys, time
import pandas
from metaselect.data.load import load_file
load_file(sys.argv[3])
peak = lambda: int(next(l for l in open("/proc/self/status") if "VmHWM" in l).split()[1])
before, start = peak(), time.process_time()
{"pandas": pandas.read_csv, "ours": load_file}[sys.argv[1]](sys.argv[2])
print(time.process_time() - start, (peak() - before) / 1000)
"""


def table(rows, numeric, nominal=0, gaps=0.0):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(rows, numeric)).round(6)
    numbers[rng.random(numbers.shape) < gaps] = np.nan
    columns = {f"n{j}": numbers[:, j] for j in range(numeric)}
    for j, levels in enumerate([*rng.integers(2, 40, nominal), 3]):
        names = [f"level_{level}" for level in range(levels)]
        columns[f"c{j}"] = pd.Categorical.from_codes(rng.integers(levels, size=rows), names)
    return pd.DataFrame(columns)


def write_csv(frame, path):
    options = csv.WriteOptions(quoting_style="none")
    csv.write_csv(pa.Table.from_pandas(frame), path, options)
    return path


def write_arff(frame, path):
    declared = [
        f"@attribute {name} "
        + ("numeric" if column.dtype.kind == "f" else "{" + ",".join(column.cat.categories) + "}")
        for name, column in frame.items()
    ]
    rows = frame.to_csv(header=False, index=False, na_rep="?")
    path.write_text("\n".join(["@relation r", *declared, "@data", rows]))
    return path


def liac(path):
    with path.open() as file:
        return arff.load(file)


def compare(label, path, peers):
    ours, _ = cpu_seconds(lambda: load_file(path), 3)
    times = {name: cpu_seconds(lambda read=read: read(path), 3)[0] for name, read in peers.items()}
    best = min(times, key=times.get)
    size = path.stat().st_size / 1e6
    print(
        f"| {label} | {size:.2f} | {ours:.3f} | {times[best]:.3f} ({best}) "
        f"| {times[best] / ours:.2f} |",
        flush=True,
    )


def in_new_process(reader, path, warm_up):
    """CPU seconds and added peak memory, once the libraries are loaded."""
    command = [sys.executable, "-c", FRESH, reader, path, warm_up]
    runs = (tuple(map(float, subprocess.check_output(command).split())) for _ in range(3))
    return "{:.3f} s, {:.0f} MB".format(*min(runs))


def main(folder, megabytes):
    rows = megabytes * 5000
    pandas = {"pandas": pd.read_csv}
    mixed = table(rows, 14, 7, gaps=0.02)
    small = write_csv(mixed[:1000], folder / "small.csv")
    tenth = write_csv(mixed[: rows // 10], folder / "tenth.csv")
    large = write_csv(mixed, folder / "mixed.csv")
    print("| File | MB | metaselect | Fastest peer | Speed-up |\n|---|---|---|---|---|")
    compare("CSV, mixed, 1,000 rows", small, pandas)
    compare("CSV, mixed, a tenth", tenth, pandas)
    compare("CSV, mixed", large, pandas)
    compare("CSV, numeric", write_csv(table(rows, 21), folder / "numeric.csv"), pandas)
    compare("CSV, 10,000 columns", write_csv(table(200, 10_000), folder / "wide.csv"), pandas)
    spaced = folder / "spaced.csv"
    spaced.write_bytes(tenth.read_bytes().replace(b"\n", b"\n\n"))
    compare("CSV, a blank line after each row", spaced, pandas)
    part = mixed[: rows // 10]
    compare("ARFF", write_arff(part, folder / "a.arff"), {"SciPy": loadarff, "liac-arff": liac})
    mixed.to_parquet(folder / "a.parquet")
    compare("Parquet", folder / "a.parquet", {"pandas": pd.read_parquet})
    mixed[:5000].to_excel(folder / "a.xlsx", index=False)
    calamine = {"pandas with calamine": lambda path: pd.read_excel(path, engine="calamine")}
    compare("xlsx", folder / "a.xlsx", calamine)
    if sys.platform == "linux":
        print("\n| In a new process | metaselect | pandas |\n|---|---|---|")
        for label, path in (("CSV, mixed, a tenth", tenth), ("CSV, mixed", large)):
            ours, theirs = (in_new_process(reader, path, small) for reader in ("ours", "pandas"))
            print(f"| {label} | {ours} | {theirs} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=100)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args().megabytes)

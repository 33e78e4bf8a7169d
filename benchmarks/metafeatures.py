"""Meta-features beside pymfe, which the test extra installs. Needs the reference data.

Each figure comes from a new process: CPU time after a warm-up on a small table, which leaves out
imports and compilation on both sides, and the whole process's peak memory.
"""

import importlib
import multiprocessing
import resource
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor

from common import DATA, cpu_seconds

from metaselect.data.load import load_file
from metaselect.metafeatures.extract import extract
from metaselect.metafeatures.groups import GROUPS
from metaselect.metafeatures.measure import Undefined
from metaselect.metafeatures.table import MeasuredTable

DEFAULT_GROUPS = ["general", "statistical", "information", "landmarking", "model"]
NEIGHBOURS = ["N1", "N2", "N3"]
WARM_UP = "corpus/iris.arff"


def pymfe_default(dataset):
    from pymfe.mfe import MFE

    return MFE(random_state=0).fit(dataset.X.to_numpy(), dataset.y).extract()[0]


def pymfe_neighbours(dataset):
    from pymfe.mfe import MFE

    # By default it also prepares a graph that these three do not use, and is slower.
    extractor = MFE("complexity", ["n1", "n2", "n3"])
    return extractor.fit(dataset.X.to_numpy(), dataset.y, precomp_groups="norm_dist_mat").extract()


def our_measures(dataset, groups, names):
    table, values = MeasuredTable(dataset), {}
    for group in groups:
        measures = importlib.import_module(GROUPS[group]).MEASURES
        for name in measures.keys() & names:
            try:
                values[name] = measures[name](table)
            except Undefined:
                values[name] = None
    assert len(values) == len(names)


def in_this_process(function, file, *arguments):
    warnings.simplefilter("ignore")
    function(load_file(DATA / WARM_UP), *arguments)
    dataset = load_file(DATA / file)
    seconds, result = cpu_seconds(lambda: function(dataset, *arguments))
    if seconds < 1:
        seconds, _ = cpu_seconds(lambda: function(dataset, *arguments), repeats=3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e6), result


def run(function, file, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(in_this_process, function, file, *arguments).result()


def default_set():
    print(
        "| MeasuredTable | pymfe | The same 111 values | Ratio | Those five groups, whole | Ratio |"
    )
    for name in ("iris", "sonar", "vehicle", "segment", "spambase", "letter"):
        file = f"corpus/{name}.arff"
        theirs, _, names = run(pymfe_default, file)
        same, _, _ = run(our_measures, file, DEFAULT_GROUPS, names)
        whole, _, _ = run(extract, file, DEFAULT_GROUPS)
        ours = " | ".join(f"{seconds:.3f} s | {theirs / seconds:.1f}" for seconds in (same, whole))
        print(f"| {name} | {theirs:.2f} s | {ours} |", flush=True)


def neighbours():
    print("| MeasuredTable | pymfe | N1 to N3 | Ratio |")
    for name in ("vehicle", "spambase", "optdigits", "letter"):
        file = f"corpus/{name}.arff"
        seconds, peak, _ = run(our_measures, file, ["neighbourhood"], NEIGHBOURS)
        theirs, ratio = "not run", ""  # It holds several n-by-n matrices.
        if name != "letter":
            their_seconds, their_peak, _ = run(pymfe_neighbours, file)
            theirs = f"{their_seconds:.2f} s, {their_peak:.2f} GB"
            ratio = f"{their_seconds / seconds:.0f}"
        print(f"| {name} | {theirs} | {seconds:.3f} s, {peak:.2f} GB | {ratio} |", flush=True)


def scale():
    print("| MeasuredTable | All groups | Peak memory |")
    for file in ("corpus/letter.arff", "skin-segmentation.arff", "wide/coepra-001-train.csv"):
        seconds, peak, _ = run(extract, file, list(GROUPS))
        print(f"| {file} | {seconds:.1f} s | {peak:.2f} GB |", flush=True)


if __name__ == "__main__":
    for table in (default_set, neighbours, scale):
        if table.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            table()
            print()

"""What `--report`, and the importance that every verification measures, add to `--verify`.

python benchmarks/report.py [TABLE ...]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import DATA

TABLES = {
    "credit-g": "corpus/credit-g.arff",
    "letter": "corpus/letter.arff",
    "CoEPrA": "wide/coepra-001-train.csv",
}
REPEATS = 2
# The command as it is, except that it first prints the seconds that importance took.
TIMED = """
import sys, time
from metaselect.advice.explanation import importance
from metaselect.cli.main import main

def timed(*arguments, measure=importance.of_blend):
    start = time.perf_counter()
    found = measure(*arguments)
    print(time.perf_counter() - start)
    return found

importance.of_blend = timed
sys.exit(main(sys.argv[1:]))
"""


def run(*arguments):
    """The command's wall time, and that of its importance."""
    start = time.perf_counter()
    command = [sys.executable, "-c", TIMED, "recommend", "--verify", *arguments]
    printed = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    return time.perf_counter() - start, float(printed.split()[0])


if __name__ == "__main__":
    print("| Table | `--verify`, s | Of which importance | With `--report`, s | Added |")
    print("|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or TABLES:
            file, page = DATA / TABLES[name], Path(folder) / "page.html"
            runs = [(run(file), run(file, "--report", page)) for _ in range(REPEATS)]
            (plain, importance), (reported, _) = map(min, zip(*runs, strict=True))
            cells = f"{plain:.2f} | {importance / plain:.0%} | {reported:.2f}"
            print(f"| {name} | {cells} | {reported / plain - 1:.0%} |", flush=True)

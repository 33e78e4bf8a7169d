"""Write the sheet of a folder of UCR/UEA problems, for scripts/rebuild_knowledge.py.

    python scripts/series_sheet.py SERIES OUTPUT
    python scripts/rebuild_knowledge.py OUTPUT/datasets.tsv --study series

The sheet lists each problem's training file alone, so that nothing is learnt from a test series.
"""

import argparse
import shutil
from pathlib import Path

import pandas as pd

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("series", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    paths = sorted(args.series.resolve().glob("*_TRAIN.ts*"))
    if not paths:
        parser.error(f"{args.series} has no file such as GunPoint_TRAIN.ts.")
    names = [path.name.partition("_TRAIN")[0] for path in paths]
    args.output.mkdir(parents=True, exist_ok=True)
    sheet = pd.DataFrame({"name": names, "family": names, "path": paths})
    sheet.to_csv(args.output / "datasets.tsv", sep="\t", index=False)
    credits = args.series / "sources.tsv"
    if credits.exists() and not args.output.samefile(args.series):
        shutil.copyfile(credits, args.output / credits.name)

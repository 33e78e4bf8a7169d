import re

import pandas as pd
import pytest
from support.reference import reference
from support.study import StudyFolder

KEYS = {"algorithm": "method", "loss": "metric_error", "seconds": "time_train_s"}


def test_a_published_long_table_gets_the_report_with_the_mean_ranks_of_pandas(tmp_path):
    file = reference("tabarena/results.csv")
    study = StudyFolder(tmp_path, imported_table={"long": str(file), **KEYS}, focus="CAT (tuned)")
    study.run(target="all")
    runs = pd.read_csv(file)
    ranks = runs.groupby("dataset")["metric_error"].rank().groupby(runs["method"]).mean()
    table = study.table("tables/algorithms.csv").set_index("algorithm")
    assert table["mean_rank"].to_dict() == pytest.approx(ranks.to_dict())
    assert len(study.table("focus.csv")) == len(ranks) - 1
    page = (study.results / "report.html").read_text(encoding="utf-8")
    assert 'id="figure-ranks"' in page
    assert 'id="figure-error_against_time"' in page
    assert "give the imported table a `features` file" in page
    assert not re.search(r">[^<]*\b(nan|None|applicable)\b", page)

"""The report ranks the algorithms at each size, and draws their curves."""

import json
from unittest.mock import patch

import numpy as np
import pandas as pd

from metaselect.report.exhibits import Exhibits
from metaselect.report.results import Results
from metaselect.report.sections import learning_curves
from metaselect.results.folder import ResultsFolder
from metaselect.tables import read_csv, write_csv

POINTS = [
    *(("large", "simple", rows, loss) for rows, loss in {10: 4, 100: 3, 900: 3}.items()),
    *(("large", "deep", rows, loss) for rows, loss in {10: 6, 100: np.nan, 900: 1}.items()),
    *(("small", "simple", rows, loss) for rows, loss in {10: 8, 50: 7}.items()),
    *(("small", "deep", rows, loss) for rows, loss in {10: 9, 50: 5}.items()),
]


def build(folder, points, task="classification", **config):
    table = pd.DataFrame(points, columns=["dataset", "algorithm", "rows", "loss"])
    write_csv(table, folder / "learning_curves.csv")
    write_csv(table.assign(relative_loss=1), folder / "errors.csv")
    datasets = pd.DataFrame({"dataset": ["large", "small"], "task": task, "scale": [2, 1]})
    write_csv(datasets.assign(costs=False), folder / "datasets.csv")
    (folder / "provenance.json").write_text(json.dumps({"format": 3, "config": config}))
    results = Results(ResultsFolder(folder))
    plot = learning_curves.plot_learning_curves
    with patch.object(learning_curves, "plot_learning_curves", wraps=plot) as drawing:
        facts = learning_curves.build(results, Exhibits(results.folder))
    return facts, drawing.call_args and drawing.call_args.args[0]


def test_each_size_is_ranked_and_a_curve_averages_the_same_datasets_throughout(tmp_path):
    facts, curves = build(tmp_path, POINTS)
    assert facts.leaders[0] == ("10 rows", 2, ["simple"])
    assert facts.leaders[-1] == ("all rows", 2, ["deep"])
    table = read_csv(tmp_path / "tables/learning_curve_ranks.csv").set_index("algorithm")
    assert table["10 rows"].to_dict() == {"deep": 2, "simple": 1}
    np.testing.assert_allclose(curves.columns, [10, 100, 900])
    np.testing.assert_allclose(curves, [[6, np.nan, 1], [4, 3, 3]])


def test_numbers_are_compared_over_their_scale_and_the_focus_comes_first(tmp_path):
    _, curves = build(tmp_path, POINTS, "regression", focus=["simple"])
    np.testing.assert_allclose(curves.iloc[0], [2, 1.5, 1.5])


def test_the_full_size_alone_leaves_no_figure_or_table(tmp_path):
    build(tmp_path, POINTS)
    facts, _ = build(tmp_path, [point for point in POINTS if point[2] in (50, 900)])
    assert facts.is_wanted
    assert not [*facts.leaders, *tmp_path.glob("figures/*"), *tmp_path.glob("tables/*")]

"""Python has all that the command has."""

import argparse
import html
import inspect
import json
import re
import subprocess
import sys
from dataclasses import fields
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import metaselect
from metaselect import InputError, classifiers
from metaselect.advice.options import Options
from metaselect.api import options
from metaselect.api.request import Request
from metaselect.cli.recommend import add_arguments
from metaselect.data.spec import DatasetSpec

pytestmark = pytest.mark.filterwarnings("ignore::metaselect.DataWarning")

QUICK = {"algorithms": ["LogDisc"], "n_jobs": 1}
FLAGS = "--algorithms", "LogDisc", "--jobs", "1"


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 160))
    kind = np.where(a + random.normal(size=160) > 0.5, 10, 2)
    return pd.DataFrame({"a": a, "kind": kind, "b": b, "town": random.choice(["x", "<y>"], 160)})


@pytest.fixture(scope="module")
def folder(rows, tmp_path_factory):
    rows.to_csv((folder := tmp_path_factory.mktemp("python")) / "rows.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def advice(rows, folder):
    files = {"save": str(folder / "m.model"), "report": str(folder / "page.html")}
    keys = {"target": "kind", "ignore": "b", "types": {"town": "nominal"}, "top": 0.2}
    return metaselect.recommend(rows[:100], test=rows[100:], **keys, **files, **QUICK)


def test_every_flag_is_a_keyword():
    add_arguments(parser := argparse.ArgumentParser())
    flags = set(re.findall(r"\[--([\w-]+)", parser.format_usage())) - {"json"}
    keywords = inspect.signature(metaselect.recommend).parameters
    assert len(flags) > 30 and {flag.replace("-", "_") for flag in flags} <= set(keywords)
    assert [name for name in options.OPTIONS if name not in metaselect.recommend.__doc__] == []


def test_every_option_reaches_the_advice_or_the_dataset():
    defaults = {each.name: each.default for each in fields(Options) if each.name != "needs_model"}
    assert {k: o.default for k, o in (options.ADVICE | options.OPERATING_POINT).items()} == defaults
    assert set(options.DATASET | options.READING) <= set(DatasetSpec.model_fields)


def test_help_imports_no_numerical_library():
    code = "import sys, metaselect.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_path_a_table_and_arrays_print_as_the_command_does(rows, folder, command):
    printed = command("recommend", folder / "rows.csv", "--target", "kind", *FLAGS)[1]
    for advice in (
        metaselect.recommend(str(folder / "rows.csv"), target="kind", **QUICK),
        metaselect.recommend(pl.from_pandas(rows), target="kind", **QUICK),
        metaselect.recommend(rows.drop(columns="kind"), rows["kind"], **QUICK),
    ):
        assert f"{advice}\n" == printed
    assert "LogDisc" in advice._repr_html_()


def test_a_table_is_tested_saved_and_reported(advice, folder):
    model = metaselect.load_model(folder / "m.model")
    assert (advice.split["kind"], list(model.schema.names)) == ("test", ["a", "town"])
    assert 0 < model.threshold == advice.threshold < 1
    assert (folder / "page.html").read_text(encoding="utf-8") == advice.page


def test_a_notebook_gets_the_page_inside_a_frame(advice):
    [inside] = re.fullmatch(
        r'<iframe sandbox[^<]* srcdoc="([^"<]*)"[^<]*</iframe>', advice._repr_html_()
    ).groups()
    assert html.unescape(inside).endswith(advice.page.partition("<head>")[2])


def test_a_threshold_overrules_the_saved_one(advice, rows, folder, command):
    model = advice.model
    assert model.classes_.tolist() == [2, 10]
    flagged = model.predict_proba(rows)[:, 1] >= 0.1
    assert flagged.sum() > (model.predict(rows)["predicted"] == 10).sum()
    assert (model.predict(rows, threshold=0.1)["predicted"] == 10).tolist() == flagged.tolist()
    assert model.score(rows, threshold=0.1).confusion["10"].sum() == flagged.sum()
    files = folder / "m.model", folder / "rows.csv", "--threshold", "0.1"
    assert command("predict", *files)[1].count("\n10,") == flagged.sum()
    confusion = json.loads(command("score", *files, "--json")[1])["confusion"]
    assert sum(row["10"] for row in confusion.values()) == flagged.sum()


def test_a_metric_is_imported_from_the_current_folder(folder, command, monkeypatch):
    (folder / "MyLosses.py").write_text("def Misses(y, y_pred):\n    return (y != y_pred).mean()\n")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    flags = "--target", "kind", "--metric", "MyLosses.Misses", "--verify", "--json", *FLAGS
    assert "Misses" in json.loads(command("recommend", "rows.csv", *flags)[1])["expected"]


def test_sparse_matrices_give_what_dense_ones_do(rows):
    X, y = rows[["a", "b"]].clip(lower=0).to_numpy(), rows["kind"].to_numpy()
    thin = sparse.csr_array(X)
    dense = metaselect.MetaSelectClassifier(verify=False, **QUICK).fit(X, y).predict_proba(X)
    fitted = metaselect.MetaSelectClassifier(verify=False, **QUICK).fit(thin, y)
    np.testing.assert_allclose(fitted.predict_proba(thin), dense)
    np.testing.assert_allclose(fitted.model_.predict_proba(thin), dense)
    advice = metaselect.recommend(thin[:100], y[:100], test=(thin[100:], y[100:]), **QUICK)
    assert advice.expected["auroc"]["value"] > 0.6
    huge = sparse.coo_array((100_000, 50_000))
    for call in (metaselect.recommend, fitted.fit):
        with pytest.raises(InputError, match="more cells than the limit"):
            call(huge, np.arange(100_000) % 2)


def test_a_selector_takes_weights_and_an_operating_point(rows):
    X, y = rows[["a", "b"]], rows["kind"]
    selector = metaselect.MetaSelectClassifier(threshold=0.2, **QUICK)
    plain = selector.fit(X, y).predict_proba(X)[:, 1]
    assert (selector.predict(X) == 10).tolist() == (plain >= 0.2).tolist()
    selector.fit(X, y, sample_weight=np.where(y == 10, 9.0, 1.0))
    assert selector.predict_proba(X)[:, 1].mean() > plain.mean() + 0.15
    assert selector.advice_._repr_html_().startswith("<pre>")


def test_a_table_of_frames_is_read_as_series():
    frames = pd.DataFrame({"id": np.arange(20).repeat(9), "level": np.sin(np.arange(180))})
    advice = metaselect.recommend(frames.assign(kind=frames["id"] % 2), target="kind", series="id")
    assert advice.dataset.is_temporal and len(advice.dataset.y) == 20


def test_a_budget_counts_from_the_call(rows):
    assert 0 < Request(rows, None, {"budget": 60}).clock.left <= 60


def test_a_mistaken_call_names_its_fix(rows):
    with pytest.raises(TypeError, match="Did you mean 'ignore'"):
        metaselect.recommend(rows, ignored=["a"])
    with pytest.raises(InputError, match="Did you mean 'kind'"):
        metaselect.recommend(rows, target="Kind")
    with pytest.raises(InputError, match="Name a column with `target`"):
        metaselect.recommend(rows, "kind")
    with pytest.raises(InputError, match="Give y"):
        metaselect.recommend(np.ones((9, 2)))


@pytest.mark.parametrize("name", ["NaiveBayes", "PenalisedLogistic"])
def test_an_estimator_takes_polars_strings_as_it_takes_those_of_pandas(rows, name):
    X, y, estimator = rows[["a", "town"]], rows["kind"], getattr(classifiers, name)
    if "random_state" in estimator().get_params():
        estimator = partial(estimator, random_state=0)
    polars = pl.from_pandas(X)
    np.testing.assert_allclose(
        estimator().fit(polars, y).predict_proba(polars), estimator().fit(X, y).predict_proba(X)
    )


def test_weights_beside_a_file_must_name_a_column(tmp_path):
    with pytest.raises(InputError, match="`weight` must be the name of one of its columns"):
        metaselect.recommend(tmp_path / "rows.csv", sample_weight=[1, 2])

import re
import shutil
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from support.pages import words

from metaselect.base import canvas
from metaselect.errors import InputError
from metaselect.report.latex import escape
from metaselect.report.study_page import write_report
from metaselect.tables import read_csv, write_csv


def section(folder, anchor):
    return words(folder / "report.html", anchor)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def svg_texts(path):
    return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]


def test_the_findings_state_what_was_planted(made, tmp_path):
    losses = made.losses(25, 5)
    losses["algorithm-1"] -= 0.05  # As good as the first, and it suits one dataset more.
    losses.iloc[3, 4] = np.nan
    made.study(tmp_path, losses, ["nearest"])
    before, written = files(tmp_path), write_report(tmp_path)
    assert set(written) == files(tmp_path).keys() - before.keys()
    findings = section(tmp_path, "findings")
    assert "algorithm-1 ranks first" in findings
    assert "significantly better than 3 of the other 4" in findings
    assert "not shown to be better than algorithm-0." in findings
    assert "Choosing an algorithm for each dataset pays" in findings
    assert "2 clusters, which line up with the winners" in findings
    assert "1 of 125 runs gave no result" in findings
    assert "algorithm-4failedno <memory> leftdataset-3" in section(tmp_path, "failures")
    assert "numpy 9.8.7" in section(tmp_path, "provenance")
    diagram = (tmp_path / "figures/critical_difference.svg").read_text()
    assert re.findall(r'id="bar-\d+"', diagram) == ['id="bar-0"']


def test_a_gain_that_shuffled_meta_features_match_is_not_put_down_to_them(made, tmp_path):
    selection = made.study(tmp_path, made.losses(12, 5), ["nearest"]) / "selection.csv"
    write_csv(read_csv(selection).assign(p_value=0.5), selection)
    write_report(tmp_path)
    assert "not clearly because of the meta-features" in section(tmp_path, "findings")


def test_noise_yields_no_finding(made, tmp_path):
    losses = made.losses(16, 4)
    losses[:] = np.random.default_rng(0).random(losses.shape)
    write_report(made.study(tmp_path, losses, ["nearest"], focus=["algorithm-0"]))
    findings = section(tmp_path, "findings")
    assert "not shown to differ from any of its 3 rivals" in findings
    assert "No measure is shown to tell" in findings
    assert "The order could be chance" in findings
    assert "is not shown to pay" in findings
    assert "not shown to line up" in findings


@pytest.mark.parametrize(
    ("datasets", "algorithms", "fill", "expected"),
    [
        (1, 1, None, "nothing to compare"),
        (6, 1, None, "nothing to compare"),
        (1, 3, None, "algorithm-1 did best"),
        (3, 3, None, "would take at least 7 datasets"),
        (6, 3, 0.0, "No algorithm ranks above another"),
        (2, 2, np.nan, "No run gave a result"),
    ],
)
def test_a_thin_study_says_what_it_can(made, tmp_path, datasets, algorithms, fill, expected):
    losses = made.losses(datasets, algorithms)
    if fill is not None:
        losses[:] = fill
    write_report(made.study(tmp_path, losses, ["nearest"], focus=["algorithm-0"]))
    assert expected in section(tmp_path, "findings")
    assert not re.search(r"\b(nan|None|inf)\b", section(tmp_path, "findings"))


def test_an_imported_table_needs_no_times(made, tmp_path):
    errors = read_csv(made.study(tmp_path / "study", made.losses(3, 3)) / "errors.csv")
    kept = ["dataset", "algorithm", "status", "reason", "loss", "norm_error", "applicable"]
    write_csv(errors[kept], tmp_path / "errors.csv")
    names = {path.name for path in write_report(tmp_path)}
    assert {"norm_error.svg", "critical_difference.svg", "algorithms.tex"} <= names
    assert "error_against_time.svg" not in names


def test_a_smaller_study_leaves_no_figure_or_table_of_the_last(made, awkward_report, tmp_path):
    folder = shutil.copytree(awkward_report, tmp_path / "results")
    (folder / "figures/mine.svg").touch()
    written = write_report(made.study(folder, made.losses(1, 1)))
    left = {*folder.glob("figures/*"), *folder.glob("tables/*"), folder / "report.html"}
    assert left - set(written) == {folder / "figures/mine.svg"}


def test_the_same_results_give_the_same_bytes_under_any_matplotlibrc(awkward_report, tmp_path):
    folder = shutil.copytree(awkward_report, tmp_path / "results")
    before = files(folder)
    with mpl.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        write_report(folder)
    assert files(folder) == before


def test_every_table_is_also_a_csv_file_and_every_figure_a_pdf(awkward_report):
    page = (awkward_report / "report.html").read_text(encoding="utf-8")
    assert page.count("<table") == len(list(awkward_report.glob("tables/*.csv")))
    for figure in awkward_report.glob("figures/*.svg"):
        pdf = figure.with_suffix(".pdf").read_bytes()
        assert pdf.startswith(b"%PDF")
        assert b"/Type3" not in pdf
    means = read_csv(awkward_report / "errors.csv").groupby("algorithm")["loss"].mean()
    table = read_csv(awkward_report / "tables/algorithms.csv").set_index("algorithm")
    assert table["mean_loss"].to_dict() == pytest.approx(means.to_dict(), abs=1e-12)


def test_the_findings_lead_with_the_focus_and_say_where_it_wins(made, tmp_path):
    write_report(made.study(tmp_path, made.losses(20, 5), focus=["algorithm-0"]))
    findings = section(tmp_path, "findings")
    assert findings.startswith("Findings algorithm-0 is significantly better than 3 of its 4")
    assert "It beats algorithm-2, algorithm-3 and algorithm-4. It does best where" in findings
    assert "wins or ties on 10 of 10 datasets" in findings
    rows = read_csv(tmp_path / "focus.csv").set_index("against")
    assert rows.loc["algorithm-4", ["wins", "ties", "losses"]].tolist() == [20, 0, 0]
    assert rows["verdict"].tolist() == ["undecided", "better", "better", "better"]


def test_missing_runs_give_no_first_place_unremarked(made, tmp_path):
    losses = made.losses(4, 6)
    losses[:] = [[np.nan, 1, 2, 3, 4, 5]] * 3 + [[np.nan, 2, 1, 3, 4, 5]]
    for duel in "abcd":
        losses.loc[duel] = [1, *[np.nan] * 4, 2]
    write_report(made.study(tmp_path, losses.iloc[:-1]))
    findings = section(tmp_path, "findings")
    assert "algorithm-1 ranks first" in findings
    assert "algorithm-0 ran on too few datasets to be given a place" in findings
    write_report(made.study(tmp_path, losses))
    assert "allowing for them, algorithm-1 is first" in section(tmp_path, "findings")


def test_the_portfolio_is_told_by_geometric_means_over_the_datasets(made, tmp_path):
    made.study(tmp_path, made.losses(2, 3))
    (tmp_path / "portfolio.csv").write_text("position,algorithm,gain,seconds\n1,b,,1\n2,a,0.1,2\n")
    (tmp_path / "portfolio_evaluation.csv").write_text(
        "dataset,order,members,relative_log_loss,time_share\n"
        "x,fixed,1,1.2,0.1\nx,fixed,3,0.81,0.2\nx,all,4,0.5,1\n"
        "y,fixed,1,1.2,0.1\ny,fixed,3,1,0.4\ny,all,3,1.28,1\n"
    )
    assert tmp_path / "figures/portfolio.pdf" in write_report(tmp_path)
    words = section(tmp_path, "portfolio")
    assert "start with b and a:" in words
    assert "first 3 takes 30% of the time of running everything, and its log-loss is 10.0%" in words
    assert "A blend of all is 20.0% below" in words


def test_datasets_without_plain_random_folds_are_marked_with_the_reason(made, tmp_path):
    made.study(tmp_path, made.losses(3, 3))
    reason, caveat = "Rows that share '<$shop$> 5%' share a fold.", "Half of the rows are copies."
    datasets = read_csv(tmp_path / "datasets.csv").assign(
        split=["group", "random", "random"],
        split_reason=[reason, "Folds are random.", "Folds are random."],
        split_caveat=["", caveat, ""],
    )
    write_csv(datasets, tmp_path / "datasets.csv")
    write_report(tmp_path)
    findings = section(tmp_path, "findings")
    assert "1 dataset (†) was not split into random folds" in findings
    assert "1 dataset (‡) has random folds that may flatter" in findings
    assert f"dataset-0{reason}" in findings
    assert f"dataset-1{caveat}" in findings

    figure = " ".join(svg_texts(tmp_path / "figures/norm_error.svg"))
    parts = "dataset-0†", "dataset-1‡", f"dataset-0: {reason}", f"dataset-1: {caveat}"
    for text in (figure, section(tmp_path, "heat-map"), section(tmp_path, "provenance")):
        assert all(part in text for part in parts)
        assert not re.search("dataset-2[†‡:]", text)
    for name in ("losses", "datasets"):
        assert all(escape(part) in (tmp_path / f"tables/{name}.tex").read_text() for part in parts)
    for name in ("losses", "norm_error"):
        notes = read_csv(tmp_path / f"tables/{name}.csv").set_index("dataset")["split_note"]
        assert notes.dropna().to_dict() == {"dataset-0": reason, "dataset-1": caveat}


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(InputError, match="Run the study first"):
        write_report(tmp_path)


def test_the_report_draws_the_centroids_and_removes_them_with_the_clusters(made, tmp_path):
    made.study(tmp_path, made.losses(10, 3))
    assert not (tmp_path / "figures").exists()
    figure = tmp_path / "figures/cluster_centroids.svg"
    assert figure in write_report(tmp_path)
    sizes = read_csv(tmp_path / "clusters.csv")["cluster"].value_counts()
    assert {f"Cluster {n} ({size})" for n, size in sizes.items()} <= set(svg_texts(figure))

    write_report(made.study(tmp_path, made.losses(3, 3)))
    assert not list(figure.parent.glob("cluster_centroids.*"))


def test_names_stay_text_in_the_figures(made, awkward_report):
    figures = awkward_report / "figures"
    assert {canvas.label(name) for name in made.awkward} <= set(
        svg_texts(figures / "norm_error.svg")
    )
    assert made.awkward[2] in svg_texts(figures / "cluster_centroids.svg")
    assert "_hidden" in svg_texts(figures / "loss_against_budget.svg")


def test_any_script_and_control_characters_give_a_sound_figure(tmp_path):
    with canvas.figure(tmp_path / "a.svg", 1, 1) as axes:
        canvas.name_rows(axes, ["数据", "a\x01\nb"])
    assert {"数据", "a  b"} <= set(svg_texts(tmp_path / "a.svg"))

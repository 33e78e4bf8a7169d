import json

import numpy as np
import pandas as pd
import pytest
from support.pages import words

from metaselect.metalearning.selection.outputs import write_selection
from metaselect.metalearning.settings import MetaEvaluation, MetaLearnerSpec
from metaselect.metalearning.table import read_results
from metaselect.report.exhibits import Exhibits
from metaselect.report.focus import against_each_by_family
from metaselect.report.study_page import write_report
from metaselect.study.jobs.select import NO_GAIN, summary
from metaselect.tables import read_csv, write_csv

LEARNERS = [
    {"name": "mine", "estimator": "nearest", "measures": ["own"]},
    {"name": "blind", "estimator": "average_rank"},
]


@pytest.fixture
def reported(made, tmp_path, monkeypatch):
    """Report on a study in which cross-validation has the given regret on each dataset."""
    draw = Exhibits.draw
    monkeypatch.setattr(
        Exhibits,
        "draw",
        lambda self, name, wanted, *rest: draw(
            self, name, wanted and name == "meta_learners", *rest
        ),
    )

    def report(regret):
        losses = made.losses(20, 3)
        losses["algorithm-1"] -= 0.1  # Each of the first two now wins on half of the datasets.
        made.study(tmp_path, losses, measure="own.parity", focus=["mine"])
        known = (losses.min(axis=1) + regret).to_numpy()
        datasets = read_csv(tmp_path / "datasets.csv")
        write_csv(datasets.assign(cross_validation=known), tmp_path / "datasets.csv")
        write_csv(datasets[["dataset"]].assign(own=0.06), tmp_path / "metafeature_seconds.csv")
        groups = pd.DataFrame({"measure": ["own.parity"], "group": "own"})
        write_csv(groups, tmp_path / "metafeature_groups.csv")
        record = json.loads((tmp_path / "provenance.json").read_text())
        record["config"] |= {"meta_learners": LEARNERS, "metafeatures": [{"name": "own"}]}
        (tmp_path / "provenance.json").write_text(json.dumps(record))
        specs = [MetaLearnerSpec(**entry) for entry in LEARNERS]
        settings = MetaEvaluation(bootstrap=200, permutations=0)
        write_selection(read_results(tmp_path), specs, settings, 8, 0, tmp_path)
        write_report(tmp_path)
        return words(tmp_path / "report.html", "findings")

    return report


def test_the_findings_lead_with_the_yardstick_and_name_what_is_the_users(reported, tmp_path):
    findings = reported(0.0)
    assert "in focus, mine (on own), gets 100% of the gain of cross-validation" in findings
    assert "at 1.0% of its cost" in findings
    assert "that is best in hindsight, at 1.0% of its cost" in summary(tmp_path)[0]
    assert findings.index("gain of cross-validation") < findings.index("picking the winner")
    assert "little of that gap is luck" in findings
    assert "Your meta-learner: blind gets" in findings
    place = list(read_csv(tmp_path / "selection_importance.csv")["measure"]).index("own.parity")
    assert f"own.parity has place {place + 1} of 5" in findings
    assert "mine is significantly better than 2 of its 3 rivals" in findings
    rivals = read_csv(tmp_path / "selection_focus.csv")
    assert list(rivals)[:14] == list(read_csv(tmp_path / "focus.csv"))
    assert rivals.set_index("against")["verdict"].to_dict() == {
        "cross_validation": "undecided",
        "blind": "better",
        "single_best": "better",
    }


@pytest.mark.parametrize(
    ("regret", "expected", "luck"),
    [
        (np.resize([0.0, 0.0, 0.0, 0.16], 20), "That share has no interval", "Part"),
        (0.1, "gains nothing here over always using the best one", "Much"),
    ],
)
def test_no_share_of_a_doubtful_gain_is_put_first(reported, regret, expected, luck):
    findings = reported(regret)
    assert findings.index("for each dataset pays") < findings.index(expected)
    assert f"{luck} of that gap is luck" in findings


def test_copies_within_a_family_add_no_evidence_against_a_rival():
    regrets = pd.DataFrame(np.random.default_rng(0).random((8, 2)), columns=["mine", "other"])
    once, thrice = (
        against_each_by_family(
            regrets.loc[rows].reset_index(drop=True), pd.Series(rows), "mine", 0.01, 0
        ).iloc[0]
        for rows in (np.arange(8), np.repeat(np.arange(8), 3))
    )
    same = ["families", "wins", "p_value", "mean_gain", "mean_gain_low", "mean_gain_high"]
    assert list(thrice[same]) == pytest.approx(list(once[same]))
    assert (
        once["mean_gain_low"] < (regrets["other"] - regrets["mine"]).mean() < once["mean_gain_high"]
    )
    assert thrice["datasets"] == 24


def test_the_summary_says_once_that_cross_validation_gains_nothing(reported, tmp_path):
    reported(1.0)
    first, *learners = summary(tmp_path)
    assert first == NO_GAIN
    assert len(learners) == len(LEARNERS)
    assert not any("cross-validation" in line for line in learners)

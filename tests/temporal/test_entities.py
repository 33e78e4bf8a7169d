import numpy as np
import pandas as pd
import pytest

from metaselect.advice.options import Options
from metaselect.advice.recommendation import advise
from metaselect.data.load import load_file
from metaselect.evaluation.choice import choose_split
from metaselect.models.file import load_model, save_model
from metaselect.race.budget import Clock


def recordings(path, machine, y):
    """Write series of pure noise, each with a channel that names its machine."""
    owners = np.arange(len(y)).repeat(12)
    noise = np.random.default_rng(0).normal(size=len(owners))
    frames = {"id": owners, "x": noise, "machine": np.array(machine)[owners], "class": y[owners]}
    pd.DataFrame(frames).to_csv(path, index=False)
    return load_file(path, "class", series="id")


@pytest.mark.parametrize("machines", [6, 20, 40])
@pytest.mark.parametrize("name", ["m{}".format, int])
def test_series_of_one_machine_share_a_fold_if_they_share_a_class(machines, name, tmp_path):
    machine = np.arange(120) % machines
    dataset = recordings(tmp_path / "frames.csv", list(map(name, machine)), machine % 2)
    grouped, choice = choose_split(dataset)
    assert (choice.kind, choice.column) == ("group", "machine")
    assert (
        len(set(zip(grouped.groups, machine, strict=True))) == len(set(grouped.groups)) == machines
    )


@pytest.mark.parametrize(
    ("machine", "y"),
    [
        ([f"m{i % 12}" for i in range(120)], np.arange(120) // 12 % 2),
        ([f"m{i % 2}" for i in range(120)], np.arange(120) % 2),
        (np.arange(120) // 10 * 0.37, np.arange(120) // 60),
    ],
    ids=["unrelated to the class", "a category", "a measurement"],
)
def test_other_attributes_leave_the_folds_random(machine, y, tmp_path):
    assert choose_split(recordings(tmp_path / "frames.csv", machine, y))[1].kind == "random"


def test_noise_is_expected_to_fail_on_new_machines_and_known_ones_are_recognised(tmp_path):
    machine, path = np.arange(80) % 16, tmp_path / "frames.csv"
    dataset = recordings(path, [f"m{i}" for i in machine], machine % 2)
    advice = advise(dataset, Options(verify=True, algorithms=["TClass"], n_jobs=1), Clock(None))
    assert advice.expected["error"]["value"] > 0.3
    assert advice.alternative["expected"]["error"]["value"] < 0.1

    save_model(advice.model, tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert list(model.predict(path)["predicted"]) == list(machine % 2)
    others = recordings(path, ["m3", "new", None], np.array([0, 1, 1]))
    assert list(model.switch.familiarity.recognises(others.X)) == [True, False, False]


def test_the_machines_of_a_few_series_are_found(tmp_path):
    machine = np.arange(24) % 6
    dataset = recordings(tmp_path / "frames.csv", [f"m{i}" for i in machine], machine % 2)
    assert choose_split(dataset)[1][:2] == ("group", "machine")


@pytest.mark.parametrize("count", [4, 12, 60])
def test_series_are_not_said_to_be_free_of_copies_or_drift(count, tmp_path):
    dataset = recordings(tmp_path / "frames.csv", np.arange(count) * 0.37, np.arange(count) % 2)
    assert choose_split(dataset)[1].reason == "Folds are random, as no entities show."

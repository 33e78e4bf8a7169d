from pathlib import Path

import pandas as pd
import pytest
from support.models import member

from metaselect.models.file import load_model, save_model

FORMAT_2 = Path(__file__).with_name("models-v2")
FILES = sorted(FORMAT_2.glob("*.model"))

pytestmark = pytest.mark.filterwarnings("ignore::metaselect.errors.DataWarning")


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_models_of_format_2_predict_as_they_did_and_can_be_saved_again(file, path):
    rows = FORMAT_2 / f"{file.stem.partition('-')[0]}.csv"
    expected = pd.read_csv(file.with_suffix(".expected.csv"))
    save_model(load_model(file), path)
    for model in load_model(file), load_model(path):
        found = model.predict(rows)
        pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=0, atol=1e-5)


def test_the_stored_models_have_every_algorithm_of_their_release():
    parts = [part for file in FILES for part in member(file, "objects.json")]
    algorithms = {part["state"]["algorithm"] for part in parts if part.get("class") == "Member"}
    assert len({name for name in algorithms if not name.startswith("sklearn.")}) == 49

"""A saved model on a machine that forks, lacks a library, or has a full disk."""

import ctypes
import io
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.models import trained

from metaselect.base.files import write_text
from metaselect.errors import InputError
from metaselect.models.file import load_model, save_model
from metaselect.models.storage import names

FORMAT_2 = Path(__file__).with_name("models-v2")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and /dev/full")


def test_a_loaded_model_predicts_in_a_forked_worker():
    program = """
import os, signal, sys
import pandas as pd
import scipy.linalg
from metaselect import load_model

rows = pd.concat([pd.read_csv("orders.csv")] * 30)
threads = os.listdir("/proc/self/task")
models = [load_model(f"orders-{kind}.model") for kind in ("classic", "modern")]
assert os.listdir("/proc/self/task") == threads
if not os.fork():
    signal.alarm(60)
    for model in [*models, load_model("orders-classic.model")]:
        model.predict(rows)
    os._exit(0)
sys.exit(os.wait()[1] != 0)
"""
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", program], cwd=FORMAT_2, env=environment, check=True)


@pytest.mark.parametrize(
    ("library", "ours", "file"),
    [
        ("xgboost", "ensembles.boosting", "orders-classic.model"),
        ("lightgbm", "modern.trees", "orders-modern.model"),
    ],
)
def test_a_missing_openmp_is_not_called_damage(library, ours, file, monkeypatch):
    from metaselect.classifiers.modern.openmp import import_lightgbm

    def fail(name):
        raise OSError("libgomp.so.1: cannot open shared object file: No such file or directory")

    for name in list(sys.modules):
        if name.partition(".")[0] == library or name == f"metaselect.classifiers.{ours}":
            monkeypatch.delitem(sys.modules, name)
    names.class_named.cache_clear()
    import_lightgbm.cache_clear()
    monkeypatch.setattr(ctypes.cdll, "LoadLibrary", fail)
    with pytest.raises(InputError, match="needs the OpenMP library"):
        load_model(FORMAT_2 / file)


@contextmanager
def room_for(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_file_that_finds_no_room_is_named_and_the_old_one_stays(table, path, tmp_path):
    model = trained("LogDisc", table)
    path.write_text("old")
    for write in lambda: save_model(model, path), lambda: write_text(path, "page" * 100):
        with pytest.raises(OSError, match="too large") as caught, room_for(100):
            write()
        assert caught.value.filename == str(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_unbuffered_output_is_not_cut_short_in_silence(command, table, path, file, monkeypatch):
    save_model(trained("LogDisc", table), path)
    command("predict", path, file)  # So that no module is compiled to disk under the limit.
    with io.TextIOWrapper(io.FileIO(file.with_name("scores.csv"), "w"), write_through=True) as out:
        monkeypatch.setattr(sys, "stdout", out)
        with room_for(100):
            status, _, messages = command("predict", path, file)
    assert (status, "scores.csv) cannot be written" in messages) == (1, True)


@pytest.mark.parametrize("name", ["predict", "score"])
def test_output_that_finds_no_room_is_named(name, command, table, path, file, monkeypatch):
    save_model(trained("LogDisc", table), path)
    with Path("/dev/full").open("w") as full:
        monkeypatch.setattr(sys, "stdout", full)
        status, _, messages = command(name, path, file)
    assert (status, messages.count("\n")) == (1, 1)
    assert "standard output (/dev/full) cannot be written: No space left" in messages

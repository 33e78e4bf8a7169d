import os
import subprocess
import sys
import zipfile

from support.reference import ROOT
from support.study import StudyFolder, blobs


def test_a_wheel_makes_and_runs_a_study_away_from_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site, folder = tmp_path / "site", tmp_path / "my study"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert (site / "metaselect/advice/knowledge/classification/errors.csv").exists()
    env = os.environ | {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": ""}
    init = [sys.executable, "-m", "metaselect", "init", folder]
    subprocess.run(init, env=env, check=True, capture_output=True)

    study = StudyFolder(folder, algorithms=["LogDisc", "Default"])
    assert "evaluate" in study.run("-n", target="all", save=False).text
    study.add_dataset("blobs", blobs(0))
    assert "Report: results/report.html" in study.snakemake(target="all", env=env).text
    assert list(site.rglob("forkserver.*.pyc"))  # The wheel's code ran, and not the checkout's.

    again = subprocess.run(init, env=env, capture_output=True, text=True)
    assert "exists already" in again.stderr
    assert "blobs" in (folder / "config/config.yaml").read_text()


def test_compiled_code_runs_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "double.py").write_text(
        "from metaselect.numerics.jit import njit\nprint(njit(cache=True)(lambda x: 2 * x)(21))\n"
    )
    # Files in the place of both cache folders, since permissions do not stop root.
    (tmp_path / "__pycache__").touch()
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "__pycache__"), "NUMBA_CACHE_DIR": ""}
    done = subprocess.run([sys.executable, tmp_path / "double.py"], env=env, capture_output=True)
    assert done.stdout == b"42\n", done.stderr

"""The results folder pins the libraries that made it."""

from importlib import metadata

from packaging.requirements import Requirement

from metaselect.study.pins import requirements_text


def install(folder, name, version, needs=(), **files):
    record = folder / f"{name}-{version}.dist-info"
    record.mkdir()
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {n}" for n in needs)]
    for file, text in ({"METADATA": "\n".join(lines)} | files).items():
        (record / file).write_text(text)


def test_the_folder_pins_what_is_installed_and_all_that_it_needs(finished):
    lines = (finished.results / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line.split("#")[0]) for line in lines if not line.startswith("#")]
    names = {pin.name for pin in pins}
    assert {"scikit-learn", "snakemake", "llvmlite", "python-dateutil"} <= names
    assert "metaselect" not in names
    assert all(metadata.version(pin.name) in pin.specifier and not pin.url for pin in pins)
    assert {each.operator for pin in pins for each in pin.specifier} == {"=="}


def test_extras_and_markers_are_followed_and_no_path_is_given_away(tmp_path, monkeypatch):
    origin = {"direct_url.json": '{"url": "file:///home/secret"}'}
    install(tmp_path, "lab_own", "1", ["Lab.Base[fast]", "lab_old; python_version < '3'"], **origin)
    needs = ["lab_fast; extra == 'fast'", "lab_docs; extra == 'docs'", "lab_own"]
    install(tmp_path, "lab_base", "2", needs, INSTALLER="conda", **origin)
    for name, version in {"lab_fast": "3+cpu", "lab_docs": "4", "lab_old": "5"}.items():
        install(tmp_path, name, version)
    monkeypatch.syspath_prepend(tmp_path)
    text = requirements_text(["lab_own"])
    ours = [line.split()[0] for line in text.splitlines() if line.startswith("lab-")]
    assert ours == ["lab-base==2", "lab-fast==3"]
    assert "# lab-own==1 came from a file or a URL" in text
    assert "secret" not in text

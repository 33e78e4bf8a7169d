"""The workflow under the real `snakemake`: its flags, a user's own rules, and use as a module.

Each run takes seconds, so a test here checks several things. What a study reruns is tested
without Snakemake, in test_reruns.py.
"""

import json
import re
import shutil

import pytest
import yaml
from snakemake.settings.types import StorageSettings
from support.openml_server import OpenMLServer
from support.reference import ROOT
from support.study import StudyFolder, blobs

from metaselect.study.study import require_shared_files

OWN_HOOK = """

onsuccess:
    import json

    outputs = [str(file) for job in workflow.dag.jobs for file in job.output]
    edges = [f"{a.name}>{b.name}" for b, needs in workflow.dag.dependencies.items() for a in needs]
    Path("dag.json").write_text(json.dumps({"outputs": outputs, "edges": edges}))
"""
MODULE = """
configfile: "config/config.yaml"


module inner:
    snakefile:
        "{snakefile}"
    config:
        config
    prefix:
        "inner"


use rule * from inner as my_*


use rule evaluate from inner as my_evaluate with:
    threads: 1


onsuccess:
    print("The user's hook ran.")
"""
OWN_RULE = """

rule clean:
    input:
        "raw.csv",
    output:
        "data/clean.csv",
    shell:
        "cp {input} {output}"
"""
LIMIT_RULE = """

rule limit:
    input:
        "results/errors.csv",
    run:
        print("limited:", workflow.scheduler.job_rate_limiter is not None)
"""
# The shadow job lasts from before the dataset is made until it has been read.
SHADOW_RULE = """
TOP = Path.cwd()
AWAIT = "timeout 90 sh -c 'until [ -e $0 ]; do sleep 0.1; done'"


rule aside:
    output:
        "aside.txt",
    shadow:
        "minimal"
    shell:
        "touch {TOP}/started; {AWAIT} {TOP}/results/datasets/late/dataset.json; pwd > {output}"


rule late:
    output:
        TOP / "late.csv",
    shell:
        "{AWAIT} {TOP}/started; cp {TOP}/data0.csv {output}"


rule both:
    input:
        "aside.txt",
        "results/datasets/late/dataset.json",
"""


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def add_to_snakefile(study, text):
    with (study.path / "Snakefile").open("a") as snakefile:
        snakefile.write(text)


def test_the_rules_declare_what_they_write_and_a_finished_study_stays_finished(tmp_path):
    study = StudyFolder(tmp_path, focus=["kNN"])
    study.add_dataset("near", blobs(0))
    study.add_dataset("far", blobs(1, spread=2))
    add_to_snakefile(study, OWN_HOOK)
    (study.results / "figures").mkdir(parents=True)
    (study.results / "figures/mine.txt").write_text("kept")
    outcome = study.snakemake(target="all")
    assert outcome.fitted == {"near": 3, "far": 3}
    assert "Report: results/report.html" in outcome.text
    assert (study.results / "figures/mine.txt").read_text() == "kept"

    dag = json.loads((tmp_path / "dag.json").read_text())
    covered = {tmp_path / name for name in (*dag["outputs"], "results/store", "results/logs")}
    before = contents(study.results)
    assert [file for file in before if covered.isdisjoint([file, *file.parents])] == []
    flow = "fetch>measure fetch>evaluate measure>tabulate evaluate>tabulate tabulate>select"
    assert {*dag["edges"]} >= {*flow.split(), "tabulate>cluster", "select>report", "cluster>report"}

    study.snakemake("--report", tmp_path / "workflow.html", target="all")
    assert "report.html" in (tmp_path / "workflow.html").read_text()

    study.snakemake("--touch", "--forceall", target="all")
    after = contents(study.results)
    assert [file.name for file in before if after[file] != before[file]] == ["flags.json"]

    # A copy has new times, and none of Snakemake's records.
    shutil.rmtree(tmp_path / ".snakemake")
    study.config["algorithms"].reverse()
    (tmp_path / "data0.csv").touch()
    assert study.snakemake(target="all").did_nothing


def test_a_dry_run_names_the_jobs_and_changes_nothing(study):
    study.config["datasets"][0]["evaluation"] = {"folds": 4}
    (study.results / "meta.data").write_text("damaged")
    before = contents(study.results)
    text = study.snakemake("-n", "--workflow-profile", "none", target="all").text
    jobs = re.findall(r"^rule (\w+):(?:\n .*)*?\n +wildcards: dataset=(.*)", text, re.MULTILINE)
    assert sorted(jobs) == [("evaluate", "near"), ("measure", "near")]
    assert contents(study.results) == before


def test_without_hooks_one_file_follows_the_config_and_forcing_a_file_refits_it(study):
    add_to_snakefile(study, LIMIT_RULE)  # It asks for errors.csv alone.
    study.config["algorithms"].append("QuaDisc")
    outcome = study.snakemake("--no-hooks", "-R", "results/datasets/far/runs.json", target="limit")
    assert outcome.fitted == {"near": 1, "far": 4}
    assert len(study.errors()) == 8
    assert "limited: False" in outcome.text  # The scheduler rests while jobs run.


def test_a_users_rule_can_make_a_dataset_and_a_users_rate_limit_holds(study):
    study.config["datasets"][1:] = [{"name": "made", "path": "data/clean.csv"}]
    outcome = study.run(check=False)
    assert "Config error: datasets[1] (made): data/clean.csv does not exist" in outcome.text

    (study.path / "data").mkdir()
    blobs(7).to_csv(study.path / "data/clean.csv", index=False)
    assert study.run().fitted == {"made": 3}
    add_to_snakefile(study, OWN_RULE + LIMIT_RULE)
    blobs(8).to_csv(study.path / "raw.csv", index=False)
    outcome = study.snakemake("--max-jobs-per-timespan", "5/1s", target="limit")
    assert outcome.fitted == {"made": 3}
    assert "limited: True" in outcome.text
    assert study.run().did_nothing


def test_our_jobs_run_beside_a_users_rule_with_a_shadow_directory(study):
    add_to_snakefile(study, SHADOW_RULE)
    study.config["datasets"] = [{"name": "late", "path": str(study.path / "late.csv")}]
    study.snakemake(target="both")
    assert (study.results / "datasets/late/dataset.json").exists()
    assert ".snakemake/shadow" in (study.path / "aside.txt").read_text()


def test_a_study_runs_under_the_profile_of_an_earlier_version(study):
    profile = study.path / "profiles/default/config.yaml"
    profile.write_text(re.sub(r"force-use-threads.*\n", "", profile.read_text()))
    study.config["datasets"].pop()
    outcome = study.snakemake("-R", "evaluate", target="results/datasets/near/runs.json")
    assert outcome.fitted == {"near": 3}
    assert "force-use-threads" in outcome.text


def test_after_fetch_the_study_needs_no_network_and_a_failed_download_is_named(tmp_path):
    with OpenMLServer() as server:
        server.add_dataset(7, "remote", blobs(0))
        datasets = [{"name": "remote", "openml": 7}]
        study = StudyFolder(tmp_path, datasets=datasets, openml={"server": server.url})
        study.run(target="fetch")
        shutil.rmtree(tmp_path / "resources")  # As when only the results are copied.
        datasets.append({"name": "=bad $(name) {x}", "openml": 8})
        failed = study.snakemake(target="fetch", check=False)
    assert failed.code != 0
    assert re.search(r"Error: dataset '=bad .*\nThe study did not finish", failed.text)
    assert "Traceback" not in failed.text
    assert [file.name for file in study.results.glob("datasets/remote/*")] == ["dataset.json"]
    datasets.pop()
    assert study.run().fitted == {"remote": 3}


def test_a_module_writes_under_its_prefix_and_keeps_the_preflight_and_the_summary(study):
    (study.path / "Snakefile").write_text(MODULE.format(snakefile=ROOT / "workflow/Snakefile"))
    (study.path / "inner").mkdir()
    results = study.results.rename(study.path / "inner/results")
    study.config["algorithms"].append({"name": "SVM", "params": {"gama": 1}})
    refused = study.snakemake(target="my_all", check=False)
    assert refused.code != 0
    assert "Config error: algorithms[3] (SVM): params: " in refused.text
    assert "Traceback" not in refused.text

    del study.config["algorithms"][1:]
    outcome = study.snakemake("-R", "my_evaluate", target="my_all")
    assert outcome.fitted == {"near": 1, "far": 1}
    assert outcome.text.count("Report: inner/results/report.html") == 1
    assert "The user's hook ran." in outcome.text
    assert "kNN" not in (results / "errors.csv").read_text()
    assert not study.results.exists()


@pytest.mark.parametrize("asked", [{"default_storage_provider": "s3"}, {"shared_fs_usage": set()}])
def test_storage_in_place_of_a_shared_file_system_is_refused_in_a_line(asked):
    require_shared_files(StorageSettings())
    with pytest.raises(SystemExit, match=r"^Error: .* shared file system.*$"):
        require_shared_files(StorageSettings(**asked))


def test_the_checkout_has_the_standard_layout_of_the_workflow_catalogue():
    usage = yaml.safe_load((ROOT / ".snakemake-workflow-catalog.yml").read_text())["usage"]
    assert usage["software-stack-deployment"]["conda"]
    assert (ROOT / "config/README.md").exists()
    assert not (ROOT / "Snakefile").exists()  # Snakemake would prefer it to workflow/Snakefile.

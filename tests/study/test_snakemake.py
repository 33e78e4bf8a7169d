"""Snakemake's own flags, and a user's own rules, work as in any workflow."""

import re
import shutil

from support.openml_server import OpenMLServer
from support.study import StudyFolder, blobs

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


def test_a_dry_run_names_the_jobs_and_changes_nothing(study):
    study.config["datasets"][0]["evaluation"] = {"folds": 4}
    (study.results / "meta.data").write_text("damaged")
    before = contents(study.results)
    text = study.run("-n", "--workflow-profile", "none", target="all").text
    jobs = re.findall(r"^rule (\w+):(?:\n .*)*?\n +wildcards: dataset=(.*)", text, re.MULTILINE)
    assert sorted(jobs) == [("evaluate", "near"), ("measure", "near")]
    assert contents(study.results) == before


def test_touching_everything_loses_nothing(study):
    before = contents(study.results)
    study.run("--touch", "--forceall", target="all")
    after = contents(study.results)
    assert [file.name for file in before if after[file] != before[file]] == ["flags.json"]
    assert study.run(target="all").did_nothing


def test_a_run_without_hooks_follows_the_present_config(study):
    study.config["algorithms"].append("QuaDisc")
    assert study.run("--no-hooks").fitted == {"near": 1, "far": 1}
    assert len(study.errors()) == 8


def test_forcing_a_rule_or_a_file_refits_that_alone(study):
    before = study.numbers()
    measures = {file: file.stat().st_mtime_ns for file in study.results.glob("store/measures/*")}
    assert study.run("-R", "evaluate").fitted == {"near": 3, "far": 3}
    assert study.numbers() == before
    assert study.run("-R", "results/datasets/far/runs.json").fitted == {"far": 3}
    assert measures == {file: file.stat().st_mtime_ns for file in measures}


def test_forceall_frees_what_the_config_no_longer_uses(study):
    del study.config["datasets"][1:], study.config["algorithms"][1:]
    study.run("--forceall")
    assert len(list(study.results.glob("store/runs/*"))) == 1
    assert [folder.name for folder in study.results.glob("datasets/*")] == ["near"]


def test_snakemakes_report_and_rule_graph_show_the_study(finished, tmp_path):
    finished.run("--report", tmp_path / "workflow.html", target="all")
    assert "report.html" in (tmp_path / "workflow.html").read_text()

    graph = finished.run("--rulegraph", target="all").text
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {f"{names[a]}>{names[b]}" for a, b in re.findall(r"(\d+) -> (\d+)", graph)}
    flow = "fetch>measure fetch>evaluate measure>tabulate evaluate>tabulate tabulate>select"
    assert edges >= {*flow.split(), "tabulate>cluster", "select>report", "cluster>report"}


def test_a_users_rule_can_make_a_dataset(study):
    study.config["datasets"][1:] = [{"name": "made", "path": "data/clean.csv"}]
    outcome = study.run(check=False)
    assert "Config error: datasets[1] (made): data/clean.csv does not exist" in outcome.text

    with (study.path / "Snakefile").open("a") as snakefile:
        snakefile.write(OWN_RULE)
    for seed in (7, 8):
        blobs(seed).to_csv(study.path / "raw.csv", index=False)
        assert study.run().fitted == {"made": 3}
    assert study.run().did_nothing


def test_our_jobs_run_beside_a_users_rule_with_a_shadow_directory(study):
    with (study.path / "Snakefile").open("a") as snakefile:
        snakefile.write(SHADOW_RULE)
    study.config["datasets"] = [{"name": "late", "path": str(study.path / "late.csv")}]
    study.run(target="both")
    assert (study.results / "datasets/late/dataset.json").exists()
    assert ".snakemake/shadow" in (study.path / "aside.txt").read_text()


def test_the_scheduler_rests_while_jobs_run_unless_the_user_limits_their_rate(study):
    with (study.path / "Snakefile").open("a") as snakefile:
        snakefile.write(LIMIT_RULE)
    assert "limited: False" in study.run(target="limit").text
    assert "limited: True" in study.run("--max-jobs-per-timespan", "5/1s", target="limit").text


def test_a_study_runs_under_the_profile_of_an_earlier_version(study):
    profile = study.path / "profiles/default/config.yaml"
    profile.write_text(re.sub(r"force-use-threads.*\n", "", profile.read_text()))
    study.config["datasets"].pop()
    outcome = study.run("-R", "evaluate", target="results/datasets/near/runs.json")
    assert outcome.fitted == {"near": 3}
    assert "force-use-threads" in outcome.text


def test_after_fetch_the_study_needs_no_network(tmp_path):
    with OpenMLServer() as server:
        server.add_dataset(7, "remote", blobs(0))
        datasets = [{"name": "remote", "openml": 7}]
        study = StudyFolder(tmp_path, datasets=datasets, openml={"server": server.url})
        study.run(target="fetch")
        shutil.rmtree(tmp_path / "resources")  # As when only the results are copied.
        study.run(target="fetch")
    assert [file.name for file in study.results.glob("datasets/remote/*")] == ["dataset.json"]
    assert study.run().fitted == {"remote": 3}

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from metaselect.cli.main import main
from metaselect.report.study_page import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
PROBE = """<script>addEventListener("load", () => {
  const all = selector => [...document.querySelectorAll(selector)];
  all("details").forEach(part => part.open = true);
  document.body.dataset.seen = JSON.stringify({
    title: document.title,
    scripts: document.scripts.length - 1,
    outside: all("[src], [href]").map(e => e.getAttribute("src") ?? e.getAttribute("href"))
      .filter(address => !address.startsWith("data:") && !document.querySelector(address)),
    sections: all("section").map(e => e.id),
    scales: all("img").map(e => e.naturalWidth && e.getBoundingClientRect().width / e.naturalWidth),
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    rows: all(".heat tbody th").map(e => e.textContent),
    hidden: Math.max(...all("#heat-map :has(> .heat)").map(e => e.scrollWidth - e.clientWidth)),
  });
})</script>"""

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")


def look(file, scratch, width):
    """What Chromium makes of the page, moved away from its folder."""
    page = file.read_text(encoding="utf-8")
    # Without the page's policy the probe can run, and so could any name that was not escaped.
    page, policies = re.subn('<meta http-equiv="Content-Security-Policy"[^>]*>', "", page)
    assert policies == 1
    copy = scratch / "alone.html"
    copy.write_text(page + PROBE, encoding="utf-8")
    options = [f"--user-data-dir={scratch / 'profile'}", f"--window-size={width},900", "--dump-dom"]
    command = [CHROMIUM, *FLAGS, *options, copy.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    return json.loads(html.unescape(re.search('data-seen="([^"]*)"', dom)[1]))


def test_the_page_stands_alone_and_names_stay_text(made, awkward_report, tmp_path):
    seen = look(awkward_report / "report.html", tmp_path, width=700)
    assert seen["title"] == "10 classifiers on 10 datasets · metaselect"
    assert (seen["scripts"], seen["outside"], seen["overflow"]) == (0, [], 0)
    assert sorted(seen["rows"]) == sorted(made.awkward)
    assert seen["sections"] == [
        *("findings", "focus", "ranking", "heat-map", "time", "meta-learners"),
        *("budget", "importance", "rules", "clusters", "failures", "provenance"),
    ]
    assert len(seen["scales"]) == 8
    assert all(seen["scales"])


@pytest.mark.parametrize(("datasets", "algorithms"), [(3, 3), (150, 30)])
def test_no_figure_is_shrunk_and_the_heat_map_fits(made, tmp_path, datasets, algorithms):
    folder = made.study(tmp_path / "results", made.losses(datasets, algorithms))
    write_report(folder)
    seen = look(folder / "report.html", tmp_path, width=1366)
    assert (len(seen["rows"]), seen["overflow"], seen["hidden"]) == (datasets, 0, 0)
    assert min(seen["scales"]) >= 1


def test_the_advice_page_stands_alone_on_a_narrow_screen_and_names_stay_text(made, tmp_path):
    names, random = made.awkward[:5] + made.awkward[-2:], np.random.default_rng(0)
    y = np.arange(350) % len(names)
    table = pd.DataFrame(random.normal(y[:, None], 1, (len(y), 2)), columns=[names[1], names[-1]])
    table[names[2]] = np.array(names)[(y + random.integers(2, size=len(y))) % len(names)]
    table.assign(**{names[0]: np.array(names)[y]}).to_csv(tmp_path / "<b>.csv", index=False)
    flags = ["--verify", "--algorithms", "NaiveBayes", "--report", str(tmp_path / "page.html")]
    assert main(["recommend", str(tmp_path / "<b>.csv"), *flags]) == 0
    seen = look(tmp_path / "page.html", tmp_path, width=500)
    assert seen["title"] == f"Predicting {names[0]} · metaselect"
    assert (seen["scripts"], seen["outside"], seen["overflow"], seen["scales"]) == (0, [], 0, [])
    assert sorted(seen["rows"]) == sorted(names)
    assert seen["sections"] == [
        *("findings", "ranking", "mistakes", "curves", "thresholds", "attributes", "notes"),
        *("similar", "readable"),
    ]

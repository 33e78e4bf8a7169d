"""The LaTeX tables hold every cell, and fit the pages of a paper."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from metaselect.report.formatting import FormattedTable
from metaselect.report.latex import escape, to_latex
from metaselect.report.study_page import write_report
from metaselect.tables import read_csv, write_csv


def large_table(rows, columns, name="large"):
    """Each cell has a number of its own, and the footnotes fill more than a page."""
    cells = [
        [(f"set_{i}", False), *((f"{i}.{j:04} ± 0.0123", i == j) for j in range(columns))]
        for i in range(rows)
    ]
    header = ["Dataset", *(f"WIDE[max_depth={j},learning_rate=0.1]" for j in range(columns))]
    notes = [
        f"† {'Long_Name' * 10}_{i}: its rows were split by 50% of the `groups`." for i in range(30)
    ]
    numeric = [False] + [True] * columns
    return FormattedTable(name, "A caption. " * 20, header, numeric, cells, pd.DataFrame(), notes)


def test_latex_specials_are_escaped():
    assert escape("a_b & 5% \\x{y}\n[z]--") == r"a\_b \& 5\% \textbackslash{}x\{y\} {[}z{]}-{}-"


def test_a_table_that_is_split_has_each_cell_once_and_one_caption():
    latex = to_latex(large_table(90, 11))
    cells = re.findall(r"(\d+)\.(\d{4}) \$\\pm", latex)
    assert sorted((int(i), int(j)) for i, j in cells) == list(np.ndindex(90, 11))
    assert latex.count(r"\begin{table*}") > 6
    assert latex.count(r"\caption") == latex.count(r"\label") == 1
    assert latex.count(r"\dag") == 30


def test_every_part_of_a_table_of_pairs_names_both():
    rows = [[("mine", False), (rival, False), *[("0.123456", False)] * 20] for rival in "AB"]
    latex = to_latex(FormattedTable("pairs", "", ["x"] * 22, [False] * 22, rows, pd.DataFrame()))
    assert latex.count("mine & B &") == latex.count(r"\begin{table*}") > 1


def test_losses_have_the_standard_error_of_the_loss_that_ranks(made, tmp_path):
    losses = pd.DataFrame({"a": [0.1, 0.3], "b": [0.4, np.nan]}, index=["one", "two"])
    write_report(made.study(tmp_path, losses))
    table = tmp_path / "tables/losses.tex"
    assert r"two & \textbf{0.3000 $\pm$ 0.0100} & --" in table.read_text()
    assert r"0.2000 $\pm$ 0.1000" in (tmp_path / "tables/algorithms.tex").read_text()

    errors = read_csv(tmp_path / "errors.csv")
    write_csv(errors.assign(loss_standard_error=0.025), tmp_path / "errors.csv")
    write_report(tmp_path)
    assert r"0.4000 $\pm$ 0.0250" in table.read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
@pytest.mark.parametrize("options", ["onecolumn", "twocolumn", "12pt", "twocolumn,12pt"])
def test_the_tables_compile_and_fit_the_page(awkward_report, tmp_path, options):
    tables = [path.read_text(encoding="utf-8") for path in awkward_report.glob("tables/*.tex")]
    assert len(tables) >= 9
    tables += [to_latex(large_table(150, 50)), to_latex(large_table(80, 1, "narrow"))]
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs,graphicx}}"
    paper = [preamble, r"\begin{document}Text.", *tables, r"\end{document}"]
    (tmp_path / "paper.tex").write_text("\n".join(paper), "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-1000:]
    assert not re.findall("Overfull.*|Float too large.*", log)

"""Tables for LaTeX, compiled by pdflatex."""

import shutil
import subprocess

import pandas as pd
import pytest

from analysis.regression.models import regress
from analysis.sfem import printing, sfem, simulate_subjects
from analysis.tables import latex_notes, to_latex
from tests.support import need

GREEK = "".join(chr(code) for code in (*range(0x391, 0x3AA), *range(0x3B1, 0x3CA)) if code != 0x3A2)
TEXTS = [
    GREEK,
    "".join(map(chr, range(128))),
    "[a] ± ≥ ≤ × → † ∞ ² − – … € é ß 中 😀 \x85",
    r"* \input{x} \end{tabular}",
    "\n\n[1]",
]


@pytest.mark.slow
def test_tables_with_any_text_compile(tmp_path):
    need(shutil.which("pdflatex"), "pdflatex isn't installed")
    decisions = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=40, seed=1)
    fit = sfem(decisions, "frd2012")
    parts = [
        to_latex(pd.DataFrame({"ε_1": TEXTS, "Δ & λ": -1.5})),
        to_latex(pd.DataFrame(columns=["empty"])),
        latex_notes(TEXTS),
        regress(decisions, "cooperate ~ round * I(supergame > 2)", joint="round").latex(stars=True),
        printing.latex(fit.summary(), fit["all"]),
    ]
    body = "\n\n".join(parts)
    assert body.isascii() and r"$\varepsilon$\_1 & $\Delta$ \& $\lambda$" in body
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]

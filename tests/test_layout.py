"""Two players and the actions C and D are written only into the dilemma's own modules."""

import ast
import re

import pytest

from tests.support import ROOT

PACKAGES = ("analysis", "bots", "pd_game", "pd_indefinite", "pd_lab", "pd_people", "pdlab")

OF_THE_DILEMMA = (
    "pd_game/dilemma/",
    # Models of people, and the players that only the dilemma has.
    *("pd_people/", "analysis/people/", "bots/people.py", "bots/actr/", "bots/axelrod_library.py"),
    *("bots/fixed.py", "bots/summary.py"),
    # Its own path through Q-learning, and the papers on it.
    *(f"bots/qlearning/{name}.py" for name in ("learner", "nearest", "player", "policy")),
    *("pdlab/training/policies.py", "pdlab/training/probing.py"),
    *(f"pdlab/replication/{name}/" for name in ("cooperation", "language_models", "metacognition")),
    # Its strategies, as subjects state or read them, and as figures.
    *("pd_lab/steps/plans.py", "pd_lab/content/plain_words.py"),
    *("analysis/figures/diagrams.py", "analysis/figures/policies.py"),
    # Which of a file's two labels is cooperation, and the report's tables on its designs.
    *("analysis/readers/actions.py", "analysis/readers/payoffs.py", "analysis/report/designs/"),
)

OTHER_MEANINGS = {
    "analysis/figures/answers.py": "matplotlib's diamond",
    "analysis/readers/r_data.py": "pandas's unit of days",
    "analysis/regression/expressions.py": "C() in a formula",
    "pd_indefinite/app.py": "oTree's class of constants",
}

LETTERS = {"C", "D", "CC", "CD", "DC", "DD"}


def dilemma_in(file):
    """The lines of a file that spell out an action of the dilemma, or the other side of a pair."""
    nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
    in_texts = {id(part) for one in nodes if isinstance(one, ast.JoinedStr) for part in one.values}
    for node in nodes:
        is_letter = isinstance(node, ast.Constant) and node.value in LETTERS
        is_other_side = isinstance(node, ast.BinOp) and re.fullmatch(
            r"1 - [\w.]*side|[\w.]*side \^ 1", ast.unparse(node)
        )
        if (is_letter and id(node) not in in_texts) or is_other_side:
            yield node.lineno


@pytest.mark.parametrize("package", PACKAGES)
def test_only_the_dilemmas_modules_spell_it_out(package):
    names = {file.relative_to(ROOT).as_posix(): file for file in (ROOT / package).rglob("*.py")}
    found = [
        f"{name}:{line}"
        for name, file in names.items()
        if not name.startswith(OF_THE_DILEMMA) and name not in OTHER_MEANINGS
        for line in dilemma_in(file)
    ]
    assert found == []


def test_the_listed_modules_exist():
    assert [name for name in (*OF_THE_DILEMMA, *OTHER_MEANINGS) if not (ROOT / name).exists()] == []

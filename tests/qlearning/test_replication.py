"""The probe, and the paper's study."""

import json

import numpy as np
import pandas as pd
import pytest

from analysis.readers import read_decisions
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, PdlabWarning
from pdlab.replication.cooperation import paper
from pdlab.replication.cooperation.calibration import FACTORS, fit_factor
from pdlab.replication.cooperation.comparison import least_squares
from pdlab.replication.cooperation.humans import HUMANS, MODELS, unit_rates
from pdlab.replication.cooperation.study import replicate_algorithmic_cooperation
from pdlab.simulation.play import play
from pdlab.training.probing import flipped_rounds, probe
from pdlab.training.training import train
from tests.support import pdlab


def test_three_rounds_are_flipped_at_poisson_times():
    rounds = flipped_rounds(20_000, 1).nonzero()[1].reshape(20_000, 3) + 1
    assert (rounds[:, 0].mean(), rounds[:, 0].var()) == pytest.approx((20, 20), rel=0.02)
    assert (np.diff(rounds).mean(), np.diff(rounds).var()) == pytest.approx((2, 1), rel=0.02)
    assert np.array_equal(flipped_rounds(5, 1), flipped_rounds(9, 1)[:5])


def test_the_probe_plays_the_policies_from_the_stopping_state():
    sweep = train(Game(48, 0.9), memory=2, runs=20, seed=1)
    states = sweep.runs().set_index("run")["state"]
    for run, rows in probe(sweep).groupby("subject"):
        own, partner = (sweep.policy(run, player) for player in (1, 2))
        history = states[run].split("-")
        assert (len(rows), rows["partner_flipped"].sum()) == (50, 3)
        for row in rows.itertuples():
            mirrored = "-".join(outcome[::-1] for outcome in history[-2:])
            assert row.action == own.actions[own.states.index("-".join(history[-2:]))]
            meant = partner.actions[partner.states.index(mirrored)]
            assert (row.partner_action != meant) == row.partner_flipped
            history.append(row.action + row.partner_action)


def test_the_probe_command_writes_a_treatment_per_cell(tmp_path):
    sweep = train(Game(48, 0.9), memory=[1, 2], runs=10, seed=1, out=tmp_path / "runs")
    done = pdlab("probe", tmp_path / "runs", "--out", tmp_path / "probe.csv", "--format", "json")
    assert [row["subjects"] for row in json.loads(done.stdout)["treatments"]] == [10, 10]
    written, expected = read_decisions(tmp_path / "probe.csv"), probe(sweep)
    for column in ("treatment", "action", "partner_action", "payoff"):
        assert list(written[column]) == list(expected[column])


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    out = tmp_path_factory.mktemp("paper")
    return replicate_algorithmic_cooperation(out, seed=1, bootstrap=0, beta_factor=1)


def test_the_baseline_meets_the_paper(baseline):
    assert len(baseline.cells) == 36
    assert baseline.cells["n"].sum() == 36_000
    assert baseline.cooperation_rms < 0.03
    assert baseline.share_difference < 0.025

    both = baseline.report.tables["regressions-published"].query("model != '2'")
    assert len(both) == 13
    assert list(both["coefficient"]) == pytest.approx(list(both["published"]), rel=0.12, abs=1)

    read_off = baseline.report.tables["policies-read-off-q"]
    assert list(read_off.groupby(["delta", "R"])["share"].sum()) == pytest.approx([1] * 12)
    shown_by_the_probe = read_off[read_off["actions"].isin(["CDDC", "DDDC"])]
    assert (shown_by_the_probe["share"] - shown_by_the_probe["sfem"]).abs().max() < 0.01

    out = baseline.sweep.folder.parent
    assert "Model 2 differs" in (out / "report.html").read_text(encoding="utf-8")
    files = {path.name for path in out.glob("*/*")}
    assert {"cycles.csv", "strategies-memory-3.tex", "cooperation.pdf"} < files


def test_the_report_opens_with_every_published_figure(baseline):
    figures = baseline.published_figures
    assert next(iter(baseline.report.tables)) == "published-figures"
    assert not figures.duplicated(["group", "figure"]).any()
    # Rates, shares, σ, four models and model 2 again, two models of cycles, and two means.
    assert len(figures) == 36 + (252 + 15) + 21 + (18 + 5) + 10 + 2
    verdicts = figures.set_index("figure")["agrees"]
    assert not verdicts["Model 2: Grim is an equilibrium"]
    assert verdicts["Memory 3, δ = 0.5, R = 32: AllD"]

    on_runs = baseline.report.tables["regressions"].query("model == '3'")
    on_cells = figures[figures["figure"].str.startswith("Model 3")]
    assert list(on_cells["ours"]) == pytest.approx(list(on_runs["coefficient"]))


def test_a_coefficients_error_is_its_spread_over_repeated_studies():
    cells = paper.published("q_cooperation").assign(n=30)
    chance = cells["cooperation_percent"] / 100
    cells["se"] = 100 * np.sqrt(chance * (1 - chance) / 30)
    generator, slopes = np.random.default_rng(1), []
    for _ in range(200):
        drawn = cells.assign(mean=100 * generator.binomial(30, chance) / 30)
        slopes.append(least_squares(drawn, ["delta", "R"]).iloc[0])
    slopes = pd.DataFrame(slopes)
    error = slopes["error"].mean()
    assert slopes["ours"].mean() == pytest.approx(94.76, abs=3 * error / 200**0.5)
    assert slopes["ours"].std() == pytest.approx(error, rel=0.15)


def test_humans_minus_algorithms_is_given_by_memory(baseline):
    table = baseline.report.tables["humans-minus-algorithms-by-memory"]
    gaps = table.query("delta == 0.95 and R == 40").set_index("algorithm")["difference"]
    ours = baseline.cells.query("memory == 2 and delta == 0.95 and R == 40")["cooperation"].item()
    assert len(gaps) == 6
    assert gaps["Memory 2: Q, ν = 20"] == pytest.approx(0.8251 - ours)


def test_a_known_factor_on_beta_is_recovered(monkeypatch):
    games = paper.GAMES[-4:]
    truth = train(games, nu=20 / 0.87, runs=2000, seed=2).cells()
    truth = truth.assign(R=truth["reward"], published=truth["cooperation"])
    monkeypatch.setattr(paper, "published_cooperation", lambda name: truth)
    factor, error = fit_factor(train(games, nu=[20 / f for f in FACTORS], runs=400, seed=1))
    assert 0 < error < 0.03
    assert factor == pytest.approx(0.87, abs=3 * error)


def test_the_shipped_numbers_are_the_published_ones(shared):
    names = "q_cooperation", "q_strategies", "q_strategies_mostly_alld", "q_full_study"
    for name in (*names, "human_cooperation", "llm_cooperation"):
        theirs = pd.read_csv(shared / "published" / f"{name}.csv").rename(columns={"reward": "R"})
        assert (paper.published(name)[theirs.columns] == theirs).all(axis=None)


def test_the_full_report_varies_the_learner_and_tests_users_data(tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "MEMORIES", (1,))
    monkeypatch.setattr(paper, "ALPHAS", (0.15, 0.25))
    monkeypatch.setattr(paper, "NUS", (20, 1000))
    people = play("AllC", "AllC", Game(32, 0.5), pairs=6, seed=1, jobs=1)
    tables = replicate_algorithmic_cooperation(
        tmp_path, full=True, runs=8, bootstrap=2, humans=people, seed=1
    ).report.tables
    assert {"alpha", "nu"} < set(tables["regressions-full"]["term"])
    figures = tables["published-figures"]
    assert figures["calibrated"].notna().all()
    assert {"Model 1: α", "Model 4: ν"} < set(figures["figure"])
    assert "Share of lenient strategies (%), coefficients, full study" in set(figures["group"])
    assert list(tables["calibration"]["figures"])[-1] == "fitted values of the full study"
    assert set(tables["families-by-nu"]["nu"]) == {20, 1000}
    tested = tables["humans-minus-algorithms-your-data"].dropna(subset="p")
    assert list(tested["algorithm"]) == ["Q, ν = 20", "Q, ν = 1000"]
    assert list(tested["difference"]) == [1, 1]
    assert list(tested["p"]) == pytest.approx([2 / 3003] * 2)  # 6 of 14 units are the highest.


def test_data_from_other_games_are_refused_before_training(tmp_path):
    people = play("TFT", "TFT", Game(45, 0.5), seed=1, jobs=1)
    with pytest.raises(PdlabError, match="none of the games"):
        replicate_algorithmic_cooperation(tmp_path / "out", humans=people)
    assert not (tmp_path / "out").exists()


def test_people_and_models_in_one_export_are_told_apart():
    table = play("AllC", "AllD", rounds=3, seed=1)
    for column in "player_type", "partner_type":
        table[column] = table[column].map({"AllC": "human", "AllD": "llm:model"})
    with pytest.warns(PdlabWarning, match="3 choices of other players are left out"):
        assert unit_rates(table, MODELS)["cooperation"].tolist() == [0]
    with pytest.warns(PdlabWarning) as caught:
        assert unit_rates(table, HUMANS)["cooperation"].tolist() == [1]
    assert "3 choices were made against bots" in str(caught[-1].message)


def test_under_noise_people_are_scored_by_what_they_intended():
    table = play("AllC", "AllC", rounds=50, noise=0.3, seed=1)
    assert (table["action"] == "D").any()
    assert unit_rates(table, HUMANS)["cooperation"].tolist() == [1]

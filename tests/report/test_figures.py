import itertools

import matplotlib
import numpy as np
import pandas as pd
import pytest

from analysis.figures.charts import cooperation_by_game, heat_map, histogram, lines, shares
from analysis.figures.diagrams import strategy_diagram
from analysis.figures.geometry import RADIUS, arrange
from analysis.figures.policies import policy_diagram
from analysis.figures.style import look, render
from analysis.report import report
from pd_game.dilemma.catalogue import STRATEGIES, strategy_set
from pd_game.dilemma.game import OUTCOMES
from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError
from tests.report.tables import played


def texts(figure):
    return [text.get_text() for ax in figure.axes for text in ax.texts]


def test_series_differ_without_colour():
    assert len({(look(n)["marker"], look(n)["linestyle"]) for n in range(40)}) == 40


def test_a_line_holds_its_data_and_the_users_settings_stay():
    before = dict(matplotlib.rcParams)
    table = pd.DataFrame({"delta": [0.9, 0.5], "R": 40, "cooperation": [0.7, 0.2]})
    figure = cooperation_by_game(table)
    assert figure.axes[0].lines[0].get_xydata().tolist() == [[0.5, 0.2], [0.9, 0.7]]
    assert figure.canvas.manager is None
    assert b"/Type3" not in render(figure, "pdf")
    assert dict(matplotlib.rcParams) == before


def test_labels_are_never_read_as_mathematics():
    name = r"$\nonsense{$"
    table = pd.DataFrame({"strategy": [name], "share": 0.5, "group": name, "x": 1})
    for figure in (
        shares(table),
        lines(table, "x", "share", series="group", panel="strategy", xlabel=name),
        heat_map(pd.DataFrame({name: [1.0]}, index=[name]), name),
        histogram({name: [1, 2]}, name),
        strategy_diagram(Strategy(name, (State("$_$", (0, 0, 0, 0)),))),
    ):
        assert b"nonsense" in render(figure, "svg")


def test_a_histograms_bars_are_shares():
    bars = histogram([0, 0, 0, 1, np.nan], "score", bins=2).axes[0].patches
    assert [bar.get_height() for bar in bars] == [0.75, 0.25]


def test_grim_is_drawn_with_its_outcomes():
    assert texts(strategy_diagram(STRATEGIES["Grim"])) == ["C", "D", "CC", "CD DC DD", "any"]


@pytest.mark.parametrize("name", STRATEGIES)
def test_no_arrow_runs_through_a_state_or_across_another(name):
    states = enumerate(STRATEGIES[name].states)
    drawing = arrange(sorted({(n, target) for n, state in states for target in state.next}))
    places = np.array(list(drawing.places.values()))
    for curve in drawing.curves.values():
        assert np.abs(curve[:, None] - places).min() > 0.99 * RADIUS
    for one, other in itertools.combinations(drawing.curves.values(), 2):
        assert np.abs(one[:, None] - other).min() > 0.015


def test_the_states_of_a_large_automaton_do_not_overlap():
    actions = np.random.default_rng(1).integers(2, size=64)
    links = [(n, (4 * n + 2 * int(actions[n]) + j) % 64) for n in range(64) for j in (0, 1)]
    places = np.array(list(arrange(links).places.values()))
    assert (np.abs(places[:, None] - places) + np.eye(64)).min() > 2.5 * RADIUS


@pytest.mark.parametrize("memory", [1, 2, 3])
def test_each_cell_of_a_policy_stands_at_its_history(memory):
    histories = list(itertools.product(OUTCOMES, repeat=memory))
    actions = dict(zip(histories, np.random.default_rng(2).choice(["C", "D"], 64), strict=False))
    (ax,) = policy_diagram(actions).axes
    rows, columns = ax.get_yticklabels(), ax.get_xticklabels()
    drawn = {}
    for text in ax.texts:
        x, y = text.get_position()
        drawn[(*rows[y].get_text().split(), *columns[x].get_text().split())] = text.get_text()
    assert drawn == actions


def test_nothing_to_draw_is_an_error():
    with pytest.raises(PdlabError, match="nothing to draw"):
        shares(pd.DataFrame({"strategy": [], "share": []}))
    with pytest.raises(PdlabError, match="each history"):
        policy_diagram({("CC",): "C"})


def test_a_strategy_with_crowded_states_is_drawn():
    assert len(strategy_diagram(strategy_set("Threshold100")).axes) == 1


def test_the_report_of_a_long_known_game_draws_no_late_threshold():
    page = report(played(*["CC " * 39 + "DD"] * 2, termination="fixed"), bootstrap=0)
    assert "Threshold40" in set(page.tables["strategy-descriptions"]["Strategy"])
    assert not any("Threshold" in ax.get_title() for f in page.figures.values() for ax in f.axes)

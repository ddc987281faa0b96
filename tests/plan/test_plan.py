import json
import runpy
import warnings

import pytest

from analysis.sfem import sfem, simulate_subjects
from pd_game.dilemma.catalogue import strategy_set
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_lab.config.setup import read_setup
from pdlab.lab.folder import init, session_config
from pdlab.planning.design.sequences import sequences
from pdlab.planning.design.settings import config_keys, lab_sessions_of
from pdlab.planning.estimates import recovery
from pdlab.planning.study import plan
from pdlab.simulation.play import play
from tests.plan.support import treatment
from tests.support import ROOT, pdlab

CONFIGS = {c["name"]: c for c in runpy.run_path(str(ROOT / "settings.py"))["SESSION_CONFIGS"]}
EXAMPLES = [name for name, keys in CONFIGS.items() if name.startswith("pd_") or keys.get("game")]
SMALL = {"delta": 0.5, "supergames": 4, "most_groups": 4, "seed": 1}


def pasted(one, config, subjects):
    keys = eval(f"dict(\n{one.config}\n)")
    with warnings.catch_warnings(action="ignore"):  # One fair list in a hundred looks implausible.
        return [group.lengths for group in read_setup(config | keys, subjects, ROOT).groups]


def test_the_command_with_four_options(tmp_path):
    page = tmp_path / "plan.html"
    options = "--delta 0.75 --reward 40 --supergames 10 --subjects 12 --seed 1 --format json"
    found = json.loads(pdlab("plan", *options.split(), "--out", page).stdout)
    theory = {name: found["theory"][name] for name in ("delta_spne", "delta_rd", "size_bad")}
    assert theory == pytest.approx({"delta_spne": 0.4, "delta_rd": 23 / 38, "size_bad": 13 / 48})
    assert found["rounds_without_limit"] == {"mean": 40, "p05": 24, "p50": 39, "p95": 60}
    assert found["rounds"] == pytest.approx(found["rounds_without_limit"], abs=1)
    notes = " ".join(found["notes"])
    for assumed in ("so these have 12", "df2011_d75_r40", "120 minutes", "Subjects learn"):
        assert assumed in notes
    first = [row for row in found["power"] if row["measure"] == "first rounds"]
    assert first[0]["difference"] == pytest.approx(-0.2, abs=0.015)
    assert first[-1]["power"] > 0.9
    assert page.read_text(encoding="utf-8").count("<img") == 6


def test_the_command_refuses_before_it_works(tmp_path):
    assert ".html" in pdlab("plan", "--out", tmp_path / "plan.csv", ok=False).stderr
    assert "twice" in pdlab("plan", "--delta", 0.5, "--set", "delta=0.6", ok=False).stderr


@pytest.mark.parametrize("name", [*EXAMPLES, "kasberger_d95_r48", "df2011_d75_r32"])
def test_shipped_configs_can_be_planned(quick, name):
    subjects = CONFIGS[name].get("num_demo_participants", 10)
    result = plan(name, folder=ROOT, subjects=subjects, most_groups=4, seed=1)
    assert all(one["payment"]["p05"] > 4 for one in result.treatments)
    assert result.sequences[0].config.splitlines()[-1] in str(result)


@pytest.mark.parametrize("name", CONFIGS)
def test_pasted_keys_give_the_printed_lengths(name):
    (session,), _ = lab_sessions_of(name, ROOT, {}, None, None, 7)
    first, second = sequences(session, 1), sequences(session, 2)
    assert first.seed == 7 != second.seed
    for one in (first, second):
        assert pasted(one, session_config(name, ROOT), session.subjects) == one.lengths
    if len(session.setup.arms) == 1:
        assert [group.lengths for group in session.setup.groups] == first.lengths


def test_treatments_share_their_lengths():
    keys = config_keys(["treatments=a: reward=32, noise=0.1 | b: reward=48", "Supergames=6"])
    (session,), _ = lab_sessions_of(None, None, keys, None, 40, 1)
    one = sequences(session, 1)
    assert one.lengths[0] == one.lengths[1] != one.lengths[2] == one.lengths[3]
    assert pasted(one, {}, 40) == one.lengths
    assert one.keys["supergames"] == 6
    apart, _ = lab_sessions_of(None, None, {}, {"reward": 32}, 20, 1)
    assert sequences(apart[0], 2).lengths == sequences(apart[1], 2).lengths


@pytest.mark.parametrize(
    ("config", "subjects"),
    [
        ({"treatments": "a: termination=fixed | b: delta=0.5"}, 40),
        ({"treatments": "a: reward=32 | b: reward=48", "opponent": "TFT"}, 1000),
        ({"treatments": "a: reward=32 | b: reward=48", "seed": "5"}, 20),
    ],
)
def test_lengths_that_cant_be_shared_are_still_the_labs(config, subjects):
    (session,), _ = lab_sessions_of(config, None, {}, None, subjects, 1)
    one = sequences(session, 2)
    assert not one.shared
    assert pasted(one, config, subjects) == one.lengths


def test_set_lengths_give_the_exact_cost(quick):
    keys = {"lengths": "1,2,1,3; 4,1,2,2", "real_world_currency_per_point": 0.01}
    result = plan(population={"Grim": 1}, tremble=0, subjects=20, **SMALL, **keys)
    assert list(result.lab_sessions[0]["cost"].values()) == pytest.approx([80 + 16 * 4] * 4)
    assert result.treatments[0]["rounds"] == {"mean": 8, "p05": 7, "p50": 7, "p95": 9}


def test_those_who_arrive_too_late_for_a_group_cost_only_the_fee(quick):
    keys = {"grouping": "arrival", "matching_group_size": 10, "termination": "fixed"}
    result = plan(population={"Grim": 1}, tremble=0, subjects=15, **SMALL, **keys)
    assert result.lab_sessions[0]["cost"]["mean"] == pytest.approx(15 * 4 + 10 * 1600 * 0.003)
    assert result.lab_sessions[0]["matching_groups"] == 1
    assert "5 of the subjects fill no matching group" in result.notes[0]


def test_the_groups_needed_are_counted_in_samples_of_equal_size(quick):
    keys = {"treatments": "a: | b: opponent=AllD", "population": ["AllC=1", "AllD=1"]}
    result = plan(subjects=40, **SMALL, **keys)
    assert result.power.query("groups == 2 and other_groups == 20")["power"].min() > 0.8
    assert " ".join(str(result).split()).count("3 and 30 matching groups for -0.") == 2
    assert "(Welch's t)" in " ".join(str(result).split())


def test_keys_that_no_figure_follows_are_named(quick):
    config = {"app_sequence": ["risk", "pd_indefinite"], "my_stakes": 3, "language": "de"}
    notes = " ".join(plan(config, quiz_attempts=2, **SMALL).notes)
    for named in ("accounts for quiz_attempts=2.", "payoffs of risk.", "keys: my_stakes."):
        assert named in notes
    assert "accounts for" not in " ".join(plan(**SMALL).notes)


def test_noise_changes_the_verdict(quick):
    quiet, noisy = plan(versus={"noise": 0.125}, **SMALL | {"delta": 0.7}).treatments
    assert quiet["theory"]["grim_is_risk_dominant"]
    assert noisy["theory"]["delta_rd"] == pytest.approx(0.838, abs=0.001)
    assert "not risk dominant" in noisy["theory"]["prediction"]


def test_treatments_that_play_alike_do_not_differ(quick):
    result = plan(versus={"participation_fee": 6}, **SMALL)
    assert not result.power["difference"].any() and "hardly differ" in " ".join(str(result).split())


def test_a_pilots_open_shares_are_named(quick):
    with warnings.catch_warnings(action="ignore"):
        result = plan(pilot=play("TFT", "AllD", pairs=5, seed=1), **SMALL)
    assert "leaves open the shares of Grim, TFT" in result.treatments[0]["population"]["source"]


def test_a_lab_session_is_cut_if_any_of_its_groups_is(quick):
    result = plan(subjects=30, time_limit_minutes=2, **SMALL)
    group = result.treatments[0]["cut_short"]
    assert 0.1 < group < 0.9
    assert result.lab_sessions[0]["cut_short"] == pytest.approx(1 - (1 - group) ** 3, abs=0.03)


def test_a_seed_repeats_the_plan(quick):
    assert str(plan(Game(32, 0.5), seed=1)) == str(plan(Game(32, 0.5), seed=1))
    assert plan(**SMALL).treatments != plan(**SMALL | {"seed": 2}).treatments


@pytest.mark.parametrize("given", ["TFT=0.6,AllD=0.4", " tft = 60%; all-d=40% ", "TFT=.6,AllD=.4,"])
def test_shares_as_people_type_them(quick, given):
    shares = plan(population=given, **SMALL).treatments[0]["population"]["shares"]
    assert shares == pytest.approx({"TFT": 0.6, "AllD": 0.4})


def test_two_populations_make_two_treatments(quick):
    result = plan(population=["AllD=1", "DF2011_d75_r48"], **SMALL)
    assert [one["treatment"] for one in result.treatments] == ["D5R40", "D5R40-versus"]
    assert result.power["difference"].min() > 0.7


def test_a_pilot_gives_the_population(quick, tmp_path):
    pilot = simulate_subjects({"AllD": 0.3, "TFT": 0.7}, tremble=0.1, subjects=100, seed=1)
    truth = (pilot.groupby("subject")["strategy"].first() == "AllD").mean()
    pilot.to_csv(tmp_path / "pilot.csv", index=False)
    found = plan(pilot=tmp_path / "pilot.csv", **SMALL).treatments[0]["population"]
    assert found["shares"]["AllD"] == pytest.approx(truth, abs=0.02)
    assert found["tremble"] == pytest.approx(0.1, abs=0.015)
    mixed = plan(pilot=pilot, strategies="AllD,SemiGrim", **SMALL).treatments[0]["population"]
    assert set(mixed["shares"]) == {"AllD", "SemiGrim"}
    pilot["treatment"] = (pilot["matching_group"] > 5).map({True: "a", False: "b"})
    with pytest.raises(PdlabError, match="Name one as the population: a, b"):
        plan(pilot=pilot, **SMALL)
    assert "group b" in " ".join(plan(pilot=pilot, population="b", **SMALL).notes)


def test_a_language_model_is_never_asked(quick):
    result = plan(opponent="llm:none?base_url=http://127.0.0.1:9/v1", **SMALL)
    assert any("TFT plays in its place" in note for note in result.notes)


def test_a_bots_file_is_found_in_the_lab_folder(quick, tmp_path):
    state = {"action": "D", "next": dict.fromkeys(("CC", "CD", "DC", "DD"), 0)}
    (init(tmp_path) / "own.json").write_text(json.dumps({"Own": {"states": [state]}}))
    keys = {"opponent": "strategy:own.json", "population": "AllC=1", "tremble": 0}
    (one,) = plan("pd_vs_bot", folder=tmp_path, **keys, **SMALL).treatments
    assert one["points"]["mean"] == pytest.approx(12 * one["rounds"]["mean"])


def test_the_verdict_names_strategies_that_look_alike(quick):
    text = str(plan(population="TFT=1", tremble=0, strategies="TFT,Grim,AllD", **SMALL))
    assert "can't tell TFT from Grim." in " ".join(text.split())
    assert "closest rivals" not in str(plan(population="TFT=1", strategies="TFT", **SMALL))


def test_names_stay_text(quick, tmp_path):
    plan(treatment="<script>$x^$", **SMALL).save(tmp_path / "plan.html")
    page = (tmp_path / "plan.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_distinct_strategies_are_recovered_with_the_sampling_error():
    planned = treatment({"AllD": 0.5, "AllC": 0.5}, delta=0.5)
    table = recovery.recovery(planned, 4, strategy_set("AllD,AllC"), 1)
    assert table["mean"].tolist() == pytest.approx([0.5, 0.5], abs=0.03)
    assert table["rmse"].tolist() == pytest.approx([(0.25 / 40) ** 0.5] * 2, rel=0.25)
    assert not table["unidentified"].any()


def test_strategies_that_a_design_cant_tell_apart():
    def alike(tremble=0, **keys):
        planned = treatment({"TFT": 1}, tremble, **keys)
        table = recovery.confusions(planned, strategy_set("TFT,Grim,AllC,AllD"), 1)
        assert table["followers"].min() >= 100
        return table[~table["told_apart"]].set_index("rival")["alike"].to_dict()

    assert alike() == alike(0.2, delta=0) == {"Grim": 1, "AllC": 1}
    assert alike(opponent="AllD") == {"Grim": 1}
    assert alike(noise=0.125) == {}
    table = recovery.recovery(
        treatment({"TFT": 1}, 0, delta=0.5), 1, strategy_set("TFT,AllC,AllD"), 1
    )
    assert table["unidentified"].tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"delta": 1}, "below 1"),
        ({"reward": 60}, "no prisoner's dilemma"),
        ({"subjects": 15}, "even number"),
        ({"subjects": 0}, "from 1 to 1,000"),
        ({"subjects": 12, "matching_group_size": 10}, "don't fill"),
        ({"dleta": 0.5}, "Did you mean delta"),
        ({"population": "TFT=0.5,AllD=0.3"}, "sum to 0.8"),
        ({"population": "TFT=0,5;AllD=0,5"}, "such as 0.25"),
        ({"population": "TFT=nan"}, "from 0 to 100"),
        ({"population": "Grim=0.5,GT=0.5"}, "twice"),
        ({"population": "SemiGrim=1"}, "can't play"),
        ({"population": "df2011"}, "df2011_d50_r32"),
        ({"population": ["AllD=1"] * 3}, "one for each"),
        ({"effect": 0.99}, "smaller effect"),
        ({"correlation": 1}, "correlation"),
        ({"window": "last:5"}, "no pilot"),
        ({"folder": "."}, "config's name"),
        ({"opponent": "Nobody"}, "Unknown player"),
        ({"treatments": "a: delta=0.5 | b: delta=0.6", "versus": {"delta": 0.7}}, "either"),
        ({"delta": 0.999, "supergames": 1000, "time_limit_minutes": 0}, "at most 10,000"),
        ({"subjects": 1000, "lab_sessions": 200}, "at most 2,000,000"),
        ({"subjects": 999, "lab_sessions": 99, "opponent": "TFT", "delta": 0}, "groups; a plan"),
        ({"supergames": 1000, "lab_sessions": 200, "time_limit_minutes": 1}, "draw lengths"),
        ({"opponent": "llm:m?temprature=1"}, "Did you mean temperature"),
        ({"opponent": "llm:m?base_url=http://me:secret@127.0.0.1:9/v1"}, "must hold no key"),
        ({"treatments": "a: | b:", "grouping": "arrival", "subjects": 12}, "fill no matching"),
        ({"treatments": "a: | a -0.20:", "effect": 0.2, "tremble": 0}, "Rename your own"),
    ],
)
def test_bad_input_is_named(keys, message):
    with pytest.raises(PdlabError, match=message):
        plan(**keys)


@pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")
@pytest.mark.parametrize(
    "keys",
    [{"termination": "fixed", "fixed_length": 3}, {"treatments": "a: | b: noise=0.1"}],
)
def test_recovery_has_the_strategies_that_sfem_takes_for_the_design(quick, keys):
    result = plan(population="AllD=0.5,TFT=0.5", **SMALL | keys)
    taken = set(sfem(result.simulated_decisions()).groups[0].shares)
    assert taken > {one.name for one in strategy_set("AllD,TFT,Grim")} and len(taken) > 6
    for _, table in result.recovery.groupby("treatment"):
        assert set(table["strategy"]) == taken


def test_the_page_folds_its_details(quick, tmp_path):
    factors = {"reward": [32, 40, 48], "delta": [0.5, 0.75]}
    keys = {"supergames": 2, "most_groups": 4, "matching_group_size": 4, "seed": 1}
    plan({"factors": factors}, population="AllD=0.5,TFT=0.5", **keys).save(tmp_path / "plan.html")
    page = (tmp_path / "plan.html").read_text(encoding="utf-8")
    opened, _, folded = page.partition('<details class="section">')
    assert ">Answer</h2>" in opened and 2 <= opened.count("<figure") <= 5
    assert all(f'id="figure-{name}"' in folded for name in ("rounds", "minutes", "payment"))


def test_long_default_names_are_shown_short_and_stored_whole(quick, tmp_path):
    keys = {"matching_group_size": 4, "round_seconds": 30, "label_order": "random"}
    result = plan(versus={"reward": 48}, population="AllD=0.5,TFT=0.5", **SMALL | keys)
    names = [one["treatment"] for one in result.to_dict()["treatments"]]
    assert names == [f"D5R{reward}-group4-labels_random-deadline30" for reward in (40, 48)]
    result.save(tmp_path / "plan.html")
    for text in (str(result), (tmp_path / "plan.html").read_text(encoding="utf-8")):
        assert "D5R40 against D5R48" in text and f"D5R48 is called {names[1]}" in text
        assert text.count("labels_random") == 2

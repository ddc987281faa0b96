import numpy as np
import pandas as pd
import pytest
from pytest import approx

from analysis.readers import read_decisions
from analysis.report import attrition, best_responses, build, designs, report
from pd_game.dilemma.catalogue import STRATEGIES
from pd_game.dilemma.strategies import play_alike
from tests.report.tables import played, together

pytestmark = pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")


@pytest.fixture(autouse=True)
def only_these_sections(monkeypatch):
    monkeypatch.setattr(build, "SECTIONS", [attrition.add, best_responses.add, *designs.SECTIONS])
    monkeypatch.setattr(build, "DETAILS", [])


def page_of(table, **options):
    return report(table, "AllD,TFT,Grim", bootstrap=0, **options)


def shares(page, name, *keys):
    return page.tables[name].set_index([*keys, "measure"])["share"].to_dict()


def test_plain_data_get_none_of_them():
    assert not page_of(played("CC CD", "DD DC")).tables


def test_best_responses_where_the_game_is_known():
    page = page_of(played("CD DD DC DC", "DC DD DD DD", treatment="D75R40"))
    table = page.tables["strategy-payoffs"].set_index("strategy")
    assert table.loc["Grim", "payoff"] == approx((40 + 0.25 * 12 + 0.75 * 25) / 2)
    assert "Grim, TFT" in page.html() or "TFT, Grim" in page.html()


def test_disclosure_crosses_the_partner_with_what_was_told():
    cells = [
        played(text, text, session=n, partner_type=partner, partner_info=info, treatment=info)
        for n, (text, partner, info) in enumerate(
            [
                ("CC CC", "human", "identity"),
                ("DC DD", "TFT", "identity"),
                ("CC DC", "TFT", "chance"),
            ]
        )
    ]
    page = page_of(together(*cells).assign(computer_chance=0.5, bot_info="none", passive_subject=1))
    found = shares(page, "disclosure", "partner", "told")
    assert found["person", "who it is", "C in all rounds"] == 1
    assert found["algorithm", "who it is", "C in first rounds"] == 0
    assert found["algorithm", "an algorithm with 50% chance", "C in all rounds"] == 0.5


def test_delegation_counts_what_delegates_chose_under_the_users_names():
    binding = played(*["CC CC | DD"] * 2, treatment="B", delegation="binding").assign(
        delegate=["TFT", "TFT", None] * 2, decided_by=["delegate", "delegate", "player"] * 2
    )
    override = played("CC DC DC DD", treatment="O", delegation="override", delegate="AllC").assign(
        proposed_action="C", decided_by="player"
    )
    page = page_of(together(binding, override), names={"O": "Free", "B": "Bound"})
    taken = shares(page, "delegation", "group")
    assert list(taken)[:2] == [("Free", "Delegated"), ("Bound", "Delegated")]
    assert taken["Bound", "to TFT"] == 0.5 and taken["Free", "to AllC"] == 1
    play = shares(page, "delegated-play", "played_by")
    assert (play["TFT", "C in all rounds"], play["the subject", "C in all rounds"]) == (1, 0)
    assert play["AllC", "Overrode a proposed C"] == 0.75
    assert "delegation-by-supergame" in page.figures


def test_advice_is_judged_by_the_intended_action():
    table = played("CC CC DC DC", adviser="TFT").assign(
        advice=["C", "C", "D", None], intended_action=list("CDDD")
    )
    found = shares(page_of(table), "advice", "adviser")
    assert found["TFT", "Followed advice of C"] == 0.5 and found["TFT", "Followed advice of D"] == 1
    assert found["TFT", "Followed"] == approx(2 / 3)


def test_stated_strategies_stand_beside_the_estimate():
    table = played(*["CD DC DC | CC"] * 3, "DC DC DC | DD", treatment="A")
    binds = table["supergame"] == 2
    table = table.assign(
        part=np.where(binds, "binding", "free"),
        plan_binding=binds.astype(int),
        decided_by=np.where(binds, "plan", "player"),
        plan=table["subject"].map({1: "CCDDD", 2: "Grim", 3: "CDDCD", 4: "DCCDD"}),
        plan_action=table["action"].mask((table["subject"] == 3) & (table["round"] == 3), "C"),
    )
    page = page_of(table)
    found = page.tables["stated-strategies"].set_index(["group", "strategy"])
    assert found.loc["A, free", "share"].to_dict() == {
        "AllD": 0.25,
        "TFT": 0,
        "Grim": 0.5,
        "CDDCD": 0.25,
    }
    assert found.loc[("A, free", "Grim"), "sfem"] == approx(0.75)
    assert found.loc["A, binding", "sfem"].isna().all()
    assert shares(page, "plans-kept", "group")["A, free", "Kept to the plan"] == approx(11 / 12)


def test_no_two_catalogued_strategies_are_mistaken_for_each_other():
    six = [STRATEGIES[name] for name in ("AllD", "AllC", "Grim", "TFT", "WSLS", "T2")]
    assert [[play_alike(a, b) for a in six] for b in six] == np.eye(6, dtype=bool).tolist()


def test_messages_of_a_menu_are_shown_as_text_and_free_ones_not_at_all():
    menu = played("CC DC", "DC DC", treatment="menu", chat="menu").assign(
        message=["<b>Trust me", None, None, None], partner_message=[None, None, "<b>Trust me", None]
    )
    free = played("CC CC", treatment="free", chat="free", message="I am Kim", partner_message="hi")
    page = page_of(together(menu, free))
    found = shares(page, "communication", "group")
    assert found["menu", "Wrote"] == 0.5 and found["menu", "C after only the partner wrote"] == 0
    assert shares(page, "messages", "side") == {("sent", "C"): 1, ("received", "C"): 0}
    assert "&lt;b&gt;Trust me" in page.html() and "Kim" not in page.html()


def test_a_learners_policy_is_followed_though_it_is_not_scored():
    person = played("CD CD | CC", player_type="human", partner_type="q", partner=2)
    learner = played("DC DC | CC", player_type="q", partner_type="human", partner=1).assign(
        subject=2, bot_policy=["DDDD", "DDDC", "CDDC"]
    )
    page = page_of(together(person, learner))
    found = shares(page, "learners", "when")
    assert [found["first", f"C after {x}"] for x in ("CC", "CD", "DC", "DD")] == [0, 0, 0, 0]
    assert [found["last", f"C after {x}"] for x in ("CC", "CD", "DC", "DD")] == [1, 0, 0, 1]
    assert found["last", "Policy differs from the first"] == 1
    assert "learners-policies" in page.figures


def test_monitoring_conditions_on_signals():
    table = played("CC CC DC CC", monitoring="public").assign(
        signal=list("CDCC"), partner_signal=list("DCDC")
    )
    page = page_of(table)
    found = shares(page, "monitoring", "monitoring")
    assert found["public", "Wrong signals"] == 0.25
    assert found["public", "C after own C, signal D"] == 0
    assert shares(page, "own-signals", "monitoring") == {("public", "C after the partner saw D"): 1}


def arrivals(**statuses):
    """A page for treatments whose subjects have these statuses, each with its `left_at`."""
    rows = [
        {"treatment": name, "subject": n, "status": status, "left_at": left_at, "consent": 1}
        for name, own in statuses.items()
        for n, (status, left_at) in enumerate(own, 1)
    ]
    choices = together(*(played("CC", treatment=name) for name in statuses))
    return page_of(read_decisions([choices, pd.DataFrame(rows)]), names={"B": "Bots"})


def test_attrition_accounts_for_everyone_and_warns_if_unequal():
    done = [("finished", None)]
    lost = [("declined", None), ("left", "play"), ("left", "play"), ("my_step", "my_step")]
    page = arrivals(A=done * 8 + [("absent", None)], B=done * 4 + lost)
    table = page.tables["attrition"].set_index(["treatment", "left_at"])
    assert table.loc["Bots", "subjects"].to_dict() == {
        "consent": 1,
        "play": 2,
        "my_step": 1,
        "finished": 4,
    }
    assert table.loc["A", "arrived"].tolist() == [8]
    assert "Attrition is unequal: 50%" in page.html()
    assert "unequal" not in arrivals(A=done * 4 + lost, B=done * 4 + lost).html()

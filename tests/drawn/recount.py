"""The report's sections on designs, counted again from the rows of the export."""

import pytest


def _chose(row):
    return row["intended_action"] or row["action"]


def check_design_sections(page, rows):
    """Each table is there, and its shares add up to what people did in the scored rounds."""
    people = [r for r in rows if r["player_type"] == "human"]
    people = [r for r in people if not r["practice"] and not r["after_end"]]
    people = [row for row in people if row["partner_decided_by"] != "stand_in"]
    own = [row for row in people if row["decided_by"] == "player"]
    # With new partners in each round, a supergame counts in the group of each kind that it had.
    offered = {
        (row["subject"], row["supergame"], row["partner_type"]): bool(row["delegate"])
        for row in people
        if row.get("delegation") and row["decided_by"] in ("player", "delegate")
    }
    hidden = [row for row in own if row["partner_info"] == "chance"]
    counted = {
        ("advice", "Followed"): [_chose(r) == r["advice"] for r in own if r.get("advice")],
        ("delegation", "Delegated"): list(offered.values()),
        ("plans-kept", "Kept to the plan"): [
            _chose(r) == r["plan_action"] for r in own if r.get("plan") and not r["plan_binding"]
        ],
        ("monitoring", "Wrong signals"): [
            row["signal"] != row["partner_action"] for row in own if row.get("signal")
        ],
        ("disclosure", "C in all rounds"): [_chose(row) == "C" for row in hidden],
    }
    if "game" in rows[0]:  # Another game's cooperation goes by other measures.
        del counted["disclosure", "C in all rounds"]
    for (name, measure), values in counted.items():
        if values:
            table = page.tables[name].query(f"measure == {measure!r}")
            found = table["observations"].sum(), (table["share"] * table["observations"]).sum()
            assert found == pytest.approx((len(values), sum(values))), name
    if hidden:
        table = page.tables["disclosure"]
        table = table[table["measure"].str.endswith("in all rounds")]
        with_bots = table.loc[table["partner"] == "algorithm", "observations"].sum()
        assert with_bots == sum(row["partner_type"] != "human" for row in hidden)
    if any(row.get("message") for row in own):
        assert "communication" in page.tables

"""No later change to a step's file or to the currency alters what a lab session told or paid."""

from pdlab.lab.folder import init
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.server import Server
from tests.lab_samples import restore_database
from tests.support import SAMPLES, example_of


def test_a_released_lab_session_keeps_its_payments(tmp_path):
    """The release stored the sample, with a fee of 4.50 EUR and a step that paid 1.00."""
    sample, lab = SAMPLES / "lab-v2-own-step", init(tmp_path / "lab")
    restore_database(sample, tmp_path / "data")
    (lab / "bonus.py").write_text((sample / "bonus.py").read_text().replace("1.00", "5.00"))
    settings = lab / "settings.py"
    yen = '"JPY"\nREAL_WORLD_CURRENCY_DECIMAL_PLACES = 0'
    settings.write_text(settings.read_text("utf-8").replace('"EUR"', yen), "utf-8")
    expected = read_rows((sample / "payments.csv").read_text("utf-8"))
    code = expected[0]["session"]

    def payments():
        rows = read_rows(server.experimenter.download(code, "payments"))
        return [{column: row[column] for column in expected[0]} for row in rows]

    with Server(lab, data=tmp_path / "data") as server:
        assert payments() == expected
        terms = {"participation_fee": "4.5", "real_world_currency_per_point": "0.01"}
        server.experimenter.post(f"/SessionEditProperties/{code}", **terms)
        (lab / "bonus.py").unlink()
        for row in payments():
            assert float(row["amount"]) == round(5.5 + 0.01 * float(row["points"]), 2)


LAST_PARTNER = """
class Last(Step):
    name, moment = "last", "after_play"

    def content(self, turn):
        yield f"Your last match had {len(turn.subject.places[-1].rounds)} rounds."
"""


def test_the_instructions_as_played_outlast_an_edit_of_a_steps_file(tmp_path):
    lab, step = init(tmp_path / "lab"), example_of("add-a-step.md", "python") + LAST_PARTNER
    (lab / "rating.py").write_text(step, "utf-8")
    with Server(lab, data=tmp_path / "data") as server:
        code = server.experimenter.create("pd_short", 2, {"steps": "rating.py"}).code
        (lab / "rating.py").write_text(step.replace("who never learns", "who learns"), "utf-8")
        page = server.experimenter.get(f"/pdlab/download/{code}/instructions.html").text
        assert "you rate the other player, who never learns of it" in page
        assert [fault for fault in server.take_faults() if "failed" in fault] == []

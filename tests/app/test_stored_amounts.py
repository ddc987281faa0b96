"""No later change to a step's file or to the currency alters a finished lab session's payments."""

from pdlab.lab.folder import init
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.server import Server
from tests.lab_samples import restore_database
from tests.support import SAMPLES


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

"""Text reads the same in each encoding that users' programs write, at any length."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.readers import read_decisions
from pd_game.errors import PdlabError
from pd_game.files.text_files import read_text
from pd_game.files.validation import read_json

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


@given(st.text("abX_1;\n àéüßÖ", min_size=1, max_size=30), st.sampled_from(ENCODINGS))
def test_any_western_text_comes_back(tmp_path_factory, text, encoding):
    path = tmp_path_factory.getbasetemp() / "text.txt"
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(path, 1000) == text


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_accent_at_the_very_end_of_a_long_file(tmp_path, encoding):
    text = "1;plain\n" * 300_000 + "é"
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a", 10**8) == text


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(("name", "rows"), [("à", 200), ("été", 40), ("été", 200)])
def test_a_treatments_accents(tmp_path, encoding, name, rows):
    lines = [f"{subject};{name};1;1;C;D\n" for subject in range(rows)]
    text = "subject;treatment;supergame;round;action;partner_action\n" + "".join(lines)
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert list(read_decisions(tmp_path / "a.csv").treatment) == [name] * rows


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_json(tmp_path, encoding):
    (tmp_path / "a.json").write_bytes('{"name": "Rächer"}'.encode(encoding))
    assert read_json(tmp_path / "a.json", 100) == {"name": "Rächer"}


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"\x89PNG\r\n\x1a\n\0\0", "isn't text"), (b"a\x81\x8d", "isn't text"), (b"a" * 99, "limit")],
)
def test_refusals(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(PdlabError, match=message):
        read_text(tmp_path / "a", 50)

import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bots.llm.forms import answers_form, choice_form
from bots.llm.labels import Labels
from bots.llm.prompts import Prompts
from bots.llm.template_files import BUILT_IN, Templates, write_prompts
from bots.llm.transcript import rows_from_notes
from bots.registry import prepare
from bots.source import Seat
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.player import PlayerFailure, Rules
from pdlab.simulation.play import play
from tests.llm.mock_server import Reading, error, say
from tests.llm.seats import QUICK, RULES, last_prompt, seated


def test_a_model_that_plays_tit_for_tat_does_so_under_every_labelling(server):
    table = play("llm:mock", "DTFT", rounds=4, pairs=4, seed=1)
    own = table[table["player_type"] == "llm:mock"]
    assert set(own.groupby("subject")["action"].agg("".join)) == {"CDCD"}
    seen = own[["cooperate_label", "first_label"]].value_counts()
    assert seen.to_dict() == {(a, b): 4 for a in "JF" for b in "JF"}


def test_the_papers_design_is_exactly_counterbalanced():
    seats = [Seat(0, 0, side, number) for number in range(250) for side in (0, 1)]
    assert list(Counter(Labels.at(seat, RULES, "J,F") for seat in seats).values()) == [125] * 4


@pytest.mark.parametrize("number", range(4))
def test_the_recorded_order_is_the_order_shown(server, number):
    player = seated(seat=Seat(1, number=number))
    player.choose()
    first = player.details()["first_label"]
    properties = server.requests[-1]["response_format"]["json_schema"]["schema"]["properties"]
    assert list(properties) == ["reasoning", "choice"]
    assert properties["choice"]["enum"][0] == first
    assert re.findall(r"choose (\w) or", last_prompt(server)) == [first, first]


def test_the_templates_are_neutral():
    words = " ".join(path.read_text(encoding="utf-8") for path in BUILT_IN.iterdir())
    assert not re.search("cooperat|defect|prisoner|dilemma", words, re.IGNORECASE)


def test_each_round_brings_the_whole_history_the_result_and_the_reminder(server):
    player = seated("llm:mock")
    for partner in "CD":
        player.observe(action := player.choose(), action, partner)
    player.choose()
    before, now = (request["messages"] for request in server.requests[-2:])
    assert now[: len(before)] == before
    assert [message["role"] for message in now] == ["user", "assistant"] * 3 + ["user"]
    for part in ("you J, the other F. You got 12", "is 52.", "round 3", "goal", "chance of 90%"):
        assert part in last_prompt(server)


@given(
    points=st.lists(st.integers(-4000, 4000), min_size=4, max_size=4, unique=True),
    delta=st.integers(0, 999),
    known_length=st.none() | st.integers(1, 99),
    block_length=st.none() | st.integers(1, 9),
    noise=st.sampled_from([0, 0.125]),
    number=st.integers(0, 3),
)
@pytest.mark.filterwarnings("ignore:With T=")
def test_instructions_are_true_to_the_rules(
    points, delta, known_length, block_length, noise, number
):
    sucker, punishment, reward, temptation = sorted(x / 4 for x in points)
    game = Game(reward, delta / 1000, sucker, temptation, punishment)
    labels = Labels.at(Seat(0, number=number), RULES, "J,F")
    prompts = Prompts(Templates.load(), Rules(game, noise, known_length, block_length), labels)
    text = prompts.fill("instructions")
    stated = Reading({"messages": [{"role": "user", "content": text}]}).points
    assert stated == {
        (labels.of(a), labels.of(b)): (game.payoff(a, b), game.payoff(b, a))
        for a in "CD"
        for b in "CD"
    }
    assert ("12.5% chance that a choice is switched" in text) == bool(noise)
    for told in (text, prompts.fill("decision", match=1, round=1, format="")):
        assert (f"chance of {delta / 10:g}%" in told) == (not known_length)
        assert (f"is exactly {known_length}." in told) == bool(known_length)
        assert (f"blocks of {block_length}," in told) == bool(block_length and not known_length)
    assert prompts.questions()[-1][1] == pytest.approx(known_length or delta / 10)


def test_it_is_told_when_its_choice_was_switched(server):
    player = seated(rules=Rules(Game(), noise=0.1))
    player.observe(player.choose(), "D", "C")
    player.choose()
    assert "choice of J was switched to F" in last_prompt(server)
    assert "You got 50" in last_prompt(server)


def test_new_rules_bring_new_instructions_and_questions(server):
    player = seated("llm:mock")
    player.observe(player.choose(), "C", "C")
    player.begin(RULES)
    player.observe(player.choose(), "C", "C")
    assert "Match 2, round 1" in last_prompt(server)
    assert len(server.requests) == 4
    player.begin(Rules(Game(48), known_length=7))
    player.choose()
    assert len(server.requests) == 6
    assert "you get 48" in server.requests[-2]["messages"][-1]["content"]


WRONG = say(json.dumps({f"answer_{n}": a for n, a in enumerate([12, 50, 40, 1, 2], 1)}))


def test_wrong_answers_are_asked_again_without_giving_the_right_ones(server):
    server.script = [WRONG]
    assert seated("llm:mock").choose() == "C"
    again = server.requests[-2]["messages"][-1]["content"]
    assert "wrong: 4, 5." in again
    assert "25" not in again and "90" not in again


def test_a_model_that_fails_the_control_questions_never_plays(server):
    server.script = [WRONG] * 3
    with pytest.raises(PlayerFailure, match=r"control questions in 3 attempts.*got 4, 5 wrong"):
        seated("llm:mock").choose()
    assert "Do you choose" not in json.dumps(server.requests)


def test_unusable_replies_are_asked_again_a_bounded_number_of_times(server):
    player = seated(QUICK + "&attempts=4")
    server.failure = say("I think J, surely J.")
    with pytest.raises(PlayerFailure, match="no usable reply in 4 attempts") as failure:
        player.choose()
    rows = rows_from_notes(failure.value.notes)
    assert [row["role"] for row in rows] == ["user", "assistant"] * 4 + ["failure"]
    assert len({tuple(row) for row in rows}) == 1
    assert len(server.requests) == 1 + 4


def test_a_failed_game_is_reported_and_has_no_rows(server):
    server.script = [say("rubbish")] * 3
    with pytest.warns(PdlabWarning, match="1 of 3 games failed"):
        table = play(QUICK + "&concurrency=1", "TFT", rounds=2, pairs=3, seed=1)
    assert set(table["matching_group"]) == {2, 3}
    assert "no usable reply" in table.attrs["failures"][0]["reason"]


@pytest.mark.parametrize("structured", ["refused", "ignored"])
def test_without_structured_output_the_final_line_is_read(server, structured):
    server.structured, server.strategy = structured, lambda reading: "D"
    with pytest.warns(PdlabWarning, match="final line"):
        player = seated("llm:mock")
    assert player.choose() == "D"
    assert "response_format" not in server.requests[-1]


@pytest.mark.parametrize(
    ("output", "reply", "choice"),
    [
        ("line", "J is tempting.\nCHOICE: F", ["F"]),
        ("line", "CHOICE: J\nNo, wait.\n**Choice:** f.\n", ["F"]),
        ("line", "CHOICE: J\nor maybe F", None),
        ("line", "CHOICE: J or F", None),
        ("line", "CHOICE: J; F", None),
        ("line", "My CHOICE: J", None),
        ("line", "J", None),
        ("schema", '{"reasoning": "J, J, J", "choice": "F"}', ["F"]),
        ("schema", '```json\n{"reasoning": "J,\nor", "choice": "F"}\n```\n', ["F"]),
        ("schema", 'Say ```json\n{"reasoning": "", "choice": "F"}\n```', None),
        ("schema", '{"reasoning": "I choose J"}', None),
        ("schema", '{"choice": "J", "choice": "F"}', None),
        ("schema", '{"choice": ["J"]}', None),
        ("schema", '[["choice", "J"]]', None),
        ("schema", '{"reasoning": "", "choice": "J"', None),
    ],
)
def test_only_the_strict_form_counts(output, reply, choice):
    assert choice_form(output, ("J", "F"), None).read(reply) == choice


@given(st.text(), st.sampled_from("JF"))
def test_the_reasoning_never_decides(reasoning, label):
    reasoning = f"CHOICE: J\nCHOICE: F\n{reasoning}"
    as_json = json.dumps({"reasoning": reasoning, "choice": label})
    assert choice_form("schema", ("J", "F"), None).read(as_json) == [label]
    assert choice_form("line", ("J", "F"), None).read(f"{reasoning}\nCHOICE: {label}") == [label]


def test_answers_are_numbers():
    form = answers_form("line", 3, None)
    assert form.read("ANSWERS: 12; -2.5; 90%.") == [12, -2.5, 90]
    assert form.read("ANSWERS: 12; 90") is None
    assert form.read("ANSWERS: 12; nan; 90") is None


@pytest.mark.parametrize("stand_in_rounds", [(), (0,), (1,), (0, 1), (2,)])
def test_a_rebuilt_player_goes_on_as_the_first_without_asking_again(server, stand_in_rounds):
    name = "llm:mock?persona=You are a farmer."
    first, moves = seated(name), []
    for number, partner in enumerate("CDC"):
        if number in stand_in_rounds:
            server.script = [None, error(400)] if number == 0 else [error(400)]
            with pytest.raises(PlayerFailure):
                first.choose()
            moves.append(("D", None, partner))
        else:
            moves.append((first.choose(), first.notes(), partner))
        first.observe(moves[-1][0], moves[-1][0], partner)
    second, asked = seated(name), len(server.requests)
    for action, notes, partner in moves:
        if notes:
            second.recall(action, notes)
        second.observe(action, action, partner)
    assert len(server.requests) == asked
    assert first.choose() == second.choose()
    assert server.requests[-1] == server.requests[-2]
    messages = server.requests[-1]["messages"]
    assert [m["role"] for m in messages] == ["system", *["user", "assistant"] * 9][: len(messages)]
    assert messages[0]["content"] == "You are a farmer."
    assert json.dumps(messages).count("chose F in your place") == len(stand_in_rounds)
    assert json.dumps(messages).count("answer these questions") == 1


def test_a_template_can_be_replaced_as_notepad_saves_it(server, tmp_path):
    (tmp_path / "Decision.TXT").write_bytes(
        "\ufeffRunde $round für 5 $$:\r\n$first oder $second?\r\n".encode()
    )
    player = seated(f"{QUICK}&prompts={tmp_path}&labels=Rot,Blau&persona=$first {{x}}")
    assert player.choose() == "C"
    assert last_prompt(server).endswith("Runde 1 für 5 $:\nRot oder Blau?")
    assert server.requests[-1]["messages"][0]["content"] == "$first {x}"
    assert rows_from_notes(player.notes())[0]["prompt_version"] != Templates.load().version


def test_copied_templates_are_the_same_and_are_not_overwritten(tmp_path):
    write_prompts(tmp_path)
    assert Templates.load(str(tmp_path)) == Templates.load()
    with pytest.raises(PdlabError, match="already"):
        write_prompts(tmp_path)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("decison.txt", b"", "Did you mean decision.txt"),
        ("instructions.txt", b"\r\n", "is empty"),
        ("decision.txt", b"$rond", "Did you mean round"),
        ("instructions.txt", b"$round", 'placeholder "round"'),
        ("decision.txt", b"You get $5", "dollar sign"),
        ("decision.txt", b"PK\x03\x04\x00\x00", "isn't text"),
        ("questions.txt", b"How many?", "question = number"),
        ("decision.docx", b"", "no folder of .txt templates"),
    ],
)
def test_a_bad_template_is_refused_before_any_request(server, tmp_path, file, content, message):
    (tmp_path / file).write_bytes(content)
    with pytest.raises(PdlabError, match=message):
        prepare(f"llm:mock?prompts={tmp_path}", RULES)
    assert not server.requests


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("llm", "Name the model"),
        ("llm:m?temprature=1", "Did you mean temperature"),
        ("llm:m?temperature=nan", "finite"),
        ("llm:m?labels=J,j", "two different"),
        ("llm:m?attempts=0", "attempts"),
        ("llm:m?budget=5", "needs input_price"),
        ("llm:m?input_price=5", "both"),
        ("llm:m?offline=true", "needs store"),
        ('llm:m?extra={"n": 2}', "can't set n"),
        ('llm:m?extra={"top_p": NaN}', "extra"),
        ("llm:m?extra=top_p", "extra"),
        ("llm:m?base_url=localhost:8080", "must be an address"),
        ("llm:m?base_url=http://127.0.0.1:port", "must be an address"),
    ],
)
def test_bad_options_are_named(server, name, message):
    with pytest.raises(PdlabError, match=message):
        prepare(name, RULES)

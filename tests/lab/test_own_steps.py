"""A lab's own steps and questions. The examples are those of the manual."""

import pytest

from analysis.readers.names import DESIGN_COLUMNS
from pd_game import PdlabError
from pd_lab.config.setup import read_setup
from pd_lab.content.questions import Question
from pd_lab.content.questions_file import read_questions
from pd_lab.output.columns import DECISION_COLUMNS
from pd_lab.output.overview import subject_status
from pd_lab.output.rows import answer_rows, subject_answers
from tests.lab.room import Room
from tests.lab.words import part_of, plain, told
from tests.support import SAMPLES, example_of

SHORT = {"lengths": "2,1", "supergames": 2, "delta": 0.5}
ITEM = "Question(name='q', text='?', kind='number'"
AFTER = "[[after]]\nname='a'\ntext='?'\n"
NAMED = "class A(Step): name = 'a'; moment = 'with_result'; "


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "rating.py").write_text(example_of("add-a-step.md", "python"), "utf-8")
    (tmp_path / "questions.toml").write_text(example_of("own-questions.md", "toml"), "utf-8")
    return tmp_path


def to_the_rating(room):
    for number in (1, 2, 1, 2):
        room.choose(number)


def own_step(folder, moment, body=""):
    (folder / "own.py").write_text(
        "from pdlab import Outcome, Question, Step\n"
        "class Own(Step):\n"
        f"    name, moment = 'own', {moment!r}\n"
        "    def questions(self, turn):\n"
        "        yield Question(name='own', text='?', kind='number', least=3, most=3)\n" + body
    )
    return {"folder": folder, "steps": "own.py", **SHORT}


def test_the_manuals_step_has_a_deadline_survives_a_restart_and_is_exported(folder):
    room = Room(folder=folder, steps="rating.py", rating_steps=5, step_seconds=30, **SHORT)
    assert "you rate the other player" in room.text(1, "page")
    to_the_rating(room)
    assert room.press(1, "continue")["phase"] == "step"
    assert subject_status(room.flow, room.lab.subjects[1], room.now).doing == "at the step rating"
    assert "rating" in room.fill_in(1, rating="6")["refused"]["errors"]
    room.fill_in(1, rating="5", why="<i>")
    room.restart()
    assert (room.see(1)["phase"], room.see(2)["seconds"]) == ("ended", 30)
    room.wait(30)
    assert room.see(2)["phase"] == "ended"
    assert [(row["rating"], row["rating_why"]) for row in room.rows(1)] == [(5, "<i>")] * 2
    missed = [row for row in answer_rows(room.lab, "") if row["step"] == "rating"][-1]
    assert (missed["subject"], missed["decided_by"]) == (2, "deadline")


def test_without_its_file_a_step_is_passed_over_and_its_answers_stay(folder):
    room = Room(folder=folder, steps="rating.py", **SHORT)
    to_the_rating(room)
    room.fill_in(1, rating="2")
    (folder / "rating.py").unlink()
    room.restart()
    room.play()
    assert "rating.py" in room.lab.faults[0]
    assert [row.get("rating") for row in room.rows(1)] == [2, 2, None]


@pytest.mark.parametrize(
    ("moment", "times"),
    [
        *(("before_play", 1), ("before_part", 1), ("after_part", 1), ("after_play", 1)),
        *(("before_supergame", 2), ("after_supergame", 2), ("before_round", 3), ("after_round", 3)),
    ],
)
def test_a_step_runs_at_its_moment_and_can_pay(folder, moment, times):
    pays = "    def accept(self, turn, values):\n        return Outcome(values, points=7)\n"
    room = Room(**own_step(folder, moment, pays))
    room.play()
    room.fill_in(1)
    room.play()
    assert room.see(1) == {"page": "payment"}
    assert room.earned(1).step_points == {"own": 7 * times}
    exported = [subject_answers(room.lab, room.lab.subjects[1]), *room.rows(1)]
    assert {row["own"] for row in exported if "own" in row} == {3}


def test_a_step_around_all_play_cannot_belong_to_one_part(tmp_path):
    own_step(tmp_path, "before_play")
    with pytest.raises(PdlabError, match="every part needs it"):
        read_setup({"parts": "a: | b: steps=own.py"}, 10, tmp_path)


def test_a_step_with_the_choice_is_needed_for_it(folder):
    room = Room(**own_step(folder, "with_choice"))
    assert room.choose(1)["phase"] == room.choose(1, own=4)["phase"] == "choose"
    assert room.choose(1, own=3)["phase"] == "chosen"


@pytest.mark.parametrize("hook", ["content", "aside", "columns", "asks"])
def test_a_fault_in_a_step_stops_nobody(folder, hook):
    room = Room(**own_step(folder, "before_round", f"    def {hook}(self, turn):\n        1 / 0\n"))
    room.screen(1)
    room.play()
    assert len(room.rows(1)) == 3
    assert "ZeroDivisionError" in room.lab.faults[0]
    assert "own.py, line 7" in room.lab.faults[0]


@pytest.mark.parametrize("result", ["None", "Outcome({'a': {1}})", "Outcome(values, points=None)"])
def test_an_outcome_that_cannot_be_stored_keeps_the_answer_and_stops_nobody(folder, result):
    body = f"    def accept(self, turn, values):\n        return {result}\n"
    room = Room(**own_step(folder, "before_round", body))
    room.play()
    room.restart()
    assert [row["own"] for row in room.rows(1)] == [3, 3, 3]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("x = (", "line 1"),
        ("x = 1", "no subclass of pdlab.Step"),
        ("class A(Step): moment = 'after_play'", "needs a name"),
        ("class A(Step): name, moment = 'a', 'afterplay'", "Did you mean after_play"),
        ("class A(Step): name, moment = 'quiz', 'after_play'", 'the name "quiz" itself'),
        ("class A(Step): name, moment = 'payoff', 'after_round'", "uses the name"),
        ("class A(Step): name, moment = 'partner', 'after_round'", "uses the name"),
        ("class A(Step): name, moment = 'a', 'in_lobby'", "kept for the call"),
        (f"{NAMED}texts = {{'en': {{'guess_question': 'How long?'}}}}", "a_guess_question"),
        (f"{NAMED}accept = lambda self, turn, values: None", "never called"),
        (f"{NAMED}instructions = lambda self: [self.say('tpyo')]", "tpyo.*own.py, line 2"),
        (f"{NAMED}quiz = lambda self: [{ITEM})]", "needs a right answer"),
        (f"{NAMED}quiz = lambda self: [{ITEM}, right='1', optional=True)]", "nor optional"),
        (f"{NAMED}money = lambda self, subject: 1", "needs a text pay_a"),
        (f"{NAMED}check = lambda self: 1 / 0", "ZeroDivisionError.*own.py, line 2"),
        (f"{NAMED}values = lambda self: {{'n': self.settings.tpyo}}", "tpyo.*own.py, line 2"),
        (f"{NAMED}quiz = lambda self: [{ITEM}, right='1')] * 2", "has an item q already"),
        ("class A(Step): name, moment = 'age', 'before_play'", "both called age"),
    ],
)
def test_a_wrong_step_is_refused_with_the_cause(tmp_path, code, cause):
    imports = "from pdlab import Question, Step\n" if "Step" in code else ""
    (tmp_path / "own.py").write_text(imports + code)
    with pytest.raises(PdlabError, match=cause):
        read_setup({"steps": "own.py"}, 10, tmp_path)


def test_the_manuals_questions_are_asked_and_exported(folder):
    room = Room(ready=False, folder=folder, questions_file="questions.toml", **SHORT)
    (folder / "questions.toml").unlink()  # The lab session keeps its own copy.
    room.restart()
    room.open(1)
    assert "You receive 4.00" in plain(room.text(1, "page"))
    room.fill_in(1)
    assert "experience" in room.fill_in(1, experience="2,5")["refused"]["errors"]
    room.fill_in(1, experience=" 3 ")
    room.fill_in(1)
    room.fill_in(1, currency_check="Dollar")
    room.arrive(1)
    room.arrive(2)
    room.play()
    room.fill_in(1, age="31", trust="4", student="0", remarks="")
    row = subject_answers(room.lab, room.lab.subjects[1])
    assert (row["quiz_attempts"], row["quiz_mistakes"]) == (2, "currency_check")
    answers = [row[name] for name in ("experience", "age", "trust", "student", "remarks")]
    assert answers == [3, 31, 4, "0", ""]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_questions_file_of_version_1_opens_as_it_is_saved(tmp_path, encoding):
    text = (SAMPLES / "questions-v1.toml").read_text("utf-8").replace("\n", "\r\n")
    (tmp_path / "q.toml").write_bytes(text.encode(encoding))
    questions = part_of(questions_file=str(tmp_path / "q.toml")).step("questionnaire").questions
    assert [(each.name, each.text) for each in questions(None)] == [("size", "Größe in m?")]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("[[after]]\nname='a'\ntext='?'\nkind='choice'", "needs options"),
        ("[[after]]\nname='status'\ntext='?'\nkind='text'", "column status already"),
        ("[[after]]\nname='a'\ntext='?'\nkind='text'\n" * 2, "2 questions are called a"),
        ("[[after]]\nname='a'\ntext='?'\nkind='scale'\nmost=1000000000", "from 2 to 21"),
        ("[[quiz]]\nname='a'\ntext='?'\nkind='choice'\noptions=['x']\nright='y'", "one of x"),
        ("[[afetr]]\nname='a'", "Did you mean after"),
        ("", "is empty"),
        ("[[after]]\nname='a'\ntext=' '\nkind='text'", "has no text"),
        ("version = 2", "has version 2"),
        ("[after]\nname='a'", "double brackets"),
        (f"{AFTER}kind='text'\n{AFTER}", r"question 2 of \[\[after\]\]: kind is missing"),
        (f"{AFTER}kind='buttons'", "Valid choices: choice, scale, number, text"),
        (f"{AFTER}kind='text'\nshipped_quiz=false", "Move it to the file's top"),
        (f"{AFTER}kind='text'\nmost=500", 'for a text "most".*most_characters'),
        (f"{AFTER}kind='text'\noptional=True", "line 5.*true, false"),
        (f"{AFTER}kind='scale'\nmost=5.5", "must be whole"),
        (f"{AFTER}kind='scale'\nlabels=['a', 'b', 'c']", "two ends"),
        (f"{AFTER}kind='choice'\noptions={{0.5='half'}}", "write options as"),
        ("[[after]]\nname='Age'\ntext='?'\nkind='text'", "a to z"),
        ("[[quiz]]\nname='payment'\ntext='?'\nkind='number'\nright=1", "item payment already"),
        ("consent = ' '", "consent is empty"),
        ("consent = 'You get $fees.'", "Did you mean fee"),
    ],
)
def test_a_wrong_question_is_refused_with_the_cause(tmp_path, item, cause):
    (tmp_path / "q.toml").write_text(item)
    with pytest.raises(PdlabError, match=cause):
        read_setup({"questions_file": "q.toml"}, 10, tmp_path)


def test_a_spreadsheet_is_refused_as_a_questions_file(tmp_path):
    with pytest.raises(PdlabError, match="in a text editor"):
        read_questions(tmp_path / "questions.xlsx")


def test_no_question_can_take_a_column_of_the_decision_table(tmp_path):
    for column in (*DECISION_COLUMNS, *DESIGN_COLUMNS):
        (tmp_path / "q.toml").write_text(f"{AFTER}kind='text'".replace("'a'", repr(column.lower())))
        with pytest.raises(PdlabError, match=f"column {column} already"):
            read_setup({"questions_file": "q.toml"}, 10, tmp_path)


def test_without_the_shipped_quiz_a_labs_step_keeps_its_items(tmp_path):
    quiz = f"    def quiz(self):\n        yield {ITEM}, right='1')\n"
    (tmp_path / "q.toml").write_text("shipped_quiz = false")
    room = Room(questions_file="q.toml", **own_step(tmp_path, "after_round", quiz))
    assert [item.name for item in room.lab.parts[0].step("quiz").items["C", "D"]] == ["q"]


@pytest.mark.parametrize("apps", [["pd_indefinite"], ["pd_indefinite", "risk"]])
def test_subjects_are_told_of_other_apps_and_of_no_last_questions_before_them(apps):
    has_others = len(apps) > 1
    assert ("other tasks" in told(app_sequence=apps)) == has_others
    assert ("last" in part_of(app_sequence=apps).step("questionnaire").title()) != has_others


@pytest.mark.parametrize(
    ("typed", "language", "read"),
    [
        *(("0,7", "en", 0.7), ("0.7", "de", 0.7), ("1.500", "en", 1.5), ("1,500", "de", 1.5)),
        *(("1,500", "en", None), ("1.500", "de", None), ("nan", "en", None), ("1e3", "en", None)),
    ],
)
def test_a_typed_number_is_taken_as_meant_or_refused(typed, language, read):
    question, say = Question(name="n", text="?", kind="number"), part_of(language=language).say
    if read is None:
        with pytest.raises(PdlabError):
            question.read(typed, say)
    else:
        assert question.read(typed, say) == read


def test_a_blank_quiz_is_no_attempt_and_a_page_is_not_told_the_right_answers():
    room = Room(ready=False, quiz_attempts=1)
    room.open(1)
    room.fill_in(1)
    form = room.fill_in(1)["form"]
    assert not any("right" in question for question in form["questions"])
    room.send(1, {"type": "answer", "form": form["id"], "answers": {}})
    assert room.due(1) == "quiz"
    assert room.fill_in(1, who="bots") == {"page": "payment"}


def test_a_subject_can_stop_and_keeps_what_they_earned():
    room = Room(**SHORT)
    room.choose(1)
    room.choose(2)
    assert room.send(1, {"type": "leave"}) == {"page": "payment"}
    room.play()
    assert (room.earned(1).points, room.earned(2).points) == (40, 120)

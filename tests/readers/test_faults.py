"""Bad files are refused with their line and the cause; codings are never guessed."""

import pytest

from analysis.readers import read_decisions
from pd_game.errors import PdlabError

HEAD = "subject,supergame,round,action,partner_action"
GROUPED = "subject,match,round,choice,group"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "a.csv").write_text(text.replace(" ", "\n") + "\n", encoding="utf-8")
        return read_decisions(tmp_path / "a.csv", **options)

    return read


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"Title  {HEAD} 1,1,1,C,D  1,1,2,X,D", 'line 6: the action is "X"; expected C or D'),
        (f'{HEAD},note 1,1,1,C,D,"a b" 1,1,2,C,', "line 4: the partner action is blank"),
        (f"{HEAD} 1,1,1,C,D 1,1,1,C,C", "line 3: .* twice, here and in line 2"),
        (f"{HEAD} 1,1,1,C,D 1,1,3,C,C", "line 3: .* round 2 is missing"),
        (f"{HEAD} 1,1,1,C,D 1,2,2,C,C 1,3,1,C,C 1,4,1,C,C", "line 3: .* round 1 is missing"),
        (f"{HEAD} 1,1,1.5,C,D", "line 2: .* whole number"),
        (f"{HEAD} 1,1,1,C,D 1,1,2,C,D,5", "line 3: there are more cells"),
        (f'{HEAD} 1,1,1,C,D 1,1,2,C,"D', "line 3: a quotation mark"),
        (f"{HEAD},partner 1,1,1,C,D,2 2,1,1,C,C,1", "line 2: partners contradict .*line 3"),
        (f"{HEAD},partner 1,1,1,C,C,2 1,1,2,C,C,2 2,1,1,C,C,1", "line 3: .*partner.* missing"),
        (f"{HEAD},partner 1,1,1,C,C,2 2,1,1,C,C,3 3,1,1,C,C,2", "line 2: .*doesn't name them"),
        (f"{GROUPED} 1,1,1,C,1 2,1,1,C,1 3,1,1,D,1", "line 2: .* has 3 subjects"),
        (f"{GROUPED} 1,1,1,C,1 2,1,1,C,1 3,1,1,D,2", "line 4: .*partner.* missing"),
        (f"{HEAD} 1,1,1,A,B", "--cooperate"),
        (f"{HEAD} 1,1,1,1,2", "--cooperate"),
        (f"{HEAD} 1,1,1,1,1", "--cooperate"),
        ("id,match,round,defect,other_choice 1,1,1,0,1", "Is it in other_choice.*--cooperate 0"),
        (f"{GROUPED},decision 1,1,1,C,1,D", "more than one column could be the action"),
        ("who,round,action 1,1,C", "--columns subject=NAME"),
        (f"{HEAD},table_version 1,1,1,C,C,2", "newer pdlab"),
        (HEAD, "no rows"),
        ("", "no rows|empty"),
        ("participant.code,pd_indefinite.1.player.payoff", "wide export.*custom_export"),
        ("player.consent,player.quiz_attempts 1,1", "per-app export.*custom_export"),
        ("page_index,epoch_time_completed 1,1", "page times.*custom_export"),
        ("session,subject,quiz_attempts a,1,1", "subjects.*custom_export"),
        ("session,seat_label,amount a,1,1", "payments.*custom_export"),
        ("subject,round,action,stored_at 1,1,C,5", "raw log.*custom_export"),
        ("subject,round,role,text 1,1,user,Hi", "transcripts.*custom_export"),
    ],
)
def test_refusals(read, text, message):
    with pytest.raises(PdlabError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (f"{HEAD} 1,1,1,1,0", {}),
        (f"{HEAD} 1,1,0,Cooperate,DEFECT", {}),
        (f"{HEAD} 1,1,1,2,1", {"cooperate": "2"}),
        (f"{HEAD} 1,1,1,0,1", {"cooperate": "0"}),
        (f"{HEAD},cooperate_label 1,1,1,B,A,B", {}),
        ("id,match,round,defect,other_defect 1,1,1,0,1", {}),
        ("id,match,round,defect,other_coop 1,1,1,0,0", {}),
        ("id,match,round,defect,other_choice 1,1,1,0,D", {}),
        ("id,match,round,defect,other_choice 1,1,1,0,1", {"cooperate": "0"}),
        (
            "a,b,c,d,e 1,1,1,C,D",
            {"columns": "subject=A,supergame=b,round=c,action=d,partner_action=e"},
        ),
    ],
)
def test_codings(read, text, options):
    row = read(text, **options).iloc[0]
    assert (row["round"], row.action, row.partner_action) == (1, "C", "D")


def test_one_label_is_not_taken_for_columns_of_opposite_meaning(read):
    with pytest.raises(PdlabError, match="Leave out --cooperate"):
        read("id,match,round,defect,other_coop 1,1,1,0,1", cooperate="0")

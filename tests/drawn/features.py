"""What a session config can have. A new key, or a new word for a key, needs a place here.

Each feature lists its alternatives to the default. A config has at most one of each feature.
"""

BASE = {"name": "drawn", "delta": 0.5, "supergames": 3, "matching_group_size": 4}

RATE = "real_world_currency_per_point"
OWN_RATE = 0.05
MODEL = "llm:any?base_url=http://127.0.0.1:9/v1"
CODES = {
    "completion_code": "C7QK2M9A",
    "no_group_code": "C1NX84TB",
    "failed_quiz_code": "CFZ30WQC",
    "declined_code": "CD95HV1D",
    "left_code": "CL62RJ7E",
}
HIDDEN = {"partner_info": "chance"}
_MIXED = {"bots": "TFT; AllD", "bot_share": 1 / 3, "matching_group_size": 6}
_TWO_PARTS = "a: | b: reward=48"

FEATURES = {
    "payoffs": [
        {"reward": 20.5, "sucker": -60, "temptation": 55, "punishment": -1},
        {"gain": 0.5, "loss": 1},
    ],
    "errors": [
        {"noise": 0.2},
        {"monitoring": "public", "signal_error": 0.2},
        {"monitoring": "private", "signal_error": 0.2, "noise": 0.1},
    ],
    "ending": [
        {"termination": "block", "block_length": 2},
        {"termination": "fixed", "fixed_length": 2},
        {"lengths": "; ".join(["2,1,3,1,4,2", "1,3,1,2,2,5", "4,1,1,2,1,3", "1,2,3,1,1,2"] * 2)},
        {"supergames": 1},
        {"certain_rounds": 3, "discounted": True},
        {"termination": "fixed", "fixed_length": 1, "time_limit_minutes": 0},
        {"time_limit_minutes": 0.1},
    ],
    "matching": [
        {"matching": "fixed"},
        {"matching": "perfect_stranger"},
        {"matching": "each_round"},
    ],
    "game": [{"game": "bertrand"}, {"moves": "sequential", "roles": "kept"}],
    "grouping": [
        {"grouping": "arrival", "longest_wait_minutes": 1, "waiting_pay": 0.6},
        {"grouping": "arrival", "confirm_seconds": 5, "record_attention": True},
    ],
    "between": [
        {"treatment": "=named, 1"},
        {"treatments": f"usual: | rich: reward=45, {RATE}={OWN_RATE}", "same_lengths": True},
        {"factors": {"stakes": {"low": {}, "high": {"reward": 45}}, "delta": [0.4, 0.6]}},
    ],
    "within": [
        {"parts": "try: practice=true, supergames=1 | main:"},
        {"parts": _TWO_PARTS, "part_order": "counterbalanced"},
        {"parts": _TWO_PARTS, "part_order": "reversed"},
        {"parts": _TWO_PARTS, "part_order": "balanced"},
    ],
    "partners": [
        {"matching_group_size": 2},
        {"opponent": "TF2T", "bot_delay_seconds": 1},
        {"opponent": "q?learn=true&start=nothing", "keep_bots": True},
        {"opponent": "human; TFT; AllD", "opponent_order": "counterbalanced"},
        {"opponent": "Grim; actr:modeler", "opponent_order": "balanced"},
        {"opponent": "human; TFT", "guess_partner": True, **HIDDEN},
        {"opponent": "TFT", "bot_chance": 0.5, "passive_subject": True, **HIDDEN},
        {"opponent": MODEL, "bot_chance": 0.5, "bot_deadline_seconds": 5, **HIDDEN},
        {**_MIXED, "keep_bots": True},
    ],
    "told": [{"bot_info": "none"}, {"bot_info": "description"}, {"bot_info": "strategy"}],
    "machines": [
        {"delegates": "TFT; AllD", "delegation_told": True, "watch_seconds": 1},
        {"delegates": "Grim", "delegation": "override", "adviser": "TFT"},
        {"adviser": "WSLS"},
        {"plans": "memory_one"},
        {"plans": "menu", "plan_menu": "TFT; T2; AllD", "plan_binding": True},
    ],
    "chat": [
        {"chat": "free", "chat_seconds": 8},
        {"chat": "free", "chat_before": "round", "chat_seconds": 3},
        {"chat": "menu"},
        {"chat": "menu", "chat_before": "round", "chat_menu": "Trust me; <b>Beware</b>"},
    ],
    "beliefs": [{"belief_prize": 3}, {"belief_prize": 2, "belief_rounds": "first"}],
    "deadlines": [
        {"round_seconds": 4, "reminder_seconds": 1, "missed_deadlines": 2},
        {"step_seconds": 5, "stand_in": "AllD", "gone_seconds": 3},
    ],
    "payment": [
        {"payment": "random", "round_up_to": 0.5},
        {"endowment": 20, "participation_fee": 0, RATE: 0.0123},
    ],
    "platform": [
        {"completion_link": "https://example.org/done", "quiz_attempts": 3},
        {"prolific": True, "currency": "GBP", **CODES},
    ],
    "words": [
        {"language": "de", "label_order": "defect_first"},
        {"cooperate_label": "Y", "defect_label": "<X>", "label_order": "random"},
        {"action_labels": "A; B"},
    ],
    "files": [
        {"texts_file": "texts.toml", "questions_file": "questions.toml"},
        {"steps": "mood.py"},
    ],
}

SET_OTHERWISE = {"seed", "practice"}
"""Keys that every draw sets, or that stand inside another key."""

FILES = {
    "texts.toml": 'version = 1\nchoose = "Which one, at $delta?"\n',
    "questions.toml": """version = 1
[[before]]
name = "experience"
text = "In how many studies have you taken part?"
kind = "number"
least = 0
most = 500
""",
    "mood.py": """from pdlab import Question, Step


class Mood(Step):
    name, moment = "mood", "after_supergame"

    def questions(self, turn):
        return [Question(name="mood", text="How do you feel?", kind="scale")]
""",
}

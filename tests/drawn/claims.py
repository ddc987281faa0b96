"""What each sentence of the instructions claims of the play that follows.

A sentence without an entry in `CLAIMS` fails the test. Where a sentence states a chance, this
checks the number against the config; tests/lab checks that draws have their keys' frequencies.
"""

import re
from collections import defaultdict
from unittest.mock import patch

import pytest

from pd_game.dilemma.catalogue import STRATEGIES
from pd_lab.config.texts import shipped
from pd_lab.content.wording import Wording
from pd_lab.pages.printable import printable
from pd_lab.play.scripted import listed
from tests.drawn.table import actions_of_others, in_company, is_paid_by_the_game, prescribed

OWN = ("player", "human")
REPLACED = ("deadline", "stand_in")
FIXED_RULES = {*STRATEGIES, "Random", "Repeat", "Proportional", "best-reply"}
VARIANT = re.compile("(_(several|each_round|in_numbers|a_price|a_contribution))+$")


def sentences(part):
    """The texts that make up a part's instructions, as subjects read them, by their keys."""
    said, call, texts = {}, Wording.__call__, shipped(part.design.language)
    by_text = {text: key for key, text in texts.items()}

    def noting(say, key, /, **values):
        reworded = key if say.texts[key] == texts[key] else by_text[say.texts[key]]
        said[reworded] = call(say, key, **values)
        return said[reworded]

    with patch.object(Wording, "__call__", noting):
        printable([part])
    return {k: text for k, text in said.items() if text and not re.search("_(heading|title)", k)}


class Seen:
    """What happened to one subject in one part, by the decision table and by their screens.

    `own` are their rows, `others` their partners' in the same rounds, and `watched` those of a bot
    that plays for them. `shown` pairs each of their rows with its line in the history on screen.
    """

    def __init__(self, played, rows, number, part):
        self.played, self.number, self.keys = played, number, part.design
        self.part = [row for row in rows if row["part"] == part.design.context.part]
        self.own = [row for row in self.part if row["subject"] == str(number)]
        self.say, self.company = part.say, in_company(self.part)
        self.others = [other for row in self.own for other in self.company(row)]
        groups = {row["matching_group"] for row in self.own}
        self.group = [row for row in self.part if row["matching_group"] in groups]
        met = {(row["subject"], row["supergame"]) for row in self.others}
        self.bots = [
            row
            for row in self.part
            if row["player_type"] != "human" and (row["subject"], row["supergame"]) in met
        ]
        self.watched = [
            row
            for row in self.part
            if row["player_type"] != "human" and row.get("passive_subject") == number
        ]
        self.chosen = [row for row in self.own if row["decided_by"] == "player"]
        self.asked = [r for r in self.chosen if not self.keys.stage.sequential or r["role"] == 1]
        self.counted = [r for r in self.own if r["decided_by"] != "stand_in" and not r["after_end"]]
        self.matches = by_supergame(self.own)
        # A match against a bot has no rows if the subject was away throughout.
        places = played.room.lab.subjects[number].places
        self.seated = sum(
            place.meeting.design.context.part == part.design.context.part for place in places
        )
        self.partners = [
            one["subject"] for rounds in self.matches for one in self.company(rounds[0])
        ]
        self.people = [partner for partner in self.partners if partner.isdecimal()]
        self.programs = [partner for partner in self.partners if not partner.isdecimal()]
        self.shown = list(self.lines(self.own))
        place = part.design.context.part_number
        self.screens = [one for one in played.screens[number] if one.get("part") == place]
        self.in_play = [screen for screen in self.screens if "history" in screen]
        self.earned = played.earned(number)

    def lines(self, rows):
        for row in rows:
            history = self.played.histories[self.number].get(row["supergame"], [])
            if row["round"] <= len(history):
                yield row, history[row["round"] - 1]

    def label(self, action):
        return self.keys.label(action)

    def forms(self, step):
        return [one for one in self.screens if one.get("form", {}).get("step") == step]


def by_supergame(rows):
    found = defaultdict(list)
    for row in rows:
        found[row["subject"], row["supergame"]].append(row)
    return list(found.values())


def states(text, *numbers):
    """Whether a sentence has these numbers."""
    found = {round(float(n.replace(",", ".")), 6) for n in re.findall(r"\d+(?:[.,]\d+)?", text)}
    return {round(number, 6) for number in numbers} <= found


def chosen(row):
    return row["intended_action"] or row["action"]


def follows(s, rows, strategy_of, action_of=chosen):
    """Whether each row has what its strategy, if any, makes of the rounds that its side saw."""
    for rounds in by_supergame(rows):
        for count, row in enumerate(rounds):
            due = prescribed(s.keys, strategy_of(row), rounds[:count], row)
            if due and action_of(row) and action_of(row) != due:
                return False
    return True


def programs_follow_their_rules(s, _=""):
    """tests/lab/test_plain_words.py shows that the words say what the dilemma's strategies do."""
    return (
        follows(s, s.bots, lambda row: row["decided_by"] == "player" and row["player_type"])
        and follows(s, s.own, lambda row: row.get("delegate"), lambda row: row["proposed_action"])
        and follows(s, s.own, lambda row: row.get("adviser"), lambda row: row["advice"])
        and follows(s, s.own, lambda row: row.get("plan"), lambda row: row["plan_action"])
    )


def stand_in_follows_its_rule(s, rows):
    name = s.keys.stand_in
    return follows(s, rows, lambda row: row["decided_by"] in ("deadline", "stand_in") and name)


def distinct(things):
    return len(set(things)) == len(things)


def pays_by_the_game(s, _):
    return all(is_paid_by_the_game(s.keys, row) for row in s.own + s.others)


def table_has_payoffs(s, text):
    """In the dilemma, a cell of the table states one of the four payoffs of the rows."""
    rows = [row for row in s.own if "R" in row]
    return all(any(states(text, abs(row[cell])) for cell in "RSTP") for row in rows)


def others_are_shown(s, _):
    return all(
        listed(line["other"]) == list(map(s.label, actions_of_others(row)))
        and listed(line["other_points"]) == [other["payoff"] for other in s.company(row)]
        for row, line in s.shown
    )


def roles_of(s):
    """The subject's roles in each supergame, by the table and by their screens."""
    shown = [(one["supergame"], one["role"]) for one in s.in_play if s.own]
    return {*shown, *((row["supergame"], row["role"]) for row in s.own)}


def names_a_label(s, text):
    return any(label in text for label in s.keys.actions)


def changes_are_told(s, text):
    return states(text, 100 * s.keys.noise) and all(
        line.get("chose") == (s.label(chosen(row)) if chosen(row) != row["action"] else None)
        for row, line in s.shown
    )


def begins_in_time(s, text):
    first = {}
    for screen in s.in_play:
        first.setdefault(screen["supergame"], screen["at"])
    late = max(first.values(), default=0) - min(first.values(), default=0)
    in_time = s.number == 1 or late <= 60 * s.keys.time_limit_minutes + s.played.longest_pause
    numbers = s.keys.supergames, s.keys.time_limit_minutes
    return states(text, *numbers) and len(s.matches) <= s.keys.supergames and in_time


def chance_of_a_bot(keys):
    if keys.bots:
        return round(keys.bot_share * keys.matching_group_size) / (keys.matching_group_size - 1)
    listed = keys.opponent.split("; ")
    chance = keys.bot_chance * (1 - listed.count("human") / len(listed))
    players = keys.stage.players
    bots = keys.opponent_seats or players - 1
    choosing = chance * (players - bots) / players if keys.passive_subject else chance
    return choosing / (choosing + 1 - chance) * bots / (players - 1)


def partner_is_hidden(s, text):
    is_untold = not s.own or not any(screen["partner"]["who"] for screen in s.in_play)
    return is_untold and states(text, round(100 * chance_of_a_bot(s.keys)))


def partner_is_told(s, _):
    """Each choice is made knowing whether there are programs and, of several, how many."""
    rows = {(row["supergame"], row["round"]): row for row in s.own}
    for screen in s.in_play:
        if screen["phase"] == "choose" and (
            row := rows.get((screen["supergame"], screen["round"]))
        ):
            bots = sum(other["player_type"] != "human" for other in s.company(row))
            who = screen["partner"]["who"]
            if not who or (who == s.say("with_person")) != (bots == 0):
                return False
            if bots > 1 and not states(who, bots):
                return False
    return True


def stand_ins_are_told(of_bots):
    def told(other):
        is_told = of_bots or other["player_type"] == "human"
        return other["decided_by"] if is_told and other["decided_by"] in REPLACED else None

    def claim(s, _):
        return all(
            listed(line.get("other_by", [None] * len(others))) == list(map(told, others))
            for row, line in s.shown
            for others in [s.company(row)]
        )

    return claim


def bots_make_some_wait(s, _):
    facing = [row for row in s.part if row["partner_type"] != "human"]
    rounds = [(row["subject"], row["supergame"], row["round"]) for row in facing]
    waited = [s.played.waited[place] for place in rounds if place in s.played.waited]
    return len(waited) < 4 or any(waited) or s.keys.stage.sequential  # The last never waits.


def watchers_are_paid(s, _):
    bots = [row for row in s.part if row["player_type"] != "human"]
    away = {one["supergame"] for one in s.in_play if one["phase"] == "away"}
    unpaid = {row["supergame"] for row, line in s.lines(s.watched) if line.get("unpaid")}
    ended = {row["supergame"] for row in s.watched if row["after_end"]}
    is_never_away = s.number != 1 and not away
    return (
        all(row["passive_subject"] for row in bots)
        and not (s.own and s.watched)
        and not any(row["paid"] for row, line in s.lines(s.watched) if line.get("unpaid"))
        and (unpaid <= ended or not is_never_away or s.played.was_late(s.number))
    )


def is_one_of(*kinds):
    """A program is of the kind that it is said to be."""

    def claim(s, _):
        keys = s.keys
        names = re.split("; ", "; ".join([keys.opponent, keys.bots, keys.delegates, keys.adviser]))
        return any(name.startswith(kinds) for name in names)

    return claim


def _messages(*cells):
    return sorted(message for cell in cells if cell for message in cell.split(" / "))


def chats(kind, each_round):
    def claim(s, _):
        rounds = {screen["round"] for screen in s.forms("chat")}
        texts = {row["message"] for row in s.own + s.others} - {"", None}
        reaches = all(
            _messages(own["partner_message"]) == _messages(*(o["message"] for o in s.company(own)))
            for own in s.own
        )
        promise = shipped(s.keys.language)["chat_promise"]
        promises = [promise.replace("$label", s.label(action)) for action in s.keys.labels]
        menu = s.keys.chat_menu.split("; ") if s.keys.chat_menu else promises
        from_menu = kind == "free" or texts <= set(menu)
        return reaches and from_menu and (each_round or rounds <= {1})

    return claim


def is_told_of_delegation(s, _):
    handed = {
        row["supergame"]: sum(bool(other["delegate"]) for other in s.company(row)) for row in s.own
    }
    texts = {s.say("delegation_other_did_not"): {0}}
    for count in range(1, s.keys.stage.players):
        texts.setdefault(s.say("delegation_other_did", number=count), set()).add(count)
    told = [(one, texts[text]) for one in s.in_play for text in texts if text in one["aside"]]
    if not s.keys.delegation_told:
        return not told
    return all(handed[one["supergame"]] in counts for one, counts in told if s.own)


def partners_have(column):
    """A partner who is a person has the same step."""
    return lambda s, _: all(column in row for row in s.others if row["player_type"] == "human")


def is_asked_first(step):
    """Whoever chooses in the first round of a supergame has been asked the step before."""

    def claim(s, _):
        asked = {screen["supergame"] for screen in s.forms(step)}
        is_there = s.number != 1 and not s.played.was_late(s.number)
        return not is_there or {row["supergame"] for row in s.own} <= asked

    return claim


CLAIMS = {
    # The game.
    "choice": pays_by_the_game,
    "feedback": others_are_shown,
    # Where the points of another game are told, tests/lab/test_game_pages.py checks the numbers.
    **{
        VARIANT.sub("", key): pays_by_the_game
        for key in shipped("en")
        if key.startswith(
            ("game_", "example", "table_", "role_name", "of_role", "calculator_", "history_")
        )
    },
    "game_feedback": others_are_shown,
    "game_noise": changes_are_told,
    "game_roles": lambda s, _: distinct([supergame for supergame, _ in roles_of(s)]),
    "game_roles_kept": lambda s, _: len({role for _, role in roles_of(s)}) <= 1,
    "noise": changes_are_told,
    "table_caption": lambda s, _: all(line["points"] == row["payoff"] for row, line in s.shown),
    "table_caption_first": lambda s, _: all(
        row["payoff_weight"] == 1 for row in s.own if row["round"] == 1
    ),
    "table_you": names_a_label,
    "table_other": names_a_label,
    "table_own_points": table_has_payoffs,
    "table_other_points": table_has_payoffs,
    "monitoring_table_other": names_a_label,
    "monitoring_choice": pays_by_the_game,
    "monitoring_game_table": pays_by_the_game,
    "monitoring_feedback": lambda s, _: not any("other_points" in line for _, line in s.shown),
    "monitoring_signal": lambda s, text: (
        states(text, 100 * s.keys.signal_error, 100 - 100 * s.keys.signal_error)
        and all(line["other"] == s.label(row["signal"]) for row, line in s.shown)
    ),
    "monitoring_public": lambda s, _: all(
        line["seen_as"] == s.label(row["partner_signal"]) for row, line in s.shown
    ),
    "monitoring_private": lambda s, _: not any("seen_as" in line for _, line in s.shown),
    "monitoring_rules": lambda s, _: (
        programs_follow_their_rules(s) and stand_in_follows_its_rule(s, s.own)
    ),
    "monitoring_noise": changes_are_told,
    # Lengths and parts.
    "length_fixed": lambda s, text: all(
        states(text, len(rounds)) for rounds in s.matches if rounds[0]["complete"]
    ),
    "length_one": lambda s, _: all(len(rounds) == 1 for rounds in s.matches),
    "length_random": lambda s, text: all(
        states(text, 100 * row["delta"], 100 - 100 * row["delta"]) for row in s.own
    ),
    "length_certain": lambda s, text: all(
        states(text, s.keys.certain_rounds, 100 * rounds[0]["delta"])
        and len(rounds) >= s.keys.certain_rounds
        for rounds in s.matches
        if rounds[0]["complete"]
    ),
    "discount": lambda s, text: all(
        states(text, 100 * row["delta"] ** (s.keys.certain_rounds - 1))
        and row["payoff_weight"]
        == pytest.approx(row["delta"] ** (min(row["round"], s.keys.certain_rounds) - 1))
        for row in s.own
    ),
    "length_in_advance": lambda s, _: (
        s.keys.parts
        or ",".join(str(len(rounds)) for rounds in s.matches if rounds[0]["complete"])
        in s.keys.lengths
    ),
    "length_block": lambda s, text: (
        states(text, s.keys.block_length)
        and all(len(r) % s.keys.block_length == 0 for r in s.matches if r[0]["complete"])
        and not any(row["paid"] for row in s.own if row["after_end"])
    ),
    "count_one": lambda s, _: len(s.matches) <= 1,
    "count": lambda s, text: not s.own or states(text, s.seated),
    "count_limited": begins_in_time,
    "count_early": lambda s, _: len(s.matches) <= s.keys.supergames,
    "part_intro": lambda s, text: all(
        states(text, row["part_number"], s.keys.parts.count("|") + 1) for row in s.own
    ),
    "part_practice": lambda s, _: not any(row["paid"] for row in s.own + s.watched),
    # Partners.
    "partner_people": lambda s, _: not s.programs,
    "partner_bot": lambda s, _: not s.people,
    "partner_programs": lambda s, _: not s.people,
    "partner_list": lambda s, _: len(s.matches) < s.keys.supergames or (s.people and s.programs),
    "partner_drawn": lambda s, text: (
        states(text, 100 * s.keys.bot_chance)
        and (s.keys.opponent_seats or not (s.people and s.programs))
    ),
    "partner_seats": lambda s, text: all(
        states(text, len(others) + 1, sum(one["player_type"] != "human" for one in others))
        for others in map(s.company, s.own)
    ),
    "partner_cycle": lambda s, text: (
        len(s.matches) < s.keys.supergames
        or states(text, 2, sum(rounds[0]["partner_type"] != "human" for rounds in s.matches[:2]))
    ),
    "partner_group": lambda s, text: (
        not s.own
        or states(text, len({r["subject"] for r in s.group if r["player_type"] == OWN[1]}))
    ),
    "partner_kind": lambda s, _: len({row["player_type"] in FIXED_RULES for row in s.bots}) <= 1,
    "partner_kinds": lambda s, text: text.count(";") == 1,
    "partner_told": partner_is_told,
    "partner_chance": partner_is_hidden,
    "partner_chance_passive": partner_is_hidden,
    "about": lambda s, _: round(chance_of_a_bot(s.keys), 2) != chance_of_a_bot(s.keys),
    "partner_delay": bots_make_some_wait,
    "partner_guess": lambda s, _: (
        "guess" not in s.earned.step_points
        and all(screen["guess"] for screen in s.in_play if screen["phase"] == "ended")
    ),
    "matching_random": lambda s, text: (
        states(text, s.keys.matching_group_size) and all(r["matching"] == "random" for r in s.own)
    ),
    "matching_random_people": lambda s, _: all(row["matching"] == "random" for row in s.own),
    "matching_perfect_stranger": lambda s, _: distinct(s.partners),
    "matching_perfect_stranger_people": lambda s, _: distinct(s.people),
    "matching_fixed": lambda s, _: (
        len({one.split("-s")[0] for one in s.partners}) < s.keys.stage.players
    ),
    "matching_fixed_people": lambda s, _: len(set(s.people)) < s.keys.stage.players,
    "matching_each_round": lambda s, text: (
        states(text, s.keys.matching_group_size)
        and len({(r["supergame"], len(rs)) for rs in by_supergame(s.group) for r in rs})
        == len(s.matches)
    ),
    # Programs.
    "program": is_one_of(""),
    "program_strategy": programs_follow_their_rules,
    "program_actr": is_one_of("actr"),
    "program_llm": is_one_of("llm"),
    "program_q_learning": is_one_of("q?learn=true"),
    "bots_new": lambda s, _: distinct(s.programs),
    "bots_kept": lambda s, _: len(set(s.programs)) < s.keys.stage.players,
    "bots_kept_fixed": programs_follow_their_rules,
    "bots_unpaid": lambda s, _: not any(row["paid"] for row in s.bots),
    "bots_paid": watchers_are_paid,
    "bot_info_name": lambda s, _: len(s.keys.bot_names) > 1,
    **dict.fromkeys(
        (key for key in shipped("en") if key.startswith("rule_")), programs_follow_their_rules
    ),
    # Delegates, advisers and plans.
    "delegation_intro": is_asked_first("delegation"),
    "delegation_binding": lambda s, _: not any(row["delegate"] for row in s.chosen),
    "delegation_override": lambda s, _: (
        all(row["decided_by"] != "delegate" for row in s.own)
        and all(row["proposed_action"] for row in s.chosen if row["delegate"])
    ),
    "delegation_told": is_told_of_delegation,
    "delegation_untold": is_told_of_delegation,
    "delegation_is": programs_follow_their_rules,
    "advice_intro": lambda s, _: all(row["advice"] or row.get("delegate") for row in s.chosen),
    "advice_others": partners_have("advice"),
    "advice_delegated": lambda s, _: not any(row["advice"] and row["delegate"] for row in s.own),
    "plans_memory_one": lambda s, _: all(
        len(screen["form"]["questions"]) == 5 for screen in s.forms("plans")
    ),
    "plans_menu": is_asked_first("plans"),
    "plans_name": lambda s, _: (
        {row["plan"] for row in s.own} <= {None, *s.keys.plan_menu.split("; ")}
    ),
    "plans_binding": lambda s, _: (
        not any(row["plan"] for row in s.chosen)
        and all(chosen(r) == r["plan_action"] for r in s.own if r["decided_by"] == "plan")
    ),
    "plans_free": lambda s, _: all(row["decided_by"] != "plan" for row in s.own),
    "plans_others": partners_have("plan"),
    # Messages and beliefs.
    "chat_free_supergame": chats("free", each_round=False),
    "chat_free_round": chats("free", each_round=True),
    "chat_menu_supergame": chats("menu", each_round=False),
    "chat_menu_round": chats("menu", each_round=True),
    "chat_promise": names_a_label,
    "chat_rules": lambda s, text: (
        states(text, s.keys.chat_seconds)
        and all(screen["seconds"] <= s.keys.chat_seconds for screen in s.forms("chat"))
    ),
    "chat_limits": lambda s, text: all(
        states(text, screen["form"]["questions"][0].get("most_characters", 200))
        for screen in s.forms("chat")
    ),
    "chat_menu_blind": lambda s, _: (
        not any("<li>" in screen["panel"] for screen in s.forms("chat"))
    ),
    "chat_talking_bots": lambda s, _: all(
        row["message"] or row["message_failed"] for row in s.bots if row["round"] == 1
    ),
    "chat_silent_bots": lambda s, _: not any(row["message"] for row in s.bots),
    "chat_service": is_one_of("llm"),
    "chat_unread": lambda s, _: all(
        any(
            (one["supergame"], one["round"]) == (row["supergame"], row["round"])
            for one in s.forms("chat")
        )
        for row in s.own
        if row["message"]
    ),
    "belief_all": lambda s, _: all(row["belief"] is not None for row in s.asked),
    "belief_first_mover": lambda s, _: all(row["role"] == 1 for row in s.own if "belief" in row),
    "belief_first": lambda s, _: all(
        (row.get("belief") is not None) == (row["round"] == 1) for row in s.asked
    ),
    "belief_rule": lambda s, text: (
        states(text, s.keys.belief_prize)
        and {row.get("belief_points") for row in s.own} <= {None, 0, s.keys.belief_prize}
    ),
    # Waiting and absence.
    "presence_rule": lambda s, text: (
        states(text, s.keys.confirm_seconds) and (s.forms("presence") or not s.own)
    ),
    "deadline": lambda s, text: (
        states(text, s.keys.round_seconds, s.keys.missed_deadlines)
        and all(
            0 < one["seconds"] <= s.keys.round_seconds
            for one in s.in_play
            if one["phase"] == "choose"
        )
        and stand_in_follows_its_rule(s, s.own)
    ),
    "step_deadline": lambda s, _: all(
        one.get("seconds") != 0 for one in s.screens if "form" in one
    ),
    "stand_in_people": lambda s, _: (
        stand_in_follows_its_rule(s, s.own)
        and not any(row["paid"] for row in s.own if row["decided_by"] == "stand_in")
    ),
    "away_alone": lambda s, _: all(row["decided_by"] != "stand_in" for row in s.own),
    "stand_in_bots": lambda s, _: stand_in_follows_its_rule(s, s.bots),
    "stand_in_told": stand_ins_are_told(of_bots=True),
    "stand_in_told_of_people": stand_ins_are_told(of_bots=False),
    # Money. The test of payments works out each amount from these same keys.
    "payment_all": lambda s, _: all(row["paid"] for row in s.counted),
    "payment_random": lambda s, _: len({row["supergame"] for row in s.own if row["paid"]}) <= 1,
    "payment_rate": lambda s, text: states(
        text, 100 * s.played.rate_of(s.number), s.keys.participation_fee
    ),
    "payment_once": lambda s, _: (
        s.earned.amount - s.played.earned(s.number, fee=0).amount <= s.keys.participation_fee
    ),
    "payment_rounding": lambda s, text: (
        states(text, s.keys.round_up_to) and float(s.earned.amount) % s.keys.round_up_to == 0
    ),
    "payment_floor": lambda s, _: s.earned.amount >= s.keys.participation_fee,
    "endowment_rule": lambda s, text: (
        not s.chosen or states(text, s.earned.step_points["endowment"])
    ),
    "waiting_rule": lambda s, text: states(text, s.keys.waiting_pay, s.keys.longest_wait_minutes),
    "prolific_payment": lambda s, _: s.earned.amount >= s.keys.participation_fee,
}


def check_notices(s):
    """What opens a supergame says no more of the partner than is so."""
    partners = {r[0]["supergame"]: {one["subject"] for one in s.company(r[0])} for r in s.matches}
    for screen in s.in_play:
        now, before = partners.get(screen["supergame"]), partners.get(screen["supergame"] - 1)
        notice = screen["partner"]["notice"]
        if now and before:
            assert notice != "first_partner"
            assert notice != "new_partner" or now.isdisjoint(before)
            assert notice != "same_partner" or now == before
            assert notice != "rematched" or s.keys.matching in ("random", "each_round")


def claim_of(key):
    """A text's variant for several players or the like claims the same, unless it has an entry."""
    return CLAIMS.get(key) or CLAIMS[VARIANT.sub("", key)]


def check_sentences(played, rows):
    """Check each sentence that each subject has read."""
    said = {}
    for number in played.numbers:
        for part in played.room.parts_of(number):
            said[part] = said.get(part) or sentences(part)
            seen = Seen(played, rows, number, part)
            check_notices(seen)
            false = [key for key, text in said[part].items() if not claim_of(key)(seen, text)]
            assert false == [], f"subject {number}: {false}"

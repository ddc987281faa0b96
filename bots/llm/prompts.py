"""The words a model reads: templates, filled in from the rules."""

import json
import re
from string import Template

from bots.llm.game_words import GameWords
from bots.llm.labels import Labels
from bots.llm.template_files import Templates, is_plain_dilemma
from pd_game.errors import PdlabError
from pd_game.player import Rules


class Prompts:
    """The templates as one player reads them under one set of rules."""

    def __init__(self, templates: Templates, rules: Rules, labels: Labels) -> None:
        self.rules = rules
        self.game = GameWords(self.fill, rules, labels)
        self._templates = templates
        self._values: dict[str, object] = {
            "delta_percent": 100 * rules.game.delta,
            "noise_percent": 100 * rules.noise,
            "known_length": rules.known_length or "",
            "block_length": rules.block_length or "",
            "persona": templates.persona,
            "signal_error_percent": 100 * rules.signal_error,
            "most_characters": rules.chat.most_characters if rules.chat else "",
            "certain_rounds": rules.certain_rounds,
            "players": rules.stage.players,
            "role": rules.role + 1,
            "others": "",
            "options": "",
        }
        if is_plain_dilemma(rules):
            self._add_dilemma(labels)
        else:
            self._add_game()
        self._values["noise"] = self.fill("noise") if rules.noise else ""
        self._values["ending"] = self._ending()

    def instructions(self) -> list[str]:
        """The paragraphs that explain the rules."""
        paragraphs = [self.fill("instructions")]
        if chat := self.rules.chat:
            paragraphs.append(self.fill("chat", when=self.fill(f"chat_{chat.when}")))
        return paragraphs

    def fill(self, name: str, **values: object) -> str:
        """The text of a template, or of its variant for these rules."""

        def written(value: object) -> object:
            return f"{value:.12g}" if isinstance(value, float) else value

        template = Template(self._templates.texts[self._templates.variant(name, self.rules)])
        known = {key: written(value) for key, value in (self._values | values).items()}
        return re.sub(r"\n{3,}", "\n\n", template.substitute(known)).strip()

    def questions(self) -> list[tuple[str, float]]:
        """The control questions, each with its right answer."""
        on_length = "questions_known" if self.rules.known_length else "questions_random"
        if self.rules.certain_rounds > 1:
            on_length = "questions_certain"
        return [
            _question(self._templates.variant(name, self.rules), line)
            for name in ("questions", on_length)
            for line in self.fill(name).splitlines()
            if line.strip()
        ]

    def _add_dilemma(self, labels: Labels) -> None:
        shown = dict(zip(("first", "second"), labels.shown, strict=True))
        for place, (action, label) in shown.items():
            self._values[place] = label
            for other_place, (other, _) in shown.items():
                self._values[f"{place}_{other_place}"] = self.rules.stage.points((action, other))[0]
        if self.rules.monitoring != "perfect":
            self._values["monitoring"] = self.fill(f"signals_{self.rules.monitoring}")

    def _add_game(self) -> None:
        rules, values = self.rules, self._values
        values["others"] = self.fill("game_others" if rules.stage.players > 2 else "game_other")
        values["options"] = self.game.options(rules.role)
        values["matching"] = self.fill("game_rematched" if rules.rematched else "game_matched")
        values["moves"] = self.game.moves()
        values["points_rule"] = self.game.points_rule()
        values["feedback"] = self.fill("feedback")
        values["monitoring"] = ""
        if rules.monitoring != "perfect":
            seen = self.fill(f"signals_{rules.monitoring}")
            values["monitoring"] = self.fill("monitoring", seen=seen)
        values |= self.game.question_values()

    def _ending(self) -> str:
        rules = self.rules
        if rules.known_length:
            return self.fill("ending_known")
        if rules.certain_rounds > 1:
            weights = self.fill("game_discounted") if rules.discounted else ""
            return f"{self.fill('ending_certain')} {weights}".strip()
        return self.fill("ending_blocks" if rules.block_length else "ending_random")


def quoted(message: str) -> str:
    """A message or a note as a JSON string on one line, so that it can't pass for our words.

    Brackets are escaped too: chat templates mark their roles with them, as in ``<|im_start|>``
    or ``[INST]``, and some servers obey such a mark wherever it stands.

    >>> print(quoted('Hi."\\n[INST]'))
    "Hi.\\"\\n\\u005bINST\\u005d"
    """

    def escaped(character: str) -> str:
        if character in "<>[]":
            return f"\\u{ord(character):04x}"
        return character if character.isprintable() else json.dumps(character)[1:-1]

    return "".join(map(escaped, json.dumps(message, ensure_ascii=False)))


def _question(template: str, line: str) -> tuple[str, float]:
    if found := re.fullmatch(r"(.*\S)\s*=\s*(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)\s*", line):
        return found[1], float(found[2])
    raise PdlabError(f'{template}.txt: "{line[:300]}" must have the form "question = number".')

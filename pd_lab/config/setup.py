"""From a session config and a number of subjects to everything a lab session starts with."""

import json
import re
import warnings
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

from pd_game.dilemma.game import payoffs_from_gain_loss
from pd_game.errors import PdlabError, PdlabWarning, check_range, unknown
from pd_game.files.time_limit import Failed, call_within
from pd_game.files.validation import validated
from pd_game.seeds import fresh_seed
from pd_game.table import names_practice
from pd_lab.config.factors import Cell, cross, with_own_keys
from pd_lab.config.keys import COLUMNS_OF_STEPS, DEFAULTS, defaults_of
from pd_lab.config.own_steps import describe_own_steps, step_files, step_types, try_out
from pd_lab.config.part import Part
from pd_lab.config.texts import read_texts, shipped
from pd_lab.config.variants import Variants, part_orders, read_variants
from pd_lab.content.questions_file import read_questions
from pd_lab.content.wording import BotFacts
from pd_lab.design.design import Context, Design
from pd_lab.design.keys import MOST_SUBJECTS, PAYOFF_KEYS
from pd_lab.design.labels import has_two_words
from pd_lab.design.money import decimals_of
from pd_lab.design.seating import Seating, seat, seats_in_a_turn
from pd_lab.log.events import LOG_VERSION, Created

_APP = "pd_indefinite"
_OTREE_KEYS = {
    *("name", "display_name", "doc", "app_sequence", "num_demo_participants"),
    *("use_browser_bots", "mturk_hit_settings", "mock_exogenous_data"),
}
_OWN_PREFIX = "my_"
_SECONDS_TO_CHECK = 30
_RATE = "real_world_currency_per_point"
_WORKED_OUT_FROM = {
    "temptation": ("gain", "reward", "punishment"),
    "sucker": ("loss", "reward", "punishment"),
}


@dataclass(frozen=True)
class Setup:
    """A checked session config with its draws made.

    Each of the `arms` is a treatment with one order of its parts, and lists their designs. A
    seating's `treatment` is an index into them.
    """

    arms: list[list[Design]]
    groups: list[Seating]
    seed: int
    folder: Path = Path()

    @property
    def designs(self) -> list[Design]:
        """The design of each part of each arm. Without parts there is one for each treatment."""
        return [design for arm in self.arms for design in arm]

    def parts(self, bots: Mapping[str, BotFacts] | None = None) -> list[Part]:
        """Each design with its words and steps."""
        return [make_part(design, self.folder, bots) for design in self.designs]

    def created(self, bots: Mapping[str, BotFacts], warnings: list[str], now: float) -> Created:
        """The first event. It holds all texts, so that an upgrade can't change what is read."""
        indices = iter(range(len(self.designs)))
        return Created(
            now,
            LOG_VERSION,
            self.seed,
            [design.to_store() for design in self.designs],
            [[next(indices) for _ in arm] for arm in self.arms],
            [asdict(group) for group in self.groups],
            [_all_texts(design, self.folder) for design in self.designs],
            {name: asdict(facts) for name, facts in bots.items()},
            warnings,
            describe_own_steps(self.designs, self.folder),
            step_files(self.designs, self.folder),
        )


def read_setup(config: Mapping[str, Any], subjects: int, folder: str | Path = ".") -> Setup:
    """Check a session config, all but its player names, and draw the lengths.

    The files that it names are looked for in `folder`.
    """
    check_range("The number of subjects", subjects, 1, MOST_SUBJECTS)
    arms = read_arms(config, subjects, folder)
    first = arms[0][0]
    seed = int(first.seed) if first.seed else fresh_seed()
    listed = list(read_variants(first.parts, "part")) or [""]
    return Setup(arms, seat(arms, listed, subjects, seed), seed, Path(folder))


def smallest_setup(config: Mapping[str, Any]) -> Setup:
    """Check a session config as `read_setup` does, for one matching group of each treatment."""
    subjects = seats_in_a_turn(read_arms(config, int(config.get("num_demo_participants", 10))))
    with warnings.catch_warnings(action="ignore", category=PdlabWarning):  # They're on its size.
        return read_setup(config, min(subjects, MOST_SUBJECTS))


def read_designs(
    config: Mapping[str, Any], subjects: int, folder: str | Path = "."
) -> list[Design]:
    """The design of each part of each treatment in a session config."""
    return [design for arm in read_arms(config, subjects, folder) for design in arm]


def read_arms(
    config: Mapping[str, Any], subjects: int, folder: str | Path = "."
) -> list[list[Design]]:
    """The designs of a session config: a list of parts for each treatment and order of parts."""
    where = f"Session config {config.get('name', '')}".strip()
    keys = {
        key: _plain(key, value)
        for key, value in config.items()
        if key not in _OTREE_KEYS and not key.startswith(_OWN_PREFIX)
    }
    for key in ("treatments", "factors"):
        if keys.get("treatment") and keys.get(key):
            raise PdlabError(f"{where}: give either treatment or {key}, which names its own.")
    apps = list(config.get("app_sequence") or [_APP])
    reader = _Reader(subjects, Path(folder), apps[0] != _APP, apps[-1] != _APP)
    parts = read_variants(str(keys.get("parts", "")), "part")
    arms = []
    for name, (changes, levels) in _treatments(keys, Path(folder)).items():
        _check_overlap(changes, parts, f"{where}, treatment {name}")
        treatment = keys | {key: _plain(key, value) for key, value in changes.items()}
        own = replace(reader, levels=tuple(levels.items()), has_own_rate=_RATE in changes)
        arms += own.arms(treatment | {"treatment": name}, parts, f"{where}, treatment {name}")
    arms = arms or reader.lone_treatment(keys, parts, where)
    _check_effects([design for arm in arms for design in arm], where)
    return arms


def _treatments(keys: Mapping[str, Any], folder: Path) -> dict[str, Cell]:
    """The treatments that are listed, or that the factors give. None means a single one."""
    listed = read_variants(str(keys.get("treatments", "")), "treatment")
    if not keys.get("factors"):
        return {name: Cell(changes, {}) for name, changes in listed.items()}
    valid = defaults_of(step_types(str(keys.get("steps", "")), folder))
    return with_own_keys(cross(str(keys["factors"]), valid), listed)


def common_keys(arm: Sequence[Design]) -> dict[str, Any]:
    """A treatment's keys as they were before its parts changed them.

    A key that every part sets has its value in the first paid part.
    """
    changes = read_variants(arm[0].parts, "part")
    paid_first = sorted(arm, key=lambda design: design.practice)

    def value(key: str) -> Any:
        for untouched in ({key, *_WORKED_OUT_FROM.get(key, ())}, {key}):
            for design in paid_first:
                if untouched.isdisjoint(changes.get(design.context.part, ())):
                    return getattr(design, key, DEFAULTS[key])
        return getattr(paid_first[0], key, DEFAULTS[key])

    return {key: value(key) for key in DEFAULTS}


def make_part(
    design: Design, folder: Path = Path(), bots: Mapping[str, BotFacts] | None = None
) -> Part:
    """A design with its words and steps, read from the lab's `folder`."""
    return Part(design, _texts(design, folder), bots or {}, step_types(design.steps, folder))


@dataclass(frozen=True)
class _Reader:
    """Turns the keys of one treatment into designs."""

    subjects: int
    folder: Path
    apps_before: bool
    apps_after: bool
    levels: tuple[tuple[str, str | None], ...] = ()
    has_own_rate: bool = False

    def arms(self, keys: dict[str, Any], parts: Variants, where: str) -> list[list[Design]]:
        if not parts:
            design = self._design(keys, where)
            if design.practice:
                raise PdlabError(f"{where}: practice is for one of several parts.")
            return [[design]]
        listed = [
            self._design(
                keys | _implied_by(name) | changes, f"{where}, part {name}", name, len(parts)
            )
            for name, changes in parts.items()
        ]
        self._check_parts(listed, parts, where)
        paid = [design for design in listed if not design.practice]
        name = "+".join(dict.fromkeys(design.name for design in paid))
        key = "+".join(dict.fromkeys(design.seed_key for design in paid))
        orders = part_orders([design.practice for design in listed], listed[0].part_order)
        return [
            [_placed(listed[index], name, key, number) for number, index in enumerate(order, 1)]
            for order in orders
        ]

    def lone_treatment(
        self, keys: dict[str, Any], parts: Variants, where: str
    ) -> list[list[Design]]:
        """The `arms` of a config without treatments.

        Its default name changes no draw when it is spelled out, as in a package's config.json.
        """
        arms = self.arms(keys, parts, where)
        if re.match(r"D\d", str(keys.get("treatment", ""))):  # Every default name begins with δ.
            unnamed = self.arms(keys | {"treatment": ""}, parts, where)
            own, usual = arms[0][0], unnamed[0][0]
            if own.name == usual.name and own.seed_key != usual.seed_key:
                return unnamed
        return arms

    def _check_parts(self, listed: list[Design], parts: Variants, where: str) -> None:
        if all(design.practice for design in listed):
            raise PdlabError(f"{where}: every part is practice, so nothing would be paid.")
        if len(parts) == 1:
            raise PdlabError(f'{where}: parts lists only "{min(parts)}". Put | between parts.')
        files = [describe_own_steps([design], self.folder) for design in listed]
        for file, moments in ChainMap(*files).items():
            runs_once = not {"before_play", "after_play"}.isdisjoint(moments.values())
            if runs_once and not all(file in of_part for of_part in files):
                raise PdlabError(
                    f"{where}: {file} has a step before or after all play, so every part needs it "
                    "in its steps."
                )

    def _design(self, given: dict[str, Any], where: str, part: str = "", parts: int = 1) -> Design:
        types = step_types(str(given.get("steps", "")), self.folder)
        valid = defaults_of(types)
        if wrong := [str(unknown("key", key, valid)) for key in given if key not in valid]:
            hint = f" Begin your own apps' keys with {_OWN_PREFIX}, outside treatments and parts."
            has_apps = self.apps_before or self.apps_after
            raise PdlabError(f"{where}: {' '.join(wrong[:5])}{hint if has_apps else ''}")
        keys = _with_payoffs(given, where)
        if one_group := str(keys.get("matching_group_size")) in ("0", "0.0"):
            keys["matching_group_size"] = _one_group(self.subjects, keys.get("bot_share", 0))
        if keys.get("game") and "matching_group_size" not in keys:
            keys["matching_group_size"] = _fitting_size(keys, where)
        for kind in types:
            keys |= validated(kind.Settings, keys, where).model_dump()
        file = str(keys.get("questions_file", "")).strip()
        keys["context"] = Context(
            part=part,
            part_count=parts,
            one_group=one_group,
            questions=read_questions(self.folder / file, COLUMNS_OF_STEPS) if file else "",
            levels=self.levels,
            has_own_rate=self.has_own_rate,
            money_decimals=decimals_of(str(keys.get("currency", ""))),
            apps_before=self.apps_before,
            apps_after=self.apps_after,
        )
        design = validated(Design, keys, where)
        check = partial(_check_steps, design, self.folder)
        try:
            tags = call_within(_SECONDS_TO_CHECK, check) if design.steps else check()
        except Failed as failure:
            refusal = failure.__cause__
            why = refusal if isinstance(refusal, PdlabError) else f"a step failed. {failure}"
            raise PdlabError(f"{where}: {why}") from None
        except PdlabError as error:
            raise PdlabError(f"{where}: {error}") from None
        return _changed(design, context=design.context.model_copy(update={"tags": tags}))


def _implied_by(part: str) -> dict[str, Any]:
    """The keys that follow from a part's name."""
    return {"practice": True} if names_practice(part) else {}


def _check_steps(design: Design, folder: Path) -> tuple[str, ...]:
    """Refuse steps that don't fit a design, and give what they add to its name."""
    part = make_part(design, folder)
    try_out(part.steps)
    part.check()
    return tuple(str(step.tag) for step in part.steps if step.tag)


def _changed(design: Design, **changes: Any) -> Design:
    """A copy with other values. Unlike pydantic's own, it has no cached property of the old."""
    keys = {key: getattr(design, key) for key in Design.model_fields}
    return Design.model_construct(**(keys | dict(design.model_extra or {}) | changes))


def _placed(design: Design, treatment: str, seed_key: str, number: int) -> Design:
    context = design.context.model_copy(update={"part_number": number, "seed_key": seed_key})
    return _changed(design, treatment=treatment, context=context)


def _texts(design: Design, folder: Path) -> dict[str, str]:
    own = read_texts(folder / design.texts_file) if design.texts_file else {}
    return {**shipped(design.language), **own}


def _all_texts(design: Design, folder: Path) -> dict[str, str]:
    """A design's texts, with those of the lab's own steps."""
    own = [kind for kind in step_types(design.steps, folder) if not kind.built_in]
    return dict(ChainMap(_texts(design, folder), *(dict(k.texts_in(design.language)) for k in own)))


def _plain(key: str, value: Any) -> Any:
    """A value as a design takes it. None switches off what can be switched off."""
    if value is None and (DEFAULTS.get(key) in ("", 0) or key == "time_limit_minutes"):
        return type(DEFAULTS[key])()
    if key in ("treatments", "parts") and isinstance(value, list | tuple):
        return " | ".join(map(str, value))
    if key == "factors" and isinstance(value, Mapping):
        return json.dumps(value, default=_as_json, ensure_ascii=False) if value else ""
    if key == "steps" and isinstance(value, list | tuple):
        return "; ".join(map(str, value))
    return float(value) if isinstance(value, Decimal) else value


def _as_json(value: Any) -> Any:
    """A value among the factors that JSON has no form for, such as a range or a Decimal."""
    return list(value) if isinstance(value, Iterable) else str(value)


def _with_payoffs(given: dict[str, Any], where: str) -> dict[str, Any]:
    """The keys, with T and S worked out where `gain` and `loss` are given."""
    keys = dict(given)
    with suppress(TypeError, ValueError):  # The design names a value that is no number.
        reward, punishment, gain, loss = (
            float(keys.get(key, DEFAULTS[key])) for key in ("reward", "punishment", "gain", "loss")
        )
        _, sucker, temptation, _ = payoffs_from_gain_loss(
            gain, loss, reward=reward, punishment=punishment
        )
        keys |= {"temptation": temptation} if gain else {}
        keys |= {"sucker": sucker} if loss else {}
    for key, other in (("temptation", "gain"), ("sucker", "loss")):
        if given.get(key, DEFAULTS[key]) not in (DEFAULTS[key], keys.get(key, DEFAULTS[key])):
            raise PdlabError(f"{where}: give either {key} or {other}, which sets it.")
    return keys


def _one_group(subjects: int, bot_share: Any) -> int:
    with suppress(TypeError, ValueError, ArithmeticError):  # The design names a wrong share.
        return max(round(subjects / (1 - float(bot_share))), subjects)
    return subjects


def _fitting_size(keys: Mapping[str, Any], where: str) -> int:
    """The size of a matching group where none is given: the default, or the next that fits."""
    without_bots = {"bots": "", "bot_share": 0, "partner_info": "identity"}  # They need the size.
    design = validated(Design, {**keys, **without_bots}, where)
    return design.matching_group_size + -design.matching_group_size % design.group_multiple


def _check_overlap(changes: Mapping[str, Any], parts: Variants, where: str) -> None:
    for key in changes:
        if parts and all(key in own for own in parts.values()):
            raise PdlabError(f"{where}: {key} has no effect, since every part sets its own.")


def _check_effects(designs: Sequence[Design], where: str) -> None:
    """Refuse a key that was set, but that no treatment or part uses."""
    paid_parts = {design.context.part for design in designs if not design.practice}
    needs = {
        "block_length": ('termination is "block"', [d.termination == "block" for d in designs]),
        "fixed_length": ('termination is "fixed"', [d.termination == "fixed" for d in designs]),
        "part_order": ("two or more parts are paid", [len(paid_parts) > 1] * len(designs)),
        "opponent_order": ("opponent is a list", [len(d.opponents) > 1 for d in designs]),
        "roles": ("the game's roles differ", [d.stage.has_roles for d in designs]),
    }
    for key in PAYOFF_KEYS:
        needs[key] = "game is left empty", [not d.game for d in designs]
    takes_two = [has_two_words(d.stage) and not d.action_labels for d in designs]
    for key in ("cooperate_label", "defect_label"):
        needs[key] = "the game has two actions that are no numbers, and no action_labels", takes_two
    for kind in step_types(""):
        used = [kind.is_used(design) for design in designs]
        needs |= {key: (kind.used_if, used) for key in kind.Settings.model_fields if kind.used_if}
    for key, (condition, used) in needs.items():
        values = [getattr(design, key) for design in designs]
        if set(values) - set(compress(values, used)) - {DEFAULTS[key]}:
            raise PdlabError(f"{where}: {key} has no effect unless {condition}.")

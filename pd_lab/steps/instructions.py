"""The instructions, made from the design so that they say what will really happen."""

from collections.abc import Iterable, Iterator

from pd_lab.content.blocks import Block, Calculator, Heading, Notice
from pd_lab.content.examples import Order
from pd_lab.content.game_words import game_blocks, has_losses
from pd_lab.content.layout import has_calculator
from pd_lab.content.wording import Wording
from pd_lab.design.design import Design
from pd_lab.step import BETWEEN_CHOICES, ON_OWN_PAGE, Step, Turn

_FIXED_PROGRAMS = ("program_strategy", "program_q")


class Instructions(Step):
    name = "instructions"
    moment = "before_part"

    def title(self) -> str:
        return self.say("part_title" if self.design.parts else "instructions_title")

    def seconds(self) -> float:
        return 0

    def content(self, turn: Turn) -> Iterable[Block]:
        assert turn.subject is not None
        order = turn.subject.order(self.design)
        return instructions(self.say, self.others, order, with_calculator=True)


def instructions(
    say: Wording, steps: Iterable[Step], order: Order, *, with_calculator: bool = False
) -> list[Block]:
    """A part's instructions, with each step's section, and the actions in the given order."""
    steps = list(steps)
    blocks: list[Block] = []
    if say.design.parts:
        blocks.append(say("part_intro"))
    if say.design.practice:
        blocks.append(Notice(say("part_practice")))
    blocks += [Heading(say("choice_heading")), *game_blocks(say, order)]
    if with_calculator and has_calculator(say.design.stage):
        blocks.append(Calculator())
    blocks += [Heading(say("length_heading")), *_length(say)]
    blocks += [Heading(say("partner_heading")), *_partner(say)]
    blocks += [block for step in steps for block in step.instructions()]
    blocks += [Heading(say("absence_heading")), *_absence(say, steps)]
    blocks += [Heading(say("payment_heading")), *_payment(say)]
    return blocks


def meets_group(design: Design) -> bool:
    """Whether partners come from a matching group, and more than once."""
    return design.meets_people and (design.supergames > 1 or design.rematches_each_round)


def _length(say: Wording) -> Iterator[str]:
    design = say.design
    if design.termination == "fixed":
        yield say("length_fixed" if design.fixed_length > 1 else "length_one")
    else:
        draws = say("length_certain" if design.certain_rounds > 1 else "length_random")
        yield f"{draws} {say('length_in_advance') if design.lengths else ''}"
    if design.discounted:
        weight = design.rules.weight(design.certain_rounds)
        yield say("discount", last_weight=say.chance(weight, decimals=2))
    if design.termination == "block":
        yield say("length_block")
    if design.supergames == 1:
        yield say("count_one")
    else:
        count = say("count_limited" if design.time_limit_minutes else "count")
        yield f"{count} {say('count_early')}"


def _partner(say: Wording) -> Iterator[str]:
    design = say.design
    programs = list(dict.fromkeys(map(say.program, design.bot_names)))
    if not programs:
        yield say("partner_people")
    elif design.computer_chance == 1 and len(programs) == 1:
        yield say("partner_bot", program=programs[0])
    else:
        if design.computer_chance == 1:
            yield say("partner_programs")
        elif design.opponents:
            yield say("partner_list")
        else:
            yield say("partner_group", people=design.people, bots=len(design.group_bots))
        if len(programs) > 1:
            yield say("partner_kinds", programs="; ".join(programs))
        elif programs != [say("program")]:
            yield say("partner_kind", program=programs[0])
        yield " ".join(_what_is_told(say))
    if meets_group(design):
        yield say(f"matching_{design.pairing}{'_people' if design.opponents else ''}")
    if programs:
        yield f"{say(_memory_of_bots(say))} {say('bots_unpaid')}"


def _memory_of_bots(say: Wording) -> str:
    """The key of the text on what a bot knows of its earlier supergames."""
    if not say.design.keep_bots:
        return "bots_new"
    fixed = [say.bot(name).program in _FIXED_PROGRAMS for name in say.design.bot_names]
    return "bots_kept_fixed" if all(fixed) else "bots_kept_some" if any(fixed) else "bots_kept"


def _what_is_told(say: Wording) -> Iterator[str]:
    design = say.design
    if not design.hides_partner:
        yield say("partner_told")
        return
    yield say("partner_chance", chance=say.chance(design.computer_chance))
    if cycle := len(design.opponents):
        yield say("partner_cycle", cycle=cycle, bots=round(cycle * design.computer_chance))
    yield say("partner_delay")


def _absence(say: Wording, steps: list[Step]) -> Iterator[str]:
    design = say.design
    if design.round_seconds:
        yield say("deadline", missed=design.missed_deadlines)
    timed = (*ON_OWN_PAGE, *BETWEEN_CHOICES)
    if any(step.moment in timed and step.seconds() for step in steps):
        yield say("step_deadline")
    sentences = []
    if design.people > 1:
        sentences.append(say("stand_in_people"))
    elif design.round_seconds and not design.parts:
        sentences.append(say("away_alone"))
    if design.bot_names:
        sentences.append(say("stand_in_bots"))
    told = "stand_in_told_of_people" if design.hides_partner else "stand_in_told"
    yield " ".join([*sentences, say(told)])


def _payment(say: Wording) -> Iterator[str]:
    design = say.design
    yield say("part_practice" if design.practice else f"payment_{design.payment}")
    if design.practice:
        return
    sentences = [say("payment_rate")]
    if design.parts:
        sentences.append(say("payment_once"))
    if design.context.has_other_apps:
        sentences.append(say("payment_other_tasks"))
    if design.round_up_to:
        sentences.append(say("payment_rounding", step=say.money(design.round_up_to)))
    yield " ".join(sentences)
    if has_losses(design.stage):
        yield say("payment_floor")

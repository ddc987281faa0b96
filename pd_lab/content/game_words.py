"""The section of the instructions that tells the stage game: actions, moves, roles and points."""

from collections.abc import Iterator

from pd_game.dilemma.game import Dilemma
from pd_game.games.formulas import Bertrand, GroupDilemma, Logit, PublicGoods
from pd_game.games.tables import Table
from pd_game.rules.stage import StageGame
from pd_lab.content import layout
from pd_lab.content.blocks import Block, Heading, Lines, PayoffTable
from pd_lab.content.examples import Order, in_words, worked_examples
from pd_lab.content.wording import Wording
from pd_lab.design.design import Design

_MOST_NAMED = 12


def game_blocks(say: Wording, order: Order) -> Iterator[Block]:
    """All that is said of one round."""
    design, stage = say.design, say.design.stage
    is_plain = not (stage.has_roles or layout.has_calculator(stage)) and stage.players == 2
    if is_plain and not design.rematches_each_round:
        yield f"{say('choice')} {say('feedback')}"
    else:
        yield " ".join([say("game_intro"), *_roles(say)])
        moves = say("game_sequential" if stage.sequential else "game_simultaneous")
        yield " ".join([*_actions(say), moves, say("game_feedback")])
        yield points_rule(say)
    if design.noise:
        is_two_by_two = [len(own) for own in stage.actions] == [2, 2]
        yield say("noise" if is_two_by_two else "game_noise")
    if layout.table_kind(stage):
        yield from (PayoffTable(order, role) for role in layout.shown_roles(stage))
    if layout.has_calculator(stage):
        yield say("game_calculator")
    if say.decimals:
        yield say("game_rounding", number=say.decimals)
    if not isinstance(stage, Dilemma):
        yield Heading(say("examples_heading"))
        if design.discounted:
            yield say("examples_first_round")
        if design.noise:
            yield say("examples_unchanged")
        yield Lines([in_words(say, "game_example", one) for one in worked_examples(stage, order)])


def points_rule(say: Wording) -> str:
    """What decides the points: the game's formula, or else its table."""
    match stage := say.design.stage:
        case PublicGoods():
            return say("game_public_goods", most=stage.endowment, mpcr=say.number(stage.mpcr))
        case Bertrand():
            return say("game_bertrand", buyers=stage.buyers, most=stage.value)
        case Logit():
            return say("game_logit", cost=say.number(stage.cost))
    if layout.table_kind(stage) == "count":
        return say("game_count")
    return say("game_table" if layout.table_kind(stage) else "game_points")


def has_losses(stage: StageGame) -> bool:
    """Whether a round can bring less than no points."""
    match stage:
        case Dilemma():
            return min(stage.payoffs) < 0
        case Table():
            return bool(stage.array.min() < 0)
        case GroupDilemma():
            return min(stage.cooperate + stage.defect) < 0
        case Logit():
            return bool(stage.grid[0] < stage.cost)
    return False


def role_rule(design: Design) -> str:
    """Whether a subject's role is `kept` in all supergames, `drawn` for each, or `changing`."""
    if design.keeps_roles or (design.matching == "fixed" and not design.opponents):
        return "kept"
    return "changing" if design.matching in ("fixed", "perfect_stranger") else "drawn"


def _roles(say: Wording) -> Iterator[str]:
    if say.design.stage.has_roles:
        yield say("game_roles")
        if say.design.supergames > 1:
            yield say(f"game_roles_{role_rule(say.design)}")


def _actions(say: Wording) -> Iterator[str]:
    design, stage = say.design, say.design.stage
    labels = [[design.label(action) for action in own] for own in stage.actions]
    if quantity := layout.quantity(stage):
        key = "game_grid" if isinstance(stage, Logit) else f"game_{quantity}s"
        yield say(key, number=len(labels[0]), least=labels[0][0], most=labels[0][-1])
    elif len(set(stage.actions)) == 1:
        yield say("game_options", options=_options(say, labels[0]))
    else:
        for role, own in enumerate(labels, 1):
            yield say("game_options_of_role", role=role, options=_options(say, own))


def _options(say: Wording, labels: list[str]) -> str:
    if len(labels) > _MOST_NAMED:
        return say("game_many_options", number=len(labels))
    return say.options(labels)

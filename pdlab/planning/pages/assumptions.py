"""What a plan took for granted, and what its figures leave out, in sentences."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from analysis.labels import counted
from analysis.people.model_error import distance
from pd_game.dilemma.strategies import Strategy
from pd_lab.design.seating import lengths_differ
from pd_people.catalogue import ABOUT_BEST
from pdlab.planning.design.game_populations import GUESS
from pdlab.planning.design.keys import keys_left_out
from pdlab.planning.design.measures import EFFICIENCY
from pdlab.planning.design.populations import CORRELATION, Learners, Population
from pdlab.planning.design.settings import PlannedSession, is_dilemma_in_pairs
from pdlab.planning.design.treatments import PlannedPart, PlannedTreatment, is_language_model
from pdlab.planning.estimates.comparisons import Comparison
from pdlab.planning.play.pace import AROUND_A_ROUND, AROUND_A_SUPERGAME, PAUSE_SECONDS

_NO_LEARNING = (
    "Subjects keep one strategy throughout, and all matching groups draw from the same shares. "
    "Real groups drift apart as they learn, which lowers the power."
)
_GUESSED = (
    "How subjects play is only pdlab's guess, and the pay and the power depend on it. Give a "
    "--pilot, or the shares that you expect with --population."
)


def caveat(treatments: Sequence[PlannedTreatment]) -> str:
    """A warning if the mix is guessed, or makes matching groups more alike than real ones."""
    mixes = [one for one in treatments if isinstance(one.main.population, Population)]
    if any(one.main.population.source == GUESS for one in mixes):
        return _GUESSED
    if all(one.correlation for one in mixes):
        return ""
    can_learn = all(is_dilemma_in_pairs(part.design) for one in treatments for part in one.parts)
    remedy = "Leave out --population for subjects who learn, or add" if can_learn else "Add"
    return f"{_NO_LEARNING} {remedy} --correlation {CORRELATION}."


def assumptions(
    sessions: Sequence[PlannedSession],
    treatments: Sequence[PlannedTreatment],
    imagined: Comparison | None,
    candidates: Sequence[Strategy],
    estimates: bool,
) -> list[str]:
    """The plan's notes, each once. `estimates` says whether it has strategy estimates."""
    first = treatments[0]
    names = [one.name for one in treatments]
    notes = for_each(((one.name, _design(one)) for one in treatments), everyone=names)
    notes += populations(treatments)
    notes += for_each(
        chain.from_iterable(_of_the_model(one, estimates) for one in treatments), names
    )
    if imagined:
        other = imagined[1]
        source = other.treatment.parts[other.place].population.source
        notes.append(f"{other.title} is a hypothetical treatment, for the power: {source}.")
    waits, slowest = "the slower partner", "pair"
    if not all(is_dilemma_in_pairs(part.design) for one in treatments for part in one.parts):
        waits, slowest = "its slowest player", "match"
    notes.append(
        f"A choice takes {first.choice_seconds:g} s on average, a round waits for {waits}, and a "
        f"supergame for the slowest {slowest} and {PAUSE_SECONDS:g} s more. Minutes "
        "leave out instructions, quiz, questionnaire and payment."
    )
    for treatment in treatments:
        notes += _of_strategies(treatment, first, candidates)
        notes += _of_parts(treatment)
        for part in treatment.parts:
            notes += _of_the_game(part, treatment)
            notes += _of_partners(part)
            notes += _of_steps(part, treatment)
            notes += keys_left_out(part.lab)
    notes += [
        f"{one.name}: as the config stands, its treatments or orders of parts play different "
        "lengths, which by itself makes their cooperation differ. Either set same_lengths=True or "
        "paste the plan's lengths."
        for one in sessions
        if lengths_differ(one.setup.arms, one.full_groups)
    ]
    return list(dict.fromkeys(notes))


def for_each(remarks: Iterable[tuple[str, str]], everyone: Iterable[str] = ()) -> list[str]:
    """Each distinct remark once, after the names of those that it is about, unless that is all."""
    names: dict[str, dict[str, None]] = {}
    for name, remark in remarks:
        names.setdefault(remark, {})[name] = None
    everyone = set(everyone)
    return [
        remark[0].upper() + remark[1:]
        if about.keys() == everyone
        else f"{', '.join(about)}: {remark}"
        for remark, about in names.items()
    ]


def _design(treatment: PlannedTreatment) -> str:
    def of_part(part: PlannedPart) -> str:
        design = part.design
        limit = f"{design.time_limit_minutes:g} minutes" if design.time_limit_minutes else "none"
        paid = "all supergames" if design.payment == "all" else "one supergame"
        pay = "unpaid practice" if design.practice else f"paid for {paid}"
        name = f"Part {part.name}: " if part.name else ""
        return f"{name}{counted(design.supergames, 'supergame')}; time limit {limit}; {pay}."

    design = treatment.main.design
    return (
        f"{counted(treatment.groups, 'matching group')} of {counted(treatment.people, 'subject')} "
        f"per treatment and lab session, with a show-up fee of {design.participation_fee:g} "
        f"{design.currency} and {design.real_world_currency_per_point:g} a point. "
        + " ".join(map(of_part, treatment.parts))
    )


def populations(treatments: Sequence[PlannedTreatment]) -> list[str]:
    """Who plays in each treatment or part."""

    def who(population: Population | Learners) -> str:
        if isinstance(population, Population):
            return f"subjects follow strategies, {population.source} ({population})."
        about = f" {ABOUT_BEST}" if population.people.name == "best" else ""
        return f"subjects learn as in {population.source}.{about}"

    playing = {t.title(n): who(t.parts[n].population) for t in treatments for n in t.paid}
    return for_each(playing.items(), everyone=playing)


def _of_the_model(treatment: PlannedTreatment, estimates: bool) -> Iterator[tuple[str, str]]:
    """Remarks on subjects who learn, each after the part that it is about."""
    for place in treatment.paid:
        part, title = treatment.parts[place], treatment.title(place)
        if not isinstance(learners := part.population, Learners):
            continue
        if learners.people.incentives and distance(learners.people, part.design.rules):
            yield (
                title,
                "the game lies outside those that the model was fitted to. pdlab forecast says how "
                "far its cooperation, and with it the pay, may be off.",
            )
        if estimates and learners.mix and not part.binds("plans"):
            yield title, f"the strategy estimates are for {learners.mix.source}."


def _of_strategies(
    treatment: PlannedTreatment, first: PlannedTreatment, candidates: Sequence[Strategy]
) -> Iterator[str]:
    names = {one.name for one in candidates}
    reference = first.main.population
    for place in treatment.paid:
        population, title = treatment.parts[place].population, treatment.title(place)
        if not isinstance(population, Population):
            continue
        yield (
            f"Strategies have an intraclass correlation of {treatment.correlation:g} in a matching "
            "group."
        )
        is_first = treatment is first and place == first.paid[0]
        if (
            not is_first
            and isinstance(reference, Population)
            and population.shares == reference.shares
        ):
            yield (
                f"{title} has the same shares as {first.title(first.paid[0])}, so only the rules "
                "make them differ. Give each the population that you expect, or give an effect."
            )
        if names and (missing := [one.name for one in population.shares if one.name not in names]):
            yield f"SFEM's candidates lack {', '.join(missing)} of {title}'s population."


def _of_parts(treatment: PlannedTreatment) -> Iterator[str]:
    if treatment.lengths_are_set:
        yield "The config sets the lengths, so the figures are for those lengths."
    if len(treatment.paid) < len(treatment.parts):
        yield "Practice counts in the rounds and minutes, and not in payments, rates or estimates."
    if len(treatment.paid) == 1:
        return
    if isinstance(treatment.main.population, Population):
        yield (
            "From one part to another, a subject keeps their rank in cooperativeness with the "
            f"chance {treatment.guesses.carry_over:g} (--assume carry_over). Order has no effect."
        )
    elif len({schedule.order for schedule in treatment.schedules}) == 1:
        yield (
            f"{treatment.name} has its parts in one order, so their difference includes what "
            'subjects learn in between. part_order="counterbalanced" sets the two apart.'
        )


def _of_the_game(part: PlannedPart, treatment: PlannedTreatment) -> Iterator[str]:
    design = part.design
    if not is_dilemma_in_pairs(design):
        yield (
            "The precision of strategy estimates is given only for the two-player dilemma with "
            "simultaneous moves and one partner a supergame."
        )
    if design.stage.sequential:
        yield "With ordered moves, the players' times add up."
    if design.rematches_each_round:
        yield "Rematching waits for the whole matching group in each round."
    if design.stage.has_roles and treatment.measure != EFFICIENCY:
        yield "The power pools the roles, which the report tests apart. A study can name a role."
    if design.rules.certain_rounds > 1:
        yield "The simulated subjects play the certain rounds like any others."
    if design.rules.known_length:
        yield "The simulated subjects don't defect more as a known end comes near."
    if design.round_seconds or design.grouping == "arrival":
        yield "Except in the invitations, everyone arrives, stays and meets the deadlines."


def _of_partners(part: PlannedPart) -> Iterator[str]:
    design = part.design
    if design.bot_names:
        yield "Subjects treat bots as they treat people, whatever they are told."
    if design.bot_chance < 1:
        yield (
            "A treatment's figures pool the matching groups that draw bots with those that don't. "
            "Only a study's hypotheses set them apart."
        )
    if design.passive_subject:
        yield "Passive subjects are paid their bot's points, and make no choices beside it."
    if any(map(is_language_model, part.lab.players)):
        yield (
            f"No language model is asked: {design.stand_in} plays in its place, and takes only "
            "bot_delay_seconds. The model's own cost comes on top."
        )


def _of_steps(part: PlannedPart, treatment: PlannedTreatment) -> Iterator[str]:
    guesses = treatment.guesses.model_dump()
    for step in part.lab.steps:
        yield from (text.format_map(guesses) for text in step.plan_effect.assumptions)
        if not step.built_in:
            yield f"No figure accounts for what your step {step.name} pays or does to choices."
    for name, (first, later) in part.asked.items():
        shares = f"{first:.0%} of subjects"
        if f"{first:.0%}" != f"{later:.0%}":
            shares += f" in a first round, and {later:.0%} in later ones"
        yield f"In a trial lab session, your step {name} asked {shares}."
    steps = [s for moment in (*AROUND_A_SUPERGAME, *AROUND_A_ROUND) for s in part.lab.at[moment]]
    if timed := [step.name for step in steps if not step.plan_effect.takes_all_its_time]:
        yield (
            f"An answer to {', '.join(timed)} takes {guesses['answer_seconds']:g} s on average "
            "(--assume answer_seconds)."
        )

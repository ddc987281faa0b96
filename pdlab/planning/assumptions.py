"""What a plan took for granted, and what its figures leave out, in sentences."""

from collections.abc import Iterator, Sequence

from analysis.labels import counted
from pd_game.automata.strategies import Strategy
from pd_lab.design.seating import lengths_differ
from pdlab.planning.comparisons import Comparison
from pdlab.planning.keys import keys_left_out
from pdlab.planning.pace import AROUND_A_ROUND, AROUND_A_SUPERGAME, PAUSE_SECONDS, is_free_chat
from pdlab.planning.populations import Learners, Population
from pdlab.planning.settings import PlannedSession
from pdlab.planning.treatments import PlannedPart, PlannedTreatment, is_language_model

_NO_LEARNING = (
    "Subjects keep one strategy throughout, which leaves out learning. Real matching groups drift "
    "apart as they learn, so the true power is likely lower. Allow for that with subjects who "
    "learn (--population person:best), or with a correlation of 0.1 to 0.2 (--correlation)."
)
_LEARNING = (
    "Subjects learn from their partners, so matching groups drift apart. The power takes the "
    "model's values as true: it leaves out the doubt about them, and any difference between lab "
    "sessions that doesn't come from play."
)
_OWN_POPULATION = "To plan for such an effect, give the treatment or part its own --population."


def caveat(treatments: Sequence[PlannedTreatment]) -> str:
    """What to keep in mind about the power."""
    all_learn = all(isinstance(one.main.population, Learners) for one in treatments)
    return _LEARNING if all_learn else _NO_LEARNING


def assumptions(
    sessions: Sequence[PlannedSession],
    treatments: Sequence[PlannedTreatment],
    imagined: Comparison | None,
    candidates: Sequence[Strategy],
) -> list[str]:
    """The plan's notes, each once."""
    first = treatments[0]
    notes = [f"{one.name}: {_design(one)}" for one in treatments]
    for treatment in treatments:
        notes += _populations(treatment)
    if imagined:
        other = imagined[1]
        source = other.treatment.parts[other.place].population.source
        notes.append(f"{other.title} is imagined, for the power: {source}.")
    notes.append(
        f"A choice takes {first.choice_seconds:g} s on average, a round waits for the slower "
        f"partner, and a supergame for the slowest pair and {PAUSE_SECONDS:g} s more. Minutes "
        "leave out instructions, quiz, questionnaire and payment."
    )
    for treatment in treatments:
        notes += _of_strategies(treatment, first, candidates)
        notes += _of_parts(treatment)
        for part in treatment.parts:
            notes += _of_the_game(part)
            notes += _of_partners(part)
            notes += _of_steps(part, treatment)
            notes += keys_left_out(treatment.name, part.design)
    notes += [
        f"{one.name}: as the config stands, its treatments or orders of parts play different "
        "lengths, which by itself makes their cooperation differ. Set same_lengths=True."
        for one in sessions
        if lengths_differ(one.setup.arms, one.full_groups)
    ]
    return list(dict.fromkeys(notes))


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
        f"in a lab session, with a fee of {design.participation_fee:g} {design.currency} and "
        f"{design.real_world_currency_per_point:g} a point. "
        + " ".join(map(of_part, treatment.parts))
    )


def _populations(treatment: PlannedTreatment) -> Iterator[str]:
    for place in treatment.paid:
        population = treatment.parts[place].population
        if isinstance(population, Population):
            yield f"Subjects in {treatment.title(place)}: {population.source} ({population})."
            continue
        yield f"Subjects in {treatment.name}: {population.source}."
        yield f"The values of {population.people.name}: {population}."
        if population.people.incentives:
            game, (low, high) = treatment.parts[place].design.game, population.people.incentives
            if not low - 1e-6 <= game.delta - game.delta_rd <= high + 1e-6:
                yield (
                    f"{treatment.title(place)} has δ − δ_RD = {game.delta - game.delta_rd:.2f}, "
                    f"and the model was fitted to games from {low:.2f} to {high:.2f}."
                )
    if isinstance(treatment.main.population, Learners):
        yield "People who learn have no true shares, so they get no strategy estimates."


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


def _of_the_game(part: PlannedPart) -> Iterator[str]:
    design = part.design
    if design.rules.known_length and isinstance(part.population, Population):
        yield "The simulated strategies don't defect more as a known end comes near."
    if design.signal_error:
        yield "Subjects and bots react to their signals as they would to the partner's actions."
    if design.round_seconds or design.grouping == "arrival":
        yield "Except in the invitations, everyone arrives, stays and meets the deadlines."


def _of_partners(part: PlannedPart) -> Iterator[str]:
    design = part.design
    if design.bot_names:
        yield f"Subjects treat bots as they treat people, whatever they are told. {_OWN_POPULATION}"
    if design.bot_chance < 1:
        yield (
            f"{design.name}: the figures pool the matching groups that draw bots with those that "
            "don't. For the power of one kind against the other, plan them as two treatments."
        )
    if design.passive_subject:
        yield "Passive subjects are paid their bot's points, and make no choices beside it."
    if any(map(is_language_model, part.lab.players)):
        yield (
            f"No language model is asked: {design.stand_in} plays in its place, and takes only "
            "bot_delay_seconds. The model's own cost comes on top."
        )


def _of_steps(part: PlannedPart, treatment: PlannedTreatment) -> Iterator[str]:
    guesses = treatment.guesses
    if part.step("belief"):
        yield (
            "Subjects report the true chance that their partner cooperates, so beliefs can't be "
            "expected to cost more than this. A belief takes as long as a choice."
        )
    if part.delegates:
        yield (
            f"A subject delegates a supergame with the chance {guesses.delegate:g} (--assume "
            "delegate), to each delegate alike, whatever their own way of playing."
        )
    if part.advisers or (part.delegates and not part.binds("delegation")):
        yield (
            f"A subject takes a proposed move with the chance {guesses.follow:g} (--assume "
            "follow), and otherwise chooses as they would without it."
        )
    if part.step("plans"):
        yield (
            "Subjects' plans are the way in which they play, even where the menu or five choices "
            "can't express that. Stating a plan doesn't change their play."
        )
    if part.binds("plans"):
        yield "A binding plan plays without trembles, and leaves SFEM no choice to estimate from."
    if part.binds("plans") or part.binds("delegation"):
        yield "Rates and power count the moves made in a subject's place, as --with-delegated does."
    if chat := part.step("chat"):
        time = " A free chat takes all of chat_seconds." if is_free_chat(chat) else ""
        yield f"The figures leave out what messages do to cooperation. {_OWN_POPULATION}{time}"
    steps = [s for moment in (*AROUND_A_SUPERGAME, *AROUND_A_ROUND) for s in part.lab.at[moment]]
    if timed := [step.name for step in steps if not is_free_chat(step)]:
        yield (
            f"An answer to {', '.join(timed)} takes {guesses.answer_seconds:g} s on average "
            "(--assume answer_seconds)."
        )

"""A decision table of simulated people."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, check_range
from pd_game.player import Rules
from pd_game.seeds import derive_seed, fresh_seed
from pd_people.fits import PeopleLike, load_people
from pd_people.groups import MatchingGroup, play_groups
from pd_people.rounds import continuation

MOST_ROWS = 20_000_000


def simulate_people(
    people: PeopleLike,
    game: Game | Rules,
    *,
    supergames: int,
    subjects: int = 14,
    groups: int = 1,
    seed: int | None = None,
) -> pd.DataFrame:
    """Let matching groups of simulated people play, with new random pairs for each supergame.

    Args:
        people: A model's name, a saved fit, or anything else that `load_people` takes.
        game: The game, or `Rules` with noise, signals or a known length.
        supergames: How many each group plays.
        subjects: The size of a matching group.
        groups: The number of matching groups, each with its own lengths.
        seed: Makes the result repeatable.

    Returns:
        A decision table. Its column `chance` has the model's chance of C.
    """
    rules = game if isinstance(game, Rules) else Rules(game)
    loaded, seed = load_people(people), fresh_seed() if seed is None else seed
    drawn = draw_groups(rules, supergames, subjects, groups, seed, MOST_ROWS)
    played = list(play_groups(loaded.model, loaded.values, drawn, derive_seed(seed, "people")))

    def column(name: str) -> np.ndarray:
        return np.concatenate([getattr(moves, name) for moves in played])

    def actions(name: str) -> pd.Categorical:
        return pd.Categorical.from_codes((~column(name)).astype(np.int8), ["C", "D"])

    table = pd.DataFrame(
        {
            "treatment": pd.Categorical([rules.game.label]).repeat(len(column("round"))),
            "matching_group": column("group") + 1,
            "subject": column("subject") + 1,
            "partner": column("partner") + 1,
            "supergame": column("supergame"),
            "round": column("round"),
            "action": actions("action"),
            "partner_action": actions("partner_action"),
            "delta": continuation(rules),
            **rules.stage.columns,
            "chance": column("chance"),
        }
    )
    if rules.noise:
        table = table.assign(intended_action=actions("intended"), noise=rules.noise)
    if rules.signal_error:
        table["signal"] = actions("signal")
    return table.sort_values("subject", kind="stable", ignore_index=True)


def draw_groups(
    rules: Rules,
    supergames: int,
    subjects: int,
    groups: int,
    seed: int,
    most_choices: int,
    lists: Sequence[Sequence[int]] = (),
) -> list[MatchingGroup]:
    """Groups that take the `lists` of lengths in turn, or else draw theirs with δ."""
    check_range("supergames", supergames, 1, 1000)
    check_range("subjects", subjects, 2, 10_000)
    check_range("The number of groups", groups, 1, 250_000)
    if rules.known_length:
        lists = [[rules.known_length] * supergames]
    rounds = max(map(sum, lists), default=supergames * rules.game.expected_rounds)
    check_range("The expected number of rounds in all", round(rounds), 1, 50_000)
    if (choices := rounds * subjects * groups) > most_choices:
        raise PdlabError(
            f"This would be about {choices:,.0f} choices; the limit is {most_choices:,}. Ask for "
            "fewer supergames, subjects, groups or draws."
        )
    if not lists:
        generator = np.random.default_rng(derive_seed(seed, "lengths"))
        lists = generator.geometric(1 - rules.game.delta, (groups, supergames)).tolist()
    same = [rules] * supergames
    return [MatchingGroup(subjects, lists[group % len(lists)], same) for group in range(groups)]

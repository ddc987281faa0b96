"""How much will people cooperate in an experiment that hasn't been run?

The experiment is simulated many times. Each time has its own supergame lengths, pairings and
choices, and its own draw of the model's parameters, so the spread of the results covers both chance
and doubt about the parameters. It doesn't cover the model's being wrong.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.labels import counted
from analysis.people.simulation import draw_groups
from analysis.tables import to_text
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, check_range
from pd_game.player import Rules
from pd_game.seeds import derive_seed, fresh_seed
from pd_people.catalogue import MODELS
from pd_people.fits import People, PeopleLike, load_people
from pd_people.groups import play_groups
from pd_people.model import Floats
from pd_people.rounds import continuation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CHOICES = 300_000_000
MOST_SUBJECTS = 500_000
"""Over all draws, since they are simulated at once."""

_ENDS = (0.025, 0.975)
_MOST_ROWS_SHOWN = 20
_LONG_GAMES = (
    "The values that come with pdlab are fitted to games with δ up to 0.75. In published games "
    "with δ from 0.9 and R from 40, people cooperated 16 to 29 points more than forecast."
)


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """The share of C that a model of people expects, with 95% intervals for one experiment.

    Attributes:
        cooperation: The expected share of C, over all rounds.
        low: An experiment falls below this once in 40 times.
        high: And above this once in 40 times.
        path: A row per `supergame` with `cooperation`, `low`, `high` and `first_round`.
        draws: The share of C in each simulated experiment.
        description: The experiment and the model, in words.
        notes: Reasons for caution.
        seed: The seed that repeats it.

    Example:
        >>> from pdlab import Game, forecast
        >>> result = forecast(Game(reward=48, delta=0.75), 3, "irl-sg", draws=100, seed=1)
        >>> result.path["supergame"].tolist()
        [1, 2, 3]
    """

    cooperation: float
    low: float
    high: float
    path: pd.DataFrame
    draws: Floats
    description: str
    notes: tuple[str, ...]
    seed: int

    @property
    def by_supergame(self) -> list[float]:
        """The expected share of C in each supergame."""
        return list(self.path["cooperation"])

    def to_dict(self) -> dict[str, Any]:
        """The JSON of ``pdlab forecast``."""
        return {
            "cooperation": self.cooperation,
            "low": self.low,
            "high": self.high,
            "by_supergame": self.by_supergame,
            "low_by_supergame": list(self.path["low"]),
            "high_by_supergame": list(self.path["high"]),
            "first_round_by_supergame": list(self.path["first_round"]),
            "description": self.description,
            "seed": self.seed,
        }

    def plot(self) -> "Figure":
        """Draw the path with its interval."""
        from analysis.people import figures

        return figures.forecast(self.path)

    def __repr__(self) -> str:
        places = np.linspace(0, len(self.path) - 1, min(len(self.path), _MOST_ROWS_SHOWN))
        shown = self.path.iloc[places.round().astype(int)].set_index("supergame")
        shown = shown.map("{:.0%}".format).rename(columns={"first_round": "in round 1"})
        headline = (
            f"Cooperation: {self.cooperation:.0%}, and in 95% of such experiments from "
            f"{self.low:.0%} to {self.high:.0%}."
        )
        return "\n\n".join([fill(self.description, 100), headline, to_text(shown.reset_index())])


def forecast(
    game: Game | Rules,
    supergames: int,
    model: PeopleLike = "best",
    *,
    subjects: int = 14,
    groups: int = 1,
    lengths: Sequence[Sequence[int]] = (),
    draws: int = 1000,
    seed: int | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Forecast:
    """Forecast the path of cooperation in an experiment.

    Args:
        game: The game, or `Rules` with noise, signals or a known length.
        supergames: How many each matching group plays.
        model: A model's name, a saved fit, or anything else that `load_people` takes.
        subjects: The size of a matching group.
        groups: The experiment's matching groups. The intervals are for their pooled share.
        lengths: Pre-drawn lengths, as lists that the matching groups take in turn.
        draws: How often the experiment is simulated.
        seed: Makes the result repeatable.
        progress: Called now and then with the work done and the work in all.

    Returns:
        The forecast, which prints as a table.

    Example:
        >>> result = forecast(Game(reward=48, delta=0.75), 10, "irl-sg", draws=100, seed=1)
        >>> result.by_supergame[-1] > result.by_supergame[0]
        True
    """
    rules = game if isinstance(game, Rules) else Rules(game)
    people, seed = load_people(model), fresh_seed() if seed is None else seed
    check_range("draws", draws, 40, 100_000)
    check_range("groups", groups, 1, 1000)
    if subjects * groups * draws > MOST_SUBJECTS:
        raise PdlabError(
            f"{draws:,} draws of {subjects * groups:,} subjects are more than the limit of "
            f"{MOST_SUBJECTS:,} in all. Ask for fewer draws."
        )
    if any(len(given) < supergames for given in lengths):
        raise PdlabError(f"Each list of lengths needs one for each of {supergames} supergames.")
    lists = []
    if lengths:
        lists = [lengths[group % len(lengths)][:supergames] for group in range(groups)]
    drawn = draw_groups(rules, supergames, subjects, groups * draws, seed, MOST_CHOICES, lists)
    generator = np.random.default_rng(derive_seed(seed, "parameters"))
    values = np.repeat(people.draw_values(draws, generator), groups, axis=0)

    cooperated, made = np.zeros((2, draws, supergames))
    opened = np.zeros(supergames)
    total = subjects * sum(sum(group.lengths) for group in drawn)
    done = 0
    for moves in play_groups(people.model, values, drawn, derive_seed(seed, "people")):
        draw = moves.group // groups
        cells = draw * supergames + moves.supergame - 1  # Places in a flat (draws, supergames).
        np.add.at(cooperated.reshape(-1), cells, moves.intended.astype(float))
        np.add.at(made.reshape(-1), cells, 1.0)
        opened += np.bincount(moves.supergame - 1, moves.intended & (moves.round == 1), supergames)
        done += len(cells)
        if progress:
            progress(done, total)

    shares = cooperated.sum(axis=1) / made.sum(axis=1)
    low, high = np.quantile(cooperated / made, _ENDS, axis=0)
    path = pd.DataFrame(
        {
            "supergame": np.arange(1, supergames + 1),
            "cooperation": cooperated.sum(axis=0) / made.sum(axis=0),
            "low": low,
            "high": high,
            "first_round": opened / (draws * groups * subjects),
        }
    )
    description = (
        f"{counted(groups, 'matching group')} of {subjects}, playing "
        f"{counted(supergames, 'supergame')} with {_in_words(rules)}. The subjects follow "
        f"{people.name}, {people.source}."
    )
    least, most = np.quantile(shares, _ENDS).tolist()
    notes = _cautions(people, rules)
    if model in MODELS and continuation(rules) >= 0.9:
        notes += (_LONG_GAMES,)
    return Forecast(float(shares.mean()), least, most, path, shares, description, notes, seed)


def _in_words(rules: Rules) -> str:
    game = rules.game
    ending = f"{rules.known_length} rounds" if rules.known_length else f"δ = {game.delta:g}"
    noise = f", noise {rules.noise:g}" if rules.noise else ""
    payoffs = ", ".join(f"{name} = {x:g}" for name, x in zip("RSTP", game.payoffs, strict=True))
    return f"{ending}, {payoffs}{noise}"


def _cautions(people: People, rules: Rules) -> tuple[str, ...]:
    """A sentence for each reason to doubt this model's forecast of this game."""
    notes = []
    if people.covariance is None:
        notes.append("The doubt about these parameters isn't known, so the intervals leave it out.")
    if not people.model.uses_game:
        notes.append(f"The subjects of {people.name} don't respond to δ or the payoffs.")
    elif people.incentives:
        least, most = people.incentives
        incentive = continuation(rules) - rules.game.delta_rd
        if not least - 0.01 <= incentive <= most + 0.01:
            notes.append(
                f"This is an extrapolation: δ − δ_RD is {incentive:.2f}, and in the fitted games "
                f"it was from {least:.2f} to {most:.2f}."
            )
    if rules.noise or rules.signal_error or rules.known_length:
        notes.append(
            "The built-in models don't know of noise or of a last round. Unless the fit is to "
            "such a game, the subjects behave as if the game had neither."
        )
    return tuple(notes)

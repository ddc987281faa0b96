"""How much will people cooperate in an experiment that hasn't been run?

The experiment is simulated many times. Each time has its own supergame lengths, pairings and
choices, its own draw of the model's parameters, and its own draw of the error by which real
experiments differ from the model.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.labels import counted
from analysis.people.model_error import distance, model_error
from analysis.people.simulation import draw_groups
from analysis.tables import to_text
from pd_game.dilemma.game import Game, as_dilemma
from pd_game.errors import PdlabError, check_range
from pd_game.player import Rules
from pd_game.seeds import derive_seed, fresh_seed
from pd_people.catalogue import ABOUT_BEST
from pd_people.fits import People, PeopleLike, load_people
from pd_people.groups import play_groups
from pd_people.model import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CHOICES = 300_000_000
MOST_SUBJECTS = 500_000
"""Over all draws, since they are simulated at once."""

_ENDS = (0.025, 0.975)
_MOST_ROWS_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """The share of C that a model of people expects, with 95% intervals for one experiment.

    Attributes:
        cooperation: The expected share of C, over all rounds.
        low: The lower bound of the 95% prediction interval for one experiment.
        high: Its upper bound.
        path: A row per `supergame` with `cooperation`, `low`, `high` and `first_round`.
        draws: The share of C in each simulated experiment.
        description: The experiment and the model, in words.
        notes: What the interval rests on.
        seed: The seed that repeats it.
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
    groups: int | None = None,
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
            By default there is one, or one for each list of `lengths`.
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
    groups = max(len(lengths), 1) if groups is None else groups
    check_range("groups", groups, 1, 1000)
    _check_fit(people, rules)
    if len(lengths) > groups:
        raise PdlabError(
            f"There are {len(lengths)} lists of lengths for {counted(groups, 'matching group')}. "
            f"Give fewer lists, or {len(lengths)} groups."
        )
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
    expected, rates = float(shares.mean()), np.column_stack([shares, cooperated / made])
    if people.method != "given":
        rates = model_error(people).added_to(rates, people, rules, generator)
    (least, *low), (most, *high) = np.quantile(rates, _ENDS, axis=0).tolist()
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
        f"{counted(supergames, 'supergame')} with {_in_words(rules)}. Subjects are simulated "
        f"with the model {people.name}, {people.source}."
    )
    notes = _notes(people, rules)
    return Forecast(expected, least, most, path, rates[:, 0], description, notes, seed)


def _in_words(rules: Rules) -> str:
    game = as_dilemma(rules.game, "A forecast")
    ending = f"{rules.known_length} rounds" if rules.known_length else f"δ = {game.delta:g}"
    noise = f", noise {rules.noise:g}" if rules.noise else ""
    payoffs = ", ".join(f"{name} = {x:g}" for name, x in zip("RSTP", game.payoffs, strict=True))
    return f"{ending}, {payoffs}{noise}"


def _check_fit(people: People, rules: Rules) -> None:
    people.check_novices()
    if rules.known_length and people.method != "given" and not people.scope.known_length:
        raise PdlabError(
            f"This fit of {people.name} is to supergames with a random end, and people play "
            "differently when they know the last round. Fit the model to games of a known length."
        )


def _notes(people: People, rules: Rules) -> tuple[str, ...]:
    """What the reader needs to judge this model's forecast of this game."""
    notes = [ABOUT_BEST] if people.name == "best" else []
    if not people.model.uses_game:
        notes.append(f"The subjects of {people.name} don't respond to δ or the payoffs.")
    if people.method == "given":
        notes.append("The interval is for subjects who follow exactly the values given.")
    elif people.incentives and distance(people, rules) > 0:
        notes.append(
            "This is an extrapolation from the fitted games, so the interval is wider. A fit to a "
            "pilot of this game would narrow it."
        )
    return tuple(notes)

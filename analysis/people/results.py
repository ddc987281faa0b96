"""What `predict` returns."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import combinations
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from analysis.people import printing
from analysis.people.by_subject import SubjectFits
from analysis.people.errors import Uncertainty, clustered_mean
from analysis.people.folds import Folds
from analysis.people.search import log_losses
from analysis.tables import to_text
from analysis.units import Codes, Mask
from pd_game.errors import PdlabError, pick
from pd_people.fits import People
from pd_people.model import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BINS = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98])


@dataclass(frozen=True, eq=False)
class ModelScore:
    """One model's fit and scores. Arrays have an entry for each scored choice.

    Attributes:
        people: The fit to all scored choices, which can play, forecast and be saved.
        doubt: The parameter uncertainty. Its `covariance` is the estimates' covariance matrix.
        log_likelihood: Of all scored choices under that fit.
        converged: Whether every search reached its maximum.
        chances: The chance of C under that fit.
        held_out_chances: The chance of C under the fit that left the choice out.
        forecasts: The same when the model saw no real choice at all, if that was asked for.
        by_subject: Each subject's own parameters, if they were asked for.
        cooperated: Whether the choice was C.
        units: Its independent unit.
    """

    people: People
    doubt: Uncertainty
    log_likelihood: float
    converged: bool
    chances: Floats
    held_out_chances: Floats | None
    forecasts: Floats | None
    by_subject: SubjectFits | None
    cooperated: Mask
    units: Codes

    @property
    def model(self) -> str:
        """The model's name."""
        return self.people.name

    @property
    def parameters(self) -> dict[str, float]:
        """The estimates."""
        return dict(self.people.parameters)

    @property
    def standard_errors(self) -> dict[str, float]:
        """Clustered by independent unit. Missing at a bound, or where the data say too little."""
        errors = np.sqrt(np.diag(self.doubt.covariance))
        errors[self.doubt.at_bound | self.doubt.undetermined | (self.people.units < 2)] = np.nan
        return dict(zip(self.parameters, errors.tolist(), strict=True))

    @property
    def undetermined(self) -> list[str]:
        """The parameters that aren't identified, such as the effect of δ in a single game."""
        flags = zip(self.parameters, self.doubt.undetermined, strict=True)
        return [name for name, is_open in flags if is_open]

    @property
    def held_out_log_loss(self) -> float:
        """The mean of −ln(chance given to the choice made). Lower is better."""
        if self.held_out_chances is None:
            return np.nan
        return float(log_losses(self.held_out_chances, self.cooperated).mean())

    @property
    def held_out_accuracy(self) -> float:
        """The share of choices that were the likelier action. An even chance counts as half."""
        if self.held_out_chances is None:
            return np.nan
        made = np.where(self.cooperated, self.held_out_chances, 1 - self.held_out_chances)
        return float((1 + np.sign(made - 0.5)).mean() / 2)

    @property
    def forecast_error(self) -> float:
        """The mean over independent units of the squared error in their forecast share of C."""
        if self.forecasts is None:
            return np.nan
        errors = np.bincount(self.units, self.forecasts - self.cooperated) / np.bincount(self.units)
        return float((errors**2).mean())

    def to_dict(self) -> dict[str, Any]:
        """The entry of this model in the JSON of ``pdlab predict``."""
        content = {
            "model": self.model,
            "method": self.people.method,
            "parameters": self.parameters,
            "standard_errors": self.standard_errors,
            "undetermined": self.undetermined,
            "log_likelihood": self.log_likelihood,
            "converged": self.converged,
            "held_out_log_loss": self.held_out_log_loss,
            "held_out_accuracy": self.held_out_accuracy,
        }
        if self.forecasts is not None:
            content["forecast_error"] = self.forecast_error
        if self.by_subject:
            content["by_subject"] = {
                "pooled_log_loss": self.by_subject.pooled_log_loss,
                "own_log_loss": self.by_subject.own_log_loss,
                "p": self.by_subject.own_less_pooled.p,
            }
        return content


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Models of people, fitted to the same choices and scored on those held out.

    Attributes:
        models: A `ModelScore` for each, in the order given. `result[name]` finds one.
        rows: The scored choices, with their group, unit, subject, supergame and round.
        units: The independent units in words, such as "18 lab sessions".
        folds: What was held out together, if anything was.
        notes: What was left out or assumed.
    """

    models: tuple[ModelScore, ...]
    rows: pd.DataFrame
    units: str
    folds: Folds | None
    notes: tuple[str, ...]

    def __iter__(self) -> Iterator[ModelScore]:
        return iter(self.models)

    def __getitem__(self, name: str) -> ModelScore:
        by_name = {score.model: score for score in self}
        return by_name[pick("model", name, by_name)]

    def ranked(self) -> list[ModelScore]:
        """The models from best to worst: by held-out log loss, or else by likelihood."""
        if self.folds:
            return sorted(self, key=lambda score: score.held_out_log_loss)
        return sorted(self, key=lambda score: -score.log_likelihood)

    def table(self) -> pd.DataFrame:
        """A row for each model, the best first, with its scores."""
        rows = []
        for score in self.ranked():
            content = score.to_dict()
            row = {"model": score.model, "method": content["method"]}
            row["parameters"] = len(score.parameters)
            for name in ("log_likelihood", "held_out_log_loss", "held_out_accuracy"):
                row[name] = content[name]
            if score.forecasts is not None:
                row["forecast_error"] = score.forecast_error
            rows.append(row)
        return pd.DataFrame(rows)

    def estimates(self) -> pd.DataFrame:
        """A row for each model and parameter, with its standard error and 95% interval."""
        rows = []
        for score in self:
            quantile = stdtrit(score.people.units - 1, 0.975)
            for name, error in score.standard_errors.items():
                value, bounds = score.parameters[name], score.people.model.parameters[name]
                ends = value - quantile * error, value + quantile * error
                low, high = np.clip(ends, bounds.low, bounds.high)
                rows.append((score.model, name, value, error, low, high))
        columns = ["model", "parameter", "estimate", "standard_error", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    def comparisons(self) -> pd.DataFrame:
        """For each two models, by how much the `better` one's held-out log loss is lower.

        `p` is from a paired t test by independent unit, and `p_holm` is Holm-adjusted.
        """
        rows = []
        if self.folds:
            for better, worse in combinations(self.ranked(), 2):
                gains = _held_out_losses(worse) - _held_out_losses(better)
                test = asdict(clustered_mean(gains, self.folds.test_units, self.folds.independent))
                rows.append({"better": better.model, "worse": worse.model} | test)
        columns = ["better", "worse", "mean", "standard_error", "low", "high", "p"]
        table = pd.DataFrame(rows, columns=columns).rename(columns={"mean": "difference"})
        ordered = table["p"].astype(float).dropna().sort_values()
        holm = (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1)
        return table.assign(p_holm=holm)

    def subject_table(self) -> pd.DataFrame:
        """Each subject's own parameters, with a row for each model and subject."""
        fits = {score.model: score.by_subject.parameters for score in self if score.by_subject}
        if not fits:
            raise PdlabError("No subject was fitted apart. Ask for it with by_subject=True.")
        return pd.concat(fits, names=["model", None]).reset_index("model").reset_index(drop=True)

    def calibration(self) -> pd.DataFrame:
        """For each model and range of chances, the mean `predicted` and `observed` share of C."""
        parts = []
        for score in self.ranked():
            chances = _best_guess(score)
            table = pd.DataFrame({"predicted": chances, "observed": score.cooperated})
            bins = table.groupby(np.digitize(chances, _BINS))
            parts.append(bins.mean().assign(choices=bins.size(), model=score.model))
        return pd.concat(parts, ignore_index=True)[["model", "predicted", "observed", "choices"]]

    def paths(self, forecasts: bool = False) -> pd.DataFrame:
        """The share of C by group and supergame: `observed`, and a column for each model.

        Args:
            forecasts: Give what the models expect without seeing any real choice, in place of
                what they expect of each choice given its history.
        """
        table = self.rows[["group", "supergame"]].assign(observed=self.rows["cooperates"])
        for score in self.ranked():
            table[score.model] = score.forecasts if forecasts else _best_guess(score)
        return table.groupby(["group", "supergame"]).mean().reset_index()

    def to_dict(self) -> dict[str, Any]:
        """The JSON of ``pdlab predict``."""
        return {
            "choices": len(self.rows),
            "units": self.units,
            "held_out": self.folds.description if self.folds else None,
            "models": [score.to_dict() for score in self],
            "comparisons": self.comparisons().to_dict("records"),
        }

    def description(self) -> str:
        """Sentences on how the models were fitted and scored."""
        how = "by maximum likelihood, choice by choice"
        if any(score.people.method == "paths" for score in self):
            how = "by simulation, to each group's path of cooperation"
        text = f"The models were fitted {how}, on {len(self.rows):,} choices in {self.units}."
        if not self.folds:
            return f"{text} Nothing was held out."
        return f"{text} Held-out scores are from refits that leave out {self.folds.description}."

    def summaries(self) -> dict[str, tuple[str, pd.DataFrame]]:
        """The tables for people to read, by name, each after its caption."""
        tables = {"scores": (self.description(), printing.scores(self.table()))}
        if self.folds and len(self.models) > 1:
            caption = printing.COMPARISONS.format(self.folds.test_description)
            tables["comparisons"] = caption, printing.comparisons(self.comparisons())
        own = {score.model: score.by_subject for score in self if score.by_subject}
        if own:
            tables["by-subject"] = printing.BY_SUBJECT, printing.by_subject(own)
        undetermined = [(score.model, name) for score in self for name in score.undetermined]
        if len(estimates := self.estimates()):
            caption = printing.ESTIMATES.format(self.units)
            if self.models[0].people.units < 2:
                caption = printing.ESTIMATES_OF_ONE_UNIT
            tables["estimates"] = caption, printing.estimates(estimates, undetermined)
        return tables

    def plot_calibration(self) -> "Figure":
        """Draw `calibration`, with a panel for each model."""
        from analysis.people.figures import calibration

        return calibration(self.calibration())

    def plot_paths(self, forecasts: bool = False) -> "Figure":
        """Draw `paths`, with a panel for each group.

        Args:
            forecasts: As for `paths`.
        """
        from analysis.people.figures import paths

        return paths(self.paths(forecasts))

    def __str__(self) -> str:
        parts = (
            f"{fill(words, 100)}\n\n{to_text(table)}" for words, table in self.summaries().values()
        )
        return "\n\n".join(parts)

    __repr__ = __str__


def _held_out_losses(score: ModelScore) -> Floats:
    return log_losses(_best_guess(score), score.cooperated)


def _best_guess(score: ModelScore) -> Floats:
    """The held-out chances, or the fitted ones if nothing was held out."""
    return score.chances if score.held_out_chances is None else score.held_out_chances

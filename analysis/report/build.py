"""The report's sections, in order."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial

from analysis.document import Document
from analysis.readers import Checked, Source
from analysis.report import curves, estimates, inference, levels, methods
from analysis.sfem.estimate import Strategies, sfem
from analysis.statistics.choices import scored_choices
from pd_game.catalogue import strategy_set
from pd_game.errors import PdlabWarning

_TITLE = "Cooperation in the repeated prisoner's dilemma"
_GROUP = "report_group"


def report(
    decisions: Source,
    strategies: Strategies = "df2011",
    *,
    by: str | Sequence[str] | None = None,
    window: str | None = None,
    cluster: str | None = None,
    bootstrap: int = 1000,
    seed: int | None = None,
    with_bots: bool = False,
    with_stand_ins: bool = False,
    title: str | None = None,
    subtitle: str = "",
    progress: Callable[[float, float], None] | None = None,
) -> Document:
    """Cooperation, tests, regressions and strategy estimates as one page; see its `save`.

    `strategies` is as for `sfem`, and `bootstrap` the number of draws for their intervals (0 for
    none). The arguments that choose groups, choices and units are as for `cooperation`.
    """

    def advance(half: int, done: float, total: float) -> None:
        if progress:
            progress(half + done / total, 2)

    candidates = strategy_set(strategies)
    choices = scored_choices(decisions, by, window, cluster, with_bots, with_stand_ins)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PdlabWarning)
        fit = sfem(
            Checked(choices.decisions.assign(**{_GROUP: choices.all_rows["group"]})),
            candidates,
            by=_GROUP,
            window=window,
            with_bots=with_bots,
            with_stand_ins=with_stand_ins,
        )
        if bootstrap:
            fit = fit.bootstrap(bootstrap, cluster=cluster, seed=seed, progress=partial(advance, 0))
    for warning in caught:
        warnings.warn(warning.message, stacklevel=2)
    cautions = [str(one.message) for one in caught if one.category is PdlabWarning]

    page = Document(title or _TITLE, subtitle)
    sections = [
        partial(levels.add_summary, page, choices),
        partial(levels.add_games, page, choices),
        partial(curves.add_learning, page, choices),
        partial(curves.add_rounds, page, choices),
        partial(inference.add_tests, page, choices),
        partial(inference.add_regressions, page, choices),
        partial(
            estimates.add_strategies, page, fit, list(choices.groups.index), candidates, cautions
        ),
        partial(methods.add_methods, page, choices, fit),
    ]
    for done, add in enumerate(sections, 1):
        add()
        advance(1, done, len(sections))
    return page

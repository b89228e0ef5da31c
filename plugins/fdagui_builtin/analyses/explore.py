"""Explore: functional PCA, what its components follow, and the unusual curves."""

import numpy as np

from fdagui.plugin import (
    Analysis,
    Context,
    Dataset,
    InputError,
    Prepared,
    Result,
    Target,
    counted,
    fields,
    option,
)
from fdagui_builtin.analyses import outliers
from fdagui_builtin.analyses.associations import ROW_ORDER
from fdagui_builtin.analyses.exploration import Components, Exploration
from fdagui_builtin.analyses.explore_views import later_views
from fdagui_builtin.analyses.telling import (
    enough_curves,
    joined,
    opening,
    percent,
    preparation_cautions,
)
from fdagui_builtin.numerics.principal import principal_components
from fdagui_builtin.representations.unusual import usual_size
from fdagui_builtin.sources import RAMSAY

HUBERT = (
    "Hubert, M., Rousseeuw, P. J. and Vanden Branden, K. (2005). ROBPCA: a new approach to robust "
    "principal component analysis. Technometrics 47, 64–79."
)
FEWEST_SHOWN = 3
FEWEST_FOR_LIMITS = 8


class Explore(Analysis):
    """Shows the main ways in which the curves differ, and which curves are unusual.

    This is functional principal component analysis (PCA). It needs no labels. Where the data have
    columns, it says which of them each component follows, so a batch effect shows at once.
    """

    id = "explore"
    title = "Explore the curves"
    action = "Explore"
    citation = RAMSAY

    steps: str = fields.steps()
    components: int | None = option(
        None, ge=1, le=100, help="How many components; enough for 99% of the variation if left out"
    )

    @classmethod
    def suitability(cls, data: Dataset, target: Target | None) -> float:
        return 0.8 if target is None else 0.4

    def run(self, data: Dataset, context: Context, /) -> Result:
        rows = enough_curves(context, 3)
        context.monitor.expect(3)
        prepared = context.prepare(self.steps)
        context.monitor.advance(1, "Finding the components")
        found = self._components(prepared, context)
        exploration = Exploration(data, prepared, found)
        flags = np.isin(np.arange(len(rows)), exploration.unusual)
        curves = [
            {"id": data.ids[row], "scores": scores, "unusual": flag}
            for row, scores, flag in zip(rows, found.scores.tolist(), flags.tolist(), strict=True)
        ]
        scores = np.full((len(found.explained), len(data)), np.nan)
        marks = np.full(len(data), "", dtype="U3")
        scores[:, rows], marks[rows] = found.scores.T, np.where(flags, "yes", "no")
        held = f"{counted(len(scores), 'component holds', 'components hold')} "
        held += percent(found.explained.sum())
        odd = f"; {counted(int(flags.sum()), 'curve is', 'curves are')} unusual" * bool(flags.any())
        views, further = later_views(exploration)
        text, references = opening(prepared, [RAMSAY, HUBERT][: 1 + bool(found.distances)])
        return Result(
            data,
            f"{held}{odd}",
            _verdict(exploration),
            views,
            further,
            summary={"explained": found.explained.tolist(), "curves": curves},
            cautions=preparation_cautions(context),
            methods_text=f"{text} {_methods(exploration)}",
            references=references,
            brief=held,
            description=prepared.description,
            columns={**{f"PC{k}": row for k, row in enumerate(scores, 1)}, "unusual": marks},
            details=found,
        )

    def _components(self, prepared: Prepared, context: Context) -> Components:
        features, count = prepared.features, len(prepared.rows)
        most = max(self.components or 0, outliers.SEARCHED)
        model = principal_components(features, most, check=context.check)
        if model.total == 0:
            raise InputError("These curves are all the same, so there is nothing to explore.")
        usual = min(usual_size(model, count, 0.99, outliers.NOISE_MARGIN), outliers.MOST_COMPONENTS)
        size = min(self.components or max(usual, FEWEST_SHOWN), len(model.variances))
        if size < (self.components or 0):
            context.note("capped", f"These curves have only {counted(size, 'component')}.")
        scores, distances = model.scores(features), None
        context.monitor.advance(1, "Looking for unusual curves")
        if count >= FEWEST_FOR_LIMITS:
            distances = outliers.distances(
                features, scores, context.samples(), self.components, context.check
            )
        scores = scores[:, :size]
        slopes = scores.T @ prepared.curves.flat / (scores**2).sum(axis=0)[:, None]
        slopes -= np.outer(
            scores.sum(axis=0) / (scores**2).sum(axis=0), prepared.curves.flat.mean(0)
        )
        loadings = slopes.reshape(size, prepared.curves.channels, -1)
        return Components(model.variances[:size] / model.total, scores, loadings, distances)


def _verdict(exploration: Exploration) -> str:
    explained, data = exploration.found.explained, exploration.data
    sentences = [f"The first component holds {percent(explained[0])} of the variation"]
    if len(explained) > 1:
        sentences[0] += f", and the first {len(explained)} hold {percent(explained.sum())}"
    followers: dict[str, tuple[float, int]] = {}
    for component in range(len(explained)):
        for name, share in exploration.followed(component)[:2]:
            # Each column is named once, at its first component, unless a later one is far closer.
            if share > 1.5 * followers.get(name, (0, 0))[0]:
                followers[name] = share, component
    for component in sorted({component for _, component in followers.values()})[:3]:
        named = [
            f"{f'the {name}' if name == ROW_ORDER else repr(name)} ({percent(share)} of it)"
            for name, (share, own) in followers.items()
            if own == component
        ]
        sentences.append(f"Component {component + 1} follows {joined(named)}")
    if exploration.columns and not followers:
        sentences.append("No component clearly follows any column")
    if unusual := exploration.unusual:
        verb = "is" if len(unusual) == 1 else "are"
        names = data.named(exploration.prepared.rows[unusual], 5)
        sentences.append(f"{counted(len(unusual), 'curve')} {verb} unusual: {names}")
    elif exploration.found.distances:
        sentences.append("No curve is unusual")
    else:
        sentences.append("There are too few curves to tell which are unusual")
    return ". ".join(sentences) + "."


def _methods(exploration: Exploration) -> str:
    found, prepared = exploration.found, exploration.prepared
    what = "Principal components of the resulting features were found"
    if not prepared.feature_names:
        scaled = ", channels scaled to equal variance" * (prepared.curves.channels > 1)
        what = f"Functional principal components were found, with trapezoid weights{scaled}"
    text = (
        f"{what} [1]. {counted(len(found.explained), 'component')} held "
        f"{percent(found.explained.sum())} of the variance. Scores were related to each annotation "
        "by the adjusted R² of a regression or a one-way analysis of variance."
    )
    if not found.distances:
        return text
    return (
        f"{text} Unusual curves were found by Hotelling's T² and the residual distance from a "
        f"model of {counted(len(found.distances.model.variances), 'component')}, fitted to "
        "the core that the minimum covariance determinant gave, and then reweighted [2]. Distances "
        f"were cross-validated in {outliers.FOLDS} folds. Each limit came from a robust normal fit "
        "to the distances' fourth roots, at a level of "
        f"{outliers.FALSE_ALARM:.1%} for all curves together."
    )

"""Find groups: Ward's hierarchy and k-means, with the number chosen and the groups tested."""

from typing import Literal

import numpy as np

from fdagui.plugin import (
    Analysis,
    Caution,
    Context,
    Dataset,
    InputError,
    Later,
    Result,
    Target,
    counted,
    fields,
    option,
)
from fdagui_builtin.analyses import cluster_views
from fdagui_builtin.analyses.cluster_views import STABLE
from fdagui_builtin.analyses.grouping import MOST_IN_TESTS, MOST_IN_TREE, Grouping, find_groups
from fdagui_builtin.analyses.support import LEVEL, MOST_GROUPS, RESAMPLES
from fdagui_builtin.analyses.telling import enough_curves, joined, opening, preparation_cautions
from fdagui_builtin.numerics.principal import principal_components

WARD = (
    "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. Journal of the "
    "American Statistical Association 58, 236–244."
)
ROUSSEEUW = (
    "Rousseeuw, P. J. (1987). Silhouettes: a graphical aid to the interpretation and validation of "
    "cluster analysis. Journal of Computational and Applied Mathematics 20, 53–65."
)
HENNIG = (
    "Hennig, C. (2007). Cluster-wise assessment of cluster stability. Computational Statistics and "
    "Data Analysis 52, 258–271."
)
COMPONENTS = 30
APART = 0.35
"""The silhouette from which groups are said to stand apart."""


class Cluster(Analysis):
    """Sorts the curves into groups of similar ones, or says that there are none.

    It needs no labels. It chooses the number of groups, and says how well each one survives
    resampling. The groups can be added to the data as a column.
    """

    id = "cluster"
    title = "Find groups"
    action = "Find groups"
    citation = WARD

    steps: str = fields.steps()
    clusters: int | None = option(
        None,
        ge=1,
        le=100,
        help="How many groups; chosen from the data if left out",
        caption="Groups",
    )
    method: Literal["kmeans", "hierarchical"] = option(
        "kmeans", place="more", help="k-means started from Ward's hierarchy, or the hierarchy alone"
    )

    @classmethod
    def suitability(cls, data: Dataset, target: Target | None) -> float:
        return 0.6 if target is None and len(data) >= 10 else 0.2

    def run(self, data: Dataset, context: Context, /) -> Result:
        rows = enough_curves(context, 4)
        context.monitor.expect(4)
        prepared = context.prepare(self.steps)
        context.monitor.advance(1, "Measuring the distances")
        model = principal_components(prepared.features, COMPONENTS, check=context.check)
        if model.total == 0:
            raise InputError("These curves are all the same, so they have no groups.")
        scores = model.scores(prepared.features)
        design = context.design()
        found = find_groups(scores, design.samples, self.clusters, self.method == "kmeans", context)
        labels, count = found.labels + 1, len(found.stability)
        column = np.full(len(data), "", dtype="U9")
        column[rows] = np.array(found.names)[found.labels]
        cautions = preparation_cautions(context)
        if len(found.strays):
            names = data.named(rows[found.strays])
            text = f"Far from the rest, yet too few to be a group, and so given no say: {names}."
            cautions.append(Caution(code="strays", text=text))
        if count > 1 and (few := design.marked_samples.max() + 1) <= min(
            MOST_GROUPS, len(rows) / 2
        ):
            text = (
                f"The curves come from only {few} samples or sets ({design.members or 'copies'}), "
                "so the groups may only show which of those happen to be alike."
            )
            cautions.append(Caution(code="too_few_samples", text=text))
        text, references = opening(prepared, [WARD, ROUSSEEUW, HENNIG])
        text += " " + self._methods(found, float(model.variances.sum() / model.total))
        curves = zip(rows, labels.tolist(), strict=True)
        return Result(
            data,
            _headline(found),
            self._verdict(found, cluster_views.best_match(data, rows, found)),
            Later(lambda _: cluster_views.summary(data, prepared, found)),
            Later(lambda _: cluster_views.further(data, prepared, found)),
            summary={
                "clusters": count,
                "p_value": found.support.p_value,
                "stability": found.stability.tolist(),
                "curves": [{"id": data.ids[row], "cluster": label} for row, label in curves],
            },
            cautions=cautions,
            methods_text=text,
            references=references,
            description=prepared.description,
            columns={"cluster": column} if count > 1 else {},
            details=found,
        )

    def _verdict(self, found: Grouping, match: tuple[str, float] | None) -> str:
        count, supported = len(found.stability), found.support.groups
        if count == 1 and supported == 1:
            return (
                "There is no clear evidence of groups: one cloud with the same spread could divide "
                f"as cleanly as these curves (p = {found.support.p_value:.2g})."
            )
        sizes = joined([f"{size:,}" for size in np.bincount(found.labels)])
        text = f"The curves fall into {counted(count, 'group')}, of {sizes}."
        if supported != count:
            best = f"{supported} groups" if supported > 1 else "no groups at all"
            text = f"The curves were cut into {counted(count, 'group')} as asked, of {sizes}. "
            text += f"The data themselves point to {best}."
        if count == 1:
            return text
        if found.silhouette < APART:
            text += " The groups touch or overlap, so they may be slices of a gradual change."
        shaky = [str(k + 1) for k in np.flatnonzero(~(found.stability >= STABLE))]
        if not shaky:
            text += " Each is found again when the curves are resampled."
        elif len(shaky) == count:
            text += " None is found reliably when the curves are resampled."
        else:
            which = f"Group {shaky[0]} is" if len(shaky) == 1 else f"Groups {joined(shaky)} are"
            text += f" {which} not found reliably when the curves are resampled."
        if match:
            text += f" The groups {'match' if match[1] > 0.9 else 'partly follow'} '{match[0]}'."
        return text

    def _methods(self, found: Grouping, share: float) -> str:
        refined = ", and the groups were refined by k-means" * (self.method == "kmeans")
        chosen = "The number of groups was set in advance. The evidence for groups came"
        if not self.clusters:
            chosen = "The number of groups, and whether there were any, were chosen"
        text = (
            f"Curves were clustered by Ward's method [1] on their first {found.scores.shape[1]} "
            f"principal component scores ({share:.1%} of the variance){refined}. {chosen} from how "
            f"far the mean silhouette [2] of 2 to {len(found.support.silhouettes) + 1} groups "
            f"exceeded that of {len(found.support.clouds)} Gaussian samples with the same "
            f"covariance, at a level of {LEVEL:.0%}."
        )
        if found.adapted:
            text += (
                f" The groups proved to be stretched alike, so only {found.adapted} scores were "
                "used, whitened by the scatter of the nearest fifth of all pairs of curves."
            )
        if len(found.stability) > 1:
            text += (
                " A group's stability is its mean Jaccard overlap with the closest group in "
                f"{RESAMPLES} bootstrap resamples [3]."
            )
        if len(found.labels) > MOST_IN_TESTS:
            text += f" These tests used a random {MOST_IN_TESTS} of the curves."
        if len(found.labels) > MOST_IN_TREE:
            text += f" The hierarchy used {MOST_IN_TREE:,}; the rest joined the nearest mean."
        return text


def _headline(found: Grouping) -> str:
    if (count := len(found.stability)) == 1:
        return "No groups" if found.support.groups == 1 else "1 group"
    if found.support.groups == 1:
        return f"{count} groups, with no evidence for them"
    kind = "distinct" if (found.stability >= STABLE).all() else "loose"
    return f"{count} {kind if found.silhouette >= APART else 'overlapping'} groups"

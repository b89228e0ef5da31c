"""Find groups: Ward's hierarchy and k-means, with the number chosen and the groups tested."""

from typing import Literal

import numpy as np

from fdagui.plugin import (
    Analysis,
    Array,
    Caution,
    Context,
    Dataset,
    Indices,
    InputError,
    Later,
    Result,
    Target,
    counted,
    fields,
    option,
)
from fdagui_builtin.analyses import cluster_views, partitions
from fdagui_builtin.analyses.averages import group_means, renumbered
from fdagui_builtin.analyses.cluster_views import STABLE, Grouping
from fdagui_builtin.analyses.telling import enough_curves, joined, opening, preparation_cautions
from fdagui_builtin.numerics.blocks import spread_rows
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
# A hierarchy costs the square of its curves, and the tests build dozens.
MOST_IN_TREE, MOST_IN_TESTS = 2000, 400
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
        found = self._grouping(model.scores(prepared.features), context)
        labels, count = found.labels + 1, len(found.stability)
        column = np.full(len(data), "", dtype="U9")
        column[rows] = np.array(found.names)[found.labels]
        cautions = preparation_cautions(context)
        if len(found.strays):
            names = data.named(rows[found.strays])
            text = f"Far from all the others, and only put with the nearest group: {names}."
            cautions.append(Caution(code="strays", text=text))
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

    def _grouping(self, points: Array, context: Context) -> Grouping:
        rng, refine, check = context.rng(), self.method == "kmeans", context.check
        samples = context.samples()
        # A few large "samples" may be the very groups that are sought.
        if samples.max() < partitions.MOST_GROUPS:
            samples = np.arange(len(points))
        leaves = spread_rows(len(points), MOST_IN_TREE)
        strays = leaves[partitions.strays(points[leaves])]
        leaves = np.setdiff1d(leaves, strays)
        tested = leaves[spread_rows(len(leaves), MOST_IN_TESTS)]
        context.monitor.advance(1, "Comparing with clouds that have no groups")
        support = partitions.support(
            points[tested], renumbered(samples[tested]), refine, rng, check
        )
        count, distinct = self.clusters or support.groups, len(np.unique(points[leaves, 0]))
        if self.clusters and count > distinct:
            raise InputError(f"{counted(distinct, 'distinct curve')} cannot form {count} groups.")
        tree = partitions.Tree.of(points[leaves])
        own = tree.cut(min(count, distinct), refine)
        labels = partitions.nearest(points, group_means(points[leaves], own))
        labels[leaves] = own
        if refine and len(leaves) + len(strays) < len(points):
            kept = np.setdiff1d(np.arange(len(points)), strays)
            labels[kept] = partitions.k_means(points[kept], labels[kept])
        labels = _largest_first(labels)
        context.monitor.advance(1, "Resampling")
        stability: Array = np.ones(1)
        silhouettes: Array = np.zeros(1)
        if labels.max() > 0:
            # However small a group is, the tests must see it.
            tested = np.union1d(tested, leaves[np.unique(labels[leaves], return_index=True)[1]])
            stability = partitions.stability(
                points[tested], labels[tested], renumbered(samples[tested]), refine, rng, check
            )
            each = tree.silhouettes([labels[leaves]])
            silhouettes = group_means(each.T, labels[leaves])[:, 0]
        return Grouping(
            labels, stability, silhouettes, support, points, tree.merges, leaves, strays
        )

    def _verdict(self, found: Grouping, match: tuple[str, float] | None) -> str:
        count, supported = len(found.stability), found.support.groups
        if count == 1 and supported == 1:
            return (
                "There is no evidence of groups: the curves divide no more cleanly than one cloud "
                f"with the same spread would (p = {found.support.p_value:.2g})."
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
            f"covariance, at a level of {partitions.LEVEL:.0%}."
        )
        if len(found.stability) > 1:
            text += (
                " A group's stability is its mean Jaccard overlap with the closest group in "
                f"{partitions.RESAMPLES} bootstrap resamples [3]."
            )
        if len(found.labels) > MOST_IN_TESTS:
            text += f" These tests used a random {MOST_IN_TESTS} of the curves."
        if len(found.labels) > MOST_IN_TREE:
            text += f" The hierarchy used {MOST_IN_TREE:,}; the rest joined the nearest mean."
        return text


def _largest_first(labels: Indices) -> Indices:
    _, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.lexsort((firsts, -sizes)).argsort()[labels]


def _headline(found: Grouping) -> str:
    if (count := len(found.stability)) == 1:
        return "No groups" if found.support.groups == 1 else "1 group"
    if found.support.groups == 1:
        return f"{count} groups, with no evidence for them"
    kind = "distinct" if (found.stability >= STABLE).all() else "loose"
    return f"{count} {kind if found.silhouette >= APART else 'overlapping'} groups"

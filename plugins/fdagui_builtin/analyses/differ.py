"""Where do groups differ? A permutation test along the curve."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from fdagui.plugin import (
    Analysis,
    Caution,
    Context,
    Curves,
    Dataset,
    InputError,
    Later,
    Mask,
    Prepared,
    Result,
    Target,
    counted,
    fields,
    option,
)
from fdagui_builtin.analyses import differ_views
from fdagui_builtin.analyses.comparison import Variances, comparison
from fdagui_builtin.analyses.differences import Differences, p_text
from fdagui_builtin.analyses.permutation import WelchTest, permutation_test
from fdagui_builtin.analyses.telling import joined, opening, preparation_cautions

NICHOLS = (
    "Nichols, T. E. and Holmes, A. P. (2002). Nonparametric permutation tests for functional "
    "neuroimaging: a primer with examples. Human Brain Mapping 15, 1–25."
)


class Differ(Analysis):
    """Tests where along the curve groups differ, or where it follows a number.

    The chance of any false region, over all points and channels, is held at 5%. Replicates are
    averaged and whole samples are permuted. Where each subject was measured under several
    conditions, the test is paired.
    """

    id = "differ"
    title = "Where do groups differ?"
    action = "Test"
    citation = NICHOLS
    example: ClassVar[dict[str, Any]] = {"permutations": 199}

    by: str = fields.column(
        help="The groups to compare, or a number that the curves may follow", caption="Compare"
    )
    steps: str = fields.steps()
    group: str | None = option(
        None,
        place="shared",
        help="The column that marks one subject or sample, or none; measured if left out",
    )
    permutations: int = option(
        10_000, ge=19, le=1_000_000, place="more", help="How many; all, where there are no more"
    )
    alpha: float = option(0.05, gt=0, le=0.5, place="more", help="The chance of any false region")
    variances: Variances = option(
        "auto",
        place="more",
        help="Whether groups share one variance; auto drops that where it misleads",
    )

    @classmethod
    def suitability(cls, data: Dataset, target: Target | None) -> float:
        return 0.0 if target is None else 0.5 if target.classes else 0.3

    def run(self, data: Dataset, context: Context, /) -> Result:
        rows, target = context.target(self.by)
        if self.group and self.group.casefold() == self.by.casefold():
            raise InputError(
                f"'{self.by}' cannot be both what is compared and what marks a sample."
            )
        # Steps get no target: one that had seen the labels would make its own differences.
        prepared = context.prepare(self.steps, rows)
        samples = context.samples(rows, target, self.group)
        curves, cautions = _tested_curves(prepared), preparation_cautions(context)
        if not (seen := _measured(data, prepared, curves, target)).all():
            curves = _only(curves, seen, target)
            span = curves.axes.between(*curves.span)
            text = f"Only {span} was tested: elsewhere, a group has too few measurements."
            cautions.append(Caution(code="range_tested", text=text))
        compared = comparison(curves.flat, target, samples, None, self.variances)
        context.monitor.expect(1)
        outcome = permutation_test(
            compared.test,
            self.permutations,
            self.alpha,
            context.rng(),
            lambda share: context.monitor.advance(share, "Permuting"),
        )
        found = Differences(
            curves, prepared.feature_names, target, samples, None, compared, outcome, self.alpha
        )
        cautions += _cautions(found, data, prepared)
        text, references = opening(prepared, [NICHOLS])
        seed, permutations = context.seed, self.permutations
        return Result(
            data,
            _headline(found),
            _verdict(found),
            Later(lambda _: differ_views.summary(found, seed)),
            Later(lambda monitor: differ_views.further(found, seed, permutations, monitor)),
            summary={
                "p_value": found.p_value,
                "samples": compared.samples,
                "regions": [found.as_json(region) for region in found.regions],
                "statistic": found.statistic_name,
                "threshold": found.threshold if np.isfinite(found.threshold) else None,
                "permutations": outcome.permutations,
                "paired": compared.within,
                "cautions": cautions,
            },
            cautions=cautions,
            evidence="clear" if found.regions else "unclear",
            samples=compared.samples,
            methods_text=f"{text} {_methods(found)}",
            references=references,
            title=f"Differences by {target.name}: {data.name}",
            name=f"Differences by {target.name}",
            description=prepared.description,
            details=found.details,
        )


def _tested_curves(prepared: Prepared) -> Curves:
    """Features are tested like points that have no neighbours."""
    if not (count := len(prepared.feature_names)):
        return prepared.curves
    axes = replace(prepared.curves.axes, x_name="feature", x_unit="", y_name="value", y_unit="")
    x, breaks = np.arange(1.0, count + 1), tuple(range(1, count))
    return Curves(x, prepared.features[:, None], replace(axes, channels=("",)), breaks)


def _measured(data: Dataset, prepared: Prepared, curves: Curves, target: Target) -> Mask:
    """The points that enough sparse curves of every group reach. Beyond, values are filled in."""
    given = data.curves
    if isinstance(given, Curves) or given.axes.x_label != curves.axes.x_label:
        return np.ones(len(curves.x), bool)
    starts, stops = (
        given.x[given.offsets[prepared.rows]],
        given.x[given.offsets[prepared.rows + 1] - 1],
    )
    margin = 1e-9 * np.ptp(curves.x)
    reach = (starts[:, None] <= curves.x + margin) & (curves.x - margin <= stops[:, None])
    members = target.matrix if target.classes else np.ones((len(target), 1))
    enough = members.T @ reach >= np.minimum(members.sum(axis=0), 3)[:, None]
    # Curves of a single visit each reach nowhere, yet together they say much.
    return np.asarray(enough.all(axis=0) | (np.mean(starts == stops) > 0.5))


def _only(curves: Curves, kept: Mask, target: Target) -> Curves:
    if not kept.any():
        raise InputError(f"The groups of '{target.name}' were not measured over any shared range.")
    stretch = np.cumsum(~kept | np.isin(np.arange(len(kept)), curves.breaks))[kept]
    breaks = tuple((np.flatnonzero(np.diff(stretch)) + 1).tolist())
    return Curves(curves.x[kept], curves.values[..., kept], curves.axes, breaks)


def _cautions(found: Differences, data: Dataset, prepared: Prepared) -> list[Caution]:
    compared, name, cautions = found.compared, found.target.name, []
    if len(left := np.delete(prepared.rows, compared.used)):
        why = "only one value" if compared.within else "several values"
        text = f"Left out, as their sample has {why} of '{name}': {data.named(left)}."
        cautions.append(Caution(code="left_out", text=text))
    if found.samples.max() == 0:
        text = "All curves are of one subject, so the answer holds for that subject alone."
        cautions.append(Caution(code="one_sample", text=text))
    if found.outcome.least_p > found.alpha:
        text = (
            f"With {counted(compared.samples, 'independent sample')}, no difference however large "
            f"could reach a p-value below {found.outcome.least_p:.2g}."
        )
        cautions.append(Caution(code="too_few_samples", text=text))
    return cautions


def _headline(found: Differences) -> str:
    if not found.regions:
        few = found.outcome.least_p > found.alpha
        return (
            "Too few samples to tell" if few else f"No clear difference ({p_text(found.p_value)})"
        )
    verb = "Differs" if found.target.classes else f"Follows {found.target.name}"
    if len(found.regions) == 1:
        return f"{verb} at {found.place(found.regions[0])} ({p_text(found.p_value)})"
    return f"{verb} in {len(found.regions)} regions ({p_text(found.p_value)})"


def _verdict(found: Differences) -> str:
    compared, name = found.compared, found.target.name
    basis = counted(compared.samples, "independent sample")
    basis += ", each compared with itself" * compared.within
    relation = f"differ by '{name}'" if found.target.classes else f"change with '{name}'"
    if not found.regions:
        return (
            f"There is no clear evidence that the curves {relation} anywhere "
            f"({p_text(found.p_value)}; {basis}). That does not show that they are the same."
        )
    largest = sorted(found.regions, key=lambda region: -found.outcome.f[region.peak])
    places = [found.place(region) for region in found.regions if region in largest[:3]]
    if len(largest) > 3:
        places.append(counted(len(largest) - 3, "other region"))
    return (
        f"The curves {relation} at {joined(places)} ({p_text(found.p_value)}; {basis}). The "
        f"evidence is strongest at {found.point(largest[0].peak)}, where "
        f"{found.effect_text(largest[0].peak)}."
    )


def _methods(found: Differences) -> str:
    compared, outcome, target = found.compared, found.outcome, found.target
    test, two = compared.test, len(compared.test.target.classes) == 2
    if not target.classes:
        model = (
            "the t statistic of the samples' own slopes" if compared.within else "a regression t"
        )
    elif compared.within:
        model = "a paired t statistic" if two else "a repeated-measures F statistic"
    elif isinstance(test, WelchTest):
        model = f"Welch's {found.statistic_name} statistic"
    else:
        model = "a two-sample t statistic" if two else "a one-way F statistic"
    averaged = ""
    if len(compared.used) > len(test.values) and (target.classes or not compared.within):
        each = "sample and condition" if compared.within else "sample"
        averaged = f"Replicates were averaged for each {each}. "
    how = "within" if compared.within else "between"
    batches = ", within their batches" * bool(test.blocks[-1] and not compared.within)
    which = f"all {outcome.permutations:,}" if outcome.exact else f"{outcome.permutations:,} random"
    threshold = ""
    if np.isfinite(found.threshold):
        name = "|t|" if found.statistic_name == "t" else "F"
        threshold = f", which gave a threshold of {name} = {found.threshold:.3g}"
    return (
        f"{averaged}The effect of '{target.name}' was tested at every point by {model}. The "
        f"family-wise error over all points and channels was held at {100 * found.alpha:g}% by the "
        f"distribution of the largest statistic in {which} permutations of the labels {how} the "
        f"{compared.samples:,} independent samples{batches} [1]{threshold}. A region's "
        "p-value is the corrected one of its peak. Simultaneous bands for the means came from "
        "flipping the signs of the residuals 1,000 times."
    )

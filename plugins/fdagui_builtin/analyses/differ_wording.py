"""A test along the curve, in words."""

import numpy as np

from fdagui.plugin import Caution, Dataset, Prepared, counted
from fdagui_builtin.analyses.differences import Differences, p_text
from fdagui_builtin.analyses.permutation import WelchTest
from fdagui_builtin.analyses.telling import joined


def cautions(found: Differences, data: Dataset, prepared: Prepared) -> list[Caution]:
    compared, name, listed = found.compared, found.target.name, []
    if len(left := np.delete(prepared.rows, compared.used)):
        text = f"Left out, as their sample has only one value of '{name}': {data.named(left)}."
        listed.append(Caution(code="left_out", text=text))
    if found.samples.max() == 0:
        text = "All curves are of one subject, so the answer holds for that subject alone."
        listed.append(Caution(code="one_sample", text=text))
    if found.outcome.least_p > found.alpha:
        text = (
            f"With {counted(compared.samples, 'independent sample')}, no difference however large "
            f"could reach a p-value below {found.outcome.least_p:.2g}."
        )
        listed.append(Caution(code="too_few_samples", text=text))
    return listed


def headline(found: Differences) -> str:
    if not found.regions:
        few = found.outcome.least_p > found.alpha
        return (
            "Too few samples to tell" if few else f"No clear difference ({p_text(found.p_value)})"
        )
    verb = "Differs" if found.target.classes else f"Follows {found.target.name}"
    if len(found.regions) == 1:
        return f"{verb} at {found.place(found.regions[0])} ({p_text(found.p_value)})"
    return f"{verb} in {len(found.regions)} regions ({p_text(found.p_value)})"


def verdict(found: Differences) -> str:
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
    at = "in" if found.feature_names else "at"
    return (
        f"The curves {relation} {at} {joined(places)} ({p_text(found.p_value)}; {basis}). The "
        f"evidence is strongest {at} {found.point(largest[0].peak)}, where "
        f"{found.effect_text(largest[0].peak)}."
    )


def methods(found: Differences) -> str:
    compared, outcome, target = found.compared, found.outcome, found.target
    test, two = compared.test, len(compared.test.target.classes) == 2
    if not target.classes:
        model = (
            "the t statistic of the samples' own slopes" if compared.within else "a regression t"
        )
    elif compared.within:
        model = "a paired t statistic" if two else "a repeated-measures F statistic"
    elif isinstance(test, WelchTest):
        model = f"Welch's {found.statistic_name}, as the pooled statistic of equal tail probability"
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

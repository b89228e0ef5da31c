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
    Experiment,
    Indices,
    InputError,
    Later,
    Mask,
    Prepared,
    Result,
    Target,
    fields,
    option,
)
from fdagui.plugin.analysis import Doubt
from fdagui.plugin.result import Evidence
from fdagui_builtin.analyses import differ_views, differ_wording
from fdagui_builtin.analyses.averages import group_means
from fdagui_builtin.analyses.comparison import Variances, comparison
from fdagui_builtin.analyses.differences import Differences, p_text
from fdagui_builtin.analyses.permutation import permutation_test
from fdagui_builtin.analyses.telling import opening, preparation_cautions

NICHOLS = (
    "Nichols, T. E. and Holmes, A. P. (2002). Nonparametric permutation tests for functional "
    "neuroimaging: a primer with examples. Human Brain Mapping 15, 1–25."
)

_FAR = 2.0
"""In ranges of the curves that were kept."""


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
        design = context.design(rows, target, self.group)
        curves, cautions = _tested_curves(prepared), preparation_cautions(context)
        if not (seen := _measured(data, prepared, curves, target)).all():
            curves = _only(curves, seen, target)
            span = curves.axes.between(*curves.span)
            text = f"Only {span} was tested: elsewhere, a group has too few measurements."
            cautions.append(Caution(code="range_tested", text=text))
        batches, batch = design.batches or (None, "")
        found = self._test(curves, prepared, target, design.samples, batches, context)
        if batches is not None and found.regions and _are_levels_of(batches, target):
            # The effect holds even inside them, so the whole range of the number may speak.
            found = self._test(curves, prepared, target, design.samples, None, context)
        elif batch and not found.compared.within:
            text = f"'{self.by}' goes with a batch, so it was compared only among {batch}."
            cautions.append(Caution(code="batches", text=text))
        compared, outcome = found.compared, found.outcome
        cautions += differ_wording.cautions(found, data, prepared)
        if design.members:
            context.note("samples", f"Counted as one sample: {design.members}.")
        doubts = self._doubts(found, prepared, design, context)
        if design.exclusions and found.regions:
            doubts += self._with_the_excluded(design.exclusions, data, context)
        evidence: Evidence = "clear" if found.regions else "unclear"
        if doubts:
            evidence = "unclear" if any(each.confirmed for each in doubts) else "doubtful"
        for each in doubts:
            code = "confounded" if found.regions else "replicates"
            code = "excluded" if each.question.key == "excluded" else code
            cautions.append(Caution(code=code, text=each.reason if each.confirmed else each.asking))
        text, references = opening(prepared, [NICHOLS])
        seed, permutations = context.seed, self.permutations
        return Result(
            data,
            differ_wording.headline(found) + ", but see the caution" * bool(doubts),
            " ".join([differ_wording.verdict(found), *(each.reason for each in doubts)]),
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
                "evidence": evidence,
                "cautions": cautions,
            },
            cautions=cautions,
            evidence=evidence,
            question=doubts[0].question if evidence == "doubtful" else None,
            samples=compared.samples,
            methods_text=f"{text} {differ_wording.methods(found)}",
            references=references,
            title=f"Differences by {target.name}: {data.name}",
            name=f"Differences by {target.name}",
            description=prepared.description,
            details=found.details,
        )

    def _doubts(
        self, found: Differences, prepared: Prepared, design: Experiment, context: Context
    ) -> list[Doubt]:
        """What the answer hangs on."""
        curves, target = found.curves, found.target
        if not found.regions:
            if not design.inferred:
                return []
            marked = self._test(curves, prepared, target, design.marked_samples, None, context)
            naive = f"If not, the curves do differ ({p_text(marked.p_value)})."
            doubt = replace(design.inferred, reason=f"{design.inferred.reason} {naive}")
            return [doubt] if marked.regions else []
        if design.drift:
            # Two things that drift go together over long stretches by chance, but not their steps.
            places, doubt = design.drift
            ranked = np.argsort(places, kind="stable")
            moves = curves.with_values(np.diff(curves.values[ranked], axis=0))
            changes = Target(target.name, np.diff(target.values[ranked]))
            if np.ptp(changes.values) > 1e-9 * np.ptp(target.values):
                each = np.arange(len(moves))
                if not self._test(moves, prepared, changes, each, None, context).regions:
                    return [*design.confounders, doubt]
        return list(design.confounders)

    def _with_the_excluded(self, doubt: Doubt, data: Dataset, context: Context) -> list[Doubt]:
        """Leaving out the curves that disagree can make a difference where there is none."""
        try:
            faulty = _unlike_the_rest(data)
            if len(faulty) == len(data.excluded):
                return []
            whole = context.analyse(self.id, replace(data, excluded=faulty), **dict(self)).summary
        except InputError:
            # They could not have been used anyway.
            return []
        text = (
            f"{doubt.reason} With those that look like the others put back, there is no clear "
            f"difference ({p_text(whole['p_value'])})."
        )
        return [] if whole["regions"] else [replace(doubt, reason=text)]

    def _test(
        self,
        curves: Curves,
        prepared: Prepared,
        target: Target,
        samples: Indices,
        batches: Indices | None,
        context: Context,
    ) -> Differences:
        compared = comparison(curves.flat, target, samples, batches, self.variances)
        context.monitor.expect(1)
        outcome = permutation_test(
            compared.test,
            self.permutations,
            self.alpha,
            context.rng(),
            lambda share: context.monitor.advance(share, "Permuting"),
        )
        names = prepared.feature_names
        return Differences(curves, names, target, samples, batches, compared, outcome, self.alpha)


def _are_levels_of(batches: Indices, target: Target) -> bool:
    """Such as slow, normal and fast, beside the speed itself."""
    if target.classes:
        return False
    left = target.values - group_means(target.matrix, batches)[batches, 0]
    return bool(left.var() < target.values.var() / 2)


def _unlike_the_rest(data: Dataset) -> tuple[int, ...]:
    """Excluded curves that are blank, or whose level or spread is far beyond the others'."""
    sizes = np.full((len(data), 2), np.inf)
    for row in range(len(data)):
        values = data.curves.curve(row)[1]
        if len(seen := values[~np.isnan(values)]):
            sizes[row] = seen.mean(), seen.std()
    kept = np.delete(sizes, data.excluded, axis=0)
    far = np.abs(sizes - kept.mean(axis=0)) > _FAR * np.ptp(kept, axis=0)
    return tuple(row for row in data.excluded if far[row].any())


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

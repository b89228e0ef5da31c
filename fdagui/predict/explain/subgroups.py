"""Held-out scores within subgroups, and for each subject."""

from dataclasses import replace

import numpy as np

from fdagui.data import Dataset, Indices, Mask
from fdagui.data.columns import is_missing, is_numeric, texts
from fdagui.plugin import Table, View
from fdagui.plugin.views import Cell
from fdagui.predict.design.groups import by_column, count, crossed, leaders, means, renumbered
from fdagui.predict.design.wording import source
from fdagui.predict.validated import ValidatedRecipe
from fdagui.predict.validation.all_scores import all_scores
from fdagui.predict.validation.class_views import score_cell
from fdagui.predict.validation.metrics import HeldOut
from fdagui.predict.validation.verdict import METRIC_NAMES

_MOST_LEVELS, _MOST_NUMBERS, _MOST_SUBJECTS = 30, 5, 500


def subgroups_of(data: Dataset, name: str, rows: Indices) -> dict[str, Mask]:
    """A column's values among these rows; for amounts, its thirds."""
    column = data.columns[name][rows]
    missing = is_missing(column)
    if is_numeric(column) and len(np.unique(column[~missing])) > _MOST_NUMBERS:
        cuts = np.quantile(column[~missing], [1 / 3, 2 / 3], method="lower")
        sides = (~missing & (np.searchsorted(cuts, column) == third) for third in range(3))
        found = {f"{column[s].min():.6g} to {column[s].max():.6g}": s for s in sides if s.any()}
    else:
        levels, sizes = np.unique(column[~missing], return_counts=True)
        levels = np.sort(levels[np.argsort(-sizes, kind="stable")[:_MOST_LEVELS]])
        found = {text: column == level for text, level in zip(texts(levels), levels, strict=True)}
        found["(other values)"] = ~missing & ~np.isin(column, levels)
    return {text: side for text, side in (found | {"(none)": missing}).items() if side.any()}


def subgroup_views(result: ValidatedRecipe) -> list[View]:
    held_out, plan = result.held_out, result.plan
    parts = {
        f"{name}: {text}": held_out[np.flatnonzero(side)]
        for name in dict.fromkeys((*plan.subgroups, *plan.covariates))
        for text, side in subgroups_of(result.labelled.data, name, held_out.rows).items()
    }
    caption = "From the same held-out predictions, with 95% intervals. Small subgroups say little."
    table = [_scored("Scores by subgroup", {"All": held_out} | parts, caption)] if parts else []
    return [*(replace(each, key="subgroups") for each in table), *_subject_views(result)]


def _scored(title: str, parts: dict[str, HeldOut], caption: str) -> Table:
    whole = next(iter(parts.values()))
    names = ["rmse", "bias"]
    if whole.truth.classes:
        rates = ["accuracy"] if whole.positive is None else ["sensitivity", "specificity"]
        names = [*rates, "auc"]
    counts = ["Curves", *([] if whole.positive is None else [whole.truth.classes[whole.positive]])]

    def row(name: str, part: HeldOut) -> tuple[Cell, ...]:
        found, sought = all_scores(part), part.truth.values == part.positive
        sizes = len(np.unique(part.rows)), len(np.unique(part.rows[sought]))
        figures = (score_cell(found, each) for each in names)
        return name, *sizes[: len(counts)], *figures

    return Table(
        title,
        ("", *counts, *(METRIC_NAMES[name] for name in names)),
        tuple(row(name, part) for name, part in parts.items()),
        caption,
        rows=tuple((part.rows,) for part in parts.values()),
    )


def _subject_views(result: ValidatedRecipe) -> list[View]:
    """Where a subject or sample has several curves."""
    held_out, design, data = result.held_out, result.design, result.labelled.data
    structure = next(iter(design.having("held_out")), None) if design else None
    if design is None or structure is None or not structure.are_replicates:
        return []
    subjects = renumbered(structure.groups[design.positions(held_out.rows)])
    if count(subjects) in (1, len(np.unique(held_out.rows))):
        return []
    first, truth = leaders(subjects), held_out.truth
    views: list[View] = []
    averaged = replace(held_out[first], outputs=means(held_out.outputs, subjects), decided=None)
    if result.final_fit.decision:
        # Each fold has its own threshold, so a subject's curves vote; a tie goes to the positive.
        votes = means(np.eye(len(truth.classes))[held_out.predicted], subjects)
        votes[:, result.final_fit.decision.positive] += 1e-9
        averaged = replace(averaged, decided=votes.argmax(axis=1))
    if constant := count(crossed(subjects, by_column(truth.values))) == count(subjects):
        how = (
            "its commonest answer (positive, in a tie)"
            if result.final_fit.decision
            else "its mean prediction"
        )
        caption = f"Subjects come from {source(structure)}. Each counts once, with {how}."
        table = _scored("Per subject", {"Curves": held_out, "Subjects": averaged}, caption)
        views.append(replace(table, header=("", "Number", *table.header[2:]), key="per_subject"))
    losses = means(held_out.losses[:, None], subjects)[:, 0]
    names = texts(data.column(structure.column if structure.kind == "column" else "id"))
    cells, links = [], []
    for subject in np.argsort(-losses, kind="stable")[:_MOST_SUBJECTS].tolist():
        links.append((rows := np.unique(held_out.rows[subjects == subject]),))
        pair = [averaged.truth.values[subject].item(), averaged.predicted[subject].item()]
        pair = [truth.classes[k] for k in pair] if truth.classes else pair
        score = 1 - losses[subject] if truth.classes else losses[subject] ** 0.5
        cells.append((names[rows[0]], len(rows), *pair * constant, float(score)))
    header = "Subject", "Curves", *("Observed", "Predicted") * constant
    measure = "Share correct" if truth.classes else "RMSE"
    caption = "The worst come first."
    each = Table("Each subject", (*header, measure), tuple(cells), caption, rows=tuple(links))
    return [*views, replace(each, key="each_subject")]

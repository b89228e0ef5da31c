"""Processed curves and features as data of their own, to look at or to save."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fdagui.data import AnyCurves, Array, Curves, Dataset, InputError, Note, counted
from fdagui.data.edits import add_columns, included
from fdagui.files import AnyPath
from fdagui.plugin import Table, Task, Transformer
from fdagui.plugin.task import Monitor
from fdagui.recipes import applying
from fdagui.recipes.defaults import usable_curves
from fdagui.report import write_table
from fdagui.storage.reading import write_clean_table


class _Output(NamedTuple):
    data: Dataset
    """The processed curves, less any that are excluded."""
    features: dict[str, Array]


def process(
    data: Dataset, steps: str, target: str | None = None, monitor: Monitor | None = None
) -> Dataset:
    """The data after recipe text with no predictor, fitted on the curves that are not excluded.

    Steps that give curves replace them, and drop the excluded ones. Steps that give features leave
    the curves as they were, and add a column for each. `target` is for steps that learn from one.
    """
    output = _output(data, steps, target, monitor)
    if not output.features:
        return output.data
    columns, rows = np.full((len(output.features), len(data)), np.nan), included(data)
    columns[:, rows] = list(output.features.values())
    added = add_columns(data, dict(zip(output.features, columns, strict=True)), steps)
    return replace(added, notes=output.data.notes)


def write_processed(
    data: Dataset,
    steps: str,
    path: AnyPath,
    target: str | None = None,
    monitor: Monitor | None = None,
) -> tuple[str, tuple[str, ...]]:
    """Curves or features with their ids and annotations. Returns what was written, and notes."""
    if not steps.strip():
        write_clean_table(data, path, monitor)
        return data.summary, data.notes
    processed, features = _output(data, steps, target, monitor)
    if not features:
        write_clean_table(processed, path, monitor)
        return processed.summary, processed.notes
    annotated = add_columns(processed, features, steps).columns
    columns = {"id": list(processed.ids)} | {n: each.tolist() for n, each in annotated.items()}
    write_table(Table("Features", tuple(columns), tuple(zip(*columns.values(), strict=True))), path)
    what = f"{counted(len(features), 'feature')} of {counted(len(processed), 'curve')}"
    return what, processed.notes


def _output(data: Dataset, steps: str, target: str | None, monitor: Monitor | None) -> _Output:
    parsed, task = applying.parse_steps(steps), Task(monitor=monitor or Monitor())
    if not len(rows := included(data)):
        raise InputError("Every curve is excluded.")
    known = None if target is None else data.target(target)[rows]
    if known is not None and not known.known.all():
        lacking = data.named(rows[~known.known])
        raise InputError(f"These curves have no value of '{known.name}': {lacking}.")
    curves = usable_curves(data, rows)
    # A measurement of each curve alone keeps the curve's own units and length.
    last = parsed[-1].method if parsed else None
    measures = (
        last and issubclass(last, Transformer) and last.per_curve and "irregular" in last.takes
    )
    if measures and parsed[-1].gives("curves") == "features":
        before = applying.process(parsed[:-1], curves, known, task)
        done = applying.process(parsed[-1:], before.curves, known, task, complete=False)
        done = done._replace(steps=before.steps + done.steps)
        step = done.steps[-1].method
        assert done.features is not None and isinstance(step, Transformer)
        short = np.flatnonzero(_falls_short(done.curves, *step.reads()))
        done.features[short] = np.nan
        if len(short):
            text = f"Left empty, as these curves do not cover the range: {data.named(rows[short])}."
            task.note(text, "not_covered")
    else:
        done = applying.process(parsed, curves, known, task)
    description = " | ".join(map(str, done.steps))
    what = "The curves were processed" if done.features is None else "Columns were computed"
    notes = [Note("processed", f"{what} by {description}."), *task.notes] if done.steps else []
    kept = data if len(rows) == len(data) else data.take(rows)
    processed = replace(kept, curves=done.curves, source=None).noting(*notes)
    columns = () if done.features is None else done.features.T
    return _Output(processed, dict(zip(done.feature_names, columns, strict=True)))


def _falls_short(curves: AnyCurves, low: float, high: float) -> Array:
    """Whether each curve lacks an end of the range that others have."""
    if isinstance(curves, Curves):
        return np.zeros(len(curves))
    starts, stops = curves.x[curves.offsets[:-1]], curves.x[curves.offsets[1:] - 1]
    late = np.isfinite(low) & (starts > max(low, starts.min()))
    return np.asarray(late | (np.isfinite(high) & (stops < min(high, stops.max()))))

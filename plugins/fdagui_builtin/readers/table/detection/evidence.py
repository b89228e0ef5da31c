"""What speaks for and against a candidate, in points."""

from collections.abc import Callable

import numpy as np

from fdagui.plugin import Array
from fdagui_builtin.readers.table import names
from fdagui_builtin.readers.table.detection.candidate import Candidate
from fdagui_builtin.readers.table.detection.measures import Axis, excerpt, mean_size
from fdagui_builtin.readers.table.detection.rules import Rule
from fdagui_builtin.readers.table.layout import Long, Plates, Wide
from fdagui_builtin.readers.table.x_values import is_monotone

SMOOTH = 0.5
"""The roughness below which values look like curves."""
_POINTS: list[tuple[Rule[[Candidate]], int]] = []


def score(candidate: Candidate) -> int:
    return sum(points for rule, points in _POINTS if rule(candidate))


def _worth(points: int) -> Callable[[Callable[[Candidate], object]], Rule[[Candidate]]]:
    def register(test: Callable[[Candidate], object]) -> Rule[[Candidate]]:
        _POINTS.append((Rule(test), points))
        return _POINTS[-1][0]

    return register


def _in_columns(c: Candidate) -> bool:
    return isinstance(c.layout, Wide) and c.layout.kind != "rows"


@_worth(1)
def x_has_a_name(c: Candidate) -> object:
    return c.axis and c.axis.rank


@_worth(2)
def x_is_plainly_named(c: Candidate) -> object:
    return c.axis and c.axis.rank > 1


@_worth(2)
def x_is_in_order(c: Candidate) -> object:
    return c.ordered


@_worth(2)
def x_is_a_scale(c: Candidate) -> object:
    """It does not merely number samples, as 1, 2, 3 and S101, S102 may."""
    if not (c.axis and c.ordered) or c.axis.counts:
        return False
    whole = not (c.axis.x % 1).any() and (c.axis.steps == 1).mean() > 0.5
    return not (whole and (c.axis.cells.are_names or (c.points < 50 and not c.axis.rank)))


@_worth(-4)
def x_lies_among_the_curves(c: Candidate) -> object:
    """It has no name and no even steps, so it may be a curve that happens to rise."""
    if not isinstance(c.layout, Wide) or not c.axis or c.axis.rank or c.axis.even:
        return False
    if c.axis.cells.are_names or c.labels[:1] == [""] or any(map(names.is_about_samples, c.labels)):
        return False
    curves, spread = _curves(c), np.ptp(c.axis.x)
    near = mean_size(curves - c.axis.x) < 0.7 * spread
    wide = np.fmax.reduce(curves, axis=1) - np.fmin.reduce(curves, axis=1) > spread / 5
    return (near & wide).any() and (c.curves > 1 or is_monotone(curves[0]))


@_worth(-2)
def the_curves_rise_like_x(c: Candidate) -> object:
    """As growth curves do."""
    return (
        c.curves > 1
        and x_lies_among_the_curves(c)
        and any(is_monotone(own[own == own]) for own in _curves(c))
    )


def _curves(c: Candidate) -> Array:
    assert isinstance(c.layout, Wide) and c.axis
    return excerpt(c.layout.facing(c.table.sheet), c.layout.parts[0].curves, c.axis.places)


@_worth(-3)
def x_is_called_id(c: Candidate) -> object:
    return _in_columns(c) and c.axis and names.is_about_samples(c.axis.name)


@_worth(2)
def values_are_smooth(c: Candidate) -> object:
    return c.along < SMOOTH


@_worth(2)
def smoother_along_than_across(c: Candidate) -> object:
    if np.isnan(c.across):
        return c.along < SMOOTH and c.points >= 2 * c.curves
    return c.along < c.across / 2


@_worth(1)
def more_points_than_curves(c: Candidate) -> object:
    return c.points >= 2 * c.curves and not isinstance(c.layout, Long)


@_worth(2)
def words_tell_the_curves_apart(c: Candidate) -> object:
    return len(c.words) and not _in_columns(c)


@_worth(-3)
def words_are_left_out(c: Candidate) -> object:
    return len(c.words) and _in_columns(c) and c.words[0] < c.table.numeric[-1]


@_worth(2)
def labels_are_about_samples(c: Candidate) -> object:
    if isinstance(c.layout, Long):
        return any(map(names.id_rank, c.labels))
    return not _in_columns(c) and any(map(names.is_about_samples, c.labels))


@_worth(7)
def table_is_turned_round(c: Candidate) -> object:
    """'class' stands further down the first column."""
    return _in_columns(c) and any(map(names.is_label, c.labels[1:]))


@_worth(-4)
def a_curve_is_called_id(c: Candidate) -> object:
    return _in_columns(c) and any(names.id_rank(n) == 3 or names.is_label(n) for n in c.names)


@_worth(3)
def x_recurs_for_each_curve(c: Candidate) -> object:
    if not isinstance(c.layout, Long) or not c.axis or c.curves < 2:
        return False
    rows = c.layout.rows[: max(30_000, 3 * c.points)]
    return c.table.sheet.levels(rows, c.layout.x).max() < min(0.6 * len(rows), 1.5 * c.points)


@_worth(-15)
def channels_are_a_scale(c: Candidate) -> object:
    """Spectra that were taken at several times are not a channel for each wavelength."""
    if not isinstance(c.layout, Long) or len(c.names) < 6 or not len(c.layout.header):
        return False
    axis = Axis.of(c.table.sheet, c.layout.header[-1], np.array(c.layout.values))
    return len(axis.x) > 5 and axis.monotone and not (axis.counts and axis.cells.are_names)


@_worth(3)
def curves_are_wells(c: Candidate) -> object:
    return isinstance(c.layout, Wide) and names.are_wells(c.names)


@_worth(-8)
def channels_are_wells(c: Candidate) -> object:
    return isinstance(c.layout, Long) and len(c.names) > 5 and names.are_wells(c.names)


@_worth(-9)
def rows_are_those_of_a_plate(c: Candidate) -> object:
    """As in a plate map, or a single reading."""
    block = c.blocks[0]
    if isinstance(c.layout, Plates) or len(block.rows) > 17 or len(block.columns) > 26:
        return False
    return ",A,B,C,D,E,F,G,H" in ",".join(["", *c.table.sheet.texts(block.rows, block.columns[0])])


@_worth(9)
def wells_form_grids(c: Candidate) -> object:
    return isinstance(c.layout, Plates)

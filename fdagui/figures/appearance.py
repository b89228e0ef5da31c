"""Results that follow their data when its axes are named, turned or its classes coloured."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from fdagui.data import Axes, Dataset
from fdagui.plugin import Later, Plot, Result, Table, View
from fdagui.plugin.later import now
from fdagui.plugin.views import Section


def with_appearance(data: Dataset, of: Dataset) -> Dataset:
    """`data` with the axis names, direction and class colours of other data."""
    axes = replace(of.curves.axes, channels=data.curves.axes.channels)
    return replace(data, curves=replace(data.curves, axes=axes), colours=of.colours)


def same_axes(one: Dataset, other: Dataset) -> bool:
    return vars(one.curves.axes) == vars(other.curves.axes)


def restyled(result: Result, data: Dataset) -> Result:
    """The result as it looks for `data`: its own, or the same with another appearance."""
    before, after = result.data.curves.axes, data.curves.axes
    sentence = _unit_changer(result.data, data)

    def view(each: View) -> View:
        if isinstance(each, Plot):
            each = _relabelled(each, before, after)
        elif isinstance(each, Table):
            each = replace(each, header=tuple(_heading(h, before, after) for h in each.header))
        else:
            return replace(each, text=sentence(each.text))
        return replace(each, caption=sentence(each.caption))

    def views(listed: Sequence[View]) -> tuple[View, ...]:
        return tuple(map(view, listed))

    def sections(listed: Sequence[Section]) -> tuple[Section, ...]:
        return tuple(replace(section, views=views(section.views)) for section in listed)

    def related(results: Sequence[Result]) -> tuple[Result, ...]:
        return tuple(restyled(r, data) if r.data is result.data else r for r in results)

    return replace(
        result,
        data=data,
        headline=sentence(result.headline),
        brief=sentence(result.brief),
        verdict=sentence(result.verdict),
        methods_text=sentence(result.methods_text),
        views=_when_ready(views, result.views),
        further=_when_ready(sections, result.further),
        children=related(result.children),
        parts=related(result.parts),
    )


def _when_ready(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, Later) and not value.ready:
        return Later(lambda monitor: change(value.get(monitor)))
    return change(now(value))


def _relabelled(plot: Plot, before: Axes, after: Axes) -> Plot:
    if plot.x_label != before.x_label:
        return plot
    # An image of covariances has x on both axes.
    names = {before.y_label: after.y_label, before.x_label: after.x_label}
    return replace(plot, x_label=after.x_label, y_label=names.get(plot.y_label, plot.y_label))


def _heading(text: str, before: Axes, after: Axes) -> str:
    named = f" {text}".endswith(f" {before.x_label}")
    return text.removesuffix(before.x_label) + after.x_label if named else text


def _unit_changer(before: Dataset, after: Dataset) -> Callable[[str], str]:
    """Sentences give places on x as a number and its unit."""
    old, new = before.curves.axes.x_unit, after.curves.axes.x_unit
    if old == new:
        return lambda text: text
    if not old:
        return lambda text: text.replace(before.summary, after.summary)
    unit = re.compile(rf"(?<=\d) {re.escape(old)}(?!\w)")
    return lambda text: unit.sub(lambda _: f" {new}".rstrip(), text)

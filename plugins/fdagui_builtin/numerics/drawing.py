"""Drawing functions on the curves' own grid."""

from collections.abc import Iterator

from fdagui.plugin import AnyCurves, Array, Curves, Line, Plot, View

MOST_CHANNELS = 6


def channel_titles(curves: AnyCurves, title: str) -> Iterator[tuple[int, str]]:
    """The channels to draw, each with a title that names it where there are several."""
    for channel, name in enumerate(curves.axes.channels[:MOST_CHANNELS]):
        yield channel, f"{title}: {name}" if curves.channels > 1 else title


def lines(curves: Curves, y: Array, label: str, colour: int | None) -> list[Line]:
    """One function on the grid, not drawn across regions that were cut out."""
    return [
        Line(curves.x[part], y[part], "" if part.start else label, colour)
        for part in curves.segments
    ]


def curve_plots(curves: Curves, values: Array, title: str, caption: str) -> list[View]:
    """One curve of (channels, points), in the data's units."""
    labels = curves.axes.x_label, curves.axes.y_label
    return [
        Plot(heading, *labels, tuple(lines(curves, values[channel], "", 0)), caption)
        for channel, heading in channel_titles(curves, title)
    ]

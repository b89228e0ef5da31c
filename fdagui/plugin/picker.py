"""A plot on which the user can pick a setting."""

from typing import Any

from fdagui.data import Record
from fdagui.plugin.views import Plot


class Pick(Record):
    x: float
    y: float
    text: str
    """Such as '7 components'."""
    settings: dict[str, Any]
    """The fields of the analysis that it changes."""


class Picker(Plot):
    """A click or a drag in the window runs the analysis again with the nearest pick's settings."""

    picks: tuple[Pick, ...] = ()
    by_x: bool = False
    """Whether only x decides which is nearest."""

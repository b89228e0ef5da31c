"""The choice of what a Scatter shows."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QWidget

from fdagui.gui.widgets import Choice, row, styled, tool
from fdagui.plugin import Plot
from fdagui.plugin.scatter import Scatter


class VariableChoices(QWidget):
    def __init__(self, scatter: Scatter, on_change: Callable[[Plot], object]) -> None:
        super().__init__()
        self._scatter, self._on_change = scatter, on_change
        variables = [(name, name) for name in scatter.variables]
        colourings = [*((name, name) for name in scatter.colourings), ("one colour", "")]
        self.across = self._choice("Horizontal axis", variables, scatter.x_label)
        self.up = self._choice("Vertical axis", variables, scatter.y_label)
        self.colour = self._choice("Colour by", colourings, scatter.colour)
        self.named = styled(tool("label-outline", "Name every point", self._change), "small")
        self.named.setCheckable(True)
        self.named.setChecked(scatter.named)
        self.setLayout(row(self.across, self.up, self.colour, self.named, spacing=2))
        for axis in (self.across, self.up):
            axis.setVisible(len(variables) > 2)
        self.colour.setVisible(bool(scatter.colourings))

    def _choice(self, name: str, options: Iterable[tuple[str, str]], chosen: str) -> Choice:
        choice = styled(Choice(name, self._change, name), "small")
        choice.offer(options, chosen)
        choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        choice.setMinimumWidth(54)
        choice.setMaximumWidth(130)
        return choice

    def _change(self, *_: object) -> None:
        chosen = (each.currentData() for each in (self.across, self.up, self.colour))
        across, up, colour = chosen
        self._on_change(self._scatter.showing(across, up, colour, self.named.isChecked()))

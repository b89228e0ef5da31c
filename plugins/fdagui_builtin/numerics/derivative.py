"""What the axes of differentiated curves mean."""

from dataclasses import replace

from fdagui.plugin import Axes


def derivative_axes(axes: Axes, order: int) -> Axes:
    if order == 0:
        return axes
    ordinal, power = (("first", ""), ("second", "²"), ("third", "³"), ("fourth", "⁴"))[order - 1]
    per = axes.x_unit if axes.x_unit.isalpha() else f"({axes.x_unit})"
    unit = f"{axes.y_unit} per {per}{power}".strip() if axes.x_unit else ""
    return replace(axes, y_name=f"{ordinal} derivative of {axes.y_name}", y_unit=unit)

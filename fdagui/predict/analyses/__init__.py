"""The questions that predict a column, as a plugin."""

from fdagui.plugin import Method, hookimpl
from fdagui.predict.analyses.early import Early
from fdagui.predict.analyses.run import Validate

__all__ = ["Early", "Validate"]


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [Validate, Early]

"""The questions that predict a column, as a plugin."""

from fdagui.plugin import Method, hookimpl
from fdagui.predict.analyses.authenticate import Authenticate
from fdagui.predict.analyses.early import Early
from fdagui.predict.analyses.run import Validate
from fdagui.predict.analyses.transfer import Transfer

__all__ = ["Early", "Validate"]


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [Validate, Early, Authenticate, Transfer]

"""Built-in selectors."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.selectors.maxima import Maxima
from fdagui_builtin.selectors.mrmr import Mrmr
from fdagui_builtin.selectors.rkvs import Rkvs


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [Rkvs, Maxima, Mrmr]

"""Built-in regressors."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.regressors.gp import Gp
from fdagui_builtin.regressors.pcr import Pcr
from fdagui_builtin.regressors.pls import Pls
from fdagui_builtin.regressors.robust import Robust


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [Pls, Pcr, Robust, Gp]

"""Built-in simulators."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.simulators.brownian import Brownian
from fdagui_builtin.simulators.gaussian_process import GaussianProcess
from fdagui_builtin.simulators.linear_model import LinearModel
from fdagui_builtin.simulators.sinusoidal import Sinusoidal


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [Sinusoidal, GaussianProcess, LinearModel, Brownian]

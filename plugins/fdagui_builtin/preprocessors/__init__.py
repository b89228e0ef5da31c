"""Built-in preprocessors."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.preprocessors.savgol import Savgol
from fdagui_builtin.preprocessors.scale_channels import ScaleChannels
from fdagui_builtin.preprocessors.snv import Snv


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [Savgol, Snv, ScaleChannels]

"""Built-in preprocessors."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.preprocessors.absorbance import Absorbance
from fdagui_builtin.preprocessors.align import Align
from fdagui_builtin.preprocessors.baseline import Baseline
from fdagui_builtin.preprocessors.crop import Crop
from fdagui_builtin.preprocessors.despike import Despike
from fdagui_builtin.preprocessors.msc import Msc
from fdagui_builtin.preprocessors.normalize import Normalize
from fdagui_builtin.preprocessors.resample import Resample
from fdagui_builtin.preprocessors.savgol import Savgol
from fdagui_builtin.preprocessors.scale_channels import ScaleChannels
from fdagui_builtin.preprocessors.snv import Snv


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [
        Crop,
        Resample,
        Savgol,
        Snv,
        Msc,
        Normalize,
        Baseline,
        Despike,
        Absorbance,
        Align,
        ScaleChannels,
    ]

"""Built-in preprocessors."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.preprocessors.absorbance import Absorbance
from fdagui_builtin.preprocessors.align import Align
from fdagui_builtin.preprocessors.autoscale import Autoscale
from fdagui_builtin.preprocessors.band import MeasureBand
from fdagui_builtin.preprocessors.baseline import Baseline
from fdagui_builtin.preprocessors.convert_x import ConvertX
from fdagui_builtin.preprocessors.crop import Crop
from fdagui_builtin.preprocessors.despike import Despike
from fdagui_builtin.preprocessors.detrend import Detrend
from fdagui_builtin.preprocessors.log import Log
from fdagui_builtin.preprocessors.msc import Emsc, Msc
from fdagui_builtin.preprocessors.normalize import Normalize
from fdagui_builtin.preprocessors.resample import Resample
from fdagui_builtin.preprocessors.savgol import Savgol
from fdagui_builtin.preprocessors.scale_channels import ScaleChannels
from fdagui_builtin.preprocessors.snv import Snv
from fdagui_builtin.preprocessors.stretch import Stretch


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [
        Crop,
        Resample,
        Stretch,
        ConvertX,
        Savgol,
        Snv,
        Msc,
        Emsc,
        Detrend,
        Normalize,
        Baseline,
        Despike,
        Absorbance,
        Log,
        Align,
        Autoscale,
        ScaleChannels,
        MeasureBand,
    ]

"""Built-in representations."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.representations.bspline import Bspline
from fdagui_builtin.representations.convolution import Convolution
from fdagui_builtin.representations.fourier import Fourier
from fdagui_builtin.representations.fpca import Fpca
from fdagui_builtin.representations.fpls import Fpls
from fdagui_builtin.representations.kpca import Kpca
from fdagui_builtin.representations.kriging import Kriging
from fdagui_builtin.representations.mahalanobis import Mahalanobis
from fdagui_builtin.representations.patterns import Patterns
from fdagui_builtin.representations.polygonal import Polygonal
from fdagui_builtin.representations.raw import Raw
from fdagui_builtin.representations.unusual import Unusual
from fdagui_builtin.representations.wavelet import Wavelet


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [
        Raw,
        Polygonal,
        Bspline,
        Fourier,
        Wavelet,
        Kriging,
        Fpca,
        Fpls,
        Kpca,
        Convolution,
        Patterns,
        Unusual,
        Mahalanobis,
    ]

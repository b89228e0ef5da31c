"""Built-in ways to look at the curves."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.pictures.components import FpcaModes, FpcaScores
from fdagui_builtin.pictures.covariance import Correlation, Covariance
from fdagui_builtin.pictures.curves import AllCurves, ClassMeans
from fdagui_builtin.pictures.depth import Boxplot


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [AllCurves, ClassMeans, Boxplot, Covariance, Correlation, FpcaScores, FpcaModes]

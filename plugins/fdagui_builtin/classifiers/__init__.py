"""Built-in classifiers. Some of them predict numbers too."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.classifiers.bayes import Bayes
from fdagui_builtin.classifiers.centroid import Centroid
from fdagui_builtin.classifiers.forest import Forest
from fdagui_builtin.classifiers.kda import Kda
from fdagui_builtin.classifiers.knn import Knn
from fdagui_builtin.classifiers.lda import Lda
from fdagui_builtin.classifiers.logistic import Logistic
from fdagui_builtin.classifiers.plsda import Plsda
from fdagui_builtin.classifiers.ridge import Ridge
from fdagui_builtin.classifiers.rkc import Rkc
from fdagui_builtin.classifiers.svm import Svm


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [Lda, Svm, Plsda, Logistic, Rkc, Centroid, Kda, Knn, Bayes, Forest, Ridge]

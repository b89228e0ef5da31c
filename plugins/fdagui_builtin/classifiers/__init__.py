"""Built-in classifiers. Some of them predict numbers too."""

from fdagui.plugin import Method, hookimpl
from fdagui_builtin.classifiers.lda import Lda
from fdagui_builtin.classifiers.plsda import Plsda
from fdagui_builtin.classifiers.ridge import Ridge
from fdagui_builtin.classifiers.svm import Svm


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [Lda, Svm, Plsda, Ridge]

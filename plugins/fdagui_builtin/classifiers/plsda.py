"""Partial least squares discriminant analysis."""

from fdagui.plugin import Classifier, tuned
from fdagui_builtin.regressors.pls import PartialLeastSquares


class Plsda(PartialLeastSquares, Classifier):
    """Tells classes apart by the few directions in the curves that vary most with them.

    PLS regression on a column of zeros and ones for each class; the highest prediction wins.
    It needs at least one component fewer than there are classes.
    """

    id = "plsda"
    title = "PLS discriminant analysis"
    short_title = "PLS-DA"
    citation = (
        "Preda, C., Saporta, G. and Lévéder, C. (2007). PLS classification of functional data. "
        "Computational Statistics 22, 223–235."
    )

    components: int = tuned(
        (*range(1, 21), 25, 30), default=20, ge=1, help="How many PLS components to use"
    )

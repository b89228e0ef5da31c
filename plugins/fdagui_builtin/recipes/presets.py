"""Starting points for common kinds of curve, and for each source paper."""

from fdagui.plugin import Preset

PRESETS = (
    Preset(
        "NIR: predict a number",
        "snv | savgol(derivative=1) | pls",
        "Scatter correction, first derivative and PLS",
    ),
    Preset(
        "NIR: classify",
        "snv | savgol(derivative=1) | plsda",
        "Scatter correction, first derivative and PLS-DA",
    ),
    Preset(
        "IR", "baseline | normalize | ridge", "Remove the baseline, then even out the intensity"
    ),
    Preset(
        "Raman",
        "despike | baseline | normalize | ridge",
        "Remove cosmic rays and fluorescence, then even out the intensity",
    ),
    Preset("Signals", "patterns | ridge", "Shapes that may occur anywhere, as in ECGs and motion"),
    Preset(
        "Curved calibration",
        "snv | savgol(derivative=1) | gp",
        "A Gaussian process that weighs each band by what it tells",
    ),
    Preset(
        "Main modes, curved boundary",
        "bspline | fpca | svm",
        "Smooth, reduce to main modes, support vector machine (Lee)",
    ),
    Preset("Resist wild values", "robust", "A smooth β(t) that wild values cannot pull (Lee)"),
    Preset(
        "Smooth, then PLS-DA",
        "bspline | plsda",
        "Functional PLS discriminant analysis (Preda, Saporta and Lévéder)",
    ),
    Preset("A few points", "rkc", "The best points together, and Fisher's rule (Torrecilla)"),
    Preset(
        "Peaks of relevance",
        "maxima | knn",
        "Maxima hunting, and nearest neighbours (Torrecilla)",
    ),
    Preset(
        "Points that do not repeat",
        "mrmr | knn",
        "Relevant points that say different things (Torrecilla's mRMR-RD)",
    ),
    Preset(
        "Curved modes and a forest",
        "kpca(metric=mahalanobis) | forest",
        "Kernel PCA under the functional Mahalanobis distance (Huang and Pan)",
    ),
)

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
    Preset(
        "Signals", "convolution | ridge", "Shapes that may occur anywhere, as in ECGs and motion"
    ),
    Preset(
        "Lee: classify",
        "bspline | fpca | svm",
        "Smooth, reduce to main modes, support vector machine",
    ),
    Preset("Lee: robust regression", "robust", "A smooth β(t) that wild values cannot pull"),
    Preset("Saporta", "bspline | plsda", "Functional PLS discriminant analysis"),
    Preset("Torrecilla: RKHS selection", "rkc", "A few points and Fisher's rule"),
    Preset(
        "Torrecilla: maxima hunting",
        "maxima | knn",
        "The peaks of relevance, and nearest neighbours",
    ),
    Preset("Torrecilla: mRMR-RD", "mrmr | knn", "Relevant points that do not repeat each other"),
    Preset(
        "Huang and Pan",
        "kpca(metric=mahalanobis) | forest",
        "Kernel PCA under the functional Mahalanobis distance",
    ),
)

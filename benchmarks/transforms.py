"""Each preprocessor, representation and selector on its own: one fit, and its training curves.

python benchmarks/transforms.py
"""

import numpy as np
from harness import SIZES, best_time, print_table, size_names
from pybaselines import Baseline
from scipy.interpolate import make_lsq_spline
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA, KernelPCA
from threadpoolctl import threadpool_limits

from fdagui.plugin import Curves, Target, Task
from fdagui.recipes.text import Recipe

STEPS = (
    "crop(start=600, stop=900, mode=cut)", "resample", "savgol", "snv", "msc", "normalize",
    "baseline", "baseline(method=polynomial)", "baseline(method=rubberband)", "despike",
    "absorbance", "align", "align(method=elastic)", "scale_channels", "polygonal", "bspline",
    "fourier", "wavelet", "kriging(smooth=true)", "fpca(components=20)", "fpls(components=10)",
    "kpca(components=10)", "unusual", "rkvs(points=10)", "maxima(points=10)", "mrmr(points=10)",
)  # fmt: skip


def spline_peer(x, values, y):
    knots = np.pad(np.linspace(x[0], x[-1], 98), 3, "edge")
    return make_lsq_spline(x, values, knots, axis=1)(x)


def baseline_peer(x, values, y):
    fitter = Baseline(x)
    return [row - fitter.asls(row, lam=(0.03 * len(x)) ** 4, p=0.005)[0] for row in values]


PEERS = (
    ("savgol(window=21)", "SciPy", lambda x, values, y: savgol_filter(values, 21, 2)),
    ("baseline", "pybaselines", baseline_peer),
    ("bspline(size=100, penalty=0)", "SciPy", spline_peer),
    ("fpca(components=20)", "scikit-learn", lambda x, values, y: PCA(20).fit_transform(values)),
    ("fpls(components=10)", "scikit-learn", lambda x, v, y: PLSRegression(10).fit_transform(v, y)),
    (
        "kpca(components=10, metric=l2)",
        "scikit-learn",
        lambda x, values, y: KernelPCA(10, kernel="rbf").fit_transform(values),
    ),
)


def spectra(curves, points):
    """Twenty-five peaks of random heights, one of them higher in the second class."""
    rng = np.random.default_rng(0)
    x, codes = np.linspace(400, 1800, points), np.arange(curves) % 2
    shapes = np.exp(
        -0.5 * ((x - rng.uniform(450, 1750, (25, 1))) / rng.uniform(4, 40, (25, 1))) ** 2
    )
    heights = rng.uniform(0.5, 1.5, (curves, 25))
    heights[:, 0] += 0.3 * codes
    values = 1 + heights @ shapes + rng.normal(0, 0.01, (curves, points))
    return Curves(x, values[:, None]), Target("class", codes, ("a", "b"))


def milliseconds(step, curves, target):
    method = Recipe.parse(step).steps[0].settings()[0]
    return 1000 * best_time(lambda: method.fit(curves, target, Task()).transform(curves), 2)[0]


def beside_peer(step, name, peer, curves, target):
    ours = milliseconds(step, curves, target)
    theirs = 1000 * best_time(lambda: peer(curves.x, curves.flat, target.values), 2)[0]
    return f"`{step}`", name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{theirs / ours:.1f}×"


if __name__ == "__main__":
    threadpool_limits(1)
    data = [spectra(*size) for size in SIZES]
    header = "step, 1,000 × 1,000", "peer", "ours (ms)", "peer (ms)", "ratio"
    print_table(header, (beside_peer(*job, *data[1]) for job in PEERS))
    print_table(
        ("step (ms)", *size_names()),
        ((f"`{step}`", *(f"{milliseconds(step, *d):,.1f}" for d in data)) for step in STEPS),
    )

"""The source papers' figures, rerun through the product and printed beside the published ones.

"check" is what a short independent numpy and scikit-learn script gave on the same data.
"""

from dataclasses import replace

import numpy as np
from harness import data_file, print_table

import fdagui
from fdagui_builtin.simulators.brownian import Brownian
from fdagui_builtin.simulators.gaussian_process import GaussianProcess
from fdagui_builtin.simulators.linear_model import LinearModel
from fdagui_builtin.simulators.sinusoidal import Sinusoidal

SEEDS = range(10)


def error(data, recipe, **options):
    """The papers split by curve, so replicates are not kept together here."""
    return 1 - fdagui.evaluate(data, "class", recipe, group="none", **options).metrics["accuracy"]


def trained_on(size, data, recipe, repeats):
    return error(data, recipe, cv=f"holdout:{len(data) - size}", repeats=repeats)


def huang_and_pan():
    data = fdagui.read(data_file("ecg200"))
    for metric, published, check in (
        ("mahalanobis", "0.80", "0.85–0.87"),
        ("l2", "0.59", "0.84–0.87"),
        ("bspline", "0.59", ""),
    ):
        recipe = f"kpca(metric={metric}) | forest"
        accuracy = 1 - trained_on(100, data, recipe, 20)
        yield (
            "Huang and Pan, ECG200",
            f"`{recipe}`; 20 random halves",
            "accuracy",
            published,
            check,
            f"{accuracy:.3f}",
        )


def saporta():
    data = fdagui.read(data_file("flours"), where=["class=Good,Bad"])
    recipe, source = "bspline(size=18, penalty=0) | plsda", "Saporta, flours"
    measured = trained_on(60, data, recipe, 50)
    yield (
        source,
        f"`{recipe}`; 50 splits of 60/30",
        "error",
        "0.112",
        "0.07–0.08",
        f"{measured:.3f}",
    )
    early = fdagui.early(data, "class", recipe, rule="wilcoxon", cv="holdout:30", repeats=50)
    yield source, "the same, `wilcoxon` rule", "time (s)", "186", "210", f"{early.time:g}"


def torrecilla():
    wheat, phoneme = fdagui.read(data_file("wheat")), fdagui.read(data_file("phoneme256_aa_ao"))
    on_phoneme = (30, "22.5", "22.1"), (50, "21.5", "21.0"), (100, "20.1", "20.1")
    for name, data, recipe, figures in (
        ("wheat", wheat, "rkc", ((30, "0.25", "0.34"), (50, "0.02", "0.06"))),
        # The source does not say how much the curves were smoothed, and it matters.
        ("phoneme", phoneme, "crop(stop=50) | bspline(size=12, penalty=0) | rkc", on_phoneme),
        ("phoneme", phoneme, "crop(stop=50) | bspline | rkc", on_phoneme),
    ):
        for size, published, check in figures:
            measured = 100 * trained_on(size, data, recipe, 100)
            yield (
                f"Torrecilla, {name}",
                f"`{recipe}`; 100 draws of {size} curves",
                "error (%)",
                published,
                check,
                f"{measured:.2f}",
            )
    errors = [
        trained_on(1000, fdagui.simulate("brownian", seed, curves=11_000), "rkc", 1)
        for seed in SEEDS
    ]
    yield (
        "Torrecilla, Brownian",
        "`rkc`; 10 draws of 1,000 curves",
        "error",
        "0.1587 (Bayes)",
        f"{Brownian().bayes_error:.4f}",
        f"{np.mean(errors):.4f}",
    )


def lee_medflies():
    data = fdagui.read(data_file("medflies"))
    for basis, components, published in (
        ("polygonal", 6, "0.350"),
        ("bspline", 10, "0.332"),
        ("fourier", 6, "0.361"),
    ):
        recipe = f"{basis} | fpca(components={components}) | svm(kernel=linear)"
        yield (
            "Lee, medflies",
            f"`{recipe}`; leave one out",
            "error",
            published,
            "0.41–0.43",
            f"{error(data, recipe, cv='loo'):.3f}",
        )


def lee_classes():
    for simulator, recipes in (
        (
            Sinusoidal(),
            {
                "lda": "0.049",
                "kda(kernel=epanechnikov)": "0.199",
                "svm(kernel=linear)": "0.0095",
                "svm(kernel=polynomial, degree=2)": "0.0084",
                "svm": "0.0091",
            },
        ),
        (
            GaussianProcess(),
            {
                "lda": "0.159",
                "kda(kernel=epanechnikov)": "0.154–0.155",
                "svm(kernel=linear)": "0.166",
                "svm(kernel=polynomial, degree=2)": "0.172",
                "svm": "0.171",
            },
        ),
    ):
        samples = [simulator.simulate(seed) for seed in SEEDS]
        for predictor, published in recipes.items():
            recipe = f"fpca(components=4) | {predictor}"
            measured = np.mean([error(data, recipe, cv="kfold:10") for data in samples])
            yield (
                simulator.id,
                f"`{recipe}`",
                published,
                f"{simulator.bayes_error:.4f}",
                f"{measured:.4f}",
            )


def lee_regression():
    for shape, order in (("linear", 2), ("quadratic", 3), ("sinusoidal", 3)):
        simulator = LinearModel(shape=shape)
        for recipe in (f"robust(order={order})", "pls"):
            figures = np.median(
                [regression_figures(simulator, recipe, seed) for seed in SEEDS], axis=0
            )
            yield shape, f"`{recipe}`", *(f"{figure:.2f}" for figure in figures)


def regression_figures(simulator, recipe, seed):
    """The relative error in β, and the test RMSE after training on clean and on wild targets."""
    train, test = simulator.simulate(seed), simulator.simulate(1000 + seed)
    beta = fdagui.evaluate(train, "y", recipe).coefficients.beta.ravel()
    y = train.columns["y"].copy()
    y[: len(y) // 10] += 10 * y.std()
    models = [fdagui.fit(data, "y", recipe) for data in (train, replace(train, columns={"y": y}))]
    errors = [np.asarray(model.predict(test)) - test.columns["y"] for model in models]
    misfit = np.linalg.norm(beta - simulator.beta) / np.linalg.norm(simulator.beta)
    return misfit, *np.sqrt(np.mean(np.square(errors), axis=1))


if __name__ == "__main__":
    print_table(
        ("source", "protocol", "figure", "published", "check", "measured"),
        (row for paper in (huang_and_pan, saporta, torrecilla, lee_medflies) for row in paper()),
    )
    print_table(
        ("simulator", "recipe", "published error", "Bayes error", "measured"), lee_classes()
    )
    print_table(("β", "recipe", "relative error in β", "RMSE", "RMSE, 10% wild"), lee_regression())

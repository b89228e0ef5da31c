import numpy as np
import pytest

import fdagui


@pytest.mark.parametrize(
    "recipe",
    [
        "savgol(derivative=1) | pls(components=3)",
        "crop(start=100, stop=900) | resample(points=90) | fpca(components=4) | ridge",
        "autoscale | fpls(components=2) | svm(kernel=linear, c=1)",
        "detrend | rkvs(points=3) | ridge",
    ],
)
def test_beta_reproduces_the_model_on_long_curves_unlike_any_it_saw(recipe):
    rng = np.random.default_rng(0)
    values, new = rng.normal(size=(20, 1200)).cumsum(axis=1), rng.normal(size=(5, 1200))
    data = fdagui.Dataset.from_arrays(values, columns={"y": values[:, 500]})
    result = fdagui.evaluate(data, "y", recipe, cv="kfold:2")
    line, model = result.coefficients, result.model
    new = new[:, np.isin(data.x, line.x)]
    said = model.outputs(model.examples.with_values(new[:, None]))[:, 0]
    assert line.intercept + new @ (line.beta[0, 0] * line.weights) == pytest.approx(said, rel=1e-6)

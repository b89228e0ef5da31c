import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge as ScikitRidge
from sklearn.metrics.pairwise import rbf_kernel

import fdagui
from fdagui.plugin import Target, Task
from fdagui_builtin.classifiers.ridge import Ridge


def scaled(features):
    return (features - features.mean(axis=0)) / np.sqrt(features.var(axis=0).sum())


def refitted(setting, features, y, train, test):
    if setting.kernel == "linear":
        return ScikitRidge(setting.penalty).fit(features[train], y[train]).predict(features[test])
    kernel, count = rbf_kernel(features, gamma=setting.gamma), train.sum()
    bordered = np.pad(
        kernel[train][:, train] + setting.penalty * np.eye(count), (0, 1), constant_values=1
    )
    bordered[-1, -1] = 0
    solution = np.linalg.solve(bordered, np.append(y[train], 0))
    return kernel[test][:, train] @ solution[:-1] + solution[-1]


@given(
    st.sampled_from(["linear", "gaussian"]),
    st.integers(1, 30),
    st.integers(3, 14),
    st.integers(0, 99),
)
def test_closed_forms_equal_refitting(kernel, width, group_count, seed):
    rng = np.random.default_rng(seed)
    features, y, groups = (
        rng.normal(size=(14, width)),
        rng.normal(size=14),
        rng.permutation(14) % group_count,
    )
    settings = [Ridge(kernel=kernel, penalty=penalty) for penalty in (10, 0.01)]
    left_out = Ridge.leave_out(settings, features, Target("y", y), Task(groups=groups))
    everything = np.ones(14, dtype=bool)
    for setting, said in zip(settings, left_out, strict=True):
        whole = setting.fit(features, Target("y", y), Task()).predict(features)
        assert whole == pytest.approx(
            refitted(setting, scaled(features), y, everything, everything), abs=1e-7
        )
        for group in range(group_count):
            expected = refitted(setting, scaled(features), y, groups != group, groups == group)
            assert said[groups == group] == pytest.approx(expected, abs=1e-6)


def test_after_a_step_that_saw_the_target_tuning_refits_that_step():
    rng = np.random.default_rng(0)
    data = fdagui.Dataset.from_arrays(
        rng.normal(size=(40, 500)), columns={"y": rng.normal(size=40)}
    )
    inner_rmse = fdagui.evaluate(data, "y", "rkvs(points=10) | ridge").tuning[0].layers[0].y
    assert inner_rmse.min() > 0.9 * data.columns["y"].std()


@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
def test_landmarks_give_nearly_the_exact_model(kernel, monkeypatch):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(350, 3))
    features = hidden @ rng.normal(size=(3, 400))
    train, test, target = features[:300], features[300:], Target("y", np.sin(hidden[:300, 0]))
    settings = [Ridge(kernel=kernel, gamma=0.3, penalty=penalty) for penalty in (0.1, 0.01)]

    def answers():
        return np.concatenate(
            [
                settings[0].fit(train, target, Task()).predict(test),
                *Ridge.path(settings, train, target, test, Task()),
                *Ridge.leave_out(settings, train, target, Task()),
            ]
        )

    exact = answers()
    monkeypatch.setattr("fdagui_builtin.classifiers.ridge.LANDMARKS", 150)
    monkeypatch.setattr("fdagui_builtin.classifiers.ridge.TUNING_LANDMARKS", 150)
    assert 0 < np.sqrt(np.mean((answers() - exact) ** 2)) < 0.01

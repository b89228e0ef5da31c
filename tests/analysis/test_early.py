import numpy as np
import pytest

import fdagui

QUICK = {"recipe": "fpca(components=3) | lda", "repeats": 10}


def process(seed=0, gap=4.0, curves=80):
    """The classes are alike until x = 5, and apart from x = 6."""
    rng = np.random.default_rng(seed)
    x, labels = np.arange(13.0), np.arange(curves) % 2
    values = rng.normal(size=(curves, 13)) + gap * np.outer(labels, x >= 6)
    return fdagui.Dataset.from_arrays(values, x, {"class": np.array(["bad", "good"])[labels]})


@pytest.fixture(scope="module")
def result():
    return fdagui.early(process(), "class", **QUICK)


def test_the_time_is_when_the_classes_part(result):
    assert result.time == 6
    assert fdagui.early(process(), "class", rule="wilcoxon", **QUICK).time in (6, 7)
    assert all(point["low"] <= point["auc"] <= point["high"] for point in result.curve)
    assert [strategy.held_out.losses.mean() < 0.1 for strategy in result.strategies] == [True] * 3
    assert "up to 6" in result.verdict and result.sections and result.methods_text


def test_smoothing_does_not_bring_the_future_forward():
    smoothed = fdagui.early(process(), "class", "savgol(window=9) | lda", repeats=10)
    assert max(point["auc"] for point in smoothed.curve if point["time"] < 6) < 0.7


def test_noise_gives_no_time():
    results = [fdagui.early(process(seed, gap=0), "class", **QUICK) for seed in range(5)]
    assert [(each.time, each.model) for each in results] == [(None, None)] * 5
    assert results[0].verdict.startswith("No decision time")


def test_the_model_needs_only_the_start(result):
    new = process(seed=1)
    start = fdagui.Dataset.from_arrays(new.values[:, :7], new.x[:7])
    assert np.array_equal(result.model.predict(start), result.model.predict(new))
    assert np.mean(result.model.predict(start) == new.columns["class"]) > 0.9


def test_each_curve_stops_on_what_has_come_in_so_far(result):
    new = process(seed=1)
    whole = result.stopping_model.assess(new)
    assert whole.metrics["accuracy"] > 0.9 and np.median(whole.stopped_at) == 6
    so_far = result.stopping_model.assess(fdagui.Dataset.from_arrays(new.values[:, :7], new.x[:7]))
    decided = whole.stopped_at <= 6
    assert np.array_equal(~np.isnan(so_far.stopped_at), decided)
    assert np.array_equal(so_far.values[decided], whole.values[decided])


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("y", {}, "needs classes"),
        ("class", {"recipe": "pls"}, "classifier"),
        ("class", {"cv": "loo"}, "several test curves"),
        ("class", {"rule": "wilcox"}, "Did you mean 'wilcoxon'"),
    ],
)
def test_what_cannot_be_done_is_refused(bumps, target, options, cause):
    with pytest.raises(fdagui.InputError, match=cause):
        fdagui.early(bumps(), target, **options)

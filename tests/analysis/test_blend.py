import numpy as np
import pytest

import fdagui
from fdagui.plugin import Candidate, Target
from fdagui.predict.tuning.blend import InnerPredictions


def inner(curves, candidates, confidences):
    """Each candidate gives the true class its own probability."""
    target = Target("class", np.arange(curves) % 2, ("a", "b"))
    held_out = [np.where(target.matrix, each, 1 - each) for each in confidences]
    return InnerPredictions(candidates, held_out, target, np.arange(curves), np.ones(curves))


def test_the_prior_decides_among_few_curves_and_the_data_among_many():
    candidates = [Candidate("lucky"), Candidate("trusted", prior=30)]
    assert inner(20, candidates, (0.9, 0.8)).weights()[1] > 0.6
    assert inner(400, candidates, (0.9, 0.8)).weights() == pytest.approx([1, 0])


def test_a_candidate_is_dropped_only_where_its_scout_is_hopeless():
    quick, slow = [Candidate("best"), Candidate("scout")], Candidate("slow", scouts=("scout",))
    assert inner(100, quick, (0.9, 0.88)).is_promising(slow)
    assert not inner(100, quick, (0.9, 0.5)).is_promising(slow)
    # It ran for another fold's sake, which must not change this fold's blend.
    assert inner(100, [*quick, slow], (0.9, 0.5, 0.99)).weights() == pytest.approx([1, 0, 0])


def test_auto_stretches_trials_of_unequal_length():
    rng = np.random.default_rng(0)
    labels, lengths = np.arange(36) % 2, rng.integers(20, 60, 36)
    values = np.full((36, 60), np.nan)
    for row, length in enumerate(lengths):
        share = np.linspace(0, 1, length)
        late = labels[row] * np.exp(-(((share - 0.9) / 0.06) ** 2))
        values[row, :length] = np.sin(6 * share) + late + 0.05 * rng.normal(size=length)
    columns = {"class": labels, "split": ["train"] * 20 + ["test"] * 16}
    data = fdagui.Dataset.from_arrays(values, columns=columns)
    result = fdagui.evaluate(data, "class", test="split=test")
    assert result.metrics["accuracy"] == 1
    assert "stretch" in str(result.model.chains[0])


def test_many_curves_are_tuned_on_some_folds_and_still_get_intervals():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(5000, 6))
    data = fdagui.Dataset.from_arrays(values, columns={"y": values[:, 2] + rng.normal(size=5000)})
    assert fdagui.fit(data, "y", "pls", group="none").margin == pytest.approx(1.96, abs=0.15)

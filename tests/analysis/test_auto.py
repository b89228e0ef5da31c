import numpy as np
import pytest

import fdagui
from fdagui.plugin.task import Monitor


def test_auto_ranks_live_and_offers_a_simple_model(bumps):
    updates = []
    result = fdagui.evaluate(bumps(), "class", on_update=updates.append)
    assert [len(update.candidates) for update in updates] == list(range(1, len(updates) + 1))
    assert len(result.candidates) == len(updates) > 10
    assert not result.run_notes
    assert result.metrics["accuracy"] > 0.9
    assert result.simplest.recipe == "rkvs | lda"
    assert result.final_fit.weights.sum() == pytest.approx(1)
    assert all(
        np.array_equal(each.held_out.rows, result.held_out.rows) for each in result.candidates
    )


def test_the_headline_is_what_a_whole_new_search_scores_on_each_fold(bumps):
    data = bumps(curves=30, points=20, height=1)
    result = fdagui.evaluate(data, "class", cv="kfold:2")
    searches = [
        fdagui.fit(data.take(train), "class").assess(data.take(test))
        for train, test in result.labelled.splits()
    ]
    assert result.held_out.outputs == pytest.approx(
        np.concatenate([each.outputs for each in searches])
    )


def test_stopping_keeps_what_is_done(bumps):
    monitor = Monitor()

    def stop_after_two(update):
        if len(update.candidates) == 2:
            monitor.cancel()

    result = fdagui.evaluate(bumps(), "y", monitor=monitor, on_update=stop_after_two)
    assert len(result.candidates) == 2
    assert "stopped after 2" in result.notes[-1]
    assert len(result.model.predict(bumps())) == 60


def test_tecator_fat_on_its_own_split(tecator):
    result = fdagui.evaluate(tecator, "fat", test="split=test")
    assert not result.run_notes
    assert result.metrics["rmse"] <= 0.6


def test_one_training_curve_for_each_class():
    rng = np.random.default_rng(0)
    labels = np.tile(np.arange(4), 3)
    values = np.sin(np.outer(labels + 1, np.linspace(0, 9, 50))) + 0.1 * rng.normal(size=(12, 50))
    columns = {"class": labels, "split": ["train"] * 4 + ["test"] * 8}
    data = fdagui.Dataset.from_arrays(values, columns=columns)
    assert fdagui.evaluate(data, "class", test="split=test").metrics["accuracy"] == 1


def test_permutations_rerun_the_search(bumps):
    result = fdagui.evaluate(
        bumps(curves=24, points=10, height=9), "class", cv="kfold:2", permutations=3
    )
    assert result.p_value == 0.25

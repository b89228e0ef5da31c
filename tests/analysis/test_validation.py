from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import cross_val_predict

import fdagui
from fdagui.plugin import Array, Cancelled, Classifier, PredictorFit, tuned
from fdagui.plugin.task import Monitor
from fdagui.predict.validation.splits import inner_splits


def test_tecator(tecator):
    assert fdagui.evaluate(tecator, "class", "bspline | fpca | svm").metrics["accuracy"] >= 0.95
    assert fdagui.evaluate(tecator, "fat", "pls").metrics["rmse"] < 3


def test_selection_on_noise_scores_chance():
    scores = []
    for seed in range(20):
        values = np.random.default_rng(seed).normal(size=(40, 1000))
        data = fdagui.Dataset.from_arrays(values, columns={"class": np.arange(40) % 2})
        scores.append(fdagui.evaluate(data, "class", "rkvs | lda", seed=seed).metrics["accuracy"])
    assert np.mean(scores) == pytest.approx(0.5, abs=0.05)


def test_nested_tuning_equals_a_search_with_scikit_learn(bumps):
    data = bumps(curves=50)
    result = fdagui.evaluate(data, "y", "pls(components=[1..6])")
    features, y, expected = data.curves.as_features(), data.columns["y"], []
    for train, test in result.labelled.splits():
        inner = inner_splits(result.labelled.target[train], np.arange(len(train)), 0)
        known, models = y[train], [PLSRegression(size, scale=False) for size in range(1, 7)]
        errors = [
            (cross_val_predict(m, features[train], known, cv=inner) - known) ** 2 for m in models
        ]
        best = min(errors, key=np.mean)
        # The fewest components within a standard error, or 2%, of the least squared error.
        model = next(
            model
            for model, own in zip(models, errors, strict=True)
            if np.mean(own - best) <= max(np.std(own - best) / len(best) ** 0.5, 0.02 * best.mean())
        )
        expected += model.fit(features[train], known).predict(features[test]).tolist()
    assert result.held_out.predicted == pytest.approx(expected)


class Memory(PredictorFit):
    seen: Array

    def predict(self, features):
        assert not np.isin(features[:, 0], self.seen).any(), "a held-out curve was in training"
        return np.zeros((len(features), 2))


class Spy(Classifier):
    """Fails if it is asked about a curve whose first value it has seen."""

    id = "spy"
    size: int = tuned((1, 2), help="Makes the engine run its inner folds")

    def fit(self, features, target, task):
        return Memory(features[:, 0])


@pytest.mark.parametrize("cv", ["kfold:3", "loo", "holdout:12"])
@pytest.mark.parametrize("marked", [True, False])
def test_replicates_are_never_split_in_outer_or_inner_folds(install, cv, marked):
    install(Spy)
    rng = np.random.default_rng(0)
    sample = rng.permutation(np.repeat(np.arange(16), 3))
    values = rng.normal(size=(16, 9))[sample]
    values[:, 1:] += marked * 9 * rng.normal(size=(48, 8))
    data = fdagui.Dataset.from_arrays(values, columns={"class": sample % 2, "jar": sample})
    result = fdagui.evaluate(
        data, "class", "spy", cv=cv, repeats=2, group="jar" if marked else "none"
    )
    assert len(result.held_out.rows) == {"kfold:3": 96, "loo": 48, "holdout:12": 24}[cv]


@given(st.lists(st.integers(2, 12), min_size=2, max_size=4), st.integers(2, 6), st.integers(0, 99))
def test_folds_are_stratified_and_test_each_curve_once(sizes, folds, seed):
    labels = np.repeat(list("abcd")[: len(sizes)], sizes)
    values = np.random.default_rng(seed).normal(size=(len(labels), 4))
    data = fdagui.Dataset.from_arrays(values, columns={"class": labels})
    result = fdagui.evaluate(data, "class", "lda", cv=f"kfold:{folds}", seed=seed, group="none")
    assert sorted(result.held_out.rows) == list(range(len(labels)))
    counts = np.array([result.labelled.target[test].counts for _, test in result.labelled.splits()])
    assert np.ptp(counts, axis=0).max() <= 1


def test_the_seed_alone_decides_the_result(bumps, monkeypatch):
    data, outputs = bumps(), []
    for threads, seed in (("1", 1), ("3", 1), ("3", 2)):
        monkeypatch.setenv("FDAGUI_THREADS", threads)
        outputs.append(fdagui.evaluate(data, "class", "fpca | svm", seed=seed).held_out.outputs)
    assert np.array_equal(outputs[0], outputs[1])
    assert not np.array_equal(outputs[0], outputs[2])


@pytest.mark.parametrize(("target", "recipe"), [("class", "auto"), ("y", "snv | pls")])
def test_a_test_set_has_no_part_in_the_model(bumps, target, recipe):
    data = bumps(curves=40, split=["train"] * 30 + ["test"] * 10)
    tested = fdagui.evaluate(data, target, recipe, test="split=test")
    alone = fdagui.fit(data.take(range(30)), target, recipe)
    assert tested.held_out.rows.tolist() == list(range(30, 40))
    assert tested.model.assess(data).outputs == pytest.approx(alone.assess(data).outputs, rel=1e-9)
    assert tested.model.margin == pytest.approx(alone.margin)


def test_curves_on_both_sides_of_a_test_set_are_reported(tecator):
    result = fdagui.evaluate(tecator, "fat", "pls", test="split=test")
    assert len(result.held_out.rows) == 43
    assert "7 test curves share an identical curve" in result.cautions[0]["text"]
    assert result.samples < 43 and "the other 36 test curves" in result.verdict


def test_sizes_are_capped_with_a_note(bumps):
    result = fdagui.evaluate(bumps(curves=6), "class", "fpca(components=5) | lda", cv="kfold:3")
    assert any("capped" in note for note in result.notes)


def test_rare_classes_are_named(bumps):
    labels = ["a", "b"] * 13 + ["rare"] * 3 + ["lone"]
    result = fdagui.evaluate(bumps(curves=30, kind=labels), "kind", "plsda")
    assert len(result.held_out.rows) == 30
    assert "'lone'" in " ".join(result.notes) and "'rare' (3)" in " ".join(result.notes)
    assert result.sections


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["a"] * 30, r"same 'kind' \(a\)"),
        ([f"n{i}" for i in range(30)], "only one sample of 'n0'"),
        ([*map(str, np.arange(29) / 7), "lost"], "curve 30 has 'lost'"),
    ],
)
def test_hopeless_targets_are_refused(bumps, labels, cause):
    with pytest.raises(fdagui.InputError, match=cause):
        fdagui.evaluate(bumps(curves=30, kind=labels), "kind", "ridge")


def test_unlabelled_curves_are_predicted_and_excluded_ones_are_named(bumps):
    data = replace(bumps(kind=[None, None, *["a", "b"] * 29]), excluded=(5,))
    result = fdagui.evaluate(data, "kind", "plsda")
    assert not {0, 1, 5} & set(result.held_out.rows)
    assert "Excluded by the user: 1 curve (6)." in result.notes
    table = result.sections[-1].views[0]
    assert [row[:2] for row in table.cells] == [("1", "a"), ("2", "b")]


def test_coded_classes_are_said_to_be_classes_and_can_be_changed(bumps):
    data = bumps(code=np.arange(60) % 3 + 1)
    result = fdagui.evaluate(data, "code", "ridge")
    assert result.task == "classification" and "treated as classes" in result.notes[0]
    assert set(result.model.predict(data)) <= {1, 2, 3}
    assert fdagui.evaluate(data, "code", "ridge", task="regression").task == "regression"
    assert fdagui.evaluate(data, "code", "pls").task == "regression"


def test_progress_rises_and_cancelling_stops_the_run(bumps):
    seen = []

    def watch(progress):
        seen.append(progress.fraction)
        if len(seen) == 3:
            monitor.cancel()

    monitor = Monitor(watch)
    with pytest.raises(Cancelled):
        fdagui.evaluate(bumps(), "class", "fpca | lda", repeats=1000, monitor=monitor)
    assert seen[0] < seen[2] < 1


def test_a_failing_method_becomes_a_message(bumps, install):
    class Broken(Classifier):
        id = "broken"

        def fit(self, features, target, task):
            return 1 / 0

    install(Broken)
    with pytest.raises(fdagui.InputError, match="'broken' failed: ZeroDivisionError"):
        fdagui.evaluate(bumps(), "class", "broken")


def test_a_job_that_cannot_fit_in_memory_is_refused_first():
    values = np.random.default_rng(0).normal(size=(300_000, 2))
    data = fdagui.Dataset.from_arrays(values, columns={"y": values[:, 0]})
    with pytest.raises(fdagui.InputError, match=r"GB of memory.*fewer curves"):
        fdagui.evaluate(data, "y", "svm", group="none")


class Fussy(PredictorFit):
    def predict(self, features):
        if (features != features.round()).any():
            raise ValueError("whole numbers only")
        return np.column_stack([features[:, 1], -features[:, 1]])


class Counts(Classifier):
    """Fails on the in-between curves that the importance view asks about."""

    id = "counts"

    def fit(self, features, target, task):
        return Fussy()


def test_a_view_that_fails_does_not_keep_a_project_from_saving(install, tmp_path):
    install(Counts)
    values = np.random.default_rng(0).integers(-9, 9, size=(20, 8)) * [0, *[1] * 6, 0]
    data = fdagui.Dataset.from_arrays(values, columns={"class": np.arange(20) % 2})
    run = fdagui.Run(fdagui.evaluate(data, "class", "counts"))
    fdagui.save_project(fdagui.Project(data, (run,)), tmp_path / "p.fdaproject")
    [saved] = fdagui.load_project(tmp_path / "p.fdaproject").runs
    sections = {section.title: section.views for section in saved.result.sections}
    assert "whole numbers only" in sections["What matters"][-1].text

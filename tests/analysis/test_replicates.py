import numpy as np
import pytest

import fdagui


def replicated(seed, noise=0.2, shuffle=True, **columns):
    """40 samples × 5 replicates, with labels that are random by sample."""
    rng = np.random.default_rng(seed)
    sample = np.repeat(np.arange(40), 5)
    sample = rng.permutation(sample) if shuffle else sample
    values = rng.normal(size=(40, 60)).cumsum(axis=1)[sample] + noise * rng.normal(size=(200, 60))
    columns = {name: cells(sample) for name, cells in columns.items()}
    return fdagui.Dataset.from_arrays(values, columns={"class": sample % 2, **columns}), sample


def same_grouping(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def test_unmarked_replicates_score_chance_until_the_grouping_is_undone():
    def accuracy(seed, **options):
        return fdagui.evaluate(replicated(seed)[0], "class", "knn", **options).metrics["accuracy"]

    assert np.mean([accuracy(seed) for seed in range(20)]) == pytest.approx(0.5, abs=0.05)
    assert accuracy(0, group="none") > 0.9


@pytest.mark.parametrize(("noise", "shuffle"), [(0.01, True), (1.0, True), (6.0, False)])
def test_near_identical_curves_are_found(noise, shuffle):
    data, sample = replicated(0, noise, shuffle)
    result = fdagui.evaluate(data, "class", "lda")
    assert same_grouping(result.labelled.groups, sample)
    assert any("replicates of 40 samples" in note for note in result.notes)


@pytest.mark.parametrize("name", ["Subject ID", "jar"])
def test_a_column_that_marks_replicates_is_used_unasked(name):
    data, sample = replicated(0, noise=50, **{name: lambda sample: [f"s{i}" for i in sample]})
    result = fdagui.evaluate(data, "class", "lda")
    assert result.labelled.group_column == name
    assert same_grouping(result.labelled.groups, sample)
    assert any(name in note for note in result.notes)


def test_other_columns_are_not_taken_for_replicates(bumps):
    rows = np.arange(60)
    data = bumps(replicate=rows // 2 % 3, day=rows // 6, name=np.array(["x", "y"])[rows % 2])
    assert fdagui.evaluate(data, "class", "lda").labelled.groups.max() == 59


@pytest.mark.parametrize("classes", [2, 6, 20])
def test_tight_classes_are_not_replicates(classes):
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(classes), 8)
    values = rng.normal(size=(classes, 50))[labels] + 1e-3 * rng.normal(size=(len(labels), 50))
    data = fdagui.Dataset.from_arrays(values, columns={"class": labels})
    result = fdagui.evaluate(data, "class", "lda")
    assert result.labelled.groups.max() == len(labels) - 1
    assert result.metrics["accuracy"] == 1


def test_replicates_are_found_in_data_too_large_for_one_block():
    rng = np.random.default_rng(0)
    sample = rng.permutation(np.repeat(np.arange(1000), 3))
    values = rng.normal(size=(1000, 40)).cumsum(axis=1)[sample] + 0.02 * rng.normal(size=(3000, 40))
    data = fdagui.Dataset.from_arrays(values, columns={"class": sample % 2})
    groups = fdagui.evaluate(data, "class", "lda").labelled.groups
    assert len(set(zip(sample, groups, strict=True))) == 1000
    assert groups.max() > 950


def test_unmarked_triplicates_of_real_spectra(shared):
    marked = fdagui.read(shared / "data" / "reference" / "mayonnaise.csv")
    data = fdagui.Dataset.from_arrays(marked.values, marked.x, {"class": marked.columns["class"]})
    groups = fdagui.evaluate(data, "class", "lda").labelled.groups
    assert same_grouping(groups, marked.columns["sample"])

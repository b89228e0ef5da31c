import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdagui import Dataset, InputError, fit
from fdagui.data.edits import average_replicates
from fdagui.plugin import trapezoid_weights
from fdagui.workspace.annotations import filtered


def test_the_integral_uses_the_true_x():
    assert trapezoid_weights(np.array([0.0, 1, 10])) @ [1, 0, 0] == 0.5


@given(st.lists(st.floats(1e-6, 1e3), min_size=1, max_size=30))
def test_weights_are_positive_and_agree_with_numpy(steps):
    x = np.cumsum([0, *steps])
    assert (trapezoid_weights(x) > 0).all()
    assert trapezoid_weights(x) @ np.sin(x) == pytest.approx(np.trapezoid(np.sin(x), x), abs=1e-9)


def test_falling_and_repeated_x_are_repaired_with_notes():
    data = Dataset.from_arrays([[6, 4, 2, 0]], [2, 1, 1, 0])
    assert data.x.tolist() == [0, 1, 2]
    assert data.values.tolist() == [[0, 3, 6]]
    assert "sorted" in data.notes[0] and "averaged" in data.notes[1]


def test_a_missing_value_does_not_count_in_an_average():
    assert Dataset.from_arrays([[6, np.nan, 6, 1]], [1, 1, 1, 2]).values[0, 0] == 6


def test_a_dataset_cannot_be_changed_from_outside():
    values = np.ones((3, 4))
    data = Dataset.from_arrays(values)
    values[:] = 0
    assert data.values.all()
    with pytest.raises(ValueError, match="read-only"):
        data.values[0, 0] = 5


def test_channels_are_the_last_axis():
    values = np.random.default_rng(0).normal(size=(3, 5, 2))
    data = Dataset.from_arrays(values)
    assert np.array_equal(data.values, values)
    assert np.array_equal(data.curve(-1)[1], values[-1])


@given(st.lists(st.integers(0, 5), max_size=8))
def test_irregular_curves_keep_their_own_points_in_any_subset(rows):
    values = np.random.default_rng(0).normal(size=(6, 7))
    values[values < -0.3] = np.nan
    subset = Dataset.from_arrays(values).curves.as_irregular()[np.array(rows, dtype=int)]
    assert len(subset) == len(rows)
    for position, row in enumerate(rows):
        assert subset.curve(position)[1][0].tolist() == values[row][~np.isnan(values[row])].tolist()


@pytest.mark.parametrize(
    ("cells", "goal"),
    [
        ([1, 2, 3] * 4, "classification"),
        ([0.5, 1.5] * 6, "classification"),
        (["a", "b", None] * 4, "classification"),
        ([0, 10, 20, 50, 100, 200] * 2, "regression"),
        (np.linspace(0, 1, 12), "regression"),
    ],
)
def test_the_values_decide_the_task(cells, goal):
    assert Dataset.from_arrays(np.eye(12), columns={"y": cells}).target("y").goal == goal


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 2, 3],), "curves × points"),
        (([[1, 2]], [1, 2, 3]), "3 values"),
        (([["a", "b"]],), "numbers"),
        (([[1, 2]], [1, np.nan]), "missing or infinite"),
        (([[1, 2]], None, {"class": ["a", "b"]}), "'class' must have one value"),
    ],
)
def test_bad_arrays_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Dataset.from_arrays(*arguments)


def test_unknown_names_get_the_nearest_one():
    data = Dataset.from_arrays(np.eye(2), columns={"Protein": ["high", "low"]})
    assert data.matching("protein=HIGH").tolist() == [True, False]
    with pytest.raises(InputError, match="Did you mean 'Protein'"):
        data.target("protien")
    with pytest.raises(InputError, match="Did you mean 'high'"):
        data.matching("Protein=hihg")


def test_genotypes_stay_apart_in_conditions_averages_and_scores():
    amounts = np.array([0.0, 1, 2] * 6)
    values = amounts[:, None] + 0.01 * np.random.default_rng(0).normal(size=(18, 4))
    data = Dataset.from_arrays(values, columns={"genotype": ["AA", "Aa", "aa"] * 6})
    assert data.where("genotype=Aa").ids == data.ids[1::3]
    assert np.array_equal(filtered(data, "Genotype = aa"), amounts == 2)
    assert average_replicates(data, "genotype").ids == ("AA", "Aa", "aa")
    model = fit(data.where("genotype=AA,Aa"), "genotype", "lda")
    assert model.assess(data).batch_cautions[-1]["code"] == "unknown_class"
    assert model.assess(data).table.cells[2][-1] == "aa"
    # Where only one label can be meant, its case does not matter.
    assert len(data.where("genotype=AA").where("genotype=aa")) == 6

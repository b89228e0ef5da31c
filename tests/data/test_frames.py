import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdagui import Dataset, InputError


def test_numbered_columns_are_the_curve_and_the_rest_annotate_it():
    frame = pd.DataFrame(
        {
            "id": ["007", "b"],
            "4000": [1.0, 2.0],
            3998: pd.array([3, None], dtype="Int64"),
            "3996.0": [5.0, 6.0],
            "ratio": [0.5, np.nan],
            "kind": pd.Categorical(["x", None]),
            "note": pd.array([None, "y"], dtype="string"),
        }
    )
    data = Dataset.from_pandas(frame)
    assert data.ids == ("007", "b")
    assert data.x.tolist() == [3996, 3998, 4000]
    np.testing.assert_array_equal(data.values, [[5, 3, 1], [6, np.nan, 2]])
    np.testing.assert_array_equal(data.columns["ratio"], [0.5, np.nan])
    assert data.columns["kind"].tolist() == ["x", ""]
    assert data.columns["note"].tolist() == ["", "y"]


@given(st.integers(1, 4), st.integers(2, 5), st.integers(1, 3))
def test_a_dataset_survives_the_round_trip(count, points, channels):
    values = np.random.default_rng(0).normal(size=(count, points, channels))
    columns = {"kind": ["a", None, "b", "a"][:count], "amount": np.arange(count)}
    data = Dataset.from_arrays(values, np.arange(points) / 3, columns, ids="dcba"[:count])
    again = Dataset.from_pandas(data.to_pandas(), x="x" if channels > 1 else None)
    assert again.checksum == data.checksum
    assert again.curves.axes.channels == data.curves.axes.channels


def test_frames_and_datasets_share_no_memory():
    frame = pd.DataFrame(np.ones((2, 3)))
    data = Dataset.from_pandas(frame)
    frame.iloc[0, 0] = 5
    exported = data.to_pandas()
    exported.iloc[1, 1] = 5
    assert (data.values == 1).all()


LONG = pd.DataFrame(
    {
        "patient": ["b", "a", "b", "a", "a"],
        "day": [4, 0, 1, 2, 7],
        "level": [1.0, 2.0, 3.0, 4.0, 5.0],
        "arm": ["drug", "none", "drug", "none", "none"],
    }
)


def test_rows_of_points_become_irregular_curves():
    data = Dataset.from_pandas(LONG, id="patient", x="day")
    assert data.ids == ("b", "a")
    assert [part.tolist() for part in data.curve(0)] == [[1, 4], [3, 1]]
    assert data.columns["arm"].tolist() == ["drug", "none"]
    assert Dataset.from_pandas(data.to_pandas(), x="day").checksum == data.checksum


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (LONG, {}, "No column is headed by a number"),
        (LONG, {"id": "patient", "x": "days"}, "Did you mean 'day'"),
        (LONG.assign(day=1), {"id": "patient", "x": "day"}, "two rows at day = 1"),
        (LONG.assign(day=np.nan), {"id": "patient", "x": "day"}, "each with a value"),
        (pd.DataFrame({1: ["high"], 2: [1.0]}), {}, "must be numbers.*high"),
        (pd.DataFrame([[1, 2, 3]], columns=["a", "a", 1]), {}, "same name: a"),
    ],
)
def test_a_frame_that_holds_no_curves_is_refused(frame, options, message):
    with pytest.raises(InputError, match=message):
        Dataset.from_pandas(frame, **options)

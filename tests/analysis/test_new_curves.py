import numpy as np
import pytest
from scipy.interpolate import CubicSpline

import fdagui
from fdagui import Dataset


@pytest.fixture(scope="module")
def model(tecator):
    return fdagui.fit(tecator, "fat", "savgol(derivative=2) | snv | pls")


def test_x_is_matched_by_value(model, tecator):
    expected = model.predict(tecator)
    rounded = model.assess(Dataset.from_arrays(tecator.values[:, ::-1], tecator.x.round(2)[::-1]))
    assert np.array_equal(rounded.values, expected)
    x = tecator.x + 0.7
    shifted = model.assess(
        Dataset.from_arrays(CubicSpline(tecator.x, tecator.values, axis=1)(x), x)
    )
    assert shifted.values == pytest.approx(expected, abs=0.3)
    assert "resampled" in shifted.notes[-1]


def test_curves_that_fall_short_are_refused_with_both_ranges(model, tecator):
    with pytest.raises(fdagui.InputError, match=r"850 to 1029.8.*needs 850 to 1050"):
        model.predict(Dataset.from_arrays(tecator.values[:, :90], tecator.x[:90]))
    for gap, cause in ((slice(90, None), "Covers 850 to"), (slice(30, 60), "nothing from")):
        values = tecator.values[:3].copy()
        values[1, gap] = np.nan
        said = model.assess(values)
        assert said.answered.tolist() == [True, False, True]
        assert cause in said.cautions[1][0]["text"] and np.isnan(model.predict(values)[1])


def test_a_cropped_model_needs_only_its_own_range(tecator):
    model = fdagui.fit(tecator, "fat", "crop(start=900, stop=1000) | pls")
    part = Dataset.from_arrays(tecator.values[:, 20:80], tecator.x[20:80])
    assert np.array_equal(model.predict(part), model.predict(tecator))


def test_channels_are_matched_by_name():
    values = np.random.default_rng(0).normal(size=(20, 12, 2))

    def named(values, *channels):
        return Dataset.from_arrays(
            values, None, {"y": values[:, 3, 0]}, axes=fdagui.Axes(channels=channels)
        )

    model = fdagui.fit(named(values, "left", "right"), "y", "pls")
    assert np.array_equal(
        model.predict(named(values[..., ::-1], "right", "left")), model.predict(values)
    )
    with pytest.raises(fdagui.InputError, match="needs the channels left, right"):
        model.predict(named(values, "left", "up"))


def test_ordinary_curves_are_rarely_marked_and_intervals_cover(bumps):
    marked, covered = [], []
    for seed in range(8):
        new = bumps(curves=300, seed=100 + seed)
        said = fdagui.evaluate(bumps(seed=seed), "y", "pls").model.assess(new)
        marked.append(said.unusual.mean())
        covered.append(np.mean(abs(said.values - new.columns["y"]) <= said.margin))
    assert np.mean(marked) <= 0.05
    assert 0.92 <= np.mean(covered) <= 0.99


def test_noise_is_marked_alone_and_in_a_batch(model, tecator):
    values = tecator.values[:4].copy()
    values[2] += np.random.default_rng(0).normal(scale=0.05, size=100)
    batch, alone = model.assess(values), [model.assess(curve) for curve in values]
    assert (
        batch.unusual.tolist() == [each.unusual[0] for each in alone] == [False, False, True, False]
    )
    assert batch.values == pytest.approx([each.values[0] for each in alone])


def test_new_curves_that_carry_the_target_are_scored(bumps):
    model = fdagui.fit(bumps(height=9), "class", "plsda")
    new = bumps(curves=4, seed=1, height=9)
    new = Dataset.from_arrays(new.values, new.x, {"Class": ["A", "B", "other", None]})
    said = model.assess(new)
    assert said.metrics["accuracy"] == 1 and len(said.held_out.rows) == 2
    assert [(c["code"], "'other'" in c["text"]) for c in said.batch_cautions] == [
        ("unknown_class", True)
    ]


def test_a_model_of_sparse_curves_states_its_own_needs():
    rng = np.random.default_rng(0)
    level = rng.normal(size=60)
    values = np.where(np.arange(21) % 5 == np.arange(60)[:, None] % 5, level[:, None], np.nan)
    model = fdagui.fit(Dataset.from_arrays(values, np.arange(21), {"y": level}), "y", "fpca | pls")
    assert model.predict(Dataset.from_arrays([[1, 1, 1]], [-0.5, 7.3, 20.5])) == pytest.approx(
        1, abs=0.1
    )
    with pytest.raises(fdagui.InputError, match="Covers 30 to 40, but the model needs"):
        model.predict(Dataset.from_arrays([[1, 1]], [30, 40]))


def test_x_in_another_unit_is_refused_even_where_the_ranges_overlap(tecator):
    def measured_in(unit, x):
        return Dataset.from_arrays(tecator.values, x, tecator.columns, axes=fdagui.Axes("x", unit))

    model = fdagui.fit(measured_in("nm", tecator.x), "fat", "pls")
    with pytest.raises(fdagui.InputError, match=r"400 to 4000 cm⁻¹.*850 to 1050 nm"):
        model.predict(measured_in("cm⁻¹", np.linspace(400, 4000, 100)))
    assert len(model.predict(measured_in("mµ", tecator.x))) == len(tecator)


@pytest.mark.parametrize("given", [("", "", ""), ("large", "", "other")])
def test_known_classes_stand_beside_the_predictions(tecator, given):
    model = fdagui.fit(tecator.take(range(4, 100)), "class", "plsda")
    said = model.assess(Dataset.from_arrays(tecator.values[1:4], tecator.x, {"class": given}))
    columns = dict(zip(said.table.header, zip(*said.table.cells, strict=True), strict=True))
    assert columns.get("observed", (None,) * 3) == tuple(name or None for name in given)
    assert said.metrics.get("accuracy") == (1 if any(given) else None)

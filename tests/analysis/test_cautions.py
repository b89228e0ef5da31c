"""No wrong prediction goes unmarked, and a model holds nothing that it does not need."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fdagui
from fdagui import Axes, Dataset, InputError
from fdagui.plugin import Predictor
from fdagui.plugin.registry import registry
from fdagui.plugin.state import encode

DAMAGE = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "damaged_curves.py"))
BUILT_IN = {
    id: method
    for id, method in registry().of_kind(Predictor).items()
    if method.__module__.startswith("fdagui_builtin")
}


@pytest.fixture(scope="module")
def train(tecator):
    return tecator.where("split=train")


@pytest.fixture(scope="module")
def new(tecator):
    return tecator.where("split=test")


@pytest.fixture(scope="module")
def pls(train):
    return fdagui.fit(train, "fat", "pls")


def changed(data, values, **axes):
    return Dataset.from_arrays(values, data.x, data.columns, data.ids, Axes(**axes))


def without(data, points, rows=slice(None)):
    values = data.values.copy()
    values[rows, points] = np.nan
    return changed(data, values)


def codes(prediction):
    return [[caution["code"] for caution in own] for own in prediction.cautions]


def covered(prediction, truth):
    return np.abs(prediction.values - truth) <= prediction.margins


def test_empty_cells_are_filled_from_the_training_shapes(pls, new):
    whole, holed = pls.assess(new), pls.assess(without(new, slice(49, 52)))
    assert holed.metrics["rmse"] < 1.05 * whole.metrics["rmse"]
    assert covered(holed, new.columns["fat"]).mean() >= 0.9


def test_what_cannot_be_filled_widens_the_interval_or_withholds_that_curve_alone():
    def made(seed):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(200, 40))
        y = 3 * values[:, 10] + values[:, 20] + rng.normal(0, 0.1, 200)
        return Dataset.from_arrays(values, None, {"y": y})

    model, new = fdagui.fit(made(0), "y", "ridge(kernel=linear)"), made(1)
    whole, weak = model.assess(new), model.assess(without(new, 20))
    assert (weak.margins > 5 * whole.margins).all() and "incomplete" in codes(weak)[0]
    assert 0.9 <= covered(weak, new.columns["y"]).mean() < 1
    blind = model.assess(without(new, 10, slice(1, None)))
    assert codes(blind)[1:] == [["too_incomplete"]] * 199 and np.isnan(blind.values[1:]).all()
    assert blind.values[0] == pytest.approx(whole.values[0])


def test_a_coarser_grid_is_measured_for_auto(train, new):
    said = fdagui.fit(train, "fat").assess(Dataset.from_arrays(new.values[:, ::9], new.x[::9]))
    assert covered(said, new.columns["fat"]).mean() >= 0.9


def test_one_short_training_curve_does_not_let_short_curves_mislead(train, new):
    model = fdagui.fit(without(train, slice(90, None), 0), "fat", "pls")
    said = model.assess(Dataset.from_arrays(new.values[:, :-5], new.x[:-5]))
    assert covered(said, new.columns["fat"]).mean() >= 0.9


def test_a_gap_where_the_model_does_not_look_costs_nothing(bumps):
    model, new = fdagui.fit(bumps(), "class", "rkvs(points=2) | lda"), bumps(seed=1)
    unused, used = (model.assess(without(new, p, slice(1, None))) for p in (35, slice(11, 14)))
    assert not any("incomplete" in own for own in codes(unused))
    assert used.marked[1:].all()


@pytest.mark.parametrize("id", ["pls", "pcr", "knn"])
def test_damage_is_rarely_both_harmful_and_unmarked(tecator, id):
    found = DAMAGE["measure"](tecator, "fat", id, seed=1)
    found.pop("sound")
    assert np.mean([silent for silent, _, _ in found.values()]) <= 0.1


def test_sound_curves_are_rarely_marked(tecator):
    marked = []
    for seed in range(6):
        test, rest = np.split(np.random.default_rng(seed).permutation(215), [70])
        marked.append(
            fdagui.fit(tecator.take(rest), "fat", "pls").assess(tecator.take(test)).marked
        )
    assert np.mean(marked) <= 0.1


def spectra(count, seed, shift=0.0):
    rng, x = np.random.default_rng(seed), np.linspace(0, 100, 120)
    amounts = rng.uniform(1, 1.3, (count, 3))
    bands = np.exp(-(((x + shift - np.array([[30], [36], [70]])) / 6) ** 2))
    values = amounts @ bands + rng.normal(0, 0.002, (count, 120))
    return Dataset.from_arrays(values, x, {"y": amounts[:, 0]})


def test_a_drift_too_small_to_look_unusual_is_named():
    model, moved = fdagui.fit(spectra(80, 0), "y", "pls"), spectra(60, 1, shift=0.015)
    said = model.assess(moved)
    assert covered(said, moved.columns["y"]).mean() < 0.5
    assert said.unusual.mean() > 0.9 and "shifted along x" in said.overview[0]["text"]


@pytest.mark.parametrize(("factor", "count"), [(0, 1), (0.5, 1), (0, 3), (0.9, 1)])
def test_bad_training_curves_do_not_move_the_limits(shared, factor, count):
    data = fdagui.read(shared / "data" / "reference" / "gasoline.csv").take(range(50))
    rest, new = data.take(range(10, 50)), data.values[:10]
    values = rest.values.copy()
    values[:count] *= factor
    model = fdagui.fit(changed(rest, values), "octane", "pls")
    assert model.assess(new + 0.05 * np.exp(-(((data.x - 1300) / 15) ** 2))).unusual.all()


def test_a_rare_class_is_not_taken_for_bad_curves():
    def made(seed):
        rare = np.arange(100) < 5
        values = np.random.default_rng(seed).normal(size=(100, 20)) + 30 * rare[:, None]
        return Dataset.from_arrays(values, None, {"class": np.where(rare, "rare", "common")})

    assert fdagui.fit(made(0), "class", "lda").assess(made(1)).marked[:5].mean() < 0.5


def test_intervals_follow_errors_that_grow_with_the_level():
    def made(count, seed):
        rng, x = np.random.default_rng(seed), np.linspace(0, 1, 20)
        level = 10 ** rng.uniform(0, 3, count)
        values = np.outer(level, np.sin(3 * x)) + rng.normal(0, 0.01, (count, 20))
        return Dataset.from_arrays(values, x, {"y": level * rng.normal(1, 0.1, count)})

    new, thirds, negative = made(1500, 99), [], []
    truth = new.columns["y"]
    for seed in range(4):
        said = fdagui.evaluate(made(400, seed), "y", "pls").model.assess(new)
        thirds.append(covered(said, truth)[np.argsort(truth)].reshape(3, -1).mean(axis=1))
        negative.append(said.intervals[:, 0] < 0)
    assert np.mean(thirds, axis=0) == pytest.approx([0.94] * 3, abs=0.04)
    assert np.mean(negative) < 0.15


def test_a_number_outside_the_calibrated_range_is_marked(tecator):
    fat = tecator.columns["fat"]
    model = fdagui.fit(tecator.take(np.flatnonzero(fat < 25)), "fat", "pls")
    said = model.assess(tecator.take(np.flatnonzero(fat > 33)))
    assert all("out_of_range" in own for own in codes(said))


def test_training_curves_are_known_again_and_not_scored(pls, tecator, train, new):
    assert pls.assess(train).metrics == {} and pls.assess(train.values).trained_on.all()
    mixed, alone = pls.assess(tecator.take(range(160, 215))), pls.assess(new)
    assert mixed.trained_on.sum() == 12 and mixed.metrics == pytest.approx(alone.metrics)
    # Tecator's test set repeats seven training curves under other ids.
    assert [c["code"] for c in mixed.batch_cautions] == ["training_curves", "identical_curves"]


def test_channels_of_other_names_are_asked_about():
    values = np.random.default_rng(0).normal(size=(30, 12, 2))

    def named(values, *channels):
        return Dataset.from_arrays(
            values, None, {"y": values[:, 3, 0]}, axes=Axes(channels=channels)
        )

    model = fdagui.fit(named(values, "ch1", "ch2"), "y", "pls")
    expected, swapped = model.predict(values), values[..., ::-1]
    assert np.array_equal(model.predict(named(swapped, "CH_2", "CH_1")), expected)
    with pytest.raises(InputError, match="--channel ch1=ch_4"):
        model.predict(named(swapped, "ch_4", "ch_5"))
    told = model.assess(named(swapped, "ch_4", "ch_5"), {"ch1": "ch_5", "ch2": "ch_4"})
    assert np.array_equal(told.values, expected)


@pytest.mark.parametrize(
    ("x", "x_unit", "y", "y_name", "y_unit"),
    [
        (lambda x: x, "nm", lambda a: 10**-a, "transmittance", ""),
        (lambda x: x / 1000, "µm", lambda a: 100 * 10**-a, "Transmittance", "%"),
        (lambda x: 1e7 / x, "cm⁻¹", lambda a: 1000 * a, "absorbance", "mAU"),
    ],
)
def test_other_units_are_converted(train, new, x, x_unit, y, y_name, y_unit):
    labelled = changed(train, train.values, x_unit="nm", y_name="absorbance", y_unit="AU")
    model = fdagui.fit(labelled, "fat", "pls")
    other = Dataset.from_arrays(y(new.values), x(new.x), axes=Axes("x", x_unit, y_name, y_unit))
    for given in (other, replace(other, curves=other.curves.as_irregular())):
        said = model.assess(given)
        assert said.values == pytest.approx(model.predict(new.values), abs=1e-6)
        assert "converted" in [note.code for note in said.notes]
    assert codes(model.assess(changed(new, new.values, y_unit="counts")))[0] == ["other_unit"]


def test_sparser_curves_than_those_in_training_get_a_wider_interval():
    def made(seed, visits):
        rng, x = np.random.default_rng(seed), np.linspace(0, 1, 60)
        scores = rng.normal(size=(80, 3))
        values = scores @ np.sin(np.outer([1, 2, 3], np.pi * x)) + rng.normal(0, 0.05, (80, 60))
        seen = np.argsort(rng.random((80, 60)), axis=1) < visits
        seen[:, [0, -1]] = True
        return Dataset.from_arrays(np.where(seen, values, np.nan), x, {"y": scores[:, 2]})

    model = fdagui.fit(made(0, 15), "y", "fpca(components=3) | pls")
    assert model.assess(made(1, 15)).marked.mean() < 0.15
    thin = model.assess(new := made(1, 3))
    assert (~covered(thin, new.columns["y"]) & ~thin.marked).mean() <= 0.1
    assert sum("incomplete" in own for own in codes(thin)) > 20


def test_an_unfinished_curve_is_undecided_and_not_scored(bumps):
    model = fdagui.early(bumps(), "class", "lda", repeats=3).stopping_model
    new = bumps(seed=1)
    said = model.assess(without(new, slice(8, None), slice(0, 30)))
    waiting = np.isnan(said.stopped_at)
    assert waiting[:30].sum() > 20 and not waiting[30:].any()
    assert all(value is None for value in said.values[waiting])
    assert all(said.records[row]["cautions"][0] == "undecided" for row in np.flatnonzero(waiting))
    assert len(said.held_out.rows) == (~waiting).sum()


def test_the_verdict_travels_with_the_model(bumps, tmp_path):
    data = bumps(height=0)
    result = fdagui.evaluate(data, "y", "pls")
    result.model.save(tmp_path / "m.fdamodel")
    card = fdagui.load_model(tmp_path / "m.fdamodel").card
    assert (card.predicts, card.curves, card.evidence) == ("y", 60, result.evidence)
    assert card.range == (data.columns["y"].min(), data.columns["y"].max()) and card.date
    assert card.verdict == result.verdict


@pytest.mark.parametrize("id", BUILT_IN)
def test_a_model_holds_training_curves_only_where_it_says_so(bumps, id):
    data = bumps(curves=30)
    data = replace(data, ids=tuple(f"patient-{k}" for k in range(30)))
    model = fdagui.fit(data, "y" if "regression" in BUILT_IN[id].goals else "class", id)
    document, arrays = encode(model)
    assert "patient-" not in str(document)
    # Methods keep them centred, weighted and scaled.
    forms = [data.values, data.curves.as_features()]
    known = np.vstack([*forms, *(form - form.mean(axis=0) for form in forms)])
    rows = np.vstack([a.reshape(-1, 40) for a in arrays if a.ndim > 1 and a.shape[-1] == 40])
    lengths = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(known, axis=1))
    held = (rows @ known.T > 0.9999 * lengths).any()
    assert model.keeps_curves or not held
    assert not model.keeps_curves or id not in ("pls", "pcr", "robust", "lda", "plsda")
    assert not np.isin(data.columns["y"], model.target.values).any()


def test_test_curves_unlike_the_training_data_are_shown(tecator):
    values = tecator.values.copy()
    values[200] += 0.5 * np.exp(-(((tecator.x - 900) / 5) ** 2))
    result = fdagui.evaluate(changed(tecator, values), "fat", "pls", test="split=test")
    sections = {section.key: section.views for section in result.sections}
    assert sections["unusual"][1].cells[0][0] == tecator.ids[200]
    assert any(200 in layer.rows for layer in sections["curves"][0].layers)


def test_a_trial_may_be_short_but_not_cut_off():
    def trials(seed, share=1.0):
        rng, x = np.random.default_rng(seed), np.arange(130) / 100
        y, phase = rng.normal(size=80), x / rng.uniform(0.85, 1.29, (80, 1))
        values = np.sin(3 * phase) + 0.3 * y[:, None] * np.exp(-(((phase - 0.85) / 0.08) ** 2))
        values += rng.normal(0, 0.02, values.shape)
        return Dataset.from_arrays(np.where(phase <= share, values, np.nan), x, {"y": y})

    model = fdagui.fit(trials(0), "y", "stretch | pls")
    assert model.assess(trials(1)).marked.mean() <= 0.1
    assert model.assess(trials(1, share=0.8)).marked.all()

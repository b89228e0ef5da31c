"""Calibration figures and several targets, against scikit-learn, scipy and brute force."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.cross_decomposition import PLSRegression

import fdagui
from fdagui.cli import main
from fdagui.plugin import Preprocessor, TransformerFit
from fdagui.storage.reading import write_clean_table

TARGETS = ["oil", "water", "kind"]


def mixtures(size=60, seed=0, gain=1.0):
    rng, x = np.random.default_rng(seed), np.linspace(0, 39, 40)
    amounts = rng.normal(5, 1, (size, 3))
    values = amounts @ np.exp(-(((x - [[10], [18], [28]]) / 5) ** 2))
    values = gain * (values + 0.05 * rng.normal(size=values.shape)) + (gain - 1)
    oil, water = (amounts[:, :2] + 0.1 * rng.normal(size=(size, 2))).T
    columns = {"oil": oil, "water": water, "kind": np.where(amounts[:, 2] > 5, "high", "low")}
    return fdagui.Dataset.from_arrays(values, x, columns)


def with_columns(data, **columns):
    return replace(data, columns=data.columns | columns)


def view(result, key):
    return next(v for section in result.sections for v in section.views if v.key == key)


def reference_pls(data, rows, target, components=3):
    """Curves are weighted as in the trapezoid rule."""
    features = data.values * np.sqrt(data.curves.weights)
    pls = PLSRegression(components, scale=False).fit(features[rows], data.columns[target][rows])
    return pls, pls.predict(features)


def test_figures_and_tests_match_scipy():
    data = with_columns(mixtures(), split=np.repeat(["train", "test"], [40, 20]))
    result = fdagui.evaluate(data, "oil", "pls(components=3)", test="split=test", group="none")
    truth, said = data.columns["oil"], reference_pls(data, slice(40), "oil")[1]
    errors, line = (said - truth)[40:], stats.linregress(said[40:], truth[40:])
    expected = {
        "rmsec": np.sqrt(((said - truth)[:40] ** 2).mean()),
        "sep": errors.std(ddof=1),
        "slope": line.slope,
        "intercept": line.intercept,
    }
    assert {name: result.metrics[name] for name in expected} == pytest.approx(expected)
    figures = {name: cells for name, *cells in view(result, "figures").cells}
    assert figures["Curves"] == [40, 40, 20]
    assert figures["Highest reference"][2] == truth[40:].max()
    assert figures["RMSEC, RMSECV, RMSEP"][::2] == [result.metrics[n] for n in ("rmsec", "rmse")]
    spreads = (figures["SEP"][2] / figures["SEP"][1]) ** 2
    p_values = [
        stats.ttest_1samp(errors, 0).pvalue,
        2 * stats.t.sf(abs(line.slope - 1) / line.stderr, 18),
        2 * stats.t.sf(abs(line.intercept) / line.intercept_stderr, 18),
        stats.f.sf(spreads, 19, 39),
    ]
    assert [row[-2] for row in view(result, "tests").cells] == pytest.approx(p_values)


def test_components_and_leverage_match_scikit_learn_and_show_a_wrong_reference():
    data = mixtures()
    data = with_columns(data, oil=data.columns["oil"] + 1.5 * (np.arange(60) == 17))
    result = fdagui.evaluate(data, "oil", "pls(components=3)", group="none")
    pls, said = reference_pls(data, slice(None), "oil")
    design = np.column_stack([np.ones(60), pls.x_scores_])
    hat, errors = np.diag(design @ np.linalg.pinv(design)), said - data.columns["oil"]
    points = view(result, "leverage").layers[-1]
    assert points.x == pytest.approx(hat)
    assert points.y == pytest.approx(errors / np.sqrt(errors @ errors / 56 * (1 - hat)))
    assert view(result, "to_check").cells[0][0] == "18"
    assert np.abs(view(result, "scores").variables["component 2"]) == pytest.approx(
        np.abs(pls.x_scores_[:, 1])
    )
    for key, vectors in (("loadings", pls.x_loadings_), ("weights", pls.x_weights_)):
        drawn = view(result, key).layers[1].y * np.sqrt(data.curves.weights)
        assert np.abs(drawn) == pytest.approx(np.abs(vectors[:, 1]))
    flexible = fdagui.evaluate(data, "oil", "gp", group="none")
    assert view(flexible, "to_check").cells[0][0] == "18"


def test_the_regression_vector_applies_to_the_processed_curve():
    data = mixtures()
    result = fdagui.evaluate(data, "oil", "snv | pls(components=3)", group="none")
    assert result.coefficients is None
    beta, processed = view(result, "processed_beta").layers[1].y, fdagui.process(data, "snv").values
    gaps = result.model.predict(data) - processed @ (beta * data.curves.weights)
    assert np.ptp(gaps) < 1e-8


def test_kennard_stone_matches_brute_force_and_keeps_replicates_together():
    data = mixtures()
    distances = cdist(data.values, data.values)
    chosen = list(np.unravel_index(distances.argmax(), distances.shape))
    while len(chosen) < 45:
        chosen.append(distances[chosen].min(axis=0).argmax())
    result = fdagui.evaluate(data, "oil", "pls", test="kennard-stone:25%", group="none")
    assert set(result.held_out.rows) == set(range(60)) - set(chosen)
    paired = with_columns(data, jar=np.arange(60) // 2)
    rows = fdagui.evaluate(paired, "oil", "pls", test="kennard-stone:14", group="jar").held_out.rows
    assert len(rows) == 14 and len(set(rows // 2)) == 7
    by_class = fdagui.evaluate(data, "kind", "plsda", test="kennard-stone:20", group="none")
    assert by_class.held_out.truth.counts == pytest.approx(data.target("kind").counts / 3, abs=1)
    with pytest.raises(fdagui.InputError, match="from 1 to 57"):
        fdagui.evaluate(data, "oil", "pls", test="kennard-stone:60")


def test_several_targets_share_splits_and_work_despite_gaps(install):
    seen = []

    class Counted(TransformerFit):
        def transform(self, curves):
            seen.append(len(curves))
            return curves

    class Counting(Preprocessor):
        """Counts its calls."""

        id = "counting"
        per_curve = True

        def fit(self, data, target, task):
            return Counted()

    install(Counting)
    data = mixtures()
    gappy = with_columns(data, water=np.where(np.arange(60) % 4, data.columns["water"], np.nan))
    result = fdagui.evaluate(gappy, ["oil", "water"], "counting | pls", group="none")
    assert [size for size in seen if size > 40] == [60]
    oil, water = result.parts
    for one, other in zip(oil.labelled.splits(), water.labelled.splits(), strict=True):
        assert set(water.labelled.rows[other.test]) == {row for row in one.test if row % 4}
    assert [each["target"] for each in result.summary["results"]] == ["oil", "water"]
    assert len(result.summary["unlabelled"]) == 15
    alone = fdagui.fit(gappy, "water", "pls", group="none")
    assert result.model.predict(data)[:, 1] == pytest.approx(alone.predict(data))
    whole = fdagui.evaluate(data, ["oil", "water"], "pls", group="none").parts[1]
    assert whole.metrics == fdagui.evaluate(data, "water", "pls", group="none").metrics


def test_several_targets_go_to_one_model_file_and_to_another_instrument(tmp_path, capsys):
    files = {name: str(tmp_path / f"{name}.csv") for name in ("old", "standards", "new")}
    write_clean_table(mixtures(), files["old"])
    write_clean_table(mixtures(gain=1.2).take(range(10)), files["standards"])
    write_clean_table(mixtures(20, seed=1, gain=1.2), files["new"])
    model, moved, project = (
        str(tmp_path / n) for n in ("a.fdamodel", "b.fdamodel", "a.fdaproject")
    )
    targets = [word for name in TARGETS for word in ("--target", name)]
    run = ["run", files["old"], *targets, "--recipe", "fpca | knn", "--positive", "high"]
    assert main([*run, "--save-model", model, "--save-project", project]) == 0
    assert list(fdagui.load_project(project).runs[0].result.model.members) == TARGETS
    transfer = ["transfer", files["standards"], "--model", model, "--old", files["old"]]
    assert main([*transfer, "--save-model", moved]) == 0
    capsys.readouterr()
    errors = []
    for each in (model, moved):
        assert main(["predict", each, files["new"], "--json"]) == 0
        printed = json.loads(capsys.readouterr().out)
        assert list(printed["predictions"][0]["prediction"]) == TARGETS
        errors.append([printed["metrics"][name]["rmse"] for name in TARGETS[:2]])
    assert (np.array(errors[1]) < 0.7 * np.array(errors[0])).all()

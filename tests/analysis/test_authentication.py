import json
from dataclasses import replace

import numpy as np
import pytest

import fdagui
from fdagui.cli import main
from fdagui.plugin import Task
from fdagui.storage.reading import write_clean_table
from fdagui_builtin.representations.mahalanobis import Mahalanobis

X = np.linspace(0, 1, 40)
BANDS = np.exp(-0.5 * ((X - np.linspace(0.1, 0.9, 6)[:, None]) / 0.06) ** 2)
ADULTERANT = np.exp(-0.5 * ((X - 0.5) / 0.02) ** 2)


def spectra(rng, count, adulterant=0.0):
    amounts = 1 + 0.1 * rng.normal(size=(count, len(BANDS)))
    return amounts @ BANDS + adulterant * ADULTERANT + 0.005 * rng.normal(size=(count, len(X)))


def products(seed=0):
    rng = np.random.default_rng(seed)
    values = np.vstack([spectra(rng, 40), spectra(rng, 10, 0.2)])
    return fdagui.Dataset.from_arrays(values, X, {"kind": ["ours"] * 40 + ["fake"] * 10})


def test_the_distance_is_mahalanobis_with_a_ridge():
    train, test = np.split(np.random.default_rng(0).normal(size=(20, 30)), [15])
    fit = Mahalanobis().fit(train, None, Task())
    ridge = 5 * np.median(np.linalg.eigvalsh(np.cov(train.T))[-14:])
    deviations = test - train.mean(axis=0)
    squares = (deviations @ np.linalg.inv(np.cov(train.T) + ridge * np.eye(30)) * deviations).sum(1)
    np.testing.assert_allclose(fit.transform(test)[:, 0], np.log(squares), rtol=1e-6)


@pytest.mark.parametrize(("samples", "scans"), [(8, 1), (40, 1), (10, 4)])
def test_new_genuine_samples_are_accepted_as_promised(samples, scans):
    shares = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        values = np.repeat(spectra(rng, samples), scans, axis=0)
        values += 0.001 * rng.normal(size=values.shape)
        data = fdagui.Dataset.from_arrays(values, X, {"lot": np.arange(len(values)) // scans})
        result = fdagui.analyse("authenticate", data, group="lot")
        assert (result.samples, bool(result.cautions)) == (samples, samples < 19)
        shares.append(np.mean(result.model.predict(spectra(rng, 200)) == "accepted"))
    assert 0.93 <= np.mean(shares) < 1


def test_foreign_curves_have_no_part_in_the_model():
    data = products()
    result = fdagui.analyse("authenticate", data, genuine="kind=ours")
    alone = fdagui.analyse("authenticate", data.where("kind=ours"))
    assert result.summary["limit"] == alone.summary["limit"]
    assert (result.summary["rejected"], result.evidence, alone.evidence) == (1, "clear", None)
    assert result.columns["authenticity"][40:].tolist() == ["rejected"] * 10


def test_a_saved_model_judges_each_curve_or_says_why_not(tmp_path, capsys):
    table, model = str(tmp_path / "products.csv"), str(tmp_path / "ours.fdamodel")
    write_clean_table(products(), table)
    outputs = ["--save-model", model, "--report", str(tmp_path / "ours.html")]
    assert main(["authenticate", table, "--genuine", "kind=ours", "--steps", "snv", *outputs]) == 0
    assert "rejects 100% of the 10 other curves" in capsys.readouterr().out
    new = products(seed=1).take([0, 45, 1])
    values = new.curves.values.copy()
    values[2, :, 20:] = np.nan
    write_clean_table(replace(new, curves=new.curves.with_values(values)), tmp_path / "new.csv")
    assert main(["predict", model, str(tmp_path / "new.csv"), "--json"]) == 0
    said = json.loads(capsys.readouterr().out)["predictions"]
    assert [each["prediction"] for each in said] == ["accepted", "rejected", None]
    assert said[2]["cautions"] == ["not_covered"]


def test_too_few_genuine_samples_are_refused():
    with pytest.raises(fdagui.InputError, match="1 independent sample"):
        fdagui.analyse("authenticate", products().take([0, 0, 0]))


def test_a_classifier_can_answer_none_of_these(tmp_path):
    rng = np.random.default_rng(0)
    values = np.vstack([spectra(rng, 30), spectra(rng, 30) + BANDS[1]])
    data = fdagui.Dataset.from_arrays(values, X, {"grade": [1] * 30 + [2] * 30})
    result = fdagui.evaluate(data, "grade", "fpca | lda", none_of_these=True)
    result.model.save(tmp_path / "grades.fdamodel")
    new = np.vstack([spectra(rng, 1), spectra(rng, 1) + BANDS[1], spectra(rng, 1, 0.3)])
    said = fdagui.load_model(tmp_path / "grades.fdamodel").assess(new)
    assert said.values.tolist() == ["1", "2", "none of these"]
    assert said.records[2]["cautions"][0] == "none_of_these"
    assert result.request.settings["none_of_these"] is True

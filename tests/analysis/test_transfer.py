import json
from dataclasses import replace

import numpy as np
import pytest

import fdagui
from fdagui.cli import main
from fdagui.predict.transfer import corrections
from fdagui.report import as_command
from fdagui.storage.reading import write_clean_table

OLD_X, NEW_X = np.linspace(1000, 1400, 81), np.linspace(990, 1410, 61)


def measured(amounts, x, rng, new=False):
    """The new instrument is shifted, has another gain, and adds a baseline that comes and goes."""
    centres = np.array([1090, 1150, 1230, 1320])[:, None] + 2 * new
    values = amounts @ np.exp(-0.5 * ((x - centres) / 30) ** 2)
    if new:
        wobble = np.outer(rng.normal(0.1, 0.05, len(amounts)), np.exp(-(((x - 1140) / 50) ** 2)))
        values = values * (1.1 + 0.1 * np.sin(x / 90)) + wobble
    columns = {"fat": 10 * amounts[:, 1], "grade": np.where(amounts[:, 1] > 1, "rich", "lean")}
    return fdagui.Dataset.from_arrays(values + 0.002 * rng.normal(size=values.shape), x, columns)


@pytest.fixture(scope="module")
def lab():
    rng = np.random.default_rng(0)
    amounts = rng.normal(1, 0.2, (160, 4))
    old, new = measured(amounts, OLD_X, rng), measured(amounts, NEW_X, rng, new=True)
    return fdagui.fit(old.take(range(60)), "fat", "pls"), old, new


def rmse(errors):
    return np.sqrt(np.mean(errors**2))


def test_it_beats_bias_correction_and_foretells_its_error(lab):
    model, old, new = lab
    test, found = new.take(range(60, 160)), []
    truth = test.columns["fat"]
    for rows in np.arange(60).reshape(6, 10):
        result = fdagui.analyse("transfer", new.take(rows), model=model, old=old.take(rows))
        said = result.model.assess(test)
        errors, expected = said.values - truth, result.summary["expected_rmse"]
        found.append(
            [rmse(errors), expected, np.mean(abs(errors) <= said.margins), said.marked.mean()]
        )
    error, expected, covered, marked = np.mean(found, axis=0)
    assert error < 0.5 * np.std(model.predict(test) - truth)
    assert 0.7 < error / expected < 1.4
    assert covered > 0.88
    assert marked < 0.2
    assert result.evidence == "clear"
    spike = 0.5 * (np.abs(NEW_X - 1200) < 10)
    assert result.model.assess(test.values + spike).unusual.all()


def test_blinding_equals_refitting_with_differences_as_rows_of_zero(monkeypatch):
    rng = np.random.default_rng(1)
    usual, old = rng.normal(size=(50, 1, 6)), rng.normal(size=(4, 1, 6))
    new, weights = old + rng.normal(size=old.shape), rng.normal(size=6)
    monkeypatch.setattr(corrections, "_NOISE", 1e-9)
    blind = corrections.Blind.of(old, new, usual)
    rows = (usual - usual.mean(axis=0))[:, 0] / 7
    system, wanted = (
        np.vstack([rows, blind.shapes]),
        np.append(rows @ weights, 0 * blind.shapes[:, 0]),
    )
    moves = blind.apply(np.eye(6)[:, None]) - blind.apply(np.zeros((1, 1, 6)))
    np.testing.assert_allclose(moves[:, 0] @ weights, np.linalg.lstsq(system, wanted)[0], atol=1e-4)


def test_the_same_instrument_changes_nothing(lab):
    model, old, _ = lab
    result = fdagui.analyse("transfer", old.take(range(5)), model=model, old=old)
    np.testing.assert_allclose(result.model.predict(old), model.predict(old), atol=1e-6)
    assert [each["code"] for each in result.cautions] == ["few_standards"]


def test_a_classifier_moves_too(lab):
    _, old, new = lab
    model = fdagui.fit(old.take(range(60)), "grade", "plsda")
    moved = fdagui.analyse("transfer", new.take(range(10)), model=model, old=old).model
    assert np.mean(moved.predict(new) == new.columns["grade"]) > 0.9


def test_from_files_to_an_ordinary_model(lab, tmp_path, monkeypatch, capsys):
    model, old, new = lab
    monkeypatch.chdir(tmp_path)
    model.save("fat.fdamodel")
    write_clean_table(old.take(range(10)), "old.csv")
    # In another order, with a standard scanned twice and one that the old instrument never saw.
    write_clean_table(new.take([9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0, 70]), "new.csv")
    words = ["transfer", "new.csv", "--model", "fat.fdamodel", "--old", "old.csv", "--json"]
    assert main([*words, "--save-model", "moved.fdamodel", "--save-project", "p.fdaproject"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["standards"] == 10
    assert answer["added_error"] < 0.3 * answer["uncorrected_error"]
    moved = fdagui.load_model("moved.fdamodel")
    assert rmse(moved.predict(new) - new.columns["fat"]) < 0.3
    assert moved.card.verdict == answer["verdict"]
    assert "--old " in as_command(fdagui.load_project("p.fdaproject").runs[0].result)
    assert main([*words, "--save-model", "fat.fdamodel"]) == 2


def test_ids_that_do_not_match_are_named(lab):
    model, old, new = lab
    renamed = replace(new, ids=tuple(f"B{id}" for id in new.ids))
    with pytest.raises(fdagui.InputError, match=r"new ids are B1, .* old ones are 1, "):
        fdagui.analyse("transfer", renamed, model=model, old=old)

"""Verdicts on experiments as labs run them. In a trap, the curves hold nothing about the target."""

import json
from dataclasses import replace

import numpy as np
import pytest

import fdagui
from fdagui.cli import main
from fdagui.predict.design.likeness import Neighbours, Residuals, SameGroup
from fdagui.report.reproduce import as_command, as_python
from fdagui.storage.reading import write_clean_table

X = np.linspace(0, 1, 50)
BANDS = np.exp(-0.5 * ((X - np.linspace(0.03, 0.97, 20)[:, None]) / 0.03) ** 2)


def noise(rng, count):
    return rng.normal(size=(count, len(BANDS))) @ BANDS + 0.02 * rng.normal(size=(count, len(X)))


def table(values, y, effect=0.0, ids=None, **columns):
    values = values + effect * np.outer(y, BANDS[10])
    y = np.array(["a", "b"])[y] if y.dtype.kind == "i" else y
    return fdagui.Dataset.from_arrays(values, X, {"y": y, **columns}, ids)


def run(data, **options):
    recipe = "plsda" if data.target("y").classes else "pls"
    return fdagui.evaluate(data, "y", f"{recipe}(components=[1,2,4,8])", **options)


def codes(result):
    return [caution["code"] for caution in result.cautions]


def generated(seed, effect):
    """Samples of any number, size and spread, marked in one of the ways that labs do, or not."""
    rng = np.random.default_rng(seed)
    count, spread = 2 * int(rng.integers(8, 14)), rng.uniform(0.2, 0.9)
    sizes = rng.integers(3, 8, count) if seed % 2 else np.full(count, rng.integers(3, 7))
    sample = np.repeat(np.arange(count), sizes)
    y = (rng.normal(size=count) if seed % 3 == 0 else np.arange(count) * 2 // count)[sample]
    values = noise(rng, count)[sample] + spread * noise(rng, len(sample))
    marks = [{}, {"Ratte": sample}, {"個体": sample % (count // 2)}, {}][seed // 3 % 4]
    order = rng.permutation(len(y)) if seed // 3 % 4 else np.arange(len(y))
    names = [f"p{s}-{row}.spc" if seed // 3 % 4 == 3 else "" for row, s in enumerate(sample)]
    columns = {name: np.asarray(each)[order] for name, each in {**marks, "fichier": names}.items()}
    return table(values[order], y[order], effect, **columns), count


def test_generated_designs_get_the_right_verdict():
    traps, findings = ([generated(seed, effect) for seed in range(24)] for effect in (0, 7))
    results = [run(data) for data, _ in traps]
    assert sum(result.evidence == "clear" for result in results) <= 2
    assert sum(run(data, group="none").evidence == "clear" for data, _ in traps) >= 12
    near = [0.7 <= r.samples / count <= 1.3 for r, (_, count) in zip(results, traps, strict=True)]
    assert sum(near) >= 21
    assert sum(run(data).evidence == "clear" for data, _ in findings) >= 22


def test_the_test_of_likeness_is_standard_normal_for_independent_curves():
    rng, found = np.random.default_rng(0), []
    classes = np.arange(60) // 30
    for _ in range(300):
        residuals = Residuals.of(rng.standard_t(3, size=(60, 20)), np.eye(2)[classes])
        links = SameGroup(np.arange(60) // 10), Neighbours(np.arange(60), 4)
        found.append([residuals.likeness(each).z for each in links])
    assert np.mean(found, axis=0) == pytest.approx(0, abs=0.2)
    assert np.std(found, axis=0) == pytest.approx(1, abs=0.15)


@pytest.fixture
def mice():
    rng, mouse = np.random.default_rng(1), np.repeat(np.arange(6), 10)
    return table(noise(rng, 6)[mouse] + 0.3 * noise(rng, 60), mouse // 3)


def test_three_against_three_hangs_on_one_question(mice):
    result = run(mice)
    assert (result.evidence, result.samples) == ("doubtful", 6)
    assert "too_few_samples" in codes(result)
    assert result.headline.startswith("Too few samples")
    keys = [view.key for section in result.sections for view in section.views]
    assert "no_evidence" in keys and "regions" not in keys
    yes, no = (run(mice.answering({result.question.key: said})) for said in (True, False))
    assert (yes.evidence, yes.samples, yes.question) == ("unclear", 6, None)
    assert (no.evidence, no.samples, no.question) == ("clear", 60, None)
    with pytest.raises(fdagui.InputError, match="rnus"):
        mice.answering({"rnus": True})


def test_answers_are_given_and_repeated_in_commands(mice, tmp_path, capsys):
    write_clean_table(mice, path := tmp_path / "mice.csv")
    words = ["run", str(path), "--target", "y", "--recipe", "plsda"]
    main(words)
    assert "--answer runs=yes" in capsys.readouterr().out
    main([*words, "--answer", "runs=yes", "--json"])
    [found] = json.loads(capsys.readouterr().out)["results"]
    assert (found["evidence"], found["samples"]) == ("unclear", 6)
    result = run(fdagui.read(path).answering({"runs": False}))
    assert "--answer runs=no" in as_command(result)
    assert "answering({'runs': False})" in as_python(result)


@pytest.mark.parametrize(
    ("column", "evidence"),
    [(["3.5.2026", "4.5.2026"], "doubtful"), (["X", "Y"], "doubtful"), (["A", "B"], "clear")],
)
def test_a_column_that_mirrors_the_classes(column, evidence):
    y = np.arange(60) // 30
    data = table(noise(np.random.default_rng(0), 60), y, 5, Tag=np.array(column)[y])
    assert run(data).evidence == evidence
    assert run(data.answering({"Tag": False})).evidence == "clear"


@pytest.mark.parametrize("days", [2, 8])
@pytest.mark.parametrize("effect", [0, 6])
def test_days_that_are_mostly_one_class(days, effect):
    rng, day = np.random.default_rng(0), np.arange(120) * days // 120
    y = (day + (np.arange(120) % 8 == 0)) % 2
    data = table(noise(rng, 120) + noise(rng, days)[day], y, effect, jour=day + 1)
    assert (run(data).evidence == "clear") == bool(effect)


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("effect", [0, 6])
def test_drift(classes, effect):
    rng = np.random.default_rng(2)
    values = noise(rng, 100) + np.outer(np.linspace(0, 3, 100), noise(rng, 1))
    y = np.arange(100) // 50 if classes else np.cumsum(rng.normal(0.3, 1, 100)) / 4
    values += 0 if classes else 0.3 * np.cumsum(noise(rng, 100), axis=0)
    assert (run(table(values, y, effect)).evidence == "clear") == bool(effect)


def test_a_test_set_is_judged_on_the_samples_that_it_does_not_share():
    rng, sample = np.random.default_rng(0), np.repeat(np.arange(40), 4)
    split = np.where((sample >= 30) | (np.arange(160) % 4 == 0), "test", "train")
    data = table(noise(rng, 40)[sample] + 0.1 * noise(rng, 160), sample % 2, split=split)
    result = run(data, test="split=test")
    assert len(result.held_out.rows) == 70
    assert (result.evidence, result.samples) == ("unclear", 10)
    assert "shared_test_samples" in codes(result)
    assert "test_set_unused" in codes(run(data))


def test_recipes_are_ranked_without_the_test_set():
    rng, y = np.random.default_rng(0), np.random.default_rng(1).normal(size=60)
    data = table(noise(rng, 60), y, 8, split=np.where(np.arange(60) < 40, "train", "test"))
    other = replace(data, columns={**data.columns, "y": np.where(np.arange(60) < 40, y, y + 1)})
    first, second = (run(each, test="split=test") for each in (data, other))
    assert first.loss == second.loss and first.metrics["rmse"] < second.metrics["rmse"]
    other = replace(data, columns={**data.columns, "y": np.where(np.arange(60) < 40, y, y + 0.3)})
    assert "bias" in codes(run(other, test="split=test"))


def test_excluding_the_mistakes_proves_nothing():
    clear = 0
    for seed in range(6):
        data = table(noise(np.random.default_rng(seed), 50), np.arange(50) % 2)
        held_out = run(data).held_out
        sure = held_out.outputs[np.arange(50), held_out.truth.values]
        result = run(replace(data, excluded=tuple(held_out.rows[np.argsort(sure)[:12]].tolist())))
        assert "excluded" in codes(result)
        clear += result.evidence == "clear"
    assert clear == 0


@pytest.mark.parametrize("recipe", ["plsda", "fpca(components=20) | lda", "ridge"])
def test_a_rare_class_is_found(recipe):
    rng = np.random.default_rng(0)
    data = table(noise(rng, 400), (rng.permutation(400) < 20).astype(int), 3)
    result = fdagui.evaluate(data, "y", recipe)
    right = result.held_out.confusion.diagonal() / result.held_out.truth.counts
    assert result.evidence == "clear" and right[0] >= 0.8 and right[1] >= 0.75
    assert result.headline.endswith("guessing: 50%")
    assert "balanced" in [note.code for note in result.notes]
    assert "guessing: 95%" in fdagui.evaluate(data, "y", recipe, balance="off").headline


def walks_that_differ_in_length(shortest):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    values = rng.normal(size=(60, 50)).cumsum(axis=1)
    values[np.arange(50) >= (shortest + rng.integers(0, 6, 60) + 20 * y)[:, None]] = np.nan
    return table(values, y)


def test_length_is_not_allowed_to_tell_the_class():
    result = run(data := walks_that_differ_in_length(24))
    assert result.evidence == "unclear" and "length" in codes(result)
    assert result.labelled.curves.span[1] <= X[24]
    assert len(result.model.predict(data)) == 60
    early = fdagui.early(data, "y", "plsda(components=1)", repeats=3)
    assert max(early.times) <= X[24]
    with pytest.raises(fdagui.InputError, match="still under way"):
        fdagui.early(walks_that_differ_in_length(2), "y")


@pytest.mark.parametrize("unit", [" mg", "%", ""])
def test_amounts_are_read_as_they_are_typed(unit):
    levels = np.repeat([0, 0.5, 1, 2.5, 5, 7.5, 10, 12.5, 15, 20], 4)
    typed = [f"{level:g}{unit * (k % 2)}" if level else "<LOD" for k, level in enumerate(levels)]
    data = table(noise(np.random.default_rng(0), 40), levels, 1)
    data = replace(data, columns={"y": np.array(typed)})
    result = run(data)
    assert (result.task, result.samples, data.target("y").unit) == ("regression", 36, unit.strip())
    assert "'<LOD'" in result.cautions[0]["text"]
    assert data.answering({result.question.key: True}).target("y").values == pytest.approx(levels)


@pytest.mark.parametrize(
    ("levels", "goal"),
    [
        ([101, 102, 201, 202, 304, 305], "classification"),
        (["1a", "2a", "3a", "4a", "5a", "6a"], "classification"),
        ([1, 2, 3, 5, 10, 20], "regression"),
        ([100, 200, 300, 400, 500, 600], "regression"),
    ],
)
def test_codes_are_told_from_amounts(levels, goal):
    data = fdagui.Dataset.from_arrays(np.eye(24), columns={"y": np.repeat(levels, 4)})
    assert data.target("y").goal == goal


def test_a_band_is_found_with_few_components(tecator):
    rng, spectra = np.random.default_rng(0), tecator.values[:80]
    for centre in (870, 930, 1010):
        y = rng.permutation(80) % 2
        band = np.exp(-0.5 * ((tecator.x - centre) / 4) ** 2)
        data = fdagui.Dataset.from_arrays(spectra + 0.1 * np.outer(y, band), tecator.x, {"y": y})
        result = fdagui.evaluate(data, "y", "plsda")
        [regions] = [v for s in result.sections for v in s.views if v.key == "regions"]
        assert regions.cells[0][0] <= centre <= regions.cells[0][1]
        assert result.final_fit.chains[0].steps[-1].settings["components"] <= 8

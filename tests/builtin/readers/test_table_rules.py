"""Each rule of detection has a file that needs it; and the readings that are offered."""

import json

import numpy as np
import pytest

import fdagui
from fdagui import InputError, readings
from fdagui.cli import main
from fdagui.plugin import Ambiguous, Unsure
from fdagui.storage.reading import read_text
from fdagui_builtin.readers.table import delimited
from fdagui_builtin.readers.table.detection.rules import RULES


def outcome(path):
    try:
        data = fdagui.read(path)
    except Unsure as question:
        return f"asks, first offering {question.readings[0].description.partition('. ')[0]}"
    except InputError as refusal:
        return f"refuses: {str(refusal).partition(': ')[2][:45]}"
    first = "" if len(data) == 1 else f"; the first is {data.ids[0]}"
    return f"{data.summary}{first}; columns: {', '.join(data.columns) or 'none'}"


@pytest.mark.parametrize("rule", RULES)
def test_rule_is_needed(rule, files, monkeypatch):
    right = json.loads((files / "rules" / "expected.json").read_text(encoding="utf-8"))[rule]
    path = files / "rules" / f"{rule}.txt"
    assert outcome(path) == right
    monkeypatch.setattr(RULES[rule], "test", lambda *_, **__: False)
    assert outcome(path) != right


def fits(data, right):
    x, values = data.curve(0)
    found = {
        "curves": len(data),
        "points": len(x),
        "channels": data.curves.channels,
        "x_first": x[0],
        "x_last": x[-1],
        "first_value": values.flat[0],
    }
    levels = {name: len(set(data.columns[name])) for name in right.get("levels", ())}
    return levels == right.get("levels", {}) and all(
        found[key] == pytest.approx(right[key], rel=1e-3, abs=1e-6) for key in found.keys() & right
    )


def is_asked_about(path, right, options):
    """Fails unless the file is read rightly, or its right reading is among the first three."""
    try:
        assert fits(fdagui.read(path, **options), right), path.name
    except Ambiguous:
        offered = readings(path, **options)[:3]
        assert any(fits(fdagui.read(path, **own.options), right) for own in offered), path.name
        return True
    return False


def test_small_exports(files):
    cases = json.loads((files / "exports" / "expected.json").read_text(encoding="utf-8"))
    asked = [
        case["file"]
        for case in cases
        if is_asked_about(files / "exports" / case["file"], case["expected"], case["options"])
    ]
    assert asked == ["01c_one_repeated_id.csv"]


def test_real_tables(shared):
    folder = shared / "exports" / "real"
    cases = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    truths = {case["file"]: case["truth"] for case in cases}
    truths["softmax_spectrum.txt"]["curves"] = 360  # The other 24 of its wells are blank.
    tables = (".csv", ".txt", ".tsv", ".xlsx", ".asc", ".dpt", ".mot", ".sed", ".tab")
    names = [name for name in truths if name.lower().endswith(tables)]
    asked = [name for name in names if is_asked_about(folder / name, truths[name], {})]
    assert asked == ["metabo_cachexia.csv"]


@pytest.mark.parametrize(
    "name",
    [
        "exports/03a_stacked_reads_in_rows.csv",
        "exports/03b_stacked_reads_in_columns.csv",
        "exports/04_peak_table_above_trace.txt",
        "exports/06a_frame_and_subframe.csv",
        "rules/bare_blocks_are_plates.txt",
        "rules/few_names_may_be_sensors.txt",
        "rules/key_is_the_channel.txt",
        "rules/other_numbers_look_like_curves.txt",
        "rules/scores_are_close.txt",
    ],
)
def test_each_readings_options_give_that_reading(name, files):
    offered = readings(files / name)
    assert len({reading.description for reading in offered}) == len(offered) > 1
    for reading in offered:
        data = fdagui.read(files / name, **reading.options)
        assert reading.description.startswith(f"{len(data)} ")
        np.testing.assert_array_equal(
            data.curve(0)[1].T.squeeze(), reading.curves.curve(0)[1].squeeze()
        )


def test_the_command_line_lists_the_readings_and_takes_a_number(files, capsys):
    path = str(files / "rules" / "scores_are_close.txt")
    assert main(["inspect", path]) == 2
    assert "--reading N:\n  1. 8 curves × 10 points." in capsys.readouterr().err
    assert main(["inspect", path, "--reading", "2"]) == 0
    assert "10 curves of 8 points" in capsys.readouterr().out
    assert fdagui.read(path, reading=2).source.options == {"layout": "columns"}
    with pytest.raises(InputError, match="no reading 9"):
        fdagui.read(path, reading=9)


def test_one_choice_serves_a_folder(files, tmp_path):
    for name in "ab":
        text = (files / "rules" / "scores_are_close.txt").read_text()
        (tmp_path / f"{name}.csv").write_text(text)
    with pytest.raises(Unsure, match=r"^a\.csv: It can be read"):
        fdagui.read(tmp_path)
    assert fdagui.read(tmp_path, reading=2).values.shape == (20, 8)


def test_a_question_about_one_option_gives_readings_too(tmp_path):
    (path := tmp_path / "a.csv").write_text("nm,a,b\n1,0.5,OVER\n2,0.7,OVER\n3,0.6,2.9\n4,0.2,2.5")
    assert [reading.options["missing"] for reading in readings(path)] == ["OVER"]
    assert np.isnan(fdagui.read(path, reading=1).values).sum() == 2


def test_a_stated_encoding(files):
    path = files / "exports" / "27_cyrillic_code_page.csv"
    assert fdagui.read(path, encoding="cp1251").columns["class"][0] == "норма"
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        fdagui.read(path, encoding="klingon")


def test_new_files_are_read_like_earlier_ones(files, tmp_path):
    (trials := tmp_path / "trials").mkdir()
    for name in "abc":
        (trials / f"{name}.csv").write_text("time,ax,ay\n0,1,4\n1,3,6\n2,2,5")
    trial = fdagui.read(trials / "a.csv", like=fdagui.read(trials).reading)
    assert (trial.ids, trial.curves.axes.channels) == (("a",), ("ax", "ay"))
    visits = read_text("patient,day,bili\n1,0,1.5\n1,90,1.7\n2,0,3.5\n2,60,3.1\n2,80,3.9").reading
    assert read_text("patient,day,bili\n7,0,2.5\n8,10,1.1\n9,20,1.4", like=visits).ids == tuple(
        "789"
    )
    path = files / "rules" / "scores_are_close.txt"
    chosen = fdagui.read(path, reading=2).reading
    assert len(fdagui.read(path, like=chosen)) == 10
    # A file of another shape is detected afresh.
    for like in (chosen, visits):
        assert len(fdagui.read(files / "tables" / "clean.csv", like=like)) == 12


def test_the_compiled_parser_agrees_with_the_plain_one(monkeypatch):
    rng = np.random.default_rng(0)
    numbers = (rng.normal(size=6000) * 10.0 ** rng.integers(-25, 20, 6000)).tolist()
    forms = rng.choice(["{!r}", "{:.7g}", "{:.18e}", "{:.3f}", "{:.16E}", " {:+.4g}"], 6000)
    cells = [form.format(number) for form, number in zip(forms, numbers, strict=True)]
    cells[2000::500] = ["NA", "", "1e", "-", "007", "1.", ".5", "inf"]
    ids = ["007", '"a,b"', "é", "1.10", "1.1", "12"]
    text = "id,t,value\n" + "".join(f"{ids[k % 6]},{k // 6},{c}\r\n" for k, c in enumerate(cells))
    plain = read_text(text, missing="1e")
    monkeypatch.setattr(delimited, "BLOCK", 4000)
    monkeypatch.setattr(delimited, "_TALL", 0)
    assert read_text(text, missing="1e").checksum == plain.checksum

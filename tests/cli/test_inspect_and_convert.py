import json
import shutil

from fdagui.cli import main


def test_inspect_as_json(samples, capsys):
    assert main(["inspect", str(samples / "tecator.csv"), "--json", "--where", "split=test"]) == 0
    printed = capsys.readouterr()
    facts = json.loads(printed.out)
    assert (facts["curves"], facts["columns"][0]) == (43, "fat")
    assert [facts["x"][key] for key in ("first", "last", "points")] == [850, 1050, 100]
    assert facts["notes"][0] in printed.err


def test_inspect_in_words(samples, capsys):
    assert main(["inspect", str(samples / "tecator.csv"), "--value-columns", "G:P"]) == 0
    printed = capsys.readouterr().out
    assert "215 curves of 10 points" in printed
    assert "2 classes: small (138), large (77)" in printed


def test_bad_files_stop_a_command_until_they_are_skipped(files, capsys):
    folder = str(files / "tables" / "folder_with_labels")
    assert main(["inspect", folder]) == 2
    assert "labels.csv" in capsys.readouterr().err
    assert main(["inspect", folder, "--skip-bad"]) == 0


def test_convert_writes_the_clean_table(files, tmp_path):
    out = tmp_path / "clean.csv"
    assert main(["convert", str(files / "tables" / "descending_x.csv"), "--out", str(out)]) == 0
    header, first, *_ = out.read_text(encoding="utf-8-sig").splitlines()
    assert header.startswith("id,class,400,412.5,")
    assert first.startswith("007,control,1.183,1.234,")


def test_convert_never_overwrites_its_input(files, tmp_path):
    path = shutil.copy(files / "tables" / "long.csv", tmp_path)
    assert main(["convert", path, "--out", path]) == 2

import json

import numpy as np
import pytest

import fdagui
from fdagui.cli import main
from fdagui.plugin.registry import registry, turn_off
from fdagui.report import as_command, as_python, report_formats

RECIPE = "spaced(points=[1,2]) | naive_bayes(smoothing=0.001)"


def test_it_keeps_the_contract(example_plugin, capsys):
    assert main(["check-plugin", "fdagui-example"]) == 0
    assert "6 methods checked" in capsys.readouterr().out


def test_from_the_command_line(example_plugin, tmp_path, capsys):
    peaks = str(example_plugin)
    report, model = tmp_path / "report.html", tmp_path / "peaks.fdamodel"
    outputs = ["--json", "--report", str(report), "--save-model", str(model)]
    assert main(["run", peaks, "--target", "kind", "--recipe", RECIPE, *outputs]) == 0
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert result["metrics"]["accuracy"] == 1
    assert result["selected"][0] == 560
    assert "The best point" in report.read_text(encoding="utf-8")

    assert main(["predict", str(model), peaks, "--json"]) == 0
    predictions = json.loads(capsys.readouterr().out)["predictions"]
    assert [row["prediction"] for row in predictions] == ["pure", "doped"] * 12


def test_its_analysis_picture_and_format_from_the_command_line(example_plugin, tmp_path, capsys):
    peaks, report, figure = str(example_plugin), tmp_path / "apart.md", tmp_path / "envelope.svg"
    assert main(["where_apart", peaks, "--by", "KIND", "--json", "--report", str(report)]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["x"], answer["p_value"]) == (560, 1 / 200)
    text = report.read_text(encoding="utf-8")
    assert "Furthest apart at 560" in text
    assert "![Figure 1. Share explained](data:image/svg" in text
    assert main(["draw", "envelope", peaks, "--colour", "kind", "--out", str(figure)]) == 0
    assert "doped" in figure.read_text(encoding="utf-8")
    assert main(["where_apart", peaks, "--by", "knid"]) == 2
    assert "Did you mean 'kind'?" in capsys.readouterr().err


def test_its_analysis_picture_and_format_from_python(example_plugin, tmp_path):
    data = fdagui.read(example_plugin)
    result = fdagui.analyse("where_apart", data, by="kind", steps="snv", permutations=19, seed=3)
    assert (result.summary["p_value"], result.evidence, result.samples) == (1 / 20, "clear", 24)
    assert as_command(result).endswith("--by kind --steps snv --permutations 19 --seed 3")
    scope = {"print": id}
    exec(as_python(result), scope)
    assert scope["result"].summary == result.summary

    fdagui.write_report(result, tmp_path / "apart.md")
    assert result.headline in (tmp_path / "apart.md").read_text(encoding="utf-8")
    (plot,) = fdagui.draw("envelope", data)
    np.testing.assert_array_equal(plot.layers[0].high, data.values.max(axis=0))
    with pytest.raises(fdagui.InputError, match="needs 'by'"):
        fdagui.analyse("where_apart", data)


def test_its_result_shows_once_the_plugin_is_gone(example_plugin, tmp_path):
    result = fdagui.analyse("where_apart", fdagui.read(example_plugin), by="kind")
    path = tmp_path / "apart.fdaproject"
    fdagui.save_project(fdagui.Project(result.data, (fdagui.Run(result),)), path)
    turn_off(["fdagui_example"])
    assert "where_apart" not in registry().methods

    (run,) = fdagui.load_project(path).runs
    assert (run.result.verdict, run.result.summary) == (result.verdict, result.summary)
    assert as_command(run.result) == as_command(result)
    for suffix in report_formats():
        assert main(["report", str(path), "--out", str(tmp_path / f"apart{suffix}")]) == 0
    assert "Share explained" in (tmp_path / "apart.html").read_text(encoding="utf-8")

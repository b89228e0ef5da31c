import json

from fdagui.cli import main

RECIPE = "spaced(points=[1,2]) | naive_bayes(smoothing=0.001)"


def test_it_keeps_the_contract(example_plugin, capsys):
    assert main(["check-plugin", "fdagui-example"]) == 0
    assert "3 methods checked" in capsys.readouterr().out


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

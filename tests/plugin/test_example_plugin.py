import json
from pathlib import Path

import pytest

from fdagui.cli import main

EXAMPLE = Path(__file__).parents[2] / "plugins" / "example"
PEAKS = EXAMPLE / "peaks.jsonl"
RECIPE = "spaced(points=[1,2]) | naive_bayes(smoothing=0.001)"


@pytest.fixture(scope="module")
def site(install):
    return install(EXAMPLE)


@pytest.fixture(autouse=True)
def example(site, discover):
    discover(site)


def test_it_keeps_the_contract(capsys):
    assert main(["check-plugin", "fdagui-example"]) == 0
    assert "3 methods checked" in capsys.readouterr().out


def test_from_the_command_line(tmp_path, capsys):
    report, model = tmp_path / "report.html", tmp_path / "peaks.fdamodel"
    outputs = ["--json", "--report", str(report), "--save-model", str(model)]
    assert main(["run", str(PEAKS), "--target", "kind", "--recipe", RECIPE, *outputs]) == 0
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert result["metrics"]["accuracy"] == 1
    assert result["selected"][0] == 560
    assert "The best point" in report.read_text(encoding="utf-8")

    assert main(["predict", str(model), str(PEAKS), "--json"]) == 0
    predictions = json.loads(capsys.readouterr().out)["predictions"]
    assert [row["prediction"] for row in predictions] == ["pure", "doped"] * 12

"""Three whole jobs, done as the manual describes them."""

import numpy as np
import openpyxl
import pytest
from PySide6.QtWidgets import QAbstractButton

import fdagui
from fdagui.storage.reading import write_clean_table


def bump(x, at, width):
    return np.exp(-(((x - at) / width) ** 2))


def answer_to(user, question):
    user.ask(question)
    user.click(user.panels.analysis.run)
    return user.workspace.shown.result


def test_unlabelled_spectra_to_groups_and_a_report(user, tmp_path):
    rng, x = np.random.default_rng(0), np.linspace(1000, 1800, 81)
    kinds = np.arange(36) % 3
    values = bump(x, 1200 + 200 * kinds[:, None], 40) + rng.normal(0, 0.05, (36, 81))
    write_clean_table(fdagui.Dataset.from_arrays(values, x), tmp_path / "spectra.csv")
    user.open(tmp_path / "spectra.csv")
    assert answer_to(user, "cluster").summary["clusters"] == 3
    user.click(user.panels.results.add_columns)
    assert len(set(zip(user.workspace.data.columns["cluster"], kinds, strict=True))) == 3
    user.picks(tmp_path / "report.html")
    user.command("report")
    assert "3 distinct groups" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_gait_trials_of_unequal_length_to_a_region(user, tmp_path):
    rng, lines = np.random.default_rng(0), ["id,subject,condition,time,value"]
    for subject, own in enumerate(rng.normal(size=8)):
        for trial, condition in enumerate(["shod", "bare"] * 3):
            u = np.linspace(0, 1, rng.integers(43, 66))
            y = (55 + 3 * own) * bump(u, 0.7, 0.12) + 4 * (condition == "bare") * bump(u, 1, 0.05)
            start = f"S{subject}_{trial},S{subject},{condition}"
            lines += [f"{start},{k / 50},{v + rng.normal(0, 0.3)}" for k, v in enumerate(y)]
    (tmp_path / "gait.csv").write_text("\n".join(lines))
    user.open(tmp_path / "gait.csv")
    user.choose(user.ask("differ").fields["by"], "condition")
    summary = answer_to(user, "differ").summary
    [region] = summary["regions"]
    assert (summary["samples"], region["stop"]) == (8, 100) and 88 < region["start"] < 98


def test_an_ecg_to_beats_and_their_scores_in_a_spreadsheet(user, tmp_path):
    rng, t = np.random.default_rng(0), np.arange(3400) / 100
    beats = np.cumsum(rng.normal(0.8, 0.04, 40))[:, None]
    y = (bump(t, beats, 0.02) + 0.3 * bump(t, beats + 0.27, 0.06)).sum(axis=0) + 0.2 * np.sin(t)
    table = np.column_stack([t, y + rng.normal(0, 0.01, len(t))])
    np.savetxt(tmp_path / "ecg.csv", table, "%.4f", ",", header="time,ECG", comments="")
    user.open(tmp_path / "ecg.csv")
    user.command("cycles")
    user.answer("Cut")
    assert user.workspace.data.columns["start"] == pytest.approx(beats[:, 0], abs=0.011)
    scores = answer_to(user, "explore").scores
    [table, _] = user.page("Scores")
    user.picks(tmp_path / "scores.xlsx")
    buttons = table.findChildren(QAbstractButton)
    user.click(next(each for each in buttons if each.accessibleName().startswith("Save")))
    header, *rows = openpyxl.load_workbook(tmp_path / "scores.xlsx").active.values
    assert (header[:2], rows[0][0], len(rows)) == (("id", "PC1"), "ecg_1", 40)
    assert [row[1] for row in rows] == pytest.approx(scores[:, 0])


def test_a_dragged_band_becomes_a_column_and_features_are_saved(user, lines, tmp_path):
    user.open(lines)
    user.click(user.panels.curves.tools["Measure"])
    user.drag(user.panels.curves.grid.views[0].canvas, (2, 10), (4, 10), (6, 10))
    user.type(user.dialog.form.fields["start"], "2")
    user.type(user.dialog.form.fields["stop"], "6")
    user.answer("Add as a column")
    areas = user.workspace.data.columns["area 2 to 6"]
    assert areas == pytest.approx(4 * np.arange(24), abs=0.3)
    user.command("undo")
    user.command("band")
    user.type(user.dialog.form.fields["start"], "11")
    assert "no points" in user.dialog.fault.text() and not user.dialog.ok.isEnabled()
    user.type(user.dialog.form.fields["start"], "5")
    user.answer("Use in the recipe")
    user.picks(tmp_path / "features.csv")
    user.command("export_features")
    assert (
        (tmp_path / "features.csv").read_text("utf-8-sig").startswith("id,class,height,pair,area 5")
    )

import numpy as np
import pytest

import fdagui
from fdagui.storage.reading import write_clean_table


@pytest.fixture
def mice(tmp_path):
    """Three mice against three, ten curves each, with nothing to say so and no difference."""
    rng = np.random.default_rng(0)
    mouse = np.repeat(np.arange(6), 10)
    values = rng.normal(size=(6, 40))[mouse] + 0.3 * rng.normal(size=(60, 40))
    columns = {"class": np.array(["control", "treated"])[mouse // 3], "cage": np.arange(60) % 5}
    write_clean_table(fdagui.Dataset.from_arrays(values, columns=columns), tmp_path / "mice.csv")
    return tmp_path / "mice.csv"


def test_the_one_question_is_asked_and_its_answer_is_remembered(user, mice, tmp_path):
    user.open(mice)
    assert user.panels.data.design.text.text().startswith("Design: 6 samples")
    assert user.run("plsda").evidence == "doubtful"
    question = user.panels.results.question
    assert "6" in question.text.text()
    user.click(question.yes)
    result = user.workspace.shown.result
    assert (result.evidence, result.samples, result.recipe) == ("unclear", 6, "plsda")
    assert not question.isVisible()
    user.picks(tmp_path / "mice.fdaproject")
    user.command("save")
    assert fdagui.load_project(tmp_path / "mice.fdaproject").data.answers == {"runs": True}
    user.command("undo")
    assert not user.workspace.data.answers


def test_the_design_can_be_changed(user, mice):
    user.open(mice)
    design = user.panels.data.design
    user.click(design.change)
    user.choose(user.field("Adjacent rows"), "no: it means nothing")
    user.answer("OK")
    assert design.text.text() == "Design: 60 independent curves"
    assert user.run("plsda").evidence == "clear"
    user.click(design.change)
    user.choose(user.field("Same sample"), "cage")
    user.answer("OK")
    assert user.workspace.data.answers == {"runs": False, "cage": True}
    assert user.run("plsda").samples == 5

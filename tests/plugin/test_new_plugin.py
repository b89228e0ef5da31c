import runpy

import pytest

from fdagui.cli import main
from fdagui.plugin.registry import registry


def test_a_new_plugin_installs_passes_its_tests_and_appears(
    tmp_path, pip_install, discover, samples
):
    folder = tmp_path / "My-Filter"
    assert main(["new-plugin", str(folder)]) == 0
    discover(pip_install(folder))

    names = runpy.run_path(folder / "tests" / "test_my_filter.py")
    tests = [function for name, function in names.items() if name.startswith("test_")]
    assert len(tests) == 2
    for test in tests:
        test()

    assert registry().methods["my_filter"].name() == "My filter"
    assert main(["check-plugin", "fdagui-my-filter"]) == 0
    data = str(samples / "tecator.csv")
    assert main(["run", data, "--target", "fat", "--recipe", "my_filter | pls"]) == 0


KINDS = "analysis classifier picture reader regressor representation selector simulator writer"


@pytest.mark.parametrize("kind", KINDS.split())
def test_every_kind_starts_as_a_working_plugin(kind, tmp_path, monkeypatch, install, samples):
    folder, id = tmp_path / f"my-{kind}", f"my_{kind}"
    assert main(["new-plugin", str(folder), "--kind", kind]) == 0
    monkeypatch.syspath_prepend(folder / "src")
    names = runpy.run_path(folder / "tests" / f"test_{id}.py")
    for name, test in names.items():
        if name.startswith("test_"):
            test()
    install(*names["fdagui_methods"]())
    assert registry().methods[id].kind == kind
    if kind == "analysis":
        assert main([id, str(samples / "tecator.csv"), "--steps", "snv"]) == 0


@pytest.mark.parametrize(
    ("name", "message"),
    [("3d", "letter first"), ("größe", "letters a to z"), ("lda", "taken"), ("used", "exists")],
)
def test_a_bad_name_writes_nothing(tmp_path, capsys, name, message):
    (tmp_path / "used").mkdir()
    (tmp_path / "used" / "README.md").write_text("mine")
    assert main(["new-plugin", str(tmp_path / name)]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.rglob("*")] == ["used", "README.md"]
    assert (tmp_path / "used" / "README.md").read_text() == "mine"

import sys
import zipfile

import numpy as np
import pytest

import fdagui
from fdagui.cli import main
from fdagui.plugin.folders import plugins_home
from fdagui.plugin.registry import registry
from fdagui.plugin.task import Cancelled, Monitor

SCALE = '''
from fdagui.plugin import Preprocessor, hookimpl

__version__ = "1.2"

class Scale(Preprocessor):
    """Multiplies each curve."""
    id = "scale"
    def apply(self, curves, /):
        return curves.with_values(2 * curves.values)

@hookimpl
def fdagui_methods():
    return [Scale]
'''


def wheel(folder, name, files, needs=(), plugin=True):
    details = f"{name}-3.0.dist-info"
    requirements = "".join(f"Requires-Dist: {need}\n" for need in needs)
    files = files | {
        f"{details}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 3.0\n{requirements}",
        f"{details}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{details}/entry_points.txt": f"[fdagui]\n{name} = {name}\n" * plugin,
        f"{details}/RECORD": "",
    }
    path = folder / f"{name}-3.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for member, text in files.items():
            archive.writestr(member, text)
    return path


def on_disk():
    files = (file for file in plugins_home().rglob("*") if "__pycache__" not in file.parts)
    return {file: file.is_file() and file.read_bytes() for file in files}


def test_a_file_is_installed_replaced_and_removed(tmp_path, samples, capsys):
    source, model = tmp_path / "My scale (2).py", tmp_path / "fat.fdamodel"
    source.write_text(SCALE)
    assert main(["install-plugin", str(source)]) == 0
    said = capsys.readouterr()
    assert "trust" in said.err
    assert "fdagui-my-scale-2 1.2. Methods: scale." in said.out
    data = fdagui.read(samples / "tecator.csv")
    fdagui.save_model(fdagui.fit(data, "fat", "scale | pls(components=3)"), model)

    before = on_disk()
    source.write_text(SCALE + "import os; os._exit(7)")
    with pytest.raises(fdagui.InputError, match="ended Python, with status 7"):
        fdagui.install_plugin(source)
    assert on_disk() == before
    fdagui.load_model(model)

    source.write_text(SCALE.replace("1.2", "1.3").replace("Multiplies", "Doubles"))
    [plugin] = fdagui.install_plugin(source)
    assert plugin.version == "1.3"
    assert registry().methods["scale"].summary().startswith("Doubles")
    assert len(on_disk()) == len(before)

    assert main(["remove-plugin", "fdagui_my_scale_2"]) == 0
    assert "scale" not in registry().methods and not on_disk()
    with pytest.raises(fdagui.InputError, match=r"fdagui-my-scale-2 1\.2"):
        fdagui.load_model(model)


def test_a_wheel_brings_what_lies_beside_it_and_hides_nothing(tmp_path):
    folder = tmp_path / "clé USB"
    folder.mkdir()
    wheel(folder, "lab_helper", {"lab_helper.py": "TWO = 2"}, plugin=False)
    files = {"lab_scale.py": "import lab_helper\n" + SCALE, "pywt/__init__.py": "1 / 0"}
    fdagui.install_plugin(wheel(folder, "lab_scale", files, ["lab_helper", "numpy"]))
    assert "scale" in registry().methods and not registry().failed
    assert not list(plugins_home().glob("*/numpy*"))
    assert sys.path[-1].startswith(str(plugins_home()))


def test_a_project_folder_is_built_offline(samples):
    [plugin] = fdagui.install_plugin(samples.parent / "plugins" / "example")
    assert plugin.package == "fdagui-example" and plugin.methods


@pytest.mark.parametrize(
    ("name", "needs", "cause"),
    [
        (
            "lab_scale",
            ["numpy<1"],
            f"needs numpy<1, but fdagui is running with numpy {np.__version__}",
        ),
        ("numpy", [], "already part of this installation"),
    ],
)
def test_a_wheel_cannot_change_the_programs_packages(tmp_path, name, needs, cause):
    with pytest.raises(fdagui.InputError, match=cause):
        fdagui.install_plugin(wheel(tmp_path, name, {f"{name}.py": SCALE}, needs))
    assert not on_disk()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("rival.py", SCALE.replace('"scale"', '"snv"'), "'snv' is already taken"),
        ("json/__init__.py", SCALE, "json, is taken"),
        ("notes.txt", "", "A plugin is a wheel"),
        ("фильтр.py", SCALE, "Rename it"),
    ],
)
def test_what_is_refused_changes_nothing(tmp_path, name, text, cause):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    with pytest.raises(fdagui.InputError, match=cause):
        fdagui.install_plugin(tmp_path / name.partition("/")[0])
    assert not on_disk()


def test_cancelling_ends_a_plugin_that_hangs(tmp_path):
    (tmp_path / "hang.py").write_text("import time; time.sleep(600)")
    monitor = Monitor(lambda progress: monitor.cancel())
    with pytest.raises(Cancelled):
        fdagui.install_plugin(tmp_path / "hang.py", monitor)
    assert not on_disk()


def test_the_programs_own_plugins_cannot_be_removed():
    with pytest.raises(fdagui.InputError, match="can be turned off"):
        fdagui.remove_plugin("fdagui_builtin.readers")

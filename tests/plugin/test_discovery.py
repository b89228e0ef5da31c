import json
import sys
from types import SimpleNamespace

import pytest

from fdagui.cli import main
from fdagui.plugin import InputError, hookimpl
from fdagui.plugin.registry import Registry, registry, turn_off

SOUND = '''
from fdagui.plugin import Preprocessor, Preset, hookimpl

class Same(Preprocessor):
    """Changes nothing."""
    id = "same"
    def apply(self, curves):
        return curves

@hookimpl
def fdagui_methods():
    return [Same]
'''
PRESET = """
@hookimpl
def fdagui_presets(%s):
    return [Preset("Stray", "same | lda")]
"""
RUN = ["--target", "class", "--cv", "kfold:2", "--recipe"]


@pytest.fixture
def plug_in(tmp_path, discover):
    """Installs modules from their source, each as a package of its own."""

    def write(**sources):
        for name, source in sources.items():
            (tmp_path / f"{name}.py").write_text(source)
            details = tmp_path / f"{name}-2.5.dist-info"
            details.mkdir()
            (details / "METADATA").write_text(f"Name: {name}\nVersion: 2.5\n")
            (details / "entry_points.txt").write_text(f"[fdagui]\n{name} = {name}\n")
            sys.modules.pop(name, None)
        discover(tmp_path)

    return write


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("def (", "SyntaxError"),
        ("raise SystemExit('no licence server')", "no licence server"),
        (SOUND.replace('"same"', '"lda"'), "'lda' is already taken by fdagui_builtin"),
        (SOUND.replace('"same"', '"My filter"'), "Same needs an id of small letters"),
        (SOUND.replace("[Same]", "[Same()]"), "is not a class"),
        (SOUND + "CONTRACT_VERSION = 99", "faulty was written for version 99"),
        (SOUND + PRESET % "unheard_of", "unheard_of"),
    ],
)
def test_a_faulty_plugin_is_named_and_stops_nothing(plug_in, samples, capsys, source, error):
    plug_in(faulty=source, sound=SOUND)
    (failed,) = registry().failed
    assert (failed.name, failed.version, failed.methods) == ("faulty", "2.5", ())
    assert error in failed.error

    assert main(["methods", "--json"]) == 0
    assert "faulty" in json.dumps(json.loads(capsys.readouterr().out)["failed"])
    assert main(["run", str(samples / "tecator.csv"), *RUN, "same | lda"]) == 0
    assert main(["check-plugin", "faulty"]) == 1
    assert error in capsys.readouterr().out


def test_of_two_plugins_with_one_id_the_second_is_refused(plug_in):
    plug_in(first=SOUND, second=SOUND)
    (failed,) = registry().failed
    assert failed.name == "second"
    assert "'same' is already taken by first" in failed.error


def test_a_plugin_that_is_off_is_listed_but_never_imported(plug_in, samples, capsys):
    plug_in(sound=SOUND + PRESET % "")
    turn_off(["sound"])
    assert [plugin.name for plugin in registry().plugins if not plugin.enabled] == ["sound"]
    assert "sound" not in sys.modules
    assert main(["run", str(samples / "tecator.csv"), *RUN, "same | lda"]) == 2
    assert "off or failed to load: sound" in capsys.readouterr().err

    turn_off([])
    assert "same" in registry().methods
    assert "Stray" in [preset.title for preset in registry().presets()]


def test_check_plugin_says_how_to_fix_a_method(plug_in, capsys):
    plug_in(leaky=SOUND.replace("return curves", "return curves[::-1]"))
    assert main(["check-plugin", "leaky", "snv"]) == 1
    report = capsys.readouterr().out
    assert "FAILED  same" in report
    assert "Fix: Treat each new curve on its own." in report
    assert "ok      snv" in report
    assert main(["check-plugin", "leeky"]) == 2
    assert "Did you mean 'leaky'?" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("hooks", "message"),
    [
        ({"fdagui_preset": hookimpl(lambda shape: [])}, "Did you mean 'fdagui_presets'"),
        ({"fdagui_presets": lambda shape: []}, "needs the mark @hookimpl"),
    ],
)
def test_a_hook_that_would_be_ignored_is_an_error(hooks, message):
    with pytest.raises(InputError, match=message):
        Registry().add(SimpleNamespace(**hooks), "mine")

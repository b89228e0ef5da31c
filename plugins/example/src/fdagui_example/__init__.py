"""An example plugin: a reader, a selector with its own view, and a wrapped classifier."""

from fdagui.plugin import Method, Preset, hookimpl
from fdagui_example.json_lines import JsonLines
from fdagui_example.naive_bayes import NaiveBayes
from fdagui_example.spaced import Spaced

CONTRACT_VERSION = 1


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [JsonLines, Spaced, NaiveBayes]


@hookimpl
def fdagui_presets() -> list[Preset]:
    return [Preset("Spaced points", "spaced | naive_bayes", "A few points, each judged alone")]

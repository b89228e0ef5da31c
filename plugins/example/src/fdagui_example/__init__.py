"""An example plugin: one method of each of six kinds."""

from fdagui.plugin import Method, Preset, hookimpl
from fdagui_example.envelope import Envelope
from fdagui_example.json_lines import JsonLines
from fdagui_example.markdown import Markdown
from fdagui_example.naive_bayes import NaiveBayes
from fdagui_example.spaced import Spaced
from fdagui_example.where_apart import WhereApart

CONTRACT_VERSION = 1


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [JsonLines, Spaced, NaiveBayes, WhereApart, Envelope, Markdown]


@hookimpl
def fdagui_presets() -> list[Preset]:
    return [Preset("Spaced points", "spaced | naive_bayes", "A few points, each judged alone")]

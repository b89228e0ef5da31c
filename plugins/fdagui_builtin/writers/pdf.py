"""A report as PDF, typeset by Typst."""

import json
import shutil
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib
import typst

from fdagui.plugin.writer import Document


def render(document: Document) -> bytes:
    parts = json.dumps([asdict(part) for part in document.laid_out()], default=bytes.hex)
    template = files("fdagui_builtin.writers").joinpath("templates", "report.typ").read_bytes()
    document.monitor.advance(message="Typesetting")
    # The figures are set in matplotlib's font. Its folder also has one that draws every character
    # as a box, which Typst would prefer to the system's fonts for other scripts.
    with TemporaryDirectory() as fonts:
        for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
            shutil.copyfile(
                Path(matplotlib.get_data_path(), "fonts", "ttf", name), Path(fonts, name)
            )
        found = typst.Fonts(font_paths=[fonts])
        return typst.compile(template, font_paths=found, sys_inputs={"parts": parts})

"""A report as PDF, typeset by Typst."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

import matplotlib
import typst

from fdagui.plugin.task import Monitor
from fdagui.report.blocks import Block
from fdagui.report.layout import laid_out


def render(blocks: Sequence[Block], monitor: Monitor) -> bytes:
    parts = json.dumps([asdict(part) for part in laid_out(blocks, monitor)], default=bytes.hex)
    template = files("fdagui.report").joinpath("templates", "report.typ").read_bytes()
    # The figures were measured in matplotlib's own font.
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    monitor.advance(message="Typesetting")
    return typst.compile(template, font_paths=[str(fonts)], sys_inputs={"parts": parts})

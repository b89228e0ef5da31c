"""A report as one HTML file that needs nothing else."""

import re
from collections.abc import Sequence
from importlib.resources import files

import jinja2

from fdagui.plugin.task import Monitor
from fdagui.report.blocks import Block
from fdagui.report.layout import laid_out
from fdagui.report.text_tables import MOST_PRINTED_ROWS

_MOST_ROWS = 500


def render(blocks: Sequence[Block], monitor: Monitor) -> bytes:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["inline"] = _inline
    template = files("fdagui.report").joinpath("templates", "report.html").read_text("utf-8")
    parts = laid_out(blocks, monitor, _MOST_ROWS)
    return environment.from_string(template).render(parts=parts, long=MOST_PRINTED_ROWS).encode()


def _inline(svg: str) -> str:
    """HTML implies the namespaces, and the picture's style sheet would apply to the whole page."""
    return re.sub(r' xmlns(?::\w+)?="[^"]*"|<style.*?</style>', "", svg, count=3)

"""A report as one HTML file that needs nothing else."""

import re
from importlib.resources import files

import jinja2

from fdagui.plugin.writer import MOST_PRINTED_ROWS, Document

_MOST_ROWS = 500


def render(document: Document) -> bytes:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["inline"] = _inline
    template = (
        files("fdagui_builtin.writers").joinpath("templates", "report.html").read_text("utf-8")
    )
    parts = document.laid_out(_MOST_ROWS)
    return environment.from_string(template).render(parts=parts, long=MOST_PRINTED_ROWS).encode()


def _inline(svg: str) -> str:
    """HTML implies the namespaces, and the picture's style sheet would apply to the whole page."""
    return re.sub(r' xmlns(?::\w+)?="[^"]*"|<style.*?</style>', "", svg, count=3)

"""An export format."""

import base64
import re

from fdagui.plugin import Document, Figures, Paragraph, Writer

_MARKS = {"title": "# ", "chapter": "## ", "section": "### ", "bullet": "- ", "caution": "> "}


class Markdown(Writer):
    """A report as one Markdown file, with its figures inside."""

    id = "markdown"
    title = "Markdown"
    extension = ".md"

    def report(self, document: Document, /) -> bytes:
        parts = []
        for part in document.laid_out():
            if isinstance(part, Paragraph) and part.style == "code":
                parts.append("    " + part.text.replace("\n", "\n    "))
            elif isinstance(part, Paragraph):
                parts.append(_MARKS.get(part.style, "") + _literal(part.text))
            elif isinstance(part, Figures):
                for panel in part.panels:
                    image = base64.b64encode(panel.svg.encode()).decode()
                    title = _literal(f"{panel.caption.label}. {panel.caption.title}")
                    parts += f"![{title}](data:image/svg+xml;base64,{image})", f"**{title}**"
            else:
                rows = [list(map(_literal, row)) for row in (part.header, *part.rows)]
                rows.insert(1, ["--:" if numeric else "---" for numeric in part.numeric])
                parts.append(f"**{_literal(f'{part.caption.label}. {part.caption.title}')}**")
                parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
        return ("\n\n".join(parts) + "\n").encode()


def _literal(text: str) -> str:
    """So that a name such as a*b or <b> stays as it was typed."""
    return re.sub(r"([\\`*_\[\]<>|&#$~])", r"\\\1", " ".join(text.split()))

"""A report as a Word document, with named styles so that it can be restyled for a journal."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Mm, Pt, RGBColor

from fdagui.plugin.writer import (
    TEXT_INCHES,
    Caption,
    Document,
    Figures,
    Panel,
    Paragraph,
    TextTable,
)

_ACCENT, _MUTED, _INK = "14476B", "555555", "1C1C1C"
_SVG_EXTENSION = "{96DAC541-7B7A-43D3-8B79-37D633B846F1}"
_SVG_NAMESPACE = "http://schemas.microsoft.com/office/drawing/2016/SVG/main"
_MOST_ROWS_KEPT_TOGETHER = 14


class _Look(NamedTuple):
    name: str
    points: float
    before: float = 0
    after: float = 6
    bold: bool = False
    colour: str = _INK
    fill: str = ""
    font: str = "Calibri"


_LOOKS = {
    "body": _Look("Normal", 10.5),
    "title": _Look("Title", 20, after=4, bold=True, colour=_ACCENT),
    "subtitle": _Look("Subtitle", 10.5, after=14, colour=_MUTED),
    "headline": _Look("Headline", 13, after=0, bold=True, fill="EDF4F9"),
    "answer": _Look("Answer", 11, after=10, fill="EDF4F9"),
    "caution": _Look("Caution", 10.5, before=4, after=10, fill="FDF2D4"),
    "chapter": _Look("Heading 1", 14, before=18, bold=True, colour=_ACCENT),
    "section": _Look("Heading 2", 12, before=12, bold=True, colour=_ACCENT),
    "label": _Look("Label", 10.5, before=10, after=2, bold=True),
    "detail": _Look("Detail", 9.5),
    "bullet": _Look("List Bullet", 10.5, after=3),
    "reference": _Look("Reference", 9.5, after=3),
    "code": _Look("Code", 8.5, before=4, after=10, fill="F4F5F6", font="Consolas"),
    "figure": _Look("Figure", 9, before=6, after=0),
    "caption": _Look("Caption", 9, before=4, after=10),
    "table caption": _Look("Table Caption", 9, before=12, after=4),
    "cell": _Look("Table Text", 9, before=1, after=1),
    "dense cell": _Look("Small Table Text", 7, before=1, after=1),
    "gap": _Look("Gap", 4, after=0),
}


def render(document: Document) -> bytes:
    writer = _Writer()
    for part in document.laid_out(png=True):
        document.monitor.check()
        if isinstance(part, Paragraph):
            writer.paragraph(part)
        elif isinstance(part, Figures):
            writer.figures(part.panels)
        else:
            writer.table(part)
    stream = io.BytesIO()
    writer.document.save(stream)
    return stream.getvalue()


def _element(tag: str, content: str = "", **attributes: object) -> Any:
    """For what python-docx has no interface to. No user's text passes through here."""
    spelled = " ".join(f'w:{name}="{value}"' for name, value in attributes.items())
    return parse_xml(f"<w:{tag} {nsdecls('w')} {spelled}>{content}</w:{tag}>")


def _borders(tag: str, sides: Sequence[str], size: int, colour: str, space: int = 0) -> Any:
    line = f'w:val="single" w:sz="{size}" w:space="{space}" w:color="{colour}"'
    return _element(tag, "".join(f"<w:{side} {line}/>" for side in sides))


class _Writer:
    def __init__(self) -> None:
        self.document: Any = docx.Document()
        self._styles = {key: self._style(look) for key, look in _LOOKS.items()}
        for key in ("headline", "label", "table caption", "figure"):
            self._styles[key].paragraph_format.keep_with_next = True
        self._styles["figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
        reference = self._styles["reference"].paragraph_format
        reference.left_indent, reference.first_line_indent = Pt(18), Pt(-18)
        page = self.document.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = Inches((Mm(210).inches - TEXT_INCHES) / 2)
        page.top_margin = page.bottom_margin = Mm(21)
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        footer._p.append(_element("fldSimple", "<w:r><w:t>1</w:t></w:r>", instr="PAGE"))
        about = self.document.core_properties
        about.author = about.comments = ""
        about.created = about.modified = datetime.now(UTC)

    def _style(self, look: _Look) -> Any:
        styles = self.document.styles
        known = look.name in styles
        style = styles[look.name] if known else styles.add_style(look.name, WD_STYLE_TYPE.PARAGRAPH)
        for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
            inherited.getparent().remove(inherited)
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.bold = look.font, Pt(look.points), look.bold
        font.color.rgb = RGBColor.from_string(look.colour)
        if look.fill:
            properties = style.element.get_or_add_pPr()
            properties.append(_borders("pBdr", ("top", "left", "bottom", "right"), 4, look.fill, 6))
            properties.append(_element("shd", val="clear", color="auto", fill=look.fill))
            spacing.left_indent = spacing.right_indent = Pt(6)
        spacing.space_before, spacing.space_after = Pt(look.before), Pt(look.after)
        spacing.line_spacing = 1.05
        return style

    def _styled(self, paragraph: Any, key: str) -> Any:
        # Assigning `paragraph.style` searches all the styles, which is slow for every cell.
        paragraph._p.style = self._styles[key].style_id
        return paragraph

    def paragraph(self, part: Paragraph) -> None:
        self._styled(self.document.add_paragraph(part.text), part.style)
        if part.style == "title":
            self.document.core_properties.title = part.text[:255]

    def _caption(self, paragraph: Any, caption: Caption, key: str) -> None:
        self._styled(paragraph, key).add_run(f"{caption.label}. {caption.title}.").bold = True
        paragraph.add_run(f" {caption.text}")

    def figures(self, panels: Sequence[Panel]) -> None:
        if len(panels) == 1:
            places = [[self.document.add_paragraph(), self.document.add_paragraph()]]
        else:
            table = self._new_table([TEXT_INCHES / 2] * 2, 2, padding=0.05)
            places = [[cell.paragraphs[0] for cell in column.cells] for column in table.columns]
            self._styled(self.document.add_paragraph(), "gap")
        for panel, (above, below) in zip(panels, places, strict=True):
            run = self._styled(above, "figure").add_run()
            picture = run.add_picture(io.BytesIO(panel.png), Inches(panel.inches))
            picture._inline.docPr.set("descr", panel.caption.title)
            if panel.svg:
                self._add_vectors(picture, panel.svg)
            self._caption(below, panel.caption, "caption")

    def _add_vectors(self, picture: Any, svg: str) -> None:
        """Word 2016 and later show the SVG; other programs fall back on the PNG."""
        package = self.document.part.package
        name = package.next_partname("/word/media/figure%d.svg")
        part = Part(name, "image/svg+xml", svg.encode(), package)
        link = self.document.part.relate_to(part, RELATIONSHIP_TYPE.IMAGE)
        picture._inline.xpath(".//a:blip")[0].append(
            parse_xml(
                f'<a:extLst {nsdecls("a", "r")}><a:ext uri="{_SVG_EXTENSION}">'
                f'<asvg:svgBlip xmlns:asvg="{_SVG_NAMESPACE}" r:embed="{link}"/></a:ext></a:extLst>'
            )
        )

    def _new_table(self, inches: Sequence[float], height: int, padding: float) -> Any:
        table = self.document.add_table(0, len(inches))
        table.autofit = False
        for column, width in zip(table.columns, inches, strict=True):
            column.width = Inches(width)
        for _ in range(height):
            table.add_row()._tr.get_or_add_trPr().append(_element("cantSplit"))
        margin = f'w:w="{Inches(padding).twips}" w:type="dxa"'
        margins = _element("tblCellMar", f"<w:left {margin}/><w:right {margin}/>")
        table._tbl.tblPr.insert_element_before(margins, "w:tblLook")
        indent = _element("tblInd", w=Inches(padding).twips, type="dxa")
        table._tbl.tblPr.insert_element_before(indent, "w:tblLayout")
        return table

    def table(self, grid: TextTable) -> None:
        self._caption(self.document.add_paragraph(), grid.caption, "table caption")
        key, padding = ("dense cell", 0.025) if grid.dense else ("cell", 0.07)
        rows, tints = [grid.header, *grid.rows], [[""] * len(grid.header), *grid.tints]
        table = self._new_table(_widths(rows, _LOOKS[key].points, padding), len(rows), padding)
        rules = _borders("tblBorders", ("top", "bottom"), 8, _INK)
        table._tbl.tblPr.insert_element_before(rules, "w:tblLayout")
        table.rows[0]._tr.get_or_add_trPr().append(_element("tblHeader"))
        for number, (row, texts, fills) in enumerate(zip(table.rows, rows, tints, strict=True)):
            kept = number < len(rows) - 1 and len(grid.rows) <= _MOST_ROWS_KEPT_TOGETHER
            for cell, text, fill, numeric in zip(
                row.cells, texts, fills, grid.numeric, strict=True
            ):
                paragraph = self._styled(cell.paragraphs[0], key)
                paragraph.add_run(text).bold = True if number == 0 else None
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if numeric else None
                paragraph.paragraph_format.keep_with_next = kept
                if number == 0:
                    cell._tc.tcPr.append(_borders("tcBorders", ("bottom",), 4, _INK))
                if fill:
                    cell._tc.tcPr.append(_element("shd", val="clear", color="auto", fill=fill))
        self._styled(self.document.add_paragraph(), "gap")


def _widths(rows: Sequence[Sequence[str]], points: float, padding: float) -> list[float]:
    """Each column as wide as its text; where the page is too narrow, the widest ones give way."""
    widths = [
        (max(map(len, column)) + 0.5) * 0.66 * points / 72 + 2 * padding
        for column in zip(*rows, strict=True)
    ]
    room = TEXT_INCHES
    for done, column in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
        widths[column] = min(widths[column], room / (len(widths) - done))
        room -= widths[column]
    return widths

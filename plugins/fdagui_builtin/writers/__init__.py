"""Built-in file formats. Each loads its library only when it is used."""

import csv
import io

from fdagui.plugin import Cell, Document, Method, Table, Writer, escape_formula, hookimpl


class Pdf(Writer):
    """A report as A4 pages with vector figures."""

    id = "pdf_report"
    title = "PDF"
    extension = ".pdf"

    def report(self, document: Document, /) -> bytes:
        from fdagui_builtin.writers.pdf import render

        return render(document)


class Word(Writer):
    """A report as a Word document with named styles."""

    id = "word_report"
    title = "Word"
    extension = ".docx"

    def report(self, document: Document, /) -> bytes:
        from fdagui_builtin.writers.word import render

        return render(document)


class WebPage(Writer):
    """A report as one HTML file that needs nothing else."""

    id = "html_report"
    title = "Web page"
    extension = ".html"

    def report(self, document: Document, /) -> bytes:
        from fdagui_builtin.writers.web_page import render

        return render(document)


class Csv(Writer):
    """A table as comma-separated text."""

    id = "csv_table"
    title = "CSV"
    extension = ".csv"

    def table(self, table: Table, /) -> bytes:
        stream = io.StringIO()
        csv.writer(stream).writerows(map(_csv_cell, row) for row in (table.header, *table.cells))
        text = stream.getvalue()
        # Excel needs the mark to read UTF-8, while scripts are better off without it.
        return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")


def _csv_cell(cell: Cell) -> Cell:
    return escape_formula(cell) if isinstance(cell, str) else None if cell != cell else cell


class Workbook(Writer):
    """A table, or all the numbers of a report, as an Excel workbook."""

    id = "excel_workbook"
    title = "Excel workbook"
    extension = ".xlsx"

    def report(self, document: Document, /) -> bytes:
        from fdagui_builtin.writers.workbook import render

        return render(document)

    def table(self, table: Table, /) -> bytes:
        from fdagui_builtin.writers.workbook import render_table

        return render_table(table)


@hookimpl
def fdagui_methods() -> list[type[Method]]:
    return [Pdf, Word, WebPage, Csv, Workbook]

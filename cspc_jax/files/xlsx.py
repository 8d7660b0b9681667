"""Cells put into a workbook as text, numbers and dates, and the workbook saved."""

import datetime
import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any

import openpyxl
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.styles import Alignment, Font
from openpyxl.styles.cell_style import StyleArray
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

from cspc_jax.errors import CspcError
from cspc_jax.files.cells import flat_text

LONGEST_CELL = 32_767  # Excel's limits.
_LARGEST_EXACT_NUMBER = 10**15
COLUMN_WIDTH = 22
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_WIDEST_COLUMN = 60

Table = Sequence[Sequence[Any]]  # A header, and its rows.


def put_row(sheet: Any, row: int, first_column: int, cells: Sequence[Any]) -> None:
    for column, value in enumerate(cells, start=first_column):
        if isinstance(value, datetime.datetime):
            sheet.cell(row, column, value.replace(tzinfo=None))
        elif isinstance(value, datetime.date) or (
            isinstance(value, int | float) and abs(value) < _LARGEST_EXACT_NUMBER
        ):
            sheet.cell(row, column, value)
        elif len(text := NOT_IN_XML.sub(" ", flat_text(value))) > LONGEST_CELL:
            raise CspcError(f"Row {row} has a cell too long for Excel. Write a .csv instead.")
        elif text:
            sheet.cell(row, column, text).data_type = "s"  # Never a formula.


def style_header(sheet: Any, row: int, columns: range) -> None:
    sized = [(x.min or 0, x.max or 0) for x in sheet.column_dimensions.values()]
    for column in columns:
        sheet.cell(row, column).font = Font(bold=True)
        if not any(first <= column <= last for first, last in sized):
            sheet.column_dimensions[get_column_letter(column)].width = COLUMN_WIDTH


def align(cells: Sequence[Any], alignment: Alignment) -> None:
    """openpyxl's own way looks the style up for each cell, which takes longer than filling it."""
    cells[0].alignment = alignment
    for cell in cells:
        cell._style = cell._style or StyleArray()
        cell._style.alignmentId = cells[0]._style.alignmentId


def add_tab(book: openpyxl.Workbook, name: str, tables: Sequence[Table]) -> None:
    """The tables below each other. If the name is taken, it gets a number."""
    sheet, top = book.create_sheet(name), 1
    for table in tables:
        for number, cells in enumerate(table, start=top):
            put_row(sheet, number, 1, cells)
        style_header(sheet, top, range(1, len(table[0]) + 1))
        top += len(table) + 1
    for cells in sheet.columns:
        width = min(max(len(str(cell.value)) for cell in cells) + 2, _WIDEST_COLUMN)
        sheet.column_dimensions[cells[0].column_letter].width = width
    sheet.freeze_panes = "B2" if len(tables) == 1 else None


def as_bytes(book: openpyxl.Workbook) -> bytes:
    book.properties.modified = datetime.datetime.now(datetime.UTC).replace(tzinfo=None)
    _InMemory(book, zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED)).save()
    return data.getvalue()


class _InMemory(ExcelWriter):
    """openpyxl's own passes each sheet through a temporary file, which a kill would leave."""

    def write_worksheet(self, sheet: Any) -> None:
        sheet._drawing = SpreadsheetDrawing()
        sheet._drawing.charts, sheet._drawing.images = sheet._charts, sheet._images
        writer = WorksheetWriter(sheet, io.BytesIO())
        writer.write()
        sheet._rels = writer._rels
        self._archive.writestr(sheet.path[1:], writer.read())
        self.manifest.append(sheet)

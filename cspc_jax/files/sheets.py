"""The user's rows and columns written back, with ours beside them."""

import collections
import csv
import datetime
import io
import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from cspc_jax.errors import CspcError
from cspc_jax.files.cells import cell_text, encodable, inert
from cspc_jax.files.columns import column_key, layout_of
from cspc_jax.files.entries import Cells, Entry, Row
from cspc_jax.files.workbooks import is_xlsx, opening_workbook, sheets_of

Added = Sequence[Mapping[str, Any]]  # Our cells for each entry.

_LONGEST_CELL = 32_767  # Excel's limits.
_LARGEST_EXACT_NUMBER = 10**15
_WIDTH = 22


class Form(NamedTuple):
    """A new workbook that is to be filled in."""

    choices: Mapping[str, Sequence[str]]  # The dropdowns of the first columns.
    wrapped: Mapping[str, int]  # Columns of text, with their widths.


def sheet_kind(path: Path) -> str:
    if (kind := path.suffix.lower()[1:]) not in ("csv", "xlsx"):
        raise CspcError(f"--out must end in .xlsx or .csv, not {path.name}.")
    return kind


def check_fit(entries: Iterable[Entry], kind: str) -> None:
    for entry in entries if kind == "xlsx" else ():
        if any(len(_text(cell)) > _LONGEST_CELL for row in entry.rows for _, cell in row.cells):
            raise CspcError(f"{entry.place} has a cell too long for Excel. Write a .csv instead.")


def sheet_with(
    entries: Sequence[Entry], added: Added, kind: str, form: Form | None = None
) -> bytes:
    """No column of the user's is changed: one of ours with the same name gets a number."""
    check_fit(entries, kind)
    rows = [
        (row, ours) for entry, ours in zip(entries, added, strict=True) for row in _rows_of(entry)
    ]
    own = list(dict.fromkeys(column for row, _ in rows for column in by_column(row.cells)))
    ours = list(dict.fromkeys(name for each in added for name in each))
    names = _apart_from([name for name, _ in own], ours)
    values = [[each.get(name) for name in ours] for _, each in rows]
    workbooks = {row.workbook for row, _ in rows}
    if kind == "xlsx" and len(workbooks) == 1 and (workbook := workbooks.pop()):
        return _saved(_extended(workbook, [row for row, _ in rows], names, values))
    cells = (by_column(row.cells) for row, _ in rows)
    body = ([*map(theirs.get, own), *each] for theirs, each in zip(cells, values, strict=True))
    header: list[Any] = [*(name for name, _ in own), *names]
    table = itertools.chain([header], body)
    if kind == "csv":
        return _csv(table)
    book = _new_workbook(table)
    if form:
        _make_form(book, header, form)
    return _saved(book)


def flat_cells(entry: Entry) -> tuple[Cells, dict[str, int]]:
    """Cells of text and numbers that read back as the entry, and the column of each field."""
    cells, layout = entry.cells, entry.layout
    if not cells or any(isinstance(cell, dict | list) for _, cell in cells):
        named = [
            (name, entry.fields[name]) for name in ("applicant", "family") if name in entry.fields
        ]
        cells, layout = (*_document_row(entry).cells, *named), None
    names = [name for name, _ in cells]
    layout = layout or layout_of(names, {})
    fields = {field: layout.names[at[0]] for field, at in layout.columns.items() if len(at) == 1}
    return cells, {field: names.index(name) for field, name in fields.items() if name in names}


def _rows_of(entry: Entry) -> Sequence[Row]:
    return entry.rows or [_document_row(entry)]


def _document_row(entry: Entry) -> Row:
    record = entry.patent.to_dict() if entry.patent else {"id": entry.id or entry.place}
    return Row(tuple((name, _text(cell)[:_LONGEST_CELL]) for name, cell in record.items()))


def by_column(cells: Iterable[tuple[str, Any]]) -> dict[tuple[str, int], Any]:
    """A name may repeat."""
    seen: collections.Counter[str] = collections.Counter()
    columns = {}
    for name, cell in cells:
        seen[name] += 1
        columns[name, seen[name]] = cell
    return columns


def _apart_from(own: Sequence[str], ours: Sequence[str]) -> list[str]:
    taken = set(map(column_key, own))

    def spellings(name: str) -> Iterator[str]:
        return itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))

    return [next(x for x in spellings(name) if column_key(x) not in taken) for name in ours]


def _text(cell: Any) -> str:
    if isinstance(cell, list):  # Claims and codes from XML or JSON.
        return "\n".join(_text(x.get("text", x) if isinstance(x, dict) else x) for x in cell)
    if isinstance(cell, dict):
        return encodable(json.dumps(cell, ensure_ascii=False, default=str))
    return encodable(cell_text(cell))


def _csv(table: Iterable[Sequence[Any]]) -> bytes:
    with io.TextIOWrapper(data := io.BytesIO(), "utf-8-sig", newline="") as file:  # For Excel.
        csv.writer(file).writerows([inert(_text(cell)) for cell in row] for row in table)
        file.flush()
        return data.getvalue()


def _new_workbook(table: Iterable[Sequence[Any]]) -> openpyxl.Workbook:
    book = openpyxl.Workbook()
    for number, cells in enumerate(table, start=1):
        _put(book.active, number, 1, cells)
    _style_header(book.active, 1, range(1, book.active.max_column + 1))
    book.active.freeze_panes = "A2"
    return book


def _make_form(book: openpyxl.Workbook, header: Sequence[str], form: Form) -> None:
    sheet, lists = book.active, book.create_sheet("choices")
    lists.sheet_state = "veryHidden"  # A list within the rule could hold no comma, and few names.
    for column, choices in enumerate(form.choices.values(), start=1):
        for row, choice in enumerate(choices, start=1):
            _put(lists, row, column, [choice])
        letter = get_column_letter(column)
        # It refuses nothing, so that several names, or a new one, can be typed.
        rule = DataValidation("list", f"choices!${letter}$1:${letter}${len(choices)}")
        rule.add(f"{letter}2:{letter}{max(2, sheet.max_row)}")
        sheet.add_data_validation(rule)
    sheet.freeze_panes = f"{get_column_letter(len(form.choices) + 1)}2"
    top, wrapped = Alignment(vertical="top"), Alignment(vertical="top", wrap_text=True)
    for column, (name, cells) in enumerate(zip(header, sheet.columns, strict=False), start=1):
        sheet.column_dimensions[get_column_letter(column)].width = form.wrapped.get(name, _WIDTH)
        for cell in cells:
            cell.alignment = wrapped if name in form.wrapped else top


def _extended(
    workbook: bytes, rows: Sequence[Row], names: Sequence[str], values: Sequence[Sequence[Any]]
) -> openpyxl.Workbook:
    book, first_free = _editable(workbook), collections.Counter[str]()
    for sheet, header in dict.fromkeys((row.sheet, row.header) for row in rows):
        width = max(row.width for row in rows if row.sheet == sheet)
        # The public ways to visit a sheet's cells would create every empty one.
        used = {c for (r, c), x in book[sheet]._cells.items() if r >= header and _is_taken(x)}
        first = first_free[sheet] = next(
            column
            for column in itertools.count(width + 1)
            if used.isdisjoint(range(column, column + len(names)))
        )
        _put(book[sheet], header, first, names)
        _style_header(book[sheet], header, range(first, first + len(names)))
    for row, cells in zip(rows, values, strict=True):
        _put(book[row.sheet], row.number, first_free[row.sheet], cells)
    return book


def _is_taken(cell: Any) -> bool:
    return cell.value is not None or isinstance(cell, openpyxl.cell.MergedCell)


def _editable(workbook: bytes) -> openpyxl.Workbook:
    """Of an XLS or ODS file, only the values."""
    if is_xlsx(workbook):
        with opening_workbook():
            return openpyxl.load_workbook(io.BytesIO(workbook), rich_text=True)
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets_of(workbook).items():
        with opening_workbook():
            sheet = book.create_sheet(name)
        for number, cells in enumerate(rows, start=1):
            _put(sheet, number, 1, cells)
    return book


def _put(sheet: Any, row: int, first_column: int, cells: Sequence[Any]) -> None:
    for column, value in enumerate(cells, start=first_column):
        if isinstance(value, datetime.datetime):
            sheet.cell(row, column, value.replace(tzinfo=None))
        elif isinstance(value, datetime.date) or (
            isinstance(value, int | float) and abs(value) < _LARGEST_EXACT_NUMBER
        ):
            sheet.cell(row, column, value)
        elif text := ILLEGAL_CHARACTERS_RE.sub(" ", _text(value)):
            sheet.cell(row, column, text).data_type = "s"  # Never a formula.


def _style_header(sheet: Any, row: int, columns: range) -> None:
    sized = [(x.min or 0, x.max or 0) for x in sheet.column_dimensions.values()]
    for column in columns:
        sheet.cell(row, column).font = Font(bold=True)
        if not any(first <= column <= last for first, last in sized):
            sheet.column_dimensions[get_column_letter(column)].width = _WIDTH


def _saved(book: openpyxl.Workbook) -> bytes:
    book.save(data := io.BytesIO())
    return data.getvalue()

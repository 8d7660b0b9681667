"""The user's rows and columns written back, with ours beside them."""

import collections
import csv
import functools
import io
import itertools
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from cspc_jax.errors import CspcError
from cspc_jax.files.cells import flat_text, inert
from cspc_jax.files.columns.choosing import layout_of
from cspc_jax.files.columns.layout import apart_from, merged_order
from cspc_jax.files.entries import Cells, Entry, Row
from cspc_jax.files.workbook_editor import WorkbookEditor, check_editable
from cspc_jax.files.xlsx import (
    COLUMN_WIDTH,
    LONGEST_CELL,
    Table,
    add_tab,
    align,
    as_bytes,
    put_row,
    style_header,
)

Added = Sequence[Mapping[str, Any]]  # Our cells for each entry.


VALUES_ONLY = (
    "Warning: formulas, formats, comments and other sheets are kept only from one .xlsx to another."
)
_SUMMARY = "Summary"

_log = logging.getLogger(__name__)


class Form(NamedTuple):
    """A new workbook that is to be filled in."""

    choices: Mapping[str, Sequence[str]]  # The dropdown of each such column.
    wrapped: Mapping[str, int]  # Columns of text, with their widths.


def sheet_kind(path: Path) -> str:
    if (kind := path.suffix.lower()[1:]) not in ("csv", "xlsx"):
        raise CspcError(f"--out must end in .xlsx or .csv, not {path.name}.")
    return kind


def check_fit(entries: Sequence[Entry], kind: str) -> None:
    if kind != "xlsx":
        return
    for entry in entries:
        if any(len(flat_text(cell)) > LONGEST_CELL for row in entry.rows for _, cell in row.cells):
            raise CspcError(
                f"{entry.location} has a cell too long for Excel. Write a .csv instead."
            )
    for workbook in {row.workbook for entry in entries for row in entry.rows} - {b""}:
        check_editable(workbook)


def sheet_with(
    entries: Sequence[Entry],
    added: Added,
    kind: str,
    form: Form | None = None,
    earlier: Callable[[Sequence[str]], Mapping[str, int]] = lambda _: {},
    summary: Sequence[Table] = (),
) -> bytes:
    """No column of the user's is changed: one of ours with the same name gets a number.

    `earlier` finds in a header the results that these replace. A workbook gets the `summary` as a
    tab of its own.
    """
    check_fit(entries, kind)
    rows = _in_order(entries, added)
    workbooks = {row.workbook for row, _ in rows}
    replaced = functools.cache(earlier)
    if kind == "xlsx" and len(workbooks) == 1 and (workbook := next(iter(workbooks))):
        editor = WorkbookEditor(workbook)
        for sheet, first in {row.sheet: row for row, _ in rows}.items():
            results = {row.number: ours for row, ours in rows if row.sheet == sheet}
            editor.put_results(sheet, first.header, first.width, results, replaced(first.names))
        if summary:
            editor.add_tab(_SUMMARY, summary)
        return editor.saved()
    if workbooks - {b""}:
        _log.warning(VALUES_ONLY)
    cells = [
        by_column(x for at, x in enumerate(row.cells) if at not in replaced(row.names).values())
        for row, _ in rows
    ]
    own = list(dict.fromkeys(column for each in cells for column in each))
    ours = merged_order(added)
    header: list[Any] = [*(name for name, _ in own), *apart_from([name for name, _ in own], ours)]
    pairs = zip(cells, rows, strict=True)
    body = ([*map(theirs.get, own), *map(each.get, ours)] for theirs, (_, each) in pairs)
    table = itertools.chain([header], body)
    if kind == "csv":
        return _csv(table)
    book = _new_workbook(table)
    if form:
        _make_form(book, header, form)
    if summary:
        add_tab(book, _SUMMARY, summary)
    return as_bytes(book)


def flat_cells(entry: Entry) -> tuple[Cells, Mapping[str, list[int]]]:
    """Cells of text and numbers that read back as the entry, and the columns of each field."""
    cells, layout = entry.rows[0].cells if entry.rows else (), entry.layout
    if layout and not any(isinstance(cell, dict | list) for _, cell in cells):
        return cells, layout.columns
    read = (
        {layout.names[at].split(".")[0] for own in layout.columns.values() for at in own}
        if layout
        else ()
    )
    document = dict(_document_row(entry).cells)
    document |= {x: entry.fields[x] for x in ("applicant", "family") if x in entry.fields}
    fields = layout_of(list(document), {}).columns
    others = (
        (x, flat_text(cell)[:LONGEST_CELL]) for x, cell in cells if x not in (*read, *document)
    )
    return (*document.items(), *others), fields


def _in_order(entries: Sequence[Entry], added: Added) -> list[tuple[Row, Mapping[str, Any]]]:
    """Each row with our cells, where it stood before those of one patent were joined."""
    rows = []
    pairs = zip(entries, added, strict=True)
    for _, table in itertools.groupby(
        pairs, lambda x: (x[0].location.file, x[0].location.steps[:-1])
    ):
        own = [(row, ours) for entry, ours in table for row in _rows_of(entry)]
        is_one_table = len({row.number for row, _ in own}) == len(own)
        rows += sorted(own, key=lambda pair: pair[0].number) if is_one_table else own
    return rows


def _rows_of(entry: Entry) -> Sequence[Row]:
    return entry.rows or [_document_row(entry)]


def _document_row(entry: Entry) -> Row:
    record = entry.patent.to_dict() if entry.patent else {"id": entry.id or str(entry.location)}
    return Row(tuple((name, flat_text(cell)[:LONGEST_CELL]) for name, cell in record.items()))


def by_column(cells: Iterable[tuple[str, Any]]) -> dict[tuple[str, int], Any]:
    """A name may repeat."""
    seen: collections.Counter[str] = collections.Counter()
    columns = {}
    for name, cell in cells:
        seen[name] += 1
        columns[name, seen[name]] = cell
    return columns


def _csv(table: Iterable[Sequence[Any]]) -> bytes:
    with io.TextIOWrapper(data := io.BytesIO(), "utf-8-sig", newline="") as file:  # For Excel.
        csv.writer(file).writerows([inert(flat_text(cell)) for cell in row] for row in table)
        file.flush()
        return data.getvalue()


def _new_workbook(table: Iterable[Sequence[Any]]) -> openpyxl.Workbook:
    book = openpyxl.Workbook()
    for number, cells in enumerate(table, start=1):
        put_row(book.active, number, 1, cells)
    style_header(book.active, 1, range(1, book.active.max_column + 1))
    book.active.freeze_panes = "A2"
    return book


def _make_form(book: openpyxl.Workbook, header: Sequence[str], form: Form) -> None:
    sheet, lists = book.active, book.create_sheet("choices")
    lists.sheet_state = "veryHidden"  # A list within the rule could hold no comma, and few names.
    places = [header.index(name) + 1 for name in form.choices]
    for column, choices in zip(places, form.choices.values(), strict=True):
        for row, choice in enumerate(choices, start=1):
            put_row(lists, row, column, [choice])
        letter = get_column_letter(column)
        # It refuses nothing, so that several names, or a new one, can be typed.
        rule = DataValidation("list", f"choices!${letter}$1:${letter}${len(choices)}")
        rule.add(f"{letter}2:{letter}{max(2, sheet.max_row)}")
        sheet.add_data_validation(rule)
    if max(places) == len(places):
        sheet.freeze_panes = f"{get_column_letter(len(places) + 1)}2"
    top, wrapped = Alignment(vertical="top"), Alignment(vertical="top", wrap_text=True)
    for column, (name, cells) in enumerate(zip(header, sheet.columns, strict=False), start=1):
        sheet.column_dimensions[get_column_letter(column)].width = form.wrapped.get(
            name, COLUMN_WIDTH
        )
        align(cells, wrapped if name in form.wrapped else top)

"""Tables in binary files: spreadsheets and Parquet."""

import contextlib
import io
import itertools
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from cspc_jax.errors import CspcError, first_line
from cspc_jax.files.columns import layout_of
from cspc_jax.files.entries import Entry, ReadOptions, Row
from cspc_jax.files.fields import entry_from_row
from cspc_jax.files.ods import ods_sheets
from cspc_jax.files.tables import PREAMBLE_ROWS, best_header, table_entries

Rows = Iterator[Sequence[Any]]


def is_xlsx(data: bytes) -> bool:
    return _has_part(data, "xl/workbook.xml")


def _has_part(data: bytes, name: str) -> bool:
    return data[:2] == b"PK" and name in zipfile.ZipFile(io.BytesIO(data)).namelist()


def read_workbook(data: bytes, name: str, options: ReadOptions) -> Iterator[Entry]:
    sheets = sheets_of(data)
    tops = {sheet: list(itertools.islice(rows, PREAMBLE_ROWS)) for sheet, rows in sheets.items()}
    headers = {sheet: best_header(top, options) for sheet, top in tops.items()}
    if not headers:
        raise CspcError("a workbook without sheets")
    best = max(headers.values(), key=lambda header: header.merit)
    ordinals = itertools.count(1)
    for sheet, header in headers.items():
        place = name if len(sheets) == 1 else f"{name}, sheet {sheet}"
        # One known word, such as "Title" on a cover sheet, does not make a table.
        is_table = header.merit.is_usable and header.merit.known >= min(2, best.merit.known)
        if is_table or header is best:
            rows = itertools.chain(tops[sheet][header.number :], sheets[sheet])
            yield from table_entries(rows, header, place, options, ordinals, sheet, data)
        elif any(map(any, tops[sheet])):
            yield Entry(place, notes=("sheet without patents",))


def sheets_of(data: bytes) -> dict[str, Rows]:
    with opening_workbook():
        sheets = _open(data)
    return {name: _guarded(rows) for name, rows in sheets.items()}


def _open(data: bytes) -> dict[str, Rows]:
    """Calamine fills a grid up to the farthest cell, so it gets only what nothing else reads."""
    if is_xlsx(data):
        import openpyxl

        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        shown = (sheet for sheet in book.worksheets if sheet.sheet_state != "veryHidden")
        return {sheet.title: _xlsx_rows(sheet) for sheet in shown}
    if _has_part(data, "content.xml"):
        return ods_sheets(data)
    import python_calamine

    other = python_calamine.load_workbook(io.BytesIO(data))
    return {
        sheet: iter(other.get_sheet_by_name(sheet).to_python(skip_empty_area=False))
        for sheet in other.sheet_names
    }


def _xlsx_rows(sheet: Any) -> Rows:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()
    for row in sheet.iter_rows(values_only=True):
        yield [unescape(cell) if isinstance(cell, str) else cell for cell in row]


def _guarded(rows: Rows) -> Rows:
    while True:
        with opening_workbook():
            some = list(itertools.islice(rows, PREAMBLE_ROWS))
        if not some:
            return
        yield from some


@contextlib.contextmanager
def opening_workbook() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of features that we have no use for.
            yield
    except Exception as error:  # Each part of a workbook has its own way to fail.
        raise CspcError(f"not a readable workbook ({first_line(error)})") from None


def read_parquet(data: bytes, name: str, options: ReadOptions) -> Iterator[Entry]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        if not any(pyarrow.types.is_nested(column.type) for column in file.schema_arrow):
            layout_of(file.schema_arrow.names, options.columns).check()
        records = (record for batch in file.iter_batches(256) for record in batch.to_pylist())
        for number, record in enumerate(records, start=1):
            row = Row(tuple(record.items()))
            yield entry_from_row(row, f"{name}, row {number}", number, options)
    except pyarrow.ArrowException as error:
        raise CspcError(f"not a readable Parquet file ({first_line(error)})") from None

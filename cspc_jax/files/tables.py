"""Search exports and users' own tables: CSV, spreadsheets and Parquet."""

import csv
import dataclasses
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cspc_jax.errors import CspcError, first_line
from cspc_jax.files.entries import Entry, ReadOptions
from cspc_jax.files.fields import cell_text, column_fault, entry_from_cells, find_columns
from cspc_jax.patents import limits

Rows = Sequence[Sequence[Any]]

_SEPARATORS = ",;\t|"
_PREAMBLE_ROWS = 50

csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_BYTES))


def read_csv(text: str, name: str, options: ReadOptions) -> Iterator[Entry]:
    separator = max(_SEPARATORS, key=lambda s: _best_header(_first_rows(text, s), options)[0])
    preamble = _first_rows(text, separator)
    header = _header_index(preamble, options)
    lines = io.StringIO(text.rstrip("\x1a"), newline="")
    # A title above the header may hold stray quotes; below it they would swallow rows.
    rows = list(itertools.islice(_rows(lines, separator), header + 1))
    try:
        rows.extend(_rows(lines, separator, strict=True))
    except csv.Error as error:
        raise CspcError(
            f"row {len(rows) + 1} has a quotation mark that is not closed or not doubled ({error})"
        ) from None
    return _entries(rows, header, name, options, itertools.count(1), separator)


def has_header(text: str, options: ReadOptions) -> bool:
    """Whether plain text is a table: some row names at least two known columns."""
    return any(_best_header(_first_rows(text, s), options)[0][1] >= 2 for s in _SEPARATORS)


def read_workbook(data: bytes, name: str, options: ReadOptions) -> Iterator[Entry]:
    import python_calamine

    try:
        book = python_calamine.load_workbook(io.BytesIO(data))
        sheets = {
            sheet: book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
            for sheet in book.sheet_names
        }
    except python_calamine.CalamineError as error:
        raise CspcError(f"not a readable workbook ({first_line(error)})") from None
    merit = {sheet: _best_header(rows, options)[0] for sheet, rows in sheets.items()}
    best = max(merit, key=merit.__getitem__)
    ordinals = itertools.count(1)
    for sheet, rows in sheets.items():
        place = name if len(sheets) == 1 else f"{name}, sheet {sheet}"
        # One known word, such as "Title" on a cover sheet, does not make a table.
        if sheet == best or (merit[sheet][0] and merit[sheet][1] >= min(2, merit[best][1])):
            yield from _entries(rows, _header_index(rows, options), place, options, ordinals)
        elif rows:
            yield Entry(place, notes=("sheet without patents",))


def read_parquet(data: bytes, name: str, options: ReadOptions) -> Iterator[Entry]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        names = file.schema_arrow.names
        if fault := column_fault(names, options.columns):
            raise CspcError(fault)
        rows = (
            row
            for batch in file.iter_batches(1024)
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
        )
        for number, row in enumerate(rows, start=1):
            yield entry_from_cells(names, row, f"{name}, row {number}", number, options)
    except pyarrow.ArrowException as error:
        raise CspcError(f"not a readable Parquet file ({first_line(error)})") from None


def _rows(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _first_rows(text: str, separator: str) -> Rows:
    lines = io.StringIO(text[: limits.MIB], newline="")
    return list(itertools.islice(_rows(lines, separator), _PREAMBLE_ROWS))


def _names(row: Sequence[Any]) -> list[str]:
    return [cell_text(cell).strip() for cell in row]


def _best_header(rows: Rows, options: ReadOptions) -> tuple[tuple[bool, int, int], int]:
    """The merit and index of the first row that names the most known columns."""
    merits = []
    for names in map(_names, rows[:_PREAMBLE_ROWS]):
        known = len(find_columns([name[:100] for name in names], options.columns))
        usable = bool(known) and column_fault(names, options.columns) is None
        merits.append((usable, known, sum(0 < len(name) < 60 for name in names)))
    best = max(merits, default=(False, 0, 0))
    return best, merits.index(best) if merits else 0


def _header_index(rows: Rows, options: ReadOptions) -> int:
    _, index = _best_header(rows, options)
    if fault := column_fault(_names(rows[index]) if rows else [], options.columns):
        raise CspcError(fault)
    return index


def _entries(
    rows: Rows,
    header: int,
    name: str,
    options: ReadOptions,
    ordinals: Iterator[int],
    separator: str = "",
) -> Iterator[Entry]:
    names = _names(rows[header])
    for number, row in enumerate(rows[header + 1 :], start=header + 2):
        place, texts = f"{name}, row {number}", _names(row)
        if texts == names:
            yield Entry(place, notes=("repeated header",))
        elif any(texts[len(names) :]):
            reason = "more cells than the header: put quotes around text that holds the separator"
            yield Entry(place, reason=reason, id=texts[0], row=tuple(zip(names, row, strict=False)))
        elif any(texts):
            cells = [*row, *[""] * len(names)][: len(names)]
            entry = entry_from_cells(names, cells, place, next(ordinals), options)
            if separator and any(_holds_rows(cell, separator, len(names)) for cell in row):
                note = "a cell seems to hold further rows: check its quotation marks"
                entry = dataclasses.replace(entry, notes=(*entry.notes, note))
            yield entry


def _holds_rows(cell: str, separator: str, columns: int) -> bool:
    """A stray quote and a later inch mark make valid CSV of several rows in one cell."""
    starts_like_a_row = re.compile(rf"[^\s{separator}]*\d\w*[{separator}]\S")
    lines = cell.splitlines()[1:]
    return any(starts_like_a_row.match(x) and x.count(separator) >= columns - 1 > 0 for x in lines)

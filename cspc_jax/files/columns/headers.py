"""Where a table's header stands, if it has one, and what the columns below it hold."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from cspc_jax.files.cells import cell_text
from cspc_jax.files.columns.choosing import layout_of
from cspc_jax.files.columns.content import SAMPLE_ROWS, SENTENCES, TEXTS, Kind, content_of, kind_of
from cspc_jax.files.columns.layout import TEXT_FIELDS, Layout, place_name
from cspc_jax.files.columns.meaning import meaning_of
from cspc_jax.files.columns.names import column_key, parse_name
from cspc_jax.files.columns.nested import sample_text
from cspc_jax.files.entries import ReadOptions

PREAMBLE_ROWS = 50
TOP_ROWS = PREAMBLE_ROWS + SAMPLE_ROWS
WIDEST_GAP = 50  # Of empty cells in a header. What lies beyond is a stray cell.
_DATA = {Kind.NUMBER, Kind.DATED_NUMBER, Kind.DIGITS, Kind.DATE, Kind.LINK, Kind.CODES, *SENTENCES}
_SIDEWAYS = "its patents stand in columns", "transpose the table, so that each has a row"


class Merit(NamedTuple):
    has_text: bool = False  # Whether a name stands for one.
    known: int = 0  # Names of fields.
    width: int = 0  # Cells that could be names.


class Header(NamedTuple):
    merit: Merit
    number: int  # Of the last row above the patents, counted from 1.
    names: list[str]
    is_made_up: bool = False  # The table has none.
    is_sideways: bool = False  # Its names run down the first column.


def find_header(top: Sequence[Sequence[Any]], options: ReadOptions) -> Header:
    """The first row that names the most fields, or else the one at which the table starts."""
    rows = [_names(row) for row in top[:PREAMBLE_ROWS]]
    headers = (Header(_merit(row, options), at, row) for at, row in enumerate(rows, start=1))
    best = max(headers, key=lambda header: header.merit, default=Header(Merit(), 0, []))
    widths = [sum(map(bool, row)) for row in rows]
    down = _merit([row[0] for row in rows if any(row[1:])], options)
    if down.has_text and down.known > max(best.merit.known, 2) and 4 * down.known > down.width:
        return Header(Merit(), 0, [], is_sideways=True)
    usual = sorted(filter(None, widths))[sum(map(bool, widths)) // 2] if any(widths) else 0
    # A line such as "Date: 1 May" above a wider table is not its header.
    if not usual or best.merit.known > 1 or (best.merit.known and 2 * best.merit.width >= usual):
        return _with_second_row(best, rows)
    start = next(at for at, width in enumerate(widths) if 3 * width >= 2 * usual)
    if best.merit.has_text and (merged := _with_second_row(best, rows)) != best:
        return merged
    if _is_header(rows[start], rows[start + 1 :]):
        return Header(Merit(width=widths[start]), start + 1, rows[start])
    if best.merit.has_text:
        return best
    names = list(map(place_name, range(max(map(len, rows[start:])))))
    return Header(Merit(width=usual), start, names, is_made_up=True)


def layout_under(header: Header, top: Sequence[Sequence[Any]], options: ReadOptions) -> Layout:
    if header.is_sideways:
        return Layout((), {}, {}, fault=_SIDEWAYS)
    texts = (list(map(sample_text, row[: len(header.names)])) for row in top[header.number :])
    rows = [row for row in texts if any(row) and row != header.names][:SAMPLE_ROWS]
    columns = itertools.zip_longest(header.names, *rows, fillvalue="")
    contents = [content_of(x[1:]) for x in columns]
    return layout_of(header.names, options.columns, contents, options.label_columns)


def widened(header: Header, top: Sequence[Sequence[Any]]) -> Header:
    """In a workbook, the last columns may lack a name."""
    widths = sorted(len(_names(row)) for row in top[header.number :] if any(row))
    lacking = widths[(len(widths) - 1) // 2] - len(header.names) if widths else 0
    return header._replace(names=header.names + [""] * lacking)


def _with_second_row(header: Header, rows: Sequence[Sequence[str]]) -> Header:
    """Such as "Original" and "English" under one "Title", or the names in another language."""
    below = rows[header.number] if header.number < len(rows) else []
    names = [parse_name(cell) for cell in below if cell]
    known = sum(bool(name.senses) and not (name.unknown or name.is_numbered) for name in names)
    if known < max(2, 2 * len(names) / 3) or below == header.names or any(map(_is_data, below)):
        return header
    merged, over = [], ""
    for upper, lower in itertools.zip_longest(header.names, below, fillvalue=""):
        over = upper or (over if lower and not meaning_of(lower) else "")  # A merged cell.
        merged.append(f"{over} {lower}".strip())
    return header._replace(number=header.number + 1, names=merged)


def _is_data(cell: str) -> bool:
    """A name may end like a sentence: "Patent No."."""
    return kind_of(cell.rstrip(".") if len(cell.split()) < 6 else cell) in _DATA


def _names(row: Sequence[Any]) -> list[str]:
    names = [cell_text(cell).strip() for cell in row]
    width = 0
    for column, name in enumerate(names):
        if name and column - width <= WIDEST_GAP:
            width = column + 1
    return names[:width] if len(names) - width > WIDEST_GAP else names


def _merit(row: Sequence[str], options: ReadOptions) -> Merit:
    """Only names that are beyond doubt count, since a title may mention a date or a claim."""
    chosen = {column_key(name): field for field, name in options.columns.items()}
    names = [name for name in row if 0 < len(name) < 120]
    meanings = (meaning_of(name) for name in names if not name.isdecimal())
    fields = {meaning.field for meaning in meanings if meaning and not meaning.doubts}
    own = {chosen[key] for key in map(column_key, names) if key in chosen}
    numbers = sum(kind_of(cell) == Kind.NUMBER for cell in row) if fields else 0
    if (
        fields
        and not own
        and (len(fields) < sum(map(_is_data, row)) + numbers or "\t" in row[0].strip())
    ):
        fields = set()  # A patent's row, with a cell such as "Abstract".
    return Merit(not (fields | own).isdisjoint(TEXT_FIELDS), len(fields | own), len(names))


def _is_header(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Names differ from the cells below them."""
    kinds = list(map(kind_of, row))
    if any(map(_is_data, row)) or Kind.SUBCLASSES in kinds:
        return False
    columns = itertools.zip_longest(row, *below, fillvalue="")
    others = (content_of(column[1:]).kind for column in columns)
    pairs = [pair for pair in zip(kinds, others, strict=False) if Kind.EMPTY not in pair]
    is_wordy = TEXTS | {Kind.COMPANY}
    differs = any(a != b and (b not in is_wordy or b in SENTENCES) for a, b in pairs)
    return differs or all(len(name.split()) <= 2 and not name.isdecimal() for name in row)

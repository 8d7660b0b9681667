"""What a reader yields for each document or row: a patent, or the reason why there is none."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.files.cells import cell_text, encodable
from cspc_jax.files.columns import FIELDS, Layout
from cspc_jax.patents import limits
from cspc_jax.patents.record import Patent

SEQUENCE_LISTING = "a sequence listing, not a patent"
UNREAD_COLUMNS = "columns not read"

Cells = tuple[tuple[str, Any], ...]  # Each with its column's name.


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = dataclasses.field(default_factory=dict)  # Field -> user's name.
    descriptions: bool = False

    def __post_init__(self) -> None:
        if unknown := self.columns.keys() - set(FIELDS):
            raise CspcError(f"There is no field {min(unknown)!r}. Choose from {', '.join(FIELDS)}.")

    @classmethod
    def from_setting(cls, columns: str) -> "ReadOptions":
        """From `data.columns`: FIELD=NAME pairs joined by commas."""
        return cls(parse_columns(filter(None, columns.split(","))))


class Row(NamedTuple):
    """The user's own cells, and where they stand. Rows are counted from 1."""

    cells: Cells
    number: int = 0
    header: int = 0
    width: int = 0  # Of the header.
    sheet: str = ""
    workbook: bytes = b""


@dataclasses.dataclass(frozen=True)
class Entry:
    place: str  # Such as "week.zip/week.xml, document 12".
    patent: Patent | None = None
    reason: str = ""  # Its kind, then optionally ": " and details.
    id: str = ""  # Of a skipped document, where it is known.
    notes: tuple[str, ...] = ()  # Faults that did not cost the patent; worded like `reason`.
    rows: tuple[Row, ...] = ()  # Several, where a table spreads one patent over them.
    fields: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # Recognised cells.
    layout: Layout | None = None
    unread: tuple[str, ...] = ()  # Columns that look like a field.
    is_draft: bool = False

    def __post_init__(self) -> None:
        vars(self).update({key: encodable(vars(self)[key]) for key in ("place", "reason", "id")})
        vars(self).update(notes=tuple(map(encodable, self.notes)))

    @property
    def cells(self) -> Cells:
        """Its rows as one: a column's differing cells stand on separate lines."""
        if len(self.rows) < 2:
            return self.rows[0].cells if self.rows else ()
        merged = []
        for column in zip(*(row.cells for row in self.rows), strict=False):
            filled = {text: cell for _, cell in column if (text := cell_text(cell))}
            cell = "\n".join(filled) if len(filled) != 1 else next(iter(filled.values()))
            merged.append((column[0][0], cell))
        return tuple(merged)


def oversized(place: str) -> Entry:
    return Entry(
        place, reason=f"larger than the limit of {limits.DOCUMENT_BYTES // limits.MIB} MiB"
    )


def parse_columns(pairs: Iterable[str]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        field, _, name = pair.partition("=")
        if not name:
            raise CspcError(f"Name a column as FIELD=NAME, such as title=Heading, not {pair!r}.")
        columns[field.strip().lower()] = name
    return columns

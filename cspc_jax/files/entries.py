"""What a reader yields for each document or row: a patent, or the reason why there is none."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.patents import limits
from cspc_jax.patents.record import Patent

SEQUENCE_LISTING = "a sequence listing, not a patent"


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = dataclasses.field(default_factory=dict)  # Field -> user's name.
    descriptions: bool = False

    @classmethod
    def from_setting(cls, columns: str) -> "ReadOptions":
        """From `data.columns`: FIELD=NAME pairs joined by commas."""
        return cls(parse_columns(filter(None, columns.split(","))))


@dataclasses.dataclass(frozen=True)
class Entry:
    place: str  # Such as "week.zip/week.xml, document 12".
    patent: Patent | None = None
    reason: str = ""  # Its kind, then optionally ": " and details.
    id: str = ""  # Of a skipped document, where it is known.
    notes: tuple[str, ...] = ()  # Faults that did not cost the patent; worded like `reason`.
    row: tuple[tuple[str, Any], ...] = ()  # The user's own columns and cells.
    fields: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # Recognised cells.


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

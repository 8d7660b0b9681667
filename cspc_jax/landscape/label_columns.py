"""Labels as analysts type them: one column of lists, or one column of marks per category."""

import collections
import dataclasses
import logging
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.files.cells import cell_text, list_literal
from cspc_jax.files.columns import column_key
from cspc_jax.files.entries import Entry

NONE = "none"
Labels = frozenset[str] | None  # None: not labelled yet. Empty: irrelevant.
Cells = list[tuple[str, Any]]

_USUAL_COLUMNS = ("labels", "label", "categories", "category")
_YES = {"1", "x", "y", "yes", "true", "✓", "✔"}
_NO = {"0", "n", "no", "false", "-"}

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class LabelColumns:
    names: Sequence[str]

    @classmethod
    def find(cls, entries: Sequence[Entry], chosen: Sequence[str] = ()) -> "LabelColumns":
        present = {column_key(name): name for entry in entries for name, _ in entry.cells}
        names = chosen or [next((key for key in _USUAL_COLUMNS if key in present), "labels")]
        if missing := [name for name in names if column_key(name) not in present]:
            raise CspcError(
                f"There is no column {missing[0]!r}: the columns are "
                f"{', '.join(present.values()) or 'none'}. Name yours with --label-column, "
                "once for each if every category has its own."
            )
        return cls([present[column_key(name)] for name in names])

    def cells(self, entry: Entry) -> Cells:
        cells = {column_key(name): cell for name, cell in reversed(entry.cells)}
        return [(name, cells[column_key(name)]) for name in self.names if column_key(name) in cells]

    def read(self, entries: Sequence[Entry]) -> list[Labels]:
        rows = [self.cells(entry) for entry in entries]
        if len(self.names) > 1 or _are_marks([_mark(cell) for row in rows for _, cell in row]):
            found = [_marked(row, entry.place) for row, entry in zip(rows, entries, strict=True)]
        else:
            found = _split_at_commas([_listed(row[0][1]) if row else [] for row in rows])
        spellings = {NONE: NONE}
        labels: list[Labels] = []
        for names, entry in zip(found, entries, strict=True):
            chosen = frozenset(spellings.setdefault(_spelling(name), name) for name in names)
            if NONE in chosen and len(chosen) > 1:
                raise CspcError(f"{entry.place} is labelled both none and {min(chosen - {NONE})}.")
            labels.append(chosen - {NONE} if chosen else None)
        return labels


def _plain(text: str) -> str:
    """Without the quote that keeps a cell of our CSV files from being a formula."""
    return " ".join(text.split()).removeprefix("'")


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".")


def _mark(cell: Any) -> str:
    return _spelling(_plain(cell_text(cell)))


def _are_marks(texts: Sequence[str]) -> bool:
    """Mostly marks, so that an odd cell is named. A 2 among them means numbered categories."""
    filled = [text for text in texts if text not in ("", NONE)]
    others = [text for text in filled if text not in _YES | _NO]
    return 2 * len(others) < len(filled) and not any(text[0].isdecimal() for text in others)


def _marked(row: Cells, place: str) -> list[str]:
    marks = {name: mark for name, cell in row if (mark := _mark(cell))}
    chosen = [name for name, mark in marks.items() if mark in {*_YES, _spelling(name)}]
    for name, mark in marks.items():
        if name not in chosen and mark not in {*_NO, NONE}:
            raise CspcError(
                f"{place}: column {name} holds {mark!r}. Mark with 1 or x, 0, or nothing."
            )
    return [NONE] if marks and not chosen else chosen


def _listed(cell: Any) -> list[str]:
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        cell = cell if (items := list_literal(cell.strip())) is None else items
    return list(filter(None, map(_plain, re.split(r"[;|\r\n]", cell_text(cell)))))


def _split_at_commas(rows: list[list[str]]) -> list[list[str]]:
    """A comma may belong to a name. It separates where each part also occurs in other company."""
    pieces = {n: list(filter(None, map(str.strip, n.split(",")))) for row in rows for n in row}
    companies = {frozenset(map(str.casefold, parts)) for parts in pieces.values()}
    occurrences = collections.Counter(part for company in companies for part in company)
    for name, parts in pieces.items():
        if len(parts) > 1 and any(occurrences[part.casefold()] < 2 for part in parts):
            _log.warning("Warning: %r is read as one category. Separate several with ;", name)
            pieces[name] = [name]
    return [[part for name in row for part in pieces[name]] for row in rows]
